#include "builtins/support/utility.h"
#include "builtins/support/wording.h"

namespace fuelsh {
namespace {

struct ClearOptions {
  bool keep_scrollback = false;
  OptionValue terminal;
};

constexpr Option<ClearOptions> kClearOptions[] = {
    {'T', "", &ClearOptions::terminal, "TYPE", "use TYPE rather than TERM"},
    {'x', "", &ClearOptions::keep_scrollback, "keep the lines that have scrolled away"},
};

// There is no terminfo: every terminal but "dumb" is taken for an xterm (L-SYS-003).
Status run_clear(Process& process, const ClearOptions& options, Operands operands) {
  if (!operands.empty()) return extra_operand(process, operands[0]);
  const String terminal = options.terminal ? String(*options.terminal) : process.getenv("TERM").value_or("");
  if (terminal.empty()) process.write_error("TERM environment variable not set.\n");
  if (terminal.empty() || terminal == "dumb") return 1;
  process.out().write(options.keep_scrollback ? "\033[H\033[2J" : "\033[H\033[2J\033[3J");
  return 0;
}

}  // namespace

extern constexpr Utility kClear =
    utility<run_clear, kClearOptions>("clear", "", "clear the terminal", {.compatible = "ncurses 6.4"});

}  // namespace fuelsh
