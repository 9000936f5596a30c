#include "host/batch/result_queue.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <fuelsh/common.hpp>

namespace fuelsh {
namespace {

// Unlike tmpfile, it heeds TMPDIR.
FILE* open_nameless_file() {
  const char* folder = std::getenv("TMPDIR");
  std::string path = std::string(folder != nullptr && *folder != '\0' ? folder : "/tmp") + "/fuelsh-XXXXXX";
  const int fd = mkostemp(path.data(), O_CLOEXEC);
  if (fd < 0) return nullptr;
  unlink(path.c_str());
  return fdopen(fd, "w+");
}

}  // namespace

void ResultQueue::hold(uint64_t order, std::string_view result, uint64_t count) {
  if (Stretch large{.end = order + count}; result.size() > kMostInMemory && write_out(large, result)) {
    stretches_.emplace(order, std::move(large));
    return;
  }
  auto after = stretches_.upper_bound(order);
  auto own = after == stretches_.begin() ? stretches_.end() : std::prev(after);
  if (own == stretches_.end() || own->second.end != order || own->second.size_on_disk > 0)
    own = stretches_.emplace_hint(after, order, Stretch());
  Stretch& stretch = own->second;
  stretch.text += result;
  stretch.end = order + count;
  if (after != stretches_.end() && after->first == stretch.end && after->second.size_on_disk == 0) {
    stretch.text += after->second.text;
    stretch.end = after->second.end;
    stretches_.erase(after);
  }
  bytes_in_memory_ += result.size();
  if (full()) move_to_disk();
}

// What cannot be written stays where it is, and the threads wait instead.
void ResultQueue::move_to_disk() {
  for (auto& [first, stretch] : stretches_) {
    if (stretch.text.empty()) continue;
    if (!write_out(stretch, stretch.text)) return;
    bytes_in_memory_ -= stretch.text.size();
    std::string().swap(stretch.text);
  }
}

bool ResultQueue::write_out(Stretch& stretch, std::string_view text) {
  if (!file_) file_.reset(open_nameless_file());
  if (!file_ || file_size_ + text.size() > kMostOnDisk) return false;
  const ssize_t written = pwrite(fileno(file_.get()), text.data(), text.size(), static_cast<off_t>(file_size_));
  if (written != static_cast<ssize_t>(text.size())) return false;
  stretch.offset = file_size_;
  stretch.size_on_disk = text.size();
  file_size_ += text.size();
  ++stretches_on_disk_;
  return true;
}

bool ResultQueue::take_due(std::string& results) {
  if (stretches_.empty() || stretches_.begin()->first != next_) return false;
  Stretch& stretch = stretches_.begin()->second;
  if (stretch.size_on_disk == 0) {
    bytes_in_memory_ -= stretch.text.size();
    results += stretch.text;
  } else {
    const size_t size = stretch.size_on_disk;
    results.resize(results.size() + size);
    const ssize_t got =
        pread(fileno(file_.get()), &results[results.size() - size], size, static_cast<off_t>(stretch.offset));
    if (got != static_cast<ssize_t>(size)) throw Error("cannot read results back from a temporary file");
    if (--stretches_on_disk_ == 0) {
      file_.reset();
      file_size_ = 0;
    }
  }
  next_ = stretch.end;
  stretches_.erase(stretches_.begin());
  return true;
}

}  // namespace fuelsh
