// Globs as .gitignore has them, which rg also uses for -g and for file types.
#pragma once

#include <optional>

#include "runtime/regex/regex.h"

namespace fuelsh {

class IgnoreRules {
 public:
  // False if the glob is malformed.
  bool add(Kernel& kernel, std::string_view glob, bool ignore_case = false);
  // The lines of an ignore file. Malformed ones are passed over.
  void add_lines(Kernel& kernel, std::string_view text, bool ignore_case);

  bool empty() const { return rules_.empty(); }
  bool has_plain_rule() const { return has_plain_rule_; }
  // By the last rule that matches: true for a plain one, false for one with a `!`.
  std::optional<bool> match(std::string_view relative_path, bool directory) const;

 private:
  struct Rule {
    Ref<Regex> regex;
    bool negated;
    bool only_directories;
    bool only_name;  // it has no slash, so it applies at any depth
  };

  Vector<Rule> rules_;
  bool has_plain_rule_ = false;
};

}  // namespace fuelsh
