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
class FileSource;
struct FileRequest;

// A host folder that sandboxes can be shown. Threads may share it.
class FUELSH_EXPORT HostFolder {
 public:
  // With Overlay, writes go to each sandbox's private copy; with ReadWrite, to the host at once.
  enum class Access : uint8_t { ReadOnly, Overlay, ReadWrite };

  HostFolder(const std::string& host_path, Access access);
  // What it fetches is kept, and shared by the sandboxes that mount a copy of this. It cannot be ReadWrite.
  HostFolder(std::shared_ptr<FileSource> source, Access access);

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

// One name in a folder of a FileSource.
struct SourceEntry {
  std::string name;
  FileInfo::Type type = FileInfo::Type::File;  // or Directory, or Symlink
  uint64_t size = 0;                           // of a file
  FileAttributes attributes = {};
  std::string target = {};  // of a link
};

// A question to a FileSource, which any thread may answer, at once or later. Only the first answer counts, and dropping
// every copy without one fails it.
class FUELSH_EXPORT Fetch {
 public:
  // Within the source, such as "src/main.c". The top folder's is empty.
  const std::string& path() const;
  void give_entries(std::vector<SourceEntry> entries);
  void give_contents(std::string contents);
  // The runs that wait for it are cancelled, and their `step` or `run` throws. The next to want it asks again.
  void fail(std::string_view message);

 private:
  friend class SourceMount;
  explicit Fetch(std::shared_ptr<class FetchHandle> handle) : handle_(std::move(handle)) {}
  std::shared_ptr<FetchHandle> handle_;
};

// Files that never change, and that the host fetches when a script first wants them. Several threads may call it at
// once. An exception is the fetch's failure.
class FUELSH_EXPORT FileSource {
 public:
  virtual ~FileSource() = default;
  virtual void list(Fetch folder) = 0;
  virtual void read(Fetch file) = 0;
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
  // Replaces `old_text`, which must be there once, or with `all` at least once. Gives the count.
  size_t edit_file(std::string_view path, std::string_view old_text, std::string_view new_text, bool all = false);

 protected:
  FileAccess() = default;
  FileAccess(const FileAccess&) = default;
  FileAccess& operator=(const FileAccess&) = default;
  ~FileAccess() = default;

 private:
  // Throws Error if the files cannot be used just now.
  virtual void visit_files(const std::function<void(Files&)>& visit) = 0;
  // Whether a script has stopped halfway along a path, to wait for a FileSource.
  virtual bool is_path_in_use() const { return false; }
  // The same, for a use that can be described.
  virtual void serve(const FileRequest& /*request*/, const std::function<void(Files&)>& visit) { visit_files(visit); }
};

}  // namespace fuelsh
