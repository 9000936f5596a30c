#include "builtins/files/block_size.h"

#include "builtins/files/facts.h"
#include "builtins/support/sizes.h"

namespace fuelsh::files {

String BlockSize::show(uint64_t size) const {
  if (human_base != 0) return human_size(size, static_cast<unsigned>(human_base));
  return String(Decimal(static_cast<int64_t>(divide_up(size, bytes))).view()).append(suffix);
}

bool BlockSize::parse(Process& process, std::string_view text) {
  if (text.starts_with('\'')) text.remove_prefix(1);  // asks for thousands separators, and our locales have none
  human_base = text == "human-readable" ? 1024 : text == "si" ? 1000 : 0;
  const uint64_t size = human_base != 0 ? 1 : parse_size(text).value_or(0);
  if (size == 0) {
    process.fail("invalid --block-size argument '{}'", text);
    return false;
  }
  bytes = size;
  if (!is_digit(text[0])) suffix = text == "k" ? "K" : text == "KB" ? "kB" : text;
  return true;
}

}  // namespace fuelsh::files
