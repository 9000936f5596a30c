// Writes instructions into a Bytecode: registers, labels, constants and source sites.
#pragma once

#include "compiler/bytecode.h"

namespace fuelsh {

struct Reg {
  int32_t index = 0;
  operator Source() const { return Source::of(Source::kRegister, index); }
};
struct IntReg {
  int32_t index = 0;
};
struct Label {
  int32_t id = 0;
};
struct NameIndex {
  int32_t index = 0;
};

// Any of the above, as the bits of an operand.
struct Operand {
  Operand(int32_t number = 0) : bits(number) {}
  Operand(Reg reg) : bits(reg.index) {}
  Operand(IntReg reg) : bits(reg.index) {}
  Operand(Label label) : bits(label.id) {}
  Operand(NameIndex name) : bits(name.index) {}
  Operand(Source source) : bits(source.bits) {}
  int32_t bits;
};

class Emitter {
 public:
  Emitter(Bytecode& program, std::string_view source);

  // Frees the registers taken during its life.
  class RegScope {
   public:
    explicit RegScope(Emitter& emitter)
        : emitter_(emitter), registers_(emitter.registers_), integers_(emitter.integers_) {}
    ~RegScope() {
      emitter_.registers_ = registers_;
      emitter_.integers_ = integers_;
    }
    RegScope(const RegScope&) = delete;
    RegScope& operator=(const RegScope&) = delete;

   private:
    Emitter& emitter_;
    int32_t registers_;
    int32_t integers_;
  };

  Reg reg();
  IntReg int_reg();
  Label label();
  void place(Label label);
  uint32_t here() const { return static_cast<uint32_t>(program_.code.size()); }
  uint32_t position_of(Label label) const { return labels_[static_cast<size_t>(label.id)]; }

  void emit(Op op, Operand a = {}, Operand b = {}, Operand c = {}, uint8_t mode = 0);
  void jump(Op op, Label target, uint8_t mode = 0) { emit(op, {}, {}, target, mode); }
  // Sets $? from a truth value. `failed` becomes where to go on when an error has set $? instead.
  void set_status(IntReg truth, Label failed);
  // When optimising, it fuses with a set_status just before.
  void jump_on_status(bool when_ok, Label target, uint8_t mode = 0);

  // Adds to the price of the next instruction.
  void pay(int64_t fuel) { unplaced_fuel_ += static_cast<uint32_t>(fuel); }

  Bytecode::Span span(std::string_view text);
  Source constant(std::string_view text);
  NameIndex name(std::string_view text);
  Source variable(std::string_view text) { return Source::of(Source::kVariable, name(text).index); }

  void add_site(int32_t line, Bytecode::Span command, Bytecode::Span trace);
  void add_site(const Bytecode::Site& site);
  // Says that the command which starts at `begin` ends here.
  void end_command(uint32_t begin);
  void mark_command_start() { next_flags_ = Instruction::kStartsCommand; }

  void begin_chunk(size_t index);
  void end_chunk();
  void end_program();

  bool tested = false;

 private:
  void add_checkpoint();
  Bytecode::Span extra_span(std::string_view text);

  Bytecode& program_;
  std::string_view source_;
  Vector<uint32_t> labels_;
  Vector<std::pair<Label, Label>> synonyms_;  // the first is wherever the second turns out to be
  Label status_failed_;                       // of the last set_status
  uint32_t fuel_ = 0;
  uint32_t unplaced_fuel_ = 0;
  size_t chunk_ = 0;
  uint32_t last_label_ = 0;
  uint32_t last_checkpoint_ = 0;
  uint32_t last_added_checkpoint_ = 0;
  int32_t registers_ = 0;
  int32_t integers_ = 0;
  uint8_t next_flags_ = 0;
};

}  // namespace fuelsh
