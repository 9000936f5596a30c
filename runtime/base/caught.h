// The way to catch an exception on a fiber. Nothing may pause inside a handler, and in WebAssembly a handler takes in
// all the code that only it leads to, however far after it that is written. So this one stands in a function of its
// own.
#pragma once

#include <optional>
#include <utility>

namespace fuelsh {

// Runs `body`, and gives the Exception that it threw, if any.
template <class Exception, class F>
[[gnu::noinline]] std::optional<Exception> caught(F&& body) {
  try {
    body();
  } catch (Exception& thrown) {
    return std::move(thrown);
  }
  return std::nullopt;
}

}  // namespace fuelsh
