#include "builtins/support/version_order.h"

#include "runtime/base/text.h"

namespace fuelsh {
namespace {

// Without extensions such as ".tar.gz".
std::string_view stem(std::string_view name) {
  size_t end = name.size();
  for (size_t at = end; at > 0;) {
    const char c = name[--at];
    if (c == '.' && at + 1 < end && !is_digit(name[at + 1])) end = at;
    else if (!is_alnum(c) && c != '~') break;
  }
  return name.substr(0, end);
}

// A tilde comes before even the end, and letters before punctuation.
int rank(std::string_view rest) {
  if (rest.empty() || is_digit(rest[0])) return 0;
  return rest[0] == '~' ? -1 : static_cast<unsigned char>(rest[0]) + (is_alpha(rest[0]) ? 0 : 256);
}

std::string_view take_number(std::string_view& rest) {
  while (rest.starts_with('0')) rest.remove_prefix(1);
  size_t size = 0;
  while (size < rest.size() && is_digit(rest[size])) ++size;
  return std::exchange(rest, rest.substr(size)).substr(0, size);
}

int compare_parts(std::string_view a, std::string_view b) {
  while (!a.empty() || !b.empty()) {
    for (; rank(a) != 0 || rank(b) != 0; a.remove_prefix(1), b.remove_prefix(1)) {
      if (rank(a) != rank(b)) return rank(a) - rank(b);
    }
    const std::string_view first = take_number(a);
    const std::string_view second = take_number(b);
    if (first.size() != second.size()) return first.size() < second.size() ? -1 : 1;
    if (const int order = first.compare(second); order != 0) return order;
  }
  return 0;
}

int precedence(std::string_view name) {
  return name.empty() ? 0 : name == "." ? 1 : name == ".." ? 2 : name[0] == '.' ? 3 : 4;
}

}  // namespace

int compare_versions(std::string_view a, std::string_view b) {
  if (precedence(a) != precedence(b)) return precedence(a) - precedence(b);
  const int order = compare_parts(stem(a), stem(b));
  return order != 0 ? order : compare_parts(a, b);
}

}  // namespace fuelsh
