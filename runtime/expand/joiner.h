// Makes one string of many pieces, at the price of appending each. Short ones are gathered and appended together.
#pragma once

#include <cstring>

#include "runtime/base/value.h"

namespace fuelsh {

class Joiner {
 public:
  [[gnu::always_inline]] void add(const Value& piece) {
    if (gathers_ && piece.tag() <= Value::kInlineCapacity) gather(piece.view(), sizeof piece);
    else add_other(piece);
  }

  Value finish() {
    append_gathered();
    return std::move(joined_);
  }

 private:
  static constexpr size_t kMostGathered = 512;
  static constexpr size_t kLongestPiece = 32;

  // At least `readable` bytes can be read there.
  [[gnu::always_inline]] void gather(std::string_view text, size_t readable) {
    if (text.empty()) return;
    owe_for_adding(nullptr, {}, text.size());
    std::memcpy(gathered_ + count_, text.data(), readable);
    if ((count_ += text.size()) > kMostGathered) append_gathered();
  }

  void add_other(const Value& piece) {
    if (gathers_ && piece.is_integer()) {
      const Decimal digits(piece.integer());
      return gather(digits.view(), digits.view().size());
    }
    append_gathered();
    const size_t before = joined_.view().size();
    joined_.append(piece);
    note_growth_from(before);
  }

  [[gnu::noinline]] void append_gathered() {
    if (count_ == 0) return;
    const Prepaid prepaid;
    const size_t before = joined_.view().size();
    joined_.append({gathered_, std::exchange(count_, 0)});
    note_growth_from(before);
  }

  // Adding has the same price whatever came before, once the string is long and ends its buffer, until it is large.
  void note_growth_from(size_t before) {
    const size_t size = joined_.view().size();
    gathers_ = before > Value::kInlineCapacity && size > before && size + sizeof gathered_ < kLargeBlock;
  }

  Value joined_;
  bool gathers_ = false;
  size_t count_ = 0;
  char gathered_[kMostGathered + kLongestPiece];
};

}  // namespace fuelsh
