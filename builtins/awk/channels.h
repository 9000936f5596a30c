// The files and commands that a program has open, by name.
#pragma once

#include <memory>

#include "builtins/awk/input.h"
#include "builtins/awk/program.h"
#include "runtime/process/spawn.h"

namespace fuelsh::awk {

class Channels {
 public:
  Channels(Process& process, Program& program, const Cell& number_format)
      : process_(process), program_(program), number_format_(number_format) {}

  // Forbids every command, and every file but these.
  void confine_to(Operands paths) { allowed_ = paths; }
  // PROCINFO[name, what], if it is set.
  const Cell* setting(std::string_view name, std::string_view what) const;
  void limit_wait(Input& input, std::string_view name) const;
  // Sets ERRNO.
  void note_error(std::string_view message, int number = 0);
  void note_error(Errno error);

  // Each opens the channel if need be. Failing to write is fatal, unless PROCINFO says otherwise.
  Writer& output(Redirection redirection, std::string_view name);
  Result<Input*> input(Redirection redirection, std::string_view name);
  Result<Reader> open_file(std::string_view path);
  // Sends on what must not wait, and fails if output is being lost.
  void wrote(Writer& writer) {
    if (&writer == &error_output_) writer.flush();
    if (failed(writer.error())) [[unlikely]]
      fail_to_write(writer);
  }

  int close(std::string_view name);
  // Closes one direction of a coprocess.
  int close_end(std::string_view name, bool writing);
  void close_all();
  bool flush(std::string_view name);
  void flush_all();
  int system(std::string_view command);

 private:
  struct Channel : Allocated {
    Writer writer;
    Input input;
    Ref<Task> task;
    bool reading = true;  // a coprocess may have one end closed
  };
  using Table = StringMap<std::unique_ptr<Channel>>;

  Cell& special(Special variable) const { return cell_at(program_.cells.data(), slot_of(variable)); }
  bool survives_errors(std::string_view name) const;
  Writer& refuse_output(std::string_view name, Errno error, std::string_view message);
  Result<Input*> open_input(Redirection redirection, std::string_view name);
  void ignore_broken_pipes(bool ignore);
  Table& table(Redirection redirection);
  Writer* standard_output(std::string_view name);
  Channel& start(Redirection redirection, std::string_view command);
  Ref<Task> spawn(std::string_view command, const Ref<Stream>& input, const Ref<Stream>& output);
  int wait_for(Task& task);
  bool finish_writing(Channel& channel, std::string_view name);
  int finish(Channel& channel, std::string_view name);
  void fail_to_write(Writer& writer);

  Process& process_;
  Program& program_;
  const Cell& number_format_;
  std::optional<Operands> allowed_;
  bool ignoring_broken_pipes_ = false;
  unsigned standard_names_used_ = 0;  // a bit for each, since only those can be closed
  Writer error_output_;
  Writer discarded_;
  Table tables_[5];
};

}  // namespace fuelsh::awk
