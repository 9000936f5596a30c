#include "host/api/embedding.h"

#include "host/api/running_script.h"
#include "host/pause/journal.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

std::string command_file(const std::string& name) { return std::string(kUtilityMark) + name + '\n'; }

}  // namespace

Status Embedding::run_between_hooks(Process& process, Kind kind, std::string_view name, Operands arguments,
                                    FunctionRef<Status()> command) {
  static_assert(static_cast<int>(Kind::HostCommand) == static_cast<int>(CommandEvent::Kind::HostCommand));
  // Watching changes no bill, so the copies are only counted as memory.
  MemoryHold copies;
  for (const std::string_view word : arguments) copies.add(word.size());
  CommandEvent event{static_cast<CommandEvent::Kind>(kind),
                     std::string(name),
                     {arguments.begin(), arguments.end()},
                     process.scheduler().line(),
                     core_.current->fuel()};
  RunningScript& run = *core_.current;
  Journal* const journal = run.journal();
  const auto ask = [&] {
    Denial given;
    if (!hooks.before_command) return given;
    const std::optional<Verdict> later = run.call_deferrable([&] { given = hooks.before_command(event); });
    return later ? later->denial : given;
  };
  const Denial denial = journal != nullptr ? journal->judge(event, ask) : ask();
  if (denial) {
    process.write_error(formatted("{}{}: denied by the host: {}\n", process.prefix(), name, *denial));
    return kCannotExecute;
  }
  event.status = command();
  event.fuel = core_.current->fuel();
  const auto tell = [&] {
    if (hooks.after_command) run.call_deferrable([&] { hooks.after_command(event); });
  };
  if (journal != nullptr) journal->notify(tell);
  else tell();
  return event.status;
}

void Embedding::end_run(Files& files) {
  replays_hooks = false;
  const Override hosts(files.acts_for_host, true);
  for (const std::string& name : std::exchange(without_files, {})) {
    const std::string path = "/usr/bin/" + name;
    if (failed(files.write_file(path, Bytes(command_file(name))))) continue;
    files.set_mode(path, 0755);
    if (core_.options.as_linux) files.set_owner(path, kRootId, kRootId);
  }
}

void add_command(Sandbox& sandbox, std::string_view name, Embedding::Entry entry) {
  constexpr size_t kLongestName = 200;
  SandboxCore& core = Internals::core(sandbox);
  const Visit visit(core);
  const std::string shown(name.substr(0, std::min(name.find('\0'), kLongestName)));
  if (name.empty() || name != shown || name.find_first_of("/\n") != kNowhere || name == "." || name == "..")
    throw Error("'" + shown + "' cannot be a command's name");
  const Names& names = visit.guest.loader.names;
  if (const std::optional<Slot> slot = names.find(name); slot && names[*slot].builtin != nullptr)
    throw Error(shown + " is a shell builtin, so a host command of that name would never run");
  if (!entry.start && entry.pack == nullptr) throw Error(shown + ": the command is empty");
  sandbox.write_file("/usr/bin/" + shown, command_file(shown), {.mode = 0755});
  Files& files = visit.guest.process.files;
  const Override hosts(files.acts_for_host, true);
  if (core.options.as_linux) files.set_owner("/usr/bin/" + shown, kRootId, kRootId);
  core.embedding().commands[shown] = std::move(entry);
  core.connect();
}

void Sandbox::async_command(std::string_view name, AsyncCommand command, CommandOptions options) {
  add_command(*this, name, {std::move(command), options});
}

void Sandbox::command(std::string_view name, Command command, CommandOptions options) {
  AsyncCommand at_once;
  if (command) at_once = [command = std::move(command)](Call call) { call.finish(command(call)); };
  async_command(name, std::move(at_once), options);
}

void Sandbox::set_hooks(Hooks hooks) {
  SandboxCore& core = Internals::core(*this);
  const Visit visit(core);
  core.embedding().hooks = std::move(hooks);
  core.connect();
}

}  // namespace fuelsh
