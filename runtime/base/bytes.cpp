#include "runtime/base/bytes.h"

#include <algorithm>
#include <cstring>

#include "runtime/base/fresh_memory.h"

namespace fuelsh {

Ref<Buffer> Buffer::with_capacity(size_t capacity) {
  if (capacity > static_cast<size_t>(Meter::kUnlimited)) trap(TrapKind::Memory);
  owe(price::kAllocation);
  Ref<Buffer> buffer(new (allocate_priced(sizeof(Buffer) + capacity)) Buffer);
  buffer->capacity = capacity;
  return buffer;
}

void Bytes::move_to_buffer_of(size_t capacity) {
  Ref<Buffer> larger = Buffer::with_capacity(capacity);
  owe_bytes(size(), price::kCopy);
  larger->used = view_.copy(larger->data(), size());
  view_ = {larger->data(), size()};
  buffer_ = std::move(larger);
}

char* Bytes::extend(size_t count) {
  if (buffer_ && buffer_->unique()) buffer_->used = static_cast<size_t>(view_.data() + size() - buffer_->data());
  if (!buffer_ || !buffer_->can_append(view_.data() + size(), count)) {
    move_to_buffer_of(std::max(size() + count, size() + size() / 2 + (empty() ? 0 : 64)));
  }
  char* added = buffer_->data() + buffer_->used;
  buffer_->used += count;
  view_ = {view_.data(), size() + count};
  return added;
}

void Bytes::append(std::string_view text) {
  if (text.empty()) return;
  const Ref<Buffer> source = buffer_ && !buffer_->can_append(view_.data() + size(), text.size()) ? buffer_ : nullptr;
  std::memcpy(extend(text.size()), text.data(), text.size());  // `source` keeps `text` alive if it is our own
}

char* Bytes::edit() {
  if (!buffer_ || !buffer_->unique()) move_to_buffer_of(size());
  buffer_->ascii_prefix = 0;
  return const_cast<char*>(view_.data());
}

void Bytes::prepend(const Bytes& front) {
  if (empty()) {
    *this = front;
  } else if (front.buffer_ == buffer_ && front.view_.data() + front.size() == view_.data()) {
    view_ = {front.view_.data(), front.size() + size()};
  } else {
    Bytes joined = front;
    owe_bytes(size(), price::kCopy);
    joined.append(view_);
    *this = std::move(joined);
  }
}

}  // namespace fuelsh
