#include "runtime/process/process_table.h"

#include <algorithm>

namespace fuelsh {
namespace {

constexpr size_t kLongestCommandLine = 4096;
// In KiB (L-SYS-007). The meter's own count differs between a sandbox and its fork, and between builds, and output may
// not.
constexpr uint64_t kProcessMemory = 64;

ProcessFacts facts_of_init(const Scheduler& scheduler) { return {.started = scheduler.timeline.boot}; }

ProcessFacts facts_of(const SignalTarget& target, const Scheduler& scheduler) {
  const Process& process = target.process;
  const String program = process.program != nullptr   ? process.program->describe()
                         : target.listener != nullptr ? target.listener->describe_program()
                                                      : RunningProgram{.path = process.name}.describe();
  owe(12 * price::kItem + current_meter->fuel_for(program.size(), price::kScan));
  const size_t path = program.find('\0') + 1;
  const size_t words = program.find('\0', path) + 1;
  return {.pid = target.pid(),
          .parent = process.parent_pid,
          .group = target.group,
          .session = target.session,
          .user_id = process.files.who.user,
          .group_id = process.files.who.group,
          .state = target.state(),
          .is_fork = process.program == nullptr && process.parent_pid != kInitPid,
          .started = std::max(target.started, scheduler.timeline.boot),
          .cpu_time = target.fuel_used * kNanosecondsPerFuel,
          .pending = target.pending,
          .ignored = target.ignored,
          .caught = target.caught,
          .name = program.substr(0, path - 1),
          .path = program.substr(path, words - path - 1),
          .words = program.substr(words)};
}

bool may_signal(const Process& sender, const SignalTarget& target, int signal) {
  const Credentials& who = sender.files.who;
  return who.is_root() || who.user == target.process.files.who.user ||
         (signal == kSigContinue && sender.signals.session == target.session);
}

}  // namespace

// A script gives its name to its interpreter.
String RunningProgram::describe() const {
  String text(base_name(outer != nullptr && outer->is_script ? outer->path : path).substr(0, kLongestProcessName));
  text.append(1, '\0').append(path.substr(0, path.find('\0'))).append(1, '\0');
  const size_t end = text.size() + kLongestCommandLine;
  for (const std::string_view word : words) {
    if (text.size() >= end) break;
    text.append(word.substr(0, end - text.size())).append(1, '\0');
  }
  return text;
}

String ProcessFacts::shown_command() const {
  charge_bytes(words.size(), price::kByteLoop);
  String text = words.empty() ? name : words.substr(0, words.size() - 1);
  for (char& c : text) {
    if (c == '\0' || c == '\n') c = ' ';
    else if (static_cast<unsigned char>(c) < ' ' || c == '\177') c = '?';
  }
  return text;
}

Vector<ProcessFacts> list_processes(Kernel& kernel) {
  const Scheduler& scheduler = kernel.scheduler;
  Vector<ProcessFacts> all;
  all.push_back(facts_of_init(scheduler));
  scheduler.for_each_process([&](const SignalTarget& target) { all.push_back(facts_of(target, scheduler)); });
  if (!std::ranges::is_sorted(all, {}, &ProcessFacts::pid)) {
    owe(8 * price::kItem * std::ssize(all));
    std::ranges::sort(all, {}, &ProcessFacts::pid);
  }
  for (ProcessFacts& each : all) {
    each.resident = kProcessMemory;
    if (each.pid != kInitPid && !std::ranges::binary_search(all, each.parent, {}, &ProcessFacts::pid))
      each.parent = kInitPid;
  }
  return all;
}

std::optional<ProcessFacts> find_process_facts(Kernel& kernel, int pid) {
  const Scheduler& scheduler = kernel.scheduler;
  const SignalTarget* target = scheduler.find_process(pid);
  if (target == nullptr && pid != kInitPid) return std::nullopt;
  ProcessFacts facts = target != nullptr ? facts_of(*target, scheduler) : facts_of_init(scheduler);
  if (target != nullptr && scheduler.find_process(facts.parent) == nullptr) facts.parent = kInitPid;
  facts.resident = kProcessMemory;
  return facts;
}

void let_jobs_start(Scheduler& scheduler) {
  // A script that starts a pipeline needs more than one turn.
  for (int turn = 0; turn < 3; ++turn) {
    charge(price::kSwitch);
    scheduler.yield();
  }
}

Errno send_signal(Process& sender, int64_t pid, int signal) {
  const Scheduler& scheduler = sender.scheduler();
  if (pid <= INT32_MIN || pid > INT32_MAX) return Errno::NoProcess;
  if (pid == kInitPid) return sender.files.who.is_root() ? Errno::Ok : Errno::NotPermitted;
  if (pid > 0) {
    SignalTarget* target = scheduler.find_process(static_cast<int>(pid));
    if (target == nullptr) return Errno::NoProcess;
    if (!may_signal(sender, *target, signal)) return Errno::NotPermitted;
    target->deliver(signal);
    return Errno::Ok;
  }
  const int64_t group = pid == 0 ? sender.signals.group : -pid;
  Errno outcome = Errno::NoProcess;
  const auto send_to = [&](SignalTarget& target) {
    if (pid == -1 ? &target == &sender.signals : target.group != group) return;
    owe(price::kItem);
    const bool allowed = may_signal(sender, target, signal);
    if (failed(outcome)) outcome = allowed ? Errno::Ok : Errno::NotPermitted;
    if (allowed) target.deliver(signal, SignalTarget::Reach::Group);
  };
  // The sender's own task goes last, since a signal to it may not return.
  for (const bool own : {false, true}) {
    scheduler.for_each_process([&](SignalTarget& target) {
      if (target.shares_task_with(sender.signals) == own) send_to(target);
    });
  }
  return outcome;
}

MemoryFacts memory_facts(const Scheduler& scheduler) {
  constexpr uint64_t kWhenUnlimited = uint64_t{1} << 40;
  const uint64_t total = std::min<uint64_t>(scheduler.limits().memory, kWhenUnlimited) / 1024;
  uint64_t used = kProcessMemory;  // init's
  scheduler.for_each_process([&](const SignalTarget& /*each*/) { used += kProcessMemory; });
  used = std::min(used, total);
  return {total, used, total - used};
}

Nanoseconds uptime_of(const Scheduler& scheduler) {
  Nanoseconds time = 0;
  return __builtin_sub_overflow(scheduler.now(), scheduler.timeline.boot, &time) ? kNever
                                                                                 : std::max<Nanoseconds>(time, 0);
}

}  // namespace fuelsh
