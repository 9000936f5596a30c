// What cp, mv and install were asked to do.
#pragma once

#include "builtins/files/placement.h"
#include "builtins/support/walk.h"

namespace fuelsh::files {

enum class Overwrite : uint8_t { Yes, No, Ask };
enum class CopyAs : uint8_t { Contents, Attributes, HardLink, Symlink, Move };

struct CopyOptions : Placement {
  std::optional<FollowLinks> follow;
  Overwrite overwrite = Overwrite::Yes;
  CopyAs kind = CopyAs::Contents;
  bool recursive = false;
  bool reads_special_files = false;
  bool warns_of_repeats = false;
  bool force = false;
  bool remove_destination = false;
  bool only_newer = false;
  bool default_mode = false;
  bool keep_mode = false;
  bool keep_owner = false;
  bool keep_times = false;
  bool keep_links = false;

  void keep_all() { keep_mode = keep_owner = keep_times = keep_links = true; }
  bool moves() const { return kind == CopyAs::Move; }
  bool makes_links() const { return kind == CopyAs::HardLink || kind == CopyAs::Symlink; }
};

}  // namespace fuelsh::files
