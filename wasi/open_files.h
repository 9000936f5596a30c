// A guest's descriptors are its Process's. This adds what Linux keeps beside them, and a shell has no need of.
#pragma once

#include <span>

#include "runtime/process/process.h"
#include "wasi/linux.h"
#include "wasi/pack_abi.h"

namespace fuelsh::wasi {

class Socket;

// What the duplicates of a descriptor share.
struct OpenFile : Counted {
  struct Entry {
    String name;
    uint64_t inode;
    FileType type;
  };

  int flags = kReadWrite;
  String path;  // as it was opened
  const FuelshFile* packed = nullptr;
  Socket* socket = nullptr;  // the stream, if it is one
  Vector<Entry> listing;     // a directory's, once it has been read
  size_t listed = 0;
};

// An open descriptor, or with a null stream a closed one.
struct Opened {
  explicit operator bool() const { return static_cast<bool>(stream); }
  bool blocks() const { return (file->flags & kNonBlocking) == 0; }

  Ref<Stream> stream;
  Ref<OpenFile> file;
};

class OpenFiles {
 public:
  explicit OpenFiles(Descriptors& descriptors) : descriptors_(descriptors) {}
  OpenFiles(const OpenFiles& parent, Descriptors& descriptors);

  Opened operator[](int fd);
  // At the lowest free number.
  Reply add(const Opened& opened, bool close_on_exec, int from = 0);
  void set(int fd, const Opened& opened, bool close_on_exec);
  void close(int fd);
  // Of a descriptor that is open.
  bool& closes_on_exec(int fd) { return slots_[fd].close_on_exec; }
  void close_for_exec();

 private:
  struct Slot {
    Ref<OpenFile> file;
    bool close_on_exec = false;
  };

  Descriptors& descriptors_;
  Map<int, Slot> slots_;
};

Opened opened_as(Ref<Stream> stream, int flags);

// These leave the offset as it was, and let no other task run.
Result<size_t> read_at(Stream& stream, uint64_t offset, std::span<char> into);
Errno write_at(Stream& stream, uint64_t offset, std::string_view text);
// As much of a regular file as fits.
Result<size_t> read_fully(Stream& stream, std::span<char> into);

}  // namespace fuelsh::wasi
