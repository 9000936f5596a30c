// Expressions, by precedence climbing.
#include "builtins/awk/parser.h"
#include "runtime/base/format.h"

namespace fuelsh::awk {

Node* Parser::parse_expression(Level lowest) {
  charge(2 * price::kAllocation);
  return nested([&] {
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
  advance();
  const bool wraps = program_.dialect != Dialect::Posix;  // after ? and :
  if (level <= Level::And && (wraps || level != Level::Conditional)) skip_newlines();
  switch (level) {
    case Level::Conditional: {
      Node* then = parse_expression();
      expect(Token::Colon);
      if (wraps) skip_newlines();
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
    case Level::Compare: {
      Node* right = parse_expression(tighter);
      if (level_of_operator() == Level::Compare) unexpected();
      return operation(Kind::Compare, token, left, right);
    }
    case Level::Pipe:
      expect(Token::Getline);
      return parse_getline(token == Token::Pipe ? Redirection::FromCommand : Redirection::Coprocess, left);
    default: {
      const bool by_zero =
          (token == Token::Slash || token == Token::Percent) && at(Token::Number) && lexer_.number == 0;
      Node* right = parse_expression(std::min(tighter, Level::Power));
      if (by_zero && right->kind == Kind::Constant) reject("division by zero attempted");
      return operation(Kind::Arithmetic, token, left, right);
    }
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
  if (at(Token::Increment) || at(Token::Decrement)) return parse_step(target);
  const Token update = lexer_.update;
  if (take(Token::Update)) return operation(Kind::Update, update, target, parse_expression());
  return take(Token::Assign) ? node(Kind::Assign, target, parse_expression()) : target;
}

// A ++ or -- after its target, if there is one.
Node* Parser::parse_step(Node* target) {
  if (take(Token::Increment)) return operation(Kind::PostUpdate, Token::Plus, target, constant(Special::One));
  if (take(Token::Decrement)) return operation(Kind::PostUpdate, Token::Plus, target, constant(Special::MinusOne));
  return target;
}

Node* Parser::parse_primary() {
  const Token token = lexer_.token;
  if (at(Token::Name)) return parse_variable();
  if (at(Token::Number) || at(Token::String)) {
    const Slot slot = program_.add_cell(token == Token::Number ? Cell(lexer_.number) : Cell(lexer_.text));
    advance();
    return leaf(Kind::Constant, slot);
  }
  if (lexer_.spelling.starts_with('/')) return leaf(Kind::Regex, program_.add_cell(Cell::regex(lexer_.take_regex())));
  if (take(Token::Dollar)) return nested([&] { return parse_field(); });
  if (at(Token::Builtin)) return parse_builtin();
  if (at(Token::CallName)) return parse_call();
  if (take(Token::Getline)) return parse_getline(Redirection::None, nullptr);
  if (take(Token::At)) return parse_at_sign();
  if (take(Token::Increment) || take(Token::Decrement)) {
    Node* step = constant(token == Token::Increment ? Special::One : Special::MinusOne);
    return operation(Kind::Update, Token::Plus, parse_target(), step);
  }
  return parse_parentheses();
}

Node* Parser::parse_parentheses() {
  expect(Token::OpenParen);
  const NodeList list = parse_enclosed(Token::CloseParen);
  if (list.size == 0) unexpected();
  if (list.size > 1) return list_node(Kind::Group, list);
  if (at(Token::Assign) || (at(Token::Update) && lexer_.update != Token::Slash)) unexpected();
  // In (a) ++b the increment is b's.
  if (!list.first->is_assignable() || (!at(Token::Increment) && !at(Token::Decrement))) return list.first;
  return node(Kind::Conditional, constant(Special::One), list.first, constant(Special::Nothing));
}

Node* Parser::parse_field() {
  if (at(Token::Minus) || at(Token::Plus) || at(Token::Not)) return node(Kind::Field, parse_unary());
  // In $$i++ the step is that of $i.
  if (at(Token::Dollar)) return node(Kind::Field, parse_step(parse_primary()));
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
  advance();
  if (const uint32_t* number = locals_.find(name)) return leaf(Kind::Local, *number);
  return leaf(Kind::Global, program_.declare(qualified(name)));
}

Node* Parser::parse_variable() {
  Node* variable = parse_name();
  const bool information = variable->kind == Kind::Global && variable->id == slot_of(Special::ProcInfo);
  program_.reads_information_tables |= information && !at(Token::OpenBracket);
  while (take(Token::OpenBracket)) {
    if (information && (!at(Token::String) || lexer_.text == "argv" || lexer_.text == "identifiers"))
      program_.reads_information_tables = true;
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

Holder Parser::holder_of(const Node& node) const {
  if (node.kind == Kind::Element) return {Holder::kAnyElement};
  return node.kind == Kind::Local ? Holder{function_, node.id} : Holder{Holder::kGlobal, node.id / kCellSize};
}

void Parser::use_as_array(const Node* array) {
  if (array->is_variable() || array->kind == Kind::Element) syntax_.usage(holder_of(*array)) = {true, true};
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
  advance();
  if (builtin != Builtin::Length && !at(Token::OpenParen)) unexpected();
  NodeList arguments = take(Token::OpenParen) ? parse_enclosed(Token::CloseParen) : NodeList();
  check_arguments(builtin, arguments);
  if (builtin == Builtin::Typeof) use_as_array(arguments.first);  // so that it is known whether it has a type yet
  if (arguments.size == signature.least) {
    if (builtin == Builtin::Length || signature.parameters.starts_with('r')) arguments.add(whole_record());
    if (builtin == Builtin::Split) arguments.add(leaf(Kind::Global, slot_of(Special::Fs)));
    if (builtin == Builtin::Patsplit) arguments.add(leaf(Kind::Global, slot_of(Special::Fpat)));
  }
  Node* call = list_node(Kind::Builtin, arguments);
  call->id = static_cast<uint32_t>(builtin);
  call->has_effects |= contains_any(signature.parameters, "at");
  size_t index = 0;
  for (const Node* argument = arguments.first; argument != nullptr; argument = argument->next) {
    if (signature.parameter(index++) == 'a') use_as_array(argument);
  }
  return call;
}

void Parser::check_arguments(Builtin builtin, const NodeList& arguments) const {
  const BuiltinInfo& signature = info(builtin);
  if (!signature.accepts(arguments.size))
    lexer_.fail(formatted("{} is invalid as number of arguments for {}", arguments.size, signature.name));
  const bool has_all = arguments.size == signature.parameters.size();
  if (has_all && (builtin == Builtin::Match || builtin == Builtin::Split || builtin == Builtin::Close))
    require_gawk(formatted("the last argument of {}", signature.name));
  if (has_all && signature.parameters.ends_with('t') && !arguments.last->is_assignable() &&
      arguments.last->kind != Kind::Constant)
    lexer_.fail(formatted("{} third parameter is not a changeable object", signature.name));
  if (builtin == Builtin::Index && arguments.last->kind == Kind::Regex)
    fatal("index: regexp constant as second argument is not allowed");
  if (has_all && builtin == Builtin::Typeof) lack("the second argument of typeof");
}

Node* Parser::parse_call() {
  if (locals_.find(lexer_.spelling) != nullptr)
    reject(formatted("attempt to use non-function `{}' in function call", lexer_.spelling));
  const uint32_t callee = function_number(qualified(lexer_.spelling));
  advance();
  expect(Token::OpenParen);
  Node* call = list_node(Kind::Call, parse_enclosed(Token::CloseParen));
  call->id = callee;
  Holder parameter{callee};
  for (const Node* argument = call->a; argument != nullptr; argument = argument->next, ++parameter.index) {
    syntax_.usage(parameter);
    if (argument->is_variable() || argument->kind == Kind::Element)
      syntax_.arguments.emplace_back(holder_of(*argument), parameter);
  }
  return call;
}

Node* Parser::parse_at_sign() {
  require_gawk("@");
  if (lexer_.spelling.starts_with('/'))
    return leaf(Kind::Constant, program_.add_cell(Cell::regex(lexer_.take_regex())));
  if (!at(Token::CallName)) unexpected();
  Node* name = parse_name();
  if (name->kind == Kind::Global && name->id < slot_of(Special::Zero))
    lexer_.fail("cannot use a special variable for an indirect function call");
  expect(Token::OpenParen);
  syntax_.has_indirect_calls = true;
  Node* call = node(Kind::CallNamed, parse_enclosed(Token::CloseParen).first, name);
  for (const Node* argument = call->a; argument != nullptr; argument = argument->next) use_as_array(argument);
  return call;
}

}  // namespace fuelsh::awk
