#include "host/batch/likeness.h"

#include <bit>

#include "runtime/base/text.h"
#include "runtime/base/window.h"

namespace fuelsh {
namespace {

// 0 unless the text starts with a plain word that is not a variable's name.
uint64_t bit_of_command(std::string_view text) {
  size_t at = 0;
  while (at < text.size() && text[at] == ' ') ++at;
  uint64_t letters = 0;
  for (; at < text.size() && text[at] >= 'a' && text[at] <= 'z'; ++at)
    letters = letters * 31 + static_cast<uint64_t>(text[at]);
  if (letters == 0 || at == text.size() || (text[at] != ' ' && text[at] != '\\' && text[at] != '"')) return 0;
  return uint64_t{1} << (letters * 0x9E3779B97F4A7C15 >> 58);
}

}  // namespace

uint64_t likeness_of(std::string_view job) {
  constexpr std::string_view kKey = "script\":";
  constexpr size_t kFarthest = 512;
  const size_t key = job.find(kKey);
  const size_t quote = key == kNowhere ? kNowhere : job.find('"', key + kKey.size());
  if (quote == kNowhere) return 0;
  const std::string_view script = job.substr(quote + 1, kFarthest);
  uint64_t likeness = bit_of_command(script);
  for (size_t start = 0; start < script.size(); start += Window::kSize) {
    const Window window(script.data() + start, script.data() + script.size());
    uint64_t marks = 0;
    for (const char mark : {'|', ';', '(', '&', '\\', '"'}) marks |= window.equal(mark);
    for (; marks != 0; marks &= marks - 1) {
      const size_t at = start + static_cast<size_t>(std::countr_zero(marks));
      const std::string_view rest = script.substr(at + 1);
      if (script[at] == '"') {
        if (at == 0 || script[at - 1] != '\\') return likeness;
      } else if (script[at] != '\\' || rest.starts_with('n')) {
        likeness |= bit_of_command(rest.substr(script[at] == '\\' ? 1 : 0));
      }
    }
  }
  return likeness;
}

}  // namespace fuelsh
