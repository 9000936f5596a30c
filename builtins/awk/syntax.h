// The tree that the parser hands to the compiler.
#pragma once

#include "builtins/awk/lexer.h"
#include "builtins/awk/program.h"
#include "runtime/base/arena.h"

namespace fuelsh::awk {

// A list is its first node, and goes on through `next`.
enum class Kind : uint8_t {
  Constant,     // the cell `id`
  Regex,        // /.../, in the cell `id`
  Global,       // the cell `id`
  Local,        // parameter number `id`
  Field,        // $a
  Element,      // a[b]
  Group,        // (list a), with more than one member
  Arithmetic,   // a operation b
  Compare,      // a operation b
  Match,        // a ~ b
  In,           // a in b
  And,          // a && b
  Or,           // a || b
  Not,          // !a
  Concat,       // list a
  Conditional,  // a ? b : c
  Assign,       // a = b
  Update,       // a operation= b
  PostUpdate,   // the same, giving the old value
  Builtin,      // function `id` of list a
  Call,         // function `id` of list a
  CallNamed,    // @b(list a)
  Getline,      // into a, from b, by redirection `id`

  Block,   // list a
  Print,   // list a, to b, by redirection `id`; `operation` tells printf
  If,      // if (a) b else c
  Loop,    // for (; a; c) b; `operation` tells do
  ForIn,   // for (a in c) b
  Switch,  // switch (a) list b
  Case,    // case a: b, or default
  Delete,  // delete a
  Break,
  Continue,
  Next,    // `operation` tells nextfile
  Exit,    // exit a
  Return,  // return a
  Range,   // a, c { b }, with its state in the cell `id`
};

struct Node {
  Kind kind;
  Token operation = Token::End;
  bool has_effects = false;  // evaluating it may change a variable or the record
  uint32_t line = 0;
  uint32_t id = 0;
  Node* a = nullptr;
  Node* b = nullptr;
  Node* c = nullptr;
  Node* next = nullptr;

  bool is_variable() const { return kind == Kind::Global || kind == Kind::Local; }
  bool is_assignable() const { return is_variable() || kind == Kind::Field || kind == Kind::Element; }
};

struct NodeList {
  Node* first = nullptr;
  Node* last = nullptr;
  size_t size = 0;

  void add(Node* node) {
    (last != nullptr ? last->next : first) = node;
    last = node;
    ++size;
  }
};

struct FunctionSyntax {
  // An argument that a caller must make ready to be an array, if this parameter is used as one.
  struct Caller {
    uint32_t function;
    uint32_t parameter;
  };
  struct Parameter {
    bool is_array = false;
    Vector<Caller> passed_from;
  };

  std::string_view name;
  Node* body = nullptr;  // null while it is only called
  uint32_t parameter_count = 0;
  Vector<Parameter> parameters;  // as many as it has or is ever given

  Parameter& parameter(size_t index) {
    if (index >= parameters.size()) parameters.resize(index + 1);
    return parameters[index];
  }
};

struct Syntax {
  Arena arena;
  NodeList sections[kSectionCount];
  Vector<FunctionSyntax> functions;
  Vector<uint8_t> global_is_array;  // by cell
};

// Each throws SyntaxError. The parser gives `program` its globals and constants, and the compiler the rest.
void parse(std::string_view source, Program& program, Syntax& syntax);
void compile(const Syntax& syntax, Program& program);

}  // namespace fuelsh::awk
