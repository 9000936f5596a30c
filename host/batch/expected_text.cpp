#include "host/batch/expected_text.h"

#include <algorithm>

#include "host/api/json.h"
#include "host/batch/job.h"
#include "runtime/base/sort.h"
#include "runtime/regex/regex.h"

namespace fuelsh {
namespace {

// The line that starts at `start`, with its newline; of a long one, the part around `at`.
std::string excerpt(std::string_view text, size_t start, size_t at) {
  constexpr size_t kAround = 100;
  if (start == text.size()) return "null";
  const size_t line_end = std::min(text.find('\n', at), text.size() - 1) + 1;
  size_t begin = std::max(start, at - std::min(at, kAround));
  size_t end = std::min(line_end, at + kAround);
  const auto inside_character = [&](size_t index) { return (text[index] & 0xC0) == 0x80; };
  while (begin > start && begin < at && inside_character(begin)) ++begin;
  while (end < line_end && end > at && inside_character(end)) --end;
  return json_string(std::string(begin > start ? "..." : "").append(text, begin, end - begin) +
                     (end < line_end ? "..." : ""));
}

// At the end of each line, and the blank lines at the end. What is left does not end in a newline.
String without_trailing_space(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  String kept;
  for_each_line(text.substr(0, text.find_last_not_of(kSpace) + 1), [&](std::string_view line) {
    charge(price::kStep + current_meter->fuel_for(line.size(), price::kCopy));
    kept.append(line.substr(0, line.find_last_not_of(kSpace) + 1)).append(line.ends_with('\n') ? "\n" : "");
  });
  return kept;
}

Vector<std::string_view> lines_in_order(std::string_view text) {
  Vector<std::string_view> lines;
  for_each_line(text, [&](std::string_view line) { lines.push_back(line.substr(0, line.find('\n'))); });
  merge_sort(lines, [](std::string_view a, std::string_view b) {
    charge(price::kStep + current_meter->fuel_for(std::min(a.size(), b.size()), price::kScan));
    return a < b;
  });
  return lines;
}

// Gives the first line that is missing, and the first that is one too many.
std::optional<TextDifference> compare_in_any_order(std::string_view expected, std::string_view actual) {
  const Vector<std::string_view> wanted = lines_in_order(expected);
  const Vector<std::string_view> found = lines_in_order(actual);
  const auto first_unmatched = [](const Vector<std::string_view>& lines, const Vector<std::string_view>& others) {
    Vector<std::string_view> unmatched;
    std::ranges::set_difference(lines, others, std::back_inserter(unmatched));
    const auto first = std::ranges::min_element(unmatched, {}, &std::string_view::data);
    return first != unmatched.end() ? std::optional(*first) : std::nullopt;
  };
  const std::optional<std::string_view> missing = first_unmatched(wanted, found);
  const std::optional<std::string_view> surplus = first_unmatched(found, wanted);
  if (!missing && !surplus) return std::nullopt;
  return TextDifference{missing ? json_excerpt(*missing) : "null", surplus ? json_excerpt(*surplus) : "null",
                        surplus ? static_cast<size_t>(std::count(actual.data(), surplus->data(), '\n')) + 1 : 0};
}

// It is compiled alone first, so that one such as `a)|(b` cannot undo the anchors. What follows it ends any open \Q
// or comment, and otherwise means nothing.
std::optional<TextDifference> compare_with_pattern(std::string_view pattern, std::string_view actual, Kernel& kernel) {
  const auto compiled = [&](std::string_view source) {
    const CompiledRegex made = compile_any_of(kernel, {&source, 1}, {.syntax = RegexSyntax::Perl});
    if (!made.regex) throw Error("expect: pattern: " + std::string(made.error));
    return made.regex;
  };
  compiled(pattern);
  if (compiled(String("\\A(?:").append(pattern).append("\\E(?x)\n)\\Z"))->matches(actual)) return std::nullopt;
  return TextDifference{json_excerpt(pattern), json_excerpt(actual)};
}

}  // namespace

std::string json_string(std::string_view text) {
  std::string json;
  append_json_string(json, text);
  return json;
}

std::string json_excerpt(std::string_view text) {
  const size_t shown = json_prefix(text, 200);
  return json_string(std::string(text.substr(0, shown)) + (shown < text.size() ? "..." : ""));
}

std::string TextDifference::members() const {
  std::string json;
  if (line > 0) json += ", \"line\": " + std::to_string(line);
  if (column > 0) json += ", \"column\": " + std::to_string(column);
  if (!at.empty()) json += ", \"at\": " + json_excerpt(at);
  return json + ", \"expected\": " + expected + ", \"actual\": " + actual;
}

std::optional<TextDifference> compare_bytes(std::string_view expected, std::string_view actual) {
  if (expected == actual) return std::nullopt;
  const auto at = static_cast<size_t>(std::ranges::mismatch(expected, actual).in1 - expected.begin());
  const std::string_view same = expected.substr(0, at);
  const size_t start = same.rfind('\n') + 1;
  return TextDifference{excerpt(expected, start, at), excerpt(actual, start, at),
                        static_cast<size_t>(std::ranges::count(same, '\n')) + 1, at - start + 1};
}

std::optional<TextDifference> compare(const ExpectedText& expected, std::string_view actual, Kernel& kernel) {
  using Kind = ExpectedText::Kind;
  if (expected.kind >= Kind::Json) return compare_json(expected.text, actual, expected.kind == Kind::JsonLines);
  String trimmed;
  if (expected.ignore_trailing_space) actual = trimmed = without_trailing_space(actual);
  if (expected.kind == Kind::Pattern) return compare_with_pattern(expected.text, actual, kernel);
  const auto compare_lines = expected.ignore_line_order ? compare_in_any_order : compare_bytes;
  if (expected.ignore_trailing_space) return compare_lines(without_trailing_space(expected.text), actual);
  return compare_lines(expected.text, actual);
}

}  // namespace fuelsh
