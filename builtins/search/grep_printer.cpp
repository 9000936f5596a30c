#include "builtins/search/grep_printer.h"

#include <algorithm>

namespace fuelsh {
namespace {

constexpr size_t kFirstLook = 96 << 10;  // as much as GNU grep reads at first
constexpr size_t kLongestTail = 1024;

}  // namespace

GrepPrinter::GrepPrinter(Process& process, const Regex& regex, const Selection& selection, const GrepOutput& output)
    : process_(process), out_(process.out()), regex_(regex), selection_(selection), output_(output) {
  if (output.colour) read_palette();
}

void GrepPrinter::read_palette() {
  constexpr std::string_view kPaintNames[] = {"ms", "mc", "sl", "cx", "fn", "ln", "bn", "se"};
  palette_ = {"01;31", "01;31", "", "", "35", "32", "32", "36"};
  const String old = process_.getenv("GREP_COLOR").value_or("");
  const bool has_old = !old.empty() && old.find_first_not_of("0123456789;") == kNowhere;
  if (has_old) palette_text_ = "mt=" + old + ":";
  palette_text_ += process_.getenv("GREP_COLORS").value_or("");
  for (std::string_view rest = palette_text_; !rest.empty();) {
    const std::string_view item = rest.substr(0, rest.find(':'));
    charge(4 * price::kItem + current_meter->fuel_for(item.size(), price::kScan));
    rest.remove_prefix(std::min(item.size() + 1, rest.size()));
    if (item == "ne") erase_ = "";
    if (item == "rv") reversed_ = selection_.invert;
    if (item.find('=') != 2) continue;
    for (size_t paint = 0; paint < palette_.size(); ++paint) {
      if (item.starts_with(kPaintNames[paint]) || (paint <= kContextMatch && item.starts_with("mt"))) {
        palette_[paint] = item.substr(3);
      }
    }
  }
  const auto is_old = [&](Paint paint) { return palette_[paint].data() == palette_text_.data() + 3; };
  if (has_old && (is_old(kSelectedMatch) || is_old(kContextMatch))) {
    process_.warn("warning: GREP_COLOR='{0}' is deprecated; use GREP_COLORS='mt={0}'", old);
  }
}

bool GrepPrinter::search(Reader& input, std::string_view name, bool show_name) {
  name_ = name;
  show_name_ = show_name;
  withheld_ = false;
  const bool detects = output_.binary != GrepOutput::Binary::AsText && selection_.delimiter == '\n';
  binary_ = detects && peek_for_nul(input, kFirstLook) != kNowhere;
  file_ = input.stream() != nullptr && input.stream()->stat().is_regular() ? &input : nullptr;
  if (output_.align && input.stream() != nullptr) {
    const Stat stat = input.stream()->stat();
    number_width_ =
        Decimal(stat.is_regular() ? static_cast<int64_t>(stat.size) + selection_.numbered : INT64_MAX).view().size();
  }
  int64_t count = search_lines(input, regex_, selection_, *this);
  if (binary_ && output_.binary == GrepOutput::Binary::Skip) count = 0;
  if (output_.quiet) return count > 0;
  if (output_.listing != GrepOutput::Listing::None) {
    if ((count > 0) == (output_.listing == GrepOutput::Listing::Matching)) write_name('\n');
  } else if (output_.count) {
    if (show_name) write_name(':');
    out_.line(Decimal(count));
  } else if (withheld_ && output_.binary == GrepOutput::Binary::Report) {
    process_.warn("{}: binary file matches", name);
  }
  return count > 0;
}

bool GrepPrinter::begin_block(Bytes& block, uint64_t offset) {
  if (failed(out_.error())) return false;
  if (output_.binary == GrepOutput::Binary::AsText || selection_.delimiter != '\n') return true;
  // The first block was looked at in search(), unless a long line took it further. A NUL also counts if it is in the
  // unfinished line that was read with a block, which only a file can be asked for without waiting.
  if (!binary_ && (offset > 0 || block.view().find('\n') + 1 >= block.size() || block.view().back() != '\n')) {
    binary_ = contains(block, '\0') || (file_ != nullptr && peek_for_nul(*file_, kLongestTail) != kNowhere);
  }
  if (binary_ && output_.binary == GrepOutput::Binary::Skip) return false;
  if (binary_) turn_nuls_into_newlines(block);
  return true;
}

bool GrepPrinter::printable(std::string_view text) {
  if (!output_.utf8 || output_.binary == GrepOutput::Binary::AsText) return true;
  const std::string_view wide = text.substr(ascii_prefix_length(text));
  if (wide.empty()) return true;
  charge_bytes(wide.size(), price::kByteLoop);
  const bool valid = is_valid_utf8(wide);
  withheld_ |= !valid;
  return valid;
}

bool GrepPrinter::show_all(std::string_view lines) {
  if (!output_.shows_lines()) return output_.count && !output_.quiet && output_.listing == GrepOutput::Listing::None;
  const bool decorated = show_name_ || selection_.numbered || output_.byte_offsets || output_.only_matching ||
                         output_.colour || output_.group_separator || output_.line_buffered;
  if (decorated || binary_ || !is_ascii(lines)) return false;
  out_.write(lines);
  return true;
}

bool GrepPrinter::show(const FoundLine& line) {
  if (!output_.shows_lines()) return !output_.quiet && output_.listing == GrepOutput::Listing::None;
  if (binary_) {
    withheld_ |= line.selected;
    return !line.selected;
  }
  if (std::exchange(any_shown_, true) && line.after_gap && output_.group_separator) {
    write(kSeparator, *output_.group_separator);
    out_.put('\n');
  }
  const bool matching = line.selected != selection_.invert;
  if (output_.only_matching) {
    if (matching) write_matches(line);
  } else if (printable(line.text)) {
    write_head(line, line.offset, line.text.empty());
    if (output_.colour) write_highlighted(line);
    else out_.write(line.text);
    out_.put(selection_.delimiter);
  }
  if (output_.line_buffered) out_.flush();
  return true;
}

void GrepPrinter::write_matches(const FoundLine& line) {
  RegexSpan whole[1];
  for_each_match(regex_, line.text, whole, output_.utf8, [&](RegexSpan match) {
    if (match.end <= match.begin || !printable(match.of(line.text))) return;
    write_head(line, line.offset + match.begin, false);
    write(line.selected ? kSelectedMatch : kContextMatch, match.of(line.text));
    out_.put(selection_.delimiter);
  });
}

void GrepPrinter::write_highlighted(const FoundLine& line) {
  const Paint base = line.selected != reversed_ ? kSelectedLine : kContextLine;
  const Paint highlight = line.selected ? kSelectedMatch : kContextMatch;
  size_t written = 0;
  RegexSpan whole[1];
  if (line.selected != selection_.invert && !palette_[highlight].empty()) {
    for_each_match(regex_, line.text, whole, output_.utf8, [&](RegexSpan match) {
      if (match.end <= match.begin || match.begin < written) return;
      if (!palette_[base].empty()) out_.print("\33[{}m{}", palette_[base], erase_);
      out_.write(line.text.substr(written, match.begin - written));
      write(highlight, match.of(line.text));
      written = match.end;
    });
  }
  if (written < line.text.size()) write(base, line.text.substr(written));
}

void GrepPrinter::write_head(const FoundLine& line, uint64_t offset, bool empty) {
  const char separator = line.selected ? ':' : '-';
  if (show_name_) write_name(separator);
  if (selection_.numbered) write_number(kNumber, line.number, separator);
  if (output_.byte_offsets) write_number(kOffset, static_cast<int64_t>(offset), separator);
  if (output_.align && !empty && (show_name_ || selection_.numbered || output_.byte_offsets)) out_.put('\t');
}

void GrepPrinter::write_name(char separator) {
  write(kName, name_);
  if (output_.nul_after_name || separator == '\n') out_.put(output_.nul_after_name ? '\0' : '\n');
  else write(kSeparator, {&separator, 1});
}

void GrepPrinter::write_number(Paint paint, int64_t number, char separator) {
  charge(price::kItem);
  if (number_width_ > 0) write(paint, formatted("{:{}}", number, number_width_));
  else write(paint, Decimal(number));
  write(kSeparator, {&separator, 1});
}

void GrepPrinter::write(Paint paint, std::string_view text) {
  if (palette_[paint].empty()) return out_.write(text);
  charge(4 * price::kItem);
  out_.print("\33[{0}m{1}{2}\33[m{1}", palette_[paint], erase_, text);
}

}  // namespace fuelsh
