#include "builtins/system/wrapper.h"

namespace fuelsh {
namespace {

struct NiceOptions {
  OptionValue adjustment;
};

// Tasks take equal turns whatever is asked (L-SYS-002).
constexpr Option<NiceOptions> kNiceOptions[] = {
    {'n', "adjustment", &NiceOptions::adjustment, "N", "checked; it has no effect in a sandbox"},
    {'#', "", &NiceOptions::adjustment, "N", "the same"},
};

Status run_nice(Process& process, const NiceOptions& options, Operands command) {
  if (options.adjustment && !parse_integer(*options.adjustment))
    return process.fail("invalid adjustment ‘{}’", *options.adjustment);
  if (!command.empty()) return run_command(process, command);
  if (options.adjustment) return usage_error(process, "a command must be given with an adjustment");
  process.out().line("0");
  return 0;
}

}  // namespace

extern constexpr Utility kNice = utility<run_nice, kNiceOptions>(
    "nice", "[COMMAND [ARG]...]", "run a command; a sandbox has no priorities", kWrapperTraits);

}  // namespace fuelsh
