#include "vm/unit.h"

#include "compiler/compile.h"
#include "runtime/base/flatten.h"
#include "runtime/base/format.h"
#include "runtime/base/freezer.h"

namespace fuelsh {

FUELSH_FLATTEN Unit::Unit(BytecodePointer compiled, Names& names)
    : program(std::move(compiled)), program_memory(program->bytes), code(program->code) {
  constants.reserve(program->constants.size());
  {
    const Prepaid prepaid;  // by the price of reading the source
    for (const Bytecode::Span span : program->constants) {
      constants.push_back(Value::parsed(program->text(span)));
      constants.back().seal();
    }
  }
  slots.reserve(program->names.size());
  for (const Bytecode::Span span : program->names) {
    constexpr size_t kAhead = 6;
    if (names.is_large() && slots.size() + kAhead < program->names.size()) [[unlikely]]
      names.expect(program->text(program->names[slots.size() + kAhead]));
    slots.push_back(names.intern(program->text(span)));
    slot_end = std::max(slot_end, slots.back() + 1);
  }
  const auto link = [&](OperandKind kind, int32_t& operand) {
    if (kind == OperandKind::Name) {
      operand = static_cast<int32_t>(slots[static_cast<size_t>(operand)]);
    } else if (const Source source{operand}; kind == OperandKind::Source && source.kind() == Source::kVariable) {
      operand = Source::of(Source::kVariable, static_cast<int32_t>(slots[source.index()])).bits;
    }
  };
  for (Instruction& instruction : code) {
    const auto [b, c] = kWideOperands[static_cast<size_t>(instruction.op)];
    link(b, instruction.b);
    link(c, instruction.c);
  }
}

Value CommandPlace::text() const {
  if (site == nullptr) return {};
  const std::string_view source = unit->program->text(site->command);
  if (site->arithmetic) return Value(formatted("(({}))", source));
  return Value(site->command.extra ? String(source) : reprint_command(source));
}

void CompiledFunction::freeze_parts(Freezer& freezer) const {
  freezer.freeze(file);
  freezer.freeze(origin.file);
  if (!freezer.freeze(*unit)) return;
  unit->patterns = {};
  unit->bodies = {};
  for (const Value& constant : unit->constants) freezer.freeze(constant);
}

String CompiledFunction::print(std::string_view name) const {
  return reprint_function(name, unit->program->text(entry->definition));
}

}  // namespace fuelsh
