// What mmap with MAP_SHARED gives. Each guest has the bytes in its own memory, and only one guest runs at a time, so a
// region belongs to whoever ran last, and the next takes a copy before it runs. A file gets them at msync, munmap and
// exit, and before its mapper reads or writes it.
#pragma once

#include <span>

#include "runtime/io/stream.h"
#include "runtime/task/list.h"

namespace fuelsh {
class Kernel;
}

namespace fuelsh::wasi {

class SharedMappings {
 public:
  SharedMappings();
  ~SharedMappings();
  SharedMappings(const SharedMappings&) = delete;
  SharedMappings& operator=(const SharedMappings&) = delete;

  // `file` is null for memory that only forks share. False if another mapping overlaps it without being the same.
  bool add(Kernel& kernel, std::span<char> bytes, Stream* file, uint64_t offset);
  void inherit(const SharedMappings& parent, ptrdiff_t shift);
  void remove(const char* address);
  // False if others share it.
  bool move(const char* address, std::span<char> to);

  bool empty() const { return mappings_.empty(); }
  void claim();
  // These act on the mappings of one file, or with 0 on all.
  void write_back(InodeNumber file = 0);
  void read_again(InodeNumber file);

 private:
  struct Region;
  struct Mapping;
  struct Table;

  Vector<Ref<Mapping>> mappings_;
};

}  // namespace fuelsh::wasi
