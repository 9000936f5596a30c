// What can be proved of a script's names without running it. A fact holds until something anywhere in the script
// refutes it or a fact that it rests on. Some must also be established, on every path to where they are relied on,
// since the name may have come from the environment.
#pragma once

#include "runtime/base/string_map.h"

namespace fuelsh {

class Facts {
 public:
  using Id = uint32_t;

  enum class Kind : char {
    Number = 'n',     // the variable is given only integers
    Numbers = 'N',    // and every element was given by this script
    Table = 't',      // it is an associative array, whose subscripts are not evaluated
    NoTable = 'T',    // it never is one, so its keys are numbers
    NoArray = 'a',    // it never is an array of either kind
    Untouched = 'u',  // it is never assigned
    Writable = 'w',
    NoFunction = 'f',  // no function has this name
  };

  // What is established while it lives is forgotten afterwards: code that may not run, or runs in a subshell.
  class Scope {
   public:
    explicit Scope(Facts& facts) : facts_(facts), kept_(facts.established_.size()) {}
    ~Scope() { facts_.forget(kept_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Facts& facts_;
    size_t kept_;
  };

  Id about(Kind kind, std::string_view name);
  Id unnamed();

  void refute(Id fact) { facts_[fact].refuted = true; }
  void derive(Id conclusion, Id premise);
  // The premise must also be established at this point.
  void derive_here(Id conclusion, Id premise);
  void establish(Id fact);

  // Walks a function's body. It starts with what is established around every call that can reach it.
  template <class F>
  void in_function(std::string_view name, F&& walk) {
    const Body outer = std::exchange(body_, {++bodies_, about(Kind::NoFunction, name)});
    refute(body_.function);
    {
      const Scope scope(*this);
      walk();
    }
    body_ = outer;
  }
  bool in_function() const { return body_.number != kTopLevel; }
  void call(std::string_view name);

  // An error here could drop the rest of the top-level line, and the script would go on with the next.
  void may_abandon();
  void end_line();

  // Until `solve`, this knows only of direct refutations so far.
  bool holds(Id fact) const { return !facts_[fact].refuted; }
  void solve();

 private:
  using Time = uint32_t;  // counts the calls outside functions
  static constexpr Time kEnd = UINT32_MAX;
  static constexpr uint32_t kNowhereEstablished = 0;
  static constexpr uint32_t kTopLevel = 1;

  struct Period {
    Time first = kEnd;
    Time last = kEnd;  // not included
  };
  struct Fact {
    bool refuted = false;
    uint32_t established_in = kNowhereEstablished;  // a body's number
    Vector<Id> conclusions;
    Vector<Period> periods;  // in which it is established at the top level
    Vector<Id> callees;
    Period calls;  // `last` is included
  };
  struct Body {
    uint32_t number = kTopLevel;
    Id function = 0;
  };
  struct Established {
    Id fact;
    uint32_t before;
  };
  struct LeftToCallers {
    Id conclusion;
    Id premise;
    Id function;
  };

  void forget(size_t kept) noexcept;
  void spread_call(Time time, Time Period::* bound);
  bool established_for(Id fact, Period calls) const;

  Vector<Fact> facts_;
  StringMap<Id> named_;  // from 1
  Vector<Established> established_;
  size_t outlast_line_ = kNowhere;  // how many of them
  Vector<LeftToCallers> left_to_callers_;
  Vector<Id> top_level_calls_;
  Body body_;
  uint32_t bodies_ = kTopLevel;
};

}  // namespace fuelsh
