#include <algorithm>

#include "runtime/base/format.h"
#include "runtime/base/text.h"
#include "runtime/task/signals.h"

namespace fuelsh {
namespace {

constexpr std::string_view kNames[] = {"EXIT",   "HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",
                                       "FPE",    "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM",
                                       "STKFLT", "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",
                                       "XCPU",   "XFSZ", "VTALRM", "PROF", "WINCH", "IO",   "PWR",  "SYS"};
constexpr int kRealTimeFirst = 34;
constexpr int kRealTimeLast = 64;

constexpr std::string_view kDescriptions[] = {"Hangup",
                                              "Interrupt",
                                              "Quit",
                                              "Illegal instruction",
                                              "Trace/breakpoint trap",
                                              "Aborted",
                                              "Bus error",
                                              "Floating point exception",
                                              "Killed",
                                              "User defined signal 1",
                                              "Segmentation fault",
                                              "User defined signal 2",
                                              "Broken pipe",
                                              "Alarm clock",
                                              "Terminated",
                                              "Stack fault",
                                              "Child exited",
                                              "Continued",
                                              "Stopped (signal)",
                                              "Stopped",
                                              "Stopped (tty input)",
                                              "Stopped (tty output)",
                                              "Urgent I/O condition",
                                              "CPU time limit exceeded",
                                              "File size limit exceeded",
                                              "Virtual timer expired",
                                              "Profiling timer expired",
                                              "Window changed",
                                              "I/O possible",
                                              "Power failure",
                                              "Bad system call"};

}  // namespace

String signal_name(int signal) {
  if (signal >= 0 && signal < static_cast<int>(std::size(kNames))) return String(kNames[signal]);
  if (signal < kRealTimeFirst || signal > kRealTimeLast) return {};
  if (signal == kRealTimeFirst) return "RTMIN";
  if (signal == kRealTimeLast) return "RTMAX";
  const bool low = signal <= (kRealTimeFirst + kRealTimeLast) / 2;
  return low ? formatted("RTMIN+{}", signal - kRealTimeFirst) : formatted("RTMAX-{}", kRealTimeLast - signal);
}

std::optional<int> signal_number(std::string_view text) {
  if (const std::optional<int64_t> number = parse_integer(text)) {
    if (*number < 0 || *number >= kSignalCount) return std::nullopt;
    return static_cast<int>(*number);
  }
  owe(4 * price::kItem);
  if (text.empty() || !is_alpha(text[0]) || text.size() > std::string_view("SIGRTMIN+15").size())
    return std::nullopt;  // most likely a trap's action
  String name(text);
  for (char& c : name) c = to_upper(c);
  if (name.starts_with("SIG")) name.erase(0, 3);
  if (const auto* found = std::ranges::find(kNames, name); found != std::end(kNames))
    return static_cast<int>(found - std::begin(kNames));
  for (int signal = kRealTimeFirst; signal <= kRealTimeLast && name.starts_with("RTM"); ++signal) {
    owe(4 * price::kItem);
    if (signal_name(signal) == name) return signal;
  }
  return std::nullopt;
}

String signal_description(int signal) {
  if (signal > 0 && signal <= std::ssize(kDescriptions)) return String(kDescriptions[signal - 1]);
  return signal >= kRealTimeFirst ? formatted("Real-time signal {}", signal - kRealTimeFirst)
                                  : formatted("Unknown signal {}", signal);
}

}  // namespace fuelsh
