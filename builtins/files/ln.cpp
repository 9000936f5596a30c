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

class Linker {
 public:
  Linker(Process& process, const LnOptions& options)
      : process_(process), files_(process.files), options_(options), placed_(options) {}

  void link(std::string_view given, std::string_view path) {
    const std::optional<String> target = target_for(given, path);
    if (!target) return;
    const auto make = [&](std::string_view name) {
      return options_.symbolic ? files_.make_symlink(*target, name) : files_.link(*target, name);
    };
    String backup;
    Errno error = make(path);
    if (error == Errno::Exists && (options_.existing != Existing::Keep || options_.backs_up())) {
      if (!may_replace(given, path) || (options_.backs_up() && !back_up(process_, options_, path, backup))) return;
      error = backup.empty() ? replace_by(files_, path, make) : make(path);
    }
    if (failed(error)) {
      report(given, path, error);
      return restore_backup(process_, backup, path);
    }
    if (!options_.symbolic) placed_.add(files_, path);
    if (!options_.verbose) return;
    if (!backup.empty()) process_.out().print("{} ~ ", quoted(backup));
    process_.out().print("{} {}> {}\n", quoted(path), options_.symbolic ? '-' : '=',
                         quoted(options_.symbolic ? *target : given));
  }

 private:
  std::optional<String> target_for(std::string_view given, std::string_view path) {
    if (options_.relative) {
      const Result<String> to = canonical_path(files_, given, MustExist::Nothing);
      const Result<String> from = canonical_path(files_, directory_name(path), MustExist::Nothing);
      if (to && from) return relative_path(*to, *from);
    }
    if (options_.symbolic) return String(given);
    const Result<Stat> stat = files_.stat(given, options_.logical ? Follow::Yes : Follow::No);
    if (!stat) process_.fail("failed to access {}: {}", quoted(given), describe(stat.error()));
    else if (stat->is_directory()) process_.fail("{}: hard link not allowed for directory", given);
    else return options_.logical ? *files_.real_path(given) : String(given);
    return std::nullopt;
  }

  // In `ln -sf link file`, where the link leads to the file, the only copy would become a loop of links.
  bool is_own_target(std::string_view target, std::string_view path, const Stat& there) {
    if (options_.backs_up() && options_.symbolic) return false;
    const Result<Stat> stat =
        options_.symbolic || options_.logical ? stat_through_links(files_, target) : files_.lstat(target);
    return stat && stat->inode == there.inode && (stat->links == 1 || is_same_entry(files_, target, path));
  }

  bool may_replace(std::string_view target, std::string_view path) {
    const Stat there = *files_.lstat(path);
    if (there.is_directory()) process_.fail("{}: cannot overwrite directory", path);
    else if (!placed_.may_replace(process_, target, path, there)) return false;
    else if (is_own_target(target, path, there))
      process_.fail("{} and {} are the same file", quoted(target), quoted(path));
    else return options_.existing != Existing::Ask || confirmed(process_, formatted("replace {}", quoted(path)));
    return false;
  }

  void report(std::string_view target, std::string_view path, Errno error) {
    const bool about_both = options_.symbolic ? target.empty() || error == Errno::NameTooLong : error != Errno::Exists;
    const String detail = about_both ? formatted(" {}> {}", options_.symbolic ? '-' : '=', quoted(target)) : "";
    process_.fail("failed to create {} link {}{}: {}", options_.symbolic ? "symbolic" : "hard", quoted(path), detail,
                  describe(error));
  }

  Process& process_;
  Files& files_;
  const LnOptions& options_;
  PlacedFiles placed_;
};

Status run_ln(Process& process, LnOptions& options, Operands operands) {
  if (options.relative && !options.symbolic) return process.fail("cannot do --relative without --symbolic");
  if (operands.size() == 1 && !options.target_directory && !options.no_target_directory) options.target_directory = ".";
  // `ln -sf new link` is well defined without following the link, unless that leads to a directory.
  if (operands.size() == 2 && process.files.lstat(operands[1])->is_symlink()) {
    const Result<String> end = canonical_path(process.files, operands[1], MustExist::All);
    if (!end || !process.files.lstat(*end)->is_directory()) options.follow_target = Follow::No;
  }
  Linker linker(process, options);
  return place_each(process, options, operands,
                    [&](std::string_view target, std::string_view path) { linker.link(target, path); });
}

}  // namespace

extern constexpr Utility kLn = utility<run_ln, kLnOptions>("ln", "TARGET... [LINK]", "make links to files");

}  // namespace fuelsh
