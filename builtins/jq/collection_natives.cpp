#include <algorithm>

#include "builtins/jq/natives.h"
#include "builtins/jq/number.h"
#include "builtins/jq/paths.h"
#include "runtime/base/format.h"
#include "runtime/base/recursion.h"

namespace fuelsh::jq {
namespace {

Json length(Invocation& call) {
  const Json& value = call.input;
  if (value.is_container()) return Json::count(value.size());
  if (value.is_number()) return absolute_number(value);
  if (!value.is_string()) return value.is_null() ? Json::count(0) : type_error(value, "has no length");
  return Json::count(string_length(value.text()));
}

Json has(Invocation& call) {
  const Json& value = call.input;
  if (value.is_null()) return Json::boolean(false);
  if (value.is_object() && call.a.is_string()) return Json::boolean(value.find(call.a) != nullptr);
  if (value.is_array() && call.a.is_number()) {
    return Json::boolean(call.a.number() > -1 && call.a.number() < static_cast<double>(value.size()));
  }
  return fail(formatted("Cannot check whether {} has a {} key", value.type_name(), call.a.type_name()));
}

bool includes(const Json& whole, const Json& part) {
  charge(price::kItem);
  if (whole.kind() != part.kind()) return false;
  if (whole.is_string()) {
    charge_bytes(whole.text().size(), price::kByteLoop);
    return find_text(whole.text(), part.text()) != kNowhere;
  }
  if (!whole.is_container()) return equal(whole, part);
  return descend([&] {
    if (whole.is_object()) {
      return std::ranges::all_of(part.members(), [&](const Member& member) {
        const Json* value = whole.find(member.key);
        return value != nullptr && includes(*value, member.value);
      });
    }
    return std::ranges::all_of(part.items(), [&](const Json& wanted) {
      return std::ranges::any_of(whole.items(), [&](const Json& item) { return includes(item, wanted); });
    });
  });
}

Json contains_value(Invocation& call) {
  if (call.input.kind() != call.a.kind())
    return type_error(call.input, call.a, "cannot have their containment checked");
  return Json::boolean(includes(call.input, call.a));
}

bool has_keys_for_each(const Invocation& call) {
  return call.input.is_array() && call.a.is_array() && call.input.size() == call.a.size();
}

Json grouped(const Json& array, const Json& keys) {
  Json groups = Json::array();
  const Json* last_key = nullptr;
  for (const uint32_t position : sorted_order(keys.items())) {
    if (last_key == nullptr || !equal(*last_key, keys[position])) groups.push(Json::array(1));
    groups.edit_items().back().push(array[position]);
    last_key = &keys[position];
  }
  return groups;
}

Json distinct(const Json& array, const Json& keys) {
  Json firsts = grouped(array, keys);
  for (Json& group : firsts.edit_items()) group = group[0];
  return firsts;
}

template <Json (*Arrange)(const Json&, const Json&)>
Json arrange(Invocation& call) {
  if (!call.input.is_array()) return type_error(call.input, "cannot be sorted, as it is not an array");
  return Arrange(call.input, call.input);
}

template <Json (*Arrange)(const Json&, const Json&)>
Json arrange_by(Invocation& call) {
  if (!has_keys_for_each(call)) return type_error(call.input, call.a, "cannot be sorted, as they are not both arrays");
  return Arrange(call.input, call.a);
}

// The first of the least, or the last of the greatest.
template <bool Least>
Json extreme_by(Invocation& call) {
  if (!has_keys_for_each(call)) return type_error(call.input, call.a, "cannot be iterated over");
  size_t best = 0;
  for (size_t i = 1; i < call.a.size(); ++i) {
    if ((compare(call.a[i], call.a[best]) < 0) == Least) best = i;
  }
  return call.a.size() > 0 ? call.input[best] : Json();
}

void flatten_into(Json& flat, const Json& container, double depth) {
  for (size_t i = 0; i < container.size(); ++i) {
    charge(price::kItem);
    const Json& item = container.element(i);
    if (item.is_array() && depth != 0) descend([&] { flatten_into(flat, item, depth - 1); });
    else flat.push(item);
  }
}

Json flatten(Invocation& call) {
  if (!call.input.is_container()) return cannot_iterate(call.input);
  if (!call.a.is_number()) return apply(Operator::Subtract, call.a, Json::count(1));
  Json flat = Json::array();
  flatten_into(flat, call.input, call.a.number());
  return flat;
}

Json binary_search(Invocation& call) {
  if (!call.input.is_array()) return type_error(call.input, "cannot be searched from");
  size_t low = 0;
  for (size_t high = call.input.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    const int order = compare(call.a, call.input[middle]);
    if (order == 0) return Json::count(middle);
    if (order < 0) high = middle;
    else low = middle + 1;
  }
  return Json(-1 - static_cast<double>(low));
}

Json to_entries(Invocation& call) {
  Json entries = unsorted_keys(call.input);
  if (entries.failed()) return entries;
  for (size_t i = 0; Json & entry : entries.edit_items()) {
    charge(price::kAllocation);
    Json pairs[] = {Json("key"), entry, Json("value"), call.input.element(i++)};
    entry = Json::gather_object(pairs);
  }
  return entries;
}

Json from_entries(Invocation& call) {
  if (!call.input.is_container()) return cannot_iterate(call.input);
  Json object = Json::object(call.input.size());
  for (size_t i = 0; i < call.input.size(); ++i) {
    charge(2 * price::kAllocation);
    const Json& entry = call.input.element(i);
    Json key;
    for (const std::string_view name : {"key", "Key", "name", "Name"}) {
      if (!key.truthy()) key = index(entry, Json(name));
    }
    if (!key.is_string()) return key.failed() ? key : cannot_be_key(key);
    object.edit(key) = entry.get(entry.find(Json("value")) != nullptr ? "value" : "Value");
  }
  return object;
}

constexpr Native kCollectionNatives[] = {
    {"length", 0, length},
    {"not", 0, [](Invocation& call) { return Json::boolean(!call.input.truthy()); }},
    {"type", 0, [](Invocation& call) { return Json(call.input.type_name()); }},
    {"error", 0, [](Invocation& call) { return Json::failure(call.input); }},
    {"_is_container", 0, [](Invocation& call) { return Json::boolean(call.input.is_container()); }},
    {"keys", 0, [](Invocation& call) { return sorted_keys(call.input); }},
    {"keys_unsorted", 0, [](Invocation& call) { return unsorted_keys(call.input); }},
    {"has", 1, has},
    {"contains", 1, contains_value},
    {"sort", 0, arrange<sorted_array>},
    {"unique", 0, arrange<distinct>},
    {"_sort_by", 1, arrange_by<sorted_array>},
    {"_group_by", 1, arrange_by<grouped>},
    {"_min_by", 1, extreme_by<true>},
    {"_max_by", 1, extreme_by<false>},
    {"_flatten", 1, flatten},
    {"bsearch", 1, binary_search},
    {"to_entries", 0, to_entries},
    {"from_entries", 0, from_entries},
    {"setpath", 2, [](Invocation& call) { return set_path(std::move(call.input), call.a, call.b); }},
    {"delpaths", 1, [](Invocation& call) { return delete_paths(std::move(call.input), call.a); }},
};

}  // namespace

std::span<const Native> collection_natives() { return kCollectionNatives; }

}  // namespace fuelsh::jq
