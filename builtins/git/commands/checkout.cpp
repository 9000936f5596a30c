// checkout, and the two commands into which it was split: switch, for branches, and restore, for files.
#include "builtins/git/work/checkout.h"

#include "builtins/git/commands/subcommands.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/history/merge_trees.h"
#include "builtins/git/history/walk.h"
#include "builtins/git/store/trees.h"
#include "builtins/git/work/hooks.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

struct Restoration {
  Id source;  // a tree; with none, the index
  bool index = false;
  bool files = true;
  bool removes = false;  // what the source lacks
  bool reports = false;
};

void restore_index_from(Repository& repo, const Pathspec& pathspec, const Restoration& plan, Vector<String>& removed) {
  Index& index = repo.index();
  for (const Change& change : compare_tree_to_index(repo, plan.source, pathspec)) {
    if (change.before.version) index.put(change.path(), change.before.version);
    else if (plan.removes) removed.emplace_back(change.path());
  }
  for (const Entry* entry : index.entries()) {
    if (entry->intent_to_add && plan.removes && pathspec.matches(entry->path)) removed.emplace_back(entry->path);
  }
}

MergeRules checkout_merge_rules(Repository& repo, const Options& options, View base, View ours, View theirs) {
  if (options["conflict"]) repo.config.add("merge.conflictstyle", options.value("conflict"));
  MergeRules rules(repo, base, ours, theirs);
  rules.algorithm = Algorithm::Myers;
  return rules;
}

// Puts the conflict markers back in a file.
void merge_again(Repository& repo, const Options& options, View path) {
  Bytes texts[3];
  for (const Entry* entry : repo.index().at(path))
    texts[entry->stage - 1] = repo.objects.read(entry->version.id, Type::Blob);
  const MergeRules rules = checkout_merge_rules(repo, options, "base", "ours", "theirs");
  const bool binary = looks_binary(texts[0]) || looks_binary(texts[1]) || looks_binary(texts[2]);
  write_contents(repo, path, repo.index().find(path, 2)->version.mode,
                 binary ? texts[1] : Bytes(merge_text(texts[0], texts[1], texts[2], rules).text));
}

Status restore_paths(Repository& repo, const Options& options, Operands words, const Restoration& plan) {
  const Pathspec pathspec(repo, words);
  const View side = options.last_of("ours theirs");
  if (plan.source && !side.empty()) die("'--{}' cannot be used with a tree to take the files from", side);
  Index& index = repo.lock_index();
  StringMap<bool> in_source;
  walk_tree(repo.objects, plan.source, "", [&](View path, const Version& version) {
    if (!version.is_folder() && pathspec.matches(path, version.mode == kSubmoduleMode)) in_source[path] = true;
    return version.is_folder() && pathspec.reaches_into(path);
  });
  Vector<String> removed;
  if (plan.source) restore_index_from(repo, pathspec, plan, removed);
  Vector<Entry*> chosen;
  for (Entry* entry : index.entries()) {
    charge(price::kStep);
    // A conflict is not settled by the source lacking the file.
    const bool by_source = plan.source && !(plan.removes && entry->stage != 0);
    if (by_source ? in_source.find(entry->path) == nullptr
                  : !pathspec.matches(entry->path, entry->version.mode == kSubmoduleMode))
      continue;
    if (chosen.empty() || chosen.back()->path != entry->path) chosen.push_back(entry);
  }
  require_all_matched(pathspec);
  String errors;
  const bool merges = side.empty() && options.any("merge conflict");
  Vector<View> merged;
  for (Entry*& entry : chosen) {
    if (entry->stage == 0 && merges) refuse("bringing back a conflict that was resolved");
    if (entry->stage == 0) continue;
    const View path = entry->path;
    entry = side.empty() ? nullptr : index.find(path, side == "ours" ? 2 : 3);
    if (merges && index.find(path, 2) != nullptr && index.find(path, 3) != nullptr) merged.push_back(path);
    else if (merges) append_format(errors, "error: path '{}' does not have all necessary versions\n", path);
    else if (side.empty() && options.any("force ignore-unmerged")) repo.tell("warning: path '{}' is unmerged\n", path);
    else if (side.empty()) append_format(errors, "error: path '{}' is unmerged\n", path);
    else if (entry == nullptr && plan.removes) remove_tracked(repo, path);
    else if (entry == nullptr)
      append_format(errors, "error: path '{}' does not have {} version\n", path, side == "ours" ? "our" : "their");
  }
  if (!errors.empty()) leave(1, errors);
  for (size_t at = removed.size(); at-- > 0;) {
    if (plan.files && index.find(removed[at]) != nullptr) remove_tracked(repo, removed[at]);
    index.remove(removed[at]);
  }
  for (const View path : merged) merge_again(repo, options, path);
  size_t count = 0;
  Inspector inspector(repo);
  for (Entry* entry : chosen) {
    if (entry == nullptr || !plan.files) continue;
    const bool just_staged = plan.source && entry->stamp == nullptr;
    if (!just_staged && !entry->assume_unchanged && inspector.current(*entry) == entry->version) continue;
    check_out(repo, *entry);
    ++count;
  }
  if (plan.source && !plan.index) repo.exchange_index(nullptr);
  repo.save_index();
  if (plan.reports && !merged.empty())
    repo.tell("Recreated {} merge conflict{}\n", merged.size(), plural(merged.size()));
  else if (plan.reports)
    repo.tell("Updated {} path{} from {}\n", count, plural(count),
              plan.source ? repo.abbreviated(plan.source) : "the index");
  const String head = repo.head().hex();
  return run_hook(repo, "post-checkout", {head, head, "0"});
}

// The one remote's branch of that name, as "origin/NAME"; else empty.
String only_remote_branch(Repository& repo, View name) {
  Vector<String> found;
  for (const Setting& setting : repo.config.settings) {
    View remote = setting.key;
    if (!take_prefix(remote, "remote.") || !take_suffix(remote, ".url")) continue;
    if (String branch = concat(remote, "/", name); repo.refs.id(concat(kRemotes, branch)))
      found.push_back(std::move(branch));
  }
  return found.size() == 1 ? found[0] : "";
}

class Switching {
 public:
  // With no `target`, it stays at the same commit.
  Switching(Repository& repo, const Options& options, View target)
      : repo_(repo),
        options_(options),
        quiet_(options["quiet"]),
        old_branch_(repo.branch()),
        old_(repo.head()),
        target_(with_history_expanded(repo, target)) {
    const View making = options.last_of("create force-create orphan");
    if (!making.empty()) made_ = options.value(making);
    if (options["detach"] && !making.empty()) die("'--detach' cannot be used with '-b/-B/--orphan'");
    if (making.empty() && options["track"]) {
      const View remote = without_prefix(without_prefix(target, "refs/"), "remotes/");
      if (!contains(remote, '/')) die("missing branch name; try -{}", options.command == "switch" ? 'c' : 'b');
      made_ = remote.substr(remote.find('/') + 1);
    } else if (making.empty() && !target.empty() && !object_named(repo, target_) && options.flag("guess", true)) {
      if (String remote = only_remote_branch(repo, target); !remote.empty())
        made_ = std::exchange(target_, std::move(remote));
    }
    const String ref = concat(kBranches, target_);
    const Id tip = repo.refs.id(ref);
    if (!made_) branch_ = options["detach"] ? "" : tip ? ref : stays() ? old_branch_ : "";
    const Commit* commit = tip ? repo.commits.get(tip)
                               : commit_named(repo, target.empty() ? "HEAD" : with_merge_base_found(repo, target_));
    if (commit == nullptr && !target.empty()) {
      if (object_named(repo, target_)) die("Cannot switch branch to a non-commit '{}'", target);
      die("invalid reference: {}", target);
    }
    if (commit != nullptr) new_ = commit->id;
    if (made_) branch_ = new_branch_ref(repo, *made_, making == "force-create");
  }

  // `switch` leaves a branch only when told to.
  void require_branch() const {
    if (!branch_.empty() && (made_ || !stays())) return;
    if (options_["detach"]) return;
    const String ref = ref_named(repo_, target_);
    const View kind = ref.starts_with(kTags)      ? "tag "
                      : ref.starts_with(kRemotes) ? "remote branch "
                      : ref.empty()               ? "commit "
                                                  : "";
    die("a branch is expected, got {}'{}'\nhint: If you want to detach HEAD at the commit, try again with the --detach "
        "option.",
        kind, target_);
  }

  Status run() {
    if (!old_ && !new_) return start_unborn();
    const bool force = options_.any("force discard-changes");
    const bool empties = options_["orphan"] && options_.command == "switch";
    // A new branch at HEAD needs no look at the files.
    const bool looks = force || !made_ || !target_.empty() || empties ||
                       (options_.command == "checkout" && options_.given.size() + options_.operands.size() > 1) ||
                       options_["force-create"];
    if (looks && !move_files(empties ? Id() : repo_.commits.tree_of(new_), force)) return 1;
    if (!quiet_ && old_branch_.empty() && old_ != new_) say_what_is_left();
    move_head();
    if (!quiet_ && !options_["orphan"] && !made_)
      repo_.out.write(Tracking(repo_, without_prefix(branch_, kBranches)).at_length(repo_.advises("statushints")));
    forget_work_in_progress(repo_);
    return run_hook(repo_, "post-checkout", {old_.hex(), new_.hex(), "1"});
  }

 private:
  bool stays() const { return target_.empty() || target_ == "HEAD"; }

  Status start_unborn() {
    if (!made_) die("You are on a branch yet to be born");
    repo_.refs.write_symbolic("HEAD", branch_);
    if (!quiet_) repo_.tell("Switched to a new branch '{}'\n", *made_);
    return 0;
  }

  bool move_files(const Id& tree, bool force) {
    repo_.lock_index();
    if (force) {
      force_tree(repo_, tree);
    } else {
      for (const View path : unmerged_paths(repo_)) repo_.print("{}: needs merge\n", path);
      if (repo_.index().has_conflicts()) fail(1, "you need to resolve your current index first");
      const bool merges = old_ && options_.any("merge conflict");
      if (!switch_trees(repo_, repo_.commits.tree_of(old_), tree, merges ? Purpose::Trial : Purpose::Checkout)) {
        if (!merges) return false;
        carry_changes_to(tree);
      }
    }
    for (const Change& change : force || quiet_ || !tree ? Changes() : compare_tree_to_files(repo_, tree))
      repo_.print("{}\t{}\n", change.letter(), repo_.quoted(change.path()));
    repo_.save_index();
    return true;
  }

  void carry_changes_to(const Id& tree) {
    const Id base = repo_.commits.tree_of(old_);
    String staged;
    for (const Change& change : compare_tree_to_index(repo_, base))
      staged += concat(staged.empty() ? "" : " ", change.path());
    if (!staged.empty()) die("cannot continue with staged changes in the following files:\n{}", staged);
    stage_changes(repo_, compare_index_to_files(repo_));
    const Id local = repo_.index().write_tree(repo_.objects);
    const String from = old_branch_.empty() ? repo_.abbreviated(old_) : String(without_prefix(old_branch_, kBranches));
    const MergedTree merged = merge_trees(
        repo_, base, tree, local, checkout_merge_rules(repo_, options_, from, made_ ? *made_ : target_, "local"));
    if (!check_out_merge(repo_, local, merged)) leave(kFatalStatus);
    unstage_all_but_new(repo_, tree);
  }

  void say_what_is_left() {
    constexpr size_t kMostListed = 4;
    Vector<Tip> tips{{old_}, {new_, "", true}};
    for (const NamedId& ref : repo_.refs.list("refs/")) tips.push_back({ref.id, "", true});
    Vector<Id> lost;
    for (CommitWalk walk(repo_, tips, {}); const Commit* commit = walk.next();) lost.push_back(commit->id);
    if (lost.empty()) return repo_.tell("Previous HEAD position was {}\n", repo_.describe_commit(old_));
    repo_.tell("Warning: you are leaving {} commit{} behind, not connected to\nany of your branches:\n\n", lost.size(),
               plural(lost.size()));
    const size_t listed = lost.size() > kMostListed + 1 ? kMostListed : lost.size();
    for (size_t at = 0; at < listed; ++at) repo_.tell("  {}\n", repo_.describe_commit(lost[at]));
    if (listed < lost.size()) repo_.tell(" ... and {} more.\n", lost.size() - listed);
    repo_.tell("\n");
    if (repo_.advises("detachedhead"))
      repo_.tell(
          "If you want to keep {} by creating a new branch, this may be a good time\nto do so with:\n\n git branch "
          "<new-branch-name> {}\n\n",
          lost.size() == 1 ? "it" : "them", repo_.abbreviated(old_));
  }

  void move_head() {
    const bool existed = static_cast<bool>(repo_.refs.id(branch_));
    if (made_ && !options_["orphan"])
      create_branch(repo_, *made_, stays() ? "HEAD" : View(target_), true, tracking_choice(options_), quiet_);
    if (!made_ && stays() && !options_["detach"]) return;
    const View name = branch_.empty() ? (stays() ? "HEAD" : View(target_)) : without_prefix(branch_, kBranches);
    const Id before = repo_.head();
    if (branch_.empty()) repo_.refs.write("HEAD", new_);
    else repo_.refs.write_symbolic("HEAD", branch_);
    if (!options_["orphan"] && !(branch_.empty() && old_branch_.empty() && old_ == new_))
      repo_.log_ref("HEAD", before, new_,
                    formatted("{}{} to {}", kMovingFrom,
                              old_branch_.empty() ? old_.hex() : String(without_prefix(old_branch_, kBranches)), name));
    if (quiet_) return;
    if (branch_.empty()) {
      if (!old_branch_.empty() && !options_["detach"] && repo_.advises("detachedhead"))
        repo_.tell(
            "Note: switching to '{}'.\n\nYou are in 'detached HEAD' state: commits made here are on no branch. To keep "
            "them, run\n"
            "'git switch -c <new-branch-name>'. To go back, run 'git switch -'.\n\n",
            name);
      repo_.tell("HEAD is now at {}\n", repo_.describe_commit(new_));
      return;
    }
    const View news = branch_ == old_branch_ ? (made_ ? "Reset branch" : "Already on")
                      : !made_               ? "Switched to branch"
                      : existed              ? "Switched to and reset branch"
                                             : "Switched to a new branch";
    repo_.tell("{} '{}'\n", news, name);
    if (made_ && existed) repo_.out.write(Tracking(repo_, name).at_length(repo_.advises("statushints")));
  }

  Repository& repo_;
  const Options& options_;
  bool quiet_;
  String old_branch_;
  Id old_;
  String target_;
  std::optional<String> made_;
  String branch_;  // the whole name; empty to detach
  Id new_;
};

constexpr View kSwitchOptions =
    "q|quiet f|force m|merge conflict= d|detach orphan= t|track guess progress no-recurse-submodules";

}  // namespace

Status run_checkout(Repository& repo, Operands words) {
  const Options options("checkout", words, {"b|create= B|force-create= 2|ours 3|theirs overlay", kSwitchOptions});
  Operands paths = options.operands;
  if (options.has_dashes() && options.before_dashes().size() > 1)
    die("only one reference expected, {} given.", options.before_dashes().size());
  const bool makes = options.any("create force-create orphan track");
  View target;
  if (!options.before_dashes().empty()) {
    const View word = paths[0];
    const bool known =
        static_cast<bool>(object_named(repo, with_merge_base_found(repo, with_history_expanded(repo, word))));
    const bool guessed =
        !known && paths.size() == 1 && options.flag("guess", true) && !only_remote_branch(repo, word).empty();
    if (guessed && !options.has_dashes() && could_be_path(repo, word))
      die("'{}' could be both a local file and a tracking branch.\nPlease use -- (and optionally --no-guess) to "
          "disambiguate",
          word);
    if (!known && !guessed && options.has_dashes()) die("invalid reference: {}", word);
    if (known && paths.size() > 1 && !options.has_dashes()) require_not_a_path(repo, word);
    if (known || guessed) target = std::exchange(paths, paths.subspan(1))[0];
  }
  if (paths.empty()) {
    if (options.any("ours theirs")) die("'--ours/--theirs' cannot be used with switching branches");
    return Switching(repo, options, target).run();
  }
  if (makes) {
    const View made = options.value(options.last_of("create force-create orphan"));
    if (target.empty() && paths.size() == 1)
      die("'{}' is not a commit and a branch '{}' cannot be created from it", paths[0], made);
    die("Cannot update paths and switch to branch '{}' at the same time.", made);
  }
  if (options["detach"]) die("git checkout: --detach does not take a path argument '{}'", paths[0]);
  const Id source =
      target.empty() ? Id() : tree_named(repo, with_merge_base_found(repo, with_history_expanded(repo, target)));
  if (!target.empty() && !source) die("reference is not a tree: {}", target);
  return restore_paths(repo, options, paths,
                       {.source = source,
                        .index = true,
                        .removes = options.turned_off("overlay"),
                        .reports = !options["quiet"] && !options.has_dashes()});
}

Status run_switch(Repository& repo, Operands words) {
  const Options options("switch", words, {"c|create= C|force-create= discard-changes", kSwitchOptions});
  if (options.operands.size() > 1) die("only one reference expected");
  if (options.operands.empty() && !options.any("create force-create orphan detach"))
    die("missing branch or commit argument");
  if (!options.operands.empty() && options["orphan"]) die("'--orphan' cannot take <start-point>");
  Switching switching(repo, options, options.operands.empty() ? "" : options.operands[0]);
  switching.require_branch();
  constexpr View kBusy[][3] = {{"MERGE_HEAD", "merging", "merge"},
                               {"CHERRY_PICK_HEAD", "cherry-picking", "cherry-pick"},
                               {"REVERT_HEAD", "reverting", "revert"}};
  for (const auto& [file, activity, command] : kBusy) {
    if (repo.has_file(file))
      die("cannot switch branch while {}\nConsider \"git {} --quit\" or \"git worktree add\".", activity, command);
  }
  return switching.run();
}

Status run_restore(Repository& repo, Operands words) {
  const Options options(
      "restore", words,
      {"s|source= S|staged W|worktree q|quiet 2|ours 3|theirs m|merge conflict= overlay ignore-unmerged progress"});
  if (options.operands.empty()) die("you must specify path(s) to restore");
  const View name = options.value("source", options["staged"] ? "HEAD" : "");
  const Id source = name.empty() ? Id() : tree_named(repo, with_merge_base_found(repo, name));
  if (!name.empty() && !source) die("could not resolve {}", name);
  return restore_paths(repo, options, options.operands,
                       {.source = source,
                        .index = options["staged"],
                        .files = options.flag("worktree", !options["staged"]),
                        .removes = !options["overlay"]});
}

}  // namespace fuelsh::git
