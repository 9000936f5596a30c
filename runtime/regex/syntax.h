// The one parser of patterns, and the tree that every engine is built from.
#pragma once

#include "runtime/regex/char_set.h"
#include "runtime/regex/regex.h"

namespace fuelsh::re {

using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;
inline constexpr uint32_t kUnbounded = UINT32_MAX;

// The size limit that all engines share (L-AWK-001): a pattern's items, once its counted repeats are written out.
inline constexpr size_t kLargestPattern = 200000;
inline constexpr std::string_view kTooBig = "Regular expression too big";

enum class Kind : uint8_t { Byte, Set, Assert, BackReference, Sequence, Choice, Repeat, Group };

struct Node {
  Kind kind;
  bool nullable = false;
  bool lazy = false;
  uint32_t value = 0;  // a byte, a set's index, an Assertion, a group's number, or the least count of a repeat
  uint32_t most = 0;   // of a repeat
  uint32_t size = 1;   // as kLargestPattern counts
  NodeId child = kNoNode;
  NodeId next = kNoNode;
};

struct Syntax {
  const Node& operator[](NodeId id) const { return nodes[id]; }

  RegexOptions options;
  Vector<Node> nodes;
  Vector<CharSet> sets;
  NodeId root = kNoNode;
  uint32_t groups = 0;
  bool has_back_references = false;
  bool has_word_assertions = false;
  // In Perl syntax: the tree is right only for ASCII text, or for text that does not end in a newline.
  bool needs_ascii = false;
  bool needs_no_final_newline = false;
  // Of Perl syntax only the plain part is read here, and an error means no more than that PCRE2 must be asked.
  std::string_view error;
};

Syntax parse(std::span<const std::string_view> patterns, const RegexOptions& options);

}  // namespace fuelsh::re
