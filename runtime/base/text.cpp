#include "runtime/base/text.h"

#include <array>
#include <charconv>
#include <cstring>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "runtime/base/meter.h"

namespace fuelsh {
namespace {

constexpr auto kDigitPairs = [] {
  std::array<char, 200> pairs{};
  for (size_t n = 0; n < 100; ++n) {
    pairs[2 * n] = static_cast<char>('0' + n / 10);
    pairs[2 * n + 1] = static_cast<char>('0' + n % 10);
  }
  return pairs;
}();

// Callers take a number to be short, but it can have any amount of padding. The command line has no meter.
void owe_for_padding(size_t bytes) {
  constexpr size_t kLongestNumber = 32;
  if (bytes > kLongestNumber && current_meter != nullptr) [[unlikely]]
    owe_bytes(bytes, price::kByteLoop);
}

}  // namespace

bool all_digits(std::string_view text) {
  size_t count = 0;
  while (count < text.size() && is_digit(text[count])) ++count;
  owe_for_padding(count);
  return count == text.size() && count > 0;
}

std::string_view trim_space(std::string_view text) {
  const size_t before = text.size();
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  owe_for_padding(before - text.size());
  return text;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && is_digit(text[1])) text.remove_prefix(1);
  int64_t number = 0;
  const char* end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, number);
  owe_for_padding(static_cast<size_t>(stop - text.data()));
  if (error != std::errc() || stop != end) return std::nullopt;
  return number;
}

std::string_view Decimal::set(int64_t number) {
  uint64_t rest = number < 0 ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number);
  char* at = digits_ + sizeof digits_;
  for (; rest >= 100; rest /= 100) std::memcpy(at -= 2, &kDigitPairs[rest % 100 * 2], 2);
  if (rest >= 10) std::memcpy(at -= 2, &kDigitPairs[rest * 2], 2);
  else *--at = static_cast<char>('0' + rest);
  if (number < 0) *--at = '-';
  start_ = static_cast<uint8_t>(at - digits_);
  return view();
}

size_t find_text(std::string_view haystack, std::string_view needle, size_t from) {
  if (from > haystack.size()) return kNowhere;
  if (needle.size() <= 1 || haystack.size() - from < 64) return haystack.find(needle, from);
  const void* found = memmem(haystack.data() + from, haystack.size() - from, needle.data(), needle.size());
  return found != nullptr ? static_cast<size_t>(static_cast<const char*>(found) - haystack.data()) : kNowhere;
}

uint64_t hash_bytes(std::string_view bytes, uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace fuelsh
