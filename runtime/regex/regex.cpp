#include "runtime/regex/regex.h"

#include <algorithm>

#include "runtime/process/machine.h"
#include "runtime/regex/engines.h"

namespace fuelsh {
namespace {

constexpr size_t kFewStrings = 4;

// Whether the pattern matches its own text and nothing else, so that it need not be parsed.
bool is_fixed_text(std::string_view pattern, const RegexOptions& options) {
  charge_bytes(pattern.size(), price::kHeavy);
  if (options.free_spacing || (options.ignore_case && options.syntax == RegexSyntax::Perl)) return false;
  if (options.by_line && contains(pattern, '\n')) return false;
  if (options.utf8 && !(options.ignore_case ? is_ascii(pattern) : is_valid_utf8(pattern))) return false;
  if (options.syntax == RegexSyntax::Literal) return true;
  const std::string_view operators = options.syntax == RegexSyntax::Basic ? "\\.[*^$" : "\\.[*^$+?(){|";
  return pattern.find_first_of(operators) == kNowhere;
}

// The patterns of this run. It is counted, and billed by what it does, like any other state of the script's.
struct RegexCache : Container {
  static constexpr size_t kSlots = 32;
  static constexpr size_t kMostHeld = 256 << 10;

  struct Entry {
    uint64_t hash;
    RegexOptions options;
    String pattern;
    Ref<Regex> regex;
  };

  Vector<Entry> entries;
  size_t victim = 0;
};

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

CompiledRegex compile_any_of(Machine& machine, std::span<const std::string_view> patterns,
                             const RegexOptions& options) {
  charge(price::kFileOperation);
  const bool fixed =
      std::ranges::all_of(patterns, [&](std::string_view pattern) { return is_fixed_text(pattern, options); });
  if (fixed && patterns.size() == 1 && !options.whole_word && !options.whole_line) {
    return {re::literal_regex(patterns[0], options.ignore_case), {}};
  }
  charge(price::kProgram);
  // A few strings are found sooner by their first bytes. Perl syntax prefers the first to the longest.
  if (fixed && patterns.size() > kFewStrings && options.syntax != RegexSyntax::Perl) {
    if (Ref<Regex> set = re::literal_set(machine, patterns, options)) return {std::move(set), {}};
  }
  if (options.syntax == RegexSyntax::Perl) return re::perl_regex(machine, patterns, options);
  re::Syntax syntax = re::parse(patterns, options);
  if (!syntax.error.empty()) return {nullptr, String(syntax.error)};
  return {re::tree_regex(machine, std::move(syntax)), {}};
}

CompiledRegex compile_regex(Machine& machine, std::string_view pattern, const RegexOptions& options) {
  charge(2 * price::kItem + current_meter->fuel_for(pattern.size(), price::kScan));
  auto& cache = machine.service<RegexCache>();
  const uint64_t hash = hash_bytes(pattern);
  for (const RegexCache::Entry& entry : cache.entries) {
    if (entry.hash == hash && entry.options == options && entry.pattern == pattern) return {entry.regex, {}};
  }
  const size_t held = current_meter->memory_held();
  CompiledRegex compiled = compile_any_of(machine, {&pattern, 1}, options);
  if (!compiled.regex || current_meter->memory_held() > held + RegexCache::kMostHeld) return compiled;
  RegexCache::Entry entry{hash, options, String(pattern), compiled.regex};
  if (cache.entries.size() < RegexCache::kSlots) cache.entries.push_back(std::move(entry));
  else cache.entries[cache.victim++ % RegexCache::kSlots] = std::move(entry);
  return compiled;
}

void forget_regexes(Machine& machine) {
  auto& cache = machine.service<RegexCache>();
  cache.entries = Vector<RegexCache::Entry>();
  cache.victim = 0;
}

}  // namespace fuelsh
