// The stacks of a profile, as a tree that cannot outgrow a fixed size.
#pragma once

#include <fuelsh/profile.hpp>
#include <map>

namespace fuelsh {

class CallTree {
 public:
  using Node = uint32_t;
  static constexpr Node kRoot = 0;

  // Each name must outlive the tree, and is told from the others by its address.
  explicit CallTree(const std::string& root_name);

  // Where there is no room for a new one, a "(more)" node stands for it and for all below it.
  Node child(Node parent, Profile::FrameKind kind, const std::string& name);
  void add_fuel(Node node, uint64_t fuel) { nodes_[node].fuel += fuel; }
  // Those that used fuel, in the order that they were first met.
  std::vector<Profile::Stack> stacks() const;

 private:
  struct Entry {
    Node parent;
    uint32_t depth;
    Profile::FrameKind kind;
    const std::string* name;
    uint64_t fuel = 0;
  };

  std::vector<Entry> nodes_;
  std::map<std::pair<Node, const void*>, Node> children_;
  size_t frames_ = 0;
  const std::string more_ = "(more)";
};

}  // namespace fuelsh
