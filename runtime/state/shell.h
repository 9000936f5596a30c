// A shell, as its builtins see it. The VM supplies the parts that run code.
#pragma once

#include "runtime/process/process.h"
#include "runtime/state/state.h"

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
  ArithmeticError,  // Abandon, unless in (( )) or let
  RedirectError,    // skip the command whose redirection failed
  Reparse,          // aliases or options changed, so the rest must be compiled again
  SyntaxError,      // stop reading this script or string
};

// How bash was called.
struct ShellInvocation {
  std::optional<std::string_view> command;  // -c
  std::optional<std::string_view> script;   // a path; with neither, standard input
  std::string_view name = "bash";
  Operands arguments;
  Vector<std::pair<ShellOption, bool>> options;
  bool login = false;
  bool no_profile = false;
  bool interactive = false;
};

// NAME, NAME[key] or NAME[@].
struct Reference {
  Slot slot = 0;
  Value key = Value::unset();  // text that an indexed array has yet to evaluate
  char all = 0;
};

struct CallSite {
  Value function;
  Value file;    // where that function was defined
  int line = 0;  // where it was called from
};

struct Job {
  int pid = 0;
  int number = 0;  // for %N; 0 for a process substitution, and once it has been waited for
  Ref<Task> task;
};

enum class Lookup : uint8_t { Anything, NoFunctions, DefaultPath, ProgramOnly };

class Shell : public Environment {
 public:
  Shell(const Shell&) = delete;
  Shell& operator=(const Shell&) = delete;

  bool option(ShellOption which) const { return state.options[which]; }
  void set_option(ShellOption which, bool on);
  void restore_options(size_t down_to);
  // Call after changing anything that `state.watching` stands for.
  void update_watch();
  String option_letters() const;
  // As SHELLOPTS and BASHOPTS hold them.
  String option_names(bool shopt) const;
  Status status() const { return state.last.status; }

  // Writes "bash: line N: message".
  template <class... Parts>
  void error(fmt::format_string<Parts...> pattern, Parts&&... parts) {
    process.write_error(process.prefix().append(formatted(pattern, std::forward<Parts>(parts)...)).append("\n"));
  }
  // After an error in an expansion or an assignment.
  void abandon();
  // After an error that ends a shell that is not interactive.
  void fatal(Status status = 1);

  // Variables (variables.cpp). An operation that fails has said why.
  Slot slot_of(std::string_view name);
  // Never makes a slot, so asking about names costs no memory.
  std::optional<Slot> find_slot(std::string_view name) const;
  std::string_view name_of(Slot slot) const { return names[slot].name.view(); }
  const Variable& variable(Slot slot) const { return state.variables[slot]; }
  // Nothing if the text is no reference, or if expanding its subscript failed.
  std::optional<Reference> parse_reference(std::string_view text);
  // Goes through namerefs. False on a cycle.
  bool follow(Reference& reference);

  // A scalar, or element 0; unset if there is none.
  Value read(Slot slot);
  Value read(Reference reference);
  // The scalar or the whole container, of a variable that is not a nameref.
  Value whole(Slot slot);
  // The words of ${a[@]} and ${!a[@]}.
  Ref<Array> values_of(Slot slot);
  Ref<Array> keys_of(Slot slot);

  bool assign(Reference reference, Value value, bool append = false);
  bool assign(Slot slot, Value value) {
    Variable* target = state.watching ? nullptr : state.variables.owned(slot);
    if (target == nullptr || target->has(Variable::kAssignHooks)) return assign(Reference{slot}, std::move(value));
    target->value = std::move(value);
    return true;
  }
  // For builtins that are given a name. An invalid one is reported under the builtin's.
  bool assign_named(std::string_view name, Value value);
  // `items` are the fields of an array literal, with key marks.
  bool assign_array(Slot slot, std::span<const Value> items, bool append);
  bool replace_array(Slot slot, Ref<Array> array);
  bool make_array(Slot slot, bool associative);
  bool unset(Reference reference);
  void unset_binding(Slot slot);
  void variable_changed(Slot slot);
  // As `declare -p` shows it, and the part of that after the equals sign.
  String declaration_of(Slot slot);
  String quoted_value(const Value& value);
  String attribute_letters(Slot slot);
  // Every variable that exists, by name.
  Vector<Slot> sorted_variables() const;

  // Scopes (scopes.cpp).
  bool declare_local(Slot slot);
  void push_temporary(Slot slot, Value value);
  // Takes away the binding that `scope` made; with `keep`, its value goes to the one beneath.
  void pop_binding(Slot slot, uint32_t scope, bool keep = false);
  void pop_locals(size_t down_to, uint32_t scope);
  // Runs `body` with the bindings above `scope` out of sight, as `declare -g` needs.
  void in_scope(Slot slot, uint32_t scope, FunctionRef<void()> body);
  void set_arguments(std::span<Value> values);

  // Commands (shell.cpp).
  const Function* find_function(Slot slot) const {
    return slot < state.functions.size() && state.functions[slot].body ? &state.functions[slot] : nullptr;
  }
  const Builtin* find_builtin(Slot slot) const;
  Function& edit_function(Slot slot);
  Vector<Slot> sorted_functions() const;
  std::optional<String> find_program(std::string_view name, bool remember);
  // Unset for the default action.
  void set_trap(int condition, Value action);
  const Value* find_trap(int condition) const;

  // Tests (conditions.cpp).
  bool test_unary(char letter, std::string_view operand);

  std::optional<String> get(std::string_view name) const override;
  void for_each(Visitor visit) const override;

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
  // Makes the running command's redirections permanent.
  virtual void keep_redirections() = 0;
  virtual void trace_assignment(std::string_view target, bool append, const Value& value) = 0;
  virtual int line() const = 0;
  // Innermost first.
  virtual Vector<CallSite> call_sites() const = 0;

  ShellState state;
  Flow flow = Flow::None;
  int flow_levels = 0;                   // of loops still to leave
  std::optional<Status> status_at_trap;  // while a trap runs
  Process& process;
  Names& names;
  Vector<Job> jobs;
  Vector<ShellOptions> saved_options;  // by `local -`
  bool usage_failed = false;           // a builtin's error that POSIX makes fatal, if the builtin is special

 protected:
  template <class Initial>
  Shell(const Initial& initial, Process& own_process, Names& all_names)
      : state(initial), process(own_process), names(all_names) {}
  ~Shell() = default;

  virtual Value computed_value(Slot slot) = 0;
  virtual void assign_computed(const Reference& reference, const Value& value) = 0;

  bool call_is_scoped_ = false;  // the running builtin has redirections or temporary variables of its own
  Vector<Slot> locals_;          // made by the functions that are running, in order

 private:
  std::optional<int64_t> index_of(const Reference& reference, uint64_t end);
  bool convert(uint32_t flags, Value& value, const Value* old);
  bool assign_element(const Reference& reference, Value value, bool append);
  bool assign_pairs(Slot slot, std::span<const Value> items, const Value& replaced);
  bool writable(Slot slot);
  void assigned(Slot slot);
};

// Keeps some traps from running for as long as it lives, even if a limit cuts that short.
class HiddenTraps {
 public:
  HiddenTraps(Shell& shell, uint8_t traps) : shell_(shell), traps_(traps) {
    shell.state.active_traps &= static_cast<uint8_t>(~traps);
  }
  ~HiddenTraps() {
    if (traps_ == 0) [[likely]]
      return;
    shell_.state.active_traps |= traps_;
    shell_.update_watch();
  }
  HiddenTraps(const HiddenTraps&) = delete;
  HiddenTraps& operator=(const HiddenTraps&) = delete;

 private:
  Shell& shell_;
  uint8_t traps_;
};

}  // namespace fuelsh
