#include <algorithm>

#include "builtins/files/canonical.h"
#include "builtins/files/dialogue.h"
#include "builtins/files/ls/listing.h"
#include "builtins/support/glob_list.h"
#include "builtins/support/version_order.h"
#include "runtime/base/sort.h"

namespace fuelsh {
namespace {

using namespace files;

using namespace ls;

template <bool Options::* Flag>
bool long_and(Options& options, Process& /*process*/, std::string_view /*argument*/) {
  options.layout = Layout::Long;
  return options.*Flag = true;
}

bool one_per_line(Options& options, Process& /*process*/, std::string_view /*argument*/) {
  if (options.layout != Layout::Long) options.layout = Layout::Lines;
  return true;
}

bool unsorted_all(Options& options, Process& process, std::string_view argument) {
  options.hidden = Hidden::All;
  options.order = Order::None;
  options.colored = options.blocks = false;
  if (options.layout == Layout::Long) options.layout = Layout::Lines;
  return one_per_line(options, process, argument);
}

bool full_time(Options& options, Process& /*process*/, std::string_view /*argument*/) {
  options.layout = Layout::Long;
  options.time_style = "full-iso";
  return true;
}

bool end_with_nul(Options& options, Process& process, std::string_view argument) {
  options.line_end = '\0';
  options.quoting = QuotingStyle::Literal;
  options.hide_controls = options.colored = false;
  return one_per_line(options, process, argument);
}

// Output is never a terminal, so "auto" means no.
std::optional<bool> wanted(Process& process, std::string_view option, std::string_view when) {
  if (when.data() == nullptr) return true;
  const std::optional<size_t> choice =
      choose(process, option, when, {"always", "yes", "force", "never", "no", "none", "auto", "tty", "if-tty"});
  return choice ? std::optional(*choice < 3) : std::nullopt;
}

bool set_color(Options& options, Process& process, std::string_view when) {
  const std::optional<bool> on = wanted(process, "--color", when);
  options.colored = on == true;
  return on.has_value();
}

bool set_classify(Options& options, Process& process, std::string_view when) {
  const std::optional<bool> on = wanted(process, "--classify", when);
  if (on == true) options.marks = Marks::Classify;
  return on.has_value();
}

bool set_format(Options& options, Process& process, std::string_view word) {
  if (word == "verbose") word = "long";
  if (word == "horizontal") word = "across";
  return choose_into(options.layout, process, "--format", word,
                     {"single-column", "long", "vertical", "across", "commas"});
}

bool set_marks(Options& options, Process& process, std::string_view word) {
  return choose_into(options.marks, process, "--indicator-style", word, {"none", "slash", "file-type", "classify"});
}

bool set_quoting(Options& options, Process& process, std::string_view word) {
  options.quoting = choose_quoting_style(process, word);
  return options.quoting.has_value();
}

bool set_order(Options& options, Process& process, std::string_view word) {
  return choose_into(options.order.emplace(), process, "--sort", word,
                     {"none", "time", "size", "extension", "version", "width"});
}

bool set_time(Options& options, Process& process, std::string_view word) {
  const std::optional<size_t> choice =
      choose(process, "--time", word, {"atime", "access", "use", "ctime", "status", "birth", "creation"});
  if (choice > 4U) return process.lack("--time=birth") == 0;
  if (choice) options.time = *choice < 3 ? &Stat::accessed : &Stat::changed;
  return choice.has_value();
}

template <auto Member>
bool set_columns(Options& options, Process& process, std::string_view text) {
  options.*Member = parse_columns(text);
  if (!(options.*Member)) process.fail("invalid number of columns: {}", curly(process, text));
  return process.status() == 0;
}

constexpr Option<Options> kLsOptions[] = {
    {'l', "", set_to<&Options::layout, Layout::Long>, "show mode, links, owner, group, size and time"},
    {'1', "", one_per_line, "one name a line (the default)"},
    {'a', "all", set_to<&Options::hidden, Hidden::All>, "show names that start with a dot"},
    {'A', "almost-all", set_to<&Options::hidden, Hidden::AlmostAll>, "the same, but not . and .."},
    {0, "author", &Options::author, "with -l, show the author too"},
    {'b', "escape", set_to<&Options::quoting, QuotingStyle::Escape>, "spell odd characters with backslashes"},
    {0, "block-size", parse_unit<Options>, "SIZE", "show sizes in this unit"},
    {'B', "ignore-backups", &Options::ignore_backups, "leave out names that end with ~"},
    {'c', "", set_to<&Options::time, &Stat::changed>, "use the time of the last change of status"},
    {'C', "", set_to<&Options::layout, Layout::Down>, "fill columns downward"},
    {0, "color", set_color, "[WHEN]", "colour names by type"},
    {'d', "directory", &Options::as_files, "show directories themselves"},
    {'D', "dired", kLacking},
    {'f', "", unsorted_all, "-a and -U together"},
    {'F', "", set_to<&Options::marks, Marks::Classify>, "mark types with / * @ and |"},
    {0, "classify", set_classify, "[WHEN]", "the same as -F"},
    {0, "file-type", set_to<&Options::marks, Marks::FileType>, "the same, without *"},
    {0, "format", set_format, "WORD", "single-column, long, vertical, across or commas"},
    {0, "full-time", full_time, "-l with exact times"},
    {'g', "", long_and<&Options::no_owner>, "-l without the owner"},
    {0, "group-directories-first", &Options::directories_first, "put directories before files"},
    {'G', "no-group", &Options::no_group, "with -l, leave out the group"},
    {'h', "human-readable", set_unit<1, 1024>, "show sizes such as 1.5K"},
    {0, "si", set_unit<1, 1000>, "the same, in powers of 1000"},
    {'H', "dereference-command-line", set_to<&Options::follow, FollowLinks::Operands>,
     "follow links that are operands"},
    {0, "dereference-command-line-symlink-to-dir", &Options::operand_directories,
     "follow operands that are links to directories"},
    {0, "hide", &Options::concealed, "PATTERN", "leave out matching names, unless -a or -A"},
    {0, "hyperlink", kLacking, "[WHEN]"},
    {0, "indicator-style", set_marks, "WORD", "none, slash, file-type or classify"},
    {'i', "inode", &Options::inodes, "show inode numbers"},
    {'I', "ignore", &Options::ignored, "PATTERN", "leave out matching names"},
    {'k', "kibibytes", &Options::kibibytes, "count blocks in KiB, whatever BLOCK_SIZE says"},
    {'L', "dereference", set_to<&Options::follow, FollowLinks::Always>, "follow every link"},
    {'m', "", set_to<&Options::layout, Layout::Commas>, "separate names with commas"},
    {'n', "numeric-uid-gid", long_and<&Options::numeric_ids>, "-l with owner and group as numbers"},
    {'N', "literal", set_to<&Options::quoting, QuotingStyle::Literal>, "show names as they are (the default)"},
    {'o', "", long_and<&Options::no_group>, "-l without the group"},
    {'p', "", set_to<&Options::marks, Marks::Slash>, "mark directories with /"},
    {'q', "hide-control-chars", &Options::hide_controls, "show odd characters as ?"},
    {0, "show-control-chars", set_to<&Options::hide_controls, false>, "undo -q"},
    {'Q', "quote-name", set_to<&Options::quoting, QuotingStyle::C>, "put names in double quotes"},
    {0, "quoting-style", set_quoting, "WORD",
     "literal, shell[-escape][-always], c, c-maybe, escape, locale or clocale"},
    {'r', "reverse", &Options::reverse, "reverse the order"},
    {'R', "recursive", &Options::recursive, "list subdirectories too"},
    {'s', "size", &Options::blocks, "show the blocks that each file takes"},
    {'S', "", set_to<&Options::order, Order::Size>, "largest first"},
    {0, "sort", set_order, "WORD", "none, time, size, extension, version or width"},
    {0, "time", set_time, "WORD", "atime for -u, ctime for -c"},
    {0, "time-style", &Options::time_style, "STYLE", "full-iso, long-iso, iso, locale or +FORMAT"},
    {'t', "", set_to<&Options::order, Order::Time>, "newest first"},
    {'T', "tabsize", set_columns<&Options::tab_size>, "COLUMNS", "pad with tabs of this width"},
    {'u', "", set_to<&Options::time, &Stat::accessed>, "use the time of access"},
    {'U', "", set_to<&Options::order, Order::None>, "do not sort"},
    {'v', "", set_to<&Options::order, Order::Version>, "sort numbers within names by value"},
    {'w', "width", set_columns<&Options::width>, "COLUMNS", "the width of a line; 0 for no limit"},
    {'x', "", set_to<&Options::layout, Layout::Across>, "fill columns across"},
    {'X', "", set_to<&Options::order, Order::Extension>, "sort by extension"},
    {'Z', "context", &Options::context, "show the security context, which is always ?"},
    {0, "zero", end_with_nul, "end each line with NUL"},
};

class Lister {
 public:
  Lister(Process& process, const Options& options) : process_(process), options_(options), listing_(process, options) {
    const bool by_time = options.time != &Stat::modified && options.layout != Layout::Long;
    order_ = options.order.value_or(by_time ? Order::Time : Order::Name);
    for (const std::string_view pattern : options.ignored) ignore(pattern);
    if (options.ignore_backups) {
      ignore("*~");
      ignore(".*~");
    }
    if (options.hidden != Hidden::None) return;
    for (const std::string_view pattern : options.concealed) ignore(pattern);
  }

  Status run(Operands paths) {
    if (!listing_.prepare()) return process_.status();
    Vector<Entry> plain;
    Vector<Entry> directories;
    for (const std::string_view path : paths) {
      const Result<Stat> stat = stat_operand(path);
      if (!stat) cannot(process_, "access", path, stat.error());
      else (stat->is_directory() && !options_.as_files ? directories : plain).push_back(entry_of(path, path, *stat));
    }
    sort(plain);
    sort(directories);
    listing_.print("", plain, directories);
    printed_ = !plain.empty();
    queue("", directories);
    operands_pending_ = pending_.size();
    while (!pending_.empty()) {
      const String path = std::move(pending_.back());
      pending_.pop_back();
      list_directory(path, paths.size() > 1 || options_.recursive);
    }
    listing_.finish();
    return std::max(process_.status(), minor_trouble_ ? 1 : 0);
  }

 private:
  void ignore(std::string_view pattern) {
    (pattern.starts_with('.') ? ignored_dotted_ : ignored_).add(pattern, {.utf8 = process_.utf8()});
  }

  bool shows(std::string_view name) const {
    if (name[0] == '.' && options_.hidden == Hidden::None) return false;
    // As in the shell, only a dot matches a leading dot.
    return !(name[0] == '.' ? ignored_dotted_ : ignored_).matches(name);
  }

  Result<Stat> stat_operand(std::string_view path) {
    const Result<Stat> own = process_.files.stat(path, options_.follow ? Follow::Yes : Follow::No);
    const bool shows_links = options_.as_files || options_.layout == Layout::Long || options_.marks == Marks::Classify;
    if (!own || !own->is_symlink() || (shows_links && !options_.operand_directories)) return own;
    const Result<Stat> target = process_.files.stat(path);
    return target && target->is_directory() ? target : own;
  }

  Entry entry_of(std::string_view name, std::string_view path, const Stat& stat) const {
    const bool looks = stat.is_symlink() && listing_.looks_through_links();
    return {String(name), stat, looks ? stat_through_links(process_.files, path) : Errno::NotFound};
  }

  // Whether a link that -L cannot follow is worth a complaint.
  bool needs_facts() const {
    return options_.layout == Layout::Long || options_.inodes || options_.blocks || options_.context ||
           options_.recursive || options_.colored || options_.directories_first || options_.marks != Marks::None ||
           order_ == Order::Time || order_ == Order::Size;
  }

  std::strong_ordering compare(const Entry& a, const Entry& b) const {
    const auto extension = [](std::string_view name) { return name.substr(std::min(name.rfind('.'), name.size())); };
    switch (order_) {
      case Order::Time: return b.stat.*options_.time <=> a.stat.*options_.time;
      case Order::Size: return b.stat.size <=> a.stat.size;
      case Order::Extension: return extension(a.name) <=> extension(b.name);
      case Order::Version: return compare_versions(a.name, b.name) <=> 0;
      case Order::Width: return text_width(a.name) <=> text_width(b.name);
      default: return std::strong_ordering::equal;
    }
  }

  void sort(Vector<Entry>& entries) const {
    if (order_ == Order::None) return;
    const auto before = [&](const Entry& a, const Entry& b) {
      charge(price::kItem + current_meter->fuel_for(
                                a.name.size() + b.name.size(),
                                order_ >= Order::Extension && order_ != Order::Name ? price::kByteLoop : price::kCopy));
      if (options_.directories_first && a.leads_to_directory() != b.leads_to_directory()) return a.leads_to_directory();
      std::strong_ordering order = compare(a, b);
      if (std::is_eq(order)) order = a.name <=> b.name;
      return options_.reverse ? std::is_gt(order) : std::is_lt(order);
    };
    merge_sort(entries, before);
  }

  void queue(std::string_view directory, const Vector<Entry>& entries) {
    for (auto entry = entries.rbegin(); entry != entries.rend(); ++entry) {
      if (entry->stat.is_directory() && (directory.empty() || (entry->name != "." && entry->name != "..")))
        pending_.push_back(join_path(directory, entry->name));
    }
  }

  bool is_own_ancestor(std::string_view path) {
    const InodeNumber inode = process_.files.stat(path)->inode;
    while (!ancestors_.empty() && !path.starts_with(ancestors_.back().name)) ancestors_.pop_back();
    charge(static_cast<int64_t>(ancestors_.size()));
    if (std::ranges::any_of(ancestors_, [&](const Entry& above) { return above.stat.inode == inode; })) return true;
    ancestors_.push_back({join_path(path, ""), {.inode = inode}});
    return false;
  }

  void add_entry(Vector<Entry>& entries, std::string_view name, std::string_view path, const Result<Stat>& stat,
                 const Stat& known) {
    entries.push_back(entry_of(name, path, stat ? *stat : known));
    if (stat || !needs_facts()) return;
    process_.warn("cannot access {}: {}",
                  quoted(path.substr(path.starts_with("./") && path.size() == name.size() + 2 ? 2 : 0)),
                  describe(stat.error()));
    entries.back().unknown = minor_trouble_ = true;
  }

  Result<Vector<Entry>> entries_of(std::string_view path) {
    Vector<Entry> entries;
    for (const std::string_view name : {".", ".."}) {
      if (options_.hidden != Hidden::All || !shows(name)) continue;
      const String inner = join_path(path, name);
      add_entry(entries, name, inner, process_.files.stat(inner), {.type = FileType::Directory});
    }
    for (TreeWalk walk(process_.files, path, FollowLinks::Operands); walk.next();) {
      if (walk.visit() == Visit::Error && !walk.is_out_of_reach()) return walk.error();
      if (walk.depth() == 0 || walk.visit() == Visit::Leave) continue;
      walk.skip();
      if (!shows(walk.name())) continue;
      Result<Stat> stat = walk.is_out_of_reach() ? Result<Stat>(walk.error()) : walk.stat();
      if (stat->is_symlink() && options_.follow == FollowLinks::Always) stat = process_.files.stat(walk.path());
      add_entry(entries, walk.name(), walk.path(), stat, walk.stat());
    }
    return entries;
  }

  // False, after saying why, if the directory cannot be read.
  bool can_list(std::string_view path, bool is_operand) {
    const Result<Stat> stat = process_.files.stat(path);
    const Errno error = stat ? process_.files.demand(*stat, kToRead) : stat.error();
    if (!failed(error)) return true;
    if (is_operand) cannot(process_, "open directory", path, error);
    else process_.warn("cannot open directory {}: {}", quoted(path), describe(error));
    minor_trouble_ = true;
    return false;
  }

  void list_directory(std::string_view path, bool titled) {
    if (options_.recursive && options_.follow == FollowLinks::Always && is_own_ancestor(path)) {
      process_.fail("{}: not listing already-listed directory", path);
      return;
    }
    const bool is_operand = pending_.size() < operands_pending_;
    if (is_operand) --operands_pending_;
    if (process_.kernel().as_linux && !can_list(path, is_operand)) return;
    if (titled) process_.out().print("{}{}:\n", std::exchange(printed_, true) ? "\n" : "", listing_.quote(path, ":"));
    Result<Vector<Entry>> entries = entries_of(path);
    if (!entries) cannot(process_, "open directory", path, entries.error());
    sort(*entries);
    listing_.print(path, *entries);
    if (options_.recursive) queue(path, *entries);
  }

  Process& process_;
  const Options& options_;
  Listing listing_;
  GlobList ignored_;
  GlobList ignored_dotted_;
  Vector<String> pending_;  // the next is last
  Vector<Entry> ancestors_;
  Order order_;
  size_t operands_pending_ = 0;  // they are the first of pending_
  bool printed_ = false;
  bool minor_trouble_ = false;  // with a file that is no operand
};

Status run_ls(Process& process, const Options& options, Operands paths) {
  static constexpr std::string_view kHere[] = {"."};
  return Lister(process, options).run(paths.empty() ? Operands(kHere) : paths);
}

// dir and vdir are ls with other defaults.
template <Layout Usual>
Status run_dir(const Utility& self, Process& process, Operands arguments) {
  Vector<std::string_view> words{"-b", Usual == Layout::Long ? "-l" : "-C"};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_with_options<run_ls>(kLsOptions, self, process, words);
}

}  // namespace

extern constexpr Utility kDir{
    "dir", "[FILE]...", "the same as ls -Cb", run_dir<Layout::Down>, option_table<kLsOptions>(), {.usage_status = 2}};
extern constexpr Utility kVdir{
    "vdir", "[FILE]...", "the same as ls -lb", run_dir<Layout::Long>, option_table<kLsOptions>(), {.usage_status = 2}};
extern constexpr Utility kLs = utility<run_ls, kLsOptions>("ls", "[FILE]...", "list files", {.usage_status = 2});

}  // namespace fuelsh
