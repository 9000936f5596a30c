#include "builtins/git/history/branches.h"

#include "builtins/git/history/walk.h"

namespace fuelsh::git {

String new_branch_ref(Repository& repo, View name, bool replaces) {
  String ref = concat(kBranches, name);
  if (name.starts_with('-') || name == "HEAD" || !is_valid_ref_name(ref)) die("'{}' is not a valid branch name", name);
  if (!replaces && repo.refs.id(ref)) die("a branch named '{}' already exists", name);
  return ref;
}

std::optional<bool> tracking_choice(const Options& options) {
  return options["track"] || options.turned_off("track") ? std::optional(options["track"]) : std::nullopt;
}

void create_branch(Repository& repo, View name, View start, bool replaces, std::optional<bool> tracks, bool quiet) {
  const String ref = new_branch_ref(repo, name, replaces);
  const String point = with_merge_base_found(repo, start);
  if (!object_named(repo, point)) die("not a valid object name: '{}'", start);
  const Commit* commit = commit_named(repo, point);
  if (commit == nullptr) die("not a valid branch point: '{}'", start);
  const String source = repo.refs.resolve(ref_named(repo, start)).name;
  if (tracks == true && !source.starts_with(kBranches) && !source.starts_with(kRemotes))
    die("cannot set up tracking information; starting point '{}' is not a branch", start);
  repo.update_ref(ref, commit->id, concat(repo.refs.id(ref) ? "branch: Reset to " : "branch: Created from ", start));
  const View setting = repo.config.text("branch.autosetupmerge", "true");
  if (tracks.value_or(setting == "always" || (parse_flag(setting) != false && source.starts_with(kRemotes))))
    set_upstream(repo, name, source, quiet);
}

bool set_upstream(Repository& repo, View branch, View upstream, bool quiet) {
  View remote = upstream.starts_with(kBranches) ? "." : "";
  String merge(upstream);
  for (const Setting& setting : repo.config.settings) {
    View name = setting.key;
    View to = without_prefix(setting.value, "+");
    View from = take_until(to, ':');
    if (!take_prefix(name, "remote.") || !take_suffix(name, ".fetch")) continue;
    if (to != upstream && !(take_suffix(from, "*") && take_suffix(to, "*") && upstream.starts_with(to))) continue;
    remote = name;
    merge = concat(from, upstream.substr(to.size()));
  }
  if (remote.empty()) return false;
  if (remote == "." && merge == concat(kBranches, branch)) {
    repo.tell("warning: not setting branch '{}' as its own upstream\n", branch);
    return true;
  }
  if (!quiet)
    repo.print("branch '{}' set up to track '{}{}'.\n", branch, remote == "." ? "" : concat(remote, "/"),
               without_prefix(merge, kBranches));
  repo.set_local(concat("branch.", branch, ".remote"), String(remote));
  repo.set_local(concat("branch.", branch, ".merge"), merge);
  return true;
}

Tracking::Tracking(Repository& repo, View branch) {
  const String ref = branch.empty() ? "" : upstream_of(repo, branch);
  if (ref.empty()) return;
  upstream = repo.refs.shorten(ref);
  const Id ours = repo.refs.id(concat(kBranches, branch));
  const Id theirs = repo.refs.id(ref);
  gone = !ours || !theirs;
  if (!gone) std::tie(ahead, behind) = count_apart(repo, ours, theirs);
}

String Tracking::briefly() const {
  if (gone) return "gone";
  return concat(ahead > 0 ? formatted("ahead {}", ahead) : "", ahead > 0 && behind > 0 ? ", " : "",
                behind > 0 ? formatted("behind {}", behind) : "");
}

String Tracking::at_length(bool hints) const {
  const auto hint = [&](View command, View purpose) {
    return hints ? formatted("  (use \"git {}\" to {})\n", command, purpose) : "";
  };
  if (upstream.empty()) return "";
  if (gone)
    return formatted("Your branch is based on '{}', but the upstream is gone.\n{}", upstream,
                     hint("branch --unset-upstream", "fixup"));
  if (ahead + behind == 0) return formatted("Your branch is up to date with '{}'.\n", upstream);
  if (behind == 0)
    return formatted("Your branch is ahead of '{}' by {} commit{}.\n{}", upstream, ahead, plural(ahead),
                     hint("push", "publish your local commits"));
  if (ahead == 0)
    return formatted("Your branch is behind '{}' by {} commit{}, and can be fast-forwarded.\n{}", upstream, behind,
                     plural(behind), hint("pull", "update your local branch"));
  return formatted("Your branch and '{}' have diverged,\nand have {} and {} different commits each, respectively.\n{}",
                   upstream, ahead, behind, hint("pull", "merge the remote branch into yours"));
}

String detached_head_note(Repository& repo) {
  const Vector<LogEntry> log = repo.refs.log("HEAD");
  for (size_t at = log.size(); at-- > 0;) {
    const View message = log[at].message;
    const size_t to = message.find(" to ");
    if (!message.starts_with(kMovingFrom) || to == kNowhere) continue;
    const View target = message.substr(to + 4);
    const Vector<String> refs = target == "HEAD" ? Vector<String>() : repo.refs.expand(target);
    const bool named = refs.size() == 1 && peel(repo.objects, repo.refs.id(refs[0]), Type::Commit) == log[at].after;
    return concat(repo.head() == log[at].after ? "HEAD detached at " : "HEAD detached from ",
                  named ? String(without_prefix(without_prefix(repo.refs.resolve(refs[0]).name, kTags), kRemotes))
                        : repo.abbreviated(log[at].after));
  }
  return "";
}

void forget_merge(Repository& repo) {
  for (const View name : {"MERGE_HEAD", "MERGE_MSG", "MERGE_MODE", "AUTO_MERGE"}) repo.files.unlink(repo.path(name));
}

void forget_work_in_progress(Repository& repo) {
  bool was_picking = false;
  for (const View name : {"CHERRY_PICK_HEAD", "REVERT_HEAD"})
    was_picking |= !failed(repo.files.unlink(repo.path(name)));
  if (was_picking && split(repo.read_own("sequencer/todo"), '\n').size() == 1)
    remove_tree(repo.files, repo.path("sequencer"));
  repo.files.unlink(repo.path("SQUASH_MSG"));
  forget_merge(repo);
}

void require_no_conflicts(Repository& repo, View activity, View last_words) {
  if (!repo.index().has_conflicts()) return;
  repo.tell("error: {} is not possible because you have unmerged files.\n", activity);
  if (repo.advises("resolveconflict"))
    repo.hint(
        "Fix them up in the work tree, and then use 'git add/rm <file>'\nas appropriate to mark resolution and make a "
        "commit.");
  die("{}", last_words);
}

}  // namespace fuelsh::git
