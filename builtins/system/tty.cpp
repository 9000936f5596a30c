#include "builtins/support/utility.h"
#include "builtins/support/wording.h"

namespace fuelsh {
namespace {

struct TtyOptions {
  bool silent = false;
};

constexpr Option<TtyOptions> kTtyOptions[] = {
    {'s', "silent", &TtyOptions::silent, "answer by status alone"},
    {0, "quiet", &TtyOptions::silent, "the same"},
};

Status run_tty(Process& process, const TtyOptions& options, Operands operands) {
  if (!operands.empty()) return extra_operand(process, operands[0]);
  const bool terminal = process.descriptors[0] != nullptr && process.descriptors[0]->is_terminal();
  if (!options.silent) process.out().line(terminal ? "/dev/tty" : "not a tty");
  process.failure_status = 3;  // for an error in writing
  return terminal ? 0 : 1;
}

}  // namespace

extern constexpr Utility kTty =
    utility<run_tty, kTtyOptions>("tty", "", "name the terminal on stdin", {.usage_status = 2});

}  // namespace fuelsh
