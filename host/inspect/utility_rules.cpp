// The utilities that can run other commands.
#include <algorithm>

#include "host/api/sandbox_core.h"
#include "host/inspect/rules.h"

namespace fuelsh::inspect {
namespace {

struct Invocation {
  Survey& survey;
  Words words;
  const Utility& utility;

  GivenOptions read() const { return {survey, words, utility}; }
  void hidden(std::string_view reason = kRunsUnlisted) const { survey.hidden(utility.name, reason); }
};

void runs_others(const Invocation& call) { call.hidden(); }

void wrapper(const Invocation& call) { call.survey.call_wrapped(call.read().from_first_operand); }

// timeout DURATION COMMAND, and flock FILE COMMAND.
void wrapper_after_operand(const Invocation& call) {
  const Words operands = call.read().from_first_operand;
  if (operands.empty()) return;
  const bool through_shell = operands.size() > 1 && (operands[1].is("-c") || operands[1].is("--command"));
  if (!operands[0].single || through_shell) call.hidden();
  else call.survey.call_wrapped(operands.subspan(1));
}

void env(const Invocation& call) {
  const GivenOptions given = call.read();
  if (given.has('S')) return call.hidden();
  Words rest = given.from_first_operand;
  if (!rest.empty() && rest[0].is("-")) rest = rest.subspan(1);
  for (; !rest.empty() && rest[0].single && contains(rest[0].start, '='); rest = rest.subspan(1))
    call.survey.change_environment(rest[0].start.substr(0, rest[0].start.find('=')));
  call.survey.call_wrapped(rest);
}

bool is_primary(const Argument& word) {
  return word.literal && word.start.starts_with('-') && !contains(word.start, '/');
}

// An unknown word is harmless if no command and terminator can follow it.
void find(const Invocation& call) {
  const Words words = call.words;
  size_t last_terminator = 0;
  for (size_t at = 1; at < words.size(); ++at) {
    if (words[at].may_be(";") || words[at].may_be("+")) last_terminator = at;
  }
  for (size_t at = 1; at < words.size(); ++at) {
    const Argument& word = words[at];
    const auto may_be = [&](std::string_view action) { return word.may_be(action); };
    if (!may_be("-exec") && !may_be("-execdir") && !may_be("-ok") && !may_be("-okdir")) continue;
    if (word.literal) return call.hidden();
    if (!word.single || (at + 1 < last_terminator && !is_primary(words[at + 1])))
      call.survey.hidden_unless_number(word, word.word->source, "may expand to find's -exec");
  }
}

void split(const Invocation& call) {
  for (const GivenOptions::Option& option : call.read().options) {
    if (option.name == "filter") call.hidden();
  }
}

// The text of each -e, or else the first operand. Nothing if it is not known.
std::optional<String> program_of(const GivenOptions& given) {
  if (given.has('f')) return std::nullopt;
  if (!given.has('e') && given.operands.empty()) return "";
  if (!given.has('e')) return given.operands[0].literal ? std::optional(String(given.operands[0].start)) : std::nullopt;
  String text;
  for (const GivenOptions::Option& option : given.options) {
    if (option.letter != 'e') continue;
    if (!option.value.literal) return std::nullopt;
    text.append(option.value.start).append("\n");
  }
  text.pop_back();
  return text;
}

constexpr std::string_view kUnknownProgram = "is given a program that is not literal, and that may run commands";

void awk(const Invocation& call) {
  const GivenOptions given = call.read();
  const auto reads_code = [](const GivenOptions::Option& option) {
    const bool in_place =
        option.value.literal && (option.value.start == "inplace" || option.value.start == "inplace.awk");
    return option.letter == 'E' || option.letter == 'W' || (option.letter == 'i' && !in_place);
  };
  const std::optional<String> program = program_of(given);
  if (!program || std::ranges::any_of(given.options, reads_code)) call.hidden(kUnknownProgram);
  else if (awk_may_run_commands(*program))
    call.hidden("has a program with system(), a pipe, an @include or a syntax error");
}

void check_sed_script(const Invocation& call, const std::optional<String>& script, bool extended) {
  if (!script) call.hidden(kUnknownProgram);
  else if (sed_may_run_commands(*script, extended)) call.hidden("has a sed script with `e` or a syntax error");
}

void sed(const Invocation& call) {
  const GivenOptions given = call.read();
  if (std::ranges::find(given.options, "sandbox", &GivenOptions::Option::name) != given.options.end()) return;
  check_sed_script(call, program_of(given), given.has('E') || given.has('r'));
}

// In `tar cfC a.tar dir` the letters take their values in turn.
size_t old_style_values(std::string_view letters, const OptionTable& table) {
  size_t count = 0;
  for (size_t index = 0; index < table.size; ++index) {
    const OptionInfo& row = table.row(index);
    charge_bytes(letters.size(), price::kScan);
    if (row.letter != 0 && !row.value.empty()) count += static_cast<size_t>(std::ranges::count(letters, row.letter));
  }
  return count;
}

// The expressions of --transform go to sed.
void tar(const Invocation& call) {
  Words words = call.words;
  if (words.size() > 1 && !words[1].start.starts_with('-')) {
    if (!words[1].literal) return call.hidden("is given options that are not literal");
    const size_t last = std::min(1 + old_style_values(words[1].start, call.utility.options), words.size() - 1);
    if (!std::ranges::all_of(words.first(last + 1), &Argument::single))
      return call.hidden("is given options that are not literal");
    words = words.subspan(last);
  }
  String joined;
  bool extended = false;
  for (const GivenOptions::Option& option : GivenOptions(call.survey, words, call.utility).options) {
    if (option.name != "transform" && option.name != "xform") continue;
    if (!option.value.literal) return call.hidden(kUnknownProgram);
    const std::string_view expression = option.value.start;
    extended |= expression.ends_with('x');
    joined.append(expression.substr(0, expression.size() - size_t{expression.ends_with('x')})).append("\n");
  }
  if (!joined.empty()) check_sed_script(call, joined, extended);
}

// What else git runs is named in the repository's files, which no survey sees. So only these are clear.
void git(const Invocation& call) {
  constexpr std::string_view kRunNothing[] = {
      "add",    "apply",       "blame",  "branch",       "cat-file",   "check-ignore", "clean",
      "config", "describe",    "diff",   "diff-files",   "diff-index", "diff-tree",    "for-each-ref",
      "grep",   "hash-object", "init",   "log",          "ls-files",   "ls-tree",      "merge-base",
      "mv",     "reflog",      "remote", "reset",        "rev-list",   "rev-parse",    "rm",
      "show",   "show-ref",    "status", "symbolic-ref", "version",    "--version"};
  Words words = call.words.subspan(1);
  while (!words.empty() && words[0].literal) {
    const std::string_view word = words[0].start;
    if (std::ranges::find(kRunNothing, word) != std::end(kRunNothing)) return;
    if (word == "--no-pager") words = words.subspan(1);
    else if ((word == "-C" || word == "-c") && words.size() > 1 && words[1].single) words = words.subspan(2);
    else break;
  }
  if (!words.empty()) call.hidden("may run a hook, an editor or an alias");
}

struct Rule {
  std::string_view name;
  void (*apply)(const Invocation& call);
};

constexpr Rule kRules[] = {
    {"awk", awk},
    {"bash", runs_others},
    {"dash", runs_others},
    {"ed", runs_others},
    {"env", env},
    {"find", find},
    {"flock", wrapper_after_operand},
    {"gawk", awk},
    {"git", git},
    {"nice", wrapper},
    {"nohup", wrapper},
    {"python", runs_others},
    {"python3", runs_others},
    {"python3.11", runs_others},
    {"runuser", runs_others},
    {"setsid", wrapper},
    {"sed", sed},
    {"sh", runs_others},
    {"split", split},
    {"sqlite3", runs_others},
    {"stdbuf", wrapper},
    {"su", runs_others},
    {"sudo", runs_others},
    {"tar", tar},
    {"time", wrapper},
    {"timeout", wrapper_after_operand},
    {"watch", runs_others},
    {"xargs", runs_others},
};

}  // namespace

void apply_utility_rules(Survey& survey, Words words) {
  const std::string_view name = without_system_directory(words[0].start);
  const Utility* utility = Images::get().registry.find_utility(name);
  if (utility == nullptr && contains(words[0].start, '/'))
    return survey.hidden(words[0].start, "is a file, whose commands are not listed");
  const Rule* rule = std::ranges::find(kRules, name, &Rule::name);
  if (utility != nullptr && rule != std::end(kRules)) rule->apply({survey, words, *utility});
}

}  // namespace fuelsh::inspect
