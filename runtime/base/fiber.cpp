#include "runtime/base/fiber.h"

#include <boost/context/detail/fcontext.hpp>

#include "runtime/base/meter.h"
#include "runtime/base/stack_pool.h"

#ifdef FUELSH_ASAN
#include <sanitizer/asan_interface.h>
#endif
#ifdef FUELSH_TSAN
#include <sanitizer/tsan_interface.h>
#endif

namespace fuelsh {
namespace {

namespace fcontext = boost::context::detail;

constinit thread_local Stack* running_stack [[gnu::tls_model("initial-exec")]] = nullptr;

struct Handover {
  Context* from;
  Context* to;
};

// These two are not inlined, for the reason in this_thread.h.
[[gnu::noinline]] Context* arrive(fcontext::transfer_t transfer, [[maybe_unused]] void* fake_stack) {
  const Handover handover = *static_cast<Handover*>(transfer.data);
  handover.from->registers = transfer.fctx;
#ifdef FUELSH_ASAN
  __sanitizer_finish_switch_fiber(fake_stack, &handover.from->stack_bottom, &handover.from->stack_size);
#endif
  running_stack = handover.to->stack;
  this_thread().stack_floor = running_stack != nullptr ? running_stack->floor() : UINTPTR_MAX;
  return handover.to;
}

[[gnu::noinline]] void jump(Context& from, Context& to, [[maybe_unused]] bool forever) {
  void* fake_stack = nullptr;
  from.stack = running_stack;
  if (from.stack != nullptr) from.stack->check_canary();
#ifdef FUELSH_ASAN
  __sanitizer_start_switch_fiber(forever ? nullptr : &fake_stack, to.stack_bottom, to.stack_size);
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

[[gnu::noinline]] bool extend_stack() {
  if (running_stack == nullptr) return false;
  const bool extended = running_stack->lower_floor(__builtin_frame_address(0));
  this_thread().stack_floor = running_stack->floor();
  return extended;
}

void trim_stack(Context& context) {
  context.stack->trim(context.registers);  // they are the last thing that the context pushed
}

void shrink_stack(Context& context) { context.stack->shrink(context.registers); }

Fiber::Fiber(Entry entry, void* argument) : entry_(entry), argument_(argument), stack_(Stack::take()) {
  if (stack_ == nullptr) host_is_short();
  context.stack = stack_;
  context.registers = fcontext::make_fcontext(stack_->top(), Stack::size(), FiberStart::run);
#ifdef FUELSH_ASAN
  context.stack_bottom = stack_->bottom();
  context.stack_size = Stack::size();
#endif
#ifdef FUELSH_TSAN
  context.sanitizer_fiber = sanitizer_fiber_ = __tsan_create_fiber(0);
#endif
}

Fiber::~Fiber() {
#ifdef FUELSH_TSAN
  __tsan_destroy_fiber(sanitizer_fiber_);
#endif
  stack_->give_back();
}

}  // namespace fuelsh
