// diff -D and the --...-format options: both files merged through templates.
#include "builtins/diff/report.h"
#include "builtins/support/directive.h"

namespace fuelsh::diff {
namespace {

class MergeWriter {
 public:
  MergeWriter(const Comparison& comparison, Process& process)
      : files_(comparison), layout_(comparison.layout), process_(process), out_(process.out()) {}

  void group(std::string_view format, const Change& change) {
    const auto number = [&](char letter) -> std::optional<Index> {
      const Range range = change.side[is_upper(letter) ? 1 : 0];
      const Index values[] = {range.begin, range.begin + 1, range.end, range.end + 1, range.size()};
      const size_t index = std::string_view("eflmn").find(to_lower(letter));
      return index != kNowhere ? std::optional(values[index]) : std::nullopt;
    };
    expand(format, number, [&](char letter) {
      if (letter == '<') lines(layout_.old_line, 0, change);
      else if (letter == '>') lines(layout_.new_line, 1, change);
      else if (letter == '=') lines(layout_.unchanged_line, 0, change);
      else if (letter == '(' && process_.status() == 0) process_.lack("%(A=B?T:E) in a group format");
      return contains("<>=", letter);
    });
  }

 private:
  using Numbers = FunctionRef<std::optional<Index>(char letter)>;

  void lines(const Layout::Template& format, int side, const Change& change) {
    for (Index at = change.side[side].begin; at < change.side[side].end; ++at) {
      const std::string_view line = files_.line(side, at);
      const auto number = [&](char letter) { return letter == 'n' ? std::optional(at + 1) : std::nullopt; };
      expand(format.value_or(layout_.any_line.value_or("%l\n")), number, [&](char letter) {
        if (to_lower(letter) == 'l') out_.write(letter == 'L' ? line : without_newline(line));
        return to_lower(letter) == 'l';
      });
    }
  }

  // %c'x' and %c'\101'. This and the next give the length of the directive after its %, or 0.
  size_t character(std::string_view rest) {
    const size_t close = rest.substr(0, 7).find('\'', 3);
    if (!rest.starts_with("c'") || close == kNowhere || (close > 3 && rest[2] != '\\')) return 0;
    int code = close == 3 ? rest[2] : 0;
    for (const char digit : rest.substr(3, close - 3)) code = code * 8 + digit - '0';
    out_.put(static_cast<char>(code));
    return close + 1;
  }

  // %-5dn and the like.
  size_t numeral(std::string_view rest, Numbers number) {
    const size_t size = rest.size();
    const Directive directive = Directive::take(rest);
    if (directive.sign != 0 || directive.alternate || rest.size() < 2 || !contains("doxX", rest[0])) return 0;
    const std::optional<Index> value = number(rest[1]);
    if (!value) return 0;
    directive.with_letter(rest[0]).write_signed(out_, *value);
    return size - rest.size() + 2;
  }

  void expand(std::string_view format, Numbers number, FunctionRef<bool(char letter)> write_text) {
    charge(price::kItem + std::ssize(format) * price::kItem);
    while (!format.empty()) {
      const char c = format[0];
      format.remove_prefix(1);
      size_t length = 0;
      if (c == '%' && format.starts_with('%')) format.remove_prefix(1);
      else if (c == '%' && !format.empty())
        length = write_text(format[0]) ? 1 : format[0] == 'c' ? character(format) : numeral(format, number);
      if (length == 0) out_.put(c);
      format.remove_prefix(length);
    }
  }

  const Comparison& files_;
  const Layout& layout_;
  Process& process_;
  Writer& out_;
};

}  // namespace

void write_merged(const Comparison& comparison, Process& process) {
  const Layout& layout = comparison.layout;
  const std::string_view removed = layout.old_group.value_or(layout.changed_group.value_or("%<"));
  const std::string_view added = layout.new_group.value_or(layout.changed_group.value_or("%>"));
  const String replaced(layout.changed_group.value_or(String(removed).append(added)));
  MergeWriter writer(comparison, process);
  comparison.walk([&](const Change& stretch) { writer.group(layout.unchanged_group.value_or("%="), stretch); },
                  [&](const Change& change) {
                    writer.group(change.side[0].empty() ? added : change.side[1].empty() ? removed : replaced, change);
                  });
}

}  // namespace fuelsh::diff
