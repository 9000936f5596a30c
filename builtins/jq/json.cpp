#include "builtins/jq/json.h"

#include <algorithm>

#include "runtime/base/fresh_memory.h"
#include "runtime/base/unicode.h"

namespace fuelsh::jq {
namespace {

// An object with room for more members than this has a hash table behind them.
constexpr size_t kScannedMembers = 16;

size_t bucket_count(size_t capacity) { return capacity > kScannedMembers ? std::bit_ceil(capacity * 2) : 0; }

}  // namespace

size_t Json::block_bytes(uint32_t tag, size_t capacity) {
  if (tag < kArray) return sizeof(Block) + capacity;
  if (tag != kObject) return sizeof(Block) + capacity * sizeof(Json);
  return sizeof(Block) + capacity * sizeof(Member) + bucket_count(capacity) * sizeof(uint32_t);
}

Json Json::with_block(Tag tag, size_t capacity) {
  if (capacity > INT32_MAX) trap(TrapKind::Memory);
  const size_t bytes = block_bytes(tag, capacity);
  void* memory = allocate_priced(bytes);
  owe(price::kAllocation + static_cast<int64_t>(bytes / 16));
  ::new (memory) Block{1, 0, static_cast<uint32_t>(capacity), tag};
  return {tag, reinterpret_cast<uintptr_t>(memory)};
}

// Needs no stack: the way back up is kept in the slot that a child has just left.
void Json::destroy(Block* dead) {
  const auto slots = [](Block* block) { return reinterpret_cast<Json*>(block + 1); };
  const auto count_slots = [](Block* block) { block->size *= block->tag == kObject ? 2 : block->tag >= kArray; };
  Block* parent = nullptr;
  count_slots(dead);
  while (true) {
    for (uint32_t left = dead->size; left > 0;) {
      Json& slot = slots(dead)[--left];
      if (!slot.counted() || --slot.block()->refs != 0) continue;
      Block* child = slot.block();
      slot.low_ = reinterpret_cast<uintptr_t>(parent);
      dead->size = left;
      parent = std::exchange(dead, child);
      count_slots(dead);
      left = dead->size;
    }
    deallocate(dead, block_bytes(dead->tag, dead->capacity));
    if (parent == nullptr) return;
    dead = parent;
    parent = slots(dead)[dead->size].block();
  }
}

Json::Json(std::string_view text) {
  if (text.size() <= kShortest) {
    char padded[sizeof(Json)] = {};
    text.copy(padded, text.size());
    *this = short_string(padded, text.size());
  } else {
    *this = with_block(kLong, text.size());
    block()->size = static_cast<uint32_t>(text.copy(payload<char>(), text.size()));
  }
}

Json Json::from_bytes(std::string_view bytes) {
  if (is_ascii(bytes)) return Json(bytes);
  charge_bytes(bytes.size(), price::kHeavy);
  if (is_valid_utf8(bytes)) return Json(bytes);
  String text;
  while (!bytes.empty()) {
    const Character character = decode_utf8(bytes);
    size_t length = character.length;
    if (character.valid()) {
      text += bytes.substr(0, length);
    } else {
      // A sequence that is cut short counts once.
      const auto lead = static_cast<uint8_t>(bytes[0]);
      const size_t wanted = lead >= 0xC2 && lead <= 0xF4 ? static_cast<size_t>(std::countl_one(lead)) : 1;
      while (length < std::min(wanted, bytes.size()) && (bytes[length] & 0xC0) == 0x80) ++length;
      text += "\xEF\xBF\xBD";
    }
    bytes.remove_prefix(length);
  }
  return Json(text);
}

Json Json::literal(double number, std::string_view digits) {
  Json value = with_block(kLiteral, sizeof number + digits.size());
  *value.payload<double>() = number;
  value.block()->size = static_cast<uint32_t>(digits.copy(value.payload<char>() + sizeof number, digits.size()));
  return value;
}

Json Json::array(size_t capacity) { return with_block(kArray, capacity); }

Json Json::array_of(std::initializer_list<Json> items) {
  Json value = array(items.size());
  for (const Json& item : items) value.push(item);
  return value;
}

Json Json::object(size_t capacity) {
  Json value = with_block(kObject, capacity);
  std::fill_n(reinterpret_cast<uint32_t*>(value.payload<Member>() + capacity), bucket_count(capacity), 0);
  return value;
}

Json Json::gather_array(std::span<Json> items) {
  Json value = array(items.size());
  Json* to = value.payload<Json>();
  for (Json& item : items) ::new (to++) Json(std::move(item));
  value.block()->size = static_cast<uint32_t>(items.size());
  return value;
}

Json Json::gather_object(std::span<Json> pairs) {
  Json value = object(pairs.size() / 2);
  const bool hashed = pairs.size() / 2 > kScannedMembers;
  uint64_t seen = 0;  // one bit for each short key, to skip most searches for a duplicate
  for (size_t i = 0; i < pairs.size(); i += 2) {
    Json& key = pairs[i];
    const uint64_t bit = uint64_t{1} << (key.counted() ? 0 : (key.low_ ^ key.high_) * 0x9E3779B97F4A7C15 >> 58);
    if (hashed || (seen & bit) != 0) value.edit(key) = std::move(pairs[i + 1]);
    else ::new (value.payload<Member>() + value.block()->size++) Member{std::move(key), std::move(pairs[i + 1])};
    seen |= bit;
  }
  return value;
}

Json Json::failure(Json error) {
  Json value = with_block(kFailure, 1);
  value.push(std::move(error));
  return value;
}

Kind Json::kind() const {
  if (is_string()) return Kind::String;
  if (tag() <= kNumber) return static_cast<Kind>(tag() - kNull);
  if (is_literal()) return Kind::Number;
  return is_array() ? Kind::Array : Kind::Object;
}

std::string_view Json::type_name() const {
  static constexpr std::string_view kNames[] = {"null", "boolean", "boolean", "number", "string", "array", "object"};
  return kNames[static_cast<size_t>(kind())];
}

bool Json::same_long(const Json& other) const {
  if (other.tag() != kLong || size() != other.size()) return false;
  owe_bytes(size(), price::kScan);
  return text() == other.text();
}

// Each probe is paid for, so keys chosen to collide buy no free time.
uint32_t& Json::bucket(const Json& key) const {
  auto* buckets = reinterpret_cast<uint32_t*>(payload<Member>() + block()->capacity);
  const size_t mask = bucket_count(block()->capacity) - 1;
  owe(price::kItem + static_cast<int64_t>(key.text().size() / 16));
  for (size_t at = hash_bytes(key.text()) & mask;; at = (at + 1) & mask) {
    owe(price::kItem);
    if (buckets[at] == 0 || payload<Member>()[buckets[at] - 1].key.same_string(key)) return buckets[at];
  }
}

const Json* Json::find(const Json& key) const {
  if (block()->capacity > kScannedMembers) {
    const uint32_t position = bucket(key);
    return position != 0 ? &payload<Member>()[position - 1].value : nullptr;
  }
  for (const Member& member : members()) {
    if (key.same_string(member.key)) return &member.value;
  }
  return nullptr;
}

Json Json::get(std::string_view key) const {
  const Json* value = is_object() ? find(Json(key)) : nullptr;
  return value != nullptr ? *value : Json();
}

void Json::move_to_own_block(size_t size) {
  const size_t used = this->size();
  const size_t capacity = size > used ? std::max(size, used + used / 2 + 3) : used;
  Json fresh = is_object() ? object(capacity) : with_block(static_cast<Tag>(tag()), capacity);
  fresh.block()->size = static_cast<uint32_t>(used);
  if (tag() == kLong) {
    std::memcpy(fresh.payload<char>(), payload<char>(), used);
  } else {
    const size_t slots = is_object() ? 2 * used : used;
    for (size_t i = 0; i < slots; ++i) ::new (fresh.payload<Json>() + i) Json(payload<Json>()[i]);
  }
  if (is_object() && capacity > kScannedMembers) {
    for (uint32_t i = 0; i < used; ++i) fresh.bucket(members()[i].key) = i + 1;
  }
  *this = std::move(fresh);
}

void Json::append(std::string_view more) {
  const size_t used = text().size();
  if (used + more.size() <= kShortest) {
    more.copy(reinterpret_cast<char*>(this) + used, more.size());
    high_ += uint64_t{more.size()} << kTagShift;
    return;
  }
  if (tag() != kLong) {
    Json fresh = with_block(kLong, used + more.size() + kShortest);
    fresh.block()->size = static_cast<uint32_t>(text().copy(fresh.payload<char>(), used));
    *this = std::move(fresh);
  }
  own(used + more.size());
  owe_bytes(more.size(), price::kCopy);
  block()->size += static_cast<uint32_t>(more.copy(payload<char>() + used, more.size()));
}

void Json::push(Json item) {
  own(size() + 1);
  ::new (payload<Json>() + block()->size++) Json(std::move(item));
}

void Json::resize(size_t size) {
  own(size);
  while (block()->size < size) ::new (payload<Json>() + block()->size++) Json();
  while (block()->size > size) payload<Json>()[--block()->size].~Json();
}

std::span<Json> Json::edit_items() {
  own(size());
  return {payload<Json>(), size()};
}

Json& Json::edit(const Json& key) {
  if (const Json* found = find(key)) {
    const ptrdiff_t slot = found - payload<Json>();
    own(size());
    return payload<Json>()[slot];
  }
  own(size() + 1);
  if (block()->capacity > kScannedMembers) bucket(key) = block()->size + 1;
  return (::new (payload<Member>() + block()->size++) Member{key, Json()})->value;
}

}  // namespace fuelsh::jq
