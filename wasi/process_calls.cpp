// Starting, replacing, ending and waiting for programs and threads.
#include <algorithm>

#include "runtime/process/spawn.h"
#include "wasi/linux_calls.h"

namespace fuelsh::wasi {
namespace {

constexpr int kNoHang = 1, kLeaveWaitable = 0x1000000;

Ref<ChildTask> start_child(Caller& caller, Ref<LinearMemory> memory) {
  const Ref<ChildTask> child = make<ChildTask>(caller.program, caller.thread, std::move(memory));
  caller.process.scheduler().start(child);
  caller.program.children.push_back(child);
  return child;
}

// The strings that a null-ended array points to. They may all be one long string, so each is paid for.
template <class F>
void for_each_string(const Caller& caller, uint64_t array, const F& visit) {
  for (uint64_t index = 0; array != 0; ++index) {
    const uint64_t address = caller.at<uint64_t>(array, index).get();
    if (address == 0) break;
    charge(price::kAllocation);
    visit(caller.program.memory->text(address));
  }
}

// Sets `found` to an ended child that `pid` picks as waitpid's does. It stays null if the call has nothing to report.
Reply await_child(Caller& caller, int64_t pid, int options, Ref<ChildTask>& found) {
  Vector<Ref<ChildTask>>& children = caller.program.children;
  const int64_t group = pid == 0 ? caller.process.signals.group : -pid;
  bool any = false;
  owe(price::kItem * std::ssize(children));
  for (auto child = children.begin(); child != children.end(); ++child) {
    if (pid > 0 ? (*child)->pid != pid : pid != -1 && (*child)->group != group) continue;
    any = true;
    if (!(*child)->finished()) continue;
    found = *child;
    if ((options & kLeaveWaitable) == 0) children.erase(child);
    return 0;
  }
  if (!any) return Fail::NoChild;
  Family& family = *caller.program.family;
  return (options & kNoHang) != 0 ? Reply(0) : caller.block_on(family.deaths, family.queue);
}

SignalTarget* find_target(const Caller& caller, int pid) {
  return pid == 0 ? &caller.process.signals : caller.process.scheduler().find_process(pid);
}

}  // namespace

Vector<String> environment_strings(const Process& process) {
  Vector<String> strings;
  process.environment->for_each([&](std::string_view name, std::string_view value) {
    owe(price::kAllocation + current_meter->fuel_for(value.size(), price::kCopy));
    strings.push_back(formatted("{}={}", name, value));
  });
  return strings;
}

// Lays out argc, argv, the environment and an auxiliary vector, as on a new stack. Gives the size that they need.
Reply sys_arguments(Caller& caller, Span into) {
  constexpr uint64_t kPageSizeEntry = 6;
  const Vector<String>& arguments = caller.program.arguments;
  const Vector<String> environment = environment_strings(caller.process);
  const uint64_t text_start = (arguments.size() + environment.size() + 7) * sizeof(uint64_t);
  const auto address = static_cast<uint64_t>(into.data() - caller.program.memory->data());
  Vector<uint64_t> words{arguments.size()};
  String text;
  for (const Vector<String>* list : {&arguments, &environment}) {
    for (const String& item : *list) {
      owe(price::kItem + current_meter->fuel_for(item.size(), price::kCopy));
      words.push_back(address + text_start + text.size());
      text.append(item).push_back('\0');
    }
    words.push_back(0);
  }
  words.insert(words.end(), {kPageSizeEntry, 4096, 0, 0});
  if (text_start + text.size() <= into.size()) {
    std::memcpy(into.data(), words.data(), text_start);
    text.copy(into.data() + text_start, text.size());
  }
  return text_start + text.size();
}

Reply sys_start_afresh(Caller& caller) {
  if (!caller.program.from_image) return Errno::Invalid;
  caller.program.starts_afresh = true;
  return sys_exit_group(caller, 0);
}

// Besides the thread's pointer, the C library says where it wants to find that of whichever thread is running.
Reply sys_arch_prctl(Caller& caller, int /*code*/, uint64_t pointer, uint64_t word) {
  caller.at<uint64_t>(word).set(pointer);
  caller.thread.pointer = pointer;
  caller.program.thread_pointer_word = word;
  return 0;
}

Reply sys_clone(Caller& caller, uint64_t /*flags*/, uint64_t stack, Pointer<int> id, uint64_t clear, uint64_t pointer,
                uint64_t floor) {
  Program& program = caller.program;
  if (stack == 0) return Errno::Invalid;
  if (std::ssize(program.threads) > caller.process.scheduler().limits().tasks) trap(TrapKind::Tasks);
  const Ref<GuestThread> thread = make<GuestThread>(program.pack.code(), stack);
  thread->state.stack_pointer = stack;
  thread->state.stack_floor = floor;
  thread->id = caller.process.kernel().next_pid();
  thread->pointer = pointer;
  thread->clear_at_end = clear;
  thread->blocked_signals = caller.thread.blocked_signals;
  id.set(thread->id);
  program.threads.push_back(thread);
  return thread->id;
}

Reply sys_exit(Caller& caller, int status) {
  GuestThread& thread = caller.thread;
  thread.ended = true;
  if (std::ranges::all_of(caller.program.threads, [](const auto& each) { return each->ended; }))
    return sys_exit_group(caller, status);
  caller.program.signals.publish(caller.program.threads);
  if (thread.clear_at_end == 0) return 0;
  caller.at<int>(thread.clear_at_end).set(0);
  return caller.program.wake_futex(thread.clear_at_end, 1);
}

Reply sys_exit_group(Caller& caller, int status) {
  caller.program.end(status & 255);
  return 0;
}

Reply sys_fork(Caller& caller) {
  return start_child(caller, make<LinearMemory>(*caller.program.memory, std::in_place))->pid;
}

// The child borrows the memory, and this thread waits until it has let go.
Reply sys_vfork(Caller& caller) {
  Wait& wait = caller.thread.wait;
  if (caller.is_first_attempt()) wait.progress = static_cast<uint64_t>(start_child(caller, caller.program.memory)->pid);
  const auto pid = static_cast<int>(wait.progress);
  const auto borrows = [&](const Ref<ChildTask>& child) { return child->pid == pid && !child->has_let_go; };
  owe(std::ssize(caller.program.children));
  if (std::ranges::none_of(caller.program.children, borrows)) return pid;
  wait.heeds_signals = false;
  return caller.block_on(caller.program.family->news, caller.program.family->queue);
}

Reply sys_execve(Caller& caller, Path path, uint64_t arguments, uint64_t environment) {
  Replacement next{String(path)};
  const Result<Stat> stat = caller.process.files.stat(next.path);
  if (!stat) {
    // A search of PATH always tries this folder.
    if (directory_name(next.path) == "/usr/bin") caller.program.sought = base_name(next.path);
    return stat.error();
  }
  if (!caller.process.files.can_run(*stat)) return Errno::AccessDenied;
  for_each_string(caller, arguments, [&](std::string_view word) { next.arguments.emplace_back(word); });
  if (next.arguments.empty()) next.arguments.emplace_back();
  for_each_string(caller, environment, [&](std::string_view entry) {
    if (const size_t sign = entry.find('='); sign != std::string_view::npos)
      next.environment.set(entry.substr(0, sign), entry.substr(sign + 1));
  });
  caller.program.replacement = std::move(next);
  return sys_exit_group(caller, 0);
}

Reply sys_wait4(Caller& caller, int pid, Pointer<int> status, int options, Pointer<Usage> usage) {
  Ref<ChildTask> child;
  const Reply reply = await_child(caller, pid, options & kNoHang, child);
  if (!child) return reply;
  status.set_if_given(child->killed_by != 0 ? child->killed_by : (child->status() & 255) << 8);
  usage.set_if_given({});
  return child->pid;
}

Reply sys_waitid(Caller& caller, int kind, int id, Pointer<SignalInfo> info, int options) {
  constexpr int kExited = 1, kKilled = 2;
  if (kind < 0 || kind > 2) return Errno::Invalid;
  Ref<ChildTask> child;
  const Reply reply = await_child(caller, kind == 0 ? -1 : kind == 1 ? id : -int64_t{id}, options, child);
  if (reply.ok()) info.set_if_given({});
  if (!child) return reply;
  info.set_if_given({.signal = kSigChild,
                     .code = child->killed_by != 0 ? kKilled : kExited,
                     .pid = child->pid,
                     .user = caller.process.files.who.user,
                     .status = child->killed_by != 0 ? child->killed_by : child->status() & 255});
  return 0;
}

Reply sys_setpgid(Caller& caller, int pid, int group) {
  SignalTarget* target = find_target(caller, pid);
  if (group < 0) return Errno::Invalid;
  if (target == nullptr || (target != &caller.process.signals && target->process.parent_pid != caller.process.pid()))
    return Errno::NoProcess;
  target->group = group != 0 ? group : target->pid();
  return 0;
}

Reply sys_getpgid(Caller& caller, int pid) {
  const SignalTarget* target = find_target(caller, pid);
  return target != nullptr ? Reply(target->group) : Errno::NoProcess;
}

Reply sys_setsid(Caller& caller) {
  SignalTarget& self = caller.process.signals;
  if (self.group == self.pid()) return Errno::NotPermitted;
  return self.session = self.group = self.pid();
}

Reply sys_getsid(Caller& caller, int pid) {
  const SignalTarget* target = find_target(caller, pid);
  return target != nullptr ? Reply(target->session) : Errno::NoProcess;
}

}  // namespace fuelsh::wasi
