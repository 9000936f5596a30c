// init, and clone from a folder of the sandbox.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/work/checkout.h"
#include "builtins/git/work/hooks.h"
#include "builtins/support/walk.h"

namespace fuelsh::git {
namespace {

// Gives whether there was one already.
bool lay_out_repository(Repository& repo, View folder, View branch, bool bare) {
  if (!is_valid_ref_name(concat(kBranches, branch))) die("invalid initial branch name: '{}'", branch);
  const bool existed = exists(repo.files, join_path(folder, "HEAD"));
  for (const View name : {"branches", "hooks", "info", "objects/info", "objects/pack", "refs/heads", "refs/tags"})
    make_folders(repo.files, join_path(folder, name));
  if (existed) return true;
  write_file(repo.files, join_path(folder, "description"), "This repository has no description.\n");
  write_file(repo.files, join_path(folder, "info/exclude"),
             "# Patterns to ignore, as in .gitignore, for this copy alone.\n");
  write_file(repo.files, join_path(folder, "config"),
             concat("[core]\n\trepositoryformatversion = 0\n\tfilemode = true\n",
                    bare ? "\tbare = true\n" : "\tbare = false\n\tlogallrefupdates = true\n"));
  write_file(repo.files, join_path(folder, "HEAD"), concat("ref: refs/heads/", branch, "\n"));
  return false;
}

// The contents of a file in memory are shared, so this costs little however large they are.
void copy_objects(Repository& repo, View from, View to) {
  for (TreeWalk walk(repo.files, from); walk.next();) {
    const String target = concat(to, View(walk.path()).substr(from.size()));
    if (walk.visit() == Visit::Enter) make_folders(repo.files, target);
    if (walk.visit() != Visit::File) continue;
    const Result<Bytes> contents = repo.files.read_file(walk.path());
    if (const Errno error = contents ? repo.files.write_file(target, *contents, 0444) : contents.error(); failed(error))
      die("failed to copy file to '{}': {}", target, describe(error));
  }
}

View name_for_clone(View source) {
  while (take_suffix(source, "/")) continue;
  take_suffix(source, "/.git");
  take_suffix(source, ".git");
  return name_of(source);
}

class Cloning {
 public:
  Cloning(Repository& repo, const Options& options, View source)
      : repo_(repo),
        options_(options),
        source_(source),
        remote_(options.value("origin", "origin")),
        bare_(options["bare"]),
        theirs_(repo.process) {
    theirs_.open(source, source);
    head_ = theirs_.resolve("HEAD");
    start_ = head_;
    if (!options["branch"]) return;
    start_ = theirs_.resolve(concat(kBranches, options.value("branch")));
    if (!start_.id) start_ = theirs_.resolve(concat(kTags, options.value("branch")));
    if (!start_.id) die("Remote branch {} not found in upstream {}", options.value("branch"), remote_);
  }

  void run(View target, View url) {
    const String folder = bare_ ? String(target) : join_path(target, ".git");
    const bool on_branch = start_.name.starts_with(kBranches);
    lay_out_repository(repo_, folder, on_branch ? without_prefix(start_.name, kBranches) : "master", bare_);
    copy_objects(repo_, join_path(source_, "objects"), join_path(folder, "objects"));
    if (const std::optional<Bytes> shallow = read_file(repo_.files, join_path(source_, "shallow")))
      write_file(repo_.files, join_path(folder, "shallow"), *shallow);
    const bool empty = !copy_refs(folder);
    repo_.open(folder, bare_ ? "" : target);
    for (View value : options_.values("config")) {
      const View key = take_until(value, '=');
      repo_.set_local(key, value);
    }
    repo_.set_local(concat("remote.", remote_, ".url"), url);
    if (!bare_) repo_.set_local(concat("remote.", remote_, ".fetch"), concat("+refs/heads/*:", tracking_prefix(), "*"));
    if (empty) repo_.tell("warning: You appear to have cloned an empty repository.\n");
    if (!options_["quiet"]) repo_.tell("done.\n");
    if (bare_) return;
    const String reason = concat("clone: from ", url);
    if (head_.id && head_.name != "HEAD") {
      repo_.refs.write_symbolic(tracking_prefix() + "HEAD",
                                concat(tracking_prefix(), without_prefix(head_.name, kBranches)));
      repo_.log_ref(tracking_prefix() + "HEAD", {}, head_.id, reason);
    }
    if (on_branch)
      set_upstream(repo_, without_prefix(start_.name, kBranches),
                   concat(tracking_prefix(), without_prefix(start_.name, kBranches)), true);
    if (!start_.id) return;
    const Id commit = peel(repo_.objects, start_.id, Type::Commit);
    if (!on_branch) repo_.refs.write("HEAD", commit);
    repo_.update_ref("HEAD", commit, reason);
    if (!on_branch) repo_.log_ref("HEAD", {}, commit, reason);
    if (options_["no-checkout"]) return;
    repo_.lock_index();
    force_tree(repo_, repo_.head_tree());
    repo_.save_index();
    run_hook(repo_, "post-checkout", {Id().hex(), commit.hex(), "1"});
  }

 private:
  String tracking_prefix() const { return concat(kRemotes, remote_, "/"); }

  bool copy_refs(View folder) {
    String packed;
    for (const NamedId& ref : theirs_.list(kBranches))
      append_format(packed, "{} {}\n", ref.id.hex(),
                    bare_ ? ref.name : concat(tracking_prefix(), without_prefix(ref.name, kBranches)));
    for (const NamedId& ref : theirs_.list(kTags)) {
      if (!options_["no-tags"]) append_format(packed, "{} {}\n", ref.id.hex(), ref.name);
    }
    if (!packed.empty()) write_file(repo_.files, join_path(folder, "packed-refs"), packed);
    return !packed.empty();
  }

  Repository& repo_;
  const Options& options_;
  View source_;
  View remote_;
  bool bare_;
  Refs theirs_;
  NamedId head_;
  NamedId start_;
};

}  // namespace

Status run_init(Repository& repo, Operands words) {
  const Options options("init", words, {"q|quiet bare b|initial-branch= object-format= template="});
  if (options.operands.size() > 1) options.usage("[-q] [--bare] [-b BRANCH] [DIRECTORY]");
  if (options.value("object-format", "sha1") != "sha1") options.refuse_value("object-format");
  if (!options.value("template").empty()) options.refuse_value("template");
  const View place = options.operands.empty() ? "." : options.operands[0];
  const bool bare = options["bare"] || (!repo.named_folder.empty() && name_of(repo.named_folder) != ".git");
  const String folder = !repo.named_folder.empty() ? repo.named_folder
                        : bare                     ? String(place)
                                                   : join_path(place, ".git");
  const View chosen = options.value("initial-branch", repo.config.text("init.defaultbranch"));
  const String linked = repository_at(repo.files, folder);
  const bool existed =
      lay_out_repository(repo, linked.empty() ? folder : linked, chosen.empty() ? "master" : chosen, bare);
  if (existed && options["initial-branch"]) repo.tell("warning: re-init: ignored --initial-branch={}\n", chosen);
  if (options["quiet"]) return 0;
  if (!existed && chosen.empty())
    repo.hint(
        "Using 'master' as the name for the initial branch. To choose another, use 'git init -b <name>'\nor set "
        "init.defaultBranch.");
  repo.print("{} Git repository in {}/\n", existed ? "Reinitialized existing" : "Initialized empty",
             *repo.files.real_path(folder));
  return 0;
}

Status run_clone(Repository& repo, Operands words) {
  const Options options(
      "clone", words, {"q|quiet bare b|branch= o|origin= n|no-checkout c|config= l|local no-hardlinks no-tags depth="});
  if (options.operands.empty() || options.operands.size() > 2)
    options.usage("[-q] [--bare] [-b BRANCH] REPOSITORY [DIRECTORY]");
  const View given = options.operands[0];
  const View path = without_prefix(given, "file://");
  if (path.find(':') < path.find('/') && !exists(repo.files, path)) refuse("cloning over the network");
  if (options["depth"] && (path != given || options.turned_off("local"))) refuse("clone --depth");
  String source;
  for (const View ending : {"/.git", "", ".git"}) {
    if (source.empty()) source = repository_at(repo.files, concat(path, ending));
  }
  if (source.empty()) die("repository '{}' does not exist", given);
  source = *repo.files.real_path(source);
  if (exists(repo.files, source + "/commondir")) refuse("cloning a linked working tree");
  const String target = options.operands.size() > 1 ? String(options.operands[1])
                                                    : concat(name_for_clone(path), options["bare"] ? ".git" : "");
  if (exists(repo.files, target) && !(is_folder(repo.files, target) && list_folder(repo.files, target).empty()))
    die("destination path '{}' already exists and is not an empty directory.", target);
  if (!options["quiet"]) repo.tell("Cloning into {}'{}'...\n", options["bare"] ? "bare repository " : "", target);
  if (options["depth"]) repo.tell("warning: --depth is ignored in local clones; use file:// instead.\n");
  const String url = path.starts_with('/') ? String(given) : join_path(*repo.files.current_directory(), given);
  Cloning cloning(repo, options, source);
  make_folders(repo.files, target);
  cloning.run(*repo.files.real_path(target), url);
  return 0;
}

}  // namespace fuelsh::git
