// Fuel and memory accounting. All code charges the meter of the run that its thread is executing.
#pragma once

#include <cstddef>
#include <cstdint>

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
    if (bytes > peak_ - held_) [[unlikely]]
      raise_peak(bytes);
    held_ += bytes;
  }
  void release(size_t bytes) { held_ -= bytes; }
  // For a block from the heap, rather than memory that is only accounted for.
  void reserve_block(size_t bytes) {
    reserve(bytes);
    if (heap_.add(bytes)) check_stranded(bytes);
  }
  void release_block(size_t bytes) {
    release(bytes);
    heap_.remove(bytes);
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
    heap_ = other.heap_;
    trapped_within_ = other.trapped_within_;
  }

  // Records the trap, which is sticky: every later charge throws again.
  void mark_trapped(TrapKind kind);
  [[noreturn]] void trap(TrapKind kind);
  TrapKind trap_kind() const { return trap_; }
  // A run has trapped, which began within this memory limit.
  void note_trap_within(size_t memory_limit) { trapped_within_ = memory_limit; }

 private:
  void reach_checkpoint();
  void raise_peak(size_t bytes);
  void check_stranded(size_t bytes) {
    if (!heap_.strands_more_than(memory_limit_ + kAlwaysStranded)) return;
    release_block(bytes);
    trap(TrapKind::Memory);
  }

  static constexpr size_t kAlwaysStranded = 1 << 20;

  int64_t countdown_ = kUnlimited;
  int64_t checkpoint_ = kUnlimited;
  int64_t fraction_ = 0;
  size_t held_ = 0;
  size_t peak_ = 0;
  size_t memory_limit_ = kUnlimited;
  size_t trapped_within_ = SIZE_MAX;
  Supervisor* supervisor_ = nullptr;
  TrapKind trap_ = TrapKind::None;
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

// Pays before the work. Other tasks may run meanwhile, and a trap or a signal may be thrown.
inline void charge(int64_t fuel) { current_meter->charge(fuel); }
inline void charge_bytes(size_t bytes, Rate rate) { current_meter->charge(current_meter->fuel_for(bytes, rate)); }

// Adds to the bill without giving way; the next charge settles it. For code that must not be interrupted.
inline void owe(int64_t fuel) { current_meter->owe(fuel); }
inline void owe_bytes(size_t bytes, Rate rate) { current_meter->owe(current_meter->fuel_for(bytes, rate)); }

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
