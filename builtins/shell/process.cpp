// What the shell's process is doing and may do: umask, times and caller.
#include "builtins/support/file_mode.h"
#include "builtins/support/flags.h"

namespace fuelsh {
namespace {

String symbolic(uint32_t allowed) {
  String text;
  for (const char who : std::string_view("ugo")) {
    text.append(text.empty() ? "" : ",").append({who, '='});
    for (const char right : std::string_view("rwx")) {
      if (((allowed <<= 1) & 01000) != 0) text += right;
    }
  }
  return text;
}

// Unlike chmod, umask takes one operator a clause, and only r, w and x.
bool is_simple_mode(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  for (size_t at = 0;; ++at) {
    at = text.find_first_not_of("ugoa", at);
    if (at == kNowhere || !contains("+-=", text[at])) return false;
    at = text.find_first_not_of("rwx", at + 1);
    if (at == kNowhere || text[at] != ',') return at == kNowhere;
  }
}

Status run_umask(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "pS");
  if (!flags) return kUsageStatus;
  uint32_t& mask = shell.process.files.umask;
  if (!flags.operands.empty()) {
    const std::string_view text = flags.operands[0].str();
    const bool octal = !text.empty() && is_digit(text[0]);
    const bool plain = octal || is_simple_mode(text);
    const std::optional<uint32_t> mode = plain ? apply_mode(text, ~mask & 0777, false, 0) : std::nullopt;
    if (!mode) return shell.process.fail("{}: {}", text, octal ? "octal number out of range" : "invalid symbolic mode");
    mask = (octal ? *mode : ~*mode) & 0777;
    if (!flags['S']) return 0;
  }
  Writer& out = shell.process.out();
  if (flags['p'] && flags.operands.empty()) out.write(flags['S'] ? "umask -S " : "umask ");
  out.line(flags['S'] ? symbolic(~mask) : formatted("{:04o}", mask));
  return 0;
}

// All the sandbox's fuel counts as this shell's user time.
Status run_times(Shell& shell, Arguments arguments) {
  if (!Flags(shell, arguments, "")) return kUsageStatus;
  const int64_t milliseconds = shell.process.scheduler().cpu_time() / 1'000'000;
  shell.process.out().print("{}m{}.{:03}s 0m0.000s\n0m0.000s 0m0.000s\n", milliseconds / 60'000,
                            milliseconds / 1000 % 60, milliseconds % 1000);
  return 0;
}

Status run_caller(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags) return kUsageStatus;
  const Vector<CallSite> sites = shell.call_sites();
  if (sites.empty()) return 1;
  Writer& out = shell.process.out();
  if (flags.operands.empty()) {
    out.print("{} {}\n", sites[0].line, sites.size() > 1 ? sites[1].file.view() : "NULL");
    return 0;
  }
  const std::optional<int64_t> level = parse_integer(flags.operands[0].str());
  if (!level) return builtin_usage(shell, formatted("{}: invalid number", flags.operands[0].view()));
  const auto index = static_cast<size_t>(*level);
  if (index >= sites.size() - 1) return 1;
  out.print("{} {} {}\n", sites[index].line, sites[index + 1].function.view(), sites[index + 1].file.view());
  return 0;
}

}  // namespace

extern constexpr Builtin kUmask{"umask", run_umask, "[-p] [-S] [mode]", "set or show the mode that new files lack"};
extern constexpr Builtin kTimes{"times", run_times, "", "show the time used, which comes from fuel", Builtin::kSpecial};
extern constexpr Builtin kCaller{"caller", run_caller, "[expr]", "show where the running function was called from"};

}  // namespace fuelsh
