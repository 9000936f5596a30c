#pragma once

#include <memory>
#include <span>

#include "runtime/base/function_ref.h"
#include "runtime/base/map.h"
#include "runtime/base/string_map.h"

namespace fuelsh {

// An indexed array: a vector with unset holes, until an index is too far out for that.
class Array final : public Container {
 public:
  Array() = default;
  Array(const Array& other);
  // Takes the values.
  explicit Array(std::span<Value> items);
  // At the price of pushing each.
  static Ref<Array> copy_of(std::span<const Value> items);

  // Takes the values in place of its own, at the price of a new array. False unless it is small and has room for them.
  bool refill(std::span<Value> items);

  size_t size() const { return count_; }
  // One past the highest index.
  uint64_t end() const { return !sparse_ ? dense_.size() : static_cast<uint64_t>(sparse_->rbegin()->first) + 1; }

  // Null when it is not set.
  const Value* find(int64_t index) const {
    if (static_cast<uint64_t>(index) >= dense_.size()) return sparse_ ? find_sparse(index) : nullptr;
    const Value& item = dense_[static_cast<size_t>(index)];
    return item.is_unset() ? nullptr : &item;
  }
  // The same where that costs no fuel, and otherwise null.
  const Value* find_dense(int64_t index) const { return const_cast<Array*>(this)->overwritable(index); }
  // An element that is set already and can simply be overwritten, or null.
  Value* overwritable(int64_t index) {
    const auto at = static_cast<size_t>(index);
    return at < dense_.size() && !dense_[at].is_unset() ? &dense_[at] : nullptr;
  }
  // Makes it, empty, if it is not set. `index` is not negative.
  Value& at(int64_t index);
  void reserve(size_t count) { dense_.reserve(count); }
  void push(Value item) {
    if (sparse_) {
      at(static_cast<int64_t>(end())) = std::move(item);
      return;
    }
    owe(price::kStep);
    dense_.push_back(std::move(item));
    ++count_;
  }
  void erase(int64_t index);
  // Whether its elements are those from 0 on, with none missing. Then they are `items()`.
  bool is_list() const { return count_ == dense_.size(); }
  // The same, but that the first few may be missing.
  bool is_list_after_holes() const;
  // Removes what lies before `index` from such an array, and numbers the rest from 0.
  void drop_front(uint64_t index);

  // In order from index `from`, until `visit` returns false.
  void for_each(FunctionRef<bool(int64_t, const Value&)> visit, int64_t from = 0) const;
  template <class F>
  void for_each_value(F&& visit) const {
    if (!sparse_) {
      for (size_t at = 0; at < dense_.size(); ++at) {  // NOLINT(modernize-loop-convert): `visit` may add to it
        owe(price::kStep);
        if (!dense_[at].is_unset()) visit(dense_[at]);
      }
      return;
    }
    for_each([&](int64_t /*index*/, const Value& item) {
      visit(item);
      return true;
    });
  }
  // For a list, which was built by push() alone.
  std::span<const Value> items() const { return {dense_.data(), dense_.size()}; }
  void freeze_parts(Freezer& freezer) const override;

 private:
  struct Sparse : Map<int64_t, Value>, Allocated {};

  const Value* find_sparse(int64_t index) const;
  void owe_search() const;

  Growable<Value> dense_;
  std::unique_ptr<Sparse> sparse_;  // only one of the two is in use, and this is never empty
  size_t count_ = 0;
};

class Assoc final : public Container {
 public:
  using Entry = StringMap<Value>::Entry;

  // How many buckets bash's tables start with, which decides the order of their keys.
  static constexpr size_t kInitialBuckets = 1024;
  static constexpr size_t kConvertedBuckets = 128;  // an array that was a scalar
  static constexpr size_t kCommandBuckets = 256;
  static constexpr size_t kAliasBuckets = 64;

  explicit Assoc(size_t buckets = kInitialBuckets) : bash_buckets(buckets) {}

  size_t size() const { return map_.size(); }
  const Value* find(std::string_view key) const { return map_.find(key); }
  Value& at(std::string_view key);
  void erase(std::string_view key) { map_.erase(key); }
  // In the order that bash's hash table would list them.
  Vector<const Entry*> in_order() const;
  const StringMap<Value>& in_order_of_arrival() const { return map_; }
  void freeze_parts(Freezer& freezer) const override;

  size_t bash_buckets;  // it never shrinks

 private:
  StringMap<Value> map_;
};

inline Value array_value(Ref<Array> array, Value::Tag tag = Value::kArray) { return {tag, std::move(array)}; }

// The container in `value`, copied first if it is shared.
template <class T>
T& unshare(Value& value) {
  if (!value.as<T>().unique()) value = Value(static_cast<Value::Tag>(value.tag()), copy_to_change(value.as<T>()));
  return value.as<T>();
}

}  // namespace fuelsh
