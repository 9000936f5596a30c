// A sandbox's variables.
#include "host/c/handles.h"

namespace fuelsh::c {

// A VariableValue as a list, which C can walk by position.
struct ValueHandle {
  struct Item {
    std::string text;
    int64_t index = 0;
    std::string key;
  };

  int kind = FUELSH_VALUE_STRING;
  std::vector<Item> items;
};

FUELSH_HANDLE(fuelsh_value, ValueHandle);
FUELSH_HANDLE(fuelsh_variables, std::vector<std::pair<std::string, ValueHandle>>);

namespace {

using Indexed = std::map<int64_t, std::string>;
using Associative = std::map<std::string, std::string>;

ValueHandle listed(const std::string& text) { return {FUELSH_VALUE_STRING, {{.text = text}}}; }

ValueHandle listed(const Indexed& array) {
  ValueHandle value{FUELSH_VALUE_INDEXED};
  for (const auto& [index, text] : array) value.items.push_back({.text = text, .index = index});
  return value;
}

ValueHandle listed(const Associative& array) {
  ValueHandle value{FUELSH_VALUE_ASSOCIATIVE};
  for (const auto& [key, text] : array) value.items.push_back({.text = text, .key = key});
  return value;
}

ValueHandle listed_value(const VariableValue& value) {
  return std::visit([](const auto& held) { return listed(held); }, value);
}

fuelsh_value* give_value(const std::optional<VariableValue>& value) {
  return value ? give<fuelsh_value>(listed_value(*value)) : nullptr;
}

fuelsh_variables* give_variables(const VariableValues& variables) {
  Object<fuelsh_variables> list;
  for (const auto& [name, value] : variables) list.emplace_back(name, listed_value(value));
  return give<fuelsh_variables>(std::move(list));
}

template <class Key>
std::map<Key, std::string> mapped(const ValueHandle& value, Key ValueHandle::Item::* key) {
  std::map<Key, std::string> array;
  for (const ValueHandle::Item& each : value.items) array[each.*key] = each.text;
  return array;
}

VariableValue unlisted(const ValueHandle& value) {
  if (value.kind == FUELSH_VALUE_INDEXED) return mapped(value, &ValueHandle::Item::index);
  if (value.kind == FUELSH_VALUE_ASSOCIATIVE) return mapped(value, &ValueHandle::Item::key);
  return value.items.front().text;
}

template <class Handle>
auto& array_items(Handle* value, int kind) {
  if (from(value).kind != kind)
    throw Error(std::string("the value is not an ") + (kind == FUELSH_VALUE_INDEXED ? "indexed" : "associative") +
                " array");
  return from(value).items;
}

}  // namespace
}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

fuelsh_value* fuelsh_sandbox_variable(fuelsh_sandbox* sandbox, const char* name) {
  return guarded([&] { return give_value(from(sandbox).sandbox.variable(required(name, "name"))); });
}

fuelsh_value* fuelsh_run_variable(const fuelsh_run* run, const char* name) {
  return guarded([&] { return give_value(from(run).variable(required(name, "name"))); });
}

fuelsh_variables* fuelsh_run_variables(const fuelsh_run* run) {
  return guarded([&] { return give_variables(from(run).variables()); });
}

fuelsh_variables* fuelsh_run_locals(const fuelsh_run* run) {
  return guarded([&] { return give_variables(from(run).locals()); });
}

void fuelsh_variables_free(fuelsh_variables* variables) { discard(variables); }

size_t fuelsh_variables_count(const fuelsh_variables* variables) {
  return guarded([&] { return from(variables).size(); });
}

const char* fuelsh_variables_name(const fuelsh_variables* variables, size_t i) {
  return guarded([&] { return item(from(variables), i).first.c_str(); });
}

const fuelsh_value* fuelsh_variables_value(const fuelsh_variables* variables, size_t i) {
  return guarded([&] { return lend<const fuelsh_value>(item(from(variables), i).second); });
}

int fuelsh_sandbox_set_string(fuelsh_sandbox* sandbox, const char* name, const char* text, int exported) {
  return guarded([&] {
    from(sandbox).sandbox.set_variable(required(name, "name"), std::string(required(text, "text")), exported != 0);
  });
}

int fuelsh_sandbox_set_variable(fuelsh_sandbox* sandbox, const char* name, const fuelsh_value* value, int exported) {
  return guarded(
      [&] { from(sandbox).sandbox.set_variable(required(name, "name"), unlisted(from(value)), exported != 0); });
}

int fuelsh_sandbox_unset_variable(fuelsh_sandbox* sandbox, const char* name) {
  return guarded([&] { from(sandbox).sandbox.unset_variable(required(name, "name")); });
}

fuelsh_value* fuelsh_value_new_string(const char* text) {
  return guarded([&] { return give<fuelsh_value>(listed(std::string(required(text, "text")))); });
}

fuelsh_value* fuelsh_value_new_indexed() {
  return guarded([&] { return give<fuelsh_value>({FUELSH_VALUE_INDEXED}); });
}

fuelsh_value* fuelsh_value_new_associative() {
  return guarded([&] { return give<fuelsh_value>({FUELSH_VALUE_ASSOCIATIVE}); });
}

void fuelsh_value_free(fuelsh_value* value) { discard(value); }

int fuelsh_value_add_indexed(fuelsh_value* value, int64_t index, const char* text) {
  return guarded([&] {
    ValueHandle::Item added{.index = index};
    added.text = required(text, "text");
    array_items(value, FUELSH_VALUE_INDEXED).push_back(std::move(added));
  });
}

int fuelsh_value_add_keyed(fuelsh_value* value, const char* key, const char* text) {
  return guarded([&] {
    ValueHandle::Item added;
    added.key = required(key, "key");
    added.text = required(text, "text");
    array_items(value, FUELSH_VALUE_ASSOCIATIVE).push_back(std::move(added));
  });
}

int fuelsh_value_kind(const fuelsh_value* value) {
  return guarded([&] { return from(value).kind; });
}

size_t fuelsh_value_count(const fuelsh_value* value) {
  return guarded([&] { return from(value).items.size(); });
}

const char* fuelsh_value_text(const fuelsh_value* value, size_t i) {
  return guarded([&] { return item(from(value).items, i).text.c_str(); });
}

int64_t fuelsh_value_index(const fuelsh_value* value, size_t i) {
  return guarded([&] { return item(array_items(value, FUELSH_VALUE_INDEXED), i).index; });
}

const char* fuelsh_value_key(const fuelsh_value* value, size_t i) {
  return guarded([&] { return item(array_items(value, FUELSH_VALUE_ASSOCIATIVE), i).key.c_str(); });
}
