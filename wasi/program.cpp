#include "wasi/program.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/caught.h"
#include "runtime/base/override.h"
#include "runtime/process/spawn.h"
#include "wasi/caller.h"
#include "wasi/run.h"

namespace fuelsh::wasi {
namespace {

constexpr int64_t kTurn = 10'000;
// Leaving the guest's stack and coming back.
constexpr int64_t kRequest = 2 * price::kSwitch;

struct FaultKind {
  int signal;
  std::string_view reason;
};
// By FuelshFault.
constexpr FaultKind kFaults[] = {
    {kSigSegment, "an address outside its memory"}, {kSigSegment, "its stack overflowed"},
    {kSigSegment, "a call through a bad pointer"},  {kSigAbort, "it reached code marked unreachable"},
    {kSigArithmetic, "a division by zero"},         {kSigArithmetic, "an integer overflowed"},
    {kSigArithmetic, "a NaN was made an integer"},
};

bool can_go_on(const Wait::Watch& watch) {
  return watch.writing ? watch.stream->room() >= kAtomicWrite : watch.stream->ready();
}

}  // namespace

Program::Program(Process& owner, const Pack& its_pack, Operands words, const FuelshMemory& start)
    : process(owner),
      pack(its_pack),
      arguments(words.begin(), words.end()),
      memory(make<LinearMemory>(pack, start)),
      files(owner.descriptors),
      locks(owner.kernel()),
      signals(owner),
      threads{make<GuestThread>(pack.code(), 0)},
      family(make<Family>()),
      from_image(&start == &pack.contents().image) {
  threads[0]->id = owner.pid();
}

Program::Program(Process& owner, Program& parent, GuestThread& thread, Ref<LinearMemory> its_memory)
    : process(owner),
      pack(parent.pack),
      memory(std::move(its_memory)),
      files(parent.files, owner.descriptors),
      locks(owner.kernel()),
      signals(owner, parent.signals),
      threads{make<GuestThread>(thread, std::in_place)},
      thread_pointer_word(parent.thread_pointer_word),
      family(make<Family>()) {
  threads[0]->id = owner.pid();
  threads[0]->state.result = 0;
  signals.publish(threads);
}

Program::~Program() = default;

Status Program::run_to_end(std::unique_ptr<Program> program, FunctionRef<void()> let_go) {
  Process& process = program->process;
  program->run();
  if (program->starts_afresh) {
    const Vector<String> kept = std::move(program->arguments);
    const Vector<std::string_view> words(kept.begin(), kept.end());
    const Pack& pack = program->pack;
    program.reset();
    program = std::make_unique<Program>(process, pack, words, pack.contents().fresh);
    program->run();
  }
  if (!program->replacement) {
    if (!program->sought.empty()) process.kernel().note_not_found(program->sought);
    return program->status_.value_or(0);
  }

  const Replacement next = std::move(*program->replacement);
  program->files.close_for_exec();
  program.reset();
  let_go();
  const Override<const Environment*> environment(process.environment, &next.environment);
  const Vector<std::string_view> words(next.arguments.begin(), next.arguments.end());
  const Result<Status> status = execute_file(process, next.path, words);
  if (status) return *status;
  process.report(next.path, status.error());
  return status.error() == Errno::NotFound ? kNotFound : kCannotExecute;
}

void Program::run() {
  while (!status_) {
    bool idle = true;
    // A turn may add threads.
    for (size_t index = 0; index < threads.size() && !status_; ++index) {
      const Ref<GuestThread> thread = threads[index];
      signals.collect(*this);
      if (!is_due(*thread)) continue;
      take_turn(*thread);
      idle = false;
    }
    std::erase_if(threads, [](const Ref<GuestThread>& thread) { return thread->ended; });
    if (threads.empty() && !status_) end(0);
    if (idle) wait_for_news();
  }
  if (memory->unique()) memory->mappings.write_back();
}

bool Program::is_due(const GuestThread& thread) const {
  const Wait& wait = thread.wait;
  owe(1 + std::ssize(wait.streams));
  return !thread.blocked || wait.woken || (wait.counter != nullptr && *wait.counter != wait.seen) ||
         (wait.heeds_signals && signals.has_one_for(thread)) || std::ranges::any_of(wait.streams, can_go_on) ||
         (wait.deadline != kNever && process.now() >= wait.deadline);
}

// No other task has run since each thread was found not to be due.
void Program::wait_for_news() {
  Vector<WaitQueue*> queues{&family->queue};
  Nanoseconds deadline = signals.alarm.due;
  for (const Ref<GuestThread>& thread : threads) {
    if (is_due(*thread)) return;
    deadline = std::min(deadline, thread->wait.deadline);
    if (thread->wait.queue != nullptr) queues.push_back(thread->wait.queue);
    for (const Wait::Watch& watch : thread->wait.streams) {
      if (WaitQueue* queue = watch.stream->changes(watch.writing)) queues.push_back(queue);
    }
  }
  signals.wait(queues, deadline);
  charge(price::kSwitch);
}

void Program::take_turn(GuestThread& thread) {
  if (thread.blocked) make_call(thread);
  for (const int64_t end = fuel_used_ + kTurn; !thread.blocked && !thread.ended && !status_ && fuel_used_ < end;) {
    signals.collect(*this);
    signals.hand_one_to(thread, *this);
    if (!memory->mappings.empty()) memory->mappings.claim();
    if (thread_pointer_word != 0) std::memcpy(memory->data() + thread_pointer_word, &thread.pointer, sizeof(uint64_t));
    const int64_t fuel = kRequest + thread.resume(*memory) * price::kStep;
    fuel_used_ += fuel;
    charge(fuel);
    serve(thread);
  }
}

void Program::serve(GuestThread& thread) {
  FuelshGuest& state = thread.state;
  if (!thread.count_stack()) return fault(FUELSH_FAULT_EXHAUSTION);
  switch (state.request) {
    case FUELSH_COUNTS_SPENT: break;
    case FUELSH_GROW_MEMORY: state.result = static_cast<uint64_t>(memory->grow(state.arguments[0])); break;
    // The first stack lies at the bottom of memory, so its pointer wraps around.
    case FUELSH_FAULT:
      fault(state.stack_pointer > memory->size() ? uint64_t{FUELSH_FAULT_EXHAUSTION} : state.arguments[0]);
      break;
    case FUELSH_RETURNED: end(0); break;
    case FUELSH_HANDLER_RETURNED:
      thread.blocked_signals = state.arguments[0];
      signals.publish(threads);
      break;
    default: make_call(thread);
  }
}

void Program::make_call(GuestThread& thread) {
  if (!memory->mappings.empty()) memory->mappings.claim();
  thread.wait.streams.clear();
  Caller caller{*this, thread, process};
  Reply reply = 0;
  if (caught<BadAddress>([&] { reply = pack.import(thread.state.request - FUELSH_FIRST_IMPORT)(caller); }))
    return fault(FUELSH_FAULT_OOB);
  thread.blocked = reply.blocked();
  if (thread.blocked) return;
  thread.wait = {};
  thread.state.result = static_cast<uint64_t>(reply.value);
}

void Program::fault(uint64_t kind) {
  process.warn("fault: {}", kFaults[kind].reason);
  die_of(kFaults[kind].signal);
}

void Program::die_of(int signal) {
  process.signals.caught &= ~signal_bit(signal);
  process.signals.ignored &= ~signal_bit(signal);
  process.signals.deliver(signal);
  end(128 + signal);
}

int Program::wake_futex(uint64_t address, int most) {
  owe(std::ssize(threads));
  int count = 0;
  for (const Ref<GuestThread>& thread : threads) {
    if (count == most) break;
    if (!thread->blocked || thread->wait.futex != address || thread->wait.woken) continue;
    thread->wait.woken = true;
    ++count;
  }
  return count;
}

ChildTask::ChildTask(Program& parent, GuestThread& thread, Ref<LinearMemory> memory)
    : family_(parent.family), process_(std::in_place, parent.process, Process::Child{}) {
  process_->environment = &environment_;
  process_->signals.assign_to(*this);
  pid = process_->pid();
  group = process_->signals.group;
  program_ = std::make_unique<Program>(*process_, parent, thread, std::move(memory));
}

int ChildTask::run() {
  SignalTarget& target = process_->signals;  // NOLINT(bugprone-unchecked-optional-access): until `finish`
  const int status = target.run([&] { return Program::run_to_end(std::move(program_), [&] { let_go(); }); });
  killed_by = target.killed_by();
  group = target.group;
  return status;
}

void ChildTask::let_go() {
  has_let_go = true;
  ++family_->news;
  family_->queue.wake_all();
}

void ChildTask::finish() {
  program_.reset();
  process_.reset();
  ++family_->deaths;
  let_go();
}

Status run_pack(Process& process, const Pack& pack, Operands arguments) {
  // The program's children may outlive the text that it was named by.
  if (const auto name = std::ranges::find(pack.commands(), process.name); name != pack.commands().end())
    process.name = *name;
  Vector<std::string_view> words{process.called_as};
  words.insert(words.end(), arguments.begin(), arguments.end());
  const FuelshPack& contents = pack.contents();
  return Program::run_to_end(
      std::make_unique<Program>(process, pack, words, contents.image.pages != 0 ? contents.image : contents.fresh),
      [] {});
}

}  // namespace fuelsh::wasi
