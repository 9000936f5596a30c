#include <algorithm>

#include "builtins/files/canonical.h"
#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/support/calendar.h"
#include "builtins/support/file_mode.h"
#include "builtins/support/glob_list.h"
#include "builtins/support/version_order.h"
#include "runtime/base/recursion.h"
#include "runtime/base/sort.h"

namespace fuelsh {
namespace {

using namespace files;

enum class Order : uint8_t { Name, Version, Size, Modified, Changed, None };

struct TreeOptions {
  Vector<std::string_view> wanted;
  Vector<std::string_view> ignored;
  OptionValue levels;
  OptionValue file_limit;
  OptionValue charset;
  OptionValue time_format;
  OptionValue output;
  Order order = Order::Name;
  int group_order = 0;  // 1 puts directories first, and -1 last
  int size_base = 0;
  bool all = false;
  bool only_directories = false;
  bool full_paths = false;
  bool flat = false;
  bool marks = false;
  bool quotes = false;
  bool modes = false;
  bool owners = false;
  bool groups = false;
  bool sizes = false;
  bool totals = false;
  bool times = false;
  bool reverse = false;
  bool prune = false;
  bool ignore_case = false;
  bool no_report = false;
  bool json = false;
};

bool set_tree_order(TreeOptions& options, Process& process, std::string_view word) {
  return choose_into(options.order, process, "--sort", word, {"name", "version", "size", "mtime", "ctime"});
}

constexpr Option<TreeOptions> kTreeOptions[] = {
    {'a', "", &TreeOptions::all, "show names that start with a dot"},
    {'d', "", &TreeOptions::only_directories, "show only directories"},
    {'L', "", &TreeOptions::levels, "DEPTH", "go no deeper than this"},
    {'f', "", &TreeOptions::full_paths, "show whole paths"},
    {'i', "", &TreeOptions::flat, "draw no lines"},
    {'P', "", &TreeOptions::wanted, "PATTERN", "show only files that match; | separates alternatives"},
    {'I', "", &TreeOptions::ignored, "PATTERN", "leave out what matches"},
    {0, "ignore-case", &TreeOptions::ignore_case, "match patterns in either case"},
    {0, "prune", &TreeOptions::prune, "leave out directories with nothing to show"},
    {0, "filelimit", &TreeOptions::file_limit, "COUNT", "do not open directories with more entries than this"},
    {0, "noreport", &TreeOptions::no_report, "leave out the counts at the end"},
    {0, "charset", &TreeOptions::charset, "NAME", "draw lines in UTF-8 or ASCII"},
    {'o', "", &TreeOptions::output, "FILE", "write to FILE"},
    {'F', "", &TreeOptions::marks, "mark types with / * and |"},
    {'Q', "", &TreeOptions::quotes, "put names in double quotes"},
    {'p', "", &TreeOptions::modes, "show modes"},
    {'u', "", &TreeOptions::owners, "show owners"},
    {'g', "", &TreeOptions::groups, "show groups"},
    {'s', "", &TreeOptions::sizes, "show sizes"},
    {'h', "", set_to<&TreeOptions::size_base, 1024>, "show sizes such as 1.5K"},
    {0, "si", set_to<&TreeOptions::size_base, 1000>, "the same, in powers of 1000"},
    {0, "du", &TreeOptions::totals, "show a directory's size with all that it holds"},
    {'D', "", &TreeOptions::times, "show times"},
    {0, "timefmt", &TreeOptions::time_format, "FORMAT", "show times in this format"},
    {'v', "", set_to<&TreeOptions::order, Order::Version>, "sort numbers within names by value"},
    {'t', "", set_to<&TreeOptions::order, Order::Modified>, "oldest first"},
    {'c', "", set_to<&TreeOptions::order, Order::Changed>, "use the time of the last change of status"},
    {'U', "", set_to<&TreeOptions::order, Order::None>, "do not sort"},
    {'r', "", &TreeOptions::reverse, "reverse the order"},
    {0, "sort", set_tree_order, "WORD", "name, version, size, mtime or ctime"},
    {0, "dirsfirst", set_to<&TreeOptions::group_order, 1>, "put directories before files"},
    {0, "filesfirst", set_to<&TreeOptions::group_order, -1>, "put files before directories"},
    {'J', "", &TreeOptions::json, "write JSON"},
    {'n', "", kNoEffect},
    {'N', "", kNoEffect},
    {'x', "", kNoEffect},
    {'l', "", kLacking},
    {'C', "", kLacking},
    {'A', "", kLacking},
    {'S', "", kLacking},
    {'q', "", kLacking},
    {'R', "", kLacking},
    {'X', "", kLacking},
    {'H', "", kLacking, "BASE"},
    {0, "gitignore", kLacking},
    {0, "matchdirs", kLacking},
    {0, "fromfile", kLacking},
    {0, "inodes", kLacking},
    {0, "device", kLacking},
};

struct Node {
  String path;
  Stat stat;
  Stat target;  // what a link leads to; otherwise the same as `stat`
  String note;
  std::span<Node> children;  // the Scanner owns them, so that freeing a deep tree needs no recursion
};

// Reads what is to be shown.
class Scanner {
 public:
  Scanner(Process& process, const TreeOptions& options, size_t levels)
      : files_(process.files),
        options_(options),
        levels_(levels),
        wanted_(compile(options.wanted)),
        ignored_(compile(options.ignored)),
        file_limit_(static_cast<size_t>(parse_integer(options.file_limit.value_or("0")).value_or(0))) {}

  void scan(Node& node, size_t depth) {
    const Result<Vector<DirectoryEntry>> entries = files_.list(node.path);
    if (!entries) node.note = "error opening dir";
    Vector<Node> children;
    for (const DirectoryEntry& entry : *entries) {
      Node child = look_at(join_path(node.path, entry.name));
      if (shows(entry.name, child)) children.push_back(std::move(child));
    }
    if (file_limit_ > 0 && children.size() > file_limit_)
      node.note = formatted("{} entries exceeds filelimit, not opening dir", std::exchange(children, {}).size());
    for (Node& child : children) {
      if (child.stat.is_directory() && depth + 1 < levels_) descend([&] { scan(child, depth + 1); });
    }
    if (options_.prune && !options_.only_directories)
      std::erase_if(children, [](const Node& child) { return child.stat.is_directory() && child.children.empty(); });
    for (const Node& child : children) node.stat.size += options_.totals ? child.stat.size : 0;
    if (options_.order != Order::None) merge_sort(children, [&](const Node& a, const Node& b) { return before(a, b); });
    node.children = families_.emplace_back(std::move(children));
  }

  Node look_at(String path) {
    const Stat stat = *files_.lstat(path);
    const Stat target = stat.is_symlink() ? *files_.lstat(*canonical_path(files_, path, MustExist::All)) : stat;
    return {std::move(path), stat, target};
  }

 private:
  struct Rules {
    GlobList for_any;
    GlobList for_directories;

    bool match(std::string_view name, bool directory) const {
      return for_any.matches(name) || (directory && for_directories.matches(name));
    }
  };

  Rules compile(const Vector<std::string_view>& lists) const {
    Rules rules;
    for (const std::string_view list : lists) {
      for (size_t start = 0; start <= list.size();) {
        const std::string_view text = list.substr(start, list.find('|', start) - start);
        start += text.size() + 1;
        (text.ends_with('/') ? rules.for_directories : rules.for_any)
            .add(text.substr(0, text.size() - (text.ends_with('/') ? 1 : 0)), {.ignore_case = options_.ignore_case});
      }
    }
    return rules;
  }

  bool shows(std::string_view name, const Node& node) const {
    const bool directory = node.target.is_directory();
    if ((name[0] == '.' && !options_.all) || ignored_.match(name, directory)) return false;
    return directory || (!options_.only_directories && (options_.wanted.empty() || wanted_.match(name, false)));
  }

  bool before(const Node& a, const Node& b) const {
    charge(2 * price::kItem + current_meter->fuel_for(a.path.size(), price::kByteLoop));
    if (options_.group_order != 0 && a.target.is_directory() != b.target.is_directory())
      return a.target.is_directory() == (options_.group_order > 0);
    std::strong_ordering order = std::strong_ordering::equal;
    if (options_.order == Order::Version) order = compare_versions(a.path, b.path) <=> 0;
    if (options_.order == Order::Size) order = b.stat.size <=> a.stat.size;
    if (options_.order == Order::Modified) order = a.stat.modified / kSecond <=> b.stat.modified / kSecond;
    if (options_.order == Order::Changed) order = a.stat.changed / kSecond <=> b.stat.changed / kSecond;
    if (std::is_eq(order)) order = a.path <=> b.path;
    return options_.reverse ? std::is_gt(order) : std::is_lt(order);
  }

  Files& files_;
  const TreeOptions& options_;
  size_t levels_;
  Rules wanted_;
  Rules ignored_;
  size_t file_limit_;
  Vector<Vector<Node>> families_;
};

String json_string(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  String json = "\"";
  for (const char c : text) {
    if (static_cast<unsigned char>(c) < ' ') append_format(json, "\\u{:04x}", static_cast<int>(c));
    else json.append(c == '"' || c == '\\' ? "\\" : "").push_back(c);
  }
  return json + '"';
}

class Drawing {
 public:
  Drawing(Process& process, const TreeOptions& options, Writer& out)
      : process_(process),
        options_(options),
        out_(out),
        utf8_(options.charset ? is_utf8_locale(formatted("C.{}", *options.charset)) : process.utf8()) {}

  void draw_root(const Node& root, bool exists) {
    if (exists && !root.stat.is_directory()) ++files_;
    if (!root.children.empty()) ++directories_;
    bytes_ += root.stat.size;
    if (options_.json) write_json(root, root.path, 1);
    else draw(root, root.path);
  }

  void report() {
    if (options_.json) {
      out_.print("{0},{0}{1}{{\"type\":\"report\",\"directories\":{2}", options_.flat ? "" : "\n",
                 options_.flat ? "" : "  ", directories_);
      if (!options_.only_directories) out_.print(",\"files\":{}", files_);
      return out_.put('}');
    }
    out_.put('\n');
    if (options_.totals) out_.print(" {}{} used in ", size_text(bytes_), options_.size_base == 0 ? " bytes" : "");
    out_.print("{} director{}", directories_, directories_ == 1 ? "y" : "ies");
    if (!options_.only_directories) out_.print(", {} file{}", files_, files_ == 1 ? "" : "s");
    out_.put('\n');
  }

 private:
  String size_text(uint64_t size) const {
    const double base = options_.size_base;
    auto scaled = static_cast<double>(size);
    if (base == 0 || scaled < base) return formatted("{:{}}", size, base == 0 ? 11 : 4);
    size_t power = 0;
    for (; scaled >= base; scaled /= base) ++power;
    return formatted("{:3.{}f}{}", scaled, scaled < 10 ? 1 : 0, (base == 1000 ? " kMGTPE" : " KMGTPE")[power]);
  }

  String time_text(const Stat& stat) const {
    const Nanoseconds time = options_.order == Order::Changed ? stat.changed : stat.modified;
    const bool recent = time <= process_.now() && time > process_.now() - kSecond * 6 * 31 * 24 * 3600;
    return format_time(process_, options_.time_format.value_or(recent ? "%b %e %H:%M" : "%b %e  %Y"), Moment::at(time));
  }

  String details(const Stat& stat) const {
    String text;
    if (options_.modes) append_format(text, " {}", mode_string(stat));
    if (options_.owners) append_format(text, " {:<8}", user_name_or_number(process_, stat.owner));
    if (options_.groups) append_format(text, " {:<8}", group_name_or_number(process_, stat.group));
    if (options_.sizes) append_format(text, " {}", size_text(stat.size));
    if (options_.times) append_format(text, " {}", time_text(stat));
    return text.empty() ? text : formatted("[{}]  ", text.substr(1));
  }

  std::string_view count_and_name(const Node& node) {
    charge(price::kFileOperation * 2);
    ++(node.target.is_directory() ? directories_ : files_);
    return options_.full_paths ? std::string_view(node.path) : base_name(node.path);
  }

  void draw(const Node& node, std::string_view name) {
    const std::string_view quote = options_.quotes ? "\"" : "";
    out_.print("{0}{1}{2}{1}", details(node.stat), quote, name);
    if (node.stat.is_symlink()) out_.print(" -> {0}{1}{0}", quote, *process_.files.read_link(node.path));
    if (options_.marks && !options_.only_directories)
      out_.write(node.target.is_directory()           ? "/"
                 : node.target.is_program()           ? "*"
                 : node.target.type == FileType::Fifo ? "|"
                                                      : "");
    if (!node.note.empty()) out_.print("  [{}]", node.note);
    out_.put('\n');
    const size_t indent = indent_.size();
    for (const Node& child : node.children) {
      const bool last = &child == &node.children.back();
      if (!options_.flat) out_.print("{}{}", indent_, utf8_ ? (last ? "└── " : "├── ") : (last ? "`-- " : "|-- "));
      indent_ += last ? "    " : utf8_ ? "│\u00a0\u00a0 " : "|   ";
      descend([&] { draw(child, count_and_name(child)); });
      indent_.resize(indent);
    }
  }

  void new_json_line(size_t depth) {
    if (options_.flat) return;
    out_.put('\n');
    out_.fill(2 * depth, ' ');
  }

  void write_json(const Node& node, std::string_view name, size_t depth) {
    constexpr std::string_view kTypes[] = {"file", "directory", "link", "fifo", "char"};
    const Stat& stat = node.stat;
    new_json_line(depth);
    out_.print(R"({{"type":"{}","name":{})", kTypes[static_cast<size_t>(stat.type)], json_string(name));
    if (stat.is_symlink()) out_.print(",\"target\":{}", json_string(*process_.files.read_link(node.path)));
    if (options_.modes) out_.print(R"(,"mode":"{:04o}","prot":"{}")", stat.mode, mode_string(stat));
    if (options_.owners) out_.print(",\"user\":{}", json_string(user_name_or_number(process_, stat.owner)));
    if (options_.groups) out_.print(",\"group\":{}", json_string(group_name_or_number(process_, stat.group)));
    if (options_.sizes)
      out_.print(",\"size\":{}",
                 options_.size_base != 0 ? json_string(trim_space(size_text(stat.size))) : formatted("{}", stat.size));
    if (options_.times) out_.print(",\"time\":{}", json_string(time_text(stat)));
    if (!node.note.empty()) out_.print(R"(,"contents":[{{"error": "{}"}}])", node.note);
    if (node.children.empty()) return out_.put('}');
    for (const Node& child : node.children) {
      out_.write(&child == node.children.data() ? ",\"contents\":[" : ",");
      descend([&] { write_json(child, count_and_name(child), depth + 1); });
    }
    new_json_line(depth);
    out_.write("]}");
  }

  Process& process_;
  const TreeOptions& options_;
  Writer& out_;
  bool utf8_;
  String indent_;
  size_t directories_ = 0;
  size_t files_ = 0;
  uint64_t bytes_ = 0;
};

Status run_tree(Process& process, TreeOptions& options, Operands paths) {
  static constexpr std::string_view kHere[] = {"."};
  const int64_t levels = options.levels ? parse_integer(*options.levels).value_or(0) : INT64_MAX;
  if (levels < 1) return process.fail("Invalid level, must be greater than 0.");
  options.sizes |= options.totals || options.size_base != 0;
  options.times |= options.time_format.has_value();
  Result<Writer> file = options.output ? process.open_writer(*options.output) : Writer();
  if (!file) return process.report(options.output.value_or(""), file.error());
  Writer& out = options.output ? *file : process.out();
  Scanner scanner(process, options, static_cast<size_t>(levels));
  Drawing drawing(process, options, out);
  Status status = 0;
  std::string_view separator = "[";
  for (std::string_view path : paths.empty() ? Operands(kHere) : paths) {
    while (options.full_paths && path.size() > 1 && path.ends_with('/')) path.remove_suffix(1);
    const Result<Stat> stat = process.files.stat(path);
    Node root{String(path), *stat, *stat};
    scanner.scan(root, 0);
    if (options.json) out.write(std::exchange(separator, ","));
    drawing.draw_root(root, static_cast<bool>(stat));
    if (!stat) status = 2;
  }
  if (!options.no_report) drawing.report();
  if (options.json) out.write(options.flat ? "]\n" : "\n]\n");
  if (const Errno error = file->flush(); failed(error)) return process.report(options.output.value_or(""), error);
  return status;
}

}  // namespace

extern constexpr Utility kTree =
    utility<run_tree, kTreeOptions>("tree", "[DIRECTORY]...", "draw directories as trees", {.compatible = "tree 2.1"});

}  // namespace fuelsh
