// Arithmetic that is text until it runs: a variable's value, or $((_$i + 1)) once it has been spliced.
#include "frontend/arithmetic.h"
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

int64_t run_arithmetic(Vm& vm, std::string_view text) {
  Arena arena;
  const Expression* root = nullptr;
  if (text.size() <= kLongestWalked && vm.process.kernel().optimising) {
    const Prepaid prepaid;
    root = parse_arithmetic_text(text, vm.loader.limits.nesting, arena).root;
  }
  if (root == nullptr || !can_walk(*root)) return vm.run_fragment(text, Grammar::Arithmetic).integer();
  // As run_fragment would.
  charge(price::kFunction);
  charge(price_of_reading(text.size()));
  return walk(vm, *root);
}

}  // namespace

std::optional<int64_t> Vm::evaluate(const Value& expression) {
  if (int64_t number = 0; expression.to_integer(number)) return number;
  // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): evaluating it may assign to where it came from
  const Value held = expression;
  const std::string_view text = held.view();
  if (text.empty()) return 0;
  if (is_digit(text[0]) && text.size() < 32) {  // 0x1f and 10#08 need no program
    charge(price::kItem);
    if (const NumberLiteral literal = parse_number_literal(text); literal.error.empty()) return literal.value;
  }
  const Override depth(arithmetic_depth_, arithmetic_depth_ + 1);
  if (arithmetic_depth_ > kDeepestArithmetic) {
    fail_arithmetic(formatted("{}: expression recursion level exceeded (error token is \"{}\")", text, text));
    return std::nullopt;
  }
  const int64_t number = descend([&] { return run_arithmetic(*this, text); });
  return flow == Flow::None ? std::optional(number) : std::nullopt;
}

}  // namespace fuelsh
