// The operators of test, [ and [[, which the parser, the VM and the builtin all need.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/base/text.h"

namespace fuelsh {

enum class BinaryTest : uint8_t {
  Eq,
  Ne,
  Lt,
  Le,
  Gt,
  Ge,  // on numbers
  Same,
  SameDoubled,
  Different,
  Before,
  After,
  Newer,
  Older,
  SameFile,
  Regex,
};

inline constexpr std::string_view kBinaryTestNames[] = {
    "-eq", "-ne", "-lt", "-le", "-gt", "-ge", "=", "==", "!=", "<", ">", "-nt", "-ot", "-ef", "=~"};

constexpr std::string_view name_of(BinaryTest test) { return kBinaryTestNames[static_cast<size_t>(test)]; }
constexpr bool is_numeric(BinaryTest test) { return test <= BinaryTest::Ge; }
constexpr bool is_equality(BinaryTest test) { return test >= BinaryTest::Same && test <= BinaryTest::Different; }

constexpr std::optional<BinaryTest> binary_test_named(std::string_view name) {
  for (size_t i = 0; i < std::size(kBinaryTestNames) && name.size() <= 3; ++i) {
    if (kBinaryTestNames[i] == name) return static_cast<BinaryTest>(i);
  }
  return std::nullopt;
}

// A unary test is known by its letter.
constexpr bool is_unary_test(std::string_view word) {
  return word.size() == 2 && word[0] == '-' && contains("abcdefghknoprstuvwxzGLNORS", word[1]);
}

constexpr bool compare_numbers(BinaryTest test, int64_t left, int64_t right) {
  // Three bits an operator: whether it holds when left is less, equal and greater.
  constexpr unsigned kHolds = 0b110'100'011'001'101'010;
  return ((kHolds >> (3 * static_cast<int>(test) + (left >= right) + (left > right))) & 1) != 0;
}

}  // namespace fuelsh
