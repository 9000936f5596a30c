// What is known of a word's value, and what expanding it can run.
#include <algorithm>

#include "frontend/braces.h"
#include "frontend/survey.h"
#include "runtime/base/caught.h"

namespace fuelsh {

using namespace ast;

namespace {

constexpr size_t kMostAlternatives = 1024;

bool expands_braces(const Word& word) { return word.has_braces && has_brace_expansion(word.source); }

// Where the first character that globbing may change is. A [ matters only if a ] may follow it.
size_t find_glob(const Part& part, bool closer_may_follow) {
  if (part.quoted) return kNowhere;
  const std::string_view text = part.text;
  const size_t parenthesis = text.find('(');  // of extglob, after its operator
  const size_t bracket = text.find('[');
  const bool closed = bracket != kNowhere && (closer_may_follow || text.find(']', bracket) != kNowhere);
  return std::min({text.find_first_of("*?"), closed ? bracket : kNowhere,
                   parenthesis == kNowhere || parenthesis == 0 ? parenthesis : parenthesis - 1});
}

bool gives_one_field(const Part& part) {
  if (!part.quoted) return false;
  const Parameter* parameter = part.parameter;
  if (parameter == nullptr) return true;
  if (parameter->list_kind() == '@' || parameter->form == ParameterForm::Indirect) return false;
  if (parameter->op != ParameterOp::Default && parameter->op != ParameterOp::Alternate) return true;
  charge_bytes(parameter->first->source.size(), price::kScan);
  return !contains_any(parameter->first->source, "@!");  // "${x:-$@}"
}

// Braces work on the source, so {$,}{x@P} and {Z..a} make syntax that was not there. Plain text and names cannot.
bool braces_may_make_syntax(const Word& word) {
  const std::string_view source = word.source;
  if (has_range_through_quotes(source)) return true;
  for (const Part& part : word.parts) {
    const Parameter* parameter = part.parameter;
    const bool plain = parameter != nullptr
                           ? parameter->form == ParameterForm::Value && parameter->op == ParameterOp::None &&
                                 parameter->subscript == nullptr && is_name_char(parameter->name[0])
                           : part.kind <= PartKind::Tilde && !contains_any(part.text, "$`'\"\\<>(");
    if (!plain) return true;
  }
  return word.assignment != nullptr && contains_any(source, "$`<>");
}

}  // namespace

Survey::Argument Survey::literal_start(const Word& word, bool globs) {
  Argument known{.literal = true, .word = &word};
  String start;
  for (const Part& part : word.parts) {
    if (part.kind != PartKind::Literal) {
      const bool is_process = part.kind == PartKind::ProcessIn || part.kind == PartKind::ProcessOut;
      if (known.literal && is_process) start += '/';
      known.literal = false;
      if (!globs || gives_one_field(part)) continue;
      known.single = false;
      start.clear();  // splitting starts new fields
      continue;
    }
    charge_bytes(part.text.size(), price::kByteLoop);
    const size_t glob = globs ? find_glob(part, part.next != nullptr) : kNowhere;
    if (known.literal) start += part.text.substr(0, glob);
    if (glob != kNowhere) known.literal = known.single = false;
  }
  known.start = arena_.copy(start);
  return known;
}

Survey::Argument Survey::argument(const Word& word) {
  if (expands_braces(word)) {
    const std::string_view before = word.source.substr(0, word.source.find_first_of("{$`'\"\\*?[(~<>@+!"));
    const bool splits = contains_any(word.source, "$`") || braces_may_make_syntax(word);
    return {.start = splits ? "" : before, .single = false, .word = &word};
  }
  return word.assignment != nullptr ? declared_argument(word) : literal_start(word, true);
}

// NAME=VALUE after `declare` and its kin is neither split nor globbed.
Survey::Argument Survey::declared_argument(const Word& word) {
  const Assignment& assignment = *word.assignment;
  if (assignment.subscript != nullptr || assignment.value == nullptr) return {.start = assignment.name, .word = &word};
  const Argument value = literal_start(*assignment.value, false);
  const String start = String(assignment.name).append(assignment.append ? "+=" : "=").append(value.start);
  return {.start = arena_.copy(start), .literal = value.literal, .word = &word};
}

void Survey::expand_fields(const Word& word) {
  if (word.assignment != nullptr) expand(*word.assignment);
  else expand(&word);
  if (word.assignment == nullptr && !literal_start(word, true).single) may_abandon();  // failglob
  if (expands_braces(word) && braces_may_make_syntax(word)) expand_alternatives(word);
}

// The word as it stands has been walked. What braces make of it adds only the substitutions that are new.
void Survey::expand_alternatives(const Word& word) {
  StringMap<bool> seen;
  const auto is_new = [&](const Part& part) { return part.body == nullptr || !std::exchange(seen[part.text], true); };
  for (const Part& part : word.parts) is_new(part);
  size_t count = 0;
  const auto walk_alternative = [&](std::string_view source) {
    if (++count > kMostAlternatives) throw SyntaxError();  // the only way to stop the expansion
    charge_bytes(source.size(), price::kCompile);
    const Word* alternative = Parser(arena_.copy(source), line_, state_, arena_).parse_word(WordMode::Whole);
    for (const Part& part : alternative->parts) {
      if (is_new(part)) descend([&] { expand(part); });
    }
  };
  if (caught<SyntaxError>([&] { expand_braces(word.source, walk_alternative); }))
    hidden(word.source, "has braces that may make a command substitution");
}

void Survey::expand(const Word* word) {
  if (word == nullptr) return;
  for (const Part& part : word->parts) {
    if (part.kind > PartKind::Tilde) descend([&] { expand(part); });
  }
}

void Survey::expand(const Part& part) {
  charge(price::kItem);
  switch (part.kind) {
    case PartKind::Literal:
    case PartKind::Tilde: return;
    case PartKind::Invalid: return may_abandon();
    case PartKind::Parameter: return expand(*part.parameter);
    case PartKind::Arithmetic:
      if (const Facts::Scope scope(facts_); !arithmetic(part.word)) may_abandon();
      return;
    case PartKind::Command:
    case PartKind::ProcessIn:
    case PartKind::ProcessOut:
      // The lines before the error still run.
      if (part.body == nullptr) hidden(part.text, "is in backquotes, and has a syntax error");
      return perhaps(part.body);
  }
}

void Survey::expand(const Parameter& parameter) {
  const std::string_view name = parameter.name;
  const bool indirect = parameter.form == ParameterForm::Indirect;
  if (parameter.subscript != nullptr) {
    expand(parameter.subscript);
    subscript(name, *parameter.subscript);
  }
  if (indirect) {
    const Id known = doubt(name, "names the variable to read, and a subscript in that name can run commands");
    if (parameter.all != 0) facts_.refute(known);
    else derive_from_variable(known, name, parameter.subscript != nullptr);
  }
  if (indirect || parameter.op == ParameterOp::Slice || parameter.op == ParameterOp::Require) may_abandon();
  if (parameter.op == ParameterOp::Transform && parameter.letter == 'P')
    hidden(name, "is expanded as a prompt, which can run commands");
  for (const Word* operand : {parameter.first, parameter.second}) {
    const Facts::Scope scope(facts_);
    if (parameter.op == ParameterOp::Slice) arithmetic(operand);
    else expand(operand);
  }
  if (parameter.op != ParameterOp::Assign) return;
  may_abandon();
  derive_number(assigned(name), parameter.first, Use::Text);
  if (parameter.subscript == nullptr && parameter.all == 0) return;
  made_array(name);
  // The subscript's value is expanded again, as part of a name.
  if (parameter.subscript != nullptr && !literal_start(*parameter.subscript, false).literal)
    derive_number(doubt(name, "is assigned through a subscript that can run commands"), parameter.subscript, Use::Text);
  else if (parameter.subscript != nullptr && contains_any(parameter.subscript->source, "$`"))
    hidden(name, "is assigned through a subscript that can run commands");
}

void Survey::expand(const Assignment& assignment) {
  expand(assignment.subscript);
  expand(assignment.value);
  for (const Element& element : assignment.elements) {
    expand(element.key);
    expand_fields(*element.value);
  }
}

}  // namespace fuelsh
