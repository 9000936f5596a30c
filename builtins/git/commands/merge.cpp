#include "builtins/git/commands/commit.h"
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/printer.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/history/merge_trees.h"
#include "builtins/git/history/pretty.h"
#include "builtins/git/history/walk.h"
#include "builtins/git/work/checkout.h"
#include "builtins/git/work/hooks.h"

namespace fuelsh::git {
namespace {

class Merging {
 public:
  Merging(Repository& repo, const Options& options, View name)
      : repo_(repo),
        options_(options),
        name_(with_history_expanded(repo, name)),
        quiet_(options["quiet"]),
        squashes_(options["squash"]),
        theirs_(commit_named(repo, name_)) {
    if (theirs_ == nullptr) leave(1, formatted("merge: {} - not something we can merge\n", name));
  }

  Status run() {
    if (!repo_.head()) {
      if (!switch_trees(repo_, {}, theirs_->tree, Purpose::Reset)) die("read-tree failed");
      repo_.save_index();
      repo_.update_ref("HEAD", theirs_->id, "initial pull");
      return 0;
    }
    ours_ = repo_.commits.get(repo_.head());
    const Vector<Commit*> bases = merge_bases(repo_, ours_, theirs_);
    repo_.refs.write("ORIG_HEAD", ours_->id);
    if (bases.empty() && !options_["allow-unrelated-histories"]) die("refusing to merge unrelated histories");
    if (!bases.empty() && bases[0] == theirs_) {
      if (!quiet_) repo_.print("Already up to date.{}\n", squashes_ ? " (nothing to squash)" : "");
      return 0;
    }
    const View setting = repo_.config.text("merge.ff", "true");
    const bool only_forward =
        options_["ff-only"] || (setting == "only" && !options_["ff"] && !options_.turned_off("ff"));
    if (!bases.empty() && bases[0] == ours_ && (only_forward || options_.flag("ff", parse_flag(setting) != false)))
      return fast_forward();
    if (only_forward) die("Not possible to fast-forward, aborting.");
    return merge();
  }

 private:
  Status fast_forward() {
    if (!quiet_) repo_.print("Updating {}..{}\n", repo_.abbreviated(ours_->id), repo_.abbreviated(theirs_->id));
    if (!switch_trees(repo_, ours_->tree, theirs_->tree, Purpose::Merge)) return 1;
    repo_.save_index();
    finish(theirs_->id, options_["message"] ? "Fast-forward (no commit created; -m option ignored)" : "Fast-forward");
    return 0;
  }

  void finish(const Id& result, View news) {
    if (!quiet_) repo_.out.line(news);
    if (squashes_) note_squash();
    else repo_.update_ref("HEAD", result, formatted("merge {}: {}", name_, news));
    if (!quiet_ && !options_["n"] && options_.flag("stat", repo_.config.flag("merge.stat", true))) {
      DiffSettings settings(repo_);
      settings.finds_renames = settings.stat = settings.summary = true;
      Changes changes = compare_trees(repo_, ours_->tree, repo_.commits.tree_of(result));
      settings.choose(repo_, changes);
      print_changes(repo_, settings, changes);
    }
    forget_merge(repo_);
    run_hook(repo_, "post-merge", {squashes_ ? "1" : "0"});
  }

  void note_squash() {
    repo_.print("Squash commit -- not updating HEAD\n");
    const Options plain("merge", {}, {});
    Pretty pretty(repo_, plain, "medium");
    String text = "Squashed commit of the following:\n";
    const Tip tips[] = {{theirs_->id}, {ours_->id, "", true}};
    for (CommitWalk walk(repo_, tips, {}); const Commit* commit = walk.next();)
      append_format(text, "\ncommit {}\n{}", commit->id.hex(), pretty.body({commit, commit->parents}));
    repo_.write_own("SQUASH_MSG", text);
  }

  String usual_message() {
    const View stem = View(name_).substr(0, name_.find_first_of("^~"));
    const String ref = ref_named(repo_, stem);
    String text = stem != name_ && ref.starts_with(kBranches) ? formatted("branch '{}' (early part)", stem)
                  : stem != name_                             ? formatted("commit '{}'", name_)
                                                              : formatted("{} '{}'",
                                              ref.starts_with(kBranches)  ? "branch"
                                                                          : ref.starts_with(kTags)    ? "tag"
                                                                          : ref.starts_with(kRemotes) ? "remote-tracking branch"
                                                                                                      : "commit",
                                                                          name_);
    const String current(without_prefix(repo_.refs.resolve("HEAD").name, kBranches));
    if (current != "master" && current != "main") text += " into " + current;
    const Object named = repo_.objects.find(object_named(repo_, name_));
    if (named.type == Type::Tag && without_signature(message_of(named.data)) != message_of(named.data))
      repo_.process.kernel().note_unsupported("git", "keeping a signed tag in a merge");
    return formatted("Merge {}\n{}", text, named.type == Type::Tag ? concat("\n", message_of(named.data)) : "");
  }

  MergedTree merged_by(View strategy) {
    if (strategy == "ours") return {ours_->tree};
    MergeRules rules(repo_, "", "HEAD", name_);
    rules.read_strategy_options(options_);
    return merge_commits(repo_, ours_, theirs_, rules);
  }

  Status merge() {
    const View strategy = options_.value("strategy", "ort");
    if (!is_one_of(strategy, "ort ours")) options_.refuse_value("strategy");
    String message = tidy_message(message_from_options(repo_, options_).value_or(usual_message()), false);
    if (options_["signoff"]) append_sign_off(repo_, message);
    const bool commits = options_.flag("commit", true) && !squashes_;
    repo_.identity(Role::Committer);
    const String failure = formatted("Merge with strategy {} failed.\n", strategy);
    String staged;
    for (const Change& change : compare_tree_to_index(repo_, ours_->tree)) staged += concat(" ", change.path());
    if (!staged.empty()) {
      // git has put the index aside and back by now, which shows in the log.
      repo_.update_ref("HEAD", ours_->id, concat("merge ", name_, ": updating HEAD"));
      leave(2, formatted("error: Your local changes to the following files would be overwritten by merge:\n {}\n{}",
                         staged, failure));
    }
    const MergedTree merged = merged_by(strategy);
    if (!check_out_merge(repo_, ours_->tree, merged)) leave(2, failure);
    repo_.out.write(merged.messages);
    const bool clean = merged.conflicts.empty();
    if (squashes_) note_squash();
    else repo_.write_own("MERGE_HEAD", theirs_->id.hex() + '\n');
    if (!squashes_) repo_.write_own("MERGE_MODE", options_.turned_off("ff") ? "no-ff" : "");
    if (!squashes_ || !clean)
      repo_.write_own("MERGE_MSG", concat(squashes_ ? "" : View(message), clean ? "" : conflicts_comment(merged)));
    if (!clean) repo_.print("Automatic merge failed; fix conflicts and then commit the result.\n");
    else if (!commits) repo_.tell("Automatic merge went well; stopped before committing as requested\n");
    if (!clean || !commits) return clean ? 0 : 1;
    const Id parents[] = {ours_->id, theirs_->id};
    message = approved_message();
    finish(repo_.write_commit(merged.tree, parents, repo_.identity(Role::Author), message),
           formatted("Merge made by the '{}' strategy.", strategy));
    return 0;
  }

  String approved_message() {
    const String file = repo_.path("MERGE_MSG");
    const bool verifies = !options_["no-verify"];
    const bool approved = (!verifies || run_hook(repo_, "pre-merge-commit") == 0) &&
                          run_hook(repo_, "prepare-commit-msg", {file, "merge"}) == 0 &&
                          (!options_["edit"] || edit_file(repo_, file)) &&
                          (!verifies || run_hook(repo_, "commit-msg", {file}) == 0);
    String message = tidy_message(repo_.read_own("MERGE_MSG"), options_["edit"]);
    if (!approved || message.empty()) leave(1, "Not committing merge; use 'git commit' to complete the merge.\n");
    return message;
  }

  Repository& repo_;
  const Options& options_;
  String name_;
  bool quiet_;
  bool squashes_;
  Commit* theirs_;
  Commit* ours_ = nullptr;
};

}  // namespace

Status run_merge(Repository& repo, Operands words) {
  const Options options(
      "merge", words,
      {"m|message= F|file= q|quiet v|verbose ff ff-only squash commit e|edit n summary|stat s|strategy= "
       "X|strategy-option= "
       "allow-unrelated-histories abort continue quit no-verify signoff no-log no-gpg-sign progress"});
  const bool merging = repo.has_file("MERGE_HEAD");
  if (options["abort"] && !merging) die("There is no merge to abort (MERGE_HEAD missing).");
  if (options["continue"] && !merging) die("There is no merge in progress (MERGE_HEAD missing).");
  if (options["abort"]) return run_with(run_reset, repo, {"--merge"});
  if (options["continue"]) return run_commit(repo, {});
  if (options["quit"]) {
    forget_merge(repo);
    return 0;
  }
  repo.lock_index();
  require_no_conflicts(repo, "Merging");
  if (merging || repo.has_file("CHERRY_PICK_HEAD"))
    die("You have not concluded your {} exists).\nPlease, commit your changes before you merge.",
        merging ? "merge (MERGE_HEAD" : "cherry-pick (CHERRY_PICK_HEAD");
  if (options["squash"] && options.turned_off("ff")) die("options '--squash' and '--no-ff.' cannot be used together");
  if (options.operands.size() > 1) refuse("merging several branches at once");
  if (!options.operands.empty()) return Merging(repo, options, options.operands[0]).run();
  if (repo.branch().empty()) die("No current branch.");
  const String upstream = upstream_of(repo, without_prefix(repo.branch(), kBranches));
  if (upstream.empty()) die("No remote for the current branch.");
  return Merging(repo, options, upstream).run();
}

Status run_merge_base(Repository& repo, Operands words) {
  const Options options("merge-base", words, {"a|all is-ancestor"});
  if (options.operands.size() < 2) options.usage("[--all | --is-ancestor] COMMIT COMMIT...");
  Vector<Commit*> commits;
  for (const View name : options.operands) {
    if (commits.emplace_back(commit_named(repo, name)) == nullptr) die("Not a valid object name {}", name);
  }
  if (options["is-ancestor"]) return is_ancestor(repo, commits[0], commits[1]) ? 0 : 1;
  const Vector<Commit*> bases = merge_bases(repo, commits[0], std::span(commits).subspan(1));
  for (const Commit* base : bases) {
    if (base == bases[0] || options["all"]) repo.out.line(base->id.hex());
  }
  return bases.empty() ? 1 : 0;
}

}  // namespace fuelsh::git
