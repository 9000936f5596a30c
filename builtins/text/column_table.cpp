#include "builtins/text/column_table.h"

#include <algorithm>

#include "builtins/text/common.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

using Row = Vector<std::string_view>;

Row split_row(std::string_view line, const TableOptions& options) {
  const std::string_view separators = options.separators.value_or(" \t");
  Row row;
  if (line.empty()) return row;
  if (is_ascii(separators)) {
    split_at(line, separators, !options.separators, row);
  } else {
    size_t start = 0;
    for (size_t at = 0; at < line.size();) {
      charge(price::kItem + current_meter->fuel_for(separators.size(), price::kByteLoop));
      const std::string_view character = line.substr(at, decode_utf8(line.substr(at)).length);
      at += character.size();
      if (separators.find(character) == kNowhere) continue;
      row.push_back(line.substr(start, at - character.size() - start));
      start = at;
    }
    row.push_back(line.substr(start));
  }
  if (row.size() >= options.most_columns) {
    row.resize(options.most_columns);
    row.back() = line.substr(static_cast<size_t>(row.back().data() - line.data()));
  }
  return row;
}

void write_json_string(Writer& out, std::string_view text, bool lower_case) {
  charge_bytes(text.size(), kByteMachine);
  out.put('"');
  for (const char c : text) {
    if (const size_t known = std::string_view("\"\\\b\f\n\r\t").find(c); known != kNowhere) {
      out.put('\\');
      out.put("\"\\bfnrt"[known]);
    } else if (static_cast<uint8_t>(c) < ' ') {
      owe(8 * price::kItem);
      out.print("\\u{:04x}", int{c});
    } else {
      out.put(lower_case ? to_lower(c) : c);
    }
  }
  out.put('"');
}

class Table {
 public:
  Table(Process& process, const TableOptions& options, std::span<const std::string_view> lines)
      : process_(process), options_(options), out_(process.out()) {
    if (options.names) split_at(*options.names, ",", true, names_);
    columns_.resize(names_.size());
    measure(names_);
    for (const std::string_view line : lines) measure(rows_.emplace_back(split_row(line, options)));
  }

  void print() {
    for (const size_t index : listed(options_.right)) columns_[index].right = true;
    for (const size_t index : listed(options_.hidden)) columns_[index].taken = true;
    for (const size_t index : listed(options_.order)) show(index);
    for (size_t index = 0; index < columns_.size(); ++index) show(index);
    if (process_.status() != 0) return;
    if (options_.json) return print_json();
    if (!names_.empty() && !options_.hide_names) print_row(names_);
    for (const Row& row : rows_) print_row(row);
  }

 private:
  struct Column {
    size_t width = 0;
    bool right = false;
    bool taken = false;  // hidden, or placed already
  };

  static std::string_view cell(const Row& row, size_t index) { return index < row.size() ? row[index] : ""; }

  void measure(const Row& row) {
    charge(2 * price::kAllocation);
    if (row.size() > columns_.size()) columns_.resize(row.size());
    for (size_t index = 0; index < row.size(); ++index)
      columns_[index].width = std::max(columns_[index].width, text_width(row[index]));
  }

  void show(size_t index) {
    if (!std::exchange(columns_[index].taken, true)) shown_.push_back(index);
  }

  // Columns by number or name. 0 is all of them, and - those with no name.
  Vector<size_t> listed(OptionValue list) {
    Row items;
    split_at(list.value_or(""), ",", true, items);
    Vector<size_t> indexes;
    for (const std::string_view item : items) {
      charge(static_cast<int64_t>(columns_.size()) * price::kStep);
      const std::optional<uint64_t> number = parse_count(item);
      const auto named = static_cast<size_t>(std::find(names_.begin(), names_.end(), item) - names_.begin());
      if (number == 0 || item == "-") {
        for (size_t index = number ? 0 : names_.size(); index < columns_.size(); ++index) indexes.push_back(index);
      } else if (number) {
        if (*number <= columns_.size()) indexes.push_back(*number - 1);
      } else if (named < names_.size()) {
        indexes.push_back(named);
      } else if (process_.status() == 0) {
        process_.fail("undefined column name '{}'", item);
      }
    }
    return indexes;
  }

  void print_row(const Row& row) {
    for (const size_t index : shown_) {
      const Column& column = columns_[index];
      const std::string_view text = cell(row, index);
      const size_t padding = column.width - text_width(text);
      if (index == shown_.back() && text.empty()) break;
      if (column.right) out_.fill(padding, ' ');
      out_.write(text);
      if (index == shown_.back()) break;
      if (!column.right) out_.fill(padding, ' ');
      out_.write(options_.gap.value_or("  "));
    }
    out_.put('\n');
  }

  void print_json() {
    if (std::any_of(shown_.begin(), shown_.end(), [&](size_t index) { return index >= names_.size(); })) {
      process_.fail("for JSON the name of the column {} is required", names_.size() + 1);
      return;
    }
    out_.write("{\n   ");
    write_json_string(out_, options_.title.value_or("table"), true);
    out_.write(": [\n      ");
    for (const Row& row : rows_) {
      out_.write(&row == rows_.data() ? "{" : ",{");
      for (const size_t index : shown_) {
        charge(price::kItem);
        out_.write(index == shown_.front() ? "\n         " : ",\n         ");
        write_json_string(out_, names_[index], true);
        out_.write(": ");
        if (cell(row, index).empty()) out_.write("null");
        else write_json_string(out_, row[index], false);
      }
      out_.write("\n      }");
    }
    out_.write("\n   ]\n}\n");
  }

  Process& process_;
  const TableOptions& options_;
  Writer& out_;
  Row names_;
  Vector<Row> rows_;
  Vector<Column> columns_;
  Vector<size_t> shown_;
};

}  // namespace

size_t text_width(std::string_view text) {
  charge(price::kItem + current_meter->fuel_for(text.size(), price::kHeavy));
  size_t width = 0;
  while (!text.empty()) {
    if (text.starts_with("\033[")) {  // a colour, or the like
      const char* end = text.data() + text.size();
      const char* last = std::find_if(text.data() + 2, end, [](char c) { return c >= '@'; });
      text = {last == end ? last : last + 1, end};
      continue;
    }
    const Character character = decode_utf8(text);
    width += static_cast<size_t>(display_width(character.code));
    text.remove_prefix(character.length);
  }
  return width;
}

Bytes escape_invalid(Bytes text, bool utf8) {
  charge_bytes(text.size(), price::kByteLoop);
  if (utf8 ? is_valid_utf8(text) : is_ascii(text)) return text;
  Bytes escaped;
  for (std::string_view rest = text; !rest.empty();) {
    charge(4 * price::kItem);
    const Character character = decode_character(rest, utf8);
    if (character.valid()) escaped.append(rest.substr(0, character.length));
    else escaped.append(formatted("\\x{:02x}", static_cast<uint8_t>(rest[0])));
    rest.remove_prefix(character.length);
  }
  return escaped;
}

void print_table(Process& process, const TableOptions& options, std::span<const std::string_view> lines) {
  Table(process, options, lines).print();
}

}  // namespace fuelsh
