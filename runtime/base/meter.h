// Fuel and memory accounting. All code charges the meter of the run that its thread is executing.
//
// Fuel is a contract (docs/fuel.md), so whoever writes metered code keeps three rules:
//
// 1. Pay before the work, with `charge`. That is also where a run is paused or trapped, and where tasks take turns, so
//    anything shared may have changed when it returns. Code that cannot allow that uses `owe`.
// 2. A price follows from the script and the sizes of its values. A shortcut charges what the long way does, at the
//    same places, and the work of a cache's miss goes inside a `Prepaid`.
// 3. Destructors never charge, wait or allocate. A trap is sticky: every later charge throws again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/base/heap_model.h"
#include "runtime/base/prices.h"
#include "runtime/base/this_thread.h"

namespace fuelsh {

// `Host` is no limit of the run's: the host itself had nothing more to give.
enum class TrapKind : uint8_t { None, Fuel, Memory, Output, Timeout, Depth, Tasks, Files, Deadlock, Cancelled, Host };

// Thrown when a limit is hit. Only the root of a task catches it.
struct Trapped {};

// What the meter needs from the scheduler.
class Supervisor {
 public:
  // The countdown ran out. May trap, pause the run or switch tasks, and must set the next checkpoint.
  virtual void checkpoint() = 0;
  // The first trap of a run, told while the stack that caused it still stands.
  virtual void trapping(TrapKind kind) = 0;
  // For work that is counted elsewhere and billed when it is done. Gives how much more the run could pay, or -1 if
  // that is less than this. A run that can be refuelled waits until it is enough.
  virtual int64_t await_fuel(int64_t /*fuel*/) { return -1; }

 protected:
  ~Supervisor() = default;
};

class Meter {
 public:
  static constexpr int64_t kUnlimited = INT64_MAX / 4;

  void charge(int64_t fuel) {
    if ((countdown_ -= fuel) < 0) [[unlikely]]
      reach_checkpoint();
  }
  // May pause or trap, but lets no other task run. For places that an optimisation may add or remove.
  void charge_keeping_turn(int64_t fuel) {
    if ((countdown_ -= fuel) < 0) [[unlikely]]
      reach_checkpoint_keeping_turn();
  }
  // Adds to the bill, and says whether a charge would have stopped. If so, the caller charges nothing more, to stop.
  bool spend(int64_t fuel) { return (countdown_ -= fuel) < 0; }
  int64_t await_fuel(int64_t fuel) { return supervisor_ != nullptr ? supervisor_->await_fuel(fuel) : -1; }
  bool keeps_turn() const { return turn_holds_ > 0; }
  void owe(int64_t fuel) { countdown_ -= fuel; }
  // Fractions carry over, so the total does not depend on how the bytes were cut into chunks.
  int64_t fuel_for(size_t bytes, Rate rate) {
    const int64_t total = fraction_ + static_cast<int64_t>(bytes) * rate.per_64_bytes;
    fraction_ = total & ((1 << Rate::kShift) - 1);
    return total >> Rate::kShift;
  }
  int64_t fuel_used() const { return checkpoint_ - countdown_; }
  void set_checkpoint(int64_t fuel) {
    countdown_ = fuel - fuel_used();
    checkpoint_ = fuel;
  }

  void reserve(size_t bytes) {
    if (bytes > ceiling_ - held_) [[unlikely]]
      trap(TrapKind::Memory);
    hold(bytes);
  }
  void release(size_t bytes) { held_ -= bytes; }
  // For a block from the heap, rather than memory that is only accounted for.
  void reserve_block(size_t bytes);
  void release_block(size_t bytes);
  // The same for a common size. False, with nothing done, when a limit is near enough to need a closer look.
  bool try_reserve_block(size_t bytes, size_t size_class) {
    if (bytes > ceiling_ - held_ || !heap_.is_far_from(memory_limit_)) [[unlikely]]
      return false;
    hold(bytes);
    heap_.add(bytes, size_class);
    return true;
  }
  void release_block(size_t bytes, size_t size_class) {
    release(bytes);
    heap_.remove(size_class);
  }
  size_t memory_held() const { return held_; }
  size_t memory_peak() const { return peak_; }
  size_t memory_room() const { return held_ < memory_limit_ ? memory_limit_ - held_ : 0; }

  // Starts a run: fuel from zero, the peak from what is held now, and no trap.
  void begin_run(Supervisor* supervisor, size_t memory_limit);
  void end_run();
  bool in_run() const { return supervisor_ != nullptr; }
  // Changes the limit of the run in progress.
  void limit_memory(size_t limit);
  // What a run under `limit` may hold: a little more, if a trap has left the sandbox too full to run `unset` or `rm`.
  size_t memory_allowance(size_t limit) const;
  // Takes over the count of what another sandbox holds, since the two now share it.
  void inherit_memory(const Meter& other) {
    held_ = peak_ = other.held_;
    limit_memory(memory_limit_);
    heap_ = other.heap_;
    trapped_within_ = other.trapped_within_;
  }

  // A fork freezes what the sandbox could have changed in place. So that this does not show in the bill, a run's first
  // copy of each frozen thing is free. This says whether it is the first.
  bool is_first_thaw(const void* frozen);
  int subshells = 0;  // how many are alive: each shares what its parent held

  // Records the trap, which is sticky: every later charge throws again.
  void mark_trapped(TrapKind kind);
  [[noreturn]] void trap(TrapKind kind);
  TrapKind trap_kind() const { return trap_; }
  // A run has trapped, which began within this memory limit.
  void note_trap_within(size_t memory_limit) { trapped_within_ = memory_limit; }

 private:
  friend class Prepaid;
  struct Thawed;
  struct ThawedDeleter {
    void operator()(Thawed* thawed) const;
  };

  void reach_checkpoint();
  void reach_checkpoint_keeping_turn();
  void hold(size_t bytes) {
    held_ += bytes;
    peak_ = held_ > peak_ ? held_ : peak_;
  }

  static constexpr size_t kAlwaysStranded = 1 << 20;

  int64_t countdown_ = kUnlimited;
  int64_t checkpoint_ = kUnlimited;
  int64_t fraction_ = 0;
  size_t held_ = 0;
  size_t peak_ = 0;
  size_t memory_limit_ = kUnlimited;
  size_t ceiling_ = kUnlimited;  // the limit, or what was held when it was set if that is more
  size_t trapped_within_ = SIZE_MAX;
  Supervisor* supervisor_ = nullptr;
  TrapKind trap_ = TrapKind::None;
  int turn_holds_ = 0;
  std::unique_ptr<Thawed, ThawedDeleter> thawed_;
  HeapModel heap_;
};

// Reads as a pointer to the meter that this thread charges, which is null outside every sandbox.
struct CurrentMeter {
  [[gnu::always_inline]] operator Meter*() const { return this_thread().meter; }
  [[gnu::always_inline]] Meter* operator->() const { return this_thread().meter; }
};
inline constexpr CurrentMeter current_meter;

// Makes `meter` the one that this thread charges.
class MeterScope {
 public:
  explicit MeterScope(Meter& meter) : outer_(current_meter) { this_thread().meter = &meter; }
  ~MeterScope() { this_thread().meter = outer_; }
  MeterScope(const MeterScope&) = delete;
  MeterScope& operator=(const MeterScope&) = delete;

 private:
  Meter* outer_;
};

// For making and freeing what sandboxes share, which belongs to none of them. Nothing inside may wait.
class Unmetered {
  Meter meter_;
  MeterScope scope_{meter_};
};

// Work that the contract has priced elsewhere, such as filling a cache. What is charged while this lives is free up to
// the allowance, and no other task runs. Nothing inside may wait.
class Prepaid {
 public:
  explicit Prepaid(int64_t allowance = Meter::kUnlimited)
      : meter_(*current_meter), start_(meter_.fuel_used()), fraction_(meter_.fraction_) {
    meter_.countdown_ += allowance;
    meter_.fraction_ = 0;
    ++meter_.turn_holds_;
  }
  ~Prepaid() {
    if (meter_.fuel_used() < start_) meter_.owe(start_ - meter_.fuel_used());
    meter_.fraction_ = fraction_;
    --meter_.turn_holds_;
  }
  Prepaid(const Prepaid&) = delete;
  Prepaid& operator=(const Prepaid&) = delete;

  // What has been charged beyond the allowance so far.
  int64_t excess() const { return meter_.fuel_used() > start_ ? meter_.fuel_used() - start_ : 0; }

 private:
  Meter& meter_;
  const int64_t start_;
  const int64_t fraction_;
};

// Pays before the work. Other tasks may run meanwhile, and a trap or a signal may be thrown.
inline void charge(int64_t fuel) { current_meter->charge(fuel); }
inline void charge_bytes(size_t bytes, Rate rate) { current_meter->charge(current_meter->fuel_for(bytes, rate)); }

// Adds to the bill without giving way; the next charge settles it. For code that must not be interrupted.
inline void owe(int64_t fuel) { current_meter->owe(fuel); }
inline void owe_bytes(size_t bytes, Rate rate) { current_meter->owe(current_meter->fuel_for(bytes, rate)); }

// Rounded down, so that short text is free however it is held: 1234567890123456 may be digits or a number.
inline void owe_comparison(size_t bytes) {
  owe(static_cast<int64_t>(bytes) * price::kCopy.per_64_bytes >> Rate::kShift);
}

[[noreturn]] inline void trap(TrapKind kind) { current_meter->trap(kind); }
// The host has refused memory or a stack. This traps a run, and throws std::bad_alloc outside one.
[[noreturn]] void host_is_short();

// Counts memory that our allocator does not see (a stack, a library's tables) for as long as it lives.
class MemoryHold {
 public:
  explicit MemoryHold(size_t bytes = 0) : bytes_(bytes) { current_meter->reserve(bytes); }
  ~MemoryHold() { current_meter->release(bytes_); }
  MemoryHold(const MemoryHold&) = delete;
  MemoryHold& operator=(const MemoryHold&) = delete;

  void add(size_t bytes) {
    current_meter->reserve(bytes);
    bytes_ += bytes;
  }

 private:
  size_t bytes_;
};

}  // namespace fuelsh
