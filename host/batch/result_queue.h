// Results that have finished ahead of their turn.
#pragma once

#include <cstdint>
#include <cstdio>
#include <map>
#include <memory>
#include <string>

namespace fuelsh {

// Behind a slow job they go to a temporary file, so that the other threads neither wait nor fill the memory.
// One thread at a time may use it.
class ResultQueue {
 public:
  bool is_due(uint64_t order) const { return order == next_; }
  // True if it is the turn of `count` results from this one on, which they then have had.
  bool claim(uint64_t order, uint64_t count = 1) { return is_due(order) && (next_ += count) > 0; }
  void hold(uint64_t order, std::string_view result, uint64_t count = 1);
  // Appends some of the results whose turn has come. Throws Error if the temporary file fails.
  bool take_due(std::string& results);
  // Neither memory nor the temporary file has room for more.
  bool full() const { return bytes_in_memory_ > kMostInMemory; }

 private:
  static constexpr size_t kMostInMemory = 4 << 20;
  static constexpr uint64_t kMostOnDisk = uint64_t{4} << 30;

  // The results of consecutive jobs: in `text`, or else in the file.
  struct Stretch {
    uint64_t end = 0;
    std::string text;
    uint64_t offset = 0;
    size_t size_on_disk = 0;
  };

  void move_to_disk();
  bool write_out(Stretch& stretch, std::string_view text);

  std::map<uint64_t, Stretch> stretches_;  // by their first job
  uint64_t next_ = 0;
  size_t bytes_in_memory_ = 0;
  std::unique_ptr<FILE, int (*)(FILE*)> file_{nullptr, std::fclose};
  uint64_t file_size_ = 0;
  size_t stretches_on_disk_ = 0;
};

}  // namespace fuelsh
