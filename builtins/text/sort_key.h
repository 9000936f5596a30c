// sort's keys. Every ordering turns its key into bytes that compare as plain bytes do.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh {

struct SortKey {
  static constexpr uint64_t kLineEnd = UINT64_MAX;
  static constexpr int kBlanks = -1;

  // Applies one of the letters bdfghiMnRrV. False if it is none of them.
  bool apply(char letter, bool at_start, bool at_end);
  // Reads a -k argument, and reports a bad one.
  bool parse(Process& process, std::string_view spec);
  // Whether the bytes of the key are compared as they stand.
  bool is_verbatim() const { return orderings == 0; }
  bool has_own_options() const { return !is_verbatim() || reverse || skip_start_blanks || skip_end_blanks; }
  bool is_whole_line() const {
    return start_field == 0 && start_byte == 0 && !skip_start_blanks && end_field == kLineEnd;
  }
  bool is_random() const;
  // The letters that cannot go together, if there are any.
  String conflict() const;

  // The bytes to compare: a part of `line`, or else of `scratch`. Charges for the work.
  std::string_view of(std::string_view line, String& scratch) const;

  uint64_t start_field = 0;  // all from 0
  uint64_t start_byte = 0;
  uint64_t end_field = kLineEnd;
  uint64_t end_bytes = 0;  // 0 for the whole field
  uint64_t random_seed = 0;
  int separator = kBlanks;
  unsigned orderings = 0;
  bool reverse = false;
  bool skip_start_blanks = false;
  bool skip_end_blanks = false;
};

}  // namespace fuelsh
