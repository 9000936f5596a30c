#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct SyncOptions {
  bool data = false;
  bool file_system = false;
};

constexpr Option<SyncOptions> kSyncOptions[] = {
    {'d', "data", &SyncOptions::data, "only each FILE's contents"},
    {'f', "file-system", &SyncOptions::file_system, "the whole file system of each FILE"},
};

// The sandbox holds no writes back, so there is only the checking of names to do.
Status run_sync(Process& process, const SyncOptions& options, Operands paths) {
  if (options.data && options.file_system) return process.fail("cannot specify both --data and --file-system");
  if (options.data && paths.empty()) return process.fail("--data needs at least one argument");
  for (const std::string_view path : paths) {
    const Result<Stat> stat = process.files.stat(path);
    const bool writable = stat && !stat->is_directory() && process.files.who.may(*stat, kToWrite);
    const Errno error = !stat || writable ? stat.error() : process.files.demand(*stat, kToRead);
    if (failed(error)) process.fail("error opening {}: {}", quoted(path), describe(error));
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kSync = utility<run_sync, kSyncOptions>("sync", "[FILE]...", "finish pending writes");

}  // namespace fuelsh
