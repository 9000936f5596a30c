#include "builtins/awk/lexer.h"

#include "builtins/awk/number.h"

namespace fuelsh::awk {
namespace {

constexpr std::pair<std::string_view, Token> kKeywords[] = {
    {"BEGIN", Token::Begin},
    {"END", Token::EndRule},
    {"BEGINFILE", Token::BeginFile},
    {"ENDFILE", Token::EndFile},
    {"function", Token::Function},
    {"func", Token::Function},
    {"if", Token::If},
    {"else", Token::Else},
    {"while", Token::While},
    {"do", Token::Do},
    {"for", Token::For},
    {"in", Token::In},
    {"break", Token::Break},
    {"continue", Token::Continue},
    {"next", Token::Next},
    {"nextfile", Token::NextFile},
    {"exit", Token::Exit},
    {"return", Token::Return},
    {"delete", Token::Delete},
    {"getline", Token::Getline},
    {"print", Token::Print},
    {"printf", Token::Printf},
    {"switch", Token::Switch},
    {"case", Token::Case},
    {"default", Token::Default},
};

// Consumes up to `most` digits.
char take_code(std::string_view& text, int base, int most) {
  int code = 0;
  for (; most > 0 && !text.empty() && hex_value(text[0]) >= 0 && hex_value(text[0]) < base; --most) {
    code = code * base + hex_value(text[0]);
    text.remove_prefix(1);
  }
  return static_cast<char>(code);
}

}  // namespace

String unescape(std::string_view text) {
  constexpr std::string_view kLetters = "abfnrtv";
  constexpr std::string_view kControls = "\a\b\f\n\r\t\v";
  charge_bytes(text.size(), price::kByteLoop);
  String result;
  for (size_t at = 0; (at = text.find('\\')) != kNowhere && at + 1 < text.size();) {
    result += text.substr(0, at);
    text.remove_prefix(at + 1);
    const char c = text[0];
    if (c >= '0' && c <= '7') {
      result += take_code(text, 8, 3);
      continue;
    }
    text.remove_prefix(1);
    if (c == 'x' && !text.empty() && hex_value(text[0]) >= 0) result += take_code(text, 16, 2);
    else if (contains(kLetters, c)) result += kControls[kLetters.find(c)];
    else if (c != '\n') result += c;
  }
  return result += text;
}

void Lexer::fail(std::string_view message) const { throw SyntaxError{String(message), line, start_}; }

bool Lexer::take(char c) {
  if (peek() != c) return false;
  ++at_;
  return true;
}

void Lexer::skip_blanks() {
  for (;;) {
    if (is_blank(peek()) || peek() == '\r') {
      ++at_;
    } else if (peek() == '\\' && (peek(1) == '\n' || (peek(1) == '\r' && peek(2) == '\n'))) {
      at_ = source_.find('\n', at_) + 1;
      ++line;
    } else {
      break;
    }
  }
  if (peek() == '#') at_ = std::min(source_.find('\n', at_), source_.size());
}

void Lexer::advance() {
  if (token == Token::Newline) ++line;
  skip_blanks();
  start_ = at_;
  token = scan();
  spelling = source_.substr(start_, at_ - start_);
}

Token Lexer::scan() {
  if (at_ >= source_.size()) return Token::End;
  if (is_name_start(peek())) return scan_word();
  if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
    const ParsedNumber parsed = leading_number_in_any_base(source_.substr(at_));
    number = parsed.value;
    at_ += parsed.length;
    return Token::Number;
  }
  return take('"') ? scan_string() : scan_operator();
}

Token Lexer::scan_word() {
  const std::string_view word = source_.substr(at_, name_length(source_.substr(at_)));
  at_ += word.size();
  if (peek() == ':' && peek(1) == ':') lack("namespaces");
  for (const auto& [name, keyword] : kKeywords) {
    if (name == word) return keyword;
  }
  for (const BuiltinInfo& info : kBuiltins) {
    if (info.name != word) continue;
    builtin = static_cast<Builtin>(&info - kBuiltins);
    return Token::Builtin;
  }
  return peek() == '(' ? Token::CallName : Token::Name;
}

Token Lexer::scan_string() {
  for (; !take('"'); ++at_) {
    if (at_ >= source_.size() || peek() == '\n') fail("unterminated string");
    if (take('\\') && peek() == '\n') ++line;
  }
  text = unescape(source_.substr(start_ + 1, at_ - start_ - 2));
  return Token::String;
}

Token Lexer::arithmetic(Token operation) {
  update = operation;
  return take('=') ? Token::Update : operation;
}

Token Lexer::scan_operator() {
  using enum Token;
  switch (source_[at_++]) {
    case '\n': return Newline;
    case '{': return OpenBrace;
    case '}': return CloseBrace;
    case '(': return OpenParen;
    case ')': return CloseParen;
    case '[': return OpenBracket;
    case ']': return CloseBracket;
    case ';': return Semicolon;
    case ',': return Comma;
    case '?': return Question;
    case ':': return Colon;
    case '$': return Dollar;
    case '@': return At;
    case '~': return Match;
    case '!': return take('=') ? NotEqual : take('~') ? NoMatch : Not;
    case '|': return take('|') ? Or : take('&') ? TwoWayPipe : Pipe;
    case '<': return take('=') ? LessEqual : Less;
    case '>': return take('=') ? GreaterEqual : take('>') ? Append : Greater;
    case '=': return take('=') ? Equal : Assign;
    case '+': return take('+') ? Increment : arithmetic(Plus);
    case '-': return take('-') ? Decrement : arithmetic(Minus);
    case '*': return arithmetic(take('*') ? Caret : Star);
    case '/': return arithmetic(Slash);
    case '%': return arithmetic(Percent);
    case '^': return arithmetic(Caret);
    case '&':
      if (take('&')) return And;
      [[fallthrough]];
    default: fail("syntax error");
  }
}

std::string_view Lexer::take_regex() {
  int brackets = 0;
  for (at_ = start_ + 1; peek() != '/' || brackets > 0; ++at_) {
    if (at_ >= source_.size() || peek() == '\n') fail("unterminated regexp");
    if (peek() == '\\') {
      ++at_;
    } else if (peek() == '[' && brackets == 0) {
      brackets = 1;
      if (peek(1) == '^') ++at_;
      if (peek(1) == ']') ++at_;
    } else if (peek() == '[' && peek(1) == ':') {
      ++brackets;
    } else if (peek() == ']' && brackets > 0) {
      --brackets;
    }
  }
  const std::string_view pattern = source_.substr(start_ + 1, at_++ - start_ - 1);
  advance();
  return pattern;
}

}  // namespace fuelsh::awk
