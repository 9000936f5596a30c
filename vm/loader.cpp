#include "vm/loader.h"

#include "runtime/base/freezer.h"
#include "runtime/base/version.h"
#include "runtime/process/image.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

class Seeder {
 public:
  Seeder(Names& names, SlotTable<Variable>& variables) : names_(names), variables_(variables) {}

  void set(std::string_view name, Value value, uint32_t flags = 0) {
    const Slot slot = names_.intern(name);
    variables_.grow_to(slot + 1);
    variables_.edit(slot).value = std::move(value);
    variables_.edit(slot).flags |= flags;
  }
  void set(std::string_view name, std::string_view text, uint32_t flags = 0) { set(name, Value::parsed(text), flags); }
  void set_array(std::string_view name, std::initializer_list<std::string_view> items, uint32_t flags = 0) {
    const Ref<Array> array = make<Array>();
    for (const std::string_view item : items) array->push(Value(item));
    set(name, array_value(array), flags | Variable::kIndexed);
  }

 private:
  Names& names_;
  SlotTable<Variable>& variables_;
};

void mark_known_variables(SlotTable<Variable>& variables) {
  for (Slot slot = 0; slot < slot::kWatchedEnd; ++slot) variables.edit(slot).flags = Variable::kWatched;
  for (Slot slot = slot::kComputedBegin; slot < slot::kKnownEnd; ++slot)
    variables.edit(slot).flags = Variable::kComputed;
  const auto mark = [&](uint32_t flags, std::initializer_list<Slot> slots) {
    for (const Slot slot : slots) variables.edit(slot).flags |= flags;
  };
  mark(Variable::kInteger, {slot::kRandom, slot::kSrandom, slot::kBashpid, slot::kPpid, slot::kOptind});
  mark(Variable::kReadOnly, {slot::kPpid, slot::kShellopts, slot::kBashopts});
  mark(Variable::kIndexed, {slot::kFuncname, slot::kBashSource, slot::kBashLineno, slot::kBashArgc, slot::kBashArgv,
                            slot::kPipestatus, slot::kDirstack});
  mark(Variable::kAssociative, {slot::kBashAliases, slot::kBashCmds});
  mark(Variable::kExported, {slot::kPwd, slot::kOldpwd, slot::kShlvl});
}

}  // namespace

ShellImage::ShellImage(const Registry& registry) : names(registry) {
  constexpr std::string_view kMachine = "x86_64-pc-linux-gnu";  // the same on every host, as results must be
  bare.grow_to(names.size());
  mark_known_variables(bare);
  Seeder shell(names, bare);
  shell.set("IFS", " \t\n");
  shell.set("OPTIND", "1");
  shell.set("OPTERR", "1");
  shell.set("PS4", "+ ");
  shell.set("PATH", kDefaultPath);
  shell.set("BASH", "/usr/bin/bash");
  shell.set("SHELL", "/bin/bash");
  shell.set("TERM", "dumb");
  shell.set("BASH_VERSION", kBashVersion);
  shell.set_array("BASH_VERSINFO", {"5", "2", "15", "1", "release", kMachine}, Variable::kReadOnly);
  shell.set("HOSTNAME", Identity().host);
  shell.set("HOSTTYPE", "x86_64");
  shell.set("OSTYPE", "linux-gnu");
  shell.set("MACHTYPE", kMachine);
  shell.set("UID", Value::of(kUserId), Variable::kInteger | Variable::kReadOnly);
  shell.set("EUID", Value::of(kUserId), Variable::kInteger | Variable::kReadOnly);
  shell.set_array("GROUPS", {Decimal(kUserId)});

  Seeder sandbox(names, fresh.emplace(bare));
  sandbox.set("HOME", kHomeDirectory, Variable::kExported);
  sandbox.set("USER", Identity().user, Variable::kExported);
  sandbox.set("LANG", "C.UTF-8", Variable::kExported);
  sandbox.set("TZ", "UTC", Variable::kExported);
  sandbox.set("PATH", kDefaultPath, Variable::kExported);
  sandbox.set("PWD", kHomeDirectory);
  sandbox.set("SHLVL", "1");
  Freezer freezer(Freezer::Term::Forever);
  freeze_variables(bare, freezer);
  freeze_variables(*fresh, freezer);
  names.freeze(freezer);
}

Ref<Unit> Loader::load(std::string_view source, Grammar grammar, ParseState state, bool reuse, CompileOptions options) {
  constexpr size_t kRecentUnits = 128;
  constexpr size_t kLargestReused = 2048;
  constexpr size_t kRecentLibraries = 8;
  constexpr size_t kLargestLibrary = 128 << 10;
  constexpr size_t kLibraryShare = 512;
  state.max_nesting = limits.nesting;
  const auto build = [&] {
    const int64_t fuel_room = kernel_.scheduler.limits().fuel - current_meter->fuel_used();
    options.optimise = kernel_.optimising;
    options.defer_bodies = kernel_.optimising && reuse && source.size() > kLargestReused;
    options.ready = precompiled;
    return make<Unit>(compile(source, grammar, state, fuel_room, options), names);
  };
  // A library that each new shell sources is kept too, if it is small beside the memory that is left.
  const bool large = source.size() > kLargestReused;
  if (!reuse || !kernel_.optimising ||
      (large && (source.size() > kLargestLibrary || source.size() > current_meter->memory_room() / kLibraryShare))) {
    return build();
  }
  recent_.resize(kRecentUnits + kRecentLibraries);
  const uint64_t hash = hash_of_source(source);
  const auto index = static_cast<size_t>(large ? kRecentUnits + hash % kRecentLibraries : hash % kRecentUnits);
  // The bodies that an ended shell called would only add up.
  if (large && recent_[index] && recent_[index]->unique()) recent_[index]->bodies = {};
  Ref<Unit> unit = recent_[index];
  if (!unit || unit->program->source != source || !serves(*unit->program, grammar, state)) {
    unit = recent_[index] = nullptr;
    return recent_[index] = build();
  }
  pay_for_compiling(*unit->program, options.already_read);
  return unit;
}

[[gnu::noinline]] Unit& Loader::body_of(const CompiledFunction& function) {
  const Bytecode& program = *function.unit->program;
  const auto kept = [&]() -> Ref<Unit>& {
    if (function.unit->frozen()) return frozen_units_bodies_[function.entry];
    function.unit->bodies.resize(program.functions.size());
    return function.unit->bodies[static_cast<size_t>(function.entry - program.functions.data())];
  };
  Ref<Unit>& body = kept();
  if (body) return *body;
  const Prepaid without_turns(0);
  const ParseState state{.extglob = program.extglob, .posix = program.posix, .max_nesting = program.max_nesting};
  const int64_t fuel_room = kernel_.scheduler.limits().fuel - current_meter->fuel_used();
  BytecodePointer code =
      compile(program.text(function.entry->definition), Grammar::Script, state, fuel_room, {.already_read = true});
  if (!code->lone_definition) trap(TrapKind::Host);  // it parsed once, so this cannot be
  body = make<Unit>(std::move(code), names);
  return *body;
}

}  // namespace fuelsh
