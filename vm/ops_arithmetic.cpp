#include <algorithm>
#include <bit>

#include "vm/arithmetic.h"
#include "vm/dash.h"

namespace fuelsh {
namespace {

void fail_operation(Vm& vm, const Frame& frame, std::string_view message) {
  const Bytecode& program = *frame.unit.program;
  const auto site =
      std::ranges::lower_bound(program.divisions, frame.unit.index_of(frame.pc), {}, &Bytecode::Division::pc);
  if (vm.is_dash()) return fail_dash_division(vm, program.text(site->expression), frame.integers + site->token);
  String expression(program.text(site->expression));
  std::ranges::replace(expression, '\0', '$');
  const size_t start = std::min(expression.find_first_not_of(" \t\n"), expression.size());
  vm.fail_arithmetic(
      formatted("{}: {} (error token is \"{}\")", expression.substr(start), message, expression.substr(site->token)));
}

int64_t power(int64_t base, int64_t exponent) {
  owe(std::bit_width(static_cast<uint64_t>(exponent)));
  int64_t result = 1;
  for (; exponent > 0; exponent >>= 1, base = wrapping_multiply(base, base)) {
    if ((exponent & 1) != 0) result = wrapping_multiply(result, base);
  }
  return result;
}

// A name's text is itself an expression: with x='1+2', $((x * 3)) is 9.
int64_t number_in(Vm& vm, Slot slot, const Value& value) {
  if (vm.flow != Flow::None) return 0;
  if (vm.is_dash()) return dash_number_in(vm, value);
  if (!value.is_unset()) return vm.evaluate(value).value_or(0);
  if (vm.option(ShellOption::NoUnset) && vm.variable(slot).value.is_unset())
    vm.fail_unset(vm.name_of(slot), "unbound variable");
  return 0;
}

[[gnu::noinline]] void evaluate_operand(Vm& vm, Frame& frame, const Instruction& in) {
  Value text = vm.take(frame, in.b);
  if (in.has(mode::kTraced) && vm.tracing()) vm.tracer.line(formatted("(( {} ))", text.str()));
  if (vm.flow == Flow::None) frame.integers[in.a] = vm.evaluate(text).value_or(0);
}

}  // namespace

int64_t load_number(Vm& vm, Slot slot) {
  const Value& value = vm.variable(slot).value;
  if (value.is_integer()) return value.integer();
  if (int64_t number = 0;
      vm.flow == Flow::None && value.to_integer(number) && !vm.variable(slot).has(Variable::kNameRef))
    return number;
  return number_in(vm, slot, vm.read(slot));
}

void store_number(Vm& vm, Slot slot, int64_t number) {
  if (vm.flow == Flow::None && !vm.assign(slot, Value::of(number))) vm.arithmetic_error();
}

void op_IntLoad(Vm& vm, Frame& frame, const Instruction& in) { frame.integers[in.a] = load_number(vm, slot_in(in.b)); }

bool accepts_key(Vm& vm, Frame& frame, const Instruction& in, const Value& key) {
  if (!in.has(mode::kKeyIsData) || key.is_integer() || op_JumpIfAssoc(vm, frame, in)) return true;
  const size_t bracket = key.view().find('[');
  if (bracket == kNowhere) return true;
  vm.error("{}: syntax error: invalid arithmetic operator (error token is \"{}\")", key.view(),
           key.view().substr(bracket));
  vm.abandon();
  return false;
}

void op_IntLoadElement(Vm& vm, Frame& frame, const Instruction& in) {
  Value key = vm.get(frame, in.c);
  if (!accepts_key(vm, frame, in, key)) return;
  frame.integers[in.a] = number_in(vm, slot_in(in.b), vm.variables.read({slot_in(in.b), std::move(key)}));
}

void op_IntStore(Vm& vm, Frame& frame, const Instruction& in) {
  const Value number = Value::of(frame.integers[in.a]);
  if (in.has(mode::kInExpression)) return store_number(vm, slot_in(in.b), number.integer());
  if (vm.tracing()) vm.tracer.assignment(vm.name_of(slot_in(in.b)), false, number);
  if (!vm.assign(slot_in(in.b), number)) return vm.abandon();
  if (in.has(mode::kEndsCommand)) vm.finish_command(0, LastArgument::Empty);
}

void op_PostIncrement(Vm& vm, Frame& frame, const Instruction& in) {
  op_IntLoad(vm, frame, in);
  store_number(vm, slot_in(in.b), wrapping_add(frame.integers[in.a], in.c));
}

void op_PreIncrement(Vm& vm, Frame& frame, const Instruction& in) {
  op_PostIncrement(vm, frame, in);
  frame.integers[in.a] = wrapping_add(frame.integers[in.a], in.c);
}

bool op_Hole(Vm& vm, Frame& frame, const Instruction& in) {
  int64_t& number = frame.integers[in.a];
  const Value* value = vm.peek(frame, in.b);
  return value == nullptr || !value->to_integer(number) || (number < 0 && in.has(mode::kNoSign)) ||
         (in.has(mode::kTraced) && vm.tracing());
}

void op_Evaluate(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* name = in.has(mode::kTraced) ? nullptr : vm.peek(frame, in.b);
  if (name == nullptr || Source{in.b}.kind() != Source::kRegister) return evaluate_operand(vm, frame, in);
  int64_t& number = frame.integers[in.a];
  if (name->to_integer(number) || (!in.has(mode::kNoName) && vm.evaluate_name(*name, number))) return;
  if (!vm.evaluate_text(vm.take(frame, in.b), number)) number = 0;
}

bool op_JumpIfAssoc(Vm& vm, Frame& /*frame*/, const Instruction& in) {
  Reference reference{slot_in(in.b)};
  return vm.variables.follow(reference) && vm.variables.target(reference.slot).has(Variable::kAssociative);
}

void op_Divide(Vm& vm, Frame& frame, const Instruction& in) {
  const int64_t left = frame.integers[in.b];
  const int64_t right = frame.integers[in.c];
  if (right == 0) return fail_operation(vm, frame, "division by 0");
  frame.integers[in.a] = right == -1 ? wrapping_subtract(0, left) : left / right;
}

void op_Remainder(Vm& vm, Frame& frame, const Instruction& in) {
  const int64_t right = frame.integers[in.c];
  if (right == 0) return fail_operation(vm, frame, "division by 0");
  frame.integers[in.a] = right == -1 ? 0 : frame.integers[in.b] % right;
}

void op_Power(Vm& vm, Frame& frame, const Instruction& in) {
  if (frame.integers[in.c] < 0) return fail_operation(vm, frame, "exponent less than 0");
  frame.integers[in.a] = power(frame.integers[in.b], frame.integers[in.c]);
}

void op_PowerK(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  frame.integers[in.a] = power(frame.integers[in.b], in.c);
}

}  // namespace fuelsh
