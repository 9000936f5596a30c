#include <algorithm>

#include "builtins/files/block_size.h"
#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/files/room.h"

namespace fuelsh {
namespace {

using namespace files;

struct DfOptions {
  std::optional<BlockSize> unit;
  OptionValue columns;
  Vector<std::string_view> types;
  Vector<std::string_view> excluded_types;
  bool inodes = false;
  bool portable = false;
  bool show_type = false;
  bool total = false;
};

constexpr Option<DfOptions> kDfOptions[] = {
    {'a', "all", kNoEffect},
    {'B', "block-size", parse_unit<DfOptions>, "SIZE", "show sizes in this unit"},
    {'h', "human-readable", set_unit<1, 1024>, "show sizes such as 1.5K"},
    {'H', "si", set_unit<1, 1000>, "the same, in powers of 1000"},
    {'i', "inodes", &DfOptions::inodes, "count files, not bytes"},
    {'k', "", set_unit<1024>, "show KiB (the default)"},
    {'l', "local", kNoEffect},
    {'m', "", set_unit<1 << 20>, "show MiB"},
    {0, "no-sync", kNoEffect},
    {0, "output", &DfOptions::columns, "[LIST]",
     "show these of source, fstype, itotal, iused, iavail, ipcent, size, used, avail, pcent, file and target"},
    {'P', "portability", &DfOptions::portable, "use POSIX's headings"},
    {0, "sync", kNoEffect},
    {0, "total", &DfOptions::total, "end with the sum"},
    {'t', "type", &DfOptions::types, "TYPE", "show only file systems of this type"},
    {'T', "print-type", &DfOptions::show_type, "show the type too"},
    {'x', "exclude-type", &DfOptions::excluded_types, "TYPE", "leave out file systems of this type"},
};

struct Column {
  std::string_view name;
  String heading;
  String value;  // empty for the operand
  size_t width;
  bool numeric = false;
  std::string_view in_total = "-";
};

String size_heading(const DfOptions& options, const BlockSize& unit) {
  if (unit.human_base != 0) return "Size";
  if (options.portable) return formatted("{}-blocks", unit.bytes);
  const uint64_t base = unit.bytes % 1000 == 0 && unit.bytes % 1024 != 0 ? 1000 : 1024;
  uint64_t count = unit.bytes;
  size_t power = 0;
  for (; count % base == 0; count /= base) ++power;
  return formatted("{}{}{}-blocks", count, (base == 1000 ? "BkMGTPE" : "BKMGTPE")[power], base == 1000 ? "B" : "");
}

Vector<Column> all_columns(Process& process, const DfOptions& options) {
  const BlockSize unit = options.unit       ? *options.unit
                         : options.portable ? BlockSize{process.getenv("POSIXLY_CORRECT") ? kSectorSize : 1024}
                                            : BlockSize::of_environment(process, "DF_BLOCK_SIZE");
  const BlockSize one{1, unit.human_base};
  const Room bytes = room_for_bytes();
  const Room files = options.inodes || options.columns ? room_for_files(process.files.tree()) : Room{1, 0};
  const auto share = [](const Room& room) { return formatted("{}%", divide_up(room.used * 100, room.total())); };
  const bool human = unit.human_base != 0;
  return {
      {"source", "Filesystem", String(kFileSystemType), 14, false, "total"},
      {"fstype", "Type", String(kFileSystemType), 4},
      {"itotal", "Inodes", one.show(files.total()), 5, true},
      {"iused", "IUsed", one.show(files.used), 5, true},
      {"iavail", "IFree", one.show(files.available), 5, true},
      {"ipcent", "IUse%", share(files), 4, true},
      {"size", size_heading(options, unit), unit.show(bytes.total()), 5, true},
      {"used", "Used", unit.show(bytes.used), 5, true},
      {"avail", human || options.columns ? "Avail" : "Available", unit.show(bytes.available), 5, true},
      {"pcent", options.portable && !human ? "Capacity" : "Use%", share(bytes), 4, true},
      {"file", "File", "", 0},
      {"target", "Mounted on", "/", 0},
  };
}

Vector<Column> chosen_columns(Process& process, const DfOptions& options) {
  if (options.columns && (options.inodes || options.portable || options.show_type)) {
    usage_error(process, formatted("options -{} and --output are mutually exclusive", options.inodes     ? 'i'
                                                                                      : options.portable ? 'P'
                                                                                                         : 'T'));
    return {};
  }
  Vector<Column> all = all_columns(process, options);
  if (options.columns == "") return all;
  const String usual = formatted("source,{}{},target", options.show_type ? "fstype," : "",
                                 options.inodes ? "itotal,iused,iavail,ipcent" : "size,used,avail,pcent");
  const std::string_view list = options.columns.value_or(usual);
  Vector<Column> chosen;
  for (size_t start = 0; start <= list.size();) {
    const std::string_view name = list.substr(start, list.find(',', start) - start);
    start += name.size() + 1;
    const auto column = std::ranges::find(all, name, &Column::name);
    if (column == all.end()) {
      usage_error(process, formatted("option --output: field {} unknown or repeated", curly(process, name)));
      return {};
    }
    chosen.push_back(std::move(*column));
    all.erase(column);
  }
  return chosen;
}

void print_row(Writer& out, const Vector<Column>& columns, FunctionRef<std::string_view(const Column&)> cell) {
  charge(price::kUtility);
  for (const Column& column : columns) {
    const bool last = &column == &columns.back();
    if (column.numeric) out.print("{:>{}}", cell(column), column.width);
    else out.print("{:<{}}", cell(column), last ? 0 : column.width);
    out.put(last ? '\n' : ' ');
  }
}

Status run_df(Process& process, const DfOptions& options, Operands paths) {
  Vector<Column> columns = chosen_columns(process, options);
  if (columns.empty()) return 1;
  Vector<std::string_view> rows;
  for (const std::string_view path : paths) {
    if (const Result<Stat> stat = process.files.stat(path)) rows.push_back(path);
    else process.report(path, stat.error());
  }
  if (paths.empty()) rows.emplace_back("-");
  if (rows.empty()) return 1;
  if (std::ranges::count(options.excluded_types, kFileSystemType) > 0 ||
      (!options.types.empty() && std::ranges::count(options.types, kFileSystemType) == 0))
    return process.fail("no file systems processed");
  const size_t longest_path = std::ranges::max(rows, {}, &std::string_view::size).size();
  for (Column& column : columns)
    column.width =
        std::max({column.width, column.heading.size(), column.value.empty() ? longest_path : column.value.size()});
  print_row(process.out(), columns, [](const Column& column) -> std::string_view { return column.heading; });
  for (const std::string_view path : rows)
    print_row(process.out(), columns,
              [&](const Column& column) { return column.value.empty() ? path : std::string_view(column.value); });
  if (options.total)
    print_row(process.out(), columns,
              [](const Column& column) { return column.numeric ? std::string_view(column.value) : column.in_total; });
  return process.status();
}

}  // namespace

extern constexpr Utility kDf = utility<run_df, kDfOptions>("df", "[FILE]...", "show how much room is left for files");

}  // namespace fuelsh
