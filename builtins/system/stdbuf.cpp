#include "builtins/support/wording.h"
#include "builtins/system/wrapper.h"

namespace fuelsh {
namespace {

struct StdbufOptions {
  Vector<std::string_view> modes;
};

constexpr Option<StdbufOptions> kStdbufOptions[] = {
    {'i', "input", &StdbufOptions::modes, "MODE", "checked; it has no effect in a sandbox"},
    {'o', "output", &StdbufOptions::modes, "MODE", "the same"},
    {'e', "error", &StdbufOptions::modes, "MODE", "the same"},
};

// Each utility decides for itself when to flush (L-SYS-002).
Status run_stdbuf(Process& process, const StdbufOptions& options, Operands command) {
  for (const std::string_view mode : options.modes) {
    if (mode != "L" && (mode.empty() || !is_digit(mode[0])))
      return process.fail("invalid mode {}", in_locale_quotes(process, mode));
  }
  if (command.empty()) return usage_error(process, "missing operand");
  if (options.modes.empty()) return usage_error(process, "you must specify a buffering mode option");
  return replace_with_command(process, command, failed_to_run);
}

}  // namespace

extern constexpr Utility kStdbuf = utility<run_stdbuf, kStdbufOptions>(
    "stdbuf", "COMMAND [ARG]...", "run a command; its buffering stays as it is", kWrapperTraits);

}  // namespace fuelsh
