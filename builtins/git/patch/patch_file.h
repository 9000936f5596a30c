// Reading a patch: git's own, with modes, renames and binary data, or a plain unified diff.
#pragma once

#include "builtins/git/store/object.h"

namespace fuelsh::git {

struct PatchLine {
  char mark;      // ' ', '-' or '+'
  View text;      // with its newline, unless the patch says that it has none
  size_t number;  // within the patch
};

struct PatchHunk {
  void reverse();

  int64_t starts[2] = {};
  Vector<PatchLine> lines;
  View source;  // as the patch has it
};

struct BinaryHunk {
  bool is_delta = false;
  Bytes data;
};

// Each pair is before and after.
struct FilePatch {
  void reverse();
  View path() const { return paths[paths[1].empty() ? 0 : 1]; }

  String paths[2];  // empty for a file that is created, or deleted
  uint32_t modes[2] = {};
  View ids[2];
  bool copies = false;
  bool is_plain = false;    // its paths start where the user stands
  bool may_create = false;  // a plain diff that does not say
  int64_t similarity = 0;
  Vector<PatchHunk> hunks;
  bool binary = false;
  std::optional<BinaryHunk> binary_hunks[2];  // what gives that side from the other
};

struct PatchSyntax {
  std::optional<size_t> strip;  // leading folders
  bool recounts = false;
};

// Dies if it is damaged. What comes before and between the patches is passed over.
Vector<FilePatch> parse_patch(View text, const PatchSyntax& syntax);

}  // namespace fuelsh::git
