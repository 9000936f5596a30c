#include "builtins/text/pr_pages.h"

#include <algorithm>

#include "builtins/text/common.h"
#include "runtime/base/unicode.h"

namespace fuelsh::pr {
namespace {

constexpr int64_t kHeaderLines = 5;  // and as many for the footer

constexpr bool is_printable(char c) { return c >= ' ' && c <= '~'; }
constexpr int64_t next_stop(int64_t column, int64_t width) { return column + width - column % width; }

// An input whose pages end when they are full, or at a form feed.
class PagedInput {
 public:
  explicit PagedInput(Reader& reader) : reader_(reader) {}

  // False at the end of the input.
  bool begin_page() {
    // A form feed that follows a full page starts no further one.
    if (!std::exchange(fed_, false) && std::exchange(begun_, true) && fill() && rest_.starts_with('\f')) pass(1);
    begun_ = true;
    return fill();
  }
  // False at the end of the page.
  bool line(std::string_view& text) {
    if (fed_ || !fill()) return false;
    const size_t feed = rest_.find('\f');
    text = rest_.substr(0, feed);
    fed_ = feed != kNowhere;
    pass(fed_ ? feed + 1 : rest_.size());
    return feed != 0;
  }
  bool fed() const { return fed_; }

 private:
  bool fill() { return has_line_ = has_line_ || reader_.line(rest_); }
  void pass(size_t count) {
    rest_.remove_prefix(count);
    has_line_ = !rest_.empty();
  }

  Reader& reader_;
  std::string_view rest_;
  bool has_line_ = false;
  bool fed_ = false;
  bool begun_ = false;
};

// Holds spaces back, so that they may become tabs or be dropped at the end of a row.
class RowWriter {
 public:
  RowWriter(Writer& out, const Spacer& tabs) : out_(out), tabs_(tabs) {}

  void write(std::string_view text) {
    if (!tabs_.on) return out_.write(text);
    for (const char c : text) {
      if (c == ' ') {
        ++spaces_;
        continue;
      }
      settle();
      column += is_printable(c) ? 1 : c == '\b' ? -1 : 0;
      out_.put(c);
    }
  }
  void separate(std::string_view separator) {
    for (const char c : separator) {
      if (c != ' ') settle();
      if (c != ' ') out_.put(c);
      ++(c == ' ' ? spaces_ : column);
    }
    settle();
  }
  void pad_to(int64_t target) {
    spaces_ = target - column;
    if (!tabs_.on) settle();
  }
  void settle() {
    if (spaces_ <= 0) return;
    charge(spaces_ / 8);
    const int64_t goal = column + std::exchange(spaces_, 0);
    for (; tabs_.on && goal - column > 1 && next_stop(column, tabs_.width) <= goal;
         column = next_stop(column, tabs_.width))
      out_.put(tabs_.c);
    out_.fill(static_cast<size_t>(goal - std::exchange(column, goal)), ' ');
  }
  bool settled() const { return spaces_ == 0; }

  int64_t column = 0;

 private:
  Writer& out_;
  const Spacer& tabs_;
  int64_t spaces_ = 0;
};

class Paginator {
 public:
  Paginator(Process& process, const PageStyle& style, std::string_view date, std::string_view title)
      : process_(process),
        out_(process.out()),
        style_(style),
        date_(date),
        title_(title),
        separator_(style.separator.value_or("")),
        number_width_(style.numbers.c == '\t' ? next_stop(style.numbers.width, 8) : style.numbers.width + 1),
        rows_(std::max<int64_t>((style.length - (style.headers ? 2 * kHeaderLines : 0)) / spacing(), 1)),
        column_width_((style.width - row_number_width() - (style.columns - 1) * std::ssize(separator_)) /
                      style.columns) {}

  bool fits() const { return column_width_ >= 1; }

  void print(std::span<Reader> readers) {
    Vector<PagedInput> inputs(readers.begin(), readers.end());
    int64_t page = 1;
    for (; page <= style_.last_page && !failed(out_.error()); ++page) {
      bool more = false;
      for (PagedInput& input : inputs) more |= input.begin_page();
      if (!more) break;
      if (page == style_.first_page && style_.first_number) number_ = *style_.first_number;
      read_page(inputs);
      if (page >= style_.first_page) print_page(page, std::ranges::any_of(inputs, &PagedInput::fed));
    }
    if (style_.first_page >= page && style_.first_page > 1)
      process_.warn("starting page number {} exceeds page count {}", style_.first_page, std::max<int64_t>(page - 1, 1));
  }

 private:
  struct Cell {
    String text;
    int64_t width = 0;
    std::optional<int64_t> number;
  };

  int64_t spacing() const { return style_.double_space ? 2 : 1; }
  // Files side by side share one number for each row, which takes room of its own.
  int64_t row_number_width() const { return style_.merge && style_.numbers.on ? number_width_ : 0; }
  bool runs_down() const { return style_.columns > 1 && !style_.across && !style_.merge; }

  void add_cell(std::string_view line, bool numbered) {
    charge(price::kFileOperation + current_meter->fuel_for(line.size(), price::kHeavy));
    Cell& cell = cells_.emplace_back();
    if (numbered && style_.numbers.on) cell.number = number_++;
    if (cell.number && style_.truncates && !style_.merge) cell.width = number_width_;
    for (const char c : line) {
      const size_t size = cell.text.size();
      const int64_t width = cell.width + append_shown(cell, c);
      if (style_.truncates && width > column_width_) return cell.text.resize(size);
      cell.width = width;
    }
  }

  // Gives the width that the character takes.
  int64_t append_shown(Cell& cell, char c) const {
    const auto byte = static_cast<unsigned char>(c);
    if (c == '\t' || c == style_.input_tabs.c) {
      const int64_t width = next_stop(cell.width, c == style_.input_tabs.c ? style_.input_tabs.width : 8) - cell.width;
      charge(width / 8);
      cell.text.append(style_.input_tabs.on ? static_cast<size_t>(width) : 1, style_.input_tabs.on ? ' ' : c);
      return width;
    }
    if (is_printable(c) || !(style_.octal || style_.carets)) {
      if (c == '\b' && cell.width == 0) return 0;
      cell.text += c;
      return is_printable(c) ? 1 : c == '\b' ? -1 : 0;
    }
    charge(price::kItem);
    const String shown =
        style_.octal || byte > 127 ? formatted("\\{:03o}", byte) : String{'^', static_cast<char>(c ^ 64)};
    cell.text += shown;
    return std::ssize(shown);
  }

  void read_page(std::span<PagedInput> inputs) {
    cells_.clear();
    std::string_view line;
    while (!style_.merge && std::ssize(cells_) < rows_ * style_.columns && inputs[0].line(line)) add_cell(line, true);
    for (int64_t row = 0; style_.merge && row < rows_; ++row) {
      bool any = false;
      for (PagedInput& input : inputs) {
        const bool has_line = input.line(line);
        add_cell(has_line ? line : "", &input == inputs.data());
        any |= has_line;
      }
      if (any) continue;
      cells_.resize(cells_.size() - inputs.size());
      --number_;
      return;
    }
  }

  void print_header(int64_t page) {
    const String number = formatted("Page {}", page);
    const auto width = [&](std::string_view text) {
      return static_cast<int64_t>(process_.utf8() ? count_characters(text) : text.size());
    };
    const int64_t room = std::max<int64_t>(style_.width - width(date_) - width(title_) - width(number), 0);
    const auto after = [&](int64_t spaces, std::string_view text) {
      out_.fill(static_cast<size_t>(spaces), ' ');
      out_.write(text);
    };
    after(style_.margin, "\n\n");
    after(style_.margin, date_);
    after(std::max<int64_t>(room / 2, 1), title_);
    after(std::max<int64_t>(room - room / 2, 1), number);
    out_.write("\n\n\n");
  }

  void print_number(RowWriter& row, int64_t number) const {
    const auto digits = static_cast<size_t>(style_.numbers.width);
    charge_bytes(digits, price::kByteLoop);
    const String text = formatted("{:>{}}", number, digits);
    row.write(std::string_view(text).substr(text.size() - digits));
    if (style_.columns > 1 && style_.numbers.c == '\t')
      return row.write(String(static_cast<size_t>(number_width_) - digits, ' '));
    row.write({&style_.numbers.c, 1});
    if (style_.numbers.c == '\t') row.column = next_stop(row.column, style_.output_tabs.width);
  }

  void print_cell(RowWriter& row, const Cell& cell, int64_t column) const {
    const int64_t gap = std::ssize(separator_);
    const int64_t start = column == 0         ? style_.margin
                          : !style_.truncates ? 0
                                              : style_.margin + row_number_width() + column * (column_width_ + gap);
    if (const int64_t edge = start - (column == 0 ? 0 : gap); edge > 0) row.pad_to(edge);
    if (column > 0 || style_.separator) row.separate(column > 0 ? separator_ : "");
    if (cell.number) print_number(row, *cell.number);
    row.write(cell.text);
    if (runs_down() && row.settled()) row.column = start + cell.width;
  }

  void print_page(int64_t page, bool fed) {
    charge(price::kUtility);
    if (style_.headers) print_header(page);
    const int64_t count = std::ssize(cells_);
    const int64_t columns = style_.columns;
    const int64_t rows = (count + columns - 1) / columns;
    for (int64_t index = 0; index < rows; ++index) {
      RowWriter row(out_, style_.output_tabs);
      // Columns that run down are balanced: the first ones have one more line.
      for (int64_t column = 0; column < columns && index * columns + column < count; ++column) {
        const int64_t down = column * (count / columns) + std::min(column, count % columns) + index;
        print_cell(row, cells_[static_cast<size_t>(runs_down() ? down : index * columns + column)], column);
      }
      const bool ran_out = fed || count < (runs_down() ? rows_ : rows) * columns;
      out_.fill(static_cast<size_t>(!style_.headers && index + 1 == rows && ran_out ? 1 : spacing()), '\n');
    }
    if (style_.headers && !style_.form_feeds)
      out_.fill(static_cast<size_t>((rows_ - rows) * spacing() + kHeaderLines), '\n');
    else if (style_.headers || (fed && style_.keeps_form_feeds)) out_.put('\f');
  }

  Process& process_;
  Writer& out_;
  const PageStyle& style_;
  std::string_view date_;
  std::string_view title_;
  std::string_view separator_;
  int64_t number_width_;
  int64_t rows_;
  int64_t column_width_;
  int64_t number_ = 1;
  Vector<Cell> cells_;
};

}  // namespace

bool print_pages(Process& process, PageStyle style, std::span<Reader> inputs, std::string_view date,
                 std::string_view title) {
  if (style.length <= 2 * kHeaderLines) style.headers = false;
  if (style.merge) style.columns = std::ssize(inputs);
  if (style.columns > 1) {
    if (!style.separator || style.separator == "\t") style.separator = style.joins ? "\t" : " ";
    style.input_tabs.on |= style.separator != "\t";
    style.truncates = style.output_tabs.on = true;
  }
  style.truncates &= !style.joins;
  Paginator paginator(process, style, date, title);
  if (paginator.fits()) paginator.print(inputs);
  else process.fail("page width too narrow");
  return paginator.fits();
}

}  // namespace fuelsh::pr
