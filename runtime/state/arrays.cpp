#include "runtime/state/arrays.h"

#include <algorithm>
#include <iterator>

#include "runtime/base/freezer.h"

namespace fuelsh {
namespace {

// How far past twice its count an array may reach and stay a vector.
constexpr size_t kDenseSlack = 256;

// FNV-1 over signed bytes, which decides the order in which bash lists keys.
uint32_t bash_hash(std::string_view key) {
  uint32_t hash = 2166136261U;
  for (const char c : key) hash = (hash * 16777619U) ^ static_cast<uint32_t>(static_cast<signed char>(c));
  return hash;
}

}  // namespace

Array::Array(const Array& other) : Container(other), dense_(other.dense_), count_(other.count_) {
  if (other.sparse_) sparse_ = std::make_unique<Sparse>(*other.sparse_);
  owe(price::kAllocation * static_cast<int64_t>((sparse_ ? count_ : 0) + 1) + static_cast<int64_t>(dense_.size()));
}

Ref<Array> Array::copy_of(std::span<const Value> items) {
  owe(price::kStep * std::ssize(items));
  Ref<Array> copy = make<Array>();
  copy->dense_ = {items.begin(), items.end()};
  copy->count_ = items.size();
  return copy;
}

Array::Array(std::span<Value> items)
    : dense_(std::make_move_iterator(items.begin()), std::make_move_iterator(items.end())), count_(items.size()) {
  owe(price::kAllocation + static_cast<int64_t>(items.size()));
}

bool Array::refill(std::span<Value> items) {
  constexpr size_t kMostKept = 8;
  if (sparse_ || items.size() > dense_.capacity() || dense_.block_size() > kMostKept) return false;
  owe(price::kAllocation + static_cast<int64_t>(items.size()));
  dense_.cut(dense_.begin());
  for (Value& item : items) dense_.push_back(std::move(item));
  count_ = items.size();
  return true;
}

void Array::owe_search() const { owe(2 * static_cast<int64_t>(std::bit_width(count_))); }

const Value* Array::find_sparse(int64_t index) const {
  owe_search();
  const auto found = sparse_->find(index);
  return found != sparse_->end() ? &found->second : nullptr;
}

Value& Array::at(int64_t index) {
  const auto position = static_cast<size_t>(index);
  if (!sparse_ && position <= std::max(dense_.size(), 2 * count_ + kDenseSlack)) {
    if (position >= dense_.size()) {
      owe(static_cast<int64_t>(position - dense_.size() + 1));
      if (position > dense_.size()) dense_.resize(position, Value::unset());
      dense_.push_back(Value::unset());
    }
    Value& item = dense_[position];
    if (item.is_unset()) {
      item.clear();
      ++count_;
    }
    return item;
  }
  owe_search();
  if (!sparse_) {
    auto sparse = std::make_unique<Sparse>();
    for_each([&](int64_t at, const Value& item) {
      owe(price::kAllocation);
      sparse->emplace_hint(sparse->end(), at, item);
      return true;
    });
    sparse->try_emplace(index);
    sparse_ = std::move(sparse);
    dense_ = {};
  }
  Value& item = (*sparse_)[index];
  count_ = sparse_->size();
  return item;
}

void Array::erase(int64_t index) {
  if (find(index) == nullptr) return;
  --count_;
  if (sparse_) {
    sparse_->erase(index);
    if (count_ == 0) sparse_.reset();
    return;
  }
  dense_[static_cast<size_t>(index)] = Value::unset();
  while (!dense_.empty() && dense_.back().is_unset()) dense_.pop_back();
}

bool Array::is_list_after_holes() const {
  if (sparse_) return false;
  const std::span<const Value> front = items().first(dense_.size() - count_);
  owe(price::kStep * std::ssize(front));
  return std::ranges::all_of(front, &Value::is_unset);
}

void Array::drop_front(uint64_t index) {
  const auto dropped = static_cast<size_t>(std::clamp<uint64_t>(index, dense_.size() - count_, dense_.size()));
  owe(price::kStep * static_cast<int64_t>(dropped));
  dense_.drop_front(dropped);
  count_ = dense_.size();
}

void Array::for_each(FunctionRef<bool(int64_t, const Value&)> visit, int64_t from) const {
  for (auto at = static_cast<size_t>(from); at < dense_.size(); ++at) {
    owe(price::kStep);
    if (!dense_[at].is_unset() && !visit(static_cast<int64_t>(at), dense_[at])) return;
  }
  if (!sparse_) return;
  for (auto at = sparse_->lower_bound(from); at != sparse_->end(); ++at) {
    owe(price::kItem);
    if (!visit(at->first, at->second)) return;
  }
}

void Array::freeze_parts(Freezer& freezer) const {
  for_each_value([&](const Value& item) { freezer.freeze(item); });
}

void Assoc::freeze_parts(Freezer& freezer) const {
  for (const Entry& entry : map_) freezer.freeze(entry.key), freezer.freeze(entry.value);
}

Value& Assoc::at(std::string_view key) {
  const size_t before = map_.size();
  Value& item = map_[key];
  if (map_.size() > before && before >= 2 * bash_buckets) bash_buckets *= 4;
  return item;
}

Vector<const Assoc::Entry*> Assoc::in_order() const {
  // bash puts a new key at the head of its chain, and each growth of the table reverses the keys that were there.
  struct Placed {
    size_t bucket;
    int64_t rank;
    const Entry* entry;
  };
  Vector<Placed> placed;
  placed.reserve(size());
  // It grows fourfold, so its size tells which size it began at.
  const bool converted = std::countr_zero(bash_buckets) % 2 != 0;
  size_t buckets = converted ? kConvertedBuckets : std::min(bash_buckets, kInitialBuckets);
  for (const Entry& entry : map_) {
    owe(price::kItem * 2 + static_cast<int64_t>(std::bit_width(size())));
    owe_bytes(entry.key.view().size(), price::kByteLoop);
    if (placed.size() >= 2 * buckets) {
      buckets *= 4;
      for (Placed& earlier : placed) earlier.rank = -earlier.rank;
    }
    placed.push_back({bash_hash(entry.key.view()) & (bash_buckets - 1), -static_cast<int64_t>(placed.size()), &entry});
  }
  std::ranges::sort(placed, [](const Placed& a, const Placed& b) {
    return a.bucket != b.bucket ? a.bucket < b.bucket : a.rank < b.rank;
  });
  Vector<const Entry*> entries;
  entries.reserve(size());
  for (const Placed& each : placed) entries.push_back(each.entry);
  return entries;
}

}  // namespace fuelsh
