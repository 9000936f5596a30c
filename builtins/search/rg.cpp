#include <algorithm>

#include "builtins/search/decompressor.h"
#include "builtins/search/rg_files.h"
#include "builtins/search/rg_printer.h"
#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

using R = RgOptions;

bool invalid(Process& process, std::string_view what, std::string_view argument) {
  process.fail("invalid {}: '{}'", what, argument);
  return false;
}

template <auto... Members>
bool set_count(R& options, Process& process, std::string_view text) {
  const std::optional<int64_t> count = parse_line_count(text);
  ((options.*Members = count.value_or(0)), ...);
  return count || invalid(process, "number", text);
}

bool set_largest_file(R& options, Process& process, std::string_view text) {
  const size_t power = text.empty() ? 0 : std::string_view("KMG").find(text.back()) + 1;
  if (!set_count<&R::largest_file>(options, process, text.substr(0, text.size() - size_t{power > 0}))) return false;
  options.largest_file = std::min<int64_t>(options.largest_file, INT64_MAX >> (10 * power)) << (10 * power);
  return true;
}

bool add_rg_pattern(R& options, Process& /*process*/, std::string_view text) {
  options.patterns.add(text);
  return true;
}

bool read_patterns(R& options, Process& process, std::string_view path) {
  return options.patterns.add_file(process, path);
}

template <Vector<R::Choice> R::* Member, bool Flag>
bool choose(R& options, Process& /*process*/, std::string_view text) {
  (options.*Member).push_back({text, Flag});
  return true;
}

template <bool Reverse>
bool set_order(R& options, Process& process, std::string_view key) {
  options.reverse = Reverse && key != "none";
  if (key == "modified") options.order = R::Order::Modified;
  else if (key == "accessed") options.order = R::Order::Accessed;
  else if (key == "path" || key == "none") options.order = R::Order::Path;
  else if (key == "created") return process.lack("--sort created") == 0;
  else return invalid(process, "sort key", key);
  return true;
}

bool set_rg_colour(R& options, Process& process, std::string_view when) {
  options.colour = when == "always" || when == "ansi";
  return options.colour || when == "never" || when == "auto" || invalid(process, "choice for --color", when);
}

bool set_engine(R& options, Process& process, std::string_view engine) {
  options.pcre2 = engine != "default";
  return !options.pcre2 || engine == "pcre2" || engine == "auto" || invalid(process, "engine", engine);
}

bool set_pretty(R& options, Process& /*process*/, std::string_view /*argument*/) {
  options.with_numbers = options.colour = options.heading = true;
  return true;
}

bool unrestrict(R& options, Process& /*process*/, std::string_view /*argument*/) {
  const int level = ++options.unrestricted;
  (level == 1 ? options.no_ignore : level == 2 ? options.hidden : options.binary) = true;
  return true;
}

bool drop_context_separator(R& options, Process& /*process*/, std::string_view /*argument*/) {
  options.context_separator = std::nullopt;
  return true;
}

constexpr Option<R> kRgOptions[] = {
    {'e', "regexp", add_rg_pattern, "PATTERN", "add a pattern"},
    {'f', "file", read_patterns, "FILE", "add the patterns in FILE"},
    {'F', "fixed-strings", &R::fixed, "read patterns as plain text"},
    {'i', "ignore-case", set_to<&R::letter_case, R::Case::Insensitive>, "let letters match in either case"},
    {'s', "case-sensitive", set_to<&R::letter_case, R::Case::Sensitive>, "undo -i and -S"},
    {'S', "smart-case", set_to<&R::letter_case, R::Case::Smart>, "as -i, unless a pattern has a capital"},
    {'w', "word-regexp", &R::whole_word, "accept only matches with no word character beside them"},
    {'x', "line-regexp", &R::whole_line, "accept only matches of a whole line"},
    {'v', "invert-match", &R::invert, "select the lines that match no pattern"},
    {'m', "max-count", set_count<&R::most>, "N", "leave each file after N selected lines"},
    {'U', "multiline", &R::whole_input, "let matches run across lines"},
    {0, "multiline-dotall", &R::dot_all, "with -U, let . match a newline"},
    {0, "crlf", &R::crlf, "lines may end with a carriage return, before which $ matches"},
    {'P', "pcre2", &R::pcre2, "allow look-around and back-references"},
    {0, "engine", set_engine, "NAME", "default, or pcre2 or auto for -P"},
    {0, "auto-hybrid-regex", &R::pcre2, "as -P"},
    {0, "no-unicode", set_to<&R::unicode, false>, "match bytes, not characters"},
    {0, "null-data", set_to<&R::delimiter, '\0'>, "lines end with NUL"},
    {'a', "text", &R::as_text, "treat binary files as text"},
    {0, "binary", &R::binary, "say which binary files match"},
    {'z', "search-zip", &R::decompress, "look inside .gz, .bz2 and .xz files"},
    {'g', "glob", choose<&R::globs, false>, "GLOB", "search only the paths that match; with !, all but those"},
    {0, "iglob", choose<&R::globs, true>, "GLOB", "as -g, in either case"},
    {0, "glob-case-insensitive", &R::globs_ignore_case, "treat each -g as --iglob"},
    {'t', "type", choose<&R::types, true>, "TYPE", "search only files of TYPE"},
    {'T', "type-not", choose<&R::types, false>, "TYPE", "pass over files of TYPE"},
    {0, "type-add", &R::added_types, "TYPE:GLOB", "define or widen a type"},
    {0, "type-clear", &R::cleared_types, "TYPE", "forget a built-in type"},
    {0, "type-list", &R::list_types, "list the types"},
    {'.', "hidden", &R::hidden, "search names that start with a dot"},
    {0, "no-hidden", set_to<&R::hidden, false>, "undo --hidden"},
    {'L', "follow", &R::follow, "go through symbolic links"},
    {'u', "unrestricted", unrestrict, "--no-ignore; twice adds --hidden, three times --binary"},
    {0, "no-ignore", &R::no_ignore, "read no .gitignore, .ignore or .rgignore"},
    {0, "no-ignore-dot", &R::no_ignore_dot, "read no .ignore or .rgignore"},
    {0, "no-ignore-vcs", &R::no_ignore_vcs, "read none of git's ignore files"},
    {0, "no-ignore-exclude", &R::no_ignore_exclude, "leave .git/info/exclude unread"},
    {0, "no-ignore-parent", &R::no_ignore_parent, "read no ignore file above the starting point"},
    {0, "no-ignore-files", &R::no_ignore_files, "undo --ignore-file"},
    {0, "no-require-git", &R::no_require_git, "heed .gitignore outside a repository too"},
    {0, "ignore-file", &R::ignore_files, "FILE", "also heed the rules in FILE"},
    {0, "ignore-file-case-insensitive", &R::ignore_files_ignore_case, "let ignore rules match in either case"},
    {'d', "max-depth", set_count<&R::deepest>, "N", "go at most N levels down"},
    {0, "maxdepth", set_count<&R::deepest>, "N", "as --max-depth"},
    {0, "max-filesize", set_largest_file, "SIZE", "pass over larger files; SIZE may end in K, M or G"},
    {0, "sort", set_order<false>, "KEY", "order files by path, modified or accessed"},
    {0, "sortr", set_order<true>, "KEY", "the same, backwards"},
    {0, "files", &R::list_files, "name the files that would be searched"},
    {'l', "files-with-matches", set_to<&R::mode, R::Mode::FilesWith>, "name the files with a selected line"},
    {0, "files-without-match", set_to<&R::mode, R::Mode::FilesWithout>, "name the files with none"},
    {'c', "count", set_to<&R::mode, R::Mode::Count>, "write how many lines each file has selected"},
    {0, "count-matches", set_to<&R::mode, R::Mode::CountMatches>, "write how many matches each file has"},
    {0, "include-zero", &R::include_zero, "write counts of 0 too"},
    {'q', "quiet", &R::quiet, "write nothing, and stop at the first selected line"},
    {0, "json", &R::json, "describe each match and file in a line of JSON"},
    {'o', "only-matching", &R::only_matching, "write each match alone on a line"},
    {'r', "replace", &R::replacement, "TEXT", "write TEXT for each match; $1 and $name are groups"},
    {'n', "line-number", set_to<&R::with_numbers, true>, "put each line's number before it"},
    {'N', "no-line-number", set_to<&R::with_numbers, false>, "leave line numbers out"},
    {'H', "with-filename", set_to<&R::with_names, true>, "put the file's name before each line"},
    {'I', "no-filename", set_to<&R::with_names, false>, "leave file names out"},
    {0, "heading", &R::heading, "name each file once, above its lines"},
    {0, "no-heading", set_to<&R::heading, false>, "undo --heading"},
    {0, "column", &R::columns, "add the column of the first match"},
    {'b', "byte-offset", &R::byte_offsets, "add each line's or match's offset"},
    {0, "vimgrep", &R::vimgrep, "write a line, with name, number and column, for each match"},
    {'A', "after-context", set_count<&R::after>, "N", "also write N lines after each selected one"},
    {'B', "before-context", set_count<&R::before>, "N", "also write N lines before each selected one"},
    {'C', "context", set_count<&R::before, &R::after>, "N", "also write N lines on both sides"},
    {0, "passthru", &R::passthru, "write the other lines too"},
    {0, "passthrough", &R::passthru, "as --passthru"},
    {0, "context-separator", &R::context_separator, "TEXT", "write TEXT, not --, between groups of context"},
    {0, "no-context-separator", drop_context_separator, "write nothing between them"},
    {0, "field-match-separator", &R::match_field_separator, "TEXT",
     "write TEXT, not :, after a selected line's fields"},
    {0, "field-context-separator", &R::context_field_separator, "TEXT", "write TEXT, not -, after those of context"},
    {'M', "max-columns", set_count<&R::widest>, "N", "write a note in place of a line longer than N bytes"},
    {0, "stats", &R::stats, "end with counts of what was searched and found"},
    {0, "trim", &R::trim, "drop the white space that a line starts with"},
    {'0', "null", &R::nul_after_name, "end file names with NUL"},
    {0, "color", set_rg_colour, "WHEN", "highlight: always, never or auto"},
    {'p', "pretty", set_pretty, "--color always, --heading and -n together"},
    {0, "line-buffered", &R::line_buffered, "pass each line on at once"},
    {0, "no-messages", &R::no_messages, "say nothing of files that cannot be read"},
    {'h', "", &R::help, "show this text"},
    {'V', "", &R::version, "show the version"},
    {'j', "threads", kNoEffect, "N"},
    {0, "sort-files", kNoEffect},
    {0, "block-buffered", kNoEffect},
    {0, "mmap", kNoEffect},
    {0, "no-mmap", kNoEffect},
    {0, "no-config", kNoEffect},
    {0, "no-ignore-global", kNoEffect},
    {0, "no-ignore-messages", kNoEffect},
    {0, "one-file-system", kNoEffect},
    {0, "dfa-size-limit", kNoEffect, "SIZE"},
    {0, "regex-size-limit", kNoEffect, "SIZE"},
    {0, "colors", kLacking, "SPEC"},
    {0, "debug", kLacking},
    {'E', "encoding", kLacking, "NAME"},
    {0, "max-columns-preview", kLacking},
    {0, "no-pcre2-unicode", kLacking},
    {0, "path-separator", kLacking, "CHARACTER"},
    {0, "pcre2-version", kLacking},
    {0, "pre", kLacking, "COMMAND"},
    {0, "pre-glob", kLacking, "GLOB"},
};

// For -U: its "line" is all the lines that a chain of matches touches.
class AcrossLines final : public Regex {
 public:
  explicit AcrossLines(Ref<Regex> inner) : inner_(std::move(inner)) {}

  size_t group_count() const override { return inner_->group_count(); }
  std::string_view group_name(size_t group) const override { return inner_->group_name(group); }
  bool search(std::string_view text, size_t from, std::span<RegexSpan> groups) const override {
    return inner_->search(text, from, groups);
  }

  RegexSpan find_line(std::string_view lines, size_t from) const override {
    RegexSpan span;
    RegexSpan match[1];
    while (search(lines, from, match) && match[0].begin < lines.size() && match[0].begin <= span.end) {
      const auto [begin, end] = match[0];
      if (!span.matched()) span.begin = begin == 0 ? 0 : lines.rfind('\n', begin - 1) + 1;
      span.end = std::min(lines.find('\n', end > begin ? end - 1 : begin), lines.size());
      charge_bytes(span.end - span.begin, price::kScan);
      from = end > begin ? end : span.end + 1;
    }
    return span;
  }

 private:
  Ref<Regex> inner_;
};

bool has_capital(std::string_view pattern) {
  charge_bytes(pattern.size(), price::kHeavy);
  for (bool escaped = false; !pattern.empty();) {
    const Character character = decode_utf8(pattern);
    if (!escaped && in_class(character.code, CharClass::Upper)) return true;
    escaped = !escaped && character.code == '\\';
    pattern.remove_prefix(character.length);
  }
  return false;
}

// What ripgrep's own syntax refuses, though Perl's has it.
std::string_view objection_to(std::string_view pattern, const R& options) {
  charge_bytes(pattern.size(), price::kHeavy);
  bool in_class = false;
  for (size_t at = 0; at < pattern.size() && !options.fixed && !options.pcre2; ++at) {
    const std::string_view rest = pattern.substr(at);
    if (rest[0] == '[' || rest[0] == ']') in_class = rest[0] == '[';
    if (in_class && (rest.starts_with("&&") || rest.starts_with("~~")))
      return "operations on classes are not supported";
    const bool looks =
        rest.starts_with("(?=") || rest.starts_with("(?!") || rest.starts_with("(?<=") || rest.starts_with("(?<!");
    if (looks && !in_class) return "look-around needs --pcre2";
    if (rest[0] != '\\' || ++at == pattern.size()) continue;
    if (is_digit(rest[1])) return "backreferences need --pcre2";
    if (contains("K<>", rest[1])) return "unrecognized escape sequence";
    if (rest[1] == 'n' && !in_class && !options.whole_input && options.delimiter == '\n')
      return "\\n needs --multiline";
  }
  return {};
}

CompiledRegex compile_rg_patterns(Process& process, const R& options) {
  const Operands patterns = options.patterns.patterns();
  for (const std::string_view pattern : patterns) {
    if (const std::string_view why = objection_to(pattern, options); !why.empty()) return {nullptr, String(why)};
  }
  const bool smart = options.letter_case == R::Case::Smart && std::ranges::none_of(patterns, has_capital);
  CompiledRegex compiled = compile_any_of(process.kernel(), patterns,
                                          {.syntax = options.fixed ? RegexSyntax::Literal : RegexSyntax::Perl,
                                           .ignore_case = smart || options.letter_case == R::Case::Insensitive,
                                           .utf8 = options.unicode,
                                           .multiline = true,
                                           .by_line = !options.whole_input && options.delimiter == '\n',
                                           .whole_word = options.whole_word,
                                           .whole_line = options.whole_line,
                                           .dot_all = options.dot_all,
                                           .crlf = options.crlf});
  if (compiled.regex && options.whole_input) compiled.regex = make<AcrossLines>(compiled.regex);
  return compiled;
}

void apply_implications(R& options) {
  options.columns |= options.vimgrep;
  options.stats &= !options.json && !options.list_files;
  options.heading &= !options.vimgrep;
  options.numbered = options.with_numbers.value_or(options.columns || options.json);
  if (options.json) options.replacement = std::nullopt;
  options.as_text |= options.delimiter == '\0';
  if (options.mode == R::Mode::Count && options.only_matching) options.mode = R::Mode::CountMatches;
  if (options.passthru) options.before = options.after = R::kAll;
  if (options.mode != R::Mode::Lines || options.quiet) options.before = options.after = 0;
}

// Input that is a device, such as a terminal, or that was never given, is not searched.
bool stdin_is_readable(Process& process) {
  const Stream* input = process.descriptors[0];
  return input != nullptr && !input->is_terminal() && input->stat().type != FileType::Device;
}

std::string_view decompressor_for(std::string_view path) {
  if (path.ends_with(".gz") || path.ends_with(".tgz")) return "gzip";
  if (path.ends_with(".bz2") || path.ends_with(".tbz2")) return "bzip2";
  return path.ends_with(".xz") || path.ends_with(".txz") ? "xz" : "";
}

Status search_files(Process& process, const R& options, RgFiles& files, const Regex& regex, Operands operands) {
  const Vector<FoundFile> chosen = files.find(operands);
  if (chosen.empty() && operands.empty() && !options.list_files) return process.fail("no files were searched");
  const bool lone_file = operands.size() == 1 && !chosen.empty() && chosen[0].named;
  RgPrinter printer(process, regex, options, options.with_names.value_or(!lone_file || options.vimgrep));
  bool found = false;
  bool troubled = false;
  for (const FoundFile& file : chosen) {
    if (found && options.quiet && !options.stats) break;
    if (options.list_files) {
      if (!options.quiet) printer.write_name(file.path, "\n");
      found = true;
      continue;
    }
    const auto search = [&](Reader& text) {
      found |= printer.search(text, file.path == "-" ? std::string_view("<stdin>") : file.path, file.named);
    };
    const std::string_view tool = options.decompress ? decompressor_for(file.path) : "";
    Result<Reader> input = process.open_reader(file.path);
    if (!input) files.report(file.path, input.error());
    else if (tool.empty()) search(*input);
    else troubled |= !read_decompressed(process, tool, *input, search);
  }
  printer.finish();
  return (troubled || files.troubled()) && !(found && options.quiet) ? 2 : Status{!found};
}

Status run_rg(Process& process, R& options, Operands operands) {
  if (options.help || options.version) {
    (options.help ? print_help : print_version)(*process.kernel().registry.find_utility("rg"), process.out());
    return 0;
  }
  if (options.json && options.quiet) return process.lack("--json with -q");
  if (options.json && (options.mode != R::Mode::Lines || options.list_files))
    return usage_error(process, "--json goes with neither counts nor lists of files");
  apply_implications(options);
  RgFiles files(process, options);
  if (!files.prepare()) return process.status();
  if (options.list_types) {
    files.list_types(process.out());
    return 0;
  }
  if (!options.patterns.given() && !options.list_files) {
    if (operands.empty()) return usage_error(process, "a pattern is required");
    options.patterns.add(operands[0]);
    operands = operands.subspan(1);
  }
  const CompiledRegex compiled = compile_rg_patterns(process, options);
  if (compiled.lacking) return process.lack(compiled.error);
  if (!compiled.regex) return process.fail("regex parse error: {}", compiled.error);
  static constexpr std::string_view kStandardInput[] = {"-"};
  if (operands.empty() && !options.list_files && stdin_is_readable(process)) operands = kStandardInput;
  return search_files(process, options, files, *compiled.regex, operands);
}

}  // namespace

extern constexpr Utility kRg = utility<run_rg, kRgOptions>(
    "rg", "PATTERN [PATH]...", "search a tree of files, passing over those that git ignores",
    {.compatible = "ripgrep 13.0.0", .usage_status = 2});

}  // namespace fuelsh
