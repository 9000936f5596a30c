#include "builtins/math/bc/vm.h"

#include <algorithm>

#include "builtins/math/bc/lexer.h"

namespace fuelsh::bc {
namespace {

constexpr int64_t kLargestSubscript = (1 << 24) - 1;

Number truth(bool holds) { return holds ? 1 : 0; }

}  // namespace

Vm::Vm(Process& process, Program& program, Scale scale, int64_t line_length)
    : process_(process), program_(program), variables_{scale, 10, 10, 0}, scale_(scale), line_length_(line_length) {}

bool Vm::run(Function& line) {
  variables_.resize(program_.names.size());
  arrays_.resize(program_.names.size());
  frames_.push_back({&line, 0, 0});
  while (!frames_.empty()) {
    charge(2 * price::kStep);
    Frame& frame = frames_.back();
    if (!execute(frame.function->code[frame.next++])) break;
  }
  while (!frames_.empty()) leave();
  stack_.clear();
  return !halted_;
}

bool Vm::fail(std::string_view message, std::string_view kind) {
  charge(8 * price::kAllocation);
  const Frame& frame = frames_.back();
  const std::string_view name = frames_.size() > 1 ? std::string_view(program_.names[frame.function->name]) : "(main)";
  process_.write_error(formatted("Runtime {} (func={}, adr={}): {}\n", kind, name, frame.next, message));
  return false;
}

void Vm::push(const Number& number) {
  charge(price::kItem + current_meter->fuel_for(number.bytes(), price::kCopy));
  stack_.push_back(number);
}

Number Vm::pop() {
  Number top = std::move(stack_.back());
  stack_.pop_back();
  return top;
}

Ref<Vm::Array>& Vm::array(size_t name) {
  if (!arrays_[name]) arrays_[name] = make<Array>();
  return arrays_[name];
}

void Vm::write(std::string_view text) {
  charge_bytes(text.size(), price::kHeavy);
  Writer& out = process_.out();
  for (const char c : text) {
    column_ = c == '\n' ? 0 : column_ + 1;
    if (column_ == line_length_ - 1) {
      out.write("\\\n");
      column_ = 1;
    }
    out.put(c);
  }
  halted_ = failed(out.error());
}

void Vm::store(size_t name) {
  const Number& value = stack_.back();
  charge(price::kItem + current_meter->fuel_for(value.bytes(), price::kCopy));
  if (name >= kLast) {
    variables_[name] = value;
    return;
  }
  const int64_t wanted = value.whole().value_or(value.is_negative() ? -1 : INT64_MAX);
  const int64_t allowed = std::clamp<int64_t>(wanted, name == kScale ? 0 : 2, name == kInputBase ? 36 : INT32_MAX);
  if (name == kScale && wanted < 0) fail("negative scale, set to 0", "warning");
  else if (wanted != allowed)
    fail(formatted("{} too {}, set to {}", program_.names[name], wanted < allowed ? "small" : "large", allowed),
         "warning");
  variables_[name] = allowed;
  if (name == kScale) scale_ = allowed;
  else (name == kInputBase ? input_base_ : output_base_) = static_cast<uint32_t>(allowed);
}

bool Vm::element(size_t name, bool store) {
  charge(6 * price::kItem);
  const Number value = store ? pop() : Number();
  const int64_t subscript = pop().whole().value_or(-1);
  if (subscript < 0 || subscript > kLargestSubscript)
    return fail(formatted("Array {} subscript out of bounds.", program_.names[name]));
  Map<int64_t, Number>& elements = array(name)->elements;
  if (store) {
    push(elements[subscript] = value);
  } else {
    const auto found = elements.find(subscript);
    push(found != elements.end() ? found->second : value);
  }
  return true;
}

bool Vm::arithmetic(char symbol) {
  const Number right = pop();
  Number& left = stack_.back();
  switch (symbol) {
    case '+': left += right; return true;
    case '-': left -= right; return true;
    case '*': left = left.times(right, scale_); return true;
    case '^': {
      if (right.scale() != 0) fail("non-zero scale in exponent", "warning");
      const std::optional<int64_t> exponent = right.whole();
      if (!exponent) return fail("exponent too large in raise");
      if (left.is_zero() && *exponent < 0) return fail("divide by zero");
      left = left.power(*exponent, scale_);
      return true;
    }
    default:
      if (right.is_zero()) return fail(symbol == '/' ? "Divide by zero" : "Modulo by zero");
      left = symbol == '/' ? left.over(right, scale_) : left.modulo(right, scale_);
      return true;
  }
}

bool Vm::call(const Call& call) {
  Function* callee = program_.function(call.function);
  if (callee == nullptr) return fail(formatted("Function {} not defined.", program_.names[call.function]));
  if (call.arrays.size() != callee->arity) return fail("Parameter number mismatch");
  charge(price::kFunction + std::ssize(callee->locals) * price::kItem);
  Vector<Ref<Array>> passed;
  for (size_t i = 0; i < callee->arity; ++i) {
    const bool is_array = call.arrays[i] != kNowhere;
    if (is_array != (callee->native == nullptr && callee->locals[i].is_array)) return fail("Parameter type mismatch");
    if (!is_array) continue;
    const Ref<Array>& original = array(call.arrays[i]);
    passed.push_back(callee->locals[i].by_reference ? original : make<Array>());
    if (callee->locals[i].by_reference) continue;
    for (const auto& element : original->elements) {
      charge(3 * price::kAllocation + current_meter->fuel_for(element.second.bytes(), price::kCopy));
      passed.back()->elements.insert(passed.back()->elements.end(), element);
    }
  }
  if (callee->native != nullptr) {
    Number result = callee->native->compute(std::span(stack_).last(callee->arity), scale_);
    stack_.resize(stack_.size() - callee->arity);
    stack_.push_back(std::move(result));
    return true;
  }
  for (size_t i = callee->locals.size(); i-- > 0;) {
    const Local& local = callee->locals[i];
    if (!local.is_array) {
      hidden_variables_.push_back(std::exchange(variables_[local.name], i < callee->arity ? pop() : Number()));
      continue;
    }
    hidden_arrays_.push_back(std::exchange(arrays_[local.name], nullptr));
    if (i >= callee->arity) continue;
    arrays_[local.name] = std::move(passed.back());
    passed.pop_back();
  }
  frames_.push_back({callee, 0, input_base_});
  return true;
}

void Vm::leave() {
  const auto restore = [](auto& cell, auto& hidden) {
    cell = std::move(hidden.back());
    hidden.pop_back();
  };
  for (const Local& local : frames_.back().function->locals) {
    if (local.is_array) restore(arrays_[local.name], hidden_arrays_);
    else restore(variables_[local.name], hidden_variables_);
  }
  frames_.pop_back();
}

bool Vm::read() {
  Lexer lexer(process_.in(), process_.out());
  bool negative = false;
  for (Token token = lexer.next(); token.kind != Token::Kind::End; token = lexer.next()) {
    if (token.kind == Token::Kind::Number) {
      stack_.push_back(Number::parse((negative ? "-" : "") + token.text, input_base_));
      return true;
    }
    negative = token.text == "-";
  }
  return fail("read() found no number");
}

bool Vm::execute(const Instruction& instruction) {
  Frame& frame = frames_.back();
  const size_t operand = instruction.operand;
  switch (instruction.op) {
    case Op::Constant: {
      Constant& constant = frame.function->constants[operand];
      const uint32_t base = frames_.size() > 1 ? frame.input_base : input_base_;
      if (std::exchange(constant.base, base) != base) constant.value = Number::parse(constant.digits, base);
      push(constant.value);
      break;
    }
    case Op::Integer: stack_.emplace_back(static_cast<int64_t>(operand)); break;
    case Op::Load: push(variables_[operand]); break;
    case Op::Store: store(operand); break;
    case Op::LoadElement:
    case Op::StoreElement: return element(operand, instruction.op == Op::StoreElement);
    case Op::Duplicate: push(stack_.back()); break;
    case Op::Pop: stack_.pop_back(); break;
    case Op::Arithmetic: return arithmetic(static_cast<char>(operand));
    case Op::Compare: {
      const Number right = pop();
      const std::strong_ordering order = stack_.back() <=> right;
      stack_.back() = truth((operand & (order < 0 ? kLess : order > 0 ? kGreater : kEqual)) != 0);
      break;
    }
    case Op::Negate: stack_.push_back(-pop()); break;
    case Op::Not: stack_.back() = truth(stack_.back().is_zero()); break;
    case Op::Length: stack_.back() = stack_.back().length(); break;
    case Op::ScaleOf: stack_.back() = stack_.back().scale(); break;
    case Op::SquareRoot:
      if (stack_.back().is_negative()) return fail("Square root of a negative number");
      stack_.back() = stack_.back().square_root(scale_);
      break;
    case Op::Read: return read();
    case Op::Jump: frame.next = operand; break;
    case Op::JumpIfZero:
      if (pop().is_zero()) frame.next = operand;
      break;
    case Op::Call: return call(frame.function->calls[operand]);
    case Op::Return: leave(); break;
    case Op::Print: write((variables_[kLast] = pop()).text(output_base_).append(operand, '\n')); return !halted_;
    case Op::Write: write(frame.function->texts[operand]); return !halted_;
    case Op::Halt: halted_ = true; return false;
  }
  return true;
}

}  // namespace fuelsh::bc
