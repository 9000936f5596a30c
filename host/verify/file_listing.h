// A job's files as plain data: taken from a sandbox or a host folder, and laid out in one.
#pragma once

#include <filesystem>
#include <fuelsh/sandbox.hpp>
#include <map>

#include "runtime/vfs/stat.h"

namespace fuelsh::cli {

struct ListedFile {
  FileType type = FileType::Regular;
  uint32_t mode = 0;
  std::string contents = {};  // or a link's target
  int64_t modified_ns = 0;
};

// By absolute path, so that a folder comes before what is in it. The machine's own folders are left out.
using FileListing = std::map<std::string, ListedFile>;

// Such as /usr: each side has its own.
bool belongs_to_machine(std::string_view path);

// On the real side one user owns everything. So with `as_guest`, root's files get the rights that others have to them.
FileListing list_sandbox(Sandbox& sandbox, bool as_guest);

// These two need the folder to themselves, and never follow a link in it.
void lay_out(const FileListing& files, const std::filesystem::path& root);
// Only as much of a file is read as could tell it from the one in `other`. It leaves every folder writable.
FileListing list_folder(const std::filesystem::path& root, const FileListing& other);

}  // namespace fuelsh::cli
