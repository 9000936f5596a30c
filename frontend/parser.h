// bash's grammar, by recursive descent straight over the characters. Errors are thrown as SyntaxError.
#pragma once

#include "frontend/ast.h"
#include "frontend/scanner.h"
#include "runtime/base/arena.h"
#include "runtime/base/recursion.h"

namespace fuelsh {

// Each says which characters are special and what ends the word.
enum class WordMode : uint8_t {
  Command,
  Whole,    // text that is known to be one word, so that its blanks and parentheses are plain
  Pattern,  // right of == in [[ ]], where extglob is always on
  Regex,    // right of =~
  DoubleQuoted,
  NestedQuotes,       // in "${x:-"..."}", where a backslash escapes anything
  HereDocument,       // to the end of the input
  Operand,            // in ${x:-...} and ${x#...}
  QuotedOperand,      // in "${x:-...}", where single quotes are plain characters
  ReplacePattern,     // in ${x/.../
  Subscript,          // to the matching ]
  Arithmetic,         // to an unmatched ) or a ;
  BracketArithmetic,  // in $[...]
  SliceBound,         // in ${x:...:...}
};

[[noreturn]] void fail_too_deep(Scanner& scanner, int64_t limit);

class Parser {
 public:
  Parser(std::string_view source, int first_line, const ParseState& state, Arena& arena, int64_t depth = 0)
      : in_(source, first_line, arena), state_(state), arena_(arena), depth_(depth) {}

  struct Warning {
    int line;
    String message;
  };

  // The commands up to the end of a line, as bash reads them before it runs any. Null at the end.
  ast::Command* parse_line();
  // All the lines as one list, which may be empty.
  ast::Command* parse_all();
  ast::Word* parse_word(WordMode mode);
  // The inside of NAME=(...), and its `closer`: a parenthesis, or NUL for the end of the input.
  ast::Chain<ast::Element> parse_elements(char closer);

  // Gets ready for parse_line after an error, and settles what follows that.
  void recover(SyntaxError& error);

  size_t offset() const { return in_.offset(); }
  int line() { return in_.line(); }

  Vector<Warning> warnings;
  std::string_view bashism;  // in POSIX mode, the first since it was last cleared
  int bashism_line = 0;
  bool may_skim = false;   // functions will be compiled from their text, so they need no tree
  bool cut_short = false;  // the input ended inside a here-document

 private:
  template <class F>
  auto nested(F&& parse) {
    if (++depth_ > state_.max_nesting) fail_too_deep(in_, state_.max_nesting);
    auto node = descend(parse);
    --depth_;
    return node;
  }
  template <class T>
  T* begin(ast::CommandKind kind) {
    T* command = arena_.make<T>();
    command->kind = kind;
    command->line = in_.line();
    return command;
  }

  // parser.cpp
  ast::Command* parse_list(bool one_line);
  ast::Command* parse_body();
  ast::Command* parse_and_or();
  ast::Command* parse_pipeline();
  std::string_view take_function_name();
  ast::Command* parse_command();
  ast::Command* parse_simple();
  bool at_list_end();
  void expand_aliases() {
    in_.skip_blanks();
    if (state_.aliases != nullptr) expand_known_aliases();
  }
  void expand_known_aliases();
  void skip_to_command();
  void skip_to_word();
  void skip_newlines();
  void take_newline();
  bool take_keyword(std::string_view keyword);
  void expect_keyword(std::string_view keyword);
  ast::Word* expect_word(WordMode mode = WordMode::Command);
  bool at_word() const {
    const char c = in_.peek();
    return !is_metacharacter(c) || ((c == '<' || c == '>') && in_.peek(1) == '(');
  }
  ast::Assignment* parse_assignment(bool allow_blanks);
  ast::Word* parse_argument(std::string_view command_name);
  ast::Word* parse_list_as_text(std::string_view before, const ast::Chain<ast::Element>& elements);

  // compound_parser.cpp
  ast::Command* parse_compound();
  ast::Command* parse_parenthesis();
  ast::Command* parse_if();
  ast::Command* parse_loop(bool until);
  ast::Command* parse_for(bool select);
  ast::Command* parse_arithmetic_for();
  ast::Command* parse_do_group(bool allow_braces);
  ast::Command* parse_case();
  ast::Command* parse_function(std::string_view name, int line, bool has_keyword);
  ast::Command* skim_body();
  ast::Command* parse_coproc();
  bool at_compound();
  bool at_arithmetic() const;

  // condition_parser.cpp
  ast::Command* parse_test();
  ast::Condition* parse_conditions(ast::ConditionKind kind);
  ast::Condition* parse_condition();
  ast::Word* expect_condition_word(WordMode mode, std::string_view complaint);
  [[noreturn]] void fail_in_test(std::string_view with_token, std::string_view without);

  // redirect_parser.cpp
  static bool may_start_redirect(char c) { return c == '<' || c == '>' || c == '&' || c == '{' || is_digit(c); }
  bool parse_redirect(ast::Command& command);
  void read_here_documents();
  void read_here_document(ast::Redirect& redirect);

  // word_parser.cpp
  struct WordBuilder;
  void parse_parts(ast::Word& word, WordMode mode);
  bool ends_word(WordMode mode, char c, WordBuilder& builder);
  bool at_quoted_key() const;
  void parse_quoted_key(WordBuilder& builder);
  void parse_backslash(WordBuilder& builder, WordMode mode);
  void parse_single_quotes(WordBuilder& builder, WordMode mode);
  void parse_double_quotes(ast::Word& word, WordMode mode);
  void parse_dollar(WordBuilder& builder, WordMode mode);
  void parse_dollar_quotes(WordBuilder& builder, WordMode mode, Scanner::Mark dollar);
  ast::Part* parse_substitution(ast::PartKind kind);
  ast::Part* parse_backquotes(bool in_double_quotes);
  ast::Word* parse_arithmetic(WordMode mode, std::string_view closer);
  enum class Tildes : uint8_t { AtStart, InWord, InAssignment };
  void mark_tildes(ast::Word& word, Tildes where);
  ast::Part* make_part(ast::PartKind kind, std::string_view text = {});

  // parameter_parser.cpp
  ast::Part* parse_braced_parameter(bool quoted);
  bool parse_parameter_name(ast::Parameter& parameter);
  bool parse_parameter_operator(ast::Parameter& parameter, bool quoted);

  Scanner in_;
  const ParseState& state_;
  Arena& arena_;
  int64_t depth_;
  Vector<ast::Redirect*> here_documents_;
  int open_substitutions_ = 0;
  bool in_here_document_ = false;
  // What the words of the command being parsed hold.
  size_t braces_seen_ = 0;
  bool substitutes_ = false;
  bool substitutes_processes_ = false;
};

bool is_reserved_word(std::string_view word);
// declare, typeset, local, export, readonly and alias: their NAME=VALUE arguments are not split.
inline bool is_declaration_command(std::string_view name) {
  return name == "local" || name == "declare" || name == "export" || name == "readonly" || name == "typeset" ||
         name == "alias";
}

}  // namespace fuelsh
