// The host's reading and writing of a sandbox's files.
#include "host/api/sandbox_core.h"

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
  visit_files(std::cref(write));
}

void FileAccess::make_directory(std::string_view path, const FileAttributes& attributes) {
  require_path(path, "make the folder");
  visit_files([&](Files& files) {
    require(files.make_directories(path), "make the folder", path);
    apply(files, path, attributes);
  });
}

std::optional<std::string> FileAccess::read_file(std::string_view path) {
  require_path(path, "read");
  std::optional<std::string> text;
  visit_files([&](Files& files) {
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
  visit_files([&](Files& files) {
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
  visit_files([&](Files& files) {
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
  visit_files([&](Files& files) {
    const Result<Stat> found = files.lstat(path);
    existed = !is_missing(found.error());
    if (existed) require(found->is_directory() ? files.remove_directory(path) : files.unlink(path), "remove", path);
  });
  return existed;
}

void Sandbox::visit_files(const std::function<void(Files&)>& visit) {
  const Visit idle(Internals::core(*this));
  visit(idle.guest.process.files);
}

}  // namespace fuelsh
