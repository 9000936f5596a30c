// Pipes, FIFOs and the capture behind $(...).
#pragma once

#include "runtime/io/stream.h"
#include "runtime/task/task.h"

namespace fuelsh {

class Pipe : public Counted {
 public:
  static constexpr size_t kCapacity = 64 << 10;

  explicit Pipe(Scheduler& scheduler, size_t capacity = kCapacity) : scheduler_(scheduler), capacity_(capacity) {}

  Ref<Stream> open(bool reads, bool writes);
  // As a FIFO opens: waits until the other side is open too. Null if a signal interrupts that.
  Ref<Stream> open_and_meet(bool reads, bool writes);
  // Waits for the last writer to close, and takes everything. Counts as a reader from the start.
  void hold_for_capture() { ++readers_; }
  Bytes take_capture();

  InodeNumber inode = 0;

 private:
  friend class PipeEnd;

  Scheduler& scheduler_;
  size_t capacity_;
  Bytes pending_;
  int readers_ = 0;
  int writers_ = 0;
  uint64_t reader_opens_ = 0;
  uint64_t writer_opens_ = 0;
  WaitQueue readable_;
  WaitQueue writable_;
};

}  // namespace fuelsh
