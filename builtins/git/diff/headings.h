// The line that says where a hunk is, such as the function around it. The attribute `diff` picks the language.
#pragma once

#include "builtins/git/store/repository.h"
#include "runtime/regex/regex.h"

namespace fuelsh::git {

class Headings {
 public:
  // With no driver, a heading is any line that starts with a letter, _ or $.
  Headings() = default;
  Headings(Repository& repo, View driver);

  std::optional<View> heading_in(View line) const;

 private:
  struct Rule {
    Ref<Regex> regex;
    bool excludes;
  };

  Vector<Rule> rules_;
};

}  // namespace fuelsh::git
