#include "runtime/regex/re2_matcher.h"

#include <re2/re2.h>

#include <algorithm>

#include "runtime/base/recursion.h"
#include "runtime/regex/export.h"

namespace fuelsh::re {
namespace {

constexpr size_t kTableBytes = 256 << 10;
constexpr int64_t kMostFuelPerCall = 64 << 20;
constexpr size_t kMostGroups = 32;

}  // namespace

Re2Matcher::Re2Matcher(const Syntax& syntax) : syntax_(syntax) {
  const bool wide_words = syntax.has_word_assertions && syntax.options.utf8;
  const std::optional<String> source = wide_words || syntax.groups > kMostGroups ? std::nullopt : exported(syntax);
  if (!source) return;
  const int64_t size = syntax[syntax.root].size;
  charge(10 * price::kProgram + size * price::kTask + size * size);
  tables_.add(4 * kTableBytes);
  RE2::Options options(RE2::Latin1);
  options.set_longest_match(syntax.options.syntax != RegexSyntax::Perl);
  options.set_log_errors(false);
  options.set_max_mem(kTableBytes);
  with_stack_room(
      [&] { compiled_ = std::make_unique<RE2>(re2::StringPiece(source->data(), source->size()), options); });
  if (!compiled_->ok()) compiled_.reset();
  fuel_per_byte_ = 2 + size * (8 + syntax.groups) / 8;
}

Re2Matcher::~Re2Matcher() = default;

bool Re2Matcher::suits(std::string_view part) const {
  if (!compiled_ || static_cast<int64_t>(part.size()) > kMostFuelPerCall / fuel_per_byte_) return false;
  charge_bytes(part.size(), price::kScan);
  return !syntax_.options.utf8 || is_ascii(part);
}

bool Re2Matcher::search(std::string_view text, RegexSpan within, bool exactly, std::span<RegexSpan> groups) const {
  charge(price::kProgram + static_cast<int64_t>(within.end - within.begin) * fuel_per_byte_);
  std::array<re2::StringPiece, kMostGroups + 1> pieces;
  const size_t wanted = std::min<size_t>(groups.size(), syntax_.groups + 1);
  const bool found = with_stack_room([&] {
    return compiled_->Match({text.data(), text.size()}, within.begin, within.end,
                            exactly ? RE2::ANCHOR_BOTH : RE2::UNANCHORED, pieces.data(), static_cast<int>(wanted));
  });
  for (size_t group = 0; found && group < groups.size(); ++group) {
    groups[group] = {};
    if (group >= wanted || pieces[group].data() == nullptr) continue;
    const auto begin = static_cast<size_t>(pieces[group].data() - text.data());
    groups[group] = {begin, begin + pieces[group].size()};
  }
  return found;
}

}  // namespace fuelsh::re
