// Native recursion that cannot overflow: when a stack runs low, the call continues on a new one.
#pragma once

#include <optional>
#include <type_traits>

#include "runtime/base/function_ref.h"
#include "runtime/base/meter.h"
#include "runtime/base/override.h"

namespace fuelsh {

void call_with_more_stack(FunctionRef<void()> body);

// An exception takes a hundred times as long to leave a level as a return does.
class UnwindingFee {
 public:
  UnwindingFee() = default;
  [[gnu::always_inline]] ~UnwindingFee() {
    if (due_) owe(price::kUnwindLevel);
  }
  UnwindingFee(const UnwindingFee&) = delete;
  UnwindingFee& operator=(const UnwindingFee&) = delete;

  void waive() { due_ = false; }

 private:
  bool due_ = true;
};

// For recursion whose depth is limited, and whose memory is counted, by other means. `body` finds at least 96 KiB of
// stack, for itself and the libraries that it calls.
template <class F>
auto with_stack_room(F&& body) {
  uintptr_t& floor = this_thread().stack_floor;
#ifdef __wasm__
  // Most of a frame is on the engine's stack, which cannot be measured, so each level is taken to use this much more.
  const Override level(floor, floor == UINTPTR_MAX ? floor : floor + 1024);
#endif
  const bool has_room = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) > floor;
  UnwindingFee fee;
  if constexpr (std::is_void_v<decltype(body())>) {
    if (has_room) [[likely]]
      body();
    else call_with_more_stack(body);
    fee.waive();
  } else {
    const auto with_more_stack = [&] {
      std::optional<decltype(body())> result;
      call_with_more_stack([&] { result.emplace(body()); });
      return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access): set, or the call threw
    };
    auto result = __builtin_expect(has_room, true) ? body() : with_more_stack();
    fee.waive();
    return result;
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
