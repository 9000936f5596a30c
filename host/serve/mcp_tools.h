// The tools of `fuelsh mcp`. A call of one is a request to the server, and its result comes from the reply.
#pragma once

#include <functional>
#include <map>

#include "host/api/json.h"

namespace fuelsh::serve {

// An object's members, each as JSON. Those that are null are left out.
using JsonMembers = std::map<std::string, std::string_view, std::less<>>;
JsonMembers members_of(std::string_view object);
// Empty if it is missing.
std::string text_member(const JsonMembers& members, std::string_view name);

struct ToolResult {
  std::string text;
  bool is_error = false;
};

struct ToolCall {
  std::string members;  // of the request, after its id and session
  std::function<ToolResult(const JsonMembers& reply)> result;
};

// As a JSON array.
std::string list_tools(std::string_view sandbox_description);
bool is_tool(std::string_view name);
// Throws Error if the arguments are wrong. A result shows at most `most_text` bytes of a file.
ToolCall prepare_call(std::string_view tool, std::string_view arguments, uint64_t most_text);

}  // namespace fuelsh::serve
