#include "runtime/process/image.h"

#include <algorithm>
#include <functional>

namespace fuelsh {
namespace {

InodeNumber add_directory(Tree& tree, InodeNumber parent, std::string_view name, uint32_t mode = 0755) {
  return add_system_file(tree, parent, name, FileType::Directory, mode);
}

void add_devices(Tree& tree) {
  const InodeNumber dev = add_directory(tree, Tree::kRoot, "dev");
  const auto add_device = [&](std::string_view name, Device device) {
    const InodeNumber number = add_system_file(tree, dev, name, FileType::Device, 0666);
    tree.edit(number).stat.device = device;
    return number;
  };
  add_device("null", Device::Null);
  add_device("zero", Device::Zero);
  add_device("full", Device::Full);
  add_device("random", Device::Random);
  add_device("urandom", Device::Random);
  add_device("tty", Device::Terminal);
  add_system_file(tree, dev, "stdin", FileType::Symlink, 0777, Bytes::borrow("/dev/fd/0"));
  add_system_file(tree, dev, "stdout", FileType::Symlink, 0777, Bytes::borrow("/dev/fd/1"));
  add_system_file(tree, dev, "stderr", FileType::Symlink, 0777, Bytes::borrow("/dev/fd/2"));
  tree.descriptor_directory = add_directory(tree, dev, "fd");
  // It has no name, so it is held open.
  tree.descriptor_device = add_device("descriptor", Device::Descriptor);
  tree.open(tree.descriptor_device);
  tree.detach(dev, "descriptor", kDefaultEpoch);
}

}  // namespace

InodeNumber add_system_file(Tree& tree, InodeNumber directory, std::string_view name, FileType type, uint32_t mode,
                            Bytes contents) {
  const InodeNumber number = tree.create(directory, name, type, mode, kDefaultEpoch);
  Inode& inode = tree.edit(number);
  inode.stat.owner = inode.stat.group = kRootId;
  if (type != FileType::Directory) inode.stat.size = contents.size();
  inode.data = std::move(contents);
  return number;
}

void populate_image(Tree& tree, const Registry& registry, Tree::Source whole) {
  const InodeNumber home = add_directory(tree, add_directory(tree, Tree::kRoot, "home"), "user");
  tree.edit(home).stat.owner = tree.edit(home).stat.group = kUserId;
  add_directory(tree, Tree::kRoot, "tmp", 01777);
  add_devices(tree);

  const InodeNumber etc = add_directory(tree, Tree::kRoot, "etc");
  add_system_file(tree, etc, "passwd", FileType::Regular, 0644,
                  Bytes::borrow("root:x:0:0:root:/root:/bin/bash\nuser:x:1000:1000::/home/user:/bin/bash\n"));
  add_system_file(tree, etc, "group", FileType::Regular, 0644, Bytes::borrow("root:x:0:\nuser:x:1000:\n"));

  const InodeNumber usr = add_directory(tree, Tree::kRoot, "usr");
  add_directory(tree, add_directory(tree, usr, "local"), "bin");
  const InodeNumber usr_bin = add_directory(tree, usr, "bin");
  add_system_file(tree, Tree::kRoot, "bin", FileType::Symlink, 0777, Bytes::borrow("usr/bin"));
  if (whole != nullptr) {
    const auto count = std::ranges::count_if(registry.utilities, std::not_fn(is_linux_only));
    return tree.defer_files(usr_bin, static_cast<uint32_t>(count), whole);
  }
  // One buffer holds all the files.
  Bytes texts;
  texts.extend(32 * registry.utilities.size());
  texts.remove_suffix(texts.size());
  for (const Registry::Listing& listing : registry.utilities) {
    if (is_linux_only(listing)) continue;
    const std::string_view name = listing.utility->name;
    char* const text = texts.extend(kUtilityMark.size() + name.size() + 1);
    *std::ranges::copy(name, std::ranges::copy(kUtilityMark, text).out).out = '\n';
    add_system_file(tree, usr_bin, name, FileType::Regular, 0755, texts);
    texts.remove_prefix(texts.size());
  }
}

}  // namespace fuelsh
