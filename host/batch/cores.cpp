#include "host/batch/cores.h"

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "host/batch/host_files.h"
#include "host/batch/job.h"
#include "runtime/base/platform.h"

namespace fuelsh {
namespace {

constexpr unsigned kMostCores = 1 << 20;

// Version 2 has "QUOTA PERIOD" in one file, and version 1 a file for each. "max" and -1 mean that there is no quota.
unsigned quota_of(const std::string& group, bool version_2) {
  const std::string text =
      version_2 ? read_if_there(group + "/cpu.max")
                : read_if_there(group + "/cpu.cfs_quota_us") + ' ' + read_if_there(group + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);
  const long long period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return 0;
  return static_cast<unsigned>(std::min<long long>((quota - 1) / period + 1, kMostCores));
}

unsigned lesser(unsigned one, unsigned other) { return one == 0 || (other != 0 && other < one) ? other : one; }

}  // namespace

unsigned cores_in_quota(const std::string& root) {
  unsigned least = 0;
  // Each line is ID:CONTROLLERS:PATH, and version 2's names no controllers.
  for_each_line(read_if_there(root + "/proc/self/cgroup"), [&](std::string_view line) {
    line = line.substr(0, line.find('\n')).substr(line.find(':') + 1);
    const std::string controllers(line.substr(0, line.find(':')));
    const bool version_2 = controllers.empty();
    if (!version_2 && (',' + controllers + ',').find(",cpu,") == std::string::npos) return;
    const std::string top = root + (version_2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // A container may see its own group at the top, and none of the folders that the path names.
    for (std::string group = top + std::string(line.substr(line.find(':') + 1)); group.size() >= top.size();
         group.resize(group.rfind('/')))
      least = lesser(least, quota_of(group, version_2));
  });
  return least;
}

unsigned usable_cores() {
  const unsigned allowed = platform::allowed_cores();
  const unsigned count = allowed != 0 ? allowed : std::thread::hardware_concurrency();
  return std::max(lesser(count, cores_in_quota("")), 1U);
}

}  // namespace fuelsh
