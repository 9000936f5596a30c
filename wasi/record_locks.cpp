#include "wasi/record_locks.h"

namespace fuelsh::wasi {
namespace {

bool overlap(const RecordLocks::Lock& a, const RecordLocks::Lock& b) {
  return a.file == b.file && a.start < b.end && b.start < a.end;
}

}  // namespace

RecordLocks::~RecordLocks() {
  std::erase_if(table_, [&](const Lock& held) { return held.owner == this; });
}

std::optional<RecordLocks::Lock> RecordLocks::conflict(const Lock& wanted) const {
  owe(std::ssize(table_));
  for (const Lock& held : table_) {
    const bool excludes = wanted.kind == Kind::Exclusive || (wanted.kind == Kind::Shared && held.kind != wanted.kind);
    if (held.owner != this && excludes && overlap(held, wanted)) return held;
  }
  return std::nullopt;
}

void RecordLocks::set(Lock lock) {
  owe(price::kItem * std::ssize(table_));
  lock.owner = this;
  Vector<Lock> kept;
  for (const Lock& held : table_) {
    if (held.owner != this || !overlap(held, lock)) {
      kept.push_back(held);
      continue;
    }
    if (held.start < lock.start) kept.push_back({held.file, held.start, lock.start, held.kind, held.pid, this});
    if (held.end > lock.end) kept.push_back({held.file, lock.end, held.end, held.kind, held.pid, this});
  }
  if (lock.kind != Kind::None) kept.push_back(lock);
  table_ = std::move(kept);
}

void RecordLocks::release(InodeNumber file) {
  owe(std::ssize(table_));
  std::erase_if(table_, [&](const Lock& held) { return held.owner == this && held.file == file; });
}

}  // namespace fuelsh::wasi
