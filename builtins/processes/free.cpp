#include "builtins/processes/lists.h"
#include "builtins/system/duration.h"
#include "runtime/process/process_table.h"

namespace fuelsh {
namespace {

struct FreeOptions {
  int power = 1;
  bool decimal = false;
  bool human = false;
  bool low_and_high = false;
  bool total = false;
  bool committed = false;
  bool wide = false;
  OptionValue seconds;
  OptionValue count;
};

template <int Power, bool Decimal = false>
bool choose_unit(FreeOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.power = Power;
  options.decimal = options.decimal || Decimal;
  return true;
}

constexpr Option<FreeOptions> kFreeOptions[] = {
    {'b', "bytes", choose_unit<0>, "count in bytes"},
    {'k', "kibi", choose_unit<1>, "in KiB, as is usual"},
    {'m', "mebi", choose_unit<2>, "in MiB"},
    {'g', "gibi", choose_unit<3>, "in GiB"},
    {0, "tebi", choose_unit<4>, "in TiB"},
    {0, "pebi", choose_unit<5>, "in PiB"},
    {0, "kilo", choose_unit<1, true>, "in kB"},
    {0, "mega", choose_unit<2, true>, "in MB"},
    {0, "giga", choose_unit<3, true>, "in GB"},
    {0, "tera", choose_unit<4, true>, "in TB"},
    {0, "peta", choose_unit<5, true>, "in PB"},
    {'h', "human", &FreeOptions::human, "give each figure the unit that suits it"},
    {0, "si", &FreeOptions::decimal, "units are powers of 1000"},
    {'l', "lohi", &FreeOptions::low_and_high, "add rows for low and high memory"},
    {'t', "total", &FreeOptions::total, "add a row for memory and swap together"},
    {'v', "committed", &FreeOptions::committed, "add a row for what is committed"},
    {'w', "wide", &FreeOptions::wide, "give buffers and cache a column each"},
    {'s', "seconds", &FreeOptions::seconds, "N", "repeat at this interval"},
    {'c', "count", &FreeOptions::count, "N", "repeat this many times"},
};

String memory_figure(uint64_t kibibytes, const FreeOptions& options) {
  const uint64_t base = options.decimal ? 1000 : 1024;
  const uint64_t bytes = kibibytes * 1024;
  uint64_t unit = 1;
  if (!options.human) {
    for (int power = 0; power < options.power; ++power) unit *= base;
    return formatted("{}", bytes / unit);
  }
  if (bytes < 1000) return formatted("{}B", bytes);
  const std::string_view suffix = options.decimal ? "" : "i";
  for (const char letter : std::string_view("KMGTP")) {
    unit *= base;
    const uint64_t tenths = (bytes * 10 + unit / 2) / unit;
    if (tenths < 100) return formatted("{}.{}{}{}", tenths / 10, tenths % 10, letter, suffix);
    if (bytes / unit < 1000) return formatted("{}{}{}", bytes / unit, letter, suffix);
  }
  return {};
}

void show_memory(Process& process, const FreeOptions& options) {
  Writer& out = process.out();
  const auto row = [&](std::string_view label, std::initializer_list<uint64_t> figures) {
    charge(10 * price::kItem);
    out.print("{:<8}", label);
    for (const uint64_t figure : figures) out.print(" {:>11}", memory_figure(figure, options));
    out.put('\n');
  };
  const auto [total, used, free] = memory_facts(process.scheduler());
  out.print("{:>20}{:>12}{:>12}{:>12}{}{:>12}\n", "total", "used", "free", "shared",
            options.wide ? "     buffers       cache" : "  buff/cache", "available");
  if (options.wide) row("Mem:", {total, used, free, 0, 0, 0, free});
  else row("Mem:", {total, used, free, 0, 0, free});
  if (options.low_and_high) {
    row("Low:", {total, used, free});
    row("High:", {0, 0, 0});
  }
  row("Swap:", {0, 0, 0});
  if (options.total) row("Total:", {total, used, free});
  if (options.committed) row("Comm:", {total, used, free});
}

Status run_free(Process& process, const FreeOptions& options, Operands operands) {
  if (!operands.empty()) return usage_error(process, "it takes no operands");
  const Nanoseconds pause = parse_duration(options.seconds.value_or("1")).value_or(0);
  if (pause <= 0) return process.fail("seconds argument `{}' is not positive number", options.seconds.value_or(""));
  const bool repeats = options.seconds || options.count;
  int64_t left = options.count ? parse_integer(*options.count).value_or(0) : repeats ? INT64_MAX : 1;
  if (left < 1) return process.fail("failed to parse count argument: '{}'", options.count.value_or(""));
  while (true) {
    show_memory(process, options);
    if (--left == 0) return 0;
    process.out().put('\n');
    if (failed(process.out().flush())) return 1;
    process.scheduler().sleep_until(later(process.now(), pause));
  }
}

}  // namespace

extern constexpr Utility kFree =
    utility<run_free, kFreeOptions>("free", "", "show the sandbox's memory limit, and how much is in use", {kProcps});

}  // namespace fuelsh
