#include "runtime/regex/regex.h"

#include "runtime/process/machine.h"

namespace fuelsh {

CompiledRegex compile_regex(Machine& machine, std::string_view /*pattern*/, const RegexOptions& /*options*/) {
  machine.note_unsupported("regex", "regular expressions");
  return {nullptr, "regular expressions are not supported by fuelsh"};
}

}  // namespace fuelsh
