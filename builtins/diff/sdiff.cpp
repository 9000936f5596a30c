// sdiff is diff -y under other letters.
#include "builtins/diff/paths.h"
#include "builtins/support/utility.h"

namespace fuelsh {

extern const Utility kDiff;

namespace {

struct SdiffOptions {
  Vector<String> words{"-y"};  // for diff
};

template <char Letter>
bool as_diff_option(SdiffOptions& options, Process& /*process*/, std::string_view argument) {
  options.words.push_back({'-', Letter});
  if (contains("IW", Letter)) options.words.emplace_back(argument);
  return true;
}

constexpr std::string_view kLeftColumn = "--left-column";
constexpr std::string_view kSuppressCommon = "--suppress-common-lines";
constexpr std::string_view kStripReturns = "--strip-trailing-cr";
constexpr std::string_view kTabSize = "--tabsize=";

template <const std::string_view& Name>
bool as_long_diff_option(SdiffOptions& options, Process& /*process*/, std::string_view argument) {
  options.words.emplace_back(Name).append(argument);
  return true;
}

constexpr Option<SdiffOptions> kSdiffOptions[] = {
    {'w', "width", as_diff_option<'W'>, "N", "the width of both columns together"},
    {'l', "left-column", as_long_diff_option<kLeftColumn>, "write common lines once"},
    {'s', "suppress-common-lines", as_long_diff_option<kSuppressCommon>, "leave common lines out"},
    {'W', "ignore-all-space", as_diff_option<'w'>, "as diff -w"},
    {'b', "ignore-space-change", as_diff_option<'b'>, "as in diff"},
    {'B', "ignore-blank-lines", as_diff_option<'B'>, "as in diff"},
    {'E', "ignore-tab-expansion", as_diff_option<'E'>, "as in diff"},
    {'Z', "ignore-trailing-space", as_diff_option<'Z'>, "as in diff"},
    {'i', "ignore-case", as_diff_option<'i'>, "as in diff"},
    {'I', "ignore-matching-lines", as_diff_option<'I'>, "REGEX", "as in diff"},
    {'a', "text", as_diff_option<'a'>, "as in diff"},
    {'d', "minimal", as_diff_option<'d'>, "as in diff"},
    {'t', "expand-tabs", as_diff_option<'t'>, "as in diff"},
    {0, "tabsize", as_long_diff_option<kTabSize>, "N", "as in diff"},
    {0, "strip-trailing-cr", as_long_diff_option<kStripReturns>, "as in diff"},
    {'H', "speed-large-files", kNoEffect},
    {'o', "output", kLacking, "FILE"},
    {0, "diff-program", kLacking, "PROGRAM"},
};

Status run_sdiff(Process& process, const SdiffOptions& options, Operands paths) {
  Vector<std::string_view> words(options.words.begin(), options.words.end());
  words.emplace_back("--");
  words.insert(words.end(), paths.begin(), paths.end());
  return kDiff.run(kDiff, process, words);
}

}  // namespace

extern constexpr Utility kSdiff =
    utility<run_sdiff, kSdiffOptions>("sdiff", "OLD NEW", "show two files side by side", diff::kTraits);

}  // namespace fuelsh
