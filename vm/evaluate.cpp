// Arithmetic that is text until it runs: a variable's value, or $((_$i + 1)) once it has been spliced.
#include "frontend/arithmetic.h"
#include "runtime/base/flatten.h"
#include "runtime/base/override.h"
#include "runtime/base/recursion.h"
#include "vm/arithmetic.h"

namespace fuelsh {
namespace {

using ast::Expression;
using ast::ExpressionKind;
using ast::Operator;

constexpr int kDeepestArithmetic = 1024;
// Such text seldom comes twice, and walking its tree is ten times as quick as compiling it. It is short, so the walk
// needs no check of the stack.
constexpr size_t kLongestWalked = 64;

bool can_fail(Operator op, const Expression& right) {
  return (op == Operator::Divide || op == Operator::Remainder || op == Operator::Power) &&
         (op == Operator::Power || right.kind != ExpressionKind::Number || right.number <= 0);
}

// Subscripts, and whatever may need a message that shows the text, are left to the compiler.
bool can_walk(const Expression& node) {
  if (node.has_subscript || node.kind == ExpressionKind::Hole) return false;
  if (node.kind == ExpressionKind::Assign && can_fail(node.op, *node.operands.last)) return false;
  for (const Expression& operand : node.operands) {
    if (can_fail(operand.joiner, operand) || !can_walk(operand)) return false;
  }
  return true;
}

int64_t operate(Operator op, int64_t left, int64_t right) {
  switch (op) {
#define ARITHMETIC(name, expression) \
  case Operator::name: return (expression);
#define DIVISION ARITHMETIC
#include "vm/arithmetic.def"
    default: return right;
  }
}

// After an error it reads and stores nothing more.
int64_t walk(Vm& vm, const Expression& node) {
  const Expression* first = node.operands.first;
  switch (node.kind) {
    case ExpressionKind::Variable: return vm.flow == Flow::None ? load_number(vm, vm.slot_of(node.name)) : 0;
    case ExpressionKind::Negate: return wrapping_subtract(0, walk(vm, *first));
    case ExpressionKind::Not: return walk(vm, *first) == 0;
    case ExpressionKind::Complement: return ~walk(vm, *first);
    case ExpressionKind::Conditional: return walk(vm, walk(vm, *first) != 0 ? *first->next : *node.operands.last);
    case ExpressionKind::Fold: {
      int64_t result = walk(vm, *first);
      for (const Expression* right = first->next; right != nullptr; right = right->next) {
        if (right->joiner == Operator::And) result = result != 0 && walk(vm, *right) != 0;
        else if (right->joiner == Operator::Or) result = result != 0 || walk(vm, *right) != 0;
        else result = operate(right->joiner, result, walk(vm, *right));
      }
      return result;
    }
    case ExpressionKind::Assign: {
      const int64_t old = node.op != Operator::None ? walk(vm, *first) : 0;
      const int64_t result = operate(node.op, old, walk(vm, *first->next));
      store_number(vm, vm.slot_of(first->name), result);
      return result;
    }
    case ExpressionKind::PreIncrement:
    case ExpressionKind::PostIncrement: {
      const int64_t old = walk(vm, *first);
      store_number(vm, vm.slot_of(first->name), wrapping_add(old, node.number));
      return node.kind == ExpressionKind::PostIncrement ? old : wrapping_add(old, node.number);
    }
    default: return node.number;
  }
}

// The commonest text of all needs no tree either: a sum of numbers and of variables that hold them, perhaps assigned.
class Sum {
 public:
  Sum(Vm& vm, std::string_view text) : vm_(vm), rest_(text) {}

  // Changes nothing. False if the text is anything else.
  bool read() {
    std::string_view token = take_token();
    if (rest_.starts_with('=') && is_name_start(token.empty() ? ' ' : token[0])) {
      target = token;
      rest_.remove_prefix(1);
      token = take_token();
    }
    for (char sign = '+';; token = take_token()) {
      int64_t term = 0;
      if (!read_term(token, term)) return false;
      total = sign == '+' ? wrapping_add(total, term) : wrapping_subtract(total, term);
      if (rest_.empty()) return true;
      if ((sign = rest_[0]) != '+' && sign != '-') return false;
      rest_.remove_prefix(1);
    }
  }

  std::string_view target;
  int64_t total = 0;

 private:
  void skip_spaces() {
    while (rest_.starts_with(' ')) rest_.remove_prefix(1);
  }

  std::string_view take_token() {
    skip_spaces();
    const size_t length = word_length(rest_);
    const std::string_view token(rest_.data(), length);
    rest_.remove_prefix(length);
    skip_spaces();
    return token;
  }

  bool read_term(std::string_view token, int64_t& term) const {
    if (token.empty() || is_digit(token[0])) return parse_canonical_integer(token, term);
    const std::optional<Slot> slot = vm_.names.find(token);
    if (!slot || *slot >= vm_.state.variables.size()) return !vm_.option(ShellOption::NoUnset);
    const Variable& variable = vm_.variable(*slot);
    if (!variable.exists()) return !vm_.option(ShellOption::NoUnset);
    return !variable.has(Variable::kNameRef) && variable.value.to_integer(term);
  }

  Vm& vm_;
  std::string_view rest_;
};

[[gnu::noinline]] int64_t run_parsed(Vm& vm, std::string_view text) {
  Arena arena;
  const Expression* root = nullptr;
  if (text.size() <= kLongestWalked && vm.process.kernel().optimising) {
    const Prepaid prepaid;
    root = parse_arithmetic_text(text, vm.loader.limits.nesting, arena, vm.is_dash()).root;
  }
  if (root == nullptr || !can_walk(*root)) return vm.run_fragment(text, Grammar::Arithmetic).integer();
  pay_for_evaluating(text.size());
  return walk(vm, *root);
}

FUELSH_FLATTEN int64_t run_arithmetic(Vm& vm, std::string_view text) {
  Sum sum(vm, text);
  if (text.size() > kLongestWalked || !vm.process.kernel().optimising || !sum.read()) return run_parsed(vm, text);
  pay_for_evaluating(text.size());
  if (!sum.target.empty()) store_number(vm, vm.slot_of(sum.target), sum.total);
  return sum.total;
}

}  // namespace

bool Vm::evaluate_name(const Value& text, int64_t& number) {
  if (text.tag() > Value::kInlineCapacity || arithmetic_depth_ > 0 || flow != Flow::None ||
      state.cautions.has(Cautions::kUnoptimised)) {
    return false;
  }
  const Slot slot = names.find_short(text);
  if (slot >= state.variables.size()) return false;
  // Only the environment can hold a variable whose name is no identifier.
  const Variable& found = variable(slot);
  if (!found.value.is_integer() || (found.has(Variable::kExported) && !is_name(text.view()))) return false;
  number = found.value.integer();
  pay_for_evaluating(text.view().size());
  return true;
}

std::optional<int64_t> Vm::evaluate(const Value& expression) {
  int64_t number = 0;
  if (expression.to_integer(number) || evaluate_name(expression, number)) return number;
  return evaluate_text(expression, number) ? std::optional(number) : std::nullopt;
}

[[gnu::noinline]] bool Vm::evaluate_text(const Value& expression, int64_t& number) {
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): evaluating it may assign to where it came from
  const Value held = expression;
  const std::string_view text = held.view();
  number = 0;
  if (text.empty() && !is_dash()) return true;
  if (!is_dash() && is_digit(text[0]) && text.size() < 32) {  // 0x1f and 10#08 need no program
    charge(price::kItem);
    const NumberLiteral literal = parse_number_literal(text);
    number = literal.value;
    if (literal.error.empty()) return true;
  }
  const Override depth(arithmetic_depth_, arithmetic_depth_ + 1);
  if (arithmetic_depth_ > kDeepestArithmetic) {
    fail_arithmetic(formatted("{}: expression recursion level exceeded (error token is \"{}\")", text, text));
    return false;
  }
  number = descend([&] { return run_arithmetic(*this, text); });
  return flow == Flow::None;
}

}  // namespace fuelsh
