// Where a run's fuel went.
#pragma once

#include <fuelsh/common.hpp>
#include <vector>

namespace fuelsh {

// The fuel of `lines`, of `functions` and of `stacks` each sums to the run's.
struct Profile {
  struct Line {
    int line = 0;  // 0 for what belongs to none, such as compiling
    uint64_t fuel = 0;
    uint64_t hits = 0;
  };
  struct Callee {
    std::string name;
    uint64_t fuel = 0;        // its own
    uint64_t total_fuel = 0;  // with what it called
    uint64_t calls = 0;
  };
  struct Stack {
    std::vector<std::string> frames;  // outermost first
    uint64_t fuel = 0;
  };

  std::string source;
  uint64_t fuel = 0;
  std::vector<Line> lines;
  std::vector<int> never_ran;
  std::vector<Callee> functions;
  std::vector<Callee> builtins;  // utilities too
  std::vector<Stack> stacks;
};

// As `fuelsh profile` shows it: by default, with --json, and with --flamegraph.
FUELSH_EXPORT std::string annotated_source(const Profile& profile);
FUELSH_EXPORT std::string to_json(const Profile& profile);
FUELSH_EXPORT std::string flame_graph(const Profile& profile);

}  // namespace fuelsh
