// Rules, functions and statements.
#include "builtins/awk/parser.h"

#include "runtime/base/format.h"
#include "runtime/base/recursion.h"

namespace fuelsh::awk {

void parse(std::string_view source, Program& program, Syntax& syntax) {
  charge(2 * price::kProgram + current_meter->fuel_for(source.size(), price::kCompile));
  program.cells.reserve(64);
#define VARIABLE(id, name, value) program.cells.emplace_back(value);
#include "builtins/awk/variables.def"
  Parser(source, program, syntax).parse_program();
}

std::optional<Slot> find_variable(const Program& program, std::string_view name) {
  static constexpr std::string_view kNames[] = {
#define VARIABLE(id, name, value) name,
#include "builtins/awk/variables.def"
  };
  for (size_t i = 0; is_upper(name[0]) && i < std::size(kNames); ++i) {
    if (kNames[i] == name) return slot_of(static_cast<Special>(i));
  }
  const Slot* slot = program.globals.find(name);
  return slot != nullptr ? std::optional(*slot) : std::nullopt;
}

void Parser::unexpected() const {
  lexer_.fail(at(Token::Newline) || at(Token::End) ? "unexpected newline or end of string" : "syntax error");
}

void Parser::skip_newlines() {
  while (take(Token::Newline)) {
  }
}

Node* Parser::node(Kind kind, Node* a, Node* b, Node* c) {
  charge(3 * price::kAllocation);
  bool has_effects = kind >= Kind::Assign && kind != Kind::Builtin;
  for (const Node* child : {a, b, c}) has_effects |= child != nullptr && child->has_effects;
  return syntax_.arena.make<Node>(kind, Token::End, has_effects, lexer_.line, 0U, a, b, c);
}

Node* Parser::operation(Kind kind, Token token, Node* a, Node* b) {
  Node* made = node(kind, a, b);
  made->operation = token;
  return made;
}

Node* Parser::leaf(Kind kind, uint32_t id) {
  Node* made = node(kind);
  made->id = id;
  return made;
}

void Parser::parse_program() {
  while (!at(Token::End)) {
    if (!take(Token::Newline) && !take(Token::Semicolon)) parse_item();
  }
  for (const FunctionSyntax& function : syntax_.functions) {
    if (function.body != nullptr && program_.globals.find(function.name) != nullptr) {
      lexer_.fail(
          formatted("function `{}' called with space between name and `(', or used as a variable", function.name));
    }
  }
  syntax_.global_is_array.resize(program_.cells.size());
  spread_array_parameters();
}

void Parser::parse_item() {
  if (take(Token::Function)) return parse_function();
  const Section section = take(Token::Begin)       ? Section::Begin
                          : take(Token::EndRule)   ? Section::End
                          : take(Token::BeginFile) ? Section::BeginFile
                          : take(Token::EndFile)   ? Section::EndFile
                                                   : Section::Main;
  syntax_.sections[static_cast<size_t>(section)].add(section == Section::Main ? parse_rule() : parse_block());
}

Node* Parser::parse_rule() {
  if (at(Token::OpenBrace)) return parse_block();
  const NodeList patterns = parse_list();
  if (patterns.size > 2 || (!at(Token::OpenBrace) && !at_statement_end())) unexpected();
  Node* action = at(Token::OpenBrace) ? parse_block() : node(Kind::Print, whole_record());
  if (patterns.size == 1) return node(Kind::If, patterns.first, action);
  Node* range = node(Kind::Range, patterns.first, action, patterns.last);
  range->id = program_.add_cell(Cell());
  return range;
}

uint32_t Parser::function_number(std::string_view name) {
  if (const uint32_t* known = program_.function_numbers.find(name)) return *known;
  syntax_.functions.push_back({.name = name});
  return program_.function_numbers[name] = static_cast<uint32_t>(syntax_.functions.size() - 1);
}

void Parser::parse_function() {
  if (!at(Token::Name) && !at(Token::CallName)) unexpected();
  function_ = function_number(lexer_.spelling);
  if (syntax_.functions[function_].body != nullptr) {
    lexer_.fail(formatted("function name `{}' previously defined", lexer_.spelling));
  }
  lexer_.advance();
  expect(Token::OpenParen);
  uint32_t count = 0;
  for (; !take(Token::CloseParen); ++count) {
    if (count > 0) expect(Token::Comma);
    skip_newlines();
    if (locals_.find(lexer_.spelling) != nullptr) lexer_.fail(formatted("duplicate parameter `{}'", lexer_.spelling));
    if (at(Token::Name) && find_variable(program_, lexer_.spelling).value_or(UINT32_MAX) < slot_of(Special::Zero)) {
      lexer_.fail(formatted("cannot use special variable `{}' as a function parameter", lexer_.spelling));
    }
    locals_[lexer_.spelling] = count;
    syntax_.functions[function_].parameter(count);
    expect(Token::Name);
  }
  skip_newlines();
  Node* body = parse_block();
  syntax_.functions[function_].body = body;
  syntax_.functions[function_].parameter_count = count;
  function_ = kNoFunction;
  locals_.clear();
}

// A parameter that is passed on to an array parameter may be an array too.
void Parser::spread_array_parameters() {
  Vector<const FunctionSyntax::Parameter*> pending;
  for (const FunctionSyntax& function : syntax_.functions) {
    for (const auto& parameter : function.parameters) {
      if (parameter.is_array) pending.push_back(&parameter);
    }
  }
  for (size_t i = 0; i < pending.size(); ++i) {
    for (const auto& caller : pending[i]->passed_from) {
      auto& parameter = syntax_.functions[caller.function].parameters[caller.parameter];
      if (!std::exchange(parameter.is_array, true)) pending.push_back(&parameter);
    }
  }
}

Node* Parser::parse_block() {
  expect(Token::OpenBrace);
  Node* block = parse_statements();
  expect(Token::CloseBrace);
  return block;
}

Node* Parser::parse_statements() {
  NodeList statements;
  for (skip_newlines(); !at(Token::CloseBrace) && !at(Token::Case) && !at(Token::Default); skip_newlines()) {
    statements.add(parse_body());
  }
  return node(Kind::Block, statements.first);
}

Node* Parser::parse_body() {
  skip_newlines();
  return descend([&] { return parse_statement(); });
}

bool Parser::at_statement_end() const {
  return at(Token::Semicolon) || at(Token::Newline) || at(Token::CloseBrace) || at(Token::End);
}

Node* Parser::parse_statement() {
  if (at(Token::OpenBrace)) return parse_block();
  if (take(Token::Semicolon)) return node(Kind::Block);
  if (take(Token::If)) return parse_if();
  if (take(Token::Do)) return parse_do();
  if (take(Token::For)) return parse_for();
  if (take(Token::Switch)) return parse_switch();
  if (take(Token::While)) {
    Node* condition = parse_condition();
    return node(Kind::Loop, condition, parse_body());
  }
  Node* statement = parse_simple_statement();
  if (!at_statement_end()) unexpected();
  take(Token::Semicolon);
  return statement;
}

Node* Parser::parse_condition() {
  expect(Token::OpenParen);
  Node* condition = parse_expression();
  expect(Token::CloseParen);
  return condition;
}

Node* Parser::parse_if() {
  Node* condition = parse_condition();
  Node* then = parse_body();
  skip_newlines();
  return node(Kind::If, condition, then, take(Token::Else) ? parse_body() : nullptr);
}

Node* Parser::parse_do() {
  Node* body = parse_body();
  skip_newlines();
  expect(Token::While);
  Node* loop = operation(Kind::Loop, Token::Do, parse_condition(), body);
  take(Token::Semicolon);
  return loop;
}

Node* Parser::parse_for() {
  expect(Token::OpenParen);
  Node* start = at(Token::Semicolon) ? node(Kind::Block) : parse_simple_statement();
  if (start->kind == Kind::In && start->a->is_variable() && take(Token::CloseParen)) {
    return node(Kind::ForIn, start->a, parse_body(), start->b);
  }
  expect(Token::Semicolon);
  skip_newlines();
  Node* condition = at(Token::Semicolon) ? constant(Special::One) : parse_expression();
  expect(Token::Semicolon);
  skip_newlines();
  Node* step = at(Token::CloseParen) ? nullptr : parse_simple_statement();
  expect(Token::CloseParen);
  start->next = node(Kind::Loop, condition, parse_body(), step);
  return node(Kind::Block, start);
}

Node* Parser::parse_switch() {
  Node* subject = parse_condition();
  skip_newlines();
  expect(Token::OpenBrace);
  skip_newlines();
  NodeList cases;
  while (!take(Token::CloseBrace)) {
    Node* label = nullptr;
    if (!take(Token::Default)) {
      expect(Token::Case);
      label = parse_unary();
      if (label->kind != Kind::Constant && label->kind != Kind::Regex) unexpected();
    }
    expect(Token::Colon);
    cases.add(node(Kind::Case, label, parse_statements()));
  }
  return node(Kind::Switch, subject, cases.first);
}

Node* Parser::parse_simple_statement() {
  const Token token = lexer_.token;
  if (at(Token::Print) || at(Token::Printf)) return parse_print();
  if (take(Token::Break)) return node(Kind::Break);
  if (take(Token::Continue)) return node(Kind::Continue);
  if (take(Token::Next) || take(Token::NextFile)) return operation(Kind::Next, token, nullptr, nullptr);
  if (at(Token::Return) && function_ == kNoFunction) lexer_.fail("`return' used outside function context");
  if (take(Token::Exit) || take(Token::Return)) {
    return node(token == Token::Exit ? Kind::Exit : Kind::Return, at_statement_end() ? nullptr : parse_expression());
  }
  if (!take(Token::Delete)) return parse_expression();
  const bool enclosed = take(Token::OpenParen);
  Node* target = parse_array();
  if (enclosed) expect(Token::CloseParen);
  return node(Kind::Delete, target);
}

Node* Parser::parse_print() {
  const Token token = lexer_.token;
  lexer_.advance();
  const auto redirection = [this] {
    switch (lexer_.token) {
      case Token::Greater: return Redirection::Write;
      case Token::Append: return Redirection::Append;
      case Token::Pipe: return Redirection::ToCommand;
      case Token::TwoWayPipe: return Redirection::Coprocess;
      default: return Redirection::None;
    }
  };
  in_print_ = true;
  const bool bare = at_statement_end() || at(Token::CloseParen) || redirection() != Redirection::None;
  if (bare && token == Token::Printf) lexer_.fail("printf: no arguments");
  Node* list = bare ? whole_record() : parse_list().first;
  if (list->kind == Kind::Group && list->next == nullptr) list = list->a;
  Node* print = operation(Kind::Print, token, list, nullptr);
  print->id = static_cast<uint32_t>(redirection());
  if (redirection() != Redirection::None) {
    lexer_.advance();
    print->b = parse_expression(Level::Concat);
  }
  in_print_ = false;
  return print;
}

}  // namespace fuelsh::awk
