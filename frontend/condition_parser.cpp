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
  if (in_.at_end()) in_.fail("unexpected EOF while looking for `]]'", true);
  in_.fail(formatted("syntax error in conditional expression: unexpected token `{}'", in_.peek_token()));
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

Word* Parser::expect_condition_word(WordMode mode, std::string_view role) {
  in_.skip_blanks();
  const bool regex_start = mode == WordMode::Regex && (in_.peek() == '(' || in_.peek() == '|');
  if ((at_word() || regex_start) && in_.peek_bare_word() != "]]") return parse_word(mode);
  in_.fail(formatted("unexpected argument `{}' to conditional {}", in_.peek_token(), role), in_.at_end());
}

Condition* Parser::parse_condition() {
  skip_newlines();
  auto* condition = arena_.make<Condition>(ConditionKind::Unary);
  if (in_.take("(")) {
    condition->kind = ConditionKind::Group;
    condition->operands.push(nested([&] { return parse_conditions(ConditionKind::Any); }));
    if (!in_.take(")")) in_.fail(formatted("unexpected token `{}', expected `)'", in_.peek_token()), in_.at_end());
    return condition;
  }
  if (!(state_.extglob && in_.peek(1) == '(') && take_keyword("!")) {
    condition->kind = ConditionKind::Not;
    condition->operands.push(nested([&] { return parse_condition(); }));
    return condition;
  }
  condition->left = expect_condition_word(WordMode::Command, "command");
  if (is_unary_test(condition->left->bare())) {
    condition->letter = condition->left->bare()[1];
    condition->left = expect_condition_word(WordMode::Command, "unary operator");
    return condition;
  }
  in_.skip_blanks();
  const char next = in_.peek();
  const std::string_view name = next == '<' || next == '>' ? in_.peek_token() : in_.peek_bare_word();
  if (name == "]]" || next == '&' || next == '|' || next == ')') {
    condition->letter = 'n';
    return condition;
  }
  const std::optional<BinaryTest> test = binary_test_named(name);
  if (!test) in_.fail("conditional binary operator expected", in_.at_end());
  in_.advance(name.size());
  condition->kind = ConditionKind::Binary;
  condition->test = *test;
  const WordMode mode = *test == BinaryTest::Regex ? WordMode::Regex
                        : is_equality(*test)       ? WordMode::Pattern
                                                   : WordMode::Command;
  condition->right = expect_condition_word(mode, "binary operator");
  if (mode == WordMode::Regex) unquote_in_brackets(*condition->right);
  return condition;
}

}  // namespace fuelsh
