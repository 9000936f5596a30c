// From syntax tree to bytecode. Private to the compiler.
#pragma once

#include <span>

#include "compiler/emitter.h"
#include "compiler/syntax_prices.h"
#include "frontend/arithmetic.h"
#include "frontend/parser.h"
#include "runtime/base/escapes.h"

namespace fuelsh {

class Lowering {
 public:
  Lowering(Bytecode& program, std::string_view source, const ParseState& state)
      : program_(program), source_(source), state_(state), out_(program, source) {}

  // With Grammar::FirstLines, it stops at the end of the line that makes `least_bytes`.
  void lower(Grammar grammar, size_t least_bytes);

 private:
  using RegScope = Emitter::RegScope;

  // Where a word's parts go: onto the end of a string in a register, or into fields.
  struct Sink {
    bool fields = false;
    TextUse use = TextUse::Plain;
    Reg reg;
    bool started = false;
    bool split_literals = false;  // in the operand of an unquoted ${x:-a b}
  };

  // Arithmetic text, with a NUL for each expansion.
  struct Formula {
    std::string_view text;
    std::span<const Source> holes;
    std::span<IntReg> numbers;    // the holes' values, outside subscripts
    mutable Bytecode::Span span;  // made when a division first needs it
  };

  // Code that is rarely run, and so is kept out of the way at the end of its chunk: it splices a Formula's text.
  struct Fallback {
    Label entry;
    Label resume;
    Formula formula;
    Reg text;
    std::optional<IntReg> result;  // nothing for a subscript, which stays text
    bool traced = false;
    bool tested = false;
    Bytecode::Site site;
    std::optional<Label> recovery;
    bool associative = false;  // the text is a key, and no arithmetic
  };

  struct PendingChunk {
    const ast::Command* body;
    int line;
    std::string_view text;  // of a substitution; run by eval when there is no body
    bool simple_task = false;
    bool one_line = false;
    bool subshell_task = false;
  };

  struct PendingRecovery {
    uint32_t begin;
    uint32_t end;
    Label resume;
    IntReg truth{};
    bool when_skipped = true;
  };

  // lowering.cpp
  size_t lower_lines(size_t least_bytes);
  void lower_text(Grammar grammar);
  void end_chunk();
  int32_t defer(const ast::Command* body, std::string_view text = {});
  int32_t defer_task(const ast::Command& body);
  void set_site(int line, std::string_view source, std::string_view trace = {});
  void begin_command(const ast::Command& command, std::string_view trace = {});
  void fail(std::string_view message, uint8_t mode = 0);

  // lower_commands.cpp
  void command(const ast::Command& node);
  void subshell_task(const ast::Block& node);
  void bare_command(const ast::Command& node);
  void tested_command(const ast::Command& node);
  void check_status();
  void list(const ast::Sequence& node);
  void and_or(const ast::Sequence& node);
  void pipeline(const ast::Pipeline& node);
  void if_command(const ast::If& node);
  void while_loop(const ast::Loop& node);
  void for_loop(const ast::For& node);
  void arithmetic_for(const ast::ArithmeticFor& node);
  void case_command(const ast::Case& node);
  void function(const ast::Block& node);
  void test_command(const ast::Test& node);
  void condition(const ast::Condition& node, IntReg result, bool negated);

  // lower_simple.cpp
  void simple(const ast::Simple& node);
  bool fast_builtin(const ast::Simple& node);
  bool fast_test(const ast::Simple& node, bool spelled_test);
  void plain_local(const ast::Simple& node);
  void assignments_only(const ast::Simple& node);
  void assignment(const ast::Assignment& node, uint8_t mode);
  void array_assignment(const ast::Assignment& node, uint8_t mode);
  void temporary_assignments(const ast::Simple& node);
  void declaration_argument(const ast::Assignment& node);
  void unset_argument(const ast::Word& word, std::string_view command);
  void array_literal(const ast::Assignment& node);
  void literal_pairs(const ast::Assignment& node);
  void elements(const ast::Chain<ast::Element>& list);
  void pairs(const ast::Chain<ast::Element>& list);
  Source redirect_target(const ast::Redirect& node);
  void redirect(const ast::Redirect& node, Source target);

  // lower_dash.cpp
  void scoped_in_dash(const ast::Simple& node);

  // lower_words.cpp
  void fields(const ast::Word& word);
  void unbraced_fields(const ast::Word& word);
  Source text(const ast::Word* word, TextUse use = TextUse::Plain);
  void parts(const ast::Word& word, Sink& sink);
  void put(Source value, const ast::Part& part, Sink& sink);
  void start(Sink& sink);
  Reg in_register(Source value);
  Source before(Source value, const ast::Word* later);
  static bool has_effects(const ast::Word* word);
  static bool may_be_list(const ast::Part& part);
  static bool is_one_field(const ast::Word& word);

  // lower_expansions.cpp
  Source value(const ast::Part& part);
  Source capture(const ast::Part& part);
  Source parameter(const ast::Parameter& node);
  std::optional<Source> character(const ast::Parameter& node);
  Source load(const ast::Parameter& node, uint8_t mode, Source* reference = nullptr);
  void choice(const ast::Part& part, Sink& sink);

  // lower_arithmetic.cpp
  IntReg arithmetic(const ast::Word& word);
  IntReg arithmetic_command(const ast::Word& word, int line, Label on_error);
  Formula formula_of(const ast::Word& word);
  IntReg evaluate(Formula formula, bool traced);
  // lower_numbered.cpp. False, with nothing emitted, for any formula but _$i and `_$i = SUM`.
  bool numbered_name(const Formula& formula, IntReg result, bool traced);
  void numbered_store(const Formula& formula, const ast::Expression& sum, IntReg result, bool traced);
  Source subscript(const ast::Word& word, std::string_view array);
  Source subscript(Formula formula, std::string_view array);
  Source element_key(const ast::Expression& node, const Formula& formula);
  Source text_of(ast::Part part);
  Source text_with_keys(const ast::Word& word, bool all_quoted = false);
  Reg splice(const Formula& formula, Reg into, bool arithmetic = true);
  static bool holes_are_tokens(const Formula& formula);
  void load_holes(const ast::Expression& node, Formula& formula, Label fallback, uint8_t mode);
  void emit_fallback(const Fallback& fallback);
  void expression(const ast::Expression& node, const Formula& formula, IntReg result);
  IntReg operand(const ast::Expression& node, const Formula& formula, IntReg scratch);
  void fold(const ast::Expression& node, const Formula& formula, IntReg result);
  void binary(ast::Operator op, IntReg result, IntReg left, const ast::Expression& right, const Formula& formula);
  void update(const ast::Expression& node, const Formula& formula, IntReg result);

  Bytecode& program_;
  std::string_view source_;
  const ParseState& state_;
  Emitter out_;
  Arena arena_;
  Vector<PendingChunk> pending_;
  Vector<Fallback> fallbacks_;
  Vector<PendingRecovery> recoveries_;
  Bytecode::Site site_{};
  size_t pending_chunk_ = 0;                    // the one being lowered
  std::optional<Bytecode::Site> last_command_;  // the latest simple command or [[ ]]
  bool in_simple_task_ = false;                 // the chunk is one simple command, whose traps its parent runs
  bool one_line_ = false;                       // the chunk is a $( ) on one line, which has the number of its command
  std::optional<Label> recovery_;               // where the (( )) that is being lowered goes on an error
};

}  // namespace fuelsh
