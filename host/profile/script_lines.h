// The text of a profiled script: which compiled code is its own, and which of its lines hold commands.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "vm/code_profiler.h"

namespace fuelsh {

class ScriptLines {
 public:
  explicit ScriptLines(std::string_view script);

  const std::string& source() const { return source_; }
  // Without its newline.
  std::string_view text_of(int line) const;
  // Whether this is the script or, where it was compiled in parts, the part or the function after so many lines.
  bool owns(const Bytecode& program, int line_base) const;
  // Notes the commands of a program that it owns.
  void add_commands(const Bytecode& program, int line_base);
  // In order. Of text that was never compiled, they are the lines that are neither blank nor comments.
  std::vector<int> command_lines() const;

 private:
  void add_lines_of(const Bytecode& program, int line_base);

  std::string source_;
  std::vector<uint32_t> starts_;  // of each line
  std::set<int> commands_;
  size_t compiled_bytes_ = 0;
};

}  // namespace fuelsh
