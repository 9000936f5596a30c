// `diff --cc`. Each line of the result has a bit for every parent that lacks it, and carries the lines that parents had
// just before it. One more row stands for the end of the file.
#include <algorithm>

#include "builtins/git/diff/printer.h"

namespace fuelsh::git {
namespace {

class CombinedDiff {
 public:
  CombinedDiff(View result, Line context) : lines_(split_lines(result)), rows_(lines_.size() + 1), context_(context) {}

  void add_parent(View text, LineRules rules) {
    const uint32_t bit = 1U << parents_++;
    const Lines lines = split_lines(text);
    rules.without_context = true;
    for (const Edit& edit : find_edits(lines, lines_, rules)) {
      for (Line line = edit.side[1].begin; line < edit.side[1].end; ++line) row(line).new_to |= bit;
      add_lost(
          row(edit.side[1].begin).lost,
          std::span(lines).subspan(static_cast<size_t>(edit.side[0].begin), static_cast<size_t>(edit.side[0].size())),
          bit);
    }
  }

  String hunks(bool dense) {
    for (Row& each : rows_) each.shown = each.new_to != 0 || !each.lost.empty();
    if (dense) hide_plain_choices();
    add_context();
    String text;
    Vector<Line> reached(parents_);
    const auto advance = [&](Range range) {
      charge(range.size() * static_cast<int64_t>(parents_) * price::kItem);
      for (size_t parent = 0; parent < parents_; ++parent) {
        for (Line line = range.begin; line < range.end; ++line) {
          reached[parent] +=
              std::ranges::count_if(row(line).lost, [&](const Lost& lost) { return (lost.from >> parent & 1) != 0; });
          reached[parent] += line + 1 < size() && (row(line).new_to >> parent & 1) == 0 ? 1 : 0;
        }
      }
    };
    for (Line done = 0, begin = 0; (begin = find(done, true)) < size();) {
      const Range hunk{begin, find(begin, false)};
      advance({done, begin});
      const Vector<Line> start = reached;  // NOLINT(performance-unnecessary-copy-initialization): `advance` changes it
      advance(hunk);
      Line hidden = 0;
      for (Line line = begin; context_ == 0 && line < std::min(hunk.end, size() - 1); ++line)
        hidden += row(line).new_to == 0 ? 1 : 0;
      text.append(parents_ + 1, '@');
      for (size_t parent = 0; parent < parents_; ++parent)
        append_format(text, " -{},{}", start[parent] + 1, reached[parent] - start[parent] - hidden);
      append_format(text, " +{},{} ", begin + 1, std::min(hunk.end, size() - 1) - begin - hidden);
      text.append(parents_ + 1, '@').append(heading({done, begin})) += '\n';
      append_rows(text, hunk);
      done = hunk.end;
    }
    return text;
  }

 private:
  struct Lost {
    View text;
    uint32_t from;
  };
  struct Row {
    uint32_t new_to = 0;
    Vector<Lost> lost;
    bool shown = false;
    bool only_context = false;
  };

  Line size() const { return std::ssize(rows_); }
  Row& row(Line line) { return rows_[static_cast<size_t>(line)]; }
  Line find(Line from, bool shown) {
    for (; from < size() && row(from).shown != shown; ++from) charge(price::kStep);
    return from;
  }
  // A last row that is there only for the lines lost before it is context already.
  Line true_end(Range hunk) { return !hunk.empty() && row(hunk.end - 1).new_to == 0 ? hunk.end - 1 : hunk.end; }

  // Lines that several parents lost are shown once: those of a longest common subsequence.
  static void add_lost(Vector<Lost>& lost, std::span<const View> lines, uint32_t bit) {
    const size_t width = lines.size() + 1;
    charge(static_cast<int64_t>(lost.size() + 1) * static_cast<int64_t>(width) * price::kItem);
    Vector<uint32_t> common((lost.size() + 1) * width);
    const auto same = [&](size_t i, size_t j) { return lost[i - 1].text == diff::without_newline(lines[j - 1]); };
    for (size_t i = 1; i <= lost.size(); ++i) {
      for (size_t j = 1; j < width; ++j)
        common[i * width + j] = same(i, j) ? common[(i - 1) * width + j - 1] + 1
                                           : std::max(common[i * width + j - 1], common[(i - 1) * width + j]);
    }
    Vector<Lost> merged;
    for (size_t i = lost.size(), j = lines.size(); i + j > 0;) {
      if (i > 0 && j > 0 && same(i, j)) merged.push_back({diff::without_newline(lines[--j]), lost[--i].from | bit});
      else if (i == 0 || (j > 0 && common[i * width + j - 1] >= common[(i - 1) * width + j]))
        merged.push_back({diff::without_newline(lines[--j]), bit});
      else merged.push_back(lost[--i]);
    }
    lost.assign(merged.rbegin(), merged.rend());
  }

  // A hunk in which there are only two versions, and the result is one of them, tells nothing.
  void hide_plain_choices() {
    for (Line begin = find(0, true); begin < size();) {
      Line end = find(begin, false);
      for (Line next = find(end, true); next < std::min(true_end({begin, end}) + context_, size());
           next = find(end, true))
        end = find(next, false);
      uint32_t any = 0;
      uint32_t all = UINT32_MAX;
      for (Line line = begin; line < end; ++line) {
        any |= row(line).new_to;
        all &= row(line).new_to != 0 ? row(line).new_to : all;
        for (const Lost& lost : row(line).lost) {
          any |= lost.from;
          all &= lost.from;
        }
      }
      for (Line line = begin; line < end && any == all && all != (1U << parents_) - 1; ++line) row(line).shown = false;
      begin = find(end, true);
    }
  }

  void add_context() {
    for (Line begin = find(0, true); begin < size();) {
      for (Line line = std::max<Line>(begin - context_, 0); line < begin; ++line) {
        charge(price::kStep);
        row(line).only_context |= !row(line).shown;
        row(line).shown = true;
      }
      for (bool joined = true; joined;) {
        const Line gap = find(begin, false);
        if (gap == size()) return;
        const Line end = true_end({begin, gap});
        begin = find(gap, true);
        joined = begin < end + context_;
        for (Line line = end; line < std::min({begin, end + context_, size()}); ++line) row(line).shown = true;
      }
    }
  }

  // git cuts it at 40 bytes, and then drops the last one.
  String heading(Range range) {
    for (Line line = range.end; line-- > range.begin;) {
      const std::optional<View> found = Headings().heading_in(lines_[static_cast<size_t>(line)]);
      if (!found) continue;
      const View text = trim_end(found->substr(0, 40));
      return text.size() > 1 ? concat(" ", text.substr(0, text.size() - 1)) : "";
    }
    return "";
  }

  void append_rows(String& text, Range hunk) {
    const auto append = [&](uint32_t bits, char mark, View line) {
      charge(price::kItem + current_meter->fuel_for(line.size(), price::kCopy));
      for (size_t parent = 0; parent < parents_; ++parent) text += (bits >> parent & 1) != 0 ? mark : ' ';
      text.append(diff::without_newline(line)) += '\n';
    };
    for (Line line = hunk.begin; line < hunk.end; ++line) {
      for (const Lost& lost : row(line).lost) {
        if (!row(line).only_context) append(lost.from, '-', lost.text);
      }
      if (line + 1 < size() && (context_ > 0 || row(line).new_to != 0))
        append(row(line).new_to, '+', lines_[static_cast<size_t>(line)]);
    }
  }

  Lines lines_;
  Vector<Row> rows_;
  Line context_;
  size_t parents_ = 0;
};

}  // namespace

String combined_patch(Repository& repo, const DiffSettings& settings, std::span<Side> parents, Side& result,
                      bool dense) {
  if (parents.size() > 30) refuse("a combined diff of more than 30 parents");
  const String result_id = repo.abbreviated(result.version.id, settings.digits);
  const Bytes contents = contents_of(repo, result);
  Vector<Bytes> texts;
  String ids;
  String modes;
  bool binary = looks_binary(contents);
  bool modes_differ = false;
  bool added = true;
  for (Side& parent : parents) {
    binary |= looks_binary(texts.emplace_back(contents_of(repo, parent)));
    modes_differ |= parent.version.mode != result.version.mode;
    added &= !parent.version;
    ids.append(ids.empty() ? "" : ",") += repo.abbreviated(parent.version.id, settings.digits);
    append_format(modes, "{}{:06o}", modes.empty() ? "" : ",", parent.version.mode);
  }
  String text =
      formatted("diff --{} {}\nindex {}..{}\n", dense ? "cc" : "combined", repo.quoted(result.path), ids, result_id);
  if (added) append_format(text, "new file mode {:06o}\n", result.version.mode);
  else if (!result.version) append_format(text, "deleted file mode {}\n", modes);
  else if (modes_differ) append_format(text, "mode {}..{:06o}\n", modes, result.version.mode);
  if (binary) return text + "Binary files differ\n";
  CombinedDiff diff(contents, settings.rules.context);
  for (const Bytes& parent : texts) diff.add_parent(parent, settings.rules);
  const String hunks = result.version ? diff.hunks(dense) : "";
  if (hunks.empty() && !modes_differ && !result.on_disk) return "";
  const auto name = [&](int side, bool absent) {
    return absent ? "/dev/null" : repo.quoted(concat(settings.prefixes[side], result.path));
  };
  return formatted("{}--- {}\n+++ {}\n{}", text, name(0, added), name(1, !result.version), hunks);
}

}  // namespace fuelsh::git
