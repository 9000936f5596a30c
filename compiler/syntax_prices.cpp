#include "compiler/syntax_prices.h"

#include <algorithm>

#include "runtime/base/recursion.h"
#include "runtime/base/text.h"

namespace fuelsh {

using namespace ast;

namespace {

int64_t price_of_list(uint32_t words) {
  constexpr uint32_t kFreeWords = 5;
  return syntax_price::kWord * (std::max(words, kFreeWords) - kFreeWords);
}

// The longest operator is read first, so <<= is one. The colon of a ? : and brackets are not counted.
int64_t count_operators(std::string_view text) {
  int64_t count = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char first = text[at];
    if (is_name_start(first) || is_digit(first) || first == ' ' || !contains("+-*/%<>=!~&|^?,[", first)) continue;
    count += first == '[' ? syntax_price::kSubscript : syntax_price::kOperator;
    if (at + 1 < text.size() && text[at + 1] == first && contains("+-*<>&|", first)) ++at;
    if (at + 1 < text.size() && text[at + 1] == '=') ++at;
  }
  return count;
}

int64_t price_if_any(const Word* word) { return word != nullptr ? price_of(*word) : 0; }

int64_t price_of_subscript(const Word* word) {
  return word != nullptr ? syntax_price::kSubscript + price_of_arithmetic(*word) : 0;
}

int64_t price_of_parameter(const Parameter& node) {
  int64_t price = syntax_price::kExpansion + price_of_subscript(node.subscript);
  if (node.all != 0) price += syntax_price::kSubscript;
  if (node.form != ParameterForm::Value) price += syntax_price::kModifier;
  if (node.op == ParameterOp::None) return price;
  for (const Word* operand : {node.first, node.second}) {
    if (operand != nullptr) price += node.op == ParameterOp::Slice ? price_of_arithmetic(*operand) : price_of(*operand);
  }
  return price + syntax_price::kModifier;
}

int64_t price_of_part(const Part& part) {
  switch (part.kind) {
    case PartKind::Literal: return 0;
    case PartKind::Tilde:
    case PartKind::Invalid: return syntax_price::kExpansion;
    case PartKind::Parameter: return descend([&] { return price_of_parameter(*part.parameter); });
    case PartKind::Arithmetic:
      return syntax_price::kExpansion + descend([&] { return price_of_arithmetic(*part.word); });
    default: return syntax_price::kSubstitution;
  }
}

int64_t price_of_assignment(const Assignment& node) {
  int64_t price = price_of_subscript(node.subscript);
  if (node.value != nullptr) return price + price_of(*node.value);
  for (const Element& element : node.elements) price += price_of_subscript(element.key) + price_of(*element.value);
  return price + syntax_price::kArray + price_of_list(node.elements.size);
}

int64_t price_of_condition(const Condition& node) {
  if (node.left != nullptr) return syntax_price::kTest + price_of(*node.left) + price_if_any(node.right);
  int64_t price = 0;
  for (const Condition& operand : node.operands) price += descend([&] { return price_of_condition(operand); });
  return price;
}

int64_t price_of_simple(const Simple& node) {
  int64_t price = syntax_price::kCommand + price_of_list(node.words.size + node.assignments.size);
  for (const Assignment& each : node.assignments) price += price_of_assignment(each);
  if (node.words.empty()) return price;
  for (const Word& word : node.words) price += price_of(word);
  if (literal_name(*node.words.first).empty()) price += syntax_price::kComputedName;
  if (is_plain_local(node)) price += syntax_price::kLocal * (node.words.size - 1);
  return price + syntax_price::kTemporary * node.assignments.size;
}

int64_t price_without_redirections(const Command& node) {
  switch (node.kind) {
    case CommandKind::Simple: return price_of_simple(node.as<Simple>());
    case CommandKind::Arithmetic:
      return syntax_price::kCommand + price_of_arithmetic(*node.as<Arithmetic>().expression);
    case CommandKind::Test: return syntax_price::kCommand + price_of_condition(*node.as<Test>().condition);
    case CommandKind::Case: return syntax_price::kCommand + price_of(*node.as<Case>().subject);
    case CommandKind::Function: return syntax_price::kDefinition;
    case CommandKind::Coproc: return syntax_price::kTime;
    case CommandKind::Pipeline:
      return (node.as<Pipeline>().negated ? syntax_price::kCommand : 0) +
             (node.as<Pipeline>().timed ? syntax_price::kTime : 0);
    case CommandKind::Loop:
    case CommandKind::ArithmeticFor: return syntax_price::kLoop;
    case CommandKind::For: {
      int64_t price = syntax_price::kLoop + price_of_list(node.as<For>().words.size);
      for (const Word& word : node.as<For>().words) price += price_of(word);
      return price;
    }
    default: return 0;
  }
}

}  // namespace

int64_t price_of(const Command& command) {
  int64_t price = price_without_redirections(command);
  for (const Redirect& each : command.redirects) price += syntax_price::kRedirection + price_if_any(each.target);
  return price;
}

int64_t price_of(const Word& word) {
  if (word.assignment != nullptr) return price_of_assignment(*word.assignment);
  int64_t price = word.parts.empty() ? 0 : syntax_price::kJoin * (word.parts.size - 1);
  for (const Part& part : word.parts) price += price_of_part(part);
  return price;
}

int64_t price_of_arithmetic(const Word& word) {
  int64_t price = 0;
  for (const Part& part : word.parts)
    price += part.kind == PartKind::Literal ? count_operators(part.text) : price_of_part(part);
  return price;
}

std::string_view literal_name(const Word& word) {
  if (word.parts.size != 1 || word.parts.first->kind != PartKind::Literal || word.has_braces) return {};
  const Part& part = *word.parts.first;
  const auto may_glob = [](char c) { return c == '*' || c == '?' || c == '[' || c == '('; };
  return part.quoted || part.text == "[" || std::ranges::none_of(part.text, may_glob) ? part.text : "";
}

bool is_plain_local(const Simple& command) {
  constexpr uint32_t kMostNames = 16;  // the bits of an instruction's operand A
  if (command.words.size < 2 || command.words.size > kMostNames + 1 || command.words.first->bare() != "local" ||
      !command.redirects.empty() || !command.assignments.empty() || command.substitutes_processes) {
    return false;
  }
  for (const Word& word : Chain<Word>{command.words.first->next}) {
    const Assignment* each = word.assignment;
    const bool plain = each != nullptr
                           ? each->value != nullptr && each->subscript == nullptr && !each->append && !word.has_braces
                           : is_name(word.bare());
    if (!plain) return false;
  }
  return true;
}

}  // namespace fuelsh
