#include "builtins/support/option_rows.h"
#include "builtins/text/common.h"
#include "builtins/text/order_check.h"

namespace fuelsh {
namespace {

struct CommOptions {
  bool hide_first = false;
  bool hide_second = false;
  bool hide_common = false;
  bool total = false;
  bool zero = false;
  OrderCheck check = OrderCheck::OnceUnpaired;
  OptionValue delimiter;
};

bool set_comm_delimiter(CommOptions& options, Process& process, std::string_view text) {
  return set_once(process, options.delimiter, text, "output delimiters");
}

constexpr Option<CommOptions> kCommOptions[] = {
    {'1', "", &CommOptions::hide_first, "hide the lines that only FILE1 has"},
    {'2', "", &CommOptions::hide_second, "hide the lines that only FILE2 has"},
    {'3', "", &CommOptions::hide_common, "hide the lines that both have"},
    {0, "check-order", set_to<&CommOptions::check, OrderCheck::Always>, kCheckOrderHelp},
    {0, "nocheck-order", set_to<&CommOptions::check, OrderCheck::Never>, kNoCheckOrderHelp},
    {0, "output-delimiter", set_comm_delimiter, "STRING", "put STRING between columns, not a tab"},
    {0, "total", &CommOptions::total, "end with the count of each column"},
    {'z', "zero-terminated", &CommOptions::zero, kZeroHelp},
};

struct CommSide {
  Reader reader;
  String line;
  String previous;
  bool open = true;
};

Status run_comm(Process& process, const CommOptions& options, Operands paths) {
  if (!has_two_operands(process, paths)) return process.status();
  const char newline = line_end(options.zero);
  const std::string_view delimiter = options.delimiter == "" ? kNulByte : options.delimiter.value_or("\t");
  CommSide sides[2];
  OrderWatch watch(options.check);
  const auto advance = [&](int file) {
    CommSide& side = sides[file];
    std::string_view line;
    side.open = side.reader.line(line, newline);
    charge(price::kItem);
    if (side.open) {
      side.previous.swap(side.line);
      side.line.assign(line);
    } else {
      check_input(process, side.reader, paths[file]);
    }
    if (watch.watches(file) && side.line < side.previous) {
      watch.saw_disorder(file);
      process.fail("file {} is not in sorted order", file + 1);
    }
  };
  for (const int file : {0, 1}) {
    std::optional<Reader> input = open_input(process, paths[file]);
    if (!input) return process.status();
    sides[file].reader = std::move(*input);
    advance(file);
  }
  Writer& out = process.out();
  const bool hidden[] = {options.hide_first, options.hide_second, options.hide_common};
  uint64_t totals[3] = {};
  while ((sides[0].open || sides[1].open) && !failed(out.error())) {
    const int order = !sides[0].open ? 1 : !sides[1].open ? -1 : sides[0].line.compare(sides[1].line);
    const int column = order < 0 ? 0 : order > 0 ? 1 : 2;
    ++totals[column];
    if (order != 0) watch.saw_unpaired();
    if (!hidden[column]) {
      for (int before = 0; before < column; ++before) out.write(hidden[before] ? "" : delimiter);
      out.line(sides[column % 2].line, newline);
    }
    if (order <= 0) advance(0);
    if (order >= 0) advance(1);
    if (watch.must_stop()) return process.status();
  }
  if (options.total) out.print("{1}{0}{2}{0}{3}{0}total{4}", delimiter, totals[0], totals[1], totals[2], newline);
  return watch.conclude(process);
}

}  // namespace

extern constexpr Utility kComm =
    utility<run_comm, kCommOptions>("comm", "FILE1 FILE2", "compare two sorted files in three columns");

}  // namespace fuelsh
