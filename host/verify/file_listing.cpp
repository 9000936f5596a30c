#include "host/verify/file_listing.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <ranges>

#include "host/batch/aftermath.h"
#include "host/cli/host_io.h"

namespace fuelsh::cli {
namespace {

namespace fs = std::filesystem;

FileType type_of(fs::file_type type) {
  switch (type) {
    case fs::file_type::regular: return FileType::Regular;
    case fs::file_type::directory: return FileType::Directory;
    case fs::file_type::symlink: return FileType::Symlink;
    case fs::file_type::fifo: return FileType::Fifo;
    default: return FileType::Device;
  }
}

std::string start_of_file(const fs::path& path, size_t least) {
  const OwnedFile file(open_to_read(path));
  std::string text;
  while (text.size() < least && read_more(file.fd, text, path.native())) {
  }
  return text;
}

}  // namespace

bool belongs_to_machine(std::string_view path) {
  constexpr std::string_view kFolders[] = {
      "/bin", "/dev", "/etc/alternatives", "/lib", "/lib32", "/lib64", "/proc", "/sbin", "/sys", "/usr"};
  return std::ranges::any_of(kFolders, [&](std::string_view folder) {
    return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
  });
}

FileListing list_sandbox(Sandbox& sandbox, bool as_guest) {
  FileListing listing;
  const std::optional<Trap> trap = Aftermath::examine(sandbox, "/", [&](Aftermath& files) {
    for (std::vector<std::pair<std::string, InodeNumber>> waiting{{"/", Tree::kRoot}}; !waiting.empty();) {
      const auto [path, number] = std::move(waiting.back());
      waiting.pop_back();
      const Stat stat = files[number].stat;
      const bool foreign = as_guest && stat.owner == 0 && !stat.is_symlink();
      ListedFile& file = listing[path] = {
          stat.type, foreign ? (stat.mode & ~0700U) | (stat.mode & 7) << 6 : stat.mode, {}, stat.modified};
      if (stat.is_regular() || stat.is_symlink()) file.contents = files.contents(number);
      charge_bytes(path.size() + file.contents.size(), price::kByteLoop);
      if (!stat.is_directory()) continue;
      for (const auto& [name, child] : files.entries(number)) {
        std::string inner = std::string(path == "/" ? "" : path).append("/").append(name);
        if (!belongs_to_machine(inner)) waiting.emplace_back(std::move(inner), child);
      }
    }
  });
  if (trap) throw Error("its files are too many or too large to compare");
  return listing;
}

void lay_out(const FileListing& files, const fs::path& root) {
  for (const auto& [path, file] : files) {
    const std::string place = root.native() + path;
    if (file.type == FileType::Directory) fs::create_directory(place);
    else if (file.type == FileType::Symlink) fs::create_symlink(file.contents, place);
    else if (file.type == FileType::Regular) write_fully(OwnedFile(cli::open_to_write(place)).fd, file.contents, place);
    else if (file.type != FileType::Fifo || mkfifo(place.c_str(), 0) != 0) throw Error("cannot make " + path);
  }
  // Afterwards, since filling a folder changes its time, and its mode may forbid it.
  for (const auto& [path, file] : files | std::views::reverse) {
    const std::string place = root.native() + path;
    const timespec time{file.modified_ns / kSecond, file.modified_ns % kSecond};
    const timespec both[] = {time, time};
    utimensat(AT_FDCWD, place.c_str(), both, AT_SYMLINK_NOFOLLOW);
    if (file.type != FileType::Symlink) fs::permissions(place, static_cast<fs::perms>(file.mode));
  }
}

FileListing list_folder(const fs::path& root, const FileListing& other) {
  constexpr size_t kToShow = 4096;
  FileListing listing;
  for (std::vector<std::string> waiting{"/"}; !waiting.empty();) {
    const std::string path = std::move(waiting.back());
    waiting.pop_back();
    const fs::path place = root.native() + path;
    const fs::file_status status = fs::symlink_status(place);
    ListedFile file{type_of(status.type()), static_cast<uint32_t>(status.permissions())};
    if (file.type == FileType::Symlink) file.contents = fs::read_symlink(place);
    if (const auto known = other.find(path); known != other.end() && file.type == FileType::Regular) {
      fs::permissions(place, fs::perms::owner_read, fs::perm_options::add);
      file.contents = start_of_file(place, known->second.contents.size() + kToShow);
      fs::permissions(place, status.permissions());  // it may have another name, which is still to come
    }
    if (file.type == FileType::Directory) {
      fs::permissions(place, fs::perms::owner_all, fs::perm_options::add);
      for (const fs::directory_entry& entry : fs::directory_iterator(place))
        waiting.push_back(path / entry.path().filename());
    }
    if (!belongs_to_machine(path)) listing[path] = std::move(file);
  }
  return listing;
}

}  // namespace fuelsh::cli
