// A pack and its index, read a page at a time, so that a mounted pack may be far larger than the memory limit.
//
// The index holds the ids in order, behind a table of where each first byte starts, and then each object's offset. In
// the pack an object is a type and size, and a zlib stream: of the object itself, or of a delta against another.
#pragma once

#include "builtins/git/store/object.h"
#include "runtime/process/process.h"

namespace fuelsh::git {

class PagedFile {
 public:
  PagedFile(Process& process, View path);

  uint64_t size() const { return size_; }
  // From `offset` to the end of its page; empty past the end. These views last until the next call.
  View from(uint64_t offset);
  // Shorter only at the end of the file.
  View at(uint64_t offset, size_t count);

 private:
  struct Page {
    uint64_t number = UINT64_MAX;
    Bytes bytes;
  };

  Ref<Stream> stream_;
  uint64_t size_ = 0;
  Vector<Page> pages_;
  String joined_;
};

class Pack : public Allocated {
 public:
  // `stem` is the path without .idx or .pack.
  Pack(Process& process, View stem);

  // Empty unless the index cannot be used.
  const String& problem() const { return problem_; }
  uint32_t count() const { return count_; }
  Id id_at(uint32_t position);
  // The position of the first id that is not less.
  uint32_t lower_bound(const Id& id);
  std::optional<uint32_t> find(const Id& id);
  // Dies if it is damaged.
  Object read(uint32_t position);

 private:
  struct Recent {
    uint64_t offset = 0;
    Object object;
  };
  struct Stored {
    Object object;      // with no type, a delta
    uint64_t base = 0;  // the offset of what it applies to
  };

  uint64_t offset_at(uint32_t position);
  std::optional<Stored> read_stored(uint64_t offset);
  Recent& recent(uint64_t offset) { return recent_[(offset ^ offset >> 9) % recent_.size()]; }
  void remember(uint64_t offset, const Object& object);
  Object resolve(uint64_t offset);

  Process& process_;
  String path_;
  String problem_;
  PagedFile index_;
  std::optional<PagedFile> data_;
  uint32_t count_ = 0;
  Vector<Recent> recent_;  // bases, which the next objects are likely to share
  size_t recent_bytes_ = 0;
};

}  // namespace fuelsh::git
