// A subcommand's command line.
//
// A command declares its options as words: "q|quiet" is a flag with two spellings, "m|message=" takes a value,
// "track?" takes one only if it is attached, and "#" stands for -NUMBER. The last spelling is the name by which the
// command asks. Every long option also has its --no- form. Anything else is refused, and so never ignored.
#pragma once

#include <initializer_list>

#include "builtins/git/base/text.h"
#include "runtime/process/registry.h"

namespace fuelsh::git {

class Options {
 public:
  struct Given {
    View name;
    View value;  // its data() is null if there was none
    bool negated;
    size_t position;  // how many operands came before it
  };

  Options(View command, Operands words, std::initializer_list<View> declarations, bool stop_at_operand = false);

  // By its last use.
  bool operator[](View name) const { return flag(name, false); }
  bool flag(View name, bool otherwise) const;
  bool turned_off(View name) const { return !flag(name, true); }
  // Whether any of the blank-separated names is on.
  bool any(View names) const { return !last_of(names).empty(); }
  View last_of(View names) const;
  View value(View name, View otherwise = {}) const;
  Vector<View> values(View name) const;
  int64_t number(View name, int64_t otherwise) const;

  bool has_dashes() const { return dashes_ != kNowhere; }
  Operands before_dashes() const { return Operands(operands).first(std::min(dashes_, operands.size())); }
  Operands after_dashes() const { return Operands(operands).subspan(before_dashes().size()); }
  [[noreturn]] void usage(View forms) const;
  [[noreturn]] void refuse_value(View name) const;

  View command;
  Vector<Given> given;
  Vector<View> operands;

 private:
  struct Declared {
    View name;  // empty if there is no such option
    char takes = 0;
  };

  Declared find(View spelling) const;
  const Given* last(View name) const;
  View take_value(Operands& rest, View spelling) const;
  void read_long(View word, Operands& rest);
  void read_cluster(View letters, Operands& rest);

  std::initializer_list<View> declarations_;  // only while it is being made
  size_t dashes_ = kNowhere;
};

}  // namespace fuelsh::git
