#include <algorithm>

#include "builtins/support/option_rows.h"
#include "builtins/text/column_table.h"
#include "builtins/text/common.h"
#include "builtins/text/scan.h"

namespace fuelsh {
namespace {

struct ColumnOptions : TableOptions {
  bool table = false;
  bool rows_first = false;
  bool keep_empty = false;
  std::optional<uint64_t> width;
};

bool set_width(ColumnOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid columns argument", 0, options.width.emplace());
}

bool set_limit(ColumnOptions& options, Process& process, std::string_view text) {
  return read_count(process, text, "invalid columns limit argument", 1, options.most_columns);
}

constexpr Option<ColumnOptions> kColumnOptions[] = {
    help_row<ColumnOptions>(),
    version_row<ColumnOptions>(),
    {'t', "table", &ColumnOptions::table, "line up the fields of each line"},
    {'s', "separator", &ColumnOptions::separators, "CHARACTERS", "what separates fields, if not blanks"},
    {'o', "output-separator", &ColumnOptions::gap, "STRING", "put STRING between columns, not two spaces"},
    {'N', "table-columns", &ColumnOptions::names, "NAMES", "name the columns"},
    {'d', "table-noheadings", &ColumnOptions::hide_names, "do not print the names"},
    {'R', "table-right", &ColumnOptions::right, "COLUMNS", "align these columns to the right"},
    {'H', "table-hide", &ColumnOptions::hidden, "COLUMNS", "leave out these columns; - means those with no name"},
    {'O', "table-order", &ColumnOptions::order, "COLUMNS", "put these columns first"},
    {'l', "table-columns-limit", set_limit, "N", "make at most N columns; the last takes the rest of the line"},
    {'J', "json", &ColumnOptions::json, "print the table as JSON"},
    {'n', "table-name", &ColumnOptions::title, "NAME", "the table's key in JSON"},
    {'L', "keep-empty-lines", &ColumnOptions::keep_empty, "do not drop empty lines"},
    {0, "table-empty-lines", &ColumnOptions::keep_empty, "the same as -L"},
    {'c', "output-width", set_width, "N", "fill N columns of screen (80, or $COLUMNS)"},
    {'x', "fillrows", &ColumnOptions::rows_first, "fill across, then down"},
    {'e', "table-header-repeat", kLacking},
    {'E', "table-noextreme", kLacking, "COLUMNS"},
    {'T', "table-truncate", kLacking, "COLUMNS"},
    {'W', "table-wrap", kLacking, "COLUMNS"},
    {'r', "tree", kLacking, "COLUMN"},
    {'i', "tree-id", kLacking, "COLUMN"},
    {'p', "tree-parent", kLacking, "COLUMN"},
};

void print_grid(Writer& out, std::span<const std::string_view> items, uint64_t screen, bool rows_first) {
  size_t widest = 0;
  for (const std::string_view item : items) widest = std::max(widest, text_width(item));
  const size_t pitch = widest / 8 * 8 + 8;
  const size_t columns = std::clamp<uint64_t>(screen / pitch, 1, items.size());
  const size_t rows = (items.size() + columns - 1) / columns;
  for (size_t row = 0; row < rows; ++row) {
    const size_t first = rows_first ? row * columns : row;
    const size_t end = rows_first ? std::min(first + columns, items.size()) : items.size();
    const size_t step = rows_first ? 1 : rows;
    for (size_t at = first; at < end; at += step) {
      out.write(items[at]);
      if (at + step < end) out.fill(pitch / 8 - text_width(items[at]) / 8, '\t');
    }
    out.put('\n');
  }
}

Status run_column(Process& process, const ColumnOptions& options, Operands paths) {
  const bool table = options.table || options.json;
  if (!table && (options.names || options.right || options.hidden || options.order || options.title))
    return process.fail("option --table required for all --table-*");
  if (options.json && !options.names) return process.fail("option --table-columns required for --json");
  Vector<Bytes> blocks;
  Vector<std::string_view> lines;
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    while (!input.at_end()) {
      const Bytes& block = blocks.emplace_back(escape_invalid(whole_lines(input, '\n'), process.utf8()));
      split_lines(block, '\n', [&](std::string_view line) {
        charge(price::kItem);
        if (!trim_space(line).empty()) lines.push_back(line);
        else if (options.keep_empty) lines.emplace_back();
      });
    }
  });
  if (lines.empty()) return process.status();
  if (table) print_table(process, options, lines);
  else
    print_grid(process.out(), lines,
               options.width.value_or(parse_count(process.getenv("COLUMNS").value_or("")).value_or(80)),
               options.rows_first);
  return process.status();
}

}  // namespace

extern constexpr Utility kColumn = utility<run_column, kColumnOptions>(
    "column", "[FILE]...", "lay lines out in columns, or as a table", {.compatible = kUtilLinux});

}  // namespace fuelsh
