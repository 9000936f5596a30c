#include "builtins/text/common.h"
#include "builtins/text/tab_stops.h"

namespace fuelsh {
namespace {

struct ExpandOptions {
  TabStops stops;
  bool only_leading = false;
};

bool add_stops(ExpandOptions& options, Process& process, std::string_view list) {
  return options.stops.add(process, list);
}

constexpr Option<ExpandOptions> kExpandOptions[] = {
    {'t', "tabs", add_stops, "LIST", kTabsHelp},
    {'#', "", add_stops, "the same as -t NUMBER"},
    {'i', "initial", &ExpandOptions::only_leading, "change only the tabs before a line's text"},
};

Status run_expand(Process& process, const ExpandOptions& options, Operands paths) {
  Writer& out = process.out();
  uint64_t column = 0;
  bool converting = true;
  const auto expand = [&](std::string_view chunk) {
    for (const char c : chunk) {
      if (c == '\t' && converting) {
        const uint64_t stop = std::max(options.stops.after(column), column + 1);
        out.fill(stop - column, ' ');
        column = stop;
        continue;
      }
      out.put(c);
      column = c == '\n' ? 0 : c == '\b' ? column - (column > 0 ? 1 : 0) : column + 1;
      converting = c == '\n' || (converting && (!options.only_leading || c == ' '));
    }
  };
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    for_each_chunk(process, input, kByteMachine, expand);
  });
  return process.status();
}

}  // namespace

extern constexpr Utility kExpand = utility<run_expand, kExpandOptions>("expand", "[FILE]...", "turn tabs into spaces");

}  // namespace fuelsh
