#include "runtime/base/meter.h"

#include <algorithm>
#include <new>
#include <unordered_set>

#include "runtime/base/override.h"

namespace fuelsh {

// It is small beside what it names, which is counted.
struct Meter::Thawed : std::unordered_set<const void*> {};  // lint: uncounted

void Meter::ThawedDeleter::operator()(Thawed* thawed) const { delete thawed; }

bool Meter::is_first_thaw(const void* frozen) {
  if (!thawed_) thawed_.reset(new Thawed);  // lint: uncounted
  return thawed_->insert(frozen).second;
}

void Meter::begin_run(Supervisor* supervisor, size_t memory_limit) {
  supervisor_ = supervisor;
  limit_memory(memory_limit);
  countdown_ = checkpoint_ = supervisor != nullptr ? 0 : kUnlimited;
  fraction_ = 0;
  thawed_.reset();
  peak_ = held_;
  trap_ = TrapKind::None;
}

void Meter::end_run() { begin_run(nullptr, kUnlimited); }

void Meter::limit_memory(size_t limit) {
  memory_limit_ = limit;
  ceiling_ = std::max(limit, held_);
  peak_ = std::min(peak_, ceiling_);
}

// A script could fill that room too, and trap again. So once the limit is passed each run gets only what the simplest
// commands need, and the sum has a bound (L-CAP-004).
size_t Meter::memory_allowance(size_t limit) const {
  constexpr size_t kFirstRoom = 128 << 10;
  constexpr size_t kLaterRoom = 24 << 10;
  constexpr size_t kMostOver = 1 << 20;
  if (limit < trapped_within_ || held_ <= limit / 2) return limit;
  return std::clamp(held_ + (held_ <= limit ? kFirstRoom : kLaterRoom), limit, limit + std::min(limit, kMostOver));
}

void Meter::mark_trapped(TrapKind kind) {
  if (trap_ != TrapKind::None) return;
  trap_ = kind;
  if (supervisor_ != nullptr) supervisor_->trapping(kind);
  set_checkpoint(-1);
}

void Meter::trap(TrapKind kind) {
  mark_trapped(kind);
  throw Trapped{};
}

void Meter::reach_checkpoint() {
  if (trap_ != TrapKind::None) throw Trapped{};
  if (supervisor_ != nullptr) supervisor_->checkpoint();
}

void Meter::reach_checkpoint_keeping_turn() {
  const Override hold(turn_holds_, turn_holds_ + 1);
  reach_checkpoint();
}

void Meter::reserve_block(size_t bytes) {
  reserve(bytes);
  if (bytes > kLargestClassed || !heap_.add(bytes, size_class_of(bytes)) ||
      !heap_.strands_more_than(memory_limit_ + kAlwaysStranded)) {
    return;
  }
  release_block(bytes);
  trap(TrapKind::Memory);
}

void Meter::release_block(size_t bytes) {
  if (bytes > kLargestClassed) release(bytes);
  else release_block(bytes, size_class_of(bytes));
}

void host_is_short() {
  if (current_meter != nullptr && current_meter->in_run()) trap(TrapKind::Host);
  throw std::bad_alloc();
}

}  // namespace fuelsh
