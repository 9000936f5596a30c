#include "builtins/diff/compare.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "builtins/diff/myers.h"
#include "runtime/base/arena.h"

namespace fuelsh::diff {
namespace {

// Gives lines that count as equal the same number.
class Classifier {
 public:
  Classifier(const Rules& rules, size_t line_count) : rules_(rules), slots_(std::bit_ceil(line_count * 3 / 2 + 2)) {
    keys_.reserve(line_count / 2);
  }

  uint32_t classify(std::string_view line) {
    const bool exact = rules_.spacing == Spacing::Exact && !rules_.ignore_case;
    const std::string_view key = exact ? line : canonical(line);
    charge(2 * price::kItem + current_meter->fuel_for(key.size(), price::kScan));
    // Most lines of the second file follow the same line as in the first, and need no lookup.
    if (++last_ < keys_.size() && keys_[last_] == key) return last_;
    const uint64_t hash = hash_bytes(key);
    const auto tag = static_cast<uint32_t>(hash >> 32);
    const size_t mask = slots_.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask, charge(price::kStep)) {
      Slot& slot = slots_[at];
      if (slot.number == 0) {
        keys_.push_back(exact ? key : arena_.copy(key));
        slot = {tag, static_cast<uint32_t>(keys_.size())};
      }
      if (slot.tag == tag && keys_[slot.number - 1] == key) return last_ = slot.number - 1;
    }
  }
  size_t size() const { return keys_.size(); }

 private:
  struct Slot {
    uint32_t tag;
    uint32_t number;  // from 1
  };

  std::string_view canonical(std::string_view line) {
    charge_bytes(line.size(), price::kHeavy);
    const Spacing spacing = rules_.spacing;
    while (spacing >= Spacing::Trailing && !line.empty() && is_space(line.back())) line.remove_suffix(1);
    scratch_.clear();
    for (const char c : line) {
      if (spacing >= Spacing::Amount && is_space(c)) {
        if (spacing == Spacing::Amount && !scratch_.ends_with(' ')) scratch_ += ' ';
      } else if (c == '\t' && (spacing == Spacing::Tabs || spacing == Spacing::TabsAndTrailing)) {
        const Index count = rules_.tab_size - std::ssize(scratch_) % rules_.tab_size;
        charge_bytes(static_cast<size_t>(count), price::kScan);
        scratch_.append(static_cast<size_t>(count), ' ');
      } else {
        scratch_ += rules_.ignore_case ? to_lower(c) : c;
      }
    }
    return scratch_;
  }

  const Rules& rules_;
  Vector<Slot> slots_;
  Vector<std::string_view> keys_;
  uint32_t last_ = 0;
  Arena arena_;
  String scratch_;
};

// A line that the other file lacks cannot match, so the search need not see it. One that the other file has very
// often, such as a blank, is left out too when it lies deep among those.
enum class Verdict : uint8_t { Searched, Unmatched, Common };

// About the square root of `number`, as a power of two.
size_t rough_root(size_t number) { return size_t{1} << ((std::bit_width(number | 1) - 1) / 2); }

// Common lines near an edge of a run stay, up to three unmatched lines in a row or one that is eight lines in.
void keep_common_near_edge(auto&& run) {
  size_t depth = 0;
  size_t streak = 0;
  for (Verdict& verdict : run) {
    if (depth++ >= 8 && verdict == Verdict::Unmatched) return;
    streak = verdict == Verdict::Unmatched ? streak + 1 : 0;
    if (streak == 3) return;
    if (verdict == Verdict::Common) verdict = Verdict::Searched;
  }
}

// `run` starts and ends with an unmatched line, and holds no searched one.
void settle_run(std::span<Verdict> run) {
  const bool crowded = static_cast<size_t>(std::ranges::count(run, Verdict::Common)) * 4 > run.size();
  const auto longest = static_cast<Index>(crowded ? 0 : rough_root(run.size() / 4));
  for (auto at = run.begin(); at != run.end();) {
    const auto start = std::find(at, run.end(), Verdict::Common);
    at = std::find(start, run.end(), Verdict::Unmatched);
    if (at - start > longest) std::fill(start, at, Verdict::Searched);
  }
  keep_common_near_edge(run);
  keep_common_near_edge(std::views::reverse(run));
}

Vector<Verdict> judge_lines(const Vector<uint32_t>& items, const Vector<uint32_t>& other, size_t kinds) {
  Vector<uint32_t> counts(kinds);
  for (const uint32_t item : other) ++counts[item];
  const size_t many = 5 * rough_root(items.size() / 64);
  Vector<Verdict> verdicts;
  verdicts.reserve(items.size());
  for (const uint32_t item : items)
    verdicts.push_back(counts[item] == 0     ? Verdict::Unmatched
                       : counts[item] > many ? Verdict::Common
                                             : Verdict::Searched);
  for (auto at = verdicts.begin(); at != verdicts.end();) {
    if (*at != Verdict::Unmatched) {
      *at++ = Verdict::Searched;
      continue;
    }
    auto end = std::find(at, verdicts.end(), Verdict::Searched);
    while (end[-1] == Verdict::Common) --end;
    settle_run({at, end});
    at = end;
  }
  return verdicts;
}

void search(Sequence (&files)[2], size_t kinds, bool minimal) {
  if (minimal) return mark_edits(files[0], files[1], true);
  Vector<Verdict> verdicts[2];
  Sequence kept[2];
  for (const int side : {0, 1}) {
    const Vector<uint32_t>& items = files[side].items;
    charge(std::ssize(items) * price::kItem);
    verdicts[side] = judge_lines(items, files[1 - side].items, kinds);
    kept[side].items.reserve(items.size());
    for (size_t i = 0; i < items.size(); ++i) {
      if (verdicts[side][i] == Verdict::Searched) kept[side].items.push_back(items[i]);
    }
  }
  mark_edits(kept[0], kept[1], false);
  for (const int side : {0, 1}) {
    size_t next = 0;
    for (const Verdict verdict : verdicts[side])
      files[side].edited.push_back(verdict == Verdict::Searched ? kept[side].edited[next++] : 1);
  }
}

bool is_edited(const Sequence& file, Index at) {
  return static_cast<size_t>(at) < file.edited.size() && file.edited[static_cast<size_t>(at)] != 0;
}

// A run of edited lines can move when the line it uncovers equals the one it covers. Each is moved so as to join its
// neighbours, and then as far down as it goes, unless it can face a run of the other file.
class RunSlider {
 public:
  RunSlider(Sequence& file, const Sequence& other) : file_(file), other_(other), size_(std::ssize(file.items)) {}

  void slide_all() {
    for (; end_ < size_; ++end_, ++facing_) {
      skip_facing_run();
      if (!is_edited(file_, end_)) continue;
      begin_ = end_;
      join_below();
      settle();
    }
  }

 private:
  uint32_t item(Index at) const { return file_.items[static_cast<size_t>(at)]; }
  void mark(Index at, uint8_t edited) {
    charge(price::kStep);
    file_.edited[static_cast<size_t>(at)] = edited;
  }
  void skip_facing_run() {
    for (; is_edited(other_, facing_); ++facing_) owe(price::kStep);
  }
  void join_below() {
    while (is_edited(file_, end_)) ++end_;
  }
  void move_up() {
    mark(--begin_, 1);
    mark(--end_, 0);
    while (is_edited(other_, --facing_)) owe(price::kStep);
  }

  void settle() {
    Index aligned = size_;
    for (Index length = 0; length != end_ - begin_;) {
      length = end_ - begin_;
      while (begin_ > 0 && item(begin_ - 1) == item(end_ - 1)) {
        move_up();
        while (is_edited(file_, begin_ - 1)) --begin_;
      }
      aligned = is_edited(other_, facing_ - 1) ? end_ : size_;
      while (end_ < size_ && item(begin_) == item(end_)) {
        mark(begin_++, 0);
        mark(end_++, 1);
        join_below();
        if (is_edited(other_, ++facing_)) aligned = end_;
        skip_facing_run();
      }
    }
    while (aligned < end_) move_up();
  }

  Sequence& file_;
  const Sequence& other_;
  Index size_;
  Index begin_ = 0;
  Index end_ = 0;
  Index facing_ = 0;  // the line of the other file that pairs with end_
};

}  // namespace

Vector<Change> find_changes(const Lines& old_lines, const Lines& new_lines, const Rules& rules) {
  const Index same_head = std::ranges::mismatch(old_lines, new_lines).in1 - old_lines.begin();
  const Index head = std::max<Index>(same_head - rules.horizon, 0);
  const Index same_tail =
      std::mismatch(old_lines.rbegin(), old_lines.rend() - head, new_lines.rbegin(), new_lines.rend() - head).first -
      old_lines.rbegin();
  const Index tail = std::max<Index>(same_tail - rules.horizon, 0);

  Sequence files[2];
  size_t kinds = 0;
  {
    Classifier classifier(rules, old_lines.size() + new_lines.size() - 2 * static_cast<size_t>(head + tail));
    for (const int side : {0, 1}) {
      const Lines& lines = side == 0 ? old_lines : new_lines;
      files[side].items.reserve(lines.size() - static_cast<size_t>(head + tail));
      for (const std::string_view line : std::span(lines.begin() + head, lines.end() - tail))
        files[side].items.push_back(classifier.classify(line));
    }
    kinds = classifier.size();
  }
  search(files, kinds, rules.minimal);
  RunSlider(files[0], files[1]).slide_all();
  RunSlider(files[1], files[0]).slide_all();

  Vector<Change> changes;
  for (Index at[2] = {0, 0}; at[0] < std::ssize(files[0].items) || at[1] < std::ssize(files[1].items);
       ++at[0], ++at[1]) {
    Change change;
    for (const int side : {0, 1}) {
      change.side[side].begin = head + at[side];
      while (is_edited(files[side], at[side])) ++at[side];
      change.side[side].end = head + at[side];
    }
    if (!change.side[0].empty() || !change.side[1].empty()) changes.push_back(change);
  }
  return changes;
}

}  // namespace fuelsh::diff
