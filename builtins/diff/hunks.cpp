// The styles that show only what changed: normal, unified, context, ed and RCS.
#include <algorithm>

#include "builtins/diff/report.h"

namespace fuelsh::diff {
namespace {

// "3,5"; one number for one line, and for none the line before.
String first_and_last(Range range) {
  return range.size() > 1 ? formatted("{},{}", range.begin + 1, range.end) : String(Decimal(range.end).view());
}

String first_and_count(Range range) {
  if (range.size() == 1) return String(Decimal(range.end).view());
  return formatted("{},{}", range.begin + (range.empty() ? 0 : 1), range.size());
}

char letter_of(const Change& change) { return change.side[0].empty() ? 'a' : change.side[1].empty() ? 'd' : 'c'; }

class HunkWriter {
 public:
  HunkWriter(const Comparison& comparison, Writer& out) : files_(comparison), layout_(comparison.layout), out_(out) {}

  void write() {
    if (layout_.style == Style::Unified || layout_.style == Style::Context) return with_context();
    const size_t count = files_.changes.size();
    for (size_t i = 0; i < count; ++i) {
      const Change& change = files_.changes[layout_.style == Style::Ed ? count - 1 - i : i];
      charge(8 * price::kItem);
      if (change.ignored) continue;
      if (layout_.style == Style::Ed) ed(change);
      else if (layout_.style == Style::Rcs) rcs(change);
      else normal(change);
    }
  }

 private:
  using Hunk = std::span<const Change>;

  void start_color(std::string_view color) {
    if (layout_.color && !color.empty()) out_.print("\033[{}m", color);
  }
  void end_color(std::string_view color) {
    if (layout_.color && !color.empty()) out_.print("\033[{}m", layout_.colors.reset);
  }
  void paint(std::string_view color, std::string_view text, std::string_view after = "\n") {
    start_color(color);
    out_.write(text);
    end_color(color);
    out_.write(after);
  }

  void text(std::string_view line) {
    if (!layout_.expand_tabs) return out_.write(line);
    charge_bytes(line.size(), price::kHeavy);
    Index column = 0;
    for (const char c : line) {
      const Index count = c == '\t' ? files_.tab_size - column % files_.tab_size : 1;
      out_.fill(static_cast<size_t>(count), c == '\t' ? ' ' : c);
      if (c == '\t' || (c >= ' ' && c < 0x7F)) column += count;
    }
  }

  void lines(int side, Range range, char mark, bool colored = true) {
    const std::string_view color = colored ? layout_.colors.sides[side] : "";
    const bool unified = layout_.style == Style::Unified;
    for (Index at = range.begin; at < range.end; ++at) {
      charge(price::kItem);
      const std::string_view line = files_.line(side, at);
      const bool bare = layout_.bare_empty_lines && line == "\n";
      start_color(color);
      if (mark != ' ' || !(bare || (unified && layout_.initial_tab))) out_.put(mark);
      if (!bare && (layout_.initial_tab || !unified)) out_.put(layout_.initial_tab ? '\t' : ' ');
      text(without_newline(line));
      end_color(color);
      out_.write(line.ends_with('\n') ? "\n" : "\n\\ No newline at end of file\n");
    }
  }

  void normal(const Change& change) {
    paint(layout_.colors.position, first_and_last(change.side[0]) + letter_of(change) + first_and_last(change.side[1]));
    lines(0, change.side[0], '<');
    if (letter_of(change) == 'c') out_.write("---\n");
    lines(1, change.side[1], '>');
  }

  void ed(const Change& change) {
    out_.line(first_and_last(change.side[0]) + letter_of(change));
    bool inserting = !change.side[1].empty();
    for (Index at = change.side[1].begin; at < change.side[1].end; ++at) {
      const std::string_view line = without_newline(files_.line(1, at));
      if (!inserting) out_.write("a\n");
      inserting = line != ".";  // which would end the insertion
      text(inserting ? line : "..\n.\ns/.//");
      out_.put('\n');
    }
    if (inserting) out_.write(".\n");
  }

  void rcs(const Change& change) {
    const auto [removed, added] = change.side;
    if (!removed.empty()) out_.print("d{} {}\n", removed.begin + 1, removed.size());
    if (!added.empty()) out_.print("a{} {}\n", removed.end, added.size());
    for (Index at = added.begin; at < added.end; ++at) text(files_.line(1, at));
  }

  void with_context() {
    const bool unified = layout_.style == Style::Unified;
    paint(layout_.colors.header, (unified ? "--- " : "*** ") + files_.titles[0]);
    paint(layout_.colors.header, (unified ? "+++ " : "--- ") + files_.titles[1]);
    for (Hunk rest = files_.changes; !rest.empty();) {
      size_t count = 1;
      for (; count < rest.size(); ++count) {
        const Index gap = rest[count].side[0].begin - rest[count - 1].side[0].end;
        if (gap >= (rest[count].ignored ? layout_.context : 2 * layout_.context + 1)) break;
      }
      const Hunk hunk = rest.first(count);
      rest = rest.subspan(count);
      charge(16 * price::kItem);
      if (std::ranges::all_of(hunk, &Change::ignored)) continue;
      if (unified) unified_hunk(hunk);
      else context_hunk(hunk);
    }
  }

  Range extent(Hunk hunk, int side) const {
    return {std::max<Index>(hunk.front().side[side].begin - layout_.context, 0),
            std::min<Index>(hunk.back().side[side].end + layout_.context, std::ssize(files_.lines[side]))};
  }

  // The last line before `end` that looks like the start of a function, and a newline.
  String heading_before(Index end) {
    for (; !layout_.headings.empty() && searched_ < end; ++searched_) {
      const std::string_view line = without_newline(files_.line(0, searched_));
      if (std::ranges::any_of(layout_.headings, [&](const Ref<Regex>& regex) { return regex->matches(line); }))
        heading_ = trim_space(trim_space(line).substr(0, 40));
    }
    return heading_ ? formatted(" {}\n", *heading_) : "\n";
  }

  void unified_hunk(Hunk hunk) {
    const Range old_extent = extent(hunk, 0);
    paint(layout_.colors.position,
          formatted("@@ -{} +{} @@", first_and_count(old_extent), first_and_count(extent(hunk, 1))),
          heading_before(old_extent.begin));
    Index at = old_extent.begin;
    for (const Change& change : hunk) {
      lines(0, {at, change.side[0].begin}, ' ', false);
      lines(0, change.side[0], '-');
      lines(1, change.side[1], '+');
      at = change.side[0].end;
    }
    lines(0, {at, old_extent.end}, ' ', false);
  }

  void context_hunk(Hunk hunk) {
    out_.print("***************{}", heading_before(extent(hunk, 0).begin));
    for (const int side : {0, 1}) {
      const Range range = extent(hunk, side);
      const String numbers = first_and_last(range);
      paint(layout_.colors.position, side == 0 ? formatted("*** {} ****", numbers) : formatted("--- {} ----", numbers));
      if (std::ranges::all_of(hunk, [&](const Change& change) { return change.side[side].empty(); })) continue;
      Index at = range.begin;
      for (const Change& change : hunk) {
        lines(side, {at, change.side[side].begin}, ' ');
        lines(side, change.side[side], letter_of(change) == 'c' ? '!' : "-+"[side]);
        at = change.side[side].end;
      }
      lines(side, {at, range.end}, ' ');
    }
  }

  const Comparison& files_;
  const Layout& layout_;
  Writer& out_;
  Index searched_ = 0;
  std::optional<std::string_view> heading_;
};

}  // namespace

void write_hunks(const Comparison& comparison, Writer& out) { HunkWriter(comparison, out).write(); }

}  // namespace fuelsh::diff
