// Rules, functions and statements.
#include "builtins/awk/parser.h"

#include "runtime/base/format.h"

namespace fuelsh::awk {

void parse(Sources& sources, Program& program, Syntax& syntax) {
  charge(2 * price::kProgram);
  Parser(sources, program, syntax).parse_program();
}

void Parser::advance() {
  lexer_.advance();
  if (!lexer_.gawks_word) return;
  // In a namespace of its own, a program must write awk::gensub.
  if ((at(Token::Builtin) && !namespace_.empty()) || locals_.find(lexer_.spelling) != nullptr) lexer_.unreserve();
}

void Parser::reject(std::string_view message) const { throw SyntaxError{String(message), lexer_.line, kNowhere}; }

void Parser::require_gawk(std::string_view feature) const {
  if (program_.dialect != Dialect::Gawk) lexer_.fail(formatted("{} is a gawk extension", feature));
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
  for (const std::string_view library : sources_.extensions) load(library);
  for (const Source* source : sources_.given) parse_source(*source);
  check_function_names();
  syntax_.follow_arrays(program_);
}

void Parser::parse_source(const Source& source) {
  lexer_ = Lexer(source.text, source.first_line, program_.dialect);
  namespace_ = {};
  advance();
  for (skip_newlines(); !at(Token::End); skip_newlines()) {
    if (at(Token::Semicolon)) reject("each rule must have a pattern or an action part");
    parse_item();
    skip_newlines();
    take(Token::Semicolon);
  }
}

void Parser::check_function_names() const {
  for (const FunctionSyntax& function : syntax_.functions) {
    if (!program_.find_variable(function.name)) continue;
    if (function.body == nullptr) reject(formatted("attempt to use non-function `{}' in function call", function.name));
    reject(formatted("function `{}' called with space between name and `(', or used as a variable", function.name));
  }
  for (const std::string_view name : parameter_names_) {
    if (program_.function_numbers.find(name) != nullptr)
      reject(formatted("cannot use function `{}' as a parameter name", name));
  }
}

void Parser::parse_item() {
  if (take(Token::Function)) return parse_function();
  if (at(Token::At) && parse_directive()) return;
  const std::string_view word = lexer_.spelling;
  const Section section = take(Token::Begin)       ? Section::Begin
                          : take(Token::EndRule)   ? Section::End
                          : take(Token::BeginFile) ? Section::BeginFile
                          : take(Token::EndFile)   ? Section::EndFile
                                                   : Section::Main;
  if (section != Section::Main && at_statement_end()) reject(formatted("{} blocks must have an action part", word));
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

uint32_t Parser::begin_function(std::string_view name) {
  const uint32_t number = function_number(name);
  if (syntax_.functions[number].body != nullptr) reject(formatted("function name `{}' previously defined", name));
  return number;
}

void Parser::parse_function() {
  if (at(Token::Builtin))
    lexer_.fail(formatted("`{}' is a built-in function, it cannot be redefined", lexer_.spelling));
  if (!at(Token::Name) && !at(Token::CallName)) unexpected();
  function_ = begin_function(qualified(lexer_.spelling));
  advance();
  expect(Token::OpenParen);
  uint32_t count = 0;
  for (; !take(Token::CloseParen); ++count) {
    if (count > 0) {
      expect(Token::Comma);
      skip_newlines();
    }
    parse_parameter(count);
  }
  skip_newlines();
  expect(Token::OpenBrace);
  Node* body = parse_statements();
  syntax_.functions[function_].body = body;
  syntax_.functions[function_].parameter_count = count;
  function_ = kNoFunction;
  locals_.clear();
  expect(Token::CloseBrace);
}

void Parser::parse_parameter(uint32_t index) {
  if (lexer_.gawks_word) lexer_.unreserve();
  if (!at(Token::Name)) unexpected();
  const std::string_view name = lexer_.spelling;
  const std::string_view function = syntax_.functions[function_].name;
  const std::string_view problem = locals_.find(name) != nullptr ? "is given twice"
                                   : name == function            ? "is the function's own name"
                                   : contains(name, ':')         ? "has a namespace"
                                   : program_.find_variable(name).value_or(UINT32_MAX) < slot_of(Special::Zero)
                                       ? "is a special variable"
                                       : "";
  if (!problem.empty()) reject(formatted("function `{}': parameter `{}' {}", function, name, problem));
  if (program_.dialect == Dialect::Posix) parameter_names_.push_back(name);
  locals_[name] = index;
  syntax_.usage({function_, index});
  advance();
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
  return nested([&] { return parse_statement(); });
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
  StringMap<bool> seen;
  while (!take(Token::CloseBrace)) {
    Node* label = nullptr;
    String spelling = "default";
    if (!take(Token::Default)) {
      expect(Token::Case);
      label = parse_unary();
      if (label->kind != Kind::Constant && label->kind != Kind::Regex) unexpected();
      const Cell& value = cell_at(program_.cells.data(), label->id);
      spelling = formatted("case {1}{0}{1}", TextOf(value, Cell("%.17g")).view(), value.is_regex() ? "/" : "");
    }
    if (std::exchange(seen[spelling], true)) reject(formatted("duplicate `{}' in switch body", spelling));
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
  if (enclosed && !target->is_variable()) unexpected();
  if (enclosed) expect(Token::CloseParen);
  return node(Kind::Delete, target);
}

Node* Parser::parse_print() {
  const Token token = lexer_.token;
  advance();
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
  Node* list = !bare ? parse_list().first : token == Token::Print ? whole_record() : nullptr;
  if (list != nullptr && list->kind == Kind::Group && list->next == nullptr) list = list->a;
  Node* print = operation(Kind::Print, token, list, nullptr);
  print->id = static_cast<uint32_t>(redirection());
  if (redirection() != Redirection::None) {
    advance();
    print->b = parse_expression(Level::Concat);
  }
  in_print_ = false;
  return print;
}

}  // namespace fuelsh::awk
