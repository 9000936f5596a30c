#include "runtime/base/bytes.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/base/fresh_memory.h"

namespace fuelsh {
namespace {

size_t size_for(size_t capacity) {
  return sizeof(Buffer) + (capacity < Buffer::kIndexedSize ? capacity : (capacity + 15) / 8 * 8);
}

}  // namespace

Ref<Buffer> Buffer::with_capacity(size_t capacity) {
  if (capacity > static_cast<size_t>(Meter::kUnlimited)) trap(TrapKind::Memory);
  owe(price::kAllocation);
  Ref<Buffer> buffer(new (allocate_priced(size_for(capacity))) Buffer);
  buffer->capacity = capacity;
  if (capacity >= kIndexedSize) buffer->index() = nullptr;
  return buffer;
}

Buffer* Buffer::enlarged(size_t size) {
  if (size <= capacity) return this;
  if (size > static_cast<size_t>(Meter::kUnlimited)) trap(TrapKind::Memory);
  const size_t wanted = std::max(size, next_large_size(capacity));
  drop_index();
  auto* moved = static_cast<Buffer*>(enlarge(this, size_for(capacity), size_for(wanted)));
  // Over all its growth, each byte is in two blocks at most, on average.
  const size_t added = wanted - std::exchange(moved->capacity, wanted);
  moved->index() = nullptr;
  owe(price::kAllocation);
  owe_bytes(2 * added, price::kFreshMemory);
  owe_bytes(added, price::kCopy);
  return moved;
}

void Buffer::drop_index() {
  if (capacity >= kIndexedSize && index() != nullptr) std::free(std::exchange(index(), nullptr));  // lint: uncounted
}

void Buffer::destroy(Buffer* buffer) {
  buffer->drop_index();
  deallocate(buffer, size_for(buffer->capacity));
}

void Bytes::add_to_file(std::string_view text) {
  if (text.empty()) return;
  owe_for_adding(buffer_.get(), view_, text.size());
  const Prepaid prepaid;
  Buffer* const shared = buffer_ && !buffer_->unique() ? buffer_.get() : nullptr;
  append(text);
  if (shared != nullptr && shared != buffer_.get()) shared->seal();
}

void Bytes::move_to_buffer_of(size_t capacity) {
  Ref<Buffer> larger = Buffer::with_capacity(capacity);
  owe_bytes(size(), price::kCopy);
  larger->used = view_.copy(larger->data(), size());
  view_ = {larger->data(), size()};
  buffer_ = std::move(larger);
}

char* Bytes::extend(size_t count) {
  if (buffer_ && buffer_->unique()) buffer_->keep_only(static_cast<size_t>(view_.data() + size() - buffer_->data()));
  if (!buffer_ || !buffer_->can_append(view_.data() + size(), count)) [[unlikely]] {
    if (buffer_ && buffer_->can_enlarge() && view_.data() == buffer_->data()) {
      Buffer* moved = buffer_->enlarged(size() + count);
      buffer_.leak();
      buffer_ = Ref<Buffer>::adopt(moved);
      view_ = {moved->data(), size()};
    } else {
      move_to_buffer_of(std::max(size() + count, size() + size() / 2 + (empty() ? 0 : 64)));
    }
  }
  char* added = buffer_->data() + buffer_->used;
  buffer_->used += count;
  view_ = {view_.data(), size() + count};
  return added;
}

void Bytes::append(std::string_view text) {
  if (text.empty()) return;
  const Ref<Buffer> source = buffer_ && buffer_->holds(text) ? buffer_ : nullptr;  // keeps `text` where it is
  std::memcpy(extend(text.size()), text.data(), text.size());
}

char* Bytes::edit() {
  if (!buffer_ || !buffer_->unique()) {
    const bool thaws = buffer_ && buffer_->frozen() && current_meter->is_first_thaw(buffer_.get());
    const Prepaid prepaid(thaws ? Meter::kUnlimited : 0);
    move_to_buffer_of(size());
  }
  buffer_->ascii_prefix = 0;
  buffer_->drop_index();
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
