#include <algorithm>

#include "builtins/support/utility.h"
#include "builtins/system/duration.h"
#include "runtime/io/lock_table.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

// The statuses of sysexits.h.
constexpr Status kUsage = 64;
constexpr Status kBadData = 65;
constexpr Status kNoInput = 66;
constexpr Status kUnavailable = 69;

struct FlockOptions {
  Lock lock = Lock::Exclusive;
  bool at_once = false;
  bool close = false;
  bool verbose = false;
  OptionValue patience;
  OptionValue conflict_status;
};

constexpr Option<FlockOptions> kFlockOptions[] = {
    {'s', "shared", set_to<&FlockOptions::lock, Lock::Shared>, "take a lock that others may share"},
    {'x', "exclusive", set_to<&FlockOptions::lock, Lock::Exclusive>, "take the only lock, as is the default"},
    {'e', "", set_to<&FlockOptions::lock, Lock::Exclusive>, "the same"},
    {'u', "unlock", set_to<&FlockOptions::lock, Lock::None>, "give the lock up"},
    {'n', "nonblocking", &FlockOptions::at_once, "fail rather than wait"},
    {0, "nb", &FlockOptions::at_once, "the same"},
    {'w', "timeout", &FlockOptions::patience, "SECONDS", "wait no longer than this"},
    {0, "wait", &FlockOptions::patience, "SECONDS", "the same"},
    {'E', "conflict-exit-code", &FlockOptions::conflict_status, "N", "the status when the lock is not had"},
    {'o', "close", &FlockOptions::close, "do not pass the file on to the command"},
    {'F', "no-fork", kNoEffect},
    {0, "verbose", &FlockOptions::verbose, "say what happens"},
};

// Closing a file wakes nobody, so a waiter looks again whenever a task ends, and at growing intervals.
bool acquire(Process& process, Stream& stream, Lock lock, Nanoseconds deadline) {
  Scheduler& scheduler = process.scheduler();
  auto& table = process.kernel().service<LockTable>();
  for (Nanoseconds pause = kSecond / 1000; !table.try_lock(stream, lock); pause = std::min(pause * 2, kSecond / 20)) {
    if (process.now() >= deadline) return false;
    scheduler.wait(scheduler.task_ended(), std::min(deadline, later(process.now(), pause)));
    charge(3 * price::kSwitch);
  }
  return true;
}

Status run_locked(Process& process, const FlockOptions& options, const Ref<Stream>& file, Operands command) {
  const String shell = process.getenv("SHELL").value_or("/bin/sh");
  const std::string_view through_shell[] = {shell, "-c", command.back()};
  if (command[0] == "-c" || command[0] == "--command") {
    if (command.size() != 2) return process.fail("{} requires exactly one command argument", command[0]);
    command = through_shell;
  }
  if (options.verbose) process.out().print("flock: executing {}\n", command[0]);
  const bool exists =
      find_program(process.files, process.getenv("PATH").value_or(String(kDefaultPath)), command[0]).has_value();
  const Status status = run_command(process, command, [&](Process& child) {
    if (const int fd = child.descriptors.lowest_free(3); fd >= 0 && !options.close) child.descriptors.set(fd, file);
  });
  return exists ? status : kUnavailable;
}

Status run_flock(Process& process, const FlockOptions& options, Operands operands) {
  if (operands.empty()) return usage_error(process, "not enough arguments");
  const std::optional<Nanoseconds> patience = options.at_once ? 0 : parse_duration(options.patience.value_or("inf"));
  if (!patience) return process.fail("invalid timeout value: '{}'", options.patience.value_or(""));
  const int64_t conflict_status = parse_integer(options.conflict_status.value_or("1")).value_or(-1);
  if (conflict_status < 0 || conflict_status > 255) return process.fail("exit code out of range (expected 0 to 255)");

  Ref<Stream> file;
  if (operands.size() == 1) {
    const std::optional<int64_t> fd = parse_integer(operands[0]);
    if (!fd) return process.fail("bad file descriptor: '{}'", operands[0]);
    if (*fd >= 0 && *fd < Descriptors::kLimit) file = Ref(process.descriptors[static_cast<int>(*fd)]);
    if (!file) {
      process.report(operands[0], Errno::BadDescriptor);
      return kBadData;
    }
  } else {
    Result<Ref<Stream>> opened = process.open(operands[0], Open::Read);
    if (!opened) opened = process.open(operands[0], {.read = true, .create = true});
    if (!opened) {
      process.warn("cannot open lock file {}: {}", operands[0], describe(opened.error()));
      return kNoInput;
    }
    file = std::move(*opened);
  }

  const Nanoseconds start = process.now();
  if (!acquire(process, *file, options.lock, later(start, *patience))) {
    if (options.verbose)
      process.warn("{}", *patience == 0 ? "failed to get lock" : "timeout while waiting to get lock");
    return static_cast<Status>(conflict_status);
  }
  if (options.verbose)
    process.out().print("flock: getting lock took {:.6f} seconds\n",
                        static_cast<double>(process.now() - start) / kSecond);
  return operands.size() == 1 ? 0 : run_locked(process, options, file, operands.subspan(1));
}

}  // namespace

extern constexpr Utility kFlock = utility<run_flock, kFlockOptions>(
    "flock", "FD | FILE COMMAND [ARG]... | FILE -c TEXT", "lock a file against the sandbox's other tasks",
    {.compatible = "util-linux 2.38", .usage_status = kUsage, .options_first = true});

}  // namespace fuelsh
