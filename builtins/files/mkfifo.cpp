#include "builtins/files/dialogue.h"
#include "builtins/support/file_mode.h"

namespace fuelsh {
namespace {

using namespace files;

struct MkfifoOptions {
  OptionValue mode;
};

constexpr Option<MkfifoOptions> kMkfifoOptions[] = {
    {'m', "mode", &MkfifoOptions::mode, "MODE", "give it this mode, as chmod would"},
    {'Z', "", kNoEffect},
    {0, "context", kNoEffect, "[CONTEXT]"},
};

Status run_mkfifo(Process& process, const MkfifoOptions& options, Operands paths) {
  if (paths.empty()) return missing_operand(process);
  Files& files = process.files;
  const std::optional<uint32_t> mode = options.mode ? apply_mode(*options.mode, 0666, false, files.umask) : 0666;
  if (!mode) return process.fail("invalid mode");
  if (*mode > 0777) return process.fail("mode must specify only file permission bits");
  if (options.mode) files.umask = 0;
  for (const std::string_view path : paths) {
    if (const Errno error = files.make_fifo(path, *mode); failed(error)) cannot(process, "create fifo", path, error);
  }
  return process.status();
}

// The sandbox's user may not make devices.
Status run_mknod(Process& process, const MkfifoOptions& options, Operands operands) {
  const size_t count = operands.size() > 1 && operands[1].starts_with('p') ? 2 : 4;
  if (!count_operands(process, operands, count, count)) return 1;
  if (count == 2) return run_mkfifo(process, options, operands.first(1));
  if (operands[1].empty() || !contains("bcu", operands[1][0]))
    return usage_error(process, formatted("invalid device type {}", curly(process, operands[1])));
  return process.report(operands[0], Errno::NotPermitted);
}

}  // namespace

extern constexpr Utility kMknod =
    utility<run_mknod, kMkfifoOptions>("mknod", "NAME TYPE [MAJOR MINOR]", "make a named pipe, whose TYPE is p");
extern constexpr Utility kMkfifo = utility<run_mkfifo, kMkfifoOptions>("mkfifo", "NAME...", "make named pipes");

}  // namespace fuelsh
