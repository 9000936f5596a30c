#include "builtins/files/ls/listing.h"

#include <algorithm>

#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/support/calendar.h"
#include "builtins/support/file_mode.h"
#include "runtime/base/escapes.h"
#include "runtime/base/unicode.h"

namespace fuelsh::ls {
namespace {

using namespace files;

constexpr size_t kGap = 2;

// Spells what cannot be printed as C does, or as "?". The characters of `special` get a backslash.
String escaped(std::string_view name, std::string_view special, bool as_question_marks, bool utf8) {
  String text;
  while (!name.empty()) {
    const Character character = decode_character(name, utf8);
    const std::string_view bytes = name.substr(0, character.length);
    name.remove_prefix(bytes.size());
    if (character.valid() && in_class(character.code, CharClass::Print)) {
      text.append(contains(special, bytes[0]) ? "\\" : "").append(bytes);
    } else if (as_question_marks) {
      text += '?';
    } else if (character.code >= '\a' && character.code <= '\r') {
      text.append("\\").push_back("abtnvfr"[character.code - '\a']);
    } else {
      for (const char byte : bytes) append_format(text, "\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
  return text;
}

std::string_view color_of(const Stat& stat) {
  constexpr std::string_view kDirectory[] = {"01;34", "34;42", "37;44", "30;42"};
  switch (stat.type) {
    case FileType::Directory: return kDirectory[(stat.mode >> 1 & 1) | (stat.mode >> 8 & 2)];
    case FileType::Symlink: return "01;36";
    case FileType::Fifo: return "33";
    case FileType::Device: return "01;33";
    default:
      return (stat.mode & 04000) != 0 ? "37;41" : (stat.mode & 02000) != 0 ? "30;43" : stat.is_program() ? "01;32" : "";
  }
}

}  // namespace

size_t text_width(std::string_view text) {
  if (is_ascii(text)) return text.size();
  size_t width = 0;
  while (!text.empty()) {
    const Character character = decode_utf8(text);
    width += character.valid() ? static_cast<size_t>(display_width(character.code)) : 1;
    text.remove_prefix(character.length);
  }
  return width;
}

bool Listing::prepare() {
  if (options_.layout == Layout::Lines) return true;
  const int64_t columns = parse_integer(process_.getenv("COLUMNS").value_or("")).value_or(-1);
  line_width_ = options_.width.value_or(columns >= 0 ? static_cast<size_t>(columns) : line_width_);
  if (options_.layout != Layout::Long) return true;
  String style = options_.time_style ? String(*options_.time_style) : process_.getenv("TIME_STYLE").value_or("locale");
  if (style.starts_with("posix-")) style.erase(0, style.find('-') + 1);
  if (style.starts_with('+')) {
    const size_t newline = style.find('\n');
    old_format_ = style.substr(1, newline - 1);
    recent_format_ = newline == kNowhere ? old_format_ : style.substr(newline + 1);
    return true;
  }
  const std::optional<size_t> choice = choose(process_, "time style", style, {"full-iso", "long-iso", "iso", "locale"});
  if (choice == 0U) old_format_ = recent_format_ = "%Y-%m-%d %H:%M:%S.%N %z";
  if (choice == 1U) old_format_ = recent_format_ = "%Y-%m-%d %H:%M";
  if (choice == 2U) {
    old_format_ = "%Y-%m-%d ";
    recent_format_ = "%m-%d %H:%M";
  }
  return choice.has_value();
}

String Listing::quote(std::string_view name) const {
  if (options_.quoting == Quoting::Literal && !options_.hide_controls) return String(name);
  charge_bytes(name.size(), price::kHeavy);
  switch (options_.quoting) {
    case Quoting::Literal: return escaped(name, "", true, process_.utf8());
    case Quoting::C: return formatted("\"{}\"", escaped(name, "\"\\", false, process_.utf8()));
    case Quoting::Escape: return escaped(name, " \\", false, process_.utf8());
    case Quoting::Shell:
    case Quoting::ShellEscape: return needs_quoting(name) ? quoted(name) : String(name);
    default: return quoted(name);
  }
}

String Listing::account(uint32_t id) const {
  return options_.numeric_ids ? String(Decimal(id).view()) : account_name_or_number(process_, id);
}

String Listing::size_text(const Stat& stat) const {
  if (stat.type == FileType::Device) return formatted("{}, {}", device_id(stat).major, device_id(stat).minor);
  return options_.unit.value_or(BlockSize{1}).show(stat.size);
}

void Listing::measure(std::span<const Entry> entries) {
  const auto widen = [](size_t& width, std::string_view text) { width = std::max(width, text.size()); };
  for (const Entry& entry : entries) {
    charge(price::kFileOperation);
    widen(widths_.inode, Decimal(entry.stat.inode));
    widen(widths_.blocks, blocks_text(disk_usage(entry.stat)));
    widen(widths_.links, Decimal(entry.stat.links));
    widen(widths_.owner, account(entry.stat.owner));
    widen(widths_.group, account(entry.stat.group));
    widen(widths_.size, size_text(entry.stat));
  }
}

String Listing::prefix(const Stat& stat) const {
  String text;
  if (options_.inodes) append_format(text, "{:>{}} ", stat.inode, widths_.inode);
  if (options_.blocks) append_format(text, "{:>{}} ", blocks_text(disk_usage(stat)), widths_.blocks);
  return text;
}

std::string_view Listing::mark(const Stat& stat) const {
  if (stat.is_directory()) return options_.marks >= Marks::Slash ? "/" : "";
  if (stat.is_program()) return options_.marks == Marks::Classify ? "*" : "";
  if (options_.marks < Marks::FileType) return "";
  return stat.is_symlink() ? "@" : stat.type == FileType::Fifo ? "|" : "";
}

String Listing::colored(String name, const Stat& stat) {
  if (!options_.colored || color_of(stat).empty()) return name;
  return formatted("{}\033[{}m{}\033[0m", std::exchange(used_color_, true) ? "" : "\033[0m", color_of(stat), name);
}

Listing::Cell Listing::cell(const Entry& entry) {
  charge(price::kPathStep);
  String name = quote(entry.name);
  Cell cell{prefix(entry.stat)};
  cell.width = cell.text.size() + text_width(name) + mark(entry.stat).size();
  cell.text.append(colored(std::move(name), entry.stat)).append(mark(entry.stat));
  return cell;
}

void Listing::print_long(std::string_view directory, const Entry& entry) {
  constexpr Nanoseconds kHalfYear = 15778476 * kSecond;
  charge(price::kUtility);
  const Stat& stat = entry.stat;
  out_.print("{}{} {:>{}} ", prefix(stat), mode_string(stat), stat.links, widths_.links);
  if (!options_.no_owner) out_.print("{:<{}} ", account(stat.owner), widths_.owner);
  if (!options_.no_group) out_.print("{:<{}} ", account(stat.group), widths_.group);
  if (options_.author) out_.print("{:<{}} ", account(stat.owner), widths_.owner);
  const Nanoseconds time = stat.*options_.time;
  const bool recent = time > process_.now() - kHalfYear && time <= process_.now();
  out_.print("{:>{}} {} ", size_text(stat), widths_.size,
             format_time(process_, recent ? recent_format_ : old_format_, Moment::at(time)));
  out_.write(colored(quote(entry.name), stat));
  if (!stat.is_symlink()) return out_.line(mark(stat), options_.line_end);
  const String path = join_path(directory, entry.name);
  out_.print(" -> {}", quote(*process_.files.read_link(path)));
  const Result<Stat> target = options_.marks >= Marks::FileType ? process_.files.stat(path) : Errno::NotFound;
  out_.line(target ? mark(*target) : "", options_.line_end);
}

void Listing::print_commas(std::span<const Cell> cells) {
  size_t column = 0;
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) {
      const bool fits = line_width_ == 0 || column + cell.width + kGap < line_width_;
      out_.line(options_.layout == Layout::Commas ? "," : " ", fits ? ' ' : options_.line_end);
      column = fits ? column + kGap : 0;
    }
    out_.write(cell.text);
    column += cell.width;
  }
  out_.put(options_.line_end);
}

// The widths of as many columns as fit.
Vector<size_t> Listing::fit_columns(std::span<const Cell> cells) const {
  constexpr size_t kNarrowest = 1 + kGap;
  for (size_t count = std::min<size_t>(cells.size(), divide_up(line_width_, kNarrowest));; --count) {
    charge(2 * static_cast<int64_t>(cells.size()));
    Vector<size_t> widths(count, kNarrowest);
    const size_t rows = divide_up(cells.size(), count);
    size_t total = count * kNarrowest;
    bool fits = true;
    for (size_t index = 0; index < cells.size(); ++index) {
      const size_t column = options_.layout == Layout::Down ? index / rows : index % count;
      const size_t needed = cells[index].width + (column + 1 < count ? kGap : 0);
      if (needed <= widths[column]) continue;
      total += needed - std::exchange(widths[column], needed);
      fits = total < line_width_;
    }
    if (fits || count == 1) return widths;
  }
}

void Listing::pad(size_t from, size_t to) {
  const size_t tab = options_.colored ? 0 : options_.tab_size;
  while (from < to) {
    const bool tabs = tab != 0 && to / tab > (from + 1) / tab;
    out_.put(tabs ? '\t' : ' ');
    from += tabs ? tab - from % tab : 1;
  }
}

void Listing::print_columns(std::span<const Cell> cells) {
  const Vector<size_t> widths = fit_columns(cells);
  const size_t rows = divide_up(cells.size(), widths.size());
  for (size_t row = 0; row < rows; ++row) {
    size_t written = 0;
    size_t start = 0;
    for (size_t column = 0; column < widths.size(); start += widths[column++]) {
      const size_t index = options_.layout == Layout::Down ? column * rows + row : row * widths.size() + column;
      if (index >= cells.size()) break;
      pad(written, start);
      out_.write(cells[index].text);
      written = start + cells[index].width;
    }
    out_.put(options_.line_end);
  }
}

void Listing::print(std::string_view directory, std::span<const Entry> entries, std::span<const Entry> also_measured) {
  const bool detailed = options_.layout == Layout::Long;
  widths_ = {};
  if (detailed || ((options_.inodes || options_.blocks) && options_.layout != Layout::Commas)) {
    measure(entries);
    measure(also_measured);
  }
  if (!directory.empty() && (detailed || options_.blocks)) {
    uint64_t total = 0;
    for (const Entry& entry : entries) total += disk_usage(entry.stat);
    out_.print("total {}{}", blocks_text(total), options_.line_end);
  }
  Vector<Cell> cells;
  for (const Entry& entry : entries) {
    if (detailed) print_long(directory, entry);
    else if (options_.layout == Layout::Lines) out_.line(cell(entry).text, options_.line_end);
    else cells.push_back(cell(entry));
  }
  if (cells.empty()) return;
  if (options_.layout == Layout::Commas || line_width_ == 0) print_commas(cells);
  else print_columns(cells);
}

}  // namespace fuelsh::ls
