// IP addresses. Nothing here allocates or charges.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fuelsh::net {

class Address {
 public:
  using Text = std::array<char, 40>;

  // IPv6 without brackets or a zone, or IPv4 in any form that inet_aton takes: 127.1, 0x7f000001, 0177.0.0.1.
  static std::optional<Address> parse(std::string_view text);

  bool is_v6() const { return v6_; }
  // False for loopback, private, link-local, multicast and reserved ranges, and for IPv6 that leads into them.
  bool is_public() const;
  // Its one usual spelling.
  std::string_view spell(Text& room) const;

 private:
  bool read_v4(std::string_view text);
  bool read_v6(std::string_view text);
  uint32_t v4_at(size_t group) const { return uint32_t{groups_[group]} << 16 | groups_[group + 1]; }

  std::array<uint16_t, 8> groups_{};  // IPv4 is in the first two
  bool v6_ = false;
};

}  // namespace fuelsh::net
