#include "runtime/regex/perl_characters.h"

#include <algorithm>

namespace fuelsh::re {
namespace {

constexpr char32_t kLastCode = 0x10FFFF;
constexpr CharSet::Range kHorizontalSpace[] = {{'\t', '\t'},     {' ', ' '},       {0xA0, 0xA0},
                                               {0x1680, 0x1680}, {0x180E, 0x180E}, {0x2000, 0x200A},
                                               {0x202F, 0x202F}, {0x205F, 0x205F}, {0x3000, 0x3000}};
constexpr CharSet::Range kVerticalSpace[] = {{'\n', '\r'}, {0x85, 0x85}, {0x2028, 0x2029}};

// The only wide characters that are another case of an ASCII letter: the Kelvin sign and the long s.
constexpr std::pair<char, char32_t> kWideCases[] = {{'k', 0x212A}, {'s', 0x17F}};

std::string_view categories_in(CharClass kind) {
  switch (kind) {
    case CharClass::Alnum: return "L N";
    case CharClass::Alpha: return "L";
    case CharClass::Blank: return "Zs";
    case CharClass::Cntrl: return "Cc";
    case CharClass::Digit: return "Nd";
    case CharClass::Graph: return "L M N P S Cf";
    case CharClass::Lower: return "Ll";
    case CharClass::Print: return "L M N P S Cf Zs";
    case CharClass::Punct: return "P";
    case CharClass::Space: return "Z";
    case CharClass::Upper: return "Lu";
    case CharClass::Word: return "L M N Pc";
    default: return "";
  }
}

}  // namespace

PerlCharacters::PerlCharacters(Syntax& out) : TreeBuilder(out) {
  if (options_.utf8) out_.alphabet = Alphabet::AsciiWords;
  if (options_.unicode_classes) use_unicode_classes();
}

NodeId PerlCharacters::refuse(std::string_view what) {
  out_.lacking |= ok();
  return fail(what);
}

void PerlCharacters::use_unicode_classes() {
  unicode_classes_ = options_.utf8;
  if (options_.utf8) out_.alphabet = Alphabet::UnicodeWords;
}

void PerlCharacters::take_quote_marks() {
  while (rest_.starts_with('\\')) {
    if (take("\\E")) quoting_ = false;
    else if (!quoting_ && take("\\Q")) quoting_ = true;
    else break;
  }
}

char32_t PerlCharacters::take_code() {
  const char32_t code = take_character();
  if (code < kInvalidByte) return code;
  if (options_.utf8) fail("UTF-8 error: the pattern has a byte that is part of no character");
  return code & 0xFF;
}

NodeId PerlCharacters::character(char32_t code) {
  const auto is_case_of = [&](std::pair<char, char32_t> pair) {
    return code == pair.second || (code | 0x20) == static_cast<char32_t>(pair.first);
  };
  if (!flags_.ignore_case || !options_.utf8 || std::ranges::none_of(kWideCases, is_case_of)) {
    return literal(code, flags_.ignore_case);
  }
  CharSet one;
  one.add_range(code, code, true);
  return finished(std::move(one), false);
}

NodeId PerlCharacters::any_character(bool newline_too) {
  CharSet excluded;
  if (!newline_too) excluded.bytes.add('\n');
  return set(std::move(excluded), true, false);
}

NodeId PerlCharacters::line_break() {
  CharSet single;
  add_ranges(single, kVerticalSpace, false);
  const NodeId pair = join(Kind::Sequence, {literal('\r', false), literal('\n', false)});
  return wrap(Kind::Atomic, 0, join(Kind::Choice, {pair, set(std::move(single), false, false)}));
}

NodeId PerlCharacters::finished(CharSet members, bool negate) {
  members.folded = flags_.ignore_case && !members.ranges.empty();
  for (const auto& [letter, wide] : kWideCases) {
    if (!flags_.ignore_case || !options_.utf8) break;
    const auto holds_it = [code = wide](CharSet::Range range) { return range.low <= code && code <= range.high; };
    if (std::ranges::any_of(members.ranges, holds_it)) members.bytes.add(letter);
    else if (members.bytes.has(letter) || members.bytes.has(to_upper(letter))) members.add_range(wide, wide, true);
  }
  if (flags_.ignore_case) members.bytes.add_other_cases();
  members.bytes.merge(std::exchange(caseless_, {}));
  return set(std::move(members), negate, false);
}

NodeId PerlCharacters::escaped_item() {
  CharSet members;
  return take_escaped_class(members) ? finished(std::move(members), false) : character(escaped_code());
}

void PerlCharacters::take_bracket_filler() {
  do take_quote_marks();
  while (!quoting_ && flags_.spaced_classes && (take(" ") || take("\t")));
}

NodeId PerlCharacters::bracket() {
  if (take("[:<:]]")) return assertion(Assertion::WordStart);
  if (take("[:>:]]")) return assertion(Assertion::WordEnd);
  if (posix_class_length() > 0) return fail("POSIX named classes are supported only within a class");
  take_bracket_filler();
  const bool negate = !quoting_ && take("^");
  take_bracket_filler();
  CharSet members;
  do {
    current_meter->charge_keeping_turn(price::kStep);
    if (rest_.empty()) return fail("missing terminating ] for character class");
    const std::optional<char32_t> low = bracket_item(members);
    std::optional<char32_t> high = low;
    take_bracket_filler();
    // After a class, jq takes a hyphen for itself: [\w-.]. grep, for all its leniency elsewhere, does not.
    if (!quoting_ && (low || options_.lenient) && rest_.size() > 1 && rest_[1] != ']' && take("-")) {
      take_bracket_filler();
      if (rest_.empty()) continue;
      high = bracket_item(members);
      if (!low || !high) return fail("invalid range in character class");
      if (*high < *low) return fail("range out of order in character class");
      take_bracket_filler();
    }
    if (low && high) members.add_range(*low, *high, options_.utf8);
  } while (quoting_ || !take("]"));
  return finished(std::move(members), negate);
}

// Gives a character, or adds a class to `members`.
std::optional<char32_t> PerlCharacters::bracket_item(CharSet& members) {
  if (quoting_) return take_code();
  if (take("[")) {
    if (posix_class_length() == 0) return '[';
    posix_class(members);
    return std::nullopt;
  }
  if (!take("\\")) return take_code();
  if (take("b")) return '\b';
  if (!rest_.empty() && contains("ABGKNRXZkz", rest_[0]) && !rest_.starts_with("N{U+")) {
    fail("escape sequence is invalid in character class");
  }
  if (take_escaped_class(members)) return std::nullopt;
  return escaped_code();
}

// After a [: the length of a :NAME:] that comes next, or 0.
size_t PerlCharacters::posix_class_length() const {
  constexpr size_t kLongestName = 32;
  if (rest_.empty() || !contains(":.=", rest_[0])) return 0;
  const size_t end = rest_.substr(0, kLongestName).find_first_of("[]", 1);
  return end != kNowhere && end >= 2 && rest_[end] == ']' && rest_[end - 1] == rest_[0] ? end + 1 : 0;
}

void PerlCharacters::posix_class(CharSet& members) {
  const size_t length = posix_class_length();
  const bool collating = rest_[0] != ':';
  const std::string_view name = rest_.substr(1, length - 3);
  rest_.remove_prefix(length);
  const bool negate = name.starts_with('^');
  const std::optional<CharClass> kind = char_class_named(name.substr(negate ? 1 : 0));
  if (collating) fail("POSIX collating elements are not supported");
  else if (!kind) fail("unknown POSIX class name");
  else if (flags_.ignore_case && !unicode_classes_ && (kind == CharClass::Upper || kind == CharClass::Lower))
    add_class(members, CharClass::Alpha, negate);
  else add_class(members, *kind, negate);
}

bool PerlCharacters::take_escaped_class(CharSet& members) {
  if (rest_.empty() || !contains("dswhvp", to_lower(rest_[0]))) return false;
  const char letter = to_lower(rest_[0]);
  const bool negate = is_upper(rest_[0]);
  rest_.remove_prefix(1);
  if (letter == 'p') add_property(members, negate);
  else if (letter == 'h') add_ranges(members, kHorizontalSpace, negate);
  else if (letter == 'v') add_ranges(members, kVerticalSpace, negate);
  else
    add_class(members, letter == 'd' ? CharClass::Digit : letter == 's' ? CharClass::Space : CharClass::Word, negate);
  return true;
}

void PerlCharacters::add_class(CharSet& members, CharClass kind, bool negate) {
  constexpr char32_t kNextLine = 0x85;  // the one wide space that is a control character
  ByteSet bytes = ByteSet::of_class(kind);
  if (negate) bytes.invert(options_.utf8);
  caseless_.merge(bytes);
  if (!options_.utf8) return;
  Categories categories = unicode_classes_ ? categories_named(categories_in(kind)).value_or(0) : 0;
  if (unicode_classes_ && kind == CharClass::Space) {
    if (negate) categories |= category_of(kNextLine);
    const CharSet::Range others[] = {{0x80, kNextLine - 1}, {kNextLine + 1, 0x9F}};
    if (negate) add_ranges(members, others, false);
    else members.add_range(kNextLine, kNextLine, true);
  }
  members.categories |= negate ? kAllCategories & ~categories : categories;
}

void PerlCharacters::add_ranges(CharSet& members, Ranges ranges, bool negate) const {
  const char32_t last = options_.utf8 ? kLastCode : 0xFF;
  const auto add = [&](char32_t low, char32_t high) {
    if (low <= last) members.add_range(low, std::min(high, last), options_.utf8);
  };
  char32_t gap = 0;
  for (const CharSet::Range range : ranges) {
    owe(price::kItem);
    if (negate) add(std::exchange(gap, range.high + 1), range.low - 1);
    else add(range.low, range.high);
  }
  if (negate) add(gap, last);
}

void PerlCharacters::add_property(CharSet& members, bool negate) {
  const bool braced = take("{");
  if (braced && take("^")) negate = !negate;
  const size_t length = braced ? rest_.find('}') : !rest_.empty() && is_alpha(rest_[0]) ? 1 : kNowhere;
  if (length == kNowhere) {
    fail("malformed \\P or \\p sequence");
    return;
  }
  const std::string_view name = rest_.substr(0, length);
  rest_.remove_prefix(braced ? length + 1 : length);
  const std::optional<Categories> categories = length == 1 || length == 2 ? categories_named(name) : std::nullopt;
  const Ref<Property> property = categories ? nullptr : Property::named(name);
  if (!categories && !property) {
    fail("unknown property after \\P or \\p");
    return;
  }
  owe(2 * price::kProgram);
  for (char32_t code = 0; code < (options_.utf8 ? 0x80U : 0x100U); ++code) {
    const bool has = categories ? (*categories & category_of(code)) != 0 : property->has(code);
    if (has != negate) caseless_.add(static_cast<uint8_t>(code));
  }
  if (!options_.utf8) return;
  if (categories) members.categories |= negate ? kAllCategories & ~*categories : *categories;
  else members.properties.push_back({property, negate});
}

// After a backslash.
char32_t PerlCharacters::escaped_code() {
  if (rest_.empty()) {
    fail("\\ at end of pattern");
    return 0;
  }
  if (const std::optional<uint32_t> octal = take_number(8, 3, kLastCode)) return checked(*octal);
  if (take("x{") || take("N{U+")) return braced_code(16);
  if (take("o{")) return braced_code(8);
  if (take("x")) return take_number(16, 2, kLastCode).value_or(0);
  const char32_t code = take_code();
  if (code >= 0x80 || !is_alpha(static_cast<int>(code))) return code;
  const auto letter = static_cast<char>(code);
  if (const size_t known = std::string_view("aefnrt").find(letter); known != kNowhere) {
    return static_cast<char32_t>("\a\33\f\n\r\t"[known]);
  }
  if (letter == 'c' && !rest_.empty() && rest_[0] >= ' ' && rest_[0] <= '~') return upper_case(take_code()) ^ 0x40;
  if (letter == 'c') fail("\\c must be followed by a printable ASCII character");
  else if (letter == 'o') fail("missing opening brace after \\o");
  else if (contains("FLlUu", letter)) fail("PCRE2 does not support \\F, \\L, \\l, \\N{name}, \\U, or \\u");
  else fail("unrecognized character follows \\");
  return 0;
}

char32_t PerlCharacters::braced_code(int base) {
  const std::optional<uint32_t> code = take_number(base, SIZE_MAX, kLastCode + 1);
  if (!code || !take("}")) fail("digits or the closing brace are missing in \\x{} or \\o{} or \\N{U+}");
  return checked(code.value_or(0));
}

char32_t PerlCharacters::checked(uint32_t code) {
  if (code > (options_.utf8 ? kLastCode : 0xFF)) fail("character code point value in \\x{} or \\o{} is too large");
  else if (code >= 0xD800 && code < 0xE000) fail("disallowed Unicode code point (>= 0xd800 && <= 0xdfff)");
  return ok() ? code : 0;
}

}  // namespace fuelsh::re
