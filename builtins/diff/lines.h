#pragma once

#include "runtime/base/text.h"

namespace fuelsh::diff {

// Each keeps its newline; the last may have none.
using Lines = Vector<std::string_view>;

inline Lines split_lines(std::string_view text) {
  Lines lines;
  while (!text.empty()) {
    const size_t end = text.find('\n');
    lines.push_back(text.substr(0, end == kNowhere ? end : end + 1));
    text.remove_prefix(lines.back().size());
    charge(price::kItem + current_meter->fuel_for(lines.back().size(), price::kScan));
  }
  return lines;
}

inline std::string_view without_newline(std::string_view line) {
  return line.substr(0, line.size() - (line.ends_with('\n') ? 1 : 0));
}

}  // namespace fuelsh::diff
