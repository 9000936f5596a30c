// git's globs, which match bytes and know `**`. The shell's and rg's differ: they match characters, and rg has {a,b}.
#pragma once

#include "builtins/git/base/text.h"

namespace fuelsh::git {

// Whether * and ? stop at a slash, as in .gitignore, or cross it, as in a pathspec.
enum class Slashes : bool { Ordinary, Separate };

bool glob_matches(View pattern, View text, Slashes slashes);
// How much of the start has no special character.
size_t literal_length(View pattern);

// A line of .gitignore or .gitattributes.
struct PathGlob {
  explicit PathGlob(View line);
  // The path is taken from the folder of the file that has the line.
  bool matches(View path, bool is_folder) const;

  View pattern;
  bool only_folders;
  bool any_depth;
  bool plain_ending;  // *.o
};

}  // namespace fuelsh::git
