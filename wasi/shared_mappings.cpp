#include "wasi/shared_mappings.h"

#include <algorithm>
#include <cstring>

#include "runtime/process/kernel.h"
#include "wasi/open_files.h"

namespace fuelsh::wasi {

struct SharedMappings::Region : Counted {
  Ref<Stream> file;
  InodeNumber inode = 0;
  uint64_t offset = 0;
  size_t size = 0;
  char* newest = nullptr;
  List<Mapping> users;
  Link<Region> link{this};
};

struct SharedMappings::Mapping : Counted {
  Mapping(Region& shared, char* at) : region(&shared), bytes(at) { shared.users.push_back(link); }
  ~Mapping() {
    link.unlink();
    if (Mapping* heir = region->users.front(); heir != nullptr && region->newest == bytes) heir->take_newest();
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;

  void take_newest() const { std::memmove(bytes, std::exchange(region->newest, bytes), region->size); }
  void write_back() const {
    if (!region->file) return;
    const uint64_t size = region->file->stat().size;
    const size_t count = std::min<uint64_t>(region->size, size - std::min(size, region->offset));
    static_cast<void>(write_at(*region->file, region->offset, {region->newest, count}));
  }

  Ref<Region> region;
  char* bytes;
  Link<Mapping> link{this};
};

struct SharedMappings::Table : Container {
  List<Region> regions;
};

SharedMappings::SharedMappings() = default;
SharedMappings::~SharedMappings() = default;

bool SharedMappings::add(Kernel& kernel, std::span<char> bytes, Stream* file, uint64_t offset) {
  const InodeNumber inode = file != nullptr ? file->stat().inode : 0;
  List<Region>& regions = kernel.service<Table>().regions;
  for (Region* region = regions.front(); region != nullptr && inode != 0; region = region->link.next()) {
    owe(price::kItem);
    if (region->inode != inode || region->offset >= offset + bytes.size() || offset >= region->offset + region->size)
      continue;
    if (region->offset != offset || region->size != bytes.size()) return false;
    // Two views in one memory would both be written between one claim and the next.
    if (std::ranges::any_of(mappings_, [&](const auto& own) { return own->region.get() == region; })) return false;
    mappings_.push_back(make<Mapping>(*region, bytes.data()));
    return true;
  }
  const Ref<Region> region = make<Region>();
  region->file = Ref(file);
  region->inode = inode;
  region->offset = offset;
  region->size = bytes.size();
  region->newest = bytes.data();
  regions.push_back(region->link);
  mappings_.push_back(make<Mapping>(*region, bytes.data()));
  return true;
}

void SharedMappings::inherit(const SharedMappings& parent, ptrdiff_t shift) {
  for (const Ref<Mapping>& mapping : parent.mappings_)
    mappings_.push_back(make<Mapping>(*mapping->region, mapping->bytes + shift));
}

void SharedMappings::remove(const char* address) {
  owe(std::ssize(mappings_));
  const auto found = std::ranges::find(mappings_, address, [](const auto& mapping) { return mapping->bytes; });
  if (found == mappings_.end()) return;
  const Ref<Mapping> mapping = std::move(*found);
  mappings_.erase(found);
  mapping->write_back();
}

bool SharedMappings::move(const char* address, std::span<char> to) {
  for (const Ref<Mapping>& mapping : mappings_) {
    if (mapping->bytes != address) continue;
    if (!mapping->region->unique()) return false;
    mapping->bytes = mapping->region->newest = to.data();
    mapping->region->size = to.size();
  }
  return true;
}

void SharedMappings::claim() {
  owe(std::ssize(mappings_));
  for (const Ref<Mapping>& mapping : mappings_) {
    if (mapping->region->newest == mapping->bytes) continue;
    owe_bytes(mapping->region->size, price::kCopy);
    mapping->take_newest();
  }
}

void SharedMappings::write_back(InodeNumber file) {
  for (const Ref<Mapping>& mapping : mappings_) {
    if (file == 0 || mapping->region->inode == file) mapping->write_back();
  }
}

void SharedMappings::read_again(InodeNumber file) {
  for (const Ref<Mapping>& mapping : mappings_) {
    const Region& region = *mapping->region;
    if (region.inode == file) static_cast<void>(read_at(*region.file, region.offset, {region.newest, region.size}));
  }
}

}  // namespace fuelsh::wasi
