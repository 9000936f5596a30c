// The plain-text cases of spec_cases/.
#pragma once

#include <fuelsh/sandbox.hpp>
#include <string>
#include <vector>

namespace fuelsh::spec {

struct Case {
  std::string file;
  std::string name;
  std::string script;
  std::string expected;
  int status = 0;
  std::string skip;        // why fuelsh does not pass it
  bool only_ours = false;  // real bash would answer differently, or never
  std::vector<std::string> options;

  SandboxOptions sandbox(const Limits& limits = {}) const;
};

// Every case in a file, or in the *.cases files under a folder. Throws on a malformed file.
std::vector<Case> read_cases(const std::string& path);

}  // namespace fuelsh::spec
