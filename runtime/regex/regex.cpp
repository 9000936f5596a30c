#include "runtime/regex/regex.h"

#include <algorithm>

#include "runtime/process/kernel.h"
#include "runtime/regex/engines.h"

namespace fuelsh {
namespace {

constexpr size_t kFewStrings = 4;

// Whether the pattern matches its own text and nothing else, so that it need not be parsed.
bool is_fixed_text(std::string_view pattern, const RegexOptions& options) {
  if (options.syntax == RegexSyntax::Perl && (options.free_spacing || options.ignore_case)) return false;
  if (options.crlf && options.whole_line) return false;
  if (options.by_line && contains(pattern, '\n')) return false;
  if (options.utf8 && !(options.ignore_case ? is_ascii(pattern) : is_valid_utf8(pattern))) return false;
  if (options.syntax == RegexSyntax::Literal) return true;
  const std::string_view operators = options.syntax == RegexSyntax::Basic ? "\\.[*^$" : "\\.[*^$+?(){|";
  return pattern.find_first_of(operators) == kNowhere;
}

// The patterns of this run. One is handed out only while no command has it, and only as if it were new.
struct RegexCache : Container {
  static constexpr size_t kSlots = 64;
  static constexpr size_t kLongestPattern = 2048;
  static constexpr int64_t kDearest = 8192;

  struct Entry {
    uint64_t hash;
    RegexOptions options;
    String pattern;
    Ref<Regex> regex;
    int64_t fuel;
  };

  Vector<Entry> entries;
  size_t victim = 0;
};

int64_t reading_price(std::string_view pattern) { return price::kItem + 2 * static_cast<int64_t>(pattern.size()); }

// Once the patterns have been paid for by their reading_price. For a single one, this never gives way to another task.
CompiledRegex build_regex(Kernel& kernel, std::span<const std::string_view> patterns, const RegexOptions& options) {
  owe(2 * price::kAllocation);
  const bool fixed =
      std::ranges::all_of(patterns, [&](std::string_view pattern) { return is_fixed_text(pattern, options); });
  if (fixed && patterns.size() == 1 && !options.whole_word && !options.whole_line) {
    return {re::literal_regex(patterns[0], options.ignore_case), {}};
  }
  owe(4 * price::kAllocation);
  // A few strings are found sooner by their first bytes. Perl syntax prefers the first to the longest.
  if (fixed && patterns.size() > kFewStrings && options.syntax != RegexSyntax::Perl) {
    if (Ref<Regex> set = re::literal_set(kernel, patterns, options)) return {std::move(set), {}};
  }
  for (const std::string_view pattern : patterns) owe(static_cast<int64_t>(pattern.size()));
  re::Syntax syntax = re::parse(patterns, options);
  if (!syntax.error.empty()) return {nullptr, String(syntax.error), syntax.lacking};
  return {re::tree_regex(kernel, std::move(syntax)), {}};
}

CompiledRegex find_or_build_regex(Kernel& kernel, std::string_view pattern, const RegexOptions& options) {
  auto& cache = kernel.service<RegexCache>();
  if (!kernel.optimising || pattern.size() > RegexCache::kLongestPattern)
    return build_regex(kernel, {&pattern, 1}, options);
  const uint64_t hash = hash_bytes(pattern);
  for (const RegexCache::Entry& entry : cache.entries) {
    if (entry.hash != hash || entry.options != options || entry.pattern != pattern || !entry.regex->unique()) continue;
    entry.regex->start_afresh();
    owe(entry.fuel);
    return {entry.regex, {}};
  }
  const int64_t before = current_meter->fuel_used();
  CompiledRegex compiled = build_regex(kernel, {&pattern, 1}, options);
  const int64_t fuel = current_meter->fuel_used() - before;
  if (!compiled.regex || fuel > RegexCache::kDearest) return compiled;
  RegexCache::Entry entry{hash, options, String(pattern), compiled.regex, fuel};
  if (cache.entries.size() < RegexCache::kSlots) cache.entries.push_back(std::move(entry));
  else cache.entries[cache.victim++ % RegexCache::kSlots] = std::move(entry);
  return compiled;
}

}  // namespace

RegexSpan Regex::find_line(std::string_view lines, size_t from) const {
  while (from < lines.size()) {
    const RegexSpan line{from, std::min(lines.find('\n', from), lines.size())};
    charge(price::kItem + current_meter->fuel_for(line.end - from, price::kCopy));
    if (matches(line.of(lines))) return line;
    from = line.end + 1;
  }
  return {};
}

CompiledRegex compile_any_of(Kernel& kernel, std::span<const std::string_view> patterns, const RegexOptions& options) {
  for (const std::string_view pattern : patterns) charge(reading_price(pattern));
  CompiledRegex compiled = build_regex(kernel, patterns, options);
  charge(price::kItem);
  return compiled;
}

CompiledRegex compile_regex(Kernel& kernel, std::string_view pattern, const RegexOptions& options) {
  charge(reading_price(pattern));
  const int64_t before = current_meter->fuel_used();
  CompiledRegex compiled = find_or_build_regex(kernel, pattern, options);
  compiled.price = reading_price(pattern) + current_meter->fuel_used() - before;
  charge(price::kItem);
  return compiled;
}

CompiledRegex CommandRegexes::compile(Kernel& kernel, std::string_view pattern, const RegexOptions& options) {
  // Memory grows with the price of compiling, and each regex may come to hold a table.
  constexpr int64_t kMostWeight = 1 << 19;
  constexpr int64_t kTableWeight = kMostWeight / 256;
  charge(price::kItem);
  if (const Vector<Entry>* entries = by_pattern_.find(pattern)) {
    const auto known = std::ranges::find(*entries, options, &Entry::options);
    if (known != entries->end()) return {known->regex, {}};
  }
  CompiledRegex compiled = compile_regex(kernel, pattern, options);
  if (!compiled.regex) return compiled;
  if (weight_ > kMostWeight) *this = {};
  weight_ += compiled.price + kTableWeight;
  by_pattern_[pattern].push_back({options, compiled.regex});
  return compiled;
}

void forget_regexes(Kernel& kernel) {
  auto& cache = kernel.service<RegexCache>();
  cache.entries = Vector<RegexCache::Entry>();
  cache.victim = 0;
}

}  // namespace fuelsh
