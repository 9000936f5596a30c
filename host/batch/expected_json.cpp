// Comparing JSON by its values. No tree is built, so memory follows the expected text and not the script's output.
#include <algorithm>

#include "host/api/json.h"
#include "host/batch/expected_text.h"
#include "runtime/base/map.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

using Found = std::optional<TextDifference>;

// One spelling for each value, of any size: 1, 1.0 and 10e-1 all give "1e0".
std::string canonical_number(std::string_view text) {
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  const std::optional<int64_t> written = mark < text.size() ? parse_integer(text.substr(mark + 1)) : 0;
  if (!written || *written > INT32_MAX || *written < INT32_MIN) return std::string(text);
  std::string digits(text.substr(0, mark).substr(text.starts_with('-') ? 1 : 0));
  const size_t point = std::min(digits.find('.'), digits.size());
  digits.erase(point, 1);
  const size_t end = digits.find_last_not_of('0') + 1;
  if (end == 0) return "0";
  const int64_t exponent = *written + static_cast<int64_t>(point) - static_cast<int64_t>(end);
  return (text.starts_with('-') ? "-" : "") + digits.substr(0, end).substr(digits.find_first_not_of('0')) + 'e' +
         std::to_string(exponent);
}

// An absent value is empty.
TextDifference unlike(std::string_view expected, std::string_view actual) {
  return {expected.empty() ? "null" : json_excerpt(expected), actual.empty() ? "null" : json_excerpt(actual)};
}

Found compare_values(std::string_view expected, std::string_view actual);

Found beneath(const std::string& step, std::string_view expected, std::string_view actual) {
  Found found = compare_values(expected, actual);
  if (found) found->at.insert(0, step);
  return found;
}

// `each_actual` calls its argument when its reader is at an item.
Found compare_items(std::string_view expected, JsonReader& actual, FunctionRef<void(FunctionRef<void()>)> each_actual) {
  Vector<std::string_view> wanted;
  JsonReader reader(expected);
  reader.array([&] { wanted.push_back(reader.skip()); });
  Found found;
  size_t index = 0;
  const auto compare_next = [&](std::string_view item) {
    if (!found) found = beneath('[' + std::to_string(index) + ']', index < wanted.size() ? wanted[index] : "", item);
    ++index;
  };
  each_actual([&] { compare_next(actual.skip()); });
  if (index < wanted.size()) compare_next("");
  return found;
}

// Of a key that is given twice, the last counts, as it does in jq.
Found compare_members(std::string_view expected, std::string_view actual) {
  const auto step_to = [](std::string_view key) {
    return is_name(key) ? '.' + std::string(key) : '[' + json_string(key) + ']';
  };
  Map<String, std::pair<std::string_view, std::string_view>> pairs;
  JsonReader wanted(expected);
  wanted.object([&](const std::string& key) { pairs[String(key)].first = wanted.skip(); });
  Found surplus;
  JsonReader given(actual);
  given.object([&](const std::string& key) {
    const std::string_view value = given.skip();
    if (const auto known = pairs.find(std::string_view(key)); known != pairs.end()) known->second.second = value;
    else if (!surplus) surplus = beneath(step_to(key), "", value);
  });
  for (const auto& [key, values] : pairs) {
    if (Found found = beneath(step_to(key), values.first, values.second)) return found;
  }
  return surplus;
}

// Both have been checked, which also bounds their depth.
Found compare_values(std::string_view expected, std::string_view actual) {
  charge(price::kAllocation + current_meter->fuel_for(expected.size() + actual.size(), price::kByteLoop));
  if (expected == actual) return std::nullopt;
  const auto kind_of = [](std::string_view value) {
    return value.empty() ? '\0' : value[0] == '-' || is_digit(value[0]) ? '0' : value[0];
  };
  const char kind = kind_of(expected) == kind_of(actual) ? kind_of(actual) : '\0';
  JsonReader reader(actual);
  if (kind == '{') return compare_members(expected, actual);
  if (kind == '[') return compare_items(expected, reader, [&](FunctionRef<void()> item) { reader.array(item); });
  if (kind == '"' && JsonReader(expected).string() == reader.string()) return std::nullopt;
  if (kind == '0' && canonical_number(expected) == canonical_number(actual)) return std::nullopt;
  return unlike(expected, actual);
}

}  // namespace

std::optional<TextDifference> compare_json(std::string_view expected, std::string_view actual, bool several) {
  charge_bytes(actual.size(), price::kByteLoop);
  JsonReader reader(actual);
  Found found;
  try {
    if (several) {
      found = compare_items(expected, reader, [&](FunctionRef<void()> item) {
        while (reader.peek() != '\0') item();
      });
    } else {
      found = compare_values(expected, reader.skip());
    }
    reader.expect_end();
  } catch (const Error& error) {
    return TextDifference{R"("JSON")", json_excerpt(std::string("not JSON: ") + error.what())};
  }
  if (found && !found->at.starts_with('.')) found->at.insert(0, ".");
  return found;
}

}  // namespace fuelsh
