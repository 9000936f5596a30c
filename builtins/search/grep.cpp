#include "builtins/search/decompressor.h"
#include "builtins/search/grep_printer.h"
#include "builtins/search/pattern_list.h"
#include "builtins/support/utility.h"
#include "builtins/support/walk.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

enum class Directories : uint8_t { Read, Skip, Recurse };

// Globs that include or exclude names. The last that matches decides; with none, the opposite of the first.
class NameFilter {
 public:
  void add(std::string_view glob, bool include, bool utf8) {
    rules_.push_back({make<Pattern>(glob, PatternOptions{.utf8 = utf8}), include});
  }

  // An operand is matched whole, and also after each of its slashes.
  bool admits(std::string_view name) const {
    for (size_t index = rules_.size(); index-- > 0;) {
      size_t at = 0;
      do {
        charge(2 * price::kStep);
        if (rules_[index].glob->matches(name.substr(at))) return rules_[index].include;
        at = name.find('/', at) + 1;
      } while (at > 0);
    }
    return rules_.empty() || !rules_[0].include;
  }

 private:
  struct Rule {
    Ref<Pattern> glob;
    bool include;
  };
  Vector<Rule> rules_;
};

struct GrepOptions : GrepOutput, Selection {
  PatternList patterns;
  std::optional<RegexSyntax> syntax;
  std::optional<bool> with_names;
  std::optional<int64_t> lines_before;
  std::optional<int64_t> lines_after;
  std::optional<int64_t> lines_around;
  OptionValue label;
  NameFilter file_filter;
  NameFilter directory_filter;
  Directories directories = Directories::Read;
  bool follow_links = false;
  bool skip_devices = false;
  bool ignore_case = false;
  bool whole_word = false;
  bool whole_line = false;
  bool no_messages = false;
  bool version = false;
  std::string_view decompressor;
};

bool refuse(Process& process, std::string_view message) {
  process.fail("{}", message);
  return false;
}

template <RegexSyntax Syntax>
bool set_syntax(GrepOptions& options, Process& process, std::string_view /*argument*/) {
  if (options.syntax.value_or(Syntax) != Syntax) return refuse(process, "conflicting matchers specified");
  options.syntax = Syntax;
  return true;
}

template <std::optional<int64_t> GrepOptions::* Member>
bool set_context(GrepOptions& options, Process& process, std::string_view count) {
  options.*Member = parse_line_count(count);
  return options.*Member || refuse(process, formatted("{}: invalid context length argument", count));
}

bool set_most(GrepOptions& options, Process& process, std::string_view text) {
  const bool negative = text.starts_with('-');
  const std::optional<int64_t> count = parse_line_count(text.substr(negative ? 1 : 0));
  if (!count) return refuse(process, "invalid max count");
  options.most = negative && *count > 0 ? Selection::kAll : *count;
  return true;
}

bool add_pattern(GrepOptions& options, Process& /*process*/, std::string_view text) {
  options.patterns.add_lines(text);
  return true;
}

bool add_pattern_file(GrepOptions& options, Process& process, std::string_view path) {
  return options.patterns.add_file(process, path);
}

template <bool Include>
bool add_glob(GrepOptions& options, Process& process, std::string_view glob) {
  options.file_filter.add(glob, Include, process.utf8());
  return true;
}

bool exclude_from(GrepOptions& options, Process& process, std::string_view path) {
  PatternList globs;
  if (!globs.add_file(process, path)) return false;
  for (const std::string_view glob : globs.patterns()) add_glob<false>(options, process, trim_space(glob));
  return true;
}

bool exclude_directory(GrepOptions& options, Process& process, std::string_view glob) {
  while (glob.size() > 1 && glob.ends_with('/')) glob.remove_suffix(1);
  options.directory_filter.add(glob, false, process.utf8());
  return true;
}

bool set_binary(GrepOptions& options, Process& process, std::string_view type) {
  if (type == "binary") options.binary = GrepOutput::Binary::Report;
  else if (type == "text") options.binary = GrepOutput::Binary::AsText;
  else if (type == "without-match") options.binary = GrepOutput::Binary::Skip;
  else return refuse(process, "unknown binary-files type");
  return true;
}

bool set_directories(GrepOptions& options, Process& process, std::string_view action) {
  if (action == "read") options.directories = Directories::Read;
  else if (action == "skip") options.directories = Directories::Skip;
  else if (action == "recurse") options.directories = Directories::Recurse;
  else return refuse(process, formatted("invalid argument '{}' for '--directories'", action));
  return true;
}

bool set_devices(GrepOptions& options, Process& process, std::string_view action) {
  options.skip_devices = action == "skip";
  return options.skip_devices || action == "read" || refuse(process, "unknown devices method");
}

bool recurse_through_links(GrepOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.directories = Directories::Recurse;
  options.follow_links = true;
  return true;
}

bool set_colour(GrepOptions& options, Process& process, std::string_view when) {
  options.colour = when == "always" || when == "yes" || when == "force";
  if (options.colour || when == "never" || when == "no" || when == "none") return true;
  const Stream* out = process.out().stream();
  options.colour = out != nullptr && out->is_terminal();
  return when.empty() || when == "auto" || when == "tty" || when == "if-tty" ||
         refuse(process, formatted("invalid argument '{}' for '--color'", when));
}

bool drop_separator(GrepOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.group_separator.reset();
  return true;
}

using G = GrepOptions;
constexpr Option<GrepOptions> kGrepOptions[] = {
    {'q', "quiet", &G::quiet, "write nothing, and stop at the first selected line"},
    {'E', "extended-regexp", set_syntax<RegexSyntax::Extended>, "read patterns in POSIX's extended syntax"},
    {'F', "fixed-strings", set_syntax<RegexSyntax::Literal>, "read patterns as plain text"},
    {'G', "basic-regexp", set_syntax<RegexSyntax::Basic>, "read patterns in POSIX's basic syntax (the default)"},
    {'P', "perl-regexp", set_syntax<RegexSyntax::Perl>, "read the pattern in Perl's syntax"},
    {'v', "invert-match", &G::invert, "select the lines that match no pattern"},
    {'c', "count", &G::count, "write how many lines each file has selected"},
    {'o', "only-matching", &G::only_matching, "write each match alone on a line"},
    {'n', "line-number", &G::numbered, "put each line's number before it"},
    {'i', "ignore-case", &G::ignore_case, "let letters match in either case"},
    {'y', "", &G::ignore_case, "as -i"},
    {0, "no-ignore-case", set_to<&G::ignore_case, false>, "undo -i"},
    {'e', "regexp", add_pattern, "PATTERNS", "add patterns, one a line"},
    {'f', "file", add_pattern_file, "FILE", "add the patterns in FILE"},
    {'w', "word-regexp", &G::whole_word, "accept only matches with no word character beside them"},
    {'x', "line-regexp", &G::whole_line, "accept only matches of a whole line"},
    {'z', "null-data", set_to<&G::delimiter, '\0'>, "lines end with NUL"},
    {'s', "no-messages", &G::no_messages, "say nothing of files that cannot be read"},
    {'m', "max-count", set_most, "N", "leave each file after N selected lines"},
    {'b', "byte-offset", &G::byte_offsets, "put each line's or match's offset before it"},
    {0, "line-buffered", &G::line_buffered, "pass each line on at once"},
    {'H', "with-filename", set_to<&G::with_names, true>, "put the file's name before each line"},
    {'h', "no-filename", set_to<&G::with_names, false>, "leave file names out"},
    {0, "label", &G::label, "NAME", "call stdin NAME"},
    {0, "silent", &G::quiet, "as -q"},
    {0, "binary-files", set_binary, "TYPE", "treat binary files as: binary, text or without-match"},
    {'a', "text", set_to<&G::binary, GrepOutput::Binary::AsText>, "treat binary files as text"},
    {'I', "", set_to<&G::binary, GrepOutput::Binary::Skip>, "let binary files match nothing"},
    {'d', "directories", set_directories, "ACTION", "read, skip or recurse into directories"},
    {'D', "devices", set_devices, "ACTION", "read or skip devices and FIFOs"},
    {'r', "recursive", set_to<&G::directories, Directories::Recurse>, "search all that lies below directories"},
    {'R', "dereference-recursive", recurse_through_links, "as -r, and through symbolic links"},
    {0, "include", add_glob<true>, "GLOB", "search the files whose names match"},
    {0, "exclude", add_glob<false>, "GLOB", "pass over the files whose names match"},
    {0, "exclude-from", exclude_from, "FILE", "--exclude each line of FILE"},
    {0, "exclude-dir", exclude_directory, "GLOB", "pass over the directories whose names match"},
    {'l', "files-with-matches", set_to<&G::listing, GrepOutput::Listing::Matching>,
     "name the files with a selected line"},
    {'L', "files-without-match", set_to<&G::listing, GrepOutput::Listing::Others>, "name the files with none"},
    {'T', "initial-tab", &G::align, "line the text up on a tab stop"},
    {'Z', "null", &G::nul_after_name, "end file names with NUL"},
    {'A', "after-context", set_context<&G::lines_after>, "N", "also write N lines after each selected one"},
    {'B', "before-context", set_context<&G::lines_before>, "N", "also write N lines before each selected one"},
    {'C', "context", set_context<&G::lines_around>, "N", "also write N lines on both sides"},
    {'#', "", set_context<&G::lines_around>, "as -C NUMBER"},
    {0, "group-separator", &G::group_separator, "TEXT", "write TEXT, not --, between groups of context"},
    {0, "no-group-separator", drop_separator, "write nothing between them"},
    {0, "color", set_colour, "[WHEN]", "highlight: always, never or auto; GREP_COLORS has the palette"},
    {0, "colour", set_colour, "[WHEN]", "as --color"},
    {'U', "binary", kNoEffect},
    {'u', "unix-byte-offsets", kNoEffect},
    {'V', "", &G::version, "show the version"},
};

class Grep {
 public:
  Grep(Process& process, const GrepOptions& options, const Regex& regex, bool several)
      : process_(process), options_(options), printer_(process, regex, options, options), several_(several) {}

  bool done() const { return found_ && options_.quiet; }
  Status status() const { return done() ? 0 : troubled_ ? 2 : Status{!found_}; }

  void search_operand(std::string_view path) {
    if (path == "-") return search_file(path, options_.label.value_or("(standard input)"), several_);
    const Result<Stat> stat = process_.files.stat(path);
    const bool directory = stat && stat->is_directory();
    if (stat && !(directory ? options_.directory_filter : options_.file_filter).admits(path)) return;
    if (directory && options_.directories == Directories::Recurse) return search_tree(path, false);
    if (directory ? options_.directories == Directories::Skip : stat && !stat->is_regular() && options_.skip_devices)
      return;
    search_file(path, path, several_);
  }

  void search_tree(std::string_view root, bool implied) {
    TreeWalk walk(process_.files, root, options_.follow_links ? FollowLinks::Always : FollowLinks::Operands);
    while (!done() && walk.next()) {
      const std::string_view name = implied ? walk.relative_path() : walk.path();
      if (walk.visit() == Visit::Error && walk.error() == Errno::LinkLoop) {
        if (!options_.no_messages) process_.warn("{}: warning: recursive directory loop", name);
      } else if (walk.visit() == Visit::Error) {
        complain(name, describe(walk.error()));
      } else if (walk.visit() == Visit::Enter) {
        if (walk.depth() > 0 && !options_.directory_filter.admits(walk.name())) walk.skip();
      } else if (walk.visit() == Visit::File && options_.file_filter.admits(walk.name())) {
        if (walk.stat().is_regular() || (options_.follow_links && walk.stat().is_symlink()))
          search_file(walk.path(), name, true);
      }
    }
  }

 private:
  void complain(std::string_view name, std::string_view why) {
    troubled_ = true;
    if (!options_.no_messages) process_.warn("{}: {}", name, why);
  }

  bool would_read_own_output(const Reader& input) {
    const Stream* output = process_.out().stream();
    if (!options_.shows_lines() || options_.most <= 1 || input.stream() == nullptr || output == nullptr) return false;
    const Stat stat = output->stat();
    return stat.is_regular() && stat.inode != 0 && stat.inode == input.stream()->stat().inode;
  }

  void search_file(std::string_view path, std::string_view name, bool show_name) {
    show_name = options_.with_names.value_or(show_name);
    Result<Reader> input = process_.open_reader(path);
    if (!input) complain(name, describe(input.error()));
    // A directory can be opened, so -c and -L treat it as an empty file.
    if (input.error() == Errno::IsDirectory) input = Reader(stream_of({}));
    if (!input) return;
    if (would_read_own_output(*input)) return complain(name, "input file is also the output");
    const auto search = [&](Reader& text) { found_ |= printer_.search(text, name, show_name); };
    if (options_.decompressor.empty()) search(*input);
    else if (!read_decompressed(process_, options_.decompressor, *input, search)) troubled_ = true;
    if (failed(input->error())) complain(name, describe(input->error()));
  }

  Process& process_;
  const GrepOptions& options_;
  GrepPrinter printer_;
  const bool several_;
  bool found_ = false;
  bool troubled_ = false;
};

CompiledRegex compile_patterns(Process& process, const GrepOptions& options) {
  const RegexOptions syntax{.syntax = options.syntax.value_or(RegexSyntax::Basic),
                            .ignore_case = options.ignore_case,
                            .utf8 = options.utf8,
                            .by_line = options.delimiter == '\n',
                            .whole_word = options.whole_word,
                            .whole_line = options.whole_line,
                            .lenient = true,
                            .unicode_classes = false,
                            .anchors_at_ends = options.syntax == RegexSyntax::Perl};
  const Operands patterns = options.patterns.patterns();
  if (patterns.size() == 1) return compile_regex(process.kernel(), patterns[0], syntax);
  if (patterns.size() > 1 && syntax.syntax == RegexSyntax::Perl)
    return {nullptr, "the -P option only supports a single pattern"};
  return compile_any_of(process.kernel(), patterns, syntax);
}

void settle_context(GrepOptions& options) {
  if (!options.lines_before && !options.lines_after && !options.lines_around) options.group_separator.reset();
  if (!options.shows_lines()) return;
  options.before = options.lines_before.value_or(options.lines_around.value_or(0));
  options.after = options.lines_after.value_or(options.lines_around.value_or(0));
}

Status run_grep(Process& process, GrepOptions& options, Operands operands) {
  if (options.version) {
    print_version(*process.kernel().registry.find_utility("grep"), process.out());
    return 0;
  }
  if (!options.patterns.given()) {
    if (operands.empty()) {
      process.write_error("Usage: grep [OPTION]... PATTERNS [FILE]...\nTry 'grep --help' for more information.\n");
      return 2;
    }
    options.patterns.add_lines(operands[0]);
    operands = operands.subspan(1);
  }
  const Operands patterns = options.patterns.patterns();
  const bool matches_all =
      !options.whole_word && !options.whole_line && std::ranges::all_of(patterns, &std::string_view::empty);
  const bool hopeless = options.most == 0 || (patterns.empty() ? !options.invert : options.invert && matches_all);
  if (hopeless && options.listing != GrepOutput::Listing::Others) return 1;
  options.utf8 = process.utf8();
  settle_context(options);
  const CompiledRegex compiled = compile_patterns(process, options);
  if (!compiled.regex) return compiled.lacking ? process.lack(compiled.error) : process.fail("{}", compiled.error);

  Grep grep(process, options, *compiled.regex, operands.size() > 1);
  if (operands.empty() && options.directories == Directories::Recurse) grep.search_tree(".", true);
  else if (operands.empty()) grep.search_operand("-");
  for (size_t index = 0; index < operands.size() && !grep.done(); ++index) grep.search_operand(operands[index]);
  return grep.status();
}

template <RegexSyntax Syntax>
Status run_with_syntax(Process& process, GrepOptions& options, Operands operands) {
  process.name = "grep";
  return set_syntax<Syntax>(options, process, {}) ? run_grep(process, options, operands) : process.status();
}

template <auto Search>
Status run_decompressing(Process& process, GrepOptions& options, Operands operands) {
  if (options.directories == Directories::Recurse) return process.fail("-r: option not supported");
  options.decompressor = process.name.starts_with("bz") ? "bzip2" : process.name.starts_with("xz") ? "xz" : "gzip";
  return Search(process, options, operands);
}

template <auto Run>
constexpr Utility grep_utility(std::string_view name, std::string_view summary) {
  return utility<Run, kGrepOptions>(name, "PATTERNS [FILE]...", summary,
                                    {.compatible = "GNU grep 3.8", .usage_status = 2});
}

}  // namespace

extern constexpr Utility kGrep = grep_utility<run_grep>("grep", "write the lines that match patterns");
extern constexpr Utility kEgrep = grep_utility<run_with_syntax<RegexSyntax::Extended>>("egrep", "grep -E");
extern constexpr Utility kFgrep = grep_utility<run_with_syntax<RegexSyntax::Literal>>("fgrep", "grep -F");
extern constexpr Utility kZgrep =
    grep_utility<run_decompressing<run_grep>>("zgrep", "grep files that may be compressed with gzip");
extern constexpr Utility kZegrep =
    grep_utility<run_decompressing<run_with_syntax<RegexSyntax::Extended>>>("zegrep", "zgrep -E");
extern constexpr Utility kZfgrep =
    grep_utility<run_decompressing<run_with_syntax<RegexSyntax::Literal>>>("zfgrep", "zgrep -F");
extern constexpr Utility kBzgrep =
    grep_utility<run_decompressing<run_grep>>("bzgrep", "grep files that may be compressed with bzip2");
extern constexpr Utility kXzgrep =
    grep_utility<run_decompressing<run_grep>>("xzgrep", "grep files that may be compressed with xz");

}  // namespace fuelsh
