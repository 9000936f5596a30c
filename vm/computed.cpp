// Variables that are worked out when they are read, and where the shell is.
#include <algorithm>

#include "vm/dash.h"
#include "vm/ops.h"

namespace fuelsh {
namespace {

Value callee_name(const Frame& call, const Names& names) {
  return call.callee == Frame::kSourced ? Value("source") : names[call.callee].name;
}

int calling_line(const Frame& call) { return call.outer != nullptr ? call.outer->line() : 0; }

// What FUNCNAME, BASH_SOURCE or BASH_LINENO has for a call.
Value column_of(const Frame& call, Slot slot, const Names& names) {
  if (slot == slot::kFuncname) return callee_name(call, names);
  return slot == slot::kBashSource ? call.origin.file : Value::of(calling_line(call));
}

Value column_of(const CallSite& site, Slot slot) {
  return slot == slot::kFuncname ? site.function : slot == slot::kBashSource ? site.file : Value::of(site.line);
}

Value alias_table(const StringMap<Value>* aliases) {
  const Ref<Assoc> table = make<Assoc>(Assoc::kAliasBuckets);
  if (aliases != nullptr) {
    for (const auto& entry : *aliases) table->at(entry.key.view()) = entry.value;
  }
  return {Value::kAssoc, table};
}

}  // namespace

Vector<CallSite> Vm::call_sites() const {
  Vector<CallSite> sites;
  for (const Frame* each = frame; each != nullptr; each = each->outer) {
    owe(price::kItem);
    if (each->callee == Frame::kNoCall) continue;
    sites.push_back({callee_name(*each, names), each->origin.file, calling_line(*each)});
  }
  owe(static_cast<int64_t>(inherited_calls_->size()));
  sites.insert(sites.end(), inherited_calls_->begin(), inherited_calls_->end());
  return sites;
}

String Vm::message_prefix() const {
  if (is_dash()) return dash_message_prefix(*this);
  const Text name(frame != nullptr && !frame->origin.file.is_empty_text() ? frame->origin.file : state.name);
  return state.interactive || frame == nullptr ? formatted("{}: ", name.view())
                                               : formatted("{}: line {}: ", name.view(), line());
}

size_t Vm::count_calls() const {
  size_t count = inherited_calls_->size();
  for (const Frame* each = frame; each != nullptr; each = each->outer) count += each->callee != Frame::kNoCall ? 1 : 0;
  return count;
}

Value Vm::call_array_element(Slot slot, uint64_t index) const {
  for (const Frame* each = frame; each != nullptr; each = each->outer) {
    if (each->callee != Frame::kNoCall && index-- == 0) return column_of(*each, slot, names);
  }
  if (index >= inherited_calls_->size()) return Value::unset();
  return column_of((*inherited_calls_)[static_cast<size_t>(index)], slot);
}

// One column of call_sites().
Value Vm::make_call_array(Slot slot) const {
  const Prepaid prepaid;
  const Ref<Array> list = make<Array>();
  list->reserve(count_calls());
  for (const Frame* each = frame; each != nullptr; each = each->outer) {
    if (each->callee != Frame::kNoCall) list->push(column_of(*each, slot, names));
  }
  for (const CallSite& site : *inherited_calls_) list->push(column_of(site, slot));
  return array_value(list);
}

CommandPlace Vm::running_command() const {
  const Frame* running = frame;
  while (running != nullptr && running->is_fragment) running = running->outer;
  return running != nullptr ? CommandPlace{Ref(&running->unit), running->site()} : CommandPlace{};
}

// The generator that bash uses, so that RANDOM=42 gives the same numbers.
int64_t Vm::next_random() {
  if (!std::exchange(state.random.seeded, true))
    state.random.seed = static_cast<uint32_t>(process.kernel().random.next() >> 33);
  const int32_t previous = state.random.last;
  while (state.random.last == previous) {
    const uint64_t seed = state.random.seed != 0 ? state.random.seed : 123459876;
    state.random.seed = static_cast<uint32_t>(seed * 16807 % 2147483647);
    state.random.last = static_cast<int32_t>(((state.random.seed >> 16) ^ (state.random.seed & 0xFFFF)) & 0x7FFF);
  }
  return state.random.last;
}

Value Vm::computed_value(Slot slot) {
  if (slot == slot::kBashSource || slot == slot::kBashLineno ||
      (slot == slot::kFuncname && scopes.function_depth() > 0)) {
    pay_for_call_array();
    return make_call_array(slot);
  }
  owe(price::kItem);
  if (slot == slot::kFuncname) return Value::unset();
  const Ref<Array> list = variable(slot).has(Variable::kIndexed) ? make<Array>() : nullptr;
  switch (slot) {
    case slot::kUnderscore: {
      constexpr std::string_view kNamed[] = {"", "", "]", ":", "true", "false"};
      return state.last.argument == LastArgument::Stored ? state.last_argument
                                                         : Value(kNamed[static_cast<size_t>(state.last.argument)]);
    }
    case slot::kRandom: return Value::of(next_random());
    case slot::kSrandom: return Value::of(static_cast<int64_t>(process.kernel().random.next() >> 32));
    case slot::kSeconds: return Value::of((process.now() - state.seconds_origin) / kSecond);
    case slot::kEpochseconds: return Value::of(process.now() / kSecond);
    case slot::kEpochrealtime: {
      const Nanoseconds now = process.now();
      return Value(formatted("{}.{:06}", now / kSecond, now % kSecond / 1000));
    }
    case slot::kLineno: return Value::of(line());
    case slot::kBashpid: return Value::of(process.pid());
    case slot::kPpid: return Value::of(state.parent_pid);
    case slot::kBashSubshell: return Value::of(state.subshell_depth);
    case slot::kBashCommand: return trap_runner.command().text();
    case slot::kBashArgv0: return state.name;
    case slot::kBashExecutionString: return state.command_string;
    case slot::kBashArgc:
    case slot::kBashArgv:
      if (scopes.function_depth() == 0) state.argument_stack.begin(state.arguments.items);
      return array_value(slot == slot::kBashArgc ? state.argument_stack.counts() : state.argument_stack.words());
    case slot::kShellopts:
    case slot::kBashopts: return Value(option_names(slot == slot::kBashopts));
    case slot::kBashAliases: return alias_table(commands.aliases());
    case slot::kBashCmds: return {Value::kAssoc, commands.hashed_paths()};
    case slot::kPipestatus:
      if (state.last.pipe_status == LastCommand::kPipeline) return state.pipe_statuses;
      list->push(Value::of(state.last.pipe_status));
      break;
    case slot::kDirstack:
      list->push(state.directory);
      if (const Vector<Value>* stack = state.directory_stack.get()) {
        std::for_each(stack->rbegin(), stack->rend(), [&](const Value& path) { list->push(path); });
      }
      break;
    default: break;
  }
  return array_value(list);
}

void Vm::assign_computed(const Reference& reference, const Value& value) {
  int64_t number = 0;
  if (reference.slot == slot::kRandom) {
    state.random.seed = static_cast<uint32_t>(evaluate(value).value_or(0));
    state.random.last = 0;
    state.random.seeded = true;
  } else if (reference.slot == slot::kSeconds) {
    value.to_integer(number);
    state.seconds_origin =
        wrapping_subtract(process.now(), std::clamp<int64_t>(number, -(int64_t{1} << 32), int64_t{1} << 32) * kSecond);
  } else if (reference.slot == slot::kBashArgv0) {
    state.name = value;
  } else if (reference.slot == slot::kBashAliases && reference.key.is_scalar()) {
    commands.set_alias(Text(reference.key), Text(value));
  } else if (reference.slot == slot::kBashCmds && reference.key.is_scalar()) {
    if (commands.may_hash(Text(value), "")) commands.hash(Text(reference.key), {Value(Text(value).view())});
  } else if (reference.slot == slot::kDirstack && reference.key.is_scalar()) {
    number = evaluate(reference.key).value_or(0);
    Vector<Value>& stack = state.directory_stack.edit();
    if (number > 0 && number <= std::ssize(stack))
      stack[stack.size() - static_cast<size_t>(number)] = Value(Text(value).view());
  }
}

}  // namespace fuelsh
