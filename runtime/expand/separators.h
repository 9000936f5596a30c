// IFS, in the form that splitting needs.
#pragma once

#include "runtime/base/unicode.h"
#include "runtime/state/shell.h"

namespace fuelsh {

class Separators {
 public:
  static constexpr std::string_view kDefault = " \t\n";

  explicit Separators(Shell& shell) : text_(shell.variable(slot::kIfs).value), utf8_(shell.state.utf8) {
    if (shell.variable(slot::kIfs).has(Variable::kNameRef | Variable::kArrayFlags))
      text_ = shell.variables.read({slot::kIfs});
    if (!text_.is_scalar()) text_ = Value(kDefault);
    owe_bytes(text_.str().size(), price::kByteLoop);
    for (const char c : text_.view()) kinds_[index(c)] = is_space(c) ? kWhitespace : kOther;
  }

  bool empty() const { return text_.is_empty_text(); }
  // What joins "$*".
  std::string_view first() const {
    return empty() ? "" : text_.view().substr(0, decode_character(text_.view(), utf8_).length);
  }

  // The length of the separator at `at`, or 0.
  size_t length_at(std::string_view text, size_t at) const {
    if (!has_byte(text[at])) return 0;
    return index(text[at]) < 0x80 || !utf8_ ? 1 : multibyte_length(text, at);
  }
  // Where the next separator starts, or the end.
  size_t find(std::string_view text, size_t at) const {
    while (at < text.size() && (!has_byte(text[at]) || length_at(text, at) == 0)) ++at;
    return at;
  }
  // Runs of these count as one separator, and vanish at the ends.
  bool is_whitespace(char c) const { return kinds_[index(c)] == kWhitespace; }

 private:
  static unsigned index(char c) { return static_cast<unsigned char>(c); }
  bool has_byte(char c) const { return kinds_[index(c)] != kNone; }
  [[gnu::noinline]] size_t multibyte_length(std::string_view text, size_t at) const {
    for (size_t back = 1; back <= std::min<size_t>(at, 3); ++back) {
      if (decode_utf8(text.substr(at - back)).length > back) return 0;  // the middle of a character
    }
    text.remove_prefix(at);
    const Character next = decode_utf8(text);
    charge_bytes(text_.view().size(), next.valid() ? price::kScan : price::kByteLoop);
    const bool found =
        next.valid() ? find_text(text_.view(), text.substr(0, next.length)) != kNowhere : !is_valid_utf8(text_.view());
    return found ? next.length : 0;
  }

  Value text_;
  enum Kind : uint8_t { kNone, kWhitespace, kOther } kinds_[256] = {};
  bool utf8_;
};

}  // namespace fuelsh
