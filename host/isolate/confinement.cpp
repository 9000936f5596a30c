#include "host/isolate/confinement.h"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "host/api/host_folder.h"
#include "host/api/packs.h"
#include "host/api/sandbox_core.h"
#include "host/isolate/system_calls.h"

namespace fuelsh {
namespace {

// A backstop, which no job within its limits should meet: the kernel counts what is mapped, used or not. The constant
// covers a job's text, the search for its files and the allocator's reserves.
uint64_t memory_allowance(const Limits& limits) {
  constexpr uint64_t kVast = uint64_t{1} << 40;
  constexpr uint64_t kForATask = 2 << 20;
  if (std::max({limits.memory, limits.output, limits.tasks}) >= kVast) return kNoLimit;
  return (uint64_t{3} << 30) + 4 * limits.memory + 32 * limits.output + kForATask * limits.tasks;
}

// What RLIMIT_DATA is compared with, and the main stack: the sixth number of statm.
uint64_t data_mapped() {
  std::string numbers = read_if_there("/proc/self/statm");
  char* at = numbers.data();
  uint64_t pages = 0;
  for (int field = 0; field < 6; ++field) pages = std::strtoull(at, &at, 10);
  return pages * static_cast<uint64_t>(getpagesize());
}

void lower_limit(decltype(RLIMIT_DATA) resource, uint64_t most) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0) fail_to("read", "a resource limit");
  limit.rlim_cur = limit.rlim_max = std::min<rlim_t>(limit.rlim_cur, most);
  if (setrlimit(resource, &limit) != 0) fail_to("lower", "a resource limit");
}

// It is where a host keeps its secrets. Those that the resolver reads are kept, so that names mean the same.
void erase_environment() {
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (!text.starts_with("RES_OPTIONS=") && !text.starts_with("LOCALDOMAIN=")) explicit_bzero(*entry, text.size());
  }
}

std::vector<int> mounted_descriptors(const SandboxOptions& options) {
  std::vector<int> descriptors;
  for (const SandboxOptions::MountPoint& point : options.mounts) descriptors.push_back(root_descriptor(point.folder));
  return descriptors;
}

}  // namespace

std::vector<int> needed_descriptors(const SandboxOptions& options) {
  std::vector<int> descriptors = load_all_packs(options);
  std::ranges::copy(mounted_descriptors(options), std::back_inserter(descriptors));
  return descriptors;
}

Confinement::Confinement(const SandboxOptions& options, const std::string& ca_file)
    : network_(!options.allow_net.empty()),
      memory_(memory_allowance(options.limits)),
      readable_(mounted_descriptors(options), network_, ca_file) {
  for (const SandboxOptions::MountPoint& point : options.mounts) {
    if (Internals::mount(point.folder).mode == MountMode::ReadWrite)
      throw Error("a confined worker cannot write to the host; use an overlay at " + point.path);
  }
  load_libseccomp();
}

void Confinement::enter() const {
  erase_environment();
  lower_limit(RLIMIT_CORE, 0);
  lower_limit(RLIMIT_FSIZE, 0);
  if (memory_ != kNoLimit) lower_limit(RLIMIT_DATA, data_mapped() + memory_);
  readable_.enforce();
  close(descriptor());
  allow_only({.network = network_, .openat2 = readable_.forbids_all_writing()});
}

}  // namespace fuelsh
