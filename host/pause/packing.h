// Values as the bytes of a checkpoint. A struct lists its members once, for both directions:
//
//     static void fields(auto& io, auto& self) { io(self.name, self.status); }
#pragma once

#include <fuelsh/common.hpp>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace fuelsh {

inline void expect_sound(bool holds, const char* otherwise) {
  if (!holds) throw Error(std::string("the checkpoint is damaged: ") + otherwise);
}

// For what a replay must check, and has no need to keep.
uint64_t digest_of(std::string_view bytes);

class Packer {
 public:
  explicit Packer(std::string& out) : out_(out) {}
  void operator()(const auto&... values) { (put(values), ...); }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (std::is_enum_v<T> || std::is_unsigned_v<T>) {
      auto number = static_cast<uint64_t>(value);
      for (; number >= 0x80; number >>= 7) out_ += static_cast<char>(number | 0x80);
      out_ += static_cast<char>(number);
    } else if constexpr (std::is_signed_v<T>) {
      put(static_cast<uint64_t>(value) << 1 ^ static_cast<uint64_t>(int64_t{value} >> 63));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      put(value.size());
      out_ += value;
    } else {
      T::fields(*this, value);
    }
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }
  template <class T>
  void put(const std::optional<T>& item) {
    put(item.has_value());
    if (item) put(*item);
  }
  template <class A, class B>
  void put(const std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }

  std::string& out_;
};

// Throws Error unless the bytes are what they are read as. An enum is only known to fit its type.
class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : rest_(bytes) {}
  void operator()(auto&... values) { (get(values), ...); }
  bool at_end() const { return rest_.empty(); }

 private:
  uint64_t number(uint64_t most = UINT64_MAX) {
    uint64_t value = 0;
    for (int shift = 0, more = 1; more != 0; shift += 7) {
      expect_sound(!rest_.empty(), "it ends too soon");
      const auto byte = static_cast<uint8_t>(rest_[0]);
      rest_.remove_prefix(1);
      expect_sound(shift < 63 || byte <= 1, "a number is too long");
      value |= uint64_t{byte & 0x7FU} << shift;
      more = byte & 0x80;
    }
    expect_sound(value <= most, "a number is out of range");
    return value;
  }

  template <class T>
  void get(T& value) {
    if constexpr (std::is_enum_v<T>) {
      value = static_cast<T>(number(std::numeric_limits<std::underlying_type_t<T>>::max()));
    } else if constexpr (std::is_unsigned_v<T>) {
      value = static_cast<T>(number(std::numeric_limits<T>::max()));
    } else if constexpr (std::is_signed_v<T>) {
      const uint64_t folded = number(std::numeric_limits<std::make_unsigned_t<T>>::max());
      value = static_cast<T>(folded >> 1 ^ (0 - (folded & 1)));
    } else if constexpr (std::is_convertible_v<T, std::string_view>) {
      const uint64_t size = number();
      expect_sound(size <= rest_.size(), "it ends too soon");
      value = rest_.substr(0, static_cast<size_t>(size));
      rest_.remove_prefix(static_cast<size_t>(size));
    } else {
      T::fields(*this, value);
    }
  }
  template <class T>
  void get(std::vector<T>& items) {
    constexpr uint64_t kMostItems = 1 << 22;  // each may take one byte here, and a hundred once it is read
    items.clear();
    for (uint64_t left = number(kMostItems); left > 0; --left) get(items.emplace_back());
  }
  template <class T>
  void get(std::optional<T>& item) {
    item.reset();
    if (number(1) != 0) get(item.emplace());
  }
  template <class A, class B>
  void get(std::pair<A, B>& pair) {
    (*this)(pair.first, pair.second);
  }

  std::string_view rest_;
};

std::string packed(const auto&... values) {
  std::string bytes;
  Packer{bytes}(values...);
  return bytes;
}

void unpack(std::string_view bytes, auto&... values) {
  Unpacker in(bytes);
  in(values...);
  expect_sound(in.at_end(), "there is more after an item's end");
}

}  // namespace fuelsh
