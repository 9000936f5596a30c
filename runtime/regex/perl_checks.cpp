#include "runtime/regex/perl_checks.h"

#include <algorithm>

#include "runtime/base/recursion.h"

namespace fuelsh::re {
namespace {

// Both walks visit a group once, however often it is called.
class GroupWalker {
 public:
  static constexpr uint32_t kVaries = 65536;  // a width that is not fixed, or is too large

  GroupWalker(const Syntax& syntax, std::span<const NodeId> bodies)
      : syntax_(syntax), bodies_(bodies), widths_(syntax.groups + 1, kNotYet), emptiness_(syntax.groups + 1, kNotYet) {}

  // In characters.
  uint32_t width(NodeId id) {
    owe(price::kItem);
    const Node& node = syntax_[id];
    switch (node.kind) {
      case Kind::Byte:
      case Kind::Set: return 1;
      case Kind::Grapheme: return kVaries;
      case Kind::BackReference:
      case Kind::Call: return once(widths_, node.value, kVaries, [&](NodeId body) { return width(body); });
      case Kind::Look: return 0;
      default: return descend([&] { return width_of_children(node); });
    }
  }

  // Whether it may match without taking anything. On the way it meets every call that could come first.
  bool may_be_empty(NodeId id) {
    owe(price::kItem);
    const Node& node = syntax_[id];
    if (node.kind == Kind::Call) return group_may_be_empty(node.value);
    if (node.child == kNoNode || (node.kind == Kind::Repeat && node.most == 0)) return node.nullable;
    // A test of whether a call is under way is how a pattern ends its own recursion.
    if (node.kind == Kind::Condition && syntax_[node.child].kind == Kind::InCall) return false;
    bool any = false;
    for (NodeId child = node.child; child != kNoNode; child = syntax_[child].next) {
      const bool empty = descend([&] { return may_be_empty(child); });
      if (node.kind == Kind::Sequence && !empty) return false;
      any |= empty && !(node.kind == Kind::Condition && child == node.child);
    }
    return any || node.kind == Kind::Look || (node.kind == Kind::Repeat && node.value == 0);
  }
  bool group_may_be_empty(uint32_t group) {
    loops_ |= emptiness_[group] == kUnderWay;
    return once(emptiness_, group, 0, [&](NodeId body) { return may_be_empty(body) ? 1U : 0U; }) != 0;
  }
  bool loops() const { return loops_; }

 private:
  static constexpr uint32_t kNotYet = UINT32_MAX;
  static constexpr uint32_t kUnderWay = UINT32_MAX - 1;

  template <class F>
  uint32_t once(Vector<uint32_t>& known, uint32_t group, uint32_t if_under_way, const F& find) {
    if (known[group] == kUnderWay) return if_under_way;
    if (known[group] != kNotYet) return known[group];
    known[group] = kUnderWay;
    return known[group] = descend([&] { return find(group == 0 ? syntax_.root : bodies_[group]); });
  }

  uint32_t width_of_children(const Node& node) {
    if (node.kind == Kind::Repeat && node.most == 0) return 0;
    const bool alternatives = node.kind == Kind::Choice || node.kind == Kind::Condition;
    const NodeId first = node.kind == Kind::Condition ? syntax_[node.child].next : node.child;
    uint64_t total = 0;
    for (NodeId child = first; child != kNoNode; child = syntax_[child].next) {
      const uint32_t each = width(child);
      if (alternatives && child != first && each != total) return kVaries;
      total = alternatives ? each : total + each;
    }
    if (node.kind == Kind::Repeat && total > 0) total = node.value == node.most ? total * node.value : kVaries;
    return static_cast<uint32_t>(std::min<uint64_t>(total, kVaries));
  }

  const Syntax& syntax_;
  std::span<const NodeId> bodies_;
  Vector<uint32_t> widths_;
  Vector<uint32_t> emptiness_;
  bool loops_ = false;
};

}  // namespace

std::string_view check_calls_and_look_behinds(Syntax& syntax, std::span<const NodeId> bodies,
                                              std::span<const NodeId> behinds, size_t largest) {
  constexpr size_t kFarthest = 1 << 30;
  GroupWalker walker(syntax, bodies);
  for (const NodeId back : behinds) {
    const uint32_t distance = walker.width(syntax[back].next);
    if (distance == GroupWalker::kVaries) return "lookbehind assertion is not fixed length";
    syntax.nodes[back].value = distance;
    syntax.reach_back = std::min(syntax.reach_back + size_t{4} * distance, kFarthest);
  }
  size_t size = syntax[syntax.root].size;
  for (uint32_t group = 0; group < syntax.called.size(); ++group) {
    if (syntax.called[group] == kNoNode) continue;
    size += syntax[syntax.called[group]].size;
    if (size > 2 * largest) return kTooBig;
    walker.group_may_be_empty(group);
  }
  return walker.loops() ? "recursive call could loop indefinitely" : "";
}

}  // namespace fuelsh::re
