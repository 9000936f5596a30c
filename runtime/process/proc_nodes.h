// What each file and link of /proc holds.
#pragma once

#include "runtime/process/process_table.h"

namespace fuelsh {

struct ProcSubject {
  Kernel& kernel;
  const ProcessFacts* facts = nullptr;  // for what is in a process's folder
  Process* process = nullptr;           // the same, but null for init
};

struct ProcNode {
  std::string_view path;  // within /proc, or within a process's folder
  FileType type;
  uint32_t mode;
  String (*text)(const ProcSubject& subject) = nullptr;
};

std::span<const ProcNode> machine_nodes();
std::span<const ProcNode> process_nodes();

}  // namespace fuelsh
