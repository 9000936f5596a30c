// Native recursion that cannot overflow: when a stack runs low, the call continues on a new one.
#pragma once

#include <optional>
#include <type_traits>

#include "runtime/base/function_ref.h"
#include "runtime/base/meter.h"
#include "runtime/base/override.h"

namespace fuelsh {

// Below this address too little is left for library calls. On the host's own stack it is the highest address.
extern constinit thread_local uintptr_t stack_floor [[gnu::tls_model("initial-exec")]];

void call_on_new_stack(FunctionRef<void()> body);

// For recursion whose depth is limited, and whose memory is counted, by other means.
template <class F>
auto with_stack_room(F&& body) {
#ifdef __wasm__
  // Most of a frame is on the engine's stack, which cannot be measured, so each level is taken to use this much more.
  const Override level(stack_floor, stack_floor == UINTPTR_MAX ? stack_floor : stack_floor + 1024);
#endif
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > stack_floor) [[likely]]
    return body();
  if constexpr (std::is_void_v<decltype(body())>) {
    call_on_new_stack(body);
  } else {
    std::optional<decltype(body())> result;
    call_on_new_stack([&] { result.emplace(body()); });
    return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access): set, or the call threw
  }
}

// Wraps one level of any recursion that input can deepen. The level counts as memory, so it ends in a trap.
template <class F>
auto descend(F&& body) {
  constexpr size_t kFrameBytes = 1024;
  const MemoryHold frame(kFrameBytes);
  return with_stack_room(body);
}

}  // namespace fuelsh
