// [[ ... ]]
#include "frontend/parser.h"
#include "runtime/base/format.h"

namespace fuelsh {

using namespace ast;

namespace {

// In a regex's [...] a backslash is itself, so quoted text there must not be escaped.
void unquote_in_brackets(Word& regex) {
  size_t members = kNowhere;  // since the open bracket
  for (Part& part : regex.parts) {
    if (part.quoted && members != kNowhere) {
      part.quoted = false;
      ++members;
    } else if (!part.quoted && part.kind == PartKind::Literal) {
      for (const char c : part.text) {
        if (members == kNowhere) members = c == '[' ? 0 : kNowhere;
        else if (c == ']' && members > 0) members = kNowhere;
        else if (c != '^') ++members;
      }
    }
  }
}

}  // namespace

Command* Parser::parse_test() {
  auto* test = begin<Test>(CommandKind::Test);
  test->condition = parse_conditions(ConditionKind::Any);
  if (take_keyword("]]")) return test;
  if (in_.at_end())
    Scanner::fail({.message = "unexpected EOF while looking for `]]'", .line = test->line, .incomplete = true});
  fail_in_test("syntax error in conditional expression: unexpected token `{}'",
               "syntax error in conditional expression");
}

// bash names the token unless it is a word.
void Parser::fail_in_test(std::string_view with_token, std::string_view without) {
  const bool word = at_word() && in_.peek_bare_word() != "]]";
  Scanner::fail({.message = word ? String(without) : formatted(fmt::runtime(with_token), in_.peek_token()),
                 .line = in_.line(),
                 .incomplete = in_.at_end(),
                 .after = AfterError::StopKeepingStatus});
}

// A run of || whose operands are runs of &&.
Condition* Parser::parse_conditions(ConditionKind kind) {
  const bool any = kind == ConditionKind::Any;
  auto* run = arena_.make<Condition>(kind);
  do {
    run->operands.push(any ? parse_conditions(ConditionKind::All) : parse_condition());
    skip_newlines();
  } while (in_.take(any ? "||" : "&&"));
  return run->operands.size == 1 ? run->operands.first : run;
}

Word* Parser::expect_condition_word(WordMode mode, std::string_view complaint) {
  in_.skip_blanks();
  const bool regex_start = mode == WordMode::Regex && (in_.peek() == '(' || in_.peek() == '|');
  if ((at_word() || regex_start) && in_.peek_bare_word() != "]]") return parse_word(mode);
  fail_in_test(complaint, {});
}

Condition* Parser::parse_condition() {
  skip_newlines();
  if (in_.at_end()) {
    Scanner::fail(
        {.message = "unexpected token `EOF' in conditional command", .line = in_.line_of_end(), .incomplete = true});
  }
  auto* condition = arena_.make<Condition>(ConditionKind::Unary);
  if (in_.take("(")) {
    condition->kind = ConditionKind::Group;
    condition->operands.push(nested([&] { return parse_conditions(ConditionKind::Any); }));
    if (!in_.take(")")) fail_in_test("unexpected token `{}', expected `)'", "expected `)'");
    return condition;
  }
  if (!(state_.extglob && in_.peek(1) == '(') && take_keyword("!")) {
    condition->kind = ConditionKind::Not;
    condition->operands.push(nested([&] { return parse_condition(); }));
    return condition;
  }
  condition->left = expect_condition_word(WordMode::Command, "unexpected token `{}' in conditional command");
  if (is_unary_test(condition->left->bare())) {
    condition->letter = condition->left->bare()[1];
    condition->left =
        expect_condition_word(WordMode::Command, "unexpected argument `{}' to conditional unary operator");
    return condition;
  }
  in_.skip_blanks();
  const char next = in_.peek();
  const std::string_view name = next == '<' || next == '>' ? in_.peek_token() : in_.peek_bare_word();
  if (name == "]]" || in_.rest().starts_with("&&") || in_.rest().starts_with("||") || next == ')') {
    condition->letter = 'n';
    return condition;
  }
  const std::optional<BinaryTest> test = binary_test_named(name);
  if (!test)
    fail_in_test("unexpected token `{}', conditional binary operator expected", "conditional binary operator expected");
  in_.advance(name.size());
  condition->kind = ConditionKind::Binary;
  condition->test = *test;
  const WordMode mode = *test == BinaryTest::Regex ? WordMode::Regex
                        : is_equality(*test)       ? WordMode::Pattern
                                                   : WordMode::Command;
  condition->right = expect_condition_word(mode, "unexpected argument `{}' to conditional binary operator");
  if (mode == WordMode::Regex) unquote_in_brackets(*condition->right);
  return condition;
}

}  // namespace fuelsh
