// The syntax tree of a jq program, and the parser that builds it.
#pragma once

#include "builtins/jq/operators.h"
#include "runtime/base/arena.h"

namespace fuelsh::jq {

struct Source {
  std::string_view name;
  std::string_view text;
};

// Thrown for any fault in a program's text.
struct CompileError {
  String message;
};
// `where` is a part of the source's text.
[[noreturn]] void reject(const Source& source, std::string_view where, std::string_view problem);

// The children of each form, in order.
enum class Form : uint8_t {
  Identity,
  Constant,
  Variable,
  Call,         // arguments
  Index,        // target, key
  Each,         // target
  Pipe,         // left, right
  Comma,        // left, right
  Binary,       // left, right
  Alternative,  // left, right
  If,           // condition, then, else
  Try,          // body, handler
  Array,        // body
  Object,       // key, value, key, value...
  Update,       // paths, filter
  Bind,         // source, Patterns, body
  Reduce,       // source, Patterns, start, update
  Foreach,      // source, Patterns, start, update, extract
  Label,        // body
  Break,
  Define,     // Function, rest
  Function,   // body, then parameters: Call for `f`, Variable for `$f`
  Patterns,   // the alternatives of ?//, each a Variable or a Structure
  Structure,  // key, pattern, key, pattern...
  Import,     // Constant metadata, rest; named by its alias
  Module,     // Constant metadata, rest
  End,        // in place of the main expression that a library lacks
};

struct Node {
  Form form;
  std::span<Node*> children;
  std::string_view name;
  std::string_view where;
  const Source* source = nullptr;
  size_t constant = 0;
  Operator op = Operator::Add;
  bool optional = false;     // .a? and .[]?
  bool also_filter = false;  // a parameter $f whose function also mentions f

  const Node& operator[](size_t index) const { return *children[index]; }
};

// Owns the trees of a program and of what it uses.
struct Syntax {
  Arena arena;
  Vector<Json> constants;
};

const Node& parse_program(Syntax& syntax, Source source);

}  // namespace fuelsh::jq
