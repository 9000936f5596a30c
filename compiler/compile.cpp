// The cache, and the meter that a compile runs under.
#include "compiler/compile.h"

#include <algorithm>
#include <array>
#include <cassert>

#include "compiler/lowering.h"
#include "frontend/printer.h"
#include "runtime/base/caught.h"

namespace fuelsh {
namespace {

// Stops a compile that the run could not pay for.
class CompileBudget final : public Supervisor {
 public:
  CompileBudget(int64_t fuel, size_t memory) {
    meter.begin_run(this, memory);
    meter.set_checkpoint(fuel);
  }
  void checkpoint() override { meter.trap(TrapKind::Fuel); }
  void trapping(TrapKind /*kind*/) override {}

  Meter meter;
};

struct CacheEntry {
  uint64_t key = 0;
  BytecodePointer program;
};

// Direct-mapped and per thread, so that it takes no lock. It holds at most 256 programs of 256 KiB.
constexpr size_t kCacheSlots = 256;
using Cache = std::array<CacheEntry, kCacheSlots>;
constexpr size_t kLargestCached = 256 << 10;

[[gnu::noinline]] Cache& thread_cache() {
  static thread_local const auto cache = std::make_unique<Cache>();  // too large for a library's own storage
  return *cache;
}

void keep_aliases(const StringMap<Value>& aliases, Bytecode& program) {
  for (const auto& entry : aliases) {
    const Text text(entry.value);
    charge(price::kAllocation + current_meter->fuel_for(entry.key.view().size() + text.size(), price::kCopy));
    program.aliases.emplace_back(entry.key.view(), text.view());
  }
}

BytecodePointer compile_afresh(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room) {
  const std::shared_ptr<Bytecode> program(new Bytecode, [](Bytecode* unused) {
    const Unmetered unmetered;
    delete unused;
  });
  CompileBudget budget(fuel_room, current_meter->memory_room());
  caught<Trapped>([&] {  // raised again below, as the run's own
    const MeterScope scope(budget.meter);
    with_stack_room([&] { Lowering(*program, source, state).lower(grammar); });
    assert(verify(*program).empty());
    if (state.aliases != nullptr && !program->functions.empty()) keep_aliases(*state.aliases, *program);
  });
  if (budget.meter.trap_kind() != TrapKind::None) {
    charge(budget.meter.fuel_used());
    trap(budget.meter.trap_kind());
  }
  program->grammar = grammar;
  program->extglob = state.extglob;
  program->posix = state.posix;
  program->max_nesting = state.max_nesting;
  program->compile_fuel = budget.meter.fuel_used();
  program->compile_peak = budget.meter.memory_peak();
  program->bytes = budget.meter.memory_held();
  return program;
}

BytecodePointer find_or_compile(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room,
                                const BytecodePointer& ready) {
  if (state.aliases != nullptr || grammar == Grammar::FirstLine)
    return compile_afresh(source, grammar, state, fuel_room);
  // What the run cannot afford is compiled anyway, to trap just where a miss would.
  const auto serves = [&](const BytecodePointer& program) {
    return program && program->grammar == grammar && program->extglob == state.extglob &&
           program->posix == state.posix && program->max_nesting == state.max_nesting && program->source == source &&
           program->compile_fuel <= fuel_room && program->compile_peak <= current_meter->memory_room();
  };
  if (serves(ready)) return ready;
  if (source.size() > kLargestCached) return compile_afresh(source, grammar, state, fuel_room);
  const uint64_t key =
      hash_bytes(source) + (static_cast<uint64_t>(grammar) << 2 | uint64_t{state.extglob} << 1 | uint64_t{state.posix});
  const CacheEntry& entry = thread_cache()[key % kCacheSlots];
  if (entry.key == key && serves(entry.program)) return entry.program;
  BytecodePointer program = compile_afresh(source, grammar, state, fuel_room);
  if (program->bytes <= kLargestCached) thread_cache()[key % kCacheSlots] = {key, program};
  return program;
}

// The text was parsed once already, so an error only means that it is part of a command.
template <class Print>
String reparse(std::string_view source, Print print) {
  charge_bytes(source.size(), price::kCompile);
  Arena arena;
  const ParseState state{.extglob = true, .max_nesting = Meter::kUnlimited, .for_printing = true};
  String printed;
  const std::optional<SyntaxError> error = caught<SyntaxError>([&] {
    const ast::Command* command = Parser(source, 1, state, arena).parse_all()->as<ast::Sequence>().items.first;
    if (command != nullptr) printed = print(*command);
  });
  return error ? String(trim_space(source)) : std::move(printed);
}

}  // namespace

BytecodePointer compile(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room,
                        const BytecodePointer& ready) {
  String cleaned;  // the lowering would take a NUL for a kHole
  if (contains(source, '\0')) std::ranges::remove_copy(source, std::back_inserter(cleaned), '\0'), source = cleaned;
  BytecodePointer program = find_or_compile(source, grammar, state, fuel_room, ready);
  {
    const MemoryHold working_memory(program->compile_peak);
  }
  charge(program->compile_fuel);
  return program;
}

void clear_program_cache() { thread_cache() = {}; }

String reprint_function(std::string_view name, std::string_view definition) {
  return reparse(definition, [&](const ast::Command& command) {
    return print_function(name, command.kind == ast::CommandKind::Function ? *command.as<ast::Block>().body : command);
  });
}

String reprint_command(std::string_view source) { return reparse(source, print_command); }

}  // namespace fuelsh
