// Canonical and relative paths, for realpath, readlink and ln -r.
#pragma once

#include "runtime/vfs/files.h"

namespace fuelsh::files {

enum class MustExist : uint8_t { Nothing, Parents, All };

// An absolute path with no ".", ".." or (if `links` says to follow them) links. This only reads links and gives text,
// so it works without --follow-symlinks.
Result<String> canonical_path(Files& files, std::string_view path, MustExist needed, Follow links = Follow::Yes);

// What a path leads to, for the checks that keep data safe whether or not links may be followed.
Result<Stat> stat_through_links(Files& files, std::string_view path);
// Whether both are the same name in the same directory, which two hard links are not.
bool is_same_entry(Files& files, std::string_view first, std::string_view second);

// Both are canonical.
bool is_within(std::string_view path, std::string_view directory);
String relative_path(std::string_view path, std::string_view directory);

}  // namespace fuelsh::files
