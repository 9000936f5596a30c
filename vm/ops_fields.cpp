// Gathering a command's arguments, and assigning.
#include <algorithm>

#include "frontend/braces.h"
#include "runtime/base/escapes.h"
#include "vm/arithmetic.h"
#include "vm/fast_paths.h"

namespace fuelsh {
namespace {

void store(Vm& vm, const Instruction& in, Reference target, Value value) {
  if (vm.flow != Flow::None) return;
  const bool command = !in.has(mode::kInExpression);
  if (command && vm.tracing()) {
    const std::string_view shown =
        target.key.is_unset() ? vm.name_of(target.slot) : vm.frame->unit.program->text(vm.frame->site()->trace);
    vm.tracer.assignment(String(shown), in.has(mode::kAppend), value);
  }
  if (!vm.variables.assign(std::move(target), std::move(value), in.has(mode::kAppend)))
    return command ? vm.abandon() : vm.arithmetic_error();
  end_assignment(vm, in);
}

// The array of a=(x y) or a+=(x y), if it is indexed and has no other attribute; otherwise null.
Variable* plain_array(Vm& vm, const Instruction& in, std::span<const Value> items) {
  Variable* array = vm.state.cautions.has(Cautions::kOnStores) ? nullptr : vm.state.variables.owned(slot_in(in.b));
  if (array == nullptr) return nullptr;
  for (const Value& item : items) {
    if (!item.is_scalar()) return nullptr;
  }
  const uint32_t kind = array->flags & Variable::kAssignHooks;
  if (array->value.is_unset()) return (kind & ~uint32_t{Variable::kIndexed}) == 0 ? array : nullptr;
  return kind == Variable::kIndexed && (!in.has(mode::kAppend) || array->value.as<Array>().is_list()) ? array : nullptr;
}

void add_elements(Value& array, std::span<Value> items) {
  owe(price::kAllocation + (price::kItem + price::kStep) * std::ssize(items));
  if (items.empty()) return;
  Array& own = unshare<Array>(array);
  for (Value& item : items) own.push(std::move(item));
}

void push_list(Frame& frame, std::span<const Value> items) {
  charge(std::ssize(items));
  owe(price::kStep * std::ssize(items));
  frame.fields.push_each(items);
}

}  // namespace

void op_Push(Vm& vm, Frame& frame, const Instruction& in) { frame.fields.push(vm.take(frame, in.b)); }

void op_PushInt(Vm& vm, Frame& frame, const Instruction& in) { push_split(vm, frame, Value::of(frame.integers[in.a])); }

void op_PushSplit(Vm& vm, Frame& frame, const Instruction& in) { push_split(vm, frame, vm.take(frame, in.b)); }

void op_PushQuoted(Vm& vm, Frame& frame, const Instruction& in) {
  Value value = vm.take(frame, in.b);
  if (value.tag() != Value::kArray) return frame.fields.push(value.is_list() ? join_list(vm, value) : std::move(value));
  if (value.as<Array>().is_list()) return push_list(frame, value.as<Array>().items());
  charge(static_cast<int64_t>(value.as<Array>().size()));
  value.as<Array>().for_each_value([&](const Value& item) { frame.fields.push(item); });
}

void op_PushArguments(Vm& vm, Frame& frame, const Instruction& /*in*/) {
  owe(price::kStep * std::ssize(vm.state.arguments.items));  // for the list that LoadSpecial would make
  push_list(frame, vm.state.arguments.items);
}

void op_PushBraces(Vm& vm, Frame& frame, const Instruction& in) {
  const Value source = vm.get(frame, in.b);
  const auto add = [&](std::string_view text) {
    if (int64_t number = 0; parse_canonical_integer(text, number)) return frame.fields.push(Value::of(number));
    vm.word.add_literal(text);
    vm.word.finish(frame.fields);
  };
  if (vm.option(ShellOption::BraceExpand)) expand_braces(source.view(), add);
  else add(source.view());
}

void op_PushPairs(Vm& vm, Frame& frame, const Instruction& in) {
  const Value pairs = vm.expand_elements(vm.get(frame, in.b).str(), true);
  if (pairs.is_list()) pairs.as<Array>().for_each_value([&](const Value& item) { frame.fields.push(item); });
}

void op_ProtectKey(Vm& vm, Frame& frame, const Instruction& in) {
  const auto mark = static_cast<size_t>(frame.integers[in.a]);
  if (frame.fields.size() != mark + 1 || vm.commands.find_function(slot_in(in.b)) != nullptr ||
      vm.option(ShellOption::AssocExpandOnce)) {
    return;
  }
  Value& field = frame.fields.from(mark)[0];
  const std::string_view text = field.str();
  const size_t key = name_length(text) + 1;
  if (!text.substr(key - 1).starts_with('[') || !text.ends_with(']')) return;  // it matched a file
  String escaped(text.substr(0, key));
  append_literal(text.substr(key, text.size() - key - 1), TextUse::Key, escaped);
  field = Value(escaped += ']');
}

void op_PushKeyMark(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  frame.fields.push(Value::key_mark(in.has(mode::kAppend)));
}

bool op_JumpIfNoBraces(Vm& vm, Frame& /*frame*/, const Instruction& /*in*/) {
  return !vm.option(ShellOption::BraceExpand);
}

void op_FieldPart(Vm& vm, Frame& frame, const Instruction& in) {
  const auto how = static_cast<FieldMode>(in.mode());
  Value value = vm.take(frame, in.b);
  if (how == FieldMode::Literal) vm.word.add_literal(value.str());
  else if (how == FieldMode::Split) vm.word.add_unquoted(value, frame.fields);
  else if (how == FieldMode::OperandList) vm.word.add_operand_list(value, frame.fields);
  else vm.word.add_quoted(value, how == FieldMode::Quoted, frame.fields);
}

void op_FieldEnd(Vm& vm, Frame& frame, const Instruction& /*in*/) { vm.word.finish(frame.fields); }

void op_MarkFields(Vm& vm, Frame& frame, const Instruction& in) { fast_MarkFields(vm, frame, in); }

void op_TakeFields(Vm& /*vm*/, Frame& frame, const Instruction& in) {
  const auto mark = static_cast<size_t>(frame.integers[in.b]);
  frame.registers[in.a] =
      array_value(make<Array>(frame.fields.from(mark)), in.has(mode::kCompound) ? Value::kCompound : Value::kArray);
  frame.fields.truncate(mark);
}

void op_TakeTarget(Vm& vm, Frame& frame, const Instruction& in) {
  const auto mark = static_cast<size_t>(frame.integers[in.b]);
  if (frame.fields.size() != mark + 1) {
    vm.error("{}: ambiguous redirect", vm.get(frame, in.c).str());
    vm.flow = Flow::RedirectError;
    return;
  }
  frame.registers[in.a] = std::move(frame.fields.from(mark)[0]);
  frame.fields.truncate(mark);
}

void op_Store(Vm& vm, Frame& frame, const Instruction& in) {
  Value value = vm.take(frame, in.c);
  Variable* plain =
      in.has(mode::kAppend) && !vm.state.cautions.has(Cautions::kOnStores) ? plain_variable(vm, in.b) : nullptr;
  if (plain == nullptr || plain->value.is_unset() || vm.flow != Flow::None)
    return store(vm, in, {slot_in(in.b)}, std::move(value));
  plain->value.append(value);
  end_assignment(vm, in);
}

void op_StoreElement(Vm& vm, Frame& frame, const Instruction& in) {
  Value value = vm.take(frame, in.c);
  Value& key = frame.registers[in.a];
  Variable* array = vm.state.cautions.has(Cautions::kOnStores) || in.has(mode::kAppend) || vm.flow != Flow::None
                        ? nullptr
                        : vm.state.variables.owned(slot_in(in.b));
  const uint32_t kind = array != nullptr && !array->value.is_unset() ? array->flags & Variable::kAssignHooks : 0;
  if (kind == Variable::kAssociative && !key.is_empty_text()) {
    unshare<Assoc>(array->value).at(Text(key)) = std::move(value);
  } else if (kind == Variable::kIndexed && key.is_integer() && key.integer() >= 0) {
    unshare<Array>(array->value).at(key.integer()) = std::move(value);
  } else {
    if (accepts_key(vm, frame, in, key)) store(vm, in, {slot_in(in.b), key}, std::move(value));
    return;
  }
  end_assignment(vm, in);
}

// The register keeps the array as it is now, whatever the other elements do to it as they are expanded.
bool op_KeepElements(Vm& vm, Frame& frame, const Instruction& in) {
  // bash makes it an array first, so for s=("${s[@]:1}") the slice is no substring.
  if (const Variable& scalar = vm.variable(slot_in(in.b));
      scalar.value.is_scalar() && !scalar.has(Variable::kAssignHooks))
    vm.variables.make_array(slot_in(in.b), false);
  const Variable& array = vm.variable(slot_in(in.b));
  const bool kept = (array.flags & Variable::kAssignHooks) == Variable::kIndexed && !array.value.is_unset() &&
                    !vm.tracing() && array.value.as<Array>().is_list_after_holes();
  frame.registers[in.a] = kept ? array.value : Value();
  return kept;
}

void op_StoreArray(Vm& vm, Frame& frame, const Instruction& in) {
  const std::span<Value> items = frame.fields.from(1);
  if (in.has(mode::kMayKeep) && frame.registers[in.a].is_list()) {
    Value& array = vm.state.variables.edit(slot_in(in.b)).value = std::move(frame.registers[in.a]);
    unshare<Array>(array).drop_front(static_cast<uint64_t>(frame.registers[in.a + 1].integer()));
    add_elements(array, items);
  } else if (Variable* array = plain_array(vm, in, items); array == nullptr) {
    owe(price::kAllocation + std::ssize(items));
    if (vm.tracing()) vm.tracer.line(vm.get(frame, in.c).str());
    if (!vm.variables.assign_array(slot_in(in.b), items, in.has(mode::kAppend))) return vm.abandon();
  } else if (in.has(mode::kAppend) && !array->value.is_unset()) {
    add_elements(array->value, items);
  } else {
    owe((price::kItem + price::kStep) * std::ssize(items));
    Array* const old = array->value.is_unset() ? nullptr : &array->value.as<Array>();
    if (old == nullptr || !old->unique() || !old->refill(items)) array->overwrite(array_value(make<Array>(items)));
  }
  frame.fields.clear();
  end_assignment(vm, in);
}

void op_StoreTemporary(Vm& vm, Frame& frame, const Instruction& in) {
  Value value = vm.take(frame, in.c);
  if (in.has(mode::kOpensScope)) {
    vm.undo.push_back({Undo::kTemporaryScope});
    vm.scopes.open_temporaries();
  }
  Reference target{slot_in(in.b)};
  if (vm.variable(target.slot).has(Variable::kNameRef)) vm.variables.follow(target);
  if (in.has(mode::kAppend) && vm.variable(target.slot).has(Variable::kInteger)) {
    const std::optional<int64_t> old = vm.evaluate(vm.read(target.slot));
    value = Value::of(wrapping_add(old.value_or(0), old ? vm.evaluate(value).value_or(0) : 0));
  } else if (Value joined = in.has(mode::kAppend) ? vm.read(target.slot) : Value::unset(); joined.is_scalar()) {
    joined.append(value);
    value = std::move(joined);
  }
  if (vm.tracing()) vm.tracer.assignment(vm.name_of(target.slot), false, value);
  if (vm.variable(target.slot).has(Variable::kReadOnly)) {  // the command still runs, if there is one
    vm.variables.writable(target.slot);
    if (vm.option(ShellOption::Posix) || (in.has(mode::kNameInFields) && frame.fields.from(1).empty())) vm.abandon();
    return;
  }
  vm.scopes.push_temporary(target.slot, std::move(value));
}

void op_BeginBare(Vm& vm, Frame& frame, const Instruction& in) { fast_BeginBare(vm, frame, in); }

void op_EndBare(Vm& vm, Frame& frame, const Instruction& in) {
  if (vm.tracing() && vm.is_dash()) vm.tracer.words({});
  fast_EndBare(vm, frame, in);
}

}  // namespace fuelsh
