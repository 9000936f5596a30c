// What an Image holds: a frozen tree, from which a sandbox starts in constant time.
#pragma once

#include <fuelsh/sandbox.hpp>

#include "runtime/base/freezer.h"
#include "runtime/vfs/files.h"

namespace fuelsh {

// The host's own hands on a tree that is no sandbox's.
class BareFiles final : FilesOwner {
 public:
  explicit BareFiles(Tree& tree);

  Files files;

 private:
  Nanoseconds now() const override;
  Result<Stat> stat_descriptor(int /*fd*/) const override { return Errno::BadDescriptor; }
  void note_lack(std::string_view /*what*/) override {}
};

// Lays an image's entries over the usual Linux files. Each method throws Error with the cause.
class ImageBuilder {
 public:
  explicit ImageBuilder(Tree& tree) : bare_(tree), files_(bare_.files) {}

  // Whether the sandbox has its own, so that the image's is left out.
  static bool is_supplied(std::string_view name);
  // `stat` gives its type, mode, owners, size and time. `read` is called for a file or a link that is wanted.
  void add(std::string_view name, const Stat& stat, FunctionRef<Bytes()> read);
  void add_hard_link(std::string_view name, std::string_view original);
  // Puts fuelsh's commands in place of the binaries, and adds the usual user.
  void finish();

  uint64_t fingerprint() const { return fingerprint_; }

 private:
  // Counts the entry, makes its folders and gives its path. Nothing if it is left out.
  std::optional<String> admit(std::string_view name, uint64_t size);
  void vacate(std::string_view path);
  void stamp(InodeNumber number, const Stat& stat);
  void stand_in(std::string_view path, std::string_view utility, bool if_missing);
  void add_usual_user();

  BareFiles bare_;
  Files& files_;
  Vector<std::pair<String, Nanoseconds>> folder_times_;
  uint64_t bytes_ = 0;
  uint64_t entries_ = 0;
  uint64_t fingerprint_ = 0;
};

class ImageContents {
 public:
  // `source` is for messages.
  ImageContents(const std::string& source, FunctionRef<void(ImageBuilder&)> fill);
  ~ImageContents();
  ImageContents(const ImageContents&) = delete;
  ImageContents& operator=(const ImageContents&) = delete;

  const Tree& tree() const { return *tree_; }
  // Of all that was read.
  uint64_t fingerprint() const { return fingerprint_; }

 private:
  Meter meter_;
  std::optional<Tree> tree_;
  Freezer freezer_{Freezer::Term::UntilThawed};
  uint64_t fingerprint_ = 0;
};

// Made on first use, and never changed or freed.
const Tree& linux_tree();
// The frozen tree that a sandbox with these options starts from.
const Tree& starting_tree(const SandboxOptions& options);

}  // namespace fuelsh
