#include <algorithm>

#include "builtins/files/block_size.h"
#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/support/calendar.h"
#include "builtins/support/glob_list.h"
#include "builtins/support/sizes.h"
#include "builtins/support/walk.h"

namespace fuelsh {
namespace {

using namespace files;

struct DuOptions {
  std::optional<BlockSize> unit;
  FollowLinks follow = FollowLinks::Never;
  Nanoseconds Stat::* time = nullptr;
  String time_format;
  GlobList excluded;
  OptionValue list;
  size_t max_depth = kNowhere;
  uint64_t least = 0;
  uint64_t most = UINT64_MAX;
  bool all = false;
  bool apparent = false;
  bool total = false;
  bool summarize = false;
  bool separate = false;
  bool inodes = false;
  bool count_links = false;
  bool zero = false;
};

bool exact_bytes(DuOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  options.unit = BlockSize{1};
  return options.apparent = true;
}

bool set_depth(DuOptions& options, Process& process, std::string_view text) {
  const int64_t depth = parse_integer(text).value_or(-1);
  if (depth < 0) usage_error(process, formatted("invalid maximum depth {}", curly(process, text)));
  options.max_depth = static_cast<size_t>(depth);
  return depth >= 0;
}

bool set_threshold(DuOptions& options, Process& process, std::string_view text) {
  const std::optional<uint64_t> size = parse_size(text.substr(text.starts_with('-') ? 1 : 0));
  if (size) (text.starts_with('-') ? options.most : options.least) = *size;
  else process.fail("invalid --threshold argument '{}'", text);
  return size.has_value();
}

bool set_du_time(DuOptions& options, Process& process, std::string_view word) {
  const std::optional<size_t> choice =
      choose(process, "--time", word.empty() ? "mtime" : word, {"mtime", "ctime", "status", "atime", "access", "use"});
  if (choice) options.time = *choice == 0 ? &Stat::modified : *choice < 3 ? &Stat::changed : &Stat::accessed;
  return choice.has_value();
}

bool set_time_style(DuOptions& options, Process& process, std::string_view style) {
  constexpr std::string_view kFormats[] = {"%Y-%m-%d %H:%M:%S.%N %z", "%Y-%m-%d %H:%M", "%Y-%m-%d"};
  const std::optional<size_t> choice =
      style.starts_with('+') ? 0 : choose(process, "time style", style, {"full-iso", "long-iso", "iso"});
  if (choice) options.time_format = style.starts_with('+') ? style.substr(1) : kFormats[*choice];
  return choice.has_value();
}

bool exclude(DuOptions& options, Process& /*process*/, std::string_view pattern) {
  options.excluded.add(pattern);
  return true;
}

bool exclude_from(DuOptions& options, Process& process, std::string_view path) {
  for_each_input(process, {&path, 1}, [&](Reader& input, std::string_view /*path*/) {
    for (std::string_view pattern; input.line(pattern);) exclude(options, process, pattern);
  });
  return process.status() == 0;
}

constexpr Option<DuOptions> kDuOptions[] = {
    {'s', "summarize", &DuOptions::summarize, "show only each operand's total"},
    {'h', "human-readable", set_unit<1, 1024>, "show sizes such as 1.5K"},
    {'0', "null", &DuOptions::zero, "end each line with NUL"},
    {'a', "all", &DuOptions::all, "show files as well as directories"},
    {0, "apparent-size", &DuOptions::apparent, "count bytes rather than whole blocks"},
    {'B', "block-size", parse_unit<DuOptions>, "SIZE", "show sizes in this unit"},
    {'b', "bytes", exact_bytes, "--apparent-size and -B1 together"},
    {'c', "total", &DuOptions::total, "end with the sum"},
    {'D', "dereference-args", set_to<&DuOptions::follow, FollowLinks::Operands>, "follow links that are operands"},
    {'d', "max-depth", set_depth, "DEPTH", "show nothing deeper than this"},
    {0, "exclude", exclude, "PATTERN", "leave out what matches"},
    {'X', "exclude-from", exclude_from, "FILE", "the same for each line of FILE"},
    {0, "files0-from", &DuOptions::list, "FILE", "read the operands from FILE, ended by NULs"},
    {'H', "", set_to<&DuOptions::follow, FollowLinks::Operands>, "the same as -D"},
    {0, "inodes", &DuOptions::inodes, "count files instead"},
    {'k', "", set_unit<1024>, "show KiB (the default)"},
    {'L', "dereference", set_to<&DuOptions::follow, FollowLinks::Always>, "follow every link"},
    {'l', "count-links", &DuOptions::count_links, "count a file once for each of its names"},
    {'m', "", set_unit<1 << 20>, "show MiB"},
    {'P', "no-dereference", set_to<&DuOptions::follow, FollowLinks::Never>, "follow no link (the default)"},
    {'S', "separate-dirs", &DuOptions::separate, "leave subdirectories out of a directory's size"},
    {0, "si", set_unit<1, 1000>, "as -h, in powers of 1000"},
    {'t', "threshold", set_threshold, "SIZE", "show only what is this large; or with a minus, this small"},
    {0, "time", set_du_time, "[WORD]", "show the newest mtime, atime or ctime within"},
    {0, "time-style", set_time_style, "STYLE", "full-iso, long-iso, iso or +FORMAT"},
    {'x', "one-file-system", kNoEffect},
};

struct Usage {
  uint64_t size = 0;
  Nanoseconds newest = INT64_MIN;

  void add(const Usage& other) {
    size += other.size;
    newest = std::max(newest, other.newest);
  }
};

class Survey {
 public:
  Survey(Process& process, const DuOptions& options, BlockSize unit)
      : process_(process), options_(options), unit_(std::move(unit)) {}

  void measure(std::string_view root) {
    bool passed_over = false;
    for (TreeWalk walk(process_.files, with_one_last_slash(root), options_.follow); walk.next();) {
      const bool follows =
          options_.follow == FollowLinks::Always || (options_.follow == FollowLinks::Operands && walk.depth() == 0);
      if (walk.visit() == Visit::Error) {
        // A link back to an ancestor leads to what is being counted already.
        if (walk.error() != Errno::LinkLoop || !process_.files.stat(walk.path()))
          cannot(process_, walk.is_unreadable() ? "read directory" : "access", walk.path(), walk.error());
      } else if (follows && walk.stat().is_symlink()) {
        if (!is_excluded(walk.path())) process_.fail("cannot access {}", quoted(walk.path()));
      } else if (walk.visit() == Visit::Leave) {
        if (!std::exchange(passed_over, false)) leave(walk);
      } else if (is_excluded(walk.path()) || was_counted(walk.stat())) {
        passed_over = walk.visit() == Visit::Enter;
        walk.skip();
      } else {
        count(walk);
      }
    }
  }

  void print_total() { print(total_, "total"); }

 private:
  struct Level {
    Usage own;
    Usage below;
  };

  bool is_excluded(std::string_view path) const {
    if (options_.excluded.empty()) return false;
    for (size_t start = 0; start < path.size(); start = std::min(path.find('/', start), path.size()) + 1) {
      if (options_.excluded.matches(path.substr(start))) return true;
    }
    return false;
  }

  bool was_counted(const Stat& stat) {
    if (options_.count_links) return false;
    if (stat.inode >= counted_.size()) counted_.resize(2 * stat.inode + 1);
    const bool before = counted_[stat.inode];
    counted_[stat.inode] = true;
    return before;
  }

  void count(const TreeWalk& walk) {
    const Stat& stat = walk.stat();
    const Usage usage{options_.inodes     ? 1
                      : options_.apparent ? stat.size
                                          : disk_usage(stat),
                      options_.time != nullptr ? stat.*options_.time : 0};
    total_.add(usage);
    if (stat.is_directory()) return levels_.push_back({usage});
    if (!levels_.empty()) levels_.back().own.add(usage);
    if (options_.all || walk.depth() == 0) show(usage, walk);
  }

  void leave(const TreeWalk& walk) {
    Level level = levels_.back();
    levels_.pop_back();
    level.below.add(level.own);
    if (!levels_.empty()) levels_.back().below.add(level.below);
    show(options_.separate ? level.own : level.below, walk);
  }

  void show(const Usage& usage, const TreeWalk& walk) {
    if (walk.depth() <= options_.max_depth && usage.size >= options_.least && usage.size <= options_.most)
      print(usage, walk.path());
  }

  void print(const Usage& usage, std::string_view path) {
    Writer& out = process_.out();
    charge(price::kPathStep);
    out.line(unit_.show(usage.size), '\t');
    if (options_.time != nullptr)
      out.line(format_time(process_, options_.time_format, Moment::at(std::max<int64_t>(usage.newest, INT64_MIN / 2))),
               '\t');
    out.line(path, options_.zero ? '\0' : '\n');
  }

  Process& process_;
  const DuOptions& options_;
  BlockSize unit_;
  Vector<Level> levels_;
  Vector<bool> counted_;  // by inode
  Usage total_;
};

Status run_du(Process& process, DuOptions& options, Operands paths) {
  if (options.summarize && options.all) return usage_error(process, "cannot both summarize and show all entries");
  if (options.summarize && options.max_depth != kNowhere && options.max_depth != 0)
    return usage_error(process, formatted("warning: summarizing conflicts with --max-depth={}", options.max_depth));
  if (options.list && !count_operands(process, paths, 0, 0)) return 1;
  if (options.summarize) options.max_depth = 0;
  if (options.inodes && options.apparent)
    process.warn("warning: options --apparent-size and -b are ineffective with --inodes");
  if (const std::optional<String> style =
          options.time != nullptr && options.time_format.empty() ? process.getenv("TIME_STYLE") : std::nullopt) {
    const std::string_view name = std::string_view(*style).substr(style->starts_with("posix-") ? 6 : 0);
    if (name != "locale" && !set_time_style(options, process, name.substr(0, name.find('\n')))) return 1;
  }
  if (options.time_format.empty()) options.time_format = "%Y-%m-%d %H:%M";
  const BlockSize unit = options.unit ? *options.unit : BlockSize::of_environment(process, "DU_BLOCK_SIZE");
  Survey survey(process, options, options.inodes ? BlockSize{1, unit.human_base} : unit);
  if (options.list) {
    for_each_input(process, {&*options.list, 1}, [&](Reader& input, std::string_view /*path*/) {
      for (std::string_view path; input.line(path, '\0');) survey.measure(path);
    });
  } else if (paths.empty()) {
    survey.measure(".");
  }
  for (const std::string_view path : paths) survey.measure(path);
  if (options.total) survey.print_total();
  return process.status();
}

}  // namespace

extern constexpr Utility kDu = utility<run_du, kDuOptions>("du", "[FILE]...", "show how much room files take");

}  // namespace fuelsh
