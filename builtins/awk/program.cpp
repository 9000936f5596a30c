#include "builtins/awk/program.h"

#include <algorithm>

namespace fuelsh::awk {
namespace {

constexpr std::string_view kSpecialNames[] = {
#define VARIABLE(id, name, value) name,
#include "builtins/awk/variables.def"
};

// These are ordinary variables to any other awk.
bool is_gawks(Special variable) {
  using enum Special;
  static constexpr Special kAdded[] = {FieldWidths, IgnoreCase, Fpat, Rt, ArgInd, ProcInfo, SymTab, FuncTab};
  return std::ranges::find(kAdded, variable) != std::end(kAdded);
}

}  // namespace

Program::Program(Dialect language) : dialect(language) {
  cells.reserve(64);
#define VARIABLE(id, name, value) cells.emplace_back(value);
#include "builtins/awk/variables.def"
}

std::optional<Slot> Program::find_variable(std::string_view name) const {
  for (size_t i = 0; is_upper(name[0]) && i < std::size(kSpecialNames); ++i) {
    const auto variable = static_cast<Special>(i);
    if (kSpecialNames[i] == name && (dialect == Dialect::Gawk || !is_gawks(variable))) return slot_of(variable);
  }
  const Slot* slot = globals.find(name);
  return slot != nullptr ? std::optional(*slot) : std::nullopt;
}

Slot Program::declare(std::string_view name) {
  const std::optional<Slot> slot = find_variable(name);
  if (!slot) return globals[name] = add_cell(Cell());
  // Through SYMTAB a program may reach any of them.
  if (*slot == slot_of(Special::SymTab)) {
    mentioned |= (uint64_t{1} << static_cast<int>(Special::SymTab)) - 1;
    reads_information_tables = true;
  }
  if (*slot < slot_of(Special::Zero)) mentioned |= uint64_t{1} << (*slot / kCellSize);
  return *slot;
}

std::string_view Program::name_of(Slot slot) const {
  if (slot < slot_of(Special::Zero)) return kSpecialNames[slot / kCellSize];
  for (const auto& entry : globals) {
    if (entry.value == slot) return entry.key.view();
  }
  return {};
}

}  // namespace fuelsh::awk
