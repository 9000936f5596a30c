// What a thread knows of the run that it is executing.
//
// A run may pause inside any charge and go on in another thread, which compilers do not expect: they keep a
// thread_local's address in a register across calls. So code that can pause reaches one only through a call that cannot
// be merged with an earlier one. On x86-64 there is no address to keep, since each access names the thread's segment
// register, unless a sanitizer wants the address to check it.
#pragma once

#include <cstdint>

namespace fuelsh {

class Meter;

struct ThreadState {
  Meter* meter = nullptr;
  // A recursion that comes below this address must ask for more stack. On the host's own stack every one must.
  uintptr_t stack_floor = UINTPTR_MAX;
};

#if (defined(__x86_64__) || defined(__wasm__)) && !defined(FUELSH_ASAN) && !defined(FUELSH_TSAN)
#define FUELSH_DIRECT_THREAD_STATE
extern constinit thread_local ThreadState thread_state [[gnu::tls_model("initial-exec")]];
[[gnu::always_inline]] inline ThreadState& this_thread() { return thread_state; }
#else
ThreadState& this_thread();
#endif

}  // namespace fuelsh
