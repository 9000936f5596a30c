#include "runtime/base/closer.h"

#include <array>

#include "runtime/base/text.h"

namespace fuelsh {

size_t find_closer(std::string_view text) {
  static constexpr auto kMatters = [] {
    std::array<bool, 256> table{};
    for (const char c : std::string_view("()[]{}'\"`\\$")) table[static_cast<unsigned char>(c)] = true;
    return table;
  }();
  const auto closer_of = [](char c) { return c == '(' ? ')' : c == '[' ? ']' : c == '{' ? '}' : c; };
  String open(1, closer_of(text[0]));
  size_t at = 1;
  for (; at < text.size(); ++at) {
    if (!kMatters[static_cast<unsigned char>(text[at])]) continue;
    const char c = text[at];
    const char wanted = open.back();
    if (c == wanted) {
      open.pop_back();
      if (open.empty()) break;
    } else if (wanted == '\'') {
      continue;
    } else if (c == '\\') {
      ++at;
    } else if (wanted == '`') {
      continue;
    } else if (c == '$' && at + 1 < text.size() && (text[at + 1] == '(' || text[at + 1] == '{')) {
      open += closer_of(text[++at]);
    } else if (c == '`' || (wanted != '"' && (c == '"' || c == '\'' || closer_of(c) == wanted))) {
      open += closer_of(c);
    }
  }
  charge_bytes(at, price::kHeavy);
  return open.empty() ? at : kNowhere;
}

}  // namespace fuelsh
