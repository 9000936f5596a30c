// Analyses, results and profiles, as JSON or text.
#include <fuelsh/fuelsh.hpp>

#include "host/c/handles.h"

using namespace fuelsh;
using namespace fuelsh::c;

fuelsh_bytes* fuelsh_analyze(const char* script, size_t size, const fuelsh_options* options) {
  return guarded(
      [&] { return give<fuelsh_bytes>(to_json(analyze(bytes_in(script, size), sandbox_options(options).limits))); });
}

fuelsh_bytes* fuelsh_disassemble(const char* script, size_t size, const fuelsh_options* options) {
  return guarded(
      [&] { return give<fuelsh_bytes>(disassemble(bytes_in(script, size), sandbox_options(options).limits)); });
}

fuelsh_bytes* fuelsh_outcome_json(const fuelsh_outcome* outcome) {
  return guarded([&] { return give<fuelsh_bytes>(to_json(from(outcome))); });
}

fuelsh_bytes* fuelsh_outcome_profile(const fuelsh_outcome* outcome, int format) {
  return guarded([&] {
    constexpr std::string (*kFormats[])(const Profile&) = {annotated_source, to_json, flame_graph, to_lcov};
    const auto show = kFormats[checked_choice(format, FUELSH_PROFILE_LCOV, "format of profile")];
    if (!from(outcome).profile) throw Error("the run was not profiled: set FUELSH_RUN_PROFILE");
    return give<fuelsh_bytes>(show(*from(outcome).profile));
  });
}
