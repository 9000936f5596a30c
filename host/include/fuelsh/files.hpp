// A sandbox's files, as its host sees them.
#pragma once

#include <fuelsh/common.hpp>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

namespace fuelsh {

class Files;

// A host folder that sandboxes can be shown. Threads may share it.
class FUELSH_EXPORT HostFolder {
 public:
  // With Overlay, writes go to each sandbox's private copy; with ReadWrite, to the host at once.
  enum class Access : uint8_t { ReadOnly, Overlay, ReadWrite };

  HostFolder(const std::string& host_path, Access access);

 private:
  friend struct Internals;
  std::shared_ptr<const class Mount> mount_;
};

struct FileAttributes {
  std::optional<uint32_t> mode;  // permission bits
  std::optional<int64_t> modified_ns;
};

struct FileInfo {
  enum class Type : uint8_t { File, Directory, Symlink, Fifo, Device };

  std::string name;
  Type type = Type::File;
  uint32_t mode = 0;
  uint64_t size = 0;
  int64_t modified_ns = 0;
};

// What a Sandbox and a host command's Call both offer. A relative path is from the working directory.
class FUELSH_EXPORT FileAccess {
 public:
  // These two make any missing folders.
  void write_file(std::string_view path, std::string_view contents, const FileAttributes& attributes = {});
  void make_directory(std::string_view path, const FileAttributes& attributes = {});
  // Nothing if there is no such file.
  std::optional<std::string> read_file(std::string_view path);
  std::optional<FileInfo> stat(std::string_view path);
  // In name order.
  std::vector<FileInfo> list_directory(std::string_view path);
  // A file or an empty folder. False if it was not there.
  bool remove(std::string_view path);

 protected:
  FileAccess() = default;
  FileAccess(const FileAccess&) = default;
  FileAccess& operator=(const FileAccess&) = default;
  ~FileAccess() = default;

 private:
  // Throws Error if the files cannot be used just now.
  virtual void visit_files(const std::function<void(Files&)>& visit) = 0;
};

}  // namespace fuelsh
