// Refuelling, waking, deferring, saving and debugging a run.
#include "host/c/handles.h"

namespace fuelsh::c {

struct DeferredCallback {
  Deferral deferral;
  std::optional<HttpHeaders> headers;
};

FUELSH_HANDLE(fuelsh_deferral, DeferredCallback);

}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

uint64_t fuelsh_run_fuel_left(const fuelsh_run* run) {
  return guarded([&] { return from(run).fuel_left(); });
}

int fuelsh_run_stop_refuelling(fuelsh_run* run) {
  return guarded([&] { from(run).stop_refuelling(); });
}

int fuelsh_run_on_wake(fuelsh_run* run, fuelsh_wake_fn wake, void* user, fuelsh_release_fn release) {
  return guarded([&] {
    const UserData held = user_data(user, release);
    if (wake == nullptr) from(run).on_wake(nullptr);
    else from(run).on_wake([wake, held] { wake(held.get()); });
  });
}

int64_t fuelsh_run_due_ns(const fuelsh_run* run) {
  static_assert(kNeverDue == FUELSH_NEVER);
  return guarded([&] { return from(run).due_ns(); });
}

const fuelsh_run* fuelsh_run_current() {
  return guarded([&] { return lend<const fuelsh_run>(Run::current()); });
}

fuelsh_bytes* fuelsh_run_file(const fuelsh_run* run) {
  return guarded([&] { return give<fuelsh_bytes>(from(run).file()); });
}

fuelsh_bytes* fuelsh_run_cwd(const fuelsh_run* run) {
  return guarded([&] { return give<fuelsh_bytes>(from(run).cwd()); });
}

fuelsh_deferral* fuelsh_run_defer() {
  return guarded([&] { return give<fuelsh_deferral>({Run::defer()}); });
}

void fuelsh_deferral_free(fuelsh_deferral* deferral) { discard(deferral); }

int fuelsh_deferral_add_header(fuelsh_deferral* deferral, const char* name, const char* value) {
  return guarded([&] {
    std::pair<std::string, std::string> header(required(name, "name"), required(value, "value"));
    std::optional<HttpHeaders>& headers = from(deferral).headers;
    (headers ? *headers : headers.emplace()).push_back(std::move(header));
  });
}

int fuelsh_deferral_finish(fuelsh_deferral* deferral, const char* denial) {
  return guarded(
      [&] { from(deferral).deferral.finish(denial != nullptr ? Denial(denial) : Denial(), from(deferral).headers); });
}

int fuelsh_deferral_fail(fuelsh_deferral* deferral, const char* message) {
  return guarded([&] { from(deferral).deferral.fail(required(message, "message")); });
}

fuelsh_bytes* fuelsh_run_checkpoint(fuelsh_run* run) {
  return guarded([&] { return give<fuelsh_bytes>(from(run).checkpoint()); });
}

fuelsh_run* fuelsh_sandbox_resume(fuelsh_sandbox* sandbox, const void* checkpoint, size_t size,
                                  const fuelsh_run_options* options) {
  return guarded([&] {
    SandboxHandle& box = from(sandbox);
    return give<fuelsh_run>(box.sandbox.resume(bytes_in(checkpoint, size), run_options(options, box.limits)));
  });
}

int fuelsh_run_step_line(fuelsh_run* run, int how, uint64_t fuel) {
  static_assert(static_cast<int>(StepTo::Out) == FUELSH_STEP_OUT);
  return guarded([&] {
    return from(run).step_line(static_cast<StepTo>(checked_choice(how, FUELSH_STEP_OUT, "kind of step")), fuel);
  });
}

int fuelsh_run_set_breakpoints(fuelsh_run* run, const char* file, const int* lines, size_t count) {
  return guarded([&] {
    if (count > 0) required(lines, "list of lines");
    from(run).set_breakpoints(required(file, "file"), {lines, lines + count});
  });
}

uint64_t fuelsh_run_lines_reached(const fuelsh_run* run) {
  return guarded([&] { return from(run).lines_reached(); });
}

fuelsh_bytes* fuelsh_run_source(const fuelsh_run* run, const char* file) {
  return guarded([&] {
    std::optional<std::string> text = from(run).source(required(file, "file"));
    return text ? give<fuelsh_bytes>(std::move(*text)) : nullptr;
  });
}
