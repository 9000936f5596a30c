#include "builtins/awk/array.h"

#include <algorithm>

#include "builtins/awk/key_order.h"
#include "builtins/awk/symbols.h"
#include "runtime/base/format.h"

namespace fuelsh::awk {

void Key::convert(const Cell& subscript, const Cell& format) {
  cell_ = subscript.is_text() ? Cell() : to_text(subscript, format);
  const Cell& text = subscript.is_text() ? subscript : cell_;
  if (text.view().size() > Cell::kShortCapacity) {
    long_text_ = text.view();
  } else if (parse_canonical_integer(text.view(), whole_) && whole_ > -kLimit && whole_ < kLimit) {
    cell_ = Cell(static_cast<double>(whole_));
    return;
  } else {
    cell_ = text.is_short() ? text.short_key() : Cell(text.view());
  }
  whole_ = -1;
}

void Array::destroy(Array* array) {
  while (array != nullptr) {
    Array* pending = array->next_to_free_;
    const auto adopt = [&pending](Cell& element) {
      if (!element.is_array() || !element.array().unique()) return;
      Array& inner = element.array();
      inner.retain();
      element.clear();
      inner.next_to_free_ = std::exchange(pending, &inner);
    };
    for (Cell& element : array->dense_) adopt(element);
    for (Entry& entry : array->entries_) adopt(entry.value);
    delete std::exchange(array, pending);
  }
}

uint32_t Array::hash_of(std::string_view long_text) {
  charge(price::kItem + current_meter->fuel_for(long_text.size(), price::kScan));
  return static_cast<uint32_t>(hash_bytes(long_text));
}

bool Array::holds_long_key(const Cell& stored, const Key& key) {
  owe_bytes(key.long_text_.size(), price::kCopy);
  return stored.is_text() && stored.view() == key.long_text_;
}

Cell& Array::insert(const Key& key) {
  if (role != Role::Ordinary) [[unlikely]] {
    fatal(formatted("{} has no element \"{}\", and cannot be given one", role == Role::SymTab ? "SYMTAB" : "FUNCTAB",
                    key.is_long() ? key.long_text_ : to_text(key.cell_, Cell()).view()));
  }
  kept_order_.reset();
  if (size() == 0) {
    began_with_index_ = is_index(key.whole_);
    keys_from_input_ = true;
  }
  const auto index = static_cast<size_t>(key.whole_);
  // The vector stays at least a quarter full, or is no larger than a short list.
  if (began_with_index_ && is_index(key.whole_) && (index < dense_.size() || index < dense_count_ * 4 + 32)) {
    owe(price::kItem);
    if (index >= dense_.capacity()) dense_.reserve(std::max<size_t>(index + index / 2, 4) + 1);
    while (dense_.size() <= index) dense_.push_back(Cell::hole());
    ++dense_count_;
    dense_[index].clear();
    return dense_[index];
  }
  charge(2 * price::kAllocation);
  if (keys_from_input_ && !key.from_input_) {
    keys_from_input_ =
        !key.cell_.is_number() && !leading_number(key.is_long() ? key.long_text_ : key.cell_.view()).whole_text;
  }
  if (entries_.size() * 2 >= index_.size()) rebuild();
  const uint32_t hash = hash_of(key);
  const size_t at = probe(key, hash);
  entries_.push_back({key.is_long() ? Cell(key.long_text_) : key.cell_, Cell()});
  index_[at] = {static_cast<uint32_t>(entries_.size()), hash};
  ++hashed_count_;
  return entries_.back().value;
}

void Array::rebuild() {
  charge(static_cast<int64_t>(entries_.size()) * 2 * price::kAllocation);
  Vector<Bucket> index(std::bit_ceil(hashed_count_ * 3 + 8));
  if (hashed_count_ != entries_.size()) {
    Vector<uint32_t> moved_to(entries_.size() + 1);
    uint32_t kept = 0;
    for (size_t i = 0; i < entries_.size(); ++i) moved_to[i + 1] = entries_[i].key.is_hole() ? 0 : ++kept;
    for (Bucket& bucket : index_) bucket.position = moved_to[bucket.position];
    std::erase_if(entries_, [](const Entry& entry) { return entry.key.is_hole(); });
  }
  const size_t mask = index.size() - 1;
  for (const Bucket bucket : index_) {
    if (bucket.position == 0) continue;
    size_t at = bucket.hash & mask;
    for (; index[at].position != 0; at = (at + 1) & mask) owe(price::kStep);
    index[at] = bucket;
  }
  index_ = std::move(index);
}

size_t Array::symbol_count() const { return symbols->names().size(); }
Cell* Array::find_symbol(const Key& key) const { return symbols->find(key); }

void Array::check_erasable() const {
  if (role != Role::Ordinary) fatal(formatted("cannot delete from {}", role == Role::SymTab ? "SYMTAB" : "FUNCTAB"));
}

void Array::erase(const Key& key) {
  check_erasable();
  charge(price::kItem);
  if (Cell* element = find_dense(key)) {
    *element = Cell::hole();
    --dense_count_;
    return;
  }
  if (hashed_count_ == 0) return;
  size_t gap = probe(key, hash_of(key));
  if (index_[gap].position == 0) return;
  entries_[index_[gap].position - 1] = {Cell::hole(), Cell()};
  --hashed_count_;
  // Later buckets move back over the gap, so that no search stops short of them.
  const size_t mask = index_.size() - 1;
  for (size_t at = (gap + 1) & mask; index_[at].position != 0; at = (at + 1) & mask) {
    owe(price::kStep);
    if (((at - index_[at].hash) & mask) >= ((at - gap) & mask)) index_[std::exchange(gap, at)] = index_[at];
  }
  index_[gap] = {};
  if (hashed_count_ * 4 + 16 < entries_.size()) rebuild();
}

void Array::clear() {
  assign_list(0);
  if (dense_.capacity() > 1024) dense_ = Vector<Cell>();
}

std::span<Cell> Array::assign_list(size_t count) {
  charge(price::kItem * static_cast<int64_t>(count + 1));
  check_erasable();
  kept_order_.reset();
  if (!index_.empty()) {
    entries_ = Vector<Entry>();
    index_ = Vector<Bucket>();
    hashed_count_ = 0;
  }
  dense_.resize(count == 0 ? 0 : count + 1);
  dense_count_ = count;
  began_with_index_ = true;
  if (count == 0) return {};
  dense_[0] = Cell::hole();
  return std::span(dense_).subspan(1);
}

Vector<Cell> Array::keys() const {
  if (role == Role::SymTab) return symbols->names().keys();
  charge(price::kAllocation + static_cast<int64_t>(dense_.size() + entries_.size() + size() * price::kItem));
  Vector<Cell> keys;
  keys.reserve(size());
  Vector<const Cell*> others;
  Vector<int64_t> sparse;
  for (const Entry& entry : entries_) {
    if (entry.key.is_hole()) continue;
    if (began_with_index_ && entry.key.is_number() && is_index(to_integer(entry.key.raw_number()))) {
      sparse.push_back(to_integer(entry.key.raw_number()));
    } else {
      others.push_back(&entry.key);
    }
  }
  append_in_table_order(others, keys);
  charge(static_cast<int64_t>(sparse.size() * std::bit_width(sparse.size())));
  std::sort(sparse.begin(), sparse.end());
  auto next = sparse.begin();
  for (size_t index = 0; index < dense_.size(); ++index) {
    if (next != sparse.end() && *next == static_cast<int64_t>(index)) ++next;
    else if (dense_[index].is_hole()) continue;
    keys.push_back(Cell::count(index));
  }
  for (; next != sparse.end(); ++next) keys.emplace_back(static_cast<double>(*next));
  return keys;
}

Vector<Cell> Array::first_key() {
  if (role == Role::SymTab) return keys();
  charge(2 * price::kAllocation);
  if (size() == 0) return {};
  if (hashed_count_ == 0 && !kept_order_) {
    for (size_t index = 0; index < std::min<size_t>(dense_.size(), 4); ++index) {
      if (!dense_[index].is_hole()) return Vector<Cell>(1, Cell::count(index));
    }
  }
  if (!kept_order_) {
    auto order = std::make_unique<KeptOrder>();
    order->keys = keys();
    std::ranges::reverse(order->keys);
    kept_order_ = std::move(order);
  }
  Vector<Cell>& left = kept_order_->keys;
  while (find(Key(left.back(), Cell())) == nullptr) left.pop_back();
  return Vector<Cell>(1, left.back());
}

bool Array::holds(const Array& inner) const {
  Vector<const Array*> pending;
  const auto visit = [&pending](const Cell& element) {
    if (element.is_array()) pending.push_back(&element.array());
  };
  for (const Array* array = this; array != &inner; pending.pop_back()) {
    charge(static_cast<int64_t>(array->dense_.size() + array->entries_.size()) / 2 + price::kStep);
    std::ranges::for_each(array->dense_, visit);
    for (const Entry& entry : array->entries_) visit(entry.value);
    if (pending.empty()) return false;
    array = pending.back();
  }
  return true;
}

Array& make_array(Cell& cell) {
  if (cell.is_untyped()) cell = Cell::new_array();
  else if (cell.is_array() && cell.array().role == Array::Role::Offered) cell.array().role = Array::Role::Ordinary;
  else fatal(kScalarAsArray);
  return cell.array();
}

void make_scalar(Cell& cell) {
  if (is_real_array(cell)) fatal(kArrayAsScalar);
  if (cell.is_array()) cell.array().role = Array::Role::Refused;
  if (cell.is_array() || cell.is_untyped()) cell = Cell::unassigned();
}

}  // namespace fuelsh::awk
