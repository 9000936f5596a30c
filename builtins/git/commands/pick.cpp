// cherry-pick and revert. Each step is a merge whose base is the commit's parent, or for a revert the commit itself.
// A series of steps keeps its place in .git/sequencer, in git's own form.
#include "builtins/git/commands/commit.h"
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/history/merge_trees.h"
#include "builtins/git/history/walk.h"
#include "builtins/git/work/changes.h"
#include "builtins/git/work/hooks.h"

namespace fuelsh::git {
namespace {

constexpr View kPickOptions =
    "n|no-commit e|edit x|record-origin s|signoff m|mainline= X|strategy-option= allow-empty keep-redundant-commits "
    "allow-empty-message no-gpg-sign continue abort skip quit";

class Picking {
 public:
  Picking(Repository& repo, const Options& options)
      : repo_(repo), options_(options), command_(options.command), reverts_(command_ == "revert") {}

  Status start() {
    Vector<Tip> tips;
    for (const View word : options_.operands) {
      if (!add_tips(repo_, with_history_expanded(repo_, word), tips)) die("bad revision '{}'", word);
    }
    const bool ranges = std::ranges::any_of(tips, &Tip::excluded);
    WalkRules rules;
    rules.only_tips = rules.tips_as_given = true;
    rules.reversed = ranges && !reverts_;
    Vector<Commit*> todo;
    for (CommitWalk walk(repo_, tips, rules); Commit* commit = walk.next();) todo.push_back(commit);
    if (todo.empty()) give_up("empty commit set passed");
    if (tips.size() == 1) return pick(*todo[0]);
    if (repo_.has_file("sequencer"))
      give_up(formatted("{0} is already in progress\nhint: try \"git {0} (--continue | --abort | --quit)\"", command_));
    repo_.write_own("sequencer/head", repo_.head().hex() + '\n');
    ConfigFile saved(repo_.files, repo_.path("sequencer/opts"));
    for (const Options::Given& given : options_.given)
      saved.set(concat("options.", given.name), given.negated ? "false" : given.value.empty() ? "true" : given.value);
    return pick_all(todo);
  }

  Status resume(bool skips) {
    const bool stopped = skips ? repo_.has_file(reverts_ ? "REVERT_HEAD" : "CHERRY_PICK_HEAD") : is_stopped();
    if (!stopped && !repo_.has_file("sequencer"))
      give_up(skips ? formatted("no {} in progress", command_) : "no cherry-pick or revert in progress");
    const String lines = repo_.read_own("sequencer/todo");
    Config saved(repo_.process);
    saved.read(repo_.path("sequencer/opts"), "");
    if (skips) run_with(run_reset, repo_, {"--merge", repo_.head().hex()});
    else if (const Status status = stopped ? run_with(run_commit, repo_, {"--no-edit", "--cleanup=strip"}) : 0;
             status != 0)
      return status;
    Vector<Commit*> todo;
    for (View line : split(lines, '\n')) {
      take_until(line, ' ');
      if (todo.emplace_back(commit_named(repo_, take_until(line, ' '))) == nullptr)
        give_up("unusable instruction sheet: '.git/sequencer/todo'");
    }
    if (todo.empty()) return 0;
    Vector<String> spelled;
    for (const Setting& setting : saved.settings)
      spelled.push_back(concat(setting.value == "false" ? "--no-" : "--", without_prefix(setting.key, "options."),
                               is_one_of(setting.value, "true false") ? "" : "=" + setting.value));
    const Vector<View> words(spelled.begin(), spelled.end());
    const Options earlier(lines.starts_with("revert") ? "revert" : "cherry-pick", words, {kPickOptions});
    return Picking(repo_, earlier).pick_all(std::span(todo).subspan(1));
  }

  Status abort() {
    const String start = read_line_of(repo_.files, repo_.path("sequencer/head"));
    if (start.empty() && !is_stopped()) give_up("no cherry-pick or revert in progress");
    if (!start.empty() && read_line_of(repo_.files, repo_.path("sequencer/abort-safety")) != repo_.head().hex())
      repo_.tell("warning: You seem to have moved HEAD. Not rewinding, check your HEAD!\n");
    else run_with(run_reset, repo_, {"--merge", start.empty() ? repo_.head().hex() : start});
    remove_tree(repo_.files, repo_.path("sequencer"));
    return 0;
  }

 private:
  bool is_stopped() { return repo_.has_file("CHERRY_PICK_HEAD") || repo_.has_file("REVERT_HEAD"); }
  [[noreturn]] void give_up(View reason) const { fail(kFatalStatus, "{}\nfatal: {} failed", reason, command_); }

  Status pick_all(std::span<Commit* const> todo) {
    for (; !todo.empty(); todo = todo.subspan(1)) {
      String lines;
      for (const Commit* commit : todo)
        lines += concat(reverts_ ? "revert " : "pick ", repo_.describe_commit(commit->id), "\n");
      repo_.write_own("sequencer/todo", lines);
      repo_.write_own("sequencer/abort-safety", repo_.head().hex() + '\n');
      if (const Status status = pick(*todo[0]); status != 0) return status;
    }
    remove_tree(repo_.files, repo_.path("sequencer"));
    return 0;
  }

  Id parent_of(const Commit& commit) const {
    const int64_t mainline = options_.number("mainline", 0);
    if (commit.parents.size() > 1 && mainline <= 0)
      give_up(formatted("commit {} is a merge but no -m option was given.", commit.id.hex()));
    if (commit.parents.empty()) return {};
    if (mainline > std::ssize(commit.parents))
      give_up(formatted("commit {} does not have parent {}", commit.id.hex(), mainline));
    return commit.parents[static_cast<size_t>(std::max<int64_t>(mainline, 1) - 1)]->id;
  }

  String message_for(const Commit& commit, const Id& parent) {
    String message(commit.message());
    if (reverts_)
      message = formatted("Revert \"{}\"\n\nThis reverts commit {}{}.\n", first_line(message), commit.id.hex(),
                          commit.parents.size() > 1 ? ", reversing\nchanges made to " + parent.hex() : "");
    if (options_["record-origin"]) append_trailer(message, concat("(cherry picked from commit ", commit.id.hex(), ")"));
    if (options_["signoff"]) append_sign_off(repo_, message);
    return message;
  }

  // The tree to which the change is applied.
  Id starting_tree(bool commits) {
    Index& index = repo_.lock_index();
    if (!commits && index.has_conflicts()) give_up("your index file is unmerged.");
    if (!commits) return index.write_tree(repo_.objects);
    require_no_conflicts(repo_, reverts_ ? "Reverting" : "Cherry-picking", concat(command_, " failed"));
    if (!compare_tree_to_index(repo_, repo_.head_tree()).empty())
      give_up(formatted(
          "your local changes would be overwritten by {}.\nhint: commit your changes or stash them to proceed.",
          command_));
    return repo_.head() ? repo_.head_tree() : empty_tree();
  }

  void explain_conflict(const Commit& commit, bool commits) {
    repo_.tell("error: could not {} {}... {}\n", reverts_ ? "revert" : "apply", repo_.abbreviated(commit.id),
               first_line(commit.message()));
    if (!commits)
      return repo_.hint(
          "after resolving the conflicts, mark the corrected paths\nwith 'git add <paths>' or 'git rm <paths>'");
    repo_.hint(formatted(
        "After resolving the conflicts, mark them with\n\"git add/rm <pathspec>\", then run\n\"git {0} --continue\".\n"
        "You can instead skip this commit with \"git {0} --skip\".\nTo abort and get back to the state before \"git "
        "{0}\",\nrun \"git {0} --abort\".",
        command_));
  }

  Status pick(const Commit& commit) {
    const bool commits = !options_["no-commit"];
    const Id ours = starting_tree(commits);
    const Id parent = parent_of(commit);
    const String label = formatted("{} ({})", repo_.abbreviated(commit.id), first_line(commit.message()));
    const String parent_label = parent ? "parent of " + label : "(empty tree)";
    MergeRules rules(repo_, reverts_ ? label : parent_label, "HEAD", reverts_ ? parent_label : label);
    rules.read_strategy_options(options_);
    const Id before = repo_.commits.tree_of(parent);
    const MergedTree merged =
        merge_trees(repo_, reverts_ ? commit.tree : before, ours, reverts_ ? before : commit.tree, rules);
    if (!check_out_merge(repo_, ours, merged)) die("{} failed", command_);
    repo_.out.write(merged.messages);
    const bool clean = merged.conflicts.empty();
    const String message = message_for(commit, parent);
    repo_.write_own("MERGE_MSG", clean ? message : message + conflicts_comment(merged));
    if (reverts_ ? !clean || !commits : commits)
      repo_.refs.write(reverts_ ? "REVERT_HEAD" : "CHERRY_PICK_HEAD", commit.id);
    if (!clean) explain_conflict(commit, commits);
    if (!clean || !commits) return clean ? 0 : 1;
    const bool may_be_empty = options_["keep-redundant-commits"] || (options_["allow-empty"] && commit.tree == before);
    if (options_["edit"] || (merged.tree == ours && !may_be_empty))
      return run_with(run_commit, repo_, {"-n", options_["edit"] ? "--edit" : "--no-edit"});
    const Id head = repo_.head();
    const String author = reverts_ ? repo_.identity(Role::Author) : String(field_of(commit.text, "author"));
    const Id id = repo_.write_commit(merged.tree, {&head, head ? 1U : 0U}, author, message);
    repo_.update_ref("HEAD", id, concat(command_, ": ", first_line(message)));
    repo_.refs.remove("CHERRY_PICK_HEAD");
    forget_merge(repo_);
    run_hook(repo_, "post-commit");
    print_commit_summary(repo_, id, !head, true);
    return 0;
  }

  Repository& repo_;
  const Options& options_;
  View command_;
  bool reverts_;
};

Status run_picks(Repository& repo, View command, Operands words) {
  const Options options(command, words, {kPickOptions});
  Picking picking(repo, options);
  if (options["abort"]) return picking.abort();
  if (options.any("continue skip")) return picking.resume(options["skip"]);
  if (options["quit"]) {
    remove_tree(repo.files, repo.path("sequencer"));
    forget_work_in_progress(repo);
    return 0;
  }
  if (options.operands.empty()) options.usage("[OPTION]... COMMIT... | --continue | --skip | --abort | --quit");
  return picking.start();
}

}  // namespace

Status run_cherry_pick(Repository& repo, Operands words) { return run_picks(repo, "cherry-pick", words); }
Status run_revert(Repository& repo, Operands words) { return run_picks(repo, "revert", words); }

}  // namespace fuelsh::git
