#include "host/api/embedding.h"

#include "host/api/running_script.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

// What the waiting task and the host's copies of a Call share. The mailbox guards all that changes.
struct CallState {
  void finish(Reply given) {
    mailbox->post([&] {
      if (!reply) reply = std::move(given);
    });
  }
  void fail(std::string_view message) { finish({.err = name + ": " + std::string(message) + '\n', .status = 1}); }

  std::string name;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  std::string cwd;
  int line = 0;
  std::string input;
  std::shared_ptr<Mailbox> mailbox;
  Meter* meter = nullptr;

  Process* process = nullptr;  // until the task stops waiting
  bool input_taken = false;
  int64_t charged = 0;
  std::optional<Reply> reply;
};

// Pays for the host's copies of the words, and counts them as the sandbox's memory.
std::vector<std::string> copy_words(Operands words, MemoryHold& memory) {
  for (const std::string_view word : words) {
    charge(price::kItem + current_meter->fuel_for(word.size(), price::kCopy));
    memory.add(word.size());
  }
  return {words.begin(), words.end()};
}

void describe_call(CallState& call, Process& process, Operands arguments, MemoryHold& memory) {
  call.name = process.name;
  call.args = copy_words(arguments, memory);
  process.environment->for_each([&](std::string_view name, std::string_view value) {
    owe(price::kItem + current_meter->fuel_for(value.size(), price::kCopy));
    memory.add(name.size() + value.size());
    call.env.emplace_back(name, value);
  });
  call.cwd = *process.files.current_directory();
  call.line = process.scheduler().line();
}

}  // namespace

class CallHandle {
 public:
  explicit CallHandle(std::shared_ptr<CallState> shared) : state(std::move(shared)) {}
  ~CallHandle() { state->fail("the host dropped the call without finishing it"); }
  CallHandle(const CallHandle&) = delete;
  CallHandle& operator=(const CallHandle&) = delete;

  const std::shared_ptr<CallState> state;
};

Status Embedding::run_command(Process& process, Operands arguments) {
  charge(price::kHostCall);
  const Entry& entry = commands.find(process.name)->second;
  if (!entry.start) {
    process.kernel().note_unsupported(process.name, "a host command that was not given again after restore");
    process.warn("this was a host command when the snapshot was taken, and the host has not given it again");
    return kNotFound;
  }
  const auto call = std::make_shared<CallState>();
  MemoryHold copies;
  describe_call(*call, process, arguments, copies);
  const Bytes input = entry.options.reads_input ? process.in().all() : Bytes();
  charge_bytes(input.size(), price::kCopy);
  copies.add(input.size());
  call->input = input.view();
  call->mailbox = core_.current->mailbox();
  call->meter = &core_.meter;
  call->process = &process;
  struct Waiting {
    CallState& call;
    ~Waiting() {
      const std::lock_guard lock(call.mailbox->mutex);
      call.process = nullptr;
    }
  } const waiting{*call};

  core_.current->call_host([&] {
    const Call handle(std::make_shared<CallHandle>(call));
    try {
      entry.start(handle);
    } catch (const std::exception& error) {
      call->fail(error.what());
    } catch (...) {
      call->fail("the host's command threw an exception");
    }
  });
  bool input_taken = false;
  for (bool finished = false; !finished;) {
    std::unique_lock lock(call->mailbox->mutex);
    owe(std::min(std::exchange(call->charged, 0), std::max<int64_t>(Meter::kUnlimited - core_.meter.fuel_used(), 0)));
    input_taken = call->input_taken;
    finished = call->reply.has_value();
    lock.unlock();
    if (!finished) process.scheduler().wait_for_host();
  }
  charge(0);
  if (!input_taken && !input.empty()) process.in().put_back(input), process.in().hand_back();
  const Reply& reply = *call->reply;  // NOLINT(bugprone-unchecked-optional-access): it is finished
  process.out().write(reply.out);
  if (!reply.err.empty()) process.write_error(reply.err);
  return reply.status & 255;
}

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
  Denial denial;
  if (hooks.before_command) core_.current->call_host([&] { denial = hooks.before_command(event); });
  if (denial) {
    process.write_error(formatted("{}{}: denied by the host: {}\n", process.prefix(), name, *denial));
    return kCannotExecute;
  }
  event.status = command();
  event.fuel = core_.current->fuel();
  if (hooks.after_command) core_.current->call_host([&] { hooks.after_command(event); });
  return event.status;
}

const std::string& Call::name() const { return handle_->state->name; }
const std::vector<std::string>& Call::args() const { return handle_->state->args; }
const std::vector<std::pair<std::string, std::string>>& Call::env() const { return handle_->state->env; }
const std::string& Call::cwd() const { return handle_->state->cwd; }
int Call::line() const { return handle_->state->line; }
void Call::finish(Reply reply) { handle_->state->finish(std::move(reply)); }
void Call::fail(std::string_view message) { handle_->state->fail(message); }

const std::string& Call::input() {
  CallState& call = *handle_->state;
  const std::lock_guard lock(call.mailbox->mutex);
  call.input_taken = true;
  return call.input;
}

void Call::charge(uint64_t fuel) {
  CallState& call = *handle_->state;
  const std::lock_guard lock(call.mailbox->mutex);
  if (!call.reply) call.charged = std::min(call.charged + bounded(fuel), Meter::kUnlimited);
}

bool Call::abandoned() const {
  CallState& call = *handle_->state;
  const std::lock_guard lock(call.mailbox->mutex);
  return call.process == nullptr && !call.reply;
}

void Call::visit_files(const std::function<void(Files&)>& visit) {
  CallState& call = *handle_->state;
  const std::lock_guard turn(call.mailbox->turn);
  std::unique_lock lock(call.mailbox->mutex);
  if (call.process == nullptr || call.reply) throw Error("the call is over, so its files cannot be used");
  lock.unlock();
  const MeterScope scope(*call.meter);
  // This is no task, so it cannot give way. The work is owed, and the scheduler sets the checkpoint again.
  if (call.meter->trap_kind() == TrapKind::None) call.meter->set_checkpoint(Meter::kUnlimited);
  try {
    return visit(call.process->files);
  } catch (const Trapped&) {  // NOLINT(bugprone-empty-catch): the meter has recorded it
  }
  call.mailbox->post([] {});
  throw Error("the run has reached one of its limits");
}

void Sandbox::async_command(std::string_view name, AsyncCommand command, CommandOptions options) {
  constexpr size_t kLongestName = 200;
  SandboxCore& core = Internals::core(*this);
  const Visit visit(core);
  const std::string shown(name.substr(0, std::min(name.find('\0'), kLongestName)));
  if (name.empty() || name != shown || name.find_first_of("/\n") != kNowhere || name == "." || name == "..")
    throw Error("'" + shown + "' cannot be a command's name");
  const Names& names = visit.guest.loader.names;
  if (const std::optional<Slot> slot = names.find(name); slot && names[*slot].builtin != nullptr)
    throw Error(shown + " is a shell builtin, so a host command of that name would never run");
  if (!command) throw Error(shown + ": the command is empty");
  write_file("/usr/bin/" + shown, std::string(kUtilityMark) + shown + '\n', {.mode = 0755});
  core.embedding().commands[shown] = {std::move(command), options};
  core.connect();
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
