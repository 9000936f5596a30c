#include "host/profile/call_tree.h"

namespace fuelsh {
namespace {

constexpr uint32_t kDeepest = 48;
// Of all the stacks together, since each is written out from its root.
constexpr size_t kMostFrames = 150'000;

}  // namespace

CallTree::CallTree(const std::string& root_name) : nodes_{{kRoot, 1, Profile::FrameKind::Script, &root_name}} {}

CallTree::Node CallTree::child(Node parent, Profile::FrameKind kind, const std::string& name) {
  if (nodes_[parent].kind == Profile::FrameKind::More) return parent;
  if (const auto found = children_.find({parent, &name}); found != children_.end()) return found->second;
  const uint32_t depth = nodes_[parent].depth + 1;
  const bool fits = depth < kDeepest && frames_ + depth <= kMostFrames;
  const std::string* shown = fits ? &name : &more_;
  const auto [entry, is_new] = children_.try_emplace({parent, shown}, static_cast<Node>(nodes_.size()));
  if (is_new) {
    nodes_.push_back({parent, depth, fits ? kind : Profile::FrameKind::More, shown});
    frames_ += depth;
  }
  return entry->second;
}

std::vector<Profile::Stack> CallTree::stacks() const {
  std::vector<Profile::Stack> stacks;
  for (const Entry& leaf : nodes_) {
    if (leaf.fuel == 0) continue;
    Profile::Stack& stack = stacks.emplace_back();
    stack.fuel = leaf.fuel;
    stack.frames.resize(leaf.depth);
    stack.kinds.resize(leaf.depth);
    const Entry* entry = &leaf;
    for (size_t at = leaf.depth; at-- > 0; entry = &nodes_[entry->parent]) {
      stack.frames[at] = *entry->name;
      stack.kinds[at] = entry->kind;
    }
  }
  return stacks;
}

}  // namespace fuelsh
