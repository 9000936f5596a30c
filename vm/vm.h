// The virtual machine: one shell or subshell.
#pragma once

#include "runtime/base/characters.h"
#include "runtime/expand/glob.h"
#include "vm/frame.h"
#include "vm/loader.h"
#include "vm/tracer.h"
#include "vm/trap_runner.h"

namespace fuelsh {

inline constexpr std::string_view kCarriageReturnHint =
    "the script has Windows (CRLF) line ends, and bash takes the carriage return as part of the line";

// Something to undo when control leaves a loop or a command, by whatever way.
struct Undo {
  enum Kind : uint8_t { kLoop, kScope, kDescriptor, kSubstitution, kTemporaryScope };

  Kind kind;
  uint32_t number = 0;                // the descriptor, or the name of a scope's command
  const Instruction* exit = nullptr;  // for a break, or a failed redirection
  const Instruction* next = nullptr;  // for a continue
  Ref<Stream> stream;                 // what the descriptor was
};

class Vm final : public Shell, Locator, MessagePrefix {
 public:
  Vm(Loader& shared, Process& own_process, const SlotTable<Variable>& variables);
  // A shell that goes on from a fork or a snapshot.
  Vm(Loader& shared, Process& own_process, const ShellState& saved);
  // A subshell. It may refer to its parent's frames until detach().
  Vm(Vm& parent, Process& own_process);
  ~Vm() { current_meter->subshells -= static_cast<int>(is_copy_); }
  void detach();

  // startup.cpp
  void import_variable(std::string_view name, std::string_view value);
  void set_directory(std::string_view path);
  // A new shell takes its process's ignored signals and directory.
  void inherit_from_process();
  // Runs what bash would for this command line, with the EXIT trap. The shell can be used again afterwards.
  Status run_main(const ShellInvocation& invocation);
  // Runs `body` as this shell's process, and then the EXIT trap.
  Status run_process(FunctionRef<void()> body);
  void run_to_end(FunctionRef<void()> body);
  // A trap leaves the run's functions and redirections half done.
  void reset_after_run();
  // Whether the last run ended by `exit`, rather than by reaching its end.
  bool ended_by_exit() const { return exited_; }

  // Whether hooks or a profiler are to hear of calls. It holds for a whole run.
  bool must_report_calls() const { return process.kernel().has_hooks || process.scheduler().profiler != nullptr; }

  // dispatch.cpp
  void execute(Frame& running) {
    if (reports_calls) [[unlikely]]
      return execute_reporting(running);
    dispatch<false>(running);
  }

  // scripts.cpp
  void run_chunk(Unit& unit, size_t chunk, const Origin& origin);
  void run_text(std::string_view text, Origin origin, Slot callee = Frame::kNoCall);
  void run_stream(const Origin& first);
  Value run_fragment(std::string_view text, Grammar grammar);
  ParseState parse_state() const;
  uint64_t parse_key() const;
  Value expand_subscript(std::string_view text) override { return run_fragment(text, Grammar::Subscript); }
  Value expand_template(std::string_view text) override { return run_fragment(text, Grammar::Template); }
  Value expand_elements(std::string_view text, bool associative) override {
    return run_fragment(text, associative ? Grammar::Pairs : Grammar::Elements);
  }
  Status eval(std::string_view text) override;
  Status source(std::string_view text, std::string_view path, Arguments arguments) override;

  // plain_eval.cpp
  // What `eval` would do with x=$y or x=1, at its price, without compiling. False, with nothing done, for other text.
  bool eval_assignment(std::string_view text);

  // evaluate.cpp
  std::optional<int64_t> evaluate(const Value& expression) override;
  // The same where it is known to be neither a number nor what evaluate_name takes.
  bool evaluate_text(const Value& expression, int64_t& number);
  // The same for the name of a variable that holds a number. False, with nothing done, for anything else.
  bool evaluate_name(const Value& text, int64_t& number);

  // calls.cpp
  void call(std::optional<Slot> slot, Arguments command, uint8_t call_mode = 0);
  // These two run the caller's fields, and clear them.
  void call_fields(std::optional<Slot> slot, Frame& caller, size_t first_field, uint8_t call_mode);
  void call_known(Slot slot, Frame& caller, size_t first_field, uint8_t call_mode);
  Status run(Arguments command, Lookup lookup) override;
  void keep_redirections() override;
  Status call_builtin(const Builtin& builtin, Arguments command);
  Status between_hooks(bool builtin, std::span<const Value> command, FunctionRef<Status()> body);

  // unwind.cpp
  // Acts on `flow`. Gives the instruction to go on at, or null to leave the frame.
  const Instruction* unwind(Frame& running);
  void undo_to(size_t size);
  // For a later stage of a pipeline.
  void read_from_pipe(Ref<Stream> input);
  // Whether a pipe or a redirection around the running command gives it its standard input.
  bool input_is_redirected() const;
  // dash's EXIT trap runs without the redirections of where the script stopped.
  void uncover_descriptors();
  void set_descriptor(int fd, Ref<Stream> stream, Undo::Kind kind = Undo::kDescriptor);

  // traps.cpp
  void exit(Status status) override;
  Status usual_exit_status() const override { return trap_runner.status_before().value_or(status()); }
  void before_command(Frame& running);
  void trace_assignment(std::string_view target, bool append, const Value& value) override {
    tracer.assignment(target, append, value);
  }

  // whereabouts.cpp
  // The innermost shell of the task that runs or was paused, or else of the main task. It may be null.
  static const Vm* running_in(const Scheduler& scheduler) { return static_cast<const Vm*>(scheduler.locator()); }
  std::string file() const override;  // lint: uncounted
  // Makes this a shell that the running task's own has started.
  void note_launch();

  // job_control.cpp
  static bool takes_signals_at(const Frame& running, const Instruction& next);
  void run_signal_handlers() override;
  bool sees_parents_jobs() const override;
  bool bequeath(Task& task, int signal) override;
  String describe_program() const override;

  // computed.cpp
  int line() const override { return frame != nullptr ? frame->line() : 0; }
  Vector<CallSite> call_sites() const override;
  // The command that the top frame is at, and the file that it is in.
  CommandPlace running_command() const;
  const Value& running_file() const { return frame != nullptr ? frame->origin.file : script_file_; }
  Value computed_value(Slot slot) override;
  // Of FUNCNAME, BASH_SOURCE or BASH_LINENO, without making the array. The element is unset if there is none.
  size_t count_calls() const;
  Value call_array_element(Slot slot, uint64_t index) const;
  void pay_for_call_array() const {
    owe(price::kAllocation + price::kItem * (2 * process.scheduler().current().depth + 3));
  }
  void assign_computed(const Reference& reference, const Value& value) override;

  // Operands. The slow paths apply set -u.
  const Value* peek(const Frame& running, int32_t operand) const;
  Value get(Frame& running, int32_t operand);
  // The same, but a register gives its value up.
  Value take(Frame& running, int32_t operand);
  Value load(Frame& running, Source source, uint8_t load_mode);
  Value checked(Value value, std::string_view name, uint8_t load_mode);
  void fail_unset(std::string_view name, std::string_view message);
  const Pattern& pattern(Frame& running, int32_t operand, PatternUse use);
  const Pattern& compile_pattern(Frame& running, int32_t operand, PatternOptions options);
  const Pattern& constant_pattern(Unit& unit, uint32_t index, PatternOptions options);

  // Null unless it is wide text that was read lately.
  Bookmarks::Bookmark* bookmark_in(const Value& value) {
    return state.utf8 && !state.cautions.has(Cautions::kUnoptimised) ? bookmarks_.find(value) : nullptr;
  }
  Characters characters_of(const Value& value) { return {value, state.utf8, bookmarks_}; }

  void finish_command(Status status, LastArgument argument) {
    state.last = {static_cast<int16_t>(status), static_cast<int16_t>(status), argument};
  }
  void set_status(Status status) { state.last.status = state.last.pipe_status = static_cast<int16_t>(status); }
  // `failure` is the status, if the command is a [[ ]] or (( )) that the error only makes fail.
  void arithmetic_error(Status failure = 1) {
    if (flow != Flow::None) return;
    flow = Flow::ArithmeticError;
    arithmetic_status_ = failure;
  }
  // Reports it under the command that asked, as in "let: 1/0: division by 0".
  void fail_arithmetic(std::string_view message);
  bool tracing() const { return option(ShellOption::XTrace); }
  using Environment::get;

  Loader& loader;
  Frame* frame = nullptr;
  Growable<Undo> undo;
  WordBuilder word{*this};
  TrapRunner trap_runner{*this};
  Tracer tracer{*this};
  Value result;       // of the last fragment
  Value launched_as;  // RunningProgram::describe's text, which subshells may need for longer than the program lasts
  uint64_t lines_started = 0;
  int16_t substitution_status = 0;  // of the last $( ) since BeginBare
  bool starts_in_test = false;
  bool reports_calls = must_report_calls();

 private:
  std::vector<Call> call_stack() const override;    // lint: uncounted
  std::string shown_file(const Value& file) const;  // lint: uncounted
  int line_in_own_script() const;
  String message_prefix() const override;
  Value make_call_array(Slot slot) const;
  int64_t next_random();

  template <bool kProfiled>
  void dispatch(Frame& running);
  void execute_reporting(Frame& running);

  Status dispatch_command(std::optional<Slot> slot, Arguments command, Lookup lookup, bool may_replace);
  Status call_reporting(Slot slot, const Builtin* builtin, Arguments command);
  Status call_profiled(Slot slot, const Builtin* builtin, Arguments command);
  Status call_function(Slot slot, Arguments command);
  bool allows_nesting(Slot slot);
  void call_plain_function(Slot slot, const Function& entry, Frame& caller, size_t first_field);
  void call_plain_builtin(const Builtin& builtin, Frame& caller, size_t first_field);
  Status enter_function(Slot slot, Arguments command, const Function& entry);
  Status call_deferred(Slot slot, Arguments command, const Function& entry);
  Status run_function(Slot slot, Arguments command, const Function& entry, Unit& unit, const Bytecode::Function& code,
                      const Origin& origin);
  void run_trapped_body(Frame& running, int body_line);
  void end_trapped_body(const Frame& running, int body_line);
  void end_call(Status status, Value& last_word);
  Status call_program(Arguments command, Lookup lookup, bool may_replace);
  Status command_not_found(Arguments command);
  const Instruction* skip_command(Frame& running);
  const Instruction* recover_arithmetic(Frame& running);
  void run_script_file(std::string_view path);

  const Vector<CallSite>* inherited_calls_ = &own_calls_;
  Vector<CallSite> own_calls_;  // the parent's, for a subshell on a task of its own
  Value script_file_;
  Bookmarks bookmarks_;
  Ref<Pattern> last_pattern_;
  Value last_pattern_text_ = Value::unset();
  int64_t last_pattern_fuel_ = 0;

  std::optional<int> launched_at_;  // for a child shell, the line of the run's own script that led to it
  int arithmetic_depth_ = 0;
  Status arithmetic_status_ = 1;
  bool input_is_piped_ = false;
  bool is_copy_ = false;
  bool exited_ = false;
};

// A scalar that can be read as it stands, or null.
[[gnu::always_inline]] inline const Value* Vm::peek(const Frame& running, int32_t operand) const {
  const Source source{operand};
  if (source.kind() == Source::kVariable) {
    const Variable& found = variable(source.index());
    return found.value.is_scalar() && !found.has(Variable::kNameRef) ? &found.value : nullptr;
  }
  if (source.kind() != Source::kArgument) {
    const Value* held = source.kind() == Source::kRegister ? &running.registers[source.index()]
                                                           : &running.unit.constants[source.index()];
    if (held == nullptr) __builtin_unreachable();  // so that the caller's test goes too
    return held;
  }
  return source.index() <= state.arguments.items.size() ? &state.arguments.items[source.index() - 1] : nullptr;
}

inline Value Vm::get(Frame& running, int32_t operand) {
  const Value* value = peek(running, operand);
  return value != nullptr ? *value : load(running, {operand}, 0);
}

inline const Pattern& Vm::pattern(Frame& running, int32_t operand, PatternUse use) {
  const PatternOptions options = pattern_options(*this, use);
  if (const Source source{operand}; source.kind() == Source::kConstant && !running.unit.patterns.first.empty()) {
    const Pattern* compiled = running.unit.patterns.first[source.index()].get();
    if (compiled != nullptr && compiled->options() == options) return *compiled;
  }
  return compile_pattern(running, operand, options);
}

[[gnu::always_inline]] inline Value Vm::take(Frame& running, int32_t operand) {
  const Source source{operand};
  return source.kind() == Source::kRegister ? std::move(running.registers[source.index()]) : get(running, operand);
}

}  // namespace fuelsh
