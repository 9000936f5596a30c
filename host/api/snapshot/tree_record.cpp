// The files of a snapshot. Links, parents and sizes are worked out again, so that they cannot disagree.
#include <algorithm>

#include "host/api/snapshot/records.h"

namespace fuelsh {
namespace {

using snapshot::Decoder;
using snapshot::Encoder;

constexpr uint64_t kDirectorySize = 4096;
constexpr uint64_t kMostSerials = uint64_t{1} << 62;

// What a mount hides, or only an old descriptor holds, is left out.
std::vector<bool> find_reachable(const Tree& tree, InodeNumber end) {
  std::vector<bool> reached(end);
  reached[tree.descriptor_device] = reached[tree.descriptor_directory] = true;
  for (std::vector<InodeNumber> pending{Tree::kRoot}; !pending.empty();) {
    const InodeNumber number = pending.back();
    pending.pop_back();
    reached[number] = true;
    for (const auto& [name, child] : tree[number].entries) pending.push_back(child);
  }
  return reached;
}

void write_inode(Encoder& out, const Inode& inode, const MountPoints& mounts) {
  const Stat& stat = inode.stat;
  out.number(inode.serial);
  out.number(static_cast<uint64_t>(stat.type));
  out.number(static_cast<uint64_t>(stat.device));
  for (const uint32_t number : {stat.mode, stat.owner, stat.group}) out.number(number);
  for (const Nanoseconds time : {stat.accessed, stat.modified, stat.changed}) out.signed_number(time);
  out.bytes(inode.data);
  out.number(inode.entries.size());
  for (const auto& [name, child] : inode.entries) out.text(name), out.number(child);
  const auto point =
      std::ranges::find(mounts, inode.mount, [](const auto& each) { return &Internals::mount(each.folder); });
  out.number(point == mounts.end() ? 0 : static_cast<uint64_t>(point - mounts.begin()) + 1);
  if (point == mounts.end()) return;
  out.text(inode.host_path);
  out.number(inode.mount_point);
  out.number(inode.unloaded);
  if (inode.unloaded) out.number(stat.size);
}

bool is_entry_name(std::string_view name) {
  return !name.empty() && name.size() <= Files::kLongestName && name != "." && name != ".." && !contains(name, '/');
}

void read_mounted(Decoder& in, Inode& inode) {
  inode.host_path = in.text();
  const String enclosed = '/' + inode.host_path + '/';
  Decoder::expect(enclosed.find("/../") == kNowhere && enclosed.find("//") == kNowhere,
                  "a path leads out of its mount");
  inode.mount_point = in.flag();
  inode.unloaded = in.flag();
  if (!inode.unloaded) return;
  Decoder::expect(inode.stat.is_regular() || inode.stat.is_directory(), "only files and folders can be unread");
  inode.stat.size = in.number(Meter::kUnlimited);
}

Ref<Inode> read_inode(Decoder& in, InodeNumber number, InodeNumber end, const MountPoints& mounts) {
  const uint64_t serial = in.number(kMostSerials);
  if (serial == 0) return nullptr;
  Ref<Inode> inode = make<Inode>();
  Stat& stat = inode->stat;
  inode->serial = serial;
  stat = {.type = in.small(FileType::Device), .device = in.small(Device::Descriptor), .links = 0, .inode = number};
  Decoder::expect((stat.type == FileType::Device) || stat.device == Device::None, "a file is also a device");
  stat.mode = in.small(07777U);
  for (uint32_t* id : {&stat.owner, &stat.group}) *id = in.small(UINT32_MAX);
  for (Nanoseconds* time : {&stat.accessed, &stat.modified, &stat.changed}) *time = in.signed_number();
  inode->data = in.bytes();
  Decoder::expect(
      inode->data.empty() || stat.is_regular() || (stat.is_symlink() && inode->data.size() <= Files::kLongestPath),
      "a folder, link or device has contents");
  stat.size = stat.is_directory() ? kDirectorySize : inode->data.size();
  for (size_t left = in.count(); left > 0; --left) {
    const std::string_view name = in.text();
    Decoder::expect(stat.is_directory() && is_entry_name(name), "a file has a bad name");
    inode->entries.emplace_hint(inode->entries.end(), name, in.small(end - 1));
  }
  if (const size_t mount = in.small(mounts.size()); mount != 0) {
    inode->mount = &Internals::mount(mounts[mount - 1].folder);
    read_mounted(in, *inode);
  }
  return inode;
}

void link_from_root(Vector<Ref<Inode>>& inodes) {
  Decoder::expect(inodes[Tree::kRoot] && inodes[Tree::kRoot]->stat.is_directory(), "there is no root");
  inodes[Tree::kRoot]->parent = Tree::kRoot;
  inodes[Tree::kRoot]->stat.links = 2;
  for (Vector<InodeNumber> pending{Tree::kRoot}; !pending.empty();) {
    Inode& folder = *inodes[pending.back()];
    pending.pop_back();
    for (const auto& [name, number] : folder.entries) {
      Decoder::expect(inodes[number] && inodes[number]->stat.device != Device::Descriptor, "a file is missing");
      Inode& child = *inodes[number];
      ++child.stat.links;
      Decoder::expect(child.parent == 0 || !child.stat.is_directory(), "a folder has two names");
      child.parent = folder.stat.inode;
      if (!child.stat.is_directory()) continue;
      child.name = name;
      ++child.stat.links;
      ++folder.stat.links;
      pending.push_back(number);
    }
  }
}

}  // namespace

void TreeRecord::write(Encoder& out, const Tree& tree, const MountPoints& mounts) {
  const std::vector<bool> reached = find_reachable(tree, tree.end_);
  out.number(tree.end_ - Tree::kRoot);
  for (InodeNumber number = Tree::kRoot; number < tree.end_; ++number) {
    if (reached[number]) write_inode(out, tree[number], mounts);
    else out.number(0);
  }
  out.number(tree.serials_);
  out.number(tree.descriptor_directory);
  out.number(tree.descriptor_device);
  for (InodeNumber free = tree.first_free_; free != 0; free = tree.slots_[free].next_free) out.number(free);
  out.number(0);
}

InodeNumber TreeRecord::read(Decoder& in, Tree& tree, const MountPoints& mounts) {
  const size_t count = in.count();
  Decoder::expect(count > 0 && count < INT32_MAX, "there is no root");
  tree.end_ = static_cast<InodeNumber>(count) + Tree::kRoot;
  Vector<Ref<Inode>> inodes(tree.end_);
  for (InodeNumber number = Tree::kRoot; number < tree.end_; ++number)
    inodes[number] = read_inode(in, number, tree.end_, mounts);
  link_from_root(inodes);
  tree.serials_ = in.number(kMostSerials);
  tree.descriptor_directory = in.small(tree.end_ - 1);
  tree.descriptor_device = in.small(tree.end_ - 1);
  const Inode* directory = inodes[tree.descriptor_directory].get();
  Inode* device = inodes[tree.descriptor_device].get();
  Decoder::expect(directory != nullptr && directory->stat.is_directory() && device != nullptr &&
                      device->stat.device == Device::Descriptor,
                  "/dev/fd is missing");
  device->opens = 1;

  tree.slots_.grow_to(tree.end_);
  std::vector<bool> listed(tree.end_);
  for (InodeNumber* link = &tree.first_free_; (*link = in.small(tree.end_ - 1)) != 0;) {
    Decoder::expect(!inodes[*link] && !listed[*link], "a file's number is also free");
    listed[*link] = true;
    link = &tree.slots_.edit(*link).next_free;
  }
  for (InodeNumber number = Tree::kRoot; number < tree.end_; ++number) {
    const Inode* inode = inodes[number].get();
    // A mount on /dev hides the one folder that is kept without a name.
    Decoder::expect(inode == nullptr ||
                        (inode->serial <= tree.serials_ &&
                         (inode->stat.links > 0 || inode == device || (inode == directory && inode->entries.empty()))),
                    "a file has no name");
    tree.slots_.edit(number).inode = std::move(inodes[number]);
  }
  return tree.end_ - 1;
}

}  // namespace fuelsh
