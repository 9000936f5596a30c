// A program linked into one sandbox: its names are slots, and its constants are values.
#pragma once

#include "compiler/bytecode.h"
#include "runtime/expand/pattern.h"
#include "runtime/state/state.h"

namespace fuelsh {

// The constants that have been used as patterns, compiled.
struct PatternCache {
  Vector<Ref<Pattern>> first;                // by constant, under the options of its first use
  Map<uint64_t, Ref<Pattern>> under_others;  // by constant and options
};

struct Unit : Counted {
  Unit(BytecodePointer compiled, Names& names);

  size_t index_of(const Instruction* pc) const { return static_cast<size_t>(pc - code.data()); }

  BytecodePointer program;
  MemoryHold program_memory;
  Vector<Instruction> code;
  Vector<Value> constants;
  Vector<Slot> slots;
  PatternCache patterns;
  Vector<Ref<Unit>> bodies;  // by function: the deferred ones that have been called, each compiled as a script
  Slot slot_end = 0;
};

// Where a piece of code came from. One unit can serve evals on many lines, so this is kept apart.
struct Origin {
  Value file;              // empty for -c and standard input
  int line_base = 0;       // added to the program's own line numbers
  std::string_view label;  // "eval" or "-c", in syntax errors
};

// A command of a program. Few scripts read BASH_COMMAND, so it is printed only then.
struct CommandPlace {
  explicit operator bool() const { return site != nullptr; }
  Value text() const;

  Ref<Unit> unit;
  const Bytecode::Site* site = nullptr;
};

struct CompiledFunction final : FunctionBody {
  String print(std::string_view name) const override;
  void freeze_parts(Freezer& freezer) const override;

  Ref<Unit> unit;
  const Bytecode::Function* entry = nullptr;
  Origin origin;
};

}  // namespace fuelsh
