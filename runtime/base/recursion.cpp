#include "runtime/base/recursion.h"

#include <exception>

#include "runtime/base/fiber.h"

namespace fuelsh {

void call_with_more_stack(FunctionRef<void()> body) {
  if (extend_stack()) return body();
  struct Call {
    FunctionRef<void()> body;
    Context caller;
    std::exception_ptr thrown;
  } call{body, {}, {}};
  Fiber segment(
      [](void* argument) -> Context& {
        Call& pending = *static_cast<Call*>(argument);
        try {
          pending.body();
        } catch (...) {
          pending.thrown = std::current_exception();
        }
        return pending.caller;
      },
      &call);
  switch_context(call.caller, segment.context);
  if (call.thrown) std::rethrow_exception(call.thrown);
}

}  // namespace fuelsh
