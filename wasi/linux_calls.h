#pragma once

#include "wasi/caller.h"

namespace fuelsh::wasi {

using Path = std::string_view;

#define CALL(number, name, ...) Reply sys_##name(Caller& caller __VA_OPT__(, ) __VA_ARGS__);
#define AS(number, name, parameters, expression)
#define LACK(number, what)
#include "wasi/linux_calls.def"

// The import fuelsh.syscall.
Reply linux_call(Caller& caller);

// What WASI's calls share with these.
Reply read_into(Caller& caller, int fd, std::span<const Span> parts);
Reply write_from(Caller& caller, int fd, std::span<const Span> parts);
using TransferAt = Reply (*)(Caller& caller, int fd, Span bytes, int64_t offset);
Reply transfer_parts(Caller& caller, TransferAt transfer, int fd, std::span<const Span> parts, int64_t offset);
Reply set_times(Caller& caller, int at, Path path, const FileTimes& times, int flags);
Reply add_pair(Caller& caller, const Opened& first, const Opened& second, int flags, Pointer<Pair> ends);
// Fills in the directory's listing, if that has not been done.
Errno list_directory(Caller& caller, const Opened& directory);
// Which of the poll events have come. For those that have not, the thread is set to watch.
int16_t poll_events(Caller& caller, int fd, int16_t wanted);
// "NAME=value" for each variable.
Vector<String> environment_strings(const Process& process);

}  // namespace fuelsh::wasi
