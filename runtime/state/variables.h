// Reading, assigning and unsetting variables, with all that their attributes ask for.
//
// The cells are in ShellState::variables (variable.h), and which binding a cell shows is up to Scopes. This class does
// the rest of what a script means by a name: it goes through namerefs, evaluates subscripts, applies -i, -l and -u,
// refuses what is read-only, and tells the shell when PATH or the like has changed.
//
// An operation that fails has said why, and has left it to its caller whether that ends the command. Any of them may
// run a script's code, which may change any variable, so no reference to a cell is held across one:
//
//     a=(1 2); a['a=5']=x      # the subscript assigns to the array that it indexes
#pragma once

#include "runtime/state/variable.h"

namespace fuelsh {

class Variables {
 public:
  explicit Variables(Shell& shell) : shell_(shell) {}

  // Never makes a slot, so asking about names costs no memory.
  std::optional<Slot> find(std::string_view name) const;
  // Every variable that exists, by name.
  Vector<Slot> sorted() const;
  // Nothing if the text is no reference, or if expanding its subscript failed.
  std::optional<Reference> parse_reference(std::string_view text);
  // Goes through namerefs. False on a cycle, but for a local that points to its own name: that one means the global.
  bool follow(Reference& reference);
  // The binding that a slot stands for once `follow` has led to it.
  const Variable& target(Slot slot) const;

  // A scalar, an element, or the list of a[@]; unset if there is none.
  Value read(Reference reference);
  // The scalar or the whole container that `target` holds.
  Value whole(Slot slot);
  // The words of ${a[@]} and ${!a[@]}.
  Ref<Array> values_of(Slot slot);
  Ref<Array> keys_of(Slot slot);

  bool assign(Reference reference, Value value, bool append = false);
  // For builtins that are given a name. An invalid one is reported under the builtin's.
  bool assign_named(std::string_view name, Value value);
  bool assign_named(Value& name, Value value);
  // `items` are the fields of an array literal, with key marks.
  bool assign_array(Slot slot, std::span<const Value> items, bool append);
  bool replace_array(Slot slot, Ref<Array> array);
  bool make_array(Slot slot, bool associative);
  bool unset(Reference reference);
  // False, after saying so, if it is read-only.
  bool writable(Slot slot);

  // Call after changing a cell by other means.
  void changed(Slot slot) {
    if (slot < slot::kWatchedEnd) [[unlikely]]
      apply_setting(slot);
  }

 private:
  const Variable& cell(Slot slot) const;
  Variable& edit(Slot slot);
  std::optional<int64_t> index_of(const Reference& reference, uint64_t end);
  bool convert(uint32_t flags, Value& value, const Value* old);
  bool assign_element(const Reference& reference, Value value, bool append);
  bool assign_pairs(Slot slot, std::span<const Value> items, const Value& replaced);
  bool assign_referenced(std::string_view name, Value value);
  bool follow_name_refs(Reference& reference);
  bool means_global(Slot slot) const;
  template <class Change>
  bool change_global(Slot slot, Change change);
  void apply_setting(Slot slot);

  Shell& shell_;
};

}  // namespace fuelsh
