#include "runtime/io/file_stream.h"

#include <algorithm>
#include <cstring>

#include "runtime/process/resource_limits.h"

namespace fuelsh {
namespace {

class FileStream final : public Stream {
 public:
  FileStream(Tree& tree, const Scheduler& clock, InodeNumber number, OpenMode mode, std::unique_ptr<HostFile> host)
      : tree_(tree), clock_(clock), host_(std::move(host)), number_(number), mode_(mode) {
    tree.open(number);
  }
  ~FileStream() override { tree_.close(number_); }

  void unread(const Bytes& rest) override { offset_ -= std::min<uint64_t>(offset_, rest.size()); }
  Stat stat() const override { return tree_[number_].stat; }

  Result<uint64_t> seek(int64_t offset, Whence whence) override {
    const uint64_t base = whence == Whence::Start ? 0 : whence == Whence::Current ? offset_ : stat().size;
    int64_t target = 0;
    if (__builtin_add_overflow(static_cast<int64_t>(base), offset, &target) || target < 0) return Errno::Invalid;
    return offset_ = static_cast<uint64_t>(target);
  }

  Errno truncate(uint64_t size) override {
    if (!mode_.write) return Errno::Invalid;
    if (clock_.limits_files && size > stat().size) {
      const Errno error = write_within_limit(clock_, 0, size, [](uint64_t /*part*/) { return Errno::Ok; });
      if (failed(error)) return error;
    }
    if (host_) return resize_host(size);
    Inode& inode = tree_.edit(number_);
    if (size == 0) inode.data = {};
    else if (size <= inode.data.size()) inode.data.remove_suffix(inode.data.size() - size);
    else pad(inode, size);
    touch(inode);
    return Errno::Ok;
  }

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds /*deadline*/) override {
    if (!mode_.read) return Errno::BadDescriptor;
    const Inode& inode = tree_[number_];
    if (inode.stat.is_directory()) return Errno::IsDirectory;
    Result<Bytes> chunk = Bytes();
    if (std::exchange(revision_, inode.revision) != inode.revision) block_ = {};
    if (inode.unloaded || inode.writes_through()) chunk = read_host(most, inode.stat.size);
    else if (offset_ < inode.data.size()) chunk = inode.data.slice(offset_, most);
    offset_ += chunk->size();
    return chunk;
  }

  // Keeps the last block, since `read` takes a line of it and hands the rest back.
  Result<Bytes> read_host(size_t most, uint64_t file_size) {
    if (offset_ < block_offset_ || offset_ >= block_offset_ + block_.size()) {
      if (offset_ >= file_size) return Bytes();
      const size_t size = std::min<uint64_t>(kChunk, file_size - offset_);
      block_.remove_suffix(block_.size());
      if (block_.buffer() && !block_.buffer()->unique()) block_ = {};
      char* into = block_.extend(size);
      owe(price::kHostCall);
      owe_bytes(size, price::kCopy);
      const Result<size_t> count = host_->read_at(offset_, into, size);
      block_.remove_suffix(size - *count);
      block_offset_ = offset_;
      if (!count) return count.error();
    }
    return block_.slice(offset_ - block_offset_, most);
  }

  // Fuel is what bounds the room that a script takes on the host's disk, so holes are paid for too.
  void pay_for_host_write(uint64_t bytes, uint64_t end) const {
    constexpr uint64_t kBeyondAnyFuel = uint64_t{1} << 56;
    owe(2 * price::kHostCall);
    charge_bytes(std::min(std::max(bytes, end - std::min(end, stat().size)), kBeyondAnyFuel), price::kByteLoop);
  }

  Errno resize_host(uint64_t size) {
    pay_for_host_write(0, size);
    const Errno error = host_->resize(size);
    if (!failed(error)) tree_.wrote_through(number_, size, clock_.now());
    return error;
  }

  Errno write_host(std::string_view text) {
    pay_for_host_write(text.size(), offset_ + text.size());
    const Errno error = host_->write_at(mode_.append ? UINT64_MAX : offset_, text);
    if (!failed(error)) offset_ = mode_.append ? *host_->size() : offset_ + text.size();
    tree_.wrote_through(number_, failed(error) ? *host_->size() : std::max(offset_, stat().size), clock_.now());
    return error;
  }

  Errno write_all(std::string_view text) override {
    if (!mode_.write) return Errno::BadDescriptor;
    if (!clock_.limits_files) [[likely]]
      return write_here(text);
    return write_within_limit(clock_, mode_.append ? stat().size : offset_, text.size(),
                              [&](uint64_t part) { return write_here(text.substr(0, static_cast<size_t>(part))); });
  }

  Errno write_here(std::string_view text) {
    if (host_) return write_host(text);
    Inode& inode = tree_.edit(number_);
    if (mode_.append) offset_ = inode.data.size();
    if (offset_ > inode.data.size()) pad(inode, offset_);
    const size_t overlap = std::min<size_t>(text.size(), inode.data.size() - offset_);
    if (overlap > 0) std::memmove(inode.data.edit() + offset_, text.data(), overlap);
    inode.data.add_to_file(text.substr(overlap));
    offset_ += text.size();
    touch(inode);
    return Errno::Ok;
  }

  static void pad(Inode& inode, uint64_t size) {
    const size_t added = size - inode.data.size();
    std::memset(inode.data.extend(added), 0, added);
    owe_bytes(added, price::kScan);
  }

  void touch(Inode& inode) {
    inode.stat.size = inode.data.size();
    inode.stat.modified = inode.stat.changed = clock_.now();
  }

  Tree& tree_;
  const Scheduler& clock_;
  std::unique_ptr<HostFile> host_;
  Bytes block_;
  uint64_t block_offset_ = 0;
  uint64_t offset_ = 0;
  uint32_t revision_ = 0;
  InodeNumber number_;
  OpenMode mode_;
};

class DeviceStream final : public Stream {
 public:
  DeviceStream(const Stat& device, Random& random, OpenMode mode) : stat_(device), random_(random), mode_(mode) {}

  Stat stat() const override { return stat_; }
  Result<uint64_t> seek(int64_t /*offset*/, Whence /*whence*/) override { return uint64_t{0}; }

 private:
  Result<Bytes> read_some(size_t most, Nanoseconds /*deadline*/) override {
    static constinit char zeros[kChunk] = {};  // not const, so that it takes no room in the binary
    if (!mode_.read) return Errno::BadDescriptor;
    if (stat_.device == Device::Null) return Bytes();
    if (stat_.device != Device::Random) return Bytes::borrow({zeros, std::min(most, kChunk)});
    Bytes noise;
    const size_t size = std::min<size_t>(most, 4096);
    char* into = noise.extend(size);
    owe_bytes(size, price::kScan);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
      const uint64_t bits = random_.next();
      std::memcpy(into + at, &bits, std::min(sizeof bits, size - at));
    }
    return noise;
  }

  Errno write_all(std::string_view /*text*/) override {
    if (!mode_.write) return Errno::BadDescriptor;
    return stat_.device == Device::Full ? Errno::NoSpace : Errno::Ok;
  }

  Stat stat_;
  Random& random_;
  OpenMode mode_;
};

}  // namespace

Result<Ref<Stream>> open_file_stream(Tree& tree, const Scheduler& clock, InodeNumber number, OpenMode mode) {
  std::unique_ptr<HostFile> host;
  if (mode.write) {
    if (tree[number].stat.is_directory()) return Errno::IsDirectory;
    if (tree[number].read_only()) return Errno::ReadOnly;
  }
  if (mode.write && !tree[number].writes_through()) {
    if (mode.truncate) tree.edit(number).unloaded = false;
    if (const Errno error = tree.load(number); failed(error)) return error;
  } else if (const Inode& inode = tree[number]; inode.stat.is_regular() && (inode.unloaded || inode.writes_through())) {
    const HostAccess access = !mode.write ? HostAccess::Read : mode.read ? HostAccess::ReadAndWrite : HostAccess::Write;
    Result<std::unique_ptr<HostFile>> file = tree.open_on_host(number, access);
    if (!file) return file.error();
    host = std::move(*file);
  }
  Ref<Stream> stream = make<FileStream>(tree, clock, number, mode, std::move(host));
  if (const Errno error = mode.truncate ? stream->truncate(0) : Errno::Ok; failed(error)) return error;
  return stream;
}

Result<Ref<Stream>> open_device_stream(const Stat& device, Random& random, OpenMode mode) {
  if (device.device == Device::Terminal || device.device == Device::None) return Errno::NoDevice;
  return Ref<Stream>(make<DeviceStream>(device, random, mode));
}

}  // namespace fuelsh
