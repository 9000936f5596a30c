#include "runtime/process/resource_limits.h"

#include <algorithm>

#include "runtime/process/process.h"

namespace fuelsh {

ResourceLimit limit_of(const Process& process, char letter) {
  if (const std::optional<ResourceLimit> set = process.limits.find(letter)) return *set;
  const bool as_linux = process.kernel().as_linux;
  const int64_t tasks = process.scheduler().limits().tasks;
  switch (letter) {
    case 'c': return {.soft = 0};
    case 'e':
    case 'r': return {0, 0};
    case 'l': return as_linux ? ResourceLimit{8 << 20, 8 << 20} : ResourceLimit();
    case 'n': return {Descriptors::kLimit, as_linux ? 1 << 20 : Descriptors::kLimit};
    case 'p': return {4096, 4096};
    case 'q': return as_linux ? ResourceLimit{819200, 819200} : ResourceLimit();
    case 's': return {.soft = as_linux ? 8 << 20 : ResourceLimit::kNone};
    case 'u': return {tasks, tasks};
    default: return {};
  }
}

Errno set_limit(Process& process, char letter, ResourceLimit wanted) {
  const ResourceLimit old = limit_of(process, letter);
  if (wanted.soft == old.soft && wanted.hard == old.hard) return Errno::Ok;
  if (!process.kernel().as_linux &&
      (contains("dftuv", letter) || (letter == 'n' && std::max(wanted.soft, wanted.hard) > Descriptors::kLimit))) {
    return Errno::NoDevice;
  }
  if (wanted.soft > wanted.hard || letter == 'p') return Errno::Invalid;
  if (wanted.hard > old.hard) return Errno::NotPermitted;  // for root too, in a container
  process.limits.set(letter, wanted);
  process.scheduler().limits_files = true;
  return Errno::Ok;
}

void enforce_limits(Process& process) {
  // Memory is counted for the whole sandbox, so no one process can be refused it.
  const int64_t memory = std::min(process.limits.soft('v'), process.limits.soft('d'));
  if (static_cast<int64_t>(current_meter->memory_peak()) > memory)
    process.kernel().note_unsupported("ulimit", "a limit on one process's memory (L-SHELL-003)");

  const ResourceLimit time = limit_of(process, 't');
  const int64_t seconds = process.signals.fuel_used / (kSecond / kNanosecondsPerFuel);
  if (seconds < time.soft) return;
  if (seconds >= time.hard) return process.signals.deliver(kSigKill);
  process.limits.set('t', {seconds + 1, time.hard});  // so the signal comes once a second
  process.signals.deliver(kSigCpuLimit);
}

Errno write_within_limit(const Scheduler& scheduler, uint64_t offset, uint64_t size,
                         FunctionRef<Errno(uint64_t)> write) {
  SignalTarget* writer = scheduler.running_process();
  const auto most = static_cast<uint64_t>(writer != nullptr ? writer->process.limits.soft('f') : ResourceLimit::kNone);
  const uint64_t room = most - std::min(most, offset);
  if (size <= room || writer == nullptr) return write(size);
  if (const Errno error = room > 0 ? write(room) : Errno::Ok; failed(error)) return error;
  writer->deliver(kSigFileLimit);
  return Errno::TooLarge;
}

}  // namespace fuelsh
