// What the tests of paused runs share.
#pragma once

#include <catch2/catch.hpp>

#include "tests/support.h"

namespace fuelsh::test {

inline Outcome step_to_end(Run& run) {
  for (Step state; (state = run.step()) != Step::Done;) {
    REQUIRE(state != Step::OutOfFuel);
    if (state == Step::Waiting || state == Step::Sleeping) run.wait();
  }
  return run.outcome();
}

inline std::string text_of(const Run& run, std::string_view variable) {
  const std::optional<VariableValue> value = run.variable(variable);
  return value ? std::get<std::string>(*value) : "(unset)";
}

// A sandbox whose command `ask` waits for the test to answer.
struct Asking {
  explicit Asking(const SandboxOptions& options = {}) : sandbox(options) {
    sandbox.async_command("ask", [this](const Call& call) { calls.push_back(call); }, {.reads_input = false});
  }

  std::vector<Call> calls;
  Sandbox sandbox;
};

}  // namespace fuelsh::test
