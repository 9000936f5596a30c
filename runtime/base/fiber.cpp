#include "runtime/base/fiber.h"

#include <sys/mman.h>

#include <boost/context/detail/fcontext.hpp>
#include <cstdint>
#include <memory>

#include "runtime/base/recursion.h"

#ifdef FUELSH_ASAN
#include <sanitizer/asan_interface.h>
#endif
#ifdef FUELSH_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace fuelsh {
namespace {

namespace fcontext = boost::context::detail;

#if defined(FUELSH_ASAN) || defined(FUELSH_TSAN) || !defined(__OPTIMIZE__)
constexpr size_t kStackBytes = 1 << 20;
#else
constexpr size_t kStackBytes = 256 << 10;
#endif
constexpr size_t kReserveBytes = kStackBytes * 3 / 8;
constexpr size_t kGuardBytes = 64 << 10;

// Mapping a stack costs hundreds of times more than reusing one.
class StackPool {
 public:
  ~StackPool() {
    while (count_ > 0) unmap(stacks_[--count_]);
  }

  char* take() {
    if (count_ > 0) return stacks_[--count_];
    void* mapped = mmap(nullptr, kGuardBytes + kStackBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (mapped == MAP_FAILED) return nullptr;
    char* bottom = static_cast<char*>(mapped) + kGuardBytes;
    if (mprotect(bottom, kStackBytes, PROT_READ | PROT_WRITE) == 0) return bottom;
    unmap(bottom);
    return nullptr;
  }

  void give(char* bottom) {
#ifdef FUELSH_ASAN
    __asan_unpoison_memory_region(bottom, kStackBytes);
#endif
    if (count_ < kCapacity) stacks_[count_++] = bottom;
    else unmap(bottom);
  }

 private:
  static constexpr size_t kCapacity = 1100;  // the default limit on tasks, and some deep recursion
  static void unmap(char* bottom) { munmap(bottom - kGuardBytes, kGuardBytes + kStackBytes); }

  char* stacks_[kCapacity];
  size_t count_ = 0;
};

// Not inlined, so that the address is found anew after a run has moved to another thread.
[[gnu::noinline]] StackPool& stack_pool() {
  static thread_local const std::unique_ptr<StackPool> pool(new StackPool);  // too large for a library's own storage
  return *pool;
}

constinit thread_local char* stack_bottom [[gnu::tls_model("initial-exec")]] = nullptr;

struct Handover {
  Context* from;
  Context* to;
};

[[gnu::noinline]] Context* arrive(fcontext::transfer_t transfer, [[maybe_unused]] void* fake_stack) {
  const Handover handover = *static_cast<Handover*>(transfer.data);
  handover.from->registers = transfer.fctx;
#ifdef FUELSH_ASAN
  const void* bottom = nullptr;
  __sanitizer_finish_switch_fiber(fake_stack, &bottom, &handover.from->stack.size);
  if (handover.from->stack.bottom == nullptr) handover.from->sanitizer_fiber = const_cast<void*>(bottom);
#endif
  stack_bottom = handover.to->stack.bottom;
  stack_floor = stack_bottom != nullptr ? reinterpret_cast<uintptr_t>(stack_bottom) + kReserveBytes : UINTPTR_MAX;
  return handover.to;
}

void jump(Context& from, Context& to, [[maybe_unused]] bool forever) {
  void* fake_stack = nullptr;
  from.stack.bottom = stack_bottom;
#ifdef FUELSH_ASAN
  const void* bottom = to.stack.bottom != nullptr ? to.stack.bottom : to.sanitizer_fiber;
  __sanitizer_start_switch_fiber(forever ? nullptr : &fake_stack, bottom, to.stack.size);
#endif
#ifdef FUELSH_TSAN
  from.sanitizer_fiber = __tsan_get_current_fiber();
  __tsan_switch_to_fiber(to.sanitizer_fiber, 0);
#endif
  static constinit thread_local Handover handover{};
  handover = {&from, &to};
  const fcontext::transfer_t transfer = fcontext::jump_fcontext(to.registers, &handover);
  arrive(transfer, fake_stack);
}

}  // namespace

struct FiberStart {
  static void run(fcontext::transfer_t transfer) {
    auto* fiber = reinterpret_cast<Fiber*>(arrive(transfer, nullptr));  // the context is its first member
    Context& next = fiber->entry_(fiber->argument_);
    jump(fiber->context, next, true);
  }
};

void switch_context(Context& from, Context& to) { jump(from, to, false); }

Fiber::Fiber(Entry entry, void* argument) : entry_(entry), argument_(argument), stack_(stack_pool().take()) {
  if (stack_ == nullptr) trap(TrapKind::Tasks);
  context.stack = {stack_, kStackBytes};
  context.registers = fcontext::make_fcontext(stack_ + kStackBytes, kStackBytes, FiberStart::run);
#ifdef FUELSH_TSAN
  context.sanitizer_fiber = sanitizer_fiber_ = __tsan_create_fiber(0);
#endif
}

Fiber::~Fiber() {
#ifdef FUELSH_TSAN
  __tsan_destroy_fiber(sanitizer_fiber_);
#endif
  stack_pool().give(stack_);
}

}  // namespace fuelsh
