// Canonical and relative paths, for realpath, readlink and ln -r.
#pragma once

#include "runtime/vfs/files.h"

namespace fuelsh::files {

enum class MustExist : uint8_t { Nothing, Parents, All };

// An absolute path with no ".", ".." or (if `links` says to follow them) links. This only reads links and gives text,
// so it works without --follow-symlinks.
Result<String> canonical_path(Files& files, std::string_view path, MustExist needed, Follow links = Follow::Yes);

// Both are canonical.
bool is_within(std::string_view path, std::string_view directory);
String relative_path(std::string_view path, std::string_view directory);

}  // namespace fuelsh::files
