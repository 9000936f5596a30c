#include "runtime/vfs/tree.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "runtime/base/flatten.h"
#include "runtime/base/freezer.h"

namespace fuelsh {
namespace {

constexpr uint64_t kDirectorySize = 4096;

// Most names differ in their first eight bytes, which are compared as one number.
class SoughtName {
 public:
  explicit SoughtName(std::string_view text) : text_(text) {
    for (size_t at = 0; at < std::min(text.size(), sizeof start_); ++at)
      start_ |= uint64_t{static_cast<unsigned char>(text[at])} << (56 - 8 * at);
  }

  [[gnu::always_inline]] std::strong_ordering operator<=>(const String& entry) const {
    uint64_t word = 0;
    std::memcpy(&word, entry.data(), sizeof word);  // even a short string has room for that many
    const uint64_t start = __builtin_bswap64(word) & ~(entry.size() < sizeof word ? UINT64_MAX >> 8 * entry.size() : 0);
    if (start_ != start) return start_ <=> start;
    if (std::min(text_.size(), entry.size()) <= sizeof word) return text_.size() <=> entry.size();
    return text_.compare(entry) <=> 0;
  }

 private:
  std::string_view text_;
  uint64_t start_ = 0;
};

void owe_lookup(const Inode& directory, std::string_view name) {
  const auto comparisons = static_cast<size_t>(std::bit_width(directory.entries.size()));
  owe(price::kPathStep + static_cast<int64_t>(comparisons));
  owe_bytes(name.size() * comparisons, price::kCopy);
}

}  // namespace

Tree::Tree() {
  Inode& root = edit(allocate_inode(FileType::Directory, 0755, 0));
  root.parent = kRoot;
  root.stat.links = 2;
}

Inode& Tree::edit(InodeNumber number) {
  Ref<Inode>& inode = slots_.edit(number).inode;
  // Only an image or a fork shares an inode, so this happens once, and is not billed.
  if (!inode || !inode->unique()) inode = make<Inode>((*this)[number]);
  return *inode;
}

[[gnu::noinline]] const Inode& Tree::deferred(InodeNumber number) const { return *source_().slots_[number].inode; }

void Tree::defer_files(InodeNumber directory, uint32_t count, Source source) {
  source_ = source;
  slots_.edit(directory) = {.is_deferred = true};
  slots_.grow_to(end_ + count);
  for (uint32_t left = count; left > 0; --left) slots_.edit(end_++).is_deferred = true;
  serials_ += count;
  entries_allowed_ -= count;
}

InodeNumber Tree::allocate_inode(FileType type, uint32_t mode, Nanoseconds time) {
  owe(price::kFileOperation);
  const InodeNumber number = first_free_ != 0 ? first_free_ : end_;
  slots_.grow_to(number + 1);
  Slot& slot = slots_.edit(number);
  slot.inode = make<Inode>();
  if (first_free_ != 0) first_free_ = slot.next_free;
  else ++end_;
  const bool directory = type == FileType::Directory;
  slot.inode->serial = ++serials_;
  slot.inode->stat = {.type = type,
                      .mode = mode,
                      .links = 0,
                      .inode = number,
                      .size = directory ? kDirectorySize : 0,
                      .accessed = time,
                      .modified = time,
                      .changed = time};
  return number;
}

FUELSH_FLATTEN Result<InodeNumber> Tree::child(InodeNumber directory, std::string_view name) {
  const Inode* inode = &(*this)[directory];
  if (inode->unloaded) [[unlikely]] {
    if (const Errno error = load(directory, name); failed(error)) return error;
    inode = &(*this)[directory];
  }
  owe_lookup(*inode, name);
  const auto found = inode->entries.find(SoughtName(name));
  return found != inode->entries.end() ? found->second : InodeNumber{0};
}

uint64_t Tree::count_inodes() const {
  owe(end_ * price::kStep);
  uint64_t count = 0;
  for (InodeNumber number = kRoot; number < end_; ++number) count += slots_[number].is_free() ? 0 : 1;
  return count;
}

void Tree::require_room_for_entry() const {
  if (entries_allowed_ <= 0) trap(TrapKind::Files);
}

InodeNumber Tree::create(InodeNumber directory, std::string_view name, FileType type, uint32_t mode, Nanoseconds time) {
  require_room_for_entry();
  const InodeNumber number = allocate_inode(type, mode, time);
  if ((*this)[directory].writes_through()) edit(number).mount = (*this)[directory].mount;
  attach(directory, name, number, time);
  return number;
}

void Tree::attach(InodeNumber directory, std::string_view name, InodeNumber number, Nanoseconds time) {
  require_room_for_entry();
  Inode& folder = edit(directory);
  Inode& inode = edit(number);
  owe_lookup(folder, name);
  if (inode.stat.is_directory() || inode.writes_through()) inode.name = name;
  inode.parent = directory;
  folder.entries.emplace_hint(folder.entries.lower_bound(SoughtName(name)), name, number);
  --entries_allowed_;
  folder.stat.modified = folder.stat.changed = inode.stat.changed = time;
  ++inode.stat.links;
  if (inode.stat.is_directory()) {
    ++inode.stat.links;  // its own "."
    ++folder.stat.links;
  }
}

void Tree::detach(InodeNumber directory, std::string_view name, Nanoseconds time) {
  Inode& folder = edit(directory);
  owe_lookup(folder, name);
  const auto entry = folder.entries.find(name);
  Inode& inode = edit(entry->second);
  folder.entries.erase(entry);
  ++entries_allowed_;
  folder.stat.modified = folder.stat.changed = inode.stat.changed = time;
  --inode.stat.links;
  if (inode.stat.is_directory()) {
    --inode.stat.links;
    --folder.stat.links;
  } else if (inode.stat.links > 0 && inode.parent == directory) {
    inode.parent = 0;
  }
}

void Tree::collect(InodeNumber number) {
  const Inode& inode = (*this)[number];
  if (inode.stat.links > 0 || inode.opens > 0) return;
  if (std::ranges::find(open_and_frozen_, number) != open_and_frozen_.end()) return;
  slots_.edit(number) = {nullptr, std::exchange(first_free_, number)};
}

void Tree::open(InodeNumber number) {
  const auto place = (*this)[number].frozen() ? std::ranges::find(open_and_frozen_, 0U) : open_and_frozen_.end();
  if (place != open_and_frozen_.end()) *place = number;
  else ++edit(number).opens;
}

void Tree::close(InodeNumber number) {
  const auto noted = std::ranges::find(open_and_frozen_, number);
  if (noted != open_and_frozen_.end()) *noted = 0;
  // Opening or unlinking made the inode ours. If the tree was copied since, the inode is kept rather than copied here.
  const Slot* slot = slots_.owned(number);
  if (slot == nullptr || !slot->inode || !slot->inode->unique()) return;
  if (noted == open_and_frozen_.end()) --slot->inode->opens;
  collect(number);
}

void Tree::freeze(Freezer& freezer) const {
  slots_.freeze(freezer, [&](const Slot& slot) {
    if (slot.inode && freezer.freeze(*slot.inode) && slot.inode->data.buffer())
      freezer.freeze(*slot.inode->data.buffer());
  });
}

}  // namespace fuelsh
