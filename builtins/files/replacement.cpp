#include "builtins/files/replacement.h"

#include "builtins/files/canonical.h"
#include "builtins/support/file_mode.h"

namespace fuelsh::files {

bool backup_suits_overwrite(Process& process, const CopyOptions& options) {
  if (options.overwrite != Overwrite::No || (!options.backup && !options.suffix)) return true;
  usage_error(process, "options --backup and --no-clobber are mutually exclusive");
  return false;
}

// Refused, with no message yet, if the two are one file in a way that the operation would destroy.
Replacer::Verdict Replacer::judge_identity(const Transfer& transfer, const Stat& to) const {
  Files& files = process_.files;
  const Stat& from = transfer.from;
  const auto unless = [](bool harmful) { return harmful ? Verdict::Refused : Verdict::Proceed; };
  const bool one_inode = from.inode == to.inode && from.inode != 0;
  if (!one_inode && from.is_symlink() == to.is_symlink()) return Verdict::Proceed;
  if (one_inode && options_.kind == CopyAs::HardLink) return Verdict::Skip;
  if (one_inode) {
    if (is_same_entry(files, transfer.source, transfer.destination)) return Verdict::Refused;
    const bool through_link = !from.is_symlink() && files.lstat(transfer.source)->is_symlink();
    if (options_.backs_up()) return unless(through_link);
    if (options_.moves()) return Verdict::Refused;
    return from.is_symlink() ? Verdict::Skip : unless(through_link || !options_.remove_destination);
  }
  // One is a link that is not being followed. Replacing a link loses nothing, and neither does a backup.
  if (to.is_symlink() || options_.backs_up()) return Verdict::Proceed;
  const Result<String> end = canonical_path(files, transfer.source, MustExist::All);
  if (!end || files.lstat(*end)->inode != to.inode) return Verdict::Proceed;
  if (options_.kind == CopyAs::HardLink) return Verdict::Skip;
  return unless(!options_.moves() || is_same_entry(files, *end, transfer.destination));
}

bool Replacer::types_agree(const Transfer& transfer, const Stat& to) const {
  if (transfer.from.is_directory() == to.is_directory() || (options_.moves() && options_.backs_up())) return true;
  if (to.is_directory())
    process_.fail("cannot overwrite directory {} with non-directory", quoted(transfer.destination));
  else
    process_.fail("cannot overwrite non-directory {} with directory {}", quoted(transfer.destination),
                  quoted(transfer.source));
  return false;
}

bool Replacer::backup_is_source(const Transfer& transfer) const {
  const String name = backup_name(process_, options_, transfer.destination);
  if (base_name(name) != base_name(transfer.source)) return false;
  const Result<Stat> there = stat_through_links(process_.files, name);
  return there && there->inode == transfer.from.inode;
}

String Replacer::question(std::string_view destination, const Stat& to) const {
  if (to.is_symlink() || process_.files.who.may(to, kToWrite)) return formatted("overwrite {}", quoted(destination));
  const String mode = formatted("{:04o}", to.mode);
  const String letters = mode_string(to).substr(1);
  if (options_.moves() || options_.force || options_.remove_destination)
    return formatted("replace {}, overriding mode {} ({})", quoted(destination), mode, letters);
  return formatted("unwritable {} (mode {}, {}); try anyway", quoted(destination), mode, letters);
}

Replacer::Verdict Replacer::make_way(const Transfer& transfer, const Stat& to, String& backup) {
  const auto& [source, from, destination, is_operand] = transfer;
  const bool merges = from.is_directory() && !options_.moves();
  if (options_.overwrite == Overwrite::No && !merges) return Verdict::Skip;
  const Verdict identity = judge_identity(transfer, to);
  if (identity == Verdict::Refused) {
    process_.fail("{} and {} are the same file", quoted(source), quoted(destination));
    return identity;
  }
  if (options_.only_newer && !from.is_directory() && from.modified <= to.modified) return Verdict::UpToDate;
  if (options_.overwrite == Overwrite::Ask && !merges && !confirmed(process_, question(destination, to)))
    return Verdict::Skip;
  if (identity == Verdict::Skip) return identity;
  if (!types_agree(transfer, to)) return Verdict::Refused;
  if (is_operand && !to.is_directory() && !placed_.may_replace(process_, source, destination, to))
    return Verdict::Refused;
  if (!options_.backs_up() || merges || base_name(source) == "." || base_name(source) == "..") return Verdict::Proceed;
  if (backup_is_source(transfer)) {
    process_.fail("backing up {} might destroy source;  {} not {}", quoted(destination), quoted(source),
                  options_.moves() ? "moved" : "copied");
    return Verdict::Refused;
  }
  return back_up(process_, options_, destination, backup) ? Verdict::Proceed : Verdict::Refused;
}

}  // namespace fuelsh::files
