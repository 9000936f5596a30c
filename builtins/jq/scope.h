// What names mean at one place in a program: a chain of entries, innermost first.
#pragma once

#include "builtins/jq/syntax.h"

namespace fuelsh::jq {

struct Scope {
  enum class Role : uint8_t {
    Variable,  // index is an operand
    Label,     // index is a slot
    Filter,    // a parameter; index is its slot
    Function,  // index is 0 until it is compiled
    Inlined,   // a builtin's parameter: its argument's node, to be compiled in the scope `inner`
    Module,    // its definitions are in `inner`; an included one has no name
  };

  Scope* outer;
  Role role;
  std::string_view name;
  int32_t depth = 0;  // of the function that it belongs to
  int32_t index = 0;
  const Node* node = nullptr;
  Scope* inner = nullptr;
};

const Scope* find(const Scope* scope, Scope::Role role, std::string_view name);
// Among the entries that were added to `outer`.
const Scope* find_since(const Scope* scope, const Scope* outer, std::string_view name);
Scope* find_callable(Scope* scope, std::string_view name, size_t arity);

}  // namespace fuelsh::jq
