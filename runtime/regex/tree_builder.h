// What the parsers share: a place in the pattern, and the making of nodes.
#pragma once

#include "runtime/base/function_ref.h"
#include "runtime/base/map.h"
#include "runtime/regex/syntax.h"

namespace fuelsh::re {

// The children of a node that is being read.
struct Children {
  NodeId first = kNoNode;
  NodeId last = kNoNode;
};

struct Count {
  uint32_t least;
  uint32_t most;
};

class TreeBuilder {
 public:
  explicit TreeBuilder(Syntax& out) : out_(out), options_(out.options) {}

 protected:
  // Makes the root, which matches what any of the patterns does. `parse_one` reads all of `rest_`.
  void build(std::span<const std::string_view> patterns, FunctionRef<NodeId()> parse_one);

  bool ok() const { return out_.error.empty(); }
  // Keeps the first error and drops the rest of the pattern, so that a parser need not check before it goes on.
  NodeId fail(std::string_view message);
  bool take(std::string_view text) {
    if (!rest_.starts_with(text)) return false;
    rest_.remove_prefix(text.size());
    return true;
  }
  char32_t take_character();
  // A larger number gives `ceiling`.
  std::optional<uint32_t> take_number(int base, size_t most_digits, uint32_t ceiling);

  NodeId add(const Node& node);
  void append(Children& children, NodeId node);
  NodeId join(Kind kind, Children children);
  NodeId join(Kind kind, std::initializer_list<NodeId> children);
  // A Choice. In a long one, choices that begin alike share their beginning.
  NodeId any_of(Children choices);
  NodeId wrap(Kind kind, uint32_t value, NodeId child);
  NodeId repeat(NodeId item, Count count, Greed greed = Greed::Greedy);
  NodeId assertion(Assertion which);
  NodeId crlf_line_end();
  NodeId set(CharSet members, bool negate, bool ignore_case);
  NodeId literal(char32_t code, bool ignore_case);

  Syntax& out_;
  const RegexOptions& options_;
  std::string_view rest_;
  uint32_t groups_before_ = 0;  // in earlier patterns
  size_t largest_ = 0;          // the size that no node may pass

 private:
  uint32_t capped(uint64_t size) const { return static_cast<uint32_t>(std::min<uint64_t>(size, largest_ + 1)); }
  bool order_matters() const { return out_.is_perl() || (out_.groups > 0 && !joins_list_); }
  uint32_t sharing_key(NodeId id);
  void append_shape(NodeId id, String& shape) const;
  NodeId share_beginnings(Vector<NodeId> tails);
  NodeId sequence_from(NodeId first);

  Map<uint64_t, uint32_t> sets_by_hash_;
  Map<String, uint32_t> keys_by_shape_;
  bool joins_list_ = false;  // of patterns whose groups nothing reads
};

void parse_posix(Syntax& out, std::span<const std::string_view> patterns);
void parse_perl(Syntax& out, std::span<const std::string_view> patterns);

}  // namespace fuelsh::re
