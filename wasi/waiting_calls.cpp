// Clocks, and the calls that wait for time, descriptors or other threads.
#include <algorithm>

#include "wasi/linux_calls.h"

namespace fuelsh::wasi {
namespace {

// Futexes in memory that processes share. A wake sends all their waiters to look again.
struct SharedFutexes : Container {
  uint64_t wakes = 0;
  WaitQueue queue;
};

// The sandbox has one clock, which serves as the monotonic one too. Negative numbers name a thread's processor time.
Result<Nanoseconds> read_clock(const Caller& caller, int clock) {
  constexpr int kProcessTime = 2, kThreadTime = 3, kLastClock = 11;
  if (clock > kLastClock) return Errno::Invalid;
  return clock == kProcessTime || clock == kThreadTime || clock < 0 ? caller.program.cpu_time() : caller.process.now();
}

bool is_at_end(Stream& pipe) {
  const Prepaid keeps_turn(0);
  const Result<Bytes> next = pipe.read(1, 0);
  if (!next->empty()) pipe.unread(*next);
  return next && next->empty();
}

Reply await_futex(Caller& caller, uint64_t address, uint32_t expected, Pointer<Timespec> patience, bool shared) {
  if (caller.at<uint32_t>(address).get() != expected && caller.is_first_attempt()) return Fail::Again;
  if (patience && !patience.get().valid()) return Errno::Invalid;
  Wait& wait = caller.thread.wait;
  if (wait.woken || (wait.counter != nullptr && *wait.counter != wait.seen)) return 0;
  if (caller.times_out(patience ? patience.get().total() : kNever)) return Fail::TimedOut;
  wait.futex = address;
  if (!shared || caller.program.memory->mappings.empty()) return caller.block();
  auto& futexes = caller.process.kernel().service<SharedFutexes>();
  return caller.block_on(futexes.wakes, futexes.queue);
}

}  // namespace

int16_t poll_events(Caller& caller, int fd, int16_t wanted) {
  owe(2 * price::kItem);
  const Opened opened = caller.program.files[fd];
  if (!opened) return kPollInvalid;
  Stream& stream = *opened.stream;
  const int access = opened.file->flags & kAccessModes;
  int found = access == kWriteOnly && stream.abandoned() ? kPollError : 0;
  if (access != kWriteOnly && stream.ready()) {
    const bool ended = stream.changes(false) != nullptr && is_at_end(stream);
    found |= !ended ? wanted & kPollIn : kPollHungUp | (opened.file->socket != nullptr ? wanted & kPollIn : 0);
  } else if (access != kWriteOnly && (wanted & kPollIn) != 0) {
    caller.thread.wait.streams.push_back({opened.stream, false});
  }
  if (access != kReadOnly && (wanted & kPollOut) != 0) {
    if (stream.room() >= kAtomicWrite) found |= kPollOut;
    else caller.thread.wait.streams.push_back({opened.stream, true});
  }
  return static_cast<int16_t>(found);
}

Reply sys_poll(Caller& caller, uint64_t requests, uint32_t count, int milliseconds) {
  if (count > Descriptors::kLimit) return Errno::Invalid;
  int ready = 0;
  for (uint32_t index = 0; index < count; ++index) {
    const Pointer<PollRequest> place = caller.at<PollRequest>(requests, index);
    PollRequest request = place.get();
    request.found = request.fd < 0 ? int16_t{0} : poll_events(caller, request.fd, request.wanted);
    ready += request.found != 0 ? 1 : 0;
    place.set(request);
  }
  const bool late = caller.times_out(milliseconds < 0 ? kNever : milliseconds * (kSecond / 1000));
  return ready > 0 || late ? Reply(ready) : caller.block();
}

Reply sys_select(Caller& caller, int count, uint64_t readers, uint64_t writers, uint64_t troubled,
                 Pointer<Timeval> patience) {
  if (count < 0 || count > Descriptors::kLimit || (patience && patience.get().seconds < 0)) return Errno::Invalid;
  struct Set {
    uint64_t address;
    int16_t wanted, answers;
    char found[Descriptors::kLimit / 8];
  } sets[] = {{readers, kPollIn, kPollIn | kPollHungUp | kPollError, {}},
              {writers, kPollOut, kPollOut | kPollError, {}},
              {troubled, 0, 0, {}}};
  const size_t size = (count + 7) / 8;
  int ready = 0;
  owe(count);
  for (Set& set : sets) {
    for (int fd = 0; fd < count && set.address != 0; ++fd) {
      if ((caller.bytes(set.address, size)[fd / 8] >> fd % 8 & 1) == 0) continue;
      const int16_t events = poll_events(caller, fd, set.wanted);
      if (events == kPollInvalid) return Errno::BadDescriptor;
      if ((events & set.answers) == 0) continue;
      set.found[fd / 8] = static_cast<char>(set.found[fd / 8] | 1 << fd % 8);
      ++ready;
    }
  }
  if (!caller.times_out(patience ? patience.get().total() : kNever) && ready == 0) return caller.block();
  for (const Set& set : sets) {
    if (set.address != 0) std::memcpy(caller.bytes(set.address, size).data(), set.found, size);
  }
  return ready;
}

Reply sys_futex(Caller& caller, uint64_t address, int operation, uint32_t value, uint64_t extra, uint64_t other) {
  constexpr int kWait = 0, kWake = 1, kRequeue = 3, kPrivate = 128;
  const bool shared = (operation & kPrivate) == 0;
  switch (operation & ~kPrivate) {
    case kWait:
      return await_futex(caller, address, value, extra != 0 ? caller.at<Timespec>(extra) : Pointer<Timespec>(), shared);
    case kWake:
      if (shared && !caller.program.memory->mappings.empty()) {
        auto& futexes = caller.process.kernel().service<SharedFutexes>();
        ++futexes.wakes;
        futexes.queue.wake_all();
      }
      return caller.program.wake_futex(address, static_cast<int>(value));
    case kRequeue: {
      const int woken = caller.program.wake_futex(address, static_cast<int>(value));
      for (const Ref<GuestThread>& thread : caller.program.threads) {
        if (extra == 0 || !thread->blocked || thread->wait.futex != address || thread->wait.woken) continue;
        thread->wait.futex = other;
        thread->state.arguments[1] = other;  // for when its call is made again
        --extra;
      }
      return woken;
    }
    default: return Fail::NoCall;
  }
}

Reply sys_clock_gettime(Caller& caller, int clock, Pointer<Timespec> time) {
  const Result<Nanoseconds> now = read_clock(caller, clock);
  if (now) time.set(Timespec::of(*now));
  return now.error();
}

Reply sys_clock_getres(Caller& caller, int clock, Pointer<Timespec> resolution) {
  resolution.set_if_given(Timespec::of(kNanosecondsPerFuel));
  return read_clock(caller, clock).error();
}

Reply sys_clock_nanosleep(Caller& caller, int clock, int flags, Pointer<Timespec> time, Pointer<Timespec> left) {
  const bool absolute = (flags & 1) != 0;
  const Result<Nanoseconds> now = read_clock(caller, clock);
  if (!now || !time.get().valid() || time.get().seconds < 0) return Errno::Invalid;
  if (caller.times_out(time.get().total() - (absolute ? *now : 0))) return 0;
  const Reply reply = caller.block();
  if (!reply.blocked() && !absolute)
    left.set_if_given(Timespec::of(caller.thread.wait.deadline - caller.process.now()));
  return reply;
}

}  // namespace fuelsh::wasi
