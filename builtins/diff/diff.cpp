#include <algorithm>

#include "builtins/diff/paths.h"
#include "builtins/support/utility.h"
#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

using diff::Index;
using diff::Spacing;
using diff::Style;

struct DiffOptions : diff::Settings {
  OptionValue from_file;
  OptionValue to_file;
  OptionValue macro;
  bool c_functions = false;
  bool colors_a_terminal = false;
  bool presumes_terminal = false;
};

bool choose_style(DiffOptions& options, Process& process, Style style) {
  if (options.style != Style::Unset && options.style != style)
    return usage_error(process, "conflicting output style options") == 0;
  options.style = style;
  return true;
}

template <Style Chosen>
bool set_style(DiffOptions& options, Process& process, std::string_view /*argument*/) {
  return choose_style(options, process, Chosen);
}

bool parse_count(Process& process, std::string_view text, Index least, std::string_view what, Index& count) {
  const Index number = parse_integer(text).value_or(-1);
  if (number < least) return usage_error(process, formatted("invalid {} '{}'", what, text)) == 0;
  count = std::min<Index>(number, INT32_MAX);
  return true;
}

bool set_context(DiffOptions& options, Process& process, std::string_view text) {
  return parse_count(process, text, 0, "context length", options.context);
}
bool set_width(DiffOptions& options, Process& process, std::string_view text) {
  return parse_count(process, text, 1, "width", options.width);
}
bool set_tab_size(DiffOptions& options, Process& process, std::string_view text) {
  return parse_count(process, text, 1, "tabsize", options.tab_size);
}
bool set_horizon(DiffOptions& options, Process& process, std::string_view text) {
  return parse_count(process, text, 0, "horizon length", options.horizon);
}

template <Style Chosen>
bool with_context(DiffOptions& options, Process& process, std::string_view lines) {
  return choose_style(options, process, Chosen) && (lines.data() == nullptr || set_context(options, process, lines));
}

template <Spacing Ignored>
bool ignore(DiffOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  const bool combine = options.spacing != Spacing::Exact && options.spacing != Ignored;
  options.spacing = std::max({options.spacing, Ignored, combine ? Spacing::TabsAndTrailing : Ignored});
  return true;
}

template <auto Member>
bool add_pattern(DiffOptions& options, Process& process, std::string_view pattern) {
  CompiledRegex compiled =
      compile_regex(process.kernel(), pattern, {.syntax = RegexSyntax::Basic, .utf8 = process.utf8()});
  if (!compiled.regex) return process.fail("{}: {}", pattern, compiled.error) == 0;
  (options.*Member).push_back(std::move(compiled.regex));
  return true;
}

template <auto Member>
bool set_template(DiffOptions& options, Process& process, std::string_view text) {
  options.*Member = text;
  return choose_style(options, process, Style::Merged);
}

bool exclude(DiffOptions& options, Process& process, std::string_view glob) {
  options.excluded.add(glob, {.ignore_case = options.ignore_name_case, .utf8 = process.utf8()});
  return true;
}

bool exclude_from(DiffOptions& options, Process& process, std::string_view path) {
  for_each_input(process, {&path, 1}, [&](Reader& input, std::string_view /*path*/) {
    for (std::string_view glob; input.line(glob);) exclude(options, process, glob);
  });
  return process.status() == 0;
}

bool set_color(DiffOptions& options, Process& process, std::string_view when) {
  options.colors_a_terminal = when.data() == nullptr || when == "auto";
  options.color = when == "always";
  return options.colors_a_terminal || options.color || when == "never" ||
         usage_error(process, formatted("invalid color '{}'", when)) == 0;
}

// NAME=CODES, with colons between them.
bool set_palette(DiffOptions& options, Process& process, std::string_view palette) {
  diff::Colors& colors = options.colors;
  const std::pair<std::string_view, std::string_view*> parts[] = {{"de=", &colors.sides[0]},
                                                                  {"ad=", &colors.sides[1]},
                                                                  {"hd=", &colors.header},
                                                                  {"ln=", &colors.position},
                                                                  {"rs=", &colors.reset}};
  for (std::string_view entry; !palette.empty(); palette.remove_prefix(std::min(entry.size() + 1, palette.size()))) {
    charge(price::kItem);
    entry = palette.substr(0, palette.find(':'));
    if (entry.empty()) continue;
    const auto* part = std::ranges::find(parts, entry.substr(0, 3), [](const auto& each) { return each.first; });
    if (part == std::end(parts) || entry.size() == 3 || entry.find_first_not_of("0123456789;", 3) != kNowhere)
      return process.lack(formatted("--palette={}", entry)) == 0;
    *part->second = entry.substr(3);
  }
  return true;
}

void settle_color(DiffOptions& options, Process& process) {
  if (!options.colors_a_terminal) return;
  const bool is_terminal =
      options.presumes_terminal || (process.descriptors[1] != nullptr && process.descriptors[1]->is_terminal());
  options.color = is_terminal && process.getenv("TERM") != "dumb";
}

constexpr Option<DiffOptions> kDiffOptions[] = {
    {0, "normal", set_style<Style::Normal>, "the default style, with < and >"},
    {'u', "", set_style<Style::Unified>, "unified style, with 3 lines of context"},
    {'U', "", with_context<Style::Unified>, "N", "unified style, with N lines of context"},
    {0, "unified", with_context<Style::Unified>, "[N]", "the same as -u or -U"},
    {'c', "", set_style<Style::Context>, "context style, with 3 lines of context"},
    {'C', "", with_context<Style::Context>, "N", "context style, with N lines of context"},
    {0, "context", with_context<Style::Context>, "[N]", "the same as -c or -C"},
    {'#', "", set_context, "lines of context for -u or -c"},
    {'e', "ed", set_style<Style::Ed>, "write a script for ed"},
    {'n', "rcs", set_style<Style::Rcs>, "write the changes as RCS keeps them"},
    {'y', "side-by-side", set_style<Style::Columns>, "write the files in two columns"},
    {'W', "width", set_width, "N", "the width of both columns together"},
    {0, "left-column", &DiffOptions::left_column, "with -y, write common lines once"},
    {0, "suppress-common-lines", &DiffOptions::suppress_common, "with -y, leave common lines out"},
    {'q', "brief", &DiffOptions::brief, "say only whether the files differ"},
    {'s', "report-identical-files", &DiffOptions::report_identical, "say so when they do not"},
    {'p', "show-c-function", &DiffOptions::c_functions, "name the C function of each hunk"},
    {'F', "show-function-line", add_pattern<&DiffOptions::headings>, "REGEX", "head each hunk by the last such line"},
    {'L', "label", &DiffOptions::labels, "TEXT", "call the first file TEXT; given again, the second"},
    {'t', "expand-tabs", &DiffOptions::expand_tabs, "write tabs as spaces"},
    {'T', "initial-tab", &DiffOptions::initial_tab, "put a tab before each line's text"},
    {0, "tabsize", set_tab_size, "N", "columns between tab stops"},
    {0, "suppress-blank-empty", &DiffOptions::bare_empty_lines, "put no blank before an empty line"},
    {0, "color", set_color, "[WHEN]", "colour the output: always, never or auto"},
    {'r', "recursive", &DiffOptions::recursive, "go into subdirectories"},
    {0, "no-dereference", &DiffOptions::no_dereference, "compare symbolic links themselves"},
    {'N', "new-file", &DiffOptions::absent_is_empty, "take a missing file as empty"},
    {'P', "unidirectional-new-file", &DiffOptions::absent_old_is_empty, "the same, on the first side only"},
    {'x', "exclude", exclude, "GLOB", "skip entries whose name matches"},
    {'X', "exclude-from", exclude_from, "FILE", "skip entries that match a line of FILE"},
    {'S', "starting-file", &DiffOptions::starting_file, "NAME", "skip the entries that sort before NAME"},
    {0, "from-file", &DiffOptions::from_file, "FILE", "compare FILE with each operand"},
    {0, "to-file", &DiffOptions::to_file, "FILE", "compare each operand with FILE"},
    {'i', "ignore-case", &DiffOptions::ignore_case, "take upper and lower case as equal"},
    {'E', "ignore-tab-expansion", ignore<Spacing::Tabs>, "take a tab as the spaces that it spans"},
    {'Z', "ignore-trailing-space", ignore<Spacing::Trailing>, "overlook blanks at a line's end"},
    {'b', "ignore-space-change", ignore<Spacing::Amount>, "take any run of blanks as one"},
    {'w', "ignore-all-space", ignore<Spacing::All>, "overlook every blank"},
    {'B', "ignore-blank-lines", &DiffOptions::ignore_blank_lines, "overlook changes of empty lines alone"},
    {'I', "ignore-matching-lines", add_pattern<&DiffOptions::ignored_lines>, "REGEX",
     "overlook changes of such lines alone"},
    {'a', "text", &DiffOptions::text, "compare binary files by lines too"},
    {0, "strip-trailing-cr", &DiffOptions::strip_returns, "read CR LF as LF"},
    {'D', "ifdef", set_template<&DiffOptions::macro>, "NAME", "merge the files with #ifdef NAME"},
    {0, "line-format", set_template<&DiffOptions::any_line>, "FORMAT", "merge, writing each line by FORMAT"},
    {0, "old-line-format", set_template<&DiffOptions::old_line>, "FORMAT", "the same for removed lines"},
    {0, "new-line-format", set_template<&DiffOptions::new_line>, "FORMAT", "the same for added lines"},
    {0, "unchanged-line-format", set_template<&DiffOptions::unchanged_line>, "FORMAT", "the same for common lines"},
    {0, "changed-group-format", set_template<&DiffOptions::changed_group>, "FORMAT",
     "merge, writing each change by FORMAT"},
    {0, "old-group-format", set_template<&DiffOptions::old_group>, "FORMAT", "the same for removals"},
    {0, "new-group-format", set_template<&DiffOptions::new_group>, "FORMAT", "the same for additions"},
    {0, "unchanged-group-format", set_template<&DiffOptions::unchanged_group>, "FORMAT",
     "the same for common stretches"},
    {'d', "minimal", &DiffOptions::minimal, "find the fewest changes, whatever it costs"},
    {0, "horizon-lines", set_horizon, "N", "let changes slide N lines into the common head and tail"},
    {'H', "speed-large-files", kNoEffect},
    {0, "binary", kNoEffect},
    {0, "no-ignore-file-name-case", set_to<&DiffOptions::ignore_name_case, false>, "undo the next option"},
    {0, "ignore-file-name-case", &DiffOptions::ignore_name_case, "pair names that differ only in case"},
    {'f', "forward-ed", kLacking},
    {'l', "paginate", kLacking},
    {0, "palette", set_palette, "PALETTE", "the colours, as in ad=32:de=31:hd=1:ln=36:rs=0"},
    {0, "-presume-output-tty", &DiffOptions::presumes_terminal, "colour as if stdout were a terminal"},
};

Status compare_operands(Process& process, const DiffOptions& options, Operands paths, std::string_view last_word) {
  if (options.labels.size() > 2) return process.fail("too many file label options");
  if (options.from_file && options.to_file) return process.fail("--from-file and --to-file both specified");
  if (options.from_file || options.to_file) {
    Status status = 0;
    for (const std::string_view path : paths)
      status = std::max(
          status, compare_paths(process, options, options.from_file.value_or(path), options.to_file.value_or(path)));
    return status;
  }
  if (paths.size() < 2) return usage_error(process, formatted("missing operand after '{}'", last_word));
  if (paths.size() > 2) return usage_error(process, formatted("extra operand '{}'", paths[2]));
  return compare_paths(process, options, paths[0], paths[1]);
}

Status run_parsed(Process& process, DiffOptions& options, Operands arguments, Operands paths) {
  Operands rest = paths;
  for (const std::string_view word : arguments) {
    if (!rest.empty() && rest[0].data() == word.data()) {
      rest = rest.subspan(1);
    } else {
      options.switches += ' ';
      if (contains(word, '=')) quote_verbatim(word, options.switches);
      else quote_when_needed(word, options.switches);
    }
  }
  if (options.c_functions) add_pattern<&DiffOptions::headings>(options, process, "^[[:alpha:]$_]");
  if (options.style == Style::Unset) options.style = options.c_functions ? Style::Context : Style::Normal;
  if (options.style != Style::Unified && options.style != Style::Context) options.context = 0;
  if (options.context < 0) options.context = 3;
  options.horizon = std::max(options.horizon, options.context);
  options.utf8 = process.utf8();
  String groups[3];
  if (options.macro) {
    options.old_group = groups[0] = formatted("#ifndef {0}\n%<#endif /* ! {0} */\n", *options.macro);
    options.new_group = groups[1] = formatted("#ifdef {0}\n%>#endif /* {0} */\n", *options.macro);
    options.changed_group = groups[2] =
        formatted("#ifndef {0}\n%<#else /* {0} */\n%>#endif /* {0} */\n", *options.macro);
  }
  const Status status = compare_operands(process, options, paths, arguments.empty() ? "diff" : arguments.back());
  return std::max(status, process.status());
}

// Keeps its arguments at hand, because it repeats the options in its output.
Status run_diff(const Utility& self, Process& process, Operands arguments) {
  DiffOptions options{};
  Vector<std::string_view> paths;
  const auto apply = [&](size_t row, std::string_view value) {
    return kDiffOptions[row].apply(options, process, value);
  };
  const std::optional<Status> status = parse_options(self, process, arguments, apply, paths);
  settle_color(options, process);
  return status ? *status : run_parsed(process, options, arguments, paths);
}

}  // namespace

extern constexpr Utility kDiff = {
    "diff",       "OLD NEW", "show how two files or directories differ", run_diff, option_table<kDiffOptions>(),
    diff::kTraits};

}  // namespace fuelsh
