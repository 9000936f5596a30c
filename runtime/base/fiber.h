// Stacks and switches between them. Never switch inside a `catch` block or a destructor.
#pragma once

#include <cstddef>

namespace fuelsh {

struct StackBounds {
  char* bottom = nullptr;
  size_t size = 0;
};

// A place where execution was left.
struct Context {
  void* registers = nullptr;
  StackBounds stack;
  void* sanitizer_fiber = nullptr;
};

// Saves the present place in `from` and continues at `to`.
void switch_context(Context& from, Context& to);

// A function on a stack of its own. It starts at the first switch to `context`, lets no exception out, and returns
// the context to continue at.
class Fiber {
 public:
  using Entry = Context& (*)(void* argument);

  // Traps when the host has no stack to give.
  Fiber(Entry entry, void* argument);
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  Context context;

 private:
  friend struct FiberStart;
  Entry entry_;
  void* argument_;
  char* stack_;
  void* sanitizer_fiber_ = nullptr;
};

}  // namespace fuelsh
