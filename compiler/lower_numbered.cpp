// Arithmetic on a name that is a stem and a number, as _$i is (vm/numbered_names.h). It would otherwise be spliced and
// read again each time. What is done here for the short cut is free, since a bill must not show whether it was taken.
#include "compiler/lowering.h"

namespace fuelsh {

using namespace ast;

namespace {

// So that the name is short text, which is joined for no fuel.
constexpr size_t kLongestStem = 8;
constexpr int32_t kNumberBits = 23;

bool is_term(const Expression& node) {
  return node.kind == ExpressionKind::Number || (node.kind == ExpressionKind::Variable && !node.has_subscript);
}

bool is_sum(const Expression& node) {
  if (node.kind != ExpressionKind::Fold) return is_term(node);
  for (const Expression& term : node.operands) {
    const bool adds = &term == node.operands.first || term.joiner == Operator::Add || term.joiner == Operator::Subtract;
    if (!adds || !is_term(term)) return false;
  }
  return true;
}

}  // namespace

bool Lowering::numbered_name(const Formula& formula, IntReg result, bool traced) {
  if (formula.holes.size() != 1) return false;
  const std::string_view stem = formula.text.substr(0, formula.text.find(kHole));
  const std::string_view rest = formula.text.substr(stem.size() + 1);
  if (stem.size() >= Value::kInlineCapacity || rest.size() > mode::kBytesAfter) return false;
  const std::string_view name = stem.substr(std::min(stem.find_first_not_of(' '), stem.size()));
  if (!is_name(name)) return false;
  if (rest.find_first_not_of(' ') == kNowhere && !traced) {
    owe_bytes(rest.size(), price::kCopy);  // as a constant for them would
    out_.emit(Op::EvaluateJoined, result, out_.constant(stem), formula.holes[0], static_cast<uint8_t>(rest.size()));
    return true;
  }
  if (stem.size() > kLongestStem || !(rest.starts_with('=') || rest.starts_with(" ="))) return false;
  const Prepaid prepaid;
  const std::string_view sample = arena_.copy(String(name).append(rest));
  const Expression* root = parse_arithmetic_text(sample, state_.max_nesting, arena_, state_.dash).root;
  if (root == nullptr || root->kind != ExpressionKind::Assign || !is_sum(*root->operands.last)) return false;
  numbered_store(formula, *root->operands.last, result, traced);
  return true;
}

void Lowering::numbered_store(const Formula& formula, const Expression& sum, IntReg result, bool traced) {
  const Label slow = out_.label();
  const Label done = out_.label();
  fallbacks_.push_back({slow, done, formula, out_.reg(), result, traced, out_.tested, site_, recovery_});
  const IntReg number = out_.int_reg();
  const IntReg scratch = out_.int_reg();
  out_.emit(Op::Hole, number, formula.holes[0], slow, traced ? mode::kTraced : 0);
  out_.emit(Op::ShiftRightK, scratch, number, kNumberBits);
  out_.emit(Op::JumpIfNonZero, scratch, {}, slow);
  const auto load = [&](const Expression& term, IntReg into) {
    if (term.kind == ExpressionKind::Number) expression(term, formula, into);
    else out_.emit(Op::Hole, into, out_.variable(term.name), slow);
  };
  const bool folds = sum.kind == ExpressionKind::Fold;
  load(folds ? *sum.operands.first : sum, result);
  for (const Expression* term = folds ? sum.operands.first->next : nullptr; term != nullptr; term = term->next) {
    load(*term, scratch);
    out_.emit(term->joiner == Operator::Add ? Op::Add : Op::Subtract, result, result, scratch);
  }
  const size_t hole = formula.text.find(kHole);
  out_.emit(Op::StoreJoined, result, out_.constant(formula.text.substr(0, hole)), number,
            static_cast<uint8_t>(formula.text.size() - hole - 1));
  out_.place(done);
}

}  // namespace fuelsh
