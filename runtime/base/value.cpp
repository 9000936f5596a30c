#include "runtime/base/value.h"

#include <algorithm>

#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

// Room for the next few parts of a word.
constexpr size_t kSpareCapacity = 24;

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
  Ref<Buffer> buffer = Buffer::with_capacity(text.size());
  owe_bytes(text.size(), price::kCopy);
  buffer->used = text.copy(buffer->data(), text.size());
  low_ = reinterpret_cast<uintptr_t>(buffer.leak());
  high_ = uint64_t{kLong} << kTagShift | text.size();
}

void Value::spell_out() {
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

bool Value::is_ascii() const {
  if (tag() <= kInlineCapacity) return ((low_ | (high_ & kLengthMask)) & 0x8080808080808080) == 0;
  if (tag() != kLong) return true;
  const std::string_view text = view();
  // Each byte is looked at once, which making the string paid for. Threads that share it learn the same.
  const size_t known = __atomic_load_n(&buffer()->ascii_prefix, __ATOMIC_RELAXED);
  if (known >= text.size()) return true;
  const size_t more = ascii_prefix_length(text.substr(known));
  const auto now_known = static_cast<uint32_t>(std::min<size_t>(known + more, UINT32_MAX));
  if (more > 0) __atomic_store_n(&buffer()->ascii_prefix, now_known, __ATOMIC_RELAXED);
  return known + more == text.size();
}

bool Value::same_long_text(const Value& other) const {
  const Text mine(*this);
  const Text theirs(other);
  if (mine.size() != theirs.size()) return false;
  owe_comparison(mine.size());
  return mine.data() == theirs.data() || mine.view() == theirs.view();
}

void Value::append_inline(const Value& other) {
  __extension__ using Wide = unsigned __int128;
  const Wide added = (Wide{other.high_ & kLengthMask} << 64 | other.low_) << (8 * tag());
  high_ = (high_ | static_cast<uint64_t>(added >> 64)) + (uint64_t{other.tag()} << kTagShift);
  low_ |= static_cast<uint64_t>(added);
}

void Value::append(const Value& other) {
  if (is_empty_text()) *this = other;
  else if (size_t{tag()} + other.tag() <= kInlineCapacity) append_inline(other);
  else append(Text(other).view());
}

void Value::append(std::string_view text) {
  if (text.empty()) return;
  if (!is_scalar()) clear();
  const std::string_view old = str();
  const size_t size = old.size() + text.size();
  if (size <= kInlineCapacity) return append_inline(Value(text));
  owe_for_adding(tag() == kLong ? buffer() : nullptr, old, text.size());
  if (tag() != kLong || !buffer()->can_append(old.data() + old.size(), text.size())) return append_with_growth(text);
  std::memcpy(buffer()->data() + old.size(), text.data(), text.size());
  buffer()->used = size;
  high_ += text.size();
}

void Value::append_with_growth(std::string_view text) {
  const Prepaid prepaid;
  const size_t kept = view().size();
  const size_t size = kept + text.size();
  if (tag() == kLong && buffer()->can_enlarge() && !buffer()->holds(text)) {
    buffer()->keep_only(kept);
    low_ = reinterpret_cast<uintptr_t>(buffer()->enlarged(size));
    return append(text);
  }
  // Only a string that outgrew its own buffer is likely to grow again.
  const bool growing = tag() == kLong && buffer()->used == kept;
  Ref<Buffer> larger = Buffer::with_capacity(std::max(size + kSpareCapacity, growing ? kept * 3 / 2 : 0));
  std::memcpy(larger->data(), view().data(), kept);
  std::memcpy(larger->data() + kept, text.data(), text.size());
  larger->used = size;
  if (growing) buffer()->seal();
  replace(reinterpret_cast<uintptr_t>(larger.leak()), uint64_t{kLong} << kTagShift | size);
}

}  // namespace fuelsh
