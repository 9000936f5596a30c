// Arithmetic and subscripts. bash substitutes text before it parses: with x=1, $((1$x)) is 11. So expansions are
// made first, and the compiled form runs only when each is a whole token and a plain decimal.
#include <algorithm>

#include "compiler/lowering.h"
#include "runtime/base/caught.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

namespace {

constexpr size_t kMostHoles = 200;  // each takes a register

Op op_for(Operator op, Op first) { return static_cast<Op>(static_cast<int>(first) + static_cast<int>(op)); }

bool can_fail(Operator op) { return op == Operator::Divide || op == Operator::Remainder || op == Operator::Power; }

uint8_t key_mode(const Expression& element) {
  return contains(element.subscript, kHole) && !contains(element.subscript, '[') ? mode::kKeyIsData : 0;
}

int64_t open_brackets(std::string_view text, int64_t depth) {
  for (const char c : text) depth += static_cast<int>(c == '[') - static_cast<int>(c == ']' && depth > 0);
  return depth;
}

String error_message(std::string_view text, const ParsedArithmetic& parsed) {
  text = text.substr(0, parsed.error_end);
  const size_t start = std::min(text.find_first_not_of(" \t\n"), text.size());
  const auto abridged = [](std::string_view part) {
    constexpr size_t kMostShown = 1000;
    return String(part.substr(0, kMostShown)).append(part.size() > kMostShown ? "..." : "");
  };
  return formatted("{}: {} (error token is \"{}\")", abridged(text.substr(start)), parsed.error,
                   abridged(text.substr(parsed.error_offset)));
}

}  // namespace

Source Lowering::text_of(Part part) {
  part.next = nullptr;
  Word alone;
  alone.parts.push(&part);
  return text(&alone);
}

Lowering::Formula Lowering::formula_of(const Word& word) {
  if (word.parts.empty()) return {};
  if (word.parts.size == 1 && word.parts.first->kind == PartKind::Literal) return {.text = word.parts.first->text};
  if (word.parts.size > kMostHoles) {
    const Source whole[] = {text_with_keys(word, true)};
    return {.text = {&kHole, 1}, .holes = arena_.copy<Source>(whole)};
  }
  const bool effects = has_effects(&word);
  String pattern;
  Vector<Source> holes;
  bool in_subscript = false;
  for (const Part& part : word.parts) {
    if (part.kind == PartKind::Literal && !part.quoted_key) {
      pattern += part.text;
      in_subscript |= contains(part.text, '[');
      continue;
    }
    const Source value = text_of(part);
    // A subscript is read in the middle of the expression, which may have changed the variable by then.
    const bool changeable = value.kind() == Source::kVariable && (in_subscript || (effects && part.next != nullptr));
    holes.push_back(changeable ? in_register(value) : value);
    pattern += kHole;
  }
  return {.text = arena_.copy(pattern), .holes = arena_.copy<Source>(holes)};
}

IntReg Lowering::arithmetic(const Word& word) {
  const std::optional<Label> outer = std::exchange(recovery_, std::nullopt);
  const IntReg result = evaluate(formula_of(word), false);
  recovery_ = outer;
  return result;
}

IntReg Lowering::arithmetic_command(const Word& word, int line, Label on_error) {
  const bool fixed = word.parts.empty() || (word.parts.size == 1 && word.parts.first->kind == PartKind::Literal);
  set_site(line, {});
  site_.trace = site_.command = out_.span(word.source);
  if (!fixed) site_.trace = {};
  site_.arithmetic = 1;
  out_.add_site(site_);
  out_.mark_command_start();
  const Formula formula = formula_of(word);
  const uint32_t begin = out_.here();
  recovery_ = on_error;
  const IntReg result = evaluate(formula, !fixed);
  recovery_.reset();
  recoveries_.push_back({begin, out_.here(), on_error, result});
  return result;
}

bool Lowering::holes_are_tokens(const Formula& formula) {
  // Beside a name or number the parser rejects a hole. These are the neighbours that it would not notice.
  const std::string_view text = formula.text;
  for (size_t at = text.find(kHole); at != kNowhere; at = text.find(kHole, at + 1)) {
    const std::string_view left = text.substr(0, at);
    const std::string_view trimmed = left.substr(0, left.find_last_not_of(" \t\n") + 1);
    if (trimmed.ends_with("++") || trimmed.ends_with("--")) return false;
  }
  return true;
}

void Lowering::load_holes(const Expression& node, Formula& formula, Label fallback, uint8_t mode) {
  if (node.kind == ExpressionKind::Hole) {
    const auto index = static_cast<size_t>(node.number);
    const bool after_minus = node.offset > 0 && formula.text[node.offset - 1] == '-';
    formula.numbers[index] = out_.int_reg();
    out_.emit(Op::Hole, formula.numbers[index], formula.holes[index], fallback,
              mode | (after_minus ? mode::kNoSign : 0));
  }
  for (const Expression& operand : node.operands) descend([&] { load_holes(operand, formula, fallback, mode); });
}

// A word that is arithmetic once it is expanded, as in [[ m[$k] -eq 1 ]]. Its keys are escaped as `splice` has them.
Source Lowering::text_with_keys(const Word& word, bool all_quoted) {
  if (word.parts.size < 2 || !contains(word.source, '[')) return text(&word);
  Sink sink{.use = TextUse::Key, .reg = out_.reg()};
  int64_t depth = 0;
  for (Part part : word.parts) {
    const RegScope registers(out_);
    if (part.kind == PartKind::ProcessIn && depth > 0) {  // a[i<(n+1)]
      put(out_.constant(formatted("<({})", part.text)), {PartKind::Literal}, sink);
      continue;
    }
    const bool spelled = part.kind == PartKind::Literal && (all_quoted ? !part.quoted_key : !part.quoted);
    if (spelled) depth = open_brackets(part.text, depth);
    put(text_of(part), {PartKind::Literal, !spelled && depth > 0}, sink);
  }
  return sink.reg;
}

// The evaluator expands subscripts, so what went into one is escaped: in m[$k], $k may be `$(cmd)` or `]`.
Reg Lowering::splice(const Formula& formula, Reg into, bool arithmetic) {
  Sink sink{.use = TextUse::Key, .reg = into};
  std::string_view rest = formula.text;
  int64_t depth = 0;
  for (size_t index = 0;; ++index) {
    const std::string_view literal = rest.substr(0, rest.find(kHole));
    if (!literal.empty()) put(out_.constant(literal), {PartKind::Literal}, sink);
    if (index == formula.holes.size()) break;
    depth = open_brackets(literal, depth);
    put(formula.holes[index], {PartKind::Literal, arithmetic && depth > 0}, sink);
    rest.remove_prefix(literal.size() + 1);
  }
  start(sink);
  return into;
}

void Lowering::emit_fallback(const Fallback& fallback) {
  out_.tested = fallback.tested;
  out_.place(fallback.entry);
  out_.add_site(fallback.site);
  const uint32_t begin = out_.here();
  splice(fallback.formula, fallback.text, !fallback.associative);
  if (fallback.result)
    out_.emit(Op::Evaluate, *fallback.result, Source(fallback.text), {}, fallback.traced ? mode::kTraced : 0);
  if (fallback.recovery) recoveries_.push_back({begin, out_.here(), *fallback.recovery});
  out_.jump(Op::Jump, fallback.resume);
}

IntReg Lowering::evaluate(Formula formula, bool traced) {
  const IntReg result = out_.int_reg();
  const RegScope registers(out_);
  const uint8_t trace_mode = traced ? mode::kTraced : 0;
  const ParsedArithmetic parsed = parse_arithmetic_text(formula.text, state_.max_nesting, arena_, state_.dash);
  if (formula.holes.empty() && !traced) {
    if (parsed.root != nullptr) expression(*parsed.root, formula, result);
    else if (state_.dash) fail(dash_arithmetic_error(parsed.error, formula.text), mode::kArithmetic);
    else fail(error_message(formula.text, parsed), mode::kArithmetic);
    return result;
  }
  if (parsed.root == nullptr && program_.optimised && numbered_name(formula, result, traced)) return result;
  const Reg spliced = out_.reg();
  if (parsed.root == nullptr || formula.holes.empty() || !holes_are_tokens(formula)) {
    const bool may_be_name = std::ranges::all_of(formula.text, [](char c) { return c == kHole || is_name_char(c); });
    out_.emit(Op::Evaluate, result, Source(splice(formula, spliced)), {},
              trace_mode | (may_be_name ? 0 : mode::kNoName));
    return result;
  }
  const Fallback fallback{out_.label(), out_.label(), formula, spliced, result, traced, out_.tested, site_, recovery_};
  fallbacks_.push_back(fallback);
  Vector<IntReg> numbers(formula.holes.size());
  formula.numbers = numbers;
  load_holes(*parsed.root, formula, fallback.entry, trace_mode);
  expression(*parsed.root, formula, result);
  out_.place(fallback.resume);
  return result;
}

Source Lowering::subscript(const Word& word, std::string_view array) {
  for (const Part& part : word.parts) {
    if (word.parts.size == 1 ? part.kind != PartKind::Literal || part.quoted
                             : part.kind == PartKind::Literal && part.quoted) {
      return text(&word);
    }
  }
  return subscript(formula_of(word), array);
}

// A key is text, which an indexed array evaluates. When that can be compiled, the key is the number instead.
Source Lowering::subscript(Formula formula, std::string_view array) {
  if (int64_t number = 0; parse_canonical_integer(formula.text, number)) return out_.constant(formula.text);
  if (formula.holes.size() == 1 && formula.text.size() == 1) return formula.holes[0];
  const Reg key = out_.reg();
  const RegScope registers(out_);
  const ParsedArithmetic parsed = parse_arithmetic_text(formula.text, state_.max_nesting, arena_);
  const bool compiles = parsed.root != nullptr && holes_are_tokens(formula);
  const bool nests = !formula.holes.empty() && contains(formula.text, '[');  // a[m[$k]] is spliced in two ways
  if (!compiles && !nests) return splice(formula, key);
  Fallback fallback{out_.label(), out_.label(), formula, key, std::nullopt, false, out_.tested, site_, recovery_, true};
  fallbacks_.push_back(fallback);
  out_.emit(Op::JumpIfAssoc, {}, out_.name(array), fallback.entry);
  if (nests) {
    fallback.entry = out_.label();
    fallback.associative = false;
    fallbacks_.push_back(fallback);
  }
  if (compiles) {
    Vector<IntReg> numbers(formula.holes.size());
    formula.numbers = numbers;
    load_holes(*parsed.root, formula, fallback.entry, 0);
    out_.emit(Op::BoxInt, key, operand(*parsed.root, formula, out_.int_reg()));
  } else {
    out_.jump(Op::Jump, fallback.entry);
  }
  out_.place(fallback.resume);
  return key;
}

Source Lowering::element_key(const Expression& node, const Formula& formula) {
  charge_bytes(node.subscript.size(), price::kHeavy);
  if (node.subscript.empty()) fail(formatted("{}[]: bad array subscript", node.name), mode::kWarning);
  const auto holes = static_cast<size_t>(std::ranges::count(node.subscript, kHole));
  if (holes > 0 || !contains_any(node.subscript, "$`'\"\\")) {
    return subscript({.text = node.subscript, .holes = formula.holes.subspan(static_cast<size_t>(node.number), holes)},
                     node.name);
  }
  // Even text that was expanded already has its subscripts expanded: let 'a[$i]++'.
  const Word* word = nullptr;
  // If it does not parse, the text itself is the key.
  caught<SyntaxError>(
      [&] { word = Parser(node.subscript, site_.line, state_, arena_).parse_word(WordMode::Subscript); });
  return word != nullptr ? subscript(*word, node.name) : out_.constant(node.subscript);
}

// The register that holds the node's value: `scratch`, unless it is in one already.
IntReg Lowering::operand(const Expression& node, const Formula& formula, IntReg scratch) {
  if (node.kind == ExpressionKind::Hole) return formula.numbers[static_cast<size_t>(node.number)];
  descend([&] { expression(node, formula, scratch); });
  return scratch;
}

void Lowering::expression(const Expression& node, const Formula& formula, IntReg result) {
  const RegScope registers(out_);
  const Expression* first = node.operands.first;
  switch (node.kind) {
    case ExpressionKind::Number:
      return out_.emit(Op::IntConstant, result, static_cast<int32_t>(node.number),
                       static_cast<int32_t>(node.number >> 32));
    case ExpressionKind::Hole: return out_.emit(Op::AddK, result, operand(node, formula, result), 0);
    case ExpressionKind::Variable: {
      if (!node.has_subscript) return out_.emit(Op::IntLoad, result, out_.name(node.name));
      const Source key = element_key(node, formula);
      return out_.emit(Op::IntLoadElement, result, out_.name(node.name), key, key_mode(node));
    }
    case ExpressionKind::Negate: return out_.emit(Op::Negate, result, operand(*first, formula, result));
    case ExpressionKind::Complement: return out_.emit(Op::Complement, result, operand(*first, formula, result));
    case ExpressionKind::Not: return out_.emit(Op::EqualK, result, operand(*first, formula, result), 0);
    case ExpressionKind::Fold: return fold(node, formula, result);
    case ExpressionKind::Conditional: {
      const Label otherwise = out_.label();
      const Label done = out_.label();
      out_.emit(Op::JumpIfZero, operand(*first, formula, result), {}, otherwise);
      descend([&] { expression(*first->next, formula, result); });
      out_.jump(Op::Jump, done);
      out_.place(otherwise);
      descend([&] { expression(*node.operands.last, formula, result); });
      return out_.place(done);
    }
    default: return update(node, formula, result);
  }
}

void Lowering::fold(const Expression& node, const Formula& formula, IntReg result) {
  IntReg so_far = operand(*node.operands.first, formula, result);
  for (const Expression* right = node.operands.first->next; right != nullptr; right = right->next) {
    if (right->joiner == Operator::Comma) {
      so_far = operand(*right, formula, result);
      continue;
    }
    if (right->joiner == Operator::And || right->joiner == Operator::Or) {
      const Label done = out_.label();
      out_.emit(Op::NotEqualK, result, so_far, 0);
      out_.emit(right->joiner == Operator::And ? Op::JumpIfZero : Op::JumpIfNonZero, result, {}, done);
      out_.emit(Op::NotEqualK, result, operand(*right, formula, result), 0);
      out_.place(done);
    } else {
      binary(right->joiner, result, so_far, *right, formula);
    }
    so_far = result;
  }
  if (so_far.index != result.index) out_.emit(Op::AddK, result, so_far, 0);
}

void Lowering::binary(Operator op, IntReg result, IntReg left, const Expression& right, const Formula& formula) {
  if (program_.optimised && right.kind == ExpressionKind::Number &&
      right.number == static_cast<int32_t>(right.number) && (right.number > 0 || !can_fail(op))) {
    return out_.emit(op_for(op, Op::AddK), result, left, static_cast<int32_t>(right.number));
  }
  const RegScope registers(out_);
  const IntReg value = operand(right, formula, out_.int_reg());
  if (can_fail(op)) {
    if (formula.span.size == 0) formula.span = out_.span(formula.text);
    const auto first_hole = static_cast<uint32_t>(formula.numbers.empty() ? 0 : formula.numbers[0].index);
    program_.divisions.push_back(
        {out_.here(), formula.span, state_.dash ? first_hole : static_cast<uint32_t>(right.offset)});
  }
  out_.emit(op_for(op, Op::Add), result, left, value);
}

// Assignments, ++ and --.
void Lowering::update(const Expression& node, const Formula& formula, IntReg result) {
  const Expression& target = *node.operands.first;
  const bool assigns = node.kind == ExpressionKind::Assign;
  const bool post = node.kind == ExpressionKind::PostIncrement;
  const NameIndex name = out_.name(target.name);
  if (program_.optimised && !assigns && !target.has_subscript) {
    return out_.emit(post ? Op::PostIncrement : Op::PreIncrement, result, name, static_cast<int32_t>(node.number));
  }
  if (const Expression* step = target.next; program_.optimised && assigns && !target.has_subscript &&
                                            (node.op == Operator::Add || node.op == Operator::Subtract) &&
                                            step->kind == ExpressionKind::Number && step->number >= 0 &&
                                            step->number <= INT32_MAX) {
    const auto amount = static_cast<int32_t>(step->number);
    return out_.emit(Op::PreIncrement, result, name, node.op == Operator::Add ? amount : -amount);
  }
  // A plain assignment evaluates its value before the subscript.
  const bool plain = assigns && node.op == Operator::None;
  if (plain) descend([&] { expression(*target.next, formula, result); });
  const Reg key = target.has_subscript ? in_register(element_key(target, formula)) : Reg{};
  IntReg stored = result;
  if (!plain) {
    if (target.has_subscript) out_.emit(Op::IntLoadElement, result, name, Source(key), key_mode(target));
    else out_.emit(Op::IntLoad, result, name);
    if (post) stored = out_.int_reg();
    if (assigns) binary(node.op, result, result, *target.next, formula);
    else out_.emit(Op::AddK, stored, result, static_cast<int32_t>(node.number));
  }
  if (!target.has_subscript) return out_.emit(Op::IntStore, stored, name, {}, mode::kInExpression);
  const Reg boxed = out_.reg();
  out_.emit(Op::BoxInt, boxed, stored);
  out_.emit(Op::StoreElement, key, name, Source(boxed), mode::kInExpression | key_mode(target));
}

}  // namespace fuelsh
