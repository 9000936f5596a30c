#include "builtins/git/commands/commit.h"

#include "builtins/git/commands/status.h"
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/printer.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/store/trees.h"
#include "builtins/git/work/checkout.h"
#include "builtins/git/work/hooks.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

constexpr View kSignOff = "Signed-off-by: ";

bool is_trailer(View line) {
  const View key = line.substr(0, line.find(':'));
  charge_bytes(key.size(), price::kByteLoop);
  return line.starts_with("(cherry picked from commit ") ||
         (!key.empty() && key != line &&
          std::ranges::all_of(trim_end(key), [](char c) { return is_alnum(c) || c == '-'; }));
}

// Nothing is saved until the commit exists, so one that fails leaves the index as it was.
class Committing {
 public:
  Committing(Repository& repo, const Options& options)
      : repo_(repo),
        options_(options),
        head_(repo.head()),
        picked_(repo.refs.id("CHERRY_PICK_HEAD")),
        merging_(repo.has_file("MERGE_HEAD")),
        amends_(options["amend"]) {
    if (amends_ && !head_) die("You have nothing to amend.");
    if (amends_ && (merging_ || picked_))
      die("You are in the middle of a {} -- cannot amend.", merging_ ? "merge" : "cherry-pick");
    if (options["all"] && !options.operands.empty())
      die("paths '{} ...' with -a does not make sense", options.operands[0]);
    if (options.operands.empty() && (options["include"] || (options["only"] && !amends_ && !options["allow-empty"])))
      die("No paths with --include/--only does not make sense.");
    if (const View option = options.last_of("reuse-message reedit-message"); !option.empty())
      model_ = required_commit(options.value(option));
    else if (amends_) model_ = repo.commits.get(head_);
    if (amends_) {
      for (const Commit* parent : repo.commits.get(head_)->parents) parents_.push_back(parent->id);
    } else if (head_) {
      parents_.push_back(head_);
    }
  }

  Status run() {
    const std::optional<String> given = message_from_options(repo_, options_);
    stage();
    if (options_.any("dry-run short porcelain long null")) return show_status() ? 0 : 1;
    const String author = find_author();
    repo_.identity(Role::Committer);
    for (const View path : unmerged_paths(repo_)) repo_.print("U\t{}\n", path);
    require_no_conflicts(repo_, "Committing");
    const bool verifies = !options_["no-verify"];
    if (verifies && run_hook_on_draft(repo_, "pre-commit") != 0) return 1;
    const Id tree = repo_.index().write_tree(repo_.objects);
    const bool empty =
        parents_.size() < 2 && tree == (parents_.empty() ? empty_tree() : repo_.commits.tree_of(parents_[0]));
    if (empty && !merging_ && !options_["allow-empty"]) return refuse_empty();
    const String message = settle_message(given, verifies);
    if (merging_) add_merged_parents();
    const Id id = repo_.write_commit(tree, parents_, author, message);
    if (whole_index_) repo_.exchange_index(std::move(whole_index_));
    repo_.save_index();
    const View kind = !head_     ? " (initial)"
                      : amends_  ? " (amend)"
                      : merging_ ? " (merge)"
                      : picked_  ? " (cherry-pick)"
                                 : "";
    repo_.update_ref(
        "HEAD", id,
        concat(repo_.process.getenv("GIT_REFLOG_ACTION").value_or(concat("commit", kind)), ": ", first_line(message)));
    forget_work_in_progress(repo_);
    run_hook(repo_, "post-commit");
    if (!options_["quiet"]) print_commit_summary(repo_, id, !head_, author_model() != nullptr || options_["date"]);
    return 0;
  }

 private:
  Commit* required_commit(View name) {
    Commit* commit = commit_named(repo_, name);
    if (commit == nullptr) die("could not lookup commit {}", name);
    return commit;
  }

  void stage() {
    Index& index = repo_.lock_index();
    const Pathspec pathspec(repo_, options_.operands);
    const bool partial = !options_["include"] && (!pathspec.empty() || options_["only"]);
    if (partial && (merging_ || picked_))
      die("cannot do a partial commit during a {}.", merging_ ? "merge" : "cherry-pick");
    const bool takes_files = options_["all"] || !pathspec.empty();
    if (takes_files) stage_changes(repo_, compare_index_to_files(repo_, pathspec));
    if (!partial) return;
    auto chosen = std::make_unique<Index>(repo_.objects, repo_.head_tree());
    for (const Change& change : takes_files ? compare_tree_to_index(repo_, repo_.head_tree(), pathspec) : Changes()) {
      // A file that only left the index is committed as it stands.
      if (const std::optional<Stat> stat = change.after.version ? std::nullopt : Inspector(repo_).stat(change.path());
          stat && !stat->is_directory())
        stage_file(repo_, index, change.path(), *stat);
      if (const Entry* entry = index.find(change.path())) chosen->put(change.path(), entry->version);
      else chosen->remove(change.path());
    }
    require_all_matched(pathspec);
    whole_index_ = repo_.exchange_index(std::move(chosen));
  }

  StatusReport status() {
    StatusReport report(repo_, options_, {}, parents_.empty() ? Id() : parents_[0]);
    report.for_commit = true;
    report.for_amend = amends_;
    return report;
  }

  bool show_status() {
    StatusReport report = status();
    report.print();
    return report.can_commit();
  }

  Status refuse_empty() {
    show_status();
    if (amends_)
      repo_.tell(
          "You asked to amend the most recent commit, but doing so would make\nit empty. You can repeat your command "
          "with --allow-empty, or you can\n"
          "remove the commit entirely with \"git reset HEAD^\".\n");
    if (picked_)
      repo_.tell(
          "The previous cherry-pick is now empty, possibly due to conflict resolution.\nIf you wish to commit it "
          "anyway, use:\n\n"
          "    git commit --allow-empty\n\nOtherwise, please use 'git cherry-pick --skip'\n");
    return 1;
  }

  const Commit* author_model() {
    return options_["reset-author"] ? nullptr : picked_ ? repo_.commits.get(picked_) : model_;
  }

  String find_author() {
    const Commit* model = author_model();
    const String usual =
        model != nullptr ? String(field_of(model->text, "author")) : repo_.identity(Role::Author, !options_["author"]);
    Person author = Person::parse(usual);
    if (const View named = options_.value("author"); options_["author"]) {
      if (!contains(named, '<') || !contains(named, '>')) refuse("commit --author without an address");
      author.name = Person::parse(named).name;
      author.email = Person::parse(named).email;
    }
    if (options_["date"]) author.when = parse_rough_date(repo_.process, options_.value("date"));
    return author.text();
  }

  String draft_message(const std::optional<String>& given) {
    String draft;
    if (const View option = options_.last_of("fixup squash"); !option.empty()) {
      if (contains(options_.value(option), ':') && !options_.value(option).starts_with(':'))
        options_.refuse_value(option);
      draft = formatted("{}! {}\n\n", option, required_commit(options_.value(option))->subject());
    }
    if (given) draft += *given;
    else if (model_ != nullptr) draft += model_->message();
    else if (draft.empty()) draft = repo_.read_own("SQUASH_MSG") + repo_.read_own("MERGE_MSG");
    return draft;
  }

  String settle_message(const std::optional<String>& given, bool verifies) {
    const bool edits = options_.flag("edit", !given && !options_.any("reuse-message fixup"));
    View cleanup = options_.value("cleanup", repo_.config.text("commit.cleanup", "default"));
    if (cleanup == "default" || (cleanup == "scissors" && !edits)) cleanup = edits ? "strip" : "whitespace";
    if (!is_one_of(cleanup, "strip whitespace verbatim")) refuse(concat("commit --cleanup=", cleanup));
    String message = draft_message(given);
    if (cleanup != "verbatim") message = tidy_message(message, false);
    if (options_["signoff"]) append_sign_off(repo_, message);
    for (View trailer : options_.values("trailer")) {
      const View key = trailer.substr(0, trailer.find_first_of(":="));
      append_trailer(
          message, concat(trim_space(key), ": ", trim_space(trailer.substr(std::min(key.size() + 1, trailer.size())))));
    }
    if (edits && cleanup == "strip") {
      StatusReport report = status();
      report.for_editor = true;
      message +=
          "\n# Write the message above. Lines that start with '#' are dropped, and an empty\n# message cancels the "
          "commit.\n#\n" +
          indented(report.long_form(), "# ");
    }
    const String file = repo_.path("COMMIT_EDITMSG");
    write_file(repo_.files, file, message);
    const Status prepared =
        given || merging_   ? run_hook_on_draft(repo_, "prepare-commit-msg", {file, given ? "message" : "merge"})
        : model_ != nullptr ? run_hook_on_draft(repo_, "prepare-commit-msg", {file, "commit", "HEAD"})
                            : run_hook_on_draft(repo_, "prepare-commit-msg", {file});
    if (prepared != 0) leave(1);
    if (edits && !edit_file(repo_, file)) leave(1, "Please supply the message using either -m or -F option.\n");
    if (verifies && run_hook_on_draft(repo_, "commit-msg", {file}) != 0) leave(1);
    message = repo_.read_own("COMMIT_EDITMSG");
    if (cleanup != "verbatim") message = tidy_message(message, cleanup == "strip");
    const auto says_nothing = [](View line) { return line.empty() || line.starts_with(kSignOff); };
    if (std::ranges::all_of(split(message, '\n'), says_nothing) && !options_["allow-empty-message"])
      leave(1, "Aborting commit due to empty commit message.\n");
    return message;
  }

  void add_merged_parents() {
    const String heads = repo_.read_own("MERGE_HEAD");
    for (const View line : split(heads, '\n')) {
      const std::optional<Id> id = Id::from_hex(line);
      if (!id) die("Corrupt MERGE_HEAD file ({})", line);
      parents_.push_back(*id);
    }
  }

  Repository& repo_;
  const Options& options_;
  Id head_;
  Id picked_;
  bool merging_;
  bool amends_;
  const Commit* model_ = nullptr;  // lends its message and author
  Vector<Id> parents_;
  std::unique_ptr<Index> whole_index_;  // while only some paths are being committed
};

}  // namespace

std::optional<String> message_from_options(Repository& repo, const Options& options) {
  if (options["message"] && options["file"]) die("options '-m' and '-F' cannot be used together");
  if (options["file"]) {
    const Result<Bytes> text = repo.read_input(options.value("file"));
    if (!text) die("could not read log file '{}': {}", options.value("file"), describe(text.error()));
    return String(text->view());
  }
  if (!options["message"]) return std::nullopt;
  String message;
  for (const View paragraph : options.values("message"))
    message += concat(message.empty() ? "" : "\n", paragraph, paragraph.ends_with('\n') ? "" : "\n");
  return message;
}

void append_trailer(String& message, View line) {
  const size_t gap = trim_end(message).rfind("\n\n");
  const Vector<View> last = split(gap == kNowhere ? View() : trim_end(message).substr(gap + 2), '\n');
  if (!last.empty() && last.back() == line) return;
  const bool joins = !last.empty() && std::ranges::all_of(last, is_trailer);
  message = formatted("{}\n{}{}\n", trim_end(message), joins ? "" : "\n", line);
}

void append_sign_off(Repository& repo, String& message) {
  append_trailer(message, concat(kSignOff, Person::parse(repo.identity(Role::Committer)).address()));
}

void print_commit_summary(Repository& repo, const Id& id, bool is_first, bool with_date) {
  const Commit& commit = *repo.commits.get(id);
  const String branch = repo.branch();
  repo.print("[{}{} {}] {}\n", branch.empty() ? "detached HEAD" : without_prefix(branch, kBranches),
             is_first ? " (root-commit)" : "", repo.abbreviated(id), commit.subject());
  if (commit.author().address() != commit.committer().address()) repo.print(" Author: {}\n", commit.author().address());
  if (with_date) repo.print(" Date: {}\n", show_date(repo.process, commit.author().when, ""));
  if (commit.parents.size() > 1) return;
  DiffSettings settings(repo);
  settings.finds_renames = settings.shortstat = settings.summary = true;
  Changes changes =
      compare_trees(repo, commit.parents.empty() ? Id() : repo.commits.tree_of(commit.parents[0]->id), commit.tree);
  settings.choose(repo, changes);
  print_changes(repo, settings, changes);
}

Status run_commit(Repository& repo, Operands words) {
  const Options options("commit", words,
                        {"m|message= F|file= a|all amend allow-empty allow-empty-message q|quiet n|no-verify author= "
                         "date= s|signoff e|edit "
                         "C|reuse-message= c|reedit-message= reset-author o|only i|include cleanup= dry-run fixup= "
                         "squash= trailer= "
                         "no-gpg-sign no-post-rewrite no-status",
                         kStatusOptions});
  if (repo.config.flag("commit.gpgsign", false) && !options["no-gpg-sign"]) refuse("signing a commit");
  return Committing(repo, options).run();
}

}  // namespace fuelsh::git
