#include "host/isolate/readable_files.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <vector>

namespace fuelsh {
namespace {

constexpr const char* kPathsOfAnyWorker[] = {"/usr/share/zoneinfo", "/etc/ld.so.cache", "/usr/local/lib"};
// clang-format off
constexpr const char* kPathsForNetwork[] = {
    "/etc/hosts", "/etc/resolv.conf", "/etc/nsswitch.conf", "/etc/host.conf", "/etc/gai.conf",
    "/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/openssl.cnf", "/usr/share/ca-certificates",
    "/usr/local/share/ca-certificates", "/etc/ca-certificates", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
    "/etc/pki/tls/openssl.cnf", "/etc/crypto-policies", "/usr/share/crypto-policies"};
// clang-format on

constexpr long kFirstWithTruncate = 3;

// The rights are numbered in the order that they were added, and a rule set forbids only those that it names.
int make_rules(long version) {
  if (version <= 0) return -1;
  const unsigned rights = version == 1 ? 13 : version < kFirstWithTruncate ? 14 : 15;
  const landlock_ruleset_attr attributes{.handled_access_fs = (uint64_t{1} << rights) - 1};
  const auto fd = static_cast<int>(syscall(SYS_landlock_create_ruleset, &attributes, sizeof attributes, 0));
  if (fd < 0) fail_to("make", "Landlock's rules");
  return fd;
}

}  // namespace

ReadableFiles::ReadableFiles(std::span<const int> folders, bool network, const std::string& ca_file)
    : version_(syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION)),
      rules_(make_rules(version_)) {
  if (!enforced()) return;
  for (const int folder : folders) allow(folder);
  for (const char* path : kPathsOfAnyWorker) allow(path);
  allow_libraries();
  if (!network) return;
  for (const char* path : kPathsForNetwork) allow(path);
  if (!ca_file.empty()) allow(ca_file.c_str());
}

bool ReadableFiles::forbids_all_writing() const { return version_ >= kFirstWithTruncate; }

void ReadableFiles::allow(int fd) const {
  struct stat found{};
  const bool folder = fstat(fd, &found) == 0 && S_ISDIR(found.st_mode);
  const landlock_path_beneath_attr rule{
      .allowed_access = LANDLOCK_ACCESS_FS_READ_FILE | (folder ? LANDLOCK_ACCESS_FS_READ_DIR : 0), .parent_fd = fd};
  if (syscall(SYS_landlock_add_rule, rules_.fd, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
    fail_to("add to", "Landlock's rules");
}

void ReadableFiles::allow(const char* path) const {
  if (const OwnedFile file(open(path, O_PATH | O_CLOEXEC)); file.fd >= 0) allow(file.fd);
}

// Where the loader will look for those that are loaded on first use.
void ReadableFiles::allow_libraries() const {
  void* const program = dlopen(nullptr, RTLD_LAZY);  // null in the static command
  Dl_serinfo size{};
  if (program == nullptr || dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return;
  std::vector<Dl_serinfo> room(size.dls_size / sizeof size + 1, size);
  if (dlinfo(program, RTLD_DI_SERINFO, room.data()) != 0) return;
  const Dl_serpath* const paths = room[0].dls_serpath;
  for (unsigned index = 0; index < size.dls_cnt; ++index) {
    // An empty entry in LD_LIBRARY_PATH stands for the working directory, and is seldom meant.
    if (paths[index].dls_name[0] == '/') allow(paths[index].dls_name);
  }
}

void ReadableFiles::enforce() const {
  if (!enforced()) return;
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || syscall(SYS_landlock_restrict_self, rules_.fd, 0) != 0)
    fail_to("enforce", "Landlock's rules");
}

}  // namespace fuelsh
