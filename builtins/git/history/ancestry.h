// How commits are related.
#pragma once

#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// Gives the newest commit first, and of equal dates the one that came first. Commits must be loaded.
class CommitQueue {
 public:
  struct Waiting {
    Commit* commit;
    int64_t date;
    uint64_t turn;
  };

  bool empty() const { return heap_.empty(); }
  void push(Commit* commit) { push(commit, commit->date); }
  void push(Commit* commit, int64_t date);
  Commit* pop();
  // The next to leave comes first; the others are in no order.
  std::span<const Waiting> waiting() const { return heap_; }

 private:
  Vector<Waiting> heap_;
  uint64_t turns_ = 0;
};

// The common ancestors that no other common ancestor descends from, the newest first.
Vector<Commit*> merge_bases(Repository& repo, Commit* one, std::span<Commit* const> others);
inline Vector<Commit*> merge_bases(Repository& repo, Commit* one, Commit* other) {
  return merge_bases(repo, one, {&other, 1});
}
// A commit is its own ancestor.
bool is_ancestor(Repository& repo, Commit* older, Commit* newer);

}  // namespace fuelsh::git
