#include "runtime/task/signals.h"

#include <algorithm>

#include "runtime/base/format.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

constexpr std::string_view kNames[] = {"EXIT",   "HUP",  "INT",    "QUIT", "ILL",   "TRAP", "ABRT", "BUS",
                                       "FPE",    "KILL", "USR1",   "SEGV", "USR2",  "PIPE", "ALRM", "TERM",
                                       "STKFLT", "CHLD", "CONT",   "STOP", "TSTP",  "TTIN", "TTOU", "URG",
                                       "XCPU",   "XFSZ", "VTALRM", "PROF", "WINCH", "IO",   "PWR",  "SYS"};
constexpr int kRealTimeFirst = 34;
constexpr int kRealTimeLast = 64;

// CHLD to URG, and WINCH. Nothing can be stopped, since there is no job control (L-PROC-002).
bool ends_process(int signal) { return signal != 0 && (signal < 17 || signal > 23) && signal != 28; }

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
  String name(text.substr(0, 16));
  for (char& c : name) c = to_upper(c);
  if (name.starts_with("SIG")) name.erase(0, 3);
  owe(4 * price::kItem);
  if (const auto* found = std::ranges::find(kNames, name); found != std::end(kNames))
    return static_cast<int>(found - std::begin(kNames));
  for (int signal = kRealTimeFirst; signal <= kRealTimeLast && name.starts_with("RTM"); ++signal) {
    owe(4 * price::kItem);
    if (signal_name(signal) == name) return signal;
  }
  return std::nullopt;
}

SignalTarget::SignalTarget(Scheduler& scheduler, int pid, const SignalTarget* parent)
    : group(parent != nullptr ? parent->group : pid),
      ignored(parent != nullptr ? parent->ignored : 0),
      scheduler_(scheduler),
      pid_(pid) {
  scheduler.processes_.push_back(link_);
}

void SignalTarget::deliver(int signal) {
  if (task_ == nullptr || !ends_process(signal)) return;
  if (signal != kSigKill && ((ignored | caught) & signal_bit(signal)) != 0) return;
  if (fatal_signal_ == 0 || signal == kSigKill) fatal_signal_ = signal;
  if (task_->innermost == nullptr) return;  // not started: `run` will see it
  task_->signalled = true;
  if (task_ != &scheduler_.current()) return scheduler_.make_ready(*task_);
  owe(price::kUnwind);
  throw Killed{};
}

bool SignalTarget::ends_here() const {
  for (const SignalTarget* outer = outer_; outer != nullptr; outer = outer->outer_) {
    if (outer->fatal_signal_ != 0) return false;
  }
  return true;
}

bool SignalTarget::hold_signal() {
  if (fatal_signal_ == 0 || fatal_signal_ == kSigKill || !ends_here()) return false;
  task_->signalled = false;
  return true;
}

void SignalTarget::release_signal() {
  task_->signalled = true;
  throw Killed{};
}

int SignalTarget::take_fatal_status() {
  task_->signalled = false;
  killed_by_ = std::exchange(fatal_signal_, 0);
  return 128 + killed_by_;
}

}  // namespace fuelsh
