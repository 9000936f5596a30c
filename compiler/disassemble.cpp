// A listing of blocks, their fuel, their instructions and the source beside them. It knows kinds of operand and styles
// of instruction, and of particular opcodes only End and Line.
#include "compiler/bytecode.h"
#include "frontend/excerpt.h"
#include "runtime/base/escapes.h"
#include "runtime/base/format.h"
#include "runtime/base/text.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

constexpr size_t kSourceColumn = 44;
constexpr size_t kMostSourceShown = 100;

enum class Style : uint8_t { Inline, Guarded, GuardedBranch, Outline, Branch };

constexpr Style kStyles[] = {
#define OP(name, style, ...) Style::style,
#include "compiler/opcodes.def"
};

Style style_of(Op op) { return kStyles[static_cast<size_t>(op)]; }

void describe_source(const Bytecode& program, Source source, String& out) {
  switch (source.kind()) {
    case Source::kRegister: return append_format(out, "r{}", source.index());
    case Source::kConstant: return quote_double(program.text(program.constants[source.index()]), out);
    case Source::kVariable: return append_format(out, "${}", program.text(program.names[source.index()]));
    case Source::kArgument: return append_format(out, "${}", source.index());
  }
}

void describe_operand(const Bytecode& program, size_t pc, OperandKind kind, int32_t value, String& out) {
  switch (kind) {
    case OperandKind::None: return;
    case OperandKind::Reg: return append_format(out, "r{}", value);
    case OperandKind::Int: return append_format(out, "i{}", value);
    case OperandKind::Source: return describe_source(program, {value}, out);
    case OperandKind::Name:
    case OperandKind::Names: return quote_when_needed(program.text(program.names[static_cast<size_t>(value)]), out);
    case OperandKind::Label: return append_format(out, "@{}", static_cast<int64_t>(pc) + value);
    case OperandKind::Chunk: return append_format(out, "chunk{}", value);
    case OperandKind::Function:
      return append_format(out, "chunk{}", program.functions[static_cast<size_t>(value)].chunk);
    case OperandKind::Number: return append_format(out, "{}", value);
    case OperandKind::Letter: return append_format(out, "'{}'", static_cast<char>(value));
  }
}

void describe_instruction(const Bytecode& program, size_t pc, String& out) {
  const Instruction& instruction = program.code[pc];
  append_format(out, "{:5}  {}", pc, info(instruction.op).name);
  if (instruction.mode() != 0) append_format(out, ".{}", instruction.mode());
  for (size_t which = 0; which < 3; ++which) {
    const OperandKind kind = info(instruction.op).operands[which];
    if (kind != OperandKind::None) describe_operand(program, pc, kind, instruction.operand(which), out += ' ');
  }
}

// A block starts where control can arrive, and after each jump.
Vector<uint8_t> find_block_starts(const Bytecode& program) {
  Vector<uint8_t> starts(program.code.size());
  for (const Bytecode::Chunk& chunk : program.chunks) starts[chunk.entry] = 1;
  for (size_t pc = 0; pc + 1 < program.code.size(); ++pc) {
    const Instruction& instruction = program.code[pc];
    if (instruction.op == Op::End) starts[pc + 1] = 1;
    for (size_t which = 0; which < 3; ++which) {
      if (info(instruction.op).operands[which] != OperandKind::Label) continue;
      starts[static_cast<size_t>(static_cast<int64_t>(pc) + instruction.operand(which))] = 1;
      if (style_of(instruction.op) != Style::Outline) starts[pc + 1] = 1;  // those only note where to go later
    }
  }
  starts.back() = 1;
  return starts;
}

void describe_block(const Bytecode& program, size_t first, const Vector<uint8_t>& starts, String& out) {
  size_t end = first + 1;
  while (starts[end] == 0) ++end;
  append_format(out, "  block, fuel {}\n", fuel_between(program.code[first], program.code[end]));
}

Vector<std::string_view> trimmed_lines(std::string_view source) {
  Vector<std::string_view> lines;
  for (size_t start = 0, end = 0; end != kNowhere; start = end + 1) {
    end = source.find('\n', start);
    lines.push_back(trim_space(source.substr(start, end - start)));
  }
  return lines;
}

// From 1, or 0 for none. A Line's own site starts at the comments and blank lines before its command.
size_t line_at(const Bytecode& program, size_t pc) {
  const Bytecode::Site* site = program.site_at(program.code[pc].op == Op::Line ? pc + 1 : pc);
  return site != nullptr ? static_cast<size_t>(std::max(site->line, 0)) : 0;
}

}  // namespace

String disassemble(const Bytecode& program) {
  const Vector<uint8_t> starts = find_block_starts(program);
  const Vector<std::string_view> lines = trimmed_lines(program.source);
  String out;
  size_t chunk = 0;
  size_t line_shown = 0;
  for (size_t pc = 0; pc + 1 < program.code.size(); ++pc) {
    if (chunk < program.chunks.size() && program.chunks[chunk].entry == pc) {
      append_format(out, "chunk{}:\n", chunk++);
      line_shown = 0;
    }
    if (starts[pc] != 0) describe_block(program, pc, starts, out);
    const size_t start = out.size();
    describe_instruction(program, pc, out);
    if (const size_t line = line_at(program, pc); line != std::exchange(line_shown, line) && line - 1 < lines.size()) {
      const size_t width = count_characters(std::string_view(out).substr(start));
      append_format(out.append(kSourceColumn - std::min(width, kSourceColumn - 2), ' '), "{:3} | ", line);
      append_excerpt(lines[line - 1], kMostSourceShown, out);
    }
    out += '\n';
  }
  return out;
}

}  // namespace fuelsh
