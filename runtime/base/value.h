// The shell's value: sixteen bytes, whose last is a tag that says what the others hold.
//
//     0 to 15    that many bytes of text, in place, with zeros after them
//     kInteger   a number in the low word, which stands for its decimal digits
//     kLong      a Buffer in the low word, and in the high one which of its bytes are this string
//     others     a Container in the low word, or nothing
//
// So most words of a script need no allocation, copying any value is two words and perhaps a count, and two short
// strings are equal when their bits are. Text is short whenever it can be, but `42` may be text or a number, and
// neither a result nor a price may tell which.
//
// Strings that share a Buffer see parts of it. The one that reaches its end may append in place, since no other can
// see those bytes, and that is what makes `s=$s$x` in a loop take linear time:
//
//     b=$a; a+=x      # b still sees its own length, and nothing was copied
//     b+=y            # b no longer holds the end, so it moves to a buffer of its own
#pragma once

#include <bit>
#include <cstring>
#include <string_view>

#include "runtime/base/bytes.h"
#include "runtime/base/text.h"

namespace fuelsh {

static_assert(std::endian::native == std::endian::little, "a short string runs from the low word into the high one");

struct Container : Counted {
  Container() = default;
  Container(const Container&) = default;
  virtual ~Container() = default;
  // Needed by those that a shell keeps from run to run.
  virtual void freeze_parts(Freezer& /*freezer*/) const {}
};

class Value {
 public:
  static constexpr size_t kInlineCapacity = 15;
  static constexpr size_t kLargestOffset = (1 << 22) - 1;  // of a string in its buffer

  // Tags up to kInlineCapacity are the length of an inline string. Those that hold a count have the bit of kLong.
  enum Tag : uint8_t {
    kInteger = 16,  // stands for the string of its decimal digits
    kLong = 64,
    kArray,     // an indexed array, or the words of ${a[@]}
    kStarList,  // the words of ${a[*]}, which are joined when quoted
    kCompound,  // NAME=(...) on its way to declare
    kAssoc,
    kUnset = 128,
    kKeyMark,  // in an array literal: the next two values are [key]=value
  };

  Value() = default;
  explicit Value(std::string_view text) {
    if (text.size() <= kInlineCapacity) set_inline(text);
    else set_long(text);
  }
  template <class T>
  Value(Tag tag, Ref<T> container) : Value(tag, reinterpret_cast<uintptr_t>(upcast(container.leak()))) {}
  static Value of(int64_t number) { return {kInteger, static_cast<uint64_t>(number)}; }
  // Part of a buffer, which is longer than kInlineCapacity.
  static Value sharing(Ref<Buffer> buffer, size_t length, size_t offset = 0) {
    if (length > kLongest) trap(TrapKind::Memory);
    Value value(kLong, reinterpret_cast<uintptr_t>(buffer.leak()));
    value.high_ |= uint64_t{offset} << kLengthBits | length;
    return value;
  }
  // As `parsed`, but text that is most of a large buffer stays there, so that it is not held twice.
  static Value taken_from(const Bytes& bytes);
  static Value unset() { return {kUnset, uint64_t{0}}; }
  static Value key_mark(bool append) { return {kKeyMark, uint64_t{append}}; }
  // An integer when the text is the digits of one.
  static Value parsed(std::string_view text) {
    int64_t number = 0;
    return parse_canonical_integer(text, number) ? of(number) : Value(text);
  }

  Value(const Value& other) : low_(other.low_), high_(other.high_) {
    if (counted()) owner().retain();
  }
  Value(Value&& other) noexcept : low_(std::exchange(other.low_, 0)), high_(std::exchange(other.high_, 0)) {}
  Value& operator=(const Value& other) {  // NOLINT(bugprone-unhandled-self-assignment): retains first
    if (other.counted()) other.owner().retain();
    replace(other.low_, other.high_);
    return *this;
  }
  Value& operator=(Value&& other) noexcept {
    const uint64_t low = std::exchange(other.low_, 0);
    replace(low, std::exchange(other.high_, 0));
    return *this;
  }
  ~Value() {
    if (counted()) release(low_, high_);
  }

  uint8_t tag() const { return static_cast<uint8_t>(high_ >> kTagShift); }
  bool is_integer() const { return tag() == kInteger; }
  bool is_scalar() const { return tag() <= kLong; }
  bool is_unset() const { return tag() == kUnset; }
  bool is_list() const { return tag() == kArray || tag() == kStarList; }
  bool is_empty_text() const { return high_ == 0; }

  int64_t integer() const { return static_cast<int64_t>(low_); }
  void set_integer(int64_t number) { replace(static_cast<uint64_t>(number), uint64_t{kInteger} << kTagShift); }
  void clear() { replace(0, 0); }
  // The number, if this is an integer or the canonical digits of one.
  bool to_integer(int64_t& number) const {
    if (!is_integer()) return is_scalar() && parse_canonical_integer(view(), number);
    number = integer();
    return true;
  }

  // The text of a string; empty for anything else. An inline string's view points into this object.
  std::string_view view() const {
    if (tag() <= kInlineCapacity) return {reinterpret_cast<const char*>(this), tag()};
    return tag() == kLong ? std::string_view(buffer()->data() + offset(), long_size()) : std::string_view();
  }
  // The text of any scalar, turning an integer into its digits first.
  std::string_view str() {
    if (is_integer()) spell_out();
    return view();
  }
  Bytes bytes() const;
  // `text` is part of this value's. Most of a long string shares its bytes, so that `s=${s:1}` takes constant time.
  Value part(std::string_view text) const { return text.size() < kLeastShared ? Value(text) : long_part(text); }
  // A long string's buffer remembers the answer, so that indexing it stays cheap. It goes for what lies before it there
  // too.
  bool is_ascii() const { return is_known_ascii() || (tag() == kLong && find_whether_ascii()); }
  // The same, if that needs no look at its bytes.
  bool is_known_ascii() const {
    if (tag() <= kInlineCapacity) return ((low_ | (high_ & kBelowTag)) & 0x8080808080808080) == 0;
    return tag() != kLong || __atomic_load_n(&buffer()->ascii_prefix, __ATOMIC_RELAXED) >= offset() + long_size();
  }

  // Amortised constant time a byte, even while others hold the old string.
  void append(std::string_view text);
  void append(const Value& other) {
    if (!append_short(other)) append_other(other);
  }
  // False, with nothing done, unless both are short text and so is their sum.
  bool append_short(const Value& other) {
    const size_t size = size_t{tag()} + other.tag();
    if (size < sizeof low_) {
      low_ |= other.low_ << (8 * tag());
      high_ += other.high_;
      return true;
    }
    if (size > kInlineCapacity) return false;
    const unsigned shift = 8 * tag();
    const uint64_t added = other.low_;
    const uint64_t above = other.high_ & kBelowTag;
    if (shift < 64) {
      high_ |= above << shift | added >> 1 >> (63 - shift);
      low_ |= added << shift;
    } else {
      high_ |= added << (shift - 64);
    }
    high_ = (high_ & kBelowTag) | uint64_t{size} << kTagShift;
    return true;
  }

  // Makes room for a long string that is its buffer's only holder to grow to that size. It costs no fuel.
  void reserve(size_t size);

  // How much a long string that ends its buffer can be added to without moving.
  size_t spare_room() const { return buffer()->capacity - buffer()->used; }

  // For a constant of the program: adding to it costs the same however often it has been used.
  void seal() const {
    if (tag() == kLong) buffer()->seal();
  }

  template <class T>
  T& as() const {
    return static_cast<T&>(*reinterpret_cast<Container*>(low_));
  }
  void retag(Tag tag) { high_ = uint64_t{tag} << kTagShift; }

  // The same bits: cheap, and true for equal short strings and equal integers.
  bool identical(const Value& other) const { return low_ == other.low_ && high_ == other.high_; }
  // Whether `identical` says if their text is the same.
  bool compares_by_bits(const Value& other) const {
    return (tag() | other.tag()) <= kInlineCapacity || (is_integer() && other.is_integer());
  }
  bool same_text(const Value& other) const {
    return compares_by_bits(other) ? identical(other) : same_long_text(other);
  }
  // Of short text. It is quick, and proof against nothing.
  uint32_t short_hash() const {
    const uint64_t mixed = low_ * 0x9E3779B97F4A7C15 ^ high_;
    return static_cast<uint32_t>((mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93 >> 32);
  }

 private:
  friend class Freezer;
  static constexpr int kTagShift = 56;
  static constexpr uint64_t kBelowTag = (uint64_t{1} << kTagShift) - 1;
  static constexpr int kLengthBits = 34;
  static constexpr uint64_t kLongest = (uint64_t{1} << kLengthBits) - 1;
  static constexpr size_t kLeastShared = 512;

  Value(Tag tag, uint64_t payload) : low_(payload), high_(uint64_t{tag} << kTagShift) {}
  static Container* upcast(Container* container) { return container; }
  static bool counted(uint64_t high) { return (high & uint64_t{kLong} << kTagShift) != 0; }
  bool counted() const { return counted(high_); }
  Buffer* buffer() const { return reinterpret_cast<Buffer*>(low_); }
  size_t offset() const { return static_cast<size_t>(high_ >> kLengthBits) & kLargestOffset; }
  size_t long_size() const { return static_cast<size_t>(high_ & kLongest); }
  // The count is one word into either, so the choice costs nothing.
  const Counted& owner() const { return tag() == kLong ? static_cast<Counted&>(*buffer()) : as<Container>(); }

  void replace(uint64_t low, uint64_t high) {
    const uint64_t old_low = std::exchange(low_, low);
    const uint64_t old_high = std::exchange(high_, high);
    if (counted(old_high)) [[unlikely]]
      release(old_low, old_high);
  }
  template <class Word>
  static uint64_t load(const char* bytes) {
    Word word;
    std::memcpy(&word, bytes, sizeof word);
    return word;
  }
  // Overlapping loads rather than a memcpy of unknown size. Unused bytes stay zero, so words compare as strings do.
  void set_inline(std::string_view text) {
    const char* bytes = text.data();
    const size_t size = text.size();
    high_ = uint64_t{size} << kTagShift;
    if (size >= 8) {
      low_ = load<uint64_t>(bytes);
      high_ |= load<uint64_t>(bytes + size - 8) >> 8 >> (8 * (15 - size));
    } else if (size >= 4) {
      low_ = load<uint32_t>(bytes) | load<uint32_t>(bytes + size - 4) << (8 * (size - 4));
    } else if (size > 0) {
      low_ = load<uint8_t>(bytes) | load<uint8_t>(bytes + size / 2) << (8 * (size / 2)) |
             load<uint8_t>(bytes + size - 1) << (8 * (size - 1));
    }
  }
  void set_long(std::string_view text);
  void spell_out();
  void append_with_growth(std::string_view text);
  void spell_out_small();
  void spell_out_large();
  void append_other(const Value& other);
  bool append_short_in_place(const Value& other);
  void append_any(const Value& other);
  void append_to_short(std::string_view text);
  void append_to_long(std::string_view old, std::string_view text);
  Value long_part(std::string_view text) const;
  bool find_whether_ascii() const;
  bool same_long_text(const Value& other) const;
  static void release(uint64_t low, uint64_t high);

  uint64_t low_ = 0;
  uint64_t high_ = 0;
};

// A scalar's text, without changing the value. Valid while both live.
class Text : public std::string_view {
 public:
  explicit Text(const Value& value) {
    static_cast<std::string_view&>(*this) = value.is_integer() ? digits_.set(value.integer()) : value.view();
  }
  Text(const Text&) = delete;
  Text& operator=(const Text&) = delete;
  std::string_view view() const { return {data(), size()}; }

 private:
  Decimal digits_;
};

}  // namespace fuelsh
