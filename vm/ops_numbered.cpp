// $((_$i)) and $((_$i = x)), at the price of splicing and reading their text (numbered_names.h).
#include "vm/arithmetic.h"

namespace fuelsh {
namespace {

const Value& stem_of(const Frame& frame, const Instruction& in) { return frame.unit.constants[Source{in.b}.index()]; }

[[gnu::noinline]] void evaluate_joined(Vm& vm, Frame& frame, const Instruction& in) {
  const Value suffix = vm.get(frame, in.c);
  if (vm.flow != Flow::None) return;
  Value text = stem_of(frame, in);
  text.append(suffix);
  const Value name = text.tag() <= Value::kInlineCapacity ? text : Value();
  text.append(String(in.mode(), ' '));
  frame.integers[in.a] = vm.evaluate(text).value_or(0);
  if (suffix.is_integer() && !name.is_empty_text())
    vm.loader.numbered_names.note(stem_of(frame, in), suffix.integer(), name, vm.names);
}

// The compiler has seen to it that the name is short.
[[gnu::noinline]] NumberedNames::Entry make_numbered(Vm& vm, const Value& stem, int64_t number) {
  Value name = stem;
  name.append(Value::of(number));
  const Slot slot = vm.slot_of(trim_space(name.view()));
  vm.loader.numbered_names.note(stem, number, name, vm.names);
  return {slot, name.tag()};
}

}  // namespace

void op_EvaluateJoined(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* suffix = vm.peek(frame, in.c);
  if (suffix == nullptr || !suffix->is_integer()) return evaluate_joined(vm, frame, in);
  const auto [slot, length] = vm.loader.numbered_names.find(stem_of(frame, in), suffix->integer());
  // Joining text that is not short has a price of its own.
  if (length == 0 || length + in.mode() > Value::kInlineCapacity || slot >= vm.state.variables.size() ||
      !vm.variable(slot).value.is_integer()) {
    return evaluate_joined(vm, frame, in);
  }
  frame.integers[in.a] = vm.variable(slot).value.integer();
  pay_for_evaluating(length + in.mode());
}

void op_StoreJoined(Vm& vm, Frame& frame, const Instruction& in) {
  const int64_t number = frame.integers[in.c];
  NumberedNames::Entry name = vm.loader.numbered_names.find(stem_of(frame, in), number);
  if (name.length == 0 || name.slot >= vm.state.variables.size()) name = make_numbered(vm, stem_of(frame, in), number);
  if (name.length + in.mode() > Value::kInlineCapacity) owe_for_adding(nullptr, {}, in.mode());
  pay_for_evaluating(name.length + in.mode());
  store_number(vm, name.slot, frame.integers[in.a]);
}

}  // namespace fuelsh
