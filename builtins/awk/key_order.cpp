#include "builtins/awk/key_order.h"

#include "builtins/awk/number.h"

namespace fuelsh::awk {
namespace {

constexpr uint32_t kTableSizes[] = {13, 127, 1021, 8191, 16381, 32749, 65497};
// A table grows when its chains are this long on average.
constexpr size_t kLoad = 3;

struct Hashed {
  const Cell* key;
  uint32_t hash;
};

uint32_t hash_text(const Cell& key) {
  const TextOf text(key, Cell());
  charge_bytes(text.view().size(), price::kByteLoop);
  uint32_t hash = 0;
  for (const char c : text.view()) hash = hash * 65599 + static_cast<uint32_t>(static_cast<signed char>(c));
  return hash;
}

uint32_t hash_integer(const Cell& key) {
  auto hash = static_cast<uint32_t>(to_integer(key.raw_number()));
  for (const auto& [left, right] : {std::pair(3, 5), std::pair(4, 17), std::pair(25, 6)}) {
    hash ^= hash << left;
    hash += hash >> right;
  }
  return hash;
}

bool is_small_integer(const Cell& key) {
  return key.is_number() && key.raw_number() >= INT32_MIN && key.raw_number() <= INT32_MAX;
}

// Orders by bucket. A chain lists its newest link first, and a link holds `per_link` keys.
void distribute(std::span<Hashed> items, uint32_t buckets, uint32_t per_link) {
  charge(static_cast<int64_t>(items.size()) * price::kItem + buckets / 2);
  Vector<uint32_t> ends(buckets);
  for (const Hashed& item : items) ++ends[item.hash % buckets];
  for (uint32_t bucket = 1; bucket < buckets; ++bucket) ends[bucket] += ends[bucket - 1];
  Vector<uint32_t> next = ends;
  for (const Hashed& item : Vector<Hashed>(items.begin(), items.end())) {
    const uint32_t bucket = item.hash % buckets;
    const uint32_t at = --next[bucket];
    items[at] = item;
    if ((ends[bucket] - at) % per_link == 0) std::swap(items[at], items[at + per_link - 1]);
  }
}

void append_table(std::span<Hashed> items, uint32_t per_link, Vector<Cell>& keys) {
  for (const uint32_t buckets : kTableSizes) {
    const size_t capacity = buckets * kLoad - 1;
    if (items.size() < 2 || items.size() >= std::end(kTableSizes)[-1] * kLoad) break;
    distribute(items.first(std::min(items.size(), capacity)), buckets, per_link);
    if (items.size() <= capacity) break;
  }
  for (const Hashed& item : items) keys.push_back(*item.key);
}

}  // namespace

void append_in_table_order(std::span<const Cell* const> inserted, Vector<Cell>& keys) {
  Vector<Hashed> texts;
  Vector<Hashed> integers;
  for (const Cell* key : inserted) {
    if (is_small_integer(*inserted[0]) && is_small_integer(*key)) integers.push_back({key, hash_integer(*key)});
    else texts.push_back({key, hash_text(*key)});
  }
  append_table(texts, 1, keys);
  append_table(integers, 2, keys);
}

}  // namespace fuelsh::awk
