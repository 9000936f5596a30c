// printf and sprintf, and the conversion of numbers through CONVFMT and OFMT.
#pragma once

#include <array>

#include "builtins/awk/functions.h"
#include "builtins/support/directive.h"
#include "runtime/base/copy_text.h"

namespace fuelsh::awk {

// Text under construction: a String without its checks and terminator.
class TextBuilder {
 public:
  void clear() { size_ = 0; }
  std::string_view view() const { return {bytes_.data(), size_}; }
  // Room for `count` more bytes; then commit the end of what was written.
  char* reserve(size_t count) {
    if (count >= bytes_.size() - size_) grow(count);
    return bytes_.data() + size_;
  }
  void commit(const char* end) { size_ = static_cast<size_t>(end - bytes_.data()); }
  void append(std::string_view text) { commit(copy_text(reserve(text.size()), text)); }
  // A short string's whole cell is copied at once.
  void append(const Cell& text) {
    if (!text.is_short()) return append(text.view());
    text.copy_short_to(reserve(sizeof(Cell)));
    size_ += text.view().size();
  }
  void append(size_t count, char c) {
    constexpr size_t kFew = 32;  // filled without a call
    if (count <= kFew) std::memset(reserve(kFew), c, kFew);
    else std::memset(reserve(count), c, count);
    size_ += count;
  }
  void put(char c) {
    *reserve(1) = c;
    ++size_;
  }

 private:
  void grow(size_t count);

  Vector<char> bytes_;
  size_t size_ = 0;
};

void append_formatted(TextBuilder& out, std::string_view format, CellList arguments, const Cell& convfmt, bool utf8,
                      Dialect dialect = Dialect::Gawk);

// The formats that a program keeps using, taken apart once. Fuel is the same as without them.
class Formats {
 public:
  struct Piece {
    std::string_view before;
    Directive directive;  // with no letter, for the text at the end
  };

  void append(TextBuilder& out, const Cell& format, CellList arguments, const Cell& convfmt, bool utf8,
              Dialect dialect);

 private:
  struct Known {
    Cell format;
    bool repeated = false;
    Vector<Piece> pieces;  // none for a format that must be read each time
  };

  std::array<Known, 8> known_;
  size_t oldest_ = 0;
};

// For a number that does not fit an integer.
Cell format_number(double number, std::string_view format);

}  // namespace fuelsh::awk
