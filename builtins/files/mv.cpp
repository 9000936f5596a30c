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

// Into or out of a mounted folder. As with a rename, only an empty directory may be replaced.
bool copy_across(Process& process, const Transfer& transfer) {
  const Errno cleared = transfer.from.is_directory() ? process.files.remove_directory(transfer.destination)
                                                     : process.files.unlink(transfer.destination);
  if (failed(cleared) && cleared != Errno::NotFound) {
    process.fail("inter-device move failed: {} to {}; unable to remove target: {}", quoted(transfer.source),
                 quoted(transfer.destination), describe(cleared));
    return false;
  }
  CopyOptions options;
  options.recursive = true;
  options.keep_all();
  return Copier(process, options).copy(transfer.source, transfer.destination);
}

void remove_source(Process& process, std::string_view source) {
  for (TreeWalk walk(process.files, source); walk.next();) {
    if (walk.visit() == Visit::Enter) continue;
    const Errno error =
        walk.visit() == Visit::Leave ? process.files.remove_directory(walk.path()) : process.files.unlink(walk.path());
    if (!failed(error)) continue;
    cannot(process, "remove", walk.path(), error);
    return;
  }
}

bool relocate(Process& process, const Transfer& transfer) {
  const auto& [source, from, destination, is_operand] = transfer;
  const Errno error = process.files.rename(source, destination);
  if (error == Errno::CrossDevice) {
    if (!copy_across(process, transfer)) return false;
    remove_source(process, source);
    return true;
  }
  if (error == Errno::Invalid)
    process.fail("cannot move {} to a subdirectory of itself, {}", quoted(source), quoted(destination));
  else if (failed(error))
    process.fail("cannot move {} to {}: {}", quoted(source), quoted(destination), describe(error));
  return !failed(error);
}

Status run_mv(Process& process, CopyOptions& options, Operands operands) {
  if (!backup_suits_overwrite(process, options)) return process.status();
  options.kind = CopyAs::Move;
  Replacer replacer(process, options);
  return place_each(process, options, operands, [&](std::string_view source, std::string_view destination) {
    const Result<Stat> from = process.files.lstat(source);
    if (!from) {
      cannot(process, "stat", source, from.error());
      return;
    }
    const Transfer transfer{source, *from, destination};
    String backup;
    const Result<Stat> there = process.files.lstat(destination);
    if (there.error() == Errno::AccessDenied) {
      cannot(process, "stat", destination, there.error());
      return;
    }
    if (there && replacer.make_way(transfer, *there, backup) != Replacer::Verdict::Proceed) return;
    if (!relocate(process, transfer)) return restore_backup(process, backup, destination);
    announce(process, options, "renamed ", source, destination, backup);
    replacer.placed().add(process.files, destination);
  });
}

}  // namespace

extern constexpr Utility kMv = utility<run_mv, kMvOptions>("mv", "SOURCE... DEST", "move or rename files");

}  // namespace fuelsh
