#include "builtins/files/copy.h"

namespace fuelsh {
namespace {

using namespace files;

constexpr Option<CopyOptions> kMvOptions[] = {
    {'f', "force", set_to<&CopyOptions::overwrite, Overwrite::Yes>, "replace files without asking"},
    {'i', "interactive", set_to<&CopyOptions::overwrite, Overwrite::Ask>, "ask before replacing a file"},
    {'n', "no-clobber", set_to<&CopyOptions::overwrite, Overwrite::No>, "never replace a file"},
    {0, "strip-trailing-slashes", &CopyOptions::strip_slashes, "drop slashes that end a SOURCE"},
    {'u', "update", &CopyOptions::only_newer, "replace only older files"},
    {'Z', "context", kNoEffect},
    FUELSH_PLACEMENT_OPTIONS(CopyOptions),
};

// Into or out of a mounted folder.
bool copy_and_remove(Process& process, std::string_view source, std::string_view destination) {
  CopyOptions options;
  options.recursive = options.remove_destination = true;
  options.keep_all();
  if (!Copier(process, options).copy(source, destination)) return false;
  for (TreeWalk walk(process.files, source); walk.next();) {
    if (walk.visit() == Visit::Enter) continue;
    const Errno error =
        walk.visit() == Visit::Leave ? process.files.remove_directory(walk.path()) : process.files.unlink(walk.path());
    if (!failed(error)) continue;
    cannot(process, "remove", walk.path(), error);
    return false;
  }
  return true;
}

void move_file(Process& process, const CopyOptions& options, std::string_view source, std::string_view destination) {
  const Result<Stat> from = process.files.lstat(source);
  if (!from) {
    cannot(process, "stat", source, from.error());
    return;
  }
  std::optional<String> backup = String();
  if (const Result<Stat> there = process.files.lstat(destination)) {
    if (!may_replace(process, options, source, *from, destination, *there)) return;
    backup = back_up(process, options, destination);
    if (!backup) return;
  }
  const Errno error = process.files.rename(source, destination);
  if (error == Errno::Invalid) {
    process.fail("cannot move {} to a subdirectory of itself, {}", quoted(source), quoted(destination));
  } else if (failed(error) && error != Errno::CrossDevice) {
    process.fail("cannot move {} to {}: {}", quoted(source), quoted(destination), describe(error));
  } else if (!failed(error) || copy_and_remove(process, source, destination)) {
    announce(process, options, "renamed ", source, destination, *backup);
  }
}

Status run_mv(Process& process, const CopyOptions& options, Operands operands) {
  return place_each(process, options, operands, [&](std::string_view source, std::string_view destination) {
    move_file(process, options, source, destination);
  });
}

}  // namespace

extern constexpr Utility kMv = utility<run_mv, kMvOptions>("mv", "SOURCE... DEST", "move or rename files");

}  // namespace fuelsh
