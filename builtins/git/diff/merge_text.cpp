#include "builtins/git/diff/merge_text.h"

#include <algorithm>

namespace fuelsh::git {
namespace {

class TextMerge {
 public:
  TextMerge(View base, View ours, View theirs, const TextMergeRules& rules)
      : lines_{split_lines(base), split_lines(ours), split_lines(theirs)}, rules_(rules) {}

  MergedText run() {
    find_regions();
    if (rules_.style == ConflictStyle::Merge) narrow_conflicts();
    MergedText merged;
    Line copied = 0;
    for (Region& region : regions_) {
      if (rules_.style == ConflictStyle::ZealousDiff3 && region.take == Favour::Neither) trim(region);
      const Favour take = region.take != Favour::Neither ? region.take : rules_.favour;
      append(merged.text, kOurs, {copied, region.of[kOurs].begin});
      copied = region.of[kOurs].end;
      merged.clean &= take != Favour::Neither;
      if (take == Favour::Neither) append_conflict(merged.text, region);
      if (take == Favour::Ours || take == Favour::Both)
        append(merged.text, kOurs, region.of[kOurs], take == Favour::Both ? line_end(region) : "");
      if (take == Favour::Theirs || take == Favour::Both) append(merged.text, kTheirs, region.of[kTheirs]);
    }
    append(merged.text, kOurs, {copied, std::ssize(lines_[kOurs])});
    return merged;
  }

 private:
  enum Text : uint8_t { kBase, kOurs, kTheirs };
  struct Region {
    Range of[3];
    Favour take;
  };

  std::span<const View> part(Text text, Range range) const {
    return std::span(lines_[text]).subspan(static_cast<size_t>(range.begin), static_cast<size_t>(range.size()));
  }
  Vector<Edit> edits(std::span<const View> a, std::span<const View> b) const {
    return find_edits(a, b, {.algorithm = rules_.algorithm, .follows_indents = false});
  }

  // Edits that overlap, or even touch, make one region.
  void find_regions() {
    const Vector<Edit> all[] = {edits(lines_[kBase], lines_[kOurs]), edits(lines_[kBase], lines_[kTheirs])};
    std::span<const Edit> rest[] = {all[0], all[1]};
    Line growth[2] = {};
    while (!rest[0].empty() || !rest[1].empty()) {
      const Line begin = std::min(rest[0].empty() ? INT64_MAX : rest[0][0].side[0].begin,
                                  rest[1].empty() ? INT64_MAX : rest[1][0].side[0].begin);
      Region region{{{begin, begin}, {begin + growth[0]}, {begin + growth[1]}}};
      Line& end = region.of[kBase].end;
      std::span<const Edit> taken[] = {rest[0].first(0), rest[1].first(0)};
      for (int side = 0, idle = 0; idle < 2; side = 1 - side, ++idle) {
        for (; !rest[side].empty() && rest[side][0].side[0].begin <= end; idle = 0) {
          charge(price::kItem);
          end = std::max(end, rest[side][0].side[0].end);
          growth[side] = rest[side][0].side[1].end - rest[side][0].side[0].end;
          taken[side] = {taken[side].data(), taken[side].size() + 1};
          rest[side] = rest[side].subspan(1);
        }
      }
      region.of[kOurs].end = end + growth[0];
      region.of[kTheirs].end = end + growth[1];
      region.take = taken[1].empty() ? Favour::Ours : taken[0].empty() ? Favour::Theirs : Favour::Neither;
      const bool same_edit = taken[0].size() == 1 && taken[1].size() == 1 &&
                             taken[0][0].side[0].begin == taken[1][0].side[0].begin &&
                             taken[0][0].side[0].end == taken[1][0].side[0].end &&
                             std::ranges::equal(part(kOurs, region.of[kOurs]), part(kTheirs, region.of[kTheirs]));
      if (!same_edit) regions_.push_back(region);
    }
  }

  // Only where the two sides differ from each other is there a conflict; but two with little between them read better
  // as one.
  void narrow_conflicts() {
    constexpr Line kShortestGap = 4;
    Vector<Region> narrowed;
    const auto add = [&](const Region& region) {
      Region* last = narrowed.empty() ? nullptr : &narrowed.back();
      if (last == nullptr || last->take != Favour::Neither || region.take != Favour::Neither ||
          region.of[kOurs].begin - last->of[kOurs].end >= kShortestGap)
        return narrowed.push_back(region);
      for (const Text text : {kOurs, kTheirs}) last->of[text].end = region.of[text].end;
    };
    for (Region region : regions_) {
      const Range ours = region.of[kOurs];
      const Range theirs = region.of[kTheirs];
      if (region.take != Favour::Neither || ours.empty() || theirs.empty()) {
        add(region);
        continue;
      }
      const Vector<Edit> differences = edits(part(kOurs, ours), part(kTheirs, theirs));
      if (differences.empty()) add({{{}, ours, theirs}, Favour::Ours});
      for (const Edit& edit : differences) {
        region.of[kOurs] = {ours.begin + edit.side[0].begin, ours.begin + edit.side[0].end};
        region.of[kTheirs] = {theirs.begin + edit.side[1].begin, theirs.begin + edit.side[1].end};
        add(region);
      }
    }
    regions_ = std::move(narrowed);
  }

  void trim(Region& region) const {
    Range& ours = region.of[kOurs];
    Range& theirs = region.of[kTheirs];
    for (; !ours.empty() && !theirs.empty() && part(kOurs, ours).front() == part(kTheirs, theirs).front(); ++ours.begin)
      ++theirs.begin;
    for (; !ours.empty() && !theirs.empty() && part(kOurs, ours).back() == part(kTheirs, theirs).back(); --ours.end)
      --theirs.end;
  }

  // CR LF if the base has it, and neither side speaks against it.
  View line_end(const Region& region) const {
    for (const Text text : {kOurs, kTheirs, kBase}) {
      const Lines& lines = lines_[text];
      size_t at = text == kBase ? 0 : static_cast<size_t>(std::max<Line>(region.of[text].begin - 1, 0));
      if (at < lines.size() && !lines[at].ends_with('\n')) --at;
      if (at < lines.size() ? !lines[at].ends_with("\r\n") : text == kBase) return "\n";
    }
    return "\r\n";
  }

  void append(String& out, Text text, Range range, View missing_end = {}) const {
    for (const View line : part(text, range)) {
      charge(price::kItem + current_meter->fuel_for(line.size(), price::kCopy));
      out.append(line).append(line.ends_with('\n') ? "" : missing_end);
    }
  }

  void append_conflict(String& out, const Region& region) const {
    const View end = line_end(region);
    const auto marker = [&](char c, View label) {
      out.append(rules_.marker_size, c) += concat(label.empty() ? "" : " ", label, end);
    };
    marker('<', rules_.our_label);
    append(out, kOurs, region.of[kOurs], end);
    if (rules_.style != ConflictStyle::Merge) {
      marker('|', rules_.base_label);
      append(out, kBase, region.of[kBase], end);
    }
    marker('=', "");
    append(out, kTheirs, region.of[kTheirs], end);
    marker('>', rules_.their_label);
  }

  Lines lines_[3];
  const TextMergeRules& rules_;
  Vector<Region> regions_;
};

}  // namespace

MergedText merge_text(View base, View ours, View theirs, const TextMergeRules& rules) {
  return TextMerge(base, ours, theirs, rules).run();
}

}  // namespace fuelsh::git
