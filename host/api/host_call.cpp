// A call of a host command: the task's side, and then the host's.
#include <algorithm>

#include "host/api/embedding.h"
#include "host/api/running_script.h"
#include "host/pause/journal.h"
#include "runtime/process/spawn.h"
#include "wasi/run.h"

namespace fuelsh {
namespace {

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

// The number keeps a reply from going to another call that is just like it.
uint64_t digest_of_call(const CallState& call) {
  uint64_t environment = 0;  // in any order
  for (const auto& variable : call.env) environment += digest_of(packed(variable));
  return digest_of(packed(call.number, digest_of(call.input), environment, call.cwd));
}

// Lists the call among those of its run for as long as the task waits.
class OpenCall {
 public:
  OpenCall(CallState& call, Process& process) : call_(call) {
    const std::lock_guard lock(call.mailbox->mutex);
    call.mailbox->calls.push_back(&call);
    call.process = &process;
  }
  ~OpenCall() {
    std::function<void()> unused;  // freed outside the lock, since it may hold a copy of the Call
    const std::lock_guard lock(call_.mailbox->mutex);
    std::erase(call_.mailbox->calls, &call_);
    call_.process = nullptr;
    unused.swap(call_.when_drained);
  }
  OpenCall(const OpenCall&) = delete;
  OpenCall& operator=(const OpenCall&) = delete;

 private:
  CallState& call_;
};

CallNews take_news(CallState& call) {
  const std::lock_guard lock(call.mailbox->mutex);
  CallNews& news = call.news;
  CallNews taken = std::exchange(news, {.input_taken = news.input_taken, .status = news.status});
  taken.wants_turn = call.when_drained && !taken.has_output() && !taken.status;
  return taken;
}

void failing_on_exception(CallState& call, FunctionRef<void()> callback) {
  try {
    callback();
  } catch (const std::exception& error) {
    call.fail(error.what());
  } catch (...) {
    call.fail("the host's command threw an exception");
  }
}

void give_turn(CallState& call) {
  std::unique_lock lock(call.mailbox->mutex);
  const std::function<void()> turn = std::exchange(call.when_drained, nullptr);
  lock.unlock();
  if (turn) failing_on_exception(call, turn);
}

// With the turn and the lock held.
int64_t fuel_left_for(const CallState& call) {
  if (!call.is_open()) return 0;
  int64_t left = static_cast<int64_t>(call.run->fuel_left());
  for (const CallState* each : call.mailbox->calls) left -= std::min(left, each->news.charged);
  return left + call.credit.charged;
}

}  // namespace

// The task holds none, so that it can tell when the host has dropped the last.
class CallHandle {
 public:
  explicit CallHandle(std::shared_ptr<CallState> shared) : state(std::move(shared)) {}
  ~CallHandle() { state->fail("the host dropped the call without finishing it"); }
  CallHandle(const CallHandle&) = delete;
  CallHandle& operator=(const CallHandle&) = delete;

  const std::shared_ptr<CallState> state;
};

void Embedding::call_back(FunctionRef<void()> callback) {
  RunningScript& run = *core_.current;
  run.call_host([&] {
    bool unused = false;
    const Override marked(run.journal() != nullptr ? run.journal()->in_command_callback : unused, true);
    callback();
  });
}

// `heard` is what a replay has taken from the call so far.
void Embedding::offer(const std::shared_ptr<CallState>& call, const Entry& entry, CallTotals heard) {
  if (call->news.status) return;  // it was finished just before its run was saved
  heard.add(call->news);
  call->credit = heard;
  if (!entry.start) return call->fail("this call was unfinished at a checkpoint, and the host has no such command now");
  call_back([&] {
    const Call handle(std::make_shared<CallHandle>(call));
    failing_on_exception(*call, [&] { entry.start(handle); });
  });
}

Status Embedding::run_command(Process& process, Operands arguments) {
  const Entry& entry = commands.find(process.name)->second;
  if (entry.pack != nullptr) return wasi::run_pack(process, *entry.pack, arguments);
  charge(price::kHostCall);
  RunningScript& run = *core_.current;
  Journal* const journal = run.journal();
  const auto call = std::make_shared<CallState>();
  std::optional<bool> reads_input;
  const auto words = [&] {
    std::string all;
    for (const std::string_view word : arguments) all.append(word) += '\0';
    return Question{Event::Command, process.name, digest_of(all)};
  };
  consult(journal, words, reads_input, [&] {
    if (entry.start) reads_input = entry.options.reads_input;
  });
  if (!reads_input) {
    process.kernel().note_unsupported(process.name, "a host command that was not given again after restore");
    process.warn("this was a host command when the snapshot was taken, and the host has not given it again");
    return kNotFound;
  }
  MemoryHold copies;
  describe_call(*call, process, arguments, copies);
  const Bytes input = *reads_input ? process.in().all() : Bytes();
  charge_bytes(input.size(), price::kCopy);
  copies.add(input.size());
  call->input = input.view();
  call->mailbox = run.mailbox();
  call->run = &run;
  if (journal != nullptr) journal->open_call(*call);
  const OpenCall open(*call, process);
  std::optional<RunHold> hold(process.scheduler());

  const uint64_t digest = journal != nullptr ? digest_of_call(*call) : 0;
  const auto reply = [&] { return Question{Event::Reply, call->name, digest}; };
  CallTotals heard;
  CallNews news;
  for (bool offered = false; !news.status; call->resumed = call->resumed || !offered) {
    const bool has_turn = news.wants_turn;
    consult(journal, reply, news, [&] {
      if (!std::exchange(offered, true)) offer(call, entry, heard);
      else if (has_turn) call_back([&] { give_turn(*call); });
      news = take_news(*call);
    });
    if (journal != nullptr) journal->expect(news.is_sound(), "a reply is out of range");
    heard.add(news);
    owe(std::min(news.charged, std::max<int64_t>(Meter::kUnlimited - core_.meter.fuel_used(), 0)));
    if (news.status) break;
    if (news.wants_turn) {
      charge(price::kHostCall);
    } else if (news.has_output()) {
      charge(0);
      process.out().write(news.out);
      if (!news.err.empty()) process.write_error(news.err);
      if (failed(process.out().flush())) return 1;
    } else {
      owe(-price::kSwitch);  // how often a task is woken depends on timing, so it is free
      process.scheduler().wait_for_host();
    }
  }
  hold.reset();
  charge(0);
  if (!news.input_taken && !input.empty()) {
    process.in().put_back(input);
    process.in().hand_back();
  }
  process.out().write(news.out);
  if (!news.err.empty()) process.write_error(news.err);
  return news.status.value_or(0) & 255;
}

void CallState::add_output(std::string_view out, std::string_view err) {
  const auto add = [](std::string& to, std::string_view bytes, uint64_t& said) {
    const auto repeated = static_cast<size_t>(std::min<uint64_t>(said, bytes.size()));
    said -= repeated;
    to += bytes.substr(repeated);
  };
  add(news.out, out, credit.out);
  add(news.err, err, credit.err);
}

void CallState::add_charge(int64_t fuel) {
  const int64_t paid = std::min(fuel, credit.charged);
  credit.charged -= paid;
  news.charged = std::min(news.charged + fuel - paid, Meter::kUnlimited);
}

void CallState::finish(const Reply& reply) {
  mailbox->post_if([&] {
    if (news.status) return false;
    add_output(reply.out, reply.err);
    news.status = reply.status;
    return true;
  });
}

void CallState::fail(std::string_view message) {
  mailbox->post_if([&] {
    if (news.status) return false;
    news.err.append(name).append(": ").append(message) += '\n';
    news.status = 1;
    return true;
  });
}

void CallState::use_files(const FileRequest* request, const std::function<void(Files&)>& visit) {
  Meter& meter = run->meter();
  const MeterScope scope(meter);
  // This is no task, so it cannot give way. The work is owed, and the scheduler sets the checkpoint again.
  if (meter.trap_kind() == TrapKind::None) meter.set_checkpoint(Meter::kUnlimited);
  const auto use = [&] {
    visit(process->files);
    if (run->journal() != nullptr && request != nullptr && request->digest_of_found)
      run->journal()->note_file_found(*request);
  };
  if (!caught<Trapped>(use)) return;
  mailbox->post([] {});
  throw Error("the run has reached one of its limits");
}

void CallState::repeat(const FileRequest& request) {
  struct Replayed final : FileAccess {
    explicit Replayed(CallState& state) : call(state) {}
    void visit_files(const std::function<void(Files&)>& visit) override { call.use_files(nullptr, visit); }
    void serve(const FileRequest& again, const std::function<void(Files&)>& visit) override {
      call.use_files(&again, visit);
    }
    CallState& call;
  } files(*this);
  caught<Error>([&] { request.repeat(files); });  // which the host was given at the time
}

const std::string& Call::name() const { return handle_->state->name; }
const std::vector<std::string>& Call::args() const { return handle_->state->args; }
const std::vector<std::pair<std::string, std::string>>& Call::env() const { return handle_->state->env; }
const std::string& Call::cwd() const { return handle_->state->cwd; }
int Call::line() const { return handle_->state->line; }
bool Call::resumed() const { return handle_->state->resumed; }
void Call::finish(Reply reply) { handle_->state->finish(reply); }
void Call::fail(std::string_view message) { handle_->state->fail(message); }

const std::string& Call::input() {
  CallState& call = *handle_->state;
  const std::lock_guard lock(call.mailbox->mutex);
  call.news.input_taken = true;
  return call.input;
}

void Call::charge(uint64_t fuel) {
  CallState& call = *handle_->state;
  const std::lock_guard lock(call.mailbox->mutex);
  if (!call.news.status) call.add_charge(bounded(fuel));
}

uint64_t Call::fuel_left() const {
  CallState& call = *handle_->state;
  const std::lock_guard turn(call.mailbox->turn);
  const std::lock_guard lock(call.mailbox->mutex);
  return static_cast<uint64_t>(fuel_left_for(call));
}

bool Call::try_charge(uint64_t fuel) {
  CallState& call = *handle_->state;
  const std::lock_guard turn(call.mailbox->turn);
  const std::lock_guard lock(call.mailbox->mutex);
  if (!call.is_open() || bounded(fuel) > fuel_left_for(call)) return false;
  call.add_charge(bounded(fuel));
  return true;
}

bool Call::write(std::string_view bytes, int fd) {
  if (fd != 1 && fd != 2) throw Error("a host command can write only to descriptors 1 and 2");
  CallState& call = *handle_->state;
  return call.mailbox->post_if([&] {
    if (call.is_open()) call.add_output(fd == 1 ? bytes : "", fd == 2 ? bytes : "");
    return call.is_open();
  });
}

void Call::when_drained(AsyncCommand callback) {
  if (!callback) throw Error("the callback is empty");
  CallState& call = *handle_->state;
  std::function<void()> turn = [callback = std::move(callback), copy = *this] { callback(copy); };
  call.mailbox->post_if([&] {
    if (call.is_open()) turn.swap(call.when_drained);
    return call.is_open();
  });
}

bool Call::is_path_in_use() const { return handle_->state->process->scheduler().stalled(); }

bool Call::abandoned() const {
  CallState& call = *handle_->state;
  const std::lock_guard lock(call.mailbox->mutex);
  return call.process == nullptr && !call.news.status;
}

void Call::use_files(const FileRequest* request, const std::function<void(Files&)>& visit) {
  CallState& call = *handle_->state;
  const std::lock_guard turn(call.mailbox->turn);
  std::unique_lock lock(call.mailbox->mutex);
  if (!call.is_open()) throw Error("the call is over, so its files cannot be used");
  lock.unlock();
  if (request == nullptr) call.run->refuse_checkpoints("a host command used its files in a way that is not recorded");
  else if (Journal* journal = call.run->journal())
    journal->note_file_use(call.number, *request, call.run->is_stepping());
  call.use_files(request, visit);
}

}  // namespace fuelsh
