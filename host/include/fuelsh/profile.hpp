// Where a run's fuel went. docs/profiling.md says what is counted where.
#pragma once

#include <fuelsh/outcome.hpp>
#include <vector>

namespace fuelsh {

// The fuel of `lines`, of `functions`, of `builtins` and of `stacks` each sums to the run's.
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
  enum class FrameKind : uint8_t { Script, Function, Line, Builtin, More };
  struct Stack {
    std::vector<std::string> frames;  // outermost first
    uint64_t fuel = 0;
    std::vector<FrameKind> kinds;  // one for each frame
  };

  std::string source;
  uint64_t fuel = 0;
  std::vector<Line> lines;  // in order
  std::vector<int> never_ran;
  std::vector<Callee> functions;  // the costliest first; "(script)" is what ran outside any
  std::vector<Callee> builtins;   // utilities and host commands too; "(shell)" is what ran outside any
  std::vector<Stack> stacks;
  std::string name;  // the script's $0
  std::optional<Trap> trap;
};

// As `fuelsh profile` shows it: by default, with --json, and with --flamegraph.
FUELSH_EXPORT std::string annotated_source(const Profile& profile);
FUELSH_EXPORT std::string to_json(const Profile& profile);
FUELSH_EXPORT std::string flame_graph(const Profile& profile);

}  // namespace fuelsh
