// bc's code, for a stack machine.
#pragma once

#include "builtins/math/bc/library.h"
#include "runtime/base/string_map.h"

namespace fuelsh::bc {

enum class Op : uint8_t {
  Constant,  // operand: an index into `constants`
  Integer,
  Load,          // operand: a name
  Store,         // leaves the value
  LoadElement,   // takes the subscript
  StoreElement,  // takes the subscript from under the value
  Duplicate,
  Pop,
  Arithmetic,  // operand: the operator's character
  Compare,     // operand: the orders that make it true, as kLess, kEqual and kGreater
  Negate,
  Not,
  Length,
  ScaleOf,
  SquareRoot,
  Read,
  Jump,
  JumpIfZero,
  Call,  // operand: an index into `calls`
  Return,
  Print,  // operand: whether a newline follows
  Write,  // operand: an index into `texts`
  Halt,
};

inline constexpr size_t kLess = 1;
inline constexpr size_t kEqual = 2;
inline constexpr size_t kGreater = 4;

// A name is a number, the same for the variable, the array and the function that share it. These come first.
enum SpecialName : uint8_t { kScale, kInputBase, kOutputBase, kLast };

struct Instruction {
  Op op;
  size_t operand;
};

struct Constant {
  String digits;
  uint32_t base = 0;  // the ibase that `value` was read in
  Number value;
};

struct Call {
  size_t function;
  Vector<size_t> arrays;  // for each argument: an array's name, or kNowhere for a number on the stack
};

struct Local {
  size_t name;
  bool is_array;
  bool by_reference;
};

struct Function {
  size_t name = kNowhere;
  Vector<Instruction> code;
  Vector<Constant> constants;
  Vector<String> texts;
  Vector<Call> calls;
  Vector<Local> locals;  // the parameters first
  size_t arity = 0;
  bool is_void = false;
  const LibraryFunction* native = nullptr;
};

class Program {
 public:
  Program() {
    for (const std::string_view name : {"scale", "ibase", "obase", "last"}) intern(name);
  }

  size_t intern(std::string_view name) {
    if (const size_t* known = numbers_.find(name)) return *known;
    names.emplace_back(name);
    return numbers_[name] = names.size() - 1;
  }
  void define(Function function) {
    if (function.name >= functions_.size()) functions_.resize(function.name + 1);
    functions_[function.name] = std::move(function);
  }
  Function* function(size_t name) {
    return name < functions_.size() && functions_[name].name == name ? &functions_[name] : nullptr;
  }

  Vector<String> names;

 private:
  StringMap<size_t> numbers_;
  Vector<Function> functions_;
};

}  // namespace fuelsh::bc
