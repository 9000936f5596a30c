// Words: into fields, or into one string.
#include "compiler/lowering.h"
#include "frontend/braces.h"
#include "runtime/base/caught.h"

namespace fuelsh {

using namespace ast;

namespace {

bool is_choice(const Part& part) {
  return part.kind == PartKind::Parameter && part.parameter->op >= ParameterOp::Default &&
         part.parameter->op <= ParameterOp::Alternate;
}

bool expands_braces(const Word& word) { return word.has_braces && has_brace_expansion(word.source); }

bool all_literal(const Word& word) {
  for (const Part& part : word.parts) {
    if (part.kind != PartKind::Literal) return false;
  }
  return true;
}

}  // namespace

bool Lowering::may_be_list(const Part& part) {
  if (part.kind != PartKind::Parameter) return false;
  if (part.parameter->list_kind() != 0 || part.parameter->form == ParameterForm::Indirect) return true;
  if (!is_choice(part)) return false;
  for (const Part& inner : part.parameter->first->parts) {
    charge(price::kStep);
    if (descend([&] { return may_be_list(inner); })) return true;
  }
  return false;
}

bool Lowering::has_effects(const Word* word) {
  if (word == nullptr) return false;
  for (const Part& part : word->parts) {
    if (part.kind == PartKind::Arithmetic) return true;
    if (part.kind == PartKind::Literal && !part.quoted && contains_any(part.text, "=+-")) return true;
    if (part.kind == PartKind::Parameter &&
        (part.parameter->op != ParameterOp::None || part.parameter->subscript != nullptr)) {
      return true;
    }
  }
  return false;
}

bool Lowering::is_one_field(const Word& word) {
  bool bracket = false;
  for (const Part& part : word.parts) {
    if (part.kind != PartKind::Literal) {
      if (!part.quoted || may_be_list(part)) return false;
      continue;
    }
    for (const char c : part.quoted ? std::string_view() : part.text) {
      if (c == '*' || c == '?' || c == '(' || (c == ']' && bracket)) return false;
      bracket |= c == '[';
    }
  }
  return !word.parts.empty() && !expands_braces(word);
}

Reg Lowering::in_register(Source value) {
  if (value.kind() == Source::kRegister) return {static_cast<int32_t>(value.index())};
  const Reg copy = out_.reg();
  out_.emit(Op::Move, copy, value);
  return copy;
}

// A variable is read when its instruction runs, so in [ $x = $((x++)) ] it must be copied first.
Source Lowering::before(Source value, const Word* later) {
  return value.kind() == Source::kVariable && has_effects(later) ? in_register(value) : value;
}

void Lowering::fields(const Word& word) {
  if (!expands_braces(word))
    return word.assignment != nullptr ? declaration_argument(*word.assignment) : unbraced_fields(word);
  if (word.bare() == word.source && !contains(word.source, '~') && !contains(word.source, '$') &&
      !has_range_through_quotes(word.source)) {
    return out_.emit(Op::PushBraces, {}, out_.constant(word.source));  // at run time: {1..1000000} is not code
  }
  const auto reparsed = [&](std::string_view source) {
    charge_bytes(source.size(), price::kCompile);
    Word* each = nullptr;
    // {Z..a} makes a lone backquote.
    caught<SyntaxError>(
        [&] { each = Parser(arena_.copy(source), site_.line, state_, arena_).parse_word(WordMode::Whole); });
    if (each == nullptr) return fail("bad substitution: no closing \"`\"");
    each->has_braces = false;
    out_.pay(syntax_price::kWord + price_of(*each));
    if (!each->parts.empty()) unbraced_fields(*each);
  };
  const Label plain = out_.label();
  const Label done = out_.label();
  out_.jump(Op::JumpIfNoBraces, plain);
  expand_braces(word.source, reparsed);  // L-SHELL-017
  out_.jump(Op::Jump, done);
  out_.place(plain);
  reparsed(word.source);
  out_.place(done);
}

void Lowering::unbraced_fields(const Word& word) {
  const RegScope registers(out_);
  if (is_one_field(word)) return out_.emit(Op::Push, {}, text(&word));
  if (const Part* part = word.parts.first;
      word.parts.size == 1 && part->kind != PartKind::Literal && !is_choice(*part)) {
    if (program_.optimised && part->kind == PartKind::Arithmetic)
      return out_.emit(Op::PushInt, arithmetic(*part->word));
    if (const Parameter* all = part->parameter; program_.optimised && part->quoted && all != nullptr &&
                                                all->name == "@" && all->form == ParameterForm::Value &&
                                                all->op == ParameterOp::None) {
      return out_.emit(Op::PushArguments);
    }
    return out_.emit(part->quoted ? Op::PushQuoted : Op::PushSplit, {}, value(*part));
  }
  Sink sink{.fields = true};
  parts(word, sink);
  out_.emit(Op::FieldEnd);
}

Source Lowering::text(const Word* word, TextUse use) {
  if (word == nullptr || word->parts.empty()) return out_.constant("");
  const Part& first = *word->parts.first;
  const bool as_it_is = word->parts.size == 1 && (use == TextUse::Plain || !first.quoted);
  if (as_it_is && first.kind == PartKind::Literal) return out_.constant(first.text);
  if (as_it_is && !is_choice(first) && !may_be_list(first)) return value(first);
  if (all_literal(*word)) {
    String literal;
    for (const Part& part : word->parts) append_literal(part.text, part.quoted ? use : TextUse::Plain, literal);
    return out_.constant(literal);
  }
  Sink sink{.use = use, .reg = out_.reg()};
  parts(*word, sink);
  start(sink);
  return sink.reg;
}

void Lowering::parts(const Word& word, Sink& sink) {
  for (const Part& part : word.parts) {
    const RegScope registers(out_);
    if (is_choice(part)) {
      descend([&] { choice(part, sink); });
    } else if (part.kind != PartKind::Literal || sink.fields || !part.quoted || sink.use == TextUse::Plain) {
      put(value(part), part, sink);
    } else {
      String literal;
      append_literal(part.text, sink.use, literal);
      put(out_.constant(literal), {PartKind::Literal}, sink);
    }
  }
}

void Lowering::start(Sink& sink) {
  if (!sink.fields && !std::exchange(sink.started, true)) out_.emit(Op::Move, sink.reg, out_.constant(""));
}

void Lowering::put(Source value, const Part& part, Sink& sink) {
  if (sink.fields) {
    FieldMode how = part.beside_list ? FieldMode::BesideList : FieldMode::Quoted;
    if (!part.quoted)
      how = part.kind == PartKind::Literal && !sink.split_literals ? FieldMode::Literal : FieldMode::Split;
    if (const Parameter* list = part.parameter; how == FieldMode::Split && sink.split_literals && list != nullptr &&
                                                list->list_kind() == '@' && list->form == ParameterForm::Value &&
                                                list->op == ParameterOp::None) {
      how = FieldMode::OperandList;
    }
    return out_.emit(Op::FieldPart, {}, value, {}, static_cast<uint8_t>(how));
  }
  if (may_be_list(part)) out_.emit(Op::Join, in_register(value));
  if (part.quoted && sink.use != TextUse::Plain) {
    start(sink);
    return out_.emit(Op::AppendLiteral, sink.reg, value, static_cast<int32_t>(sink.use));
  }
  out_.emit(std::exchange(sink.started, true) ? Op::Append : Op::Move, sink.reg, value);
}

}  // namespace fuelsh
