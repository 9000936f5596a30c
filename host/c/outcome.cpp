// What a run comes to.
#include "host/c/handles.h"

using namespace fuelsh;
using namespace fuelsh::c;

namespace {

// `read(trap)`, or zero if there was no trap.
template <class F>
auto of_trap(const fuelsh_outcome* outcome, F read) {
  return guarded([&] {
    const std::optional<Trap>& trap = from(outcome).trap;
    return trap ? read(*trap) : decltype(read(*trap)){};
  });
}

}  // namespace

void fuelsh_outcome_free(fuelsh_outcome* outcome) { discard(outcome); }

int fuelsh_outcome_status(const fuelsh_outcome* outcome) {
  return guarded([&] { return from(outcome).status; });
}

const char* fuelsh_outcome_stdout(const fuelsh_outcome* outcome, size_t* size) {
  return guarded([&] { return bytes_out(from(outcome).out, size); });
}

const char* fuelsh_outcome_stderr(const fuelsh_outcome* outcome, size_t* size) {
  return guarded([&] { return bytes_out(from(outcome).err, size); });
}

uint64_t fuelsh_outcome_fuel(const fuelsh_outcome* outcome) {
  return guarded([&] { return from(outcome).fuel; });
}

uint64_t fuelsh_outcome_peak_memory(const fuelsh_outcome* outcome) {
  return guarded([&] { return from(outcome).peak_memory; });
}

int fuelsh_outcome_orphans(const fuelsh_outcome* outcome) {
  return guarded([&] { return from(outcome).orphans; });
}

int fuelsh_outcome_exited(const fuelsh_outcome* outcome) {
  return guarded([&] { return from(outcome).exited; });
}

const char* fuelsh_outcome_trap_kind(const fuelsh_outcome* outcome) {
  return of_trap(outcome, [](const Trap& trap) { return trap.kind.c_str(); });
}

const char* fuelsh_outcome_trap_message(const fuelsh_outcome* outcome) {
  return of_trap(outcome, [](const Trap& trap) { return trap.message.c_str(); });
}

int fuelsh_outcome_trap_line(const fuelsh_outcome* outcome) {
  return of_trap(outcome, [](const Trap& trap) { return trap.line; });
}

const char* fuelsh_outcome_trap_file(const fuelsh_outcome* outcome) {
  return of_trap(outcome, [](const Trap& trap) { return trap.file.c_str(); });
}

const fuelsh_stack* fuelsh_outcome_trap_stack(const fuelsh_outcome* outcome) {
  return of_trap(outcome, [](const Trap& trap) { return lend<const fuelsh_stack>(trap.stack); });
}

size_t fuelsh_outcome_unsupported_count(const fuelsh_outcome* outcome) {
  return guarded([&] { return from(outcome).unsupported.size(); });
}

int fuelsh_outcome_unsupported_line(const fuelsh_outcome* outcome, size_t i) {
  return guarded([&] { return item(from(outcome).unsupported, i).line; });
}

const char* fuelsh_outcome_unsupported_command(const fuelsh_outcome* outcome, size_t i) {
  return guarded([&] { return item(from(outcome).unsupported, i).command.c_str(); });
}

const char* fuelsh_outcome_unsupported_what(const fuelsh_outcome* outcome, size_t i) {
  return guarded([&] { return item(from(outcome).unsupported, i).what.c_str(); });
}
