#include "builtins/git/history/blame.h"

#include "builtins/git/commands/subcommands.h"
#include "builtins/git/diff/headings.h"
#include "builtins/git/history/revisions.h"
#include "builtins/git/store/trees.h"
#include "builtins/git/work/pathspec.h"
#include "builtins/git/work/worktree.h"

namespace fuelsh::git {
namespace {

// The first line from `from` on that has a match.
Line line_matching(Repository& repo, const Lines& lines, Line from, View pattern, const Headings* headings) {
  const Ref<Regex> regex =
      compile_regex(repo.process.kernel(), pattern, {.syntax = RegexSyntax::Basic, .multiline = true}).regex;
  for (Line line = from; regex && line < std::ssize(lines); ++line) {
    const View text = lines[static_cast<size_t>(line)];
    if (regex->matches(text) && (headings == nullptr || headings->heading_in(text))) return line;
  }
  die("-L parameter '{}' starting at line {}: {} match", pattern, from + 1, headings != nullptr ? "no" : "No");
}

// The value of -L. A search starts at `from`.
Range blame_range(Repository& repo, View path, const Lines& lines, View text, Line from) {
  const Line size = std::ssize(lines);
  if (take_prefix(text, "^")) from = 0;
  if (take_prefix(text, ":")) {
    const Headings headings(repo, repo.attributes.of(path).diff);
    const Line begin = line_matching(repo, lines, from, text, &headings);
    Line end = begin + 1;
    while (end < size && !headings.heading_in(lines[static_cast<size_t>(end)])) ++end;
    return {begin, end};
  }
  if (text.starts_with('0')) die("-L invalid line number: 0");
  Line first = take_prefix(text, "/") ? line_matching(repo, lines, from, take_until(text, '/'), nullptr) + 1
                                      : std::max<Line>(take_number(text), 1);
  take_prefix(text, ",");
  Line last = text.empty()             ? std::max(size, first)
              : take_prefix(text, "/") ? line_matching(repo, lines, first, take_until(text, '/'), nullptr) + 1
              : take_prefix(text, "+") ? first + take_number(text) - 1
              : take_prefix(text, "-") ? first - take_number(text) + 1
                                       : take_number(text);
  if (!text.empty()) leave(kUsageStatus, "usage: git blame -L START,END FILE\n");
  if (last < first) std::swap(first, last);
  if (first > size) die("file {} has only {} line{}", path, size, plural(lines.size()));
  return {std::max<Line>(first - 1, 0), std::min(last, size)};
}

class BlamePrinter {
 public:
  BlamePrinter(Repository& repo, const Options& options, View path, const Lines& lines,
               const Vector<BlamedLine>& blamed)
      : repo_(repo), options_(options), path_(path), lines_(lines), blamed_(blamed) {}

  void print_columns() {
    const bool by_email = options_["show-email"];
    const auto who = [&](const Origin& origin) {
      return by_email ? concat("<", person(origin, "author").email, ">") : String(person(origin, "author").name);
    };
    bool paths = options_["show-name"];
    size_t widths[4] = {};  // of the path, the first number, the author and the last number
    size_t digits = 0;
    const Origin* last = nullptr;
    for (size_t at = 0; at < blamed_.size(); ++at) {
      const Origin* origin = blamed_[at].origin;
      if (origin == nullptr) continue;
      widths[1] = std::max(widths[1], Decimal(blamed_[at].line + 1).view().size());
      widths[3] = Decimal(static_cast<int64_t>(at) + 1).view().size();
      if (std::exchange(last, origin) == origin) continue;
      paths |= origin->path != path_;
      widths[0] = std::max(widths[0], origin->path.size());
      widths[2] = std::max(widths[2], text_width(who(*origin)));
      digits = std::max(
          digits, repo_.abbreviated(commit_id(*origin), static_cast<size_t>(options_.number("abbrev", 0))).size() + 1);
    }
    digits = options_["l"] ? Id::kHexSize : std::min(digits, Id::kHexSize);
    const View style = options_["t"] ? "raw" : options_.value("date", repo_.config.text("blame.date", "iso"));
    const size_t date_width = style == "relative"                      ? 22
                              : style.starts_with("rfc")               ? 31
                              : style == "default" || style == "local" ? 30
                                                                       : 0;
    const bool numbers = options_["show-number"];
    const bool bare = options_["s"];
    for (size_t at = 0; at < blamed_.size(); ++at) {
      const Origin* origin = blamed_[at].origin;
      if (origin == nullptr) continue;
      repo_.out.write(origin->boundary && options_["b"]
                          ? String(digits, ' ')
                          : concat(origin->boundary ? "^" : "", commit_id(*origin).hex()).substr(0, digits));
      if (paths) repo_.print(" {:{}}", origin->path, widths[0]);
      if (numbers) repo_.print(" {:{}}", blamed_[at].line + 1, widths[1]);
      if (const String name = bare ? "" : who(*origin); !bare)
        repo_.print(" ({}{:{}} {:{}}", name, "", widths[2] - text_width(name),
                    show_date(repo_.process, person(*origin, "author").when, style), date_width);
      repo_.print(" {:{}}) {}\n", at + 1, widths[3], first_line(lines_[at]));
    }
  }

  void print_porcelain(bool repeats) {
    StringMap<bool> described;
    for (size_t at = 0, group_end = 0; at < blamed_.size(); ++at) {
      const Origin* origin = blamed_[at].origin;
      if (origin == nullptr) continue;
      repo_.print("{} {} {}", commit_id(*origin).hex(), blamed_[at].line + 1, at + 1);
      if (at >= group_end) {
        for (group_end = at + 1; group_end < blamed_.size() && blamed_[group_end].origin == origin &&
                                 blamed_[group_end].line == blamed_[group_end - 1].line + 1;)
          ++group_end;
        repo_.print(" {}", group_end - at);
      }
      repo_.out.put('\n');
      if (!std::exchange(described[commit_id(*origin).raw()], true) || repeats) describe(*origin);
      repo_.print("\t{}\n", first_line(lines_[at]));
    }
  }

 private:
  static Id commit_id(const Origin& origin) { return origin.commit != nullptr ? origin.commit->id : Id(); }

  Person person(const Origin& origin, View role) {
    if (origin.commit == nullptr) return {"Not Committed Yet", "not.committed.yet", now_};
    return repo_.mailmap().of(Person::parse(field_of(origin.commit->text, role)));
  }

  void describe(const Origin& origin) {
    for (const View role : {"author", "committer"}) {
      const Person who = person(origin, role);
      repo_.print("{0} {1}\n{0}-mail <{2}>\n{0}-time {3}\n{0}-tz {4:+05}\n", role, who.name, who.email,
                  who.when.seconds, who.when.zone);
    }
    repo_.print("summary {}\n", origin.commit != nullptr ? String(first_line(origin.commit->message()))
                                                         : formatted("Version of {0} from {0}", path_));
    if (origin.boundary) repo_.print("boundary\n");
    if (origin.previous != nullptr)
      repo_.print("previous {} {}\n", commit_id(*origin.previous).hex(), repo_.quoted(origin.previous->path));
    repo_.print("filename {}\n", repo_.quoted(origin.path));
  }

  Repository& repo_;
  const Options& options_;
  View path_;
  const Lines& lines_;
  const Vector<BlamedLine>& blamed_;
  When now_ = current_time(repo_.process);
};

}  // namespace

Status run_blame(Repository& repo, Operands words) {
  const Options options("blame", words,
                        {"L= l s t b w e|show-email f|show-name n|show-number p|porcelain line-porcelain root date= "
                         "abbrev? first-parent minimal progress"});
  if (options.operands.empty()) options.usage("[OPTION]... [REVISION] [--] FILE");
  if (repo.config.find("blame.ignorerevsfile") != nullptr) refuse("the setting blame.ignoreRevsFile");
  Vector<View> operands = options.operands;
  if (operands.size() == 2 && options.before_dashes().size() != 1 && object_named(repo, operands[1]))
    std::swap(operands[0], operands[1]);
  const String path = path_from_top(repo, operands.back());
  BlameRules rules{.first_parent = options["first-parent"], .root_is_boundary = !options["root"]};
  if (options["w"]) rules.lines.blanks = Blanks::All;
  if (options["minimal"]) rules.lines.algorithm = Algorithm::Minimal;
  Vector<Tip> tips;
  for (const View word : Operands(operands).first(operands.size() - 1)) {
    if (!add_tips(repo, word, tips)) die("bad revision '{}'", word);
  }
  Origin start{nullptr, path};
  View start_name = "HEAD";
  for (const Tip& tip : tips) {
    const Id id = peel(repo.objects, tip.id, Type::Commit);
    if (!id) die("Non commit {}?", tip.name);
    if (tip.excluded) rules.limits.push_back(id);
    else start.commit = repo.commits.get(id);
    if (!tip.excluded) start_name = tip.name;
  }
  if (start.commit == nullptr && !repo.head()) die("no such ref: HEAD");
  if (start.commit == nullptr && repo.top.empty()) start.commit = repo.commits.get(repo.head());
  const Version version =
      find_in_tree(repo.objects, start.commit != nullptr ? start.commit->tree : repo.head_tree(), path);
  const bool committed = version && version.type() == Type::Blob;
  if (start.commit != nullptr && !committed) die("no such path {} in {}", path, start_name);
  if (!committed && repo.index().at(path).empty()) die("no such path '{}' in HEAD", path);
  if (start.commit == nullptr && !exists(repo.files, path)) die("Cannot lstat '{}': No such file or directory", path);
  const Bytes text = start.commit != nullptr ? repo.objects.read(version.id, Type::Blob) : read_as_blob(repo, path);
  start.blob = start.commit != nullptr ? version.id : id_of(Type::Blob, text);
  const Lines lines = split_lines(text);
  Vector<uint8_t> wanted(lines.size(), options["L"] ? 0 : 1);
  Range range;
  for (const View value : options.values("L")) {
    range = blame_range(repo, path, lines, value, range.end);
    charge(range.size() * price::kStep);
    std::fill(wanted.begin() + static_cast<ptrdiff_t>(range.begin), wanted.begin() + static_cast<ptrdiff_t>(range.end),
              1);
  }
  Arena arena;
  const Vector<BlamedLine> blamed = blame_lines(repo, arena, start, text, wanted, rules);
  BlamePrinter printer(repo, options, path, lines, blamed);
  if (options.any("porcelain line-porcelain")) printer.print_porcelain(options["line-porcelain"]);
  else printer.print_columns();
  return 0;
}

}  // namespace fuelsh::git
