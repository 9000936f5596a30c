// A shell, as its builtins see it. The VM supplies the parts that run code.
//
// `state` is the data that a subshell inherits. Each part of it has one owner, whose header explains it:
//
//     variables    reading and assigning, with attributes, namerefs and arrays
//     scopes       locals, and the temporary variables of `x=1 command`
//     commands     functions, builtins, aliases and hashed paths
//     jobs         children that run beside the shell
//     state.traps  what `trap` has set; the VM's TrapRunner runs them, and its Tracer serves `set -x`
//
// The shell itself keeps the options, and `flow`, which says why commands are being skipped.
#pragma once

#include "runtime/process/process.h"
#include "runtime/state/jobs.h"
#include "runtime/state/scopes.h"
#include "runtime/state/state.h"
#include "runtime/state/variables.h"

namespace fuelsh {

// Why commands are being skipped. None of these is a C++ exception: each is checked after the call that sets it.
enum class Flow : uint8_t {
  None,
  Break,
  Continue,
  Return,
  Exit,
  Abandon,          // drop the rest of the top-level command
  SkipLine,         // the same without an error, under set -n
  SkipCommand,      // the DEBUG trap has refused it, under extdebug
  ArithmeticError,  // Abandon, unless in (( )) or let
  RedirectError,    // skip the command whose redirection failed
  Reparse,          // aliases or options changed, so the rest must be compiled again
  SyntaxError,      // stop reading this script or string
  DashError,        // ends the shell once everything is unwound, unless `command` ran what failed
};

// How bash was called.
struct ShellInvocation {
  enum class Action : uint8_t { Run, PrettyPrint, ListLocaleStrings };

  std::optional<std::string_view> command;  // -c
  std::optional<std::string_view> script;   // a path; with neither, standard input
  std::string_view name = "bash";
  Operands arguments;
  Vector<std::pair<ShellOption, bool>> options;
  bool login = false;
  bool no_profile = false;
  bool interactive = false;
  bool restricted = false;
  Action action = Action::Run;               // the others take `command`
  DashBuiltinFinder dash_builtin = nullptr;  // makes the shell dash
};

struct CallSite {
  Value function;
  Value file;    // where that function was defined
  int line = 0;  // where it was called from
};

// POSIX mode makes these fatal, if the builtin is special and `command` did not run it.
enum class Misuse : uint8_t {
  None,
  Operands,  // unless the script is testing for failure
  Syntax,    // in the text that it ran
};

enum class Lookup : uint8_t { Anything, NoFunctions, DefaultPath, ProgramOnly };

class Shell : public Environment, public SignalListener {
 public:
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;

  bool option(ShellOption which) const { return state.options[which]; }
  void set_option(ShellOption which, bool on);
  bool is_dash() const { return state.commands.dash_builtin != nullptr; }
  // Call after changing anything that a caution follows from.
  void update_cautions();
  // The same where only the traps that are no signals have changed.
  void update_trap_caution() {
    state.cautions.set(Cautions::kDebugTrap, state.traps.is_active(kDebugTrap) && !state.in_debug_trap);
  }
  String option_letters() const;
  // As SHELLOPTS and BASHOPTS hold them.
  String option_names(bool shopt) const;
  // As `set -r` does, for good.
  void enter_restricted_mode();
  bool is_restricted() const { return option(ShellOption::RestrictedShell); }
  // The lowest descriptor that `ulimit -n` rules out.
  int descriptor_limit() const;
  Status status() const { return state.last.status; }

  // Writes "bash: line N: message".
  template <class... Parts>
  void error(fmt::format_string<Parts...> pattern, Parts&&... parts) {
    process.write_error(process.prefix().append(formatted(pattern, std::forward<Parts>(parts)...)).append("\n"));
  }
  // After an error in an expansion or an assignment.
  void abandon();
  // After an error that ends a shell that is not interactive. In dash the status is always 2.
  void fatal(Status status = 1);

  void note_misuse(Misuse kind = Misuse::Operands) { misuse_ = kind; }

  // The commonest uses of `variables`.
  Slot slot_of(std::string_view name);
  std::string_view name_of(Slot slot) const { return names[slot].name.view(); }
  const Variable& variable(Slot slot) const { return state.variables[slot]; }
  // A scalar, or element 0; unset if there is none.
  Value read(Slot slot);
  bool assign(Slot slot, Value value) {
    Variable* target = state.cautions.has(Cautions::kAllExport) ? nullptr : state.variables.owned(slot);
    if (target == nullptr || target->has(Variable::kAssignHooks)) return variables.assign({slot}, std::move(value));
    target->value = std::move(value);
    return true;
  }

  void set_arguments(std::span<Value> values);
  // Unset for the default action.
  void set_trap(int condition, Value action);

  // Tests (conditions.cpp).
  bool test_unary(char letter, std::string_view operand);

  std::optional<String> get(std::string_view name) const override;
  void for_each(Visitor visit) const override;
  void for_each_size(FunctionRef<void(size_t)> visit) const override;

  // Whether `set -m` holds. A subshell does not inherit it.
  bool has_job_control() const override;
  bool is_bash_itself() const override { return state.subshell_depth == 0 && !is_dash(); }
  void signal_arrived() override { update_cautions(); }

  // What the VM does. After each, `flow` may be set.
  virtual std::optional<int64_t> evaluate(const Value& expression) = 0;
  virtual Value expand_subscript(std::string_view text) = 0;
  virtual Value expand_template(std::string_view text) = 0;
  virtual Value expand_elements(std::string_view text, bool associative) = 0;
  virtual Status eval(std::string_view text) = 0;
  virtual Status source(std::string_view text, std::string_view path, Arguments arguments) = 0;
  virtual Status run(Arguments command, Lookup lookup) = 0;
  // Runs the EXIT trap, here and now, and sets `flow`.
  virtual void exit(Status status) = 0;
  // What `exit` gives if it is not told: within a trap, the status from before the trap.
  virtual Status usual_exit_status() const = 0;
  // Runs the handlers of the signals that are due.
  virtual void run_signal_handlers() = 0;
  virtual bool sees_parents_jobs() const = 0;
  // Makes the running command's redirections permanent.
  virtual void keep_redirections() = 0;
  virtual void trace_assignment(std::string_view target, bool append, const Value& value) = 0;
  virtual int line() const = 0;
  // Innermost first.
  virtual Vector<CallSite> call_sites() const = 0;

  // The variables that are worked out when they are read, such as RANDOM.
  virtual Value computed_value(Slot slot) = 0;
  virtual void assign_computed(const Reference& reference, const Value& value) = 0;

  ShellState state;
  Flow flow = Flow::None;
  int flow_levels = 0;  // of loops still to leave
  Process& process;
  Names& names;
  Variables variables{*this};
  Scopes scopes{*this};
  Commands commands{*this, state.commands, names};
  Jobs jobs;
  JobRole job_role;

 protected:
  template <class Initial>
  Shell(const Initial& initial, Process& own_process, Names& all_names)
      : state(initial), process(own_process), names(all_names) {}
  ~Shell() = default;

  Misuse take_misuse() { return std::exchange(misuse_, Misuse::None); }

 private:
  Misuse misuse_ = Misuse::None;
};

// Keeps some traps from running for as long as it lives, even if a limit cuts that short.
class HiddenTraps {
 public:
  HiddenTraps(Shell& shell, TrapSet traps) : shell_(shell), traps_(traps) {
    if (traps == 0) [[likely]]
      return;
    shell.state.traps.deactivate(traps);
    shell.update_trap_caution();
  }
  ~HiddenTraps() {
    if (traps_ == 0) [[likely]]
      return;
    shell_.state.traps.activate(traps_);
    shell_.update_trap_caution();
  }
  HiddenTraps(const HiddenTraps&) = delete;
  HiddenTraps& operator=(const HiddenTraps&) = delete;

 private:
  Shell& shell_;
  TrapSet traps_;
};

}  // namespace fuelsh
