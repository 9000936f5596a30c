#include "runtime/io/descriptors.h"

#include <algorithm>

namespace fuelsh {

Stream* Descriptors::other(int fd) const {
  const auto entry = std::ranges::lower_bound(others_, fd, {}, &Entry::fd);
  return entry != others_.end() && entry->fd == fd ? entry->stream.get() : nullptr;
}

Ref<Stream> Descriptors::set(int fd, Ref<Stream> stream) {
  if (static_cast<unsigned>(fd) < 3) return std::exchange(standard_[fd], std::move(stream));
  const auto entry = std::ranges::lower_bound(others_, fd, {}, &Entry::fd);
  owe(price::kItem + (others_.end() - entry));
  if (entry == others_.end() || entry->fd != fd) {
    if (stream) others_.insert(entry, {fd, std::move(stream)});
    return nullptr;
  }
  Ref<Stream> old = std::exchange(entry->stream, std::move(stream));
  if (!entry->stream) others_.erase(entry);
  return old;
}

int Descriptors::lowest_free(int from) const {
  for (; from < kLimit && (*this)[from] != nullptr; ++from) owe(price::kItem);
  return from < kLimit ? from : -1;
}

int Descriptors::highest_free(int from) const {
  for (int fd = from; fd >= 3; --fd) {
    owe(price::kItem);
    if (other(fd) == nullptr) return fd;
  }
  return lowest_free(from);
}

}  // namespace fuelsh
