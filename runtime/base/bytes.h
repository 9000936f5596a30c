// Shared byte storage, under long strings, files and pipes.
#pragma once

#include <string_view>

#include "runtime/base/ref.h"

namespace fuelsh {

// It comes first, so that a Buffer's count lies where a Container's does (value.h).
struct BufferUse {
  size_t used = 0;
};

// Bytes below `used` do not change while the buffer is shared. So whoever holds the end may append in place, however
// many others hold a part.
struct Buffer : BufferUse, Counted {
  static constexpr size_t kIndexedSize = 512;  // from this capacity on, there is an index()

  uint32_t ascii_prefix = 0;  // how much is known to be ASCII
  size_t capacity = 0;

  static Ref<Buffer> with_capacity(size_t capacity);
  // The same for no fuel, below kIndexedSize.
  static Ref<Buffer> small(size_t capacity) {
    Ref<Buffer> buffer(new (allocate(sizeof(Buffer) + capacity)) Buffer);
    buffer->capacity = capacity;
    return buffer;
  }
  // Gives one that `can_enlarge` room for `size` bytes, and some to spare. It may move.
  [[nodiscard]] Buffer* enlarged(size_t size);
  static void destroy(Buffer* buffer);

  char* data() { return reinterpret_cast<char*>(this + 1); }
  // Of its characters (characters.h), or null. The pointer is kept after the bytes.
  uint64_t*& index() { return reinterpret_cast<uint64_t**>(data())[(capacity + sizeof(void*) - 1) / sizeof(void*)]; }
  void drop_index();
  bool can_append(const char* end, size_t count) {
    return end == data() + used && capacity - used >= count && !frozen();
  }
  // Nobody may append in place, or grow it for free, again.
  void seal() {
    if (!frozen()) used = capacity + 1;
  }
  bool can_enlarge() const { return capacity >= kLargeBlock && unique(); }
  bool holds(std::string_view text) {
    return reinterpret_cast<uintptr_t>(text.data()) - reinterpret_cast<uintptr_t>(data()) < capacity;
  }
  // For its only holder, who has no use for what follows.
  void keep_only(size_t size) {
    if (size < used) drop_index();
    used = size;
    if (ascii_prefix > size) ascii_prefix = static_cast<uint32_t>(size);
  }
};

// The price of adding to `old`, a string or a file that lies in `buffer` or in none. It follows from the sizes, and not
// from whether there happens to be room: growing by halves costs a constant for each byte. But if another holder has
// added to the same bytes already, as in `b=$a; b+=x; a+=y`, they must all be copied.
inline void owe_for_adding(Buffer* buffer, std::string_view old, size_t added) {
  constexpr size_t kAlwaysCopied = 256;
  const bool large = old.size() + added >= kLargeBlock;
  owe(price::kItem + current_meter->fuel_for(added, price::kCopy));
  if (large) owe_bytes(added, price::kGrowth);
  if (old.size() < kAlwaysCopied) return;
  const bool holds_end = buffer != nullptr && old.data() + old.size() == buffer->data() + buffer->used;
  if (holds_end && (!buffer->frozen() || current_meter->is_first_thaw(buffer))) return;
  owe_bytes(old.size(), price::kCopy);
  if (large) owe_bytes(old.size(), price::kFreshMemory);
}

// A part of a Buffer. Copying and slicing cost nothing, and a view stays valid for as long as any holder lives.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string_view text) { append(text); }
  Bytes(Ref<Buffer> buffer, std::string_view part) : buffer_(std::move(buffer)), view_(part) {}
  // For memory that outlives every holder.
  static Bytes borrow(std::string_view text) { return {nullptr, text}; }

  std::string_view view() const { return view_; }
  operator std::string_view() const { return view_; }
  size_t size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }
  const Ref<Buffer>& buffer() const { return buffer_; }

  Bytes slice(size_t offset, size_t count = std::string_view::npos) const {
    return {buffer_, view_.substr(offset, count)};
  }
  void remove_prefix(size_t count) { view_.remove_prefix(count); }
  void remove_suffix(size_t count) { view_.remove_suffix(count); }
  void append(std::string_view text);
  // For bytes that last from run to run, at the price of `owe_for_adding`.
  void add_to_file(std::string_view text);
  // Grows by `count` bytes, for the caller to fill.
  char* extend(size_t count);
  // Makes the bytes private, to be changed in place.
  char* edit();
  // Puts `front` before the bytes, without copying if that is where it came from.
  void prepend(const Bytes& front);

 private:
  void move_to_buffer_of(size_t capacity);

  Ref<Buffer> buffer_;
  std::string_view view_;
};

}  // namespace fuelsh
