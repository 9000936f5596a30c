// The rules of .gitignore files, info/exclude and the user's own file.
#pragma once

#include "builtins/git/store/repository.h"

namespace fuelsh::git {

class Ignore {
 public:
  struct Rule {
    PathGlob glob;
    View text;
    View file;
    size_t line;

    bool ignores() const { return !text.starts_with('!'); }
  };

  // Unless `standard`, it has only the rules that are added.
  explicit Ignore(Repository& repo, bool standard = true);
  // These come before all others. The text must outlive this object.
  void add(View pattern) { given_.push_back({PathGlob(without_prefix(pattern, "!")), pattern, "", 0}); }

  // The rule that decides for this path, whose folders are not ignored; or null.
  const Rule* rule_for(View path, bool is_folder);
  // The same for any path: nothing under an ignored folder can be brought back.
  const Rule* rule_from_top(View path, bool is_folder);
  static bool ignores(const Rule* rule) { return rule != nullptr && rule->ignores(); }

 private:
  using Rules = Vector<Rule>;

  void read(View file, Rules& rules);
  const Rules& rules_in(View folder);

  Files& files_;
  bool standard_;
  Arena arena_;
  Rules given_;
  Rules general_;
  StringMap<Rules> by_folder_;
};

}  // namespace fuelsh::git
