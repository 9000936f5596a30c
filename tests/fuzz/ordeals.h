// Hard ways to run a script. Each gives what went wrong, or nothing. The unit tests put the spec cases through a sample
// of them, and `./dev soak` through as many as time allows.
#pragma once

#include <fuelsh/fuelsh.hpp>
#include <string>
#include <vector>

#include "tests/spec/spec_case.h"

namespace fuelsh::fuzz {

struct Resource {
  const char* name;
  uint64_t Limits::* limit;
  uint64_t Outcome::* used;
};
inline constexpr Resource kFuel{"fuel", &Limits::fuel, &Outcome::fuel};
inline constexpr Resource kMemory{"memory", &Limits::memory, &Outcome::peak_memory};

// With all that it needs. The outcome is for choosing the amounts to starve it with.
std::string run_whole(const std::string& script, Outcome& outcome);

// With less of a resource than it needs. It must trap, leave the sandbox usable and leak nothing.
std::string starve(const std::string& script, const Resource& resource, uint64_t amount);

// The fuel used at each charge, which is where a run can pause or run out.
std::vector<uint64_t> charge_points(const std::string& script);

// With only `room` more bytes, from the point where it has used this much fuel. A limit given at the start can stop
// only the allocations that set a new peak, and this can stop any.
std::string squeeze(const std::string& script, uint64_t point, size_t room);

// With a switch of tasks at every charge, and from the point `first` a move to another thread too, `moves` times.
// The moves must change nothing, and the switches nothing that real bash confirms.
std::string stress(const spec::Case& each, uint64_t first, size_t moves, Outcome& outcome);

// With this many pipelines of three stages paused at once. Each must go on when it is stepped again, and they must take
// so few mappings that 100,000 would fit in the 65,530 that Linux gives a process.
std::string crowd(size_t count);

}  // namespace fuelsh::fuzz
