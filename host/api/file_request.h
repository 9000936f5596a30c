// One use of FileAccess, as data that a journal can keep.
#pragma once

#include <fuelsh/files.hpp>

namespace fuelsh {

struct FileRequest {
  enum Kind : uint8_t { kRead, kStat, kList, kWrite, kMakeDirectory, kRemove };  // these numbers are stored

  static void fields(auto& io, auto& self) {
    io(self.kind, self.path, self.contents, self.attributes.mode, self.attributes.modified_ns);
  }
  bool changes_files() const { return kind >= kWrite; }
  // Makes it again, for its effect and its price alone.
  void repeat(FileAccess& files) const;

  Kind kind = kRead;
  std::string_view path;
  std::string_view contents;
  FileAttributes attributes;
  // For one that reads, once it has been served. Times are left out, since they follow the prices.
  std::function<uint64_t()> digest_of_found;
};

}  // namespace fuelsh
