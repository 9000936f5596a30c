#include "runtime/base/value.h"

#include <algorithm>

#include "runtime/base/flatten.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

// Room for the next few parts of a word.
constexpr size_t kSpareCapacity = 24;

constexpr uint64_t kEightDigits = 100'000'000;

// A byte for each digit of a number below that, the first in the lowest: all are divided at once.
uint64_t digits_of(uint32_t number) {
  const uint64_t fours = number / 10'000 | uint64_t{number % 10'000} << 32;
  const uint64_t hundreds = (fours * 10'486 >> 20) & 0x7F0000007F;
  const uint64_t twos = hundreds | (fours - hundreds * 100) << 16;
  const uint64_t tens = (twos * 103 >> 10) & 0x000F000F000F000F;
  return tens | (twos - tens * 10) << 8;
}

}  // namespace

void Value::release(uint64_t low, uint64_t high) {
  if (high >> kTagShift == kLong) {
    auto* buffer = reinterpret_cast<Buffer*>(low);
    if (buffer->drop()) Buffer::destroy(buffer);
  } else {
    auto* container = reinterpret_cast<Container*>(low);
    if (container->drop()) delete container;
  }
}

void Value::set_long(std::string_view text) {
  if (text.size() > kLongest) trap(TrapKind::Memory);
  Ref<Buffer> buffer = Buffer::with_capacity(text.size());
  owe_bytes(text.size(), price::kCopy);
  buffer->used = text.copy(buffer->data(), text.size());
  low_ = reinterpret_cast<uintptr_t>(buffer.leak());
  high_ = uint64_t{kLong} << kTagShift | text.size();
}

inline void Value::spell_out_small() {
  const uint64_t digits = digits_of(static_cast<uint32_t>(low_));
  const int zeros = std::countr_zero(digits | uint64_t{1} << 56) / 8;
  low_ = (digits | 0x3030303030303030) >> (8 * zeros);
  high_ = static_cast<uint64_t>(8 - zeros) << kTagShift;
}

void Value::spell_out() {
  if (low_ < kEightDigits) spell_out_small();
  else spell_out_large();
}

[[gnu::noinline]] void Value::spell_out_large() {
  const Decimal digits(integer());
  if (digits.view().size() <= kInlineCapacity) {
    low_ = 0;
    return set_inline(digits.view());
  }
  const Prepaid prepaid;
  set_long(digits.view());
}

Value Value::taken_from(const Bytes& bytes) {
  const Ref<Buffer>& buffer = bytes.buffer();
  if (bytes.size() < kLargeBlock || !buffer || bytes.view().data() != buffer->data() ||
      bytes.size() < buffer->capacity / 2) {
    return parsed(bytes);
  }
  // The price of the copy, since where the bytes happen to lie must not show in the bill.
  owe(price::kAllocation);
  owe_bytes(bytes.size(), price::kCopy);
  owe_bytes(sizeof(Buffer) + bytes.size(), price::kFreshMemory);
  return sharing(buffer, bytes.size());
}

Bytes Value::bytes() const { return tag() == kLong ? Bytes(Ref(buffer()), view()) : Bytes(Text(*this).view()); }

Value Value::long_part(std::string_view text) const {
  const auto start = static_cast<size_t>(text.data() - buffer()->data());
  // The buffer's index of characters must hold for the part too.
  const bool cuts_character = (text[0] & 0xC0) == 0x80;
  if (text.size() < long_size() / 2 || start > kLargestOffset || cuts_character) return Value(text);
  return sharing(Ref(buffer()), text.size(), start);
}

bool Value::find_whether_ascii() const {
  const std::string_view text(buffer()->data(), offset() + long_size());
  // Each byte is looked at once, which making the string paid for. Threads that share it learn the same.
  const size_t known = __atomic_load_n(&buffer()->ascii_prefix, __ATOMIC_RELAXED);
  if (known >= text.size() || (text[known] & 0x80) != 0) return known >= text.size();
  const size_t more = ascii_prefix_length(text.substr(known));
  const auto now_known = static_cast<uint32_t>(std::min<size_t>(known + more, UINT32_MAX));
  if (more > 0) __atomic_store_n(&buffer()->ascii_prefix, now_known, __ATOMIC_RELAXED);
  return known + more == text.size();
}

bool Value::same_long_text(const Value& other) const {
  if (tag() != kLong && identical(other)) return true;
  const Text mine(*this);
  const Text theirs(other);
  if (mine.size() != theirs.size()) return false;
  owe_comparison(mine.size());
  return mine.data() == theirs.data() || mine.view() == theirs.view();
}

// The commonest way for a word to grow: all 16 bytes are stored, and those past the text are never seen.
inline bool Value::append_short_in_place(const Value& other) {
  if (tag() != kLong || other.tag() > kInlineCapacity) return false;
  Buffer& held = *buffer();
  const size_t end = offset() + long_size();
  if (end >= kLargeBlock - sizeof other || !held.can_append(held.data() + end, sizeof other)) return false;
  if (other.is_empty_text()) return true;
  owe_for_adding(nullptr, {}, other.tag());
  std::memcpy(held.data() + end, &other.low_, sizeof low_);
  std::memcpy(held.data() + end + sizeof low_, &other.high_, sizeof high_);
  held.used = end + other.tag();
  high_ += other.tag();
  return true;
}

FUELSH_FLATTEN void Value::append_other(const Value& other) {
  if (other.is_integer() && other.low_ < kEightDigits && !is_empty_text()) {
    Value digits = of(other.integer());
    digits.spell_out_small();
    if (append_short(digits) || append_short_in_place(digits)) return;
  }
  if (!append_short_in_place(other)) append_any(other);
}

[[gnu::noinline]] void Value::append_any(const Value& other) {
  if (is_empty_text()) *this = other;
  else append(Text(other).view());
}

void Value::append(std::string_view text) {
  if (text.empty()) return;
  if (tag() != kLong) return append_to_short(text);
  Buffer& held = *buffer();
  const size_t end = offset() + long_size();
  if (end + text.size() >= kLargeBlock || !held.can_append(held.data() + end, text.size()))
    return append_to_long(view(), text);
  owe_for_adding(nullptr, {}, text.size());
  held.used = end + text.size();
  high_ += text.size();
  std::memcpy(held.data() + end, text.data(), text.size());
}

[[gnu::noinline]] void Value::append_to_short(std::string_view text) {
  if (!is_scalar()) clear();
  const std::string_view old = str();
  const size_t size = old.size() + text.size();
  if (size <= kInlineCapacity) {
    append_short(Value(text));
    return;
  }
  if (tag() == kLong || size + kSpareCapacity >= Buffer::kIndexedSize) return append_to_long(old, text);
  owe_for_adding(nullptr, old, text.size());
  Ref<Buffer> made = Buffer::small(size + kSpareCapacity);
  std::memcpy(made->data(), &low_, sizeof low_);
  std::memcpy(made->data() + sizeof low_, &high_, sizeof high_);
  std::memcpy(made->data() + old.size(), text.data(), text.size());
  made->used = size;
  low_ = reinterpret_cast<uintptr_t>(made.leak());
  high_ = uint64_t{kLong} << kTagShift | size;
}

[[gnu::noinline]] void Value::append_to_long(std::string_view old, std::string_view text) {
  if (uint64_t{old.size()} + text.size() > kLongest) trap(TrapKind::Memory);
  owe_for_adding(tag() == kLong ? buffer() : nullptr, old, text.size());
  if (tag() != kLong || !buffer()->can_append(old.data() + old.size(), text.size())) return append_with_growth(text);
  std::memcpy(buffer()->data() + buffer()->used, text.data(), text.size());
  buffer()->used += text.size();
  high_ += text.size();
}

void Value::reserve(size_t size) {
  if (tag() != kLong || buffer()->capacity >= size || !buffer()->unique()) return;
  const Prepaid prepaid;
  Ref<Buffer> larger = Buffer::with_capacity(size);
  larger->used = view().copy(larger->data(), size);
  *this = sharing(std::move(larger), long_size());
}

[[gnu::noinline]] void Value::append_with_growth(std::string_view text) {
  const Prepaid prepaid;
  const size_t kept = view().size();
  const size_t size = kept + text.size();
  if (tag() == kLong && offset() == 0 && buffer()->can_enlarge() && !buffer()->holds(text)) {
    buffer()->keep_only(kept);
    low_ = reinterpret_cast<uintptr_t>(buffer()->enlarged(size));
    return append(text);
  }
  // Only a string that outgrew its own buffer is likely to grow again.
  const bool growing = tag() == kLong && buffer()->used == offset() + kept;
  Ref<Buffer> larger = Buffer::with_capacity(std::max(size + kSpareCapacity, growing ? kept * 3 / 2 : 0));
  std::memcpy(larger->data(), view().data(), kept);
  std::memcpy(larger->data() + kept, text.data(), text.size());
  larger->used = size;
  if (growing) buffer()->seal();
  replace(reinterpret_cast<uintptr_t>(larger.leak()), uint64_t{kLong} << kTagShift | size);
}

}  // namespace fuelsh
