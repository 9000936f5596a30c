// A walk over a whole script that lists what it can run, and why the list may be incomplete. It knows the language,
// and leaves what each command does with its arguments to its caller's rules.
#pragma once

#include <span>

#include "frontend/arithmetic.h"
#include "frontend/facts.h"
#include "frontend/parser.h"

namespace fuelsh {

class Survey {
 public:
  // What is known of the fields that a word expands to.
  struct Argument {
    std::string_view start;  // of every field
    bool literal = false;    // `start` is all of it
    bool single = true;      // there is exactly one
    const ast::Word* word = nullptr;

    bool is(std::string_view text) const { return literal && start == text; }
    // A glob's start may change case.
    bool may_be(std::string_view text) const {
      return literal ? start == text : single ? text.starts_with(start) : may_start_with(text[0]);
    }
    bool may_start_with(char c) const { return start.empty() ? !literal : start[0] == c; }
  };
  using Arguments = std::span<const Argument>;

  struct Call {
    int line;
    std::string_view function;
    Arguments words;
  };
  struct Redirection {
    int line;
    ast::RedirectKind kind;
    Argument path;
  };
  struct Function {
    int line;
    std::string_view name;
  };
  // It is raised unless its fact holds.
  struct Doubt {
    int line;
    std::string_view subject;
    std::string_view reason;
    Facts::Id fact;
  };

  // How `declare` and its kin treat an operand.
  struct Declaration {
    bool indexed = false;
    bool table = false;
    bool integer = false;
    bool read_only = false;
    bool may_shadow = false;  // it is `declare`, `typeset` or `local`
    bool certain = false;     // the variable that later commands see does get the value
  };

  // Is told of each command with a literal name, after its words have been walked. `direct` is false under a wrapper
  // or with temporary variables.
  using Rules = void (*)(Survey& survey, Arguments words, bool direct);

  Survey(int64_t max_nesting, Rules rules) : max_nesting_(max_nesting), rules_(rules) {}

  // The findings point into `script` and this object.
  void walk(std::string_view script);

  Vector<Call> calls;
  Vector<Redirection> redirections;
  Vector<Function> functions;
  Vector<Doubt> doubts;
  std::optional<SyntaxError> syntax_error;

  // For the rules.
  void call_wrapped(Arguments words);
  void hidden(std::string_view subject, std::string_view reason) { facts_.refute(doubt(subject, reason)); }
  void hidden_unless_number(const Argument& argument, std::string_view subject, std::string_view reason);
  void may_abandon() { facts_.may_abandon(); }
  bool in_function() const { return facts_.in_function(); }
  // These take NAME or NAME[subscript].
  void read_named(const Argument& name) { reference(name); }
  void assign_named(const Argument& reference, bool is_array = false);
  void unset_named(const Argument& reference);
  void declare(Arguments operands, const Declaration& how);
  void let(const Argument& expression);
  void change_environment(std::string_view name);

 private:
  using Kind = Facts::Kind;
  using Id = Facts::Id;
  // Where a value goes: its word may give several fields only in a list.
  enum class Use : uint8_t { Text, List };
  struct Reading {
    const ast::Command* commands = nullptr;
    size_t size = 0;
    int next_line = 0;
  };

  Id doubt(std::string_view subject, std::string_view reason);

  // survey.cpp
  size_t walk_line(std::string_view text, int& line);
  std::optional<Reading> read_line(std::string_view text, int line, std::optional<SyntaxError>& error);
  void walk_readings(std::span<const std::pair<ParseState, Reading>> readings);
  void command(const ast::Command* command);
  void perhaps(const ast::Command* command);
  void dispatch(const ast::Command& command);
  void simple(const ast::Simple& simple);
  void sequence(const ast::Sequence& sequence);
  void branches(const ast::If& command);
  void for_loop(const ast::For& loop);
  void arithmetic_loop(const ast::ArithmeticFor& loop);
  void function(const ast::Block& definition);
  void condition(const ast::Condition& condition);
  void redirect(const ast::Redirect& redirect);
  void apply_rules(Arguments words, bool direct);

  // survey_words.cpp
  Argument argument(const ast::Word& word);
  Argument declared_argument(const ast::Word& word);
  Argument literal_start(const ast::Word& word, bool globs);
  void expand(const ast::Word* word);
  void expand_fields(const ast::Word& word);
  void expand_alternatives(const ast::Word& word);
  void expand(const ast::Part& part);
  void expand(const ast::Parameter& parameter);
  void expand(const ast::Assignment& assignment);

  // survey_numbers.cpp
  void derive_number(Id conclusion, const ast::Word* word, Use use);
  void derive_number(Id conclusion, const ast::Part& part, Use use);
  void derive_number(Id conclusion, const ast::Parameter& parameter, Use use);
  void derive_printed_number(Id conclusion, const ast::Command* body, Use use);
  void derive_from_variable(Id conclusion, std::string_view name, bool element);
  std::string_view formula(const ast::Word& word);
  // False if evaluating it may fail. What it assigns is established in any case.
  bool arithmetic(const ast::Word* word);
  bool arithmetic(std::string_view text);
  bool evaluate(const ast::Expression& node, bool always);
  void arithmetic_command(const ast::Word* word);
  void subscript(std::string_view array, const ast::Word& word);
  void subscript(std::string_view array, std::string_view text);
  bool is_key(std::string_view array);

  // survey_variables.cpp
  void know_shell_variables();
  std::string_view reference(const Argument& argument);
  std::string_view reference(std::string_view text);
  Id assigned(std::string_view name);
  void assigned_text(std::string_view name) { facts_.refute(assigned(name)); }
  bool is_writable(std::string_view name) { return facts_.holds(facts_.about(Kind::Writable, name)); }
  void made_array(std::string_view name);
  void assign(const ast::Assignment& assignment);
  void assign_temporarily(const ast::Assignment& assignment, bool for_read);
  void establish(const ast::Assignment& assignment);
  void declare(const Argument& operand, const Declaration& how);
  void give_attributes(std::string_view name, const Declaration& how, bool has_value);

  const int64_t max_nesting_;
  const Rules rules_;
  Arena arena_;
  Facts facts_;
  ParseState state_;  // that the line being walked was read in
  int line_ = 0;
  std::string_view function_;
  bool options_may_differ_ = false;  // shopt may have run
};

}  // namespace fuelsh
