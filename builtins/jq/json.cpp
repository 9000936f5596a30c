#include "builtins/jq/json.h"

#include <algorithm>
#include <memory>

#include "runtime/base/fresh_memory.h"
#include "runtime/base/unicode.h"

namespace fuelsh::jq {
namespace {

// An object with room for more members than this has a hash table behind them.
constexpr size_t kScannedMembers = 16;

size_t bucket_count(size_t capacity) { return capacity > kScannedMembers ? std::bit_ceil(capacity * 2) : 0; }

}  // namespace

size_t Json::block_bytes(Tag tag, size_t capacity) {
  if (tag < kArray) return sizeof(Block) + capacity;
  if (tag != kObject) return sizeof(Block) + capacity * sizeof(Json);
  return sizeof(Block) + capacity * sizeof(Member) + bucket_count(capacity) * sizeof(uint32_t);
}

Json Json::with_block(Tag tag, size_t capacity) {
  if (capacity > INT32_MAX) trap(TrapKind::Memory);
  const size_t bytes = block_bytes(tag, capacity);
  void* memory = allocate_priced(bytes);
  owe(price::kAllocation + static_cast<int64_t>(bytes / 16));
  ::new (memory) Block{1, 0, static_cast<uint32_t>(capacity), tag, false};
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

void Json::fill_long(std::string_view text) {
  *this = with_block(kLong, text.size());
  grow_by(text.copy(payload<char>(), text.size()));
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
  std::uninitialized_copy(items.begin(), items.end(), value.payload<Json>());
  value.grow_by(items.size());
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
  value.grow_by(items.size());
  return value;
}

Json Json::gather_object(std::span<Json> pairs) {
  Json value = object(pairs.size() / 2);
  const bool hashed = pairs.size() / 2 > kScannedMembers;
  uint64_t seen = 0;  // one bit for each short key, to skip most searches for a duplicate
  for (size_t i = 0; i < pairs.size(); i += 2) {
    Json& key = pairs[i];
    const uint64_t bit = uint64_t{1} << (key.counted() ? 0 : (key.low_ ^ key.high_) * 0x9E3779B97F4A7C15 >> 58);
    if (hashed || (seen & bit) != 0) {
      value.edit(key) = std::move(pairs[i + 1]);
    } else {
      ::new (value.payload<Member>() + value.size()) Member{std::move(key), std::move(pairs[i + 1])};
      value.grow_by(1);
    }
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
    const bool seen = position != 0 && (position <= size() || block()->has_holes);
    return seen ? &payload<Member>()[position - 1].value : nullptr;
  }
  for (const Member& member : std::span(payload<Member>(), size())) {
    if (key.same_string(member.key)) return &member.value;
  }
  return nullptr;
}

Json Json::get(std::string_view key) const {
  const Json* value = is_object() ? find(Json(key)) : nullptr;
  return value != nullptr ? *value : Json();
}

Json Json::slice(size_t start, size_t count) const {
  // A small part is copied, so that it does not keep the rest alive.
  if (count < block()->size / 2 || offset() + start > kLargestOffset) {
    Json part = array(count);
    std::uninitialized_copy_n(first_item() + start, count, part.first_item());
    part.grow_by(count);
    return part;
  }
  Json part = *this;
  part.high_ = uint64_t{kArray} << kTagShift | uint64_t{offset() + start} << kOffsetShift | count;
  return part;
}

void Json::fill_buckets() const {
  if (block()->capacity <= kScannedMembers) return;
  for (uint32_t i = 0; i < block()->size; ++i) bucket(payload<Member>()[i].key) = i + 1;
}

void Json::close_holes() const {
  const std::span<Member> all(payload<Member>(), block()->size);
  const size_t buckets = bucket_count(block()->capacity);
  owe(static_cast<int64_t>(all.size() + buckets / 16));
  std::destroy(std::remove_if(all.begin(), all.end(), [](const Member& member) { return member.key.is_null(); }),
               all.end());
  block()->size = static_cast<uint32_t>(size());
  block()->has_holes = false;
  std::fill_n(reinterpret_cast<uint32_t*>(payload<Member>() + block()->capacity), buckets, 0);
  fill_buckets();
}

// Only for an array's sole holder.
void Json::drop_items_from(size_t size) {
  while (block()->size > offset() + size) payload<Json>()[--block()->size].~Json();
  high_ -= this->size() - size;
}

void Json::move_to_own_block(size_t size) {
  const size_t used = this->size();
  if (is_array() && block()->refs == 1 && offset() + size <= block()->capacity) return drop_items_from(used);
  const size_t capacity = size > used ? std::max(size, used + used / 2 + 3) : used;
  Json fresh = is_object() ? object(capacity) : with_block(block()->tag, capacity);
  if (tag() == kLong) std::memcpy(fresh.payload<char>(), payload<char>(), used);
  else if (is_object()) std::uninitialized_copy_n(members().data(), used, fresh.payload<Member>());
  else std::uninitialized_copy_n(first_item(), used, fresh.first_item());
  fresh.grow_by(used);
  if (is_object()) fresh.fill_buckets();
  *this = std::move(fresh);
}

void Json::append(std::string_view more) {
  const size_t used = text().size();
  if (used + more.size() <= kShortest) {
    __extension__ using Wide = unsigned __int128;
    const ShortWords words(more);
    const Wide shifted = (Wide{words.high} << 64 | words.low) << 8 * used;
    low_ |= static_cast<uint64_t>(shifted);
    high_ += static_cast<uint64_t>(shifted >> 64) + (uint64_t{more.size()} << kTagShift);
    return;
  }
  if (tag() != kLong) {
    Json fresh = with_block(kLong, used + more.size() + kShortest);
    fresh.grow_by(text().copy(fresh.payload<char>(), used));
    *this = std::move(fresh);
  }
  if (!can_grow_to(used + more.size())) move_to_own_block(used + more.size());
  owe_bytes(more.size(), price::kCopy);
  copy_text(payload<char>() + used, more);
  grow_by(more.size());
}

// True too when finding out would go deeper or take longer than allowed.
bool Json::may_hold(const Block* wanted, int depth, size_t& budget) const {
  if (!is_container()) return false;
  const size_t slots = size_t{block()->size} * (is_object() ? 2 : 1);
  if (block() == wanted || depth == 0 || slots > budget) return true;
  budget -= slots;
  owe(static_cast<int64_t>(slots));
  return std::any_of(payload<Json>(), payload<Json>() + slots,
                     [&](const Json& inner) { return inner.may_hold(wanted, depth - 1, budget); });
}

// A block that came to hold itself, as in `. + [.]`, would never be freed. Looking costs no more than a copy would.
bool Json::can_share_growth(const Json& more) const {
  constexpr int kDeepestLook = 32;
  size_t budget = size();
  return block()->refs > 1 && can_grow_to(size() + more.size()) && !more.may_hold(block(), kDeepestLook, budget);
}

void Json::extend(const Json& more) {
  if (more.size() == 0) return;
  const bool shared_growth = can_share_growth(more);
  if (is_array()) {
    if (!shared_growth) own(size() + more.size());
    std::uninitialized_copy_n(more.first_item(), more.size(), first_item() + size());
    return grow_by(more.size());
  }
  for (const auto& [key, value] : more.members()) {
    const bool at_end = shared_growth && can_grow_to(size() + 1) && find(key) == nullptr;
    (at_end ? add_member(key) : edit(key)) = value;
  }
}

void Json::resize(size_t size) {
  own(size);
  if (size < this->size()) return drop_items_from(size);
  std::uninitialized_value_construct(first_item() + this->size(), first_item() + size);
  grow_by(size - this->size());
}

std::span<Json> Json::edit_items() {
  own(size());
  return {first_item(), size()};
}

Json& Json::add_member(const Json& key) {
  if (block()->capacity > kScannedMembers) bucket(key) = block()->size + 1;
  Member* member = ::new (payload<Member>() + block()->size) Member{key, Json()};
  grow_by(1);
  return member->value;
}

Json& Json::edit(const Json& key) {
  if (const Json* found = find(key)) {
    if (block()->refs == 1) return *const_cast<Json*>(found);
    move_to_own_block(size());
    return *const_cast<Json*>(find(key));
  }
  const bool has_room = block()->has_holes ? block()->size < block()->capacity : can_grow_to(size() + 1);
  if (block()->refs != 1 || !has_room) move_to_own_block(size() + 1);
  return add_member(key);
}

void Json::erase(const Json& key) {
  if (find(key) == nullptr) return;
  if (block()->refs != 1 || !(block()->has_holes || can_grow_to(size()))) move_to_own_block(size());
  Member* const first = payload<Member>();
  first[(find(key) - payload<Json>()) / 2] = Member();
  --high_;
  block()->has_holes = true;
  if (block()->capacity <= kScannedMembers) close_holes();
  else if (size() < block()->capacity / 4) move_to_own_block(size());
}

}  // namespace fuelsh::jq
