#include "builtins/git/history/ancestry.h"

#include <algorithm>
#include <bit>

namespace fuelsh::git {
namespace {

bool leaves_later(const CommitQueue::Waiting& a, const CommitQueue::Waiting& b) {
  return a.date != b.date ? a.date < b.date : a.turn > b.turn;
}

// Spreads each side's mark down the history until only what lies below a common ancestor is left. Some of those that it
// finds may descend from others, where dates mislead.
Vector<Commit*> common_ancestors(Repository& repo, Commit* one, std::span<Commit* const> others) {
  constexpr uint8_t kOne = 1;
  constexpr uint8_t kOther = 2;
  constexpr uint8_t kBelow = 4;
  CommitTable<uint8_t> marks;
  CommitQueue queue;
  const auto spread = [&](Commit* commit, uint8_t mark) {
    if ((marks[commit] & mark) == mark) return;
    marks[commit] |= mark;
    queue.push(repo.commits.load(commit));
  };
  const auto is_open = [&](const CommitQueue::Waiting& waiting) {
    charge(price::kStep);
    return (marks[waiting.commit] & kBelow) == 0;
  };
  spread(one, kOne);
  for (Commit* other : others) spread(other, kOther);
  Vector<Commit*> found;
  while (std::ranges::any_of(queue.waiting(), is_open)) {
    Commit* commit = queue.pop();
    uint8_t mark = marks[commit];
    if (mark == (kOne | kOther)) {
      charge(std::ssize(found) * price::kStep);
      if (std::ranges::find(found, commit) == found.end()) found.push_back(commit);
      mark |= kBelow;
    }
    for (Commit* parent : commit->parents) spread(parent, mark);
  }
  std::erase_if(found, [&](const Commit* commit) { return (marks[commit] & kBelow) != 0; });
  return found;
}

}  // namespace

void CommitQueue::push(Commit* commit, int64_t date) {
  charge((1 + static_cast<int64_t>(std::bit_width(heap_.size()))) * price::kItem);
  heap_.push_back({commit, date, turns_++});
  std::ranges::push_heap(heap_, leaves_later);
}

Commit* CommitQueue::pop() {
  std::ranges::pop_heap(heap_, leaves_later);
  Commit* commit = heap_.back().commit;
  heap_.pop_back();
  return commit;
}

Vector<Commit*> merge_bases(Repository& repo, Commit* one, std::span<Commit* const> others) {
  const Vector<Commit*> candidates = common_ancestors(repo, one, others);
  CommitQueue best;
  for (Commit* candidate : candidates) {
    const auto surpasses = [&](Commit* other) { return other != candidate && is_ancestor(repo, candidate, other); };
    if (std::ranges::none_of(candidates, surpasses)) best.push(candidate);
  }
  Vector<Commit*> bases;
  while (!best.empty()) bases.push_back(best.pop());
  return bases;
}

bool is_ancestor(Repository& repo, Commit* older, Commit* newer) {
  const Vector<Commit*> common = common_ancestors(repo, older, {&newer, 1});
  return std::ranges::find(common, older) != common.end();
}

}  // namespace fuelsh::git
