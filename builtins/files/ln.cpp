#include "builtins/files/canonical.h"
#include "builtins/files/placement.h"

namespace fuelsh {
namespace {

using namespace files;

enum class Existing : uint8_t { Keep, Replace, Ask };

struct LnOptions : Placement {
  Existing existing = Existing::Keep;
  bool symbolic = false;
  bool relative = false;
  bool logical = false;
};

constexpr Option<LnOptions> kLnOptions[] = {
    {'s', "symbolic", &LnOptions::symbolic, "make symbolic links"},
    {'f', "force", set_to<&LnOptions::existing, Existing::Replace>, "replace what has the link's name"},
    {'i', "interactive", set_to<&LnOptions::existing, Existing::Ask>, "ask before replacing a file"},
    {'L', "logical", &LnOptions::logical, "link to what a symbolic TARGET leads to"},
    {'n', "no-dereference", set_to<&LnOptions::follow_target, Follow::No>, "never take a symbolic LINK as a directory"},
    {'P', "physical", set_to<&LnOptions::logical, false>, "link to a symbolic TARGET itself (the default)"},
    {'r', "relative", &LnOptions::relative, "with -s, store the path from the link to TARGET"},
    {'d', "directory", kLacking},
    FUELSH_PLACEMENT_OPTIONS(LnOptions),
};

// Clears the way as the options ask. Gives the backup's name, or nothing if no link is to be made.
std::optional<String> make_way(Process& process, const LnOptions& options, std::string_view target,
                               std::string_view path) {
  Files& files = process.files;
  const Result<Stat> there = files.lstat(path);
  if (!there || (options.existing == Existing::Keep && !options.backs_up())) return String();
  const bool same = !there->is_symlink() && files.lstat(target)->inode == there->inode &&
                    *files.real_path(target) == *files.real_path(path);
  if (there->is_directory()) process.fail("{}: cannot overwrite directory", path);
  else if (same) process.fail("{} and {} are the same file", quoted(target), quoted(path));
  if (there->is_directory() || same) return std::nullopt;
  if (options.existing == Existing::Ask && !confirmed(process, formatted("replace {}", quoted(path))))
    return std::nullopt;
  std::optional<String> backup = back_up(process, options, path);
  if (backup && backup->empty()) files.unlink(path);
  return backup;
}

Status make_link(Process& process, const LnOptions& options, std::string_view given, std::string_view path) {
  Files& files = process.files;
  String target(given);
  if (!options.symbolic) {
    const Result<Stat> stat = files.stat(given, options.logical ? Follow::Yes : Follow::No);
    if (!stat) return process.fail("failed to access {}: {}", quoted(given), describe(stat.error()));
    if (stat->is_directory()) return process.fail("{}: hard link not allowed for directory", given);
    if (options.logical) target = *files.real_path(given);
  } else if (options.relative) {
    const Result<String> to = canonical_path(files, given, MustExist::Nothing);
    const Result<String> from = canonical_path(files, directory_name(path), MustExist::Nothing);
    if (to && from) target = relative_path(*to, *from);
  }
  const std::optional<String> backup = make_way(process, options, given, path);
  if (!backup) return process.status();
  const std::string_view arrow = options.symbolic ? "->" : "=>";
  if (const Errno error = options.symbolic ? files.make_symlink(target, path) : files.link(target, path);
      failed(error)) {
    const String detail = options.symbolic || error == Errno::Exists ? "" : formatted(" => {}", quoted(given));
    return process.fail("failed to create {} link {}{}: {}", options.symbolic ? "symbolic" : "hard", quoted(path),
                        detail, describe(error));
  }
  if (options.verbose && !backup->empty()) process.out().print("{} ~ ", quoted(*backup));
  if (options.verbose)
    process.out().print("{} {} {}\n", quoted(path), arrow, quoted(options.symbolic ? target : given));
  return 0;
}

Status run_ln(Process& process, LnOptions& options, Operands operands) {
  if (options.relative && !options.symbolic) return process.fail("cannot do --relative without --symbolic");
  if (operands.size() == 1 && !options.target_directory && !options.no_target_directory) options.target_directory = ".";
  // `ln -sf new link` is well defined without following the link, unless that leads to a directory.
  if (operands.size() == 2 && process.files.lstat(operands[1])->is_symlink()) {
    const Result<String> end = canonical_path(process.files, operands[1], MustExist::All);
    if (!end || !process.files.lstat(*end)->is_directory()) options.follow_target = Follow::No;
  }
  return place_each(process, options, operands,
                    [&](std::string_view target, std::string_view path) { make_link(process, options, target, path); });
}

}  // namespace

extern constexpr Utility kLn = utility<run_ln, kLnOptions>("ln", "TARGET... [LINK]", "make links to files");

}  // namespace fuelsh
