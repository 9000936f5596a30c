// Loading parameters, and the tests on whether they are set.
#include "runtime/process/accounts.h"
#include "runtime/process/image.h"
#include "runtime/state/listing.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

Value positional_list(Vm& vm, char kind, bool with_zero) {
  const Value::Tag tag = kind == '*' ? Value::kStarList : Value::kArray;
  if (!with_zero) return array_value(Array::copy_of(vm.state.arguments.items), tag);
  const Ref<Array> list = make<Array>();
  list->reserve(vm.state.arguments.items.size() + 1);
  list->push(vm.state.name);
  for (const Value& argument : vm.state.arguments.items) list->push(argument);
  return array_value(list, tag);
}

Value special_parameter(Vm& vm, char name, uint8_t load_mode) {
  switch (name) {
    case '#': return Value::of(static_cast<int64_t>(vm.state.arguments.items.size()));
    case '?': return Value::of(vm.status());
    case '$': return Value::of(vm.state.shell_pid);
    case '-': return Value(vm.option_letters());
    case '0': return vm.state.name;
    case '!':
      return vm.checked(vm.state.last_background != 0 ? Value::of(vm.state.last_background) : Value::unset(), "$!",
                        load_mode);
    default: return positional_list(vm, name, (load_mode & mode::kWithZero) != 0);
  }
}

// Under set -u, measuring an array that is not set abandons the command, where reading it would end the shell.
void check_measurable(Vm& vm, Slot slot) {
  if (!vm.option(ShellOption::NoUnset) || vm.flow != Flow::None) return;
  Reference array{slot};
  if (vm.variables.follow(array) && !vm.variables.whole(array.slot).is_unset()) return;
  vm.error("{}: unbound variable", vm.name_of(slot));
  vm.abandon();
}

[[gnu::noinline]] void append_loaded(Vm& vm, Frame& frame, const Instruction& in) {
  frame.registers[in.a].append(vm.get(frame, in.b));
}

// FUNCNAME and its kin, which a trap may read for every command.
bool is_call_array(const Vm& vm, Slot slot) {
  return (slot == slot::kFuncname || slot == slot::kBashSource || slot == slot::kBashLineno) &&
         vm.variable(slot).has(Variable::kComputed) && vm.scopes.function_depth() > 0;
}

[[gnu::noinline]] void load_any_element(Vm& vm, Frame& frame, const Instruction& in, Value key) {
  Value element = vm.variables.read({slot_in(in.b), key});
  if (element.is_unset()) {
    if (in.has(mode::kCount)) check_measurable(vm, slot_in(in.b));
    const String name =
        vm.option(ShellOption::NoUnset) ? formatted("{}[{}]", vm.name_of(slot_in(in.b)), key.str()) : String();
    element = vm.checked(std::move(element), name, in.mode());
  }
  frame.registers[in.a] = std::move(element);
}

// `key` lasts until something is run.
[[gnu::noinline]] void load_element(Vm& vm, Frame& frame, const Instruction& in, const Value& key) {
  const Value& container = vm.variable(slot_in(in.b)).value;
  const Value* found = nullptr;
  if (container.tag() == Value::kAssoc) found = container.as<Assoc>().find(Text(key));
  else if (int64_t index = 0; container.tag() == Value::kArray && key.to_integer(index))
    found = container.as<Array>().find_dense(index);
  if (found != nullptr) frame.registers[in.a] = *found;
  else load_any_element(vm, frame, in, key);
}

Value::Tag list_tag(const Instruction& in) { return in.c == '*' ? Value::kStarList : Value::kArray; }

// The directory that ~+, ~- or ~N stands for, or ~user's home.
Value home_of(Vm& vm, std::string_view user) {
  if (user == "+" || user == "-") return vm.read(user == "+" ? slot::kPwd : slot::kOldpwd);
  if (const std::optional<int64_t> index = parse_integer(user)) {
    const Ref<Array> stack = vm.variables.values_of(slot::kDirstack);
    const Value* entry = stack->find(user[0] == '-' ? static_cast<int64_t>(stack->size()) - 1 + *index : *index);
    return entry != nullptr ? *entry : Value::unset();
  }
  if (Value home = vm.read(slot::kHome); user.empty() && !home.is_unset()) return home;
  if (user.empty() && vm.is_dash()) return Value::unset();
  Process& process = vm.process;
  const bool own = user.empty() ? process.files.who.is_usual() : user == process.kernel().identity.user;
  if (own && !process.kernel().as_linux) return Value(kHomeDirectory);
  const std::optional<UserEntry> entry =
      user.empty() ? user_with_id(process, process.files.who.user) : find_user(process, user);
  if (entry) return Value(entry->home);
  return Value::unset();
}

}  // namespace

void Vm::fail_unset(std::string_view name, std::string_view message) {
  error("{}: {}", name, message);
  const bool ends_command_string =
      state.source_flag == 'c' && state.subshell_depth == 0 && !option(ShellOption::ErrExit);
  fatal(ends_command_string ? 127 : 1);
}

Value Vm::checked(Value value, std::string_view name, uint8_t load_mode) {
  if (!value.is_unset()) return value;
  if ((load_mode & mode::kAllowUnset) == 0 && option(ShellOption::NoUnset) && flow == Flow::None)
    fail_unset(name.substr(is_dash() && name.starts_with('$') ? 1 : 0),
               is_dash() ? "parameter not set" : "unbound variable");
  return (load_mode & mode::kKeepUnset) != 0 ? value : Value();
}

Value Vm::load(Frame& running, Source source, uint8_t load_mode) {
  if (const Value* value = peek(running, source.bits)) return *value;
  if (source.kind() == Source::kArgument)
    return checked(Value::unset(), String("$").append(Decimal(source.index())), load_mode);
  Value value = read(source.index());
  return checked(std::move(value), name_of(source.index()), load_mode);
}

void op_Move(Vm& vm, Frame& frame, const Instruction& in) { frame.registers[in.a] = vm.take(frame, in.b); }

void op_Append(Vm& vm, Frame& frame, const Instruction& in) {
  if (const Value* value = vm.peek(frame, in.b)) frame.registers[in.a].append(*value);
  else append_loaded(vm, frame, in);
}

void op_Join(Vm& vm, Frame& frame, const Instruction& in) {
  Value& value = frame.registers[in.a];
  if (value.is_list() && value.as<Array>().size() == 0 && in.has(mode::kKeepUnset)) value = Value::unset();
  else if (value.is_list()) value = join_list(vm, value);
  else if (value.is_unset() && !in.has(mode::kKeepUnset)) value.clear();
}

void op_LoadRaw(Vm& vm, Frame& frame, const Instruction& in) {
  frame.registers[in.a] = vm.load(frame, {in.b}, in.mode());
}

void op_LoadSpecial(Vm& vm, Frame& frame, const Instruction& in) {
  frame.registers[in.a] = special_parameter(vm, static_cast<char>(in.b), in.mode());
}

void op_LoadElement(Vm& vm, Frame& frame, const Instruction& in) {
  const Value* key = vm.peek(frame, in.c);
  if (key == nullptr) return load_element(vm, frame, in, vm.get(frame, in.c));
  if (!key->is_integer() || !is_call_array(vm, slot_in(in.b))) return load_element(vm, frame, in, *key);
  Value element = vm.call_array_element(slot_in(in.b), static_cast<uint64_t>(key->integer()));
  if (element.is_unset()) return load_element(vm, frame, in, *key);
  vm.pay_for_call_array();
  frame.registers[in.a] = std::move(element);
}

void op_LoadAll(Vm& vm, Frame& frame, const Instruction& in) {
  if (in.has(mode::kCount) && is_call_array(vm, slot_in(in.b))) {
    vm.pay_for_call_array();
    return frame.registers[in.a].set_integer(static_cast<int64_t>(vm.count_calls()));
  }
  Reference reference{slot_in(in.b)};
  const bool found = vm.variables.follow(reference) && reference.key.is_unset();
  const Value whole = found ? vm.variables.whole(reference.slot) : Value::unset();
  Value& result = frame.registers[in.a];
  if (in.has(mode::kCount)) {
    if (whole.is_unset()) check_measurable(vm, slot_in(in.b));
    const size_t count = whole.tag() == Value::kArray   ? whole.as<Array>().size()
                         : whole.tag() == Value::kAssoc ? whole.as<Assoc>().size()
                                                        : size_t{whole.is_scalar()};
    result.set_integer(static_cast<int64_t>(count));
  } else if (whole.is_scalar() && in.has(mode::kWithZero)) {
    result = whole;  // ${scalar[@]:1} is a substring
  } else {
    result = array_value(found ? vm.variables.values_of(reference.slot) : make<Array>(), list_tag(in));
  }
}

void op_LoadKeys(Vm& vm, Frame& frame, const Instruction& in) {
  Reference reference{slot_in(in.b)};
  frame.registers[in.a] =
      array_value(vm.variables.follow(reference) ? vm.variables.keys_of(reference.slot) : make<Array>(), list_tag(in));
}

void op_LoadNames(Vm& vm, Frame& frame, const Instruction& in) {
  const Value prefix = vm.get(frame, in.b);
  const Ref<Array> list = make<Array>();
  for (const Slot slot : vm.variables.sorted()) {
    if (vm.name_of(slot).starts_with(prefix.view()) && !shown_value(vm, slot, Asked::InList).is_unset())
      list->push(vm.names[slot].name);
  }
  frame.registers[in.a] = array_value(list, list_tag(in));
}

void op_LoadIndirect(Vm& vm, Frame& frame, const Instruction& in) {
  Value pointer = vm.get(frame, in.c);
  Value target = vm.get(frame, in.b);
  Value& result = frame.registers[in.a];
  const std::string_view holder = pointer.str().substr(0, pointer.str().find('['));
  const std::optional<Slot> slot = vm.variables.find(holder);
  if (slot && holder == pointer.view() && vm.variable(*slot).has(Variable::kNameRef) &&
      !vm.variable(*slot).value.is_unset()) {
    Reference reference{*slot};  // ${!nameref} is the name
    vm.variables.follow(reference);
    result = reference.all == 0 && reference.key.is_unset() ? vm.names[reference.slot].name : vm.variable(*slot).value;
    return;
  }
  const std::string_view name = target.str();
  owe_for_formatting(1 + pointer.view().size());
  const auto checked = [&](Value value) {
    return value.is_unset() ? vm.checked(std::move(value), String("!").append(pointer.view()), in.mode()) : value;
  };
  if (target.is_unset() && (!is_name(holder) || (slot && vm.variable(*slot).exists()))) {
    result = checked(target);
  } else if (name.size() == 1 && contains("@*#?$!-0", name[0])) {
    result = special_parameter(vm, name[0], in.mode());
  } else if (all_digits(name)) {
    const auto index = static_cast<size_t>(parse_integer(name).value_or(0)) - 1;
    result = checked(index < vm.state.arguments.items.size() ? vm.state.arguments.items[index] : Value::unset());
  } else if (std::optional<Reference> reference = vm.variables.parse_reference(name)) {
    result = checked(vm.variables.read(std::move(*reference)));
  } else {
    if (target.is_unset()) vm.error("{}: invalid indirect expansion", pointer.view());
    else if (vm.flow == Flow::None) vm.error("{}: invalid variable name", name);
    vm.abandon();
  }
}

void op_LoadHome(Vm& vm, Frame& frame, const Instruction& in) {
  Value user = vm.get(frame, in.b);
  const bool stays = in.has(mode::kNotInPosix) && vm.option(ShellOption::Posix);
  const Value home = stays ? Value::unset() : home_of(vm, user.str());
  frame.registers[in.a] = home.is_scalar() ? home : Value(String("~").append(user.view()));
}

bool op_JumpIfSet(Vm& vm, Frame& frame, const Instruction& in) {
  Value& value = frame.registers[in.a];
  if (value.is_unset()) {
    value.clear();
    return false;
  }
  if (!value.is_list()) return !in.has(mode::kColon) || !value.is_empty_text();
  if (vm.is_dash()) return !in.has(mode::kColon) || !join_list(vm, value).is_empty_text();
  const size_t count = value.as<Array>().size();
  if (count == 0 || !in.has(mode::kColon)) return count > 0;
  // Two empty words are not null, unless "$*" joins them with nothing.
  if (count > 1 && !(value.tag() == Value::kStarList && in.has(mode::kQuoted))) return true;
  return !join_list(vm, value).is_empty_text();
}

void op_AssignDefault(Vm& vm, Frame& frame, const Instruction& in) {
  Value name = vm.get(frame, in.b);
  std::optional<Reference> reference = vm.variables.parse_reference(name.str());
  if (!reference && vm.is_dash()) vm.error("{}: bad variable name", name.view());
  else if (!reference) vm.error("${}: cannot assign in this way", name.view());
  if (reference && reference->all != 0) {  // for an associative array, @ is a key like any other
    const char key = std::exchange(reference->all, '\0');
    if (!vm.variables.follow(*reference) || !vm.variable(reference->slot).has(Variable::kAssociative)) {
      vm.error("{}: bad array subscript", name.view());
      return vm.abandon();
    }
    reference->key = Value(std::string_view(&key, 1));
  }
  if (!reference || !vm.variables.assign(*reference, vm.take(frame, in.c))) return vm.abandon();
  const Value value = vm.variables.read(*reference);
  frame.registers[in.a] = value.is_list() ? join_list(vm, value) : vm.checked(value, name.view(), mode::kAllowUnset);
}

void op_FailUnset(Vm& vm, Frame& frame, const Instruction& in) {
  Value message = vm.get(frame, in.c);
  const std::string_view standard = !in.has(mode::kColon) ? "parameter not set"
                                    : vm.is_dash()        ? "parameter not set or null"
                                                          : "parameter null or not set";
  vm.fail_unset(vm.get(frame, in.b).str(), message.is_empty_text() ? standard : message.str());
}

}  // namespace fuelsh
