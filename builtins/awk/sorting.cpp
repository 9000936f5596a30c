// asort, asorti and PROCINFO["sorted_in"].
#include <algorithm>
#include <cmath>

#include "builtins/awk/interpreter.h"
#include "runtime/base/recursion.h"

namespace fuelsh::awk {
namespace {

// A subscript or value, ready to be compared many times.
struct SortKey {
  int rank = 0;  // numbers, then strings, then arrays
  double number = 0;
  Cell text{""};
};

struct Item {
  Cell key;
  Cell name;  // the key as text
  Cell value;
  SortKey by;
};

// An item's place, with a number that orders most items without a look at them.
struct Ranked {
  uint64_t prefix;
  uint32_t position;
};

// A bottom-up merge sort, which stays in bounds whatever a script's comparison answers. `before` settles ties.
void sort_ranked(Vector<Ranked>& order, FunctionRef<bool(uint32_t, uint32_t)> before) {
  const size_t count = order.size();
  Vector<Ranked> merged(count);
  const auto precedes = [&](const Ranked& right, const Ranked& left) {
    if (right.prefix != left.prefix) return right.prefix < left.prefix;
    charge(price::kItem);
    return before(right.position, left.position);
  };
  for (size_t width = 1; width < count; width *= 2, order.swap(merged)) {
    for (size_t start = 0; start < count; start += 2 * width) {
      const size_t middle = std::min(start + width, count);
      const size_t end = std::min(middle + width, count);
      charge(static_cast<int64_t>(end - start) * 2 * price::kStep);
      for (size_t at = start, left = start, right = middle; at < end; ++at) {
        const bool take_right = left == middle || (right < end && precedes(order[right], order[left]));
        merged[at] = order[take_right ? right++ : left++];
      }
    }
  }
}

// One of @ind_str_asc, @val_num_desc and their kind.
struct NamedOrder {
  explicit NamedOrder(std::string_view name)
      : by_value(name.starts_with("@val_")), descending(name.ends_with("_desc")) {
    const std::string_view ending = descending ? "_desc" : "_asc";
    if ((by_value || name.starts_with("@ind_")) && name.ends_with(ending)) {
      how = name.substr(5, name.size() - 5 - ending.size());
    }
    if (how != "str" && how != "num" && how != "type") fatal(formatted("sort order `{}' is not defined", name));
  }

  SortKey key_of(const Cell& cell, const Cell& format) const {
    if (is_real_array(cell)) return {.rank = 2};
    SortKey key;
    if (how == "num") key.number = cell.number();
    if (how == "type" && !cell.numeric(key.number)) key = {.rank = 1};
    // Equal numbers are told apart by their text.
    if (how == "str" || cell.is_text()) key.text = to_text(cell, format);
    return key;
  }

  uint64_t prefix_of(const SortKey& key, bool ignore_case) const {
    uint64_t bits = 0;
    if (key.rank == 0 && how != "str") {
      bits = std::bit_cast<uint64_t>(key.number + 0.0);
      bits = std::isnan(key.number) ? UINT64_MAX : key.number < 0 ? ~bits : bits | uint64_t{1} << 63;
    } else if (!ignore_case) {
      const std::string_view text = key.text.view();
      for (size_t i = 0; i < 8; ++i) bits = bits << 8 | (i < text.size() ? static_cast<uint8_t>(text[i]) : 0);
    }
    bits = static_cast<uint64_t>(key.rank) << 62 | bits >> 2;
    return descending ? ~bits : bits;
  }

  int compare(const Item& left, const Item& right, bool ignore_case) const {
    if (left.by.rank != right.by.rank) return left.by.rank - right.by.rank;
    if (std::islessgreater(left.by.number, right.by.number)) return left.by.number < right.by.number ? -1 : 1;
    const bool both_text = how == "str" || (left.value.is_text() && right.value.is_text()) || !by_value;
    const int order = both_text ? compare_text(left.by.text.view(), right.by.text.view(), ignore_case) : 0;
    // Equal values with whole subscripts stay in ascending order, whichever the direction.
    if (order != 0 || (left.key.is_number() && right.key.is_number())) return order;
    return compare_text(left.name.view(), right.name.view(), false);
  }

  bool by_value;
  bool descending;
  std::string_view how;
};

Cell as_list(Vector<Cell> cells) {
  Cell list = Cell::new_array();
  std::move(cells.begin(), cells.end(), list.array().assign_list(cells.size()).begin());
  return list;
}

Cell deep_copy(const Cell& cell) {
  if (!is_real_array(cell)) return cell.is_array() ? Cell() : cell;
  Cell copy = Cell::new_array();
  for (const Cell& subscript : cell.array().keys()) {
    const Key key(subscript, Cell());
    copy.array()[key] = descend([&] { return deep_copy(cell.array()[key]); });
  }
  return copy;
}

}  // namespace

Vector<Cell> Interpreter::sorted(Array& array, std::string_view order, bool give_keys) {
  Vector<Item> items;
  items.reserve(array.size());
  for (const Cell& subscript : array.keys())
    items.push_back({subscript, to_text(subscript, convfmt_), array[key(subscript)]});
  charge(static_cast<int64_t>(items.size()) * price::kAllocation);
  Vector<Ranked> ranked(items.size());
  for (uint32_t i = 0; i < ranked.size(); ++i) ranked[i].position = i;
  if (!order.starts_with('@')) {
    Function* function = find_function(order);
    if (function == nullptr) fatal(formatted("sort comparison function `{}' is not defined", order));
    sort_ranked(ranked, [&](uint32_t left, uint32_t right) {
      Cell arguments[] = {items[right].name, items[right].value, items[left].name, items[left].value};
      return call_back(*function, arguments).number() > 0;
    });
  } else if (order != "@unsorted") {
    const NamedOrder named(order);
    for (Ranked& entry : ranked) {
      Item& item = items[entry.position];
      item.by = named.key_of(named.by_value ? item.value : item.name, convfmt_);
      entry.prefix = named.prefix_of(item.by, ignore_case_);
    }
    sort_ranked(ranked, [&](uint32_t left, uint32_t right) {
      return named.compare(items[named.descending ? right : left], items[named.descending ? left : right],
                           ignore_case_) < 0;
    });
  }
  Vector<Cell> result;
  result.reserve(items.size());
  for (const Ranked& entry : ranked)
    result.push_back(std::move(give_keys ? items[entry.position].key : items[entry.position].value));
  return result;
}

Cell Interpreter::list_keys(Array& array, bool only_first) {
  const Cell& information = special(Special::ProcInfo);
  const Cell* setting = information.is_array() ? information.array().find(key(Cell("sorted_in"))) : nullptr;
  const Cell order = setting != nullptr ? to_text(*setting, convfmt_) : Cell("");
  Vector<Cell> keys = !order.view().empty() ? sorted(array, order.view(), true)
                      : only_first          ? array.first_key()
                                            : array.keys();
  for (Cell& subscript : keys) array.make_loop_value(subscript);
  return as_list(std::move(keys));
}

size_t Interpreter::sort_array(CellList arguments, bool by_keys) {
  Cell order = arguments.size() > 2 ? to_text(arguments[2], convfmt_) : Cell("");
  if (order.view().empty()) order = Cell(by_keys ? "@ind_str_asc" : "@val_type_asc");
  Array& source = as_array(arguments[0]);
  Array& target = as_array(arguments[arguments.size() > 1 ? 1 : 0]);
  if (&source != &target && (source.holds(target) || target.holds(source)))
    fatal("an array cannot be sorted into its own subarray, or the reverse");
  Vector<Cell> cells = sorted(source, order.view(), by_keys);
  // Copies, so that no array ever comes to hold itself.
  for (Cell& cell : cells) cell = by_keys ? to_text(cell, convfmt_) : deep_copy(cell);
  std::move(cells.begin(), cells.end(), target.assign_list(cells.size()).begin());
  return cells.size();
}

}  // namespace fuelsh::awk
