#include <algorithm>

#include "builtins/jq/lexer.h"
#include "builtins/jq/number.h"
#include "runtime/base/format.h"
#include "runtime/base/recursion.h"

namespace fuelsh::jq {
namespace {

enum Precedence : uint8_t { kNone, kAlternative, kAssignment, kOr, kAnd, kComparison, kSum, kProduct };

struct Infix {
  std::string_view text;
  Precedence precedence;
  Operator op = Operator::Add;
};

constexpr Infix kInfixes[] = {
    {"+", kSum, Operator::Add},
    {"-", kSum, Operator::Subtract},
    {"*", kProduct, Operator::Multiply},
    {"/", kProduct, Operator::Divide},
    {"%", kProduct, Operator::Modulo},
    {"==", kComparison, Operator::Equal},
    {"!=", kComparison, Operator::NotEqual},
    {"<", kComparison, Operator::Less},
    {"<=", kComparison, Operator::LessEqual},
    {">", kComparison, Operator::Greater},
    {">=", kComparison, Operator::GreaterEqual},
    {"and", kAnd},
    {"or", kOr},
    {"//", kAlternative},
    {"=", kAssignment},
    {"|=", kAssignment},
    {"//=", kAssignment},
    {"+=", kAssignment, Operator::Add},
    {"-=", kAssignment, Operator::Subtract},
    {"*=", kAssignment, Operator::Multiply},
    {"/=", kAssignment, Operator::Divide},
    {"%=", kAssignment, Operator::Modulo},
};

class Parser {
 public:
  Parser(Syntax& syntax, const Source& source) : syntax_(syntax), source_(source), lexer_(source) { advance(); }

  Node* program() {
    Node* root = at("module") ? directive(Form::Module) : imports();
    if (token_.kind != TokenKind::End) unexpected("end of file");
    return root;
  }

 private:
  using Nodes = Vector<Node*>;

  std::string_view advance() { return std::exchange(token_, lexer_.next()).text; }
  bool at(std::string_view text) const { return token_.text == text && token_.kind != TokenKind::End; }
  bool accept(std::string_view text) { return at(text) && (advance(), true); }
  void expect(std::string_view text) {
    if (!accept(text)) unexpected(formatted("'{}'", text));
  }
  std::string_view expect(TokenKind kind, std::string_view wanted) {
    if (token_.kind != kind) unexpected(wanted);
    return advance();
  }
  [[noreturn]] void unexpected(std::string_view wanted = {}) const {
    static constexpr std::string_view kNames[] = {"end of file", "",        "",       "IDENT",
                                                  "FIELD",       "BINDING", "FORMAT", "LITERAL"};
    String name(kNames[static_cast<size_t>(token_.kind)]);
    if (name.empty()) name = token_.text.size() == 1 ? formatted("'{}'", token_.text) : String(token_.text);
    if (!wanted.empty()) name.append(", expecting ").append(wanted);
    reject(source_, token_.text, "syntax error, unexpected " + name);
  }

  Node* node_of(Form form, std::span<Node* const> children, std::string_view name = {}) {
    return syntax_.arena.make<Node>(form, syntax_.arena.copy<Node*>(children), name, token_.text, &source_);
  }
  Node* node(Form form, std::initializer_list<Node*> children = {}, std::string_view name = {}) {
    return node_of(form, {children.begin(), children.size()}, name);
  }
  static Node* placed(Node* made, std::string_view where) {
    made->where = where;
    return made;
  }
  Node* constant(Json value) {
    Node* made = node(Form::Constant);
    made->constant = syntax_.constants.size();
    syntax_.constants.push_back(std::move(value));
    return made;
  }
  const Json* value_of(const Node* made) const {
    return made->form == Form::Constant ? &syntax_.constants[made->constant] : nullptr;
  }
  Node* identity() { return node(Form::Identity); }
  // A leading colon keeps a program's own definitions from being meant.
  Node* builtin(std::string_view name, std::initializer_list<Node*> arguments = {}) {
    return node(Form::Call, arguments, name);
  }
  Node* pipe(Node* left, Node* right) { return node(Form::Pipe, {left, right}); }
  Node* binary(Operator op, Node* left, Node* right) {
    Node* made = node(Form::Binary, {left, right});
    made->op = op;
    return made;
  }
  Node* choose(Node* condition, Node* yes, Node* no) { return node(Form::If, {condition, yes, no}); }
  Node* truth(bool value) { return constant(Json::boolean(value)); }

  Node* imports() {
    if (at("import") || at("include")) return descend([&] { return directive(Form::Import); });
    return token_.kind == TokenKind::End ? node(Form::End) : query();
  }

  Node* directive(Form form) {
    const bool aliased = advance() == "import";
    const std::string_view where = token_.text;
    Json path;
    std::string_view alias;
    if (form == Form::Import) {
      const Json* text = value_of(string());
      if (text == nullptr) reject(source_, where, "Import path must be constant");
      path = *text;
      if (aliased) expect("as");
      if (aliased) alias = token_.kind == TokenKind::Variable ? advance() : expect(TokenKind::Name, "IDENT");
    }
    const Json* given = value_of(form == Form::Import && at(";") ? constant(Json::object()) : query());
    if (given == nullptr) reject(source_, where, "Module metadata must be constant");
    if (!given->is_object()) reject(source_, where, "Module metadata must be an object");
    Json metadata = *given;
    if (aliased) metadata.set("as", Json(alias.substr(alias.starts_with('$') ? 1 : 0)));
    if (form == Form::Import) {
      metadata.set("is_data", Json::boolean(alias.starts_with('$')));
      metadata.set("relpath", path);
    }
    expect(";");
    return placed(node(form, {constant(metadata), imports()}, alias), where);
  }

  Node* query() {
    return descend([&] {
      Node* left = clause();
      while (accept(",")) left = node(Form::Comma, {left, clause()});
      return accept("|") ? pipe(left, query()) : left;
    });
  }

  Node* clause() {
    if (accept("def"))
      return node(Form::Define, {function(), token_.kind == TokenKind::End ? node(Form::End) : query()});
    if (accept("label")) {
      const std::string_view name = expect(TokenKind::Variable, "BINDING");
      expect("|");
      return node(Form::Label, {query()}, name);
    }
    Node* source = expression();
    if (!accept("as")) return source;
    Node* targets = patterns();
    expect("|");
    return node(Form::Bind, {source, targets, query()});
  }

  Node* function() {
    const std::string_view name = expect(TokenKind::Name, "IDENT");
    Nodes children{nullptr};
    if (accept("(")) {
      do {
        if (token_.kind == TokenKind::Variable) children.push_back(node(Form::Variable, {}, advance()));
        else children.push_back(node(Form::Call, {}, expect(TokenKind::Name, "IDENT or BINDING")));
      } while (accept(";"));
      expect(")");
    }
    expect(":");
    const size_t first_call = called_.size();
    children[0] = query();
    expect(";");
    const auto calls = std::span(called_).subspan(first_call);
    for (Node* parameter : std::span(children).subspan(1)) {
      if (parameter->form != Form::Variable) continue;
      charge(static_cast<int64_t>(calls.size()));
      parameter->also_filter = std::ranges::find(calls, parameter->name.substr(1)) != calls.end();
    }
    return node_of(Form::Function, children, name);
  }

  Node* patterns() {
    Nodes alternatives;
    do alternatives.push_back(pattern());
    while (accept("?//"));
    return node_of(Form::Patterns, alternatives);
  }

  Node* pattern() {
    if (token_.kind == TokenKind::Variable) return node(Form::Variable, {}, advance());
    const bool array = accept("[");
    if (!array && !accept("{")) unexpected("BINDING or '[' or '{'");
    Nodes children;
    do {
      if (!array && token_.kind == TokenKind::Variable) {
        children.push_back(constant(Json(token_.text.substr(1))));
        children.push_back(pattern());
        if (!accept(":")) continue;
        children.push_back(children[children.size() - 2]);
      } else {
        children.push_back(array ? constant(Json::count(children.size() / 2)) : key());
        if (!array) expect(":");
      }
      children.push_back(descend([&] { return pattern(); }));
    } while (accept(","));
    expect(array ? "]" : "}");
    return node_of(Form::Structure, children);
  }

  const Infix* infix() const {
    const Infix* found = std::ranges::find(kInfixes, token_.text, &Infix::text);
    return token_.kind != TokenKind::End && found != std::end(kInfixes) ? found : nullptr;
  }

  Node* expression(int weakest = kAlternative) {
    Node* left = term();
    Precedence last = kNone;
    for (const Infix* next = infix(); next != nullptr && next->precedence >= weakest; next = infix()) {
      if (next->precedence == last && (last == kAssignment || last == kComparison)) unexpected();
      last = next->precedence;
      advance();
      left = combine(*next, left, descend([&] { return expression(last == kAlternative ? last : last + 1); }));
    }
    return left;
  }

  Node* combine(const Infix& infix, Node* left, Node* right) {
    switch (infix.precedence) {
      case kAlternative: return node(Form::Alternative, {left, right});
      case kOr: return choose(left, truth(true), choose(right, truth(true), truth(false)));
      case kAnd: return choose(left, choose(right, truth(true), truth(false)), truth(false));
      case kAssignment: return assignment(infix, left, right);
      default: return binary(infix.op, left, right);
    }
  }

  // a += b is b as $x | a |= . + $x, under a name that no program can write.
  Node* assignment(const Infix& infix, Node* left, Node* right) {
    if (infix.text == "|=") return node(Form::Update, {left, right});
    Node* operand = node(Form::Variable, {}, "$=");
    Node* filter = operand;
    if (infix.text == "//=") filter = node(Form::Alternative, {identity(), operand});
    else if (infix.text != "=") filter = binary(infix.op, identity(), operand);
    return node(Form::Bind, {right, node(Form::Patterns, {operand}), node(Form::Update, {left, filter})});
  }

  Node* term() {
    return descend([&] {
      Node* result = primary();
      while (Node* longer = suffix(result)) result = longer;
      return result;
    });
  }

  bool at_string() const { return at("\"") || token_.kind == TokenKind::Format; }

  Node* suffix(Node* target) {
    Node* made = nullptr;
    if (token_.kind == TokenKind::Field) made = node(Form::Index, {target, constant(Json(advance().substr(1)))});
    else if (accept(".")) made = at_string() ? node(Form::Index, {target, string()}) : brackets(target);
    else if (at("[")) made = brackets(target);
    else return accept("?") ? node(Form::Try, {target, builtin(":empty")}) : nullptr;
    made->optional = accept("?");
    return made;
  }

  Node* brackets(Node* target) {
    expect("[");
    if (accept("]")) return node(Form::Each, {target});
    const bool open_start = at(":");
    Node* key = open_start ? constant(Json()) : query();
    if (accept(":")) {
      Node* end = at("]") && !open_start ? constant(Json()) : query();
      key = object_of({constant(Json("start")), key, constant(Json("end")), end});
    }
    expect("]");
    return node(Form::Index, {target, key});
  }

  Node* parenthesized() {
    expect("(");
    Node* inside = query();
    expect(")");
    return inside;
  }

  Node* primary() {
    switch (token_.kind) {
      case TokenKind::Number: return constant(parse_number(advance()));
      case TokenKind::Field: return identity();
      case TokenKind::Variable: return variable();
      case TokenKind::Format: return string();
      case TokenKind::Name: return call();
      case TokenKind::Keyword: return construct();
      default: break;
    }
    if (at("\"")) return string();
    if (at("(")) return parenthesized();
    if (accept("[")) return array();
    if (accept("{")) return object();
    if (accept("..")) return builtin(":recurse");
    if (accept("-")) {
      Node* operand = term();
      const Json* value = value_of(operand);
      return value != nullptr && value->is_number() ? constant(negate(*value)) : pipe(operand, builtin(":_negate"));
    }
    if (!accept(".")) unexpected();
    if (!at_string()) return identity();
    Node* made = node(Form::Index, {identity(), string()});
    made->optional = accept("?");
    return made;
  }

  Node* variable() {
    const std::string_view name = advance();
    if (name != "$__loc__") return placed(node(Form::Variable, {}, name), name);
    const std::string_view before(source_.text.data(), name.data());
    charge_bytes(before.size(), price::kByteLoop);
    Json location = Json::object();
    location.set("file", Json::from_bytes(source_.name));
    location.set("line", Json(static_cast<double>(std::ranges::count(before, '\n') + 1)));
    return constant(location);
  }

  Node* call() {
    const std::string_view name = advance();
    Nodes arguments;
    if (accept("(")) {
      do arguments.push_back(query());
      while (accept(";"));
      expect(")");
    } else if (name == "null" || name == "true" || name == "false") {
      return name == "null" ? constant(Json()) : truth(name == "true");
    } else {
      called_.push_back(name);
    }
    return placed(node_of(Form::Call, arguments, name), name);
  }

  Node* construct() {
    if (accept("if")) return conditional();
    if (accept("try")) return node(Form::Try, {term(), accept("catch") ? term() : builtin(":empty")});
    if (accept("break")) {
      const std::string_view name = expect(TokenKind::Variable, "BINDING");
      return placed(node(Form::Break, {}, name), name);
    }
    if (!at("reduce") && !at("foreach")) unexpected();
    const Form form = advance() == "reduce" ? Form::Reduce : Form::Foreach;
    Nodes children{expression()};
    expect("as");
    children.push_back(patterns());
    expect("(");
    children.push_back(query());
    expect(";");
    children.push_back(query());
    if (form == Form::Foreach) children.push_back(accept(";") ? query() : identity());
    expect(")");
    return node_of(form, children);
  }

  Node* conditional() {
    Node* condition = query();
    expect("then");
    Node* yes = query();
    if (accept("elif")) return choose(condition, yes, descend([&] { return conditional(); }));
    Node* no = accept("else") ? query() : identity();
    expect("end");
    return choose(condition, yes, no);
  }

  // Also a format that stands alone.
  Node* string() {
    Node* format =
        token_.kind == TokenKind::Format ? builtin(":format", {constant(Json(advance().substr(1)))}) : nullptr;
    if (!at("\"")) {
      if (format == nullptr) unexpected("a string");
      return format;
    }
    bool closed = false;
    Node* result = constant(lexer_.string_part(closed));
    while (!closed) {
      advance();
      result = binary(Operator::Add, result, pipe(query(), format != nullptr ? format : builtin(":tostring")));
      if (!at(")")) unexpected("')'");
      Json part = lexer_.string_part(closed);
      if (!part.text().empty()) result = binary(Operator::Add, result, constant(std::move(part)));
    }
    advance();
    return result;
  }

  Node* array() {
    if (accept("]")) return constant(Json::array());
    Node* body = query();
    expect("]");
    Vector<Json> items;
    const Node* rest = body;
    for (; rest->form == Form::Comma && value_of(rest->children[1]) != nullptr; rest = rest->children[0]) {
      items.push_back(*value_of(rest->children[1]));
    }
    if (value_of(rest) == nullptr) return node(Form::Array, {body});
    items.push_back(*value_of(rest));
    std::ranges::reverse(items);
    return constant(Json::gather_array(items));
  }

  Node* key() {
    if (token_.kind == TokenKind::Name || token_.kind == TokenKind::Keyword) return constant(Json(advance()));
    if (at_string()) return string();
    if (!at("(")) unexpected();
    const std::string_view where = token_.text;
    Node* computed = parenthesized();
    const Json* value = value_of(computed);
    if (value != nullptr && !value->is_string()) {
      reject(source_, where, cannot_be_key(*value).error().text());
    }
    return computed;
  }

  Node* member_value() {
    Node* value = expression();
    while (accept("|")) value = pipe(value, expression());
    return value;
  }

  Node* object() {
    Nodes children;
    while (!at("}")) {
      const Token first = token_;
      Node* name = first.kind == TokenKind::Variable ? variable() : key();
      if (first.text == "(" && !at(":")) unexpected("':'");
      if (accept(":")) children.insert(children.end(), {name, member_value()});
      else if (first.kind == TokenKind::Variable)
        children.insert(children.end(), {constant(Json(first.text.substr(1))), name});
      else children.insert(children.end(), {name, node(Form::Index, {identity(), name})});
      if (!accept(",")) break;
    }
    expect("}");
    return object_of(children);
  }

  Node* object_of(const Nodes& children) {
    Vector<Json> pairs;
    for (const Node* child : children) {
      const Json* value = value_of(child);
      if (value == nullptr || (pairs.size() % 2 == 0 && !value->is_string())) return node_of(Form::Object, children);
      pairs.push_back(*value);
    }
    return constant(Json::gather_object(pairs));
  }

  Syntax& syntax_;
  const Source& source_;
  Lexer lexer_;
  Token token_;
  Vector<std::string_view> called_;  // every name called without arguments so far
};

}  // namespace

const Node& parse_program(Syntax& syntax, Source source) {
  charge_bytes(source.text.size(), price::kCompile);
  return *Parser(syntax, *syntax.arena.make<Source>(source)).program();
}

}  // namespace fuelsh::jq
