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
    case Op::Character:
    case Op::Store:
    case Op::StoreElement:
    case Op::ForNext: return Cautions::kStores;
    case Op::Fixed:
    case Op::Steer:
    case Op::TestUnary:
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

// A register gives its value up once it has been read.
[[gnu::always_inline]] inline void release(Frame& frame, int32_t operand) {
  if (const Source source{operand}; source.kind() == Source::kRegister) frame.registers[source.index()].clear();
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

[[gnu::always_inline]] inline bool fast_LoopEnter(Vm& vm, Frame& /*frame*/, const Instruction& in) {
  if (vm.undo.is_full()) return false;
  enter_loop(vm, in);
  return true;
}

[[gnu::always_inline]] inline bool fast_LoopLeave(Vm& vm, Frame& /*frame*/, const Instruction& /*in*/) {
  if (vm.undo.back().kind != Undo::kLoop) return false;
  vm.undo.pop_back();
  --vm.state.loop_depth;
  return true;
}

[[gnu::always_inline]] inline bool fast_CaseSubject(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* subject = vm.peek(frame, in.b);
  return subject != nullptr && !subject->is_integer() && transfer(vm, frame, in.b, frame.registers[in.a]);
}

[[gnu::always_inline]] inline bool fast_Append(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* added = vm.peek(frame, in.b);
  return added != nullptr && frame.registers[in.a].append_short(*added);
}

[[gnu::always_inline]] inline bool fast_LoadRaw(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* value = vm.peek(frame, in.b);
  if (value != nullptr) frame.registers[in.a] = *value;
  return value != nullptr;
}

[[gnu::always_inline]] inline bool fast_LoadSpecial(Vm& vm, Frame& frame, const Instruction& in) {
  if (in.b != '#' && in.b != '?') return false;
  frame.registers[in.a].set_integer(in.b == '?' ? vm.status() : std::ssize(vm.state.arguments.items));
  return true;
}

[[gnu::always_inline]] inline bool fast_LoadAll(Vm& vm, Frame& frame, const Instruction& in) {
  const Value& array = vm.variable(slot_in(in.b)).value;
  if (array.tag() != Value::kArray || (!in.has(mode::kCount) && in.c == '*')) return false;
  if (in.has(mode::kCount)) frame.registers[in.a].set_integer(static_cast<int64_t>(array.as<Array>().size()));
  else frame.registers[in.a] = array;
  return true;
}

[[gnu::always_inline]] inline bool is_narrow_text(const Value& value) {
  return value.is_scalar() && !value.is_integer() && value.is_known_ascii();
}

[[gnu::always_inline]] inline bool fast_Length(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* text = vm.peek(frame, in.b);
  if (text == nullptr || !is_narrow_text(*text)) return false;
  const int64_t length = std::ssize(text->view());
  release(frame, in.b);
  frame.registers[in.a].set_integer(length);
  return true;
}

[[gnu::always_inline]] inline bool fast_Slice(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  Value& subject = frame.registers[in.a];
  const auto offset = static_cast<uint64_t>(frame.integers[in.b]);
  if (!is_narrow_text(subject) || offset >= subject.view().size()) return false;
  const std::string_view rest = subject.view().substr(static_cast<size_t>(offset));
  if (in.has(mode::kOneLong)) {
    subject = Value({rest.data(), 1});
    return true;
  }
  const auto length = static_cast<uint64_t>(frame.integers[in.c]);
  if (!in.has(mode::kHasLength) || length > Value::kInlineCapacity) return false;
  subject = Value(rest.substr(0, static_cast<size_t>(length)));
  return true;
}

[[gnu::always_inline]] inline bool fast_Character(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* subject = vm.peek(frame, in.b);
  const Value& index = vm.variable(slot_in(in.c)).value;
  if (subject == nullptr || !is_narrow_text(*subject) || !index.is_integer()) return false;
  const std::string_view text = subject->view();
  const int64_t offset = index.integer();
  if (static_cast<uint64_t>(offset) >= text.size()) return false;
  if (in.has(mode::kThenNext)) {
    Variable* counter = vm.state.variables.owned(slot_in(in.c));
    if (counter == nullptr || counter->has(Variable::kAssignHooks & ~Variable::kInteger)) return false;
    counter->value.set_integer(offset + 1);
  }
  frame.registers[in.a] = Value({text.data() + offset, 1});
  return true;
}

[[gnu::always_inline]] inline bool fast_PushSplit(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* value = vm.peek(frame, in.b);
  if (value == nullptr || !value->is_integer() || !frame.fields.has_room() || !has_default_separators(vm)) return false;
  frame.fields.push_in_room(*value);
  return true;
}

[[gnu::always_inline]] inline bool fast_MarkFields(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  frame.integers[in.a] = static_cast<int64_t>(frame.fields.size());
  return true;
}

[[gnu::always_inline]] inline bool fast_BeginBare(Vm& vm, Frame& /*frame*/, const Instruction& /*in*/) {
  vm.substitution_status = 0;
  return true;
}

[[gnu::always_inline]] inline bool fast_EndBare(Vm& vm, Frame& /*frame*/, const Instruction& /*in*/) {
  vm.finish_command(vm.substitution_status, LastArgument::Empty);
  return true;
}

[[gnu::always_inline]] inline bool fast_LoadElement(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* element = indexed_element(vm, frame, in);
  if (element != nullptr) frame.registers[in.a] = *element;
  return element != nullptr;
}

[[gnu::always_inline]] inline bool fast_Push(Vm& vm, Frame& frame, const Instruction& in) {
  if (!frame.fields.has_room()) return false;
  if (const Source source{in.b}; source.kind() == Source::kRegister) {
    frame.fields.push_in_room(std::move(frame.registers[source.index()]));
    return true;
  }
  const Value* value = vm.peek(frame, in.b);
  if (value != nullptr) frame.fields.push_in_room(*value);
  return value != nullptr;
}

[[gnu::always_inline]] inline bool fast_PushInt(Vm& vm, Frame& frame, const Instruction& in) {
  if (!frame.fields.has_room() || !has_default_separators(vm)) return false;
  frame.fields.push_in_room(Value::of(frame.integers[in.a]));
  return true;
}

// x+=y on short text, and any assignment of a number under `declare -i`.
[[gnu::always_inline]] inline bool store_combined(Vm& vm, Frame& frame, const Instruction& in, Variable& variable) {
  const Value* given = vm.peek(frame, in.c);
  if (given == nullptr) return false;
  const uint32_t hooks = variable.flags & Variable::kAssignHooks;
  if (hooks == 0) return variable.value.append_short(*given);
  if (hooks != Variable::kInteger || !given->is_integer() || (in.has(mode::kAppend) && !variable.value.is_integer()))
    return false;
  variable.value.set_integer(wrapping_add(in.has(mode::kAppend) ? variable.value.integer() : 0, given->integer()));
  return true;
}

[[gnu::always_inline]] inline bool fast_Store(Vm& vm, Frame& frame, const Instruction& in) {
  Variable* variable = vm.state.variables.owned(slot_in(in.b));
  if (variable == nullptr) return false;
  const bool plain = !variable->has(Variable::kAssignHooks) && !in.has(mode::kAppend);
  if (plain ? !transfer(vm, frame, in.c, variable->value) : !store_combined(vm, frame, in, *variable)) return false;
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

[[gnu::always_inline]] inline bool fast_Trace(Vm& vm, Frame& /*frame*/, const Instruction& /*in*/) {
  return !vm.tracing();
}

[[gnu::always_inline]] inline bool fast_ScopeBegin(Vm& vm, Frame& /*frame*/, const Instruction& in) {
  if (vm.undo.is_full()) return false;
  begin_scope(vm, in);
  return true;
}

// Only `:` with one argument, as in `: $((x = 1))`.
[[gnu::always_inline]] inline bool fast_Steer(Vm& vm, Frame& frame, const Instruction& in) {
  if (static_cast<Steering>(in.c) != Steering::Colon || frame.fields.size() != 2 || vm.reports_calls) return false;
  vm.scopes.begin_command(false);
  vm.state.last_argument = std::move(frame.fields.from(1)[0]);
  frame.fields.clear();
  vm.finish_command(0, LastArgument::Stored);
  return true;
}

// Whether it is -n or -z, and if so whether that holds.
[[gnu::always_inline]] inline bool test_emptiness(Vm& vm, Frame& frame, const Instruction& in, bool& holds) {
  const Value* operand = vm.peek(frame, in.b);
  if (operand == nullptr || (in.c != 'n' && in.c != 'z')) return false;
  holds = operand->is_empty_text() == (in.c == 'z');
  release(frame, in.b);
  return true;
}

[[gnu::always_inline]] inline bool fast_TestUnary(Vm& vm, Frame& frame, const Instruction& in) {
  bool holds = false;
  if (in.a != 0 || !test_emptiness(vm, frame, in, holds)) return false;
  vm.finish_command(holds ? 0 : 1, LastArgument::Bracket);
  return true;
}

[[gnu::always_inline]] inline bool fast_CondUnary(Vm& vm, Frame& frame, const Instruction& in) {
  bool holds = false;
  if (!test_emptiness(vm, frame, in, holds)) return false;
  frame.integers[in.a] = holds != in.has(mode::kNegated);
  return true;
}

[[gnu::always_inline]] inline bool fast_TestBinary(Vm& vm, Frame& frame, const Instruction& in) {
  const auto test = static_cast<BinaryTest>(in.mode());
  const Value* left = vm.peek(frame, in.b);
  const Value* right = vm.peek(frame, in.c);
  if (left == nullptr || right == nullptr) return false;
  const bool numbers = left->is_integer() && right->is_integer();
  if (in.a != 0 && (!numbers || (in.a & kSpelledTest) != 0 || !has_default_separators(vm))) return false;
  bool holds = false;
  if (is_numeric(test) && numbers) holds = compare_numbers(test, left->integer(), right->integer());
  else if (is_equality(test) && left->compares_by_bits(*right))
    holds = left->identical(*right) != (test == BinaryTest::Different);
  else return false;
  vm.finish_command(holds ? 0 : 1, LastArgument::Bracket);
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
  if (text.is_integer() && static_cast<uint64_t>(text.integer()) < 10) {
    const auto digit = static_cast<char>('0' + text.integer());
    return subject.identical(Value({&digit, 1})) ? Turn::Jump : Turn::Next;
  }
  if (text.tag() > Value::kInlineCapacity) return Turn::Unsure;
  return subject.identical(text) ? Turn::Jump : Turn::Next;
}

[[gnu::always_inline]] inline Turn fast_JumpIfSet(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  const Value& value = frame.registers[in.a];
  if (!value.is_scalar()) return Turn::Unsure;
  return in.has(mode::kColon) && value.is_empty_text() ? Turn::Next : Turn::Jump;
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
