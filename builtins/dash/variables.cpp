// export, readonly, local, unset and read.
#include "builtins/dash/builtins.h"

namespace fuelsh {

extern const Builtin kRead;

namespace dash {
namespace {

struct Declared {
  explicit Declared(Value& word) : name(word.str().substr(0, word.str().find('='))) {
    if (name.size() < word.view().size()) value = Value::parsed(word.view().substr(name.size() + 1));
  }

  std::string_view name;
  Value value = Value::unset();
};

bool is_good_name(Shell& shell, std::string_view name) {
  if (!is_name(name)) refuse(shell, "{}: bad variable name", name);
  return is_name(name);
}

bool may_change(Shell& shell, std::string_view name) {
  return is_good_name(shell, name) && shell.variables.writable(shell.slot_of(name));
}

}  // namespace

Vector<std::string_view> operand_texts(Arguments arguments) {
  Vector<std::string_view> texts;
  texts.reserve(arguments.size());
  for (Value& argument : arguments.subspan(1)) texts.push_back(argument.str());
  return texts;
}

String quoted(std::string_view text) {
  charge_bytes(text.size(), price::kByteLoop);
  String result;
  do {
    const std::string_view plain = text.substr(0, text.find('\''));
    const std::string_view quotes = text.substr(0, text.find_first_not_of('\'', plain.size())).substr(plain.size());
    result.append("'").append(plain).append("'");
    if (!quotes.empty()) result.append("\"").append(quotes).append("\"");
    text.remove_prefix(plain.size() + quotes.size());
  } while (!text.empty());
  return result;
}

bool assign_checked(Shell& shell, std::string_view name, Value value) {
  if (value.is_unset()) return is_good_name(shell, name);
  return may_change(shell, name) && shell.assign(shell.slot_of(name), std::move(value)) && shell.flow == Flow::None;
}

Status run_export(Shell& shell, Arguments arguments) {
  const std::string_view command = shell.process.name;
  const uint32_t mark = command == "export" ? Variable::kExported : Variable::kReadOnly;
  const Flags flags(shell, arguments, "p");
  if (!flags) return kDashFailure;
  if (flags['p'] || flags.operands.empty()) {
    for (const Slot slot : shell.variables.sorted()) {
      if (!shell.variable(slot).has(mark)) continue;
      const Value value = shell.variable(slot).value;
      shell.process.out().print("{} {}{}\n", command, shell.name_of(slot),
                                value.is_unset() ? "" : '=' + quoted(Text(value)));
    }
    return 0;
  }
  for (Value& word : flags.operands) {
    charge(price::kItem);
    Declared declared(word);
    if (!assign_checked(shell, declared.name, std::move(declared.value))) return kDashFailure;
    shell.state.variables.edit(shell.slot_of(declared.name)).flags |= mark;
  }
  return 0;
}

Status run_local(Shell& shell, Arguments arguments) {
  if (shell.scopes.function_scope() == 0) return refuse(shell, "not in a function");
  for (Value& word : arguments.subspan(1)) {
    charge(price::kItem);
    if (word.str() == "-") {
      shell.scopes.make_options_local();
      continue;
    }
    Declared declared(word);
    if (!is_good_name(shell, declared.name)) return kDashFailure;
    const Slot slot = shell.slot_of(declared.name);
    if (!shell.variable(slot).has(Variable::kReadOnly)) shell.scopes.declare_local(slot);
    if (!assign_checked(shell, declared.name, std::move(declared.value))) return kDashFailure;
  }
  return 0;
}

Status run_unset(Shell& shell, Arguments arguments) {
  bool functions = false;
  const Flags flags(shell, arguments, "fv",
                    [&](char letter, bool /*on*/, std::string_view /*value*/) { functions = letter == 'f'; });
  if (!flags) return kDashFailure;
  for (Value& word : flags.operands) {
    charge(price::kItem);
    const std::optional<Slot> slot = shell.names.find(word.str());
    if (functions) {
      if (slot && shell.commands.find_function(*slot) != nullptr) shell.commands.set_function(*slot, nullptr);
    } else if (slot || !is_name(word.view())) {
      if (!may_change(shell, word.view())) return kDashFailure;
      shell.scopes.unset(shell.slot_of(word.view()));
    }
  }
  return shell.flow == Flow::None ? 0 : kDashFailure;
}

// Only -r and -p, and there is no REPLY. The line is split as bash splits it.
Status run_read(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "p:r");
  if (!flags) return kDashFailure;
  if (flags.operands.empty()) return refuse(shell, "arg count");
  for (Value& name : flags.operands) {
    if (!may_change(shell, name.str())) return kDashFailure;
  }
  return kRead.run(shell, arguments);
}

}  // namespace dash
}  // namespace fuelsh
