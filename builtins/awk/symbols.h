// SYMTAB, whose elements are the global variables themselves, and FUNCTAB.
#pragma once

#include "builtins/awk/array.h"
#include "builtins/awk/program.h"

namespace fuelsh::awk {

class Symbols : public Allocated {
 public:
  // Makes the program's SYMTAB, which is of use only while this lives.
  explicit Symbols(Program& program);

  Cell* find(const Key& name);
  // For a variable that the command line assigns, and that the program does not name.
  Cell& add(std::string_view name);
  const Array& names() const { return slots_; }

 private:
  Cell* cells_;
  Array slots_;  // unset for a variable in `others_`
  Array others_;
};

void make_function_table(Program& program);

}  // namespace fuelsh::awk
