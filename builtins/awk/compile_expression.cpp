// Expressions. A variable or constant is its own result, and costs no instruction.
#include "builtins/awk/compiler.h"
#include "runtime/base/recursion.h"

namespace fuelsh::awk {
namespace {

Op arithmetic_op(Token token) {
  switch (token) {
    case Token::Plus: return Op::Add;
    case Token::Minus: return Op::Subtract;
    case Token::Star: return Op::Multiply;
    case Token::Slash: return Op::Divide;
    case Token::Percent: return Op::Modulo;
    default: return Op::Power;
  }
}

bool is_special(const Node& node, Special variable) {
  return node.kind == Kind::Global && node.id == slot_of(variable);
}
bool is_field_count(const Node& node) { return is_special(node, Special::Nf); }

const Node* last_with_effects(const Node* list) {
  const Node* last = nullptr;
  for (; list != nullptr; list = list->next) last = list->has_effects ? list : last;
  return last;
}

}  // namespace

Slot Compiler::value(const Node* node, Slot wanted) {
  return descend([&] { return lower(*node, wanted); });
}

void Compiler::value_into(const Node* node, Slot target) {
  const Slot mark = free_;
  const Slot result = value(node, target);
  if (result != target) emit(Op::Move, target, result);
  free_ = mark;
}

Slot Compiler::kept(Slot slot, const Node* node, bool effects_follow) {
  const bool exposed =
      node->is_variable() || node->kind == Kind::Field || node->kind == Kind::Assign || node->kind == Kind::Update;
  if (!effects_follow || !exposed) return slot;
  const Slot copy = temporary();
  emit(Op::Move, copy, slot);
  return copy;
}

Slot Compiler::number(const Node* node) {
  if (program_.dialect == Dialect::Posix && node->kind != Kind::Arithmetic) {
    const uint32_t operand = add_list({value(node)});
    const Slot result = temporary();
    emit(Op::Builtin, result, operand, 0, static_cast<uint32_t>(Builtin::PosixNumber));
    return result;
  }
  if (node->kind != Kind::Field) return value(node);
  const Slot index = value(node->a);
  const Slot result = temporary();
  emit(Op::FieldNumber, result, index);
  return result;
}

Slot Compiler::array(const Node* node, bool only_offered) {
  if (node->is_variable()) {
    if (only_offered) emit(Op::OfferArray, variable(*node));
    if (is_special(*node, Special::SymTab)) emit(Op::FieldCount, slot_of(Special::Nf));
    return variable(*node);
  }
  if (node->kind != Kind::Element) {
    emit(Failure::NotAnArray);
    return temporary();
  }
  if (program_.dialect != Dialect::Gawk && !only_offered) emit(Failure::Subarray);
  const Place element = descend([&] { return place(node); });
  const Slot result = temporary();
  emit(Op::Subarray, result, element.base, element.key, only_offered ? 1 : 0);
  return result;
}

Slot Compiler::value_or_array(const Node* node) {
  if (node->is_variable() && !is_field_count(*node)) return variable(*node);
  if (node->kind != Kind::Element) return value(node);
  const Place element = place(node);
  const Slot result = temporary();
  emit(Op::Element, result, element.base, element.key, 1);
  return result;
}

const Usage& Compiler::usage(const Node& variable) const {
  return variable.kind == Kind::Local ? function_->parameters[variable.id] : syntax_.globals[variable.id / kCellSize];
}

// Whether an instruction may simply write its result there.
bool Compiler::is_plain_variable(const Node& node) const {
  return node.is_variable() && !usage(node).may_be_array && !acts_when_assigned(variable(node));
}

Vector<Slot> Compiler::values(const Node* list) {
  Vector<Slot> slots;
  for (const Node* last = last_with_effects(list); list != nullptr; list = list->next) {
    if (list == last) last = nullptr;
    slots.push_back(kept(value(list), list, last != nullptr));
  }
  return slots;
}

Slot Compiler::lower(const Node& node, Slot wanted) {
  const Slot mark = free_;
  // An instruction reads its operands before it writes, so the result may take the place of one.
  const auto finish = [&](Op op, uint32_t b, uint32_t c) {
    free_ = mark;
    const Slot result = result_cell(wanted);
    emit(op, result, b, c);
    return result;
  };
  switch (node.kind) {
    case Kind::Constant: return node.id;
    case Kind::Global:
    case Kind::Local:
    case Kind::Field:
    case Kind::Element: return load(place(&node), wanted);
    case Kind::Arithmetic: {
      const Slot left = kept(number(node.a), node.a, node.b->has_effects);
      return finish(arithmetic_op(node.operation), left, number(node.b));
    }
    case Kind::Concat: return finish(Op::Concat, add_list(values(node.a)), 0);
    case Kind::Conditional: return choice(node.a, node.b, node.c, wanted);
    case Kind::Assign: return assign(node, wanted);
    case Kind::Update:
    case Kind::PostUpdate: return update(node, wanted);
    case Kind::Builtin: return builtin(node, wanted);
    case Kind::Call:
    case Kind::CallNamed: {
      const uint32_t list = arguments(node);
      return node.kind == Kind::Call ? finish(Op::Call, list, node.id) : finish(Op::CallNamed, list, value(node.b));
    }
    case Kind::Getline: return getline(node);
    case Kind::Group: fail("syntax error");
    default: {
      static constexpr Node kTrue{.kind = Kind::Constant, .id = slot_of(Special::One)};
      static constexpr Node kFalse{.kind = Kind::Constant, .id = slot_of(Special::Zero)};
      return choice(&node, &kTrue, &kFalse, wanted);
    }
  }
}

Slot Compiler::choice(const Node* condition, const Node* then, const Node* otherwise, Slot wanted) {
  const Slot result = result_cell(wanted);
  Label second;
  Label end;
  test(condition, false, second);
  value_into(then, result);
  branch(Op::Jump, end);
  place_label(second);
  value_into(otherwise, result);
  place_label(end);
  return result;
}

void Compiler::test(const Node* node, bool when, Label& label) {
  const Slot mark = free_;
  line_ = node->line;
  descend([&] { lower_test(*node, when, label); });
  free_ = mark;
}

void Compiler::lower_test(const Node& node, bool when, Label& label) {
  switch (node.kind) {
    case Kind::Not: return test(node.a, !when, label);
    case Kind::And:
    case Kind::Or: {
      const bool decisive = node.kind == Kind::Or;
      Label skip;
      test(node.a, decisive, when == decisive ? label : skip);
      test(node.b, when, label);
      return place_label(skip);
    }
    case Kind::Compare: return comparison(node, when, label);
    case Kind::Regex: {
      const Slot record = temporary();
      emit(Op::Field, record, slot_of(Special::Zero));
      return branch(Op::IfMatch, label, when, record, add_site(node.id));
    }
    case Kind::Match: {
      const Slot subject = value_before(node.a, node.b);
      return branch(Op::IfMatch, label, when, subject, add_site(pattern(node.b)));
    }
    case Kind::In: {
      const Slot key = value_before(node.a, node.b);
      return branch(Op::IfIn, label, when, key, array(node.b));
    }
    default: return branch(Op::IfTrue, label, when, value(&node));
  }
}

void Compiler::comparison(const Node& node, bool when, Label& label) {
  const Slot left = value_before(node.a, node.b);
  const Slot right = value(node.b);
  switch (node.operation) {
    case Token::Less: return branch(Op::IfLess, label, when, left, right);
    case Token::LessEqual: return branch(Op::IfLessEqual, label, when, left, right);
    case Token::Greater: return branch(Op::IfLess, label, when, right, left);
    case Token::GreaterEqual: return branch(Op::IfLessEqual, label, when, right, left);
    default: return branch(Op::IfEqual, label, when == (node.operation == Token::Equal), left, right);
  }
}

Compiler::Place Compiler::place(const Node* node) {
  if (node->is_variable()) return {node, variable(*node)};
  if (node->kind == Kind::Field) return {node, value(node->a)};
  const Slot base = array(node->a);
  return {node, base, value(node->b)};
}

Slot Compiler::load(const Place& place, Slot wanted) {
  if (place.node->is_variable() && !is_field_count(*place.node)) {
    if (usage(*place.node).may_be_array) emit(Op::Settle, place.base);
    return place.base;
  }
  // What is borrowed from the record must not land in a variable.
  const bool field = place.node->kind == Kind::Field;
  const Slot result = result_cell(field ? kAnywhere : wanted);
  emit(field ? Op::Field : place.node->is_variable() ? Op::FieldCount : Op::Element, result, place.base, place.key);
  return result;
}

void Compiler::store(const Place& place, Slot source) {
  if (place.node->kind == Kind::Field) return emit(Op::SetField, source, place.base);
  if (place.node->kind == Kind::Element) {
    if (is_special(*place.node->a, Special::FuncTab)) return emit(Failure::AssignedFunction);
    emit(Op::SetElement, source, place.base, place.key);
    if (is_special(*place.node->a, Special::SymTab)) emit(Op::SymbolChanged, place.key);
    return;
  }
  if (usage(*place.node).may_be_array) emit(Op::Settle, place.base);
  if (source != place.base) emit(Op::Move, place.base, source);
  if (acts_when_assigned(place.base)) emit(Op::Changed, 0, 0, 0, place.base / kCellSize);
}

void Compiler::store_if_positive(Slot count, const Place& place, Slot source) {
  Label skip;
  branch(Op::IfLess, skip, false, slot_of(Special::Zero), count);
  store(place, source);
  place_label(skip);
}

Slot Compiler::assign(const Node& node, Slot wanted) {
  if (is_plain_variable(*node.a)) {
    value_into(node.b, variable(*node.a));
    return variable(*node.a);
  }
  const Slot source = kept(value(node.b), node.b, node.a->has_effects || wanted != kUnused);
  store(place(node.a), source);
  return source;
}

Slot Compiler::update(const Node& node, Slot wanted) {
  const Op op = arithmetic_op(node.operation);
  const Slot amount = kept(number(node.b), node.b, node.a->has_effects);
  const Place target = place(node.a);
  if (wanted == kUnused && op == Op::Add && node.a->kind == Kind::Element && !is_special(*node.a->a, Special::SymTab) &&
      !is_special(*node.a->a, Special::FuncTab)) {
    emit(Op::AddToElement, amount, target.base, target.key);
    return amount;
  }
  Slot old = load(target);
  const bool gives_old = node.kind == Kind::PostUpdate && wanted != kUnused;
  if (gives_old) {
    const Slot copy = temporary();
    emit(Op::Multiply, copy, std::exchange(old, copy), slot_of(Special::One));
  }
  const Slot result = is_plain_variable(*node.a) ? target.base : temporary();
  emit(op, result, old, amount);
  store(target, result);
  return gives_old ? old : result;
}

Slot Compiler::builtin(const Node& node, Slot wanted) {
  const BuiltinInfo& signature = info(static_cast<Builtin>(node.id));
  Vector<Slot> slots;
  uint32_t site = 0;
  Place target{};
  const Node* last = last_with_effects(node.a);
  for (const Node* argument = node.a; argument != nullptr; argument = argument->next) {
    if (argument == last) last = nullptr;
    const char kind = signature.parameter(slots.size());
    // POSIX has no length of an array.
    if (kind == 'a' || (kind == 'x' && program_.dialect != Dialect::Posix)) {
      slots.push_back(kind == 'a' ? array(argument) : value_or_array(argument));
    } else if (kind == 't' && argument->is_assignable()) {
      target = place(argument);
      slots.push_back(load(target));
    } else {
      slots.push_back(kept(kind == 'r' ? pattern(argument) : value(argument), argument, last != nullptr));
      if (kind == 'r') site = add_site(slots.back());
    }
  }
  // sub and gsub leave the new text in one more cell.
  if (signature.parameters.ends_with('t')) slots.push_back(temporary());
  const Slot result = result_cell(target.node != nullptr ? kAnywhere : wanted);
  switch (static_cast<Builtin>(node.id)) {
    case Builtin::Length:
      if (node.a->is_variable() && usage(*node.a).may_be_array) emit(Op::Settle, slots[0], 0, 0, 1);
      emit(Op::Length, result, slots[0]);
      break;
    case Builtin::Int: emit(Op::Truncate, result, slots[0]); break;
    case Builtin::Substr: emit(Op::Substring, result, add_list(slots)); break;
    default: emit(Op::Builtin, result, add_list(slots), site, node.id);
  }
  if (target.node != nullptr) store_if_positive(result, target, slots.back());
  return result;
}

// Each argument gets a temporary of its own, which the call empties.
uint32_t Compiler::arguments(const Node& call) {
  Vector<Slot> slots;
  for (const Node* argument = call.a; argument != nullptr; argument = argument->next) {
    const bool for_array =
        argument->is_variable()
            ? usage(*argument).may_become_array
            : call.kind != Kind::Call || syntax_.functions[call.id].parameters[slots.size()].may_become_array;
    const Slot slot = slots.emplace_back(temporary());
    if (!argument->is_assignable() || argument->kind == Kind::Field) value_into(argument, slot);
    else if (for_array && !is_field_count(*argument)) emit(Op::Share, slot, array(argument, true));
    else emit(Op::Share, slot, value_or_array(argument));
    free_ = slot + kCellSize;
  }
  return add_list(slots);
}

Slot Compiler::getline(const Node& node) {
  const Slot source = node.b != nullptr ? value_before(node.b, node.a) : 0;
  const Place target = place(node.a);
  // The element exists afterwards, even if nothing was read.
  const Slot text = node.a->kind == Kind::Element ? load(target) : temporary();
  const Slot result = temporary();
  emit(Op::Getline, result, text, source, node.id);
  store_if_positive(result, target, text);
  return result;
}

}  // namespace fuelsh::awk
