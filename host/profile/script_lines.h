// The text of a profiled script: which compiled code is its own, and which of its lines hold commands.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/bytecode.h"

namespace fuelsh {

// Whether the instruction begins something that counts as a line's running. Defining a function does not.
inline bool begins_command(const Instruction& instruction) {
  return instruction.has(Instruction::kStartsCommand) || instruction.op == Op::ForNext || instruction.op == Op::Select;
}

class ScriptLines {
 public:
  explicit ScriptLines(std::string_view script);

  const std::string& source() const { return source_; }
  // Without its newline.
  std::string_view text_of(int line) const;
  // Whether this is the script or, where it had to be compiled a line at a time, the part after so many lines.
  bool owns(const BytecodePointer& program, int line_base);
  // Notes the commands of a program that it owns.
  void add_commands(const Bytecode& program, int line_base);
  // In order. Of text that was never compiled, they are the lines that are neither blank nor comments.
  std::vector<int> command_lines() const;

 private:
  std::string source_;
  std::vector<uint32_t> starts_;  // of each line
  std::set<int> commands_;
  size_t compiled_bytes_ = 0;
  BytecodePointer last_owned_;
  int last_owned_base_ = 0;
};

}  // namespace fuelsh
