#include "frontend/arithmetic.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "runtime/base/closer.h"
#include "runtime/base/recursion.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

using namespace ast;

struct BinaryOperator {
  std::string_view text;
  Operator op;
  int precedence;
  bool assigns;  // has a compound assignment
};

constexpr int kPowerPrecedence = 11;

// Longest first.
constexpr BinaryOperator kOperators[] = {
    {"**", Operator::Power, kPowerPrecedence, false},
    {"<<", Operator::ShiftLeft, 8, true},
    {">>", Operator::ShiftRight, 8, true},
    {"<=", Operator::LessEqual, 7, false},
    {">=", Operator::GreaterEqual, 7, false},
    {"==", Operator::Equal, 6, false},
    {"!=", Operator::NotEqual, 6, false},
    {"&&", Operator::And, 2, false},
    {"||", Operator::Or, 1, false},
    {"+", Operator::Add, 9, true},
    {"-", Operator::Subtract, 9, true},
    {"*", Operator::Multiply, 10, true},
    {"/", Operator::Divide, 10, true},
    {"%", Operator::Remainder, 10, true},
    {"<", Operator::Less, 7, false},
    {">", Operator::Greater, 7, false},
    {"&", Operator::BitAnd, 5, true},
    {"^", Operator::BitXor, 4, true},
    {"|", Operator::BitOr, 3, true},
};

// For each character, a bit for each operator that starts with it.
constexpr auto kOperatorsFrom = [] {
  std::array<uint32_t, 256> table{};
  for (size_t at = 0; at < std::size(kOperators); ++at) table[static_cast<size_t>(kOperators[at].text[0])] |= 1U << at;
  return table;
}();

bool is_number_char(char c) { return is_name_char(c) || c == '#' || c == '@'; }

uint64_t digit_value(char c, uint64_t base) {
  if (is_digit(c)) return static_cast<uint64_t>(c - '0');
  if (is_lower(c)) return static_cast<uint64_t>(c - 'a') + 10;
  if (is_upper(c)) return static_cast<uint64_t>(c - 'A') + (base <= 36 ? 10 : 36);
  return c == '@' ? 62 : 63;
}

// A failure returns null all the way up: scripts test for numbers this way, so it must be cheap.
class ArithmeticParser {
 public:
  ArithmeticParser(std::string_view text, int64_t max_nesting, Arena& arena, bool dash)
      : text_(text), depth_left_(max_nesting), arena_(arena), dash_(dash) {}

  ParsedArithmetic parse() {
    skip_space();
    result_.root = at_ == text_.size() && !dash_ ? node(ExpressionKind::Number) : comma();
    if (result_.root != nullptr && at_ != text_.size()) {
      const bool operand = is_name_char(peek()) || contains("()!~:", peek());
      result_.root =
          fail(operand ? "syntax error in expression" : "syntax error: invalid arithmetic operator", "expecting EOF");
    }
    return result_;
  }

 private:
  char peek(size_t ahead = 0) const { return at_ + ahead < text_.size() ? text_[at_ + ahead] : ' '; }
  void skip_space() {
    while (at_ < text_.size() && (is_blank(text_[at_]) || text_[at_] == '\n')) ++at_;
  }
  void consume(size_t count) {
    last_token_ = at_;
    at_ += count;
    skip_space();
  }
  bool take(char mark) {
    const bool found = peek() == mark;
    if (found) consume(1);
    return found;
  }
  Expression* fail(std::string_view message, std::string_view in_dash = "expecting primary") {
    result_.error = dash_ ? in_dash : message;
    result_.error_offset = at_ < text_.size() ? at_ : last_token_;
    return nullptr;
  }
  Expression* node(ExpressionKind kind) {
    auto* expression = arena_.make<Expression>(kind);
    expression->offset = at_;
    return expression;
  }
  Expression* with_operands(ExpressionKind kind, std::initializer_list<Expression*> operands) {
    if (std::ranges::find(operands, nullptr) != operands.end()) return nullptr;
    Expression* expression = node(kind);
    expression->offset = (*operands.begin())->offset;
    for (Expression* operand : operands) expression->operands.push(operand);
    return expression;
  }
  template <class F>
  Expression* nested(F&& parse) {
    constexpr std::string_view kTooDeep = "expression nested too deep (raise it with --max-nesting)";
    if (--depth_left_ < 0) return fail(kTooDeep, kTooDeep);
    Expression* expression = descend(parse);
    ++depth_left_;
    return expression;
  }

  const BinaryOperator* peek_operator() const {
    for (uint32_t some = kOperatorsFrom[static_cast<unsigned char>(peek())]; some != 0; some &= some - 1) {
      const BinaryOperator& candidate = kOperators[std::countr_zero(some)];
      if (candidate.text.size() == 1 || candidate.text[1] == peek(1)) return &candidate;
    }
    return nullptr;
  }
  bool is_assignment(const BinaryOperator* found) const {
    return found != nullptr ? found->assigns && peek(found->text.size()) == '=' : peek() == '=';
  }

  // False if `right` failed.
  bool fold(Expression*& left, bool& is_fold, Operator op, Expression* right) {
    if (right == nullptr) return false;
    if (!std::exchange(is_fold, true)) left = with_operands(ExpressionKind::Fold, {left});
    right->joiner = op;
    left->operands.push(right);
    return true;
  }

  Expression* comma() {
    Expression* left = assignment();
    for (bool is_fold = false; left != nullptr && !dash_ && take(',');) {
      if (!fold(left, is_fold, Operator::Comma, assignment())) return nullptr;
    }
    return left;
  }

  Expression* assignment() {
    Expression* target = conditional();
    const BinaryOperator* compound = peek_operator();
    if (target == nullptr || !is_assignment(compound)) return target;
    if (target->kind != ExpressionKind::Variable) return dash_ ? target : fail("attempted assignment to non-variable");
    consume(compound != nullptr ? compound->text.size() + 1 : 1);
    Expression* result = with_operands(ExpressionKind::Assign, {target, nested([&] { return assignment(); })});
    if (result != nullptr && compound != nullptr) result->op = compound->op;
    return result;
  }

  Expression* conditional() {
    Expression* test = binary(1);
    if (test == nullptr || !take('?')) return test;
    if (at_ == text_.size() || peek() == ':') return fail("expression expected");
    Expression* if_true = nested([&] { return comma(); });
    if (if_true == nullptr) return nullptr;
    if (!take(':')) return fail("`:' expected for conditional expression", "expecting ':'");
    if (at_ == text_.size()) return fail("expression expected");
    return with_operands(ExpressionKind::Conditional, {test, if_true, nested([&] { return conditional(); })});
  }

  Expression* binary(int lowest) {
    Expression* left = unary();
    for (bool is_fold = false; left != nullptr;) {
      const BinaryOperator* found = peek_operator();
      if (found == nullptr || found->precedence < lowest || is_assignment(found)) break;
      if (found->op == Operator::Power && dash_) return fail({});
      consume(found->text.size());
      Expression* right = found->op == Operator::Power ? nested([&] { return binary(kPowerPrecedence); })
                                                       : binary(found->precedence + 1);
      if (!fold(left, is_fold, found->op, right)) return nullptr;
    }
    return left;
  }

  Expression* increment(ExpressionKind kind, Expression* target, char sign) {
    Expression* result = with_operands(kind, {target});
    if (result != nullptr) result->number = sign == '+' ? 1 : -1;
    return result;
  }

  Expression* unary() {
    const char c = peek();
    if (c != '+' && c != '-' && c != '!' && c != '~') return primary();
    if ((c == '+' || c == '-') && peek(1) == c && !dash_) {
      const size_t next = text_.find_first_not_of(" \t\n", at_ + 2);
      if (next != kNowhere && is_name_start(text_[next])) {
        consume(2);
        return increment(ExpressionKind::PreIncrement, variable(), c);
      }
    }
    const size_t start = at_;
    consume(1);
    Expression* operand = nested([&] { return unary(); });
    if (operand != nullptr && c == '-' && operand->kind == ExpressionKind::Number) {
      operand->number = static_cast<int64_t>(0 - static_cast<uint64_t>(operand->number));
      operand->offset = start;
      return operand;
    }
    const ExpressionKind kinds[] = {ExpressionKind::Fold, ExpressionKind::Negate, ExpressionKind::Not,
                                    ExpressionKind::Complement};
    return with_operands(kinds[std::string_view("+-!~").find(c)], {operand});
  }

  Expression* primary() {
    const char c = peek();
    if (is_digit(c)) return dash_ ? c_number() : number();
    if (c == kHole) {
      Expression* hole = node(ExpressionKind::Hole);
      hole->number = holes_++;
      consume(1);
      return hole;
    }
    if (take('(')) {
      Expression* inside = nested([&] { return comma(); });
      if (inside != nullptr && !take(')')) return fail("missing `)'", "expecting ')'");
      // (x) is no longer something to assign to.
      return inside != nullptr && inside->kind == ExpressionKind::Variable
                 ? with_operands(ExpressionKind::Fold, {inside})
                 : inside;
    }
    if (!is_name_start(c)) return fail("syntax error: operand expected");
    Expression* target = variable();
    const char sign = peek();
    if ((sign != '+' && sign != '-') || peek(1) != sign || dash_) return target;
    consume(2);
    return increment(ExpressionKind::PostIncrement, target, sign);
  }

  Expression* variable() {
    Expression* target = node(ExpressionKind::Variable);
    target->name = text_.substr(at_, name_length(text_.substr(at_)));
    size_t length = target->name.size();
    if (peek(length) == '[' && !dash_) {
      const size_t closer = find_closer(text_.substr(at_ + length));
      if (closer == kNowhere) return fail("bad array subscript");
      target->has_subscript = true;
      target->subscript = text_.substr(at_ + length + 1, closer - 1);
      target->number = holes_;
      holes_ += std::ranges::count(target->subscript, kHole);
      length += closer + 1;
    }
    consume(length);
    return target;
  }

  Expression* number() {
    size_t length = 0;
    while (is_number_char(peek(length))) ++length;
    const NumberLiteral read = parse_number_literal(text_.substr(at_, length));
    if (!read.error.empty()) {
      if (result_.error.empty()) result_.error_end = at_ + length;
      return fail(read.error);
    }
    Expression* literal = node(ExpressionKind::Number);
    literal->number = read.value;
    consume(length);
    return literal;
  }

  Expression* c_number() {
    std::string_view rest = text_.substr(at_);
    Expression* literal = node(ExpressionKind::Number);
    literal->number = static_cast<int64_t>(std::min<uint64_t>(take_c_literal(rest), INT64_MAX));
    consume(text_.size() - at_ - rest.size());
    return literal;
  }

  std::string_view text_;
  size_t at_ = 0;
  size_t last_token_ = 0;
  int64_t holes_ = 0;
  int64_t depth_left_;
  Arena& arena_;
  bool dash_;
  ParsedArithmetic result_;
};

}  // namespace

NumberLiteral parse_number_literal(std::string_view digits) {
  uint64_t base = 10;
  uint64_t value = 0;
  bool base_given = digits.size() > 1 && digits[0] == '0';
  if (base_given) {
    base = to_lower(digits[1]) == 'x' ? 16 : 8;
    digits.remove_prefix(base == 16 ? 2 : 1);
  }
  for (size_t i = 0; i < digits.size(); ++i) {
    if (!is_number_char(digits[i])) return {0, "invalid number"};
    if (digits[i] != '#') {
      if (digit_value(digits[i], base) >= base) return {0, "value too great for base"};
      value = value * base + digit_value(digits[i], base);
      continue;
    }
    if (std::exchange(base_given, true)) return {0, "invalid number"};
    if (value < 2 || value > 64) return {0, "invalid arithmetic base"};
    if (i + 1 == digits.size()) return {0, "invalid integer constant"};
    base = std::exchange(value, 0);
  }
  return {static_cast<int64_t>(value)};
}

ParsedArithmetic parse_arithmetic_text(std::string_view text, int64_t max_nesting, Arena& arena, bool dash) {
  return ArithmeticParser(text, max_nesting, arena, dash).parse();
}

uint64_t take_c_literal(std::string_view& text) {
  const bool hex = text.size() > 2 && text[0] == '0' && to_lower(text[1]) == 'x' && hex_value(text[2]) >= 0;
  uint64_t value = UINT64_MAX;
  const char* end = std::from_chars(text.data() + (hex ? 2 : 0), text.data() + text.size(), value,
                                    hex              ? 16
                                    : text[0] == '0' ? 8
                                                     : 10)
                        .ptr;
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return value;
}

String dash_arithmetic_error(std::string_view problem, std::string_view text) {
  return String("arithmetic expression: ").append(problem).append(": \"").append(text).append("\"");
}

}  // namespace fuelsh
