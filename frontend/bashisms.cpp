#include "frontend/bashisms.h"

#include <algorithm>

#include "frontend/braces.h"

namespace fuelsh {
namespace {

constexpr std::string_view kBuiltinsOfBashAlone[] = {"builtin", "caller",    "compgen", "declare", "dirs",
                                                     "disown",  "enable",    "let",     "mapfile", "popd",
                                                     "pushd",   "readarray", "shopt",   "source",  "typeset"};

constexpr std::string_view kVariablesOfBashAlone[] = {"EPOCHREALTIME", "EPOCHSECONDS", "EUID",    "FUNCNAME",
                                                      "HOSTNAME",      "LINENO",       "OSTYPE",  "PIPESTATUS",
                                                      "RANDOM",        "SECONDS",      "SRANDOM", "UID"};

// Builtins that both have, with the letters of the options that dash knows.
constexpr std::pair<std::string_view, std::string_view> kOptionsInDash[] = {
    {"cd", "LP"},   {"exec", ""},      {"export", "p"},
    {"hash", "r"},  {"local", ""},     {"printf", ""},
    {"read", "pr"}, {"readonly", "p"}, {"set", "abefimnopsuvxCEIV"},
    {"trap", ""},   {"type", ""},      {"unset", "fv"},
    {"wait", ""}};

bool is_option_of_bash_alone(std::string_view command, std::string_view word) {
  if (!word.starts_with('-') || word == "--") return false;
  const auto* known = std::ranges::find(kOptionsInDash, command, [](const auto& row) { return row.first; });
  return known != std::end(kOptionsInDash) && word.find_first_not_of(known->second, 1) != kNowhere;
}

// dash's echo reads them without -e.
bool has_escapes(const ast::Word& word) {
  for (const ast::Part& part : word.parts) {
    for (size_t at = 0; part.kind == ast::PartKind::Literal && (at = part.text.find('\\', at)) != kNowhere;) {
      if (++at < part.text.size() && contains("abcefnrtv01234567\\", part.text[at])) return true;
    }
  }
  return false;
}

bool has_arithmetic_of_bash_alone(const ast::Word& expression) {
  for (const ast::Part& part : expression.parts) {
    if (part.kind != ast::PartKind::Literal) continue;
    if (contains_any(part.text, ",#[")) return true;
    for (const std::string_view sign : {"++", "--", "**"}) {
      if (part.text.find(sign) != kNowhere) return true;
    }
  }
  return false;
}

class BashismSearch {
 public:
  std::string_view found;

  void command(const ast::Command& node) {
    using Kind = ast::CommandKind;
    if (node.kind == Kind::Simple) simple(node.as<ast::Simple>());
    note(node.kind == Kind::Test, "[[ ]]");
    note(node.kind == Kind::Arithmetic || node.kind == Kind::ArithmeticFor, "(( ))");
    note(node.kind == Kind::Coproc, "coproc");
    note(node.kind == Kind::Function && (node.source.starts_with("function ") || node.source.starts_with("function\t")),
         "the word function");
    if (node.kind == Kind::For) {
      note(node.as<ast::For>().select, "select");
      for (const ast::Word& each : node.as<ast::For>().words) word(each);
    } else if (node.kind == Kind::Case) {
      word(*node.as<ast::Case>().subject);
      for (const ast::CaseArm& arm : node.as<ast::Case>().arms) note(arm.end != ast::CaseEnd::Break, ";& and ;;&");
    }
    for (const ast::Redirect& each : node.redirects) {
      note(each.kind == ast::RedirectKind::Both || each.kind == ast::RedirectKind::BothAppend, "&>");
      note(each.kind == ast::RedirectKind::HereString, "<<<");
      note(!each.variable.empty(), "{name}>");
      note(each.fd > 9, "a descriptor above 9");
      if (each.kind != ast::RedirectKind::HereDocument && each.target != nullptr) word(*each.target);
    }
  }

 private:
  void note(bool present, std::string_view what) {
    if (present && found.empty()) found = what;
  }

  void simple(const ast::Simple& node) {
    for (const ast::Assignment& each : node.assignments) assignment(each);
    if (node.words.empty()) return;
    const std::string_view name = node.words.first->bare();
    if (const auto* builtin = std::ranges::find(kBuiltinsOfBashAlone, name); builtin != std::end(kBuiltinsOfBashAlone))
      note(true, *builtin);
    for (const ast::Word& each : node.words) {
      const std::string_view text = each.bare();
      note(name == "echo" && &each == node.words.first->next && (text == "-e" || text == "-en" || text == "-ne"),
           "echo -e");
      note(text == "==" && (name == "[" || name == "test"), "== in a test");
      note(text == "pipefail" && name == "set", "pipefail");
      note(name == "echo" && has_escapes(each), "a backslash in echo");
      note(name == "trap" && (text.starts_with("SIG") || text == "ERR" || text == "DEBUG" || text == "RETURN"), text);
      note(name == "printf" && each.source.find("%q") != kNowhere, "printf's %q");
      note(&each == node.words.first->next && is_option_of_bash_alone(name, text), "an option of a builtin");
      word(each);
    }
  }

  void assignment(const ast::Assignment& node) {
    note(node.value == nullptr || node.subscript != nullptr, "arrays");
    note(node.append, "+=");
    if (node.value != nullptr) parts(*node.value);
  }

  void word(const ast::Word& node) {
    if (node.assignment != nullptr) return assignment(*node.assignment);
    note(node.has_braces && has_brace_expansion(node.source), "brace expansion");
    parts(node);
  }

  void parts(const ast::Word& node) {
    note(node.source.starts_with("$'"), "$'...'");
    for (const ast::Part& part : node.parts) {
      note(part.kind == ast::PartKind::ProcessIn || part.kind == ast::PartKind::ProcessOut, "process substitution");
      note(part.kind == ast::PartKind::Arithmetic && has_arithmetic_of_bash_alone(*part.word),
           "++, --, ** or the like in $(( ))");
      if (part.kind != ast::PartKind::Parameter) continue;
      const ast::Parameter& parameter = *part.parameter;
      note(parameter.name.starts_with("BASH") || std::ranges::count(kVariablesOfBashAlone, parameter.name) > 0,
           "a variable of bash's");
      note(parameter.subscript != nullptr || parameter.all != 0, "arrays");
      note(parameter.form > ast::ParameterForm::Length, "${!name}");
      note(parameter.op == ast::ParameterOp::Replace, "${name/old/new}");
      note(parameter.op == ast::ParameterOp::Slice, "${name:offset}");
      note(parameter.op > ast::ParameterOp::Slice, "${name^}, ${name,} and ${name@}");
    }
  }
};

}  // namespace

std::string_view bashism_in(const ast::Command& command) {
  BashismSearch search;
  search.command(command);
  return search.found;
}

}  // namespace fuelsh
