// jq's value: sixteen bytes that hold a number or a short string, or point to one counted block.
#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string_view>

#include "runtime/base/copy_text.h"
#include "runtime/base/text.h"

namespace fuelsh::jq {

// In the order in which they sort.
enum class Kind : uint8_t { Null, False, True, Number, String, Array, Object };

struct Member;

// Whatever changes a value copies its block first, unless nobody else holds it. But a value knows its own length, and
// so whoever holds the end of a block adds to it in place, unseen by those who hold less. That keeps this linear,
// although the old object still holds the list while it grows:
//
//     reduce inputs as $x ({list: []}; {list: (.list + [$x])})
class Json {
 public:
  Json() = default;
  explicit Json(double number) : Json(kNumber, std::bit_cast<uint64_t>(number)) {}
  // The text must be UTF-8.
  explicit Json(std::string_view text) {
    if (text.size() <= kShortest) fill_short(text);
    else fill_long(text);
  }
  static Json boolean(bool truth) { return {truth ? kTrue : kFalse, 0}; }
  static Json count(size_t number) { return Json(static_cast<double>(number)); }
  // Bytes that are not UTF-8 become U+FFFD.
  static Json from_bytes(std::string_view bytes);
  // Sixteen bytes must be readable at `text`, and `size` be less.
  static Json short_string(const char* text, size_t size) {
    Json value(static_cast<Tag>(size), 0);
    uint64_t words[2];
    std::memcpy(words, text, sizeof words);
    const uint64_t mask = (uint64_t{1} << (8 * (size & 7))) - 1;
    value.low_ = size < 8 ? words[0] & mask : words[0];
    value.high_ |= size < 8 ? 0 : words[1] & mask;
    return value;
  }
  // A number that prints as `digits`.
  static Json literal(double number, std::string_view digits);
  static Json array(size_t capacity = 0);
  static Json array_of(std::initializer_list<Json> items);
  static Json object(size_t capacity = 0);
  // These two move their arguments; an object's are keys and values in turn.
  static Json gather_array(std::span<Json> items);
  static Json gather_object(std::span<Json> pairs);
  // What an operation gives in place of a value: an error to raise, or no result.
  static Json failure(Json error);
  static Json nothing() { return {kNothing, 0}; }

  Json(const Json& other) : low_(other.low_), high_(other.high_) {
    if (counted()) ++block()->refs;
  }
  Json(Json&& other) noexcept : low_(std::exchange(other.low_, 0)), high_(std::exchange(other.high_, kNullBits)) {}
  Json& operator=(const Json& other) { return *this = Json(other); }
  Json& operator=(Json&& other) noexcept {
    Json taken(std::move(other));
    std::swap(low_, taken.low_);
    std::swap(high_, taken.high_);
    return *this;
  }
  [[gnu::always_inline]] ~Json() {
    if (counted() && --block()->refs == 0) destroy(block());
  }

  Kind kind() const;
  std::string_view type_name() const;
  bool is_null() const { return tag() == kNull; }
  bool is_boolean() const { return tag() == kFalse || tag() == kTrue; }
  bool is_number() const { return tag() == kNumber || tag() == kLiteral; }
  bool is_plain_number() const { return tag() == kNumber; }
  bool is_literal() const { return tag() == kLiteral; }
  bool is_string() const { return tag() <= kShortest || tag() == kLong; }
  bool is_array() const { return tag() == kArray; }
  bool is_object() const { return tag() == kObject; }
  bool is_container() const { return is_array() || is_object(); }
  bool is_nothing() const { return tag() == kNothing; }
  bool failed() const { return tag() == kFailure; }
  bool truthy() const { return tag() != kNull && tag() != kFalse; }
  bool identical(const Json& other) const { return low_ == other.low_ && high_ == other.high_; }
  // Both are strings.
  bool same_string(const Json& other) const { return identical(other) || (tag() == kLong && same_long(other)); }

  double number() const { return is_literal() ? *payload<double>() : std::bit_cast<double>(low_); }
  std::string_view digits() const { return {payload<char>() + sizeof(double), block()->size}; }
  // A short string's view points into this object.
  std::string_view text() const {
    if (tag() == kLong) return {payload<char>(), size()};
    return {reinterpret_cast<const char*>(this), tag()};
  }
  const Json& error() const { return *payload<Json>(); }
  size_t size() const { return static_cast<uint32_t>(high_); }
  std::span<const Json> items() const { return {first_item(), size()}; }
  std::span<const Member> members() const;
  const Json& operator[](size_t index) const { return first_item()[index]; }
  // A container's value at a position.
  const Json& element(size_t index) const;
  Json slice(size_t start, size_t count) const;
  const Json* find(const Json& key) const;
  Json get(std::string_view key) const;

  void append(std::string_view more);
  void push(Json item) {
    own(size() + 1);
    ::new (first_item() + size()) Json(std::move(item));
    grow_by(1);
  }
  // Adds an array's items to an array, or an object's members to an object.
  void extend(const Json& more);
  void resize(size_t size);
  std::span<Json> edit_items();
  // The value under a key, which is added with null if it is new.
  Json& edit(const Json& key);
  void set(std::string_view key, Json value) { edit(Json(key)) = std::move(value); }
  void erase(const Json& key);

 private:
  enum Tag : uint8_t {
    kShortest = 15,  // tags up to here are the length of a string held inline
    kNull,
    kFalse,
    kTrue,
    kNumber,
    kNothing,
    kLiteral,  // from here on, counted
    kLong,
    kArray,
    kObject,
    kFailure,
  };
  struct Block {
    uint32_t refs;
    uint32_t size;  // how much is filled, which may be more than one holder sees
    uint32_t capacity;
    Tag tag;
    bool has_holes;  // erased members have null keys; each holder then sees all the others
  };
  // The high word is the tag, where an array starts in its block, and the length.
  static constexpr int kOffsetShift = 32;
  static constexpr size_t kLargestOffset = (1 << 24) - 1;
  static constexpr int kTagShift = 56;
  static constexpr uint64_t kNullBits = uint64_t{kNull} << kTagShift;

  Json(Tag tag, uint64_t payload) : low_(payload), high_(uint64_t{tag} << kTagShift) {}
  uint8_t tag() const { return static_cast<uint8_t>(high_ >> kTagShift); }
  bool counted() const { return high_ >= uint64_t{kLiteral} << kTagShift; }
  Block* block() const { return reinterpret_cast<Block*>(low_); }
  template <class T>
  T* payload() const {
    return reinterpret_cast<T*>(block() + 1);
  }

  size_t offset() const { return high_ >> kOffsetShift & kLargestOffset; }
  Json* first_item() const { return payload<Json>() + offset(); }
  // Only at the end of the block.
  void grow_by(size_t count) {
    block()->size += static_cast<uint32_t>(count);
    high_ += count;
  }
  bool can_grow_to(size_t size) const {
    return offset() + this->size() == block()->size && offset() + size <= block()->capacity;
  }

  void fill_short(std::string_view text) {
    const ShortWords words(text);
    low_ = words.low;
    high_ = words.high | uint64_t{text.size()} << kTagShift;
  }
  void fill_long(std::string_view text);
  static size_t block_bytes(Tag tag, size_t capacity);
  static Json with_block(Tag tag, size_t capacity);
  static void destroy(Block* dead);
  bool same_long(const Json& other) const;
  void own(size_t size) {
    if (block()->refs != 1 || !can_grow_to(size)) move_to_own_block(size);
  }
  void move_to_own_block(size_t size);
  void drop_items_from(size_t size);
  bool may_hold(const Block* wanted, int depth, size_t& budget) const;
  bool can_share_growth(const Json& more) const;
  uint32_t& bucket(const Json& key) const;
  void fill_buckets() const;
  void close_holes() const;
  Json& add_member(const Json& key);

  uint64_t low_ = 0;
  uint64_t high_ = kNullBits;
};

struct Member {
  Json key;
  Json value;
};

inline std::span<const Member> Json::members() const {
  if (block()->has_holes) [[unlikely]]
    close_holes();
  return {payload<Member>(), size()};
}

inline const Json& Json::element(size_t index) const { return is_array() ? (*this)[index] : members()[index].value; }

}  // namespace fuelsh::jq
