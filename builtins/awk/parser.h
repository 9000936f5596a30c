// Recursive descent over awk's grammar.
#pragma once

#include "builtins/awk/syntax.h"
#include "runtime/base/recursion.h"

namespace fuelsh::awk {

class Parser {
 public:
  Parser(Sources& sources, Program& program, Syntax& syntax) : sources_(sources), program_(program), syntax_(syntax) {}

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
    advance();
    return true;
  }
  void advance();
  void expect(Token token) {
    if (!take(token)) unexpected();
  }
  [[noreturn]] void unexpected() const;
  // An error that lies in no one token.
  [[noreturn]] void reject(std::string_view message) const;
  void require_gawk(std::string_view feature) const;
  // One level of nesting. An error takes long to leave it, since it is many calls deep.
  template <class F>
  Node* nested(const F& body) {
    UnwindingFee first, second, third;  // with an array of them, GCC 12 skips the destructors of what follows
    Node* result = descend(body);
    for (UnwindingFee* fee : {&first, &second, &third}) fee->waive();
    return result;
  }
  void skip_newlines();
  Node* node(Kind kind, Node* a = nullptr, Node* b = nullptr, Node* c = nullptr);
  Node* operation(Kind kind, Token token, Node* a, Node* b);
  Node* leaf(Kind kind, uint32_t id);
  Node* constant(Special value) { return leaf(Kind::Constant, slot_of(value)); }
  Node* whole_record() { return node(Kind::Field, constant(Special::Zero)); }

  // parser.cpp
  void parse_source(const Source& source);
  void parse_item();
  Node* parse_rule();
  void parse_function();
  void parse_parameter(uint32_t index);
  uint32_t function_number(std::string_view name);
  uint32_t begin_function(std::string_view name);
  void check_function_names() const;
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

  // parse_directive.cpp
  bool parse_directive();
  void include(std::string_view name);
  void load(std::string_view library);
  void enter_namespace(std::string_view name);
  // The name of a global or a function, with its namespace unless that is awk.
  std::string_view qualified(std::string_view name);

  // parse_expression.cpp
  Node* parse_expression(Level lowest = Level::Conditional);
  Level level_of_operator() const;
  Node* parse_operator(Node* left, Level level);
  Node* parse_unary();
  Node* parse_postfix();
  Node* parse_step(Node* target);
  Node* parse_parentheses();
  Node* parse_primary();
  Node* parse_field();
  Node* parse_name();
  Node* parse_variable();
  Node* parse_array();
  Node* parse_target();
  Node* parse_getline(Redirection redirection, Node* source);
  Node* parse_builtin();
  void check_arguments(Builtin builtin, const NodeList& arguments) const;
  Node* parse_call();
  Node* parse_at_sign();
  NodeList parse_list();
  NodeList parse_enclosed(Token closer);
  Node* list_node(Kind kind, const NodeList& list);
  Node* subscript(Node* list);
  Holder holder_of(const Node& node) const;
  void use_as_array(const Node* array);

  Lexer lexer_;
  Sources& sources_;
  Program& program_;
  Syntax& syntax_;
  std::string_view namespace_;  // empty for awk
  Vector<std::string_view> loaded_;
  Vector<std::string_view> parameter_names_;  // only for --posix, where no function may share one
  StringMap<uint32_t> locals_;
  uint32_t function_ = kNoFunction;
  bool in_print_ = false;  // > and | redirect
};

}  // namespace fuelsh::awk
