// Writing out the changes, in each of diff's styles.
#pragma once

#include <optional>
#include <span>

#include "builtins/diff/compare.h"
#include "runtime/process/process.h"
#include "runtime/regex/regex.h"

namespace fuelsh::diff {

enum class Style : uint8_t { Unset, Normal, Unified, Context, Ed, Rcs, Columns, Merged };

// Each is what stands between "\033[" and "m".
struct Colors {
  std::string_view sides[2] = {"31", "32"};
  std::string_view header = "1";
  std::string_view position = "36";
  std::string_view reset = "0";
};

struct Layout {
  using Template = std::optional<std::string_view>;

  Style style = Style::Unset;
  Index context = -1;
  Index width = 130;
  bool expand_tabs = false;
  bool initial_tab = false;
  bool bare_empty_lines = false;
  bool left_column = false;
  bool suppress_common = false;
  bool color = false;
  bool utf8 = false;
  Colors colors;
  Vector<Ref<Regex>> headings;  // for the lines that name a hunk's function
  // For Style::Merged.
  Template old_line, new_line, unchanged_line, any_line;
  Template old_group, new_group, unchanged_group, changed_group;
};

struct Comparison {
  const Layout& layout;
  Index tab_size;
  Lines lines[2];
  String titles[2];
  Vector<Change> changes;

  std::string_view line(int side, Index at) const { return lines[side][static_cast<size_t>(at)]; }
  // Calls `common` for each stretch of unchanged lines, and `changed` for each change.
  void walk(FunctionRef<void(const Change&)> common, FunctionRef<void(const Change&)> changed) const;
};

void write_hunks(const Comparison& comparison, Writer& out);
void write_columns(const Comparison& comparison, Writer& out);
void write_merged(const Comparison& comparison, Process& process);

}  // namespace fuelsh::diff
