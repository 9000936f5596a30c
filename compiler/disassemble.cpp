// Knows kinds of operand, never a particular opcode.
#include "compiler/bytecode.h"
#include "runtime/base/escapes.h"
#include "runtime/base/format.h"

namespace fuelsh {
namespace {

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

}  // namespace

String disassemble(const Bytecode& program) {
  String out;
  size_t chunk = 0;
  for (size_t pc = 0; pc < program.code.size(); ++pc) {
    if (chunk < program.chunks.size() && program.chunks[chunk].entry == pc) append_format(out, "chunk{}:\n", chunk++);
    const Instruction& instruction = program.code[pc];
    append_format(out, "{:5}  {}", pc, info(instruction.op).name);
    if (instruction.mode() != 0) append_format(out, ".{}", instruction.mode());
    for (size_t which = 0; which < 3; ++which) {
      const OperandKind kind = info(instruction.op).operands[which];
      if (kind != OperandKind::None) describe_operand(program, pc, kind, instruction.operand(which), out += ' ');
    }
    out += '\n';
  }
  return out;
}

}  // namespace fuelsh
