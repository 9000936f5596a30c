#pragma once

#include "runtime/io/stream.h"

namespace fuelsh {

// One process's table of open descriptors.
class Descriptors {
 public:
  static constexpr int kLimit = 1024;

  Descriptors() = default;
  Descriptors(const Descriptors& parent)
      : standard_{parent.standard_[0], parent.standard_[1], parent.standard_[2]}, others_(parent.others_) {
    owe(static_cast<int64_t>(others_.size()));
  }
  Descriptors& operator=(const Descriptors&) = default;

  // Null when `fd` is closed.
  Stream* operator[](int fd) const { return static_cast<unsigned>(fd) < 3 ? standard_[fd].get() : other(fd); }
  // Null closes it. Gives back what was there.
  Ref<Stream> set(int fd, Ref<Stream> stream);
  // -1 when all are taken.
  int lowest_free(int from) const;
  int highest_free(int from) const;
  bool only_standard() const { return others_.empty(); }

 private:
  struct Entry {
    int fd;
    Ref<Stream> stream;
  };
  Stream* other(int fd) const;

  Ref<Stream> standard_[3];
  Vector<Entry> others_;  // by number
};

}  // namespace fuelsh
