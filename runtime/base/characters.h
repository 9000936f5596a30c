// A string's UTF-8 characters by number, in constant time and for a price that stops growing at one block.
//
// A long string's buffer gets an index when it is first needed: how many characters start before each block. Making it
// is about as quick as copying the bytes, which has been paid for, so no bill shows whether it was there already.
#pragma once

#include "runtime/base/value.h"

namespace fuelsh {

// Where the last few strings that are too short for an index were last read. A loop over one goes on from there.
struct Bookmarks {
  struct Bookmark {
    Value text;
    size_t count = 0;
    size_t character = 0;
    size_t offset = 0;
    size_t width = 0;  // of the character there, if it is known

    // As Characters::count, at its price.
    size_t measure() const {
      charge(price::kItem + current_meter->fuel_for(text.view().size(), price::kScan));
      return count;
    }
    // As Characters::part for one character, if it is the first, the last that was read or the next. Otherwise empty,
    // and free.
    std::string_view step_to(int64_t wanted);
  };

  Bookmark* find(const Value& text) {
    if (text.is_empty_text()) return nullptr;
    if (!marks[newest].text.identical(text) && marks[newest ^ 1].text.identical(text)) newest ^= 1;
    return marks[newest].text.identical(text) ? &marks[newest] : nullptr;
  }

  Bookmark marks[2];
  size_t newest = 0;
};

class Characters {
 public:
  // With `utf8` off, each byte is a character. The value must outlive this.
  Characters(const Value& value, bool utf8, Bookmarks& bookmarks) : text_(value), narrow_(!utf8 || value.is_ascii()) {
    if (!narrow_) prepare(value, bookmarks);
  }

  size_t count() const { return narrow_ ? text_.size() : count_wide(); }
  // At most `most` characters, from the `first`, which is no more than the count.
  std::string_view part(size_t first, size_t most) const {
    return narrow_ ? text_.substr(first, most) : wide_part(first, most);
  }

 private:
  void prepare(const Value& value, Bookmarks& bookmarks);
  size_t count_up_to(size_t end) const;
  size_t count_wide() const;
  std::string_view wide_part(size_t first, size_t most) const;
  size_t offset_of(size_t character) const;
  size_t characters_before(size_t block) const;

  Text text_;
  bool narrow_;
  size_t skipped_ = 0;  // characters of `text_` that lie before the string's own
  size_t blocks_ = 0;   // that the index covers
  const uint64_t* index_ = nullptr;
  Bookmarks::Bookmark* bookmark_ = nullptr;
};

}  // namespace fuelsh
