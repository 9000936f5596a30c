#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct SyncOptions {};

constexpr Option<SyncOptions> kSyncOptions[] = {
    {'d', "data", kNoEffect},
    {'f', "file-system", kNoEffect},
};

// The sandbox holds no writes back, so there is only the checking of names to do.
Status run_sync(Process& process, const SyncOptions& /*options*/, Operands paths) {
  for (const std::string_view path : paths) {
    if (const Result<Stat> stat = process.files.stat(path); !stat)
      process.fail("error opening {}: {}", quoted(path), describe(stat.error()));
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kSync = utility<run_sync, kSyncOptions>("sync", "[FILE]...", "finish pending writes");

}  // namespace fuelsh
