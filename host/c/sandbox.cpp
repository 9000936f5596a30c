// Programs, sandboxes and their runs.
#include "host/c/handles.h"

namespace fuelsh::c {

FUELSH_HANDLE(fuelsh_program, Program);

namespace {

template <class Script>
fuelsh_outcome* run_in(SandboxHandle& box, Script&& script, const fuelsh_run_options* options) {
  return give<fuelsh_outcome>(box.sandbox.run(std::forward<Script>(script), run_options(options, box.limits)));
}

template <class Script>
fuelsh_run* start_in(SandboxHandle& box, Script&& script, const fuelsh_run_options* options) {
  return give<fuelsh_run>(box.sandbox.start(std::forward<Script>(script), run_options(options, box.limits)));
}

}  // namespace
}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

fuelsh_program* fuelsh_program_new(const char* script, size_t size, const fuelsh_options* options) {
  return guarded(
      [&] { return give<fuelsh_program>(Program(bytes_in(script, size), sandbox_options(options).limits)); });
}

void fuelsh_program_free(fuelsh_program* program) { discard(program); }

const char* fuelsh_program_source(const fuelsh_program* program, size_t* size) {
  return guarded([&] {
    const std::string_view source = from(program).source();  // of a whole std::string, so a NUL follows it
    if (size != nullptr) *size = source.size();
    return source.data();
  });
}

int fuelsh_program_has_syntax_error(const fuelsh_program* program) {
  return guarded([&] { return from(program).has_syntax_error(); });
}

fuelsh_sandbox* fuelsh_sandbox_new(const fuelsh_options* options) {
  return guarded([&] {
    const SandboxOptions& given = sandbox_options(options);
    return give<fuelsh_sandbox>({Sandbox(given), given.limits});
  });
}

void fuelsh_sandbox_free(fuelsh_sandbox* sandbox) { discard(sandbox); }

fuelsh_outcome* fuelsh_sandbox_run(fuelsh_sandbox* sandbox, const char* script, size_t size,
                                   const fuelsh_run_options* options) {
  return guarded([&] { return run_in(from(sandbox), std::string(bytes_in(script, size)), options); });
}

fuelsh_outcome* fuelsh_sandbox_run_program(fuelsh_sandbox* sandbox, const fuelsh_program* program,
                                           const fuelsh_run_options* options) {
  return guarded([&] { return run_in(from(sandbox), from(program), options); });
}

fuelsh_run* fuelsh_sandbox_start(fuelsh_sandbox* sandbox, const char* script, size_t size,
                                 const fuelsh_run_options* options) {
  return guarded([&] { return start_in(from(sandbox), std::string(bytes_in(script, size)), options); });
}

fuelsh_run* fuelsh_sandbox_start_program(fuelsh_sandbox* sandbox, const fuelsh_program* program,
                                         const fuelsh_run_options* options) {
  return guarded([&] { return start_in(from(sandbox), from(program), options); });
}

fuelsh_bytes* fuelsh_sandbox_cwd(fuelsh_sandbox* sandbox) {
  return guarded([&] { return give<fuelsh_bytes>(from(sandbox).sandbox.cwd()); });
}

int fuelsh_sandbox_reset_shell(fuelsh_sandbox* sandbox) {
  return guarded([&] { from(sandbox).sandbox.reset_shell(); });
}

fuelsh_sandbox* fuelsh_sandbox_fork(fuelsh_sandbox* sandbox) {
  return guarded([&] {
    SandboxHandle& parent = from(sandbox);
    return give<fuelsh_sandbox>({parent.sandbox.fork(), parent.limits, parent.hooks});
  });
}

int fuelsh_sandbox_reseed(fuelsh_sandbox* sandbox, uint64_t seed) {
  return guarded([&] { from(sandbox).sandbox.reseed(seed); });
}

fuelsh_bytes* fuelsh_sandbox_snapshot(fuelsh_sandbox* sandbox) {
  return guarded([&] { return give<fuelsh_bytes>(from(sandbox).sandbox.snapshot()); });
}

fuelsh_sandbox* fuelsh_sandbox_restore(const void* snapshot, size_t size, const fuelsh_options* options) {
  return guarded([&] {
    const SandboxOptions& given = sandbox_options(options);
    return give<fuelsh_sandbox>({Sandbox::restore(bytes_in(snapshot, size), given), given.limits});
  });
}

void fuelsh_run_free(fuelsh_run* run) { discard(run); }

int fuelsh_run_step(fuelsh_run* run, uint64_t fuel) {
  return guarded([&] {
    static_assert(static_cast<int>(Step::Stopped) == FUELSH_STOPPED);
    return from(run).step(fuel);
  });
}

int64_t fuelsh_run_sleep_ns(const fuelsh_run* run) {
  return guarded([&] { return from(run).sleep_ns(); });
}

int fuelsh_run_wait(fuelsh_run* run) {
  return guarded([&] { from(run).wait(); });
}

int fuelsh_run_add_fuel(fuelsh_run* run, uint64_t fuel) {
  return guarded([&] { return from(run).add_fuel(fuel) ? int{FUELSH_OK} : int{FUELSH_TOO_LATE}; });
}

uint64_t fuelsh_run_fuel(const fuelsh_run* run) {
  return guarded([&] { return from(run).fuel(); });
}

int fuelsh_run_line(const fuelsh_run* run) {
  return guarded([&] { return from(run).line(); });
}

fuelsh_stack* fuelsh_run_stack(const fuelsh_run* run) {
  return guarded([&] { return give<fuelsh_stack>(from(run).call_stack()); });
}

const fuelsh_outcome* fuelsh_run_outcome(fuelsh_run* run) {
  return guarded([&] { return lend<const fuelsh_outcome>(from(run).outcome()); });
}

int fuelsh_run_cancel(fuelsh_run* run) {
  return guarded([&] { from(run).cancel(); });
}

int fuelsh_run_feed(fuelsh_run* run, const void* data, size_t size) {
  return guarded([&] { from(run).feed(bytes_in(data, size)); });
}

int fuelsh_run_close_input(fuelsh_run* run) {
  return guarded([&] { from(run).close_input(); });
}
