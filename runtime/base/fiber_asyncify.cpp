// Fibers for WebAssembly, whose code cannot reach the engine's call stack. Binaryen's Asyncify pass teaches each
// function that may pause to save its locals and return (unwinding), and later to call its way back (rewinding).
//
// Only a fiber is ever unwound, and only as far as run_fibers. So the host's frames, JavaScript's among them, stay as
// they are, and a call from JavaScript returns its result as any other does.
#include <cstdint>
#include <cstdlib>
#include <new>

#include "runtime/base/fiber.h"
#include "runtime/base/meter.h"

// NOLINTBEGIN(clang-diagnostic-unknown-attributes): the lint reads this file as native code
#define ASYNCIFY(name) [[clang::import_module("asyncify"), clang::import_name(#name)]] void asyncify_##name
extern "C" {
ASYNCIFY(start_unwind)(uint32_t saved_locals);
ASYNCIFY(stop_unwind)();
ASYNCIFY(start_rewind)(uint32_t saved_locals);
ASYNCIFY(stop_rewind)();
uintptr_t emscripten_stack_get_current();
void _emscripten_stack_restore(uintptr_t pointer);
}
// NOLINTEND(clang-diagnostic-unknown-attributes)

namespace fuelsh {
namespace {

// A stack holds what has an address, from the top down. While the fiber is paused its locals fill it from the bottom.
constexpr size_t kStackBytes = 192 << 10;
constexpr size_t kReserveBytes = 128 << 10;

// At the top of each fiber's stack.
struct alignas(16) Strand {
  // Asyncify's record. The module has 32-bit addresses by the time that pass sees it.
  uint32_t next_local;
  uint32_t end_of_locals;

  Fiber* fiber;
  uintptr_t stack_pointer;
  uintptr_t floor;
  bool paused = false;

  uint32_t record() const { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(this)); }
};

// Null stands for the host.
Strand* running = nullptr;
Strand* following = nullptr;

// Called to pause, and called again by the rewinding. Asyncify leaves a function that uses its imports as it is.
[[gnu::noinline]] void unwind_or_resume() {
  running->paused = !running->paused;
  if (running->paused) asyncify_start_unwind(running->record());
  else asyncify_stop_rewind();
}

}  // namespace

struct FiberStart {
  [[gnu::noinline]] static void run(Fiber& fiber) {
    following = static_cast<Strand*>(fiber.entry_(fiber.argument_).registers);
  }

  [[gnu::noinline]] static void run_fibers() {
    const uintptr_t host_stack = emscripten_stack_get_current();
    while ((running = following) != nullptr) {
      this_thread().stack_floor = running->floor;
      _emscripten_stack_restore(running->stack_pointer);
      if (running->paused) asyncify_start_rewind(running->record());
      run(*running->fiber);
      if (running->paused) asyncify_stop_unwind();
    }
    _emscripten_stack_restore(host_stack);
    this_thread().stack_floor = UINTPTR_MAX;
  }
};

void switch_context(Context& from, Context& to) {
  from.registers = running;
  following = static_cast<Strand*>(to.registers);
  if (running == nullptr) return FiberStart::run_fibers();
  running->floor = this_thread().stack_floor;
  running->stack_pointer = emscripten_stack_get_current();
  running->next_local = running->record() - kStackBytes;
  running->end_of_locals = static_cast<uint32_t>(running->stack_pointer);
  unwind_or_resume();
}

// The module's memory is all resident, and cannot be given back.
bool extend_stack() { return false; }
void trim_stack(Context& /*context*/) {}
void shrink_stack(Context& /*context*/) {}

Fiber::Fiber(Entry entry, void* argument)
    : entry_(entry),
      argument_(argument),
      stack_(static_cast<Stack*>(std::aligned_alloc(alignof(Strand), kStackBytes + sizeof(Strand)))) {
  if (stack_ == nullptr) host_is_short();
  const auto bottom = reinterpret_cast<uintptr_t>(stack_);
  context.registers = new (reinterpret_cast<char*>(stack_) + kStackBytes)
      Strand{.fiber = this, .stack_pointer = bottom + kStackBytes, .floor = bottom + kReserveBytes};
}

Fiber::~Fiber() { std::free(stack_); }

}  // namespace fuelsh
