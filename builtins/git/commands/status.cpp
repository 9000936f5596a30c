#include "builtins/git/commands/status.h"

#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/printer.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

// By the stages that a conflict has.
constexpr std::pair<View, View> kConflictNames[] = {{},
                                                    {"DD", "both deleted:"},
                                                    {"AU", "added by us:"},
                                                    {"UD", "deleted by them:"},
                                                    {"UA", "added by them:"},
                                                    {"DU", "deleted by us:"},
                                                    {"AA", "both added:"},
                                                    {"UU", "both modified:"}};

View label_of(char letter) {
  return letter == 'A'   ? "new file:"
         : letter == 'D' ? "deleted:"
         : letter == 'R' ? "renamed:"
         : letter == 'T' ? "typechange:"
                         : "modified:";
}

}  // namespace

StatusReport::StatusReport(Repository& repo, const Options& options, const Pathspec& pathspec, const Id& base)
    : repo_(repo),
      options_(options),
      initial_(!base),
      hints_(repo.advises("statushints")),
      staged_(compare_tree_to_index(repo, repo.commits.tree_of(base), pathspec)),
      unstaged_(compare_index_to_files(repo, pathspec)) {
  for (const Change& change : staged_) {
    if (!change.unmerged) continue;
    unsigned stages = 0;
    const Index::Entries entries = repo.index().at(change.path());
    for (const Entry* entry : entries) stages |= 1U << entry->stage >> 1;
    conflicts_.emplace_back(entries[0]->path, stages);
  }
  const bool renames = options.flag("renames", repo.config.flag("status.renames", DiffSettings(repo).finds_renames));
  for (Changes* changes : {&staged_, &unstaged_}) {
    if (!conflicts_.empty())
      std::erase_if(*changes, [&](const Change& change) {
        return change.unmerged || repo.index().find(change.path(), 2) != nullptr;
      });
    if (renames) find_renames(repo, *changes);
  }
  const View mode = options["untracked-files"] ? options.value("untracked-files", "all")
                                               : repo.config.text("status.showuntrackedfiles", "normal");
  if (!is_one_of(mode, "no normal all")) die("Invalid untracked files mode '{}'", mode);
  const View ignored = options["ignored"] ? options.value("ignored", "traditional") : "no";
  if (!is_one_of(ignored, "no traditional matching")) die("Invalid ignored mode '{}'", ignored);
  lists_untracked_ = mode != "no";
  if (!lists_untracked_) return;
  Ignore ignore(repo);
  untracked_ = find_untracked(
      repo, pathspec, ignore,
      {.whole_folders = mode == "normal", .lists_ignored = ignored != "no", .whole_ignored = ignored == "matching"});
}

void StatusReport::add_hint(View text) {
  if (hints_) text_ += concat("  (", text, ")\n");
}

void StatusReport::add_branch() {
  const String branch(without_prefix(repo_.branch(), kBranches));
  const String note = branch.empty() ? detached_head_note(repo_) : "On branch " + branch;
  text_ += concat(note.empty() ? "Not currently on any branch." : View(note), "\n");
  if (const String tracking = initial_ ? "" : Tracking(repo_, branch).at_length(hints_); !tracking.empty())
    text_ += tracking + '\n';
}

void StatusReport::add_work_in_progress() {
  for (const View name : {"rebase-merge", "rebase-apply", "BISECT_LOG"}) {
    if (repo_.has_file(name)) repo_.process.kernel().note_unsupported("git", "the status of a rebase or a bisection");
  }
  if (repo_.has_file("MERGE_HEAD")) {
    text_ += conflicts_.empty() ? "All conflicts fixed but you are still merging.\n" : "You have unmerged paths.\n";
    add_hint(conflicts_.empty() ? "use \"git commit\" to conclude merge" : "fix conflicts and run \"git commit\"");
    if (!conflicts_.empty()) add_hint("use \"git merge --abort\" to abort the merge");
    text_ += '\n';
    return;
  }
  const String next = read_line_of(repo_.files, repo_.path("sequencer/todo"));
  const bool picking = repo_.has_file("CHERRY_PICK_HEAD") || next.starts_with("pick");
  const Id commit = next.empty() ? repo_.refs.id(picking ? "CHERRY_PICK_HEAD" : "REVERT_HEAD") : Id();
  if (!commit && next.empty()) return;
  const View command = picking ? "cherry-pick" : "revert";
  if (commit) append_format(text_, "You are currently {}ing commit {}.\n", command, repo_.abbreviated(commit));
  else append_format(text_, "{} currently in progress.\n", picking ? "Cherry-pick" : "Revert");
  const String resume = formatted("run \"git {} --continue\"", command);
  add_hint(!conflicts_.empty() ? "fix conflicts and " + resume
           : commit            ? "all conflicts fixed: " + resume
                               : resume + " to continue");
  add_hint(formatted("use \"git {} --skip\" to skip this patch", command));
  add_hint(formatted("use \"git {0} --abort\" to cancel the {0} operation", command));
  text_ += '\n';
}

void StatusReport::add_unstaging_hint() {
  if (repo_.has_file("MERGE_HEAD") || repo_.has_file("CHERRY_PICK_HEAD")) return;
  add_hint(concat("use \"git ",
                  initial_    ? "rm --cached"
                  : for_amend ? "restore --source=HEAD^1 --staged"
                              : "restore --staged",
                  " <file>...\" to unstage"));
}

void StatusReport::add_conflicts() {
  text_ += "Unmerged paths:\n";
  add_unstaging_hint();
  bool both_deleted = false;
  bool one_deleted = false;
  bool none_deleted = false;
  for (const auto& [path, stages] : conflicts_)
    (stages == 1 ? both_deleted : stages == 3 || stages == 5 ? one_deleted : none_deleted) = true;
  if (one_deleted || (both_deleted && none_deleted))
    add_hint("use \"git add/rm <file>...\" as appropriate to mark resolution");
  else add_hint(concat("use \"git ", both_deleted ? "rm" : "add", " <file>...\" to mark resolution"));
  for (const auto& [path, stages] : conflicts_)
    append_format(text_, "\t{:17}{}\n", kConflictNames[stages].second, repo_.shown(path));
  text_ += '\n';
}

void StatusReport::add_changes(const Changes& changes) {
  for (const Change& change : changes) {
    const bool moved_on =
        &changes == &unstaged_ && change.letter() == 'M' && change.after.version.mode == kSubmoduleMode;
    append_format(text_, "\t{:12}{}{}{}\n", label_of(change.letter()),
                  change.renamed() ? repo_.shown(change.before.path) + " -> " : "", repo_.shown(change.path()),
                  moved_on ? " (new commits)" : "");
  }
  text_ += '\n';
}

void StatusReport::add_paths(View title, View command, std::span<const String> paths) {
  if (paths.empty()) return;
  text_ += concat(title, " files:\n");
  add_hint(concat("use \"git ", command, " <file>...\" to include in what will be committed"));
  for (const String& path : paths) text_ += concat("\t", repo_.shown(path), "\n");
  text_ += '\n';
}

void StatusReport::add_remark(View remark, View hint) {
  text_ += hints_ ? formatted("{} ({})\n", remark, hint) : concat(remark, "\n");
}

void StatusReport::add_patches(bool unstaged_too) {
  DiffSettings settings(repo_);
  settings.patch = true;
  const auto add = [&](View text) { text_ += text; };
  if (unstaged_too && has_staged()) {
    add("Changes to be committed:\n");
    settings.prefixes[0] = "c/";
    settings.prefixes[1] = "i/";
  }
  Changes staged = staged_;
  for (const auto& conflict : conflicts_) staged.push_back({{String(conflict.first)}, {String(conflict.first)}, true});
  sort_by_path(staged);
  print_changes(repo_, settings, staged, add);
  if (!unstaged_too || unstaged_.empty()) return;
  if (!conflicts_.empty()) repo_.process.kernel().note_unsupported("git", "conflicts in the last part of status -vv");
  text_.append(50, '-') += "\nChanges not staged for commit:\n";
  settings.prefixes[0] = "i/";
  settings.prefixes[1] = "w/";
  print_changes(repo_, settings, unstaged_, add);
}

bool StatusReport::can_commit() const { return has_staged() || (conflicts_.empty() && repo_.has_file("MERGE_HEAD")); }

void StatusReport::add_verdict() {
  if (for_amend) {
    text_ += "No changes\n";
  } else if (for_editor) {
    return;
  } else if (!unstaged_.empty() || !conflicts_.empty()) {
    add_remark("no changes added to commit", R"(use "git add" and/or "git commit -a")");
  } else if (!untracked_.others.empty()) {
    add_remark("nothing added to commit but untracked files present", "use \"git add\" to track");
  } else if (initial_ || !lists_untracked_) {
    add_remark("nothing to commit",
               initial_ ? "create/copy files and use \"git add\" to track" : "use -u to show untracked files");
  } else {
    text_ += "nothing to commit, working tree clean\n";
  }
}

String StatusReport::long_form() {
  hints_ &= !for_editor;
  add_branch();
  add_work_in_progress();
  if (initial_) text_ += for_commit ? "\nInitial commit\n\n" : "\nNo commits yet\n\n";
  if (has_staged()) {
    text_ += "Changes to be committed:\n";
    add_unstaging_hint();
    add_changes(staged_);
  }
  if (!conflicts_.empty()) add_conflicts();
  if (!unstaged_.empty()) {
    const bool any_deleted = std::ranges::any_of(unstaged_, [](const Change& change) { return !change.after.version; });
    text_ += "Changes not staged for commit:\n";
    add_hint(concat("use \"git ", any_deleted ? "add/rm" : "add", " <file>...\" to update what will be committed"));
    add_hint("use \"git restore <file>...\" to discard changes in working directory");
    add_changes(unstaged_);
  }
  add_paths("Untracked", "add", untracked_.others);
  add_paths("Ignored", "add -f", untracked_.ignored);
  if (can_commit() && !lists_untracked_)
    add_remark("Untracked files not listed", "use -u option to show untracked files");
  if (options_["verbose"] && !for_editor) add_patches(options_.values("verbose").size() > 1);
  if (!can_commit()) add_verdict();
  if (const size_t stashed = options_["show-stash"] ? repo_.refs.log("refs/stash").size() : 0; stashed > 0)
    append_format(text_, "Your stash currently has {} {}\n", stashed, stashed == 1 ? "entry" : "entries");
  return std::exchange(text_, {});
}

Map<View, StatusReport::Row> StatusReport::rows() const {
  charge((std::ssize(staged_) + std::ssize(unstaged_) + std::ssize(conflicts_)) * 16 * price::kItem);
  Map<View, Row> rows;
  for (const Change& change : staged_) rows[change.path()].staged = &change;
  for (const Change& change : unstaged_) rows[change.path()].unstaged = &change;
  for (const auto& [path, stages] : conflicts_) rows[path].stages = stages;
  return rows;
}

String StatusReport::letters(const Row& row, char unchanged) {
  if (row.stages != 0) return String(kConflictNames[row.stages].first);
  return {row.staged != nullptr ? row.staged->letter() : unchanged,
          row.unstaged != nullptr ? row.unstaged->letter() : unchanged};
}

void StatusReport::print_short(bool from_top, bool branch, char end) {
  const auto name = [&](View path) {
    return end == 0 ? String(path) : repo_.quoted(relative_to(path, from_top ? "" : repo_.prefix), true);
  };
  if (branch) {
    const String current(without_prefix(repo_.branch(), kBranches));
    const Tracking tracking(repo_, current);
    repo_.print("## {}{}{}{}{}{}", initial_ ? "No commits yet on " : "",
                current.empty() ? "HEAD (no branch)" : View(current), tracking.upstream.empty() ? "" : "...",
                tracking.upstream, tracking.briefly().empty() ? "" : concat(" [", tracking.briefly(), "]"), end);
  }
  for (const auto& [path, row] : rows()) {
    const Change* rename = row.staged != nullptr && row.staged->renamed()       ? row.staged
                           : row.unstaged != nullptr && row.unstaged->renamed() ? row.unstaged
                                                                                : nullptr;
    repo_.print("{} {}{}{}", letters(row, ' '), rename != nullptr && end != 0 ? name(rename->before.path) + " -> " : "",
                name(path), end);
    if (rename != nullptr && end == 0) repo_.out.line(rename->before.path, end);
  }
  for (const String& path : untracked_.others) repo_.print("?? {}{}", name(path), end);
  for (const String& path : untracked_.ignored) repo_.print("!! {}{}", name(path), end);
}

void StatusReport::print_second_version(bool branch, char end) {
  const auto name = [&](View path) { return end == 0 ? String(path) : repo_.shown(path); };
  if (branch) {
    const String current(without_prefix(repo_.branch(), kBranches));
    const Tracking tracking(repo_, current);
    repo_.print("# branch.oid {1}{0}# branch.head {2}{0}", end, initial_ ? "(initial)" : repo_.head().hex(),
                current.empty() ? "(detached)" : View(current));
    if (!tracking.upstream.empty()) repo_.print("# branch.upstream {}{}", tracking.upstream, end);
    if (!tracking.upstream.empty() && !tracking.gone)
      repo_.print("# branch.ab +{} -{}{}", tracking.ahead, tracking.behind, end);
  }
  for (const auto& [path, row] : rows()) {
    if (row.stages != 0) continue;
    const Version staged = row.staged != nullptr ? row.staged->after.version : row.unstaged->before.version;
    const Version head = row.staged != nullptr ? row.staged->before.version : staged;
    const Change* rename = row.staged != nullptr && row.staged->renamed()       ? row.staged
                           : row.unstaged != nullptr && row.unstaged->renamed() ? row.unstaged
                                                                                : nullptr;
    const bool submodule = head.mode == kSubmoduleMode || staged.mode == kSubmoduleMode;
    repo_.print("{} {} {} {:06o} {:06o} {:06o} {} {} ", rename != nullptr ? 2 : 1, letters(row, '.'),
                !submodule                ? "N..."
                : row.unstaged != nullptr ? "SC.."
                                          : "S...",
                head.mode, staged.mode, row.unstaged != nullptr ? row.unstaged->after.version.mode : staged.mode,
                head.id.hex(), staged.id.hex());
    if (rename != nullptr) repo_.print("R{} {}{}", rename->similarity, name(path), end == 0 ? '\0' : '\t');
    repo_.out.line(name(rename != nullptr ? View(rename->before.path) : path), end);
  }
  for (const auto& [path, stages] : conflicts_) {
    Version versions[4];
    for (Entry* entry : repo_.index().at(path)) {
      versions[entry->stage] = entry->version;
      versions[0] = Inspector(repo_).current(*entry);
    }
    repo_.print("u {} N... {:06o} {:06o} {:06o} {:06o} {} {} {} {}{}", kConflictNames[stages].first, versions[1].mode,
                versions[2].mode, versions[3].mode, versions[0].mode, versions[1].id.hex(), versions[2].id.hex(),
                versions[3].id.hex(), name(path), end);
  }
  for (const String& path : untracked_.others) repo_.print("? {}{}", name(path), end);
  for (const String& path : untracked_.ignored) repo_.print("! {}{}", name(path), end);
}

void StatusReport::print() {
  View form = options_.last_of("short long porcelain");
  if (form.empty()) form = options_["null"] ? "porcelain" : repo_.config.flag("status.short", false) ? "short" : "long";
  const View version = form == "porcelain" ? without_prefix(options_.value(form, "1"), "v") : "1";
  if (version != "1" && version != "2") die("unsupported porcelain version '{}'", options_.value(form));
  const char end = options_["null"] ? '\0' : '\n';
  const bool branch = options_.flag("branch", form == "short" && repo_.config.flag("status.branch", false));
  if (form == "long") repo_.out.write(long_form());
  else if (version == "2") print_second_version(branch, end);
  else print_short(form == "porcelain", branch, end);
}

Status run_status(Repository& repo, Operands words) {
  const Options options("status", words,
                        {"s|short b|branch ignored? renames show-stash ignore-submodules? no-column", kStatusOptions});
  StatusReport(repo, options, Pathspec(repo, options.operands), repo.head()).print();
  repo.save_stamps();
  return 0;
}

}  // namespace fuelsh::git
