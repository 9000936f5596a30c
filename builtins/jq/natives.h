// The builtins that are written in C++, and what they may ask of the command that runs them.
#pragma once

#include "builtins/jq/program.h"
#include "runtime/regex/regex.h"

namespace fuelsh {
class Process;
}

namespace fuelsh::jq {

class Host {
 public:
  explicit Host(Process& owner) : process(owner) {}

  // A value, a failure, or Json::nothing() at the end.
  virtual Json next_input() = 0;
  virtual bool has_input() = 0;
  virtual Json input_name() = 0;
  virtual size_t input_line() = 0;

  Process& process;
  CommandRegexes regexes;
  Json variables = Json::object();  // from the command line
  Json search_path = Json::array();
  Json origin;                     // the program's folder
  std::optional<int> halt_status;  // once set, no error can be caught

 protected:
  ~Host() = default;
};

struct Invocation {
  Host& host;
  Json& input;  // may be moved from
  const Json& a;
  const Json& b;
  const Json& c;
};

struct Native {
  std::string_view name;
  size_t arity;
  NativeFunction run;
};

std::span<const Native> collection_natives();
std::span<const Native> host_natives();
std::span<const Native> math_natives();
std::span<const Native> regex_natives();
std::span<const Native> string_natives();
std::span<const Native> time_natives();

// Null if there is none.
NativeFunction find_native(std::string_view name, size_t arity);
// The text of a builtin that is written in jq; empty if there is none.
std::string_view find_definition(std::string_view name, size_t arity);
Json list_builtins();
Json environment_of(Host& host);

Json to_text(const Json& value);
// The value that @NAME makes of the input.
Json apply_format(const Json& value, const Json& name);

}  // namespace fuelsh::jq
