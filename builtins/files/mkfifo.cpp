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

}  // namespace

extern constexpr Utility kMkfifo = utility<run_mkfifo, kMkfifoOptions>("mkfifo", "NAME...", "make named pipes");

}  // namespace fuelsh
