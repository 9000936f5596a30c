// Copying files and trees, for cp, install, and mv between file systems.
#pragma once

#include "builtins/files/placement.h"
#include "builtins/support/walk.h"

namespace fuelsh::files {

enum class Overwrite : uint8_t { Yes, No, Ask };
enum class CopyAs : uint8_t { Contents, Attributes, HardLink, Symlink };

struct CopyOptions : Placement {
  std::optional<FollowLinks> follow;
  Overwrite overwrite = Overwrite::Yes;
  CopyAs kind = CopyAs::Contents;
  bool recursive = false;
  bool force = false;
  bool remove_destination = false;
  bool only_newer = false;
  bool default_mode = false;
  bool keep_mode = false;
  bool keep_owner = false;
  bool keep_times = false;
  bool keep_links = false;

  void keep_all() { keep_mode = keep_owner = keep_times = keep_links = true; }
};

// Whether the options, the user and the two files' types let `source` replace `destination`. Reports errors.
bool may_replace(Process& process, const CopyOptions& options, std::string_view source, const Stat& from,
                 std::string_view destination, const Stat& to);

class Copier {
 public:
  Copier(Process& process, const CopyOptions& options) : process_(process), files_(process.files), options_(options) {}

  // False if anything was left out.
  bool copy(std::string_view source, std::string_view destination);
  void copy_attributes(const Stat& from, std::string_view destination);

 private:
  bool enter_directory(const TreeWalk& walk, std::string_view destination);
  bool copy_file(std::string_view source, const Stat& from, std::string_view destination);
  bool create_like(std::string_view source, const Stat& from, std::string_view destination);
  bool copy_contents(std::string_view source, const Stat& from, std::string_view destination);
  bool check(Errno error, std::string_view verb, std::string_view path);

  Process& process_;
  Files& files_;
  const CopyOptions& options_;
  Map<InodeNumber, String> first_copies_;  // of files with several names
};

}  // namespace fuelsh::files
