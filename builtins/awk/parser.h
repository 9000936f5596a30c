// Recursive descent over awk's grammar.
#pragma once

#include "builtins/awk/syntax.h"

namespace fuelsh::awk {

class Parser {
 public:
  Parser(std::string_view source, Program& program, Syntax& syntax)
      : lexer_(source), program_(program), syntax_(syntax) {}

  void parse_program();

 private:
  static constexpr uint32_t kNoFunction = UINT32_MAX;
  enum class Level : uint8_t {
    None,
    Conditional,
    Or,
    And,
    In,
    Match,
    Compare,
    Pipe,
    Concat,
    Sum,
    Product,
    Unary,
    Power
  };

  bool at(Token token) const { return lexer_.token == token; }
  bool take(Token token) {
    if (!at(token)) return false;
    lexer_.advance();
    return true;
  }
  void expect(Token token) {
    if (!take(token)) unexpected();
  }
  [[noreturn]] void unexpected() const;
  void skip_newlines();
  Node* node(Kind kind, Node* a = nullptr, Node* b = nullptr, Node* c = nullptr);
  Node* operation(Kind kind, Token token, Node* a, Node* b);
  Node* leaf(Kind kind, uint32_t id);
  Node* constant(Special value) { return leaf(Kind::Constant, slot_of(value)); }
  Node* whole_record() { return node(Kind::Field, constant(Special::Zero)); }

  // parser.cpp
  void parse_item();
  Node* parse_rule();
  void parse_function();
  uint32_t function_number(std::string_view name);
  void spread_array_parameters();
  Node* parse_block();
  Node* parse_statements();
  Node* parse_statement();
  Node* parse_body();
  Node* parse_condition();
  Node* parse_if();
  Node* parse_do();
  Node* parse_for();
  Node* parse_switch();
  Node* parse_simple_statement();
  Node* parse_print();
  bool at_statement_end() const;

  // parse_expression.cpp
  Node* parse_expression(Level lowest = Level::Conditional);
  Level level_of_operator() const;
  Node* parse_operator(Node* left, Level level);
  Node* parse_unary();
  Node* parse_postfix();
  Node* parse_primary();
  Node* parse_field();
  Node* parse_name();
  Node* parse_variable();
  Node* parse_array();
  Node* parse_target();
  Node* parse_getline(Redirection redirection, Node* source);
  Node* parse_builtin();
  Node* parse_call();
  Node* parse_at_sign();
  NodeList parse_list();
  NodeList parse_enclosed(Token closer);
  Node* list_node(Kind kind, const NodeList& list);
  Node* subscript(Node* list);
  void use_as_array(const Node* array);

  Lexer lexer_;
  Program& program_;
  Syntax& syntax_;
  StringMap<uint32_t> locals_;
  uint32_t function_ = kNoFunction;
  bool in_print_ = false;  // > and | redirect
};

}  // namespace fuelsh::awk
