// The -t option of expand and unexpand.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

inline constexpr std::string_view kTabsHelp = "a stop every N columns, or at those listed; a last /N or +N repeats";

class TabStops {
 public:
  // Adds to the list, and reports a bad one.
  bool add(Process& process, std::string_view list);
  // The first stop after `column`, or 0 if there is none.
  uint64_t after(uint64_t column) const;

 private:
  Vector<uint64_t> stops_;
  uint64_t multiple_ = 0;   // /N
  uint64_t increment_ = 0;  // +N
};

}  // namespace fuelsh
