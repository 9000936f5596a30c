// Root file systems for sandboxes to start from (docs/linux.md).
#pragma once

#include <fuelsh/common.hpp>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace fuelsh {

// It is read once, and any number of sandboxes and threads share it. One that is damaged, is too large or has a path
// that leads outside it throws Error.
class FUELSH_EXPORT Image {
 public:
  static constexpr uint64_t kMostBytes = 1 << 30;
  static constexpr uint64_t kMostEntries = 1'000'000;

  // A folder, or a tar as `docker export` writes, which gzip, bzip2, xz or zstd may have compressed.
  explicit Image(const std::string& host_path);
  static Image from_tar(std::string_view bytes);

  bool operator==(const Image&) const = default;

 private:
  friend struct Internals;
  Image() = default;
  std::shared_ptr<const class ImageContents> contents_;
};

// The images that jobs may name. Copying it takes constant time.
class FUELSH_EXPORT NamedImages {
 public:
  using Table = std::map<std::string, Image, std::less<>>;

  // Throws Error if the name is taken.
  void add(const std::string& name, const Image& image);
  // Throws Error, which lists the names that there are.
  const Image& at(std::string_view name) const;
  const Table& all() const;

 private:
  std::shared_ptr<const Table> table_;
};

}  // namespace fuelsh
