// The three ways to mark changed lines. Patience and histogram pick lines that must stay, and work on the parts
// between.
#include <algorithm>
#include <bit>

#include "builtins/diff/myers.h"
#include "builtins/git/diff/edits.h"

namespace fuelsh::git {
namespace {

class LineSearch {
 public:
  LineSearch(MarkedLines& a, MarkedLines& b, size_t kinds) : a_(a), b_(b), kinds_(kinds) {}

  void run(Algorithm algorithm) {
    if (algorithm <= Algorithm::Minimal)
      return myers({{0, a_.size()}, {0, b_.size()}}, algorithm == Algorithm::Minimal);
    next_.resize(a_.numbers.size());
    for (parts_.push_back({{0, a_.size()}, {0, b_.size()}}); !parts_.empty();) {
      const Part part = parts_.back();
      parts_.pop_back();
      if (part.a.empty() || part.b.empty()) mark_all(part);
      else if (algorithm == Algorithm::Patience) patience(part);
      else histogram(part);
    }
  }

 private:
  struct Part {
    Range a;
    Range b;
  };
  // Of one number, within the part at hand.
  struct Kind {
    Line count[2] = {};
    Line first[2] = {};
  };
  enum class Company : uint8_t { None, Some, Crowd };

  void mark_all(Part part) {
    charge((1 + part.a.size() + part.b.size()) * price::kStep);
    for (Line line = part.a.begin; line < part.a.end; ++line) a_.mark(line);
    for (Line line = part.b.begin; line < part.b.end; ++line) b_.mark(line);
  }

  void count_kinds(Part part) {
    charge((part.a.size() + part.b.size()) * price::kItem);
    for (Line line = part.a.begin; line < part.a.end; ++line) kinds_[a_[line]] = {};
    for (Line line = part.b.begin; line < part.b.end; ++line) kinds_[b_[line]] = {};
    for (Line line = part.a.end; line-- > part.a.begin;) {
      Kind& kind = kinds_[a_[line]];
      if (!next_.empty()) next_[static_cast<size_t>(line)] = kind.count[0] > 0 ? kind.first[0] : part.a.end;
      ++kind.count[0];
      kind.first[0] = line;
    }
    for (Line line = part.b.end; line-- > part.b.begin;) {
      ++kinds_[b_[line]].count[1];
      kinds_[b_[line]].first[1] = line;
    }
  }

  // A common line, such as a blank one, in the midst of lines that have no match is not worth matching.
  static bool is_stranded(const Vector<Company>& company, Line at) {
    constexpr Line kReach = 100;
    Line unmatched = 0;
    Line crowded = 2;
    for (const Line direction : {-1, 1}) {
      const Line before = unmatched;
      for (Line line = at + direction; line >= 0 && line < std::ssize(company) && std::abs(line - at) <= kReach;
           line += direction) {
        owe(price::kStep);
        if (company[static_cast<size_t>(line)] == Company::Some) break;
        ++(company[static_cast<size_t>(line)] == Company::None ? unmatched : crowded);
      }
      if (unmatched == before) return false;
    }
    return crowded * 3 < unmatched;
  }

  // Marks the lines that need no search, and gives the numbers of the others.
  Vector<Line> worth_searching(MarkedLines& side, Range range, Line whole_size, int other, diff::Sequence& sequence) {
    const Line crowd = std::min<Line>(Line{1} << (std::bit_width(static_cast<uint64_t>(whole_size)) + 1) / 2, 1024);
    Vector<Company> company;
    for (Line line = range.begin; line < range.end; ++line) {
      const Line matches = kinds_[side[line]].count[other];
      company.push_back(matches == 0 ? Company::None : matches >= crowd ? Company::Crowd : Company::Some);
    }
    Vector<Line> kept;
    for (Line at = 0; at < range.size(); ++at) {
      charge(price::kItem);
      const Company own = company[static_cast<size_t>(at)];
      if (own == Company::None || (own == Company::Crowd && is_stranded(company, at))) {
        side.mark(range.begin + at);
      } else {
        kept.push_back(range.begin + at);
        sequence.items.push_back(side[range.begin + at]);
      }
    }
    return kept;
  }

  void myers(const Part whole, bool minimal) {
    count_kinds(whole);
    Part part = whole;
    for (; !part.a.empty() && !part.b.empty() && a_[part.a.begin] == b_[part.b.begin]; ++part.b.begin) ++part.a.begin;
    for (; !part.a.empty() && !part.b.empty() && a_[part.a.end - 1] == b_[part.b.end - 1]; --part.b.end) --part.a.end;
    diff::Sequence a;
    diff::Sequence b;
    const Vector<Line> a_lines = worth_searching(a_, part.a, whole.a.size(), 1, a);
    const Vector<Line> b_lines = worth_searching(b_, part.b, whole.b.size(), 0, b);
    diff::mark_edits(a, b, minimal, diff::Shortcuts::Git);
    for (size_t at = 0; at < a_lines.size(); ++at) a_.mark(a_lines[at], a.edited[at] != 0);
    for (size_t at = 0; at < b_lines.size(); ++at) b_.mark(b_lines[at], b.edited[at] != 0);
  }

  // Keeps the longest rising run of the lines that each side has just once.
  void patience(Part part) {
    struct Anchor {
      Line x;
      Line y;
      size_t previous;
    };
    count_kinds(part);
    Vector<Anchor> anchors;
    Vector<size_t> piles;
    bool any_common = false;
    for (Line x = part.a.begin; x < part.a.end; ++x) {
      const Kind& kind = kinds_[a_[x]];
      any_common |= kind.count[1] > 0;
      if (kind.count[0] != 1 || kind.count[1] != 1) continue;
      charge(4 * price::kItem);
      const auto pile = std::ranges::lower_bound(piles, kind.first[1], {}, [&](size_t at) { return anchors[at].y; });
      anchors.push_back({x, kind.first[1], pile == piles.begin() ? kNowhere : pile[-1]});
      if (pile == piles.end()) piles.push_back(anchors.size() - 1);
      else *pile = anchors.size() - 1;
    }
    if (!any_common) return mark_all(part);
    if (piles.empty()) return myers(part, false);
    bool anchored = false;
    for (size_t at = piles.back();; at = anchors[at].previous, anchored = true) {
      Part gap = part;
      if (at != kNowhere) gap = {{anchors[at].x + 1, part.a.end}, {anchors[at].y + 1, part.b.end}};
      for (; anchored && !gap.a.empty() && !gap.b.empty() && a_[gap.a.end - 1] == b_[gap.b.end - 1]; --gap.b.end)
        --gap.a.end;
      for (; !gap.a.empty() && !gap.b.empty() && a_[gap.a.begin] == b_[gap.b.begin]; ++gap.b.begin) ++gap.a.begin;
      parts_.push_back(gap);
      if (at == kNowhere) return;
      part.a.end = anchors[at].x;
      part.b.end = anchors[at].y;
    }
  }

  // Keeps the common run that has the rarest line, or else the longest.
  void histogram(Part part) {
    constexpr Line kTooCommon = 65;
    count_kinds(part);
    Part best{{0, 1}, {0, 1}};
    Line best_rarity = kTooCommon;
    bool any_common = false;
    for (Line y = part.b.begin, next_y = y; y < part.b.end; y = std::max(y + 1, next_y)) {
      const Kind& kind = kinds_[b_[y]];
      any_common |= kind.count[0] > 0;
      if (kind.count[0] == 0 || kind.count[0] > best_rarity) continue;
      for (Line x = kind.first[0]; x < part.a.end;) {
        Part run{{x, x + 1}, {y, y + 1}};
        Line rarity = kind.count[0];
        for (; run.a.begin > part.a.begin && run.b.begin > part.b.begin && a_[run.a.begin - 1] == b_[run.b.begin - 1];
             --run.b.begin)
          rarity = std::min(rarity, kinds_[a_[--run.a.begin]].count[0]);
        for (; run.a.end < part.a.end && run.b.end < part.b.end && a_[run.a.end] == b_[run.b.end]; ++run.b.end)
          rarity = std::min(rarity, kinds_[a_[run.a.end++]].count[0]);
        charge(price::kItem + run.a.size() * price::kStep);
        next_y = std::max(next_y, run.b.end);
        if (run.a.size() > best.a.size() || rarity < best_rarity) {
          best = run;
          best_rarity = rarity;
        }
        while (x < run.a.end) x = next_[static_cast<size_t>(x)];
      }
    }
    if (!any_common) return mark_all(part);
    if (best_rarity == kTooCommon) return myers(part, false);
    parts_.push_back({{best.a.end, part.a.end}, {best.b.end, part.b.end}});
    parts_.push_back({{part.a.begin, best.a.begin}, {part.b.begin, best.b.begin}});
  }

  MarkedLines& a_;
  MarkedLines& b_;
  Vector<Kind> kinds_;
  Vector<Line> next_;  // for each line of the first side, the next with its number
  Vector<Part> parts_;
};

}  // namespace

void mark_changed_lines(MarkedLines& a, MarkedLines& b, size_t kinds, Algorithm algorithm) {
  LineSearch(a, b, kinds).run(algorithm);
}

}  // namespace fuelsh::git
