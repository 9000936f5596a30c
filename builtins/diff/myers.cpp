#include "builtins/diff/myers.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace fuelsh::diff {
namespace {

constexpr Index kGitPatience = 256;
constexpr Index kLongRun = 20;

struct Point {
  Index x;
  Index y;
};

struct Box {
  Point low;
  Point high;
  bool minimal;
};

// Where to cut a box in two, and whether each half is known to be cheap.
struct Cut {
  Point at;
  bool low_minimal = true;
  bool high_minimal = true;
};

// The furthest x that one direction of the search has reached on each diagonal x - y.
struct Frontier {
  Index* reach;
  Index low;
  Index high;

  Frontier(Index* storage, Point start) : reach(storage), low(start.x - start.y), high(low) { reach[low] = start.x; }

  void widen(const Box& box, Index unreached) {
    if (low > box.low.x - box.high.y) reach[--low - 1] = unreached;
    else ++low;
    if (high < box.high.x - box.low.y) reach[++high + 1] = unreached;
    else --high;
    charge(price::kItem + (high - low) / 2 * price::kStep);
  }
  bool covers(Index diagonal) const { return low <= diagonal && diagonal <= high; }
};

class Search {
 public:
  Search(Sequence& a, Sequence& b, Shortcuts shortcuts)
      : a_(a),
        b_(b),
        shortcuts_(shortcuts),
        diagonals_(a.items.size() + b.items.size() + 3),
        storage_(2 * diagonals_) {}

  void run(bool minimal) {
    Vector<Box> boxes{{{0, 0}, {std::ssize(a_.items), std::ssize(b_.items)}, minimal}};
    while (!boxes.empty()) {
      Box box = boxes.back();
      boxes.pop_back();
      charge(2 * price::kItem);
      box.low = slide_down(box.low, box.high);
      box.high = slide_up(box.high, box.low);
      if (box.low.x == box.high.x || box.low.y == box.high.y) {
        std::fill(a_.edited.begin() + box.low.x, a_.edited.begin() + box.high.x, 1);
        std::fill(b_.edited.begin() + box.low.y, b_.edited.begin() + box.high.y, 1);
        continue;
      }
      const Cut cut = find_cut(box);
      boxes.push_back({cut.at, box.high, cut.high_minimal});
      boxes.push_back({box.low, cut.at, cut.low_minimal});
    }
  }

 private:
  // Most diagonals do not slide at all.
  [[gnu::always_inline]] Point slide_down(Point at, Point limit) const {
    const Index start = at.x;
    while (at.x < limit.x && at.y < limit.y && a_items_[at.x] == b_items_[at.y]) at = {at.x + 1, at.y + 1};
    if (at.x != start) owe((at.x - start) * price::kStep);
    return at;
  }
  [[gnu::always_inline]] Point slide_up(Point at, Point limit) const {
    const Index start = at.x;
    while (at.x > limit.x && at.y > limit.y && a_items_[at.x - 1] == b_items_[at.y - 1]) at = {at.x - 1, at.y - 1};
    if (at.x != start) owe((start - at.x) * price::kStep);
    return at;
  }

  Cut find_cut(const Box& box) {
    Index* const origin = storage_.data() + b_.items.size() + 1;
    Frontier forward(origin, box.low);
    Frontier backward(origin + diagonals_, box.high);
    const bool meet_going_forward = ((forward.low - backward.low) & 1) != 0;
    const Index least_patience = shortcuts_ == Shortcuts::Git ? kGitPatience : 4096;
    const Index patience = std::max(least_patience, Index{1} << ((std::bit_width(diagonals_) + 1) / 2));
    // Copies, since a store to a diagonal could otherwise be a store to any of these.
    const Point low = box.low;
    const Point high = box.high;
    Index* const ahead = forward.reach;
    Index* const behind = backward.reach;
    const auto* const a_items = a_items_;
    const auto* const b_items = b_items_;
    for (Index cost = 1;; ++cost) {
      Index longest_slide = 0;
      forward.widen(box, -1);
      for (Index d = forward.high, last = forward.low; d >= last; d -= 2) {
        const Index x = std::max(ahead[d - 1] + 1, ahead[d + 1]);
        ahead[d] = x;
        if (x >= high.x || x - d >= high.y || a_items[x] != b_items[x - d]) continue;
        ahead[d] = slide_down({x, x - d}, high).x;
        longest_slide = std::max(longest_slide, ahead[d] - x);
      }
      if (const std::optional<Point> at = meet_going_forward ? meeting(forward, backward, ahead) : std::nullopt)
        return {*at};
      backward.widen(box, INT64_MAX);
      for (Index d = backward.high, last = backward.low; d >= last; d -= 2) {
        const Index x = std::min(behind[d - 1], behind[d + 1] - 1);
        behind[d] = x;
        if (x <= low.x || x - d <= low.y || a_items[x - 1] != b_items[x - d - 1]) continue;
        behind[d] = slide_up({x, x - d}, low).x;
        longest_slide = std::max(longest_slide, x - behind[d]);
      }
      if (const std::optional<Point> at = meet_going_forward ? std::nullopt : meeting(forward, backward, behind))
        return {*at};
      if (box.minimal) continue;
      if (shortcuts_ == Shortcuts::Git && cost > kGitPatience && longest_slide > kLongRun) {
        if (const std::optional<Point> at = past_long_run(forward, box.low, box.high, cost)) return {*at, true, false};
        if (const std::optional<Point> at = past_long_run(backward, box.high, box.low, cost)) return {*at, false, true};
      }
      if (cost >= patience) return best_effort(box, forward, backward);
    }
  }

  // The highest diagonal on which the two directions have passed each other, at the place that `reach` gives.
  static std::optional<Point> meeting(const Frontier& forward, const Frontier& backward, const Index* reach) {
    for (Index d = std::min(forward.high, backward.high), last = std::max(forward.low, backward.low); d >= last;
         d -= 2) {
      if (backward.reach[d] <= forward.reach[d]) return Point{reach[d], reach[d] - d};
    }
    return std::nullopt;
  }

  // Of the points that have come far for their cost and have just passed a long run of equal lines, the furthest.
  std::optional<Point> past_long_run(const Frontier& frontier, Point start, Point goal, Index cost) const {
    const Index direction = goal.x > start.x ? 1 : -1;
    std::optional<Point> best;
    Index best_gain = 4 * cost;
    for (Index d = frontier.high; d >= frontier.low; d -= 2) {
      const Point at{frontier.reach[d], frontier.reach[d] - d};
      const Point come{(at.x - start.x) * direction, (at.y - start.y) * direction};
      const Index gain = come.x + come.y - std::abs(d - (start.x - start.y));
      owe(price::kStep);
      if (gain <= best_gain || std::min(come.x, come.y) < kLongRun) continue;
      if ((goal.x - at.x) * direction <= 0 || (goal.y - at.y) * direction <= 0) continue;
      const Point back{at.x - kLongRun * direction, at.y - kLongRun * direction};
      if ((direction > 0 ? slide_up(at, back) : slide_down(at, back)).x != back.x) continue;
      best = at;
      best_gain = gain;
    }
    return best;
  }

  // Cuts where either direction has come furthest.
  static Cut best_effort(const Box& box, const Frontier& forward, const Frontier& backward) {
    const auto sum = [](Point point) { return point.x + point.y; };
    Point ahead{-1, 0};
    for (Index d = forward.high; d >= forward.low; d -= 2) {
      const Index x = std::min({forward.reach[d], box.high.x, box.high.y + d});
      if (2 * x - d > sum(ahead)) ahead = {x, x - d};
    }
    Point behind{INT64_MAX, 0};
    for (Index d = backward.high; d >= backward.low; d -= 2) {
      const Index x = std::max({backward.reach[d], box.low.x, box.low.y + d});
      if (2 * x - d < sum(behind)) behind = {x, x - d};
    }
    const bool forward_won = sum(box.high) - sum(behind) < sum(ahead) - sum(box.low);
    return {forward_won ? ahead : behind, forward_won, !forward_won};
  }

  Sequence& a_;
  Sequence& b_;
  const decltype(Sequence::items)::value_type* const a_items_ = a_.items.data();
  const decltype(Sequence::items)::value_type* const b_items_ = b_.items.data();
  Shortcuts shortcuts_;
  size_t diagonals_;
  Vector<Index> storage_;
};

}  // namespace

void mark_edits(Sequence& a, Sequence& b, bool minimal, Shortcuts shortcuts) {
  a.edited.assign(a.items.size(), 0);
  b.edited.assign(b.items.size(), 0);
  Search(a, b, shortcuts).run(minimal);
}

}  // namespace fuelsh::diff
