#include "builtins/files/dialogue.h"
#include "builtins/support/file_mode.h"
#include "builtins/support/walk.h"

namespace fuelsh {
namespace {

using namespace files;

struct ChmodOptions {
  bool changes = false;
  bool quiet = false;
  bool verbose = false;
  bool recursive = false;
  bool preserve_root = false;
  bool mode_was_option = false;
  OptionValue reference;
};

constexpr Option<ChmodOptions> kChmodOptions[] = {
    {'c', "changes", &ChmodOptions::changes, "name each file that changes"},
    {'f', "silent", &ChmodOptions::quiet, "hide most errors"},
    {0, "quiet", &ChmodOptions::quiet, "the same as -f"},
    {'v', "verbose", &ChmodOptions::verbose, "name every file"},
    {0, "no-preserve-root", set_to<&ChmodOptions::preserve_root, false>, "allow -R on / (the default)"},
    {0, "preserve-root", &ChmodOptions::preserve_root, "refuse -R on /"},
    {0, "reference", &ChmodOptions::reference, "FILE", "use FILE's mode"},
    {'R', "recursive", &ChmodOptions::recursive, "change all that directories hold too"},
};

String permissions(uint32_t mode) { return mode_string({.mode = mode}).substr(1); }
String shown_mode(uint32_t mode) { return formatted("{:04o} ({})", mode, permissions(mode)); }

bool change_mode(Process& process, const ChmodOptions& options, std::string_view spec, const TreeWalk& walk) {
  const Stat& stat = walk.stat();
  if (stat.is_symlink() && walk.depth() > 0) {
    if (options.verbose)
      process.out().print("neither symbolic link {} nor referent has been changed\n", quoted(walk.path()));
    return true;
  }
  if (stat.is_symlink()) {
    if (!options.quiet) process.warn("cannot operate on dangling symlink {}", quoted(walk.path()));
    return false;
  }
  const uint32_t mode = apply_mode(spec, stat.mode, stat.is_directory(), process.files.umask).value_or(stat.mode);
  const Errno error = walk.visit() == Visit::Error ? walk.error() : process.files.set_mode(walk.path(), mode);
  if (failed(error)) {
    const std::string_view action = walk.is_unreadable()           ? "cannot read directory"
                                    : walk.visit() == Visit::Error ? "cannot access"
                                                                   : "changing permissions of";
    if (!options.quiet) process.warn("{} {}: {}", action, quoted(walk.path()), describe(error));
  } else if (mode != stat.mode && (options.changes || options.verbose)) {
    process.out().print("mode of {} changed from {} to {}\n", quoted(walk.path()), shown_mode(stat.mode),
                        shown_mode(mode));
  } else if (options.verbose) {
    process.out().print("mode of {} retained as {}\n", quoted(walk.path()), shown_mode(mode));
  }
  if (failed(error) || !options.mode_was_option) return !failed(error);
  // Whoever writes `chmod -x` may not expect the umask to have a say.
  const uint32_t expected = apply_mode(spec, stat.mode, stat.is_directory(), 0).value_or(mode);
  if ((mode & ~expected) != 0)
    process.warn("{}: new permissions are {}, not {}", walk.path(), permissions(mode), permissions(expected));
  return (mode & ~expected) == 0;
}

// `spec` is empty unless the mode looked like an option.
Status change_modes(Process& process, const ChmodOptions& options, String spec, Operands paths) {
  if (!count_operands(process, paths, options.reference || !spec.empty() ? 1 : 2)) return 1;
  if (options.reference) {
    const Result<Stat> stat = process.files.stat(*options.reference);
    if (!stat)
      return process.fail("failed to get attributes of {}: {}", quoted(*options.reference), describe(stat.error()));
    spec = formatted("{:05o}", stat->mode);
  } else if (spec.empty()) {
    spec = paths[0];
    paths = paths.subspan(1);
  }
  if (!apply_mode(spec, 0, false, 0)) return usage_error(process, formatted("invalid mode: {}", curly(process, spec)));
  bool ok = true;
  for (const std::string_view path : paths) {
    for (TreeWalk walk(process.files, with_one_last_slash(path), FollowLinks::Operands); walk.next();) {
      if (options.recursive && options.preserve_root && walk.stat().inode == Tree::kRoot)
        return process.fail("it is dangerous to operate recursively on '/'");
      if (walk.visit() != Visit::Leave) ok &= change_mode(process, options, spec, walk);
      if (!options.recursive) break;
    }
  }
  return ok ? 0 : 1;
}

// In `chmod -x f` the mode looks like an option.
Status run_chmod(const Utility& self, Process& process, Operands arguments) {
  String spec;
  Vector<std::string_view> others;
  bool options_ended = false;
  for (const std::string_view word : arguments) {
    options_ended |= word == "--";
    if (options_ended || word.size() < 2 || word[0] != '-' || !contains("rwxXstugoa,+=01234567", word[1]))
      others.push_back(word);
    else spec.append(spec.empty() ? "" : ",").append(word);
  }
  ChmodOptions options{.mode_was_option = !spec.empty()};
  Vector<std::string_view> paths;
  const auto apply = [&](size_t row, std::string_view value) {
    return kChmodOptions[row].apply(options, process, value);
  };
  const std::optional<Status> status = parse_options(self, process, others, apply, paths);
  return status ? *status : change_modes(process, options, std::move(spec), paths);
}

}  // namespace

extern constexpr Utility kChmod{"chmod", "MODE FILE...", "change files' modes", run_chmod,
                                option_table<kChmodOptions>()};

}  // namespace fuelsh
