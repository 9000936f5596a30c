#include "builtins/diff/paths.h"

#include <algorithm>

#include "builtins/support/calendar.h"
#include "runtime/base/recursion.h"
#include "runtime/base/sort.h"

namespace fuelsh::diff {
namespace {

struct Entry {
  String path;
  Stat stat;
  bool absent = false;
};
using Pair = Entry[2];

std::string_view kind_of(const Stat& stat) {
  constexpr std::string_view kKinds[] = {"regular file", "directory", "symbolic link", "fifo",
                                         "character special file"};
  return stat.is_regular() && stat.size == 0 ? "regular empty file" : kKinds[static_cast<size_t>(stat.type)];
}

// In C's quotes if it holds a space or worse, so that patch can read it back.
String header_name(std::string_view path) {
  String name;
  for (const char c : path) {
    const auto byte = static_cast<unsigned char>(c);
    const size_t index = std::string_view("\"\\\a\b\f\n\r\t\v").find(c);
    if (index != kNowhere) append_format(name, "\\{}", "\"\\abfnrtv"[index]);
    else if (byte < ' ' || byte >= 0x80) append_format(name, "\\{:03o}", byte);
    else name += c;
  }
  return name.size() != path.size() || contains(name, ' ') ? '"' + name + '"' : name;
}

class PathComparer {
 public:
  PathComparer(Process& process, const Settings& settings)
      : process_(process), settings_(settings), out_(process.out()) {}

  Status operands(Pair& pair) {
    if (!look_up(pair, true)) return kTrouble;
    for (const int side : {0, 1}) {
      const Entry& other = pair[1 - side];
      if (!pair[side].stat.is_directory() || other.stat.is_directory()) continue;
      if (other.path == "-") return process_.fail("cannot compare '-' to a directory");
      pair[side].path = join_path(pair[side].path, base_name(other.path));
      if (!look_up(pair, true)) return kTrouble;
      break;
    }
    return entries(pair, true);
  }

 private:
  bool may_be_absent(int side) const {
    return settings_.absent_is_empty || (side == 0 && settings_.absent_old_is_empty);
  }

  bool look_up(Pair& pair, bool top) {
    Errno errors[2] = {};
    for (const int side : {0, 1}) {
      Entry& entry = pair[side];
      if (entry.absent) continue;
      const Result<Stat> stat =
          top && entry.path == "-"
              ? Stat{.type = FileType::Fifo, .modified = process_.now()}
              : process_.files.stat(entry.path, settings_.no_dereference ? Follow::No : Follow::Yes);
      entry.stat = *stat;
      errors[side] = stat.error();
    }
    bool found = true;
    for (const int side : {0, 1}) {
      if (top && errors[side] == Errno::NotFound && may_be_absent(side) && !failed(errors[1 - side])) {
        pair[side].absent = true;
      } else if (failed(errors[side])) {
        process_.fail("{}: {}", pair[side].path, describe(errors[side]));
        found = false;
      }
      if (pair[side].absent) pair[side].stat = {.type = pair[1 - side].stat.type};
    }
    return found;
  }

  std::optional<std::string_view> label(int side) const {
    if (side >= std::ssize(settings_.labels)) return std::nullopt;
    return settings_.labels[static_cast<size_t>(side)];
  }
  std::string_view shown(const Pair& pair, int side) const { return label(side).value_or(pair[side].path); }

  Status entries(const Pair& pair, bool top) {
    const Stat& a = pair[0].stat;
    const Stat& b = pair[1].stat;
    if (a.is_directory() && b.is_directory()) {
      if (top || settings_.recursive) return descend([&] { return directories(pair, top); });
      out_.print("Common subdirectories: {} and {}\n", pair[0].path, pair[1].path);
      return 0;
    }
    Status status = 0;
    if (a.is_symlink() && b.is_symlink()) {
      status = *process_.files.read_link(pair[0].path) != *process_.files.read_link(pair[1].path) ? kDifferent : 0;
      if (status != 0) out_.print("Symbolic links {} and {} differ\n", pair[0].path, pair[1].path);
    } else if (a.is_directory() || b.is_directory() || a.is_symlink() || b.is_symlink() ||
               (!top && !(a.is_regular() && b.is_regular()))) {
      out_.print("File {} is a {} while file {} is a {}\n", shown(pair, 0), kind_of(a), shown(pair, 1), kind_of(b));
      return kDifferent;
    } else {
      status = files(pair, top);
    }
    if (status == 0 && settings_.report_identical)
      out_.print("Files {} and {} are identical\n", shown(pair, 0), shown(pair, 1));
    return status;
  }

  std::strong_ordering compare_names(std::string_view a, std::string_view b) const {
    if (!settings_.ignore_name_case) return a <=> b;
    charge(price::kItem + current_meter->fuel_for(a.size(), price::kByteLoop));
    const auto [left, right] = std::ranges::mismatch(a, b, {}, to_lower, to_lower);
    if (left == a.end() || right == b.end()) return a.size() <=> b.size();
    return static_cast<unsigned char>(to_lower(*left)) <=> static_cast<unsigned char>(to_lower(*right));
  }

  Status directories(const Pair& pair, bool top) {
    Vector<DirectoryEntry> lists[2];
    for (const int side : {0, 1}) {
      if (pair[side].absent) continue;
      Result<Vector<DirectoryEntry>> list = process_.files.list(pair[side].path);
      if (!list) return process_.report(pair[side].path, list.error());
      lists[side] = std::move(*list);
      if (settings_.ignore_name_case)
        merge_sort(lists[side], [&](const DirectoryEntry& a, const DirectoryEntry& b) {
          return std::is_lt(compare_names(a.name, b.name));
        });
    }
    Status status = 0;
    for (std::span<const DirectoryEntry> rest[] = {lists[0], lists[1]}; !rest[0].empty() || !rest[1].empty();) {
      const int first =
          rest[0].empty() || (!rest[1].empty() && std::is_lt(compare_names(rest[1][0].name, rest[0][0].name))) ? 1 : 0;
      const std::string_view name = rest[first][0].name;
      Pair children;
      for (const int side : {0, 1}) {
        children[side].absent = rest[side].empty() || std::is_neq(compare_names(rest[side][0].name, name));
        children[side].path = join_path(pair[side].path, children[side].absent ? name : rest[side][0].name);
        if (!children[side].absent) rest[side] = rest[side].subspan(1);
      }
      if (settings_.excluded.matches(name) || (top && name < settings_.starting_file.value_or(""))) continue;
      if (children[1 - first].absent && !may_be_absent(1 - first)) {
        out_.print("Only in {}: {}\n", pair[first].path, name);
        status = std::max(status, kDifferent);
      } else {
        status = std::max(status, look_up(children, false) ? entries(children, false) : kTrouble);
      }
    }
    return status;
  }

  bool is_ignorable(std::string_view line) const {
    line = without_newline(line);
    if (settings_.ignore_blank_lines && (settings_.spacing >= Spacing::Trailing ? trim_space(line) : line).empty())
      return true;
    return std::ranges::any_of(settings_.ignored_lines, [&](const Ref<Regex>& regex) { return regex->matches(line); });
  }

  String title(const Entry& entry) const {
    const Moment time = Moment::at(entry.stat.modified);
    const bool traditional = settings_.style == Style::Context;
    return header_name(entry.path) + '\t' + format_time(process_, traditional ? "%a %b %e %T %Y" : "%F %T.%N %z", time);
  }

  bool shows_common_lines() const {
    return !settings_.brief &&
           (settings_.style == Style::Merged || (settings_.style == Style::Columns && !settings_.suppress_common));
  }

  Status files(const Pair& pair, bool top) {
    Bytes contents[2];
    bool binary = false;
    if (pair[0].path == "-" && pair[1].path == "-" && !shows_common_lines()) return 0;
    for (const int side : {0, 1}) {
      if (pair[side].absent) continue;
      Result<Reader> reader = process_.open_reader(pair[side].path);
      if (reader) contents[side] = side == 1 && pair[0].path == pair[1].path ? contents[0] : reader->all();
      if (const Errno error = reader ? reader->error() : reader.error(); failed(error))
        return process_.report(pair[side].path, error);
      binary |= !settings_.text && looks_binary(contents[side]);
    }
    if (settings_.strip_returns && !binary) {
      for (Bytes& text : contents) text = without_returns(text);
    }
    const bool same = contents[0].view() == contents[1].view();
    const bool shows_common = shows_common_lines();
    if (same && (binary || !shows_common)) return 0;
    const bool exact = settings_.spacing == Spacing::Exact && !settings_.ignore_case && !settings_.ignore_blank_lines &&
                       settings_.ignored_lines.empty();
    if (!binary && !(settings_.brief && exact)) {
      const Status status = texts(pair, contents, top, shows_common);
      if (!settings_.brief || status == 0) return status;
    }
    out_.print("{} {} and {} differ\n", settings_.brief ? "Files" : "Binary files", shown(pair, 0), shown(pair, 1));
    return kDifferent;
  }

  Status texts(const Pair& pair, const Bytes (&contents)[2], bool top, bool shows_common) {
    Comparison comparison{settings_, settings_.tab_size, {split_lines(contents[0]), split_lines(contents[1])}, {}, {}};
    comparison.changes = find_changes(comparison.lines[0], comparison.lines[1], settings_);
    Status status = 0;
    for (Change& change : comparison.changes) {
      change.ignored = true;
      for (const int side : {0, 1}) {
        for (Index at = change.side[side].begin; change.ignored && at < change.side[side].end; ++at)
          change.ignored = is_ignorable(comparison.line(side, at));
      }
      if (!change.ignored) status = kDifferent;
    }
    if (settings_.brief || (status == 0 && !shows_common)) return status;
    if (!top) {
      const auto name = [&](int side) { return header_name(shown(pair, side)); };
      out_.print("diff{} {} {}\n", settings_.switches, name(0), name(1));
    }
    for (const int side : {0, 1}) {
      if (settings_.style == Style::Unified || settings_.style == Style::Context)
        comparison.titles[side] = label(side) ? String(shown(pair, side)) : title(pair[side]);
      if (settings_.style == Style::Ed && !contents[side].empty() && !contents[side].view().ends_with('\n'))
        status = process_.fail("{}: No newline at end of file\n", shown(pair, side));
    }
    if (settings_.style == Style::Columns) write_columns(comparison, out_);
    else if (settings_.style == Style::Merged) write_merged(comparison, process_);
    else write_hunks(comparison, out_);
    return status;
  }

  Process& process_;
  const Settings& settings_;
  Writer& out_;
};

}  // namespace

Bytes without_returns(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  Bytes result;
  for (size_t at = text.find("\r\n"); at != kNowhere; at = text.find("\r\n")) {
    result.append(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  result.append(text);
  return result;
}

Status compare_paths(Process& process, const Settings& settings, std::string_view old_path, std::string_view new_path) {
  Pair pair;
  pair[0].path = old_path;
  pair[1].path = new_path;
  return PathComparer(process, settings).operands(pair);
}

}  // namespace fuelsh::diff
