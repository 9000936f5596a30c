#include "runtime/base/this_thread.h"

namespace fuelsh {

constinit thread_local ThreadState thread_state [[gnu::tls_model("initial-exec")]];

#ifndef FUELSH_DIRECT_THREAD_STATE
[[gnu::noinline]] ThreadState& this_thread() {
  asm volatile("" ::: "memory");  // or link-time optimisation could find that two calls give the same answer
  return thread_state;
}
#endif

}  // namespace fuelsh
