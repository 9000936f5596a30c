#include "host/batch/file_reports.h"

#include <algorithm>
#include <set>

#include "host/api/json.h"
#include "host/batch/aftermath.h"
#include "runtime/expand/pattern.h"

namespace fuelsh {
namespace {

// Both walks keep their own stacks, since a script may nest folders as deep as it likes.
void pay_for_visit(std::string_view path) {
  charge(2 * price::kAllocation);
  charge_bytes(path.size(), price::kScan);
}

// Finds what a pattern names, as bash would with globstar and dotglob; but a folder stands for all that is in it.
class Glob {
 public:
  Glob(Aftermath& files, std::string_view pattern) : files_(files) {
    // The folders before the first wildcard may be ".." or ".", and stay in the paths as they were written.
    size_t start = 0;
    for (size_t end = 0; start < pattern.size(); start = end + 1) {
      end = std::min(pattern.find('/', start), pattern.size());
      const std::string_view name = pattern.substr(start, end - start);
      if (parts_.empty() && !is_pattern(name, false)) base_ = without_backslashes(pattern.substr(0, end + 1));
      else if (!name.empty()) parts_.push_back(name == "**" ? nullptr : make<Pattern>(name, PatternOptions()));
    }
  }

  // Stops when `visit` says no.
  bool walk(FunctionRef<bool(std::string_view path, InodeNumber number)> visit) {
    if (const InodeNumber top = files_.find(base_); top != 0) waiting_.push_back({base_, top, closed({0})});
    while (!waiting_.empty()) {
      const Place place = std::move(waiting_.back());
      waiting_.pop_back();
      if (files_[place.number].stat.is_directory()) enter(place);
      else if (place.next_parts.back() == parts_.size() && !visit(place.path, place.number)) return false;
    }
    return true;
  }

 private:
  using Positions = Vector<size_t>;  // rising
  struct Place {
    String path;
    InodeNumber number;
    Positions next_parts;
  };

  // `**` may match no folder at all.
  Positions closed(const Positions& from) const {
    Positions all;
    for (size_t at : from) {
      if (!all.empty() && all.back() >= at) continue;
      for (all.push_back(at); at < parts_.size() && !parts_[at];) all.push_back(++at);
    }
    charge(price::kPathStep * static_cast<int64_t>(all.size()));
    return all;
  }

  void enter(const Place& folder) {
    const Map<String, InodeNumber>& entries = files_.entries(folder.number);
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
      pay_for_visit(folder.path);
      Positions next;
      for (const size_t at : folder.next_parts) {
        if (at == parts_.size() || !parts_[at]) next.push_back(at);
        else if (parts_[at]->matches(entry->first)) next.push_back(at + 1);
      }
      if (!next.empty()) waiting_.push_back({join_path(folder.path, entry->first), entry->second, closed(next)});
    }
  }

  Aftermath& files_;
  String base_;
  Vector<Ref<Pattern>> parts_;  // null for **
  Vector<Place> waiting_;
};

void append_contents(std::string& out, std::string_view bytes, bool is_link) {
  if (!is_link && is_valid_utf8(bytes)) return append_json_string(out, bytes);
  if (is_link) append_json_bytes(out += '{', "link", bytes);
  else append_json_base64(out += "{\"base64\": ", bytes);
  out += '}';
}

enum Change : uint8_t { kCreated, kChanged, kDeleted };

// Compares two trees path by path.
class Comparison {
 public:
  using Visitor = FunctionRef<bool(Change change, std::string_view path)>;

  Comparison(Aftermath& before, Aftermath& after) : before_(before), after_(after) {}

  // Stops when `visit` says no.
  void walk(Visitor visit) {
    waiting_.push_back({"/", Tree::kRoot, Tree::kRoot});
    while (!waiting_.empty()) {
      const Pair pair = std::move(waiting_.back());
      waiting_.pop_back();
      const bool on_both = pair.earlier != 0 && pair.later != 0;
      const Change change = on_both ? kChanged : pair.later != 0 ? kCreated : kDeleted;
      if ((!on_both || differs(pair)) && !visit(change, pair.path)) return;
      if (pair.path.ends_with('/') && !(on_both && same_on_host(pair))) enter(pair);
    }
  }

 private:
  // 0 on the side that lacks it. A folder's path ends in /, so a folder and a file never make a pair.
  struct Pair {
    String path;
    InodeNumber earlier;
    InodeNumber later;
  };

  // The script never opened it, so there is no need to read it.
  bool same_on_host(const Pair& pair) const {
    const Inode& earlier = before_[pair.earlier];
    const Inode& later = after_[pair.later];
    return (later.unloaded || later.read_only()) && earlier.mount == later.mount &&
           earlier.host_path == later.host_path;
  }

  bool differs(const Pair& pair) {
    const Stat earlier = before_[pair.earlier].stat;
    const Stat later = after_[pair.later].stat;
    if (earlier.type != later.type || earlier.mode != later.mode || earlier.size != later.size) return true;
    if (later.is_directory() || same_on_host(pair)) return false;
    const std::string_view old_bytes = before_.contents(pair.earlier);
    const std::string_view new_bytes = after_.contents(pair.later);
    if (old_bytes.data() == new_bytes.data() && old_bytes.size() == new_bytes.size()) return false;
    charge_bytes(new_bytes.size(), price::kCopy);
    return old_bytes != new_bytes;
  }

  void enter(const Pair& folder) {
    const Map<String, InodeNumber> none;
    const Map<String, InodeNumber>& earlier = folder.earlier != 0 ? before_.entries(folder.earlier) : none;
    const Map<String, InodeNumber>& later = folder.later != 0 ? after_.entries(folder.later) : none;
    for (auto left = earlier.rbegin(), right = later.rbegin(); left != earlier.rend() || right != later.rend();) {
      const int order = left == earlier.rend() ? -1 : right == later.rend() ? 1 : left->first.compare(right->first);
      const std::string_view name = order > 0 ? left->first : right->first;
      add(folder.path, name, order >= 0 ? left->second : 0, order <= 0 ? right->second : 0);
      if (order >= 0) ++left;
      if (order <= 0) ++right;
    }
  }

  void add(const String& folder, std::string_view name, InodeNumber earlier, InodeNumber later) {
    const bool was_folder = earlier != 0 && before_[earlier].stat.is_directory();
    const bool is_folder = later != 0 && after_[later].stat.is_directory();
    charge(price::kPathStep);
    if (earlier != 0 && later != 0 && !is_folder && &before_[earlier] == &after_[later]) return;  // from the image
    pay_for_visit(folder);
    const auto path = [&](bool of_folder) { return String(folder).append(name).append(of_folder ? "/" : ""); };
    if (was_folder == is_folder) return waiting_.push_back({path(is_folder), earlier, later});
    if (earlier != 0) waiting_.push_back({path(was_folder), earlier, 0});
    if (later != 0) waiting_.push_back({path(is_folder), 0, later});
  }

  Aftermath& before_;
  Aftermath& after_;
  Vector<Pair> waiting_;
};

}  // namespace

bool FileReports::make_room(uint64_t bytes) {
  if (bytes <= room_) {
    room_ -= bytes;
    return true;
  }
  trap = {.kind = "output",
          .message = "fuelsh: too much output, with \"collect\" and \"changes\" (limit " + std::to_string(limit_) +
                     "; raise it with --max-output)"};
  return false;
}

void FileReports::append_files(std::string& out, const std::vector<std::string>& patterns) {
  out += ", \"files\": {";
  std::set<std::string, std::less<>> listed;
  const std::optional<Trap> stopped = Aftermath::examine(sandbox_, cwd_, [&](Aftermath& files) {
    const auto add = [&](std::string_view path, InodeNumber number) {
      const Stat stat = files[number].stat;
      if (path.ends_with('/')) path.remove_suffix(1);
      if ((!stat.is_regular() && !stat.is_symlink()) || listed.contains(path)) return true;
      if (!make_room(path.size() + stat.size)) return false;
      const std::string_view contents = files.contents(number);
      append_json_string(out += listed.empty() ? "" : ", ", path);
      append_contents(out += ": ", contents, stat.is_symlink());
      return listed.emplace(path).second;
    };
    for (const std::string& pattern : patterns) {
      if (!Glob(files, pattern).walk(add)) return;
    }
  });
  if (stopped) trap = stopped;
  out += '}';
}

void FileReports::append_changes(std::string& out, Sandbox& before) {
  std::string lists[3];
  const std::optional<Trap> stopped = Aftermath::examine(sandbox_, cwd_, [&](Aftermath& later) {
    Aftermath earlier(before, cwd_);
    Comparison(earlier, later).walk([&](Change change, std::string_view path) {
      if (!make_room(path.size())) return false;
      append_json_string(lists[change] += lists[change].empty() ? "" : ", ", path);
      return true;
    });
  });
  if (stopped) trap = stopped;
  out.append(R"(, "changes": {"created": [)").append(lists[kCreated]);
  out.append(R"(], "changed": [)").append(lists[kChanged]);
  out.append(R"(], "deleted": [)").append(lists[kDeleted]).append("]}");
}

}  // namespace fuelsh
