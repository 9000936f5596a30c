#include "builtins/support/calendar.h"
#include "builtins/support/old_forms.h"
#include "builtins/text/common.h"
#include "builtins/text/pr_pages.h"

namespace fuelsh {
namespace {

struct PrOptions : pr::PageStyle {
  OptionValue title;
  OptionValue date_format;
  OptionValue short_separator;  // of -s, which unlike -S also stops truncation
  bool has_columns = false;
  bool has_width = false;
  bool quiet = false;
};

bool read_pr_number(Process& process, std::string_view text, int64_t least, std::string_view what, int64_t& number) {
  number = parse_integer(trim_space(text)).value_or(INT64_MIN);
  if (number < least || number > INT32_MAX) process.fail("invalid {}: {}", what, quoted(process, text));
  return process.status() == 0;
}

bool set_pr_columns(PrOptions& options, Process& process, std::string_view text) {
  options.has_columns = true;
  return read_pr_number(process, text, 1, "number of columns", options.columns);
}
bool set_pr_length(PrOptions& options, Process& process, std::string_view text) {
  return read_pr_number(process, text, 1, "number of lines", options.length);
}
bool set_pr_margin(PrOptions& options, Process& process, std::string_view text) {
  return read_pr_number(process, text, 0, "line offset", options.margin);
}
bool set_pr_first_number(PrOptions& options, Process& process, std::string_view text) {
  return read_pr_number(process, text, INT32_MIN, "starting line number", options.first_number.emplace());
}

template <bool Truncates>
bool set_pr_width(PrOptions& options, Process& process, std::string_view text) {
  int64_t width = 0;
  if (!read_pr_number(process, text, 1, "number of characters", width)) return false;
  if (Truncates || !options.truncates) options.width = width;
  options.truncates |= Truncates;
  options.has_width = !Truncates;
  return true;
}

bool set_pr_pages(PrOptions& options, Process& process, std::string_view text) {
  const size_t colon = text.find(':');
  return read_pr_number(process, text.substr(0, colon), 1, "first page", options.first_page) &&
         (colon == kNowhere ||
          read_pr_number(process, text.substr(colon + 1), options.first_page, "last page", options.last_page));
}

template <pr::Spacer pr::PageStyle::* Member>
bool set_pr_spacer(PrOptions& options, Process& process, std::string_view text) {
  pr::Spacer& spacer = options.*Member;
  spacer.on = true;
  if (!text.empty() && !is_digit(text[0])) spacer.c = std::exchange(text, text.substr(1))[0];
  return text.empty() || read_pr_number(process, text, 1, "width", spacer.width);
}

template <bool KeepsFormFeeds>
bool omit_pr_headers(PrOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.headers = false;
  options.keeps_form_feeds = KeepsFormFeeds;
  return true;
}

constexpr Option<PrOptions> kPrOptions[] = {
    {0, "pages", set_pr_pages, "FIRST[:LAST]", "print only these pages; also +FIRST[:LAST]"},
    {0, "columns", set_pr_columns, "N", "print N columns, each running down"},
    {'#', "", set_pr_columns, "the same as --columns=NUMBER"},
    {'a', "across", &PrOptions::across, "fill the columns across"},
    {'m', "merge", &PrOptions::merge, "print the files side by side"},
    {'c', "show-control-chars", &PrOptions::carets, "write control characters as ^G"},
    {'v', "show-nonprinting", &PrOptions::octal, "write them as \\007"},
    {'d', "double-space", &PrOptions::double_space, "leave a blank line after each"},
    {'D', "date-format", &PrOptions::date_format, "FORMAT", "how the header writes the date"},
    {'h', "header", &PrOptions::title, "TEXT", "put TEXT in the header, not the file's name"},
    {'t', "omit-header", omit_pr_headers<true>, "print no headers or footers"},
    {'T', "omit-pagination", omit_pr_headers<false>, "the same, and drop form feeds"},
    {'e', "expand-tabs", set_pr_spacer<&PrOptions::input_tabs>, "[CHAR[WIDTH]]", "turn tabs into spaces"},
    {'i', "output-tabs", set_pr_spacer<&PrOptions::output_tabs>, "[CHAR[WIDTH]]", "turn spaces into tabs"},
    {'n', "number-lines", set_pr_spacer<&PrOptions::numbers>, "[CHAR[DIGITS]]", "number the lines"},
    {'N', "first-line-number", set_pr_first_number, "N", "the number of the first line printed"},
    {'F', "form-feed", &PrOptions::form_feeds, "end each page with a form feed, not blank lines"},
    {'f', "", &PrOptions::form_feeds, "the same"},
    {'J', "join-lines", &PrOptions::joins, "neither cut nor align the columns"},
    {'l', "length", set_pr_length, "N", "lines in a page (66)"},
    {'o', "indent", set_pr_margin, "N", "indent each line"},
    {'s', "separator", &PrOptions::short_separator, "[CHAR]", "put a tab or CHAR between columns; without -w, as -J"},
    {'S', "sep-string", &PrOptions::separator, "[TEXT]", "put TEXT between columns"},
    {'w', "width", set_pr_width<false>, "N", "the width of a page of columns (72)"},
    {'W', "page-width", set_pr_width<true>, "N", "the width of any page; longer lines are cut"},
    {'r', "no-file-warnings", &PrOptions::quiet, "say nothing of files that cannot be opened"},
    {'b', "", kNoEffect},
};

// POSIX's -s and -w act on each other.
void settle_posix_options(PrOptions& options) {
  const bool in_columns = options.merge || options.has_columns;
  if (options.has_width) (in_columns ? options.truncates : options.joins) = true;
  if (!options.short_separator || options.separator || !in_columns) return;
  options.joins |= !options.truncates;
  if (options.truncates || !options.short_separator->empty()) options.separator = options.short_separator;
}

Status run_pr(Process& process, PrOptions& options, Operands paths) {
  if (options.merge && options.has_columns)
    return process.fail("cannot specify number of columns when printing in parallel");
  if (options.merge && options.across)
    return process.fail("cannot specify both printing across and printing in parallel");
  settle_posix_options(options);
  options.merge &= !paths.empty();
  const std::string_view format =
      options.date_format.value_or(process.getenv("POSIXLY_CORRECT") ? "%b %e %H:%M %Y" : "%Y-%m-%d %H:%M");
  Vector<Reader> inputs;
  const auto print = [&](std::string_view name, Nanoseconds time) {
    const String date = format_time(process, format, Moment::at(time));
    return print_pages(process, options, inputs, date, options.title.value_or(name));
  };
  bool missed = false;
  for (const std::string_view path : or_standard_input(paths)) {
    Result<Reader> input = process.open_reader(path);
    if (!input && !options.quiet) process.report(path, input.error());
    missed |= !input;
    if (!input) continue;
    inputs.push_back(std::move(*input));
    if (options.merge) continue;
    if (!(path == "-" ? print("", process.now()) : print(path, process.files.stat(path)->modified))) break;
    check_input(process, inputs[0], path);
    inputs.clear();
  }
  if (options.merge && !inputs.empty()) print("", process.now());
  return missed ? 1 : process.status();
}

size_t respell_pages(Process& /*process*/, Operands arguments, size_t at, Vector<String>& words) {
  const std::string_view word = arguments[at];
  if (word.size() < 2 || word[0] != '+' || !is_digit(word[1])) return 0;
  words.push_back(formatted("--pages={}", word.substr(1)));
  return 1;
}

}  // namespace

extern constexpr Utility kPr =
    utility_with_old_forms<run_pr, kPrOptions, respell_pages>("pr", "[FILE]...", "lay files out in pages or columns");

}  // namespace fuelsh
