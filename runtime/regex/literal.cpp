#include "runtime/regex/literal.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/platform.h"
#include "runtime/base/processor.h"
#include "runtime/base/recursion.h"

namespace fuelsh::re {
namespace {

constexpr size_t kMissesPerReview = 32;
constexpr size_t kTolerableBytesPerMiss = 1024;

// A guess at how often each byte is met: higher is more often.
constexpr std::array<uint8_t, 256> kCommonness = [] {
  constexpr std::string_view kRarestFirst = "zqjxkv_=:\"/-9876543,.bywgpf210mucdlhrsnioate ";
  std::array<uint8_t, 256> rank{};
  for (size_t i = 0; i < kRarestFirst.size(); ++i) rank[static_cast<uint8_t>(kRarestFirst[i])] = i + 1;
  for (size_t lead = 0xC0; lead < 0x100; ++lead) rank[lead] = 30;
  return rank;
}();

class RequiredTextFinder {
 public:
  explicit RequiredTextFinder(const Syntax& syntax) : syntax_(syntax) {}

  RequiredTexts find() {
    visit(syntax_.root);
    found_.whole = unbroken_;
    end_run();
    return std::move(found_);
  }

 private:
  using Offset = std::optional<ptrdiff_t>;

  void end_run() {
    if (run_.text.size() > found_.longest.text.size()) found_.longest = run_;
    if (offset_ && run_.text.size() > found_.placed.text.size()) {
      found_.placed = run_;
      found_.placed_at = *offset_;
    }
    advance(static_cast<ptrdiff_t>(run_.text.size()));
    run_ = {};
    unbroken_ = false;
  }
  void advance(Offset bytes) { offset_ = offset_ && bytes ? Offset(*offset_ + *bytes) : std::nullopt; }

  // How many bytes a chain of simple items takes, if that is fixed.
  Offset width_from(NodeId id) const {
    ptrdiff_t width = 0;
    for (; id != kNoNode; id = syntax_[id].next) {
      const Node& node = syntax_[id];
      const bool narrow = node.kind == Kind::Set && !syntax_.sets[node.value].may_have_wide();
      if (node.kind != Kind::Byte && !narrow) return std::nullopt;
      ++width;
    }
    return width;
  }

  void visit(NodeId id) {
    const Node& node = syntax_[id];
    switch (node.kind) {
      case Kind::Byte: return add_byte(node);
      case Kind::Set: return add_set(syntax_.sets[node.value]);
      case Kind::Assert:
      case Kind::Keep: unbroken_ = false; return;
      case Kind::Sequence:
      case Kind::Group: return visit_children(node);
      case Kind::Back: {
        const NodeId body = node.next;
        const Offset width = width_from(syntax_[body].kind == Kind::Sequence ? syntax_[body].child : body);
        return advance(width ? Offset(-*width) : width);
      }
      default: break;
    }
    end_run();
    const Offset start = offset_;
    const bool needed = node.kind == Kind::Repeat ? node.value > 0 : node.kind == Kind::Look && node.value == 0;
    if (needed || node.kind == Kind::Atomic) visit_children(node);
    end_run();
    offset_ = start;
    const bool counted = node.kind == Kind::Repeat && node.value == node.most && width_from(node.child);
    if (node.kind != Kind::Look) advance(counted ? Offset(node.value) : std::nullopt);
  }

  void visit_children(const Node& node) {
    descend([&] {
      for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) visit(child);
    });
  }

  void add_byte(const Node& node) {
    run_.text.push_back(static_cast<char>(node.value));
    run_.folded |= node.folded;
    unbroken_ &= std::exchange(last_folded_, node.folded).value_or(node.folded) == node.folded;
  }

  void add_set(const CharSet& set) {
    if (const char32_t code = set.only_character()) return append_utf8(run_.text, code);
    end_run();
    advance(set.may_have_wide() ? std::nullopt : Offset(1));
  }

  const Syntax& syntax_;
  RequiredTexts found_;
  RequiredTexts::Piece run_;
  Offset offset_ = 0;  // of `run_` from the start of a match
  std::optional<bool> last_folded_;
  bool unbroken_ = true;
};

}  // namespace

Literal::Literal(std::string_view text, bool ignore_case) : text_(text), ignore_case_(ignore_case) {
  const auto commonness = [&](size_t offset) { return kCommonness[static_cast<uint8_t>(text_[offset])]; };
  for (size_t offset = 0; offset < text_.size(); ++offset) {
    if (ignore_case) text_[offset] = to_lower(text_[offset]);
    if (commonness(offset) < commonness(probes_[0])) probes_ = {offset, probes_[0]};
    else if (probes_[0] == probes_[1] || commonness(offset) <= commonness(probes_[1])) probes_[1] = offset;
  }
  rarest_ = probes_;
#ifdef __x86_64__
  wide_vectors_ = CPU_FEATURE_ACTIVE(AVX2);
#endif
}

void Literal::start_afresh() const {
  probes_ = rarest_;
  misses_ = scanned_ = 0;
}

ByteSet Literal::first_bytes() const {
  ByteSet first;
  first.add(static_cast<uint8_t>(text_[0]));
  first.add(static_cast<uint8_t>(text_[0] ^ case_bit(0)));
  return first;
}

#ifdef __x86_64__
// Gives a candidate, or a position from which there is too little text for two wide vectors.
[[gnu::target("avx2")]] size_t Literal::far_candidate(const char* haystack, size_t at, size_t stop) const {
  const char* const lanes[] = {haystack + probes_[0], haystack + probes_[1]};
  const __m256i wanted[] = {_mm256_set1_epi8(text_[probes_[0]]), _mm256_set1_epi8(text_[probes_[1]])};
  const __m256i fold[] = {_mm256_set1_epi8(case_bit(probes_[0])), _mm256_set1_epi8(case_bit(probes_[1]))};
  for (; at + 64 <= stop; at += 64) {
    uint64_t mask = 0;
#pragma GCC unroll 2
    for (size_t half = 0; half < 64; half += 32) {
      const __m256i first = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lanes[0] + at + half));
      const __m256i second = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(lanes[1] + at + half));
      const __m256i both =
          _mm256_cmpeq_epi8(first | fold[0], wanted[0]) & _mm256_cmpeq_epi8(second | fold[1], wanted[1]);
      mask |= uint64_t{static_cast<uint32_t>(_mm256_movemask_epi8(both))} << half;
    }
    if (mask != 0) return at + std::countr_zero(mask);
  }
  return at;
}
#endif

[[gnu::always_inline]] inline size_t Literal::next_candidate(const char* haystack, size_t at, size_t stop) const {
  const char* const lanes[] = {haystack + probes_[0], haystack + probes_[1]};
  const char wanted[] = {text_[probes_[0]], text_[probes_[1]]};
  const char fold[] = {case_bit(probes_[0]), case_bit(probes_[1])};
#ifdef __x86_64__
  if (at + 64 <= stop && wide_vectors_) {
    at = far_candidate(haystack, at, stop);
    if (at + 64 <= stop) return at;
  }
  const auto fits = [&](size_t lane, size_t offset) {
    const __m128i bytes = _mm_loadu_si128(reinterpret_cast<const __m128i*>(lanes[lane] + offset));
    return _mm_cmpeq_epi8(_mm_or_si128(bytes, _mm_set1_epi8(fold[lane])), _mm_set1_epi8(wanted[lane]));
  };
  const auto hits = [&](size_t offset) {
    return static_cast<uint32_t>(_mm_movemask_epi8(_mm_and_si128(fits(0, offset), fits(1, offset))));
  };
  for (; at + 32 <= stop; at += 32) {
    if (const uint32_t mask = hits(at) | (hits(at + 16) << 16)) return at + std::countr_zero(mask);
  }
  while (at < stop && stop >= 16) {
    const size_t base = std::min(at, stop - 16);
    if (const uint32_t mask = hits(base) >> (at - base)) return at + std::countr_zero(mask);
    at = base + 16;
  }
#endif
  while (at < stop && ((lanes[0][at] | fold[0]) != wanted[0] || (lanes[1][at] | fold[1]) != wanted[1])) ++at;
  return at;
}

[[gnu::always_inline]] inline size_t Literal::matching_length(const char* candidate) const {
  size_t length = 0;
  if (!ignore_case_ && text_.size() >= sizeof(uint64_t)) {
    while (length + sizeof(uint64_t) < text_.size() &&
           std::memcmp(candidate + length, &text_[length], sizeof(uint64_t)) == 0)
      length += sizeof(uint64_t);
    const size_t last = text_.size() - sizeof(uint64_t);
    if (length >= last && std::memcmp(candidate + last, &text_[last], sizeof(uint64_t)) == 0) return text_.size();
  }
  while (length < text_.size() && (candidate[length] | case_bit(length)) == text_[length]) ++length;
  return length;
}

size_t Literal::find(std::string_view haystack, size_t from) const {
  if (from + text_.size() > haystack.size()) return kNowhere;
  if (text_.empty()) return from;
  const size_t end = haystack.size() - text_.size() + 1;
  for (size_t at = from; at < end;) {
    const size_t stop = std::min(end, at + kBytesPerBill);
    const size_t candidate = next_candidate(haystack.data(), at, stop);
    const size_t length = candidate < stop ? matching_length(haystack.data() + candidate) : 0;
    charge(price::kItem + current_meter->fuel_for(candidate - at + 4 * length, price::kScan));
    scanned_ += candidate - at;
    if (length == text_.size()) return candidate;
    at = std::min(candidate + 1, stop);
    if (candidate == stop || ++misses_ % kMissesPerReview != 0) continue;
    if (std::exchange(scanned_, 0) < kMissesPerReview * kTolerableBytesPerMiss) probes_ = {length, probes_[0]};
  }
  return kNowhere;
}

RequiredTexts required_texts(const Syntax& syntax) { return RequiredTextFinder(syntax).find(); }

RegexSpan line_around(std::string_view lines, size_t from, size_t at) {
  if (at == kNowhere || (at == lines.size() && (at == from || lines.back() == '\n'))) return {};
  const char* before = platform::last_byte(lines.data() + from, '\n', at - from);
  const size_t begin = before != nullptr ? before - lines.data() + 1 : from;
  const size_t end = std::min(lines.find('\n', at), lines.size());
  charge(price::kItem + current_meter->fuel_for(end - begin, price::kCopy));
  return {begin, end};
}

bool report_match(RegexSpan whole, std::span<RegexSpan> groups) {
  if (whole.matched() && !groups.empty()) {
    std::fill(groups.begin() + 1, groups.end(), RegexSpan{});
    groups[0] = whole;
  }
  return whole.matched();
}

}  // namespace fuelsh::re
