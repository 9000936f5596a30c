// What a name means: command, type, hash, alias and unalias.
#include "builtins/dash/builtins.h"
#include "builtins/shell/listings.h"
#include "runtime/base/dash.h"
#include "runtime/process/spawn.h"

namespace fuelsh::dash {
namespace {

bool is_function(Shell& shell, std::string_view name) {
  const std::optional<Slot> slot = shell.names.find(name);
  return slot && shell.commands.find_function(*slot) != nullptr;
}

// A path need only exist. What is found along PATH must be a program, and is remembered.
std::optional<String> locate(Shell& shell, std::string_view name, bool default_path) {
  Files& files = shell.process.files;
  const std::optional<String> path =
      default_path ? find_program(files, kDashPath, name) : shell.commands.find_program(name, false);
  const Result<Stat> stat = path ? files.stat(*path) : Errno::NotFound;
  if (!stat || (!contains(name, '/') && !files.can_run(*stat))) return std::nullopt;
  if (!default_path && !contains(name, '/')) shell.commands.hash(name, {Value(*path)});
  return path;
}

Status describe_name(Shell& shell, std::string_view name, bool in_words, bool default_path = false) {
  charge(8 * price::kItem);
  const auto say = [&](std::string_view meaning, std::string_view reusable) {
    if (in_words) shell.process.out().print("{} is {}\n", name, meaning);
    else shell.process.out().line(reusable);
    return 0;
  };
  if (is_dash_keyword(name)) return say("a shell keyword", name);
  if (const Value* alias = shell.commands.find_alias(name))
    return say(formatted("an alias for {}", alias->view()), formatted("alias {}={}", name, quoted(alias->view())));
  if (is_special_in_dash(name)) return say("a special shell builtin", name);
  if (is_function(shell, name)) return say("a shell function", name);
  if (find_builtin(name) != nullptr) return say("a shell builtin", name);
  const bool tracked = !default_path && shell.commands.find_hashed(name) != nullptr;
  if (const std::optional<String> path = locate(shell, name, default_path))
    return say(tracked ? "a tracked alias for " + *path : *path, *path);
  if (in_words) shell.process.out().print("{}: not found\n", name);
  return kNotFound;
}

Status no_such_alias(Shell& shell, std::string_view name) {
  shell.process.write_error(formatted("{}: {} not found\n", shell.process.name, name));
  return 1;
}

}  // namespace

Status run_type(Shell& shell, Arguments arguments) {
  Status status = 0;
  for (Value& name : arguments.subspan(1)) status |= describe_name(shell, name.str(), true);
  return status;
}

// An error in what it runs does not end the shell.
Status run_command(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "pvV");
  if (!flags || flags.operands.empty()) return flags ? 0 : kDashFailure;
  if (flags['v'] || flags['V']) return describe_name(shell, flags.operands[0].str(), flags['V'], flags['p']);
  const Status status = shell.run(flags.operands, flags['p'] ? Lookup::DefaultPath : Lookup::NoFunctions);
  if (shell.flow == Flow::DashError) shell.flow = Flow::None;
  return status;
}

Status run_hash(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "r");
  if (!flags) return kDashFailure;
  if (flags['r']) shell.commands.forget_all_hashed();
  if (flags.operands.empty()) {
    const Ref<Assoc> paths = shell.commands.hashed_paths();
    for (const Assoc::Entry* entry : paths->in_order()) shell.process.out().line(entry->value.view());
  }
  for (Value& word : flags.operands) {
    const std::string_view name = word.str();
    shell.commands.forget_hashed(name);
    if (!is_function(shell, name) && find_builtin(name) == nullptr && !locate(shell, name, false))
      shell.process.fail("{}: not found", name);
  }
  return shell.process.status();
}

Status run_alias(Shell& shell, Arguments arguments) {
  const auto show = [&](std::string_view name) {
    const Value* text = shell.commands.find_alias(name);
    if (text != nullptr) shell.process.out().print("{}={}\n", name, quoted(text->view()));
    return text != nullptr ? 0 : no_such_alias(shell, name);
  };
  if (arguments.size() == 1) std::ranges::for_each(sorted_aliases(shell), show);
  Status status = 0;
  for (const std::string_view word : operand_texts(arguments)) {
    if (const size_t equals = word.find('=', 1); equals == kNowhere) status |= show(word);
    else shell.commands.set_alias(word.substr(0, equals), word.substr(equals + 1));
  }
  return status;
}

Status run_unalias(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "a");
  if (!flags) return kDashFailure;
  if (flags['a']) shell.commands.remove_all_aliases();
  Status status = 0;
  for (Value& name : flags['a'] ? Arguments() : flags.operands) {
    if (!shell.commands.remove_alias(name.str())) status = no_such_alias(shell, name.view());
  }
  return status;
}

}  // namespace fuelsh::dash
