// Buffered, metered output. Its owner must flush it: a destructor may not wait.
#pragma once

#include <cstring>

#include "runtime/base/format.h"
#include "runtime/io/stream.h"

namespace fuelsh {

class Writer {
 public:
  Writer() = default;
  // A null stream writes as a closed descriptor does.
  explicit Writer(Ref<Stream> stream) : stream_(std::move(stream)) {}
  Writer(Writer&& other) noexcept { *this = std::move(other); }
  Writer& operator=(Writer&& other) noexcept;

  void write(std::string_view text) {
    if (text.size() > room()) return write_slowly(text);
    if (!text.empty()) std::memcpy(next_, text.data(), text.size());
    next_ += text.size();
  }
  void put(char c) {
    if (next_ == end_) make_room(1);
    *next_++ = c;
  }
  void line(std::string_view text, char delimiter = '\n') {
    write(text);
    put(delimiter);
  }
  void fill(size_t count, char c);
  // Flushes, and passes the bytes on without a copy where the stream allows.
  void write_through(const Bytes& bytes);

  template <class... Arguments>
  void print(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    vprint(text_of_pattern(pattern), fmt::make_format_args(arguments...));
  }

  // Room for at least `count` bytes to be written in place; then commit the end of what was written.
  char* reserve(size_t count) {
    if (count > room() || next_ == nullptr) make_room(count);
    return next_;
  }
  void commit(char* end) { next_ = end; }

  // Gives the first error so far. After one, output is dropped: an endless writer should check.
  Errno flush();
  Errno error() const { return error_; }
  // It has no stream, and nothing has been written since it had.
  bool is_idle() const { return !stream_ && (next_ == nullptr || next_ == buffer_->data()) && !failed(error_); }
  Stream* stream() const { return stream_.get(); }
  // Keeps the buffer's memory, for the next command.
  void rebind(Ref<Stream> stream);

 private:
  size_t room() const { return static_cast<size_t>(end_ - next_); }
  void make_room(size_t count);
  void write_slowly(std::string_view text);
  void vprint(fmt::string_view pattern, fmt::format_args arguments);

  Ref<Stream> stream_;
  Ref<Buffer> buffer_;
  char* next_ = nullptr;
  char* end_ = nullptr;
  Errno error_ = Errno::Ok;
};

}  // namespace fuelsh
