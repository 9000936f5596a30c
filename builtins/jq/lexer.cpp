#include "builtins/jq/lexer.h"

#include <algorithm>

#include "builtins/jq/json_reader.h"
#include "runtime/base/format.h"

namespace fuelsh::jq {
namespace {

constexpr std::string_view kKeywords[] = {"as",      "def",   "if",    "then",   "elif",    "else",
                                          "end",     "and",   "or",    "try",    "catch",   "reduce",
                                          "foreach", "label", "break", "import", "include", "module"};
constexpr std::string_view kLongSymbols[] = {
    "?//", "//=", "//", "..", "==", "!=", "<=", ">=", "|=", "+=", "-=", "*=", "/=", "%="};

}  // namespace

void reject(const Source& source, std::string_view where, std::string_view problem) {
  const std::string_view before(source.text.data(), where.data());
  const size_t line_start = before.rfind('\n') + 1;
  std::string_view line = source.text.substr(line_start);
  line = line.substr(0, line.find('\n'));
  const size_t column = before.size() - line_start;
  const String marks(std::max<size_t>(std::min(where.size(), line.size() - column), 1), '^');
  throw CompileError{formatted("{} at {}, line {}, column {}:\n    {}\n    {}{}", problem, source.name,
                               std::ranges::count(before, '\n') + 1, column + 1, line, String(column, ' '), marks)};
}

void Lexer::skip_space() {
  for (bool comment = false; !rest_.empty(); rest_.remove_prefix(1)) {
    if (comment && rest_[0] == '\\' && rest_.size() > 1) rest_.remove_prefix(rest_.starts_with("\\\r\n") ? 2 : 1);
    else if (rest_[0] == '#' || rest_[0] == '\n') comment = rest_[0] == '#';
    else if (!comment && !is_space(rest_[0])) return;
  }
}

Token Lexer::take(TokenKind kind, size_t length) {
  const Token token{kind, rest_.substr(0, length)};
  rest_.remove_prefix(length);
  return token;
}

size_t Lexer::qualified_name_length(size_t start) const {
  size_t end = start + name_length(rest_.substr(start));
  while (rest_.substr(end).starts_with("::") && name_length(rest_.substr(end + 2)) > 0) {
    end += 2 + name_length(rest_.substr(end + 2));
  }
  return end;
}

size_t Lexer::number_length() const {
  const auto at = [&](size_t i) { return i < rest_.size() ? rest_[i] : '\0'; };
  const auto after_digits = [&](size_t i) {
    while (is_digit(at(i))) ++i;
    return i;
  };
  size_t end = after_digits(0);
  if (at(end) == '.') end = after_digits(end + 1);
  const size_t exponent = end + (at(end + 1) == '+' || at(end + 1) == '-' ? 2 : 1);
  return to_lower(at(end)) == 'e' && is_digit(at(exponent)) ? after_digits(exponent) : end;
}

Token Lexer::next() {
  skip_space();
  if (rest_.empty()) return {TokenKind::End, source_.text.substr(std::max<size_t>(source_.text.size(), 1) - 1)};
  const char first = rest_[0];
  const char second = rest_.size() > 1 ? rest_[1] : '\0';
  if (is_digit(first) || (first == '.' && is_digit(second))) return take(TokenKind::Number, number_length());
  if (is_name_start(first)) {
    Token token = take(TokenKind::Name, qualified_name_length(0));
    if (std::ranges::find(kKeywords, token.text) != std::end(kKeywords)) token.kind = TokenKind::Keyword;
    return token;
  }
  if (is_name_start(second)) {
    if (first == '$') return take(TokenKind::Variable, qualified_name_length(1));
    if (first == '.') return take(TokenKind::Field, 1 + name_length(rest_.substr(1)));
    if (first == '@') return take(TokenKind::Format, 1 + name_length(rest_.substr(1)));
  }
  for (const std::string_view symbol : kLongSymbols) {
    if (symbol[1] == second && rest_.starts_with(symbol)) return take(TokenKind::Symbol, symbol.size());
  }
  return take(TokenKind::Symbol, 1);
}

Json Lexer::string_part(bool& closed) {
  size_t end = 0;
  while (end < rest_.size() && rest_[end] != '"' && !rest_.substr(end).starts_with("\\(")) {
    end += rest_[end] == '\\' ? 2 : 1;
  }
  if (end >= rest_.size()) reject(source_, rest_, "syntax error, unexpected end of file in a string");
  closed = rest_[end] == '"';
  const std::string_view raw = rest_.substr(0, end);
  rest_.remove_prefix(end + (closed ? 1 : 2));
  String text;
  if (const char* problem = unescape_json(raw, text)) reject(source_, raw, problem);
  return Json::from_bytes(text);
}

}  // namespace fuelsh::jq
