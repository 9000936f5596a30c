// Forks share each inode that neither has changed. So the folders worth entering are those above an inode that is not
// shared, and the rest of the tree is never looked at.
#include "host/agents/changes.h"

#include <algorithm>

#include "host/api/within_limits.h"

namespace fuelsh {
namespace {

class TreeComparison {
 public:
  TreeComparison(const Tree& earlier, const Tree& later, GitFolders git) : earlier_(earlier), later_(later), git_(git) {
    later.each_difference(earlier, [&](InodeNumber number) { mark_with_folders(number); });
  }

  void walk(std::string_view root, FunctionRef<bool(const FilePair&)> visit) {
    waiting_.push_back({String(root), FileView::folder_at(earlier_, root), FileView::folder_at(later_, root)});
    if (!waiting_[0].earlier && !waiting_[0].later) require(Errno::NotDirectory, "compare", root);
    while (!waiting_.empty()) {
      const FilePair pair = std::move(waiting_.back());
      waiting_.pop_back();
      const bool on_both = pair.earlier && pair.later;
      if ((!on_both || differs(*pair.earlier, *pair.later)) && !visit(pair)) return;
      if (!pair.path.ends_with('/') || (on_both && pair.earlier->same_on_host(*pair.later))) continue;
      const auto first = static_cast<ptrdiff_t>(waiting_.size());
      enter(pair);
      std::reverse(waiting_.begin() + first, waiting_.end());
    }
  }

 private:
  // What has gone from the later tree has changed its folder too.
  void mark_with_folders(InodeNumber number) {
    for (const Inode* inode = later_.find(number); inode != nullptr; inode = later_.find(number = inode->parent)) {
      charge(price::kPathStep);
      if (number >= marked_.size()) marked_.resize(number + 1);
      if (marked_[number]) return;
      marked_[number] = true;
      if (inode->stat.links == 0) return;
      // A file with several names does not know them all.
      if (!inode->stat.is_directory() && (inode->stat.links > 1 || inode->parent == 0)) enters_all_ = true;
    }
  }

  bool is_same(InodeNumber earlier, InodeNumber later) const {
    if (earlier != later || (later < marked_.size() && marked_[later])) return false;
    return !enters_all_ || !later_[later].stat.is_directory();
  }

  static bool differs(const FileView& earlier, const FileView& later) {
    const Stat& stat = later.stat();
    if (earlier.stat().type != stat.type || earlier.stat().mode != stat.mode) return true;
    if (!stat.is_regular() && !stat.is_symlink()) return false;
    if (earlier.stat().size != stat.size) return true;
    if (earlier.same_on_host(later)) return false;
    const Bytes old_bytes = earlier.contents();
    const Bytes new_bytes = later.contents();
    if (old_bytes.view().data() == new_bytes.view().data() && old_bytes.size() == new_bytes.size()) return false;
    charge_bytes(new_bytes.size(), price::kCopy);
    return old_bytes.view() != new_bytes.view();
  }

  // Shows each name of two sorted lists once, with null for the list that lacks it.
  template <class List>
  static void merge(const List& earlier, const List& later, auto&& name_of, auto&& visit) {
    for (auto left = earlier.begin(), right = later.begin(); left != earlier.end() || right != later.end();) {
      const int order = left == earlier.end() ? 1 : right == later.end() ? -1 : name_of(*left).compare(name_of(*right));
      const auto* old_entry = order <= 0 ? &*left++ : nullptr;
      const auto* new_entry = order >= 0 ? &*right++ : nullptr;
      visit(name_of(order <= 0 ? *old_entry : *new_entry), old_entry, new_entry);
    }
  }

  void enter(const FilePair& folder) {
    using Side = std::optional<FileView>;
    const Inode* earlier = folder.earlier ? folder.earlier->loaded() : nullptr;
    const Inode* later = folder.later ? folder.later->loaded() : nullptr;
    if (earlier == nullptr || later == nullptr) {
      const auto listed = [](const Side& side) { return side ? side->entries() : Vector<FileView::Entry>(); };
      const auto view = [](const FileView::Entry* entry) { return entry != nullptr ? Side(entry->file) : Side(); };
      return merge(
          listed(folder.earlier), listed(folder.later), [](const auto& entry) -> const String& { return entry.name; },
          [&](const String& name, const auto* left, const auto* right) { add(folder, name, view(left), view(right)); });
    }
    charge(price::kStep * std::ssize(later->entries));
    const auto view = [](const Tree& tree, const auto* entry) {
      return entry != nullptr ? Side(FileView(tree, entry->second)) : Side();
    };
    const auto add_unless_same = [&](const String& name, const auto* left, const auto* right) {
      if (left == nullptr || right == nullptr || !is_same(left->second, right->second))
        add(folder, name, view(earlier_, left), view(later_, right));
    };
    if (earlier != later)
      return merge(
          earlier->entries, later->entries, [](const auto& entry) -> const String& { return entry.first; },
          add_unless_same);
    for (const auto& entry : later->entries) add_unless_same(entry.first, &entry, &entry);
  }

  void add(const FilePair& folder, std::string_view name, std::optional<FileView> earlier,
           std::optional<FileView> later) {
    if (git_ == GitFolders::Skip && name == ".git") return;
    charge(2 * price::kAllocation);
    charge_bytes(folder.path.size(), price::kScan);
    const bool was_folder = earlier && earlier->stat().is_directory();
    const bool is_folder = later && later->stat().is_directory();
    const auto path = [&](bool of_folder) { return String(folder.path).append(name).append(of_folder ? "/" : ""); };
    if (was_folder == is_folder) return waiting_.push_back({path(is_folder), std::move(earlier), std::move(later)});
    if (earlier) waiting_.push_back({path(was_folder), std::move(earlier), std::nullopt});
    if (later) waiting_.push_back({path(is_folder), std::nullopt, std::move(later)});
  }

  const Tree& earlier_;
  const Tree& later_;
  GitFolders git_;
  Vector<bool> marked_;  // by number: what is not shared, and the folders above it
  bool enters_all_ = false;
  Vector<FilePair> waiting_;  // a script may nest folders too deep to recurse through
};

}  // namespace

void compare_trees(const Tree& earlier, const Tree& later, std::string_view root, GitFolders git,
                   FunctionRef<bool(const FilePair&)> visit) {
  TreeComparison(earlier, later, git).walk(root, visit);
}

void within_comparison_budget(FunctionRef<void()> work) {
  constexpr uint64_t kMemoryToCompare = 1 << 30;
  if (on_own_meter(Limits().fuel, kMemoryToCompare, work) != TrapKind::None)
    throw Error("the changes are too many or too large to compare; choose a folder that has fewer");
}

Changes Sandbox::changes(const Sandbox& since, std::string_view root) const {
  return changes_since(idle_tree(since), *this, root);
}

Changes changes_since(const Tree& earlier, const Sandbox& sandbox, std::string_view root) {
  const Tree& later = idle_tree(sandbox);
  Changes found;
  within_comparison_budget([&] {
    MemoryHold paths;
    compare_trees(earlier, later, absolute_folder(sandbox, root), GitFolders::Enter, [&](const FilePair& pair) {
      paths.add(pair.path.size() + sizeof(std::string));
      (!pair.earlier ? found.created : pair.later ? found.changed : found.deleted).emplace_back(pair.path);
      return true;
    });
  });
  return found;
}

}  // namespace fuelsh
