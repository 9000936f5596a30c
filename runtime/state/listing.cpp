// Variables as text: for `declare -p`, and as the environment of a command.
#include "runtime/state/listing.h"

#include "runtime/base/escapes.h"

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

}  // namespace

String attribute_letters(const Variable& variable) {
  String letters;
  for (const auto& [flag, letter] : Variable::kLetters) {
    if (variable.has(flag)) letters += letter;
  }
  return letters;
}

String quoted_value(const Value& value, bool utf8) {
  String text;
  if (value.is_scalar()) {
    quote_double(Text(value), text, utf8);
    return text;
  }
  text += '(';
  if (value.tag() == Value::kArray) {
    value.as<Array>().for_each([&](int64_t index, const Value& item) {
      charge(2 * price::kItem);
      text.append(text.size() > 1 ? " [" : "[").append(Decimal(index).view()).append("]=");
      quote_double(Text(item), text, utf8);
      return true;
    });
  } else {
    for (const Assoc::Entry* entry : value.as<Assoc>().in_order()) {
      charge(2 * price::kItem);
      text += '[';
      if (needs_quoting(entry->key.view()) || entry->key.view() == "@") quote_double(entry->key.view(), text, utf8);
      else text += entry->key.view();
      quote_double(Text(entry->value), text += "]=", utf8);
      text += ' ';
    }
  }
  return text += ')';
}

Value shown_value(Shell& shell, Slot slot, Asked asked) {
  if (!shell.variable(slot).has(Variable::kComputed)) return shell.variable(slot).value;
  if (asked == Asked::InList && slot == slot::kDirstack) return array_value(make<Array>());
  if (asked == Asked::InList && slot == slot::kBashArgc) return array_value(shell.state.argument_stack.counts());
  if (asked == Asked::InList && slot == slot::kBashArgv) return array_value(shell.state.argument_stack.words());
  return shell.computed_value(slot);
}

String declaration_of(Shell& shell, Slot slot, Asked asked) {
  const String letters = attribute_letters(shell.variable(slot));
  String text = formatted("declare -{} {}", letters.empty() ? "-" : letters, shell.name_of(slot));
  if (const Value value = shown_value(shell, slot, asked); !value.is_unset())
    text.append("=").append(quoted_value(value, shell.state.utf8));
  return text;
}

std::optional<String> Shell::get(std::string_view name) const {
  const std::optional<Slot> slot = variables.find(name);
  const Value* value = slot ? exported_value(variable(*slot)) : nullptr;
  if (value == nullptr) return std::nullopt;
  owe_bytes(value->view().size(), price::kCopy);
  return String(Text(*value).view());
}

void Shell::for_each_size(FunctionRef<void(size_t)> visit) const {
  owe(state.variables.size() / 4);
  // With --linux every program that starts comes here, so it goes a page at a time (slot_table.h).
  constexpr Slot kPageSlots = 16;
  for (Slot first = 0; first < state.variables.size(); first += kPageSlots) {
    const Variable* page = &variable(first);
#pragma GCC unroll 16
    for (Slot index = 0; index < kPageSlots; ++index) {
      if (page[index].has(Variable::kExported) && page[index].value.tag() == Value::kLong) [[unlikely]]
        visit(name_of(first + index).size() + 1 + page[index].value.view().size());
    }
  }
}

void Shell::for_each(Visitor visit) const {
  if (state.variables.size() > kNamesInOneCharge) charge_for_names(state.variables.size());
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
  for (const Slot slot : commands.sorted_functions(Function::kExported)) {
    const String definition = commands.find_function(slot)->body->print("");
    visit(formatted("BASH_FUNC_{}%%", name_of(slot)), formatted("() {}", definition.substr(definition.find('\n') + 1)));
  }
}

}  // namespace fuelsh
