#include "builtins/git/store/attributes.h"

#include "builtins/git/store/disk.h"

namespace fuelsh::git {
namespace {

View take_word(View& line) {
  line = trim_space(line);
  const View word = line.substr(0, line.find_first_of(" \t"));
  charge(price::kItem + current_meter->fuel_for(word.size(), price::kHeavy));
  line.remove_prefix(word.size());
  return word;
}

constexpr std::pair<View, View PathAttributes::*> kAttributeNames[] = {
    {"text", &PathAttributes::text},     {"crlf", &PathAttributes::text},
    {"eol", &PathAttributes::eol},       {"diff", &PathAttributes::diff},
    {"merge", &PathAttributes::merge},   {"ident", &PathAttributes::ident},
    {"filter", &PathAttributes::filter}, {"working-tree-encoding", &PathAttributes::encoding},
};

}  // namespace

void Attributes::open(View users_file, View repositorys_file) {
  users_file_ = users_file;
  repositorys_file_ = repositorys_file;
  macros_["binary"] = "-diff -merge -text";
}

void Attributes::apply(View settings, PathAttributes& result, int depth) {
  for (View word = take_word(settings); !word.empty(); word = take_word(settings)) {
    View value = take_prefix(word, "-") ? PathAttributes::kUnset : take_prefix(word, "!") ? "" : PathAttributes::kSet;
    const View name = take_until(word, '=');
    if (!word.empty()) value = word;
    const View* macro = value == PathAttributes::kSet && depth < 8 ? macros_.find(name) : nullptr;
    if (macro != nullptr) apply(*macro, result, depth + 1);
    for (const auto& [known, member] : kAttributeNames) {
      if (known == name) result.*member = value;
    }
  }
}

void Attributes::apply_file(View file, View path, PathAttributes& result) {
  if (by_file_.find(file) == nullptr) {
    Vector<Rule> rules;
    const Result<Stat> stat = files_.lstat(file);
    if (stat && stat->is_regular()) {
      texts_.push_back(read_file(files_, file).value_or(Bytes()));
      for (View line : split(without_prefix(texts_.back(), "\xEF\xBB\xBF"), '\n')) {
        View pattern = take_word(line);
        if (take_prefix(pattern, "[attr]")) macros_[pattern] = line;
        else if (!pattern.empty() && !contains("#!", pattern[0])) rules.push_back({PathGlob(pattern), line});
      }
    }
    by_file_[file] = std::move(rules);
  }
  for (const Rule& rule : *by_file_.find(file)) {
    if (rule.glob.matches(path, false)) apply(rule.settings, result, 0);
  }
}

PathAttributes Attributes::of(View path) {
  PathAttributes result;
  if (repositorys_file_.empty()) return result;
  apply_file(users_file_, path, result);
  for (size_t start = 0, slash = 0; slash != kNowhere; slash = path.find('/', start), start = slash + 1)
    apply_file(concat(path.substr(0, start), ".gitattributes"), path.substr(start), result);
  apply_file(repositorys_file_, path, result);
  return result;
}

}  // namespace fuelsh::git
