#include "host/cli/batch_checkpoint.h"

#include <fcntl.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>
#include <deque>

#include "host/api/world.h"
#include "host/batch/limits.h"
#include "host/cli/host_io.h"
#include "runtime/process/image.h"

namespace fuelsh::cli {
namespace {

// Of one length, so that a single write replaces it.
constexpr char kFormat[] = "fuelsh checkpoint 1 count %020" SCNu64 " jobs %016" SCNx64 " results %016" SCNx64
                           " options %016" SCNx64 " mounts %016" SCNx64 "\n";

struct Hash {
  Hash& operator<<(std::string_view text) { return value = hash_bytes(text, value), *this; }
  Hash& operator<<(uint64_t number) { return *this << std::to_string(number); }

  uint64_t value = 0;
};

uint64_t hash_options(const CommandLine& command) {
  const SandboxOptions& options = command.sandbox;
  Hash hash;
  hash << version() << static_cast<uint64_t>(fuel_version()) << uint64_t{command.timing} << options.cwd << options.seed
       << static_cast<uint64_t>(options.epoch_ns.value_or(kDefaultEpoch)) << uint64_t{options.follow_symlinks};
  for (const LimitInfo& limit : kLimits) hash << options.limits.*limit.member;
  for (const auto& [name, value] : options.env) hash << "env" << name << value;
  for (const std::string& url : options.allow_net) hash << "net" << url;
  for (const auto& [folder, path] : options.mounts)
    hash << "mount" << path << static_cast<uint64_t>(Internals::mount(folder).mode);
  return hash.value;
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

Checkpoint first_checkpoint(const CommandLine& command) {
  return {.options = hash_options(command), .mounts = hash_mounts(command.sandbox)};
}

void save_checkpoint(const std::string& path, const Checkpoint& checkpoint) {
  const OwnedFile file(open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666));
  if (file.fd < 0) return;
  dprintf(file.fd, kFormat, checkpoint.count, checkpoint.jobs, checkpoint.results, checkpoint.options,
          checkpoint.mounts);
}

std::optional<Checkpoint> load_checkpoint(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  Checkpoint saved;
  if (file &&
      std::fscanf(file.get(), kFormat, &saved.count, &saved.jobs, &saved.results, &saved.options, &saved.mounts) == 5)
    return saved;
  return std::nullopt;
}

void remove_checkpoint(const std::string& path) {
  if (load_checkpoint(path)) unlink(path.c_str());
}

}  // namespace fuelsh::cli
