#pragma once

#include "runtime/process/process.h"

namespace fuelsh::bc {

struct Token {
  enum class Kind : uint8_t { End, Symbol, Name, Number, Text, Illegal };  // keywords and newlines are symbols

  Kind kind = Kind::End;
  String text;
};

// Reads no further than it must, so that each line is answered before the next is asked for.
class Lexer {
 public:
  Lexer(Reader& input, Writer& out) : input_(input), out_(out) {}

  Token next();
  int64_t line_number() const { return line_number_; }

 private:
  bool fill();
  bool skip_past(std::string_view mark, String* skipped);
  bool skip_blanks();
  String take(size_t count);
  String number();

  Reader& input_;
  Writer& out_;
  String line_;
  std::string_view rest_;
  int64_t line_number_ = 0;
};

}  // namespace fuelsh::bc
