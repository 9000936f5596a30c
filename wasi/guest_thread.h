// One thread of a guest: a coroutine that runs until it needs something.
//
// A forked thread must find its native stack at the same address as its parent did. So the two share one stack, and
// whichever is about to run first moves the other's frames aside.
#pragma once

#include "runtime/io/stream.h"
#include "runtime/task/task.h"
#include "wasi/address_space.h"
#include "wasi/linear_memory.h"

namespace fuelsh::wasi {

// What a blocked thread waits for. Its call is made again when any of it may have come.
struct Wait {
  struct Watch {
    Ref<Stream> stream;
    bool writing;
  };
  Vector<Watch> streams;
  Nanoseconds deadline = kNever;
  uint64_t futex = 0;
  uint64_t signals = 0;  // which end the wait even though they are blocked
  // The thread is due once this is no longer `seen`, which `queue` announces.
  const uint64_t* counter = nullptr;
  uint64_t seen = 0;
  WaitQueue* queue = nullptr;
  bool woken = false;
  bool heeds_signals = true;
  uint64_t progress = 0;  // what the call has done so far
};

class GuestThread : public Counted {
 public:
  // How many counts a thread may make before it yields.
  static constexpr int64_t kBatch = 1024;

  // `argument` is 0 for a program's first thread.
  GuestThread(const FuelshCode& code, uint64_t argument);
  // For a fork: it goes on from where `parent` has yielded.
  GuestThread(GuestThread& parent, std::in_place_t /*tag*/);
  ~GuestThread();
  GuestThread(const GuestThread&) = delete;
  GuestThread& operator=(const GuestThread&) = delete;

  // Runs it to its next request, and gives the counts that it made.
  int64_t resume(const LinearMemory& memory);
  // Counts its native stack as memory. False if that has overflowed.
  bool count_stack();

  FuelshGuest state{};  // as of its last request
  int id = 0;
  uint64_t pointer = 0;       // the C library's thread pointer
  uint64_t clear_at_end = 0;  // the address of a futex
  uint64_t blocked_signals = 0;
  uint64_t pending_signals = 0;
  bool blocked = false;
  bool ended = false;
  Wait wait;

 private:
  struct Stack;

  size_t depth() const;
  void take_stack();

  Ref<Stack> stack_;
  void* context_;
  String frames_;  // while another thread has the stack
  size_t counted_ = 0;
  MemoryHold hold_;
};

}  // namespace fuelsh::wasi
