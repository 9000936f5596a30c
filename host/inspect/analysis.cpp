// Surveys and listings of a script, under its limits.
#include <algorithm>
#include <fuelsh/analysis.hpp>

#include "compiler/compile.h"
#include "frontend/excerpt.h"
#include "host/api/sandbox_core.h"
#include "host/api/within_limits.h"
#include "host/inspect/rules.h"

namespace fuelsh {
namespace {

void apply_rules(Survey& survey, Survey::Arguments words, bool direct) {
  if (!inspect::apply_builtin_rules(survey, words, direct)) inspect::apply_utility_rules(survey, words);
}

String message_of(const Survey::Doubt& doubt) {
  constexpr size_t kMostShown = 60;
  if (doubt.subject.empty()) return String(doubt.reason);
  String subject;
  for (const char c : doubt.subject.substr(0, 4 * kMostShown + 1))
    subject += c == kHole ? "$..." : std::string_view(&c, 1);
  String message = "`";
  append_excerpt(subject, kMostShown, message);
  return message.append("` ").append(doubt.reason);
}

Analysis::Redirection::Mode mode_of(ast::RedirectKind kind) {
  using Mode = Analysis::Redirection::Mode;
  switch (kind) {
    case ast::RedirectKind::Input: return Mode::Read;
    case ast::RedirectKind::ReadWrite: return Mode::ReadWrite;
    case ast::RedirectKind::Append:
    case ast::RedirectKind::BothAppend: return Mode::Append;
    default: return Mode::Write;
  }
}

// Those of one line stay in the order in which they were found.
template <class T>
void sort_by_line(std::vector<T>& items) {
  Vector<std::pair<int, size_t>> order;
  for (const T& item : items) order.emplace_back(item.line, order.size());
  std::ranges::sort(order);
  std::vector<T> sorted;
  sorted.reserve(items.size());
  for (const auto& [line, index] : order) sorted.push_back(std::move(items[index]));
  items = std::move(sorted);
}

// The copies count as memory too, since a survey's words are shared: each `env` of `env env env ...` repeats the rest.
Analysis findings_of(const Survey& survey) {
  MemoryHold copies;
  const auto copy = [&](std::string_view text) {
    copies.add(sizeof(Analysis::Word) + text.size());
    return std::string(text);
  };
  const auto word = [&](const Survey::Argument& argument) {
    std::string text = copy(argument.literal ? argument.start : "");
    return argument.literal ? Analysis::Word(std::move(text)) : std::nullopt;
  };
  Analysis found;
  for (const Survey::Call& call : survey.calls) {
    found.commands.push_back({call.line, word(call.words[0]), {}, copy(call.function)});
    for (const Survey::Argument& each : call.words.subspan(1)) found.commands.back().args.push_back(word(each));
  }
  for (const Survey::Redirection& each : survey.redirections)
    found.redirections.push_back({each.line, mode_of(each.kind), word(each.path)});
  for (const Survey::Function& each : survey.functions) found.functions.push_back({each.line, copy(each.name)});
  StringMap<bool> said;
  for (const Survey::Doubt& each : survey.doubts) {
    const std::string message = copy(message_of(each));
    if (!std::exchange(said[std::to_string(each.line) + ' ' + message], true))
      found.opaque_reasons.push_back({each.line, message});
  }
  if (survey.syntax_error) found.syntax_error = {survey.syntax_error->line, copy(survey.syntax_error->message)};
  sort_by_line(found.commands);
  sort_by_line(found.redirections);
  sort_by_line(found.opaque_reasons);
  return found;
}

}  // namespace

Analysis analyze(std::string_view script, const Limits& limits) {
  Analysis found;
  within_limits(script, limits, [&](std::string_view text) {
    Survey survey(bounded(limits.nesting), apply_rules);
    survey.walk(text);
    inspect::doubt_replaced_programs(survey);
    found = findings_of(survey);
  });
  return found;
}

std::string disassemble(std::string_view script, const Limits& limits) {
  std::string listing;
  within_limits(script, limits, [&](std::string_view text) {
    const ParseState state{.extglob = true, .max_nesting = bounded(limits.nesting)};
    listing = disassemble(*compile(text, Grammar::Script, state, bounded(limits.fuel)));
  });
  return listing;
}

}  // namespace fuelsh
