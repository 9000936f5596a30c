#include "builtins/git/work/ignore.h"

namespace fuelsh::git {
namespace {

const Ignore::Rule* last_match(const Vector<Ignore::Rule>& rules, View path, bool is_folder) {
  for (size_t at = rules.size(); at-- > 0;) {
    if (rules[at].glob.matches(path, is_folder)) return &rules[at];
  }
  return nullptr;
}

}  // namespace

Ignore::Ignore(Repository& repo, bool standard) : files_(repo.files), standard_(standard) {
  if (!standard) return;
  read(repo.users_file("ignore", "core.excludesfile"), general_);
  if (repo.found()) read(join_path(repo.common_folder, "info/exclude"), general_);
}

void Ignore::read(View file, Rules& rules) {
  const std::optional<Bytes> text = read_file(files_, file);
  if (!text) return;
  file = arena_.copy(file);
  charge_bytes(text->size(), price::kByteLoop);
  size_t number = 0;
  for (View line : split(without_prefix(arena_.copy(text->view()), "\xEF\xBB\xBF"), '\n')) {
    ++number;
    take_suffix(line, "\r");
    while (line.ends_with(' ') && !line.ends_with("\\ ")) line.remove_suffix(1);
    if (!line.empty() && !line.starts_with('#'))
      rules.push_back({PathGlob(without_prefix(line, "!")), line, file, number});
  }
}

const Ignore::Rules& Ignore::rules_in(View folder) {
  if (const Rules* known = by_folder_.find(folder)) return *known;
  Rules rules;
  const String file = join_path(folder, ".gitignore");
  if (files_.lstat(file)->is_regular()) read(file, rules);
  return by_folder_[folder] = std::move(rules);
}

const Ignore::Rule* Ignore::rule_for(View path, bool is_folder) {
  const Rule* rule = last_match(given_, path, is_folder);
  for (View folder = path; standard_ && rule == nullptr && !folder.empty();) {
    folder = folder_of(folder);
    rule = last_match(rules_in(folder), path.substr(folder.empty() ? 0 : folder.size() + 1), is_folder);
  }
  return rule != nullptr ? rule : last_match(general_, path, is_folder);
}

const Ignore::Rule* Ignore::rule_from_top(View path, bool is_folder) {
  for (size_t slash = path.find('/'); slash != kNowhere; slash = path.find('/', slash + 1)) {
    if (const Rule* rule = rule_for(path.substr(0, slash), true); ignores(rule)) return rule;
  }
  return rule_for(path, is_folder);
}

}  // namespace fuelsh::git
