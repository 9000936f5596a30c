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

// Stops a compile that the run could not pay for, or holds it until the run is refuelled.
class CompileBudget final : public Supervisor {
 public:
  CompileBudget(int64_t prepaid, int64_t fuel, size_t memory) : prepaid_(prepaid) {
    meter.begin_run(this, memory);
    meter.set_checkpoint(prepaid + fuel);
  }
  void checkpoint() override {
    const MeterScope scope(run_);
    int64_t room = -1;
    if (caught<Trapped>([&] { room = run_.await_fuel(meter.fuel_used() - prepaid_); })) meter.trap(run_.trap_kind());
    if (room < 0) meter.trap(TrapKind::Fuel);
    meter.set_checkpoint(prepaid_ + room);
  }
  void trapping(TrapKind /*kind*/) override {}

  Meter meter;

 private:
  Meter& run_ = *current_meter;
  int64_t prepaid_;
};

struct CacheEntry {
  uint64_t key = 0;
  uint64_t sighted = 0;  // the last key that missed here
  BytecodePointer program;
};

// Direct-mapped and per thread, so that it takes no lock. It holds at most 256 programs of 256 KiB.
constexpr size_t kCacheSlots = 256;
using Cache = std::array<CacheEntry, kCacheSlots>;
constexpr size_t kLargestCached = 256 << 10;
constexpr size_t kSmallSource = 1024;

[[gnu::noinline]] Cache& thread_cache() {
  static thread_local const auto cache = std::make_unique<Cache>();  // too large for a library's own storage
  return *cache;
}

// A command that runs one script may never need the cache's pages.
[[gnu::noinline]] bool is_threads_first() {
  static constinit thread_local bool first = true;
  return std::exchange(first, false);
}

void note_aliases(const StringMap<Value>& aliases, Vector<String>& asked, Bytecode& program) {
  const Prepaid prepaid;  // the parser has looked each up already
  std::ranges::sort(asked);
  asked.erase(std::unique(asked.begin(), asked.end()), asked.end());
  for (String& word : asked) {
    if (const Value* text = aliases.find(word)) program.aliases.emplace_back(std::move(word), Text(*text).view());
    else program.not_aliases.push_back(std::move(word));
  }
  program.read_with_aliases = true;
}

BytecodePointer compile_afresh(std::string_view source, Grammar grammar, ParseState state, int64_t fuel_room,
                               const CompileOptions& options) {
  const std::shared_ptr<Bytecode> program(new Bytecode, [](Bytecode* unused) {
    const Unmetered unmetered;
    delete unused;
  });
  program->optimised = options.optimise;
  program->defers_bodies = options.defer_bodies;
  // The parser charges as it goes, but the price of reading covers all that ordinary text needs.
  CompileBudget budget(price_of_reading(source.size()), fuel_room, current_meter->memory_room());
  caught<Trapped>([&] {  // raised again below, as the run's own
    const MeterScope scope(budget.meter);
    Vector<String> asked;
    state.alias_candidates = &asked;
    with_stack_room([&] { Lowering(*program, source, state).lower(grammar, options.least_bytes); });
    assert(verify(*program).empty());
    if (state.aliases != nullptr) note_aliases(*state.aliases, asked, *program);
  });
  if (budget.meter.trap_kind() != TrapKind::None) {
    charge(std::max<int64_t>(budget.meter.fuel_used() - price_of_reading(source.size()), 0));
    trap(budget.meter.trap_kind());
  }
  program->grammar = grammar;
  program->extglob = state.extglob;
  program->posix = state.posix;
  program->dash = state.dash;
  program->max_nesting = state.max_nesting;
  program->extra_fuel = std::max<int64_t>(budget.meter.fuel_used() - price_of_reading(program->source.size()), 0);
  program->compile_peak = budget.meter.memory_peak();
  program->bytes = budget.meter.memory_held();
  return program;
}

BytecodePointer find_or_compile(std::string_view source, Grammar grammar, const ParseState& state, int64_t fuel_room,
                                const CompileOptions& options) {
  if (!options.optimise || grammar == Grammar::FirstLines)
    return compile_afresh(source, grammar, state, fuel_room, options);
  // What the run cannot afford is compiled anyway, to trap just where a miss would.
  const auto usable = [&](const BytecodePointer& program) {
    return program && program->defers_bodies == options.defer_bodies && program->source == source &&
           serves(*program, grammar, state) && program->extra_fuel <= fuel_room &&
           program->compile_peak <= current_meter->memory_room();
  };
  // Noting the aliases takes memory, and the peak must not tell who compiled it.
  const bool with_aliases = state.aliases != nullptr;
  if (!with_aliases && usable(options.ready)) return options.ready;
  if (source.size() > kLargestCached || is_threads_first())
    return compile_afresh(source, grammar, state, fuel_room, options);
  const uint64_t key =
      hash_of_source(source) + (static_cast<uint64_t>(grammar) << 4 | uint64_t{state.dash} << 3 |
                                uint64_t{with_aliases} << 2 | uint64_t{state.extglob} << 1 | uint64_t{state.posix});
  const CacheEntry& entry = thread_cache()[key % kCacheSlots];
  if (entry.key == key && usable(entry.program)) return entry.program;
  BytecodePointer program = compile_afresh(source, grammar, state, fuel_room, options);
  // Most small scripts never come again, and keeping one would send the next compile to cold memory.
  CacheEntry& place = thread_cache()[key % kCacheSlots];
  const bool keeps = program->bytes <= kLargestCached && (place.sighted == key || source.size() > kSmallSource);
  if (keeps) place = {key, key, program};
  else place.sighted = key;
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
                        const CompileOptions& options) {
  const bool whole = grammar != Grammar::FirstLines;
  String cleaned;  // the lowering would take a NUL for a kHole
  if (whole && contains(source, '\0')) {
    std::ranges::remove_copy(source, std::back_inserter(cleaned), '\0');
    source = cleaned;
  }
  // It is paid for first if its size is known. No other task may run meanwhile, since `state` points into the shell.
  const bool pays_first = whole && !options.already_read;
  if (pays_first) current_meter->charge_keeping_turn(price_of_reading(source.size()));
  BytecodePointer program = find_or_compile(source, grammar, state, fuel_room, options);
  {
    const MemoryHold working_memory(program->compile_peak);
  }
  pay_for_compiling(*program, pays_first || options.already_read);
  return program;
}

uint64_t hash_of_source(std::string_view source) {
  constexpr size_t kSample = 1024;
  if (source.size() <= 4 * kSample) return hash_bytes(source);
  uint64_t hash = source.size();
  for (const size_t at : {size_t{0}, source.size() / 2, source.size() - kSample})
    hash = hash * 31 + hash_bytes(source.substr(at, kSample));
  return hash;
}

bool serves(const Bytecode& program, Grammar grammar, const ParseState& state) {
  if (program.grammar != grammar || program.extglob != state.extglob || program.posix != state.posix ||
      program.dash != state.dash || program.max_nesting != state.max_nesting ||
      program.read_with_aliases != (state.aliases != nullptr)) {
    return false;
  }
  if (state.aliases == nullptr) return true;
  const auto is_unchanged = [&](const std::pair<String, String>& alias) {
    const Value* text = find_alias(*state.aliases, alias.first);
    return text != nullptr && Text(*text).view() == alias.second;
  };
  return std::ranges::all_of(program.aliases, is_unchanged) &&
         std::ranges::none_of(program.not_aliases,
                              [&](const String& word) { return find_alias(*state.aliases, word); });
}

void pay_for_compiling(const Bytecode& program, bool already_read) {
  charge(program.extra_fuel + (already_read ? 0 : price_of_reading(program.source.size())));
}

void clear_program_cache() { thread_cache() = {}; }

String reprint_function(std::string_view name, std::string_view definition) {
  return reparse(definition, [&](const ast::Command& command) {
    return print_function(name, command.kind == ast::CommandKind::Function ? *command.as<ast::Block>().body : command);
  });
}

String reprint_command(std::string_view source) {
  return reparse(source, [](const ast::Command& command) { return print_command(command); });
}

std::optional<String> reprint_script(std::string_view source, const ParseState& state) {
  charge_bytes(source.size(), price::kCompile);
  ParseState printing = state;
  printing.for_printing = true;
  Arena arena;
  Parser parser(source, 1, printing, arena);
  String printed;
  const auto print_lines = [&] {
    for (int line = parser.line(); const ast::Command* commands = parser.parse_line(); line = parser.line()) {
      if (commands->line > line) printed += '\n';  // for any number of blank lines and comments
      printed.append(print_command(*commands, true)).append("\n");
    }
  };
  return caught<SyntaxError>(print_lines) ? std::nullopt : std::optional(printed + '\n');
}

std::optional<String> list_locale_strings(std::string_view source, const ParseState& state) {
  Vector<String> strings;
  ParseState listing = state;
  listing.locale_strings = &strings;
  if (!reprint_script(source, listing)) return std::nullopt;
  String list;
  for (const String& each : strings) list.append(each).append("\n");
  return list;
}

}  // namespace fuelsh
