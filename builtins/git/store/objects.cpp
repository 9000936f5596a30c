#include "builtins/git/store/objects.h"

#include "builtins/git/store/disk.h"
#include "builtins/git/store/packing.h"

namespace fuelsh::git {
namespace {

String loose_path(View folder, const Id& id) { return concat(folder, "/", id.hex().insert(2, "/")); }

}  // namespace

Id empty_tree() {
  return Id::from_raw("\x4b\x82\x5d\xc6\x42\xcb\x6e\xb9\xa0\x60\xe5\x4b\xf8\xd6\x92\x88\xfb\xee\x49\x04");
}

void Objects::load() {
  constexpr size_t kMostFolders = 16;
  if (std::exchange(loaded_, true)) return;
  Files& files = process_.files;
  for (size_t next = 0; next < folders_.size(); ++next) {
    const String folder = folders_[next];
    const Bytes alternates = read_file(files, folder + "/info/alternates").value_or(Bytes());
    for (const View line : split(alternates, '\n')) {
      if (!line.empty() && !line.starts_with('#') && folders_.size() < kMostFolders)
        folders_.push_back(line.starts_with('/') ? String(line) : join_path(folder, line));
    }
    for (const DirectoryEntry& entry : list_folder(files, folder + "/pack")) {
      View name = entry.name;
      if (!take_suffix(name, ".idx")) continue;
      const String stem = concat(folder, "/pack/", name);
      if (!exists(files, stem + ".pack")) continue;
      auto pack = std::make_unique<Pack>(process_, stem);
      if (pack->problem().empty()) packs_.push_back(std::move(pack));
      else process_.write_error(concat("error: ", pack->problem(), "\n"));
    }
  }
}

Object Objects::read_loose(const Id& id, View path) {
  const Result<Stat> stat = process_.files.stat(path);
  if (!stat || !stat->is_regular()) return {};
  if (stat->size == 0) process_.write_error(formatted("error: object file {} is empty\n", path));
  Result<Reader> file = process_.open_reader(path);
  if (!file) die("unable to open loose object {}: {}", id.hex(), describe(file.error()));
  Bytes chunk;
  const auto more = [&] { return (chunk = file->chunk()).view(); };
  Inflation stream(more);
  char start[32];
  View rest(start, stream.read(start));
  const Type type = type_named(take_until(rest, ' '));
  const int64_t size = take_number(rest);
  std::optional<Bytes> data;
  if (type != Type::None && take_prefix(rest, {"\0", 1})) data = stream.finish(static_cast<uint64_t>(size), rest);
  if (!data) die("loose object {} (stored in {}) is corrupt", id.hex(), path);
  return {type, std::move(*data)};
}

Object Objects::find(const Id& id) {
  if (id == empty_tree()) return {Type::Tree, {}};
  load();
  for (const std::unique_ptr<Pack>& pack : packs_) {
    if (const std::optional<uint32_t> position = pack->find(id)) return pack->read(*position);
  }
  for (const String& folder : folders_) {
    if (Object object = read_loose(id, loose_path(folder, id))) return object;
  }
  return {};
}

Bytes Objects::read(const Id& id, Type type) {
  Object object = find(id);
  if (!object) die("unable to read {}{}", type == Type::Tree ? "tree " : "", id.hex());
  if (object.type != type) die("object {} is a {}, not a {}", id.hex(), name_of(object.type), name_of(type));
  return std::move(object.data);
}

bool Objects::has(const Id& id) {
  load();
  for (const std::unique_ptr<Pack>& pack : packs_) {
    if (pack->find(id)) return true;
  }
  for (const String& folder : folders_) {
    if (exists(process_.files, loose_path(folder, id))) return true;
  }
  return false;
}

Id Objects::write(Type type, View data) {
  const String header = header_of(type, data.size());
  const Id id = sha1_of(header, data);
  if (!has(id)) write_file(process_.files, loose_path(folders_[0], id), deflated(header, data), 0444);
  return id;
}

Vector<Id> Objects::near(const Id& id) {
  load();
  Vector<Id> ids;
  for (const std::unique_ptr<Pack>& pack : packs_) {
    const uint32_t position = pack->lower_bound(id);
    for (uint32_t at = position - (position > 0 ? 1 : 0); at < pack->count() && at <= position + 3; ++at)
      ids.push_back(pack->id_at(at));
  }
  const String first = id.hex().substr(0, 2);
  for (const String& folder : folders_) {
    for (const DirectoryEntry& entry : list_folder(process_.files, concat(folder, "/", first))) {
      if (const std::optional<Id> loose = Id::from_hex(concat(first, entry.name))) ids.push_back(*loose);
    }
  }
  return ids;
}

Vector<Id> Objects::starting_with(View digits) {
  constexpr size_t kEnough = 8;
  Vector<Id> found;
  for (const Id& id : near(Id::from_hex(String(digits).append(Id::kHexSize - digits.size(), '0')).value_or(Id()))) {
    bool wanted = found.size() < kEnough && id.hex().starts_with(digits);
    for (const Id& other : found) wanted &= other != id;
    if (wanted) found.push_back(id);
  }
  return found;
}

size_t Objects::unique_length(const Id& id, size_t least) {
  for (const Id& other : near(id)) {
    size_t same = 0;
    while (same < Id::kSize && other.bytes[same] == id.bytes[same]) ++same;
    if (same < Id::kSize)
      least = std::max(least, 2 * same + (((other.bytes[same] ^ id.bytes[same]) & 0xF0) != 0 ? 1 : 2));
  }
  return least;
}

size_t Objects::packed_count() {
  load();
  size_t count = 0;
  for (const std::unique_ptr<Pack>& pack : packs_) count += pack->count();
  return count;
}

}  // namespace fuelsh::git
