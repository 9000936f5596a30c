// The stacks of native fibers, which all the sandboxes of a process share.
//
// A process may have only 65,530 mappings, and a stack with a protected page of its own would take two. So stacks are
// cut from slabs, 64 to a mapping, with a gap beneath each. Recursion is bounded in software (recursion.h), and the gap
// is there to catch a bug: Linux 6.13 can make it fault without splitting the mapping, and elsewhere it holds a canary.
//
// Only the pages that a stack has touched are resident. Its `floor` follows the deepest recursion so far, which tells,
// without asking the kernel, when there are pages worth giving back.
#pragma once

#include <cstddef>
#include <cstdint>

namespace fuelsh {

struct Slab;

// This record lies at the top of the stack that it describes.
class alignas(64) Stack {
 public:
  // Null if the host has no memory for one.
  static Stack* take();
  void give_back();
  // Once, in a process that runs one script: most need only one stack, which can do without a mapping. Any other is
  // better off with a slab from before a run could use up the host's memory.
  static void expect_one_run();

  char* top() { return reinterpret_cast<char*>(this); }
  char* bottom() { return top() - size(); }
  static size_t size();

  uintptr_t floor() const { return floor_; }
  // Puts the floor some way beneath the caller's frame. False if that would leave too little for library calls.
  bool lower_floor(const void* frame);
  // Gives back the pages that a recursion has left behind, beneath `frame`, if they are many.
  void trim(const void* frame);
  // Gives back every page beneath `frame`.
  void shrink(const void* frame);
  // Ends the process if the stack has overflowed, since another's may have been overwritten.
  void check_canary() {
    if (!guarded_) check_gap();
  }

 private:
  friend class StackList;
  friend class SharedStacks;

  Stack(Slab& slab, bool guarded);
  size_t touched() { return reinterpret_cast<uintptr_t>(top()) - floor_; }
  void check_gap();

  Slab* slab_;
  Stack* next_ = nullptr;  // in a pool
  uintptr_t floor_;
  bool guarded_;
};

}  // namespace fuelsh
