// Commands back to text, laid out as bash's `declare -f` and BASH_COMMAND have them.
#pragma once

#include "frontend/ast.h"
#include "runtime/base/memory.h"

namespace fuelsh {

String print_function(std::string_view name, const ast::Command& body);
// With `posix`, a function is defined without the keyword.
String print_command(const ast::Command& command, bool posix = false);
// The inside of $( ), which keeps its newlines.
String print_substitution(const ast::Command& body);
// The inside of NAME=( ).
String print_elements(const ast::Chain<ast::Element>& elements);

}  // namespace fuelsh
