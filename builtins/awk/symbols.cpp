#include "builtins/awk/symbols.h"

namespace fuelsh::awk {

Symbols::Symbols(Program& program) : cells_(program.cells.data()) {
  for (Slot slot = 0; slot < slot_of(Special::SymTab); slot += kCellSize) slots_.at(program.name_of(slot)).set(slot);
  for (const auto& entry : program.globals) slots_.at(entry.key.view()).set(entry.value);
  Array& table = as_array(cell_at(cells_, slot_of(Special::SymTab)));
  table.role = Array::Role::SymTab;
  table.symbols = this;
}

Cell* Symbols::find(const Key& name) {
  const Cell* slot = slots_.find(name);
  if (slot == nullptr) return nullptr;
  return slot->is_unset() ? others_.find(name) : &cell_at(cells_, static_cast<Slot>(slot->raw_number()));
}

Cell& Symbols::add(std::string_view name) {
  slots_.at(name);
  return others_.at(name);
}

void make_function_table(Program& program) {
  Array& table = as_array(cell_at(program.cells.data(), slot_of(Special::FuncTab)));
  for (const BuiltinInfo& builtin : kBuiltins) {
    if (builtin.is_in(program.dialect)) table.at(builtin.name) = Cell(builtin.name);
  }
  for (const auto& entry : program.function_numbers) {
    if (program.functions[entry.value].entry != Program::kAbsent) table.at(entry.key.view()) = Cell(entry.key.view());
  }
  table.role = Array::Role::FuncTab;
}

}  // namespace fuelsh::awk
