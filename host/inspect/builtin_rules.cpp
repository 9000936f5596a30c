// The shell's builtins that run commands, evaluate text or assign to variables.
#include <algorithm>

#include "host/inspect/rules.h"

namespace fuelsh::inspect {
namespace {

struct BuiltinInvocation {
  Survey& survey;
  Words words;
  bool direct;

  std::string_view name() const { return words[0].start; }
  GivenOptions read(std::string_view letters) const { return {survey, words, letters}; }
  void hidden(std::string_view reason) const { survey.hidden(name(), reason); }
  void assign_values(const GivenOptions& given, char letter, bool is_array = false) const {
    for (const GivenOptions::Option& option : given.options) {
      if (option.letter == letter) survey.assign_named(option.value, is_array);
    }
  }
  void run_operands(const GivenOptions& given) const { survey.call_wrapped(given.from_first_operand); }
};

void runs_text(const BuiltinInvocation& call) { call.hidden(kRunsUnlisted); }
void may_abandon(const BuiltinInvocation& call) { call.survey.may_abandon(); }

void alias(const BuiltinInvocation& call) {
  const auto defines = [](const Argument& word) { return !word.literal || contains(word.start, '='); };
  if (std::ranges::any_of(call.words, defines)) call.hidden("can make a later word stand for other commands");
}

void builtin(const BuiltinInvocation& call) { call.run_operands(call.read("")); }

void command(const BuiltinInvocation& call) {
  const GivenOptions given = call.read("pvV");
  if (!given.has('v') && !given.has('V')) call.run_operands(given);
}

void compgen(const BuiltinInvocation& call) {
  const GivenOptions given = call.read("abcdefgjksuvo:A:G:W:F:C:X:P:S:");
  for (const GivenOptions::Option& option : given.options) {
    const bool plain = option.value.literal && option.value.start.find_first_of("$`<>[{") == kNowhere;
    if (option.letter == 'F' || option.letter == 'C' || (option.letter == 'W' && !plain)) runs_text(call);
  }
}

void declare(const BuiltinInvocation& call) {
  const bool may_shadow = call.name() != "export" && call.name() != "readonly";
  const GivenOptions given = call.read(may_shadow ? "+aAcfFgiIlnprtux" : "aAfnp");
  const auto assigns = [](const Argument& word) { return word.word->assignment != nullptr; };
  const bool only_shows = given.has('f') || given.has('F') || (may_shadow && given.has('p'));
  if (only_shows && std::ranges::none_of(given.operands, assigns)) return;
  if (may_shadow && given.has('n')) call.hidden("makes a name reference, through which a subscript can run commands");
  const bool in_function = call.survey.in_function();
  const auto is_plain = [&](const GivenOptions::Option& option) {
    return !option.turned_off && (contains("aAirx", option.letter) || (option.letter == 'g' && !in_function));
  };
  const bool certain = call.direct && given.valid() && std::ranges::all_of(given.options, is_plain) &&
                       (in_function || call.name() != "local");
  call.survey.declare(given.operands, {.indexed = given.has('a'),
                                       .table = given.has('A'),
                                       .integer = given.has('i'),
                                       .read_only = given.has('r') || call.name() == "readonly",
                                       .may_shadow = may_shadow,
                                       .certain = certain});
}

void enable(const BuiltinInvocation& call) {
  if (!call.read("adnpsf:").operands.empty()) call.hidden("changes what a builtin's name stands for");
}

void exec(const BuiltinInvocation& call) { call.run_operands(call.read("cla:")); }

void getopts(const BuiltinInvocation& call) {
  const GivenOptions given = call.read("");
  if (!given.operands.empty() && !given.operands[0].single) call.survey.assign_named(given.operands[0]);
  if (given.operands.size() > 1) call.survey.assign_named(given.operands[1]);
}

void hash(const BuiltinInvocation& call) {
  if (call.read("dlp:rt").has('p')) call.hidden("makes a command's name stand for another program");
}

void let(const BuiltinInvocation& call) {
  for (const Argument& expression : call.words.subspan(1)) call.survey.let(expression);
}

void mapfile(const BuiltinInvocation& call) {
  const GivenOptions given = call.read("td:n:O:s:u:C:c:");
  if (given.has('C')) runs_text(call);
  for (const Argument& name : given.operands) call.survey.assign_named(name, true);
}

void printf(const BuiltinInvocation& call) { call.assign_values(call.read("v:"), 'v'); }

void read(const BuiltinInvocation& call) {
  const GivenOptions given = call.read("ersa:d:i:n:N:p:t:u:");
  call.assign_values(given, 'a', true);
  for (const Argument& name : given.operands) call.survey.assign_named(name);
}

// Any word may be the -v that reads a subscript in the next.
void test(const BuiltinInvocation& call) {
  bool after_v = false;
  for (const Argument& word : call.words.subspan(1)) {
    if (!word.single) {
      call.survey.hidden_unless_number(word, word.word->source,
                                       "may expand to -v and a subscript that runs commands (quote it)");
    } else if (after_v && word.literal) {
      call.survey.read_named(word);
    } else if (after_v) {
      call.survey.hidden_unless_number(word, word.word->source,
                                       "may follow -v, and hold a subscript that runs commands");
    }
    after_v = word.single ? word.may_be("-v") : after_v;
  }
}

void trap(const BuiltinInvocation& call) {
  const GivenOptions given = call.read("lp");
  if (given.has('l') || given.has('p') || given.operands.empty()) return;
  const Argument& action = given.operands[0];
  if (!action.is("") && !action.is("-") && (given.operands.size() > 1 || !action.single)) runs_text(call);
}

void unset(const BuiltinInvocation& call) {
  const GivenOptions given = call.read("fnv");
  if (given.has('f')) return;
  for (const Argument& name : given.operands) call.survey.unset_named(name);
}

void wait(const BuiltinInvocation& call) { call.assign_values(call.read("fnp:"), 'p'); }

struct BuiltinRule {
  std::string_view name;
  void (*apply)(const BuiltinInvocation& call);
};

constexpr BuiltinRule kBuiltinRules[] = {
    {".", runs_text},       {"[", test},
    {"alias", alias},       {"break", may_abandon},
    {"builtin", builtin},   {"command", command},
    {"compgen", compgen},   {"continue", may_abandon},
    {"declare", declare},   {"enable", enable},
    {"eval", runs_text},    {"exec", exec},
    {"exit", may_abandon},  {"export", declare},
    {"fc", runs_text},      {"getopts", getopts},
    {"hash", hash},         {"let", let},
    {"local", declare},     {"logout", may_abandon},
    {"mapfile", mapfile},   {"printf", printf},
    {"read", read},         {"readarray", mapfile},
    {"readonly", declare},  {"return", may_abandon},
    {"shift", may_abandon}, {"source", runs_text},
    {"test", test},         {"trap", trap},
    {"typeset", declare},   {"unset", unset},
    {"wait", wait},
};

}  // namespace

bool apply_builtin_rules(Survey& survey, Words words, bool direct) {
  const BuiltinRule* rule = std::ranges::find(kBuiltinRules, words[0].start, &BuiltinRule::name);
  if (rule == std::end(kBuiltinRules)) return false;
  rule->apply({survey, words, direct});
  return true;
}

}  // namespace fuelsh::inspect
