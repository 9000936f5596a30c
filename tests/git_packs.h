// Packs made by hand, for objects that no git would write. Ids are not checked on reading, so they are simply numbered.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fuelsh::test {

class HandmadePack {
 public:
  static constexpr int kBlob = 3;
  static constexpr int kDelta = 7;

  // Entry 1 has the id 0101...01, and so on.
  static std::string id(int number) { return std::string(20, static_cast<char>(number)); }

  // `base` is the id of what a delta applies to. The data must be under 64 KiB.
  void add(int kind, const std::string& data, const std::string& base = "") {
    offsets_.push_back(static_cast<uint32_t>(12 + entries_.size()));
    entries_ += static_cast<char>(0x80 | kind << 4 | (data.size() & 15)) + number(data.size() >> 4) + base;
    uint32_t low = 1;
    uint32_t high = 0;
    for (const char byte : data) high = (high + (low = (low + static_cast<unsigned char>(byte)) % 65521)) % 65521;
    const std::string size{static_cast<char>(data.size()), static_cast<char>(data.size() >> 8)};
    entries_ += "\x78\x01\x01" + size + static_cast<char>(~size[0]) + static_cast<char>(~size[1]) + data +
                word(high << 16 | low);
  }

  std::string pack() const { return "PACK" + word(2) + word(offsets_.size()) + entries_ + id(0); }

  std::string index() const {
    std::string text = "\377tOc" + word(2);
    for (size_t first = 0; first < 256; ++first) text += word(first < offsets_.size() ? first : offsets_.size());
    for (size_t at = 0; at < offsets_.size(); ++at) text += id(static_cast<int>(at) + 1);
    text.append(4 * offsets_.size(), '\0');
    for (const uint32_t offset : offsets_) text += word(offset);
    return text + id(0) + id(0);
  }

  // Seven bits a byte, as a delta gives its sizes.
  static std::string number(uint64_t value) {
    std::string bytes;
    for (; value >= 0x80; value >>= 7) bytes += static_cast<char>(value | 0x80);
    return bytes + static_cast<char>(value);
  }

 private:
  static std::string word(uint64_t value) {
    return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
            static_cast<char>(value)};
  }

  std::string entries_;
  std::vector<uint32_t> offsets_;
};

}  // namespace fuelsh::test
