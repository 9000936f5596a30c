// Where a run's fuel went. docs/profiling.md says what is counted where.
#pragma once

#include <fuelsh/outcome.hpp>
#include <map>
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
  // A file that was sourced or run as a script. Its fuel is also counted in the line of `lines` that led to it.
  struct File {
    std::string path;  // in the sandbox
    std::string source;
    std::vector<Line> lines;
    std::vector<int> never_ran;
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
  std::vector<File> files;  // in the order in which they first ran
};

// Which lines have run, summed over any number of profiles.
struct FUELSH_EXPORT Coverage {
  struct File {
    std::string source;
    std::map<int, uint64_t> hits;  // of each line that holds a command
  };

  // The profile's own script is left out unless it is given a path. Where two texts have one path, the later is kept
  // apart, with ~ and a hash after its path.
  void add(const Profile& profile, const std::string& own_path = {});
  // A tracefile, as genhtml reads it.
  std::string lcov() const;

  std::map<std::string, File> files;  // by path
};

// As `fuelsh profile` shows it: by default, with --json, and with --flamegraph.
FUELSH_EXPORT std::string annotated_source(const Profile& profile);
FUELSH_EXPORT std::string to_json(const Profile& profile);
FUELSH_EXPORT std::string flame_graph(const Profile& profile);
// The coverage of this one, with its own script under its name.
FUELSH_EXPORT std::string to_lcov(const Profile& profile);

}  // namespace fuelsh
