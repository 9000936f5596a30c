#include "builtins/files/copy.h"

namespace fuelsh {
namespace {

using namespace files;

template <bool Keep>
bool set_kept(CopyOptions& options, Process& process, std::string_view list) {
  if (list.data() == nullptr) list = "mode,ownership,timestamps";
  for (size_t start = 0; start <= list.size();) {
    charge(price::kAllocation);
    const std::string_view word = list.substr(start, list.find(',', start) - start);
    start += word.size() + 1;
    const std::optional<size_t> choice =
        choose(process, Keep ? "--preserve" : "--no-preserve", word,
               {"all", "mode", "timestamps", "ownership", "links", "context", "xattr"});
    if (!choice) return false;
    size_t position = 0;
    for (bool* kept : {&options.keep_mode, &options.keep_times, &options.keep_owner, &options.keep_links}) {
      if (++position == *choice || *choice == 0) *kept = Keep;
    }
    if (*choice <= 1) options.default_mode = !Keep;
  }
  return true;
}

bool keep_links(CopyOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.follow = FollowLinks::Never;
  options.keep_links = true;
  return true;
}

bool archive(CopyOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.follow = FollowLinks::Never;
  options.recursive = true;
  options.keep_all();
  return true;
}

bool check_reflink(CopyOptions& /*options*/, Process& process, std::string_view when) {
  return when.data() == nullptr || choose(process, "--reflink", when, {"auto", "always", "never"});
}

bool check_sparse(CopyOptions& /*options*/, Process& process, std::string_view when) {
  return choose(process, "--sparse", when, {"never", "auto", "always"}).has_value();
}

template <CopyAs Kind>
bool set_link_kind(CopyOptions& options, Process& process, std::string_view /*argument*/) {
  if (options.makes_links() && options.kind != Kind) usage_error(process, "cannot make both hard and symbolic links");
  options.kind = Kind;
  return process.status() == 0;
}

constexpr Option<CopyOptions> kCpOptions[] = {
    {'r', "recursive", &CopyOptions::recursive, "copy directories and all that they hold"},
    {'R', "", &CopyOptions::recursive, "the same as -r"},
    {'a', "archive", archive, "-d, -r and --preserve=all together"},
    {0, "attributes-only", set_to<&CopyOptions::kind, CopyAs::Attributes>, "leave the contents out"},
    {0, "copy-contents", &CopyOptions::reads_special_files, "with -r, read FIFOs and devices as files"},
    {'d', "", keep_links, "-P and --preserve=links together"},
    {'f', "force", &CopyOptions::force, "remove a destination that is in the way"},
    {'H', "", set_to<&CopyOptions::follow, FollowLinks::Operands>, "follow links that are operands"},
    {'i', "interactive", set_to<&CopyOptions::overwrite, Overwrite::Ask>, "ask before replacing a file"},
    {'l', "link", set_link_kind<CopyAs::HardLink>, "make hard links instead"},
    {'L', "dereference", set_to<&CopyOptions::follow, FollowLinks::Always>, "follow every link"},
    {'n', "no-clobber", set_to<&CopyOptions::overwrite, Overwrite::No>, "never replace a file"},
    {'P', "no-dereference", set_to<&CopyOptions::follow, FollowLinks::Never>, "copy links as links"},
    {'p', "", set_kept<true>, "keep modes, owners and times"},
    {0, "preserve", set_kept<true>, "[LIST]", "keep any of mode, ownership, timestamps and links, or all"},
    {0, "no-preserve", set_kept<false>, "LIST", "do not keep these"},
    {0, "parents", &CopyOptions::whole_path, "repeat each SOURCE's whole path under DEST"},
    {0, "reflink", check_reflink, "[WHEN]", "auto, always or never; copies in memory always share their bytes"},
    {0, "remove-destination", &CopyOptions::remove_destination, "remove each destination first"},
    {0, "sparse", check_sparse, "WHEN", "auto, always or never; files in memory have no holes"},
    {0, "strip-trailing-slashes", &CopyOptions::strip_slashes, "drop slashes that end a SOURCE"},
    {'s', "symbolic-link", set_link_kind<CopyAs::Symlink>, "make symbolic links instead"},
    {'u', "update", &CopyOptions::only_newer, "replace only older files"},
    {'x', "one-file-system", kNoEffect},
    {'Z', "", kNoEffect},
    {0, "context", kNoEffect, "[CONTEXT]"},
    FUELSH_PLACEMENT_OPTIONS(CopyOptions),
};

// For --parents: calls `visit` with each directory that `source` names on its way, and its place in `destination`.
bool for_each_parent(std::string_view source, std::string_view destination,
                     FunctionRef<bool(std::string_view original, std::string_view copy)> visit) {
  const size_t last = source.find_last_not_of('/');
  for (size_t slash = source.find_first_not_of('/'); (slash = source.find('/', slash)) < last && last != kNowhere;) {
    if (!visit(source.substr(0, slash), destination.substr(0, destination.size() - (source.size() - slash))))
      return false;
    slash = source.find_first_not_of('/', slash);
  }
  return true;
}

bool make_parent(Process& process, const CopyOptions& options, std::string_view original, std::string_view copy) {
  if (const Result<Stat> there = process.files.stat(copy)) {
    if (!there->is_directory()) process.fail("{} exists but is not a directory", quoted(copy));
    return there->is_directory();
  }
  const Result<Stat> from = process.files.stat(original);
  if (!from || !from->is_directory()) {
    process.fail("failed to get attributes of {}: {}", quoted(original),
                 describe(from ? Errno::NotDirectory : from.error()));
    return false;
  }
  const Errno error = process.files.make_directory(copy, options.default_mode ? 0777 : from->mode | 0700);
  if (failed(error)) cannot(process, "make directory", copy, error);
  else if (options.verbose) process.out().print("{} -> {}\n", original, copy);
  return !failed(error);
}

void copy_with_parents(Process& process, const CopyOptions& options, Copier& copier, std::string_view source,
                       std::string_view destination) {
  const auto make = [&](std::string_view original, std::string_view copy) {
    return make_parent(process, options, original, copy);
  };
  if (process.files.stat(directory_name(destination))->is_directory()) {
    copier.copy(source, destination);
  } else if (for_each_parent(source, destination, make) && copier.copy(source, destination)) {
    for_each_parent(source, destination, [&](std::string_view original, std::string_view copy) {
      const Result<Stat> from = process.files.stat(original);
      if (!from) return true;
      // It was made open to its owner, to be filled.
      if (const uint32_t lent = ~from->mode & 0700; lent != 0 && !options.default_mode)
        process.files.set_mode(copy, process.files.stat(copy)->mode & ~lent);
      copier.copy_attributes(*from, copy);
      return true;
    });
  }
}

Status run_cp(Process& process, CopyOptions& options, Operands operands) {
  if (!backup_suits_overwrite(process, options)) return process.status();
  options.warns_of_repeats = true;
  Copier copier(process, options);
  return place_each(process, options, operands, [&](std::string_view source, std::string_view destination) {
    if (options.whole_path) {
      copy_with_parents(process, options, copier, source, destination);
    } else if (options.force && options.backs_up() && source == destination && operands.size() == 2 &&
               process.files.stat(source)->is_regular()) {
      // cp -fb f f only makes the backup.
      const String backup = backup_name(process, options, source);
      options.backup_method = BackupMethod::None;
      copier.copy(source, backup);
    } else {
      copier.copy(source, destination);
    }
  });
}

}  // namespace

extern constexpr Utility kCp = utility<run_cp, kCpOptions>("cp", "SOURCE... DEST", "copy files");

}  // namespace fuelsh
