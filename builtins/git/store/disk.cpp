#include "builtins/git/store/disk.h"

#include "builtins/support/walk.h"

namespace fuelsh::git {
namespace {

String absolute_path(Files& files, View path) {
  return path.starts_with('/') ? String(path) : join_path(*files.current_directory(), path);
}

[[noreturn]] void die_locked(Files& files, View path) {
  die("Unable to create '{}.lock': File exists.\n\n"
      "Another git process seems to be running in this repository, e.g.\n"
      "an editor opened by 'git commit'. Please make sure all processes\n"
      "are terminated then try again. If it still fails, a git process\n"
      "may have crashed in this repository earlier:\n"
      "remove the file manually to continue.",
      absolute_path(files, path));
}

}  // namespace

std::optional<Bytes> read_file(Files& files, View path) {
  Result<Bytes> contents = files.read_file(path);
  if (contents.error() == Errno::AccessDenied && files.stat(path))
    die("unable to access '{}': {}", path, describe(contents.error()));
  if (!contents) return std::nullopt;
  charge(price::kFileOperation);
  return std::move(*contents);
}

String read_line_of(Files& files, View path) {
  return String(trim_end(first_line(read_file(files, path).value_or(Bytes()))));
}

void make_folders(Files& files, View path) {
  if (const Errno error = files.make_directories(path); failed(error))
    die("cannot create directory at '{}': {}", path, describe(error));
}

void write_file(Files& files, View path, View contents, uint32_t mode) {
  charge(price::kFileOperation + current_meter->fuel_for(contents.size(), price::kCopy));
  const Bytes bytes(contents);
  Errno error = files.write_file(path, bytes, mode);
  if (error == Errno::NotFound) {
    make_folders(files, directory_name(path));
    error = files.write_file(path, bytes, mode);
  }
  if (failed(error)) die("unable to write '{}': {}", path, describe(error));
}

bool is_folder(Files& files, View path) {
  const Result<Stat> stat = files.stat(path);
  return stat && stat->is_directory();
}

Vector<DirectoryEntry> list_folder(Files& files, View path) { return std::move(*files.list(path)); }

Errno remove_tree(Files& files, View path) {
  Errno result = Errno::Ok;
  for (TreeWalk walk(files, path); walk.next();) {
    const Errno error = walk.visit() == Visit::File    ? files.unlink(walk.path())
                        : walk.visit() == Visit::Leave ? files.remove_directory(walk.path())
                                                       : Errno::Ok;
    if (!failed(result)) result = error;
  }
  return result;
}

void check_not_locked(Files& files, View path) {
  if (exists(files, concat(path, ".lock"))) die_locked(files, path);
}

Lock::Lock(Process& process, View path)
    : path_(absolute_path(process.files, path)), table_(&process.kernel().service<Table>()) {
  if (is_held(process, path)) die_locked(process.files, path);
  next_ = std::exchange(table_->first, this);
}

Lock::~Lock() {
  Lock** link = &table_->first;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
}

bool Lock::is_held(Process& process, View path) {
  const String absolute = absolute_path(process.files, path);
  if (exists(process.files, concat(path, ".lock"))) return true;
  for (const Lock* lock = process.kernel().service<Table>().first; lock != nullptr; lock = lock->next_) {
    owe(price::kItem);
    if (lock->path_ == absolute) return true;
  }
  return false;
}

}  // namespace fuelsh::git
