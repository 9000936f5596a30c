// Makes one string of many pieces, at the price of appending each. Short ones are gathered and appended together.
#pragma once

#include <algorithm>
#include <cstring>

#include "runtime/base/value.h"

namespace fuelsh {

class Joiner {
 public:
  [[gnu::always_inline]] void add(const Value& piece) {
    if (piece.tag() > Value::kInlineCapacity || !gather(piece.view(), sizeof piece)) add_other(piece);
  }

  Value finish() {
    append_gathered();
    return std::move(joined_);
  }

 private:
  static constexpr size_t kMostGathered = 512;

  // At least `readable` bytes can be read there. False, with nothing done, if there is no room.
  [[gnu::always_inline]] bool gather(std::string_view text, size_t readable) {
    if (count_ + text.size() > room_) return false;
    if (text.empty()) return true;
    owe_for_adding(nullptr, {}, text.size());
    std::memcpy(gathered_ + count_, text.data(), readable);
    count_ += text.size();
    return true;
  }

  void add_other(const Value& piece) {
    if (piece.is_integer()) {
      if (const Decimal digits(piece.integer()); gather(digits.view(), digits.view().size())) return;
    }
    append_gathered();
    const size_t before = joined_.view().size();
    joined_.append(piece);
    // Adding has a price by size alone, once the string is long and ends its buffer, and until it is large.
    const size_t size = joined_.view().size();
    const bool is_plain = before > Value::kInlineCapacity && size > before && size + kMostGathered < kLargeBlock;
    room_ = is_plain ? std::min(joined_.spare_room(), kMostGathered) : 0;
  }

  void append_gathered() {
    if (count_ == 0) return;
    const Prepaid prepaid;
    joined_.append({gathered_, std::exchange(count_, 0)});
  }

  Value joined_;
  size_t room_ = 0;
  size_t count_ = 0;
  char gathered_[kMostGathered + sizeof(Value)];
};

}  // namespace fuelsh
