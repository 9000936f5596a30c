#include "builtins/math/bc/lexer.h"

#include <algorithm>

namespace fuelsh::bc {
namespace {

constexpr std::string_view kKeywords[] = {"auto", "break",  "continue", "define", "else",  "for",      "halt", "ibase",
                                          "if",   "last",   "length",   "limits", "obase", "print",    "quit", "random",
                                          "read", "return", "scale",    "sqrt",   "void",  "warranty", "while"};

bool is_figure(char c) { return is_digit(c) || is_upper(c); }

}  // namespace

bool Lexer::fill() {
  if (!rest_.empty()) return true;
  if (input_.stream() != nullptr && !input_.stream()->ready()) out_.flush();
  std::string_view line;
  if (!input_.line(line)) return false;
  charge_bytes(line.size(), price::kHeavy);
  line_ = line;
  if (input_.terminated()) line_ += '\n';
  rest_ = line_;
  ++line_number_;
  return true;
}

String Lexer::take(size_t count) {
  String text(rest_.substr(0, count));
  rest_.remove_prefix(text.size());
  return text;
}

bool Lexer::skip_past(std::string_view mark, String* skipped) {
  while (fill()) {
    const size_t at = rest_.find(mark);
    const String part = take(at);
    if (skipped != nullptr) *skipped += part;
    if (at == kNowhere) continue;
    rest_.remove_prefix(mark.size());
    return true;
  }
  return false;
}

// False inside a comment that never ends.
bool Lexer::skip_blanks() {
  while (fill()) {
    if (is_blank(rest_[0])) {
      rest_.remove_prefix(1);
    } else if (rest_ == "\\\n") {
      rest_ = {};
    } else if (rest_[0] == '#') {
      take(rest_.find('\n'));
    } else if (rest_.starts_with("/*")) {
      rest_.remove_prefix(2);
      if (!skip_past("*/", nullptr)) return false;
    } else {
      break;
    }
  }
  return true;
}

// A number may be folded over lines, as bc itself writes long ones.
String Lexer::number() {
  String text;
  for (bool has_point = false; fill();) {
    if (rest_ == "\\\n") {
      rest_ = {};
      continue;
    }
    if (!is_figure(rest_[0]) && (rest_[0] != '.' || std::exchange(has_point, true))) break;
    text += rest_[0];
    rest_.remove_prefix(1);
  }
  return text;
}

Token Lexer::next() {
  using Kind = Token::Kind;
  charge(4 * price::kItem);
  if (!skip_blanks()) return {Kind::Illegal, "EOF encountered in a comment."};
  if (rest_.empty()) return {};
  const char c = rest_[0];
  const char following = rest_.size() > 1 ? rest_[1] : '\0';
  if (is_figure(c) || (c == '.' && is_figure(following))) return {Kind::Number, number()};
  if (is_lower(c)) {
    String word = take(rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_"));
    return {std::ranges::binary_search(kKeywords, std::string_view(word)) ? Kind::Symbol : Kind::Name, std::move(word)};
  }
  const bool doubled = (following == '=' && contains("+-*/%^=<>!", c)) || (following == c && contains("+-&|", c));
  String symbol = take(doubled ? 2 : 1);
  if (c == '.') return {Kind::Symbol, "last"};
  if (c == '"') {
    String text;
    if (skip_past("\"", &text)) return {Kind::Text, std::move(text)};
  } else if (doubled || contains("+-*/%^=<>!(){}[],;&\n", c)) {
    return {Kind::Symbol, std::move(symbol)};
  }
  const auto byte = static_cast<unsigned char>(c);
  if (byte < ' ') symbol = formatted("^{}", static_cast<char>(c + '@'));
  if (byte > '~') symbol = formatted("\\{:03o}", byte);
  return {Kind::Illegal, "illegal character: " + symbol};
}

}  // namespace fuelsh::bc
