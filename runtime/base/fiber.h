// Stacks and switches between them. Never switch inside a `catch` block or a destructor.
#pragma once

#include <cstddef>

namespace fuelsh {

class Stack;

// A place where execution was left.
struct Context {
  void* registers = nullptr;
  Stack* stack = nullptr;  // null for the host's own
#ifdef FUELSH_ASAN
  const void* stack_bottom = nullptr;
  size_t stack_size = 0;
#endif
#ifdef FUELSH_TSAN
  void* sanitizer_fiber = nullptr;
#endif
};

// Saves the present place in `from` and continues at `to`.
void switch_context(Context& from, Context& to);

// Lowers the thread's stack floor past the caller. False if the present stack has no more to give.
bool extend_stack();

// Gives the host back the pages that a recursion has left resident beneath a waiting context.
void trim_stack(Context& context);
// The same for every page beneath it, however few.
void shrink_stack(Context& context);

// A function on a stack of its own. It starts at the first switch to `context`, lets no exception out, and returns
// the context to continue at.
class Fiber {
 public:
  using Entry = Context& (*)(void* argument);

  // The most that a stack of the optimised build can keep resident.
  static constexpr size_t kMostResident = 256 << 10;

  // Calls `host_is_short` when there is no stack to be had.
  Fiber(Entry entry, void* argument);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  Context context;

 private:
  friend struct FiberStart;
  Entry entry_;
  void* argument_;
  Stack* stack_;
#ifdef FUELSH_TSAN
  void* sanitizer_fiber_ = nullptr;
#endif
};

}  // namespace fuelsh
