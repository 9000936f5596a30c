// An open file description: what descriptors refer to, and where they share an offset.
#pragma once

#include "runtime/base/bytes.h"
#include "runtime/base/result.h"
#include "runtime/vfs/stat.h"

namespace fuelsh {

class WaitQueue;

enum class Whence : uint8_t { Start, Current, End };

class Stream : public Counted {
 public:
  static constexpr size_t kChunk = 64 << 10;

  virtual ~Stream() = default;

  // Waits for at least one byte; empty at the end. The bytes are lent, not copied, so the caller pays for what it uses.
  Result<Bytes> read(size_t most = kChunk, Nanoseconds deadline = kNever) {
    charge(price::kItem);
    return read_some(most, deadline);
  }
  // Hands back the unused end of the last read.
  virtual void unread(const Bytes& /*rest*/) {}

  // Writes it all, waiting as needed. With no reader left, SIGPIPE ends the process.
  Errno write(std::string_view text) {
    charge(price::kItem + current_meter->fuel_for(text.size(), price::kCopy));
    return text.empty() ? Errno::Ok : write_all(text);
  }
  // The same, but a stream that can keep the bytes does not copy them.
  Errno write(const Bytes& bytes) {
    charge(price::kItem + current_meter->fuel_for(bytes.size(), price::kCopy));
    return bytes.empty() ? Errno::Ok : write_shared(bytes);
  }

  virtual Result<uint64_t> seek(int64_t /*offset*/, Whence /*whence*/) { return Errno::IllegalSeek; }
  virtual Errno truncate(uint64_t /*size*/) { return Errno::Invalid; }
  virtual Stat stat() const { return {.type = FileType::Fifo, .mode = 0600}; }
  // Whether a read would return without waiting.
  virtual bool ready() const { return true; }
  // How much a write could take without waiting.
  virtual size_t room() const { return SIZE_MAX; }
  // Woken when `ready`, or for a writer `room`, may have changed. Null if they never do.
  virtual WaitQueue* changes(bool /*writing*/) { return nullptr; }
  // What opening it again through /dev/fd gives, if that is not itself.
  virtual Ref<Stream> reopen(bool /*reads*/, bool /*writes*/) { return nullptr; }
  // Whether this is a pipe that nobody reads any more.
  virtual bool abandoned() const { return false; }
  virtual bool is_terminal() const { return false; }

 protected:
  virtual Result<Bytes> read_some(size_t /*most*/, Nanoseconds /*deadline*/) { return Errno::BadDescriptor; }
  virtual Errno write_all(std::string_view /*text*/) { return Errno::BadDescriptor; }
  virtual Errno write_shared(const Bytes& bytes) { return write_all(bytes.view()); }
};

// Reads `contents`, as from a here-document.
Ref<Stream> stream_of(Bytes contents);

}  // namespace fuelsh
