#include "builtins/jq/paths.h"

#include <algorithm>
#include <cmath>

#include "builtins/jq/number.h"
#include "builtins/jq/operators.h"
#include "runtime/base/format.h"
#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"

namespace fuelsh::jq {
namespace {

constexpr int64_t kLargestIndex = INT32_MAX >> 2;
constexpr std::string_view kBadSlice = "Array/string slice indices must be integers";
constexpr std::string_view kBadPath = "Path must be specified as an array";

struct Slice {
  size_t start;
  size_t end;
};

std::optional<Slice> slice_of(const Json& key, size_t size) {
  const auto length = static_cast<double>(size);
  const auto bound = [&](std::string_view name, double absent) -> std::optional<double> {
    const Json* value = key.find(Json(name));
    if (value == nullptr || !(value->is_null() || value->is_number())) return std::nullopt;
    if (value->is_null() || std::isnan(value->number())) return absent;
    return std::clamp(value->number() + (value->number() < 0 ? length : 0), 0.0, length);
  };
  const std::optional<double> start = bound("start", 0);
  const std::optional<double> end = bound("end", length);
  if (!start || !end) return std::nullopt;
  return Slice{static_cast<size_t>(*start), static_cast<size_t>(std::max(std::ceil(*end), std::floor(*start)))};
}

// Negative if it lies before the start.
int64_t position_of(const Json& key, size_t size) {
  if (std::isnan(key.number())) return -1;
  const int64_t position = to_integer(key.number());
  return position < 0 ? position + static_cast<int64_t>(size) : position;
}

bool holds(const Json& array, int64_t position) { return static_cast<uint64_t>(position) < array.size(); }

void push_all(Json& array, std::span<const Json> items) {
  charge(static_cast<int64_t>(items.size()));
  for (const Json& item : items) array.push(item);
}

Json take_slice(const Json& value, const Json& key) {
  charge(2 * price::kAllocation);
  const size_t size = value.is_array() ? value.size() : string_length(value.text());
  const std::optional<Slice> slice = slice_of(key, size);
  if (!slice) return fail(kBadSlice);
  const size_t count = slice->end - slice->start;
  if (value.is_string()) {
    const std::string_view rest = value.text().substr(skip_characters(value.text(), slice->start));
    return Json(rest.substr(0, skip_characters(rest, count)));
  }
  return value.slice(slice->start, count);
}

Json find_runs(const Json& array, const Json& run) {
  Json positions = Json::array();
  for (size_t i = 0; run.size() > 0 && i + run.size() <= array.size(); ++i) {
    if (std::ranges::equal(array.items().subspan(i, run.size()), run.items(), equal)) positions.push(Json::count(i));
  }
  return positions;
}

Json cannot_index(const Json& value, const Json& key) {
  return fail(formatted("Cannot index {} with {}", value.type_name(), describe(key)));
}

// Where a key's value is stored, if it has one.
Json* existing_place(Json& value, const Json& key) {
  if (value.is_object() && key.is_string()) return value.find(key) != nullptr ? &value.edit(key) : nullptr;
  if (!value.is_array() || !key.is_number()) return nullptr;
  const int64_t position = position_of(key, value.size());
  return holds(value, position) ? &value.edit_items()[static_cast<size_t>(position)] : nullptr;
}

Json assign(Json& value, std::span<const Json> path, Json part);

Json assign_slice(Json& value, std::span<const Json> path, Json part) {
  Json inside = index(value, path[0]);
  if (inside.failed()) return inside;
  if (Json outcome = assign(inside, path.subspan(1), std::move(part)); outcome.failed()) return outcome;
  if (value.is_string()) return fail("Cannot update string slices");
  if (value.is_null()) value = Json::array();
  const std::optional<Slice> slice = slice_of(path[0], value.size());
  if (!slice) return fail(kBadSlice);
  if (!inside.is_array()) return fail("A slice of an array can only be assigned another array");
  Json joined = Json::array();
  push_all(joined, value.items().first(slice->start));
  push_all(joined, inside.items());
  push_all(joined, value.items().subspan(slice->end));
  value = std::move(joined);
  return {};
}

// Gives null or a failure.
Json assign(Json& value, std::span<const Json> path, Json part) {
  Json* place = &value;
  for (; !path.empty(); path = path.subspan(1)) {
    charge(price::kItem);
    const Json& key = path[0];
    if (key.is_object()) return descend([&] { return assign_slice(*place, path, std::move(part)); });
    if (key.is_string() && (place->is_object() || place->is_null())) {
      if (place->is_null()) *place = Json::object();
      place = &place->edit(key);
    } else if (key.is_number() && (place->is_array() || place->is_null())) {
      if (place->is_null()) *place = Json::array();
      if (std::isnan(key.number())) return fail("Cannot set array element at NaN index");
      const int64_t position = position_of(key, place->size());
      if (position < 0) return fail("Out of bounds negative array index");
      if (position > kLargestIndex) return fail("Array index too large");
      if (!holds(*place, position)) place->resize(static_cast<size_t>(position) + 1);
      place = &place->edit_items()[static_cast<size_t>(position)];
    } else {
      return key.is_array() && place->is_array() ? fail("Cannot update field at array index of array")
                                                 : cannot_index(*place, key);
    }
  }
  *place = std::move(part);
  return {};
}

// In an array it marks what goes, and then closes the gaps in one pass.
Json delete_keys(Json value, const Json& keys) {
  if (value.is_null() || keys.size() == 0) return value;
  if (!value.is_container()) return fail(formatted("Cannot delete fields from {}", value.type_name()));
  for (const Json& key : keys.items()) {
    if (value.is_array() && key.is_object()) {
      const std::optional<Slice> slice = slice_of(key, value.size());
      if (!slice) return fail(kBadSlice);
      charge(static_cast<int64_t>(slice->end - slice->start));
      std::ranges::fill(value.edit_items().subspan(slice->start, slice->end - slice->start), Json::nothing());
    } else if (value.is_array() ? !key.is_number() : !key.is_string()) {
      const std::string_view part = value.is_array() ? "element" : "field";
      return fail(formatted("Cannot delete {} {} of {}", key.type_name(), part, value.type_name()));
    } else if (value.is_object()) {
      charge(2 * price::kItem);
      value.erase(key);
    } else if (Json* place = existing_place(value, key)) {
      *place = Json::nothing();
    }
  }
  if (value.is_object()) return value;
  charge(static_cast<int64_t>(value.size()));
  const std::span<Json> items = value.edit_items();
  value.resize(items.size() - std::ranges::remove_if(items, &Json::is_nothing).size());
  return value;
}

// The paths are sorted, longer than `depth`, and agree up to there.
Json delete_below(Json value, std::span<const Json> paths, size_t depth) {
  Json keys = Json::array();
  while (!paths.empty()) {
    const Json& key = paths[0][depth];
    size_t count = 1;
    while (count < paths.size() && equal(paths[count][depth], key)) ++count;
    if (paths[0].size() == depth + 1) {
      keys.push(key);
    } else if (Json part = index(value, key); !part.is_null()) {
      // With one holder, the part is changed in place.
      if (Json* place = existing_place(value, key)) *place = Json();
      if (!part.failed()) part = descend([&] { return delete_below(std::move(part), paths.first(count), depth + 1); });
      if (part.failed()) return part;
      if (Json outcome = assign(value, {&key, 1}, std::move(part)); outcome.failed()) return outcome;
    }
    paths = paths.subspan(count);
  }
  return delete_keys(std::move(value), keys);
}

}  // namespace

Json index(const Json& value, const Json& key) {
  if (value.is_object() && key.is_string()) {
    const Json* found = value.find(key);
    return found != nullptr ? *found : Json();
  }
  if (value.is_array() && key.is_number()) {
    const int64_t position = position_of(key, value.size());
    return holds(value, position) ? value[static_cast<size_t>(position)] : Json();
  }
  if (value.is_null() && (key.is_string() || key.is_number() || key.is_object())) return {};
  if (key.is_object() && (value.is_array() || value.is_string())) return take_slice(value, key);
  if (value.is_array() && key.is_array()) return find_runs(value, key);
  return cannot_index(value, key);
}

Json get_path(const Json& value, const Json& path) {
  if (!path.is_array()) return fail(kBadPath);
  Json part = value;
  for (size_t i = 0; i < path.size() && !part.failed(); ++i) {
    charge(price::kItem);
    part = index(part, path[i]);
  }
  return part;
}

Json take_path(Json& value, const Json& path) {
  Json* place = &value;
  for (const Json& key : path.items()) {
    charge(price::kItem);
    place = existing_place(*place, key);
    if (place == nullptr) return get_path(value, path);
  }
  return std::move(*place);
}

Json set_path(Json value, const Json& path, Json part) {
  if (!path.is_array()) return fail(kBadPath);
  Json outcome = assign(value, path.items(), std::move(part));
  return outcome.failed() ? std::move(outcome) : std::move(value);
}

Json delete_paths(Json value, const Json& paths) {
  if (!paths.is_array()) return fail("Paths must be specified as an array");
  if (paths.size() == 0) return value;
  const Json sorted = sorted_array(paths, paths);
  for (const Json& path : sorted.items()) {
    if (!path.is_array()) return fail(formatted("Path must be specified as array, not {}", path.type_name()));
  }
  return sorted[0].size() == 0 ? Json() : delete_below(std::move(value), sorted.items(), 0);
}

}  // namespace fuelsh::jq
