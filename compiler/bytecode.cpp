#include "compiler/bytecode.h"

#include <algorithm>

#include "runtime/base/format.h"

namespace fuelsh {
namespace {

struct ChunkRange {
  const Bytecode::Chunk& chunk;
  size_t end;
};

bool source_in_range(const Bytecode& program, const Bytecode::Chunk& chunk, Source source) {
  switch (source.kind()) {
    case Source::kRegister: return source.index() < chunk.registers;
    case Source::kConstant: return source.index() < program.constants.size();
    case Source::kVariable: return source.index() < program.names.size();
    case Source::kArgument: return source.index() > 0;
  }
  return false;
}

bool operand_in_range(const Bytecode& program, const ChunkRange& range, size_t pc, size_t which) {
  const Instruction& instruction = program.code[pc];
  const int32_t value = instruction.operand(which);
  const auto index = static_cast<size_t>(value);
  switch (info(instruction.op).operands[which]) {
    case OperandKind::None: return value == 0;
    case OperandKind::Reg: return index < range.chunk.registers;
    case OperandKind::Int: return index < range.chunk.integers;
    case OperandKind::Source: return source_in_range(program, range.chunk, {value});
    case OperandKind::Name: return index < program.names.size();
    case OperandKind::Names: return index + static_cast<size_t>(instruction.c) <= program.names.size();
    case OperandKind::Label: return pc + index >= range.chunk.entry && pc + index < range.end;
    case OperandKind::Chunk: return index > 0 && index < program.chunks.size();
    case OperandKind::Function: return index < program.functions.size();
    case OperandKind::Number:
    case OperandKind::Letter: return true;
  }
  return false;
}

}  // namespace

const Bytecode::Site* Bytecode::site_at(size_t pc) const {
  const auto after = std::ranges::upper_bound(sites, pc, {}, &Site::pc);
  return after == sites.begin() ? nullptr : &after[-1];
}

const Bytecode::Recovery* Bytecode::recovery_at(size_t pc) const {
  const auto range = std::ranges::upper_bound(recoveries, pc, {}, &Recovery::end);
  return range != recoveries.end() && range->begin <= pc ? &*range : nullptr;
}

String verify(const Bytecode& program) {
  for (size_t index = 0; index < program.chunks.size(); ++index) {
    const bool last = index + 1 == program.chunks.size();
    const ChunkRange range{program.chunks[index], last ? program.code.size() - 1 : program.chunks[index + 1].entry};
    if (range.end <= range.chunk.entry || range.end >= program.code.size())
      return formatted("chunk {} has no code", index);
    if (const Op op = program.code[range.end - 1].op; op != Op::End && op != Op::Jump) {
      return formatted("chunk {} runs off its end", index);
    }
    for (size_t pc = range.chunk.entry; pc < range.end; ++pc) {
      if (static_cast<size_t>(program.code[pc].op) >= std::size(kOps)) return formatted("{}: no such opcode", pc);
      for (size_t which = 0; which < 3; ++which) {
        if (operand_in_range(program, range, pc, which)) continue;
        return formatted("{}: operand {} of {} is out of range", pc, "ABC"[which], info(program.code[pc].op).name);
      }
    }
  }
  return {};
}

}  // namespace fuelsh
