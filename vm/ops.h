// The instructions' complete handlers, declared from the table.
#pragma once

#include "vm/vm.h"

namespace fuelsh {

#define FUELSH_DECLARE_Inline(name)
#define FUELSH_DECLARE_Outline(name) void op_##name(Vm& vm, Frame& frame, const Instruction& in);
#define FUELSH_DECLARE_Guarded(name) FUELSH_DECLARE_Outline(name)
#define FUELSH_DECLARE_Branch(name) bool op_##name(Vm& vm, Frame& frame, const Instruction& in);
#define FUELSH_DECLARE_GuardedBranch(name) FUELSH_DECLARE_Branch(name)
#define OP(name, style, ...) FUELSH_DECLARE_##style(name)
#include "compiler/opcodes.def"

// Shell arithmetic wraps around.
inline int64_t wrapping_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}
inline int64_t wrapping_subtract(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) - static_cast<uint64_t>(b));
}
inline int64_t wrapping_multiply(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b));
}

inline Slot slot_in(int32_t operand) { return static_cast<Slot>(operand); }

[[gnu::always_inline]] inline void enter_loop(Vm& vm, const Instruction& in) {
  vm.undo.push_back({.kind = Undo::kLoop, .exit = &in + in.b, .next = &in + in.c});
  ++vm.state.loop_depth;
}

[[gnu::always_inline]] inline void begin_scope(Vm& vm, const Instruction& in) {
  vm.undo.push_back({.kind = Undo::kScope, .number = slot_in(in.b), .exit = &in + in.c});
}

// The NAME of NAME=(...), which is all that xtrace and $_ show of it.
inline std::string_view compound_name(const Value& compound) {
  const std::string_view target = compound.as<Array>().items()[0].view();
  return target.substr(0, name_length(target));
}

// With this IFS a number never splits.
inline bool has_default_separators(const Vm& vm) {
  const Variable& separators = vm.variable(slot::kIfs);
  return separators.value.identical(Value(Separators::kDefault)) || !separators.exists();
}

// Such a word is not split, and not billed for it, whether it is held as a number or as digits.
inline bool is_unsplit_number(const Vm& vm, const Value& value) {
  int64_t number = 0;
  return value.to_integer(number) && has_default_separators(vm);
}

inline void push_split(Vm& vm, Frame& frame, Value value) {
  if (is_unsplit_number(vm, value)) frame.fields.push(std::move(value));
  else vm.word.split_whole_word(value, frame.fields);
}

}  // namespace fuelsh
