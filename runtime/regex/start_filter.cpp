#include "runtime/regex/start_filter.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/processor.h"
#include "runtime/regex/program.h"

namespace fuelsh::re {
namespace {

constexpr size_t kFewOpenings = 16;
constexpr uint64_t kCaseBits = 0x2020202020202020;  // set in every gram, so that one table serves either case
constexpr uint32_t kLowMixer = 0x9E3779B1;
constexpr uint32_t kHighMixer = 0x85EBCA6B;

uint64_t word_of(std::string_view bytes) {
  uint64_t word = 0;
  std::memcpy(&word, bytes.data(), std::min(bytes.size(), sizeof word));
  return word;
}

}  // namespace

// Follows every path of a program through its first few bytes.
class StartFilter::OpeningFinder {
 public:
  OpeningFinder(const Program& program, StartFilter& filter) : program_(program), filter_(filter) {}

  // False if there are too many paths.
  bool find() {
    paths_.emplace_back();
    for (size_t patience = 256 + 2 * std::min<size_t>(program_.code.size(), 1 << 15); !paths_.empty(); --patience) {
      if (patience == 0) return false;
      owe(2 * price::kItem);
      const Path path = paths_.back();
      paths_.pop_back();
      if (path.depth == path.opening.size()) finish(path);
      else follow(path);
    }
    return true;
  }

  Vector<uint64_t> grams;  // of the openings that are plain text

 private:
  struct Path {
    uint32_t pc = 0;
    uint32_t depth = 0;
    uint32_t plain = 0;  // how many of its places hold one byte, in either case
    std::array<char, kDepth + 1> text{};
    Opening opening;
  };

  void follow(Path path) {
    const Instruction& in = program_.code[path.pc];
    switch (in.op) {
      case Op::Byte:
        path.opening[path.depth].add(in.a);
        path.opening[path.depth].add(in.b);
        path.text[path.depth++] = static_cast<char>(in.a);
        ++path.plain;
        break;
      case Op::Set: return take_set(path, program_.syntax.sets[in.a], path.pc + 1);
      case Op::Run:
      case Op::LazyRun: take_set(path, program_.syntax.sets[in.a], path.pc); break;
      case Op::Split: go(path, in.a); break;
      case Op::Jump: return go(path, in.a);
      case Op::Enter:
        if (in.a != kNoTarget) go(path, in.a);
        return go(path, in.flag ? in.b : path.pc + 1);
      case Op::Fail: return;
      case Op::Save:
      case Op::Assert:
      case Op::Close:
      case Op::Leave: break;
      default: return finish(path);
    }
    go(path, path.pc + 1);
  }

  void go(const Path& path, uint32_t pc) { paths_.emplace_back(path).pc = pc; }

  void take_set(const Path& path, const CharSet& set, uint32_t next) {
    Path taken = path;
    if (const char32_t code = set.only_character()) {
      String bytes;
      append_utf8(bytes, code);
      for (size_t at = 0; at < bytes.size() && taken.depth < taken.opening.size(); ++at, ++taken.plain) {
        taken.opening[taken.depth].add(static_cast<uint8_t>(bytes[at]));
        taken.text[taken.depth++] = bytes[at];
      }
      return go(taken, next);
    }
    taken.opening[taken.depth++] = set.bytes;
    if (set.bytes != ByteSet()) go(taken, next);
    if (!set.may_have_wide()) return;
    taken.opening[path.depth] = set.wide_first_bytes();
    finish(taken);
  }

  // Anything may follow.
  void finish(Path path) {
    for (; path.depth < path.opening.size(); ++path.depth) path.opening[path.depth].invert(false);
    filter_.add_opening(path.opening);
    if (path.plain == path.text.size()) grams.push_back(word_of({path.text.data(), path.text.size()}));
  }

  const Program& program_;
  StartFilter& filter_;
  Vector<Path> paths_;
};

std::unique_ptr<StartFilter> StartFilter::for_program(const Program& program) {
  if (program.nullable || program.anchored || program.line_anchored || program.has_verbs) return nullptr;
  auto filter = std::make_unique<StartFilter>();
  OpeningFinder finder(program, *filter);
  if (!finder.find()) return nullptr;
  if (filter->openings_ > kFewOpenings && finder.grams.size() == filter->openings_) {
    filter->index_grams(finder.grams, kDepth + 1, 1);
  }
  return filter;
}

std::unique_ptr<StartFilter> StartFilter::for_texts(std::span<const std::string_view> texts, bool ignore_case) {
  auto filter = std::make_unique<StartFilter>();
  const size_t shortest = std::ranges::min(texts, {}, &std::string_view::size).size();
  if (texts.size() > kFewOpenings && shortest <= kDepth) return nullptr;
  if (texts.size() > kFewOpenings) {
    const size_t stride = shortest >= 8 ? std::min<size_t>(shortest - 6, 4) : 1;
    Vector<uint64_t> grams;
    for (const std::string_view text : texts) {
      for (size_t offset = 0; offset < stride; ++offset) grams.push_back(word_of(text.substr(offset)));
    }
    filter->index_grams(grams, std::min(shortest - stride + 1, sizeof(uint64_t)), stride);
    filter->first_bytes_.invert(false);
    return filter;
  }
  for (const std::string_view text : texts) {
    Opening opening;
    for (size_t at = 0; at < opening.size(); ++at) {
      if (at < text.size()) opening[at].add(static_cast<uint8_t>(text[at]));
      else opening[at].invert(false);
      if (ignore_case) opening[at].add_other_cases();
    }
    filter->add_opening(opening);
  }
  return filter;
}

void StartFilter::add_opening(const Opening& opening) {
  owe(8 * price::kItem);
  const auto bucket = static_cast<uint8_t>(1U << (openings_++ % 8));
  first_bytes_.merge(opening[0]);
  for (size_t place = 0; place < kDepth; ++place) {
    unsigned lows = 0;
    for (unsigned half = 0; half < 16; ++half) {
      lows |= opening[place].with_high_half(half);
      if (opening[place].with_high_half(half) != 0) high_halves_[place][half] |= bucket;
    }
    for (; lows != 0; lows &= lows - 1) low_halves_[place][std::countr_zero(lows)] |= bucket;
  }
}

void StartFilter::index_grams(std::span<const uint64_t> grams, size_t length, size_t stride) {
  const int bits = std::clamp(static_cast<int>(std::bit_width(grams.size())) + 7, 12, 20);
  owe(static_cast<int64_t>(grams.size()) * price::kItem + (int64_t{1} << (bits - 8)));
  gram_mask_ = word_of(std::string_view("\xFF\xFF\xFF\xFF\xFF\xFF\xFF\xFF", length));
  gram_shift_ = 32 - bits;
  stride_ = stride;
  grams_.resize(size_t{1} << (bits - 6));
  for (const uint64_t gram : grams) grams_[gram_index(gram) / 64] |= uint64_t{1} << (gram_index(gram) % 64);
}

inline size_t StartFilter::gram_index(uint64_t word) const {
  word = (word | kCaseBits) & gram_mask_;
  return (static_cast<uint32_t>(word) * kLowMixer + static_cast<uint32_t>(word >> 32) * kHighMixer) >> gram_shift_;
}

#ifdef __x86_64__
// Tries eight positions at once. Gives one before `end` that has a known gram, or that is near the end.
[[gnu::target("avx2")]] size_t StartFilter::skip_by_gathering(std::string_view text, size_t at, size_t end) const {
  const auto step = static_cast<int>(stride_);
  const __m256i places = _mm256_add_epi32(
      _mm256_mullo_epi32(_mm256_setr_epi32(0, 1, 2, 3, 0, 1, 2, 3), _mm256_set1_epi32(step * 0x01010101)),
      _mm256_set1_epi32(0x03020100));
  const char* const first = text.data() + stride_ - 1;
  for (; at + 8 * stride_ + sizeof(__m128i) <= end; at += 8 * stride_) {
    __m256i hashes = _mm256_setzero_si256();
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; ++half) {
      const char* const start = first + at + 4 * half;
      const __m256i bytes = _mm256_loadu2_m128i(reinterpret_cast<const __m128i*>(start + 4 * stride_),
                                                reinterpret_cast<const __m128i*>(start));
      const __m256i words = (_mm256_shuffle_epi8(bytes, places) | _mm256_set1_epi8(0x20)) &
                            _mm256_set1_epi32(static_cast<int>(gram_mask_ >> 32 * half));
      hashes = _mm256_add_epi32(
          hashes, _mm256_mullo_epi32(words, _mm256_set1_epi32(static_cast<int>(half == 0 ? kLowMixer : kHighMixer))));
    }
    const __m256i indexes = _mm256_srl_epi32(hashes, _mm_cvtsi32_si128(gram_shift_));
    const __m256i rows =
        _mm256_i32gather_epi32(reinterpret_cast<const int*>(grams_.data()), _mm256_srli_epi32(indexes, 5), 4);
    const __m256i bits = _mm256_sllv_epi32(rows, _mm256_andnot_si256(indexes, _mm256_set1_epi32(31)));
    if (const auto known = static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(bits))))
      return at + std::countr_zero(known) * stride_;
  }
  return at;
}
#endif

size_t StartFilter::skip_by_grams(std::string_view text, size_t at, size_t stop) const {
  const size_t behind = stride_ - 1;
  const auto known = [&](uint64_t word) { return (grams_[gram_index(word) / 64] >> (gram_index(word) % 64) & 1) != 0; };
  const size_t whole_words = text.size() - std::min(text.size(), sizeof(uint64_t) + behind);
  const size_t end = std::min(stop, whole_words);
#ifdef __x86_64__
  static const bool has_vectors = CPU_FEATURE_ACTIVE(AVX2);
#endif
  for (; at < end; at += stride_) {
#ifdef __x86_64__
    if (has_vectors) at = skip_by_gathering(text, at, end);
#endif
    uint64_t word = 0;
    std::memcpy(&word, text.data() + at + behind, sizeof word);
    if (known(word) && first_bytes_.has(static_cast<uint8_t>(text[at]))) return at;
  }
  while (at < stop && !first_bytes_.has(static_cast<uint8_t>(text[at]))) ++at;
  return std::min(at, stop);
}

// The test of the first byte is exact, so that a search never starts within a character.
inline bool StartFilter::admits(std::string_view text, size_t at) const {
  unsigned buckets = first_bytes_.has(static_cast<uint8_t>(text[at])) ? 0xFF : 0;
  for (size_t place = 0; buckets != 0 && place < kDepth && at + place < text.size(); ++place) {
    const auto byte = static_cast<uint8_t>(text[at + place]);
    buckets &= low_halves_[place][byte & 15] & high_halves_[place][byte >> 4];
  }
  return buckets != 0;
}

#ifdef __x86_64__
// Gives an admitted position, or one from which there is too little text for a vector.
[[gnu::target("avx2")]] size_t StartFilter::skip_by_vectors(std::string_view text, size_t at, size_t stop) const {
  constexpr size_t kLanes = sizeof(__m256i);
  const size_t last = text.size() - kLanes - (kDepth - 1);
  const __m256i half = _mm256_set1_epi8(15);
  while (at < std::min(stop, last + kLanes)) {
    const size_t base = std::min(at, last);
    __m256i buckets = _mm256_set1_epi8(-1);
#pragma GCC unroll 3
    for (size_t place = 0; place < kDepth; ++place) {
      const __m256i bytes = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(text.data() + base + place));
      const __m256i lows =
          _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(&low_halves_[place])));
      const __m256i highs =
          _mm256_broadcastsi128_si256(_mm_loadu_si128(reinterpret_cast<const __m128i*>(&high_halves_[place])));
      buckets &=
          _mm256_shuffle_epi8(lows, bytes & half) & _mm256_shuffle_epi8(highs, _mm256_srli_epi16(bytes, 4) & half);
    }
    const auto refused =
        static_cast<uint32_t>(_mm256_movemask_epi8(_mm256_cmpeq_epi8(buckets, _mm256_setzero_si256())));
    for (uint32_t hits = ~refused >> (at - base); hits != 0; hits &= hits - 1) {
      const size_t hit = at + std::countr_zero(hits);
      if (first_bytes_.has(static_cast<uint8_t>(text[hit]))) return std::min(hit, stop);
    }
    at = base + kLanes;
  }
  return std::min(at, stop);
}
#endif

size_t StartFilter::skip_by_halves(std::string_view text, size_t at, size_t stop) const {
#ifdef __x86_64__
  static const bool has_vectors = CPU_FEATURE_ACTIVE(AVX2);
  if (has_vectors && text.size() >= sizeof(__m256i) + kDepth - 1) {
    at = skip_by_vectors(text, at, stop);
    if (at + kDepth <= text.size()) return at;
  }
#endif
  while (at < stop && !admits(text, at)) ++at;
  return at;
}

}  // namespace fuelsh::re
