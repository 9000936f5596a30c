// pr's pages: lines are read into cells, a page at a time, and then laid out in rows.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh::pr {

// A character and a width, as -e, -i and -n take them.
struct Spacer {
  bool on = false;
  char c = '\t';
  int64_t width = 8;
};

struct PageStyle {
  int64_t first_page = 1;
  int64_t last_page = INT64_MAX;
  int64_t length = 66;
  int64_t width = 72;
  int64_t margin = 0;
  int64_t columns = 1;
  std::optional<int64_t> first_number;
  Spacer input_tabs;
  Spacer output_tabs;
  Spacer numbers{.width = 5};
  OptionValue separator;
  bool across = false;
  bool merge = false;
  bool double_space = false;
  bool form_feeds = false;
  bool headers = true;
  bool keeps_form_feeds = true;  // when there are no headers
  bool truncates = false;
  bool joins = false;
  bool carets = false;
  bool octal = false;
};

// Prints one input, or with `merge` several side by side. False, after reporting it, if the columns do not fit.
bool print_pages(Process& process, PageStyle style, std::span<Reader> inputs, std::string_view date,
                 std::string_view title);

}  // namespace fuelsh::pr
