#include <algorithm>

#include "builtins/shell/listings.h"
#include "builtins/support/flags.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

Status run_help(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "dms");
  if (!flags) return kUsageStatus;
  Writer& out = shell.process.out();
  const Vector<const Builtin*> builtins = sorted_builtins(shell);
  if (flags.operands.empty()) {
    out.write("The builtins of fuelsh. `help NAME' explains one; for a utility, use `NAME --help'.\n\n");
    for (const Builtin* builtin : builtins) out.print(" {} {}\n", builtin->name, builtin->usage);
    return 0;
  }
  bool found = false;
  for (Value& topic : flags.operands) {
    const bool exact = std::ranges::find(builtins, topic.str(), &Builtin::name) != builtins.end();
    const Pattern pattern(exact || is_pattern(topic.view(), false) ? String(topic.view()) : String(topic.view()) + '*',
                          {});
    for (const Builtin* builtin : builtins) {
      if (!pattern.matches(builtin->name)) continue;
      found = true;
      if (flags['d']) out.print("{} - {}\n", builtin->name, builtin->summary);
      else out.print("{}: {} {}\n", builtin->name, builtin->name, builtin->usage);
      if (!flags['d'] && !flags['s']) out.print("    {}\n", builtin->summary);
    }
  }
  return found ? 0 : shell.process.fail("no help topics match `{}'", flags.operands.back().view());
}

}  // namespace

extern constexpr Builtin kHelp{"help", run_help, "[-dms] [pattern ...]", "explain builtins"};

}  // namespace fuelsh
