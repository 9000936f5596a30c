// The host's reading and writing of a sandbox's files.
#include "host/api/file_request.h"
#include "host/api/sandbox_core.h"
#include "host/pause/packing.h"
#include "runtime/base/override.h"

namespace fuelsh {
namespace {

void require_path(std::string_view path, std::string_view what) {
  require(contains(path, '\0') ? Errno::Invalid : Errno::Ok, what, path);
}

void apply(Files& files, std::string_view path, const FileAttributes& attributes) {
  if (attributes.mode)
    require(*attributes.mode > 07777 ? Errno::Invalid : files.set_mode(path, *attributes.mode), "set the mode of",
            path);
  if (attributes.modified_ns)
    require(files.set_times(path, attributes.modified_ns, attributes.modified_ns), "set the time of", path);
}

FileInfo describe_file(std::string_view name, const Stat& stat) {
  static_assert(static_cast<int>(FileType::Device) == static_cast<int>(FileInfo::Type::Device));
  return {std::string(name), static_cast<FileInfo::Type>(stat.type), stat.mode, stat.size, stat.modified};
}

uint64_t digest_of_info(const FileInfo& info) { return digest_of(packed(info.name, info.type, info.mode, info.size)); }

bool is_missing(Errno error) { return error == Errno::NotFound || error == Errno::NotDirectory; }

}  // namespace

void FileAccess::write_file(std::string_view path, std::string_view contents, const FileAttributes& attributes) {
  require_path(path, "write");
  const auto write = [&](Files& files) {
    const Bytes bytes(contents);
    Errno error = files.write_file(path, bytes);
    if (error == Errno::NotFound && !failed(error = files.make_directories(directory_name(path))))
      error = files.write_file(path, bytes);
    require(error, "write", path);
    apply(files, path, attributes);
  };
  serve({FileRequest::kWrite, path, contents, attributes}, std::cref(write));
}

void FileAccess::make_directory(std::string_view path, const FileAttributes& attributes) {
  require_path(path, "make the folder");
  serve({FileRequest::kMakeDirectory, path, {}, attributes}, [&](Files& files) {
    require(files.make_directories(path), "make the folder", path);
    apply(files, path, attributes);
  });
}

std::optional<std::string> FileAccess::read_file(std::string_view path) {
  require_path(path, "read");
  std::optional<std::string> text;
  const auto digest = [&] { return text ? digest_of(*text) : 0; };
  serve({.kind = FileRequest::kRead, .path = path, .digest_of_found = digest}, [&](Files& files) {
    const Result<Bytes> contents = files.read_file(path);
    if (is_missing(contents.error())) return;
    require(contents.error(), "read", path);
    owe_bytes(contents->size(), price::kCopy);
    text = contents->view();
  });
  return text;
}

std::optional<FileInfo> FileAccess::stat(std::string_view path) {
  require_path(path, "look at");
  std::optional<FileInfo> info;
  const auto digest = [&] { return info ? digest_of_info(*info) : 0; };
  serve({.kind = FileRequest::kStat, .path = path, .digest_of_found = digest}, [&](Files& files) {
    const Result<Stat> found = files.lstat(path);
    if (is_missing(found.error())) return;
    require(found.error(), "look at", path);
    info = describe_file(base_name(path), *found);
  });
  return info;
}

std::vector<FileInfo> FileAccess::list_directory(std::string_view path) {
  require_path(path, "list");
  std::vector<FileInfo> listing;
  const auto digest = [&] {
    uint64_t sum = 0;
    for (const FileInfo& info : listing) sum += digest_of_info(info);
    return sum;
  };
  serve({.kind = FileRequest::kList, .path = path, .digest_of_found = digest}, [&](Files& files) {
    const Result<Vector<DirectoryEntry>> entries = files.list(path);
    require(entries.error(), "list", path);
    for (const DirectoryEntry& entry : *entries) {
      const String inner = join_path(path, entry.name);
      const Result<Stat> found = files.lstat(inner);
      require(found.error(), "look at", inner);
      listing.push_back(describe_file(entry.name, *found));
    }
  });
  return listing;
}

bool FileAccess::remove(std::string_view path) {
  require_path(path, "remove");
  bool existed = false;
  serve({FileRequest::kRemove, path}, [&](Files& files) {
    require(is_path_in_use() ? Errno::Busy : Errno::Ok, "remove", path);
    const Result<Stat> found = files.lstat(path);
    existed = !is_missing(found.error());
    if (existed) require(found->is_directory() ? files.remove_directory(path) : files.unlink(path), "remove", path);
  });
  return existed;
}

void FileRequest::repeat(FileAccess& files) const {
  if (kind == kRead) files.read_file(path);
  else if (kind == kStat) files.stat(path);
  else if (kind == kList) files.list_directory(path);
  else if (kind == kWrite) files.write_file(path, contents, attributes);
  else if (kind == kMakeDirectory) files.make_directory(path, attributes);
  else if (kind == kRemove) files.remove(path);
}

void Sandbox::visit_files(const std::function<void(Files&)>& visit) {
  const Visit idle(Internals::core(*this));
  const Override hosts(idle.guest.process.files.acts_for_host, true);
  visit(idle.guest.process.files);
}

}  // namespace fuelsh
