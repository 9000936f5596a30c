// Buffered, metered input. A view lasts until the next call. A read error looks like the end: then see error().
#pragma once

#include <cstring>

#include "runtime/io/stream.h"

namespace fuelsh {

class Reader {
 public:
  Reader() = default;
  // A null stream reads as a closed descriptor does.
  explicit Reader(Ref<Stream> stream) : stream_(std::move(stream)) {}

  // Whatever is at hand, at most `most` bytes; empty at the end. The bytes may be kept.
  Bytes chunk(size_t most = Stream::kChunk);

  // The next line without its delimiter; false at the end.
  bool line(std::string_view& line, char delimiter = '\n') {
    const std::string_view rest = buffer_.view();
    const void* found = rest.empty() ? nullptr : std::memchr(rest.data(), delimiter, rest.size());
    if (found == nullptr) return line_across_chunks(line, delimiter);
    line = {rest.data(), static_cast<size_t>(static_cast<const char*>(found) - rest.data())};
    buffer_.remove_prefix(line.size() + 1);
    terminated_ = true;
    charge(price::kItem + current_meter->fuel_for(line.size() + 1, price::kScan));
    return true;
  }
  // Whether the last line had its delimiter.
  bool terminated() const { return terminated_; }

  // As many whole lines as are at hand, with their delimiters (the input's last may have none); empty at the end.
  Bytes lines(char delimiter = '\n');
  // Everything up to the end; a file in memory is not copied.
  Bytes all();
  // Waits for input to find out. May end the last view.
  bool at_end();

  // Puts back the unused end of the last chunk() or lines().
  void put_back(const Bytes& rest) { buffer_.prepend(rest); }
  // Returns what is buffered to the stream, so that the next command reads on from here.
  void hand_back();

  Errno error() const { return error_; }
  Stream* stream() const { return stream_.get(); }

 private:
  Bytes fetch(size_t most);
  Bytes complete_line(char delimiter);
  bool line_across_chunks(std::string_view& line, char delimiter);

  Ref<Stream> stream_;
  Bytes buffer_;
  Bytes line_;
  Errno error_ = Errno::Ok;
  bool terminated_ = true;
};

}  // namespace fuelsh
