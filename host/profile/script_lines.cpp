#include "host/profile/script_lines.h"

#include <algorithm>

#include "compiler/compile.h"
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
bool ScriptLines::owns(const Bytecode& program, int line_base) const {
  if (line_base < 0 || line_base >= std::ssize(starts_)) return false;
  const std::string_view rest = std::string_view(source_).substr(starts_[static_cast<size_t>(line_base)]);
  const std::string_view text = program.source;
  const bool one_part = program.grammar == Grammar::FirstLines;
  if (!one_part && program.grammar != Grammar::Script) return false;
  if (one_part && text.ends_with('\n') ? rest.starts_with(text) : rest == text) return true;
  return program.lone_definition && rest.substr(0, text_of(line_base + 1).size() + text.size()).find(text) != kNowhere;
}

void ScriptLines::add_lines_of(const Bytecode& program, int line_base) {
  for (size_t pc = 0; pc < program.code.size(); ++pc) {
    if (begins_command(program.code[pc])) commands_.insert(line_base + program.site_at(pc)->line);
  }
  // A function that is compiled when first called may never be.
  for (const Bytecode::Function& function : program.functions) {
    if (!function.is_deferred()) continue;
    const Unmetered unmetered;
    const ParseState state{.extglob = program.extglob, .posix = program.posix, .max_nesting = program.max_nesting};
    const BytecodePointer body = compile(program.text(function.definition), Grammar::Script, state, INT32_MAX);
    if (body->lone_definition) add_lines_of(*body, line_base + function.line - body->functions[0].line);
  }
}

void ScriptLines::add_commands(const Bytecode& program, int line_base) {
  if (starts_[static_cast<size_t>(line_base)] + program.source.size() <= compiled_bytes_ && line_base == 0) return;
  add_lines_of(program, line_base);
  size_t understood = program.source.size();
  for (size_t pc = 0; pc < program.code.size(); ++pc) {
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
