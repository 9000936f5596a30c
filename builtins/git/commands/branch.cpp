#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/settings.h"
#include "builtins/git/history/ancestry.h"
#include "builtins/git/history/branches.h"
#include "builtins/git/history/ref_lists.h"
#include "builtins/git/history/revisions.h"

namespace fuelsh::git {
namespace {

Status list_branches(Repository& repo, const Options& options) {
  const bool locals = options["all"] || !options["remotes"];
  const String current = repo.refs.resolve("HEAD").name;
  Vector<NamedId> refs = locals ? repo.refs.list(kBranches) : Vector<NamedId>();
  if (locals && current == "HEAD") refs.insert(refs.begin(), {current, repo.head()});
  for (NamedId& ref : options.any("all remotes") ? repo.refs.list(kRemotes) : Vector<NamedId>())
    refs.push_back(std::move(ref));
  choose_refs(repo, options, refs);
  const auto shown = [&](const NamedId& ref) {
    if (ref.name != "HEAD")
      return concat(locals && ref.name.starts_with(kRemotes) ? "remotes/" : "", plain_ref_name(ref.name));
    const String note = detached_head_note(repo);
    return concat("(", note.empty() ? "no branch" : View(note), ")");
  };
  size_t width = 0;
  for (const NamedId& ref : refs) width = std::max(width, text_width(shown(ref)));
  const size_t verbosity = options.values("verbose").size();
  for (const NamedId& ref : refs) {
    if (options["format"]) {
      repo.out.line(format_ref(repo, ref, options.value("format")));
      continue;
    }
    const String name = shown(ref);
    String line =
        concat(ref.name == current ? "* " : "  ", name).append(verbosity > 0 ? width - text_width(name) : 0, ' ');
    if (const String target = repo.refs.resolve(ref.name).name; target != ref.name) {
      line += " -> " + repo.refs.shorten(target);
    } else if (verbosity > 0) {
      const Tracking tracking(repo, ref.name.starts_with(kBranches) ? plain_ref_name(ref.name) : "");
      String note = tracking.briefly();
      if (verbosity > 1) note = concat(tracking.upstream, note.empty() ? "" : ": ", note);
      append_format(
          line, " {} {}{}",
          repo.abbreviated(
              ref.id, options.turned_off("abbrev") ? Id::kHexSize : static_cast<size_t>(options.number("abbrev", 0))),
          note.empty() ? "" : concat("[", note, "] "), repo.commits.get(ref.id)->subject());
    }
    repo.out.line(line);
  }
  return 0;
}

bool is_fully_merged(Repository& repo, View name, const Id& tip) {
  Id into = repo.refs.id(upstream_of(repo, name));
  if (!into) into = repo.head();
  if (!into) return false;
  Commit* const target = repo.commits.get(into);  // compilers differ on the order of arguments, and the bill must not
  return is_ancestor(repo, repo.commits.get(tip), target);
}

Status delete_branches(Repository& repo, const Options& options) {
  if (options.operands.empty()) die("branch name required");
  const bool remote = options["remotes"];
  const View kind = remote ? "remote-tracking branch" : "branch";
  Status status = 0;
  for (const View word : options.operands) {
    const String name = with_history_expanded(repo, word);
    const String ref = concat(remote ? kRemotes : kBranches, name);
    const Id tip = repo.refs.id(ref);
    String error;
    if (ref == repo.branch() && !repo.top.empty())
      error = formatted("Cannot delete branch '{}' checked out at '{}'", name, repo.top);
    else if (!tip) error = formatted("{} '{}' not found.", kind, name);
    else if (!remote && !options.any("D force") && !is_fully_merged(repo, name, tip))
      error = formatted(
          "The branch '{0}' is not fully merged.\nIf you are sure you want to delete it, run 'git branch -D {0}'.",
          name);
    if (!error.empty()) {
      repo.tell("error: {}\n", error);
      status = 1;
      continue;
    }
    repo.refs.remove(ref);
    if (!remote) repo.local_config().rename_section("branch." + name, "");
    if (!options["quiet"]) repo.print("Deleted {} {} (was {}).\n", kind, name, repo.abbreviated(tip));
  }
  return status;
}

void require_not_checked_out(Repository& repo, View name) {
  if (!repo.top.empty() && repo.branch() == concat(kBranches, name) && repo.head())
    die("cannot force update the branch '{}' checked out at '{}'", name, repo.top);
}

Status rename_branch(Repository& repo, const Options& options, bool copies) {
  const View verb = copies ? "copy" : "rename";
  if (options.operands.empty()) die("branch name required");
  if (options.operands.size() > 2) die("too many arguments for a {} operation", verb);
  const String current = repo.branch();
  if (options.operands.size() == 1 && current.empty()) die("cannot {} the current branch while not on any.", verb);
  const String from = options.operands.size() == 1 ? current : concat(kBranches, options.operands[0]);
  const Id tip = repo.refs.id(from);
  if (!tip && (copies || from != current))
    die("{} '{}'{}.", from == current ? "No commit on branch" : "No branch named", plain_ref_name(from),
        from == current ? " yet" : "");
  const View name = options.operands.back();
  const String to = new_branch_ref(repo, name, options.any("M C force") || name == plain_ref_name(from));
  if (to != from) require_not_checked_out(repo, name);
  const bool nested = !copies && (is_under(to, from) || is_under(from, to));
  if (!nested) repo.refs.check_room_for(to);
  const String reason = formatted("Branch: {} {} to {}", copies ? "copied" : "renamed", from, to);
  const Vector<LogEntry> log = repo.refs.log(from);
  const bool moves_head = !copies && from == current;
  // The old name goes last where it can, so that a trap loses nothing.
  if (nested) repo.refs.remove(from);
  if (tip) {
    repo.refs.write(to, tip);
    repo.refs.write_log(to, log);
    repo.log_ref(to, tip, tip, reason);
  }
  if (moves_head) repo.refs.write_symbolic("HEAD", to);
  if (!copies && !nested && to != from) repo.refs.remove(from);
  if (moves_head && tip) {
    repo.log_ref("HEAD", tip, {}, reason);
    repo.log_ref("HEAD", to == from ? tip : Id(), tip, reason);
  }
  if (!copies) repo.local_config().rename_section(concat("branch.", plain_ref_name(from)), concat("branch.", name));
  else if (const String upstream = upstream_of(repo, plain_ref_name(from)); !upstream.empty())
    set_upstream(repo, name, upstream, true);
  return 0;
}

Status change_upstream(Repository& repo, const Options& options) {
  const String name(options.operands.empty() ? plain_ref_name(repo.branch()) : options.operands[0]);
  if (!repo.refs.id(concat(kBranches, name))) die("branch '{}' does not exist", name);
  if (options["unset-upstream"]) {
    if (upstream_of(repo, name).empty()) die("Branch '{}' has no upstream information", name);
    for (const View key : {".remote", ".merge"}) repo.local_config().set(concat("branch.", name, key), std::nullopt);
    return 0;
  }
  const View wanted = options.value("set-upstream-to");
  const String upstream = repo.refs.resolve(ref_named(repo, wanted)).name;
  if (upstream.empty()) die("the requested upstream branch '{}' does not exist", wanted);
  if (!set_upstream(repo, name, upstream, options["quiet"]))
    die("cannot set up tracking information; starting point '{}' is not a branch", wanted);
  return 0;
}

}  // namespace

Status run_branch(Repository& repo, Operands words) {
  const Options options("branch", words,
                        {"a|all r|remotes v|verbose q|quiet f|force d|delete D m|move M c|copy C t|track show-current "
                         "abbrev? u|set-upstream-to= unset-upstream",
                         kRefListOptions});
  refuse_colour(options);
  if (options["show-current"]) {
    if (const String current = repo.branch(); !current.empty()) repo.out.line(plain_ref_name(current));
    return 0;
  }
  if (options.any("delete D")) return delete_branches(repo, options);
  if (options.any("move M copy C")) return rename_branch(repo, options, options.any("copy C"));
  if (options.any("set-upstream-to unset-upstream")) return change_upstream(repo, options);
  if (options.operands.empty() || asks_for_list(options)) return list_branches(repo, options);
  if (options.operands.size() > 2) options.usage("[-f] NAME [START]");
  if (options.any("all remotes"))
    die("The -a, and -r, options to 'git branch' do not take a branch name.\nDid you mean to use: -a|-r --list "
        "<pattern>?");
  if (options["force"]) require_not_checked_out(repo, options.operands[0]);
  const String start(options.operands.size() > 1 ? options.operands[1]
                                                 : plain_ref_name(repo.refs.resolve("HEAD").name));
  create_branch(repo, options.operands[0], start, options["force"], tracking_choice(options), options["quiet"]);
  return 0;
}

}  // namespace fuelsh::git
