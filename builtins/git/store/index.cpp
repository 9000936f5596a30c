#include "builtins/git/store/index.h"

#include <algorithm>
#include <bit>

#include "builtins/git/store/trees.h"
#include "runtime/base/recursion.h"

namespace fuelsh::git {
namespace {

void charge_search(size_t count, View path) {
  const auto comparisons = static_cast<size_t>(std::bit_width(count));
  charge(static_cast<int64_t>(comparisons) * price::kItem +
         current_meter->fuel_for(path.size() * comparisons, price::kCopy));
}

void charge_move(size_t entries) { charge_bytes(entries * sizeof(uint64_t), price::kCopy); }

}  // namespace

Index::Entries take_folder(Index::Entries& entries, size_t offset, View name) {
  charge_search(entries.size(), name);
  const auto inside = [&](const Entry* entry) {
    return entry->path.size() > offset && is_under(entry->path.substr(offset), name);
  };
  const auto count =
      static_cast<size_t>(std::partition_point(entries.begin(), entries.end(), inside) - entries.begin());
  return std::exchange(entries, entries.subspan(count)).first(count);
}

Index::Index(Objects& objects, const Id& tree) {
  if (tree) trees_[""] = tree;
  walk_tree(objects, tree, "", [&](View path, const Version& version) {
    if (!is_safe_path(path)) fail(kFatalStatus, "invalid path '{}'", path);
    if (version.is_folder()) {
      trees_[path] = version.id;
    } else {
      if (!entries_.empty() && entries_.back()->path >= path) die("tree {} is not properly sorted", tree.hex());
      entries_.push_back(arena_.make<Entry>(arena_.copy(path), version));
    }
    return true;
  });
}

size_t Index::lower_bound(View path) const {
  charge_search(entries_.size(), path);
  return static_cast<size_t>(std::ranges::lower_bound(entries_, path, {}, &Entry::path) - entries_.begin());
}

Index::Entries Index::at(View path) const {
  const Entries rest = entries().subspan(lower_bound(path));
  size_t count = 0;
  while (count < rest.size() && rest[count]->path == path) ++count;
  return rest.first(count);
}

Index::Entries Index::under(View folder) const {
  if (folder.empty()) return entries_;
  Entries rest = entries().subspan(lower_bound(concat(folder, "/")));
  return take_folder(rest, 0, folder);
}

Entry* Index::find(View path, int stage) const {
  for (Entry* entry : at(path)) {
    if (entry->stage == stage) return entry;
  }
  return nullptr;
}

bool Index::has_conflicts() const {
  charge(std::ssize(entries_) * price::kStep);
  return std::ranges::any_of(entries_, [](const Entry* entry) { return entry->stage != 0; });
}

void Index::forget_trees_above(View path) {
  changed = true;
  while (!path.empty()) trees_.erase(path = folder_of(path));
}

void Index::erase(Entries range) {
  if (range.empty()) return;
  for (const Entry* entry : range) forget_trees_above(entry->path);
  const auto first = entries_.begin() + (range.data() - entries_.data());
  charge_move(static_cast<size_t>(entries_.end() - first));
  entries_.erase(first, first + std::ssize(range));
}

void Index::remove(View path) { erase(at(path)); }

Entry& Index::put(View path, const Version& version, int stage) {
  if (!is_safe_path(path)) fail(kFatalStatus, "invalid path '{}'", path);
  Entry* entry = find(path, stage);
  if (entry == nullptr || entry->version != version || entry->intent_to_add) forget_trees_above(path);
  changed = true;
  if (entry == nullptr) {
    if (stage == 0 || find(path) != nullptr) remove(path);
    if (stage == 0) erase(under(path));
    for (View folder = folder_of(path); stage == 0 && !folder.empty(); folder = folder_of(folder)) remove(folder);
    size_t position = lower_bound(path);
    while (position < entries_.size() && entries_[position]->path == path && entries_[position]->stage < stage)
      ++position;
    charge_move(entries_.size() - position);
    entry =
        *entries_.insert(entries_.begin() + static_cast<ptrdiff_t>(position), arena_.make<Entry>(arena_.copy(path)));
  }
  return *entry = {.path = entry->path,
                   .version = version,
                   .stage = static_cast<uint8_t>(stage),
                   .skip_worktree = entry->skip_worktree};
}

Id Index::known_tree(View folder) const {
  const Id* id = trees_.find(folder);
  return id != nullptr ? *id : Id();
}

Id Index::write_folder(Objects& objects, View folder, Entries below) {
  if (const Id known = known_tree(folder)) return known;
  const size_t offset = folder.empty() ? 0 : folder.size() + 1;
  String tree;
  bool complete = true;
  while (!below.empty()) {
    const Entry& entry = *below[0];
    View rest = entry.path.substr(offset);
    const View name = take_until(rest, '/');
    Version version = entry.version;
    if (entry.path.size() == offset + name.size()) {
      below = below.subspan(1);
      if (entry.stage != 0) die("{}: unmerged ({})", entry.path, version.id.hex());
      complete &= !entry.intent_to_add;
      if (entry.intent_to_add) continue;
    } else {
      const View path = entry.path.substr(0, offset + name.size());
      const Entries inner = take_folder(below, offset, name);
      version = {kFolderMode, descend([&] { return write_folder(objects, path, inner); })};
      complete &= static_cast<bool>(known_tree(path));
      if (version.id == empty_tree()) continue;
    }
    append_format(tree, "{:o} {}", version.mode, name);
    tree.append(1, '\0').append(version.id.raw());
  }
  const Id id = objects.write(Type::Tree, tree);
  if (complete) trees_[folder] = id;
  changed = true;
  return id;
}

Id Index::write_tree(Objects& objects) { return write_folder(objects, "", entries_); }

}  // namespace fuelsh::git
