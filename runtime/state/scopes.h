// Dynamic scope: which binding of a name a script sees, and for how long.
//
// Scopes are numbered from 0, the global one. A function's call opens one for its locals, and so do the assignments
// before a command (`x=1 f`), whose bindings are *temporary*. Making a binding moves what the cell held onto its chain
// (variable.h), and closing the scope moves it back. So reading a variable never searches a scope, and a call costs
// only as much as its locals:
//
//     x=1; f() { local x=2; g; }; g() { unset x; echo $x; }; f     # prints 1: g's unset uncovers the global
//
// A subshell goes on in its parent's scopes, and never closes them.
#pragma once

#include "runtime/state/options.h"
#include "runtime/state/variable.h"

namespace fuelsh {

class Scopes {
 public:
  // One call of a function. If a limit or a signal cuts it short, its locals stay until reset().
  class Call {
   public:
    explicit Call(Scopes& scopes)
        : scopes_(scopes), outer_(scopes.at_), locals_(scopes.locals_.size()), options_(scopes.saved_options_.size()) {
      scopes.at_ = {outer_.innermost + 1, outer_.innermost + 1, outer_.calls + 1};
    }
    ~Call() { scopes_.at_ = outer_; }
    Call(const Call&) = delete;
    Call& operator=(const Call&) = delete;

    // Undoes what `local` did.
    void finish() {
      if (scopes_.locals_.size() > locals_) scopes_.pop_locals(locals_, scopes_.at_.innermost);
      if (scopes_.saved_options_.size() > options_) [[unlikely]]
        scopes_.restore_options(options_);
    }

   private:
    friend class Scopes;
    struct Position {
      uint32_t innermost = 0;
      uint32_t function = 0;
      int calls = 0;
    };

    Scopes& scopes_;
    Position outer_;
    size_t locals_;
    size_t options_;
  };

  explicit Scopes(Shell& shell) : shell_(shell) {}
  void inherit(const Scopes& parent) { at_ = parent.at_; }
  // Closes every scope, after a run.
  void reset();

  uint32_t innermost() const { return at_.innermost; }
  // Where `local` puts variables; 0 outside a function.
  uint32_t function_scope() const { return at_.function; }
  int function_depth() const { return at_.calls; }

  bool declare_local(Slot slot);
  // The same for no fuel, where it only hides an ordinary variable. Gives the new one; or null, having done nothing.
  Variable* declare_plain_local(Slot slot);
  // As `local -`: the function's changes to `set` options end with it.
  void make_options_local();
  // Takes away the binding that shows, or for the running function's own local, its value and attributes.
  void unset(Slot slot);
  // Runs `body` with the bindings above `scope` out of sight, as `declare -g` needs.
  void in_scope(Slot slot, uint32_t scope, FunctionRef<void()> body);

  void open_temporaries() { ++at_.innermost; }
  void push_temporary(Slot slot, Value value);
  void close_temporaries();
  // `scoped` says that the command has redirections or temporary variables of its own.
  void begin_command(bool scoped) { command_is_scoped_ = scoped; }
  bool command_is_scoped() const { return command_is_scoped_; }
  // Makes the temporaries of a scoped command, which has just run, into assignments.
  void keep_temporaries() { keep_temporaries_ = true; }
  void end_scoped_command() { keep_temporaries_ = false; }

 private:
  struct Local {
    Slot slot;
    uint32_t option_offset;  // `local OPTIND` also keeps the caller's place in a cluster such as -abc
  };
  struct Temporary {
    Slot slot;
    uint32_t scope;
  };

  // Takes away the binding that `scope` made; with `keep`, its value goes to the one beneath.
  void pop_binding(Slot slot, uint32_t scope, bool keep);
  void note_local(Slot slot);
  void pop_locals(size_t down_to, uint32_t scope);
  void restore_options(size_t down_to);

  Shell& shell_;
  Call::Position at_;
  bool command_is_scoped_ = false;
  bool keep_temporaries_ = false;
  Growable<Local> locals_;  // made by the functions that are running, in order
  Growable<Temporary> temporaries_;
  Vector<ShellOptions> saved_options_;
  ShellOptions before_posix_;  // as they were until a temporary POSIXLY_CORRECT
};

}  // namespace fuelsh
