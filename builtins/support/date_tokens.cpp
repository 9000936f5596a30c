#include "builtins/support/date_tokens.h"

#include "builtins/support/civil.h"

namespace fuelsh {
namespace {

using enum DateToken::Kind;

struct Word {
  std::string_view text;
  DateToken::Kind kind;
  int value;
};

// clang-format off
constexpr Word kWords[] = {
    {"am", Meridian, 0}, {"pm", Meridian, 12}, {"ago", Ago, -1}, {"hence", Ago, 1}, {"dst", Summer, 0}, {"t", LetterT, 0},
    {"year", Months, 12}, {"month", Months, 1}, {"fortnight", Days, 14}, {"week", Days, 7}, {"day", Days, 1},
    {"hour", Seconds, 3600}, {"minute", Seconds, 60}, {"min", Seconds, 60}, {"second", Seconds, 1}, {"sec", Seconds, 1},
    {"tomorrow", DayShift, 1}, {"yesterday", DayShift, -1}, {"today", DayShift, 0}, {"now", DayShift, 0},
    {"last", Ordinal, -1}, {"this", Ordinal, 0}, {"next", Ordinal, 1}, {"first", Ordinal, 1}, {"third", Ordinal, 3},
    {"fourth", Ordinal, 4}, {"fifth", Ordinal, 5}, {"sixth", Ordinal, 6}, {"seventh", Ordinal, 7},
    {"eighth", Ordinal, 8}, {"ninth", Ordinal, 9}, {"tenth", Ordinal, 10}, {"eleventh", Ordinal, 11},
    {"twelfth", Ordinal, 12}, {"sept", Month, 9}, {"tues", Weekday, 2}, {"wednes", Weekday, 3}, {"thur", Weekday, 4},
    {"thurs", Weekday, 4}, {"utc", ZoneName, 0}, {"ut", ZoneName, 0}, {"gmt", ZoneName, 0}, {"z", ZoneName, 0},
};

constexpr struct {
  std::string_view text;
  int minutes;
} kZoneNames[] = {
    {"sst", -720}, {"hst", -600}, {"hast", -600}, {"hadt", -540}, {"akst", -540}, {"akdt", -480}, {"pst", -480},
    {"pdt", -420}, {"mst", -420}, {"mdt", -360}, {"cst", -360}, {"cdt", -300}, {"est", -300}, {"edt", -240},
    {"ast", -240}, {"clt", -240}, {"nst", -210}, {"adt", -180}, {"clst", -180}, {"art", -180}, {"brt", -180},
    {"ndt", -150}, {"brst", -120}, {"wet", 0}, {"west", 60}, {"bst", 60}, {"wat", 60}, {"cet", 60}, {"met", 60},
    {"mez", 60}, {"cest", 120}, {"mest", 120}, {"mesz", 120}, {"eet", 120}, {"cat", 120}, {"sast", 120},
    {"eest", 180}, {"eat", 180}, {"msk", 180}, {"msd", 240}, {"ist", 330}, {"sgt", 480}, {"kst", 540}, {"jst", 540},
    {"gst", 600}, {"nzst", 720}, {"nzdt", 780},
};
// clang-format on

bool equals_lowered(std::string_view name, std::string_view word) {
  return std::equal(name.begin(), name.end(), word.begin(), word.end(),
                    [](char a, char b) { return to_lower(a) == b; });
}

class DateLexer {
 public:
  DateLexer(std::string_view text, TimeZone zone, int64_t now) : rest_(text), zone_(zone), now_(now) {}

  std::optional<DateToken> next() {
    for (skip_space(); !rest_.empty(); skip_space()) {
      charge(price::kItem);
      if (is_digit(rest_[0])) return number(0);
      if (is_alpha(rest_[0])) return word();
      const char symbol = take();
      if (symbol == '(') {
        for (size_t depth = 1; depth > 0 && !rest_.empty(); take())
          depth = depth + (peek() == '(' ? 1 : 0) - (peek() == ')' ? 1 : 0);
      } else if (symbol == '+' || symbol == '-') {
        skip_space();
        if (is_digit(peek())) return number(symbol);
      } else {
        return DateToken{.kind = Symbol, .value = symbol};
      }
    }
    return DateToken();
  }

 private:
  char peek(size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  char take() {
    const char c = rest_[0];
    rest_.remove_prefix(1);
    return c;
  }
  void skip_space() {
    while (is_space(peek())) take();
  }

  std::optional<DateToken> number(char sign) {
    constexpr int64_t kLargest = int64_t{1} << 59;
    DateToken token{.kind = sign != 0 ? Signed : Number, .negative = sign == '-', .has_sign = sign != 0};
    for (; is_digit(peek()); ++token.digits) {
      token.value = token.value * 10 + (take() - '0');
      if (token.value > kLargest) return std::nullopt;
    }
    if (token.negative) token.value = -token.value;
    if ((peek() != '.' && peek() != ',') || !is_digit(peek(1))) return token;
    take();
    token.kind = Fraction;
    for (int32_t weight = kSecond / 10; is_digit(peek()); weight /= 10) token.nanoseconds += weight * (take() - '0');
    if (token.negative && token.nanoseconds != 0) {
      --token.value;
      token.nanoseconds = static_cast<int32_t>(kSecond - token.nanoseconds);
    }
    return token;
  }

  std::optional<DateToken> word() {
    charge(12 * price::kItem);
    String text;
    while (is_alpha(peek()) || peek() == '.') {
      if (const char c = take(); c != '.') text += to_lower(c);
    }
    const auto found = [](DateToken::Kind kind, int64_t value) { return DateToken{.kind = kind, .value = value}; };
    const auto names = [&](std::string_view name) {
      return equals_lowered(text.size() == 3 ? name.substr(0, 3) : name, text);
    };
    const std::string_view singular = std::string_view(text).substr(0, text.size() - (text.ends_with('s') ? 1 : 0));
    for (const Word& known : kWords) {
      const DateToken token = found(known.kind, known.value);
      if (known.text == (token.is_unit() ? singular : text)) return token;
    }
    for (int month = 0; month < 12; ++month) {
      if (names(kMonthNames[month])) return found(Month, month + 1);
    }
    for (int day = 0; day < 7; ++day) {
      if (names(kDayNames[day])) return found(Weekday, day);
    }
    for (int64_t quarter = 0; quarter < 4; ++quarter) {
      const ZoneOffset local = zone_.offset_at(now_ + quarter * 90 * kSecondsPerDay);
      if (equals_lowered(local.abbreviation, text)) return found(LocalZone, local.seconds);
    }
    for (const auto& zone : kZoneNames) {
      if (zone.text == text) return found(ZoneName, int64_t{zone.minutes} * 60);
    }
    // The military zones, from twelve hours west to twelve east.
    const size_t letter = text.size() == 1 ? std::string_view("yxwvutsrqponzabcdefghiklm").find(text[0]) : kNowhere;
    if (letter == kNowhere) return std::nullopt;
    return found(ZoneName, (static_cast<int64_t>(letter) - 12) * 3600);
  }

  std::string_view rest_;
  TimeZone zone_;
  int64_t now_;
};

}  // namespace

std::optional<Vector<DateToken>> read_date_tokens(std::string_view text, TimeZone zone, int64_t now) {
  charge_bytes(text.size(), price::kHeavy);
  DateLexer lexer(text, zone, now);
  Vector<DateToken> tokens;
  while (const std::optional<DateToken> token = lexer.next()) {
    if (token->kind == End) return tokens;
    tokens.push_back(*token);
  }
  return std::nullopt;
}

}  // namespace fuelsh
