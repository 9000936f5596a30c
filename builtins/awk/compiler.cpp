// Rules, functions and statements.
#include "builtins/awk/compiler.h"

#include <algorithm>

#include "runtime/base/format.h"
#include "runtime/base/recursion.h"

namespace fuelsh::awk {

void compile(const Syntax& syntax, Program& program) { Compiler(syntax, program).compile_program(); }

void Compiler::emit(Op op, uint32_t a, uint32_t b, uint32_t c, uint32_t n) {
  program_.code.push_back({op, static_cast<uint8_t>(n), a, b, c});
  program_.lines.push_back(line_);
}

void Compiler::branch(Op op, Label& label, bool when, uint32_t a, uint32_t b) {
  const bool placed = label.position != Program::kAbsent;
  emit(op, a, b, placed ? label.position : std::exchange(label.last_jump, here()), when ? 1 : 0);
}

void Compiler::place_label(Label& label) {
  label.position = here();
  for (uint32_t jump = label.last_jump; jump != Program::kAbsent;) jump = std::exchange(program_.code[jump].c, here());
}

Slot Compiler::temporary() {
  if (free_ / kCellSize == program_.cells.size()) program_.add_cell(Cell());
  return std::exchange(free_, free_ + kCellSize);
}

uint32_t Compiler::add_list(const Vector<Slot>& slots) {
  const auto start = static_cast<uint32_t>(program_.lists.size());
  program_.lists.push_back(static_cast<Slot>(slots.size()));
  for (const Slot slot : slots) program_.lists.push_back(slot);
  return start;
}

uint32_t Compiler::add_site(Slot operand) {
  program_.sites.push_back({operand});
  return static_cast<uint32_t>(program_.sites.size() - 1);
}

void Compiler::begin_frame() { frame_ = free_ = static_cast<Slot>(program_.cells.size()) * kCellSize; }

void Compiler::compile_program() {
  program_.code.reserve(32);
  program_.lines.reserve(32);
  for (size_t section = 0; section < kSectionCount; ++section) compile_section(static_cast<Section>(section));
  for (const FunctionSyntax& function : syntax_.functions) compile_function(function);
}

void Compiler::compile_section(Section section) {
  const auto reads_input = [](const NodeList& rules) { return rules.size > 0; };
  const auto index = static_cast<size_t>(section);
  const NodeList& rules = syntax_.sections[index];
  const bool main = section == Section::Main;
  if (main ? std::none_of(&rules, std::end(syntax_.sections), reads_input) : rules.size == 0) return;
  section_ = section;
  begin_frame();
  program_.entries[index] = here();
  Label top;
  Label read;
  if (main) branch(Op::Jump, read);
  place_label(top);
  for (const Node* rule = rules.first; rule != nullptr; rule = rule->next) statement(rule);
  if (main) {
    place_label(read);
    program_.read_record = here();
    branch(Op::IfRecord, top);
  }
  emit(Op::Stop);
}

void Compiler::compile_function(const FunctionSyntax& syntax) {
  function_ = &syntax;
  begin_frame();
  const uint32_t entry = syntax.body != nullptr ? here() : Program::kAbsent;
  for (uint32_t i = 0; i < syntax.parameter_count; ++i) temporary();
  statement(syntax.body);
  emit(Op::Return, slot_of(Special::Nothing));
  const auto size = static_cast<uint32_t>(program_.cells.size() - frame_ / kCellSize);
  program_.functions.push_back({entry, frame_, syntax.parameter_count, size});
}

void Compiler::statement(const Node* node) {
  if (node == nullptr) return;
  const Slot mark = free_;
  line_ = node->line;
  descend([&] { lower_statement(*node); });
  free_ = mark;
}

void Compiler::lower_statement(const Node& node) {
  switch (node.kind) {
    case Kind::Block:
      for (const Node* inner = node.a; inner != nullptr; inner = inner->next) statement(inner);
      return;
    case Kind::Print: return print(node);
    case Kind::If: return if_statement(node);
    case Kind::Loop: return loop(node);
    case Kind::ForIn: return for_in(node);
    case Kind::Switch: return switch_statement(node);
    case Kind::Range: return range(node);
    case Kind::Next: return next_statement(node);
    case Kind::Delete: {
      if (node.a->is_variable()) return emit(Op::Clear, 0, variable(*node.a));
      const Place element = place(node.a);
      return emit(Op::Delete, 0, element.base, element.key);
    }
    case Kind::Break:
      if (break_ == nullptr) fail("`break' is not allowed outside a loop or switch");
      return branch(Op::Jump, *break_);
    case Kind::Continue:
      if (continue_ == nullptr) fail("`continue' is not allowed outside a loop");
      return branch(Op::Jump, *continue_);
    case Kind::Exit: return node.a != nullptr ? emit(Op::Exit, value(node.a), 0, 0, 1) : emit(Op::Exit);
    case Kind::Return: return return_statement(node.a);
    default: value(&node, kUnused);
  }
}

void Compiler::if_statement(const Node& node) {
  Label otherwise;
  Label end;
  test(node.a, false, otherwise);
  statement(node.b);
  if (node.c != nullptr) branch(Op::Jump, end);
  place_label(otherwise);
  statement(node.c);
  place_label(end);
}

void Compiler::loop_body(const Node* body, Label& end) {
  Label again;
  Label* const outer_break = std::exchange(break_, &end);
  Label* const outer_continue = std::exchange(continue_, &again);
  statement(body);
  break_ = outer_break;
  continue_ = outer_continue;
  place_label(again);
}

void Compiler::loop(const Node& node) {
  Label top;
  Label condition;
  Label end;
  if (node.operation != Token::Do) branch(Op::Jump, condition);
  place_label(top);
  loop_body(node.b, end);
  statement(node.c);
  place_label(condition);
  test(node.a, true, top);
  place_label(end);
}

// Whether a loop with this body never goes round again, as in `for (k in a) { first = k; break }`.
static bool leaves_at_once(const Node* body) {
  for (const Node* node = body != nullptr && body->kind == Kind::Block ? body->a : body; node != nullptr;
       node = node->next) {
    owe(price::kStep);
    if (node->kind == Kind::Break || (node->kind >= Kind::Next && node->kind <= Kind::Return)) return true;
    const bool simple = node->kind < Kind::Block || node->kind == Kind::Print || node->kind == Kind::Delete;
    if (!simple || node == body) break;
  }
  return false;
}

void Compiler::for_in(const Node& node) {
  const Slot keys = temporary();
  temporary();
  const Slot key = is_plain_variable(*node.a) ? variable(*node.a) : temporary();
  emit(Op::ListKeys, keys, array(node.c), 0, leaves_at_once(node.b) ? 1 : 0);
  Label top;
  Label condition;
  Label end;
  branch(Op::Jump, condition);
  place_label(top);
  store(place(node.a), key);
  loop_body(node.b, end);
  place_label(condition);
  branch(Op::NextKey, top, true, key, keys);
  place_label(end);
  emit(Op::Move, keys, slot_of(Special::Nothing));
}

void Compiler::switch_statement(const Node& node) {
  const Slot subject = value(node.a);
  Vector<Label> labels;
  size_t fallback = kNowhere;
  for (const Node* arm = node.b; arm != nullptr; arm = arm->next) {
    Label& label = labels.emplace_back();
    if (arm->a == nullptr) fallback = labels.size() - 1;
    else if (cell_at(program_.cells.data(), arm->a->id).is_regex())
      branch(Op::IfMatch, label, true, subject, add_site(arm->a->id));
    else branch(Op::IfEqual, label, true, subject, arm->a->id);
  }
  Label end;
  branch(Op::Jump, fallback != kNowhere ? labels[fallback] : end);
  Label* const outer = std::exchange(break_, &end);
  size_t index = 0;
  for (const Node* arm = node.b; arm != nullptr; arm = arm->next) {
    place_label(labels[index++]);
    statement(arm->b);
  }
  break_ = outer;
  place_label(end);
}

void Compiler::range(const Node& node) {
  Label inside;
  Label action;
  Label end;
  branch(Op::IfTrue, inside, true, node.id);
  test(node.a, false, end);
  emit(Op::Move, node.id, slot_of(Special::One));
  place_label(inside);
  test(node.c, false, action);
  emit(Op::Move, node.id, slot_of(Special::Zero));
  place_label(action);
  statement(node.b);
  place_label(end);
}

void Compiler::print(const Node& node) {
  if (node.a == nullptr) return program_.dialect == Dialect::Gawk ? emit(Failure::NoFormat) : void();
  bool effects = false;
  for (const Node* item = node.a; item != nullptr; item = item->next) effects |= item->has_effects;
  const Slot target = node.b != nullptr ? kept(value(node.b), node.b, effects) : 0;
  emit(node.operation == Token::Printf ? Op::Printf : Op::Print, 0, add_list(values(node.a)), target, node.id);
}

void Compiler::return_statement(const Node* result) {
  if (result == nullptr) return emit(Op::Return, slot_of(Special::Nothing));
  const Slot own = temporary();
  const Slot slot = value(result, own);
  emit(Op::Return, slot, 0, 0, slot == own ? 1 : 0);
}

void Compiler::next_statement(const Node& node) {
  const bool file = node.operation == Token::NextFile;
  const bool allowed = function_ != nullptr || section_ == Section::Main || (file && section_ == Section::BeginFile);
  if (!allowed) fail(formatted("`{}' used in a BEGIN or END action", file ? "nextfile" : "next"));
  emit(Op::Next, 0, 0, 0, file ? 1 : 0);
}

}  // namespace fuelsh::awk
