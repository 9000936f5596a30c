// Finding the commit that last changed each line of a file.
#pragma once

#include "builtins/git/diff/edits.h"
#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// The file as one commit has it.
struct Origin {
  Commit* commit;  // null for the working tree
  View path;
  Id blob;
  const Origin* previous = nullptr;  // in the first parent that has the file
  bool boundary = false;             // history was not followed past it
};

struct BlamedLine {
  const Origin* origin = nullptr;  // null if it was not asked for
  Line line = 0;                   // where that origin has it
};

struct BlameRules {
  LineRules lines{.without_context = true};
  bool first_parent = false;
  bool root_is_boundary = true;
  Vector<Id> limits;  // these commits and their ancestors are boundaries
};

// `wanted` has a mark for each line of `text`, which is the file of `start`. The origins are made in `arena`.
Vector<BlamedLine> blame_lines(Repository& repo, Arena& arena, const Origin& start, const Bytes& text,
                               std::span<const uint8_t> wanted, const BlameRules& rules);

}  // namespace fuelsh::git
