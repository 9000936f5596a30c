// What a utility is given: descriptors, a directory, an environment, and a way to run other commands.
#pragma once

#include "runtime/io/descriptors.h"
#include "runtime/io/reader.h"
#include "runtime/io/writer.h"
#include "runtime/process/environment.h"
#include "runtime/process/kernel.h"
#include "runtime/process/resource_limits.h"
#include "runtime/task/signals.h"
#include "runtime/vfs/files.h"

namespace fuelsh {

// A shell's messages start with its name and line.
class MessagePrefix {
 public:
  virtual String message_prefix() const = 0;

 protected:
  ~MessagePrefix() = default;
};

// What a process has been made to run, for as long as it runs it.
struct RunningProgram {
  // Its name as ps shows it, its path, and its words, each ended by a NUL.
  String describe() const;

  std::string_view path;
  Operands words;
  const RunningProgram* outer = nullptr;  // what the process ran before
  bool is_script = false;                 // which has gone on to run its interpreter
};

class Process final : FilesOwner {
 public:
  struct Child {};

  Process(Kernel& kernel, const Environment& environment);
  // As fork: the same descriptors, directory, umask and ignored signals. The environment is borrowed.
  Process(const Process& parent, Child /*tag*/);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Kernel& kernel() const { return kernel_; }
  Scheduler& scheduler() const { return kernel_.scheduler; }
  Nanoseconds now() const override { return kernel_.scheduler.now(); }
  int pid() const { return signals.pid(); }
  std::optional<String> getenv(std::string_view variable) const { return environment->get(variable); }
  // Whether LC_ALL, LC_CTYPE or LANG asks for UTF-8.
  bool utf8() const;

  Result<Ref<Stream>> open(std::string_view path, OpenMode mode, uint32_t permissions = 0666);
  // "-" is standard input. A directory is an error here, rather than at the first read.
  Result<Reader> open_reader(std::string_view path);
  Result<Writer> open_writer(std::string_view path, OpenMode mode = Open::Truncate);

  Reader& in();
  // Flushed, and checked, when the utility returns.
  Writer& out();

  // Writes "NAME: message" to stderr, after what stdout holds.
  template <class... Arguments>
  void warn(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    complain(formatted(pattern, std::forward<Arguments>(arguments)...));
  }
  // The same, and sets the status to `failure_status`, which it returns.
  template <class... Arguments>
  Status fail(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    warn(pattern, std::forward<Arguments>(arguments)...);
    return status_ = failure_status;
  }
  // Fails with "NAME: PATH: reason".
  Status report(std::string_view path, Errno error);
  // Fails on a real option or feature that fuelsh does not have, and lists it in the result's `unsupported`.
  Status lack(std::string_view what);
  void write_error(std::string_view text);
  String prefix() const { return shell != nullptr ? shell->message_prefix() : String(); }
  // Starts a command in this process, under its name and with a clean status.
  void begin(std::string_view command) {
    name = command;
    status_ = 0;
    failure_status = 1;
  }
  Status status() const { return status_; }
  // Flushes stdout, and gives `status` unless that failed.
  Status conclude(Status status) { return out_.is_idle() ? status : flush_and_conclude(status); }

  std::string_view name;       // empty while a shell is between its builtins
  std::string_view called_as;  // argv[0]
  Status failure_status = 1;
  int parent_pid = 1;
  const Environment* environment;
  const MessagePrefix* shell = nullptr;
  RunningProgram* program = nullptr;  // null in a subshell, and in the sandbox's own shell
  ResourceLimits limits;
  SignalTarget signals;
  Descriptors descriptors;
  Files files;

 private:
  Result<Stat> stat_descriptor(int fd) const override;
  void note_lack(std::string_view what) override;
  Errno admit_file(uint64_t size) override;
  Result<Ref<Stream>> open_generated(InodeNumber number);
  void complain(std::string_view message);
  Status flush_and_conclude(Status status);

  Kernel& kernel_;
  Reader in_;
  Writer out_;
  Status status_ = 0;
};

}  // namespace fuelsh
