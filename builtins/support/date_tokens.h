// The words and numbers of a date as people write it.
#pragma once

#include "builtins/support/time_zone.h"

namespace fuelsh {

struct DateToken {
  enum Kind : uint8_t {
    End,
    Number,    // 12
    Signed,    // -12
    Fraction,  // 1.5 or -1.5: `value` is rounded down, and `nanoseconds` is the rest
    Symbol,    // `value` is the character
    Month,
    Weekday,
    Meridian,  // `value` is 0 or 12
    Ordinal,   // last, this, next, third
    Ago,       // `value` is -1, or 1 for "hence"
    DayShift,  // yesterday, now
    Months,    // the units: `value` of them make the word
    Days,
    Seconds,
    ZoneName,   // `value` is its offset in seconds
    LocalZone,  // one of the current zone's own abbreviations
    Summer,     // DST
    LetterT,
  };

  Kind kind = End;
  bool negative = false;
  bool has_sign = false;
  int32_t nanoseconds = 0;
  size_t digits = 0;
  int64_t value = 0;

  bool is(char symbol) const { return kind == Symbol && value == symbol; }
  bool is_unit() const { return kind == Months || kind == Days || kind == Seconds; }
};

// Nothing if a word is unknown or a number too large.
std::optional<Vector<DateToken>> read_date_tokens(std::string_view text, TimeZone zone, int64_t now);

}  // namespace fuelsh
