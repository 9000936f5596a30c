// A variable's cell always holds what a script would see now, and the chain of the variables that it hides.
//
// Every name has a slot (names.h), and ShellState::variables has a cell for each slot, so reading `$x` is an index and
// never a search. A cell with no flags and an unset value is a variable that does not exist. Two things hold of every
// cell, and the fast paths rely on both:
//
// 1. Its array flags agree with its value. Code that stores without going through Variables uses `overwrite`.
// 2. If it has none of kAssignHooks, assigning to it is a plain store.
#pragma once

#include "runtime/base/slot_table.h"
#include "runtime/state/arrays.h"
#include "runtime/state/names.h"

namespace fuelsh {

struct Shadowed;

struct Variable {
  enum Flags : uint32_t {
    kReadOnly = 1 << 0,
    kInteger = 1 << 1,
    kLowerCase = 1 << 2,
    kUpperCase = 1 << 3,
    kCapitalized = 1 << 4,
    kNameRef = 1 << 5,
    kIndexed = 1 << 6,
    kAssociative = 1 << 7,
    kComputed = 1 << 8,  // as RANDOM is; it holds no value
    kWatched = 1 << 9,   // as PATH is
    kExported = 1 << 10,
    kTraced = 1 << 11,
    kLocal = 1 << 12,
    kTemporary = 1 << 13,     // from x=1 before a command
    kDeclared = 1 << 14,      // it exists even while it has no value
    kWasTemporary = 1 << 15,  // a local that took the place of a temporary

    kCaseFlags = kLowerCase | kUpperCase | kCapitalized,
    kArrayFlags = kIndexed | kAssociative,
    // With any of these, an assignment is more than a store.
    kAssignHooks = kExported - 1,
  };

  // As declare spells them, in its order.
  static constexpr std::pair<uint32_t, char> kLetters[] = {
      {kIndexed, 'a'}, {kAssociative, 'A'}, {kInteger, 'i'},     {kNameRef, 'n'},   {kReadOnly, 'r'},
      {kTraced, 't'},  {kExported, 'x'},    {kCapitalized, 'c'}, {kLowerCase, 'l'}, {kUpperCase, 'u'}};

  bool has(uint32_t wanted) const { return (flags & wanted) != 0; }
  bool exists() const { return !value.is_unset() || (flags & ~kWatched) != 0; }
  // Stores a set value over whatever was there. Readers trust the flags to tell what kind of value it is.
  void overwrite(Value given) {
    flags &= ~uint32_t{kArrayFlags | kComputed};
    if (!given.is_scalar()) flags |= given.tag() == Value::kAssoc ? kAssociative : kIndexed;
    value = std::move(given);
  }

  Value value = Value::unset();
  uint32_t flags = 0;
  uint32_t scope = 0;   // 0 is global
  Ref<Shadowed> outer;  // the variable of the same name that this one hides
};

struct Shadowed : Counted {
  explicit Shadowed(Variable&& hidden = {}) : variable(std::move(hidden)) {}
  // Frees a long chain without recursing.
  static void destroy(Shadowed* link) {
    while (link != nullptr) {
      Shadowed* next = link->variable.outer.leak();
      delete link;
      link = next != nullptr && next->drop() ? next : nullptr;
    }
  }

  Variable variable;
};

void freeze_variables(const SlotTable<Variable>& variables, Freezer& freezer);

// NAME, NAME[key] or NAME[@].
struct Reference {
  bool is_whole() const { return all == 0 && key.is_unset(); }

  Slot slot = 0;
  Value key = Value::unset();  // text that an indexed array has yet to evaluate
  char all = 0;
};

}  // namespace fuelsh
