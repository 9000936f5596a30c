// The tree that patterns of every syntax are parsed to, and that every engine is built from.
//
// Compiling only owes fuel, and uses no rate: its price is then one sum, which a cache can charge again.
#pragma once

#include "runtime/base/growable.h"
#include "runtime/regex/char_set.h"
#include "runtime/regex/regex.h"

namespace fuelsh::re {

using NodeId = uint32_t;
inline constexpr NodeId kNoNode = UINT32_MAX;
inline constexpr uint32_t kUnbounded = UINT32_MAX;
inline constexpr uint32_t kAnyGroup = UINT32_MAX;

// How many items a pattern may gain when its counted repeats are written out (L-AWK-001).
inline constexpr size_t kMostGrowth = 200000;
inline constexpr std::string_view kTooBig = "Regular expression too big";

enum class Kind : uint8_t {
  Byte,
  Set,
  Assert,
  BackReference,
  Sequence,
  Choice,
  Repeat,
  Group,
  // The rest are Perl's.
  Grapheme,     // \X
  Keep,         // \K
  SearchStart,  // \G
  Verb,
  Call,
  Atomic,
  Look,       // at what its child matches from here; `value` is 1 if that must not match
  Back,       // by `value` characters, which is how each choice of a look-behind starts
  Condition,  // its children are a test and two branches. The test is a Look, or one of these two:
  IsSet,
  InCall,
};

enum class Verb : uint8_t { Fail, Prune, Skip, Commit };
enum class Greed : uint8_t { Greedy, Lazy, Possessive };

struct Node {
  Kind kind;
  bool nullable = false;  // it may match without taking anything
  bool folded = false;    // of a byte or a back-reference: case is ignored
  Greed greed = Greed::Greedy;
  uint32_t value = 0;  // a byte, a set's index, an Assertion, a Verb, a group's number, or the least count of a repeat
  uint32_t most = 0;   // of a repeat
  uint32_t size = 1;   // in items, with counted repeats written out
  NodeId child = kNoNode;
  NodeId next = kNoNode;
};

struct Syntax {
  const Node& operator[](NodeId id) const { return nodes[id]; }
  bool is_perl() const { return options.syntax == RegexSyntax::Perl; }

  RegexOptions options;
  Alphabet alphabet = Alphabet::Bytes;
  Growable<Node> nodes;
  Vector<CharSet> sets;
  NodeId root = kNoNode;
  uint32_t groups = 0;
  Vector<String> names;       // by group, as far as the last that has one
  Vector<NodeId> called;      // by group, as far as the last that is called: what a call of it matches, or kNoNode
  size_t reach_back = 0;      // no look-behind reads more than this many bytes before a match
  bool reads_groups = false;  // what matches depends on what groups took
  bool has_word_assertions = false;
  std::string_view error;
  bool lacking = false;  // the error names something real that we do not have
};

// Whether what follows a [ or a [^, up to and with the ], is a class that lacks its outer brackets, as in [:space:].
inline bool is_bare_class(std::string_view rest) {
  const bool plain = rest.find('-') == kNowhere && rest.find(']') == rest.size() - 1;
  return rest.starts_with(':') && rest.ends_with(":]") && plain && rest.find_first_not_of(":]") != kNowhere;
}
inline constexpr std::string_view kBareClass = "character class syntax is [[:space:]], not [:space:]";

Syntax parse(std::span<const std::string_view> patterns, const RegexOptions& options);

}  // namespace fuelsh::re
