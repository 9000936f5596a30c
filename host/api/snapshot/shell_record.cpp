// The shell of a snapshot. Names and options are spelled out, and functions are kept as source, so that the format
// outlives any change to slots or bytecode.
#include <algorithm>

#include "compiler/compile.h"
#include "host/api/snapshot/records.h"

namespace fuelsh::snapshot {
namespace {

constexpr uint32_t kVariableFlags =
    (Variable::kDeclared * 2 - 1) & ~uint32_t{Variable::kWatched | Variable::kLocal | Variable::kTemporary};
constexpr uint8_t kFunctionFlags = Function::kBuiltinDisabled * 2 - 1;
static_assert(kVariableFlags == 0x4DFF && kFunctionFlags == 15 && kReturnTrap == 67, "these numbers are in the format");
constexpr int kLastLine = 1 << 29;

void write_variables(Encoder& out, const Shell& shell) {
  // One that a new shell has is listed even if it was unset.
  const SlotTable<Variable>& initial = Images::get().shell.bare;
  std::vector<Slot> slots;
  for (Slot slot = 0; slot < shell.state.variables.size(); ++slot) {
    if (shell.variable(slot).exists() || (slot < initial.size() && initial[slot].exists())) slots.push_back(slot);
  }
  out.number(slots.size());
  for (const Slot slot : slots) {
    out.text(shell.name_of(slot));
    out.number(shell.variable(slot).flags & kVariableFlags);
    out.value(shell.variable(slot).value);
  }
}

// The VM trusts a computed variable to be the kind of thing that it computes: RANDOM is never an array.
void check_computed(Slot slot, uint32_t flags, const Value& value) {
  constexpr uint32_t kKind = Variable::kComputed | Variable::kArrayFlags | Variable::kNameRef;
  const SlotTable<Variable>& initial = Images::get().shell.bare;
  Decoder::expect(slot < initial.size() && (initial[slot].flags & kKind) == (flags & kKind) && value.is_unset(),
                  "the shell does not compute such a variable");
}

void read_variables(Decoder& in, SlotTable<Variable>& variables, Names& names) {
  for (size_t left = in.count(); left > 0; --left) {
    const Slot slot = names.intern(in.text());
    variables.grow_to(slot + 1);
    Variable& cell = variables.edit(slot);
    const uint32_t flags = in.small(kVariableFlags) & kVariableFlags;
    cell.value = in.value();
    if ((flags & Variable::kComputed) != 0) check_computed(slot, flags, cell.value);
    const uint32_t kind = flags & Variable::kArrayFlags;
    const uint32_t container = cell.value.tag() == Value::kAssoc ? Variable::kAssociative : Variable::kIndexed;
    const uint32_t held = cell.value.is_scalar() ? 0 : container;
    Decoder::expect(cell.value.is_unset() ? kind != Variable::kArrayFlags : kind == held,
                    "a variable is of the wrong kind");
    cell.flags = flags | (cell.flags & Variable::kWatched);
  }
}

void write_source(Encoder& out, const Bytecode& program) {
  out.text(program.source);
  out.number(program.extglob);
  out.number(program.posix);
  out.number(static_cast<uint64_t>(program.max_nesting));
  out.number(program.aliases.size());
  for (const auto& [name, text] : program.aliases) out.text(name), out.text(text);
}

Ref<Unit> read_source(Decoder& in, Names& names) {
  const std::string_view source = in.text();
  ParseState state{.extglob = in.flag(), .posix = in.flag(), .max_nesting = in.small(Meter::kUnlimited)};
  StringMap<Value> aliases;
  for (size_t left = in.count(); left > 0; --left) {
    const std::string_view name = in.text();
    aliases[name] = Value(in.text());
  }
  if (!aliases.empty()) state.aliases = &aliases;
  return make<Unit>(compile(source, Grammar::Script, state, in.fuel_left()), names);
}

uint64_t fingerprint(const Bytecode& program, const Bytecode::Function& function) {
  charge(price::kItem + current_meter->fuel_for(function.definition.size, price::kScan));
  return hash_bytes(program.text(function.definition), static_cast<uint64_t>(function.line));
}

// Another version may compile functions in another order, so the position is only a hint. It may also keep other text
// as the definition, and then the function is the one of that name at that position, or else the only one of that name.
const Bytecode::Function* find_function(Decoder& in, const Bytecode& program, std::string_view name) {
  const uint64_t hint = in.number(UINT32_MAX);
  const uint64_t wanted = in.number();
  const size_t count = program.functions.size();
  for (size_t tried = 0; tried < count; ++tried) {
    const Bytecode::Function& function = program.functions[static_cast<size_t>((hint + tried) % count)];
    if (fingerprint(program, function) == wanted) return &function;
  }
  charge(std::ssize(program.code));
  Vector<const Bytecode::Function*> named;
  for (const Instruction& each : program.code) {
    if (each.op != Op::Define || program.text(program.names[static_cast<size_t>(each.b)]) != name) continue;
    named.push_back(&program.functions[static_cast<size_t>(each.c)]);
    if (static_cast<uint64_t>(each.c) == hint) return named.back();
  }
  Decoder::expect(named.size() == 1, "a function is not in its source");
  return named[0];
}

void write_functions(Encoder& out, const Shell& shell) {
  const SlotTable<Function>& functions = shell.state.commands.functions;
  std::vector<Slot> slots;
  for (Slot slot = 0; slot < functions.size(); ++slot) {
    if (functions[slot].body || functions[slot].flags != 0) slots.push_back(slot);
  }
  out.number(slots.size());
  Numbering sources;
  for (const Slot slot : slots) {
    out.text(shell.name_of(slot));
    out.number(functions[slot].flags);
    const auto* function = static_cast<const CompiledFunction*>(functions[slot].body.get());
    out.number(function != nullptr);
    if (function == nullptr) continue;
    // By unit, since whether two units share their bytecode depends on a cache.
    const uint64_t earlier = sources.meet(function->unit.get());
    const Bytecode& program = *function->unit->program;
    out.number(earlier);
    if (earlier == 0) write_source(out, program);
    out.number(static_cast<uint64_t>(function->entry - program.functions.data()));
    out.number(fingerprint(program, *function->entry));
    out.value(function->file);
    out.signed_number(function->origin.line_base);
  }
}

void read_functions(Decoder& in, CommandTables& commands, Names& names) {
  SlotTable<Function>& functions = commands.functions;
  Vector<Ref<Unit>> units;
  for (size_t left = in.count(); left > 0; --left) {
    const Slot slot = names.intern(in.text());
    functions.grow_to(slot + 1);
    functions.edit(slot).flags = in.small(kFunctionFlags);
    commands.note_change(slot, names);
    if (!in.flag()) continue;
    const Ref<CompiledFunction> function = make<CompiledFunction>();
    const size_t earlier = in.small(units.size());
    function->unit = earlier != 0 ? units[earlier - 1] : units.emplace_back(read_source(in, names));
    function->entry = find_function(in, *function->unit->program, names[slot].name.view());
    function->file = Value(in.scalar().str());
    function->origin = {function->file, static_cast<int>(in.signed_number(-kLastLine, kLastLine))};
    function->line = function->origin.line_base + function->entry->line;
    functions.edit(slot).body = function;
    commands.note_change(slot, names);
  }
}

void write_options(Encoder& out, const ShellOptions& options) {
  const auto changed = [&](const ShellOptionInfo& info) { return options[info.option] != info.initially; };
  out.number(static_cast<uint64_t>(std::ranges::count_if(kShellOptions, changed)));
  for (const ShellOptionInfo& info : kShellOptions) {
    if (changed(info)) out.text(info.name), out.number(info.is_shopt), out.number(options[info.option]);
  }
}

void read_options(Decoder& in, ShellOptions& options) {
  for (size_t left = in.count(); left > 0; --left) {
    const std::string_view name = in.text();
    const std::optional<ShellOption> which = option_named(name, in.flag());
    Decoder::expect(which.has_value(), "an option is unknown");
    if (which) options.set(*which, in.flag());
  }
}

template <class T, class Write>
void write_each(Encoder& out, const Cow<T>& table, Write write) {
  out.number(table.get() != nullptr ? table.get()->size() : 0);
  if (table.get() == nullptr) return;
  for (const auto& entry : *table.get()) write(entry);
}

void write_tables(Encoder& out, const ShellState& state) {
  write_each(out, state.commands.aliases,
             [&](const auto& entry) { out.text(entry.key.view()), out.value(entry.value); });
  write_each(out, state.commands.hashed, [&](const auto& entry) {
    out.text(entry.key.view()), out.value(entry.value.path), out.signed_number(entry.value.hits);
  });
  write_each(out, state.traps.actions(),
             [&](const auto& entry) { out.signed_number(entry.first), out.value(entry.second); });
  write_each(out, state.directory_stack, [&](const Value& path) { out.value(path); });
  out.number(state.arguments.items.size());
  for (const Value& argument : state.arguments.items) out.value(argument);
}

void read_tables(Decoder& in, ShellState& state) {
  for (size_t left = in.count(); left > 0; --left) {
    const std::string_view name = in.text();
    state.commands.aliases.edit()[name] = in.scalar();
  }
  for (size_t left = in.count(); left > 0; --left) {
    const std::string_view name = in.text();
    state.commands.hashed.edit()[name] = {in.scalar(), in.signed_number(0, Meter::kUnlimited)};
  }
  for (size_t left = in.count(); left > 0; --left) {
    const auto condition = static_cast<int>(in.signed_number(kExitTrap, kReturnTrap));
    state.traps.set(condition, in.scalar());
  }
  for (size_t left = in.count(); left > 0; --left) state.directory_stack.edit().push_back(in.scalar());
  const Ref<Array> arguments = make<Array>();
  for (size_t left = in.count(); left > 0; --left) arguments->push(in.scalar());
  state.arguments = {arguments->items(), arguments};
}

}  // namespace

void write_shell(Encoder& out, const Shell& shell) {
  const ShellState& state = shell.state;
  write_variables(out, shell);
  write_functions(out, shell);
  write_options(out, state.options);
  write_tables(out, state);
  out.signed_number(state.last.status);
  out.signed_number(state.last.pipe_status);
  out.number(static_cast<uint64_t>(state.last.argument));
  for (const Value* value :
       {&state.last_argument, &state.name, &state.directory, &state.command_string, &state.pipe_statuses})
    out.value(*value);
  for (const int number : {state.shell_pid, state.parent_pid, state.last_background, state.random.last})
    out.signed_number(number);
  out.number(state.random.seed);
  out.number(state.option_offset);
  out.signed_number(state.seconds_origin);
  out.number(state.traps.active());
  out.number(state.utf8);
  out.number(state.commands.overridden != 0);
}

void read_shell(Decoder& in, ShellState& state, Names& names) {
  read_variables(in, state.variables, names);
  read_functions(in, state.commands, names);
  read_options(in, state.options);
  read_tables(in, state);
  state.last.status = static_cast<int16_t>(in.signed_number(0, INT16_MAX));
  state.last.pipe_status = static_cast<int16_t>(in.signed_number(LastCommand::kPipeline, INT16_MAX));
  state.last.argument = in.small(LastArgument::False);
  for (Value* value : {&state.last_argument, &state.name, &state.directory}) *value = in.scalar();
  state.command_string = in.value();
  state.pipe_statuses = in.value();
  Decoder::expect(state.directory.view().starts_with('/') &&
                      (state.command_string.is_scalar() || state.command_string.is_unset()) &&
                      (state.pipe_statuses.tag() == Value::kArray || state.last.pipe_status != LastCommand::kPipeline),
                  "a special parameter is of the wrong kind");
  for (int* number : {&state.shell_pid, &state.parent_pid, &state.last_background, &state.random.last})
    *number = static_cast<int>(in.signed_number(0, INT32_MAX));
  state.random.seed = in.small(UINT32_MAX);
  state.option_offset = in.small<size_t>(UINT32_MAX);
  state.seconds_origin = in.signed_number();
  state.traps.deactivate(kEveryTrap & ~in.small(kEveryTrap));
  state.utf8 = in.flag();
  in.flag();  // whether a builtin is overridden, which the functions have told already
}

}  // namespace fuelsh::snapshot
