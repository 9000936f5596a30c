// hexdump's format language: `COUNT/SIZE "text with % conversions"`, any number of times.
#pragma once

#include "builtins/support/directive.h"
#include "runtime/process/process.h"

namespace fuelsh {

// Some text, and the conversion that follows it, if any.
struct DumpPiece {
  String text;
  Directive directive;  // its letter is 0 if there is none
  char extension = 0;   // what follows '_': a or A for offsets; c, p or u for characters
  size_t size = 0;      // how many bytes it takes
};

struct DumpUnit {
  size_t count = 1;
  bool has_count = false;
  Vector<DumpPiece> pieces;

  size_t size() const;
  // With %_A, it is written once, after the input.
  bool is_final() const;
};

using DumpFormat = Vector<DumpUnit>;

// Reports what is wrong.
std::optional<DumpFormat> parse_dump_format(Process& process, std::string_view text);

}  // namespace fuelsh
