// What a run comes to.
#pragma once

#include <fuelsh/common.hpp>
#include <memory>
#include <optional>
#include <vector>

namespace fuelsh {

struct Profile;

// A function, or a sourced file, that is running.
struct StackFrame {
  std::string function;
  int line = 0;  // of the call
};

struct Trap {
  std::string kind;
  int line = 0;
  std::string message;
  std::vector<StackFrame> stack;  // innermost first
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
};

}  // namespace fuelsh
