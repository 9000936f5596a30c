// A counted hash table from strings, which iterates in insertion order and bills its own work.
#pragma once

#include "runtime/base/growable.h"
#include "runtime/base/value.h"

namespace fuelsh {

template <class T>
class StringMap {
 public:
  struct Entry {
    Value key;  // unset once erased
    T value;
    uint32_t hash;
  };

  class Iterator {
   public:
    Iterator(const Entry* at, const Entry* end) : at_(at), end_(end) { skip_erased(); }
    const Entry& operator*() const { return *at_; }
    Iterator& operator++() {
      ++at_;
      skip_erased();
      return *this;
    }
    bool operator==(const Iterator&) const = default;

   private:
    void skip_erased() {
      while (at_ != end_ && at_->key.is_unset()) ++at_;
    }
    const Entry* at_;
    const Entry* end_;
  };

  StringMap() = default;
  StringMap(const StringMap& other) : entries_(other.entries_), index_(other.index_), live_(other.live_) {
    owe(static_cast<int64_t>(entries_.size()) * price::kItem);
  }
  StringMap(StringMap&&) noexcept = default;
  StringMap& operator=(StringMap&&) noexcept = default;

  size_t size() const { return live_; }
  bool empty() const { return live_ == 0; }
  Iterator begin() const { return {entries_.data(), entries_.data() + entries_.size()}; }
  Iterator end() const { return {entries_.data() + entries_.size(), entries_.data() + entries_.size()}; }

  // Pointers and references to values last until the next insertion or erasure.
  const T* find(std::string_view key) const {
    if (live_ == 0) return nullptr;
    const uint32_t position = index_[probe(key, hash_of(key))];
    return position != 0 ? &entries_[position - 1].value : nullptr;
  }
  T* find(std::string_view key) { return const_cast<T*>(std::as_const(*this).find(key)); }

  T& operator[](std::string_view key) {
    if (entries_.size() * 2 >= index_.size()) rebuild();
    const uint32_t hash = hash_of(key);
    uint32_t& position = index_[probe(key, hash)];
    if (position == 0) {
      owe(price::kAllocation);
      entries_.push_back({Value(key), T{}, hash});
      position = static_cast<uint32_t>(entries_.size());
      ++live_;
    }
    return entries_[position - 1].value;
  }

  bool erase(std::string_view key) {
    if (live_ == 0) return false;
    const uint32_t position = index_[probe(key, hash_of(key))];
    if (position == 0) return false;
    entries_[position - 1].key = Value::unset();
    entries_[position - 1].value = T{};
    if (--live_ * 4 + 16 < entries_.size()) rebuild();
    return true;
  }
  void clear() { *this = StringMap(); }

 private:
  static uint32_t hash_of(std::string_view key) {
    owe_bytes(key.size(), price::kScan);
    return static_cast<uint32_t>(hash_bytes(key));
  }

  // Each probe is paid for, so keys chosen to collide buy no free time.
  size_t probe(std::string_view key, uint32_t hash) const {
    const size_t mask = index_.size() - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
      owe(2 * price::kStep);
      if (index_[at] == 0) return at;
      const Entry& entry = entries_[index_[at] - 1];
      if (entry.hash == hash && !entry.key.is_unset() && entry.key.view() == key) return at;
    }
  }

  void rebuild() {
    Vector<uint32_t> index(std::bit_ceil(live_ * 3 + 8));
    const auto is_erased = [](const Entry& entry) { return entry.key.is_unset(); };
    if (live_ != entries_.size())
      entries_.erase(std::remove_if(entries_.begin(), entries_.end(), is_erased), entries_.end());
    const size_t mask = index.size() - 1;
    for (size_t i = 0; i < entries_.size(); ++i) {
      size_t at = entries_[i].hash & mask;
      for (owe(price::kStep); index[at] != 0; owe(price::kStep)) at = (at + 1) & mask;
      index[at] = static_cast<uint32_t>(i + 1);
    }
    index_ = std::move(index);
  }

  std::conditional_t<std::is_same_v<T, Value>, Growable<Entry>, Vector<Entry>> entries_;
  Vector<uint32_t> index_;  // positions in entries_, from 1
  size_t live_ = 0;
};

}  // namespace fuelsh
