#pragma once

#include "runtime/process/registry.h"
#include "runtime/vfs/tree.h"

namespace fuelsh {

inline constexpr Nanoseconds kDefaultEpoch = 1'767'225'600 * kSecond;  // 2026-01-01T00:00:00Z
inline constexpr std::string_view kHomeDirectory = "/home/user";

// Fills an empty tree with what a fresh sandbox has: /tmp, /dev, a home, and a file for each utility. Making those
// files would be a tenth of a short script's time, so they may be left to `whole`, a tree that was filled without it.
void populate_image(Tree& tree, const Registry& registry, Tree::Source whole = nullptr);
// Adds to such a tree what a Debian container has besides, and gives the root to root.
void extend_to_linux(Tree& tree, const Registry& registry);

// The commands that manage accounts exist only with --linux, and most of them in /usr/sbin.
inline bool is_linux_only(const Registry::Listing& listing) { return listing.group == "users"; }
inline constexpr std::string_view kNeedsLinux = "managing users (L-FS-004; use --linux)";
std::string_view folder_of(const Registry::Listing& listing);

// A new inode that belongs to root.
InodeNumber add_system_file(Tree& tree, InodeNumber directory, std::string_view name, FileType type, uint32_t mode,
                            Bytes contents = {});
// What a utility's file holds.
Bytes utility_file(std::string_view name);

}  // namespace fuelsh
