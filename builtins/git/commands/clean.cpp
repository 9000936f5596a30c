#include "builtins/git/commands/subcommands.h"
#include "builtins/git/work/untracked.h"

namespace fuelsh::git {

Status run_clean(Repository& repo, Operands words) {
  const Options options("clean", words, {"f|force n|dry-run d q|quiet x X e|exclude="});
  const bool dry = options["dry-run"];
  if (options["x"] && options["X"]) die("options '-x' and '-X' cannot be used together");
  if (!dry && !options["force"] && repo.config.flag("clean.requireforce", true))
    die("clean.requireForce {} true and neither -i, -n, nor -f given; refusing to clean",
        repo.config.find("clean.requireforce") != nullptr ? "set to" : "defaults to");
  const bool folders = options["d"] || !options.operands.empty();
  const bool only_ignored = options["X"];
  Ignore ignore(repo, !options["x"]);
  for (const View pattern : options.values("exclude")) ignore.add(pattern);
  const Pathspec pathspec(repo, options.operands, Pathspec::Default::CurrentFolder);
  const Untracked found = find_untracked(repo, pathspec, ignore,
                                         {.whole_folders = true,
                                          .empty_folders = true,
                                          .lists_ignored = only_ignored,
                                          .spares_ignored = folders && !only_ignored,
                                          .spares_repositories = options.values("force").size() < 2,
                                          .stops_at_prefix = true});
  Status status = 0;
  for (const String& path : only_ignored ? found.ignored : found.others) {
    if (path.ends_with('/') && !folders) continue;
    if (const Errno error = dry ? Errno::Ok : remove_tree(repo.files, path); failed(error)) {
      repo.tell("warning: failed to remove {}: {}\n", repo.shown(path), describe(error));
      status = 1;
    } else if (!options["quiet"]) {
      repo.print("{} {}\n", dry ? "Would remove" : "Removing", repo.shown(path));
    }
  }
  return status;
}

}  // namespace fuelsh::git
