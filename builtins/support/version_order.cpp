#include "builtins/support/version_order.h"

#include "runtime/base/meter.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

// Runs of text and of digits in turn. In text, ~ comes before the end, then letters, then all else.
void encode_version_parts(std::string_view text, String& out) {
  constexpr char kEnd = 2;
  size_t at = 0;
  do {
    for (; at < text.size() && !is_digit(text[at]); ++at) {
      if (text[at] != '~' && !is_alpha(text[at])) out += '\x7F';
      out += text[at] == '~' ? '\1' : text[at];
    }
    out += kEnd;
    while (at < text.size() && text[at] == '0') ++at;
    const size_t start = at;
    while (at < text.size() && is_digit(text[at])) ++at;
    // The longer number is the greater.
    const size_t length = at - start;
    out.append(length / UINT8_MAX, '\xFF').push_back(static_cast<char>(length % UINT8_MAX));
    out += text.substr(start, length);
  } while (at < text.size());
  out += kEnd;
}

// Where extensions such as .tar.gz begin.
size_t stem_length(std::string_view name) {
  size_t stem = name.size();
  for (size_t at = name.size(); at-- > 0;) {
    if (name[at] != '.' && (is_alnum(name[at]) || name[at] == '~')) continue;
    if (name[at] != '.' || at + 1 == stem || is_digit(name[at + 1])) break;
    stem = at;
  }
  return stem;
}

}  // namespace

void append_version_key(std::string_view text, String& out) {
  if (text.empty()) return;
  charge_bytes(text.size() * 2, price::kHeavy);
  out += static_cast<char>(text == "." ? 0 : text == ".." ? 1 : text[0] == '.' ? 2 : 3);
  const std::string_view stem = text.substr(0, stem_length(text));
  encode_version_parts(stem, out);
  if (stem.size() < text.size()) encode_version_parts(text, out);
}

int compare_versions(std::string_view a, std::string_view b) {
  String first;
  String second;
  append_version_key(a, first);
  append_version_key(b, second);
  return first.compare(second);
}

}  // namespace fuelsh
