#include "builtins/math/bc/compiler.h"

#include <algorithm>

#include "runtime/base/recursion.h"

namespace fuelsh::bc {
namespace {

using Kind = Token::Kind;

// Unlike C's: a = 3 < 5 assigns 3, and -2^2 is 4.
enum Precedence : uint8_t { kNone, kOr, kAnd, kNot, kRelation, kAssignment, kSum, kProduct, kPower, kSign };

// What an expression is, which decides whether a statement prints it.
enum class Form : uint8_t { Value, Assignment, Nothing };

Precedence precedence_of(const Token& token) {
  const std::string_view text = token.text;
  if (token.kind != Kind::Symbol) return kNone;
  if (text == "||") return kOr;
  if (text == "&&") return kAnd;
  if (text[0] == '<' || text[0] == '>' || text == "==" || text == "!=") return kRelation;
  if (text.size() > 1) return kNone;
  return contains("+-", text[0]) ? kSum : contains("*/%", text[0]) ? kProduct : text == "^" ? kPower : kNone;
}

String with_escapes_decoded(std::string_view text) {
  String decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\') decoded += text[i];
    else if (const size_t index = ++i < text.size() ? std::string_view("abfnqrt\\").find(text[i]) : kNowhere;
             index != kNowhere)
      decoded += "\a\b\f\n\"\r\t\\"[index];
  }
  return decoded;
}

// After an error, or quit, every token reads as the end, so that the descent unwinds by itself.
class Compiler {
 public:
  Compiler(Process& process, Reader& input, std::string_view source, Program& program)
      : process_(process), lexer_(input, process.out()), source_(source), program_(program) {}

  bool run(FunctionRef<bool(Function&)> execute) {
    while (peek().kind != Kind::End) {
      Function line;
      function_ = &line;
      if (accept("define")) {
        definition();
        if (!stopped_) continue;
      }
      for (statement(); accept(";");) statement();
      expect("\n");
      emit(Op::Return);
      if (quit_ || (!spoiled_ && !execute(line))) return false;
      if (stopped_) recover();
      spoiled_ = false;
    }
    return true;
  }

 private:
  struct Loop {
    size_t next_round;
    Vector<size_t> exits;
  };
  struct Place {
    size_t name;
    bool element;
  };

  const Token& peek() {
    if (stopped_) return end_;
    if (!std::exchange(peeked_, true)) {
      while ((token_ = lexer_.next()).kind == Kind::Illegal) report(token_.text);
    }
    return token_;
  }
  String take() {
    if (peek().kind == Kind::End) return {};
    open_braces_ += at("{") ? 1 : at("}") ? -1 : 0;
    peeked_ = false;
    return std::move(token_.text);
  }
  bool at(std::string_view symbol) { return peek().kind == Kind::Symbol && token_.text == symbol; }
  bool accept(std::string_view symbol) { return at(symbol) && !take().empty(); }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail();
  }

  void report(std::string_view message) {
    // bc has counted a newline by the time that it objects to one.
    const int64_t line = lexer_.line_number() + (peeked_ && token_.kind == Kind::Symbol && token_.text == "\n" ? 1 : 0);
    charge(8 * price::kAllocation);
    process_.write_error(formatted("{} {}: {}\n", source_, line, message));
    spoiled_ = true;
  }
  void fail(std::string_view message = "syntax error") {
    if (!std::exchange(stopped_, true)) report(message);
  }
  void recover() {
    stopped_ = false;
    while (peek().kind != Kind::End && !(open_braces_ <= 0 && accept("\n"))) take();
    open_braces_ = 0;
  }

  size_t here() const { return function_->code.size(); }
  size_t emit(Op op, size_t operand = 0) {
    function_->code.push_back({op, operand});
    return here() - 1;
  }
  void land(size_t jump) { function_->code[jump].operand = here(); }
  void emit_text(String text) {
    emit(Op::Write, function_->texts.size());
    function_->texts.push_back(std::move(text));
  }

  size_t name() {
    if (peek().kind != Kind::Name) fail();
    return program_.intern(take());
  }

  void locals() {
    do {
      const bool by_reference = accept("*") || accept("&");
      const Local local{name(), accept("["), by_reference};
      if (local.is_array || by_reference) expect("]");
      charge(std::ssize(function_->locals) * price::kStep);
      const auto same = [&](const Local& other) {
        return other.name == local.name && other.is_array == local.is_array;
      };
      if (std::ranges::any_of(function_->locals, same)) fail("duplicate parameter or auto variable names");
      function_->locals.push_back(local);
    } while (accept(","));
  }

  void definition() {
    Function function;
    Function* const line = std::exchange(function_, &function);
    function.is_void = accept("void");
    function.name = name();
    expect("(");
    if (!at(")")) locals();
    function.arity = function.locals.size();
    expect(")");
    accept("\n");
    expect("{");
    while (accept("\n")) {
    }
    if (accept("auto")) locals();
    block();
    emit(Op::Integer, 0);
    emit(Op::Return);
    function_ = line;
    if (!stopped_ && !spoiled_) program_.define(std::move(function));
  }

  void block() {
    for (statement(); accept(";") || accept("\n");) statement();
    expect("}");
  }

  bool at_statement_end() { return at(";") || at("\n") || at("}") || at("else") || peek().kind == Kind::End; }

  void body() {
    accept("\n");
    if (at_statement_end()) fail();
    statement();
  }

  void conditional() {
    expect("(");
    value();
    expect(")");
    size_t skip = emit(Op::JumpIfZero);
    body();
    if (accept("else")) {
      land(std::exchange(skip, emit(Op::Jump)));
      body();
    }
    land(skip);
  }

  void effect_before(std::string_view end) {
    if (!at(end)) {
      expression(kOr);
      emit(Op::Pop);
    }
    expect(end);
  }

  void loop(bool counted) {
    expect("(");
    if (counted) effect_before(";");
    Loop current{here(), {}};
    if (!counted || !at(";")) {
      value();
      current.exits.push_back(emit(Op::JumpIfZero));
    }
    expect(counted ? ";" : ")");
    if (counted) {
      const size_t to_body = emit(Op::Jump);
      const size_t test = std::exchange(current.next_round, here());
      effect_before(")");
      emit(Op::Jump, test);
      land(to_body);
    }
    Loop* const outer = std::exchange(loop_, &current);
    body();
    loop_ = outer;
    emit(Op::Jump, current.next_round);
    for (const size_t exit : current.exits) land(exit);
  }

  void return_statement() {
    if (function_->name == kNowhere) return fail("Return outside of a function.");
    in_return_ = true;
    if (at_statement_end()) emit(Op::Integer, 0);
    else value();
    in_return_ = false;
    emit(Op::Return);
  }

  void print_statement() {
    do {
      if (peek().kind == Kind::Text) {
        emit_text(with_escapes_decoded(take()));
      } else {
        value();
        emit(Op::Print, 0);
      }
    } while (accept(","));
  }

  void statement() {
    descend([&] {
      if (at_statement_end()) return;
      if (peek().kind == Kind::Text) return emit_text(take());
      if (accept("{")) return block();
      if (accept("if")) return conditional();
      if (at("while") || at("for")) return loop(take() == "for");
      if (accept("return")) return return_statement();
      if (accept("print")) return print_statement();
      if (at("limits") || at("warranty")) {
        process_.lack(take());
      } else if (accept("quit")) {
        quit_ = stopped_ = true;
      } else if (accept("halt")) {
        emit(Op::Halt);
      } else if (accept("break")) {
        if (loop_ == nullptr) return fail("Break outside a for/while");
        loop_->exits.push_back(emit(Op::Jump));
      } else if (accept("continue")) {
        if (loop_ == nullptr) return fail("Continue outside a for");
        emit(Op::Jump, loop_->next_round);
      } else {
        emit(expression(kOr) == Form::Value ? Op::Print : Op::Pop, 1);
      }
    });
  }

  void require_value(Form form) {
    if (form == Form::Nothing) fail("void expression where a value is needed");
  }
  void value(int loosest = kOr) { require_value(expression(loosest)); }
  Form expression(int loosest) {
    return descend([&] { return operators(operand(), loosest); });
  }

  void logical(bool is_or) {
    if (is_or) emit(Op::Not);
    const size_t decided = emit(Op::JumpIfZero);
    value(is_or ? kAnd : kNot);
    emit(Op::Not);
    emit(Op::Not);
    const size_t done = emit(Op::Jump);
    land(decided);
    emit(Op::Integer, is_or ? 1 : 0);
    land(done);
  }

  Form operators(Form form, int loosest) {
    for (Precedence level = kNone; (level = precedence_of(peek())) >= loosest; form = Form::Value) {
      require_value(form);
      const String symbol = take();
      if (level <= kAnd) {
        logical(level == kOr);
        continue;
      }
      value(level == kPower ? level : level + 1);
      const size_t orders = (contains(symbol, '<') ? kLess : 0) | (contains(symbol, '>') ? kGreater : 0) |
                            (contains(symbol, '=') ? kEqual : 0);
      if (level == kRelation) emit(Op::Compare, symbol == "!=" ? kLess | kGreater : orders);
      else emit(Op::Arithmetic, static_cast<unsigned char>(symbol[0]));
    }
    return form;
  }

  Form applied(Op op) {
    expect("(");
    if (op != Op::Read) value();
    expect(")");
    emit(op);
    return Form::Value;
  }

  Form operand() {
    if (peek().kind == Kind::Number) {
      emit(Op::Constant, function_->constants.size());
      function_->constants.push_back({take(), 0, {}});
    } else if (accept("(")) {
      if (in_return_ && at(")")) emit(Op::Integer, 0);
      else value();
      expect(")");
    } else if (at("-") || at("!")) {
      const bool sign = take() == "-";
      value(sign ? kSign : kRelation);
      emit(sign ? Op::Negate : Op::Not);
    } else if (at("++") || at("--")) {
      const char sign = take()[0];
      step(subscripted(variable()), sign);
    } else if (at("length") || at("sqrt") || at("read")) {
      const char initial = take()[0];
      applied(initial == 'l' ? Op::Length : initial == 's' ? Op::SquareRoot : Op::Read);
    } else if (at("random")) {
      process_.lack("random()");
      stopped_ = spoiled_ = true;
    } else {
      return named(variable());
    }
    return Form::Value;
  }

  size_t variable() {
    return at("scale") || at("ibase") || at("obase") || at("last") ? program_.intern(take()) : name();
  }

  Place subscript(size_t array) {
    value();
    expect("]");
    return {array, true};
  }
  Place subscripted(size_t name) { return name > kLast && accept("[") ? subscript(name) : Place{name, false}; }

  Form named(size_t name) {
    if (name == kScale && at("(")) return applied(Op::ScaleOf);
    return name > kLast && accept("(") ? call(name) : use(subscripted(name));
  }

  void load_to_change(Place place) {
    if (place.element) emit(Op::Duplicate);
    emit(place.element ? Op::LoadElement : Op::Load, place.name);
  }
  void store(Place place) { emit(place.element ? Op::StoreElement : Op::Store, place.name); }
  void add_one(char sign) {
    emit(Op::Integer, 1);
    emit(Op::Arithmetic, static_cast<unsigned char>(sign));
  }
  void step(Place place, char sign) {
    load_to_change(place);
    add_one(sign);
    store(place);
  }

  Form use(Place place) {
    if (at("++") || at("--")) {
      const char sign = take()[0];
      step(place, sign);
      add_one(sign == '+' ? '-' : '+');
    } else if (peek().kind == Kind::Symbol && token_.text.ends_with('=') && precedence_of(token_) == kNone) {
      const char symbol = take()[0];
      if (symbol != '=') load_to_change(place);
      value(kAssignment);
      if (symbol != '=') emit(Op::Arithmetic, static_cast<unsigned char>(symbol));
      store(place);
      return Form::Assignment;
    } else {
      emit(place.element ? Op::LoadElement : Op::Load, place.name);
    }
    return Form::Value;
  }

  // The name of an array passed whole, as in f(a[]); otherwise the code for a number, and kNowhere.
  size_t argument() {
    if (peek().kind != Kind::Name) {
      value();
      return kNowhere;
    }
    const size_t first = name();
    const bool bracket = accept("[");
    if (bracket && accept("]")) return first;
    require_value(descend([&] { return operators(bracket ? use(subscript(first)) : named(first), kOr); }));
    return kNowhere;
  }

  Form call(size_t name) {
    Call call{name, {}};
    for (bool more = !at(")"); more; more = accept(",")) call.arrays.push_back(argument());
    expect(")");
    emit(Op::Call, function_->calls.size());
    function_->calls.push_back(std::move(call));
    const Function* callee = name == function_->name ? function_ : program_.function(name);
    return callee != nullptr && callee->is_void ? Form::Nothing : Form::Value;
  }

  Process& process_;
  Lexer lexer_;
  std::string_view source_;
  Program& program_;
  Function* function_ = nullptr;
  Loop* loop_ = nullptr;
  Token token_;
  const Token end_;
  int64_t open_braces_ = 0;
  bool peeked_ = false;
  bool stopped_ = false;
  bool spoiled_ = false;  // the line had an error, and is not to run
  bool quit_ = false;
  bool in_return_ = false;  // where () stands for 0
};

}  // namespace

bool compile(Process& process, Reader& input, std::string_view source, Program& program,
             FunctionRef<bool(Function& line)> run) {
  return Compiler(process, input, source, program).run(run);
}

}  // namespace fuelsh::bc
