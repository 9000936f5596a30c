// The dispatch loop: each instruction jumps straight to the next one's code, through a table of labels.
//
// Rules for whoever writes an instruction:
//
// 1. It has no price. The compiler prices syntax, and each instruction carries the sum so far. The loop keeps `unpaid`,
//    the first instruction that it has not paid for, and settles with one subtraction whenever control jumps or
//    leaves the loop. So straight code pays nothing for being counted.
// 2. A fast case (fast_paths.h) does just what op_NAME would, and only where op_NAME would charge nothing.
// 3. Settling may pause or trap the run, but tasks take turns only at a jump that repeats a loop, and where a handler
//    charges. Those places are the same however the code was optimised.
// 4. A handler reads its own instruction and no other. What it needs to know of its neighbours is a mode or an operand.
// 5. A handler that sets `flow` just returns, and the loop unwinds. `running.pc` is right only outside the loop.
//
// A profiled run has a copy of the loop to itself.
#include <array>

#include "vm/code_profiler.h"
#include "vm/fast_paths.h"

namespace fuelsh {
namespace {

template <bool kProfiled>
[[gnu::always_inline]] inline void tell_profiler(Vm& vm, const Frame& running, const Instruction* unpaid) {
  if constexpr (kProfiled) CodeProfiler::of(vm.process.scheduler())->paying_for(running, unpaid);
}

// An instruction loses its fast case only to the cautions that bear on it. With kAll, each goes first to `watch`.
template <bool kProfiled>
const void* const* cautious_table(unsigned lost, const void* const* quick, const void* const* careful,
                                  const void* watch) {
  using Table = std::array<const void*, std::size(kOps)>;
  static const auto tables = [&] {
    std::array<Table, Cautions::kAll + 1> made{};
    for (unsigned shortcuts = 0; shortcuts < Cautions::kAll; ++shortcuts) {
      for (size_t op = 0; op < std::size(kOps); ++op)
        made[shortcuts][op] = (shortcuts_of(static_cast<Op>(op)) & shortcuts) != 0 ? careful[op] : quick[op];
    }
    made[Cautions::kAll].fill(watch);
    return made;
  }();
  return tables[lost].data();
}

void before_profiled_command(Vm& vm, Frame& running) {
  CodeProfiler* profiler = CodeProfiler::of(vm.process.scheduler());
  profiler->enter_next_command(running);
  const ProfiledScope scope(profiler);
  vm.before_command(running);
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-function-size)

#define DISPATCH()                            \
  do {                                        \
    if constexpr (kProfiled) goto observing;  \
    goto* table[static_cast<size_t>(pc->op)]; \
  } while (false)
#define NEXT()  \
  do {          \
    ++pc;       \
    DISPATCH(); \
  } while (false)

// Pays up to this instruction, and says whether the meter needs attention. The saved pc lets a trap find its line.
#ifdef FUELSH_UNMETERED_DISPATCH  // only for measuring what counting costs
#define SPEND() (running.pc = pc, false)
#else
#define SPEND() \
  (running.pc = pc, tell_profiler<kProfiled>(*this, running, unpaid), meter.spend(fuel_between(*unpaid, pc[1])))
#endif

#define SETTLE()                    \
  do {                              \
    if (SPEND()) [[unlikely]]       \
      meter.charge_keeping_turn(0); \
  } while (false)

#define JUMP()                \
  do {                        \
    if (SPEND()) [[unlikely]] \
      goto jumping_slowly;    \
    unpaid = pc += pc->c;     \
    DISPATCH();               \
  } while (false)
#define JUMP_IF(condition) \
  do {                     \
    if (condition) JUMP(); \
    NEXT();                \
  } while (false)

// What ran may have changed the options, or begun a break, a return or an error.
#define RESUME(distance)                                          \
  do {                                                            \
    if (flow != Flow::None) [[unlikely]]                          \
      goto unwinding;                                             \
    unpaid = pc += (distance);                                    \
    if (state.cautions.lost() != Cautions::kNothing) [[unlikely]] \
      goto choose_table;                                          \
    table = kQuick;                                               \
    DISPATCH();                                                   \
  } while (false)

#define CALL_Inline(name)
#define CALL_Outline(name)        \
  call_##name : SETTLE();         \
  op_##name(*this, running, *pc); \
  RESUME(1);
#define CALL_Branch(name)                                        \
  call_##name : SETTLE();                                        \
  distance = op_##name(*this, running, *pc) ? pc->c : 1;         \
  if (distance <= 0 && pc->has(mode::kRepeats)) meter.charge(0); \
  RESUME(distance);
#define CALL_Guarded(name)                                              \
  run_##name : if (fast_##name(*this, running, *pc)) [[likely]] NEXT(); \
  CALL_Outline(name)
#define CALL_GuardedBranch(name)                        \
  run_##name : turn = fast_##name(*this, running, *pc); \
  if (turn == Turn::Next) NEXT();                       \
  if (turn == Turn::Jump) JUMP();                       \
  CALL_Branch(name)

#define QUICK_Inline(name) &&run_##name
#define QUICK_Guarded(name) &&run_##name
#define QUICK_GuardedBranch(name) &&run_##name
#define QUICK_Outline(name) &&call_##name
#define QUICK_Branch(name) &&call_##name
#define CAREFUL_Inline(name) &&run_##name
#define CAREFUL_Guarded(name) &&call_##name
#define CAREFUL_GuardedBranch(name) &&call_##name
#define CAREFUL_Outline(name) &&call_##name
#define CAREFUL_Branch(name) &&call_##name

#define OPERATOR(name, expression)                                 \
  run_##name : {                                                   \
    const int64_t left = integers[pc->b], right = integers[pc->c]; \
    integers[pc->a] = (expression);                                \
    NEXT();                                                        \
  }                                                                \
  CONSTANT_OPERATOR(name, expression)
#define CONSTANT_OPERATOR(name, expression)              \
  run_##name##K : {                                      \
    const int64_t left = integers[pc->b], right = pc->c; \
    integers[pc->a] = (expression);                      \
    NEXT();                                              \
  }

template <bool kProfiled>
[[gnu::noinline]] void Vm::dispatch(Frame& running) {
  static const void* const kQuick[] = {
#define OP(name, style, ...) QUICK_##style(name),
#include "compiler/opcodes.def"
  };
  static const void* const kCareful[] = {
#define OP(name, style, ...) CAREFUL_##style(name),
#include "compiler/opcodes.def"
  };

  state.variables.grow_to(running.unit.slot_end);
  running.unwind_base = undo.size();
  running.called_in_test = running.outer != nullptr ? running.outer->is_tested() : starts_in_test;
  Meter& meter = *current_meter;
  int64_t* const integers = running.integers;
  const Instruction* pc = running.pc;
  const Instruction* unpaid = pc;
  const void* const* table = nullptr;
  int32_t distance = 0;
  Turn turn = Turn::Next;

choose_table:
  table = state.cautions.lost() == Cautions::kNothing
              ? kQuick
              : cautious_table<kProfiled>(state.cautions.lost(), kQuick, kCareful, &&watch);
  DISPATCH();

observing:
  __attribute__((unused));
  if constexpr (kProfiled) {
    if (CodeProfiler* profiler = CodeProfiler::of(process.scheduler());
        profiler->wants_commands && begins_command(*pc)) {
      running.pc = pc;
      profiler->before_command(running);
    }
    goto* table[static_cast<size_t>(pc->op)];
  }

watch:
  if (state.cautions.has(Cautions::kSignalled) && takes_signals_at(running, *pc)) {
    running.pc = pc;
    meter.owe(fuel_between(*unpaid, *pc));
    unpaid = pc;
    run_signal_handlers();
    if (flow != Flow::None) goto unwinding;
    goto choose_table;
  }
  if (pc->has(Instruction::kStartsCommand) && state.cautions.has(Cautions::kOnEveryCommand)) {
    running.pc = pc;
    meter.owe(fuel_between(*unpaid, *pc));
    unpaid = pc;
    if constexpr (kProfiled) before_profiled_command(*this, running);
    else before_command(running);
    if (flow != Flow::None) goto unwinding;
  }
  goto* kCareful[static_cast<size_t>(pc->op)];

jumping_slowly:
  if (pc->has(mode::kRepeats)) meter.charge(0);
  else meter.charge_keeping_turn(0);
  unpaid = pc += pc->c;
  goto choose_table;  // another task may have sent a signal

unwinding:
  unpaid = pc = unwind(running);
  if (pc == nullptr) return;
  goto choose_table;

run_End:
  SETTLE();
  return;
run_Announce:
  NEXT();
run_Jump:
  JUMP();
run_JumpIfOk:
  JUMP_IF(state.last.status == 0);
run_JumpIfFailed:
  JUMP_IF(state.last.status != 0);
run_JumpIfZero:
  JUMP_IF(integers[pc->a] == 0);
run_JumpIfNonZero:
  JUMP_IF(integers[pc->a] != 0);
run_IntStatus:
  set_status(integers[pc->a] == 0 ? 1 : 0);
  NEXT();
run_StatusJumpTrue:
  set_status(integers[pc->a] == 0 ? 1 : 0);
  JUMP_IF(integers[pc->a] != 0);
run_StatusJumpFalse:
  set_status(integers[pc->a] == 0 ? 1 : 0);
  JUMP_IF(integers[pc->a] == 0);
run_SetStatus:
  state.last.status = static_cast<int16_t>(pc->b);
  NEXT();
run_NegateStatus:
  state.last.status = state.last.status == 0 ? 1 : 0;
  NEXT();
run_SaveStatus:
  integers[pc->a] = state.last.status;
  NEXT();
run_RestoreStatus:
  state.last.status = static_cast<int16_t>(integers[pc->a]);
  NEXT();
run_IntConstant:
  integers[pc->a] = static_cast<int64_t>(static_cast<uint64_t>(pc->c) << 32 | static_cast<uint32_t>(pc->b));
  NEXT();
run_BoxInt:
  running.registers[pc->a].set_integer(integers[pc->b]);
  NEXT();
run_Negate:
  integers[pc->a] = wrapping_subtract(0, integers[pc->b]);
  NEXT();
run_Complement:
  integers[pc->a] = ~integers[pc->b];
  NEXT();

#define ARITHMETIC OPERATOR
#define DIVISION CONSTANT_OPERATOR
#include "vm/arithmetic.def"

#define OP(name, style, ...) CALL_##style(name)
#include "compiler/opcodes.def"
}

// NOLINTEND(bugprone-macro-parentheses, readability-function-size)

template void Vm::dispatch<false>(Frame& running);

void Vm::execute_reporting(Frame& running) {
  CodeProfiler* profiler = CodeProfiler::of(process.scheduler());
  if (profiler == nullptr) return dispatch<false>(running);
  profiler->enter_frame(running);
  const ProfiledScope scope(profiler);
  dispatch<true>(running);
}

}  // namespace fuelsh
