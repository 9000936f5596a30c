// awk's value: sixteen bytes that hold a number, a short string, or a counted string or array.
#pragma once

#include <bit>
#include <cstring>
#include <span>
#include <string_view>

#include "runtime/base/bytes.h"
#include "runtime/base/copy_text.h"
#include "runtime/base/text.h"
#include "runtime/base/value.h"

namespace fuelsh::awk {

class Array;
__extension__ using Wide = unsigned __int128;

// Ends the program. Only the command's entry catches it.
struct Fatal {
  String message;
  bool lacking = false;  // the message names a feature of gawk that is not here
};
[[noreturn]] void fatal(std::string_view message);
[[noreturn]] void lack(std::string_view feature);
inline constexpr std::string_view kScalarAsArray = "attempt to use a scalar value as an array";
inline constexpr std::string_view kArrayAsScalar = "attempt to use array in a scalar context";

template <class Word>
uint64_t load_word(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

class Cell {
 public:
  static constexpr size_t kShortCapacity = 15;
  static constexpr size_t kLongText = 256;  // from which sharing beats copying

  // Text from input compares as a number when it looks like one.
  enum Origin : uint8_t { kProgram = 0, kInput = 0x10 };
  // Tags below kNumber are a short string's origin and length.
  enum Tag : uint8_t {
    kNumber = 0x20,
    kUnset = 0x21,     // both 0 and ""; untyped, and so free to become an array, until it is used as a scalar
    kHole = 0x22,      // no element, in an array's storage
    kIndex = 0x23,     // a whole subscript from `for (k in a)`: as in gawk, text once it is compared or printed
    kBorrowed = 0x30,  // a long field, only ever in a temporary; a copy of it owns its text
    kLong = 0x40,
    kRegex = 0x41,
    kPart = 0x42,       // text that starts some way into its buffer
    kRoomyPart = 0x43,  // the same, in a buffer that starts with the count of bytes that are still free before the text
    kLongInput = 0x50,
    kArray = 0x60,
  };

  Cell() = default;
  explicit Cell(double number) : Cell(kNumber, std::bit_cast<uint64_t>(number)) {}
  explicit Cell(std::string_view text, Origin origin = kProgram) {
    if (text.size() <= kShortCapacity) [[likely]]
      fill_short(text, origin);
    else fill_long(text, origin == kInput ? kLongInput : kLong);
  }
  static Cell count(size_t number) { return Cell(static_cast<double>(static_cast<int64_t>(number))); }
  static Cell hole() { return {kHole, 0}; }
  static Cell unassigned() { return {kUnset, 0, kMarked}; }
  static Cell boolean(bool truth) { return {kNumber, std::bit_cast<uint64_t>(truth ? 1.0 : 0.0), kMarked}; }
  static Cell index(double whole) { return {kIndex, std::bit_cast<uint64_t>(whole)}; }
  static Cell regex(std::string_view pattern);
  static Cell new_array();
  static Cell borrow(std::string_view field) {
    if (field.size() <= kShortCapacity) return Cell(field, kInput);
    return {kBorrowed, reinterpret_cast<uintptr_t>(field.data()), field.size()};
  }

  Cell(const Cell& other) : low_(other.low_), high_(other.high_) {
    if (counted()) buffer()->retain();
    else if (tag() == kBorrowed) [[unlikely]] fill_long(other.view(), kLongInput);
  }
  Cell(Cell&& other) noexcept : low_(std::exchange(other.low_, 0)), high_(std::exchange(other.high_, kUnsetWord)) {}
  Cell& operator=(const Cell& other) { return *this = Cell(other); }
  Cell& operator=(Cell&& other) noexcept {
    const uint64_t low = std::exchange(other.low_, 0);
    replace(low, std::exchange(other.high_, kUnsetWord));
    return *this;
  }
  ~Cell() {
    if (counted()) release(low_, high_);
  }

  uint8_t tag() const { return static_cast<uint8_t>(high_ >> kTagShift); }
  bool is_number() const { return tag() == kNumber; }
  bool is_boolean() const { return high_ == (kNumberWord | kMarked); }
  bool is_index() const { return tag() == kIndex; }
  bool is_untyped() const { return high_ == kUnsetWord; }
  bool is_unset() const { return tag() == kUnset; }
  bool holds_double() const { return high_ >> (kTagShift + 1) == kNumber >> 1; }
  bool is_hole() const { return tag() == kHole; }
  bool is_short() const { return tag() < kNumber; }
  bool is_input() const { return (tag() & kInput) != 0; }
  bool is_array() const { return tag() == kArray; }
  bool is_borrowed() const { return tag() == kBorrowed; }
  bool is_regex() const { return tag() == kRegex; }
  bool is_part() const { return tag() >> 1 == kPart >> 1; }
  bool is_shared_text() const { return counted() && !is_array(); }
  bool is_text() const { return (tag() & 0xF0) != kNumber && !is_array(); }

  double raw_number() const { return std::bit_cast<double>(low_); }
  double number() const { return holds_double() ? raw_number() : parse(); }
  // True for numbers, and for input that looks like one.
  bool numeric(double& number) const;
  bool truth() const { return holds_double() ? raw_number() != 0 : text_truth(); }
  void set(double number) { replace(std::bit_cast<uint64_t>(number), kNumberWord); }
  void clear() { replace(0, kUnsetWord); }

  // Only for text. A short string's view points into this object.
  std::string_view view() const {
    if (is_short()) return {reinterpret_cast<const char*>(this), size_t{tag()} & kShortCapacity};
    if (is_part()) [[unlikely]]
      return {buffer()->data() + part_offset(), high_ & kLongestPart};
    return {counted() ? buffer()->data() : reinterpret_cast<const char*>(low_), high_ & kLengthMask};
  }
  // Only for text. A long string remembers the answer, so that indexing it stays cheap.
  bool is_ascii() const { return is_short() ? ((low_ | (high_ & kLengthMask)) & kHighBits) == 0 : long_is_ascii(); }
  // Only for long text that is neither borrowed nor a part.
  Value shared() const { return Value::sharing(Ref(buffer()), view().size()); }
  // This text and `more`. Amortised constant time a byte, so s = s x is cheap.
  Cell extended(std::string_view more) const;
  // The same for s = x s. Only for shared text.
  Cell preceded_by(std::string_view front) const;
  // For some of this text's own bytes. Most of a long string is not copied, so s = substr(s, 2) is cheap.
  Cell slice(std::string_view bytes) const {
    return bytes.size() > kLongText && counted() ? long_slice(bytes) : Cell(bytes);
  }
  // Adds short text to this text, if that needs no allocation.
  bool append_in_place(const Cell& more) {
    if (!more.is_short()) return false;
    const size_t added = more.view().size();
    if (is_short()) {
      const size_t size = view().size();
      if (size + added > kShortCapacity) return false;
      const Wide shifted = (Wide{more.high_ & kLengthMask} << 64 | more.low_) << (8 * size);
      low_ |= static_cast<uint64_t>(shifted);
      high_ = (high_ & kLengthMask) | static_cast<uint64_t>(shifted >> 64) | (size + added) << kTagShift;
      return true;
    }
    if (tag() != kLong || !buffer()->can_append(view().data() + view().size(), sizeof more)) return false;
    more.copy_short_to(buffer()->data() + buffer()->used);
    buffer()->used += added;
    high_ += added;
    return true;
  }
  // Writes sixteen bytes, the text first. By words, since that is how the cell was just written.
  void copy_short_to(char* out) const {
    std::memcpy(out, &low_, sizeof low_);
    std::memcpy(out + sizeof low_, &high_, sizeof high_);
  }
  // Only for short ASCII text: flips the case of the letters from `first` to `first` + 25.
  Cell with_case_flipped(char first) const {
    const auto flips = [first](uint64_t word) {
      const auto from = [word](int byte) { return word + (kHighBits >> 7) * static_cast<uint64_t>(0x80 - byte); };
      return (from(first) & ~from(first + 26) & kHighBits) >> 2;
    };
    Cell result = short_key();
    result.low_ ^= flips(low_);
    result.high_ ^= flips(high_ & kLengthMask);
    return result;
  }

  Array& array() const { return *reinterpret_cast<Array*>(low_); }

  // Only for short text: the same text without its origin, so that equal keys are identical.
  Cell short_key() const { return {static_cast<Tag>(tag() & kShortCapacity), low_, high_ & kLengthMask}; }
  void mark_as_input() { high_ |= uint64_t{kInput} << kTagShift; }
  bool identical(const Cell& other) const { return low_ == other.low_ && high_ == other.high_; }
  uint32_t hash_of_bits() const {
    const Wide product = Wide{low_ ^ 0x9E3779B97F4A7C15} * (high_ ^ 0xD1B54A32D192ED03);
    const auto folded = static_cast<uint64_t>(product ^ (product >> 64));
    return static_cast<uint32_t>((folded ^ (folded >> 32)) * 0x9E3779B97F4A7C15 >> 32);
  }

 private:
  static constexpr int kTagShift = 56;
  static constexpr uint64_t kLengthMask = (uint64_t{1} << kTagShift) - 1;
  static constexpr int kPartOffsetShift = 28;
  static constexpr uint64_t kLongestPart = (uint64_t{1} << kPartOffsetShift) - 1;  // and its largest offset
  static constexpr uint64_t kNumberWord = uint64_t{kNumber} << kTagShift;
  static constexpr uint64_t kUnsetWord = uint64_t{kUnset} << kTagShift;
  static constexpr uint64_t kMarked = 1;  // a number is a boolean, and an unset cell a scalar
  static constexpr uint64_t kHighBits = 0x8080808080808080;

  Cell(Tag tag, uint64_t low, uint64_t rest = 0) : low_(low), high_(uint64_t{tag} << kTagShift | rest) {}
  static bool counted(uint64_t high) { return (high >> 62) != 0; }
  bool counted() const { return counted(high_); }
  // An array starts with its count too, so this serves to retain either.
  Buffer* buffer() const { return reinterpret_cast<Buffer*>(low_); }
  void replace(uint64_t low, uint64_t high) {
    const uint64_t old_low = std::exchange(low_, low);
    const uint64_t old_high = std::exchange(high_, high);
    if (counted(old_high)) [[unlikely]]
      release(old_low, old_high);
  }
  // Unused bytes stay zero, so that words compare as strings do.
  void fill_short(std::string_view text, Origin origin) {
    const ShortWords words(text);
    low_ = words.low;
    high_ = words.high | static_cast<uint64_t>(text.size() | origin) << kTagShift;
  }
  void fill_long(std::string_view text, int tag);
  size_t part_offset() const { return high_ >> kPartOffsetShift & kLongestPart; }
  static Cell part_of(Ref<Buffer> buffer, Tag tag, size_t offset, size_t size);
  Cell long_slice(std::string_view bytes) const;
  double parse() const;
  bool text_truth() const;
  bool long_is_ascii() const;
  static void release(uint64_t low, uint64_t high);

  uint64_t low_ = 0;
  uint64_t high_ = kUnsetWord;
};

// A scalar as text; a number that is not whole goes through `format`, which is CONVFMT or OFMT.
Cell to_text(const Cell& cell, const Cell& format);

// The same, without copying text. Valid while both live.
class TextOf {
 public:
  TextOf(const Cell& cell, const Cell& format) : text_(&cell) {
    if (cell.is_text()) [[likely]]
      return;
    converted_ = to_text(cell, format);
    text_ = &converted_;
  }
  TextOf(const TextOf&) = delete;
  TextOf& operator=(const TextOf&) = delete;

  const Cell& cell() const { return *text_; }
  std::string_view view() const { return text_->view(); }
  operator std::string_view() const { return view(); }

 private:
  const Cell* text_;
  Cell converted_;
};

// Cells are named by their distance in bytes from the first.
using Slot = uint32_t;
inline Cell& cell_at(Cell* cells, Slot slot) { return *reinterpret_cast<Cell*>(reinterpret_cast<char*>(cells) + slot); }

// The operands of one call, print or concatenation.
class CellList {
 public:
  CellList(Cell* cells, std::span<const Slot> slots) : cells_(cells), slots_(slots) {}
  size_t size() const { return slots_.size(); }
  Cell& operator[](size_t index) const { return cell_at(cells_, slots_[index]); }
  CellList rest() const { return {cells_, slots_.subspan(1)}; }

 private:
  Cell* cells_;
  std::span<const Slot> slots_;
};

// Orders two scalars as < does: negative, zero or positive, or NaN when they have no order.
double compare(const Cell& left, const Cell& right, const Cell& format, bool ignore_case);
int compare_text(std::string_view left, std::string_view right, bool ignore_case);
Cell convert_case(std::string_view text, bool upper, bool utf8);

}  // namespace fuelsh::awk
