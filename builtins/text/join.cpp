#include <algorithm>

#include "builtins/text/common.h"
#include "builtins/text/order_check.h"

namespace fuelsh {
namespace {

struct OutputField {
  int file;  // -1 for the join field
  uint64_t index;
};

struct JoinOptions {
  uint64_t key[2] = {};
  bool unpaired[2] = {};
  bool paired = true;
  bool ignore_case = false;
  bool header = false;
  bool automatic = false;
  bool zero = false;
  OrderCheck check = OrderCheck::OnceUnpaired;
  OptionValue empty;
  std::optional<char> separator;
  Vector<OutputField> format;
};

bool read_field(Process& process, std::string_view text, uint64_t& index) {
  index = parse_count(text).value_or(0);
  if (index-- == 0) process.fail("invalid field number: {}", quoted(process, text));
  return process.status() == 0;
}

template <int... Files>
bool set_key(JoinOptions& options, Process& process, std::string_view text) {
  return (read_field(process, text, options.key[Files]) && ...);
}

template <bool Only>
bool show_unpaired(JoinOptions& options, Process& process, std::string_view file) {
  if (file == "1" || file == "2") options.unpaired[file[0] - '1'] = true;
  else process.fail("invalid field number: {}", quoted(process, file));
  options.paired &= !Only;
  return process.status() == 0;
}

bool set_join_separator(JoinOptions& options, Process& process, std::string_view text) {
  if (text.size() > 1 && text != "\\0") process.fail("multi-character tab {}", quoted(process, text));
  options.separator = text.empty() ? '\n' : text.size() == 1 ? text[0] : '\0';
  return process.status() == 0;
}

bool add_format(JoinOptions& options, Process& process, std::string_view list) {
  options.automatic |= list == "auto";
  for (size_t at = 0; at <= list.size() && list != "auto" && process.status() == 0;) {
    charge(price::kItem);
    const std::string_view item = list.substr(at, list.find_first_of(", \t", at) - at);
    at += item.size() + 1;
    OutputField& field = options.format.emplace_back(OutputField{-1, 0});
    if (item == "0") continue;
    if (item.empty() || !contains("012", item[0])) {
      process.fail("invalid file number in field spec: {}", quoted(process, item));
    } else if (item[0] == '0' || !item.substr(1).starts_with('.')) {
      process.fail("invalid field specifier: {}", quoted(process, item));
    } else {
      field.file = item[0] - '1';
      read_field(process, item.substr(2), field.index);
    }
  }
  return process.status() == 0;
}

constexpr Option<JoinOptions> kJoinOptions[] = {
    {'t', "", set_join_separator, "BYTE", "what separates fields, in and out"},
    {'1', "", set_key<0>, "FIELD", "join on this field of FILE1"},
    {'2', "", set_key<1>, "FIELD", "join on this field of FILE2"},
    {'j', "", set_key<0, 1>, "FIELD", "join on this field of both"},
    {'a', "", show_unpaired<false>, "1|2", "also print that file's lines that have no partner"},
    {'v', "", show_unpaired<true>, "1|2", "print only those"},
    {'o', "", add_format, "LIST", "print these fields, as in 0,1.2,2.3; or auto, as many as the first lines have"},
    {'e', "", &JoinOptions::empty, "TEXT", "print TEXT for a missing field"},
    {'i', "ignore-case", &JoinOptions::ignore_case, "compare without regard to case"},
    {0, "header", &JoinOptions::header, "join the first lines whatever they hold"},
    {0, "check-order", set_to<&JoinOptions::check, OrderCheck::Always>, kCheckOrderHelp},
    {0, "nocheck-order", set_to<&JoinOptions::check, OrderCheck::Never>, kNoCheckOrderHelp},
    {'z', "zero-terminated", &JoinOptions::zero, kZeroHelp},
};

struct Record {
  std::string_view field(uint64_t index) const { return index < fields.size() ? fields[index] : std::string_view(); }

  Vector<char> text;  // unlike a short String, it stays put when the record moves
  Vector<std::string_view> fields;
};

struct Side {
  Reader reader;
  std::string_view path;
  Record next;
  bool open = true;
  uint64_t line_number = 0;
  size_t first_width = 0;
  String previous_key;
  Vector<Record> group;  // kept for its memory
};

class Joiner {
 public:
  Joiner(Process& process, const JoinOptions& options)
      : process_(process), options_(options), out_(process.out()), watch_(options.check) {}

  Status run(Operands paths) {
    for (const int file : {0, 1}) {
      std::optional<Reader> input = open_input(process_, paths[file]);
      if (!input) return process_.status();
      sides_[file].reader = std::move(*input);
      sides_[file].path = paths[file];
      advance(file);
      sides_[file].first_width = sides_[file].next.fields.size();
    }
    if (options_.header && (sides_[0].open || sides_[1].open)) {
      print(sides_[0].open ? &sides_[0].next : nullptr, sides_[1].open ? &sides_[1].next : nullptr);
      for (const int file : {0, 1}) {
        sides_[file].previous_key.clear();
        advance(file);
      }
    }
    while (sides_[0].open && sides_[1].open && may_go_on()) {
      const int order = compare(key_of(0, sides_[0].next), key_of(1, sides_[1].next));
      if (order == 0) {
        join_groups();
      } else {
        pass_unpaired(order < 0 ? 0 : 1);
        watch_.saw_unpaired();
      }
    }
    for (const int file : {0, 1}) {
      while (sides_[file].open && may_go_on() && (options_.unpaired[file] || watch_.watches(file))) pass_unpaired(file);
    }
    return watch_.conclude(process_);
  }

 private:
  bool may_go_on() const { return !watch_.must_stop() && !failed(out_.error()); }
  std::string_view key_of(int file, const Record& record) const { return record.field(options_.key[file]); }

  int compare(std::string_view a, std::string_view b) const {
    const size_t common = std::min(a.size(), b.size());
    charge(price::kItem + current_meter->fuel_for(common, options_.ignore_case ? price::kByteLoop : price::kCopy));
    if (!options_.ignore_case) return a.compare(b);
    for (size_t at = 0; at < common; ++at) {
      if (const int order = static_cast<uint8_t>(to_upper(a[at])) - static_cast<uint8_t>(to_upper(b[at])); order != 0)
        return order;
    }
    return a.substr(common).compare(b.substr(common));
  }

  void split(std::string_view line, Vector<std::string_view>& fields) const {
    const std::optional<char> separator = options_.separator;
    const auto separates = [=](char c) { return separator ? c == *separator && c != '\n' : is_blank(c) || c == '\n'; };
    const char* end = line.data() + line.size();
    const auto pass_blanks = [&](const char* at) { return separator ? at : std::find_if_not(at, end, separates); };
    const char* at = pass_blanks(line.data());
    for (bool more = at != end; more;) {
      const char* stop = std::find_if(at, end, separates);
      fields.emplace_back(at, static_cast<size_t>(stop - at));
      owe(price::kStep);
      more = stop != end;
      if (more) at = pass_blanks(stop + 1);
    }
  }

  void advance(int file) {
    Side& side = sides_[file];
    std::string_view line;
    side.open = side.open && side.reader.line(line, line_end(options_.zero));
    side.next.fields.clear();
    if (!side.open) return check_input(process_, side.reader, side.path);
    charge(price::kAllocation + current_meter->fuel_for(line.size(), price::kByteLoop));
    ++side.line_number;
    side.next.text.assign(line.begin(), line.end());
    split({side.next.text.data(), line.size()}, side.next.fields);
    if (watch_.watches(file) && compare(side.previous_key, key_of(file, side.next)) > 0) {
      watch_.saw_disorder(file);
      process_.fail("{}:{}: is not sorted: {}", side.path, side.line_number, line);
    }
    side.previous_key.assign(key_of(file, side.next));
  }

  void pass_unpaired(int file) {
    if (options_.unpaired[file]) print(file == 0 ? &sides_[0].next : nullptr, file == 1 ? &sides_[1].next : nullptr);
    advance(file);
  }

  std::span<const Record> take_group(int file) {
    Side& side = sides_[file];
    size_t size = 0;
    do {
      if (size == side.group.size()) side.group.emplace_back();
      std::swap(side.group[size++], side.next);
      advance(file);
    } while (side.open && compare(key_of(file, side.next), key_of(file, side.group[0])) == 0);
    return {side.group.data(), size};
  }

  void join_groups() {
    const std::span<const Record> lefts = take_group(0);
    const std::span<const Record> rights = take_group(1);
    if (!options_.paired || watch_.must_stop()) return;
    for (const Record& left : lefts) {
      for (const Record& right : rights) print(&left, &right);
    }
  }

  void print(const Record* left, const Record* right) {
    const Record* records[] = {left, right};
    bool first = true;
    const auto put = [&](int file, uint64_t index) {
      charge(2 * price::kStep);
      if (file < 0) {
        file = left != nullptr ? 0 : 1;
        index = options_.key[file];
      }
      const std::string_view text = records[file] != nullptr ? records[file]->field(index) : "";
      if (!std::exchange(first, false)) out_.put(options_.separator.value_or(' '));
      out_.write(text.empty() ? options_.empty.value_or("") : text);
    };
    for (const OutputField& field : options_.format) put(field.file, field.index);
    if (options_.format.empty()) {
      put(-1, 0);
      for (const int file : {0, 1}) {
        const size_t own_width = records[file] != nullptr ? records[file]->fields.size() : 0;
        for (size_t index = 0; index < (options_.automatic ? sides_[file].first_width : own_width); ++index) {
          if (index != options_.key[file]) put(file, index);
        }
      }
    }
    out_.put(line_end(options_.zero));
  }

  Process& process_;
  const JoinOptions& options_;
  Writer& out_;
  OrderWatch watch_;
  Side sides_[2];
};

Status run_join(Process& process, const JoinOptions& options, Operands paths) {
  if (!has_two_operands(process, paths)) return process.status();
  if (paths[0] == "-" && paths[1] == "-") return process.fail("both files cannot be standard input");
  return Joiner(process, options).run(paths);
}

}  // namespace

extern constexpr Utility kJoin =
    utility<run_join, kJoinOptions>("join", "FILE1 FILE2", "pair the lines of two sorted files by a field");

}  // namespace fuelsh
