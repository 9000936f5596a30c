// Variables as text: for `declare -p`, and as the environment of a command.
#include <algorithm>

#include "runtime/base/escapes.h"
#include "runtime/base/sort.h"
#include "runtime/state/shell.h"

namespace fuelsh {
namespace {

// A local that has no value does not hide an exported variable from commands.
const Value* exported_value(const Variable& top) {
  for (const Variable* each = &top; each != nullptr; each = each->outer ? &each->outer->variable : nullptr) {
    owe(price::kStep);
    if (each->has(Variable::kExported) && each->value.is_scalar()) return &each->value;
  }
  return nullptr;
}

void sort_by_name(Vector<Slot>& slots, const Names& names) {
  merge_sort(slots, [&](Slot a, Slot b) {
    owe(price::kItem);
    owe_bytes(names[a].name.view().size(), price::kCopy);
    return names[a].name.view() < names[b].name.view();
  });
}

}  // namespace

String Shell::attribute_letters(Slot slot) {
  String letters;
  for (const auto& [flag, letter] : Variable::kLetters) {
    if (variable(slot).has(flag)) letters += letter;
  }
  return letters;
}

String Shell::quoted_value(const Value& value) {
  String text;
  if (value.is_scalar()) {
    quote_double(Text(value), text);
    return text;
  }
  text += '(';
  if (value.tag() == Value::kArray) {
    value.as<Array>().for_each([&](int64_t index, const Value& item) {
      charge(2 * price::kItem);
      text.append(text.size() > 1 ? " [" : "[").append(Decimal(index).view()).append("]=");
      quote_double(Text(item), text);
      return true;
    });
  } else {
    for (const Assoc::Entry* entry : value.as<Assoc>().in_order()) {
      charge(2 * price::kItem);
      text += '[';
      if (needs_quoting(entry->key.view()) || entry->key.view() == "@") quote_double(entry->key.view(), text);
      else text += entry->key.view();
      quote_double(Text(entry->value), text += "]=");
      text += ' ';
    }
  }
  return text += ')';
}

String Shell::declaration_of(Slot slot) {
  const String letters = attribute_letters(slot);
  String text = formatted("declare -{} {}", letters.empty() ? "-" : letters, name_of(slot));
  if (const Value value = whole(slot); !value.is_unset()) text.append("=").append(quoted_value(value));
  return text;
}

Vector<Slot> Shell::sorted_variables() const {
  Vector<Slot> slots;
  charge(state.variables.size());
  for (Slot slot = 0; slot < state.variables.size(); ++slot) {
    if (variable(slot).exists()) slots.push_back(slot);
  }
  sort_by_name(slots, names);
  return slots;
}

Vector<Slot> Shell::sorted_functions() const {
  Vector<Slot> slots;
  charge(state.functions.size());
  for (Slot slot = 0; slot < state.functions.size(); ++slot) {
    if (find_function(slot) != nullptr) slots.push_back(slot);
  }
  sort_by_name(slots, names);
  return slots;
}

std::optional<String> Shell::get(std::string_view name) const {
  const std::optional<Slot> slot = find_slot(name);
  const Value* value = slot ? exported_value(variable(*slot)) : nullptr;
  if (value == nullptr) return std::nullopt;
  owe_bytes(value->view().size(), price::kCopy);
  return String(Text(*value).view());
}

void Shell::for_each(Visitor visit) const {
  for (Slot slot = 0; slot < state.variables.size(); ++slot) {
    const Value* value = exported_value(variable(slot));
    if (value == nullptr) continue;
    const Value name = names[slot].name;
    charge(price::kItem + current_meter->fuel_for(value->view().size(), price::kCopy));
    visit(name.view(), Text(*value));
  }
  for (const Slot slot : {slot::kShellopts, slot::kBashopts}) {
    if (!variable(slot).has(Variable::kExported)) continue;
    visit(slot == slot::kShellopts ? "SHELLOPTS" : "BASHOPTS", option_names(slot == slot::kBashopts));
  }
  charge(state.functions.size());
  for (Slot slot = 0; slot < state.functions.size(); ++slot) {
    const Function* function = find_function(slot);
    if (function == nullptr || (function->flags & Function::kExported) == 0) continue;
    const String definition = function->body->print("");
    visit(formatted("BASH_FUNC_{}%%", name_of(slot)), formatted("() {}", definition.substr(definition.find('\n') + 1)));
  }
}

}  // namespace fuelsh
