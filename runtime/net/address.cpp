#include "runtime/net/address.h"

#include <algorithm>
#include <charconv>

#include "runtime/base/text.h"

namespace fuelsh::net {
namespace {

struct Range {
  uint32_t first;
  int bits;

  bool holds(uint32_t address) const { return (address ^ first) >> (32 - bits) == 0; }
};

constexpr uint32_t v4(uint32_t a, uint32_t b = 0, uint32_t c = 0, uint32_t d = 0) {
  return a << 24 | b << 16 | c << 8 | d;
}

constexpr Range kClosedV4[] = {
    {v4(0), 8},                  // this host
    {v4(10), 8},                 // private
    {v4(100, 64), 10},           // carriers' shared space
    {v4(127), 8},                // loopback
    {v4(168, 63, 129, 16), 32},  // Azure's host agent
    {v4(169, 254), 16},          // link-local, with the clouds' metadata services
    {v4(172, 16), 12},           // private
    {v4(192, 0, 0), 24},         // protocol assignments
    {v4(192, 88, 99), 24},       // 6to4 relays
    {v4(192, 168), 16},          // private
    {v4(198, 18), 15},           // benchmarks
    {v4(224), 3},                // multicast, reserved and broadcast
};

// By the first 32 bits.
constexpr Range kGlobalV6{0x20000000, 3};
constexpr Range kProtocolsV6{0x20010000, 23};  // Teredo among them
constexpr Range kSixToFour{0x20020000, 16};
constexpr uint32_t kNat64 = 0x0064ff9b;

bool is_public_v4(uint32_t address) {
  return std::ranges::none_of(kClosedV4, [&](const Range& range) { return range.holds(address); });
}

template <class T>
bool read_number(std::string_view text, int base, T& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size();
}

}  // namespace

std::optional<Address> Address::parse(std::string_view text) {
  Address address;
  address.v6_ = contains(text, ':');
  if (address.v6_ ? address.read_v6(text) : address.read_v4(text)) return address;
  return std::nullopt;
}

bool Address::read_v4(std::string_view text) {
  uint32_t address = 0;
  for (int bits_left = 32; bits_left > 0; bits_left -= 8) {
    const size_t dot = text.find('.');
    const std::string_view part = text.substr(0, dot);
    const bool hex = part.starts_with("0x") || part.starts_with("0X");
    uint64_t number = 0;
    if (!read_number(part.substr(hex ? 2 : 0), hex ? 16 : part.starts_with('0') ? 8 : 10, number)) return false;
    if (number >> (dot == kNowhere ? bits_left : 8) != 0) return false;
    address |= static_cast<uint32_t>(dot == kNowhere ? number : number << (bits_left - 8));
    groups_ = {static_cast<uint16_t>(address >> 16), static_cast<uint16_t>(address)};
    if (dot == kNowhere) return true;
    text.remove_prefix(dot + 1);
  }
  return false;
}

bool Address::read_v6(std::string_view text) {
  size_t count = 0;
  size_t gap = kNowhere;
  if (text.starts_with("::")) gap = 0, text.remove_prefix(2);
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(':'));
    if (contains(part, '.')) {
      Address tail;
      Text room;
      if (count > 6 || !tail.read_v4(text) || tail.spell(room) != text) return false;
      groups_[count++] = tail.groups_[0];
      groups_[count++] = tail.groups_[1];
      break;
    }
    if (count == 8 || part.size() > 4 || !read_number(part, 16, groups_[count++])) return false;
    text.remove_prefix(part.size());
    if (text == ":") return false;
    if (text.starts_with("::") && gap == kNowhere) gap = count, text.remove_prefix(2);
    else if (!text.empty()) text.remove_prefix(1);
  }
  if (gap == kNowhere) return count == 8;
  std::rotate(groups_.begin() + gap, groups_.begin() + count, groups_.end());
  return count < 8;
}

bool Address::is_public() const {
  const uint32_t top = v4_at(0);
  if (!v6_) return is_public_v4(top);
  const bool mapped = top == 0 && v4_at(2) == 0 && v4_at(4) == 0xffff;
  if (mapped || (top == kNat64 && v4_at(2) == 0 && v4_at(4) == 0)) return is_public_v4(v4_at(6));
  if (kSixToFour.holds(top)) return is_public_v4(v4_at(1));
  return kGlobalV6.holds(top) && !kProtocolsV6.holds(top);
}

std::string_view Address::spell(Text& room) const {
  char* next = room.data();
  const auto put = [&](uint32_t number, int base) {
    next = std::to_chars(next, std::to_address(room.end()), number, base).ptr;
  };
  if (!v6_) {
    for (int shift = 24; shift >= 0; shift -= 8) {
      put(v4_at(0) >> shift & 255, 10);
      if (shift > 0) *next++ = '.';
    }
    return {room.data(), next};
  }
  // The first of the longest runs of two or more zeros becomes "::".
  size_t gap = kNowhere;
  size_t longest = 1;
  for (size_t index = 0, run = 0; index < 8; ++index) {
    run = groups_[index] == 0 ? run + 1 : 0;
    if (run > longest) longest = run, gap = index + 1 - run;
  }
  for (size_t index = 0; index < 8; ++index) {
    if (index == gap) {
      next = std::fill_n(next, index == 0 ? 2 : 1, ':');
      index += longest - 1;
      continue;
    }
    put(groups_[index], 16);
    if (index < 7) *next++ = ':';
  }
  return {room.data(), next};
}

}  // namespace fuelsh::net
