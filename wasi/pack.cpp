#include "wasi/pack.h"

#include <algorithm>

namespace fuelsh::wasi {
namespace {

bool is_within(std::string_view path, std::string_view folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

}  // namespace

bool Pack::covers(std::string_view path) const {
  return std::ranges::any_of(roots_, [&](std::string_view root) { return is_within(path, root); });
}

bool Pack::lies_beneath(std::string_view path) const {
  return std::ranges::any_of(roots_, [&](std::string_view root) { return is_within(root, path); });
}

const FuelshFile* Pack::find(std::string_view path) const {
  const auto file = std::ranges::lower_bound(files(), path, {}, [&](const FuelshFile& each) { return path_of(each); });
  return file != files().end() && path_of(*file) == path ? &*file : nullptr;
}

std::span<const FuelshFile> Pack::within(std::string_view prefix) const {
  const auto start_of = [&](const FuelshFile& file) { return path_of(file).substr(0, prefix.size()); };
  return std::ranges::equal_range(files(), prefix, {}, start_of);
}

}  // namespace fuelsh::wasi
