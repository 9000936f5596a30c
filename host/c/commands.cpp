// Host commands and their calls.
#include "host/c/handles.h"

using namespace fuelsh;
using namespace fuelsh::c;

int fuelsh_sandbox_add_command(fuelsh_sandbox* sandbox, const char* name, int flags, fuelsh_command_fn command,
                               void* user, fuelsh_release_fn release) {
  return guarded([&] {
    const UserData held = user_data(user, release);
    required(command, "command");
    check_flags(flags, FUELSH_COMMAND_NO_INPUT);
    const auto start = [command, held](Call call) { command(held.get(), lend<fuelsh_call>(call)); };
    from(sandbox).sandbox.async_command(required(name, "name"), start,
                                        {.reads_input = (flags & FUELSH_COMMAND_NO_INPUT) == 0});
  });
}

fuelsh_call* fuelsh_call_keep(const fuelsh_call* call) {
  return guarded([&] { return give<fuelsh_call>(from(call)); });
}

void fuelsh_call_free(fuelsh_call* call) { discard(call); }

const char* fuelsh_call_name(const fuelsh_call* call) {
  return guarded([&] { return from(call).name().c_str(); });
}

const fuelsh_strings* fuelsh_call_args(const fuelsh_call* call) {
  return guarded([&] { return lend<const fuelsh_strings>(from(call).args()); });
}

const fuelsh_pairs* fuelsh_call_env(const fuelsh_call* call) {
  return guarded([&] { return lend<const fuelsh_pairs>(from(call).env()); });
}

const char* fuelsh_call_cwd(const fuelsh_call* call) {
  return guarded([&] { return from(call).cwd().c_str(); });
}

int fuelsh_call_line(const fuelsh_call* call) {
  return guarded([&] { return from(call).line(); });
}

const char* fuelsh_call_input(fuelsh_call* call, size_t* size) {
  return guarded([&] { return bytes_out(from(call).input(), size); });
}

int fuelsh_call_charge(fuelsh_call* call, uint64_t fuel) {
  return guarded([&] { from(call).charge(fuel); });
}

uint64_t fuelsh_call_fuel_left(const fuelsh_call* call) {
  return guarded([&] { return from(call).fuel_left(); });
}

int fuelsh_call_try_charge(fuelsh_call* call, uint64_t fuel) {
  return guarded([&] { return from(call).try_charge(fuel); });
}

int fuelsh_call_write(fuelsh_call* call, int fd, const void* data, size_t size) {
  return guarded([&] { return from(call).write(bytes_in(data, size), fd); });
}

int fuelsh_call_when_drained(fuelsh_call* call, fuelsh_command_fn callback, void* user, fuelsh_release_fn release) {
  return guarded([&] {
    const UserData held = user_data(user, release);
    required(callback, "callback");
    from(call).when_drained([callback, held](Call again) { callback(held.get(), lend<fuelsh_call>(again)); });
  });
}

int fuelsh_call_resumed(const fuelsh_call* call) {
  return guarded([&] { return from(call).resumed(); });
}

int fuelsh_call_finish(fuelsh_call* call, int status, const void* out, size_t out_size, const void* err,
                       size_t err_size) {
  return guarded([&] {
    Reply reply{.status = status};
    reply.out = bytes_in(out, out_size);
    reply.err = bytes_in(err, err_size);
    from(call).finish(std::move(reply));
  });
}

int fuelsh_call_fail(fuelsh_call* call, const char* message) {
  return guarded([&] { from(call).fail(required(message, "message")); });
}

int fuelsh_call_abandoned(const fuelsh_call* call) {
  return guarded([&] { return from(call).abandoned(); });
}
