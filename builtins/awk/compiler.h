// Lowers the tree to register code.
#pragma once

#include "builtins/awk/syntax.h"

namespace fuelsh::awk {

class Compiler {
 public:
  Compiler(const Syntax& syntax, Program& program) : syntax_(syntax), program_(program) {}

  void compile_program();

 private:
  static constexpr Slot kAnywhere = UINT32_MAX;
  static constexpr Slot kUnused = UINT32_MAX - 1;

  // Until it is placed, the jumps to it are chained through their targets.
  struct Label {
    uint32_t position = Program::kAbsent;
    uint32_t last_jump = Program::kAbsent;
  };
  // Something to assign, with its subscript or field number worked out.
  struct Place {
    const Node* node;
    Slot base = 0;
    Slot key = 0;
  };

  uint32_t here() const { return static_cast<uint32_t>(program_.code.size()); }
  void emit(Op op, uint32_t a = 0, uint32_t b = 0, uint32_t c = 0, uint32_t n = 0);
  void emit(Failure failure) { emit(Op::Fail, 0, 0, 0, static_cast<uint32_t>(failure)); }
  void branch(Op op, Label& label, bool when = true, uint32_t a = 0, uint32_t b = 0);
  void place_label(Label& label);
  Slot temporary();
  Slot result_cell(Slot wanted) { return wanted >= kUnused ? temporary() : wanted; }
  uint32_t add_list(const Vector<Slot>& slots);
  uint32_t add_site(Slot operand);
  [[noreturn]] void fail(std::string_view message) const { throw SyntaxError{String(message), line_, kNowhere}; }

  // compiler.cpp
  void begin_frame();
  void compile_section(Section section);
  void compile_function(const FunctionSyntax& syntax);
  void statement(const Node* node);
  void lower_statement(const Node& node);
  void if_statement(const Node& node);
  void loop_body(const Node* body, Label& end);
  void loop(const Node& node);
  void for_in(const Node& node);
  void switch_statement(const Node& node);
  void range(const Node& node);
  void print(const Node& node);
  void return_statement(const Node* result);
  void next_statement(const Node& node);

  // compile_expression.cpp. Each gives the cell of its result, which is `wanted` when that saves a move.
  Slot value(const Node* node, Slot wanted = kAnywhere);
  Slot lower(const Node& node, Slot wanted);
  void value_into(const Node* node, Slot target);
  // Copies the result when what is evaluated next could change it.
  Slot kept(Slot slot, const Node* node, bool effects_follow);
  Slot value_before(const Node* node, const Node* later) { return kept(value(node), node, later->has_effects); }
  Slot number(const Node* node);
  Slot pattern(const Node* node) { return node->kind == Kind::Regex ? node->id : value(node); }
  Slot array(const Node* node, bool only_offered = false);
  Slot value_or_array(const Node* node);
  Slot variable(const Node& node) const { return node.kind == Kind::Local ? frame_ + node.id * kCellSize : node.id; }
  const Usage& usage(const Node& variable) const;
  bool is_plain_variable(const Node& node) const;
  Vector<Slot> values(const Node* list);
  void test(const Node* node, bool when, Label& label);
  void lower_test(const Node& node, bool when, Label& label);
  void comparison(const Node& node, bool when, Label& label);
  Slot choice(const Node* condition, const Node* then, const Node* otherwise, Slot wanted);
  Place place(const Node* node);
  Slot load(const Place& place, Slot wanted = kAnywhere);
  void store(const Place& place, Slot source);
  void store_if_positive(Slot count, const Place& place, Slot source);
  Slot assign(const Node& node, Slot wanted);
  Slot update(const Node& node, Slot wanted);
  Slot builtin(const Node& node, Slot wanted);
  uint32_t arguments(const Node& call);
  Slot getline(const Node& node);

  const Syntax& syntax_;
  Program& program_;
  const FunctionSyntax* function_ = nullptr;
  Section section_ = Section::Main;
  Slot frame_ = 0;
  Slot free_ = 0;
  uint32_t line_ = 0;
  Label* break_ = nullptr;
  Label* continue_ = nullptr;
};

}  // namespace fuelsh::awk
