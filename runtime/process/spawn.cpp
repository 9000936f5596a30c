#include "runtime/process/spawn.h"

#include <algorithm>

#include "runtime/base/override.h"
#include "runtime/base/recursion.h"
#include "runtime/process/host.h"
#include "runtime/task/profiler.h"

namespace fuelsh {
namespace {

constexpr size_t kLongestFirstLine = 255;
// The price of starting covers reading this many bytes of arguments. More may all share one string.
constexpr size_t kLongArguments = 1024;

// Linux's limits: on one argument or variable with its NUL, and on all of them with their pointers.
constexpr size_t kLongestArgument = 128 << 10;
constexpr size_t kMostArgumentBytes = 2 << 20;

// Without --linux they always fit, and the result says if they would not have.
bool arguments_fit(Process& process, Operands command, size_t bytes) {
  constexpr size_t kOverhead = 9;
  const bool as_linux = process.kernel().as_linux;
  size_t longest = 0;
  for (const std::string_view word : command) longest = std::max(longest, word.size());
  size_t total = bytes + kOverhead * command.size();
  if (as_linux) {
    process.environment->for_each_size([&](size_t size) {
      longest = std::max(longest, size);
      total += size + kOverhead;
    });
  }
  if (longest < kLongestArgument && total <= kMostArgumentBytes) return true;
  if (!as_linux)
    process.kernel().note_unsupported(command[0], "refusing arguments that are too long (L-PROC-004; use --linux)");
  return !as_linux;
}

Status run_utility(Process& process, const Utility& utility, Operands command) {
  process.begin(utility.name);
  process.called_as = command[0];
  return process.conclude(utility.run(utility, process, command.subspan(1)));
}

// Nothing if no utility or host command has that name.
std::optional<Status> run_named(Process& process, std::string_view name, Operands command) {
  Host* host = process.kernel().host;
  const bool hosts = host != nullptr && host->has_command(name);
  const Utility* utility = hosts ? nullptr : process.kernel().registry.find_utility(name);
  if (utility == nullptr && !hosts) return std::nullopt;
  const auto run = [&] {
    if (utility != nullptr) return run_utility(process, *utility, command);
    const Override named(process.name, name);
    process.begin(name);
    process.called_as = command[0];
    return process.conclude(host->run_command(process, command.subspan(1)));
  };
  if (host == nullptr || !process.kernel().has_hooks) return run();
  return host->run_between_hooks(process, hosts ? Host::Kind::HostCommand : Host::Kind::Utility, name,
                                 command.subspan(1), run);
}

// The words that the kernel puts before a script's path: "#!/usr/bin/env bash -e" has two.
Vector<std::string_view> interpreter_of(std::string_view first_line) {
  if (!first_line.starts_with("#!")) return {};
  const auto trim = [](std::string_view text) {
    while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
    return text;
  };
  const std::string_view line = trim(first_line.substr(2));
  if (line.empty()) return {};
  const size_t blank = line.find_first_of(" \t");
  if (blank == kNowhere) return {line};
  return {line.substr(0, blank), trim(line.substr(blank))};
}

Result<Status> run_script(Process& process, std::string_view path, std::string_view first_line, Operands command,
                          std::string_view reader) {
  Vector<std::string_view> words = interpreter_of(first_line);
  const bool has_interpreter = !words.empty();
  if (first_line.starts_with(kCompiledMark)) process.kernel().note_unsupported(path, "a compiled program");
  if (!has_interpreter) words = {reader, "--"};
  words.push_back(path);
  words.insert(words.end(), command.begin() + 1, command.end());
  if (!has_interpreter) return run_utility(process, *process.kernel().registry.find_utility(reader), words);
  process.program->is_script = true;
  const Result<Status> status = execute_file(process, words[0], words);
  if (status.error() == Errno::NotFound) process.kernel().note_unsupported(words[0], "unknown interpreter");
  return status;
}

Status execute_or_report(Process& child, Operands command, NameUnstarted name_unstarted) {
  const std::string_view reporter = child.name;
  const std::optional<String> search_path = child.getenv("PATH");
  const std::optional<String> path = find_program(child.files, search_path ? *search_path : kDefaultPath, command[0]);
  const Result<Status> status =
      path ? execute_file(child, *path, command, child.kernel().sh == ShellKind::Dash ? "sh" : "bash")
           : Errno::NotFound;
  if (status) return *status;
  if (!path) child.kernel().note_not_found(command[0]);
  child.name = reporter;
  child.warn("{}: {}", name_unstarted != nullptr ? name_unstarted(child, command[0]) : String(command[0]),
             describe(status.error()));
  return status.error() == Errno::NotFound ? kNotFound : kCannotExecute;
}

class CommandTask final : public Task {
 public:
  CommandTask(Process& parent, Operands command, FunctionRef<void(Process&)> prepare, NameUnstarted name_unstarted)
      : words_(command.begin(), command.end()),
        name_unstarted_(name_unstarted),
        process(std::in_place, parent, Process::Child{}) {
    prepare(*process);
    environment_ = OwnedEnvironment(*process->environment);
    process->environment = &environment_;
    process->signals.assign_to(*this);
  }

 private:
  int run() override {
    const Vector<std::string_view> command(words_.begin(), words_.end());
    return process->signals.run([&] { return execute_or_report(*process, command, name_unstarted_); });
  }
  void finish() override { process.reset(); }

  Vector<String> words_;
  NameUnstarted name_unstarted_;
  OwnedEnvironment environment_;

 public:
  std::optional<Process> process;
};

}  // namespace

void for_each_in_path(std::string_view search_path, std::string_view name, FunctionRef<bool(const String&)> visit) {
  for (size_t start = 0; start <= search_path.size();) {
    const std::string_view directory = search_path.substr(start, search_path.find(':', start) - start);
    if (!visit(join_path(directory.empty() ? "." : directory, name))) return;
    start += directory.size() + 1;
  }
}

std::optional<String> find_program(Files& files, std::string_view search_path, std::string_view name) {
  if (contains(name, '/')) return String(name);
  std::optional<String> best;
  for_each_in_path(search_path, name, [&](const String& path) {
    const Result<Stat> stat = files.stat(path);
    if (!stat || stat->is_directory()) return true;
    const bool runs = files.can_run(*stat);
    if (!best || runs) best = path;
    return !runs;
  });
  return best;
}

Result<Status> execute_file(Process& process, std::string_view path, Operands command, std::string_view reader) {
  Profiler* profiler = process.scheduler().profiler;
  if (profiler != nullptr) profiler->enter_command(path.substr(path.rfind('/') + 1));
  const ProfiledScope profiled(profiler);
  size_t bytes = 0;
  for (const std::string_view word : command) bytes += word.size();
  charge(price::kUtility + std::ssize(command));
  if (bytes > kLongArguments) charge_bytes(bytes, price::kScan);
  if ((bytes > kLongArguments || process.kernel().as_linux) && !arguments_fit(process, command, bytes))
    return Errno::TooManyArguments;
  const Result<Files::Place> place = process.files.locate(path, Follow::Yes);
  if (!place || place->inode == 0) return place ? Errno::NotFound : place.error();
  Tree& tree = process.files.tree();
  if (tree[place->inode].stat.is_directory()) return Errno::IsDirectory;
  if (!process.files.can_run(tree[place->inode].stat)) return Errno::AccessDenied;
  if (const Errno error = tree.load(place->inode); failed(error)) return error;
  const Bytes start = tree[place->inode].data.slice(0, kLongestFirstLine);
  const std::string_view first_line = start.view().substr(0, start.view().find('\n'));

  RunningProgram program{path, command, process.program};
  const Override running(process.program, &program);
  const DepthGuard depth(process.scheduler());
  return with_stack_room([&]() -> Result<Status> {
    if (first_line.starts_with(kUtilityMark)) {
      const std::string_view name = first_line.substr(kUtilityMark.size());
      if (const std::optional<Status> status = run_named(process, name, command)) return *status;
      process.kernel().note_unsupported(name, "unknown command");  // a host's, from a snapshot
      return Errno::NotFound;
    }
    if (!process.kernel().has_hooks) return run_script(process, path, first_line, command, reader);
    Errno failure = Errno::Ok;
    const Status status =
        process.kernel().host->run_between_hooks(process, Host::Kind::Script, path, command.subspan(1), [&] {
          const Result<Status> ran = run_script(process, path, first_line, command, reader);
          failure = ran.error();
          return ran ? *ran : kCannotExecute;
        });
    if (failed(failure)) return failure;
    return status;
  });
}

Status run_command(Process& parent, Operands command, FunctionRef<void(Process&)> prepare,
                   NameUnstarted name_unstarted) {
  parent.out().flush();
  Process child(parent, Process::Child{});
  prepare(child);
  return child.signals.run([&] { return execute_or_report(child, command, name_unstarted); });
}

Status run_command(Process& parent, Operands command, NameUnstarted name_unstarted) {
  return run_command(parent, command, [](Process& /*child*/) {}, name_unstarted);
}

Status replace_with_command(Process& process, Operands command, NameUnstarted name_unstarted) {
  process.conclude(0);
  return execute_or_report(process, command, name_unstarted);
}

Spawned start_command(Process& parent, Operands command, FunctionRef<void(Process&)> prepare,
                      NameUnstarted name_unstarted) {
  parent.out().flush();
  for (const std::string_view word : command) charge(price::kItem + current_meter->fuel_for(word.size(), price::kCopy));
  const Ref<CommandTask> task = make<CommandTask>(parent, command, prepare, name_unstarted);
  const int pid = task->process->pid();
  parent.scheduler().start(task);
  return {task, pid};
}

}  // namespace fuelsh
