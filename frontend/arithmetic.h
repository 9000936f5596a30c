// The parser of arithmetic text. A NUL in the text stands for an expansion whose value comes at run time.
#pragma once

#include "frontend/ast.h"
#include "runtime/base/arena.h"

namespace fuelsh {

inline constexpr char kHole = '\0';

namespace ast {

enum class Operator : uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  Power,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Less,
  LessEqual,
  Greater,
  GreaterEqual,
  Equal,
  NotEqual,
  And,
  Or,
  Comma,
  None,
};

enum class ExpressionKind : uint8_t {
  Number,
  Hole,
  Variable,
  Negate,
  Not,
  Complement,
  Fold,
  Conditional,
  Assign,
  PreIncrement,
  PostIncrement,
};

struct Expression {
  ExpressionKind kind;
  Operator op = Operator::None;      // of a compound assignment
  Operator joiner = Operator::None;  // in a Fold: how this joins the result so far
  bool has_subscript = false;
  int64_t number = 0;  // the literal; the increment; or the index of the hole, or of the subscript's first
  size_t offset = 0;   // where it starts in the text, for messages
  std::string_view name;
  std::string_view subscript;
  Chain<Expression> operands;  // a Fold is flat, however long: left to right
  Expression* next = nullptr;
};

}  // namespace ast

struct ParsedArithmetic {
  ast::Expression* root = nullptr;  // null on an error
  std::string_view error;
  size_t error_offset = 0;
  size_t error_end = std::string_view::npos;  // bash shows nothing after a bad number
};

struct NumberLiteral {
  int64_t value = 0;
  std::string_view error;
};

// 42, 052, 0x2A or 36#16. The text starts with a digit.
NumberLiteral parse_number_literal(std::string_view digits);

// With holes, an error may only mean that the text must be expanded before it is parsed, as in $((1$x)).
// dash has no comma, **, ++, --, subscripts or bases, and its own words for each error.
ParsedArithmetic parse_arithmetic_text(std::string_view text, int64_t max_nesting, Arena& arena, bool dash = false);

// Consumes as much of 42, 052 or 0x2A as C would. The text starts with a digit. Too large a number gives the largest.
uint64_t take_c_literal(std::string_view& text);
String dash_arithmetic_error(std::string_view problem, std::string_view text);

}  // namespace fuelsh
