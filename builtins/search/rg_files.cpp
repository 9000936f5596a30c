#include "builtins/search/rg_files.h"

#include <algorithm>
#include <bit>

#include "builtins/search/file_types.h"
#include "builtins/support/walk.h"

namespace fuelsh {
namespace {

std::string_view take_until(std::string_view& text, std::string_view separator) {
  const std::string_view item = text.substr(0, text.find(separator));
  charge(price::kItem + current_meter->fuel_for(item.size(), price::kByteLoop));
  text.remove_prefix(std::min(item.size() + separator.size(), text.size()));
  return item;
}

}  // namespace

void RgFiles::report(std::string_view path, Errno error) {
  troubled_ = true;
  if (options_.no_messages) return;
  process_.out().flush();
  process_.write_error(formatted("{}: {}{}\n", path, describe(error), error == Errno::NotFound ? " (os error 2)" : ""));
}

bool RgFiles::prepare() {
  for (const auto& [glob, ignore_case] : options_.globs) {
    if (globs_.add(process_.kernel(), glob, ignore_case || options_.globs_ignore_case)) continue;
    process_.fail("error parsing glob '{}'", glob);
    return false;
  }
  for (const auto& [name, select] : options_.types) {
    if (add_type(name, select, 0)) continue;
    process_.fail("unrecognized file type: {}", name);
    return false;
  }
  for (const std::string_view path : options_.ignore_files) {
    if (!options_.no_ignore_files) read_rules(extra_, path);
  }
  return true;
}

bool RgFiles::add_globs(IgnoreRules& rules, std::string_view globs, bool negate) {
  bool valid = true;
  while (!globs.empty())
    valid &= rules.add(process_.kernel(), String(negate ? "!" : "").append(take_until(globs, ", ")));
  return valid;
}

bool RgFiles::add_type(std::string_view name, bool select, int depth) {
  constexpr int kDeepestInclusion = 8;
  charge(price::kProgram + static_cast<int64_t>(options_.cleared_types.size()));
  bool known = false;
  const bool cleared = std::ranges::count(options_.cleared_types, name) > 0;
  for (const NamedFileType& type : known_file_types()) {
    if (!cleared && (name == type.name || name == "all")) known = add_globs(types_, type.globs, !select);
  }
  for (std::string_view definition : options_.added_types) {
    if (take_until(definition, ":") != name && name != "all") continue;
    if (!definition.starts_with("include:")) {
      known = add_globs(types_, definition, !select);
      continue;
    }
    for (take_until(definition, ":"); !definition.empty() && depth < kDeepestInclusion;) {
      known = add_type(take_until(definition, ","), select, depth + 1);
    }
  }
  return known;
}

void RgFiles::list_types(Writer& out) const {
  for (const NamedFileType& type : known_file_types()) out.print("{}: {}\n", type.name, type.globs);
  for (std::string_view definition : options_.added_types) {
    const std::string_view name = take_until(definition, ":");
    out.print("{}: {}\n", name, definition);
  }
}

void RgFiles::read_rules(IgnoreRules& rules, std::string_view path) {
  const Result<Bytes> text = process_.files.read_file(path);
  if (text) rules.add_lines(process_.kernel(), *text, options_.ignore_files_ignore_case);
}

void RgFiles::enter(std::string_view directory) {
  Level& level = levels_.emplace_back(Level{.prefix = directory.size() + size_t{directory != "/"}});
  if (options_.no_ignore) return;
  if (!options_.no_ignore_dot) {
    read_rules(level.own, join_path(directory, ".ignore"));
    read_rules(level.own, join_path(directory, ".rgignore"));
  }
  if (options_.no_ignore_vcs) return;
  level.repository = static_cast<bool>(process_.files.lstat(join_path(directory, ".git")));
  if (level.repository && !options_.no_ignore_exclude) read_rules(level.git, join_path(directory, ".git/info/exclude"));
  read_rules(level.git, join_path(directory, ".gitignore"));
}

// Deeper files come first, and git's count only inside a repository.
std::optional<bool> RgFiles::ignored(std::string_view absolute, bool directory) const {
  charge(static_cast<int64_t>(levels_.size()) * price::kItem);
  std::optional<bool> by_git;
  bool in_repository = false;
  for (size_t index = levels_.size(); index-- > 0;) {
    const Level& level = levels_[index];
    const std::string_view relative = absolute.substr(level.prefix);
    if (const std::optional<bool> verdict = level.own.match(relative, directory)) return verdict;
    if (!by_git && !in_repository) by_git = level.git.match(relative, directory);
    in_repository |= level.repository;
  }
  return in_repository || options_.no_require_git ? by_git : std::nullopt;
}

bool RgFiles::admits(std::string_view path, std::string_view absolute, bool directory) const {
  if (path.starts_with("./")) path.remove_prefix(2);
  if (const std::optional<bool> chosen = globs_.match(path, directory)) return *chosen;
  if (!directory && globs_.has_plain_rule()) return false;
  std::optional<bool> verdict = ignored(absolute, directory);
  if (!verdict) verdict = extra_.match(path, directory);
  if (verdict.value_or(false)) return false;
  if (const std::optional<bool> chosen = directory ? std::nullopt : types_.match(path, false)) return *chosen;
  if (!directory && types_.has_plain_rule()) return false;
  return verdict || options_.hidden || !base_name(path).starts_with('.');
}

Nanoseconds RgFiles::time_of(const Stat& stat) const {
  switch (options_.order) {
    case RgOptions::Order::Modified: return stat.modified;
    case RgOptions::Order::Accessed: return stat.accessed;
    default: return 0;
  }
}

void RgFiles::walk(std::string_view root, bool implied, Vector<FoundFile>& found) {
  const Result<String> base = process_.files.real_path(root);
  if (!base) return report(root, base.error());
  levels_.clear();
  for (size_t slash = 0; slash < base->size() - 1 && !options_.no_ignore_parent; slash = base->find('/', slash + 1)) {
    enter(std::string_view(*base).substr(0, std::max<size_t>(slash, 1)));
  }
  const size_t ancestors = levels_.size();
  for (TreeWalk tree(process_.files, root, options_.follow ? FollowLinks::Always : FollowLinks::Operands);
       tree.next();) {
    const std::string_view path = implied ? tree.relative_path() : tree.path();
    if (tree.visit() == Visit::Error) report(path, tree.error());
    if (tree.visit() != Visit::Enter && (tree.visit() != Visit::File || !tree.stat().is_regular())) continue;
    levels_.resize(ancestors + tree.depth());
    const String absolute = tree.depth() == 0 ? *base : join_path(*base, tree.relative_path());
    const bool admitted = tree.depth() == 0 || admits(path, absolute, tree.visit() == Visit::Enter);
    if (tree.visit() == Visit::Enter) {
      if (admitted && static_cast<int64_t>(tree.depth()) < options_.deepest) enter(absolute);
      else tree.skip();
    } else if (admitted && static_cast<int64_t>(tree.stat().size) <= options_.largest_file) {
      found.push_back({String(path), time_of(tree.stat())});
    }
  }
}

Vector<FoundFile> RgFiles::find(Operands operands) {
  Vector<FoundFile> found;
  if (operands.empty()) walk(".", true, found);
  for (const std::string_view path : operands) {
    const Result<Stat> stat = path == "-" ? Stat{} : process_.files.stat(path);
    const auto first = static_cast<ptrdiff_t>(found.size());
    if (!stat) report(path, stat.error());
    else if (stat->is_directory()) walk(path, false, found);
    else found.push_back({String(path), time_of(*stat), true});
    if (options_.reverse) std::reverse(found.begin() + first, found.end());
  }
  if (options_.reverse && operands.empty()) std::ranges::reverse(found);
  if (options_.order == RgOptions::Order::Path) return found;
  charge(static_cast<int64_t>(found.size() * std::bit_width(found.size())) * 2 * price::kItem);
  std::ranges::sort(found, [&](const FoundFile& a, const FoundFile& b) {
    return a.time == b.time ? a.path < b.path : (a.time < b.time) != options_.reverse;
  });
  return found;
}

}  // namespace fuelsh
