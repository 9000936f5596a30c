#include "builtins/jq/operators.h"

#include <algorithm>
#include <cmath>

#include "builtins/jq/json_printer.h"
#include "builtins/jq/number.h"
#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"

namespace fuelsh::jq {
namespace {

int compare_numbers(const Json& left, const Json& right) {
  const double a = left.number();
  const double b = right.number();
  if (a < b || std::isnan(a)) return -1;
  if (a != b) return 1;
  return left.is_literal() && right.is_literal() ? compare_literals(left, right) : 0;
}

int compare_arrays(const Json& left, const Json& right) {
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    if (const int order = compare(left[i], right[i])) return order;
  }
  return int{left.size() > right.size()} - int{left.size() < right.size()};
}

int compare_objects(const Json& left, const Json& right) {
  const Json keys = sorted_keys(left);
  if (const int order = compare_arrays(keys, sorted_keys(right))) return order;
  for (const Json& key : keys.items()) {
    if (const int order = compare(*left.find(key), *right.find(key))) return order;
  }
  return 0;
}

bool equal_containers(const Json& left, const Json& right) {
  if (left.size() != right.size()) return false;
  owe(price::kAllocation);
  for (size_t i = 0; i < left.size(); ++i) {
    const Json* other = left.is_array() ? &right[i] : right.find(left.members()[i].key);
    if (other == nullptr || !equal(left.element(i), *other)) return false;
  }
  return true;
}

// A number that orders values as `compare` does, though it may tie where they differ.
struct SortEntry {
  uint64_t prefix;
  uint32_t position;
  bool exact;  // two exact entries that tie are equal
};

SortEntry sort_entry(const Json& key, uint32_t position) {
  uint64_t bits = 0;
  bool exact = key.kind() < Kind::Number;
  if (key.is_number() && !std::isnan(key.number())) {
    bits = std::bit_cast<uint64_t>(key.number() + 0.0);
    exact = key.is_plain_number() && (bits & 7) == 0 && key.number() >= 0;
    bits = key.number() < 0 ? ~bits : bits | uint64_t{1} << 63;
  } else if (key.is_string()) {
    const std::string_view text = key.text();
    for (size_t i = 0; i < 8; ++i) bits = bits << 8 | (i < text.size() ? static_cast<uint8_t>(text[i]) : 0);
    exact = text.size() < 8 && !text.ends_with('\0');
  }
  return {static_cast<uint64_t>(key.kind()) << 61 | bits >> 3, position, exact};
}

Json subtract(const Json& left, const Json& right) {
  if (!left.is_array() || !right.is_array()) return type_error(left, right, "cannot be subtracted");
  Json rest = Json::array();
  for (const Json& item : left.items()) {
    if (std::ranges::none_of(right.items(), [&](const Json& other) { return equal(item, other); })) rest.push(item);
  }
  return rest;
}

Json repeat(std::string_view text, double times) {
  if (times < 0 || std::isnan(times)) return {};
  if (text.empty() || times < 1) return Json("");
  if (std::floor(times) * static_cast<double>(text.size()) >= INT32_MAX) return fail("Repeat string result too long");
  const size_t size = text.size() * static_cast<size_t>(times);
  charge_bytes(size, price::kScan);
  String result(text);
  result.reserve(size);
  while (result.size() < size) result.append(result, 0, size - result.size());
  return Json(result);
}

Json merge_deeply(Json left, const Json& right) {
  for (const Member& member : right.members()) {
    charge(2 * price::kItem);
    Json& slot = left.edit(member.key);
    if (!slot.is_object() || !member.value.is_object()) slot = member.value;
    else slot = descend([&] { return merge_deeply(std::move(slot), member.value); });
  }
  return left;
}

Json multiply(Json left, const Json& right) {
  if (left.is_string() && right.is_number()) return repeat(left.text(), right.number());
  if (left.is_number() && right.is_string()) return repeat(right.text(), left.number());
  if (left.is_object() && right.is_object()) return merge_deeply(std::move(left), right);
  return type_error(left, right, "cannot be multiplied");
}

Json divide(const Json& left, const Json& right) {
  if (left.is_string() && right.is_string()) return split_string(left.text(), right.text());
  if (!left.is_number() || !right.is_number()) return type_error(left, right, "cannot be divided");
  if (right.number() == 0) return type_error(left, right, "cannot be divided because the divisor is zero");
  return Json(left.number() / right.number());
}

Json modulo(const Json& left, const Json& right) {
  if (!left.is_number() || !right.is_number()) return type_error(left, right, "cannot be divided (remainder)");
  if (std::isnan(left.number()) || std::isnan(right.number())) return Json(std::nan(""));
  const int64_t divisor = to_integer(right.number());
  if (divisor == 0) return type_error(left, right, "cannot be divided (remainder) because the divisor is zero");
  return Json(divisor == -1 ? 0.0 : static_cast<double>(to_integer(left.number()) % divisor));
}

}  // namespace

Json fail(std::string_view message) {
  owe(5 * price::kAllocation);
  return Json::failure(Json::from_bytes(message));
}

String describe(const Json& value) { return formatted("{} ({})", value.type_name(), excerpt(value)); }

Json type_error(const Json& value, std::string_view complaint) {
  return fail(formatted("{} {}", describe(value), complaint));
}

Json type_error(const Json& left, const Json& right, std::string_view complaint) {
  return fail(formatted("{} and {} {}", describe(left), describe(right), complaint));
}

Json cannot_iterate(const Json& value) { return fail("Cannot iterate over " + describe(value)); }

Json cannot_be_key(const Json& value) { return fail(formatted("Cannot use {} as object key", describe(value))); }

bool equal(const Json& left, const Json& right) {
  charge(2 * price::kStep);
  if (left.is_string()) return left.same_string(right);
  if (left.is_number()) return right.is_number() && compare_numbers(left, right) == 0;
  if (left.identical(right)) return true;
  return left.is_container() && left.kind() == right.kind() && descend([&] { return equal_containers(left, right); });
}

int compare(const Json& left, const Json& right) {
  charge(price::kItem);
  const Kind kind = left.kind();
  if (kind != right.kind()) return kind < right.kind() ? -1 : 1;
  switch (kind) {
    case Kind::Number: return compare_numbers(left, right);
    case Kind::String:
      owe_bytes(std::min(left.text().size(), right.text().size()), price::kScan);
      return left.text().compare(right.text());
    case Kind::Array: return descend([&] { return compare_arrays(left, right); });
    case Kind::Object: return descend([&] { return compare_objects(left, right); });
    default: return 0;
  }
}

// A merge sort, which stays in bounds although NaN is less than itself.
Vector<uint32_t> sorted_order(std::span<const Json> keys) {
  const size_t count = keys.size();
  charge(2 * price::kAllocation + static_cast<int64_t>(count) * price::kItem);
  // sort_by wraps each key in an array.
  const bool wrapped = std::ranges::all_of(keys, [](const Json& key) { return key.is_array() && key.size() == 1; });
  const auto key_at = [&](uint32_t position) -> const Json& { return wrapped ? keys[position][0] : keys[position]; };
  Vector<SortEntry> from(count);
  Vector<SortEntry> to(count);
  for (uint32_t i = 0; i < count; ++i) from[i] = sort_entry(key_at(i), i);
  const auto before = [&](const SortEntry& later, const SortEntry& earlier) {
    if (later.prefix != earlier.prefix || (later.exact && earlier.exact)) return later.prefix < earlier.prefix;
    return compare(key_at(earlier.position), key_at(later.position)) > 0;
  };
  for (size_t width = 1; width < count; width *= 2, from.swap(to)) {
    charge(static_cast<int64_t>(count) * 2 * price::kStep);
    for (size_t start = 0; start < count; start += 2 * width) {
      const SortEntry* first = from.data() + start;
      const SortEntry* middle = from.data() + std::min(start + width, count);
      const SortEntry* last = from.data() + std::min(start + 2 * width, count);
      std::merge(first, middle, middle, last, to.data() + start, before);
    }
  }
  Vector<uint32_t> order(count);
  std::ranges::transform(from, order.begin(), &SortEntry::position);
  return order;
}

Json sorted_array(const Json& array, const Json& keys) {
  Json sorted = Json::array(array.size());
  for (const uint32_t position : sorted_order(keys.items())) sorted.push(array[position]);
  return sorted;
}

Json unsorted_keys(const Json& container) {
  if (!container.is_container()) return type_error(container, "has no keys");
  Json keys = Json::array(container.size());
  for (size_t i = 0; i < container.size(); ++i) {
    keys.push(container.is_array() ? Json::count(i) : container.members()[i].key);
  }
  return keys;
}

Json sorted_keys(const Json& object) {
  const Json keys = unsorted_keys(object);
  return object.is_object() ? sorted_array(keys, keys) : keys;
}

Json add(Json left, const Json& right) {
  if (left.is_null()) return right;
  if (right.is_null()) return left;
  if (left.is_number() && right.is_number()) return Json(left.number() + right.number());
  if (left.kind() != right.kind() || left.is_boolean()) return type_error(left, right, "cannot be added");
  if (left.is_string()) {
    left.append(right.text());
  } else {
    charge(static_cast<int64_t>(right.size()) * (left.is_array() ? price::kStep : price::kItem));
    left.extend(right);
  }
  return left;
}

Json apply(Operator op, Json left, const Json& right) {
  const bool numbers = left.is_number() && right.is_number();
  switch (op) {
    case Operator::Add: return numbers ? Json(left.number() + right.number()) : add(std::move(left), right);
    case Operator::Subtract: return numbers ? Json(left.number() - right.number()) : subtract(left, right);
    case Operator::Multiply: return numbers ? Json(left.number() * right.number()) : multiply(std::move(left), right);
    case Operator::Divide: return divide(left, right);
    case Operator::Modulo: return modulo(left, right);
    case Operator::Equal: return Json::boolean(equal(left, right));
    case Operator::NotEqual: return Json::boolean(!equal(left, right));
    default: break;
  }
  const int order = numbers ? compare_numbers(left, right) : compare(left, right);
  if (order == 0) return Json::boolean(op == Operator::LessEqual || op == Operator::GreaterEqual);
  return Json::boolean((order < 0) == (op == Operator::Less || op == Operator::LessEqual));
}

Json negate(const Json& value) {
  return value.is_number() ? negate_number(value) : type_error(value, "cannot be negated");
}

size_t string_length(std::string_view text) {
  const size_t ascii = ascii_prefix_length(text);
  owe_bytes(ascii, price::kScan);
  charge_bytes(text.size() - ascii, price::kHeavy);
  return ascii + count_characters(text.substr(ascii));
}

Json split_string(std::string_view text, std::string_view separator) {
  charge_bytes(text.size(), price::kByteLoop);
  Json pieces = Json::array();
  for (size_t start = 0; start < text.size();) {
    charge(2 * price::kItem);
    const size_t end =
        separator.empty() ? start + decode_utf8(text.substr(start)).length : find_text(text, separator, start);
    pieces.push(Json(text.substr(start, end - start)));
    if (end == kNowhere) break;
    start = end + separator.size();
    if (start == text.size() && !separator.empty()) pieces.push(Json(""));
  }
  return pieces;
}

}  // namespace fuelsh::jq
