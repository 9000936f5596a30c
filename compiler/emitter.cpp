#include "compiler/emitter.h"

#include <algorithm>
#include <functional>

#include "runtime/base/flatten.h"

namespace fuelsh {
namespace {

// Fuel is settled at jumps, so straight code gets one this often.
constexpr uint32_t kLongestRun = 256;

uint16_t widen(uint16_t most, int32_t needed) {
  if (needed > UINT16_MAX) trap(TrapKind::Depth);
  return std::max(most, static_cast<uint16_t>(needed));
}

template <class T>
[[gnu::noinline]] void grow(Vector<T>& table) {
  table.reserve(std::max<size_t>(table.size() * 2, 1));
}

// As push_back, but made in place, and with the growing out of the way.
template <class T>
[[gnu::always_inline]] inline void append(Vector<T>& table, auto... fields) {
  if (table.size() == table.capacity()) [[unlikely]]
    grow(table);
  if (table.size() == table.capacity()) __builtin_unreachable();
  table.emplace_back() = {fields...};
}

}  // namespace

Emitter::Emitter(Bytecode& program, std::string_view source) : program_(program), source_(source) {
  const size_t guess = std::min<size_t>(source.size() / 8 + 4, 256);
  program.code.reserve(guess * 2);
  program.constants.reserve(guess);
  program.names.reserve(guess / 2);
  program.sites.reserve(guess / 2);
  labels_.reserve(guess);
}

Reg Emitter::reg() {
  program_.chunks[chunk_].registers = widen(program_.chunks[chunk_].registers, registers_ + 1);
  return {registers_++};
}

IntReg Emitter::int_reg() {
  program_.chunks[chunk_].integers = widen(program_.chunks[chunk_].integers, integers_ + 1);
  return {integers_++};
}

Label Emitter::label() {
  labels_.push_back(0);
  return {static_cast<int32_t>(labels_.size() - 1)};
}

void Emitter::place(Label label) {
  if (unplaced_fuel_ > 0) emit(Op::Announce);  // those who jump here do not owe it
  labels_[static_cast<size_t>(label.id)] = last_label_ = here();
}

FUELSH_FLATTEN void Emitter::emit(Op op, Operand a, Operand b, Operand c, uint8_t mode) {
  const auto flags = static_cast<uint8_t>(mode | std::exchange(next_flags_, 0) | (tested ? Instruction::kTested : 0));
  append(program_.code, op, flags, static_cast<uint16_t>(a.bits), b.bits, c.bits, fuel_);
  fuel_ += std::exchange(unplaced_fuel_, 0);
  if (op == Op::Jump || op == Op::End) last_checkpoint_ = here();
  else if (here() - last_checkpoint_ >= kLongestRun) add_checkpoint();
}

[[gnu::noinline]] void Emitter::add_checkpoint() {
  program_.code.push_back({Op::Jump, 0, 0, 0, label().id, fuel_});
  labels_.back() = last_checkpoint_ = last_added_checkpoint_ = here();
}

void Emitter::set_status(IntReg truth, Label failed) {
  emit(Op::IntStatus, truth);
  labels_[static_cast<size_t>(failed.id)] = here();
  status_failed_ = failed;
}

void Emitter::jump_on_status(bool when_ok, Label target, uint8_t mode) {
  Instruction& last = program_.code.back();
  if (!program_.optimised || last_label_ == here() || last.op != Op::IntStatus)
    return jump(when_ok ? Op::JumpIfOk : Op::JumpIfFailed, target, mode);
  // An error in `until ((1/0))` would skip the jump, and with it the end of the round.
  if (!when_ok && mode != 0) return jump(Op::JumpIfFailed, target, mode);
  last.op = when_ok ? Op::StatusJumpTrue : Op::StatusJumpFalse;
  last.flags |= mode;
  last.c = target.id;
  if (!when_ok) synonyms_.emplace_back(status_failed_, target);
}

Bytecode::Span Emitter::span(std::string_view text) {
  if (text.empty()) return {};
  const auto size = static_cast<uint32_t>(text.size()) & INT32_MAX;
  if (std::less_equal()(source_.data(), text.data()) &&
      std::less_equal()(text.data() + size, source_.data() + source_.size())) {
    return {static_cast<uint32_t>(text.data() - source_.data()), size, 0};
  }
  return extra_span(text);
}

[[gnu::noinline]] Bytecode::Span Emitter::extra_span(std::string_view text) {
  const auto size = static_cast<uint32_t>(text.size()) & INT32_MAX;
  if (program_.extra_text.size() + text.size() > INT32_MAX) trap(TrapKind::Memory);
  owe_bytes(size, price::kCopy);
  program_.extra_text += text;
  return {static_cast<uint32_t>(program_.extra_text.size() - size), size, 1};
}

Source Emitter::constant(std::string_view text) {
  program_.constants.push_back(span(text));
  return Source::of(Source::kConstant, static_cast<int32_t>(program_.constants.size() - 1));
}

NameIndex Emitter::name(std::string_view text) {
  program_.names.push_back(span(text));
  return {static_cast<int32_t>(program_.names.size() - 1)};
}

FUELSH_FLATTEN void Emitter::add_site(int32_t line, Bytecode::Span command, Bytecode::Span trace) {
  if (!program_.sites.empty() && program_.sites.back().pc == here()) program_.sites.pop_back();
  append(program_.sites, here(), line, command, trace);
}

void Emitter::add_site(const Bytecode::Site& site) {
  add_site(site.line, site.command, site.trace);
  program_.sites.back().arithmetic = site.arithmetic;
}

void Emitter::end_command(uint32_t begin) {
  Vector<Bytecode::Site>& sites = program_.sites;
  const auto site =
      sites.back().pc == begin ? sites.end() - 1 : std::ranges::lower_bound(sites, begin, {}, &Bytecode::Site::pc);
  site->length = (here() - begin) & INT32_MAX;
}

void Emitter::begin_chunk(size_t index) {
  chunk_ = index;
  registers_ = integers_ = 0;
  tested = false;
  program_.chunks[index].entry = last_label_ = here();
}

void Emitter::end_chunk() {
  // A call that only tidying up has followed.
  for (size_t at = here(); at > program_.chunks[chunk_].entry;) {
    Instruction& last = program_.code[--at];
    if (last.op == Op::Call || last.op == Op::CallFirst || last.op == Op::Fixed || last.op == Op::Steer)
      last.flags |= mode::kEndsChunk;
    const bool is_checkpoint = last.op == Op::Jump && at + 1 == last_added_checkpoint_;
    if (last.op != Op::ScopeEnd && last.op != Op::CheckStatus && !is_checkpoint) break;
  }
  emit(Op::End);
}

void Emitter::end_program() {
  program_.code.push_back({Op::End, 0, 0, 0, 0, fuel_});
  for (const auto& [label, same] : synonyms_) labels_[static_cast<size_t>(label.id)] = position_of(same);
  int32_t pc = 0;
  for (Instruction& instruction : program_.code) {
    const auto [b, c] = kWideOperands[static_cast<size_t>(instruction.op)];
    if (b == OperandKind::Label) instruction.b = static_cast<int32_t>(position_of({instruction.b})) - pc;
    if (c == OperandKind::Label) instruction.c = static_cast<int32_t>(position_of({instruction.c})) - pc;
    ++pc;
  }
  // A library's code is kept for as long as its functions, and the next compile can use what is given back.
  constexpr size_t kLargeProgram = 1024;
  if (program_.code.size() < kLargeProgram) return;
  const auto trim = [](auto& table) { std::remove_reference_t<decltype(table)>(table).swap(table); };
  trim(program_.code);
  trim(program_.constants);
  trim(program_.names);
  trim(program_.sites);
}

}  // namespace fuelsh
