// For a list of strings that must match as whole words: looks only at where words start, and there at a hash of the
// word.
#pragma once

#include <memory>
#include <span>

#include "runtime/base/text.h"

namespace fuelsh::re {

class WordFilter : public Allocated {
 public:
  // Null unless each starts with an ASCII letter, digit or underscore.
  static std::unique_ptr<WordFilter> for_texts(std::span<const std::string_view> texts);

  // The next position from `at` on at which one of them may start, in either case; or kNowhere. Charges.
  size_t next_start(std::string_view text, size_t at) const;

 private:
  size_t bit_of(const char* word, size_t length) const;

  Vector<uint64_t> bits_;
  int shift_ = 0;
};

}  // namespace fuelsh::re
