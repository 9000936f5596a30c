// The numbers, strings and values of a snapshot. What the sandbox shares is written once, and shared again when read.
#pragma once

#include <fuelsh/common.hpp>
#include <unordered_map>

#include "runtime/state/arrays.h"

namespace fuelsh::snapshot {

// Numbers things in the order in which they are first met.
class Numbering {
 public:
  // 0 the first time, and its number from then on.
  uint64_t meet(const void* thing) {
    const auto [entry, is_new] = numbers_.try_emplace(thing, numbers_.size() + 1);
    return is_new ? 0 : entry->second;
  }

 private:
  std::unordered_map<const void*, uint64_t> numbers_;
};

class Encoder {
 public:
  void number(uint64_t value) { append_number(body_, value); }
  void signed_number(int64_t value);
  void text(std::string_view bytes);
  void bytes(const Bytes& part);
  void value(const Value& item);

  // The shared buffers, and then all the rest.
  void append_to(std::string& out) const;

 private:
  static void append_number(std::string& out, uint64_t value);
  void array(const Array& items);
  void assoc(const Assoc& items);

  std::string body_;
  std::vector<std::string_view> buffers_;  // as far as anything refers to them
  std::unordered_map<const Buffer*, size_t> buffer_numbers_;
  Numbering containers_;
};

// Trusts nothing: each method throws Error unless the data is what it was asked for.
class Decoder {
 public:
  // `fuel` is all that the current meter allows.
  Decoder(std::string_view data, int64_t fuel);

  int64_t fuel_left() const { return fuel_ - current_meter->fuel_used(); }

  uint64_t number(uint64_t most = UINT64_MAX);
  int64_t signed_number(int64_t least = INT64_MIN, int64_t most = INT64_MAX);
  template <class T>
  T small(T most) {
    return static_cast<T>(number(static_cast<uint64_t>(most)));
  }
  bool flag() { return number(1) != 0; }
  // How many things follow. Each takes at least a byte.
  size_t count() { return small(rest_.size()); }
  // With no NUL, as all of the shell's are.
  std::string_view text();
  Bytes bytes();
  Value value();
  Value scalar();
  void expect_end() const { expect(rest_.empty(), "there is more after its end"); }

  static void expect(bool holds, const char* otherwise);

 private:
  struct Shared {
    Bytes bytes;
    size_t first_nul;
  };

  std::string_view raw();
  const Shared& buffer();
  Value scalar_of_kind(uint64_t kind);
  Value array();
  Value assoc();

  std::string_view rest_;
  int64_t fuel_;
  Vector<Shared> buffers_;
  Vector<Value> containers_;
};

}  // namespace fuelsh::snapshot
