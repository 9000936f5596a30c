#include "frontend/bashisms.h"

#include <algorithm>

#include "frontend/braces.h"

namespace fuelsh {
namespace {

constexpr std::string_view kBuiltinsOfBashAlone[] = {"builtin", "caller",    "compgen", "declare", "dirs",
                                                     "disown",  "enable",    "let",     "mapfile", "popd",
                                                     "pushd",   "readarray", "shopt",   "source",  "typeset"};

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
      if (part.kind != ast::PartKind::Parameter) continue;
      const ast::Parameter& parameter = *part.parameter;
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
