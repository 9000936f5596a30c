#include "builtins/text/sort_key.h"

#include <algorithm>
#include <cmath>

#include "builtins/support/extended.h"
#include "builtins/support/version_order.h"
#include "builtins/text/common.h"
#include "builtins/text/scan.h"
#include "runtime/base/change_case.h"

namespace fuelsh {
namespace {

constexpr std::string_view kOrderingLetters = "dfghiMnRV";
constexpr unsigned ordering(char letter) { return 1U << kOrderingLetters.find(letter); }
constexpr unsigned kDictionary = ordering('d');
constexpr unsigned kFoldCase = ordering('f');
constexpr unsigned kGeneral = ordering('g');
constexpr unsigned kHuman = ordering('h');
constexpr unsigned kPrintable = ordering('i');
constexpr unsigned kMonth = ordering('M');
constexpr unsigned kNumeric = ordering('n');
constexpr unsigned kRandom = ordering('R');
constexpr unsigned kVersion = ordering('V');

bool is_gap(char c) { return is_blank(c) || c == '\n'; }

size_t pass_gaps(std::string_view text, size_t at) {
  while (at < text.size() && is_gap(text[at])) ++at;
  return at;
}

size_t pass_digits(std::string_view text, size_t at) {
  while (at < text.size() && is_digit(text[at])) ++at;
  return at;
}

// Where the fields of a line end, asked for in rising order.
class FieldEnds {
 public:
  FieldEnds(std::string_view line, int separator) : line_(line), separator_(separator) { load(); }

  size_t end_of(uint64_t field) {
    for (;;) {
      for (; field_ < field && ends_ != 0; ++field_) ends_ &= ends_ - 1;
      if (ends_ != 0) return window_ + static_cast<size_t>(std::countr_zero(ends_));
      if (window_ + Window::kSize >= line_.size()) return line_.size();
      window_ += Window::kSize;
      load();
    }
  }
  // A separator belongs to no field, but blanks belong to the field after them.
  size_t start_of(uint64_t field) {
    return field == 0 ? 0 : std::min(end_of(field - 1) + (separator_ == SortKey::kBlanks ? 0 : 1), line_.size());
  }
  int64_t fuel() const { return static_cast<int64_t>((window_ / Window::kSize + 1) * price::kItem + field_ / 4); }

 private:
  [[gnu::always_inline]] void load() {
    const std::string_view text = line_.substr(window_);
    if (separator_ != SortKey::kBlanks) {
      ends_ = equal_in_short(text, static_cast<char>(separator_));
      return;
    }
    const uint64_t gaps = equal_in_short(text, ' ') | equal_in_short(text, '\t') | equal_in_short(text, '\n');
    ends_ = gaps & ~(gaps << 1 | uint64_t{window_ == 0 || is_gap(line_[window_ - 1])});
  }

  std::string_view line_;
  int separator_;
  size_t window_ = 0;
  uint64_t ends_ = 0;
  uint64_t field_ = 0;  // the one that the lowest bit ends
};

std::string_view locate(const SortKey& key, std::string_view line) {
  const auto advance = [&](size_t at, bool skip_blanks, uint64_t bytes) {
    const size_t start = skip_blanks ? pass_gaps(line, at) : at;
    if (skip_blanks) owe_bytes(start - at, price::kByteLoop);
    return std::min<uint64_t>(start + bytes, line.size());
  };
  FieldEnds fields(line, key.separator);
  const size_t begin = advance(fields.start_of(key.start_field), key.skip_start_blanks, key.start_byte);
  size_t end = line.size();
  if (key.end_field < key.start_field) {
    owe(fields.fuel());
    fields = FieldEnds(line, key.separator);
  }
  if (key.end_field != SortKey::kLineEnd) {
    end = key.end_bytes == 0 ? fields.end_of(key.end_field)
                             : advance(fields.start_of(key.end_field), key.skip_end_blanks, key.end_bytes);
  }
  charge(fields.fuel());
  return line.substr(begin, std::max(begin, end) - begin);
}

// The scratch only grows, so that most keys are written without a check or a call.
char* room_in(String& scratch, size_t size) {
  if (scratch.size() < size) scratch.resize(size);
  return scratch.data();
}

char* put_big_endian(char* out, uint64_t number, int bytes) {
  while (bytes-- > 0) *out++ = static_cast<char>(number >> (8 * bytes));
  return out;
}

void invert(char* at, const char* end) {
  for (; at != end; ++at) *at = static_cast<char>(~*at);
}

// The count of whole digits, then two digits to a byte, then a zero to end them; all inverted if negative.
std::string_view encode_number(std::string_view text, bool with_unit, String& scratch) {
  constexpr size_t kLong = 100;  // a count that takes more than one byte
  size_t at = pass_gaps(text, 0);
  const bool negative = at < text.size() && text[at] == '-';
  at += negative ? 1 : 0;
  while (at < text.size() && text[at] == '0') ++at;
  const std::string_view whole = text.substr(at, pass_digits(text, at) - at);
  at += whole.size();
  std::string_view fraction;
  if (at < text.size() && text[at] == '.') {
    fraction = text.substr(at + 1, pass_digits(text, at + 1) - at - 1);
    at += fraction.size() + 1;
    while (fraction.ends_with('0')) fraction.remove_suffix(1);
  }
  charge_bytes(at, price::kByteLoop);
  const bool zero = whole.empty() && fraction.empty();
  char* const start = room_in(scratch, (whole.size() + fraction.size()) / 2 + 16);
  char* out = start;
  if (with_unit) {
    const size_t unit =
        zero || at == text.size() ? kNowhere : std::string_view("KMGTPEZY").find(text[at] == 'k' ? 'K' : text[at]);
    *out++ = static_cast<char>(0x80 + (unit + 1));
  }
  *out++ = static_cast<char>(0x80 + std::min(whole.size(), kLong));
  if (whole.size() >= kLong) out = put_big_endian(out, whole.size(), 8);
  unsigned pending = 0;
  for (const std::string_view digits : {whole, fraction}) {
    for (const char digit : digits) {
      const unsigned half = static_cast<unsigned>(digit - '0') + 1;
      if (pending != 0) *out++ = static_cast<char>(pending | half);
      pending = pending != 0 ? 0 : half << 4;
    }
  }
  *out++ = static_cast<char>(pending);
  if (negative && !zero) invert(start, out);
  return {start, out};
}

// What is no number, then NaN, then numbers from minus infinity up.
std::string_view encode_real(std::string_view text, String& scratch) {
  const std::optional<Real> number = take_real(text);
  char* const start = room_in(scratch, 11);
  if (!number) return {start, start};
  *start = static_cast<char>(std::isnan(*number) ? 0 : *number < 0 ? 1 : *number == 0 ? 2 : 3);
  if (std::isnan(*number) || *number == 0) return {start, 1};
  int exponent = 0x7FFF;
  const Real mantissa = std::isinf(*number) ? 0 : std::frexp(std::fabs(*number), &exponent);
  char* out = put_big_endian(start + 1, static_cast<uint64_t>(exponent) + 0x8000, 2);
  out = put_big_endian(out, static_cast<uint64_t>(mantissa * 0x1p64L), 8);
  if (*number < 0) invert(start + 1, out);
  while (*number > 0 && out[-1] == 0) --out;
  return {start, out};
}

void encode_month(std::string_view text, String& out) {
  constexpr std::string_view kMonths = "JANFEBMARAPRMAYJUNJULAUGSEPOCTNOVDEC";
  const size_t start = pass_gaps(text, 0);
  charge(price::kAllocation + current_meter->fuel_for(start, price::kByteLoop));
  char name[3] = {};
  for (size_t at = 0; at < 3 && start + at < text.size(); ++at) name[at] = to_upper(text[start + at]);
  for (size_t at = 0; at < kMonths.size(); at += 3) {
    if (kMonths.substr(at, 3) == std::string_view(name, 3)) out += static_cast<char>(at);
  }
}

void filter(std::string_view text, unsigned orderings, String& out) {
  charge_bytes(text.size(), price::kByteLoop);
  out.assign(text);
  if ((orderings & kDictionary) != 0) std::erase_if(out, [](char c) { return !is_alnum(c) && !is_gap(c); });
  else if ((orderings & kPrintable) != 0) std::erase_if(out, [](char c) { return c < ' ' || c > '~'; });
  if ((orderings & kFoldCase) != 0) change_ascii_case(out, true, out.data());
}

class SpecParser {
 public:
  SpecParser(Process& process, std::string_view spec) : process_(process), spec_(spec), rest_(spec) {}

  bool parse(SortKey& key) {
    if (!take_position("invalid number at field start", key.start_field)) return false;
    if (take('.')) {
      if (!take_number("invalid number after '.'", key.start_byte)) return false;
      if (key.start_byte-- == 0) return reject("character offset is zero");
    }
    while (!rest_.empty() && key.apply(rest_[0], true, false)) rest_.remove_prefix(1);
    if (take(',')) {
      if (!take_position("invalid number after ','", key.end_field)) return false;
      if (take('.') && !take_number("invalid number after '.'", key.end_bytes)) return false;
      while (!rest_.empty() && key.apply(rest_[0], false, true)) rest_.remove_prefix(1);
    }
    return rest_.empty() || reject("stray character in field spec");
  }

 private:
  bool take(char c) {
    const bool found = rest_.starts_with(c);
    if (found) rest_.remove_prefix(1);
    return found;
  }
  bool take_number(std::string_view complaint, uint64_t& number) {
    const size_t length = pass_digits(rest_, 0);
    if (length == 0) process_.fail("{}: invalid count at start of {}", complaint, quoted(process_, rest_));
    number = parse_count(rest_.substr(0, length)).value_or(0);
    rest_.remove_prefix(length);
    return length > 0;
  }
  bool take_position(std::string_view complaint, uint64_t& field) {
    return take_number(complaint, field) && (field-- > 0 || reject("field number is zero"));
  }
  bool reject(std::string_view why) {
    process_.fail("{}: invalid field specification {}", why, quoted(process_, spec_));
    return false;
  }

  Process& process_;
  std::string_view spec_;
  std::string_view rest_;
};

}  // namespace

bool SortKey::apply(char letter, bool at_start, bool at_end) {
  if (letter == 'b') {
    skip_start_blanks |= at_start;
    skip_end_blanks |= at_end;
  } else if (letter == 'r') {
    reverse = true;
  } else if (contains(kOrderingLetters, letter)) {
    orderings |= ordering(letter);
  } else {
    return false;
  }
  return true;
}

bool SortKey::parse(Process& process, std::string_view spec) { return SpecParser(process, spec).parse(*this); }

bool SortKey::is_random() const { return (orderings & kRandom) != 0; }

String SortKey::conflict() const {
  const bool textual = (orderings & (kVersion | kRandom | kDictionary | kPrintable)) != 0;
  String letters;
  if (std::popcount(orderings & (kNumeric | kGeneral | kHuman | kMonth)) + int{textual} <= 1) return letters;
  for (const char letter : kOrderingLetters) {
    if ((orderings & ordering(letter)) != 0) letters += letter;
  }
  return letters;
}

std::string_view SortKey::of(std::string_view line, String& scratch) const {
  std::string_view text = is_whole_line() ? line : locate(*this, line);
  if (is_verbatim()) return text;
  charge(price::kItem);
  constexpr unsigned kFilters = kDictionary | kFoldCase | kPrintable;
  String filtered;
  if ((orderings & kFilters) != 0) {
    const bool only_filters = (orderings & ~kFilters) == 0;
    filter(text, orderings, only_filters ? scratch : filtered);
    if (only_filters) return scratch;
    text = filtered;
  }
  if ((orderings & (kNumeric | kHuman)) != 0) return encode_number(text, (orderings & kHuman) != 0, scratch);
  if ((orderings & kGeneral) != 0) return encode_real(text, scratch);
  scratch.clear();
  if ((orderings & kMonth) != 0) {
    encode_month(text, scratch);
  } else if ((orderings & kRandom) != 0) {
    charge_bytes(text.size(), price::kScan);
    put_big_endian(room_in(scratch, 8), hash_bytes(text, random_seed), 8);
    scratch += text;
  } else {
    append_version_key(text, scratch);
  }
  return scratch;
}

}  // namespace fuelsh
