#include "wasi/packed_files.h"

#include "runtime/process/image.h"

namespace fuelsh::wasi {
namespace {

// Far above the numbers of the sandbox's own.
constexpr InodeNumber kFirstPackedInode = 0xF0000000;

class PackedStream final : public Stream {
 public:
  PackedStream(std::string_view contents, const Stat& stat) : contents_(contents), stat_(stat) {}

  Stat stat() const override { return stat_; }
  void unread(const Bytes& rest) override { offset_ -= std::min<uint64_t>(offset_, rest.size()); }
  Result<uint64_t> seek(int64_t offset, Whence whence) override {
    const uint64_t base = whence == Whence::Start ? 0 : whence == Whence::Current ? offset_ : contents_.size();
    const uint64_t target = base + static_cast<uint64_t>(offset);
    if (target > INT64_MAX) return Errno::Invalid;
    return offset_ = target;
  }

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds /*deadline*/) override {
    if (stat_.is_directory()) return Errno::IsDirectory;
    const std::string_view chunk = offset_ < contents_.size() ? contents_.substr(offset_, most) : "";
    offset_ += chunk.size();
    return Bytes::borrow(chunk);
  }

  std::string_view contents_;
  Stat stat_;
  uint64_t offset_ = 0;
};

}  // namespace

Stat packed_stat(const Pack& pack, const FuelshFile& file) {
  const bool folder = file.is_folder != 0;
  return {.type = folder ? FileType::Directory : FileType::Regular,
          .mode = folder ? 0755U : 0644U,
          .owner = 0,
          .group = 0,
          .inode = kFirstPackedInode + static_cast<InodeNumber>(&file - pack.contents().files),
          .size = file.size,
          .accessed = kDefaultEpoch,
          .modified = kDefaultEpoch,
          .changed = kDefaultEpoch};
}

Ref<Stream> open_packed(const Pack& pack, const FuelshFile& file) {
  owe(price::kFileOperation);
  return make<PackedStream>(pack.bytes_of(file), packed_stat(pack, file));
}

void list_packed(const Pack& pack, const FuelshFile& folder, Vector<OpenFile::Entry>& into) {
  const String prefix = formatted("{}/", pack.path_of(folder));
  for (const FuelshFile& file : pack.within(prefix)) {
    owe(price::kItem);
    const std::string_view name = pack.path_of(file).substr(prefix.size());
    if (name.find('/') != std::string_view::npos) continue;
    const Stat stat = packed_stat(pack, file);
    into.push_back({String(name), stat.inode, stat.type});
  }
}

}  // namespace fuelsh::wasi
