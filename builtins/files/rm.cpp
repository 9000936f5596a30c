#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/support/walk.h"

namespace fuelsh {
namespace {

using namespace files;

enum class Ask : uint8_t { Never, Once, Always };

struct RmOptions {
  Ask ask = Ask::Never;
  bool force = false;
  bool recursive = false;
  bool empty_directories = false;
  bool verbose = false;
  bool allow_root = false;
  bool on_terminal = false;
  bool never_asks = false;  // not even about a write-protected file
};

template <Ask How>
bool set_asking(RmOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.ask = How;
  options.force = options.never_asks = How == Ask::Never;
  return true;
}

bool set_interactive(RmOptions& options, Process& process, std::string_view when) {
  if (when == "no" || when == "none") when = "never";
  if (when.data() == nullptr || when == "yes") when = "always";
  const bool valid = choose_into(options.ask, process, "--interactive", when, {"never", "once", "always"});
  options.never_asks = options.ask == Ask::Never;
  return valid;
}

constexpr Option<RmOptions> kRmOptions[] = {
    {'d', "dir", &RmOptions::empty_directories, "remove empty directories too"},
    {'f', "force", set_asking<Ask::Never>, "never ask, and pass over what is missing"},
    {'i', "", set_asking<Ask::Always>, "ask about each file"},
    {'I', "", set_asking<Ask::Once>, "ask once, for a tree or more than three files"},
    {0, "interactive", set_interactive, "[WHEN]", "ask never, once or always"},
    {0, "no-preserve-root", &RmOptions::allow_root, "allow removing /"},
    {0, "one-file-system", kNoEffect},
    {0, "preserve-root", set_to<&RmOptions::allow_root, false>, "[all]", "refuse to remove / (the default)"},
    {'r', "recursive", &RmOptions::recursive, "remove directories and all that they hold"},
    {'R', "", &RmOptions::recursive, "the same as -r"},
    {'v', "verbose", &RmOptions::verbose, "name each file removed"},
    {0, "-presume-input-tty", &RmOptions::on_terminal, "ask as if stdin were a terminal"},
};

bool user_agrees(Process& process, const RmOptions& options, std::string_view path, const Stat& stat, bool descends) {
  const bool guarded = !stat.is_symlink() && !process.files.who.may(stat, kToWrite);
  if (options.ask != Ask::Always && (options.never_asks || !options.on_terminal || !guarded)) return true;
  if (descends) {
    if (const Result<Vector<DirectoryEntry>> entries = process.files.list(path); entries && entries->empty())
      return true;
  }
  return confirmed(process, formatted("{} {}{} {}", descends ? "descend into" : "remove",
                                      guarded ? "write-protected " : "", type_name(stat), quoted(path)));
}

// False after an error.
bool remove_one(Process& process, const RmOptions& options, std::string_view path, const Stat& stat) {
  if (!user_agrees(process, options, path, stat, false)) return true;
  const Errno error = stat.is_directory() ? process.files.remove_directory(path) : process.files.unlink(path);
  if (failed(error)) cannot(process, "remove", path, error);
  else if (options.verbose)
    process.out().print("removed {}{}\n", stat.is_directory() ? "directory " : "", quoted(path));
  return !failed(error);
}

void remove_tree(Process& process, const RmOptions& options, std::string_view root) {
  size_t kept_levels = 0;  // this many of the open directories hold something that stays
  for (TreeWalk walk(process.files, root); walk.next();) {
    if (walk.visit() == Visit::Enter) {
      if (user_agrees(process, options, walk.path(), walk.stat(), true)) continue;
      walk.skip();
      kept_levels = walk.depth() + 1;
    } else if (walk.is_unreadable() && walk.error() == Errno::AccessDenied) {
      // It can go all the same, if it is empty.
      const bool gone = !failed(process.files.remove_directory(walk.path()));
      if (!gone) cannot(process, "remove", walk.path(), walk.error());
      else if (options.verbose) process.out().print("removed directory {}\n", quoted(walk.path()));
      walk.next();  // its Leave
      if (!gone) kept_levels = walk.depth();
    } else if (walk.visit() == Visit::Error) {
      cannot(process, "remove", walk.path(), walk.error());
      kept_levels = walk.depth();
    } else if (walk.depth() < kept_levels || !remove_one(process, options, walk.path(), walk.stat())) {
      kept_levels = walk.depth();
    }
  }
}

void remove_operand(Process& process, const RmOptions& options, std::string_view path) {
  const Result<Stat> stat = process.files.lstat(path);
  if (!stat) {
    const bool missing = stat.error() == Errno::NotFound || stat.error() == Errno::NotDirectory;
    if (!options.force || !missing) cannot(process, "remove", path, stat.error());
  } else if (stat->is_directory() && !options.recursive && !options.empty_directories) {
    cannot(process, "remove", path, Errno::IsDirectory);
  } else if (!stat->is_directory() || !options.recursive) {
    remove_one(process, options, path, *stat);
  } else if (const std::string_view name = base_name(path); name == "." || name == "..") {
    process.fail("refusing to remove '.' or '..' directory: skipping {}", quoted(path));
  } else if (stat->inode == Tree::kRoot && !options.allow_root) {
    process.fail("it is dangerous to operate recursively on {}", quoted(path));
    process.fail("use --no-preserve-root to override this failsafe");
  } else {
    remove_tree(process, options, path);
  }
}

Status run_rm(Process& process, RmOptions& options, Operands paths) {
  options.on_terminal |= process.descriptors[0] != nullptr && process.descriptors[0]->is_terminal();
  if (paths.empty()) return options.force ? 0 : missing_operand(process);
  if (options.ask == Ask::Once && (options.recursive || paths.size() > 3)) {
    const String question = formatted("remove {} argument{}{}", paths.size(), paths.size() == 1 ? "" : "s",
                                      options.recursive ? " recursively" : "");
    if (!confirmed(process, question)) return 0;
  }
  for (const std::string_view path : paths) remove_operand(process, options, with_one_last_slash(path));
  return process.status();
}

}  // namespace

extern constexpr Utility kRm = utility<run_rm, kRmOptions>("rm", "[FILE]...", "remove files");

}  // namespace fuelsh
