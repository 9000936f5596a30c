// The value of one part of a word.
#include "compiler/lowering.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

namespace {

// The file of $(< file), which needs no subshell.
const Redirect* lone_input(const Command* body) {
  if (body == nullptr || body->as<Sequence>().items.size != 1) return nullptr;
  const Command& command = *body->as<Sequence>().items.first;
  if (command.kind != CommandKind::Simple || command.redirects.size != 1) return nullptr;
  const Redirect* redirect = command.redirects.first;
  const bool bare = command.as<Simple>().words.empty() && command.as<Simple>().assignments.empty();
  return bare && redirect->kind == RedirectKind::Input && redirect->fd <= 0 && redirect->variable.empty() ? redirect
                                                                                                          : nullptr;
}

}  // namespace

Source Lowering::value(const Part& part) {
  if (part.kind == PartKind::Literal) return out_.constant(part.text);
  if (part.kind == PartKind::Parameter) return descend([&] { return parameter(*part.parameter); });
  if (part.kind == PartKind::Command) return capture(part);
  const Reg result = out_.reg();
  const RegScope registers(out_);
  switch (part.kind) {
    case PartKind::Tilde:
      out_.emit(Op::LoadHome, result, out_.constant(part.text), {}, part.in_argument ? mode::kNotInPosix : 0);
      break;
    case PartKind::Arithmetic: out_.emit(Op::BoxInt, result, descend([&] { return arithmetic(*part.word); })); break;
    case PartKind::Invalid: fail(part.text); break;
    default: out_.emit(Op::Substitute, result, defer(part.body), part.kind == PartKind::ProcessIn ? '<' : '>');
  }
  return result;
}

Source Lowering::capture(const Part& part) {
  const Reg result = out_.reg();
  const RegScope registers(out_);
  const Redirect* input = state_.dash ? nullptr : lone_input(part.body);
  if (input == nullptr) {
    out_.emit(Op::Capture, result, defer(part.body, part.text));
  } else if (is_one_field(*input->target) && !has_effects(input->target) &&
             !part.body->as<Sequence>().items.first->substitutes_processes) {
    out_.emit(Op::CaptureFile, result, descend([&] { return text(input->target); }));
  } else {
    // The path needs the subshell after all: there it is an ordinary `cat < file`.
    auto* cat = arena_.make<Simple>(part.body->as<Sequence>().items.first->as<Simple>());
    cat->words.push(Parser("/usr/bin/cat", 1, state_, arena_).parse_word(WordMode::Command));
    out_.emit(Op::Capture, result, defer(cat));
  }
  return result;
}

// `reference`, if asked for, is the text that names the parameter at run time.
Source Lowering::load(const Parameter& node, uint8_t mode, Source* reference) {
  const bool indirect = node.form == ParameterForm::Indirect;
  const uint8_t own_mode = indirect ? mode::kKeepUnset | mode::kAllowUnset : mode;
  const bool positional = is_digit(node.name[0]) && node.name.find_first_not_of('0') != kNowhere;
  std::optional<Source> plain;
  if (positional) {
    const int64_t position = std::min<int64_t>(parse_integer(node.name).value_or(INT32_MAX), (1 << 29) - 1);
    plain = Source::of(Source::kArgument, static_cast<int32_t>(position));
  } else if (node.subscript == nullptr && node.all == 0 && is_name_start(node.name[0])) {
    plain = out_.variable(node.name);
  }
  if (reference != nullptr) *reference = out_.constant(node.name);
  if (plain && own_mode == 0) return *plain;

  const Reg result = out_.reg();
  if (plain) {
    out_.emit(Op::LoadRaw, result, *plain, {}, own_mode);
  } else if (node.form == ParameterForm::Names) {
    out_.emit(Op::LoadNames, result, out_.constant(node.name), node.all);
  } else if (node.all != 0) {
    if (reference != nullptr && node.op == ParameterOp::Assign && !indirect)
      *reference = out_.constant(formatted("{}[{}]", node.name, node.all));
    out_.emit(node.form == ParameterForm::Keys ? Op::LoadKeys : Op::LoadAll, result, out_.name(node.name), node.all,
              own_mode);
  } else if (node.subscript != nullptr) {
    const Source key = subscript(*node.subscript, node.name);
    if (reference != nullptr) {
      const Reg name = in_register(out_.constant(String(node.name) + '['));
      out_.emit(Op::Append, name, key);
      out_.emit(Op::Append, name, out_.constant("]"));
      *reference = name;
    }
    out_.emit(Op::LoadElement, result, out_.name(node.name), key, own_mode);
  } else {
    out_.emit(Op::LoadSpecial, result, node.name[0], {}, own_mode);
  }
  if (!indirect) return result;
  out_.emit(Op::Join, result, {}, {}, mode::kKeepUnset);
  const Reg target = reference != nullptr ? out_.reg() : result;
  if (reference != nullptr) *reference = result;
  const Source pointer = node.subscript != nullptr
                             ? out_.constant(formatted("{}[{}]", node.name, node.subscript->source))
                             : out_.constant(node.name);
  out_.emit(Op::LoadIndirect, target, Source(result), pointer, mode);
  return target;
}

// ${s:i:1} and ${s:i++:1}, which is how a script goes through a string. Nothing for any other form.
std::optional<Source> Lowering::character(const Parameter& node) {
  if (!program_.optimised || node.op != ParameterOp::Slice || node.second == nullptr || node.second->source != "1" ||
      node.form != ParameterForm::Value || node.subscript != nullptr || node.all != 0 ||
      !(is_name(node.name) || (node.name.size() == 1 && node.name[0] > '0' && node.name[0] <= '9'))) {
    return std::nullopt;
  }
  const std::string_view offset = node.first->source;
  const std::string_view index = offset.substr(0, name_length(offset));
  if (index.empty() || (offset != index && offset.substr(index.size()) != "++")) return std::nullopt;
  const Reg result = out_.reg();
  const Source subject = load(node, 0);
  out_.emit(Op::Character, result, subject, out_.name(index), offset != index ? mode::kThenNext : 0);
  return result;
}

Source Lowering::parameter(const Parameter& node) {
  if (node.form == ParameterForm::Length) {
    if (node.all != 0) return load(node, mode::kCount);
    const Reg result = out_.reg();
    const RegScope registers(out_);
    const Source measured = load(node, node.subscript != nullptr ? mode::kAllowUnset | mode::kCount : 0);
    if (state_.dash && (node.name == "@" || node.name == "*")) out_.emit(Op::Join, in_register(measured));
    out_.emit(Op::Length, result, measured);
    return result;
  }
  if (node.op == ParameterOp::None) return load(node, 0);
  const uint8_t doubled = node.doubled ? mode::kDoubled : 0;
  if (node.op == ParameterOp::TrimPrefix || node.op == ParameterOp::TrimSuffix) {
    const Reg result = out_.reg();
    const RegScope registers(out_);
    const Source subject = before(load(node, 0), node.first);
    out_.emit(Op::Trim, result, subject, text(node.first, TextUse::Glob),
              doubled | (node.letter == '%' ? mode::kAtEnd : 0));
    return result;
  }

  if (const std::optional<Source> found = character(node)) return *found;
  Source reference;
  const bool slices = node.op == ParameterOp::Slice;
  const bool attributes = node.op == ParameterOp::Transform && node.letter == 'a';  // which applies set -u itself
  const Reg result =
      in_register(load(node, mode::kKeepUnset | (slices ? mode::kWithZero : 0) | (attributes ? mode::kAllowUnset : 0),
                       node.op == ParameterOp::Transform ? &reference : nullptr));
  const RegScope registers(out_);
  if (slices) {
    const IntReg offset = arithmetic(*node.first);
    const bool one_long = program_.optimised && node.second != nullptr && node.second->source == "1";
    const IntReg length = node.second != nullptr && !one_long ? arithmetic(*node.second) : offset;
    out_.emit(Op::Slice, result, offset, length,
              one_long                 ? mode::kOneLong
              : node.second != nullptr ? mode::kHasLength
                                       : 0);
  } else if (node.op == ParameterOp::Replace) {
    const Source pattern = before(text(node.first, TextUse::Glob), node.second);
    const uint8_t anchor = node.letter == '#' ? mode::kAtStart : node.letter == '%' ? mode::kAtEnd : 0;
    out_.emit(Op::Replace, result, pattern, text(node.second, TextUse::Replacement), doubled | anchor);
  } else if (node.op == ParameterOp::ChangeCase) {
    out_.emit(Op::ChangeCase, result, text(node.first, TextUse::Glob), node.letter, doubled);
  } else {
    out_.emit(Op::Transform, result, reference, node.letter);
  }
  return result;
}

// ${x:-word} and its kin. The word goes to the same sink, since its own quotes decide how it splits.
void Lowering::choice(const Part& part, Sink& sink) {
  const Parameter& node = *part.parameter;
  const uint8_t test = (node.colon ? mode::kColon : 0) | (part.quoted ? mode::kQuoted : 0);
  Source reference;
  const Reg found = in_register(
      load(node, mode::kKeepUnset | mode::kAllowUnset, node.op == ParameterOp::Assign ? &reference : nullptr));
  const Label is_set = out_.label();
  const Label done = out_.label();
  const bool was_started = sink.started;
  const auto put_word = [&] {
    const bool outer = std::exchange(sink.split_literals, true);
    // "${x:-}" and "${x:-$@}" make a field, even where "$@" makes none.
    const bool has_list = may_be_list(part);
    if (part.quoted && (node.first->parts.empty() || (sink.fields && has_list)))
      put(out_.constant(""), {PartKind::Literal, true, part.beside_list && !has_list}, sink);
    parts(*node.first, sink);
    sink.split_literals = outer;
    start(sink);
  };
  out_.emit(Op::JumpIfSet, found, {}, is_set, test);
  if (node.op == ParameterOp::Assign) {
    out_.emit(Op::AssignDefault, found, reference, text(node.first));
  } else if (node.op == ParameterOp::Require) {
    out_.emit(Op::FailUnset, {}, out_.constant(node.name), text(node.first), test);
  } else {
    if (node.op == ParameterOp::Default) put_word();
    else put(found, part, sink);  // empty, or a list of no words
    out_.jump(Op::Jump, done);
  }
  out_.place(is_set);
  sink.started = was_started;
  if (node.op == ParameterOp::Alternate) put_word();
  else put(found, part, sink);
  out_.place(done);
}

}  // namespace fuelsh
