// A compiled jq program.
#pragma once

#include "builtins/jq/operators.h"

namespace fuelsh::jq {

enum class Op : uint8_t {
#define OP(name, meaning) name,
#include "builtins/jq/opcodes.def"
};

struct Invocation;
using NativeFunction = Json (*)(Invocation& call);

struct Instruction {
  Op op;
  Operator binary = Operator::Add;
  bool tail = false;  // a call that only a Return follows
  int32_t a = 0;
  int32_t b = 0;
  int32_t c = 0;  // as a target, counted from this instruction
  NativeFunction native = nullptr;
};

// A call's list has three numbers for each parameter: one of these, and its two fields.
enum Argument : uint8_t {
  kValueArgument,      // an operand
  kFilterArgument,     // a function, to run inside the caller's frame
  kForwardedArgument,  // a filter parameter's slot, and how many levels out it is
};

struct Function {
  Vector<Instruction> code;
  uint32_t parameters = 0;  // the first slots
  uint32_t slots = 0;
};

struct Program {
  Vector<Function> functions;  // the first is the program itself
  Vector<Json> constants;
  Vector<int32_t> lists;
};

}  // namespace fuelsh::jq
