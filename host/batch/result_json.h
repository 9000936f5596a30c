// Outcomes as JSON.
#pragma once

#include <fuelsh/outcome.hpp>

namespace fuelsh {

// The members of a result after its id, without the braces.
void append_outcome(std::string& out, const Outcome& outcome, bool with_output);

struct ShownOutput {
  std::string_view out;
  std::string_view err;
};

// The same, with this in place of the outcome's own output.
void append_outcome(std::string& out, const Outcome& outcome, std::optional<ShownOutput> shown);

}  // namespace fuelsh
