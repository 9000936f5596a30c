// Simple commands: assignments, redirections, calls, and the builtins that have instructions of their own.
#include <algorithm>

#include "compiler/lowering.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

namespace {

// An unquoted $name or $((...)) and nothing else: usually a number, which cannot split.
bool is_lone_scalar(const Word& word) {
  if (word.parts.size != 1) return false;
  const Part& part = *word.parts.first;
  if (part.kind == PartKind::Arithmetic) return true;
  return part.kind == PartKind::Parameter && part.parameter->op == ParameterOp::None &&
         part.parameter->list_kind() == 0 && part.parameter->form != ParameterForm::Indirect;
}

// NAME[...] with its brackets unquoted, and quotes or expansions between them.
bool is_element(const Word& word) {
  const std::string_view subscript = word.source.substr(name_length(word.source));
  return word.parts.size > 1 && subscript.size() < word.source.size() && subscript.starts_with('[') &&
         find_closer(subscript) == subscript.size() - 1;
}

// dash lacks some operators of test, and is stricter about the operands of others.
bool is_tested_alike_by_dash(std::string_view name) {
  constexpr std::string_view kOthers[] = {"==", "-nt", "-ot", "-a", "-o", "-t", "-v", "-N", "-R"};
  return std::ranges::find(kOthers, name) == std::end(kOthers);
}

// The N of q=("${q[@]:N}" ...), or 0 for q=("${q[@]}" ...). That is a queue, which need not be copied.
std::optional<std::string_view> first_kept_by(const Assignment& node) {
  if (node.append || node.elements.empty() || node.elements.first->value->parts.size != 1) return std::nullopt;
  const Part& part = *node.elements.first->value->parts.first;
  const Parameter* own = part.parameter;
  if (own == nullptr || !part.quoted || own->name != node.name || own->all != '@' || own->form != ParameterForm::Value)
    return std::nullopt;
  for (const Element& element : node.elements) {
    if (element.key != nullptr) return std::nullopt;
  }
  if (own->op == ParameterOp::None) return "0";
  int64_t first = -1;
  if (own->op == ParameterOp::Slice && own->second == nullptr) parse_canonical_integer(own->first->source, first);
  return first >= 0 ? std::optional(own->first->source) : std::nullopt;
}

}  // namespace

void Lowering::simple(const Simple& node) {
  begin_command(node);
  const bool scoped =
      !node.redirects.empty() || node.substitutes_processes || (!node.assignments.empty() && !node.words.empty());
  if (!scoped && node.words.empty()) return assignments_only(node);
  if (is_plain_local(node)) return plain_local(node);
  if (!scoped && program_.optimised && fast_builtin(node)) return;
  if (scoped && state_.dash) return scoped_in_dash(node);

  const Label done = out_.label();
  const std::string_view name = node.words.empty() ? "" : literal_name(*node.words.first);
  if (scoped) out_.emit(Op::ScopeBegin, {}, out_.name(name), done);
  const bool unsets =
      !state_.dash &&
      (name == "unset" || (name == "command" && node.words.size > 1 && node.words.first->next->bare() == "unset"));
  if (name.empty()) out_.emit(Op::BeginBare);
  for (const Word& word : node.words) {
    if (unsets && is_element(word)) unset_argument(word, name);
    else if (name.empty() || &word != node.words.first) fields(word);
  }

  // In `x=1 cmd >$x` the redirection sees the old x, and in `x=$(a) cmd 2>f` the substitution the old stderr.
  Vector<Source> targets;
  if (node.words.empty()) {
    for (const Assignment& each : node.assignments) assignment(each, 0);
  } else if (!node.assignments.empty()) {
    for (const Redirect& each : node.redirects) targets.push_back(in_register(redirect_target(each)));
    temporary_assignments(node);
  }
  uint8_t call_mode = scoped ? mode::kScoped : 0;
  if (!node.redirects.empty() && !node.words.empty()) {
    out_.emit(Op::Trace, {}, out_.constant(name));
    call_mode |= mode::kAlreadyTraced;
  }
  size_t index = 0;
  for (const Redirect& each : node.redirects) {
    const RegScope registers(out_);
    redirect(each, targets.empty() ? redirect_target(each) : targets[index++]);
  }

  if (node.words.empty()) out_.emit(Op::EndBare);
  else if (name.empty()) out_.emit(Op::CallFirst, {}, {}, {}, call_mode);
  else if (const auto* steering = std::ranges::find(kSteeringNames, name);
           steering != std::end(kSteeringNames) && !scoped && program_.optimised && !state_.dash)
    out_.emit(Op::Steer, {}, out_.name(name), static_cast<int32_t>(steering - kSteeringNames));
  else out_.emit(Op::Call, {}, out_.name(name), {}, call_mode);
  if (scoped) out_.emit(Op::ScopeEnd);
  out_.place(done);
  check_status();
}

bool Lowering::fast_builtin(const Simple& node) {
  const std::string_view name = node.words.first->bare();
  if (node.words.size == 1 && (name == ":" || name == "true" || name == "false")) {
    out_.emit(Op::Fixed, {}, out_.name(name), name == ":" ? 0 : name == "true" ? 1 : 2);
  } else if ((name != "[" && name != "test") || !fast_test(node, name == "test")) {
    return false;
  }
  check_status();
  return true;
}

bool Lowering::fast_test(const Simple& node, bool spelled_test) {
  if (!spelled_test && node.words.last->bare() != "]") return false;
  const uint32_t count = node.words.size - (spelled_test ? 1 : 2);
  if (count != 2 && count != 3) return false;
  int32_t flags = spelled_test ? kSpelledTest : 0;
  const auto usable = [&](const Word& word, TestFlags split) {
    if (is_one_field(word)) return true;
    flags |= split;
    return is_lone_scalar(word);
  };
  const Word& first = *node.words.first->next;
  const Word& second = *first.next;
  if (state_.dash && !is_tested_alike_by_dash(count == 2 ? first.bare() : second.bare())) return false;
  if (count == 2) {
    if (!is_unary_test(first.bare()) || !usable(second, kSplitLeft)) return false;
    out_.emit(Op::TestUnary, flags, text(&second), first.bare()[1]);
    return true;
  }
  const std::optional<BinaryTest> test = binary_test_named(second.bare());
  if (!test || *test == BinaryTest::Regex || !usable(first, kSplitLeft) || !usable(*second.next, kSplitRight))
    return false;
  const Source left = before(text(&first), second.next);
  out_.emit(Op::TestBinary, flags, left, text(second.next), static_cast<uint8_t>(*test));
  return true;
}

void Lowering::plain_local(const Simple& node) {
  const Chain<Word> names{node.words.first->next};
  int32_t mask = 0;
  int32_t count = 0;
  for (const Word& word : names) {
    const RegScope registers(out_);
    if (word.assignment != nullptr) out_.emit(Op::Push, {}, text(word.assignment->value));
    mask |= static_cast<int32_t>(word.assignment != nullptr) << count++;
  }
  const auto first = static_cast<int32_t>(program_.names.size());
  for (const Word& word : names) out_.name(word.assignment != nullptr ? word.assignment->name : word.bare());
  out_.emit(Op::Local, mask, first, count);
  check_status();
}

void Lowering::assignments_only(const Simple& node) {
  if (node.substitutes) out_.emit(Op::BeginBare);
  for (const Assignment& each : node.assignments) {
    assignment(each, each.next == nullptr && !node.substitutes ? mode::kEndsCommand : 0);
  }
  if (!node.substitutes) return;
  out_.emit(Op::EndBare);
  check_status();
}

void Lowering::assignment(const Assignment& node, uint8_t mode) {
  const RegScope registers(out_);
  if (node.append) mode |= mode::kAppend;
  if (node.value == nullptr) {
    if (node.subscript != nullptr) {
      return fail(formatted("{}[{}]: cannot assign list to array member", node.name, node.subscript->source));
    }
    return array_assignment(node, mode);
  }
  if (node.subscript != nullptr) {
    if (node.subscript->source.empty()) return fail(formatted("{}[]: bad array subscript", node.name));
    const Source value = before(text(node.value), node.subscript);
    const Reg key = in_register(subscript(*node.subscript, node.name));
    site_.trace = out_.span(node.source.substr(0, node.name.size() + node.subscript->source.size() + 2));
    out_.add_site(site_);
    return out_.emit(Op::StoreElement, key, out_.name(node.name), value, mode);
  }
  if (const Chain<Part>& parts = node.value->parts;
      program_.optimised && parts.size == 1 && parts.first->kind == PartKind::Arithmetic && !node.append) {
    const IntReg number = arithmetic(*parts.first->word);
    return out_.emit(Op::IntStore, number, out_.name(node.name), {}, mode);
  }
  const Source value = text(node.value);
  out_.emit(Op::Store, {}, out_.name(node.name), value, mode);
}

void Lowering::array_assignment(const Assignment& node, uint8_t mode) {
  const Reg kept = out_.reg();
  if (const std::optional<std::string_view> first_kept = first_kept_by(node)) {
    const Label others = out_.label();
    out_.emit(Op::Move, out_.reg(), out_.constant(*first_kept));
    out_.emit(Op::KeepElements, kept, out_.name(node.name), others);
    const Label done = out_.label();
    const Label associative = out_.label();
    out_.emit(Op::JumpIfAssoc, {}, out_.name(node.name), associative);
    fields(*node.elements.first->value);
    out_.place(others);
    elements({node.elements.first->next});
    out_.jump(Op::Jump, done);
    out_.place(associative);
    literal_pairs(node);
    out_.place(done);
    mode |= mode::kMayKeep;
  } else {
    array_literal(node);
  }
  out_.emit(Op::StoreArray, kept, out_.name(node.name), out_.constant(node.source), mode);
}

void Lowering::temporary_assignments(const Simple& node) {
  uint8_t opens = mode::kOpensScope;
  const uint8_t naming = literal_name(*node.words.first).empty() ? mode::kNameInFields : 0;
  for (const Assignment& each : node.assignments) {
    const RegScope registers(out_);
    if (each.subscript != nullptr) {
      fail(formatted("`{}[{}]': not a valid identifier", each.name, each.subscript->source), mode::kWarning);
      continue;
    }
    // An environment holds no arrays: a=(1 2) cmd passes the text.
    const Source value =
        each.value != nullptr ? text(each.value) : out_.constant(each.source.substr(each.source.find('(')));
    out_.emit(Op::StoreTemporary, {}, out_.name(each.name), value,
              std::exchange(opens, 0) | naming | (each.append ? mode::kAppend : 0));
  }
}

void Lowering::declaration_argument(const Assignment& node) {
  const RegScope registers(out_);
  const std::string_view sign = node.append ? "+=" : "=";
  Sink sink{.reg = out_.reg(), .started = true};
  if (node.subscript == nullptr) {
    out_.emit(Op::Move, sink.reg, out_.constant(node.source.substr(0, node.name.size() + sign.size())));
  } else {
    out_.emit(Op::Move, sink.reg, out_.constant(node.source.substr(0, node.name.size() + 1)));
    parts(*node.subscript, sink);
    out_.emit(Op::Append, sink.reg, out_.constant(formatted("]{}", sign)));
  }
  if (node.value != nullptr) {
    parts(*node.value, sink);
  } else {
    const IntReg mark = out_.int_reg();
    out_.emit(Op::MarkFields, mark);
    out_.emit(Op::Push, {}, Source(sink.reg));
    array_literal(node);
    out_.emit(Op::TakeFields, sink.reg, mark, {}, mode::kCompound);
  }
  out_.emit(Op::Push, {}, Source(sink.reg));
}

// unset expands the subscripts that it is given, but not that of m["$k"], which would run the key as code.
void Lowering::unset_argument(const Word& word, std::string_view command) {
  const RegScope registers(out_);
  const IntReg mark = out_.int_reg();
  out_.emit(Op::MarkFields, mark);
  fields(word);
  out_.emit(Op::ProtectKey, mark, out_.name(command));
}

// The words of m=($k $v) are not split if m is associative, which may be known only when it runs.
void Lowering::array_literal(const Assignment& node) {
  if (node.kind == ArrayKind::Associative) return pairs(node.elements);
  bool differs = false;
  for (const Element& element : node.elements) differs |= element.key != nullptr || !is_one_field(*element.value);
  if (node.kind == ArrayKind::Indexed || !differs || node.elements.first->key != nullptr)
    return elements(node.elements);
  const Label associative = out_.label();
  const Label done = out_.label();
  out_.emit(Op::JumpIfAssoc, {}, out_.name(node.name), associative);
  elements(node.elements);
  out_.jump(Op::Jump, done);
  out_.place(associative);
  literal_pairs(node);
  out_.place(done);
}

void Lowering::literal_pairs(const Assignment& node) {
  const size_t start = node.source.find('(') + 1;
  out_.emit(Op::PushPairs, {}, out_.constant(node.source.substr(start, node.source.size() - start - 1)));
}

void Lowering::pairs(const Chain<Element>& list) {
  if (list.empty() || list.first->key != nullptr) return elements(list);
  for (const Element& element : list) {
    const RegScope registers(out_);
    Sink sink{.reg = out_.reg()};
    if (element.key != nullptr) {  // only the first element decides whether there are subscripts
      put(out_.constant("["), {PartKind::Literal}, sink);
      parts(*element.key, sink);
      put(out_.constant(element.append ? "]+=" : "]="), {PartKind::Literal}, sink);
    }
    parts(*element.value, sink);
    start(sink);
    out_.emit(Op::Push, {}, Source(sink.reg));
  }
}

void Lowering::elements(const Chain<Element>& list) {
  for (const Element& element : list) {
    const RegScope registers(out_);
    if (element.key == nullptr) {
      fields(*element.value);
      continue;
    }
    out_.emit(Op::PushKeyMark, {}, {}, {}, element.append ? mode::kAppend : 0);
    out_.emit(Op::Push, {}, text(element.key));
    out_.emit(Op::Push, {}, text(element.value));
  }
}

Source Lowering::redirect_target(const Redirect& node) {
  if (node.kind >= RedirectKind::HereDocument || state_.posix || is_one_field(*node.target)) return text(node.target);
  const Reg target = out_.reg();
  const IntReg mark = out_.int_reg();
  out_.emit(Op::MarkFields, mark);
  fields(*node.target);
  out_.emit(Op::TakeTarget, target, mark, out_.constant(node.target->source));
  return target;
}

void Lowering::redirect(const Redirect& node, Source target) {
  const int32_t fd = !node.variable.empty() ? kNamedDescriptor : std::min(node.descriptor(), kNamedDescriptor - 1);
  const bool copies = node.kind == RedirectKind::CopyInput || node.kind == RedirectKind::CopyOutput;
  const std::string_view spelled = node.variable.empty() && copies ? node.target->source : node.variable;
  out_.emit(Op::Redirect, fd, target, out_.constant(spelled), static_cast<uint8_t>(node.kind));
}

}  // namespace fuelsh
