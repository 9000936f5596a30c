#include <algorithm>
#include <ranges>

#include "builtins/diff/paths.h"
#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

using diff::Index;
using diff::Range;

enum ThreeWayFile : uint8_t { kMine, kOlder, kYours, kAllThree };

struct Diff3Options {
  char script = 0;  // the letter of -A, -e, -E, -3, -x or -X
  Vector<std::string_view> labels;
  bool merge = false;
  bool saves = false;
  bool text = false;
  bool strip_returns = false;
  bool initial_tab = false;

  bool brackets() const { return contains("AE", script); }
};

template <char Letter>
bool choose_diff3_script(Diff3Options& options, Process& process, std::string_view /*argument*/) {
  const char before = std::exchange(options.script, Letter);
  return before == 0 || before == Letter || usage_error(process, "incompatible options") == 0;
}

constexpr Option<Diff3Options> kDiff3Options[] = {
    {'m', "merge", &Diff3Options::merge, "write the merged file, not a script for ed; by default as -A"},
    {'A', "show-all", choose_diff3_script<'A'>, "take all of YOURS' changes, and bracket conflicts with OLDER's lines"},
    {'e', "ed", choose_diff3_script<'e'>, "take all of YOURS' changes"},
    {'E', "show-overlap", choose_diff3_script<'E'>, "the same, and bracket conflicts"},
    {'3', "easy-only", choose_diff3_script<'3'>, "take only the changes that do not conflict"},
    {'x', "overlap-only", choose_diff3_script<'x'>, "take only those that do"},
    {'X', "", choose_diff3_script<'X'>, "the same"},
    {'i', "", &Diff3Options::saves, "end the script with w and q"},
    {'L', "label", &Diff3Options::labels, "TEXT", "call the next of the three files TEXT"},
    {'a', "text", &Diff3Options::text, "compare binary files by lines too"},
    {0, "strip-trailing-cr", &Diff3Options::strip_returns, "read CR LF as LF"},
    {'T', "initial-tab", &Diff3Options::initial_tab, "put a tab before each line's text"},
    {0, "diff-program", kLacking, "PROGRAM"},
};

// A stretch where the files are not all alike.
struct Disagreement {
  Range range[3];
  ThreeWayFile odd_one = kAllThree;
};

class ThreeWay {
 public:
  ThreeWay(Process& process, const Diff3Options& options, const Bytes (&texts)[3], Operands names)
      : options_(options),
        out_(process.out()),
        names_(names),
        lines_{diff::split_lines(texts[0]), diff::split_lines(texts[1]), diff::split_lines(texts[2])} {
    compare(options.script != 0 ? kOlder : kYours);
  }

  void write_report() {
    for (const Disagreement& block : blocks_) {
      charge(price::kUtility);
      out_.print("===={}\n", block.odd_one == kAllThree ? "" : Decimal(block.odd_one + 1).view());
      // Two files that agree come together, and share one copy of the lines.
      for (const int file : block.odd_one == kOlder ? std::array{0, 2, 1} : std::array{0, 1, 2}) {
        const Range range = block.range[file];
        out_.print("{}:{}\n", file + 1, ed_command(range));
        if (block.odd_one != kAllThree && file == (block.odd_one == kMine ? 1 : 0)) continue;
        for (const std::string_view line : lines_in(file, range)) {
          out_.write(options_.initial_tab ? "\t" : "  ");
          out_.write(line);
          if (!line.ends_with('\n')) out_.write("\n\\ No newline at end of file\n");
        }
      }
    }
  }

  // These two give whether there was a conflict.
  bool write_merged() {
    Index done = 0;
    bool conflicts = false;
    for (const Disagreement& block : blocks_) {
      if (!is_taken(block)) continue;
      copy(kMine, {std::exchange(done, block.range[kMine].end), block.range[kMine].begin});
      if (is_conflict(block)) {
        conflicts = true;
        const ThreeWayFile first = block.odd_one == kOlder ? kOlder : kMine;
        out_.print("<<<<<<< {}\n", names_[first]);
        copy(first, block.range[first]);
        write_other_sides(block);
      } else {
        copy(kYours, block.range[kYours]);
      }
    }
    copy(kMine, {done, std::ssize(lines_[kMine])});
    return conflicts;
  }

  bool write_script() {
    bool conflicts = false;
    for (const Disagreement& block : std::views::reverse(blocks_)) {
      if (!is_taken(block)) continue;
      const Range mine = block.range[kMine];
      if (is_conflict(block)) {
        conflicts = true;
        write_conflict_script(block);
      } else if (block.range[kYours].empty()) {
        out_.print("{}d\n", ed_lines(mine));
      } else {
        out_.line(ed_command(mine));
        copy(kYours, block.range[kYours]);
        end_input(mine.begin + 1, block.range[kYours].size());
      }
    }
    if (options_.saves) out_.write("w\nq\n");
    return conflicts;
  }

 private:
  std::span<const std::string_view> lines_in(int file, Range range) const {
    charge(range.size() * price::kItem);
    return {lines_[file].begin() + range.begin, lines_[file].begin() + range.end};
  }

  // Compares the other two files with `base`, and joins the changes that touch the same lines of it.
  void compare(ThreeWayFile base) {
    constexpr Index kHorizon = 100;
    const ThreeWayFile others[] = {kMine, base == kOlder ? kYours : kOlder};
    const Vector<diff::Change> changes[] = {
        find_changes(lines_[others[0]], lines_[base], diff::Rules{.horizon = kHorizon}),
        find_changes(lines_[others[1]], lines_[base], diff::Rules{.horizon = kHorizon})};
    std::span<const diff::Change> rest[] = {changes[0], changes[1]};
    const auto next_start = [&](int side) { return rest[side].empty() ? INT64_MAX : rest[side][0].side[1].begin; };
    for (Index lead[] = {0, 0}; !rest[0].empty() || !rest[1].empty();) {
      Disagreement& block = blocks_.emplace_back();
      Range& shared = block.range[base];
      shared.begin = shared.end = std::min(next_start(0), next_start(1));
      for (const int side : {0, 1}) block.range[others[side]].begin = shared.begin + lead[side];
      bool changed[] = {false, false};
      while (std::min(next_start(0), next_start(1)) <= shared.end) {
        charge(price::kAllocation);
        const int side = next_start(0) <= next_start(1) ? 0 : 1;
        const diff::Change& change = std::exchange(rest[side], rest[side].subspan(1))[0];
        shared.end = std::max(shared.end, change.side[1].end);
        lead[side] = change.side[0].end - change.side[1].end;
        changed[side] = true;
      }
      for (const int side : {0, 1}) block.range[others[side]].end = shared.end + lead[side];
      if (changed[0] != changed[1]) block.odd_one = others[changed[0] ? 0 : 1];
      else if (std::ranges::equal(lines_in(others[0], block.range[others[0]]),
                                  lines_in(others[1], block.range[others[1]])))
        block.odd_one = base;
    }
  }

  bool is_taken(const Disagreement& block) const {
    switch (block.odd_one) {
      case kMine: return false;
      case kOlder: return options_.script == 'A';
      case kYours: return !contains("xX", options_.script);
      default: return options_.script != '3';
    }
  }
  bool is_conflict(const Disagreement& block) const { return block.odd_one != kYours && options_.brackets(); }

  static String ed_lines(Range range) {
    return range.size() > 1 ? formatted("{},{}", range.begin + 1, range.end) : formatted("{}", range.end);
  }
  static String ed_command(Range range) { return ed_lines(range) + (range.empty() ? 'a' : 'c'); }

  // In a script, a line that starts with a dot gets a second one, which end_input takes off again.
  void copy(int file, Range range) {
    for (const std::string_view line : lines_in(file, range)) {
      if (!options_.merge && line.starts_with('.')) {
        out_.put('.');
        doubled_dots_ = true;
      }
      out_.write(line);
      if (!options_.merge && !line.ends_with('\n')) out_.put('\n');
    }
  }
  void end_input(Index first_line, Index count) {
    out_.write(".\n");
    if (std::exchange(doubled_dots_, false))
      out_.print("{}s/^\\.//\n", ed_lines({first_line - 1, first_line - 1 + count}));
  }

  void write_other_sides(const Disagreement& block) {
    if (block.odd_one == kAllThree && options_.script == 'A') {
      out_.print("||||||| {}\n", names_[kOlder]);
      copy(kOlder, block.range[kOlder]);
    }
    out_.write("=======\n");
    copy(kYours, block.range[kYours]);
    out_.print(">>>>>>> {}\n", names_[kYours]);
  }

  // MINE's lines stay, and the rest is put after and before them.
  void write_conflict_script(const Disagreement& block) {
    const auto& [mine, older, yours] = block.range;
    out_.print("{}a\n", mine.end);
    if (block.odd_one == kAllThree) write_other_sides(block);
    else out_.print(">>>>>>> {}\n", names_[kYours]);
    end_input(mine.end + 2, older.size() + yours.size() + 1);
    out_.print("{}a\n<<<<<<< {}\n", mine.begin, names_[block.odd_one == kAllThree ? kMine : kOlder]);
    if (block.odd_one == kOlder) {
      copy(kOlder, older);
      out_.write("=======\n");
    }
    end_input(mine.begin + 2, older.size());
  }

  const Diff3Options& options_;
  Writer& out_;
  Operands names_;
  diff::Lines lines_[3];
  Vector<Disagreement> blocks_;
  bool doubled_dots_ = false;
};

Status run_diff3(Process& process, Diff3Options& options, Operands paths) {
  if (options.merge && options.script == 0) options.script = 'A';
  if (options.labels.size() > 3) return usage_error(process, "too many file label options");
  if ((options.merge && options.saves) || (!options.labels.empty() && !options.brackets()))
    return usage_error(process, "incompatible options");
  if (paths.size() != 3)
    return usage_error(process, paths.size() < 3 ? "missing operand" : formatted("extra operand '{}'", paths[3]));
  if (std::ranges::count(paths, "-") > 1) return process.fail("'-' specified for more than one input file");
  Bytes texts[3];
  size_t count = 0;
  for_each_input(process, paths, [&](Reader& input, std::string_view /*path*/) {
    texts[count++] = options.strip_returns ? diff::without_returns(input.all()) : input.all();
  });
  if (process.status() != 0) return process.status();
  const bool alike = texts[0].view() == texts[1].view() && texts[1].view() == texts[2].view();
  for (size_t file = 0; file < 3; ++file) {
    if (!options.text && !alike && diff::looks_binary(texts[file]))
      return process.fail("{}: binary files differ; give -a to compare them", paths[file]);
    if (options.labels.size() <= file) options.labels.push_back(paths[file]);
  }
  ThreeWay files(process, options, texts, options.labels);
  if (options.script != 0) return (options.merge ? files.write_merged() : files.write_script()) ? diff::kDifferent : 0;
  files.write_report();
  return 0;
}

}  // namespace

extern constexpr Utility kDiff3 = utility<run_diff3, kDiff3Options>(
    "diff3", "MINE OLDER YOURS", "compare three files, or merge two versions of one", diff::kTraits);

}  // namespace fuelsh
