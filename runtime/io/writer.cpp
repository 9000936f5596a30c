#include "runtime/io/writer.h"

#include <algorithm>

namespace fuelsh {
namespace {

// The buffer grows with the output, so that a short run holds little.
constexpr size_t kSmallestBuffer = 232;
constexpr size_t kLargestBuffer = Stream::kChunk - sizeof(Buffer);
// Less than this is copied, so that a few bytes in a pipe do not hold a whole buffer.
constexpr size_t kWorthSharing = 8 << 10;

}  // namespace

Writer& Writer::operator=(Writer&& other) noexcept {
  stream_ = std::move(other.stream_);
  buffer_ = std::move(other.buffer_);
  next_ = std::exchange(other.next_, nullptr);
  end_ = std::exchange(other.end_, nullptr);
  error_ = other.error_;
  return *this;
}

void Writer::rebind(Ref<Stream> stream) {
  stream_ = std::move(stream);
  error_ = Errno::Ok;
  if (next_ != nullptr) next_ = buffer_->data();
}

Errno Writer::flush() {
  if (next_ == nullptr || next_ == buffer_->data()) return error_;
  const std::string_view text(buffer_->data(), static_cast<size_t>(next_ - buffer_->data()));
  next_ = buffer_->data();
  if (failed(error_) || !stream_) {
    charge_bytes(text.size(), price::kCopy);
    if (!stream_) error_ = Errno::BadDescriptor;
  } else if (text.size() < kWorthSharing) {
    error_ = stream_->write(text);
  } else {
    next_ = end_ = nullptr;  // the buffer may now be the stream's too
    buffer_->used = text.size();
    error_ = stream_->write(Bytes(buffer_, text));
  }
  return error_;
}

void Writer::make_room(size_t count) {
  const size_t capacity = buffer_ ? std::min(buffer_->capacity, kLargestBuffer) : 0;
  size_t held = next_ != nullptr ? static_cast<size_t>(next_ - buffer_->data()) : 0;
  if (held + count > kLargestBuffer) {
    flush();
    held = 0;
  }
  if (!buffer_ || !buffer_->unique() || buffer_->capacity < held + count) {
    const Prepaid prepaid;  // a shell keeps its buffer from one command to the next
    const size_t usual = std::clamp(capacity * 4, kSmallestBuffer, kLargestBuffer);
    Ref<Buffer> fresh = Buffer::with_capacity(std::max(usual, held + count));
    if (held > 0) std::memcpy(fresh->data(), buffer_->data(), held);
    buffer_ = std::move(fresh);
  }
  next_ = buffer_->data() + held;
  end_ = buffer_->data() + buffer_->capacity;
}

void Writer::write_slowly(std::string_view text) {
  while (!text.empty()) {
    const size_t count = std::min(text.size(), kLargestBuffer);
    std::memcpy(reserve(count), text.data(), count);
    next_ += count;
    text.remove_prefix(count);
  }
}

void Writer::fill(size_t count, char c) {
  while (count > 0) {
    const size_t part = std::min(count, kLargestBuffer);
    std::memset(reserve(part), c, part);
    next_ += part;
    count -= part;
  }
}

void Writer::write_through(const Bytes& bytes) {
  if (failed(flush()) || bytes.empty()) return;
  error_ = stream_ ? stream_->write(bytes) : Errno::BadDescriptor;
}

void Writer::vprint(fmt::string_view pattern, fmt::format_args arguments) {
  String text;
  vformat_to(text, pattern, arguments);
  write(text);
}

}  // namespace fuelsh
