#include "builtins/git/store/pack.h"

#include "builtins/git/store/packing.h"

namespace fuelsh::git {
namespace {

constexpr size_t kPageSize = Stream::kChunk;
constexpr uint64_t kMostPages = 251;
constexpr uint64_t kFirstByteTable = 8;
constexpr uint64_t kIdTable = kFirstByteTable + 256 * 4;
constexpr uint64_t kPackHeader = 12;
constexpr unsigned kOffsetDelta = 6;
constexpr unsigned kIdDelta = 7;

uint32_t word_at(PagedFile& file, uint64_t offset) { return big_endian(file.at(offset, 4), 0); }

}  // namespace

PagedFile::PagedFile(Process& process, View path) {
  const Result<Stat> stat = process.files.stat(path);
  if (!stat || !stat->is_regular()) return;
  Result<Ref<Stream>> stream = process.open(path, Open::Read);
  if (!stream) die("cannot open '{}': {}", path, describe(stream.error()));
  stream_ = std::move(*stream);
  size_ = stat->size;
  pages_.resize(static_cast<size_t>(std::min(size_ / kPageSize + 1, kMostPages)));
}

View PagedFile::from(uint64_t offset) {
  charge(price::kItem);
  if (offset >= size_) return {};
  const uint64_t number = offset / kPageSize;
  Page& page = pages_[static_cast<size_t>(number % pages_.size())];
  if (page.number != number) {
    const bool reached = static_cast<bool>(stream_->seek(static_cast<int64_t>(number * kPageSize), Whence::Start));
    page = {number, reached ? *stream_->read(kPageSize) : Bytes()};
  }
  return page.bytes.view().substr(std::min<size_t>(offset % kPageSize, page.bytes.size()));
}

View PagedFile::at(uint64_t offset, size_t count) {
  const View first = from(offset);
  if (first.size() >= count) return first.substr(0, count);
  joined_ = first;
  return joined_ += from(offset + joined_.size()).substr(0, count - joined_.size());
}

Pack::Pack(Process& process, View stem)
    : process_(process), path_(concat(stem, ".pack")), index_(process, concat(stem, ".idx")) {
  if (index_.size() < kIdTable + 2 * Id::kSize) {
    problem_ = formatted("index file {}.idx is too small", stem);
    return;
  }
  if (index_.at(0, 4) != "\377tOc") refuse("a pack index of version 1");
  if (const uint32_t version = word_at(index_, 4); version != 2)
    problem_ = formatted("index file {}.idx is version {} and is not supported by this binary", stem, version);
  for (uint64_t at = kFirstByteTable; at < kIdTable; at += 4) {
    const uint32_t before = std::exchange(count_, word_at(index_, at));
    if (count_ < before) problem_ = formatted("non-monotonic index {}.idx", stem);
  }
  if (problem_.empty() && index_.size() < kIdTable + uint64_t{count_} * (Id::kSize + 8) + 2 * Id::kSize)
    problem_ = formatted("wrong index v2 file size in {}.idx", stem);
}

Id Pack::id_at(uint32_t position) {
  return Id::from_raw(index_.at(kIdTable + uint64_t{position} * Id::kSize, Id::kSize));
}

uint32_t Pack::lower_bound(const Id& id) {
  const uint64_t first = static_cast<unsigned char>(id.bytes[0]);
  uint32_t low = first == 0 ? 0 : word_at(index_, kFirstByteTable + 4 * (first - 1));
  for (uint32_t high = word_at(index_, kFirstByteTable + 4 * first); low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if (id_at(middle).raw() < id.raw()) low = middle + 1;
    else high = middle;
  }
  return low;
}

std::optional<uint32_t> Pack::find(const Id& id) {
  const uint32_t position = lower_bound(id);
  return position < count_ && id_at(position) == id ? std::optional(position) : std::nullopt;
}

uint64_t Pack::offset_at(uint32_t position) {
  constexpr uint32_t kIsLarge = 1U << 31;
  const uint64_t table = kIdTable + uint64_t{count_} * (Id::kSize + 4);
  const uint32_t offset = word_at(index_, table + uint64_t{position} * 4);
  if (offset < kIsLarge) return offset;
  const uint64_t large = table + uint64_t{count_} * 4 + uint64_t{offset - kIsLarge} * 8;
  const uint64_t high = word_at(index_, large);
  return high << 32 | word_at(index_, large + 4);
}

std::optional<Pack::Stored> Pack::read_stored(uint64_t offset) {
  View header = data_->at(offset, 32);
  if (header.size() < Id::kSize || offset < kPackHeader) return std::nullopt;
  const size_t offered = header.size();
  const unsigned kind = static_cast<unsigned char>(header[0]) >> 4 & 7;
  uint64_t size = header[0] & 15;
  for (int shift = 4; (header[0] & 0x80) != 0; shift += 7) {
    header.remove_prefix(1);
    if (shift > 53) return std::nullopt;
    size |= static_cast<uint64_t>(header[0] & 0x7F) << shift;
  }
  header.remove_prefix(1);
  Stored stored;
  if (kind == kOffsetDelta) {
    const uint64_t distance = take_offset_number(header).value_or(0);
    if (distance == 0 || distance >= offset) return std::nullopt;
    stored.base = offset - distance;
  } else if (kind == kIdDelta) {
    const std::optional<uint32_t> position = header.size() < Id::kSize ? std::nullopt : find(Id::from_raw(header));
    if (!position) return std::nullopt;
    header.remove_prefix(Id::kSize);
    stored.base = offset_at(*position);
  } else if (kind >= 1 && kind <= 4) {
    stored.object.type = static_cast<Type>(kind);
  } else {
    return std::nullopt;
  }
  offset += offered - header.size();
  const auto more = [&] {
    const View bytes = data_->from(offset);
    offset += bytes.size();
    return bytes;
  };
  std::optional<Bytes> data = Inflation(more).finish(size);
  if (!data) return std::nullopt;
  stored.object.data = std::move(*data);
  return stored;
}

void Pack::remember(uint64_t offset, const Object& object) {
  constexpr size_t kMostBytes = 16 << 20;
  Recent& slot = recent(offset);
  recent_bytes_ -= slot.object.data.size();
  slot = {};
  if (recent_bytes_ + object.data.size() > kMostBytes) return;
  recent_bytes_ += object.data.size();
  slot = {offset, object};
}

Object Pack::resolve(uint64_t offset) {
  Vector<std::pair<uint64_t, Bytes>> deltas;
  Object object;
  while (!object) {
    if (const Recent& known = recent(offset); known.offset == offset && known.object) {
      object = known.object;
      break;
    }
    std::optional<Stored> stored = read_stored(offset);
    if (!stored || deltas.size() >= count_) return {};  // a longer chain is a circle
    if (stored->object) {
      object = std::move(stored->object);
      if (!deltas.empty() || object.type == Type::Tree) remember(offset, object);
    } else {
      deltas.emplace_back(std::exchange(offset, stored->base), std::move(stored->object.data));
    }
  }
  for (; !deltas.empty(); deltas.pop_back()) {
    std::optional<Bytes> result = apply_delta(object.data, deltas.back().second);
    if (!result) return {};
    object.data = std::move(*result);
    remember(deltas.back().first, object);
  }
  return object;
}

Object Pack::read(uint32_t position) {
  if (!data_) {
    data_.emplace(process_, path_);
    recent_.resize(std::min<size_t>(count_, 4093));
    charge(std::ssize(recent_) * price::kStep);
    if (data_->at(0, 4) != "PACK") die("file {} is not a GIT packfile", path_);
    if (const uint32_t version = word_at(*data_, 4); version != 2 && version != 3)
      die("packfile {} is version {} and not supported", path_, version);
    if (word_at(*data_, 8) != count_ ||
        data_->at(data_->size() - Id::kSize, Id::kSize) != index_.at(index_.size() - 2 * Id::kSize, Id::kSize))
      die("packfile {} does not match index", path_);
  }
  Object object = resolve(offset_at(position));
  if (!object) die("packed object {} (stored in {}) is corrupt", id_at(position).hex(), path_);
  return object;
}

}  // namespace fuelsh::git
