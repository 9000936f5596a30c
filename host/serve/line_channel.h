// Standard input and output, a line at a time, for a server.
#pragma once

#include <condition_variable>
#include <thread>

#include "host/batch/text_input.h"

namespace fuelsh::serve {

class RequestLines {
 public:
  // The next that is not blank; false at the end. Of one that is too long, only enough is kept to show that it is.
  bool next(std::string& line);
  // Whether more has been read than has been given.
  bool has_more() const { return at_ < buffer_.size(); }

 private:
  TextInput input_{0, "standard input"};
  std::string buffer_;
  size_t at_ = 0;
};

// Any thread may write. What the client is not ready for is left to a thread of its own, so a client may send all its
// requests before it reads a reply. If writing fails, the process ends.
class ReplyLines {
 public:
  // Waits until all is written.
  ~ReplyLines();

  void write(std::string_view line);

 private:
  void write_backlog();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::string backlog_;
  bool writing_ = false;
  bool stopping_ = false;
  std::jthread writer_;
};

}  // namespace fuelsh::serve
