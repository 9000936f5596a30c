// column's tables, as text and as JSON.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

struct TableOptions {
  OptionValue separators;
  OptionValue gap;
  OptionValue names;
  OptionValue right;
  OptionValue hidden;
  OptionValue order;
  OptionValue title;
  uint64_t most_columns = UINT64_MAX;
  bool hide_names = false;
  bool json = false;
};

// Screen columns.
size_t text_width(std::string_view text);
// Spells bytes that are not text as \xNN.
Bytes escape_invalid(Bytes text, bool utf8);
void print_table(Process& process, const TableOptions& options, std::span<const std::string_view> lines);

}  // namespace fuelsh
