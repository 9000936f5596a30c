// Cuts a jq program into tokens.
#pragma once

#include "builtins/jq/syntax.h"

namespace fuelsh::jq {

enum class TokenKind : uint8_t { End, Symbol, Keyword, Name, Field, Variable, Format, Number };

struct Token {
  TokenKind kind = TokenKind::End;
  std::string_view text;
};

class Lexer {
 public:
  explicit Lexer(const Source& source) : source_(source), rest_(source.text) {}

  Token next();
  // After a quote, or the parenthesis that ends an interpolation: the text up to the next \( or the closing quote.
  Json string_part(bool& closed);

 private:
  void skip_space();
  Token take(TokenKind kind, size_t length);
  size_t qualified_name_length(size_t start) const;
  size_t number_length() const;

  const Source& source_;
  std::string_view rest_;
};

}  // namespace fuelsh::jq
