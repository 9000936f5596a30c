// The shell's process: cd, umask, ulimit and times. Where bash's builtin does the work, these only put it to it.
#include "builtins/dash/builtins.h"
#include "builtins/shell/directories.h"
#include "builtins/support/file_mode.h"

namespace fuelsh {

extern const Builtin kUlimit, kUmask;

namespace dash {
namespace {

struct Limit {
  char letter;
  char letter_in_bash;
  std::string_view label;
};

constexpr Limit kLimits[] = {
    {'t', 't', "time(seconds)"},
    {'f', 'f', "file(blocks)"},
    {'d', 'd', "data(kbytes)"},
    {'s', 's', "stack(kbytes)"},
    {'c', 'c', "coredump(blocks)"},
    {'m', 'm', "memory(kbytes)"},
    {'l', 'l', "locked memory(kbytes)"},
    {'p', 'u', "process"},
    {'n', 'n', "nofiles"},
    {'v', 'v', "vmemory(kbytes)"},
    {'w', 'x', "locks"},
    {'r', 'r', "rtprio"},
};

}  // namespace

Status run_cd(Shell& shell, Arguments arguments) {
  bool physical = false;
  const Flags flags(shell, arguments, "LP",
                    [&](char letter, bool /*on*/, std::string_view /*value*/) { physical = letter == 'P'; });
  if (!flags) return kDashFailure;
  const bool back = !flags.operands.empty() && flags.operands[0].str() == "-";
  Value path = back || flags.operands.empty() ? shell.read(back ? slot::kOldpwd : slot::kHome) : flags.operands[0];
  if (change_directory(shell, path.is_unset() ? "" : path.str(), physical, back) != 0) return kDashFailure;
  for (const Slot slot : {slot::kPwd, slot::kOldpwd}) shell.state.variables.edit(slot).flags |= Variable::kExported;
  return 0;
}

Status run_umask(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "S");
  if (!flags) return kDashFailure;
  if (flags.operands.empty()) return kUmask.run(shell, arguments);
  const std::string_view text = flags.operands[0].str();
  const bool octal = !text.empty() && is_digit(text[0]);
  uint32_t& mask = shell.process.files.umask;
  const std::optional<uint32_t> mode = apply_mode(text, ~mask & 0777, false, 0);
  if (!mode) return refuse(shell, "Illegal {}: {}", octal ? "number" : "mode", text);
  mask = (octal ? *mode : ~*mode) & 0777;
  return 0;
}

Status run_ulimit(Shell& shell, Arguments arguments) {
  const Limit* chosen = &kLimits[1];
  String which = "-";  // of the hard and the soft limit
  const Flags flags(shell, arguments, "HSatfdscmlpnvwr", [&](char letter, bool /*on*/, std::string_view /*value*/) {
    if (is_upper(letter)) which = {'-', letter};
    else if (letter != 'a') chosen = std::ranges::find(kLimits, letter, &Limit::letter);
  });
  if (!flags) return kDashFailure;
  if (flags.operands.size() > (flags['a'] ? 0U : 1U)) return refuse(shell, "too many arguments");
  const auto option_for = [&](const Limit& limit) { return Value(which + limit.letter_in_bash); };
  if (flags.operands.empty()) {
    for (const Limit& limit : flags['a'] ? std::span<const Limit>(kLimits) : std::span(chosen, 1)) {
      if (flags['a']) shell.process.out().print("{:<20} ", limit.label);
      Vector<Value> words{arguments[0], option_for(limit)};
      kUlimit.run(shell, words);
    }
    return 0;
  }
  if (const std::string_view text = flags.operands[0].str(); text != "unlimited" && !all_digits(text))
    return refuse(shell, "bad number");
  Vector<Value> words{arguments[0], option_for(*chosen), flags.operands[0]};
  return kUlimit.run(shell, words) == 0 ? 0 : kDashFailure;
}

// All the sandbox's fuel counts as this shell's user time.
Status run_times(Shell& shell, Arguments /*arguments*/) {
  const int64_t microseconds = shell.process.scheduler().cpu_time() / 1000;
  shell.process.out().print("{}m{}.{:06}s 0m0.000000s\n0m0.000000s 0m0.000000s\n", microseconds / 60'000'000,
                            microseconds / 1'000'000 % 60, microseconds % 1'000'000);
  return 0;
}

}  // namespace dash
}  // namespace fuelsh
