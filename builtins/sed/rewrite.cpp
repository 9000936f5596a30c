#include "builtins/sed/rewrite.h"

#include "runtime/base/change_case.h"
#include "runtime/base/unicode.h"
#include "runtime/regex/byte_class.h"

namespace fuelsh::sed {
namespace {

// `first` waits for a character to apply to, and is then used up.
void append_in_case(std::string_view text, Case whole, Case& first, bool utf8, Space& out) {
  constexpr size_t kPiece = 4096;
  while (!text.empty() && (whole != Case::Keep || first != Case::Keep)) {
    const bool only_one = first != Case::Keep;
    const bool upper = (only_one ? std::exchange(first, Case::Keep) : whole) == Case::Upper;
    const size_t most = only_one ? 1 : std::min(text.size(), kPiece);
    out.commit(change_case(text, most, upper, utf8, out.reserve(room_to_change_case(most))));
  }
  out.append(text);
}

void expand(const Substitution& substitution, std::string_view text, const RegexSpan* spans, bool utf8, Space& out) {
  Case first = Case::Keep;
  for (const Piece& piece : substitution.pieces) {
    const std::string_view group = piece.group >= 0 ? spans[piece.group].of(text) : "";
    if (substitution.changes_case) [[unlikely]] {
      if (piece.first != Case::Keep) first = piece.first;
      append_in_case(piece.text, piece.whole, first, utf8, out);
      append_in_case(group, piece.whole, first, utf8, out);
    } else {
      out.append(piece.text);
      out.append(group);
    }
  }
}

}  // namespace

bool substitute(const Substitution& substitution, const Regex& regex, std::string_view text, bool utf8, Space& out) {
  RegexSpan storage[10];
  const std::span<RegexSpan> spans(storage, std::min(substitution.spans, regex.group_count() + 1));
  const auto cost = static_cast<int64_t>(substitution.pieces.size() + 1) * 2 * price::kStep;
  size_t copied = 0;
  size_t last_end = kNowhere;
  uint64_t count = 0;
  out.clear();
  const bool plain =
      substitution.pieces.empty() || (substitution.pieces.size() == 1 && substitution.pieces[0].group < 0);
  if (substitution.global && plain && substitution.occurrence == 1 && !substitution.changes_case) {
    const std::string_view replacement = substitution.pieces.empty() ? std::string_view() : substitution.pieces[0].text;
    const re::BytePattern* bytes = regex.as_bytes();
    if (bytes != nullptr && bytes->can_replace(text, replacement))
      return bytes->replace_all(text, replacement, out) > 0;
  }
  for (size_t from = 0;
       from <= text.size() && (from == 0 ? regex.search(text, 0, spans) : regex.search_onward(text, from, spans));) {
    charge(cost);
    const auto [begin, end] = storage[0];
    // An empty match just after a match is none: s/a*/x/g makes xbxcx of baaac.
    if (end != last_end && ++count >= substitution.occurrence) {
      out.append({text.data() + copied, begin - copied});
      expand(substitution, text, storage, utf8, out);
      copied = end;
      if (!substitution.global) break;
    }
    from = last_end = end;
    if (end == text.size()) break;
    if (begin == end) from += decode_character(text.substr(end), utf8).length;
  }
  if (count < substitution.occurrence) return false;
  out.append(text.substr(copied));
  charge_bytes(out.size(), price::kScan);
  return true;
}

void transliterate(const Transliteration& table, Space& space) {
  if (!table.bytes.empty()) {
    charge_bytes(space.size(), price::kByteLoop);
    const char* bytes = table.bytes.data();
    for (char& c : std::span(space.own(), space.size())) c = bytes[static_cast<unsigned char>(c)];
    return;
  }
  String out;
  for (std::string_view rest = space.view(); !rest.empty();) {
    charge(2 * price::kItem);
    const Character character = decode_utf8(rest);
    const auto pair = std::ranges::lower_bound(table.pairs, std::pair(character.code, char32_t{0}));
    append_utf8(out, pair != table.pairs.end() && pair->first == character.code ? pair->second : character.code);
    rest.remove_prefix(character.length);
  }
  space.clear();
  space.append(out);
}

void list_unambiguously(std::string_view text, size_t width, char delimiter, Writer& out) {
  size_t column = 0;
  for (const char c : text) {
    charge(price::kItem);
    const auto byte = static_cast<unsigned char>(c);
    const auto octal = [&](int shift) { return static_cast<char>('0' + ((byte >> shift) & 7)); };
    char spelling[] = {'\\', octal(6), octal(3), octal(0)};
    std::string_view shown(spelling, 4);
    if (const size_t index = std::string_view("\\\a\b\f\n\r\t\v").find(c); index != kNowhere) {
      spelling[1] = "\\abfnrtv"[index];
      shown = {spelling, 2};
    } else if (byte >= ' ' && byte < 0x7F) {
      shown = {&c, 1};
    }
    if (width > 0 && column + shown.size() >= width) {
      out.line("\\", delimiter);
      column = 0;
    }
    out.write(shown);
    column += shown.size();
  }
  out.line("$", delimiter);
}

}  // namespace fuelsh::sed
