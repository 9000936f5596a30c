// curl's shorthand for many URLs: {a,b}, [1-10], [001-100:5] and [a-z].
#pragma once

#include "runtime/base/text.h"

namespace fuelsh::net {

class UrlPattern {
 public:
  // Gives what is wrong with it, if anything. With `literal`, it stands only for itself.
  std::string_view read(std::string_view text, bool literal);

  String current() const;
  // The name with #1, #2... replaced by the current choices.
  String fill(std::string_view name) const;
  // False after the last.
  bool advance();

 private:
  struct Piece {
    String choice() const;

    std::string_view before;
    Vector<String> words;  // of a set, and then the numbers index them
    int64_t first = 0;
    int64_t last = 0;
    int64_t step = 1;
    int64_t at = 0;
    size_t width = 0;
    bool letters = false;
  };

  static bool read_range(std::string_view text, Piece& piece);

  Vector<Piece> pieces_;
  std::string_view tail_;
  bool literal_ = false;
};

}  // namespace fuelsh::net
