// Lines and commands.
#include "frontend/survey.h"

#include <algorithm>

#include "runtime/base/caught.h"
#include "runtime/base/override.h"

namespace fuelsh {

using namespace ast;

namespace {

bool may_hold_extglob(std::string_view text) {
  for (size_t at = text.find('(', 1); at != kNowhere; at = text.find('(', at + 1)) {
    if (contains("?*+@!\n", text[at - 1])) return true;
  }
  return false;
}

// POSIX mode changes only what a single quote does in "${x:-...}", and what ${!#} and ${!?} are.
bool may_depend_on_posix(std::string_view text) {
  return contains(text, '{') &&
         (contains(text, '\'') || find_text(text, "!#") != kNowhere || find_text(text, "!?") != kNowhere);
}

bool same_call(const Survey::Call& left, const Survey::Call& right) {
  return std::ranges::equal(left.words, right.words, [](const Survey::Argument& one, const Survey::Argument& other) {
    return !one.literal || other.is(one.start);
  });
}

}  // namespace

void Survey::walk(std::string_view script) {
  know_shell_variables();
  facts_.call("command_not_found_handle");  // any command may call it, even the first
  for (int line = 1; !script.empty();) script.remove_prefix(walk_line(script, line));
  facts_.solve();
  std::erase_if(doubts, [&](const Doubt& each) { return facts_.holds(each.fact); });
}

Facts::Id Survey::doubt(std::string_view subject, std::string_view reason) {
  return doubts.emplace_back(Doubt{line_, subject, reason, facts_.unnamed()}).fact;
}

std::optional<Survey::Reading> Survey::read_line(std::string_view text, int line, std::optional<SyntaxError>& error) {
  Parser parser(text, line, state_, arena_);
  std::optional<Reading> reading;
  std::optional<SyntaxError> thrown = caught<SyntaxError>([&] {
    const Command* commands = parser.parse_line();
    reading = {commands, commands != nullptr ? parser.offset() : text.size(), parser.line()};
  });
  if (!error) error = std::move(thrown);
  charge_bytes(parser.offset(), price::kCompile);
  return reading;
}

// Which options are on when a line is read is not known, so it is read in each way that could differ. Gives its size.
size_t Survey::walk_line(std::string_view text, int& line) {
  Vector<std::pair<ParseState, Reading>> readings;
  std::optional<SyntaxError> error;
  for (const auto& [extglob, posix] : {std::pair{false, false}, {true, false}, {false, true}, {true, true}}) {
    if (error && readings.empty() && !options_may_differ_) break;
    if (!readings.empty()) {
      const std::string_view read = text.substr(0, readings[0].second.size);
      if ((posix && !may_depend_on_posix(read)) || (extglob && !may_hold_extglob(read))) continue;
    }
    state_ = {.extglob = extglob, .posix = posix, .max_nesting = max_nesting_};
    if (const std::optional<Reading> reading = read_line(text, line, error)) readings.emplace_back(state_, *reading);
  }
  if (readings.empty()) {
    syntax_error = std::move(error);
    line_ = syntax_error ? syntax_error->line : line;
    hidden({}, "the script was not read past its syntax error");
    return text.size();
  }
  walk_readings(readings);
  line = readings[0].second.next_line;
  return readings[0].second.size;
}

// The first is listed. The others add their doubts, and must show no other command or redirection.
void Survey::walk_readings(std::span<const std::pair<ParseState, Reading>> readings) {
  const Reading& first = readings[0].second;
  Vector<Vector<Call>> others;
  Vector<size_t> redirection_counts;
  const size_t call_count = calls.size();
  const size_t redirection_count = redirections.size();
  const size_t function_count = functions.size();
  bool agree = true;
  for (const auto& [state, reading] : readings.subspan(1)) {
    state_ = state;
    perhaps(reading.commands);
    agree &= reading.size == first.size;
    others.emplace_back(calls.begin() + static_cast<ptrdiff_t>(call_count), calls.end());
    redirection_counts.push_back(redirections.size());
    calls.resize(call_count);
    redirections.resize(redirection_count);
    functions.resize(function_count);
  }
  state_ = readings[0].first;
  command(first.commands);
  facts_.end_line();
  for (const Vector<Call>& other : others)
    agree &= std::ranges::equal(std::span(calls).subspan(call_count), other, same_call);
  for (const size_t count : redirection_counts) agree &= count == redirections.size();
  if (agree) return;
  if (first.commands != nullptr) line_ = first.commands->line;
  hidden({}, "the line holds other commands if extglob or POSIX mode is on");
}

void Survey::perhaps(const Command* command) {
  const Facts::Scope scope(facts_);
  this->command(command);
}

void Survey::command(const Command* command) {
  if (command == nullptr) return;
  charge(price::kItem);
  const Override line(line_, command->line);
  descend([&] {
    // A redirection that fails skips its command. A simple command's words are expanded before that.
    std::optional<Facts::Scope> scope;
    if (!command->redirects.empty() || command->separator == Separator::Background) scope.emplace(facts_);
    const bool after = command->kind == CommandKind::Simple;
    if (after) dispatch(*command);
    if (after && scope) scope.emplace(facts_);
    for (const Redirect& each : command->redirects) redirect(each);
    if (!after) dispatch(*command);
  });
}

void Survey::dispatch(const Command& command) {
  switch (command.kind) {
    case CommandKind::Simple: return simple(command.as<Simple>());
    case CommandKind::Pipeline:
    case CommandKind::AndOr:
    case CommandKind::List: return sequence(command.as<Sequence>());
    case CommandKind::Subshell: return perhaps(command.as<Block>().body);
    case CommandKind::Group: return this->command(command.as<Block>().body);
    case CommandKind::If: return branches(command.as<If>());
    case CommandKind::For: return for_loop(command.as<For>());
    case CommandKind::ArithmeticFor: return arithmetic_loop(command.as<ArithmeticFor>());
    case CommandKind::Function: return function(command.as<Block>());
    case CommandKind::Arithmetic: return arithmetic_command(command.as<Arithmetic>().expression);
    case CommandKind::Test: return condition(*command.as<Test>().condition);
    case CommandKind::Loop: {
      const Facts::Scope scope(facts_);
      this->command(command.as<Loop>().condition);
      return this->command(command.as<Loop>().body);
    }
    case CommandKind::Case:
      expand(command.as<Case>().subject);
      for (const CaseArm& arm : command.as<Case>().arms) {
        for (const Word& pattern : arm.patterns) expand(&pattern);
        perhaps(arm.body);
      }
      return;
    case CommandKind::Coproc:
      assigned(command.as<Block>().name);
      made_array(command.as<Block>().name);
      return perhaps(command.as<Block>().body);
  }
}

void Survey::sequence(const Sequence& sequence) {
  const bool piped = sequence.kind == CommandKind::Pipeline && sequence.items.size > 1;
  std::optional<Facts::Scope> scope;
  bool only_ands = true;  // in `a || i=0 && b`, b may run though i was not assigned
  for (const Command& item : sequence.items) {
    if (piped) perhaps(&item);
    else command(&item);
    only_ands &= item.separator == Separator::And;
    if (sequence.kind == CommandKind::AndOr && (!scope || !only_ands)) scope.emplace(facts_);
  }
}

void Survey::branches(const If& command) {
  this->command(command.branches.first->condition);
  const Facts::Scope scope(facts_);
  for (const Branch& branch : command.branches) {
    if (&branch != command.branches.first) this->command(branch.condition);
    perhaps(branch.body);
  }
}

void Survey::for_loop(const For& loop) {
  for (const Word& word : loop.words) expand_fields(word);
  const Id number = assigned(loop.name);
  if (loop.select || !loop.has_words) facts_.refute(number);
  for (const Word& word : loop.words) derive_number(number, &word, Use::List);
  const Facts::Scope scope(facts_);
  facts_.establish(number);
  command(loop.body);
}

void Survey::arithmetic_loop(const ArithmeticFor& loop) {
  bool started = false;
  {
    const Facts::Scope scope(facts_);
    started = arithmetic(loop.start);
    arithmetic(loop.test);
    perhaps(loop.body);
    arithmetic(loop.step);
  }
  if (started) arithmetic(formula(*loop.start));
}

void Survey::function(const Block& definition) {
  functions.push_back({definition.line, definition.name});
  if (is_declaration_command(definition.name) || definition.name == "let")
    hidden(definition.name, "is replaced by a function, so what it assigns is not known");
  const Override name(function_, definition.name);
  facts_.in_function(definition.name, [&] { command(definition.body); });
}

void Survey::condition(const Condition& condition) {
  for (const Condition& operand : condition.operands) descend([&] { this->condition(operand); });
  const Facts::Scope scope(facts_);
  for (const Word* word : {condition.left, condition.right}) {
    if (condition.kind != ConditionKind::Binary || !is_numeric(condition.test)) expand(word);
    else if (const Facts::Scope operand(facts_); !arithmetic(word)) may_abandon();
  }
  if (condition.kind == ConditionKind::Unary && condition.letter == 'v') reference(formula(*condition.left));
}

void Survey::redirect(const Redirect& redirect) {
  if (!redirect.variable.empty()) {
    const std::string_view name = reference(redirect.variable);
    assigned(name);
    if (name != redirect.variable) made_array(name);
  }
  if (redirect.kind >= RedirectKind::HereDocument) return expand(redirect.target);
  const Argument path = argument(*redirect.target);
  const bool copies = redirect.kind == RedirectKind::CopyInput || redirect.kind == RedirectKind::CopyOutput;
  // >&word opens a file, unless the word is a descriptor.
  const std::string_view digits = path.start.substr(0, path.start.size() - size_t{path.start.ends_with('-')});
  const bool descriptor = path.literal && (digits.empty() || all_digits(digits));
  if (!copies || (redirect.kind == RedirectKind::CopyOutput && redirect.descriptor() == 1 && !descriptor))
    redirections.push_back({line_, redirect.kind, path});
  expand_fields(*redirect.target);
}

void Survey::simple(const Simple& simple) {
  Vector<Argument> listed;
  for (const Word& word : simple.words) listed.push_back(argument(word));
  const Arguments words = arena_.copy<Argument>(listed);
  if (!words.empty()) calls.push_back({line_, function_, words});
  for (const Word& word : simple.words) expand_fields(word);
  for (const Assignment& assignment : simple.assignments) {
    expand(assignment);
    if (!words.empty()) {
      assign_temporarily(assignment, words[0].is("read"));
    } else {
      assign(assignment);
      establish(assignment);
    }
  }
  if (!words.empty()) apply_rules(words, simple.assignments.empty());
}

void Survey::call_wrapped(Arguments words) {
  if (words.empty()) return;
  calls.push_back({line_, function_, words});
  descend([&] { apply_rules(words, false); });
}

void Survey::apply_rules(Arguments words, bool direct) {
  charge(price::kItem * std::ssize(words));
  if (!words[0].literal) return hidden(words[0].word->source, "is a command whose name is not literal");
  options_may_differ_ |= words[0].start == "shopt";
  facts_.call(words[0].start);
  rules_(*this, words, direct);
}

}  // namespace fuelsh
