// The options of sandboxes and of runs.
#include "host/c/handles.h"

namespace fuelsh::c {
namespace {

constexpr uint64_t Limits::* kLimits[] = {&Limits::fuel,       &Limits::memory, &Limits::output,
                                          &Limits::timeout_ns, &Limits::depth,  &Limits::tasks,
                                          &Limits::files,      &Limits::script, &Limits::nesting};
static_assert(sizeof(Limits) == std::size(kLimits) * sizeof(uint64_t), "each limit needs a constant in fuelsh.h");

int checked_limit(int limit) { return checked_choice(limit, FUELSH_LIMIT_NESTING, "limit"); }

bool& run_flag(RunOptions& run, int flag) {
  bool* const stepping[] = {&run.refuel, &run.record, &run.debug, &run.timeout_while_stepping, &run.replay_in_steps};
  if (flag >= FUELSH_RUN_REFUEL && flag <= FUELSH_RUN_REPLAY_IN_STEPS) return *stepping[flag - FUELSH_RUN_REFUEL];
  bool* const flags[] = {&run.from_file,        &run.from_stdin,    &run.interactive, &run.login,
                         &run.input_stays_open, &run.merge_output,  &run.profile,     &run.is_terminal[0],
                         &run.is_terminal[1],   &run.is_terminal[2]};
  return *flags[checked_choice(flag, FUELSH_RUN_STDERR_IS_TERMINAL, "flag")];
}

std::string read_from_host(fuelsh_read_fn read, void* user) {
  constexpr size_t kCapacity = 16 << 10;
  std::string input(kCapacity, '\0');
  const ptrdiff_t count = read(user, input.data(), input.size());
  if (count < 0) throw Error("the host's reader failed");
  if (static_cast<size_t>(count) > kCapacity) throw Error("the host's reader returned more than its buffer holds");
  input.resize(static_cast<size_t>(count));
  return input;
}

bool write_to_host(fuelsh_write_fn write, void* user, int fd, std::string_view bytes) {
  const int answer = write(user, fd, bytes.data(), bytes.size());
  if (answer != FUELSH_OK && answer != FUELSH_WRITE_FAILED) throw Error("the host's writer failed");
  return answer == FUELSH_OK;
}

}  // namespace

const SandboxOptions& sandbox_options(const fuelsh_options* options) {
  static const SandboxOptions& defaults = *new SandboxOptions;  // never freed, so that it serves atexit handlers too
  return options != nullptr ? from(options).sandbox : defaults;
}

RunOptions run_options(const fuelsh_run_options* options, const Limits& of_sandbox) {
  if (options == nullptr) return {};
  RunOptions run = from(options).run;
  Limits& limits = run.limits.emplace(of_sandbox);
  for (const auto& [limit, value] : from(options).limits) limits.*kLimits[limit] = value;
  return run;
}

}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

fuelsh_options* fuelsh_options_new() {
  return guarded([&] { return give<fuelsh_options>({}); });
}

void fuelsh_options_free(fuelsh_options* options) { discard(options); }

int fuelsh_options_set_limit(fuelsh_options* options, int limit, uint64_t value) {
  return guarded([&] {
    from(options).sandbox.limits.*kLimits[checked_limit(limit)] = value;
    if (limit == FUELSH_LIMIT_TIMEOUT_NS) from(options).sets_timeout = true;
  });
}

int fuelsh_options_set_cwd(fuelsh_options* options, const char* path) {
  return guarded([&] { from(options).sandbox.cwd = required(path, "path"); });
}

int fuelsh_options_set_user(fuelsh_options* options, const char* user) {
  return guarded([&] { from(options).sandbox.user = required(user, "user"); });
}

int fuelsh_options_set_hostname(fuelsh_options* options, const char* hostname) {
  return guarded([&] { from(options).sandbox.hostname = required(hostname, "hostname"); });
}

int fuelsh_options_set_follow_symlinks(fuelsh_options* options, int on) {
  return guarded([&] { from(options).sandbox.follow_symlinks = on != 0; });
}

int fuelsh_options_set_real_clock(fuelsh_options* options, int on) {
  return guarded([&] { from(options).sandbox.real_clock = on != 0; });
}

int fuelsh_options_set_epoch_ns(fuelsh_options* options, int64_t epoch_ns) {
  return guarded([&] { from(options).sandbox.epoch_ns = epoch_ns; });
}

int fuelsh_options_set_seed(fuelsh_options* options, uint64_t seed) {
  return guarded([&] { from(options).sandbox.seed = seed; });
}

int fuelsh_options_add_env(fuelsh_options* options, const char* name, const char* value) {
  return guarded([&] { from(options).sandbox.env.emplace_back(required(name, "name"), required(value, "value")); });
}

int fuelsh_options_add_file(fuelsh_options* options, const char* path, const void* data, size_t size) {
  return guarded([&] { from(options).sandbox.files.emplace_back(required(path, "path"), bytes_in(data, size)); });
}

int fuelsh_options_add_mount(fuelsh_options* options, const char* host_path, const char* path, int access) {
  return guarded([&] {
    static_assert(static_cast<int>(HostFolder::Access::ReadWrite) == FUELSH_MOUNT_READ_WRITE);
    const auto kind = static_cast<HostFolder::Access>(checked_choice(access, FUELSH_MOUNT_READ_WRITE, "kind of mount"));
    const HostFolder folder(required(host_path, "host's path"), kind);
    from(options).sandbox.mounts.push_back({folder, required(path, "path")});
  });
}

int fuelsh_options_allow_net(fuelsh_options* options, const char* url) {
  return guarded([&] { from(options).sandbox.allow_net.emplace_back(required(url, "URL")); });
}

int fuelsh_options_add_pack(fuelsh_options* options, const char* host_path) {
  return guarded([&] { from(options).sandbox.packs.emplace_back(required(host_path, "pack's path")); });
}

fuelsh_run_options* fuelsh_run_options_new() {
  return guarded([&] { return give<fuelsh_run_options>({}); });
}

void fuelsh_run_options_free(fuelsh_run_options* options) { discard(options); }

int fuelsh_run_options_set_limit(fuelsh_run_options* options, int limit, uint64_t value) {
  return guarded([&] { from(options).limits[checked_limit(limit)] = value; });
}

int fuelsh_run_options_set_flag(fuelsh_run_options* options, int flag, int on) {
  return guarded([&] { run_flag(from(options).run, flag) = on != 0; });
}

int fuelsh_run_options_set_name(fuelsh_run_options* options, const char* name) {
  return guarded([&] { from(options).run.name = required(name, "name"); });
}

int fuelsh_run_options_add_arg(fuelsh_run_options* options, const char* arg) {
  return guarded([&] { from(options).run.args.emplace_back(required(arg, "argument")); });
}

int fuelsh_run_options_set_shell_option(fuelsh_run_options* options, const char* name, int on) {
  return guarded([&] { from(options).run.shell_options.emplace_back(required(name, "name"), on != 0); });
}

int fuelsh_run_options_set_input(fuelsh_run_options* options, const void* data, size_t size) {
  return guarded([&] { from(options).run.input = bytes_in(data, size); });
}

int fuelsh_run_options_set_reader(fuelsh_run_options* options, fuelsh_read_fn read, void* user,
                                  fuelsh_release_fn release) {
  return guarded([&] {
    const UserData held = user_data(user, release);
    required(read, "reader");
    from(options).run.read_input = [read, held] { return read_from_host(read, held.get()); };
  });
}

int fuelsh_run_options_set_writer(fuelsh_run_options* options, fuelsh_write_fn write, void* user,
                                  fuelsh_release_fn release) {
  return guarded([&] {
    const UserData held = user_data(user, release);
    required(write, "writer");
    from(options).run.write_output = [write, held](int fd, std::string_view bytes) {
      return write_to_host(write, held.get(), fd, bytes);
    };
  });
}
