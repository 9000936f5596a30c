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
  uint32_t bucket = 0;
};

uint32_t hash_text(const Cell& key) {
  if (!key.is_text()) return hash_text(to_text(key, Cell()));
  if (!key.is_short()) charge_bytes(key.view().size(), price::kByteLoop);
  uint32_t hash = 0;
  for (const char c : key.view()) hash = hash * 65599 + static_cast<uint32_t>(static_cast<signed char>(c));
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

// Orders by bucket. A chain lists its newest link first, and a link holds one key or a pair.
void distribute(std::span<Hashed> items, uint32_t buckets, bool in_pairs) {
  charge(static_cast<int64_t>(items.size()) * price::kItem + buckets / 2);
  Vector<uint32_t> ends(buckets);
  const uint64_t inverse = UINT64_MAX / buckets + 1;  // so that two multiplications give a remainder
  for (Hashed& item : items) {
    item.bucket = static_cast<uint32_t>(Wide{inverse * item.hash} * buckets >> 64);
    ++ends[item.bucket];
  }
  for (uint32_t bucket = 1; bucket < buckets; ++bucket) ends[bucket] += ends[bucket - 1];
  Vector<uint32_t> next = ends;
  for (const Hashed& item : Vector<Hashed>(items.begin(), items.end())) {
    const uint32_t at = --next[item.bucket];
    items[at] = item;
    if (in_pairs && (ends[item.bucket] - at) % 2 == 0) std::swap(items[at], items[at + 1]);
  }
}

void append_table(std::span<Hashed> items, bool in_pairs, Vector<Cell>& keys) {
  for (const uint32_t buckets : kTableSizes) {
    const size_t capacity = buckets * kLoad - 1;
    if (items.size() < 2 || items.size() >= std::end(kTableSizes)[-1] * kLoad) break;
    distribute(items.first(std::min(items.size(), capacity)), buckets, in_pairs);
    if (items.size() <= capacity) break;
  }
  for (const Hashed& item : items) keys.push_back(*item.key);
}

}  // namespace

void append_in_table_order(std::span<const Cell* const> inserted, Vector<Cell>& keys) {
  Vector<Hashed> texts;
  Vector<Hashed> integers;
  texts.reserve(inserted.size());
  charge(static_cast<int64_t>(inserted.size()) * 2 * price::kStep);
  for (const Cell* key : inserted) {
    if (is_small_integer(*inserted[0]) && is_small_integer(*key)) integers.push_back({key, hash_integer(*key)});
    else texts.push_back({key, hash_text(*key)});
  }
  append_table(texts, false, keys);
  append_table(integers, true, keys);
}

}  // namespace fuelsh::awk
