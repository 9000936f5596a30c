// Running a command from a file: a utility or a script.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh {

inline constexpr std::string_view kDefaultPath = "/usr/local/bin:/usr/bin:/bin";
inline constexpr std::string_view kRootsPath = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";
inline constexpr std::string_view kCompiledMark = "\177ELF";
inline constexpr Status kCannotExecute = 126;
inline constexpr Status kNotFound = 127;

// Calls `visit` on each DIRECTORY/name of the search path until it returns false. An empty directory means ".".
void for_each_in_path(std::string_view search_path, std::string_view name, FunctionRef<bool(const String&)> visit);
// The first executable file of that name, or failing that the first file. A name with a slash is its own answer.
std::optional<String> find_program(Files& files, std::string_view search_path, std::string_view name);

// As execve: makes `process` run the file, and gives its status. `command` starts with the name it is called by.
// An error means that it could not be started, and has not been reported.
// `reader` is the shell for a script that names none.
Result<Status> execute_file(Process& process, std::string_view path, Operands command,
                            std::string_view reader = "bash");

// What a utility calls a command that it could not start, as in "env: ‘nope’: No such file or directory".
using NameUnstarted = String (*)(const Process& process, std::string_view command);

// As execvp, in a child that `prepare` may first change (its descriptors, directory or environment).
// A command that cannot start is reported under the parent's name, with status 126 or 127.
Status run_command(Process& parent, Operands command, FunctionRef<void(Process&)> prepare,
                   NameUnstarted name_unstarted = nullptr);
Status run_command(Process& parent, Operands command, NameUnstarted name_unstarted = nullptr);

// As execvp in this very process, for env and its like: a signal that is sent to them reaches the command.
Status replace_with_command(Process& process, Operands command, NameUnstarted name_unstarted = nullptr);

// As run_command, but side by side with the caller, on a copy of the environment. Wait with Scheduler::join.
struct Spawned {
  Ref<Task> task;
  int pid;
};
Spawned start_command(Process& parent, Operands command, FunctionRef<void(Process&)> prepare,
                      NameUnstarted name_unstarted = nullptr);

}  // namespace fuelsh
