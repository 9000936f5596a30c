#include "builtins/git/diff/headings.h"

namespace fuelsh::git {
namespace {

// Extended expressions, one a line. The first that matches decides: against the line if it starts with !, and otherwise
// for its first group, or for the whole match.
constexpr std::pair<View, View> kLanguages[] = {
    {"python", R"(^\s*((class|def|async\s+def)\s.*))"},
    {"cpp", "!^\\s*[A-Za-z_]\\w*:\\s*($|/\\*|//)\n^((::\\s*)?[A-Za-z_].*)"},
    {"golang", "^\\s*(func.*)\n^\\s*(type\\s.*(struct|interface)\\s*\\{?)"},
    {"rust", R"(^\s*((pub(\([^)]+\))?\s+)?((async|const|unsafe|extern\s+"[^"]+")\s+)?)"
             R"((enum|fn|impl|macro_rules!|mod|struct|trait|union)(<|\s)[^;]*)$)"},
    {"ruby", R"(^\s*((class|def|module)\s.*))"},
    {"markdown", R"(^ {0,3}#{1,6}\s.*)"},
    {"html", R"(^\s*(<[hH][1-6](\s.*)?>.*))"},
    {"php",
     "^\\s*(((abstract|final|private|protected|public|static)\\s+)*function.*)\n"
     "^\\s*((((abstract|final)\\s+)?class|enum|interface|trait).*)"},
    {"java",
     "!^\\s*(catch|do|for|if|instanceof|new|return|switch|throw|while)\n"
     "^\\s*(([a-z]+\\s+)*(class|enum|interface)\\s+[A-Za-z][A-Za-z0-9_$]*\\s+.*)\n"
     "^\\s*(([A-Za-z_<>&][][?&<>.,A-Za-z_0-9]*\\s+)+[A-Za-z_]\\w*\\s*\\([^;]*)$"},
};
constexpr View kOtherLanguages =
    "ada bash bibtex csharp css dts elixir fortran fountain kotlin matlab objc pascal perl scheme tex";

}  // namespace

Headings::Headings(Repository& repo, View driver) {
  if (driver.size() < 2) return;
  RegexOptions options{.utf8 = false};
  View patterns = repo.config.text(concat("diff.", driver, ".xfuncname"));
  if (patterns.empty()) {
    patterns = repo.config.text(concat("diff.", driver, ".funcname"));
    if (!patterns.empty()) options.syntax = RegexSyntax::Basic;
  }
  for (const auto& [name, rules] : kLanguages) {
    if (patterns.empty() && name == driver) patterns = rules;
  }
  if (patterns.empty() && is_one_of(driver, kOtherLanguages))  // L-GIT-003
    repo.process.kernel().note_unsupported("git", concat("hunk headings for diff=", driver));
  for (View pattern : split(patterns, '\n')) {
    const bool excludes = take_prefix(pattern, "!");
    Ref<Regex> regex = compile_regex(repo.process.kernel(), pattern, options).regex;
    if (!regex) die("Invalid regexp to look for hunk header: {}", pattern);
    rules_.push_back({std::move(regex), excludes});
  }
}

std::optional<View> Headings::heading_in(View line) const {
  constexpr size_t kLongest = 80;
  charge(price::kStep);
  if (rules_.empty() && !line.empty() && (is_name_start(line[0]) || line[0] == '$'))
    return trim_end(line.substr(0, kLongest));
  if (take_suffix(line, "\n")) take_suffix(line, "\r");
  for (const Rule& rule : rules_) {
    RegexSpan groups[2];
    if (!rule.regex->search(line, 0, std::span(groups).first(rule.regex->group_count() > 0 ? 2 : 1))) continue;
    if (rule.excludes) break;
    return trim_end(groups[groups[1].matched() ? 1 : 0].of(line).substr(0, kLongest));
  }
  return std::nullopt;
}

}  // namespace fuelsh::git
