#include "builtins/awk/in_place.h"

#include "builtins/awk/cell.h"
#include "builtins/support/successor.h"

namespace fuelsh::awk {

void InPlace::begin(std::string_view path) {
  Files& files = process_.files;
  const Result<Stat> original = files.stat(path);
  if (path == "-" || !original || !original->is_regular())
    return process_.warn("warning: `{}' is not a regular file, and is not edited in place", path);
  String draft;
  for (int attempt = 0; draft.empty() || files.lstat(draft); ++attempt)
    draft = join_path(directory_name(path), formatted("awk{}.{}", process_.pid(), attempt));
  const Result<Writer> file = process_.open_writer(draft, Open::Exclusive);
  if (!file) fatal(formatted("cannot make a draft of `{}': {}", path, describe(file.error())));
  take_mode_and_owners(files, draft, *original);
  path_ = path;
  draft_ = std::move(draft);
  process_.out().flush();
  output_ = process_.descriptors.set(1, Ref(file->stream()));
  process_.out().rebind(Ref(file->stream()));
}

Errno InPlace::restore_output() {
  const Errno error = process_.out().flush();
  process_.descriptors.set(1, output_);
  process_.out().rebind(std::exchange(output_, nullptr));
  return error;
}

void InPlace::commit() {
  if (draft_.empty()) return;
  Files& files = process_.files;
  const String draft = std::exchange(draft_, {});
  Errno error = restore_output();
  if (!failed(error) && !backup_suffix.empty()) error = files.rename(path_, path_ + backup_suffix);
  if (!failed(error)) error = files.rename(draft, path_);
  if (!failed(error)) return;
  files.unlink(draft);
  fatal(formatted("cannot replace `{}': {}", path_, describe(error)));
}

void InPlace::abandon() {
  if (draft_.empty()) return;
  restore_output();
  process_.files.unlink(std::exchange(draft_, {}));
}

}  // namespace fuelsh::awk
