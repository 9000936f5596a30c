// One running chunk: its registers, and the command that it is putting together.
#pragma once

#include "runtime/expand/fields.h"
#include "vm/unit.h"

namespace fuelsh {

class Frame {
 public:
  static constexpr Slot kNoCall = UINT32_MAX;
  static constexpr Slot kSourced = UINT32_MAX - 1;

  // Makes itself the `top` for as long as it lives.
  Frame(Frame*& top, Unit& running, const Bytecode::Chunk& chunk, const Origin& from)
      : unit(running), origin(from), pc(running.code.data() + chunk.entry), outer(top), top_(top), chunk_(chunk) {
    void* storage = bytes() <= sizeof storage_ ? storage_ : allocate(bytes());
    registers = static_cast<Value*>(storage);
    integers = reinterpret_cast<int64_t*>(registers + chunk.registers);
    for (size_t i = 0; i < chunk.registers; ++i) ::new (registers + i) Value();
    top = this;
  }
  ~Frame() {
    top_ = outer;
    std::destroy(registers, reinterpret_cast<Value*>(integers));
    if (static_cast<void*>(registers) != storage_) deallocate(registers, bytes());
  }
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;

  const Bytecode::Site* site() const { return unit.program->site_at(unit.index_of(pc)); }
  // Null outside (( )) and [[ ]].
  const Bytecode::Recovery* recovery() const { return unit.program->recovery_at(unit.index_of(pc)); }
  int line() const {
    const Bytecode::Site* found = site();
    return origin.line_base + (found != nullptr ? found->line : 0);
  }
  // Whether a failure here is one that the script is testing for.
  bool is_tested() const { return called_in_test || pc->has(Instruction::kTested); }

  Unit& unit;
  const Origin& origin;
  const Instruction* pc;  // kept up to date whenever anything but the dispatch loop runs
  Frame* const outer;
  Value* registers;
  int64_t* integers;
  const Instruction* next_line = nullptr;  // where an abandoned command goes on
  size_t unwind_base = 0;
  uint64_t parse_key = 0;
  Slot callee = kNoCall;  // the function that this frame is the body of
  bool called_in_test = false;
  bool is_fragment = false;       // an expression or a word, rather than commands
  bool is_whole_process = false;  // nothing runs in this subshell after it
  FieldList fields;

 private:
  size_t bytes() const { return chunk_.registers * sizeof(Value) + chunk_.integers * sizeof(int64_t); }

  Frame*& top_;
  const Bytecode::Chunk chunk_;
  alignas(Value) char storage_[192];
};

}  // namespace fuelsh
