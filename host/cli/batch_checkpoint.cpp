#include "host/cli/batch_checkpoint.h"

#include <fcntl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <deque>

#include "host/api/image_contents.h"
#include "host/api/sandbox_core.h"
#include "host/batch/limits.h"
#include "host/cli/host_io.h"
#include "runtime/process/image.h"

namespace fuelsh::cli {
namespace {

// Each is of one length, so that a single write replaces it. The second adds its own part to the first.
constexpr std::string_view kStart = "fuelsh checkpoint ";
constexpr char kFormat[] = "fuelsh checkpoint %1d count %020" SCNu64 " jobs %016" SCNx64 " results %016" SCNx64
                           " options %016" SCNx64 " mounts %016" SCNx64 " release %016" SCNx64;

struct Hash {
  Hash& operator<<(std::string_view text) {
    value = hash_bytes(text, value);
    return *this;
  }
  Hash& operator<<(uint64_t number) { return *this << std::to_string(number); }

  uint64_t value = 0;
};

void add_lists(Hash& hash, const SandboxOptions& options) {
  for (const auto& [name, value] : options.env) hash << "env" << name << value;
  for (const std::string& url : options.allow_net) hash << "net" << url;
  for (const auto& [folder, path] : options.mounts)
    hash << "mount" << path << static_cast<uint64_t>(Internals::mount(folder).mode);
}

// Only those that are not at their defaults, each by its name, so that a release may add options and change defaults.
uint64_t hash_options(const CommandLine& command) {
  const SandboxOptions& options = command.sandbox;
  Hash hash;
  if (command.timing) hash << "timing";
  if (!command.setup.empty()) hash << "setup" << command.setup;
  if (options.follow_symlinks) hash << "follow_symlinks";
  if (options.as_linux) hash << "linux";
  if (options.sh) hash << "sh" << static_cast<uint64_t>(*options.sh);
  if (options.truncate_output) hash << "truncate_output";
  for (const std::string& path : options.packs) hash << "pack" << path;
  if (options.user != SandboxOptions().user) hash << "user" << options.user;
  if (options.image) hash << "image" << Internals::contents(*options.image).fingerprint();
  for (const auto& [name, image] : options.images.all())
    hash << "named image" << name << Internals::contents(image).fingerprint();
  if (!options.cwd.empty()) hash << "cwd" << options.cwd;
  if (options.seed != 0) hash << "seed" << options.seed;
  if (options.epoch_ns.value_or(kDefaultEpoch) != kDefaultEpoch)
    hash << "epoch" << static_cast<uint64_t>(*options.epoch_ns);
  for (const LimitInfo& limit : kLimits) {
    if (const uint64_t value = options.limits.*limit.member; value != kBatchLimits.*limit.member)
      hash << limit.field << value;
  }
  add_lists(hash, options);
  return hash.value;
}

// As release 0.1.0, the only one to write the first format, would have hashed the same command line.
uint64_t hash_options_of_format_1(const CommandLine& command) {
  constexpr std::pair<uint64_t Limits::*, uint64_t> kItsDefaults[] = {
      {&Limits::fuel, 2'000'000'000}, {&Limits::memory, 256 << 20},
      {&Limits::output, 16 << 20},    {&Limits::timeout_ns, 30'000'000'000},
      {&Limits::depth, 1000},         {&Limits::tasks, 1024},
      {&Limits::files, 100'000},      {&Limits::script, 16 << 20},
      {&Limits::nesting, 500}};
  const SandboxOptions& options = command.sandbox;
  Hash hash;
  hash << "0.1.0" << uint64_t{1} << uint64_t{command.timing} << options.cwd << options.seed
       << static_cast<uint64_t>(options.epoch_ns.value_or(kDefaultEpoch)) << uint64_t{options.follow_symlinks};
  for (const auto& [member, its_default] : kItsDefaults)
    hash << (options.limits.*member == kBatchLimits.*member ? its_default : options.limits.*member);
  add_lists(hash, options);
  if (!command.setup.empty()) hash << command.setup;  // which it did not have
  if (options.as_linux || options.sh || options.image || options.user != SandboxOptions().user) hash << "nor these";
  return hash.value;
}

// With a hash of the rest at its end.
std::string line_of(const Checkpoint& checkpoint) {
  char text[256];
  std::snprintf(text, sizeof text, kFormat, checkpoint.format, checkpoint.count, checkpoint.jobs, checkpoint.results,
                checkpoint.options, checkpoint.mounts, checkpoint.release);
  const std::string line = text;
  std::snprintf(text, sizeof text, " check %016" PRIx64 "\n", hash_bytes(line));
  return line + text;
}

// By names, sizes and times, as make and rsync judge. Of a vast folder, only the entries nearest its top.
uint64_t hash_mounts(const SandboxOptions& options) {
  constexpr uint64_t kMostEntries = 200'000;
  const Unmetered unmetered;
  Hash hash;
  for (const SandboxOptions::MountPoint& point : options.mounts) {
    uint64_t entries = 0;
    for (std::deque<std::string> folders = {"."}; !folders.empty() && entries < kMostEntries; folders.pop_front()) {
      const std::string& folder = folders.front();
      hash << folder;
      Internals::mount(point.folder)
          .list(folder, [&](std::string_view name, const Stat& stat, std::string_view target) {
            hash << name << target << stat.mode << stat.size << static_cast<uint64_t>(stat.modified);
            if (stat.is_directory()) folders.push_back(folder + '/' + std::string(name));
            ++entries;
          });
    }
  }
  return hash.value;
}

}  // namespace

void Checkpoint::add_job(const JobText& job) {
  jobs = hash_bytes(job.text, jobs + job.line);
  ++count;
}

void Checkpoint::add_result(std::string_view line) {
  results = hash_bytes(line, results);
  ++count;
}

bool Checkpoint::has_options_of(const CommandLine& command) const {
  return options == (format == 1 ? hash_options_of_format_1(command) : hash_options(command));
}

Checkpoint first_checkpoint(const CommandLine& command) {
  return {.options = hash_options(command),
          .mounts = hash_mounts(command.sandbox),
          .release = (Hash() << version() << static_cast<uint64_t>(fuel_version())).value};
}

void save_checkpoint(const std::string& path, const Checkpoint& checkpoint) {
  const OwnedFile file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (file.fd >= 0) dprintf(file.fd, "%s", line_of(checkpoint).c_str());
}

std::optional<Checkpoint> load_checkpoint(const std::string& path) {
  const std::string text = read_if_there(path);
  Checkpoint saved;
  const int fields = std::sscanf(text.c_str(), kFormat, &saved.format, &saved.count, &saved.jobs, &saved.results,
                                 &saved.options, &saved.mounts, &saved.release);
  if (saved.format == 1 ? fields == 6 : saved.format == 2 && text.starts_with(line_of(saved))) return saved;
  return std::nullopt;
}

void remove_checkpoint(const std::string& path) {
  if (read_if_there(path).starts_with(kStart)) unlink(path.c_str());
}

}  // namespace fuelsh::cli
