// Lists, pipelines and simple commands.
#include "frontend/parser.h"

#include <algorithm>

#include "frontend/bashisms.h"
#include "frontend/dash_parser.h"
#include "frontend/printer.h"
#include "runtime/base/format.h"
#include "runtime/base/keywords.h"

namespace fuelsh {

using namespace ast;

namespace {

bool closes_list(std::string_view word) {
  if (word.size() == 4) return word == "then" || word == "else" || word == "elif" || word == "done" || word == "esac";
  return word == "fi" || word == "do" || word == "}";
}

}  // namespace

bool is_reserved_word(std::string_view word) {
  constexpr size_t kLongest = std::ranges::max(kKeywords, {}, &std::string_view::size).size();
  return word.size() <= kLongest && std::ranges::find(kKeywords, word) != std::end(kKeywords);
}

void fail_too_deep(Scanner& scanner, int64_t limit) {
  owe(limit * price::kUnwind / 4);
  scanner.fail(formatted("syntax error: nested more than {} deep (raise it with --max-nesting)", limit));
}

void Parser::recover(SyntaxError& error) {
  if (open_substitutions_ > 0 && !error.incomplete) error.after = AfterError::Exit;
  if (error.after == AfterError::SkipLine && state_.posix) error.after = AfterError::Exit;
  in_.skip_line();
  here_documents_.clear();
  depth_ = open_substitutions_ = 0;
}

Command* Parser::parse_line() {
  if (state_.dash) {
    DashParser parser(in_, state_, arena_);
    Command* commands = parser.parse_line();
    cut_short = parser.cut_short;
    return commands;
  }
  in_.forget_marks();
  skip_newlines();
  if (in_.at_end()) return nullptr;
  Command* list = parse_list(true);
  if (in_.peek() == '\n') take_newline();
  else if (!in_.at_end()) in_.fail_unexpected();
  else read_here_documents();
  return list;
}

Command* Parser::parse_all() {
  Command* list = parse_list(false);
  if (!in_.at_end()) in_.fail_unexpected();
  read_here_documents();
  return list;
}

void Parser::take_newline() {
  in_.advance();
  in_.take_alias_blank();
  if (!here_documents_.empty()) read_here_documents();
}

void Parser::skip_newlines() {
  for (in_.skip_blanks(); in_.peek() == '\n'; in_.skip_blanks()) take_newline();
}

void Parser::expand_known_aliases() {
  while (!(state_.posix && is_reserved_word(in_.peek_bare_word())) && in_.expand_alias(state_)) {
    in_.skip_blanks();
  }
  in_.take_alias_blank();
}

// An alias may stand for nothing, and so bring more newlines to skip.
void Parser::skip_to_command() {
  for (expand_aliases(); in_.peek() == '\n'; expand_aliases()) take_newline();
}

// After an alias that ends in a blank, any word may be an alias.
void Parser::skip_to_word() {
  in_.skip_blanks();
  if (in_.take_alias_blank()) expand_aliases();
}

bool Parser::take_keyword(std::string_view keyword) {
  skip_to_word();
  if (in_.peek() != keyword[0] || (keyword.size() > 1 && in_.peek(1) != keyword[1])) return false;
  if (in_.peek_bare_word() != keyword) return false;
  in_.advance(keyword.size());
  return true;
}

void Parser::expect_keyword(std::string_view keyword) {
  if (!take_keyword(keyword)) in_.fail_unexpected();
}

Word* Parser::expect_word(WordMode mode) {
  skip_to_word();
  if (!at_word()) in_.fail_near_token();
  return parse_word(mode);
}

bool Parser::at_list_end() {
  const char c = in_.peek();
  if (c == '\0' || c == ')' || c == '\n') return true;
  if (c == ';') return in_.peek(1) == ';' || in_.peek(1) == '&';
  return contains("tedf}", c) && closes_list(in_.peek_keyword());
}

Command* Parser::parse_list(bool one_line) {
  auto* list = begin<Sequence>(CommandKind::List);
  while (true) {
    expand_aliases();
    if (in_.peek() == '\n' && (!one_line || in_.in_alias())) {
      take_newline();
      continue;
    }
    if (at_list_end()) return list;
    const Scanner::Mark start = in_.mark();
    Command* command = parse_and_or();
    list->items.push(command);
    if (in_.peek() == '&') {
      if (command->source.empty()) command->source = in_.since(start);  // for `jobs`
      command->separator = Separator::Background;
      in_.advance();
    } else if (in_.peek() == ';' && !at_list_end()) {
      in_.advance();
    } else if (in_.peek() == '\n') {
      command->separator = Separator::Newline;
    } else {
      return list;
    }
  }
}

Command* Parser::parse_body() {
  Command* list = parse_list(false);
  if (list->as<Sequence>().items.empty()) in_.fail_unexpected();
  return list;
}

Command* Parser::parse_and_or() {
  Command* command = parse_pipeline();
  Sequence* chain = nullptr;
  for (bool both = false; (both = in_.take("&&")) || in_.take("||");) {
    if (chain == nullptr) {
      chain = begin<Sequence>(CommandKind::AndOr);
      chain->line = command->line;
      chain->items.push(command);
    }
    command->separator = both ? Separator::And : Separator::Or;
    skip_to_command();
    command = parse_pipeline();
    chain->items.push(command);
  }
  return chain != nullptr ? chain : command;
}

Command* Parser::parse_pipeline() {
  Pipeline* pipeline = nullptr;
  const auto made = [&] { return pipeline != nullptr ? pipeline : pipeline = begin<Pipeline>(CommandKind::Pipeline); };
  for (expand_aliases();; expand_aliases()) {
    if (in_.peek() == '!' && !(state_.extglob && in_.peek(1) == '(') && take_keyword("!")) {
      made()->negated ^= true;
    } else if (in_.peek() == 't' && take_keyword("time")) {
      made()->timed = true;
      pipeline->posix_time = take_keyword("-p");
      take_keyword("--");
    } else {
      break;
    }
  }
  if (pipeline != nullptr && (in_.at_end() || in_.peek() == '\n' || in_.peek() == ';')) return pipeline;
  while (true) {
    Command* command = parse_command();
    const bool piped = in_.peek() == '|' && in_.peek(1) != '|';
    if (!piped && pipeline == nullptr) return command;
    made()->items.push(command);
    if (!piped) return pipeline;
    in_.advance();
    if (in_.take("&")) {
      Word* one = arena_.make<Word>();
      one->parts.push(make_part(PartKind::Literal, one->source = "1"));
      command->redirects.push(arena_.make<Redirect>(RedirectKind::CopyOutput, 2, "", one));
    }
    skip_to_command();
  }
}

// A short way for the usual start of a definition, which is most of what a library has. Empty if it is not one.
std::string_view Parser::take_function_name() {
  const std::string_view name = in_.rest().substr(0, name_length(in_.rest()));
  if (in_.peek(name.size()) != '(' || state_.aliases != nullptr || is_reserved_word(name)) return {};
  in_.advance(name.size());
  return name;
}

Command* Parser::parse_command() {
  charge(price::kItem);
  const bool outer_substitutes = std::exchange(substitutes_, false);
  const bool outer_processes = std::exchange(substitutes_processes_, false);
  const Scanner::Mark start = in_.mark();
  Command* command = nullptr;
  if (const std::string_view name = may_skim ? take_function_name() : ""; !name.empty()) {
    command = nested([&] { return parse_function(name, in_.line(), false); });
  } else if (at_compound()) {
    command = nested([&] { return parse_compound(); });
    for (in_.skip_blanks(); parse_redirect(*command);) in_.skip_blanks();
  } else {
    command = parse_simple();
  }
  command->source = in_.since(start);
  if (state_.posix && bashism.empty()) {
    bashism = bashism_in(*command);
    bashism_line = command->line;
  }
  command->substitutes = std::exchange(substitutes_, outer_substitutes);
  command->substitutes_processes = std::exchange(substitutes_processes_, outer_processes);
  return command;
}

Command* Parser::parse_simple() {
  if (const std::string_view word = contains("i]tedf}!", in_.peek()) ? in_.peek_keyword() : "";
      word == "in" || word == "]]" || closes_list(word) || (word == "!" && in_.peek(1) != '(')) {
    in_.fail_unexpected();
  }
  auto* simple = begin<Simple>(CommandKind::Simple);
  std::string_view name;
  ArrayKind declared = ArrayKind::Unknown;
  for (int count = 0;; ++count) {
    in_.skip_blanks();
    if (state_.aliases != nullptr && count > 0 && (in_.take_alias_blank() || simple->words.empty())) expand_aliases();
    if (may_start_redirect(in_.peek()) && parse_redirect(*simple)) continue;
    if (!at_word()) {
      if (count == 0) in_.fail_unexpected();
      break;
    }
    if (Assignment* assignment = simple->words.empty() ? parse_assignment(true) : nullptr) {
      simple->assignments.push(assignment);
    } else {
      Word* word = parse_argument(name);
      simple->words.push(word);
      if (word->assignment != nullptr) word->assignment->kind = declared;
      if (simple->words.size == 1 && (name = word->bare()) == "local") declared = ArrayKind::Indexed;
      if (word->bare().starts_with('-') && is_declaration_command(name)) {
        if (contains(word->bare(), 'a')) declared = ArrayKind::Indexed;
        if (contains(word->bare(), 'A')) declared = ArrayKind::Associative;
      }
    }
    // bash numbers a command by where it has read to once it knows that it is one.
    if (count == 0 || (count == 1 && simple->words.size == 2)) simple->line = in_.line();
  }
  if (in_.peek() != '(') return simple;
  if (simple->words.size != 1 || !simple->assignments.empty() || !simple->redirects.empty()) in_.fail_unexpected();
  return nested([&] { return parse_function(simple->words.first->source, simple->line, false); });
}

// Where (...) is not an array literal after all, its words are joined and read as one. Each level of nesting doubles
// the reading, so it is paid for again.
Word* Parser::parse_list_as_text(std::string_view before, const Chain<Element>& elements) {
  String text = formatted("{}({})", before, print_elements(elements));
  if (at_word()) text += parse_word(WordMode::Command)->source;
  charge_bytes(text.size(), price::kCompile);
  return Parser(arena_.copy(text), in_.line(), state_, arena_, depth_).parse_word(WordMode::Whole);
}

Word* Parser::parse_argument(std::string_view command_name) {
  const bool declares = is_declaration_command(command_name);
  if (!declares && command_name != "eval" && command_name != "let") return parse_word(WordMode::Command);
  const size_t length = name_length(in_.rest());
  const std::string_view sign = in_.rest().substr(length, 3);
  if (!declares && length > 0 && (sign.starts_with("=(") || sign == "+=(")) {  // let x=(1+2) and eval a=(1 2)
    const std::string_view before = in_.rest().substr(0, length + sign.find('('));
    in_.advance(before.size() + 1);
    return parse_list_as_text(before, nested([&] { return parse_elements(')'); }));
  }
  Assignment* assignment = declares ? parse_assignment(false) : nullptr;
  if (assignment == nullptr) return parse_word(WordMode::Command);
  Word* word = arena_.make<Word>();
  word->source = assignment->source;
  word->assignment = assignment;
  word->has_braces = assignment->value != nullptr && assignment->value->has_braces;
  return word;
}

Assignment* Parser::parse_assignment(bool allow_blanks) {
  const std::string_view text = in_.rest();
  const size_t length = name_length(text);
  if (length == 0) return nullptr;
  size_t end = length;
  if (text.substr(end).starts_with('[')) {
    const size_t closer = find_closer(text.substr(end));
    if (closer == kNowhere && allow_blanks) in_.fail_unclosed(']', in_.offset());
    if (closer == kNowhere) return nullptr;
    const std::string_view subscript = text.substr(end, closer);
    if (!allow_blanks && contains(subscript, ' ') && !contains_any(subscript, "\"'$\\")) return nullptr;
    end += closer + 1;
  }
  if (!text.substr(end).starts_with('=') && !text.substr(end).starts_with("+=")) return nullptr;

  const Scanner::Mark start = in_.mark();
  auto* assignment = arena_.make<Assignment>();
  assignment->name = text.substr(0, length);
  in_.advance(length);
  if (in_.take("[")) {
    assignment->subscript = parse_word(WordMode::Subscript);
    if (!in_.take("]")) in_.fail_unexpected();
    in_.join_token();
  }
  assignment->append = in_.take("+");
  if (!in_.take("=")) in_.fail_unexpected();
  if (const Scanner::Mark open = in_.mark(); in_.take("(")) {
    assignment->elements = nested([&] { return parse_elements(')'); });
    if (at_word()) assignment->value = parse_list_as_text("", assignment->elements);  // a=(1 2)x is a string
  } else {
    assignment->value = arena_.make<Word>();
    parse_parts(*assignment->value, WordMode::Command);
    assignment->value->source = in_.since(open);
    mark_tildes(*assignment->value, Tildes::InAssignment);
  }
  assignment->source = in_.since(start);
  return assignment;
}

Chain<Element> Parser::parse_elements(char closer) {
  const size_t opened = in_.offset();
  Chain<Element> elements;
  for (skip_newlines(); in_.peek() != closer; skip_newlines()) {
    if (in_.at_end()) in_.fail_unclosed(')', opened, AfterError::SkipLine);
    if (!at_word()) in_.fail_near_token(AfterError::SkipLine);
    auto* element = arena_.make<Element>();
    elements.push(element);
    const size_t bracket = in_.peek() == '[' ? find_closer(in_.rest()) : kNowhere;
    const std::string_view after = bracket != kNowhere ? in_.rest().substr(bracket + 1) : "";
    if (after.starts_with('=') || after.starts_with("+=")) {
      in_.advance();
      element->key = parse_word(WordMode::Subscript);
      if (!in_.take("]")) in_.fail_unexpected();
      element->append = in_.take("+");
      if (!in_.take("=")) in_.fail_unexpected();
    }
    element->value = parse_word(WordMode::Command);
    if (element->key != nullptr) mark_tildes(*element->value, Tildes::InAssignment);
  }
  in_.take(")");
  return elements;
}

}  // namespace fuelsh
