#include "builtins/text/common.h"

namespace fuelsh {
namespace {

struct TeeOptions {
  bool append = false;
  bool ignore_interrupts = false;
  bool survive_broken_pipe = false;
  bool quiet_on_broken_pipe = false;
  bool exit_on_error = false;
};

bool set_error_mode(TeeOptions& options, Process& process, std::string_view text) {
  const std::optional<size_t> mode =
      text.data() == nullptr ? 1
                             : choose(process, "output-error", text, {"warn", "warn-nopipe", "exit", "exit-nopipe"});
  options.survive_broken_pipe = true;
  options.quiet_on_broken_pipe = mode.value_or(0) % 2 == 1;
  options.exit_on_error = mode >= 2;
  return mode.has_value();
}

constexpr Option<TeeOptions> kTeeOptions[] = {
    {'a', "append", &TeeOptions::append, "add to each FILE instead of replacing it"},
    {'i', "ignore-interrupts", &TeeOptions::ignore_interrupts, "ignore SIGINT"},
    {'p', "", set_error_mode, "carry on quietly when a pipe closes"},
    {0, "output-error", set_error_mode, "[MODE]", "on a write error: warn, warn-nopipe, exit or exit-nopipe"},
};

struct Copy {
  std::string_view path;
  Writer writer;
};

Status run_tee(Process& process, const TeeOptions& options, Operands paths) {
  if (options.ignore_interrupts) process.signals.ignored |= signal_bit(kSigInt);
  if (options.survive_broken_pipe) process.signals.ignored |= signal_bit(kSigPipe);
  Vector<Copy> copies;
  copies.push_back({"standard output", Writer(Ref(process.descriptors[1]))});
  for (const std::string_view path : paths) {
    Result<Writer> file = process.open_writer(path, options.append ? Open::Append : Open::Truncate);
    if (file) copies.push_back({path, std::move(*file)});
    else if (process.report(path, file.error()); options.exit_on_error) return process.status();
  }
  Reader& input = process.in();
  while (!copies.empty()) {
    const Bytes chunk = input.chunk();
    if (chunk.empty()) break;
    for (Copy& copy : copies) {
      copy.writer.write_through(chunk);
      const Errno error = copy.writer.error();
      if (!failed(error) ||
          (error == Errno::BrokenPipe && (options.quiet_on_broken_pipe || !options.survive_broken_pipe)))
        continue;
      process.report(copy.path, error);
      if (options.exit_on_error) return process.status();
    }
    std::erase_if(copies, [](const Copy& copy) { return failed(copy.writer.error()); });
  }
  check_input(process, input, "read error");
  return process.status();
}

}  // namespace

extern constexpr Utility kTee = utility<run_tee, kTeeOptions>("tee", "[FILE]...", "copy stdin to stdout and each FILE");

}  // namespace fuelsh
