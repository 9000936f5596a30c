// The builtins that steer: they end things, or run other code.
#include "builtins/support/flags.h"
#include "runtime/base/escapes.h"
#include "runtime/base/override.h"
#include "runtime/process/spawn.h"
#include "runtime/state/dash.h"

namespace fuelsh {
namespace {

Arguments operands_of(Arguments arguments) {
  return arguments.subspan(arguments.size() > 1 && arguments[1].view() == "--" ? 2 : 1);
}

// The one optional number of break, return, shift and the like. Nothing after an error.
[[gnu::noinline]] std::optional<int64_t> read_count_in(Shell& shell, Arguments arguments, int64_t usual) {
  const Arguments operands = operands_of(arguments);
  if (operands.empty()) return usual;
  const std::optional<int64_t> number =
      operands[0].is_integer() ? operands[0].integer() : parse_integer(trim_space(operands[0].str()));
  if (!number) {
    shell.process.warn("{}: numeric argument required", operands[0].str());
    shell.note_misuse();
  } else if (operands.size() > 1) {
    shell.process.warn("too many arguments");
    if (shell.state.source_flag == 'c') shell.fatal();
    else shell.abandon();
    return std::nullopt;
  }
  return number;
}

std::optional<int64_t> count_in(Shell& shell, Arguments arguments, int64_t usual) {
  if (arguments.size() == 1) return usual;
  return arguments.size() == 2 && arguments[1].is_integer() ? arguments[1].integer()
                                                            : read_count_in(shell, arguments, usual);
}

template <Status Fixed>
Status run_with_status(Shell& /*shell*/, Arguments /*arguments*/) {
  return Fixed;
}

template <Flow How>
Status run_loop_exit(Shell& shell, Arguments arguments) {
  if (shell.state.loop_depth == 0) {
    if (!shell.option(ShellOption::Posix)) shell.process.warn("only meaningful in a `for', `while', or `until' loop");
    return 0;
  }
  const std::optional<int64_t> levels = count_in(shell, arguments, 1);
  if (!levels) {
    shell.fatal(shell.status() | 128);
    return shell.status();
  }
  if (*levels <= 0) shell.process.warn("{}: loop count out of range", *levels);
  shell.flow = *levels > 0 ? How : Flow::Break;
  shell.flow_levels =
      *levels > 0 && *levels < shell.state.loop_depth ? static_cast<int>(*levels) : shell.state.loop_depth;
  return *levels > 0 ? 0 : 1;
}

Status run_return(Shell& shell, Arguments arguments) {
  const std::optional<int64_t> status = count_in(shell, arguments, shell.status());
  if (shell.flow != Flow::None) return 1;
  if (shell.scopes.function_scope() == 0 && shell.state.source_depth == 0) {
    shell.process.warn("can only `return' from a function or sourced script");
    shell.note_misuse();
    return kUsageStatus;
  }
  shell.flow = Flow::Return;
  return static_cast<Status>(status.value_or(kUsageStatus) & 255);
}

Status run_exit(Shell& shell, Arguments arguments) {
  const std::optional<int64_t> status = count_in(shell, arguments, shell.usual_exit_status());
  // A login shell says goodbye only if it is told to exit.
  if (shell.flow == Flow::None && shell.option(ShellOption::LoginShell) && shell.state.subshell_depth == 0) {
    shell.set_option(ShellOption::LoginShell, false);
    shell.eval("if [[ -f ~/.bash_logout ]]; then . ~/.bash_logout; fi");
  }
  if (shell.flow == Flow::None) shell.exit(static_cast<Status>(status.value_or(kUsageStatus) & 255));
  return shell.status();
}

Status run_logout(Shell& shell, Arguments arguments) {
  return shell.option(ShellOption::LoginShell) ? run_exit(shell, arguments)
                                               : shell.process.fail("not login shell: use `exit'");
}

Status run_shift(Shell& shell, Arguments arguments) {
  const std::optional<int64_t> count = count_in(shell, arguments, 1);
  if (!count) return 1;
  std::span<const Value>& items = shell.state.arguments.items;
  if (*count < 0 || static_cast<uint64_t>(*count) > items.size()) {
    if (*count < 0 || shell.option(ShellOption::ShiftVerbose))
      shell.process.warn("{}: shift count out of range", *count);
    return 1;
  }
  items = items.subspan(static_cast<size_t>(*count));
  return 0;
}

Status run_eval(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags) return kUsageStatus;
  Value text;
  for (const Value& word : flags.operands) {
    if (&word != flags.operands.data()) text.append(" ");
    text.append(word);
  }
  return shell.eval(text.str());
}

Status run_source(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags) return kUsageStatus;
  if (flags.operands.empty()) return builtin_usage(shell, "filename argument required");
  const std::string_view name = flags.operands[0].str();
  if (shell.is_restricted() && contains(name, '/')) return shell.process.fail("{}: restricted", name);
  String path(name);
  if (!contains(name, '/') && shell.option(ShellOption::SourcePath)) {
    for_each_in_path(shell.read(slot::kPath).str(), name, [&](const String& candidate) {
      const Result<Stat> stat = shell.process.files.stat(candidate);
      if (stat && !stat->is_directory()) path = candidate;
      return !stat || stat->is_directory();
    });
  }
  Result<Reader> file = shell.process.open_reader(path == "-" ? "./-" : path);
  if (file.error() == Errno::IsDirectory) return shell.process.fail("{}: is a directory", path);
  if (!file) {
    shell.error("{}: {}", path, describe(file.error()));
    shell.note_misuse();
    return 1;
  }
  const Bytes text = file->all();
  *file = Reader();
  const Arguments given = flags.operands.subspan(1);
  const bool recorded = given.empty() || shell.option(ShellOption::ExtDebug);
  const Value own_name(path);
  if (recorded) shell.state.argument_stack.push(given.empty() ? std::span<const Value>(&own_name, 1) : given);
  const Status status = shell.source(text, path, given);
  if (recorded) shell.state.argument_stack.pop();
  return status;
}

// No process is replaced: the command runs, and then this shell ends (L-PROC-001).
Status run_exec(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "cla:");
  if (!flags) return kUsageStatus;
  if (flags.operands.empty()) {
    shell.keep_redirections();
    return 0;
  }
  if (shell.is_restricted()) return shell.process.fail("restricted");
  Vector<std::string_view> words;
  for (Value& word : flags.operands) words.push_back(word.str());
  const std::string_view name = words[0];
  const std::optional<String> path = shell.commands.find_program(name, false);
  const String called_as = formatted("{}{}", flags['l'] ? "-" : "", flags.value('a').value_or(name));
  words[0] = called_as;

  Process& process = shell.process;
  Result<Status> status = Errno::NotFound;
  if (path) {
    const OwnedEnvironment empty;
    const Override<const Environment*> environment(process.environment, flags['c'] ? &empty : process.environment);
    const Override<const MessagePrefix*> prefix(process.shell, nullptr);
    const Override<uint64_t> handlers(process.signals.caught, 0);
    // They stay off if a signal ends the command.
    const TrapSet traps = shell.state.traps.active();
    shell.state.traps.deactivate(traps);
    status = execute_file(process, *path, words, shell.is_dash() ? "sh" : "bash");
    if (!status) shell.state.traps.activate(traps);
  }
  if (status) {
    shell.exit(*status);
    return *status;
  }
  if (!path) process.kernel().note_not_found(name);
  if (shell.is_dash()) {
    shell.exit(report_unstarted(shell, name, status.error()));
    return shell.status();
  }
  shell.error("exec: {}: {}", name, path ? describe(status.error()) : "not found");
  const Status failure = status.error() == Errno::NotFound ? kNotFound : kCannotExecute;
  if (!shell.option(ShellOption::ExecFail)) shell.fatal(failure);
  return failure;
}

// The expression has been expanded once, so the keys of associative arrays in it are plain text.
Value with_literal_keys(Shell& shell, const Value& expression) {
  const Text whole(expression);
  charge_bytes(whole.size(), price::kHeavy);
  String result;
  for (std::string_view text = whole; !text.empty();) {
    const std::string_view token = text.substr(0, std::max<size_t>(name_length(text), 1));
    result += token;
    text.remove_prefix(token.size());
    const std::optional<Slot> slot = text.starts_with('[') ? shell.variables.find(token) : std::nullopt;
    Reference array{slot.value_or(0)};
    if (!slot || !shell.variables.follow(array) || !shell.variable(array.slot).has(Variable::kAssociative)) continue;
    size_t end = 0;
    for (int depth = 0; end < text.size() && (depth += (text[end] == '[') - (text[end] == ']')) > 0;) ++end;
    append_literal(text.substr(1, end - 1), TextUse::Key, result += '[');
    text.remove_prefix(end);
  }
  return Value(result);
}

Status run_let(Shell& shell, Arguments arguments) {
  if (operands_of(arguments).empty()) return shell.process.fail("expression expected");
  int64_t last = 0;
  for (const Value& expression : operands_of(arguments)) {
    last =
        shell.evaluate(shell.option(ShellOption::AssocExpandOnce) ? with_literal_keys(shell, expression) : expression)
            .value_or(0);
    if (shell.flow != Flow::None) break;
  }
  if (shell.flow == Flow::ArithmeticError) shell.flow = Flow::None;
  return last != 0 ? 0 : 1;
}

}  // namespace

extern constexpr Builtin kColon{":", run_with_status<0>, "", "do nothing, successfully",
                                Builtin::kSpecial | Builtin::kFreeToCall};
extern constexpr Builtin kTrue{"true", run_with_status<0>, "", "succeed", Builtin::kFreeToCall};
extern constexpr Builtin kFalse{"false", run_with_status<1>, "", "fail", Builtin::kFreeToCall};
extern constexpr Builtin kBreak{"break", run_loop_exit<Flow::Break>, "[n]", "leave n loops", Builtin::kSpecial};
extern constexpr Builtin kContinue{"continue", run_loop_exit<Flow::Continue>, "[n]",
                                   "start the next round of the nth loop out", Builtin::kSpecial};
extern constexpr Builtin kReturn{"return", run_return, "[n]", "leave a function or a sourced file", Builtin::kSpecial};
extern constexpr Builtin kExit{"exit", run_exit, "[n]", "end the shell", Builtin::kSpecial};
extern constexpr Builtin kLogout{"logout", run_logout, "[n]", "end a login shell"};
extern constexpr Builtin kShift{"shift", run_shift, "[n]", "drop the first n arguments", Builtin::kSpecial};
extern constexpr Builtin kEval{"eval", run_eval, "[arg ...]", "run the arguments as commands", Builtin::kSpecial};
extern constexpr Builtin kSource{"source", run_source, "filename [arguments]", "run a file in this shell",
                                 Builtin::kSpecial};
extern constexpr Builtin kDot{".", run_source, "filename [arguments]", "run a file in this shell", Builtin::kSpecial};
extern constexpr Builtin kExec{"exec", run_exec, "[-cl] [-a name] [command [argument ...]] [redirection ...]",
                               "end the shell with a command, or keep redirections", Builtin::kSpecial};
extern constexpr Builtin kLet{"let", run_let, "arg [arg ...]", "evaluate arithmetic"};

}  // namespace fuelsh
