// dash's grammar. It builds the same tree as bash's parser does, so the rest of the compiler serves both.
//
// It is a parser of its own because little of bash's applies: dash has none of the extensions, and reads their text as
// something else, which need not be an error.
//
//     echo a &> f      # runs `echo a` as a job, and empties f
//     ((x = 1))        # runs the command x, in two subshells
#pragma once

#include "frontend/ast.h"
#include "frontend/scanner.h"
#include "runtime/base/function_ref.h"

namespace fuelsh {

class DashParser {
 public:
  DashParser(Scanner& input, const ParseState& state, Arena& arena, int64_t depth = 0)
      : in_(input), state_(state), arena_(arena), depth_(depth) {}

  // The commands up to the end of a line. Null at the end.
  ast::Command* parse_line();

  bool cut_short = false;  // the input ended inside a here-document

 private:
  enum class List : uint8_t { Line, Body, MayBeEmpty };
  // Where a word's text stands, which says what is special in it and what ends it.
  enum class Within : uint8_t { Command, Operand, DoubleQuotes, QuotedOperand, HereDocument, Arithmetic };
  struct WordReader;

  template <class Node>
  Node* start(ast::CommandKind kind) {
    Node* node = arena_.make<Node>();
    node->kind = kind;
    node->line = in_.line();
    return node;
  }
  void deeper(FunctionRef<void()> parse);

  // dash_parser.cpp
  ast::Command* list(List kind);
  ast::Command* and_or();
  ast::Command* pipeline();
  ast::Command* command();
  ast::Command* compound(std::string_view keyword);
  ast::Command* if_clause();
  ast::Command* for_clause();
  ast::Command* case_clause();
  ast::Command* do_group();
  ast::Command* simple();
  ast::Command* function(const ast::Simple& heading);
  ast::Assignment* assignment();
  bool redirect(ast::Command& owner);
  void here_documents();
  void here_document(ast::Redirect& document);

  bool at_word() const;
  std::string_view operator_ahead() const;
  void next_token(bool aliases);
  void next_line(bool aliases);
  bool accept(std::string_view keyword);
  void expect(std::string_view token);
  [[noreturn]] void unexpected(std::string_view wanted = {}, bool keywords = true);
  [[noreturn]] void fail(std::string_view message);

  // dash_word_parser.cpp
  ast::Word* word(Within where = Within::Command, bool assigned = false);
  void delimiter(ast::Redirect& document);
  ast::Part* braced_parameter(bool quoted, bool assigned);
  ast::Part* substitution();
  ast::Part* backquotes(bool quoted);

  Scanner& in_;
  const ParseState& state_;
  Arena& arena_;
  int64_t depth_;
  Vector<ast::Redirect*> documents_;  // whose bodies start on the next line
  bool substitutes_ = false;          // a word of the command being parsed has a $( )
  bool in_braces_ = false;            // of ${x:-...}, where a backslash escapes a brace even between quotes
};

}  // namespace fuelsh
