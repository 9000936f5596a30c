#include "host/pause/stowed_stack.h"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "runtime/base/caught.h"
#include "runtime/base/platform.h"

namespace fuelsh {

// WebAssembly has no pages to give back, and ASan lets no one copy a stack.
void StowedStack::stow([[maybe_unused]] const Context& context) {
#if !defined(__EMSCRIPTEN__) && !defined(FUELSH_ASAN)
  static const auto page_size = static_cast<size_t>(getpagesize());
  char* const lowest = static_cast<char*>(context.registers);  // they are the last thing that the context pushed
  char* const page = lowest - reinterpret_cast<uintptr_t>(lowest) % page_size;
  if (caught<std::bad_alloc>([&] { bytes_.assign(lowest, page + page_size); })) return;
  place_ = lowest;
  platform::drop_pages(page, page_size);
#endif
}

void StowedStack::put_back() {
  if (place_ != nullptr) std::ranges::copy(std::exchange(bytes_, {}), std::exchange(place_, nullptr));
}

}  // namespace fuelsh
