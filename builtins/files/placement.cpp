#include "builtins/files/placement.h"

#include <algorithm>

namespace fuelsh::files {
namespace {

std::optional<BackupMethod> backup_method(Process& process, const Placement& placement) {
  if (!placement.backup && !placement.suffix) return BackupMethod::None;
  String name(placement.backup.value_or(""));
  if (name.empty()) name = process.getenv("VERSION_CONTROL").value_or("");
  if (name.empty()) return BackupMethod::Existing;
  const std::optional<size_t> choice =
      choose(process, "backup type", name, {"none", "off", "simple", "never", "existing", "nil", "numbered", "t"});
  return choice ? std::optional(static_cast<BackupMethod>(*choice / 2)) : std::nullopt;
}

int64_t last_backup_number(Files& files, std::string_view path) {
  const String prefix = String(base_name(path)).append(".~");
  const Result<Vector<DirectoryEntry>> siblings = files.list(directory_name(path));
  int64_t last = 0;
  for (const DirectoryEntry& sibling : *siblings) {
    const std::string_view name = sibling.name;
    if (!name.starts_with(prefix) || !name.ends_with('~')) continue;
    last = std::max(last, parse_integer(name.substr(prefix.size(), name.size() - prefix.size() - 1)).value_or(0));
  }
  return last;
}

Errno check_directory(Files& files, std::string_view path, Follow follow) {
  const Result<Stat> stat = files.stat(path, follow);
  return stat && !stat->is_directory() ? Errno::NotDirectory : stat.error();
}

}  // namespace

Status place_each(Process& process, Placement& placement, Operands operands, PlaceOne place) {
  if (operands.empty()) return usage_error(process, "missing file operand");
  const std::optional<BackupMethod> method = backup_method(process, placement);
  if (!method) return 1;
  placement.backup_method = *method;
  const bool named = placement.target_directory.has_value();
  if (named && placement.no_target_directory)
    return process.fail("cannot combine --target-directory (-t) and --no-target-directory (-T)");
  if (!named && operands.size() == 1)
    return usage_error(process, formatted("missing destination file operand after {}", quoted(operands[0])));
  if (placement.no_target_directory && operands.size() > 2)
    return usage_error(process, formatted("extra operand {}", quoted(operands[2])));

  const std::string_view target = placement.target_directory.value_or(operands.back());
  const Operands sources = named ? operands : operands.first(operands.size() - 1);
  const Errno error = placement.no_target_directory ? Errno::NotDirectory
                                                    : check_directory(process.files, target, placement.follow_target);
  // A link that may not be followed could lead to a directory, so replacing it could be wrong.
  if (failed(error) && (named || sources.size() > 1 || error == Errno::LinkNotFollowed))
    return process.fail("target {}{}: {}", named ? "directory " : "", quoted(target), describe(error));
  if (failed(error) && placement.whole_path)
    return usage_error(process, "with --parents, the destination must be a directory");
  placement.several_sources = sources.size() > 1;
  for (std::string_view source : sources) {
    while (placement.strip_slashes && source.size() > 1 && source.ends_with('/')) source.remove_suffix(1);
    std::string_view name = placement.whole_path ? source : base_name(source);
    while (name.starts_with('/')) name.remove_prefix(1);
    if (failed(error)) place(source, target);
    else place(source, join_path(target, name == ".." ? "." : name));
  }
  return process.status();
}

void PlacedFiles::add(Files& files, std::string_view path) {
  if (placement_.several_sources) inodes_[path] = files.lstat(path)->inode;
}

bool PlacedFiles::has(std::string_view path, const Stat& stat) const {
  const InodeNumber* placed = placement_.several_sources ? inodes_.find(path) : nullptr;
  return placed != nullptr && *placed == stat.inode;
}

bool PlacedFiles::may_replace(Process& process, std::string_view source, std::string_view path,
                              const Stat& stat) const {
  if (placement_.backup_method == BackupMethod::Numbered || !has(path, stat)) return true;
  process.fail("will not overwrite just-created {} with {}", quoted(path), quoted(source));
  return false;
}

String backup_name(Process& process, const Placement& placement, std::string_view path) {
  while (path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
  const BackupMethod method = placement.backup_method;
  const int64_t last = method == BackupMethod::Simple ? 0 : last_backup_number(process.files, path);
  if (last > 0 || method == BackupMethod::Numbered) return formatted("{}.~{}~", path, static_cast<uint64_t>(last) + 1);
  const String suffix =
      placement.suffix ? String(*placement.suffix) : process.getenv("SIMPLE_BACKUP_SUFFIX").value_or("");
  return String(path).append(suffix.empty() || contains(suffix, '/') ? "~" : suffix);
}

bool back_up(Process& process, const Placement& placement, std::string_view path, String& backup) {
  backup = backup_name(process, placement, path);
  Errno error = process.files.rename(path, backup);
  // If the last backup is another name of the same file, renaming leaves both.
  if (!failed(error) && process.files.lstat(path)) error = process.files.unlink(path);
  if (failed(error)) cannot(process, "backup", path, error);
  return !failed(error);
}

void restore_backup(Process& process, std::string_view backup, std::string_view path) {
  if (const Errno error = backup.empty() ? Errno::Ok : process.files.rename(backup, path); failed(error))
    cannot(process, "un-backup", path, error);
}

Errno replace_by(Files& files, std::string_view path, FunctionRef<Errno(std::string_view name)> create) {
  for (int attempt = 0;; ++attempt) {
    const String name = join_path(directory_name(path), formatted(".new{}", attempt));
    Errno error = create(name);
    if (error == Errno::Exists) continue;
    if (failed(error)) return error;
    error = files.rename(name, path);
    files.unlink(name);  // it stays after a failure, and if both are names of one file
    return error;
  }
}

void announce(Process& process, const Placement& placement, std::string_view verb, std::string_view source,
              std::string_view destination, std::string_view backup) {
  if (!placement.verbose) return;
  process.out().print("{}{} -> {}", verb, quoted(source), quoted(destination));
  if (!backup.empty()) process.out().print(" (backup: {})", quoted(backup));
  process.out().put('\n');
}

}  // namespace fuelsh::files
