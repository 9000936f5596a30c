#include "runtime/base/meter.h"

namespace fuelsh {

constinit thread_local Meter* current_meter = nullptr;

void Meter::begin_run(Supervisor* supervisor, size_t memory_limit) {
  supervisor_ = supervisor;
  memory_limit_ = memory_limit;
  countdown_ = checkpoint_ = supervisor != nullptr ? 0 : kUnlimited;
  fraction_ = 0;
  peak_ = held_;
  trap_ = TrapKind::None;
}

void Meter::end_run() { begin_run(nullptr, kUnlimited); }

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

void Meter::raise_peak(size_t bytes) {
  if (bytes > memory_room()) trap(TrapKind::Memory);
  peak_ = held_ + bytes;
}

}  // namespace fuelsh
