// The files and commands that a program has open, by name.
#pragma once

#include <memory>

#include "builtins/awk/input.h"
#include "builtins/awk/program.h"
#include "runtime/process/spawn.h"

namespace fuelsh::awk {

class Channels {
 public:
  // `environment` is ENVIRON, which commands inherit if it is an array.
  Channels(Process& process, const Cell& environment, const Cell& number_format)
      : process_(process), environment_(environment), number_format_(number_format) {}

  // Each opens the channel if need be. Failing to write is fatal.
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
  // Lets a coprocess see the end of its input.
  int close_writing(std::string_view name);
  void close_all();
  bool flush(std::string_view name);
  void flush_all();
  int system(std::string_view command);

 private:
  struct Channel : Allocated {
    Writer writer;
    Input input;
    Ref<Task> task;
  };
  using Table = StringMap<std::unique_ptr<Channel>>;

  Table& table(Redirection redirection);
  Writer* standard_output(std::string_view name);
  Channel& start(Redirection redirection, std::string_view command);
  Ref<Task> spawn(std::string_view command, const Ref<Stream>& input, const Ref<Stream>& output);
  int wait_for(Task& task);
  void finish_writing(Channel& channel);
  int finish(Channel& channel);
  [[noreturn]] void fail_to_write(Writer& writer);

  Process& process_;
  const Cell& environment_;
  const Cell& number_format_;
  Writer error_output_;
  Table tables_[5];
};

}  // namespace fuelsh::awk
