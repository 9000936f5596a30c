#include "builtins/git/store/refs.h"

#include "builtins/git/store/disk.h"
#include "runtime/base/recursion.h"

namespace fuelsh::git {
namespace {

constexpr int64_t kMapPrice = 8 * price::kItem;

// What may stand around a short name, in order of preference.
constexpr std::pair<View, View> kSurroundings[] = {{"", ""},        {"refs/", ""},  {kTags, ""},
                                                   {kBranches, ""}, {kRemotes, ""}, {kRemotes, "/HEAD"}};

String log_line(const LogEntry& entry) {
  return formatted("{} {} {}{}{}\n", entry.before.hex(), entry.after.hex(), entry.who,
                   entry.message.empty() ? "" : "\t", entry.message);
}

}  // namespace

bool is_valid_ref_name(View name) {
  charge_bytes(name.size(), price::kHeavy);
  if (name.empty() || name == "@" || name.ends_with('/') || name.ends_with('.')) return false;
  if (name.find("..") != kNowhere || name.find("@{") != kNowhere) return false;
  for (const char c : name) {
    if (static_cast<unsigned char>(c) <= ' ' || contains("~^:?*[\\\x7F", c)) return false;
  }
  for (const View part : split(name, '/')) {
    if (part.empty() || part.starts_with('.') || part.ends_with(".lock")) return false;
  }
  return true;
}

void Refs::open(View own_folder, View common_folder) {
  own_folder_ = own_folder;
  common_folder_ = common_folder;
}

String Refs::path_of(View name, View subfolder) const {
  return concat(join_path(name.starts_with("refs/") ? common_folder_ : own_folder_, subfolder), name);
}

const Map<View, Id>& Refs::packed() {
  if (packed_text_) return packed_;
  packed_text_ = read_file(files_, common_folder_ + "/packed-refs").value_or(Bytes());
  for (View rest = *packed_text_; !rest.empty();) {
    const View line = take_line(rest);
    if (line.starts_with('#') || line.starts_with('^')) continue;
    const std::optional<Id> id = Id::from_hex(line.substr(0, Id::kHexSize));
    if (!id || line.size() < Id::kHexSize + 2) die("unexpected line in {}/packed-refs: {}", common_folder_, line);
    charge(kMapPrice);
    packed_.emplace_hint(packed_.end(), line.substr(Id::kHexSize + 1), *id);
  }
  return packed_;
}

NamedId Refs::resolve(View start) {
  constexpr int kLongestChain = 5;
  String name(start);
  for (int step = 0; step < kLongestChain && is_valid_ref_name(name); ++step) {
    const std::optional<Bytes> file = read_file(files_, path_of(name));
    if (!file) {
      if (!name.starts_with("refs/")) break;
      charge(kMapPrice);
      const auto found = packed().find(name);
      return {name, found != packed_.end() ? found->second : Id()};
    }
    View text = first_line(*file);
    if (!take_prefix(text, "ref:")) return {name, Id::from_hex(text.substr(0, Id::kHexSize)).value_or(Id())};
    name = trim_space(text);
  }
  return {name, {}};
}

void Refs::list_loose(const String& prefix, Map<String, Id>& found) {
  for (const DirectoryEntry& entry : list_folder(files_, path_of(prefix))) {
    const String name = prefix + entry.name;
    if (entry.type == FileType::Directory) descend([&] { list_loose(name + '/', found); });
    else found[name] = id(name);
  }
}

Vector<NamedId> Refs::list(View prefix) {
  Map<String, Id> found;
  for (auto next = packed().lower_bound(prefix); next != packed_.end() && next->first.starts_with(prefix); ++next) {
    charge(kMapPrice + current_meter->fuel_for(next->first.size(), price::kByteLoop));
    found.emplace_hint(found.end(), next->first, next->second);
  }
  list_loose(String(prefix), found);
  Vector<NamedId> refs;
  for (const auto& [name, value] : found) {
    if (value) refs.push_back({name, value});
  }
  return refs;
}

Vector<String> Refs::expand(View name) {
  Vector<String> found;
  for (const auto& [before, after] : kSurroundings) {
    String whole = concat(before, name, after);
    if (id(whole)) found.push_back(std::move(whole));
  }
  return found;
}

String Refs::shorten(View name) {
  for (const View prefix : {kRemotes, kBranches, kTags, View("refs/")}) {
    if (!name.starts_with(prefix)) continue;
    const Vector<String> meanings = expand(name.substr(prefix.size()));
    if (meanings.empty() || (meanings.size() == 1 && meanings[0] == name)) return String(name.substr(prefix.size()));
  }
  return String(name);
}

void Refs::check_room_for(View name) {
  const Vector<NamedId> below = name.starts_with("refs/") ? list(concat(name, "/")) : Vector<NamedId>();
  View obstacle = below.empty() ? View() : below[0].name;
  for (View folder = folder_of(name); !folder.empty(); folder = folder_of(folder)) {
    if (id(folder)) obstacle = folder;
  }
  if (!obstacle.empty()) die("cannot lock ref '{}': '{}' exists; cannot create '{}'", name, obstacle, name);
}

void Refs::write_text(View name, View text) {
  if (!is_valid_ref_name(name)) die("refusing to update ref with bad name '{}'", name);
  const String path = path_of(name);
  check_not_locked(files_, path);
  files_.remove_directory(path);
  write_file(files_, path, concat(text, "\n"));
}

void Refs::remove_file(View name, View subfolder) {
  const String path = path_of(name, subfolder);
  if (const Errno error = files_.unlink(path); error == Errno::ReadOnly || error == Errno::AccessDenied)
    die("unable to remove '{}': {}", path, describe(error));
  for (View folder = folder_of(name); contains(folder_of(folder), '/'); folder = folder_of(folder))
    files_.remove_directory(path_of(folder, subfolder));
}

void Refs::remove(View name) {
  if (!is_valid_ref_name(name)) return;
  // The packed line goes first, or a trap could uncover the old value.
  if (name.starts_with("refs/") && packed().contains(name)) {
    String kept;
    bool dropping = false;
    for (const View line : split(*packed_text_, '\n')) {
      if (!line.starts_with('^')) dropping = line.size() > Id::kHexSize && line.substr(Id::kHexSize + 1) == name;
      if (!dropping) kept.append(line) += '\n';
    }
    write_file(files_, common_folder_ + "/packed-refs", kept);
    packed_.clear();
    packed_text_.reset();
  }
  remove_file(name, "");
  remove_file(name, "logs/");
}

bool Refs::has_log(View name) { return is_valid_ref_name(name) && exists(files_, path_of(name, "logs/")); }

Vector<LogEntry> Refs::log(View name) {
  Vector<LogEntry> entries;
  const Bytes text = has_log(name) ? read_file(files_, path_of(name, "logs/")).value_or(Bytes()) : Bytes();
  for (View line : split(text, '\n')) {
    const std::optional<Id> before = Id::from_hex(take_until(line, ' '));
    const std::optional<Id> after = Id::from_hex(take_until(line, ' '));
    const View who = take_until(line, '\t');
    if (before && after) entries.push_back({*before, *after, concat(who, ""), concat(line, "")});
  }
  return entries;
}

void Refs::append_log(View name, const LogEntry& entry) {
  const String path = path_of(name, "logs/");
  make_folders(files_, directory_name(path));
  files_.remove_directory(path);
  Result<Ref<Stream>> file = process_.open(path, Open::Append);
  const Errno error = file ? (*file)->write(log_line(entry)) : file.error();
  if (failed(error)) die("unable to append to '{}': {}", path, describe(error));
}

void Refs::write_log(View name, std::span<const LogEntry> entries) {
  String text;
  for (const LogEntry& entry : entries) text += log_line(entry);
  write_file(files_, path_of(name, "logs/"), text);
}

}  // namespace fuelsh::git
