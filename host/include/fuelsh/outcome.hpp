// What a run comes to.
#pragma once

#include <fuelsh/common.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace fuelsh {

struct Profile;

// A function, a sourced file or a child shell that is running.
struct StackFrame {
  std::string function;
  int line = 0;      // of the call
  std::string file;  // that holds that line; empty for the run's own script, unless it is `from_file`
};

struct Trap {
  std::string kind;
  int line = 0;
  std::string message;
  std::vector<StackFrame> stack;  // innermost first
  std::string file;               // as in a StackFrame
};

// Something real that the script asked for and fuelsh lacks.
struct Gap {
  int line = 0;
  std::string command;
  std::string what;
};

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
  uint64_t fuel = 0;
  uint64_t peak_memory = 0;
  std::optional<Trap> trap;
  std::vector<Gap> unsupported;
  int orphans = 0;                         // background jobs that were ended with the script
  bool exited = false;                     // by `exit` or a fatal error, rather than at its end
  std::shared_ptr<const Profile> profile;  // with RunOptions::profile
  uint64_t dropped = 0;                    // bytes of output that truncation left out
  int jobs = 0;                            // a session's background tasks that go on in its next turn
};

// For a language model: the output, and then the status, the trap and what was unsupported. It is valid UTF-8.
FUELSH_EXPORT std::string to_text(const Outcome& outcome);

}  // namespace fuelsh
