#include "runtime/io/reader.h"

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

// A mounted file comes in blocks. Knowing its size saves copying what was read each time that the buffer grows.
Bytes with_room_for_rest(Stream& stream, const Bytes& start, size_t at_hand) {
  const Stat stat = stream.stat();
  const Result<uint64_t> offset = stat.is_regular() ? stream.seek(0, Whence::Current) : Errno::IllegalSeek;
  if (!offset || *offset >= stat.size || stat.size > current_meter->memory_room()) return start;
  const Ref<Buffer> buffer = Buffer::with_capacity(start.size() + at_hand + static_cast<size_t>(stat.size - *offset));
  Bytes whole(buffer, std::string_view(buffer->data(), buffer->data()));
  whole.append(start);
  return whole;
}

}  // namespace

Bytes Reader::fetch(size_t most) {
  if (failed(error_)) return {};
  Result<Bytes> chunk = stream_ ? stream_->read(most) : Errno::BadDescriptor;
  error_ = chunk.error();
  return std::move(*chunk);
}

bool Reader::at_end() {
  if (buffer_.empty()) {
    buffer_ = {};  // lets the stream reuse the block
    buffer_ = fetch(Stream::kChunk);
  }
  return buffer_.empty();
}

Bytes Reader::chunk(size_t most) {
  if (buffer_.empty()) {
    buffer_ = {};
    buffer_ = fetch(most);
  }
  Bytes taken = buffer_.slice(0, most);
  buffer_.remove_prefix(taken.size());
  charge_bytes(taken.size(), price::kCopy);
  return taken;
}

// The buffer holds no delimiter: gathers it and what follows, through the next delimiter.
Bytes Reader::complete_line(char delimiter) {
  Bytes line;
  while (!at_end()) {
    const size_t end = buffer_.view().find(delimiter);
    const Bytes part = buffer_.slice(0, end == kNowhere ? end : end + 1);
    buffer_.remove_prefix(part.size());
    charge_bytes(part.size(), price::kScan);
    if (line.empty() && end != kNowhere) return part;
    line.append(part);
    if (end != kNowhere) break;
  }
  return line;
}

bool Reader::line_across_chunks(std::string_view& line, char delimiter) {
  line_ = {};
  line_ = complete_line(delimiter);
  line = line_.view();
  if (line.empty()) return false;
  charge(price::kItem);
  terminated_ = line.back() == delimiter;
  if (terminated_) line.remove_suffix(1);
  return true;
}

Bytes Reader::lines(char delimiter) {
  if (at_end()) return {};
  const size_t last = buffer_.view().rfind(delimiter);
  if (last == kNowhere) return complete_line(delimiter);
  Bytes block = buffer_.slice(0, last + 1);
  buffer_.remove_prefix(block.size());
  charge_bytes(block.size(), price::kScan);
  return block;
}

Bytes Reader::all() {
  Bytes whole;
  bool sized = false;
  for (Bytes more = chunk(SIZE_MAX); !more.empty(); more = chunk(SIZE_MAX)) {
    if (whole.empty()) {
      whole = std::move(more);
      continue;
    }
    if (!std::exchange(sized, true)) whole = with_room_for_rest(*stream_, whole, more.size());
    whole.append(more);
    more = {};
  }
  return whole;
}

void Reader::hand_back() {
  if (!buffer_.empty()) stream_->unread(buffer_);
  buffer_ = {};
}

}  // namespace fuelsh
