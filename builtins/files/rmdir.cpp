#include "builtins/files/canonical.h"
#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct RmdirOptions {
  bool ignore_full = false;
  bool parents = false;
  bool verbose = false;
};

constexpr Option<RmdirOptions> kRmdirOptions[] = {
    {0, "ignore-fail-on-non-empty", &RmdirOptions::ignore_full, "pass over a directory that has entries"},
    {'p', "parents", &RmdirOptions::parents, "then remove each parent that the path names"},
    {'v', "verbose", &RmdirOptions::verbose, "name each directory"},
};

// Another error may hide that it is.
bool is_full(Files& files, std::string_view path, Errno error) {
  return error == Errno::NotEmpty ||
         ((error == Errno::AccessDenied || error == Errno::NotPermitted) && !files.list(path)->empty());
}

Status run_rmdir(Process& process, const RmdirOptions& options, Operands paths) {
  if (paths.empty()) return missing_operand(process);
  for (std::string_view path : paths) {
    for (bool is_parent = false;; is_parent = true, path = directory_name(path)) {
      if (options.verbose) process.out().print("rmdir: removing directory, {}\n", quoted(path));
      const std::string_view bare = path.substr(0, path.find_last_not_of('/') + 1);
      if (bare.size() < path.size() && process.files.lstat(bare)->is_symlink()) {
        const Result<Stat> end = stat_through_links(process.files, bare);
        process.fail("failed to remove {}: {}", quoted(path),
                     end && !end->is_directory() ? describe(Errno::NotDirectory) : "Symbolic link not followed");
        break;
      }
      const Errno error = process.files.remove_directory(path);
      if (failed(error) && !(options.ignore_full && is_full(process.files, path, error)))
        process.fail("failed to remove {}{}: {}", is_parent && error != Errno::NotDirectory ? "directory " : "",
                     quoted(path), describe(error));
      if (failed(error) || !options.parents || base_name(path).data() == path.data()) break;
    }
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kRmdir =
    utility<run_rmdir, kRmdirOptions>("rmdir", "DIRECTORY...", "remove empty directories");

}  // namespace fuelsh
