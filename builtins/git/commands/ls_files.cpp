// ls-files and check-ignore: what is tracked, and what is not.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/work/untracked.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {

Status run_ls_files(Repository& repo, Operands words) {
  const Options options("ls-files", words,
                        {"c|cached d|deleted m|modified o|others i|ignored s|stage u|unmerged z t v exclude-standard "
                         "x|exclude= directory "
                         "no-empty-directory error-unmatch full-name abbrev? deduplicate"});
  const Pathspec pathspec(repo, options.operands, Pathspec::Default::CurrentFolder);
  const bool ignored = options["ignored"];
  if (ignored && !options.any("others cached")) die("ls-files -i must be used with either -o or -c");
  if (ignored && !options.any("exclude-standard exclude")) die("ls-files --ignored needs some exclude pattern");
  Ignore ignore(repo, options["exclude-standard"]);
  for (const View pattern : options.values("exclude")) ignore.add(pattern);
  const bool tags = options.any("t v");
  const bool only_unmerged = options["unmerged"];
  const bool stages = only_unmerged || options["stage"];
  const bool deleted = options["deleted"];
  const bool modified = options["modified"];
  const bool cached = stages || options["cached"] || !options.any("others deleted modified");
  const bool once = options["deduplicate"] && !tags && !stages;
  const View prefix = options["full-name"] ? "" : View(repo.prefix);
  const size_t digits = options["abbrev"] ? static_cast<size_t>(options.number("abbrev", 0)) : Id::kHexSize;
  const char end = options["z"] ? '\0' : '\n';
  View last;
  const auto print = [&](char tag, View path, const Entry* entry) {
    if (once && std::exchange(last, path) == path) return;
    if (tags) repo.print("{} ", entry != nullptr && entry->assume_unchanged && options["v"] ? to_lower(tag) : tag);
    if (stages && entry != nullptr)
      repo.print("{:06o} {} {}\t", entry->version.mode, repo.abbreviated(entry->version.id, digits), entry->stage);
    repo.out.line(end == 0 ? relative_to(path, prefix) : repo.quoted(relative_to(path, prefix)), end);
  };
  Untracked found;
  if (options["others"]) {
    repo.require_working_tree();
    found = find_untracked(repo, pathspec, ignore,
                           {.whole_folders = options["directory"],
                            .empty_folders = !options["no-empty-directory"],
                            .lists_ignored = ignored});
  }
  for (const String& path : ignored ? found.ignored : found.others) print('?', path, nullptr);
  Inspector inspector(repo);
  for (Entry* entry : cached || deleted || modified ? repo.index().entries() : Index::Entries()) {
    charge(price::kStep);
    if (!pathspec.matches(entry->path, entry->version.mode == kSubmoduleMode) ||
        (ignored && !Ignore::ignores(ignore.rule_from_top(entry->path, false))))
      continue;
    if (cached && (!only_unmerged || entry->stage != 0))
      print(entry->stage != 0 ? 'M' : entry->skip_worktree ? 'S' : 'H', entry->path, entry);
    if (deleted && !entry->skip_worktree && !inspector.stat(entry->path)) print('R', entry->path, entry);
    if (modified && inspector.current(*entry) != entry->version) print('C', entry->path, entry);
  }
  if (options["error-unmatch"]) require_all_matched(pathspec, "Did you forget to 'git add'?\n");
  return 0;
}

Status run_check_ignore(Repository& repo, Operands words) {
  const Options options("check-ignore", words, {"q|quiet v|verbose n|non-matching stdin z no-index"});
  const bool verbose = options["verbose"];
  if (options.operands.empty() && !options["stdin"]) die("no path specified");
  if (options["non-matching"] && !verbose) die("--non-matching is only valid with --verbose");
  const char end = options["z"] ? '\0' : '\n';
  Ignore ignore(repo);
  bool any = false;
  const auto check = [&](View word) {
    const String path = path_from_top(repo, word);
    const bool tracked =
        path.empty() || (!options["no-index"] && (!repo.index().at(path).empty() || !repo.index().under(path).empty()));
    const Ignore::Rule* rule =
        tracked ? nullptr : ignore.rule_from_top(path, word.ends_with('/') || repo.files.lstat(path)->is_directory());
    if (!verbose && !Ignore::ignores(rule)) rule = nullptr;
    any |= rule != nullptr;
    if (options["quiet"] || (rule == nullptr && !options["non-matching"])) return;
    const char colon = end == 0 ? '\0' : ':';
    if (verbose && rule != nullptr) repo.print("{1}{0}{2}{0}{3}", colon, rule->file, rule->line, rule->text);
    else if (verbose) repo.out.fill(2, colon);
    if (verbose) repo.out.put(end == 0 ? '\0' : '\t');
    repo.out.line(end == 0 ? String(word) : repo.quoted(word), end);
  };
  for (const View word : options.operands) check(word);
  for (View line; options["stdin"] && !failed(repo.out.flush()) && repo.process.in().line(line, end);) check(line);
  return any ? 0 : 1;
}

}  // namespace fuelsh::git
