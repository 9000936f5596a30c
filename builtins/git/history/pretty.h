// A commit as text: the named formats of --pretty, and those with % placeholders.
#pragma once

#include "builtins/git/base/options.h"
#include "builtins/git/store/repository.h"

namespace fuelsh::git {

inline constexpr View kPrettyOptions =
    "pretty? format= oneline abbrev-commit date= relative-date decorate? parents left-right mailmap|use-mailmap "
    "no-notes no-show-signature encoding=";

// A commit, and what else there is to say of it.
struct Shown {
  const Commit* commit;
  std::span<Commit* const> parents;
  bool left = false;
  const Commit* against = nullptr;  // the parent of `log -m`
  const LogEntry* entry = nullptr;  // when a ref's log is walked
  View ref;
  size_t back = 0;  // the N of ref@{N}
};

class Pretty {
 public:
  Pretty(Repository& repo, const Options& options, View usual_format);

  bool is_custom() const { return style_ == "format"; }
  bool is_oneline() const { return style_ == "oneline"; }
  bool is_empty() const { return is_custom() && format_.empty(); }
  // "commit ID (NAMES)", with the blank or newline after it. Custom formats have none.
  String heading(const Shown& shown, bool has_graph);
  String short_id(const Id& id) { return repo_.abbreviated(id, digits_); }
  String body(const Shown& shown);
  // "Tagger: NAME <EMAIL>\n" and, if the format has dates, a line for that.
  String person_lines(View role, const Person& person);

  bool terminates = false;  // each commit ends with a newline; otherwise one stands between commits
  bool abbreviates = false;

 private:
  void choose(View format, int depth = 0);
  String names_of(const Commit* commit);
  String selector(const Shown& shown, bool shortened);
  String message_lines(View message) const;
  String expand(const Shown& shown);
  std::optional<String> take_placeholder(const Shown& shown, View& format);
  std::optional<String> person_field(Person person, char letter);

  Repository& repo_;
  View style_;
  View format_;
  View date_style_;
  size_t digits_;
  View decoration_;  // "short", "full" or empty
  bool shows_parents_;
  bool shows_side_;
  bool maps_people_;
  bool dates_in_selectors_;
  std::optional<StringMap<Vector<String>>> names_;
};

}  // namespace fuelsh::git
