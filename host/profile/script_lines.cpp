#include "host/profile/script_lines.h"

#include <algorithm>

#include "runtime/base/text.h"

namespace fuelsh {

ScriptLines::ScriptLines(std::string_view script) : source_(script.substr(0, INT32_MAX)) {
  std::erase(source_, '\0');  // as the shell does before it compiles
  for (size_t start = 0; start < source_.size(); start = std::min(source_.find('\n', start), source_.size()) + 1)
    starts_.push_back(static_cast<uint32_t>(start));
}

std::string_view ScriptLines::text_of(int line) const {
  if (line < 1 || line > std::ssize(starts_)) return {};
  const std::string_view rest = std::string_view(source_).substr(starts_[static_cast<size_t>(line - 1)]);
  return rest.substr(0, rest.find('\n'));
}

// By text rather than by identity, so that the answer does not depend on what was cached.
bool ScriptLines::owns(const BytecodePointer& program, int line_base) {
  if (program == last_owned_ && line_base == last_owned_base_) return true;
  if (line_base < 0 || line_base >= std::ssize(starts_)) return false;
  const std::string_view rest = std::string_view(source_).substr(starts_[static_cast<size_t>(line_base)]);
  const std::string_view text = program->source;
  const bool one_part = program->grammar == Grammar::FirstLines;
  if (!one_part && program->grammar != Grammar::Script) return false;
  if (one_part && text.ends_with('\n') ? !rest.starts_with(text) : rest != text) return false;
  last_owned_ = program;
  last_owned_base_ = line_base;
  return true;
}

void ScriptLines::add_commands(const Bytecode& program, int line_base) {
  size_t understood = program.source.size();
  for (size_t pc = 0; pc < program.code.size(); ++pc) {
    if (begins_command(program.code[pc])) commands_.insert(line_base + program.site_at(pc)->line);
    // The last top-level command is the one with the error.
    if (program.has_syntax_error && program.code[pc].op == Op::Line)
      understood = static_cast<size_t>(program.code[pc].b);
  }
  compiled_bytes_ = std::max(compiled_bytes_, starts_[static_cast<size_t>(line_base)] + understood);
}

std::vector<int> ScriptLines::command_lines() const {
  const auto compiled = static_cast<int>(std::ranges::lower_bound(starts_, compiled_bytes_) - starts_.begin());
  std::vector<int> lines(commands_.begin(), commands_.upper_bound(compiled));
  for (int line = compiled + 1; line <= std::ssize(starts_); ++line) {
    const std::string_view text = trim_space(text_of(line));
    if (!text.empty() && !text.starts_with('#')) lines.push_back(line);
  }
  return lines;
}

}  // namespace fuelsh
