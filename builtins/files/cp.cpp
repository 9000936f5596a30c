#include "builtins/files/copy.h"
#include "builtins/files/parents.h"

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

constexpr Option<CopyOptions> kCpOptions[] = {
    {'r', "recursive", &CopyOptions::recursive, "copy directories and all that they hold"},
    {'R', "", &CopyOptions::recursive, "the same as -r"},
    {'a', "archive", archive, "-d, -r and --preserve=all together"},
    {0, "attributes-only", set_to<&CopyOptions::kind, CopyAs::Attributes>, "leave the contents out"},
    {0, "copy-contents", kLacking},
    {'d', "", keep_links, "-P and --preserve=links together"},
    {'f', "force", &CopyOptions::force, "remove a destination that is in the way"},
    {'H', "", set_to<&CopyOptions::follow, FollowLinks::Operands>, "follow links that are operands"},
    {'i', "interactive", set_to<&CopyOptions::overwrite, Overwrite::Ask>, "ask before replacing a file"},
    {'l', "link", set_to<&CopyOptions::kind, CopyAs::HardLink>, "make hard links instead"},
    {'L', "dereference", set_to<&CopyOptions::follow, FollowLinks::Always>, "follow every link"},
    {'n', "no-clobber", set_to<&CopyOptions::overwrite, Overwrite::No>, "never replace a file"},
    {'P', "no-dereference", set_to<&CopyOptions::follow, FollowLinks::Never>, "copy links as links"},
    {'p', "", set_kept<true>, "keep modes, owners and times"},
    {0, "preserve", set_kept<true>, "[LIST]", "keep any of mode, ownership, timestamps and links, or all"},
    {0, "no-preserve", set_kept<false>, "LIST", "do not keep these"},
    {0, "parents", &CopyOptions::whole_path, "repeat each SOURCE's whole path under DEST"},
    {0, "reflink", kNoEffect, "[WHEN]"},
    {0, "remove-destination", &CopyOptions::remove_destination, "remove each destination first"},
    {0, "sparse", kNoEffect, "WHEN"},
    {0, "strip-trailing-slashes", &CopyOptions::strip_slashes, "drop slashes that end a SOURCE"},
    {'s', "symbolic-link", set_to<&CopyOptions::kind, CopyAs::Symlink>, "make symbolic links instead"},
    {'u', "update", &CopyOptions::only_newer, "replace only older files"},
    {'x', "one-file-system", kNoEffect},
    {'Z', "", kNoEffect},
    FUELSH_PLACEMENT_OPTIONS(CopyOptions),
};

Status run_cp(Process& process, const CopyOptions& options, Operands operands) {
  Copier copier(process, options);
  return place_each(process, options, operands, [&](std::string_view source, std::string_view destination) {
    const auto made = [&](std::string_view directory) {
      const size_t below = destination.size() - directory.size();
      const std::string_view original = source.substr(0, source.size() - std::min(below, source.size()));
      if (const Result<Stat> stat = process.files.stat(original)) copier.copy_attributes(*stat, directory);
      if (options.verbose) process.out().print("{} -> {}\n", original, directory);
    };
    if (options.whole_path && process.files.lstat(source) && !make_parents(process, destination, made)) return;
    copier.copy(source, destination);
  });
}

}  // namespace

extern constexpr Utility kCp = utility<run_cp, kCpOptions>("cp", "SOURCE... DEST", "copy files");

}  // namespace fuelsh
