#include "runtime/expand/glob.h"

#include <algorithm>

#include "runtime/base/sort.h"
#include "runtime/state/dash.h"

namespace fuelsh {
namespace {

class Globber {
 public:
  explicit Globber(Shell& shell)
      : shell_(shell),
        files_(shell.process.files),
        options_{shell.option(ShellOption::ExtGlob), shell.option(ShellOption::NoCaseGlob), shell.state.utf8} {}

  Vector<String> expand(std::string_view pattern) {
    const Vector<std::string_view> components = split_pattern(pattern, '/');
    Vector<String> paths(1);  // each ends in a slash, or is empty
    bool literal = true;      // they were spelled out
    for (size_t index = 0; index < components.size(); ++index) {
      const std::string_view component = components[index];
      const bool last = index + 1 == components.size();
      Vector<String> next;
      if (component == "**" && shell_.option(ShellOption::GlobStar)) {
        const bool spelled_out = std::exchange(literal, false);
        if (!last && components[index + 1] == "**") continue;
        const bool lists_links = index + 2 == components.size() && components.back().empty();
        for (const String& directory : paths) {
          if (!last) next.push_back(directory);
          else if (!directory.empty() && files_.stat(directory))  // a/** starts with a/, but */** with a
            next.push_back(directory.substr(0, directory.size() - (spelled_out ? 0 : 1)));
          add_tree(directory, last, lists_links, next);
        }
      } else if (is_pattern(component, options_.extglob)) {
        literal = false;
        const Pattern matcher(component, options_);
        for (const String& directory : paths) add_matches(directory, matcher, last, next);
      } else {
        const String name = without_backslashes(component);
        for (String& path : paths) {
          charge(price::kItem + current_meter->fuel_for(path.size() + name.size(), price::kCopy));
          path += name;
          if (!last) next.push_back(std::move(path += '/'));
          else if (files_.lstat(path)) next.push_back(std::move(path));
        }
      }
      paths = std::move(next);
    }
    drop_ignored(paths);
    merge_sort(paths, [](const String& a, const String& b) {
      owe(price::kItem + current_meter->fuel_for(a.size(), price::kCopy));
      return a < b;
    });
    return paths;
  }

 private:
  Vector<DirectoryEntry> list(const String& directory) {
    Result<Vector<DirectoryEntry>> entries = files_.list(directory.empty() ? "." : directory);
    return std::move(*entries);
  }

  void add(String path, FileType type, bool last, Vector<String>& out) {
    charge(price::kAllocation + current_meter->fuel_for(path.size(), price::kCopy));
    if (last) out.push_back(std::move(path));
    else if (type == FileType::Directory || type == FileType::Symlink) out.push_back(std::move(path += '/'));
  }

  void add_matches(const String& directory, const Pattern& matcher, bool last, Vector<String>& out) {
    for (const std::string_view dots : {".", ".."}) {
      if (!shell_.option(ShellOption::GlobSkipDots) && matcher.matches_hidden(dots) && files_.stat(directory + '.'))
        add(String(directory).append(dots), FileType::Directory, last, out);
    }
    for (const DirectoryEntry& entry : list(directory)) {
      const bool hidden = entry.name.starts_with('.') && !shell_.option(ShellOption::DotGlob);
      if (hidden ? matcher.matches_hidden(entry.name) : matcher.matches(entry.name))
        add(directory + entry.name, entry.type, last, out);
    }
  }

  // ** stands for any number of directories; at the end, for their files too.
  void add_tree(const String& root, bool last, bool lists_links, Vector<String>& out) {
    for (Vector<String> pending{root}; !pending.empty();) {
      const String directory = std::move(pending.back());
      pending.pop_back();
      for (const DirectoryEntry& entry : list(directory)) {
        if (entry.name.starts_with('.') && !shell_.option(ShellOption::DotGlob)) continue;
        if (last || lists_links || entry.type == FileType::Directory)
          add(directory + entry.name, entry.type, last, out);
        if (entry.type == FileType::Directory) pending.push_back(directory + entry.name + '/');
      }
    }
  }

  void drop_ignored(Vector<String>& paths) {
    const Value ignored = shell_.variable(slot::kGlobignore).value;
    if (ignored.view().empty() || shell_.is_dash()) return;
    std::erase_if(paths, [](const String& path) { return base_name(path) == "." || base_name(path) == ".."; });
    for (const std::string_view pattern : split_pattern(ignored.view(), ':')) {
      const Pattern matcher(pattern, options_);
      // A wildcard here does not match a slash, except for a star at the very end.
      const auto slashes = std::ranges::count(pattern, '/');
      std::erase_if(paths, [&](const String& path) {
        charge_bytes(path.size(), price::kByteLoop);
        return (pattern.ends_with('*') || std::ranges::count(path, '/') == slashes) && matcher.matches(path);
      });
    }
  }

  Shell& shell_;
  Files& files_;
  PatternOptions options_;
};

}  // namespace

Vector<std::string_view> split_pattern(std::string_view text, char separator) {
  Vector<std::string_view> pieces;
  size_t start = 0;
  int depth = 0;
  owe_bytes(text.size(), price::kByteLoop);
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\' && separator == '/' && text.substr(at + 1).starts_with('/')) {
      pieces.push_back(text.substr(start, at - start));
      start = ++at + 1;
    } else if (c == '\\') ++at;
    else if (separator == ':' && (c == '[' || c == '(')) ++depth;
    else if (separator == ':' && (c == ']' || c == ')') && depth > 0) --depth;
    else if (c == separator && depth == 0) {
      pieces.push_back(text.substr(start, at - start));
      start = at + 1;
    }
  }
  pieces.push_back(text.substr(start));
  return pieces;
}

Vector<String> glob(Shell& shell, std::string_view pattern) {
  return shell.is_dash() ? Globber(shell).expand(with_plain_carets(pattern)) : Globber(shell).expand(pattern);
}

}  // namespace fuelsh
