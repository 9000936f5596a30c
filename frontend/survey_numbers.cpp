// Arithmetic evaluates text, and with x='a[$(rm f)]', $((x)) runs rm. So whatever it reads must be proved a number.
#include <algorithm>

#include "frontend/survey.h"

namespace fuelsh {

using namespace ast;

namespace {

constexpr std::string_view kEvaluated = "is evaluated as arithmetic and may not be a number, so it can run commands";
constexpr std::string_view kUnreadable = "is arithmetic that cannot be read before it runs";

bool is_integer(std::string_view text) {
  int64_t ignored = 0;
  return parse_canonical_integer(text, ignored);
}

// {1..9}, {0..20..5} or {1,2}
bool is_braced_integers(std::string_view text) {
  if (!text.starts_with('{') || !text.ends_with('}')) return false;
  text = text.substr(1, text.size() - 2);
  const std::string_view separator = contains(text, ',') ? "," : "..";
  size_t count = 1;
  for (size_t end = 0; (end = text.find(separator)) != kNowhere; text.remove_prefix(end + separator.size()), ++count) {
    if (!is_integer(text.substr(0, end))) return false;
  }
  return is_integer(text) && count > 1 && (count <= 3 || separator == ",");
}

bool is_shell_number(std::string_view name) {
  constexpr std::string_view kNames[] = {"RANDOM",  "SRANDOM", "SECONDS",       "EPOCHSECONDS", "LINENO",
                                         "BASHPID", "PPID",    "BASH_SUBSHELL", "OPTIND",       "PIPESTATUS"};
  return (name.size() == 1 && contains("#?$!", name[0])) || std::ranges::find(kNames, name) != std::end(kNames);
}

// The command whose output a substitution gives, if that is one simple command with its output untouched.
const Simple* last_stage(const Command* body) {
  for (const CommandKind kind : {CommandKind::List, CommandKind::Pipeline}) {
    if (body == nullptr || body->kind != kind) continue;
    const Chain<Command>& items = body->as<Sequence>().items;
    body = kind == CommandKind::Pipeline || items.size == 1 ? items.last : nullptr;
  }
  if (body == nullptr || body->kind != CommandKind::Simple || body->as<Simple>().words.empty()) return nullptr;
  if (body->substitutes_processes) return nullptr;  // >(...) shares its output
  for (const Redirect& redirect : body->redirects) {
    if (redirect.descriptor() != 0) return nullptr;
  }
  return &body->as<Simple>();
}

}  // namespace

void Survey::hidden_unless_number(const Argument& argument, std::string_view subject, std::string_view reason) {
  derive_number(doubt(subject, reason), argument.word, Use::List);
}

// An empty value counts as a number.
void Survey::derive_number(Id conclusion, const Word* word, Use use) {
  if (word->assignment != nullptr || word->parts.size > 1) return facts_.refute(conclusion);
  if (word->parts.empty() || (use == Use::List && is_braced_integers(word->bare()))) return;
  if (word->has_braces) return facts_.refute(conclusion);
  descend([&] { derive_number(conclusion, *word->parts.first, use); });
}

void Survey::derive_number(Id conclusion, const Part& part, Use use) {
  if (part.kind == PartKind::Literal) {
    if (!part.text.empty() && !is_integer(part.text)) facts_.refute(conclusion);
    return;
  }
  if (use == Use::List && !part.quoted) facts_.derive(conclusion, facts_.about(Kind::Untouched, "IFS"));
  if (part.kind == PartKind::Parameter) derive_number(conclusion, *part.parameter, use);
  else if (part.kind == PartKind::Command) derive_printed_number(conclusion, part.body, part.quoted ? Use::Text : use);
  else if (part.kind != PartKind::Arithmetic) facts_.refute(conclusion);
}

void Survey::derive_number(Id conclusion, const Parameter& parameter, Use use) {
  if (parameter.form == ParameterForm::Length) return;
  if (parameter.all != 0 && (parameter.all != '@' || use != Use::List)) return facts_.refute(conclusion);
  if (parameter.form == ParameterForm::Keys)
    return facts_.derive(conclusion, facts_.about(Kind::NoTable, parameter.name));
  const bool has_default = parameter.op == ParameterOp::Default;
  if (parameter.form != ParameterForm::Value || (parameter.op != ParameterOp::None && !has_default))
    return facts_.refute(conclusion);
  if (has_default) derive_number(conclusion, parameter.first, Use::Text);
  derive_from_variable(conclusion, parameter.name, parameter.subscript != nullptr || parameter.all != 0);
}

// $(wc -l < file), $(... | wc -c), $(date +%s) and, in a list, $(seq 1 "$n").
void Survey::derive_printed_number(Id conclusion, const Command* body, Use use) {
  const Simple* stage = last_stage(body);
  if (stage == nullptr) return facts_.refute(conclusion);
  const std::string_view name = stage->words.first->bare();
  const std::string_view only = stage->words.size == 2 ? stage->words.last->bare() : "";
  facts_.derive(conclusion, facts_.about(Kind::NoFunction, name));
  if (name == "seq" && use == Use::List) {
    for (const Word* word = stage->words.first->next; word != nullptr; word = word->next)
      derive_number(conclusion, word, Use::List);
  } else if (!(name == "wc" && only.size() == 2 && only[0] == '-' && contains("lwcmL", only[1])) &&
             !(name == "date" && only == "+%s")) {
    facts_.refute(conclusion);
  }
}

void Survey::derive_from_variable(Id conclusion, std::string_view name, bool element) {
  const Id number = facts_.about(Kind::Number, name);
  facts_.derive(conclusion, number);
  if (!is_shell_number(name)) facts_.derive_here(conclusion, element ? facts_.about(Kind::Numbers, name) : number);
}

// The word's text, with a hole for each expansion, which must be a number.
std::string_view Survey::formula(const Word& word) {
  String text;
  for (const Part& part : word.parts) {
    if (part.kind == PartKind::Literal) {
      text += part.text;
      continue;
    }
    const std::string_view subject = part.parameter != nullptr ? part.parameter->name : word.source;
    derive_number(doubt(subject, kEvaluated), part, Use::Text);
    if (std::string_view(text).ends_with("10#")) text.resize(text.size() - 3);
    text += kHole;
  }
  return arena_.copy(text);
}

bool Survey::arithmetic(const Word* word) {
  expand(word);
  return word == nullptr || arithmetic(formula(*word));
}

bool Survey::arithmetic(std::string_view text) {
  charge_bytes(text.size(), price::kCompile);
  if (trim_space(text).empty()) return true;
  const ParsedArithmetic parsed = parse_arithmetic_text(text, max_nesting_, arena_);
  if (parsed.root != nullptr) return evaluate(*parsed.root, true) && !contains(text, kHole);
  if (std::ranges::any_of(text, is_name_start)) hidden(text, kUnreadable);
  return false;
}

// `always` says that the node is evaluated whenever the whole is.
bool Survey::evaluate(const Expression& node, bool always) {
  charge(price::kItem);
  const auto operand = [&](const Expression& each, bool certain) {
    return descend([&] { return evaluate(each, certain); });
  };
  if (node.kind == ExpressionKind::Variable) {
    if (node.has_subscript) subscript(node.name, node.subscript);
    derive_from_variable(doubt(node.name, kEvaluated), node.name, node.has_subscript);
    return !node.has_subscript;
  }
  const auto may_fail = [](Operator op, const Expression& right) {
    const bool divides = op == Operator::Divide || op == Operator::Remainder;
    return (divides || op == Operator::Power) && (right.kind != ExpressionKind::Number || right.number <= 0);
  };
  if (node.kind < ExpressionKind::Assign) {
    bool succeeds = true;
    for (const Expression& each : node.operands) {
      const bool skippable =
          node.kind == ExpressionKind::Conditional || each.joiner == Operator::And || each.joiner == Operator::Or;
      succeeds &= operand(each, always && !skippable) && !may_fail(each.joiner, each);
    }
    return succeeds;
  }
  const Expression& target = *node.operands.first;
  const Expression& value = *node.operands.last;
  const bool overwrites = node.kind == ExpressionKind::Assign && node.op == Operator::None;
  if (!overwrites) operand(target, false);
  else if (target.has_subscript) subscript(target.name, target.subscript);
  const bool succeeds = node.kind != ExpressionKind::Assign || (operand(value, always) && !may_fail(node.op, value));
  const Id number = assigned(target.name);
  if (target.has_subscript) made_array(target.name);
  else if (always) facts_.establish(number);
  return succeeds && !target.has_subscript && is_writable(target.name);
}

// An error fails only the command, which may then have assigned nothing.
void Survey::arithmetic_command(const Word* word) {
  expand(word);
  const std::string_view text = formula(*word);
  bool succeeds = false;
  {
    const Facts::Scope trial(facts_);
    succeeds = arithmetic(text);
  }
  if (succeeds) arithmetic(text);
}

void Survey::let(const Argument& expression) {
  if (!expression.single || expression.word->assignment != nullptr) return hidden(expression.word->source, kUnreadable);
  const Facts::Scope scope(facts_);
  arithmetic(formula(*expression.word));
}

// Whether to count on the array being associative.
bool Survey::is_key(std::string_view array) {
  if (facts_.holds(facts_.about(Kind::NoTable, array))) return false;
  facts_.derive_here(doubt(array, "may not be an associative array here, and then its subscript can run commands"),
                     facts_.about(Kind::Table, array));
  return true;
}

void Survey::subscript(std::string_view array, const Word& word) {
  if (is_integer(word.bare()) && word.bare()[0] != '-') return;
  const bool key = is_key(array);
  if (!key || word.bare().empty()) may_abandon();  // an empty key is an error, as a bad index is
  if (key) return;
  const Facts::Scope scope(facts_);
  arithmetic(formula(word));
}

// One that is part of a name or an expression, and is expanded when that is used.
void Survey::subscript(std::string_view array, std::string_view text) {
  if (text == "@" || text == "*") return;
  if (contains_any(text, "$`")) return hidden(array, "has a subscript that is expanded a second time");
  may_abandon();
  if (is_key(array)) return;
  const Facts::Scope scope(facts_);
  descend([&] { arithmetic(text); });
}

}  // namespace fuelsh
