#include "builtins/search/pattern_list.h"

#include "runtime/base/text.h"

namespace fuelsh {

void PatternList::add(std::string_view pattern) {
  charge(price::kItem + current_meter->fuel_for(pattern.size(), price::kScan));
  given_ = true;
  patterns_.push_back(pattern);
}

void PatternList::add_lines(std::string_view text) {
  for (size_t end = text.find('\n'); end != kNowhere; end = text.find('\n')) {
    add(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  add(text);
}

bool PatternList::add_file(Process& process, std::string_view path) {
  Result<Reader> input = process.open_reader(path);
  if (!input) {
    process.report(path, input.error());
    return false;
  }
  given_ = true;
  const std::string_view text = files_.emplace_back(input->all());
  if (!text.empty()) add_lines(text.substr(0, text.size() - size_t{text.ends_with('\n')}));
  return true;
}

std::optional<int64_t> parse_line_count(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  text = trim_space(text);
  if (text.starts_with('+')) text.remove_prefix(1);
  if (text.empty() || !all_digits(text)) return std::nullopt;
  constexpr int64_t kLargest = INT64_MAX - 1;  // short of Selection::kAll, which no count should turn into
  return std::min(parse_integer(text).value_or(kLargest), kLargest);
}

}  // namespace fuelsh
