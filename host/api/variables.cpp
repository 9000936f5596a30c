// The host's reading and writing of a sandbox's variables.
#include "host/api/sandbox_core.h"

namespace fuelsh {
namespace {

Value checked_text(const std::string& text) {
  if (contains(text, '\0')) throw Error("a variable cannot hold a NUL byte");
  return Value::parsed(text);
}

Value shell_value(const std::string& text) { return checked_text(text); }

Value shell_value(const std::map<int64_t, std::string>& items) {
  const Ref<Array> array = make<Array>();
  for (const auto& [index, text] : items) {
    if (index < 0) throw Error("an array's index cannot be negative");
    array->at(index) = checked_text(text);
  }
  return array_value(array);
}

Value shell_value(const std::map<std::string, std::string>& items) {
  const Ref<Assoc> table = make<Assoc>();
  for (const auto& [key, text] : items) {
    if (key.empty() || contains(key, '\0')) throw Error("an array's key cannot be empty or hold a NUL byte");
    table->at(key) = checked_text(text);
  }
  return {Value::kAssoc, table};
}

Slot writable_slot(Shell& shell, std::string_view name) {
  const std::string shown(name.substr(0, std::min<size_t>(name.find('\0'), 300)));
  if (!is_name(name)) throw Error("'" + shown + "' is not a variable's name");
  const Slot slot = shell.slot_of(name);
  if (shell.variable(slot).has(Variable::kReadOnly)) throw Error(shown + " is read-only");
  if (shell.variable(slot).has(Variable::kComputed)) throw Error(shown + " is kept by the shell itself");
  return slot;
}

}  // namespace

std::optional<VariableValue> Sandbox::variable(std::string_view name) {
  const Visit visit(Internals::core(*this));
  return host_variable(visit.guest.shell, name);
}

std::optional<VariableValue> host_variable(const Shell& shell, std::string_view name) {
  const std::optional<Slot> slot = shell.variables.find(name);
  if (!slot || shell.variable(*slot).value.is_unset()) return std::nullopt;
  return host_value(shell.variable(*slot).value);
}

VariableValue host_value(const Value& value) {
  if (value.is_scalar()) return std::string(Text(value));
  if (value.tag() == Value::kAssoc) {
    std::map<std::string, std::string> items;
    for (const Assoc::Entry& entry : value.as<Assoc>().in_order_of_arrival())
      items.emplace(entry.key.view(), Text(entry.value).view());
    return items;
  }
  std::map<int64_t, std::string> items;
  value.as<Array>().for_each(
      [&](int64_t index, const Value& item) { return items.emplace(index, Text(item).view()).second; });
  return items;
}

void Sandbox::set_variable(std::string_view name, const VariableValue& value, bool exported) {
  const Visit visit(Internals::core(*this));
  Shell& shell = visit.guest.shell;
  const Slot slot = writable_slot(shell, name);
  Value converted = std::visit([](const auto& given) { return shell_value(given); }, value);
  Variable& cell = shell.state.variables.edit(slot);
  cell.flags = (cell.flags & Variable::kWatched) | (exported ? uint32_t{Variable::kExported} : 0);
  cell.overwrite(std::move(converted));
  shell.variables.changed(slot);
}

void Sandbox::unset_variable(std::string_view name) {
  const Visit visit(Internals::core(*this));
  visit.guest.shell.scopes.unset(writable_slot(visit.guest.shell, name));
}

}  // namespace fuelsh
