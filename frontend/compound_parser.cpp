// Compound commands and function definitions.
#include "frontend/parser.h"
#include "frontend/skimmer.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

bool Parser::at_compound() {
  switch (in_.peek()) {
    case '(': return true;
    case '{':
    case '[':
    case 'c':
    case 'f':
    case 'i':
    case 's':
    case 'u':
    case 'w': break;
    default: return false;
  }
  const std::string_view word = in_.peek_keyword();
  return word == "{" || word == "[[" || word == "if" || word == "for" || word == "while" || word == "case" ||
         word == "until" || word == "select" || word == "function" || word == "coproc";
}

// `((a) | b)` is two subshells: it is arithmetic only if the inner parenthesis closes right before the outer.
bool Parser::at_arithmetic() const {
  if (!in_.rest().starts_with("((")) return false;
  const size_t closer = find_closer(in_.rest().substr(1));
  return closer == kNowhere || in_.peek(closer + 2) == ')' || (in_.in_alias() && in_.peek(closer + 2) == '\0');
}

Command* Parser::parse_compound() {
  if (in_.peek() == '(') return parse_parenthesis();
  const std::string_view keyword = in_.peek_bare_word();
  in_.advance(keyword.size());
  if (keyword == "if") return parse_if();
  if (keyword == "while" || keyword == "until") return parse_loop(keyword == "until");
  if (keyword == "for" || keyword == "select") return parse_for(keyword == "select");
  if (keyword == "case") return parse_case();
  if (keyword == "[[") return parse_test();
  if (keyword == "coproc") return parse_coproc();
  if (keyword == "function") {
    const int line = in_.line();
    return parse_function(expect_word()->source, line, true);
  }
  auto* group = begin<Block>(CommandKind::Group);
  group->body = parse_body();
  expect_keyword("}");
  return group;
}

Command* Parser::parse_parenthesis() {
  if (at_arithmetic()) {
    auto* command = begin<Arithmetic>(CommandKind::Arithmetic);
    in_.advance(2);
    command->expression = parse_arithmetic(WordMode::Arithmetic, "))");
    return command;
  }
  auto* subshell = begin<Block>(CommandKind::Subshell);
  in_.advance();
  subshell->body = parse_body();
  if (!in_.take(")")) in_.fail_unexpected();
  subshell->line = in_.line();
  return subshell;
}

Command* Parser::parse_if() {
  auto* command = begin<If>(CommandKind::If);
  do {
    Command* condition = parse_body();
    expect_keyword("then");
    command->branches.push(arena_.make<Branch>(condition, parse_body()));
  } while (take_keyword("elif"));
  if (take_keyword("else")) command->branches.push(arena_.make<Branch>(nullptr, parse_body()));
  expect_keyword("fi");
  return command;
}

Command* Parser::parse_loop(bool until) {
  auto* loop = begin<Loop>(CommandKind::Loop);
  loop->until = until;
  loop->condition = parse_body();
  loop->body = parse_do_group(false);
  return loop;
}

Command* Parser::parse_do_group(bool allow_braces) {
  skip_to_command();
  const bool braces = allow_braces && take_keyword("{");
  if (!braces) expect_keyword("do");
  Command* body = parse_body();
  expect_keyword(braces ? "}" : "done");
  return body;
}

Command* Parser::parse_for(bool select) {
  in_.skip_blanks();
  if (!select && in_.take("((")) return parse_arithmetic_for();
  auto* loop = begin<For>(CommandKind::For);
  loop->select = select;
  loop->name = expect_word()->source;
  skip_newlines();
  loop->has_words = take_keyword("in");
  for (skip_to_word(); loop->has_words && at_word(); skip_to_word()) loop->words.push(parse_word(WordMode::Command));
  if (!in_.take(";") && loop->has_words && in_.peek() != '\n') in_.fail_unexpected();
  loop->body = parse_do_group(true);
  return loop;
}

Command* Parser::parse_arithmetic_for() {
  auto* loop = begin<ArithmeticFor>(CommandKind::ArithmeticFor);
  const Scanner::Mark start = in_.mark();
  const size_t opened = in_.offset();
  Vector<Word*> clauses;
  do {
    clauses.push_back(parse_word(WordMode::Arithmetic));
  } while (in_.take(";"));
  if (in_.at_end()) in_.fail_unclosed(')', opened);
  if (!in_.take("))")) in_.fail("syntax error: `))' expected");
  if (clauses.size() != 3) {
    Scanner::fail({.message = clauses.size() < 3 ? "syntax error: arithmetic expression required"
                                                 : "syntax error: `;' unexpected",
                   .evidence = formatted("syntax error: `(({}'", in_.since(start)),
                   .line = loop->line});
  }
  loop->start = clauses[0];
  loop->test = clauses[1];
  loop->step = clauses[2];
  in_.skip_blanks();
  in_.take(";");
  loop->body = parse_do_group(true);
  return loop;
}

Command* Parser::parse_case() {
  auto* command = begin<Case>(CommandKind::Case);
  command->subject = expect_word();
  skip_newlines();
  expect_keyword("in");
  for (skip_newlines(); !take_keyword("esac"); skip_newlines()) {
    if (in_.at_end()) in_.fail_unexpected();
    auto* arm = arena_.make<CaseArm>();
    command->arms.push(arm);
    in_.take("(");
    do {
      arm->patterns.push(expect_word());
      in_.skip_blanks();
    } while (in_.take("|"));
    if (!in_.take(")")) in_.fail_unexpected();
    Command* body = parse_list(false);
    if (!body->as<Sequence>().items.empty()) arm->body = body;
    if (in_.take(";;&")) arm->end = CaseEnd::TestNext;
    else if (in_.take(";&")) arm->end = CaseEnd::FallThrough;
    else if (!in_.take(";;") && in_.peek_bare_word() != "esac") in_.fail_unexpected();
  }
  return command;
}

Command* Parser::parse_function(std::string_view name, int line, bool has_keyword) {
  auto* function = begin<Block>(CommandKind::Function);
  function->name = name;
  function->line = line;
  in_.skip_blanks();
  // `function f (body)` has no empty pair.
  if (in_.peek() == '(' && (!has_keyword || in_.peek(in_.rest().find_first_not_of(" \t", 1)) == ')')) {
    in_.advance();
    in_.skip_blanks();
    if (!in_.take(")")) in_.fail_near_token();
  }
  skip_to_command();
  if ((function->body = skim_body()) != nullptr) {
    function->is_skimmed = true;
    return function;
  }
  if (!at_compound() || in_.peek_bare_word() == "function") in_.fail_unexpected();
  const size_t earlier_documents = here_documents_.size();
  const size_t braces_before = braces_seen_;
  function->body = parse_command();
  function->stands_alone = braces_seen_ == braces_before && earlier_documents == 0;
  owe(std::ssize(here_documents_));
  function->late_documents =
      arena_.copy<Redirect*>(std::span(here_documents_).subspan(std::min(earlier_documents, here_documents_.size())));
  return function;
}

// Null if it must be parsed.
Command* Parser::skim_body() {
  if (!may_skim || state_.aliases != nullptr || state_.posix || open_substitutions_ > 0 || !here_documents_.empty() ||
      depth_ + kDeepestSkimmed >= state_.max_nesting) {
    return nullptr;
  }
  const size_t length = skim_group(in_.rest(), state_.extglob);
  if (length == 0) return nullptr;
  Command* body = begin<Block>(CommandKind::Group);
  in_.advance(length);
  in_.skip_blanks();
  return body;
}

Command* Parser::parse_coproc() {
  auto* coproc = begin<Block>(CommandKind::Coproc);
  coproc->name = "COPROC";
  expand_aliases();
  if (const std::string_view name = in_.peek_bare_word(); is_name(name) && !at_compound()) {
    // A name is one only before a compound command.
    const Scanner::Mark start = in_.mark();
    in_.advance(name.size());
    while (is_blank(in_.peek())) in_.advance();
    if (at_compound()) coproc->name = name;
    else in_.rewind(start);
  }
  coproc->body = parse_command();
  return coproc;
}

}  // namespace fuelsh
