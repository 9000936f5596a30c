#include "builtins/files/placement.h"

#include <algorithm>

namespace fuelsh::files {
namespace {

enum class BackupMethod : uint8_t { None, Simple, Existing, Numbered };

std::optional<BackupMethod> backup_method(Process& process, const Placement& placement) {
  if (!placement.backs_up()) return BackupMethod::None;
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

Status place_each(Process& process, const Placement& placement, Operands operands, PlaceOne place) {
  if (operands.empty()) return usage_error(process, "missing file operand");
  if (!backup_method(process, placement)) return 1;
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
  for (std::string_view source : sources) {
    while (placement.strip_slashes && source.size() > 1 && source.ends_with('/')) source.remove_suffix(1);
    std::string_view name = placement.whole_path ? source : base_name(source);
    while (name.starts_with('/')) name.remove_prefix(1);
    if (failed(error)) place(source, target);
    else place(source, join_path(target, name == ".." ? "." : name));
  }
  return process.status();
}

std::optional<String> back_up(Process& process, const Placement& placement, std::string_view path) {
  const BackupMethod method = backup_method(process, placement).value_or(BackupMethod::None);
  if (method == BackupMethod::None) return String();
  const int64_t last = method == BackupMethod::Simple ? 0 : last_backup_number(process.files, path);
  String name(path);
  if (last > 0 || method == BackupMethod::Numbered) {
    append_format(name, ".~{}~", static_cast<uint64_t>(last) + 1);
  } else {
    const String suffix =
        placement.suffix ? String(*placement.suffix) : process.getenv("SIMPLE_BACKUP_SUFFIX").value_or("");
    name += suffix.empty() || contains(suffix, '/') ? "~" : suffix;
  }
  const Errno error = process.files.rename(path, name);
  if (!failed(error)) return name;
  cannot(process, "backup", path, error);
  return std::nullopt;
}

void announce(Process& process, const Placement& placement, std::string_view verb, std::string_view source,
              std::string_view destination, std::string_view backup) {
  if (!placement.verbose) return;
  process.out().print("{}{} -> {}", verb, quoted(source), quoted(destination));
  if (!backup.empty()) process.out().print(" (backup: {})", quoted(backup));
  process.out().put('\n');
}

}  // namespace fuelsh::files
