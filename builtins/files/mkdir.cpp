#include "builtins/files/dialogue.h"
#include "builtins/files/parents.h"
#include "builtins/support/file_mode.h"

namespace fuelsh {
namespace {

using namespace files;

struct MkdirOptions {
  OptionValue mode;
  bool parents = false;
  bool verbose = false;
};

constexpr Option<MkdirOptions> kMkdirOptions[] = {
    {'m', "mode", &MkdirOptions::mode, "MODE", "give it this mode, as chmod would"},
    {'p', "parents", &MkdirOptions::parents, "make missing parents, and accept a directory that exists"},
    {'v', "verbose", &MkdirOptions::verbose, "name each directory made"},
    {'Z', "", kNoEffect},
    {0, "context", kNoEffect, "[CONTEXT]"},
};

Status run_mkdir(Process& process, const MkdirOptions& options, Operands paths) {
  if (paths.empty()) return missing_operand(process);
  Files& files = process.files;
  const std::optional<uint32_t> mode = options.mode ? apply_mode(*options.mode, 0777, true, files.umask) : std::nullopt;
  if (options.mode && !mode) return process.fail("invalid mode {}", curly(process, *options.mode));
  const auto announce = [&](std::string_view path) {
    if (options.verbose) process.out().print("mkdir: created directory {}\n", quoted(path));
  };
  for (const std::string_view path : paths) {
    if (options.parents && !make_parents(process, path, announce)) continue;
    Errno error = files.make_directory(path);
    if (error == Errno::Exists && options.parents) {
      const Result<Stat> stat = files.stat(path);
      if (stat && stat->is_directory()) continue;
      if (stat.error() == Errno::LinkNotFollowed) error = stat.error();
    }
    if (!failed(error) && mode) {
      const uint32_t inherited = files.stat(path)->mode & kSetGroup;
      error = files.set_mode(path, apply_mode(*options.mode, 0777 | inherited, true, files.umask).value_or(*mode));
    }
    if (failed(error)) process.fail("cannot create directory {}: {}", curly(process, path), describe(error));
    else announce(path);
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kMkdir = utility<run_mkdir, kMkdirOptions>("mkdir", "DIRECTORY...", "make directories");

}  // namespace fuelsh
