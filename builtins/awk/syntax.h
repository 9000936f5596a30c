// The tree that the parser hands to the compiler.
#pragma once

#include "builtins/awk/lexer.h"
#include "builtins/awk/program.h"
#include "builtins/awk/sources.h"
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

// Most variables are plainly scalars, and instructions use them with no check. The parser finds the others.
struct Usage {
  bool may_become_array = false;  // here, or in a function that it is passed to
  bool may_be_array = false;      // for that reason, or because it is passed one
};

struct FunctionSyntax {
  std::string_view name;
  Node* body = nullptr;  // null while it is only called
  uint32_t parameter_count = 0;
  Vector<Usage> parameters;  // as many as it has or is ever given
};

// Something that is passed to a function, or takes what is passed.
struct Holder {
  static constexpr uint32_t kGlobal = UINT32_MAX;
  static constexpr uint32_t kAnyElement = UINT32_MAX - 1;

  uint32_t function;
  uint32_t index = 0;  // of the parameter or the cell
};

struct Syntax {
  Usage& usage(Holder holder);
  // Spreads what is known of each variable along the calls that pass it.
  void follow_arrays(const Program& program);

  Arena arena;
  NodeList sections[kSectionCount];
  Vector<FunctionSyntax> functions;
  Vector<Usage> globals;  // by cell
  Usage any_element;
  Vector<std::pair<Holder, Holder>> arguments;  // each with its parameter
  bool has_indirect_calls = false;
};

// Each throws SyntaxError or Fatal. The parser gives `program` its globals and constants, and the compiler the rest.
void parse(Sources& sources, Program& program, Syntax& syntax);
void compile(const Syntax& syntax, Program& program);

}  // namespace fuelsh::awk
