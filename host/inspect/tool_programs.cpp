// Whether a program for awk or sed can run commands, as their own parsers read it.
#include <algorithm>

#include "builtins/awk/syntax.h"
#include "builtins/sed/script.h"
#include "host/api/sandbox_core.h"
#include "host/inspect/rules.h"
#include "runtime/base/caught.h"

namespace fuelsh::inspect {
namespace {

bool runs_command(const awk::Node& node) {
  if (node.kind == awk::Kind::Builtin) return static_cast<awk::Builtin>(node.id) == awk::Builtin::System;
  if (node.kind != awk::Kind::Print && node.kind != awk::Kind::Getline) return node.kind == awk::Kind::CallNamed;
  return static_cast<awk::Redirection>(node.id) >= awk::Redirection::FromCommand;
}

// Nothing if it does not parse, or includes a file.
std::optional<bool> runs_command(std::string_view program, awk::Dialect dialect) {
  awk::Sources sources(nullptr);
  sources.add_text(program);
  awk::Program compiled(dialect);
  awk::Syntax syntax;
  bool parsed = false;
  caught<awk::Fatal>([&] { parsed = !caught<awk::SyntaxError>([&] { awk::parse(sources, compiled, syntax); }); });
  if (!parsed) return std::nullopt;
  Vector<const awk::Node*> pending;
  for (const awk::NodeList& section : syntax.sections) pending.push_back(section.first);
  for (const awk::FunctionSyntax& function : syntax.functions) pending.push_back(function.body);
  while (!pending.empty()) {
    charge(price::kItem);
    const awk::Node* node = pending.back();
    pending.pop_back();
    if (node == nullptr) continue;
    if (runs_command(*node)) return true;
    pending.insert(pending.end(), {node->a, node->b, node->c, node->next});
  }
  return false;
}

}  // namespace

// POSIXLY_CORRECT changes how a program is read, so no one dialect can clear it.
bool awk_may_run_commands(std::string_view program) {
  return runs_command(program, awk::Dialect::Gawk).value_or(true) ||
         runs_command(program, awk::Dialect::Traditional).value_or(false) ||
         runs_command(program, awk::Dialect::Posix).value_or(false);
}

bool sed_may_run_commands(std::string_view script, bool extended) {
  if (!contains(script, 'e')) return false;
  // The parser reports to a process. This one has no descriptors.
  Kernel kernel(*current_meter, Images::get().registry, Images::get().tree, {}, 0, 0);
  const OwnedEnvironment environment;
  Process process(kernel, environment);
  sed::Source source;
  source.add(script);
  sed::Settings settings{.extended = extended, .utf8 = true};
  const std::optional<sed::Script> compiled = sed::compile(process, source, settings);
  return !compiled || std::ranges::find(compiled->commands, 'e', &sed::Command::name) != compiled->commands.end() ||
         std::ranges::any_of(compiled->substitutions, &sed::Substitution::execute);
}

}  // namespace fuelsh::inspect
