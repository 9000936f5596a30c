// Commits and tags: lines of "field value", a blank line, and a message.
#pragma once

#include "builtins/git/base/dates.h"
#include "builtins/git/store/objects.h"
#include "runtime/base/arena.h"

namespace fuelsh::git {

struct Person {
  View name;
  View email;
  When when;

  // "NAME <EMAIL> SECONDS ZONE"
  static Person parse(View text);
  String address() const { return formatted("{} <{}>", name, email); }
  String text() const { return concat(address(), " ", raw_date(when)); }
};

View field_of(View object, View name);
View message_of(View object);
// A signed tag has its signature at the end of its message.
View without_signature(View message);

// There is one for each id, so pointers may be compared. Only `id` and `number` are known until it is loaded.
struct Commit {
  Id id;
  uint32_t number = 0;  // counts up from 0, for a walk's own tables
  bool loaded = false;
  bool grafted = false;  // a shallow clone lacks its parents
  Id tree;
  std::span<Commit*> parents;
  int64_t date = 0;  // the committer's
  View text;

  Person author() const { return Person::parse(field_of(text, "author")); }
  Person committer() const { return Person::parse(field_of(text, "committer")); }
  View message() const { return message_of(text); }
  String subject() const { return subject_of(message()); }
};

class Commits {
 public:
  explicit Commits(Objects& objects) : objects_(objects) {}
  void mark_shallow(const Id& id) { mention(id)->grafted = true; }

  Commit* get(const Id& id) { return load(mention(id)); }
  Commit* load(Commit* commit);
  // Its tree; none for no commit.
  Id tree_of(const Id& id) { return id ? get(id)->tree : Id(); }

 private:
  Commit* mention(const Id& id);

  Objects& objects_;
  Arena arena_;
  StringMap<Commit*> by_id_;
};

// What a walk knows of each commit. A reference lasts until the next lookup.
template <class T>
class CommitTable {
 public:
  T& operator[](const Commit* commit) {
    if (commit->number >= values_.size()) {
      owe(static_cast<int64_t>(commit->number + 1 - values_.size()) * price::kStep);
      values_.resize(commit->number + 1);
    }
    return values_[commit->number];
  }

 private:
  Vector<T> values_;
};

// Follows tags, and a commit to its tree, until the type is reached; or with Type::None, only tags. No id if it fails.
Id peel(Objects& objects, Id id, Type wanted);

}  // namespace fuelsh::git
