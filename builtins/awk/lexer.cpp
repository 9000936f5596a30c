#include "builtins/awk/lexer.h"

#include "builtins/awk/number.h"
#include "runtime/base/format.h"

namespace fuelsh::awk {
namespace {

struct Keyword {
  std::string_view name;
  Token token;
  Dialect strictest = Dialect::Posix;  // that has it
};

constexpr Keyword kKeywords[] = {
    {"BEGIN", Token::Begin},
    {"END", Token::EndRule},
    {"BEGINFILE", Token::BeginFile, Dialect::Gawk},
    {"ENDFILE", Token::EndFile, Dialect::Gawk},
    {"function", Token::Function},
    {"func", Token::Function, Dialect::Traditional},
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
    {"switch", Token::Switch, Dialect::Gawk},
    {"case", Token::Case, Dialect::Gawk},
    {"default", Token::Default, Dialect::Gawk},
};

const Keyword* find_keyword(std::string_view word, Dialect dialect) {
  for (const Keyword& keyword : kKeywords) {
    if (keyword.name == word && dialect <= keyword.strictest) return &keyword;
  }
  return nullptr;
}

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

bool is_reserved(std::string_view word, Dialect dialect) {
  return find_keyword(word, dialect) != nullptr || find_builtin(word, dialect);
}

String unescape(std::string_view text, Dialect dialect) {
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
    if (c == 'x' && dialect != Dialect::Posix && !text.empty() && hex_value(text[0]) >= 0)
      result += take_code(text, 16, 2);
    else if (c == '\r' && text.starts_with('\n')) text.remove_prefix(1);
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
  gawks_word = false;
  token = scan();
  spelling = source_.substr(start_, at_ - start_);
}

Token Lexer::scan() {
  if (at_ >= source_.size()) return Token::End;
  // _"text" is to be translated, and no locale here has translations.
  if (peek() == '_' && peek(1) == '"' && dialect_ == Dialect::Gawk && token != Token::Dollar) start_ = ++at_;
  if (is_name_start(peek())) return scan_word();
  if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
    const std::string_view rest = source_.substr(at_);
    const ParsedNumber parsed = dialect_ == Dialect::Gawk ? leading_number_in_any_base(rest) : leading_number(rest);
    number = parsed.value;
    at_ += parsed.length;
    return Token::Number;
  }
  return take('"') ? scan_string() : scan_operator();
}

Token Lexer::scan_word() {
  const std::string_view word = source_.substr(at_, name_length(source_.substr(at_)));
  at_ += word.size();
  if (peek() == ':' && peek(1) == ':' && dialect_ == Dialect::Gawk) return scan_qualified(word);
  if (const Keyword* keyword = find_keyword(word, dialect_)) {
    gawks_word = keyword->strictest == Dialect::Gawk;
    return keyword->token;
  }
  const std::optional<Builtin> found = find_builtin(word, dialect_);
  if (!found) return peek() == '(' ? Token::CallName : Token::Name;
  builtin = *found;
  gawks_word = !info(builtin).is_in(Dialect::Posix);
  return Token::Builtin;
}

Token Lexer::scan_qualified(std::string_view space) {
  at_ += 2;
  const std::string_view name = source_.substr(at_, name_length(source_.substr(at_)));
  at_ += name.size();
  if (name.empty() || (peek() == ':' && peek(1) == ':')) fail("a qualified name is a namespace, :: and a name");
  if (is_reserved(space, dialect_)) fail(formatted("the reserved word `{}' cannot be a namespace", space));
  const std::optional<Builtin> found = find_builtin(name, dialect_);
  if (find_keyword(name, dialect_) != nullptr || (found && info(*found).is_in(Dialect::Posix)))
    fail(formatted("the reserved word `{}' cannot be part of a qualified name", name));
  if (!found || space != "awk") return peek() == '(' ? Token::CallName : Token::Name;
  builtin = *found;
  return Token::Builtin;
}

Token Lexer::scan_string() {
  for (; !take('"'); ++at_) {
    if (at_ >= source_.size() || peek() == '\n') fail("unterminated string");
    if (!take('\\')) continue;
    if (peek() == '\r' && peek(1) == '\n') ++at_;
    if (peek() != '\n') continue;
    if (dialect_ == Dialect::Posix) fatal("POSIX does not allow physical newlines in string values");
    ++line;
  }
  text = unescape(source_.substr(start_ + 1, at_ - start_ - 2), dialect_);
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
    case '|': return take('|') ? Or : dialect_ == Dialect::Gawk && take('&') ? TwoWayPipe : Pipe;
    case '<': return take('=') ? LessEqual : Less;
    case '>': return take('=') ? GreaterEqual : take('>') ? Append : Greater;
    case '=': return take('=') ? Equal : Assign;
    case '+': return take('+') ? Increment : arithmetic(Plus);
    case '-': return take('-') ? Decrement : arithmetic(Minus);
    case '*': return arithmetic(dialect_ != Dialect::Posix && take('*') ? Caret : Star);
    case '/': return arithmetic(Slash);
    case '%': return arithmetic(Percent);
    case '^': return arithmetic(Caret);
    case '&':
      if (take('&')) return And;
      [[fallthrough]];
    default: fail("syntax error");
  }
}

String Lexer::take_regex() {
  int brackets = 0;
  String pattern;
  size_t from = start_ + 1;  // past the last continued line
  for (at_ = start_ + 1; peek() != '/' || brackets > 0; ++at_) {
    if (at_ >= source_.size() || peek() == '\n') fail("unterminated regexp");
    if (peek(peek() == '\\' && at_ + 1 < source_.size() ? 1 : 0) == '\0')
      fatal("a regular expression has a NUL character");
    if (peek() == '\\') {
      ++at_;
      if (peek() == '\r' && peek(1) == '\n') ++at_;
      if (peek() != '\n') continue;
      pattern += source_.substr(from, source_.rfind('\\', at_) - from);
      from = at_ + 1;
      ++line;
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
  pattern += source_.substr(from, at_++ - from);
  advance();
  return pattern;
}

}  // namespace fuelsh::awk
