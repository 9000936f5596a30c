// RE2, which finds the groups of a long match in memory that does not grow with it. It can be neither counted nor
// interrupted, so each call is short, and pays beforehand for the worst that it could do.
#pragma once

#include <memory>

#include "runtime/regex/syntax.h"

namespace re2 {
class RE2;
}

namespace fuelsh::re {

class Re2Matcher {
 public:
  explicit Re2Matcher(const Syntax& syntax);
  ~Re2Matcher();

  // Whether it can be given this part of a text.
  bool suits(std::string_view part) const;
  // Searches `within` of the text. With `exactly`, the match must be all of that.
  bool search(std::string_view text, RegexSpan within, bool exactly, std::span<RegexSpan> groups) const;

 private:
  const Syntax& syntax_;
  MemoryHold tables_;
  std::unique_ptr<re2::RE2> compiled_;
  int64_t fuel_per_byte_ = 0;
};

}  // namespace fuelsh::re
