// The common case of each Guarded instruction. False sends it to op_NAME, having changed nothing.
#pragma once

#include "runtime/base/test_operators.h"
#include "vm/ops.h"

namespace fuelsh {

// The shortcuts that an instruction's fast case relies on.
constexpr unsigned shortcuts_of(Op op) {
  switch (op) {
    case Op::IntStore:
    case Op::PreIncrement:
    case Op::PostIncrement:
    case Op::Store:
    case Op::StoreElement:
    case Op::ForNext: return Cautions::kStores;
    case Op::Fixed:
    case Op::TestBinary: return Cautions::kCalls;
    case Op::JumpIfSame: return Cautions::kCases;
    default: return Cautions::kNothing;
  }
}

// A scalar variable that an assignment merely stores to, or null.
[[gnu::always_inline]] inline Variable* plain_variable(Vm& vm, int32_t operand) {
  Variable* variable = vm.state.variables.owned(slot_in(operand));
  return variable != nullptr && !variable->has(Variable::kAssignHooks) ? variable : nullptr;
}

[[gnu::always_inline]] inline void end_assignment(Vm& vm, const Instruction& in) {
  if (in.has(mode::kEndsCommand)) vm.finish_command(0, LastArgument::Empty);
}

// Copies or takes a Source operand into `target`.
[[gnu::always_inline]] inline bool transfer(Vm& vm, Frame& frame, int32_t operand, Value& target) {
  if (const Source source{operand}; source.kind() == Source::kRegister) {
    target = std::move(frame.registers[source.index()]);
    return true;
  }
  const Value* value = vm.peek(frame, operand);
  if (value != nullptr) target = *value;
  return value != nullptr;
}

[[gnu::always_inline]] inline const Value* indexed_element(Vm& vm, Frame& frame, const Instruction& in) {
  const Value& array = vm.variable(slot_in(in.b)).value;
  const Value* key = vm.peek(frame, in.c);
  if (array.tag() != Value::kArray || key == nullptr || !key->is_integer()) return nullptr;
  return array.as<Array>().find_dense(key->integer());
}

[[gnu::always_inline]] inline bool both_integers(Vm& vm, Frame& frame, const Instruction& in, int64_t& left,
                                                 int64_t& right) {
  const Value* first = vm.peek(frame, in.b);
  const Value* second = vm.peek(frame, in.c);
  if (first == nullptr || second == nullptr || !first->is_integer() || !second->is_integer()) return false;
  left = first->integer();
  right = second->integer();
  return true;
}

[[gnu::always_inline]] inline bool fast_CheckStatus(Vm& vm, Frame& /*frame*/, const Instruction& /*in*/) {
  return vm.status() == 0;
}

[[gnu::always_inline]] inline bool fast_IntLoad(Vm& vm, Frame& frame, const Instruction& in) {
  const Value& value = vm.variable(slot_in(in.b)).value;
  frame.integers[in.a] = value.integer();
  return value.is_integer();
}

[[gnu::always_inline]] inline bool fast_IntLoadElement(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* element = indexed_element(vm, frame, in);
  if (element == nullptr || !element->is_integer()) return false;
  frame.integers[in.a] = element->integer();
  return true;
}

[[gnu::always_inline]] inline bool fast_IntStore(Vm& vm, Frame& frame, const Instruction& in) {
  Variable* variable = vm.state.variables.owned(slot_in(in.b));
  if (variable == nullptr || variable->has(Variable::kAssignHooks & ~Variable::kInteger)) return false;
  variable->value.set_integer(frame.integers[in.a]);
  end_assignment(vm, in);
  return true;
}

[[gnu::always_inline]] inline bool fast_PostIncrement(Vm& vm, Frame& frame, const Instruction& in) {
  Variable* variable = vm.state.variables.owned(slot_in(in.b));
  if (variable == nullptr || variable->has(Variable::kAssignHooks & ~Variable::kInteger) ||
      !variable->value.is_integer())
    return false;
  frame.integers[in.a] = variable->value.integer();
  variable->value.set_integer(wrapping_add(variable->value.integer(), in.c));
  return true;
}

[[gnu::always_inline]] inline bool fast_PreIncrement(Vm& vm, Frame& frame, const Instruction& in) {
  if (!fast_PostIncrement(vm, frame, in)) return false;
  frame.integers[in.a] = wrapping_add(frame.integers[in.a], in.c);
  return true;
}

[[gnu::always_inline]] inline bool fast_Divide(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  if (frame.integers[in.c] <= 0) return false;
  frame.integers[in.a] = frame.integers[in.b] / frame.integers[in.c];
  return true;
}

[[gnu::always_inline]] inline bool fast_Remainder(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  if (frame.integers[in.c] <= 0) return false;
  frame.integers[in.a] = frame.integers[in.b] % frame.integers[in.c];
  return true;
}

[[gnu::always_inline]] inline bool fast_Move(Vm& vm, Frame& frame, const Instruction& in) {
  return transfer(vm, frame, in.b, frame.registers[in.a]);
}

[[gnu::always_inline]] inline bool fast_LoadElement(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* element = indexed_element(vm, frame, in);
  if (element != nullptr) frame.registers[in.a] = *element;
  return element != nullptr;
}

[[gnu::always_inline]] inline bool fast_Push(Vm& vm, Frame& frame, const Instruction& in) {
  Value value;
  if (!frame.fields.has_room() || !transfer(vm, frame, in.b, value)) return false;
  frame.fields.push(std::move(value));
  return true;
}

[[gnu::always_inline]] inline bool fast_PushInt(Vm& vm, Frame& frame, const Instruction& in) {
  if (!frame.fields.has_room() || !has_default_separators(vm)) return false;
  frame.fields.push(Value::of(frame.integers[in.a]));
  return true;
}

[[gnu::always_inline]] inline bool fast_Store(Vm& vm, Frame& frame, const Instruction& in) {
  Variable* variable = plain_variable(vm, in.b);
  if (variable == nullptr || in.has(mode::kAppend) || !transfer(vm, frame, in.c, variable->value)) return false;
  end_assignment(vm, in);
  return true;
}

[[gnu::always_inline]] inline bool fast_StoreElement(Vm& vm, Frame& frame, const Instruction& in) {
  Variable* variable = vm.state.variables.owned(slot_in(in.b));
  const Value& key = frame.registers[in.a];
  if (variable == nullptr || (variable->flags & Variable::kAssignHooks) != Variable::kIndexed ||
      in.has(mode::kAppend) || variable->value.is_unset() || !key.is_integer() ||
      !variable->value.as<Array>().unique()) {
    return false;
  }
  Value* element = variable->value.as<Array>().overwritable(key.integer());
  if (element == nullptr || !transfer(vm, frame, in.c, *element)) return false;
  end_assignment(vm, in);
  return true;
}

[[gnu::always_inline]] inline bool fast_Fixed(Vm& vm, Frame& /*frame*/, const Instruction& in) {
  vm.finish_command(in.c >> 1, static_cast<LastArgument>(static_cast<int>(LastArgument::Colon) + in.c));
  return true;
}

[[gnu::always_inline]] inline bool fast_TestBinary(Vm& vm, Frame& frame, const Instruction& in) {
  const auto test = static_cast<BinaryTest>(in.mode());
  int64_t left = 0;
  int64_t right = 0;
  if (!is_numeric(test) || !both_integers(vm, frame, in, left, right)) return false;
  if (in.a != 0 && ((in.a & kSpelledTest) != 0 || !has_default_separators(vm))) return false;
  vm.finish_command(compare_numbers(test, left, right) ? 0 : 1, LastArgument::Bracket);
  return true;
}

[[gnu::always_inline]] inline bool fast_CondBinary(Vm& vm, Frame& frame, const Instruction& in) {
  const auto test = static_cast<BinaryTest>(in.mode() & mode::kWhichTest);
  int64_t left = 0;
  int64_t right = 0;
  if (!is_numeric(test) || !both_integers(vm, frame, in, left, right)) return false;
  frame.integers[in.a] = compare_numbers(test, left, right) != in.has(mode::kNegated);
  return true;
}

// A GuardedBranch has three answers.
enum class Turn : uint8_t { Next, Jump, Unsure };

[[gnu::always_inline]] inline Turn fast_ForNext(Vm& vm, Frame& frame, const Instruction& in) {
  const std::span<const Value> items = frame.registers[in.a].as<Array>().items();
  Value& counter = frame.registers[in.a + 1];
  const auto index = static_cast<size_t>(counter.integer());
  Variable* variable = plain_variable(vm, in.b);
  if (index >= items.size() || variable == nullptr) return Turn::Unsure;
  variable->value = items[index];
  counter.set_integer(counter.integer() + 1);
  return Turn::Jump;
}

[[gnu::always_inline]] inline Turn fast_JumpIfSame(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  const Value& subject = frame.registers[in.a];
  const Value& text = frame.unit.constants[Source{in.b}.index()];
  // The subject is never an integer, and a long string is never equal to a short one.
  if (text.tag() > Value::kInlineCapacity) return Turn::Unsure;
  return subject.identical(text) ? Turn::Jump : Turn::Next;
}

[[gnu::always_inline]] inline Turn fast_Hole(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* value = vm.peek(frame, in.b);
  if (value == nullptr || !value->is_integer() || in.has(mode::kNoSign)) return Turn::Unsure;
  frame.integers[in.a] = value->integer();
  return Turn::Next;
}

[[gnu::always_inline]] inline Turn fast_JumpIfAssoc(Vm& vm, Frame& /*frame*/, const Instruction& in) {
  const Variable& variable = vm.variable(slot_in(in.b));
  if (variable.has(Variable::kNameRef)) return Turn::Unsure;
  return variable.has(Variable::kAssociative) ? Turn::Jump : Turn::Next;
}

}  // namespace fuelsh
