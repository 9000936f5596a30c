// The index as a file: versions 2 to 4 are read, and the lowest that will do is written.
#include <algorithm>

#include "builtins/git/store/index.h"
#include "builtins/git/store/packing.h"
#include "runtime/base/recursion.h"

namespace fuelsh::git {
namespace {

// An entry starts with its stamp, ten words with the mode among them. The id, the flags and the path follow.
constexpr size_t kChangedAt = 0;
constexpr size_t kModifiedAt = 8;
constexpr size_t kModeAt = 24;
constexpr size_t kSizeAt = 36;
constexpr size_t kStampSize = 40;
constexpr size_t kFixedSize = kStampSize + Id::kSize + 2;

constexpr uint32_t kAssumeUnchanged = 0x8000;
constexpr uint32_t kExtended = 0x4000;
constexpr uint32_t kSkipWorktree = 0x4000;
constexpr uint32_t kIntentToAdd = 0x2000;
constexpr uint32_t kLongestLength = 0xFFF;
constexpr int kStageShift = 12;

uint32_t half_word(View bytes, size_t at) { return big_endian(bytes, at - 2) & 0xFFFF; }
void append_half_word(String& out, uint32_t half) {
  out.append({static_cast<char>(half >> 8), static_cast<char>(half)});
}
Nanoseconds time_at(View stamp, size_t at) { return big_endian(stamp, at) * kSecond + big_endian(stamp, at + 4); }

[[noreturn]] void corrupt_index(View detail = {}) {
  leave(kFatalStatus, concat(detail.empty() ? "" : concat("error: ", detail, "\n"), "fatal: index file corrupt\n"));
}

// A path that is checked out is checked in full. This is what the walks over folders rely on.
bool has_sound_slashes(View path) { return !path.empty() && path.front() != '/' && path.back() != '/'; }

}  // namespace

Index::Index(Bytes file, Nanoseconds written) : file_(std::move(file)) {
  View rest = file_;
  if (rest.size() < 12 + Id::kSize) die(".git/index: index file smaller than expected");
  rest.remove_suffix(Id::kSize);
  const uint32_t format = big_endian(rest, 4);
  const uint32_t count = big_endian(rest, 8);
  if (!rest.starts_with("DIRC"))
    corrupt_index(formatted("bad signature 0x{:08x}", __builtin_bswap32(big_endian(rest, 0))));
  if (format < 2 || format > 4) corrupt_index(formatted("bad index version {}", format));
  rest.remove_prefix(12);
  if (count > rest.size() / kFixedSize) corrupt_index();
  entries_.reserve(count);
  auto* storage = static_cast<Entry*>(arena_.take(count * sizeof(Entry)));
  View previous;
  for (uint32_t done = 0; done < count; ++done) {
    if (rest.size() < kFixedSize + 2) corrupt_index();
    const uint32_t flags = half_word(rest, kFixedSize - 2);
    const uint32_t more_flags = (flags & kExtended) != 0 ? half_word(rest, kFixedSize) : 0;
    if ((more_flags & ~(kIntentToAdd | kSkipWorktree)) != 0)
      die("unknown index entry format 0x{:08x}", more_flags << 16);
    Entry& entry = *::new (storage + done) Entry{
        .version = {canonical_mode(big_endian(rest, kModeAt)), Id::from_raw(rest.substr(kStampSize))},
        .stage = static_cast<uint8_t>(flags >> kStageShift & 3),
        .intent_to_add = (more_flags & kIntentToAdd) != 0,
        .assume_unchanged = (flags & kAssumeUnchanged) != 0,
        .skip_worktree = (more_flags & kSkipWorktree) != 0,
        .stamp = rest.data()};
    // The file may have changed again within the tick of the clock in which the index was written.
    const Nanoseconds modified = time_at(rest, kModifiedAt);
    if (modified >= written && modified / kSecond == written / kSecond) entry.stamp = nullptr;

    const size_t fixed = kFixedSize + ((flags & kExtended) != 0 ? 2 : 0);
    rest.remove_prefix(fixed);
    const uint64_t dropped = format == 4 ? take_offset_number(rest).value_or(UINT64_MAX) : 0;
    const size_t length = rest.find('\0');
    const size_t taken = format == 4 ? length + 1 : ((fixed + length + 8) & ~size_t{7}) - fixed;
    if (length == kNowhere || taken > rest.size() || dropped > previous.size()) corrupt_index();
    entry.path = rest.substr(0, length);
    if (format == 4) entry.path = arena_.copy(View(concat(previous.substr(0, previous.size() - dropped), entry.path)));
    rest.remove_prefix(taken);
    charge(3 * price::kItem + current_meter->fuel_for(entry.path.size(), price::kScan));

    if (entry.version.is_folder()) refuse("a sparse index");
    const int order = entry.path.compare(previous);
    if (length == 0 && format != 4) refuse("a split index");
    if (!has_sound_slashes(entry.path) || order < 0 || (order == 0 && entry.stage <= entries_.back()->stage))
      die("unordered stage entries in index");
    previous = entry.path;
    entries_.push_back(&entry);
  }
  while (rest.size() >= 8) {
    charge(price::kItem);
    const View name = rest.substr(0, 4);
    const uint32_t size = big_endian(rest, 4);
    if (size > rest.size() - 8) corrupt_index();
    if (name == "TREE") read_known_trees(rest.substr(8, size));
    else if (name == "link" || name == "sdir") refuse(name == "link" ? "a split index" : "a sparse index");
    else if (!is_upper(name[0])) corrupt_index(concat("index uses ", name, " extension, which we do not understand"));
    rest.remove_prefix(8 + size);
  }
}

// Each folder, before those inside it: "NAME\0ENTRIES SUBFOLDERS\n", and its id unless ENTRIES is negative.
void Index::read_known_trees(View data) {
  struct Level {
    size_t path_size;
    int64_t subfolders;
  };
  Vector<Level> levels;
  String path;
  while (!data.empty()) {
    while (!levels.empty() && levels.back().subfolders-- == 0) levels.pop_back();
    path.resize(levels.empty() ? 0 : levels.back().path_size);
    path.append(path.empty() ? "" : "/").append(take_until(data, '\0'));
    const bool known = !take_until(data, ' ').starts_with('-');
    View subfolders = take_line(data);
    levels.push_back({path.size(), take_number(subfolders)});
    if (!known) continue;
    if (data.size() < Id::kSize) return trees_.clear();
    trees_[path] = Id::from_raw(data);
    data.remove_prefix(Id::kSize);
  }
}

void Index::append_known_trees(String& out, View folder, Entries below) const {
  const size_t offset = folder.empty() ? 0 : folder.size() + 1;
  Vector<std::pair<View, Entries>> subfolders;
  for (Entries rest = below; !rest.empty();) {
    const View path = rest[0]->path;
    const size_t slash = path.find('/', offset);
    charge(price::kItem);
    if (slash == offset) fail(kFatalStatus, "invalid path '{}'", path);
    if (slash == kNowhere) rest = rest.subspan(1);
    else subfolders.emplace_back(path.substr(0, slash), take_folder(rest, offset, path.substr(offset, slash - offset)));
  }
  const Id id = known_tree(folder);
  out.append(name_of(folder)) += '\0';
  append_format(out, "{} {}\n", id ? std::ssize(below) : -1, subfolders.size());
  if (id) out += id.raw();
  for (const auto& subfolder : subfolders) descend([&] { append_known_trees(out, subfolder.first, subfolder.second); });
}

String Index::serialize() const {
  const auto is_extended = [](const Entry* entry) { return entry->intent_to_add || entry->skip_worktree; };
  String out = "DIRC";
  append_big_endian(out, std::ranges::any_of(entries_, is_extended) ? 3 : 2);
  append_big_endian(out, static_cast<uint32_t>(entries_.size()));
  for (const Entry* entry : entries_) {
    charge(6 * price::kItem);
    const size_t start = out.size();
    static constexpr char kNoStamp[kStampSize] = {};
    const View stamp(entry->stamp != nullptr ? entry->stamp : kNoStamp, kStampSize);
    out += stamp.substr(0, kModeAt);
    append_big_endian(out, entry->version.mode);
    out.append(stamp.substr(kModeAt + 4)).append(entry->version.id.raw());
    append_half_word(out, static_cast<uint32_t>(std::min<size_t>(entry->path.size(), kLongestLength)) |
                              uint32_t{entry->stage} << kStageShift | (entry->assume_unchanged ? kAssumeUnchanged : 0) |
                              (is_extended(entry) ? kExtended : 0));
    if (is_extended(entry))
      append_half_word(out, (entry->intent_to_add ? kIntentToAdd : 0) | (entry->skip_worktree ? kSkipWorktree : 0));
    out += entry->path;
    out.append(8 - (out.size() - start) % 8, '\0');
  }
  if (!trees_.empty()) {
    String trees;
    append_known_trees(trees, "", entries_);
    append_big_endian(out += "TREE", static_cast<uint32_t>(trees.size()));
    out += trees;
  }
  const Id sum = sha1_of(out);
  return std::move(out += sum.raw());
}

void Index::stamp(Entry& entry, const Stat& stat) {
  charge(4 * price::kItem);
  String words;
  for (const int64_t word :
       {stat.changed / kSecond, stat.changed % kSecond, stat.modified / kSecond, stat.modified % kSecond, int64_t{0},
        int64_t{stat.inode}, int64_t{0}, int64_t{stat.owner}, int64_t{stat.group}, static_cast<int64_t>(stat.size)})
    append_big_endian(words, static_cast<uint32_t>(word));
  entry.stamp = arena_.copy(View(words)).data();
  changed = true;
}

// A stamp from the host has an inode and a time of change that the sandbox cannot see. There, a file that the sandbox
// has not touched is known by having both its times equal. An archive may have dropped the fraction of a second.
Freshness Index::freshness(const Entry& entry, const Stat& stat) {
  if (entry.stamp == nullptr) return Freshness::Unknown;
  const View stamp(entry.stamp, kStampSize);
  const uint32_t size = big_endian(stamp, kSizeAt);
  if (size != static_cast<uint32_t>(stat.size)) return size != 0 ? Freshness::Different : Freshness::Unknown;
  // git sets the size to 0 in a stamp that it knows to be misleading.
  if (size == 0 && entry.version.id != id_of(Type::Blob, "")) return Freshness::Unknown;
  const Nanoseconds modified = time_at(stamp, kModifiedAt);
  const bool same_time = stat.modified == modified || stat.modified == modified - modified % kSecond;
  return same_time && (stat.changed == stat.modified || stat.changed == time_at(stamp, kChangedAt))
             ? Freshness::Same
             : Freshness::Unknown;
}

}  // namespace fuelsh::git
