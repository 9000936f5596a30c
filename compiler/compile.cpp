// The cache, and the meter that a compile runs under.
#include "compiler/compile.h"

#include <array>
#include <cassert>

#include "compiler/lowering.h"
#include "frontend/printer.h"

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
  uint64_t settings = 0;
  ProgramPointer program;
};

// Direct-mapped and per thread, so that it takes no lock. It holds at most 256 programs of 256 KiB.
constexpr size_t kCacheSlots = 256;
using Cache = std::array<CacheEntry, kCacheSlots>;
constexpr size_t kLargestCached = 256 << 10;

[[gnu::noinline]] Cache& thread_cache() {
  static thread_local Cache cache;
  return cache;
}

ProgramPointer compile_afresh(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room) {
  const std::shared_ptr<Program> program(new Program, [](Program* unused) {
    const Unmetered unmetered;
    delete unused;
  });
  CompileBudget budget(fuel_room, current_meter->memory_room());
  try {
    const MeterScope scope(budget.meter);
    with_stack_room([&] { Lowering(*program, source, state).lower(grammar); });
    assert(verify(*program).empty());
  } catch (const Trapped&) {  // NOLINT(bugprone-empty-catch): raised again below, as the run's own
  }
  if (budget.meter.trap_kind() != TrapKind::None) {
    charge(budget.meter.fuel_used());
    trap(budget.meter.trap_kind());
  }
  program->compile_fuel = budget.meter.fuel_used();
  program->compile_peak = budget.meter.memory_peak();
  program->bytes = budget.meter.memory_held();
  return program;
}

ProgramPointer find_or_compile(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room) {
  if (state.aliases != nullptr || grammar == Grammar::FirstLine || source.size() > kLargestCached) {
    return compile_afresh(source, grammar, state, fuel_room);
  }
  const uint64_t settings = static_cast<uint64_t>(state.max_nesting) << 8 | static_cast<uint64_t>(grammar) << 2 |
                            uint64_t{state.extglob} << 1 | uint64_t{state.posix};
  const uint64_t key = hash_bytes(source) + settings;
  const CacheEntry& entry = thread_cache()[key % kCacheSlots];
  // A hit that the run cannot afford is compiled anyway, to trap just where a miss would.
  if (entry.program && entry.key == key && entry.settings == settings && entry.program->source == source &&
      entry.program->compile_fuel <= fuel_room && entry.program->compile_peak <= current_meter->memory_room()) {
    return entry.program;
  }
  ProgramPointer program = compile_afresh(source, grammar, state, fuel_room);
  if (program->bytes <= kLargestCached) thread_cache()[key % kCacheSlots] = {key, settings, program};
  return program;
}

// The text was parsed once already, though perhaps with aliases that are needed to make sense of it.
template <class Print>
String reparse(std::string_view source, Print print) {
  charge_bytes(source.size(), price::kCompile);
  Arena arena;
  const ParseState state{.extglob = true, .max_nesting = Meter::kUnlimited};
  try {
    const ast::Command* command = Parser(source, 1, state, arena).parse_all()->as<ast::Sequence>().items.first;
    return command != nullptr ? print(*command) : String();
  } catch (const SyntaxError&) {
    return String(trim_space(source));
  }
}

}  // namespace

ProgramPointer compile(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room) {
  ProgramPointer program = find_or_compile(source, grammar, state, fuel_room);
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
