// A compiled awk program. Every operand is a cell at a fixed place: a global, a constant, or part of a function's
// frame. A call to a function that is already running first moves its frame to the heap.
#pragma once

#include "builtins/awk/functions.h"
#include "runtime/base/string_map.h"
#include "runtime/regex/regex.h"

namespace fuelsh::awk {

enum class Op : uint8_t {
#define OP(name, meaning) name,
#include "builtins/awk/opcodes.def"
};

enum class Special : uint8_t {
#define VARIABLE(id, ...) id,
#include "builtins/awk/variables.def"
};
inline constexpr Slot kCellSize = sizeof(Cell);
constexpr Slot slot_of(Special variable) { return static_cast<Slot>(variable) * kCellSize; }
constexpr bool acts_when_assigned(Slot slot) { return slot <= slot_of(Special::ConvFmt); }

enum class Redirection : uint8_t { None, Read, Write, Append, FromCommand, ToCommand, Coprocess };
enum class Section : uint8_t { Begin, Main, End, BeginFile, EndFile };
inline constexpr size_t kSectionCount = 5;

// What the compiler can see to be wrong, but is an error only if it runs.
enum class Failure : uint8_t { NotAnArray, NoFormat, Subarray, AssignedFunction };

struct Instruction {
  Op op;
  uint8_t n;
  uint32_t a;
  uint32_t b;
  uint32_t c;
};

// A place where a regular expression is used, with the last one that was.
struct RegexSite {
  Slot operand;
  Cell pattern = Cell::hole();
  Ref<Regex> regex;
  bool ignores_case = false;
};

struct Function {
  uint32_t entry = 0;
  Slot frame = 0;  // its parameters, then its temporaries
  uint32_t parameter_count = 0;
  uint32_t frame_size = 0;
  bool running = false;
};

inline std::string_view without_default_namespace(std::string_view name) {
  return name.substr(name.starts_with("awk::") ? 5 : 0);
}

struct Program {
  static constexpr uint32_t kAbsent = UINT32_MAX;

  explicit Program(Dialect language);

  // The cell of a special or global variable.
  std::optional<Slot> find_variable(std::string_view name) const;
  Slot declare(std::string_view name);
  // Empty if it is no global.
  std::string_view name_of(Slot slot) const;
  Slot add_cell(Cell value) {
    cells.push_back(std::move(value));
    return static_cast<Slot>(cells.size() - 1) * kCellSize;
  }
  bool mentions(Special variable) const { return (mentioned >> static_cast<int>(variable) & 1) != 0; }
  uint32_t entry(Section section) const { return entries[static_cast<size_t>(section)]; }

  Dialect dialect;
  Vector<Instruction> code;
  Vector<uint32_t> lines;  // one for each instruction
  Vector<Slot> lists;
  Vector<Cell> cells;
  Vector<RegexSite> sites;
  Vector<Function> functions;
  StringMap<Slot> globals;
  StringMap<uint32_t> function_numbers;
  uint32_t entries[kSectionCount] = {kAbsent, kAbsent, kAbsent, kAbsent, kAbsent};
  uint32_t read_record = 0;               // where `next` goes
  bool reads_information_tables = false;  // the subarrays of PROCINFO, which are otherwise not made
  uint64_t mentioned = 0;                 // a bit for each special variable
};

}  // namespace fuelsh::awk
