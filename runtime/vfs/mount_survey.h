// One question to a mount about many of its folders, for a command that expects to find certain names in each.
// Bringing all those folders into the tree would take far longer. A mount may leave any folder unanswered.
#pragma once

#include <span>

#include "runtime/vfs/mount.h"

namespace fuelsh {

struct MountSurvey {
  // The stats of the names, or whether the folder holds anything else.
  enum class Question : uint8_t { Stats, Others };
  struct Sighting {
    std::string_view name;  // for Others, a subfolder's ends in a slash, and they are in order
    bool found = false;
    FileType type = FileType::Regular;
    uint32_t mode = 0;
    uint64_t size = 0;
    Nanoseconds modified = 0;
  };
  struct Folder {
    std::string_view path;
    std::span<Sighting> names;
    bool answered = false;
    bool holds_others = false;
    uint32_t mode = 0;
  };

  Question question;
  std::span<Folder> folders;
};

}  // namespace fuelsh
