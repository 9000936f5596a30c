// The dispatch loop, and calls. Fuel is paid at each jump, for the instructions run since the last.
#ifndef __clang__
// Otherwise GCC folds the handlers' jumps into one, which the processor predicts badly.
#pragma GCC optimize("no-crossjumping", "no-gcse")
#endif

#include <algorithm>
#include <cmath>

#include "builtins/awk/interpreter.h"
#include "runtime/base/recursion.h"

namespace fuelsh::awk {
namespace {

[[gnu::cold, noreturn]] void fail_on_field(int64_t number) { fatal(formatted("attempt to access field {}", number)); }

[[gnu::always_inline]] inline size_t field_number(const Cell& cell) {
  const int64_t number = to_integer(cell.number());
  if (number < 0) fail_on_field(number);
  return static_cast<size_t>(number);
}

[[gnu::cold, noreturn]] void fail_with(Failure failure) {
  static constexpr std::string_view kMessages[] = {kScalarAsArray, "printf: no arguments",
                                                   "arrays of arrays are a gawk extension",
                                                   "cannot assign to elements of FUNCTAB"};
  fatal(kMessages[static_cast<size_t>(failure)]);
}

void check_scalar(const Cell& cell) {
  if (is_real_array(cell)) [[unlikely]]
    fatal(kArrayAsScalar);
}

[[gnu::always_inline]] inline void copy_scalar(Cell& target, const Cell& source) {
  if (!source.is_array() && !source.is_untyped()) [[likely]] {
    target = source;
    return;
  }
  check_scalar(source);
  target = Cell::unassigned();
}

double divisor(const Cell& cell) {
  const double number = cell.number();
  if (number == 0) [[unlikely]]
    fatal("division by zero attempted");
  return number;
}

double modulo(double left, double right) {
  int64_t dividend = 0;
  int64_t whole_divisor = 0;
  if (to_exact_integer(left, dividend) && to_exact_integer(right, whole_divisor)) {
    return std::copysign(static_cast<double>(dividend % whole_divisor), left);
  }
  // fmod takes a step for each bit by which the exponents differ.
  owe(price::kItem + std::clamp<int64_t>(int64_t{std::ilogb(left)} - std::ilogb(right), 0, 2100));
  return std::fmod(left, right);
}

// Whole powers multiply, so that they round as gawk's do.
double power(double base, double exponent) {
  owe(2 * price::kItem);
  int64_t whole = 0;
  if (!to_exact_integer(exponent, whole)) return std::pow(base, exponent);
  double result = 1;
  for (int64_t left = std::abs(whole); left > 0; left /= 2, base *= base) {
    if (left % 2 == 1) result *= base;
  }
  return whole < 0 ? 1 / result : result;
}

void offer_array(Cell& cell) {
  if (cell.is_untyped()) make_array(cell).role = Array::Role::Offered;
}

}  // namespace

Interpreter::Pc Interpreter::enter(Function& function, CellList arguments, Pc call) {
  if (function.entry == Program::kAbsent) fail_undefined(function);
  charge(price::kItem + function.frame_size + static_cast<int64_t>(arguments.size()));
  Cell* const frame = &cell_at(cells_, function.frame);
  const size_t base = saved_count_;
  const bool saved = function.running;
  if (saved && base + function.frame_size > saved_cells_.size()) [[unlikely]] {
    charge(static_cast<int64_t>(base) * price::kItem);
    saved_cells_.resize(base + base / 2 + function.frame_size);
  }
  frames_.emplace_back(&function, call, saved);
  function.running = true;
  if (saved) {
    std::uninitialized_move_n(frame, function.frame_size, saved_cells_.data() + base);
    saved_count_ += function.frame_size;
  }
  for (size_t i = 0; i < std::min<size_t>(arguments.size(), function.parameter_count); ++i) {
    Cell* argument = &arguments[i];
    // A function that calls itself has just had its arguments moved, with the rest of its frame.
    const size_t index = (reinterpret_cast<uintptr_t>(argument) - reinterpret_cast<uintptr_t>(frame)) / sizeof(Cell);
    frame[i] = std::move(index < function.frame_size ? saved_cells_[base + index] : *argument);
  }
  return code_ + function.entry;
}

Interpreter::Pc Interpreter::leave() {
  const Frame& frame = frames_.back();
  frame.function->running = frame.saved;
  Cell* const first = &cell_at(cells_, frame.function->frame);
  const size_t size = frame.function->frame_size;
  if (frame.saved) {
    saved_count_ -= size;
    std::move(saved_cells_.data() + saved_count_, saved_cells_.data() + saved_count_ + size, first);
  } else {
    for (Cell& cell : std::span(first, size)) cell.clear();
  }
  const Pc call = frame.call;
  frames_.pop_back();
  return call;
}

void Interpreter::leave_until(size_t depth) {
  while (frames_.size() > depth) leave();
}

void Interpreter::fail_undefined(const Function& function) const {
  std::string_view name;
  for (const auto& entry : program_.function_numbers) {
    if (&program_.functions[entry.value] == &function) name = entry.key.view();
  }
  fatal(formatted("function `{}' not defined", name));
}

Function* Interpreter::find_function(std::string_view name) {
  const uint32_t* number = program_.function_numbers.find(without_default_namespace(name));
  return number != nullptr ? &program_.functions[*number] : nullptr;
}

Cell Interpreter::call_back(Function& function, std::span<Cell> arguments) {
  static constexpr Slot kSlots[] = {0, kCellSize, 2 * kCellSize, 3 * kCellSize};
  const DepthGuard level(process_.scheduler());
  const Pc entry = enter(function, CellList(arguments.data(), {kSlots, arguments.size()}), nullptr);
  if (with_stack_room([&] { return execute(entry); }) != Flow::Done) fatal("a comparison function cannot exit");
  return std::move(returned_);
}

bool Interpreter::equal(const Cell& left, const Cell& right) const {
  const bool as_text = left.is_short() && right.is_short() && !(left.is_input() && right.is_input());
  return as_text && !ignore_case_ ? left.short_key().identical(right.short_key()) : order(left, right) == 0;
}

// A computed goto runs no destructors, so each handler's block ends before it dispatches.
#define A cell_at(cells, pc->a)
#define B cell_at(cells, pc->b)
#define C cell_at(cells, pc->c)
#define DISPATCH \
  running_ = pc; \
  goto* kHandlers[static_cast<size_t>(pc->op)]
#define NEXT \
  ++pc;      \
  DISPATCH
#define GO(target)              \
  meter.charge(pc - block + 1); \
  block = pc = (target);        \
  DISPATCH
#define TEST(condition)         \
  answer = (condition);         \
  if (answer == (pc->n != 0)) { \
    GO(code_ + pc->c);          \
  }                             \
  NEXT

// NOLINTNEXTLINE(readability-function-size,readability-function-cognitive-complexity): one label for each opcode
Interpreter::Flow Interpreter::execute(Pc pc) {
  static const void* const kHandlers[] = {
#define OP(name, meaning) &&op_##name,
#include "builtins/awk/opcodes.def"
  };
  Cell* const cells = cells_;
  Meter& meter = *current_meter;
  const size_t floor = frames_.size();
  Pc block = pc;
  bool answer = false;
  Function* callee = nullptr;
  DISPATCH;

op_Move:
  copy_scalar(A, B);
  NEXT;
op_Share:
  A = B;
  NEXT;
op_Settle:
  if (A.is_array() ? pc->n == 0 || !is_real_array(A) : A.is_untyped()) make_scalar(A);
  NEXT;
op_Fail:
  fail_with(static_cast<Failure>(pc->n));
op_SymbolChanged:
  apply_named(text(A));
  NEXT;
op_Changed:
  apply(static_cast<Special>(pc->n));
  NEXT;
op_Add:
  A.set(B.number() + C.number());
  NEXT;
op_Subtract:
  A.set(B.number() - C.number());
  NEXT;
op_Multiply:
  A.set(B.number() * C.number());
  NEXT;
op_Divide:
  A.set(B.number() / divisor(C));
  NEXT;
op_Modulo:
  A.set(modulo(B.number(), divisor(C)));
  NEXT;
op_Power:
  A.set(power(B.number(), C.number()));
  NEXT;
op_Concat:
  concatenate(A, list(pc->b));
  NEXT;
op_Field:
  A = record_.field(field_number(B));
  NEXT;
op_FieldNumber:
  A.set(record_.field_as_number(field_number(B)));
  NEXT;
op_SetField:
  check_scalar(A);
  record_.set_field(field_number(B), A);
  NEXT;
op_FieldCount:
  A = Cell::count(record_.field_count());
  NEXT;
op_Element: {
  const Cell& element = as_array(B)[key(C)];
  if (pc->n != 0) A = element;
  else copy_scalar(A, element);
}
  NEXT;
op_SetElement: {
  Cell& element = as_array(B)[key(C)];
  if (element.is_array()) make_scalar(element);
  copy_scalar(element, A);
}
  NEXT;
op_AddToElement: {
  Cell& element = as_array(B)[key(C)];
  element.set(element.number() + A.number());
}
  NEXT;
op_Subarray: {
  Cell& element = as_array(B)[key(C)];
  if (pc->n != 0) offer_array(element);
  else as_array(element);
  A = element;
}
  NEXT;
op_OfferArray:
  offer_array(A);
  NEXT;
op_Delete:
  as_array(B).erase(key(C));
  NEXT;
op_Clear:
  as_array(B).clear();
  NEXT;
op_ListKeys:
  A = list_keys(as_array(B), pc->n != 0);
  (&A)[1].set(0);
  NEXT;
op_NextKey: {
  Cell& position = (&B)[1];
  position.set(position.raw_number() + 1);
  Cell* next = B.array().find(Key(static_cast<int64_t>(position.raw_number())));
  answer = next != nullptr;
  if (answer) A = std::move(*next);
}
  TEST(answer);
op_Jump:
  GO(code_ + pc->c);
op_IfTrue:
  TEST(A.truth());
op_IfLess:
  TEST(A.holds_double() && B.holds_double() ? A.raw_number() < B.raw_number() : order(A, B) < 0);
op_IfLessEqual:
  TEST(A.holds_double() && B.holds_double() ? A.raw_number() <= B.raw_number() : order(A, B) <= 0);
op_IfEqual:
  TEST(A.holds_double() && B.holds_double() ? A.raw_number() == B.raw_number() : equal(A, B));
op_IfIn:
  TEST(as_array(B).find(key(A)) != nullptr);
op_IfMatch:
  TEST(regex(program_.sites[pc->b]).matches(text(A)));
op_IfRecord: {
  std::string_view record;
  answer = read_main(record);
  if (answer) record_.read(record, input_.block());
}
  TEST(answer);
op_Length:
  A = Cell::count(length(B));
  NEXT;
op_Truncate:
  A.set(std::trunc(B.number()));
  NEXT;
op_Substring:
  meter.owe(info(Builtin::Substr).fuel);
  A = substring(list(pc->b));
  NEXT;
op_Builtin:
  meter.owe(info(static_cast<Builtin>(pc->n)).fuel);
  A = call_builtin(static_cast<Builtin>(pc->n), list(pc->b), program_.sites.data() + pc->c);
  NEXT;
op_Call:
  GO(enter(program_.functions[pc->c], list(pc->b), pc));
op_CallNamed:
  callee = find_function(text(C));
  if (callee != nullptr) {
    GO(enter(*callee, list(pc->b), pc));
  }
  A = call_builtin_named(to_text(C, convfmt_).view(), list(pc->b));
  NEXT;
op_Return:
  if (pc->n != 0) returned_ = std::move(A);
  else copy_scalar(returned_, A);
  meter.charge(pc - block + 1);
  pc = leave();
  if (pc == nullptr) return Flow::Done;
  A = std::move(returned_);
  block = ++pc;
  DISPATCH;
op_Print:
  print(*pc);
  NEXT;
op_Printf:
  print_formatted(*pc);
  NEXT;
op_Getline:
  A.set(getline(static_cast<Redirection>(pc->n), C, B));
  if (exiting_) goto unwind;
  NEXT;
op_Next:
  if (pc->n != 0 && section_ == Section::BeginFile) {
    leave_until(floor);
    return Flow::NextFile;
  }
  if (section_ != Section::Main || floor > 0) fatal("`next' or `nextfile' cannot be called from here");
  if (pc->n != 0) input_ = Input();
  leave_until(0);
  GO(code_ + program_.read_record);
op_Exit:
  if (pc->n != 0) status_ = static_cast<Status>(to_integer(A.number()) & 0xFF);
unwind:
  leave_until(floor);
  return Flow::Exit;
op_Stop:
  meter.charge(pc - block + 1);
  return Flow::Done;
}

}  // namespace fuelsh::awk
