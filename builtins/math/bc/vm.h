#pragma once

#include "builtins/math/bc/program.h"
#include "runtime/base/map.h"
#include "runtime/process/process.h"

namespace fuelsh::bc {

class Vm {
 public:
  // A `line_length` of 0 never folds the output.
  Vm(Process& process, Program& program, Scale scale, int64_t line_length);

  // An error is reported and abandons the line. False when bc is to end.
  bool run(Function& line);

 private:
  struct Array : Counted {
    Map<int64_t, Number> elements;
  };
  struct Frame {
    Function* function;
    size_t next;
    uint32_t input_base;  // a function reads its constants in the base of its call
  };

  // Those that give a bool give false to abandon the line.
  bool execute(const Instruction& instruction);
  bool arithmetic(char symbol);
  bool element(size_t name, bool store);
  bool call(const Call& call);
  void leave();
  void store(size_t name);
  bool read();
  void write(std::string_view text);
  bool fail(std::string_view message, std::string_view kind = "error");
  void push(const Number& number);
  Number pop();
  Ref<Array>& array(size_t name);

  Process& process_;
  Program& program_;
  Vector<Number> stack_;
  Vector<Frame> frames_;
  // Scope is dynamic: a call hides the values of its locals' names, and puts them back as it returns.
  Vector<Number> variables_;
  Vector<Ref<Array>> arrays_;
  Vector<Number> hidden_variables_;
  Vector<Ref<Array>> hidden_arrays_;
  Scale scale_;
  uint32_t input_base_ = 10;
  uint32_t output_base_ = 10;
  int64_t line_length_;
  int64_t column_ = 0;
  bool halted_ = false;
};

}  // namespace fuelsh::bc
