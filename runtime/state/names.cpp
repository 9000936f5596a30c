#include "runtime/state/names.h"

#include <bit>

#include "runtime/base/freezer.h"
#include "runtime/base/sort.h"

namespace fuelsh {
namespace {

// Which names are known must not show in the bill. Only a very long name, or names made to collide, cost anything.
constexpr size_t kFreeNameBytes = 2048;
constexpr size_t kFreeProbes = 128;

}  // namespace

Names::Names(const Registry& registry) {
  // A new process has none of these in its caches, and they lie far apart.
  for (const Builtin* builtin : registry.builtins) __builtin_prefetch(builtin->name.data());
#define KNOWN(name, spelling) intern(spelling);
#include "runtime/state/known.def"
  for (const Builtin* builtin : registry.builtins) {
    const Slot slot = intern(builtin->name);
    table_.edit().entries[slot].builtin = builtin;
  }
}

template <class Matches>
[[gnu::always_inline]] inline Slot Names::search_own(uint32_t hash, Matches matches) const {
  if (count_ == 0) return kUnknown;
  for (uint32_t at = hash;; ++at) {
    const Bucket bucket = buckets_[at & bucket_mask_];
    if (bucket.position == 0) return kUnknown;
    if (bucket.hash == hash && matches(entries_[bucket.position - 1].name)) [[likely]]
      return first_ + bucket.position - 1;
    if (at - hash > kFreeProbes) [[unlikely]]
      owe(2 * price::kStep);
  }
}

template <class Matches>
[[gnu::always_inline]] inline Slot Names::search(uint32_t hash, Matches matches) const {
  const Slot own = search_own(hash, matches);
  return own != kUnknown || shared_ == nullptr ? own : shared_->search_own(hash, matches);
}

Slot Names::find_short(const Value& name) const {
  return search(name.short_hash(), [&](const Value& known) { return known.identical(name); });
}

[[gnu::noinline]] Slot Names::find_long(std::string_view name) const {
  if (name.size() > kFreeNameBytes) owe_bytes(2 * (name.size() - kFreeNameBytes), price::kScan);
  return search(static_cast<uint32_t>(hash_bytes(name)), [&](const Value& known) { return known.view() == name; });
}

Slot Names::slot_of(std::string_view name) const {
  if (name.size() > Value::kInlineCapacity) return find_long(name);
  const Value packed(name);
  return search(packed.short_hash(), [&](const Value& known) { return known.identical(packed); });
}

void Names::expect(std::string_view name) const {
  const uint64_t hash = name.size() <= Value::kInlineCapacity ? Value(name).short_hash() : hash_bytes(name);
  __builtin_prefetch(buckets_ + (hash & bucket_mask_));
}

Slot Names::add(std::string_view name) {
  const auto place = [](Vector<Bucket>& buckets, Bucket bucket) {
    size_t at = bucket.hash;
    while (buckets[at &= buckets.size() - 1].position != 0) ++at;
    buckets[at] = bucket;
  };
  const Prepaid prepaid;
  Table& table = table_.edit();
  const auto note_places = [&] {
    entries_ = table.entries.data();
    buckets_ = table.buckets.data();
    bucket_mask_ = static_cast<uint32_t>(table.buckets.size() - 1);
  };
  note_places();  // before anything can trap
  if (size_t{count_} * 2 >= table.buckets.size()) {
    Vector<Bucket> larger(std::max<size_t>(table.buckets.size() * 2, shared_ != nullptr ? 32 : 256));
    for (const Bucket bucket : table.buckets) {
      if (bucket.position != 0) place(larger, bucket);
    }
    table.entries.reserve(larger.size() / 2);
    table.buckets.swap(larger);
    note_places();
  }
  const Value& added = table.entries.emplace_back(Entry{Value(name)}).name;
  note_places();
  place(
      table.buckets,
      {name.size() <= Value::kInlineCapacity ? added.short_hash() : static_cast<uint32_t>(hash_bytes(name)), ++count_});
  return size() - 1;
}

void Names::sort(Vector<Slot>& slots) const {
  // By their number and not by the comparisons, which depend on the order in which the names got their slots.
  const auto rounds = static_cast<size_t>(std::bit_width(slots.size()));
  for (const Slot slot : slots) {
    owe(price::kItem * static_cast<int64_t>(rounds));
    owe_bytes((*this)[slot].name.view().size() * rounds, price::kCopy);
  }
  merge_sort(slots, [&](Slot a, Slot b) { return (*this)[a].name.view() < (*this)[b].name.view(); });
}

void Names::freeze(Freezer& freezer) const {
  table_.freeze(freezer, [&](const Table& table) {
    for (const Entry& entry : table.entries) freezer.freeze(entry.name);
  });
}

}  // namespace fuelsh
