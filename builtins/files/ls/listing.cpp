#include "builtins/files/ls/listing.h"

#include <algorithm>

#include "builtins/files/dialogue.h"
#include "builtins/files/facts.h"
#include "builtins/support/calendar.h"
#include "builtins/support/file_mode.h"
#include "builtins/support/sizes.h"
#include "runtime/base/unicode.h"

namespace fuelsh::ls {
namespace {

using namespace files;

constexpr size_t kGap = 2;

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

std::optional<size_t> parse_columns(std::string_view text) {
  const std::optional<uint64_t> count = parse_c_unsigned(text);
  if (!count && (text.empty() || !all_digits(text) || text[0] == '0')) return std::nullopt;
  return count && *count <= INT32_MAX ? static_cast<size_t>(*count) : 0;
}

bool Listing::prepare() {
  quoting_ = options_.quoting ? *options_.quoting : quoting_style_of_environment(process_, QuotingStyle::Literal);
  if (options_.colored) palette_ = Palette::of_environment(process_);
  if (options_.unit) {
    block_unit_ = size_unit_ = *options_.unit;
  } else if (options_.blocks || options_.layout == Layout::Long) {
    const BlockSize unit = BlockSize::of_environment(process_, "LS_BLOCK_SIZE");
    if (!options_.kibibytes) block_unit_ = unit;
    if (process_.getenv("LS_BLOCK_SIZE") || process_.getenv("BLOCK_SIZE")) size_unit_ = unit;
  }
  if (options_.layout == Layout::Lines && !palette_) return true;
  const auto setting = [&](std::optional<size_t> given, std::string_view variable, size_t usual) {
    return given ? *given : parse_columns(process_.getenv(variable).value_or("")).value_or(usual);
  };
  line_width_ = setting(options_.width, "COLUMNS", line_width_);
  tab_size_ = palette_ ? 0 : setting(options_.tab_size, "TABSIZE", tab_size_);
  return options_.layout != Layout::Long || prepare_times();
}

bool Listing::looks_through_links() const {
  return options_.directories_first || (options_.layout == Layout::Long && options_.marks >= Marks::FileType) ||
         (palette_ && palette_->looks_through_links(options_.layout == Layout::Long));
}

void Listing::finish() {
  if (palette_) out_.write(palette_->finish());
}

bool Listing::prepare_times() {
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

String Listing::quote(std::string_view name, std::string_view special) const {
  if (quoting_ == QuotingStyle::Literal && !options_.hide_controls) return String(name);
  String text = in_style(quoting_, name, process_.utf8(), special);
  return options_.hide_controls ? without_controls(text, process_.utf8()) : text;
}

// A name's own characters must not be taken for a mark.
String Listing::shown_name(std::string_view name) const {
  if (quoting_ == QuotingStyle::Literal) return quote(name, "");
  const std::string_view marks = options_.marks == Marks::Classify   ? "=>@|"
                                 : options_.marks == Marks::FileType ? "*=>@|"
                                                                     : "";
  return quote(name, formatted("{}{}", marks, quoting_ == QuotingStyle::Escape ? " " : ""));
}

const String& Listing::account(Names& names, uint32_t id) {
  const auto [entry, is_new] = names.try_emplace(id);
  const auto name_of = &names == &user_names_ ? user_name_or_number : group_name_or_number;
  if (is_new) entry->second = options_.numeric_ids ? String(Decimal(id).view()) : name_of(process_, id);
  return entry->second;
}

String Listing::size_text(const Stat& stat) const {
  if (stat.type == FileType::Device) return formatted("{}, {}", device_id(stat).major, device_id(stat).minor);
  return size_unit_.show(stat.size);
}

void Listing::measure(std::span<const Entry> entries) {
  const auto widen = [](size_t& width, std::string_view text) { width = std::max(width, text.size()); };
  for (const Entry& entry : entries) {
    charge(price::kFileOperation);
    if (entry.unknown) continue;
    widen(widths_.inode, Decimal(entry.stat.inode));
    widen(widths_.blocks, blocks_text(disk_usage(entry.stat)));
    widen(widths_.links, Decimal(entry.stat.links));
    widen(widths_.owner, account(user_names_, entry.stat.owner));
    widen(widths_.group, account(group_names_, entry.stat.group));
    widen(widths_.size, size_text(entry.stat));
  }
}

String Listing::prefix(const Entry& entry) const {
  String text;
  if (options_.inodes)
    append_format(text, "{:>{}} ", entry.unknown ? "?" : Decimal(entry.stat.inode).view(), widths_.inode);
  if (options_.blocks)
    append_format(text, "{:>{}} ", entry.unknown ? "?" : blocks_text(disk_usage(entry.stat)), widths_.blocks);
  if (options_.context && options_.layout != Layout::Long) text += "? ";
  return text;
}

std::string_view Listing::mark(const Stat& stat) const {
  if (stat.is_directory()) return options_.marks >= Marks::Slash ? "/" : "";
  if (stat.is_program()) return options_.marks == Marks::Classify ? "*" : "";
  if (options_.marks < Marks::FileType) return "";
  return stat.is_symlink() ? "@" : stat.type == FileType::Fifo ? "|" : "";
}

Listing::Cell Listing::cell(const Entry& entry) {
  charge(price::kPathStep);
  Cell cell{&entry, shown_name(entry.name)};
  if (options_.layout == Layout::Lines || options_.layout == Layout::Long) return cell;
  cell.width = prefix(entry).size() + text_width(cell.name) + mark(entry.stat).size();
  if (indents_unquoted_ && cell.name.size() == entry.name.size()) ++cell.width;
  return cell;
}

void Listing::write_name(const Entry& entry, std::string_view name, size_t column) {
  if (indents_unquoted_ && name.size() == entry.name.size()) out_.put(' ');
  if (!palette_) return out_.write(name);
  const bool wraps = line_width_ != 0 && column / line_width_ != (column + name.size() - 1) / line_width_;
  out_.write(palette_->paint(palette_->of_file(entry.name, entry.stat, entry.target), name, wraps));
}

void Listing::write_cell(const Cell& cell, size_t column) {
  if (palette_) out_.write(palette_->begin_entry());
  out_.write(prefix(*cell.entry));
  write_name(*cell.entry, cell.name, column);
  out_.write(mark(cell.entry->stat));
}

void Listing::print_long(std::string_view directory, const Entry& entry) {
  constexpr Nanoseconds kHalfYear = 15778476 * kSecond;
  charge(price::kUtility);
  const Stat& stat = entry.stat;
  const auto known = [&](std::string_view text) { return entry.unknown ? "?" : text; };
  String mode = mode_string(stat);
  if (entry.unknown) mode.replace(1, mode.size(), mode.size() - 1, '?');
  String facts = formatted("{}{} {:>{}} ", prefix(entry), mode, known(Decimal(stat.links)), widths_.links);
  const auto add_account = [&](const String& name, size_t width) {
    if (all_digits(name)) append_format(facts, "{:>{}} ", known(name), width);
    else append_format(facts, "{:<{}} ", known(name), width);
  };
  if (!options_.no_owner) add_account(account(user_names_, stat.owner), widths_.owner);
  if (!options_.no_group) add_account(account(group_names_, stat.group), widths_.group);
  if (options_.author) add_account(account(user_names_, stat.owner), widths_.owner);
  if (options_.context) facts += "? ";
  const Nanoseconds time = stat.*options_.time;
  const bool recent = time > process_.now() - kHalfYear && time <= process_.now();
  const String date = format_time(process_, recent ? recent_format_ : old_format_, Moment::at(time));
  append_format(facts, "{:>{}} {:>{}} ", known(size_text(stat)), widths_.size, known(date),
                entry.unknown ? date.size() : 0);
  if (palette_) out_.write(palette_->begin_entry());
  out_.write(facts);
  write_name(entry, shown_name(entry.name), facts.size());
  if (!stat.is_symlink() || entry.unknown) return out_.line(entry.unknown ? "" : mark(stat), options_.line_end);
  const String target = *process_.files.read_link(join_path(directory, entry.name));
  const String shown = shown_name(target);
  out_.print(" -> {}", palette_ ? palette_->paint(palette_->of_target(target, entry.target), shown, false) : shown);
  out_.line(entry.target && options_.marks >= Marks::FileType ? mark(*entry.target) : "", options_.line_end);
}

void Listing::print_commas(std::span<const Cell> cells) {
  size_t column = 0;
  for (const Cell& cell : cells) {
    if (&cell != cells.data()) {
      const bool fits = line_width_ == 0 || column + cell.width + kGap < line_width_;
      out_.line(options_.layout == Layout::Commas ? "," : " ", fits ? ' ' : options_.line_end);
      column = fits ? column + kGap : 0;
    }
    write_cell(cell, column);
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
  const size_t tab = tab_size_;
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
      write_cell(cells[index], start);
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
  const bool in_columns =
      detailed || (options_.layout != Layout::Lines && options_.layout != Layout::Commas && line_width_ != 0);
  const bool sometimes_quotes =
      quoting_ == QuotingStyle::Shell || quoting_ == QuotingStyle::ShellEscape || quoting_ == QuotingStyle::CMaybe;
  indents_unquoted_ = in_columns && sometimes_quotes && std::ranges::any_of(entries, [&](const Entry& entry) {
                        return shown_name(entry.name).size() != entry.name.size();
                      });
  Vector<Cell> cells;
  for (const Entry& entry : entries) {
    if (detailed) {
      print_long(directory, entry);
    } else if (options_.layout == Layout::Lines) {
      write_cell(cell(entry), 0);
      out_.put(options_.line_end);
    } else {
      cells.push_back(cell(entry));
    }
  }
  if (cells.empty()) return;
  if (options_.layout == Layout::Commas || line_width_ == 0) print_commas(cells);
  else print_columns(cells);
}

}  // namespace fuelsh::ls
