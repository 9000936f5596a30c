#include "builtins/bytes/dump_format.h"

#include <algorithm>

#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

constexpr int kLargestNumber = 1 << 20;

bool skip(std::string_view& text, char c) {
  const bool found = text.starts_with(c);
  if (found) text.remove_prefix(1);
  return found;
}

char take(std::string_view& text) {
  const char c = text.empty() ? ' ' : text[0];
  skip(text, c);
  return c;
}

// From just after the '%'. `size` is the unit's byte count, or 0.
bool take_conversion(std::string_view& text, size_t size, DumpPiece& piece) {
  Directive& directive = piece.directive = Directive::take(text);
  if (directive.width > kLargestNumber || directive.precision > kLargestNumber) return false;
  if (skip(text, '_')) piece.extension = take(text);
  if (to_lower(piece.extension) == 'a') return contains("dox", directive.letter = take(text));
  directive.letter = piece.extension != 0 ? 'c' : take(text);
  const auto sized = [&](size_t usual) { return piece.size = size != 0 ? size : usual; };
  if (directive.letter == 'c') return sized(1) == 1 && (piece.extension == 0 || contains("cpu", piece.extension));
  if (directive.letter == 's') return sized(static_cast<size_t>(std::max(directive.precision, 0))) > 0;
  if (contains("eEfgG", directive.letter)) return sized(8) == 8 || size == 4;
  return contains("diouxX", directive.letter) && std::has_single_bit(sized(4)) && size <= 8;
}

bool parse_pieces(std::string_view text, size_t size, DumpUnit& unit) {
  unit.pieces.emplace_back();
  while (!text.empty()) {
    const char c = take(text);
    if (c != '%' || skip(text, '%')) {
      unit.pieces.back().text += c;
    } else {
      charge(price::kAllocation);
      if (!take_conversion(text, size, unit.pieces.back())) return false;
      unit.pieces.emplace_back();
    }
  }
  return size == 0 || unit.size() <= size;
}

}  // namespace

size_t DumpUnit::size() const {
  size_t total = 0;
  for (const DumpPiece& piece : pieces) total += piece.size;
  return total;
}

bool DumpUnit::is_final() const {
  return std::any_of(pieces.begin(), pieces.end(), [](const DumpPiece& piece) { return piece.extension == 'A'; });
}

std::optional<DumpFormat> parse_dump_format(Process& process, std::string_view text) {
  charge_bytes(text.size(), price::kCompile);
  DumpFormat format;
  for (std::string_view rest = trim_space(text); !rest.empty(); rest = trim_space(rest)) {
    DumpUnit& unit = format.emplace_back(DumpUnit{.has_count = is_digit(rest[0])});
    if (unit.has_count) unit.count = static_cast<size_t>(take_whole_number(rest));
    rest = trim_space(rest);
    const int size = skip(rest, '/') ? take_whole_number(rest = trim_space(rest)) : 0;
    rest = trim_space(rest);
    const size_t end = skip(rest, '"') ? rest.find('"') : kNowhere;
    String decoded;
    if (end != kNowhere) decode_escapes(rest.substr(0, end), EscapeStyle::Format, decoded);
    if (end == kNowhere || unit.count > kLargestNumber || size > kLargestNumber ||
        !parse_pieces(decoded, static_cast<size_t>(size), unit)) {
      process.fail("bad format {{{}}}", text);
      return std::nullopt;
    }
    rest.remove_prefix(end + 1);
  }
  return format;
}

}  // namespace fuelsh
