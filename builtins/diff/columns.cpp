// diff -y: the two files side by side.
#include <algorithm>

#include "builtins/diff/report.h"
#include "runtime/base/unicode.h"

namespace fuelsh::diff {
namespace {

class ColumnWriter {
 public:
  ColumnWriter(const Comparison& comparison, Writer& out)
      : files_(comparison), layout_(comparison.layout), out_(out), tab_(comparison.tab_size) {
    constexpr Index kGutter = 3;
    const Index step = layout_.expand_tabs ? 1 : tab_;
    const Index offset = (layout_.width + step + kGutter) / (2 * step) * step;
    half_ = std::max<Index>(0, std::min(offset - kGutter, layout_.width - offset));
    right_ = half_ > 0 ? offset : layout_.width;
  }

  void common(const Change& stretch) {
    if (layout_.suppress_common) return;
    if (!layout_.left_column) return rows(stretch, " ()");
    for (Index at = stretch.side[0].begin; at < stretch.side[0].end; ++at) row(files_.line(0, at), '(', {});
  }

  // `marks` are for a pair of lines, a left one alone and a right one alone.
  void rows(const Change& change, std::string_view marks) {
    const auto [left, right] = change.side;
    for (Index i = 0; i < std::max(left.size(), right.size()); ++i) {
      if (i >= right.size()) row(files_.line(0, left.begin + i), marks[1], {});
      else if (i >= left.size()) row({}, marks[2], files_.line(1, right.begin + i));
      else row(files_.line(0, left.begin + i), marks[0], files_.line(1, right.begin + i));
    }
  }

 private:
  Index pad(Index from, Index to) {
    for (Index stop = from + tab_ - from % tab_; !layout_.expand_tabs && stop <= to; stop += tab_) {
      charge(price::kStep);
      out_.put('\t');
      from = stop;
    }
    out_.fill(static_cast<size_t>(std::max<Index>(to - from, 0)), ' ');
    return to;
  }

  // Writes as much of the line as fits, and gives the columns used.
  Index cell(std::string_view line, Index indent) {
    Index wanted = 0;
    Index used = 0;
    for (line = without_newline(line); !line.empty();) {
      charge(2 * price::kStep);
      const Character character = decode_character(line, layout_.utf8);
      if (line[0] == '\t') {
        const Index stop = wanted + tab_ - wanted % tab_;
        if (wanted == used && layout_.expand_tabs) used = pad(used, std::min(stop, half_));
        else if (wanted == used && stop < half_) used = pad(used, stop);
        wanted = stop;
      } else if (line[0] == '\r') {
        out_.put('\r');
        pad(0, indent);
        wanted = used = 0;
      } else {
        const bool visible = character.valid() && character.code >= ' ' && character.code != 0x7F;
        wanted += visible ? display_width(character.code) : 0;
        if (wanted <= half_) {
          used = wanted;
          out_.write(line.substr(0, character.length));
        }
      }
      line.remove_prefix(character.length);
    }
    return used;
  }

  void row(std::string_view left, char mark, std::string_view right) {
    charge(2 * price::kItem);
    const bool colored = layout_.color && (mark == '<' || mark == '>');
    if (colored) out_.print("\033[{}m", layout_.colors.sides[mark == '<' ? 0 : 1]);
    Index column = cell(left, 0);
    if (mark == '|' && left.ends_with('\n') != right.ends_with('\n')) mark = left.ends_with('\n') ? '/' : '\\';
    if (mark != ' ') {
      column = pad(column, (half_ + right_ - 1) / 2) + 1;
      out_.put(mark);
    }
    if (!without_newline(right).empty()) cell(right, pad(column, right_));
    if (left.ends_with('\n') || right.ends_with('\n')) out_.put('\n');
    if (colored) out_.print("\033[{}m", layout_.colors.reset);
  }

  const Comparison& files_;
  const Layout& layout_;
  Writer& out_;
  Index tab_;
  Index half_;
  Index right_;
};

}  // namespace

void Comparison::walk(FunctionRef<void(const Change&)> common, FunctionRef<void(const Change&)> changed) const {
  Change stretch;
  const auto reach = [&](Index old_end, Index new_end) {
    stretch.side[0].end = old_end;
    stretch.side[1].end = new_end;
    if (!stretch.side[0].empty() || !stretch.side[1].empty()) common(stretch);
  };
  for (const Change& change : changes) {
    if (change.ignored) continue;
    reach(change.side[0].begin, change.side[1].begin);
    changed(change);
    for (const int side : {0, 1}) stretch.side[side].begin = change.side[side].end;
  }
  reach(std::ssize(lines[0]), std::ssize(lines[1]));
}

void write_columns(const Comparison& comparison, Writer& out) {
  ColumnWriter writer(comparison, out);
  comparison.walk([&](const Change& stretch) { writer.common(stretch); },
                  [&](const Change& change) { writer.rows(change, "|<>"); });
}

}  // namespace fuelsh::diff
