// The algorithms behind md5sum and its kin.
#pragma once

#include <span>

#include "runtime/io/reader.h"

namespace fuelsh {

struct Digest {
  std::string_view name;  // as cksum -a takes it
  std::string_view tag;   // as in "MD5 (file) = ..."; empty for the old sums, which are written as numbers
  size_t size;            // in bytes; BLAKE2b may give fewer
  // Reads to the end, and gives `size` bytes in hexadecimal, or the text of an old sum.
  String (*of)(Reader& input, size_t size);

  bool has_any_size() const { return name == "blake2b"; }
};

// By its name or its tag. Null if there is none.
const Digest* find_digest(std::string_view Digest::* field, std::string_view value);

String in_hexadecimal(std::span<const uint8_t> bytes);

}  // namespace fuelsh
