#include "runtime/regex/literal.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/recursion.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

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

  RequiredText find() {
    visit(syntax_.root);
    const bool whole = unbroken_;
    end_run();
    return {std::move(best_), whole};
  }

 private:
  void end_run() {
    if (run_.size() > best_.size()) best_.swap(run_);
    run_.clear();
    unbroken_ = false;
  }

  // The character of a set that holds just one, and that is not ASCII; or 0.
  char32_t only_character(const CharSet& set) const {
    ByteSet all;
    all.invert(false);
    if (set.ranges.size() != 1 || set.classes != 0 || set.negated || set.folded || set.bytes.meets(all)) return 0;
    return set.ranges[0].low == set.ranges[0].high && set.ranges[0].low < kInvalidByte ? set.ranges[0].low : 0;
  }

  void visit(NodeId id) {
    const Node& node = syntax_[id];
    const char32_t wide = node.kind == Kind::Set ? only_character(syntax_.sets[node.value]) : 0;
    if (node.kind == Kind::Byte) return run_.push_back(static_cast<char>(node.value));
    if (wide != 0) return append_utf8(run_, wide);
    const bool adjoins = node.kind == Kind::Sequence || node.kind == Kind::Group;
    if (!adjoins) end_run();
    if (!adjoins && (node.kind != Kind::Repeat || node.value == 0)) return;
    descend([&] {
      for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) visit(child);
    });
    if (!adjoins) end_run();
  }

  const Syntax& syntax_;
  String run_;
  String best_;
  bool unbroken_ = true;
};

}  // namespace

Literal::Literal(std::string_view text, bool ignore_case) : text_(text), ignore_case_(ignore_case) {
  charge_bytes(text.size(), price::kHeavy);
  const auto commonness = [&](size_t offset) { return kCommonness[static_cast<uint8_t>(text_[offset])]; };
  for (size_t offset = 0; offset < text_.size(); ++offset) {
    if (ignore_case) text_[offset] = to_lower(text_[offset]);
    if (commonness(offset) < commonness(probes_[0])) probes_ = {offset, probes_[0]};
    else if (probes_[0] == probes_[1] || commonness(offset) <= commonness(probes_[1])) probes_[1] = offset;
  }
}

size_t Literal::next_candidate(const char* haystack, size_t at, size_t stop) const {
  const char* const lanes[] = {haystack + probes_[0], haystack + probes_[1]};
  const char wanted[] = {text_[probes_[0]], text_[probes_[1]]};
  const char fold[] = {case_bit(probes_[0]), case_bit(probes_[1])};
#ifdef __SSE2__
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

size_t Literal::matching_length(const char* candidate) const {
  size_t length = 0;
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

RequiredText required_text(const Syntax& syntax) { return RequiredTextFinder(syntax).find(); }

RegexSpan line_around(std::string_view lines, size_t from, size_t at) {
  if (at == kNowhere || (at == lines.size() && (at == from || lines.back() == '\n'))) return {};
  const void* before = memrchr(lines.data() + from, '\n', at - from);
  const size_t begin = before != nullptr ? static_cast<const char*>(before) - lines.data() + 1 : from;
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
