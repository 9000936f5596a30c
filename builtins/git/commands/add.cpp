// add, rm and mv: the commands that change what is tracked.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/work/changes.h"
#include "builtins/git/work/untracked.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

// The ignored files and folders that were named outright. Dies of a word that names nothing at all.
Vector<String> ignored_but_named(Repository& repo, const Pathspec& pathspec, Ignore& ignore, bool excuses_missing) {
  Vector<String> named;
  for (const Pathspec::Item& item : pathspec.items) {
    View path = item.path;
    take_suffix(path, "/");
    if (item.excludes || path.empty()) continue;
    for (View folder = folder_of(path); !folder.empty(); folder = folder_of(folder)) {
      if (repo.files.lstat(folder)->is_symlink()) die("pathspec '{}' is beyond a symbolic link", item.given);
    }
    const Result<Stat> stat = repo.files.lstat(path);
    if (!stat && !item.matched && !excuses_missing) die("pathspec '{}' did not match any files", item.given);
    for (size_t end = 0; stat && end != kNowhere;) {
      end = path.find('/', end + 1);
      const View part = path.substr(0, end);
      if (!repo.index().at(part).empty() ||
          !Ignore::ignores(ignore.rule_for(part, end != kNowhere || stat->is_directory())))
        continue;
      if (std::ranges::find(named, part) == named.end()) named.emplace_back(part);
      break;
    }
  }
  sort_paths(named);
  return named;
}

void apply_chmod(Repository& repo, const Pathspec& pathspec, View change) {
  for (const Entry* entry : repo.index().entries()) {
    if (entry->stage == 0 && is_file_mode(entry->version.mode) && pathspec.matches(entry->path))
      repo.index().put(entry->path, {change == "+x" ? kProgramMode : kFileMode, entry->version.id});
  }
}

// Dies with git's lists if removing these would lose something.
void require_nothing_lost(Repository& repo, const Pathspec& pathspec, std::span<const View> paths, bool keeps_files) {
  StringMap<bool> staged;
  for (const Change& change : compare_tree_to_index(repo, repo.head_tree(), pathspec)) staged[change.path()] = true;
  Vector<View> lists[3];
  Inspector inspector(repo);
  for (const View path : paths) {
    Entry* entry = repo.index().find(path);
    const Version now = entry != nullptr ? inspector.current(*entry) : Version();
    if (!now) continue;
    const bool edited = now != entry->version;
    const bool is_staged = entry->intent_to_add || staged.find(path) != nullptr;
    if (edited && is_staged && !(keeps_files && entry->intent_to_add)) lists[0].push_back(path);
    else if (!keeps_files && (edited || is_staged)) lists[edited ? 2 : 1].push_back(path);
  }
  constexpr View kFaults[] = {"staged content different from both the\nfile and the HEAD",
                              "changes staged in the index", "local modifications"};
  String text;
  for (size_t kind = 0; kind < 3; ++kind) {
    if (lists[kind].empty()) continue;
    append_format(text, "error: the following {} {}:\n", lists[kind].size() == 1 ? "file has" : "files have",
                  kFaults[kind]);
    for (const View path : lists[kind]) text += concat("    ", path, "\n");
    text += kind == 0 ? "(use -f to force removal)\n" : "(use --cached to keep the file, or -f to force removal)\n";
  }
  if (!text.empty()) leave(1, text);
}

// Why a move cannot be made; or nothing.
View obstacle_to_move(Repository& repo, View from, View to, bool force) {
  const Result<Stat> source = repo.files.lstat(from);
  const Result<Stat> target = repo.files.lstat(to);
  if (!source) return "bad source";
  if (from == to || is_under(to, from)) return "can not move directory into itself";
  if (source->is_directory() && !repo.index().at(from).empty()) refuse("moving a submodule");
  if (source->is_directory())
    return target                             ? "cannot move directory over file"
           : repo.index().under(from).empty() ? "source directory is empty"
                                              : "";
  if (repo.index().at(from).empty()) return "not under version control";
  if (repo.index().find(from) == nullptr) return "conflicted";
  if (target && (!force || target->is_directory())) return force ? "Cannot overwrite" : "destination exists";
  return to.ends_with('/') ? "destination directory does not exist" : "";
}

// A folder moves only if each tracked file in it could.
void require_whole_folder(Repository& repo, View from, View to, bool skips) {
  for (const Entry* entry : repo.index().under(from)) {
    const bool missing = !entry->skip_worktree && !repo.files.lstat(entry->path);
    if (!missing && entry->stage == 0) continue;
    if (skips) refuse("mv -k of a folder with a missing or conflicted file");
    die("{}, source={}, destination={}{}", missing ? "bad source" : "conflicted", entry->path, to,
        entry->path.substr(from.size()));
  }
}

void move_entries(Index& index, View from, View to) {
  const Index::Entries found = index.at(from).empty() ? index.under(from) : index.at(from);
  for (const Entry* entry : Vector<Entry*>(found.begin(), found.end())) {
    index.remove(entry->path);
    index.put(concat(to, entry->path.substr(from.size())), entry->version, entry->stage).intent_to_add =
        entry->intent_to_add;
  }
}

}  // namespace

Status run_add(Repository& repo, Operands words) {
  const Options options("add", words,
                        {"A|all u|update f|force n|dry-run v|verbose N|intent-to-add ignore-removal ignore-missing "
                         "renormalize chmod= no-warn-embedded-repo"});
  if (options["all"] && options["update"]) die("options '-A' and '-u' cannot be used together");
  if (options["chmod"] && !is_one_of(options.value("chmod"), "+x -x"))
    die("--chmod param '{}' must be either -x or +x", options.value("chmod"));
  if (options.operands.empty() && !options.any("all update")) {
    repo.tell("Nothing specified, nothing added.\n");
    repo.hint(
        "Maybe you wanted to say 'git add .'?\nTurn this message off by running\n\"git config advice.addEmptyPathspec "
        "false\"");
    return 0;
  }
  Index& index = repo.lock_index();
  const Pathspec pathspec(repo, options.operands);
  const bool only_tracked = options.any("update renormalize");
  const bool removes = !options["ignore-removal"] && !options.turned_off("all");
  const bool dry = options["dry-run"];
  const bool verbose = dry || options["verbose"];
  const bool only_intent = options["intent-to-add"];
  Ignore ignore(repo, !options["force"]);
  const Vector<String> others = only_tracked ? Vector<String>() : find_untracked(repo, pathspec, ignore, {}).others;
  for (Entry* entry : options["renormalize"] ? index.entries() : Index::Entries()) entry->stamp = nullptr;
  const Changes changes = compare_index_to_files(repo, pathspec);
  Vector<String> refused = ignored_but_named(repo, pathspec, ignore, options["ignore-missing"]);
  if (only_tracked) refused.clear();
  const auto add = [&](View path) {
    if (verbose) repo.print("add '{}'\n", path);
    if (dry) return;
    const Stat stat = *repo.files.lstat(path);
    if (!only_intent) stage_file(repo, index, path, stat);
    else index.put(path, {mode_of(repo, stat, 0), repo.objects.write(Type::Blob, "")}).intent_to_add = true;
  };
  for (size_t at = 0; at < changes.size(); ++at) {
    const Change& change = changes[at];
    if (at > 0 && changes[at - 1].path() == change.path()) continue;
    if (change.after.version && (!only_intent || change.unmerged)) add(change.path());
    if (change.after.version || !removes) continue;
    if (verbose) repo.print("remove '{}'\n", change.path());
    if (!dry) index.remove(change.path());
  }
  for (View path : others) {
    if (take_suffix(path, "/") && submodule_head(repo, path) && !options["no-warn-embedded-repo"])
      repo.tell("warning: adding embedded git repository: {}\n", path);
    add(path);
  }
  if (options["chmod"] && !dry) apply_chmod(repo, pathspec, options.value("chmod"));
  repo.save_index();
  if (refused.empty()) return 0;
  repo.tell("The following paths are ignored by one of your .gitignore files:\n");
  for (const String& path : refused) repo.tell("{}\n", path);
  if (repo.advises("addignoredfile"))
    repo.hint(
        "Use -f if you really want to add them.\nTurn this message off by running\n\"git config advice.addIgnoredFile "
        "false\"");
  return 1;
}

Status run_rm(Repository& repo, Operands words) {
  const Options options("rm", words, {"f|force r cached n|dry-run q|quiet ignore-unmatch"});
  if (options.operands.empty()) die("No pathspec was given. Which files should I remove?");
  Index& index = repo.lock_index();
  const Pathspec pathspec(repo, options.operands);
  Vector<View> paths;
  for (const Entry* entry : index.entries()) {
    if (!pathspec.matches(entry->path, entry->version.mode == kSubmoduleMode)) continue;
    if (entry->version.mode == kSubmoduleMode && !options["cached"]) refuse("removing a submodule");
    if (paths.empty() || paths.back() != entry->path) paths.push_back(entry->path);
  }
  for (const Pathspec::Item& item : pathspec.items) {
    View path = item.path;
    take_suffix(path, "/");
    if (!item.matched && !item.excludes && !options["ignore-unmatch"])
      die("pathspec '{}' did not match any files", item.given);
    if (!item.excludes && !options["r"] && !index.under(path).empty())
      die("not removing '{}' recursively without -r", item.given);
  }
  if (!options["force"]) require_nothing_lost(repo, pathspec, paths, options["cached"]);
  for (const View path : options["quiet"] ? std::span<View>() : paths) {
    // git names a conflict once for each of its stages, unless the user named that very path.
    charge(std::ssize(pathspec.items) * price::kStep);
    const bool named =
        std::ranges::any_of(pathspec.items, [&](const Pathspec::Item& item) { return item.path == path; });
    for (size_t times = named ? 1 : index.at(path).size(); times > 0; --times) repo.print("rm '{}'\n", path);
  }
  if (options["dry-run"]) return 0;
  const bool keeps_files = options["cached"];
  for (size_t at = paths.size(); at-- > 0;) {
    index.remove(paths[at]);
    if (!keeps_files) remove_tracked(repo, paths[at]);
  }
  repo.save_index();
  return 0;
}

Status run_mv(Repository& repo, Operands words) {
  const Options options("mv", words, {"f|force k n|dry-run v|verbose"});
  if (options.operands.size() < 2) options.usage("[-f] [-k] [-n] [-v] SOURCE... DESTINATION");
  Index& index = repo.lock_index();
  const String target = path_from_top(repo, options.operands.back());
  const bool into_folder = target.empty() || repo.files.lstat(target)->is_directory();
  if (!into_folder && options.operands.size() > 2) die("destination '{}' is not a directory", target);
  StringMap<String> moves;  // from their targets
  for (const View word : Operands(options.operands).first(options.operands.size() - 1)) {
    const String from = path_from_top(repo, word);
    const bool keeps_slash = options.operands.back().ends_with('/') && !is_folder(repo.files, from);
    const String to = into_folder ? join_path(target, name_of(from)) : concat(target, keeps_slash ? "/" : "");
    if (options["dry-run"]) repo.print("Checking rename of '{}' to '{}'\n", from, to);
    View obstacle = obstacle_to_move(repo, from, to, options["force"]);
    if (obstacle.empty() && moves.find(to) != nullptr) obstacle = "multiple sources for the same target";
    if (obstacle.empty() && !is_safe_path(to)) fail(kFatalStatus, "invalid path '{}'", to);
    if (obstacle.empty()) moves[to] = from;
    else if (!options["k"]) die("{}, source={}, destination={}", obstacle, from, to);
  }
  for (const auto& move : moves) require_whole_folder(repo, move.value, move.key.view(), options["k"]);
  for (const auto& move : moves) {
    const View from = move.value;
    const View to = move.key.view();
    if (options.any("dry-run verbose")) {
      repo.print("Renaming {} to {}\n", from, to);
      for (const Entry* entry : index.under(from))
        repo.print("Renaming {} to {}{}\n", entry->path, to, entry->path.substr(from.size()));
    }
    if (options["dry-run"]) continue;
    if (const Errno error = repo.files.rename(from, to); !failed(error)) move_entries(index, from, to);
    else if (!options["k"]) die("renaming '{}' failed: {}", from, describe(error));
  }
  repo.save_index();
  return 0;
}

}  // namespace fuelsh::git
