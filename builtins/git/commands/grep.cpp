#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/settings.h"
#include "builtins/git/history/walk.h"
#include "builtins/git/store/trees.h"
#include "builtins/git/work/untracked.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

class GrepSearch {
 public:
  GrepSearch(Repository& repo, const Options& options, std::span<const View> patterns)
      : repo_(repo),
        options_(options),
        summary_(options.last_of("quiet files-with-matches files-without-match count")),
        inverted_(options["invert-match"]),
        numbers_(options.flag("line-number", repo.config.flag("grep.linenumber", false))),
        columns_(options["column"]),
        only_matches_(options["only-matching"]),
        names_(options.last_of("h H") != "h"),
        headings_(options["heading"]),
        nulls_(options["null"]),
        functions_(options["show-function"]),
        before_(options.number("before-context", options.number("context", 0))),
        after_(options.number("after-context", options.number("context", 0))),
        most_(options.number("max-count", -1)) {
    const RegexOptions syntax{.syntax = regex_syntax_of(options),
                              .ignore_case = options["ignore-case"],
                              .utf8 = repo.process.utf8(),
                              .by_line = true,
                              .whole_word = options["word-regexp"]};
    const auto compile = [&](std::span<const View> some) {
      CompiledRegex compiled = compile_any_of(repo.process.kernel(), some, syntax);
      if (!compiled.regex) die("{}, '{}': {}", options["e"] ? "-e option" : "command line", some[0], compiled.error);
      return std::move(compiled.regex);
    };
    regex_ = compile(patterns);
    for (const View& pattern : options["all-match"] ? patterns : Operands())
      required_.push_back(compile({&pattern, 1}));
  }

  // `origin` is "REVISION:" or nothing.
  void search(View origin, View path, View text) {
    const auto is_met = [&](const Ref<Regex>& regex) { return regex->find_line(text, 0).matched(); };
    const bool possible = (inverted_ || (!text.empty() && is_met(regex_))) && std::ranges::all_of(required_, is_met);
    if (!possible && summary_ != "files-without-match") return;
    const View driver = repo_.attributes.of(path).diff;
    const bool binary =
        !options_["text"] && driver != PathAttributes::kSet && (driver == PathAttributes::kUnset || looks_binary(text));
    if (binary && options_["I"]) return;
    const String relative = relative_to(path, options_["full-name"] ? "" : repo_.prefix);
    name_ = concat(origin, nulls_ ? relative : repo_.quoted(relative));
    lines_ = possible ? split(text, '\n') : Vector<View>();
    Vector<Line> hits;
    for (size_t at = 0; at < lines_.size() && std::ssize(hits) != most_; ++at) {
      if (regex_->matches(lines_[at]) != inverted_) hits.push_back(static_cast<Line>(at));
    }
    if (hits.empty() != (summary_ == "files-without-match")) return;
    found = true;
    if (summary_ == "count") repo_.print("{}{}\n", names_ ? name_ + (nulls_ ? '\0' : ':') : "", hits.size());
    else if (summary_.starts_with("files")) repo_.out.line(name_, nulls_ ? '\0' : '\n');
    else if (summary_.empty() && binary) repo_.print("Binary file {} matches\n", name_);
    else if (summary_.empty()) print_hits(hits, functions_ ? Headings(repo_, driver) : Headings());
  }

  bool is_done() const { return (found && summary_ == "quiet") || failed(repo_.out.error()); }

  bool found = false;

 private:
  void print_hits(std::span<const Line> hits, const Headings& headings) {
    const bool has_context = before_ > 0 || after_ > 0;
    if (std::exchange(printed_any_, true) && (options_["break"] || has_context))
      repo_.out.line(options_["break"] ? "" : "--");
    if (headings_) repo_.out.line(name_);
    Line next = 0;
    const auto show = [&](Line line, char sign) {
      if (has_context && next > 0 && line > next) repo_.out.line("--");
      print_line(line, sign);
      next = line + 1;
    };
    for (size_t at = 0; at < hits.size(); ++at) {
      const Line first = std::max(next, hits[at] - before_);
      Line heading = functions_ ? hits[at] - 1 : -1;
      while (heading >= next && !headings.heading_in(lines_[static_cast<size_t>(heading)])) --heading;
      if (heading >= next && heading < first) show(heading, '=');
      for (Line line = first; line < hits[at]; ++line) show(line, line == heading ? '=' : '-');
      show(hits[at], ':');
      while (next <= hits[at] + after_ && next < (at + 1 < hits.size() ? hits[at + 1] : std::ssize(lines_)))
        show(next, '-');
    }
  }

  void print_line(Line line, char sign) {
    const View text = lines_[static_cast<size_t>(line)];
    const char joint = nulls_ ? '\0' : sign;
    const auto print = [&](View part, size_t column) {
      if (names_ && !headings_) repo_.out.line(name_, joint);
      if (numbers_) repo_.print("{}{}", line + 1, joint);
      if (columns_ && sign == ':') repo_.print("{}{}", column + 1, joint);
      repo_.out.line(part);
    };
    RegexSpan match[1];
    if (!only_matches_) return print(text, columns_ && regex_->search(text, 0, match) ? match[0].begin : 0);
    for (size_t from = 0; from < text.size() && regex_->search(text, from, match) && match[0].end > match[0].begin;
         from = match[0].end)
      print(match[0].of(text), match[0].begin);
  }

  Repository& repo_;
  const Options& options_;
  View summary_;
  bool inverted_;
  bool numbers_;
  bool columns_;
  bool only_matches_;
  bool names_;
  bool headings_;
  bool nulls_;
  bool functions_;
  Line before_;
  Line after_;
  int64_t most_;
  Ref<Regex> regex_;
  Vector<Ref<Regex>> required_;
  String name_;
  Vector<View> lines_;
  bool printed_any_ = false;
};

void grep_files(Repository& repo, const Options& options, const Pathspec& pathspec, GrepSearch& grep) {
  Vector<String> paths;
  if (options.any("untracked no-index")) {
    Ignore ignore(repo, options.flag("exclude-standard", options["untracked"]));
    paths = find_untracked(repo, pathspec, ignore, {}).others;
  }
  const bool cached = options["cached"];
  View last;
  for (const Entry* entry : repo.index().entries()) {
    if (!is_file_mode(entry->version.mode) || std::exchange(last, entry->path) == entry->path ||
        !pathspec.matches(entry->path))
      continue;
    if (!cached) paths.emplace_back(entry->path);
    else if (entry->stage == 0 && !grep.is_done())
      grep.search("", entry->path, repo.objects.read(entry->version.id, Type::Blob));
  }
  sort_paths(paths);
  Inspector inspector(repo);
  for (const String& path : paths) {
    if (grep.is_done()) break;
    if (const std::optional<Stat> stat = inspector.stat(path); stat && stat->is_regular())
      grep.search("", path, read_working_file(repo, path));
  }
}

}  // namespace

Status run_grep(Repository& repo, Operands words) {
  const Options options(
      "grep", words,
      {"e= f= or all-match n|line-number column i|ignore-case w|word-regexp v|invert-match "
       "l|name-only|files-with-matches "
       "L|files-without-match c|count q|quiet o|only-matching h H heading break z|null full-name a|text I r|recursive "
       "E|extended-regexp F|fixed-strings P|perl-regexp G|basic-regexp A|after-context= B|before-context= #|C|context= "
       "p|show-function m|max-count= cached untracked no-index exclude-standard color? threads="});
  refuse_colour(options);
  if (!options["no-index"]) repo.require();
  if (options["no-index"]) repo.exchange_index(std::make_unique<Index>());
  if (!repo.found()) repo.top = *repo.files.current_directory();
  Vector<View> patterns = options.values("e");
  Vector<Bytes> lists;
  for (const View file : options.values("f")) {
    const Result<Bytes> list = repo.read_input(file);
    if (!list) die("cannot open '{}': {}", file, describe(list.error()));
    for (const View line : split(lists.emplace_back(*list), '\n')) {
      if (!line.empty()) patterns.push_back(line);
    }
  }
  Operands rest = options.operands;
  if (patterns.empty() && rest.empty()) die("no pattern given");
  if (patterns.empty()) patterns = {std::exchange(rest, rest.subspan(1))[0]};
  Vector<View> revisions;
  for (; rest.size() > options.after_dashes().size() && tree_named(repo, rest[0]); rest = rest.subspan(1))
    revisions.push_back(rest[0]);
  for (const View word : rest.first(rest.size() - std::min(rest.size(), options.after_dashes().size()))) {
    if (options.has_dashes()) die("unable to resolve revision: {}", word);
    if (!could_be_path(repo, word)) die_of_unknown_name(repo, word);
  }
  const Pathspec pathspec(repo, rest, Pathspec::Default::CurrentFolder);
  GrepSearch grep(repo, options, patterns);
  if (!revisions.empty() && options["cached"]) die("both --cached and trees are given");
  if (revisions.empty() && !options.any("cached no-index")) repo.require_working_tree();
  if (revisions.empty()) grep_files(repo, options, pathspec, grep);
  for (const View revision : revisions) {
    walk_tree(repo.objects, tree_named(repo, revision), "", [&](View path, const Version& version) {
      if (is_file_mode(version.mode) && !grep.is_done() && pathspec.matches(path))
        grep.search(concat(revision, ":"), path, repo.objects.read(version.id, Type::Blob));
      return version.is_folder() && pathspec.reaches_into(path);
    });
  }
  return grep.found ? 0 : 1;
}

}  // namespace fuelsh::git
