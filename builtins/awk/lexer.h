// Cuts an awk program into tokens.
#pragma once

#include "builtins/awk/functions.h"

namespace fuelsh::awk {

enum class Token : uint8_t {
  End,
  Newline,
  Number,
  String,
  Name,
  CallName,
  Builtin,
  Begin,
  EndRule,
  BeginFile,
  EndFile,
  Function,
  If,
  Else,
  While,
  Do,
  For,
  In,
  Break,
  Continue,
  Next,
  NextFile,
  Exit,
  Return,
  Delete,
  Getline,
  Print,
  Printf,
  Switch,
  Case,
  Default,
  OpenBrace,
  CloseBrace,
  OpenParen,
  CloseParen,
  OpenBracket,
  CloseBracket,
  Semicolon,
  Comma,
  Question,
  Colon,
  Dollar,
  At,
  Not,
  And,
  Or,
  Match,
  NoMatch,
  Pipe,
  TwoWayPipe,
  Append,
  Increment,
  Decrement,
  Less,
  LessEqual,
  Equal,
  NotEqual,
  Greater,
  GreaterEqual,
  Plus,
  Minus,
  Star,
  Slash,
  Percent,
  Caret,
  Assign,
  Update,  // += and its kind
};

struct SyntaxError {
  String message;
  uint32_t line;
  size_t offset;  // in the text that holds the line, or kNowhere
};

class Lexer {
 public:
  Lexer() = default;
  // It starts before the first token.
  Lexer(std::string_view source, uint32_t first_line, Dialect dialect)
      : line(first_line), source_(source), dialect_(dialect) {}

  void advance();
  // The current token is / or /=, where an operand belongs: reads from there as a regular expression.
  String take_regex();
  // Reads a reserved word as a name.
  void unreserve() { token = peek() == '(' ? Token::CallName : Token::Name; }
  [[noreturn]] void fail(std::string_view message) const;

  Token token = Token::End;
  Token update = Token::End;  // the operator of an Update
  std::string_view spelling;
  String text;  // a String's value
  double number = 0;
  Builtin builtin{};
  bool gawks_word = false;  // reserved, but not by POSIX, and so free for a parameter to take
  uint32_t line = 1;

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0'; }
  bool take(char c);
  void skip_blanks();
  Token scan();
  Token scan_word();
  Token scan_qualified(std::string_view space);
  Token scan_string();
  Token scan_operator();
  Token arithmetic(Token operation);

  std::string_view source_;
  Dialect dialect_ = Dialect::Gawk;
  size_t at_ = 0;
  size_t start_ = 0;
};

// Decodes the backslashes of a string constant, or of an assignment on the command line.
String unescape(std::string_view text, Dialect dialect);
// Whether it is a keyword or a built-in function.
bool is_reserved(std::string_view word, Dialect dialect);

}  // namespace fuelsh::awk
