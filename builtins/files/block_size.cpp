#include "builtins/files/block_size.h"

#include "builtins/files/facts.h"
#include "builtins/support/sizes.h"

namespace fuelsh::files {

String BlockSize::show(uint64_t size) const {
  if (human_base != 0) return human_size(size, static_cast<unsigned>(human_base));
  return String(Decimal(static_cast<int64_t>(divide_up(size, bytes))).view()).append(suffix);
}

std::optional<BlockSize> BlockSize::parse(std::string_view text) {
  if (text.starts_with('\'')) text.remove_prefix(1);  // asks for thousands separators, and our locales have none
  if (text == "human-readable" || text == "si") return BlockSize{1, text == "si" ? 1000U : 1024U};
  const uint64_t size = parse_size(text).value_or(0);
  if (size == 0) return std::nullopt;
  return BlockSize{size, 0, String(is_digit(text[0]) ? "" : text == "k" ? "K" : text == "KB" ? "kB" : text)};
}

BlockSize BlockSize::of_environment(const Process& process, std::string_view variable) {
  for (const std::string_view name : {variable, std::string_view("BLOCK_SIZE"), std::string_view("BLOCKSIZE")}) {
    const std::optional<String> text = process.getenv(name);
    if (const std::optional<BlockSize> size = text ? parse(*text) : std::nullopt) return *size;
    if (text) break;
  }
  return {process.getenv("POSIXLY_CORRECT") ? kSectorSize : 1024};
}

}  // namespace fuelsh::files
