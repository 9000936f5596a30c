// import, include and modulemeta.
#pragma once

#include "builtins/jq/natives.h"
#include "builtins/jq/scope.h"

namespace fuelsh::jq {

// Loads ~/.jq and what the program imports, and moves `root` past its directives.
Scope* link_imports(Host& host, Syntax& syntax, const Node*& root);
Json describe_module(Host& host, const Json& name);
std::string_view folder_of(std::string_view path);

}  // namespace fuelsh::jq
