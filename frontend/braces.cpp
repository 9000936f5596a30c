#include "frontend/braces.h"

#include <algorithm>

#include "runtime/base/closer.h"
#include "runtime/base/recursion.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

struct Range {
  int64_t first = 0;
  int64_t last = 0;
  uint64_t step = 1;
  size_t width = 0;
  bool letters = false;
};

struct Group {
  size_t open = kNowhere;
  size_t close = 0;
  Vector<size_t> commas;
  Range range;  // when there are no commas
};

// The last position of the quoted or substituted text that starts at `at`, or `at` itself.
size_t skip_opaque(std::string_view text, size_t at) {
  const char c = text[at];
  if (c == '\\') return at + 1;
  const bool substitution =
      at + 1 < text.size() && ((c == '$' && text[at + 1] == '{') || (contains("$<>", c) && text[at + 1] == '('));
  if (!substitution && c != '\'' && c != '"' && c != '`') return at;
  const size_t start = substitution ? at + 1 : at;
  const size_t closer = find_closer(text.substr(start));
  return closer == kNowhere ? text.size() : start + closer;
}

bool parse_range(std::string_view text, Range& range) {
  const size_t dots = text.find("..");
  if (dots == kNowhere) return false;
  const std::string_view first = text.substr(0, dots);
  std::string_view last = text.substr(dots + 2);
  if (const size_t more = last.find(".."); more != kNowhere) {
    const std::optional<int64_t> step = parse_integer(last.substr(more + 2));
    if (!step) return false;
    range.step = std::max<uint64_t>(1, *step < 0 ? 0 - static_cast<uint64_t>(*step) : static_cast<uint64_t>(*step));
    last = last.substr(0, more);
  }
  range.letters = first.size() == 1 && last.size() == 1 && is_alpha(first[0]) && is_alpha(last[0]);
  const std::optional<int64_t> from = range.letters ? first[0] : parse_integer(first);
  const std::optional<int64_t> to = range.letters ? last[0] : parse_integer(last);
  if (!from || !to) return false;
  range.first = *from;
  range.last = *to;
  const auto padded = [](std::string_view n) {
    return (n.size() > 1 && n[0] == '0') || (n.size() > 2 && n.starts_with("-0"));
  };
  if (padded(first) || padded(last)) range.width = std::max(first.size(), last.size());
  return true;
}

Group find_group(std::string_view text) {
  for (size_t open = 0; open < text.size(); open = skip_opaque(text, open) + 1) {
    if (text[open] != '{') continue;
    Group group;
    int depth = 0;
    size_t at = open;
    for (; at < text.size(); at = skip_opaque(text, at) + 1) {
      if (text[at] == '{') ++depth;
      else if (text[at] == ',' && depth == 1) group.commas.push_back(at);
      else if (text[at] == '}' && --depth == 0) break;
    }
    charge_bytes(at - open, price::kHeavy);
    if (depth != 0 || (group.commas.empty() && !parse_range(text.substr(open + 1, at - open - 1), group.range)))
      continue;
    group.open = open;
    group.close = at;
    return group;
  }
  return {};
}

class Expander {
 public:
  // Text that is still to be expanded after the present piece.
  struct Pending {
    std::string_view text;
    const Pending* then;
  };

  explicit Expander(FunctionRef<void(std::string_view)> each) : each_(each) {}

  void expand(std::string_view text, const Pending* then) {
    charge(price::kItem + current_meter->fuel_for(text.size(), price::kByteLoop));
    const size_t mark = word_.size();
    const Group group = contains(text, '{') ? find_group(text) : Group{};
    word_ += text.substr(0, group.open);
    if (group.open == kNowhere) {
      if (then == nullptr) each_(word_);
      else descend([&] { expand(then->text, then->then); });
    } else {
      const Pending rest{text.substr(group.close + 1), then};
      if (group.commas.empty()) expand_range(group.range, rest);
      else expand_choices(text, group, rest);
    }
    word_.resize(mark);
  }

 private:
  void expand_choices(std::string_view text, const Group& group, const Pending& rest) {
    size_t start = group.open + 1;
    for (size_t i = 0; i <= group.commas.size(); ++i) {
      const size_t end = i < group.commas.size() ? group.commas[i] : group.close;
      descend([&] { expand(text.substr(start, end - start), &rest); });
      start = end + 1;
    }
  }

  void expand_range(const Range& range, const Pending& rest) {
    const bool up = range.first <= range.last;
    auto value = static_cast<uint64_t>(range.first);
    const auto last = static_cast<uint64_t>(range.last);
    const size_t mark = word_.size();
    for (uint64_t left = up ? last - value : value - last;; left -= range.step) {
      append_item(static_cast<int64_t>(value), range, rest.text.empty());
      descend([&] { expand(rest.text, rest.then); });
      word_.resize(mark);
      if (left < range.step) return;
      value = up ? value + range.step : value - range.step;
    }
  }

  void append_item(int64_t value, const Range& range, bool ends_word) {
    if (range.letters) {
      if (ends_word && value == '`') word_ += '\\';
      if (ends_word && value == '\\') word_ += "''";
      else word_ += static_cast<char>(value);
      return;
    }
    const Decimal digits(value);
    const size_t sign = value < 0 ? 1 : 0;
    owe_bytes(range.width, price::kCopy);
    word_.append(sign, '-').append(range.width - std::min(range.width, digits.view().size()), '0');
    word_ += digits.view().substr(sign);
  }

  FunctionRef<void(std::string_view)> each_;
  String word_;
};

}  // namespace

bool has_brace_expansion(std::string_view source) { return find_group(source).open != kNowhere; }

bool has_range_through_quotes(std::string_view source) {
  charge_bytes(source.size(), price::kByteLoop);
  for (size_t at = source.find("..", 1); at != kNowhere && at + 2 < source.size(); at = source.find("..", at + 1)) {
    const char first = source[at - 1];
    const char last = source[at + 2];
    if (is_alpha(first) && is_alpha(last) && is_upper(first) != is_upper(last)) return true;
  }
  return false;
}

void expand_braces(std::string_view source, FunctionRef<void(std::string_view)> each) {
  Expander(each).expand(source, nullptr);
}

}  // namespace fuelsh
