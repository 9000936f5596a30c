// What two trees have in common, and making a tree that has nothing in common with another but what is frozen.
#include <algorithm>

#include "runtime/vfs/tree.h"

namespace fuelsh {
namespace {

// Files that share a buffer, as those of `cp` do, share its copy.
class BufferCopies {
 public:
  Bytes of(const Bytes& part) {
    Buffer* const buffer = part.buffer().get();
    if (buffer == nullptr || buffer->frozen()) return part;
    Bytes& copy = copies_[buffer];
    if (copy.empty()) copy = Bytes({buffer->data(), std::min(buffer->used, buffer->capacity)});
    return part.empty() ? Bytes() : copy.slice(static_cast<size_t>(part.view().data() - buffer->data()), part.size());
  }

 private:
  Map<const Buffer*, Bytes> copies_;
};

}  // namespace

void Tree::each_difference(const Tree& other, FunctionRef<void(InodeNumber)> visit) const {
  slots_.each_unshared(other.slots_, [&](InodeNumber number) {
    if (find(number) != other.find(number)) visit(number);
  });
}

Tree Tree::separate_copy() {
  Tree copy = *this;
  copy.open_and_frozen_ = {};
  BufferCopies buffers;
  slots_.each_unfrozen([&](InodeNumber number) {
    Ref<Inode>& inode = copy.slots_.edit(number).inode;
    if (!inode || inode->frozen()) return;
    inode = make<Inode>(*inode);
    inode->data = buffers.of(inode->data);
    if (number == descriptor_device || number == descriptor_directory) return;
    inode->opens = 0;
    copy.collect(number);
  });
  // Being copied disowned our pages, and `close` relies on owning them. They are ours alone again, so this is no copy.
  slots_.each_unfrozen([&](InodeNumber number) { slots_.edit(number); });
  return copy;
}

}  // namespace fuelsh
