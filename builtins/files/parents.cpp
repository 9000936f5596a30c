#include "builtins/files/parents.h"

#include "builtins/files/dialogue.h"

namespace fuelsh::files {

bool make_parents(Process& process, std::string_view path, FunctionRef<void(std::string_view directory)> made) {
  const std::string_view parent = directory_name(path);
  if (const Result<Stat> stat = process.files.stat(parent); stat && stat->is_directory()) return true;
  for (size_t slash = 0; slash != kNowhere;) {
    slash = parent.find('/', slash + 1);
    const std::string_view directory = parent.substr(0, slash);
    Errno error = process.files.make_directory(directory);
    if (error == Errno::Exists) {
      const Result<Stat> stat = process.files.stat(directory);
      error = stat && !stat->is_directory() ? Errno::NotDirectory : stat.error();
    } else if (!failed(error)) {
      if ((process.files.umask & 0300) != 0) process.files.set_mode(directory, (0777 & ~process.files.umask) | 0300);
      made(directory);
    }
    if (failed(error)) {
      process.fail("cannot create directory {}: {}", curly(process, directory), describe(error));
      return false;
    }
  }
  return true;
}

}  // namespace fuelsh::files
