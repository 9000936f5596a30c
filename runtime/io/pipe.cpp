#include "runtime/io/pipe.h"

#include <algorithm>

#include "runtime/task/signals.h"

namespace fuelsh {

class PipeEnd final : public Stream {
 public:
  PipeEnd(Pipe& pipe, bool reads, bool writes) : pipe_(&pipe), reads_(reads), writes_(writes) {
    pipe.readers_ += reads;
    pipe.writers_ += writes;
  }
  ~PipeEnd() override {
    if (reads_ && --pipe_->readers_ == 0) pipe_->writable_.wake_all();
    if (writes_ && --pipe_->writers_ == 0) pipe_->readable_.wake_all();
    if (pipe_->readers_ == 0 && pipe_->writers_ == 0) pipe_->pending_ = {};
  }

  void unread(const Bytes& rest) override {
    pipe_->pending_.prepend(rest);
    pipe_->readable_.wake_all();
  }
  Stat stat() const override { return {.type = FileType::Fifo, .mode = 0600, .inode = pipe_->inode}; }
  // `read -t 1 <> <(:)` sleeps, since it holds the pipe's other end itself.
  Ref<Stream> reopen(bool reads, bool writes) override { return reads && writes ? pipe_->open(true, true) : nullptr; }
  bool ready() const override { return !pipe_->pending_.empty() || pipe_->writers_ == 0; }
  size_t room() const override {
    return abandoned() ? SIZE_MAX : pipe_->capacity_ - std::min(pipe_->capacity_, pipe_->pending_.size());
  }
  WaitQueue* changes(bool writing) override { return writing ? &pipe_->writable_ : &pipe_->readable_; }
  bool abandoned() const override { return pipe_->readers_ == 0; }

 private:
  // Writes up to this size are never split, so lines from several writers stay whole.
  static constexpr size_t kAtomicWrite = 4096;

  Result<Bytes> read_some(size_t most, Nanoseconds deadline) override {
    if (!reads_) return Errno::BadDescriptor;
    while (!ready()) {
      if (!pipe_->scheduler_.wait(pipe_->readable_, deadline)) return Errno::TimedOut;
    }
    Bytes chunk = pipe_->pending_.slice(0, most);
    pipe_->pending_.remove_prefix(chunk.size());
    if (pipe_->pending_.size() <= pipe_->capacity_ / 2) pipe_->writable_.wake_all();
    return chunk;
  }

  // How much of `size` bytes fits, after waiting for room.
  Result<size_t> await_room(size_t size) {
    if (!writes_) return Errno::BadDescriptor;
    while (pipe_->readers_ > 0) {
      const size_t room = pipe_->capacity_ - std::min(pipe_->capacity_, pipe_->pending_.size());
      if (room >= size || (size > kAtomicWrite && pipe_->pending_.empty())) return std::min(room, size);
      // A large write waits for an empty pipe, whose bytes need no copy, unless the writer is its own reader.
      if (size > kAtomicWrite && room > 0 && reads_) return room;
      pipe_->scheduler_.wait(pipe_->writable_);
    }
    pipe_->scheduler_.current().innermost->deliver(kSigPipe);
    return Errno::BrokenPipe;
  }

  Errno write_all(std::string_view text) override {
    while (!text.empty()) {
      const Result<size_t> count = await_room(text.size());
      if (!count) return count.error();
      pipe_->pending_.append(text.substr(0, *count));
      pipe_->readable_.wake_all();
      text.remove_prefix(*count);
    }
    return Errno::Ok;
  }

  Errno write_shared(const Bytes& bytes) override {
    for (size_t done = 0; done < bytes.size();) {
      const Result<size_t> count = await_room(bytes.size() - done);
      if (!count) return count.error();
      if (pipe_->pending_.empty()) pipe_->pending_ = bytes.slice(done, *count);
      else pipe_->pending_.append(bytes.view().substr(done, *count));
      pipe_->readable_.wake_all();
      done += *count;
    }
    return Errno::Ok;
  }

  Ref<Pipe> pipe_;
  bool reads_;
  bool writes_;
};

Ref<Stream> Pipe::open(bool reads, bool writes) { return make<PipeEnd>(*this, reads, writes); }

Ref<Stream> Pipe::open_and_meet(bool reads, bool writes) {
  Ref<Stream> end = open(reads, writes);
  reader_opens_ += reads;
  writer_opens_ += writes;
  readable_.wake_all();
  writable_.wake_all();
  // The other side may have come and gone by the time this task runs again.
  const uint64_t& arrivals = reads ? writer_opens_ : reader_opens_;
  const uint64_t before = arrivals;
  if ((reads ? writers_ : readers_) > 0) return end;
  while (arrivals == before) {
    if (!scheduler_.wait(reads ? readable_ : writable_) && arrivals == before) return nullptr;
  }
  return end;
}

Bytes Pipe::take_capture() {
  while (writers_ > 0) scheduler_.wait(readable_);
  return std::move(pending_);
}

}  // namespace fuelsh
