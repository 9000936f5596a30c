// The builtins that end things or run other code.
#include "builtins/dash/builtins.h"
#include "runtime/base/override.h"
#include "runtime/process/spawn.h"

namespace fuelsh {

extern const Builtin kExec;

namespace dash {
namespace {

// What the code that a builtin ran did wrong is not the builtin's own error.
Status after_running(Shell& shell, Status status) {
  shell.note_misuse(Misuse::None);
  return status;
}

// Only along PATH: the working directory is not tried afterwards.
std::optional<String> find_sourced(Shell& shell, std::string_view name) {
  if (contains(name, '/')) return String(name);
  std::optional<String> found;
  for_each_in_path(shell.read(slot::kPath).str(), name, [&](const String& path) {
    if (const Result<Stat> stat = shell.process.files.stat(path); stat && stat->is_regular()) found = path;
    return !found;
  });
  return found;
}

}  // namespace

Status run_loop_exit(Shell& shell, Arguments arguments) {
  const std::optional<int> levels = arguments.size() > 1 ? dash_count(shell, arguments[1].str()) : 1;
  if (!levels) return kDashFailure;
  if (*levels == 0) return refuse(shell, "Illegal number: {}", arguments[1].str());
  shell.flow_levels = std::min(*levels, shell.state.loop_depth);
  if (shell.flow_levels > 0) shell.flow = shell.process.name == "break" ? Flow::Break : Flow::Continue;
  return 0;
}

// Outside a function it ends the script.
Status run_return(Shell& shell, Arguments arguments) {
  const std::optional<int> status = arguments.size() > 1 ? dash_count(shell, arguments[1].str()) : shell.status();
  if (status > 255) shell.process.kernel().note_unsupported("return", "a status above 255 in dash (L-SH-002)");
  if (status) shell.flow = Flow::Return;
  return status.value_or(kDashFailure);
}

Status run_exit(Shell& shell, Arguments arguments) {
  const std::optional<int> status =
      arguments.size() > 1 ? dash_count(shell, arguments[1].str()) : shell.usual_exit_status();
  if (!status) return kDashFailure;
  shell.exit(*status);
  return shell.status();
}

Status run_eval(Shell& shell, Arguments arguments) {
  Value text = arguments.size() > 1 ? arguments[1] : Value();
  for (size_t index = 2; index < arguments.size(); ++index) {
    text.append(" ");
    text.append(arguments[index]);
  }
  return after_running(shell, shell.eval(text.str()));
}

// The file gets no arguments of its own.
Status run_dot(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags || flags.operands.empty()) return flags ? 0 : kDashFailure;
  const std::optional<String> path = find_sourced(shell, flags.operands[0].str());
  if (!path) return refuse(shell, "{}: not found", flags.operands[0].view());
  Bytes text;
  if (Result<Reader> file = shell.process.open_reader(*path)) text = file->all();
  else if (file.error() != Errno::IsDirectory)
    return fail_as_dash(shell, dash_open_failure(*path, file.error(), false));
  return after_running(shell, shell.source(text, *path, {}));
}

// It has no options.
Status run_exec(Shell& shell, Arguments arguments) {
  Vector<Value> words{arguments[0], Value("--")};
  words.insert(words.end(), arguments.begin() + 1, arguments.end());
  return kExec.run(shell, words);
}

}  // namespace dash
}  // namespace fuelsh
