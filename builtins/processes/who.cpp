// As in a container, nobody has logged in, and there is no record of the boot.
#include "builtins/support/utility.h"
#include "builtins/support/wording.h"

namespace fuelsh {
namespace {

struct WhoOptions {
  bool heading = false;
  bool count = false;
  bool is_short = false;
  bool with_state = false;
  bool with_idle = false;
  bool with_exit = false;
  bool with_pid = false;
};

// Each kind of record has columns of its own.
template <bool Idle, bool Exit = false, bool State = false>
bool choose_records(WhoOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.with_pid = true;
  options.with_idle = options.with_idle || Idle;
  options.with_exit = options.with_exit || Exit;
  options.with_state = options.with_state || State;
  return true;
}

constexpr Option<WhoOptions> kWhoOptions[] = {
    {'a', "all", choose_records<true, true, true>, "every kind of record"},
    {'b', "boot", choose_records<false>, "the record of the boot"},
    {'d', "dead", choose_records<true, true>, "dead processes"},
    {'l', "login", choose_records<true>, "processes that wait for a login"},
    {'p', "process", choose_records<false>, "processes that init started"},
    {'r', "runlevel", choose_records<true>, "the run level"},
    {'t', "time", choose_records<false>, "the last change of the clock"},
    {'u', "users", choose_records<true>, "users, with their idle times"},
    {'H', "heading", &WhoOptions::heading, "start with the columns' names"},
    {'q', "count", &WhoOptions::count, "only the names, and how many there are"},
    {'s', "short", &WhoOptions::is_short, "only name, line and time"},
    {'T', "mesg", &WhoOptions::with_state, "whether each takes messages"},
    {'w', "writable", &WhoOptions::with_state, "the same"},
    {0, "message", &WhoOptions::with_state, "the same"},
    {'m', "", kNoEffect},
    {0, "ips", kNoEffect},
    {0, "lookup", kNoEffect},
};

Status run_who(Process& process, const WhoOptions& options, Operands operands) {
  if (operands.size() > 2) return extra_operand(process, operands[2]);
  if (const Result<Stat> records = operands.size() == 1 ? process.files.stat(operands[0]) : Errno::NotFound;
      records && records->size > 0) {
    return process.lack("reading a file of logins");
  }
  const bool is_long = options.with_exit || (options.with_pid && !options.is_short);
  if (options.count) {
    process.out().write("\n# users=0\n");
  } else if (options.heading) {
    process.out().print("NAME     {}LINE         TIME             {}{}COMMENT{}\n", options.with_state ? "  " : "",
                        is_long && options.with_idle ? "IDLE   " : "", is_long ? "       PID " : "",
                        options.with_exit ? "  EXIT" : "");
  }
  return 0;
}

}  // namespace

extern constexpr Utility kWho =
    utility<run_who, kWhoOptions>("who", "[FILE | am i]", "list who is logged in, which in a sandbox is nobody");

}  // namespace fuelsh
