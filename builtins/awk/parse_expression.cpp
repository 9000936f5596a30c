// Expressions, by precedence climbing.
#include "builtins/awk/parser.h"
#include "runtime/base/format.h"
#include "runtime/base/recursion.h"

namespace fuelsh::awk {

Node* Parser::parse_expression(Level lowest) {
  charge(8 * price::kAllocation);  // covers unwinding this level, should the program nest too deeply
  return descend([&] {
    Node* left = parse_unary();
    for (Level level = level_of_operator(); level >= lowest; level = level_of_operator()) {
      left = parse_operator(left, level);
    }
    return left;
  });
}

Parser::Level Parser::level_of_operator() const {
  using enum Token;
  switch (lexer_.token) {
    case Question: return Level::Conditional;
    case Or: return Level::Or;
    case And: return Level::And;
    case In: return Level::In;
    case Match:
    case NoMatch: return Level::Match;
    case Greater: return in_print_ ? Level::None : Level::Compare;
    case Less:
    case LessEqual:
    case Equal:
    case NotEqual:
    case GreaterEqual: return Level::Compare;
    case Pipe:
    case TwoWayPipe: return in_print_ ? Level::None : Level::Pipe;
    case Number:
    case String:
    case Name:
    case CallName:
    case Builtin:
    case Dollar:
    case Not:
    case At:
    case OpenParen:
    case Increment:
    case Decrement: return Level::Concat;
    case Plus:
    case Minus: return Level::Sum;
    case Star:
    case Slash:
    case Percent: return Level::Product;
    case Caret: return Level::Power;
    default: return Level::None;
  }
}

Node* Parser::parse_operator(Node* left, Level level) {
  const auto tighter = static_cast<Level>(static_cast<int>(level) + 1);
  if (level == Level::Concat) {
    NodeList parts;
    parts.add(left);
    while (level_of_operator() == Level::Concat) parts.add(parse_expression(tighter));
    return list_node(Kind::Concat, parts);
  }
  const Token token = lexer_.token;
  lexer_.advance();
  if (level <= Level::And) skip_newlines();
  switch (level) {
    case Level::Conditional: {
      Node* then = parse_expression();
      skip_newlines();
      expect(Token::Colon);
      skip_newlines();
      return node(Kind::Conditional, left, then, parse_expression());
    }
    case Level::Or: return node(Kind::Or, left, parse_expression(tighter));
    case Level::And: return node(Kind::And, left, parse_expression(tighter));
    case Level::In: {
      Node* key = left->kind == Kind::Group ? subscript(left->a) : left;
      return node(Kind::In, key, parse_array());
    }
    case Level::Match: {
      Node* match = node(Kind::Match, left, parse_expression(tighter));
      return token == Token::Match ? match : node(Kind::Not, match);
    }
    case Level::Compare: return operation(Kind::Compare, token, left, parse_expression(tighter));
    case Level::Pipe:
      expect(Token::Getline);
      return parse_getline(token == Token::Pipe ? Redirection::FromCommand : Redirection::Coprocess, left);
    default: return operation(Kind::Arithmetic, token, left, parse_expression(std::min(tighter, Level::Power)));
  }
}

Node* Parser::parse_unary() {
  const Token token = lexer_.token;
  if (!take(Token::Not) && !take(Token::Minus) && !take(Token::Plus)) return parse_postfix();
  Node* operand = parse_expression(Level::Unary);
  if (token == Token::Not) return node(Kind::Not, operand);
  const bool negative = token == Token::Minus;
  if (operand->kind == Kind::Constant) {
    const double number = cell_at(program_.cells.data(), operand->id).number();
    return leaf(Kind::Constant, program_.add_cell(Cell(negative ? -number : number)));
  }
  return operation(Kind::Arithmetic, Token::Star, operand, constant(negative ? Special::MinusOne : Special::One));
}

// Assignment is parsed here, since it binds to the nearest target: a && b = 1 assigns b.
Node* Parser::parse_postfix() {
  Node* target = parse_primary();
  if (!target->is_assignable()) return target;
  if (take(Token::Increment)) return operation(Kind::PostUpdate, Token::Plus, target, constant(Special::One));
  if (take(Token::Decrement)) return operation(Kind::PostUpdate, Token::Plus, target, constant(Special::MinusOne));
  const Token update = lexer_.update;
  if (take(Token::Update)) return operation(Kind::Update, update, target, parse_expression());
  return take(Token::Assign) ? node(Kind::Assign, target, parse_expression()) : target;
}

Node* Parser::parse_primary() {
  const Token token = lexer_.token;
  if (at(Token::Name)) return parse_variable();
  if (at(Token::Number) || at(Token::String)) {
    const Slot slot = program_.add_cell(token == Token::Number ? Cell(lexer_.number) : Cell(lexer_.text));
    lexer_.advance();
    return leaf(Kind::Constant, slot);
  }
  if (lexer_.spelling.starts_with('/')) return leaf(Kind::Regex, program_.add_cell(Cell::regex(lexer_.take_regex())));
  if (take(Token::Dollar)) return descend([&] { return parse_field(); });
  if (at(Token::Builtin)) return parse_builtin();
  if (at(Token::CallName)) return parse_call();
  if (take(Token::Getline)) return parse_getline(Redirection::None, nullptr);
  if (take(Token::At)) return parse_at_sign();
  if (take(Token::Increment) || take(Token::Decrement)) {
    Node* step = constant(token == Token::Increment ? Special::One : Special::MinusOne);
    return operation(Kind::Update, Token::Plus, parse_target(), step);
  }
  expect(Token::OpenParen);
  const NodeList list = parse_enclosed(Token::CloseParen);
  if (list.size == 0) unexpected();
  if (list.size > 1) return list_node(Kind::Group, list);
  // In (a) ++b the increment is b's.
  if (!list.first->is_assignable() || (!at(Token::Increment) && !at(Token::Decrement))) return list.first;
  return node(Kind::Conditional, constant(Special::One), list.first, constant(Special::Nothing));
}

Node* Parser::parse_field() {
  if (at(Token::Minus) || at(Token::Plus) || at(Token::Not)) return node(Kind::Field, parse_unary());
  if (!take(Token::OpenParen)) return node(Kind::Field, parse_primary());
  const NodeList index = parse_enclosed(Token::CloseParen);
  if (index.size != 1) unexpected();
  return node(Kind::Field, index.first);
}

Node* Parser::parse_target() {
  if (!at(Token::Name) && !at(Token::Dollar)) unexpected();
  return parse_primary();
}

Node* Parser::parse_name() {
  const std::string_view name = lexer_.spelling;
  lexer_.advance();
  if (const uint32_t* number = locals_.find(name)) return leaf(Kind::Local, *number);
  std::optional<Slot> slot = find_variable(program_, name);
  if (!slot) {
    if (name == "SYMTAB" || name == "FUNCTAB") lack(name);
    slot = program_.add_cell(Cell());
    program_.globals[name] = *slot;
  }
  if (*slot < slot_of(Special::Zero)) program_.mentioned |= 1U << (*slot / kCellSize);
  return leaf(Kind::Global, *slot);
}

Node* Parser::parse_variable() {
  Node* variable = parse_name();
  while (take(Token::OpenBracket)) {
    use_as_array(variable);
    const NodeList list = parse_enclosed(Token::CloseBracket);
    if (list.size == 0) unexpected();
    variable = node(Kind::Element, variable, subscript(list.first));
  }
  return variable;
}

Node* Parser::parse_array() {
  if (!at(Token::Name)) unexpected();
  Node* array = parse_variable();
  use_as_array(array);
  return array;
}

void Parser::use_as_array(const Node* array) {
  if (array->kind == Kind::Local) syntax_.functions[function_].parameter(array->id).is_array = true;
  if (array->kind != Kind::Global) return;
  syntax_.global_is_array.resize(program_.cells.size());
  syntax_.global_is_array[array->id / kCellSize] = 1;
}

Node* Parser::subscript(Node* list) {
  if (list->next == nullptr) return list;
  NodeList parts;
  while (list != nullptr) {
    if (parts.size > 0) parts.add(leaf(Kind::Global, slot_of(Special::Subsep)));
    parts.add(std::exchange(list, list->next));
  }
  return list_node(Kind::Concat, parts);
}

NodeList Parser::parse_list() {
  NodeList list;
  list.add(parse_expression());
  while (take(Token::Comma)) {
    skip_newlines();
    list.add(parse_expression());
  }
  return list;
}

NodeList Parser::parse_enclosed(Token closer) {
  const bool outer = std::exchange(in_print_, false);
  const NodeList list = at(closer) ? NodeList() : parse_list();
  in_print_ = outer;
  expect(closer);
  return list;
}

Node* Parser::list_node(Kind kind, const NodeList& list) {
  Node* made = node(kind, list.first);
  for (const Node* member = list.first; member != nullptr; member = member->next) {
    made->has_effects |= member->has_effects;
  }
  return made;
}

Node* Parser::parse_getline(Redirection redirection, Node* source) {
  Node* target = at(Token::Name) || at(Token::Dollar) ? parse_target() : whole_record();
  if (source == nullptr && take(Token::Less)) {
    redirection = Redirection::Read;
    source = parse_expression(Level::Sum);
  }
  Node* getline = node(Kind::Getline, target, source);
  getline->id = static_cast<uint32_t>(redirection);
  return getline;
}

Node* Parser::parse_builtin() {
  const Builtin builtin = lexer_.builtin;
  const BuiltinInfo& signature = info(builtin);
  lexer_.advance();
  if (builtin != Builtin::Length && !at(Token::OpenParen)) unexpected();
  NodeList arguments = take(Token::OpenParen) ? parse_enclosed(Token::CloseParen) : NodeList();
  if (!signature.accepts(arguments.size)) {
    lexer_.fail(formatted("{} is invalid as number of arguments for {}", arguments.size, signature.name));
  }
  if (arguments.size == signature.least) {
    if (builtin == Builtin::Length || signature.parameters.starts_with('r')) arguments.add(whole_record());
    if (builtin == Builtin::Split) arguments.add(leaf(Kind::Global, slot_of(Special::Fs)));
    if (builtin == Builtin::Patsplit) arguments.add(leaf(Kind::Global, slot_of(Special::Fpat)));
  }
  Node* call = list_node(Kind::Builtin, arguments);
  call->id = static_cast<uint32_t>(builtin);
  call->has_effects |= signature.parameters.find_first_of("at") != kNowhere;
  size_t index = 0;
  for (const Node* argument = arguments.first; argument != nullptr; argument = argument->next) {
    if (signature.parameter(index++) == 'a') use_as_array(argument);
  }
  return call;
}

Node* Parser::parse_call() {
  const uint32_t callee = function_number(lexer_.spelling);
  lexer_.advance();
  expect(Token::OpenParen);
  Node* call = list_node(Kind::Call, parse_enclosed(Token::CloseParen));
  call->id = callee;
  size_t index = 0;
  for (const Node* argument = call->a; argument != nullptr; argument = argument->next) {
    auto& parameter = syntax_.functions[callee].parameter(index++);
    if (argument->kind == Kind::Local) parameter.passed_from.push_back({function_, argument->id});
  }
  return call;
}

Node* Parser::parse_at_sign() {
  if (lexer_.spelling.starts_with('/'))
    return leaf(Kind::Constant, program_.add_cell(Cell::regex(lexer_.take_regex())));
  if (at(Token::Name)) lack(formatted("@{}", lexer_.spelling));
  if (!at(Token::CallName)) unexpected();
  Node* name = parse_name();
  expect(Token::OpenParen);
  return node(Kind::CallNamed, parse_enclosed(Token::CloseParen).first, name);
}

}  // namespace fuelsh::awk
