#include "builtins/git/work/pathspec.h"

namespace fuelsh::git {
namespace {

// Takes ":/", ":!" or ":(top,glob)" off the front, and gives it in the long form.
String take_magic(View& word) {
  if (!take_prefix(word, ":")) return "";
  if (take_prefix(word, "(")) {
    if (!contains(word, ')')) die("Missing ')' at the end of pathspec magic in ':({}'", word);
    return String(take_until(word, ')'));
  }
  String magic;
  for (; !word.empty() && contains("/!^", word[0]); word.remove_prefix(1))
    magic += word[0] == '/' ? "top," : "exclude,";
  take_prefix(word, ":");
  return magic;
}

}  // namespace

String path_from_top(Repository& repo, View given) {
  const View top = repo.top == "/" ? View() : repo.top;
  const String whole =
      normalize_path(given.starts_with('/') ? String(given) : concat(top, "/", concat(repo.prefix, given)));
  if (whole != top && !is_under(whole, top)) die("{}: '{}' is outside repository at '{}'", given, given, repo.top);
  return String(without_prefix(View(whole).substr(top.size()), "/"));
}

Pathspec::Pathspec(Repository& repo, Operands words, Default otherwise) {
  bool includes = false;
  for (View word : words) {
    if (word.empty()) die("empty string is not a valid pathspec. please use . instead if you meant to match all paths");
    Item item{.given = word};
    bool from_top = false;
    bool literal = repo.literal_pathspecs;
    const String magic = literal ? "" : take_magic(word);
    for (const View name : split(magic, ',')) {
      if (name == "top") from_top = true;
      else if (name == "exclude") item.excludes = true;
      else if (name == "literal") literal = true;
      else if (name == "glob") item.slashes = Slashes::Separate;
      else if (name == "icase") item.ignores_case = true;
      else if (name.starts_with("attr")) refuse("the pathspec magic attr");
      else if (!name.empty()) die("Invalid pathspec magic '{}' in '{}'", name, item.given);
    }
    item.path = from_top ? String(word) : path_from_top(repo, word);
    if (!from_top && !item.path.empty() && (word.ends_with('/') || is_one_of(name_of(word), ". .."))) item.path += '/';
    const size_t own = !from_top && item.path.starts_with(repo.prefix) ? repo.prefix.size() : 0;
    item.literal = literal ? item.path.size() : own + literal_length(View(item.path).substr(own));
    if (item.ignores_case) item.path = lowered(item.path);
    includes |= !item.excludes;
    items.push_back(std::move(item));
  }
  if (!includes && (!items.empty() || (otherwise == Default::CurrentFolder && !repo.prefix.empty()))) {
    const String path = otherwise == Default::CurrentFolder ? repo.prefix : "";
    items.push_back({.given = ".", .path = path, .literal = path.size(), .matched = true});
  }
}

Pathspec Pathspec::of_path(View path) {
  Pathspec pathspec;
  pathspec.items.push_back({.path = String(path), .literal = path.size()});
  return pathspec;
}

bool Pathspec::Item::matches(View name, bool is_folder) const {
  charge(price::kItem + current_meter->fuel_for(std::min(path.size(), name.size()), price::kScan));
  const String lower = ignores_case ? lowered(name) : String();
  if (ignores_case) name = lower;
  View folder = path;
  const bool only_folder = take_suffix(folder, "/");
  if (is_under(name, folder) || (name == folder && (is_folder || !only_folder))) return true;
  return literal < path.size() && name.starts_with(folder.substr(0, literal)) &&
         glob_matches(View(path).substr(literal), name.substr(literal), slashes);
}

bool Pathspec::matches(View path, bool is_folder) const {
  bool included = items.empty();
  bool excluded = false;
  for (const Item& item : items) {
    if (!item.matches(path, is_folder)) continue;
    (item.excludes ? excluded : included) = true;
    item.matched = true;
  }
  return included && !excluded;
}

bool Pathspec::reaches_into(View folder) const {
  for (const Item& item : items) {
    charge(price::kItem + current_meter->fuel_for(folder.size(), price::kScan));
    if (item.excludes) continue;
    const View start = View(item.path).substr(0, item.literal);
    if (item.ignores_case || is_under(start, folder) || item.matches(folder, true)) return true;
    if (item.literal < item.path.size() && folder.starts_with(start)) return true;
  }
  return items.empty();
}

void require_all_matched(const Pathspec& pathspec, View advice) {
  String errors;
  for (const Pathspec::Item& item : pathspec.items) {
    if (!item.matched && !item.excludes)
      append_format(errors, "error: pathspec '{}' did not match any file(s) known to git\n", item.given);
  }
  if (!errors.empty()) leave(1, errors += advice);
}

}  // namespace fuelsh::git
