// The archive's command is static, so that it runs in an empty root, and a static program cannot safely load a library.
// When a run may need one (a pack, libcurl, libseccomp or libedit), it hands over to the dynamic build in lib/fuelsh/.
// The linker's --wrap puts these functions in place of those that they name.
#include <netdb.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fuelsh/common.hpp>
#include <span>
#include <string_view>

namespace {

namespace fs = std::filesystem;

constexpr const char* kCannotLoad =
    "this static command cannot load libraries; it needs the archive's lib/fuelsh/fuelsh, and glibc 2.28 or later";

// Parsing the words would read the files that they name, which may be pipes. A wrong yes costs only time.
bool may_load_a_library(std::span<char*> words, const fs::path& own_files) {
  const auto needs_one = [](std::string_view word) {
    word = word.substr(0, word.find('='));
    return word == "--allow-net" || word == "--isolate" || word == "--pack" || word == "debug";
  };
  const auto gives_a_script = [](const char* word) {
    return std::string_view(word) == "-c" || access(word, F_OK) == 0;
  };
  return std::ranges::any_of(words, needs_one) || std::getenv("FUELSH_PACKS") != nullptr ||
         access((own_files / "packs").c_str(), F_OK) == 0 ||
         (std::ranges::none_of(words, gives_a_script) && isatty(STDIN_FILENO) != 0);
}

}  // namespace

extern "C" {

int __real_main(int count, char** words);

int __wrap_main(int count, char** words) {
  std::error_code unknown;
  const fs::path own_files = fs::read_symlink("/proc/self/exe", unknown).parent_path().parent_path() / "lib/fuelsh";
  if (!unknown && count > 0 && may_load_a_library({words + 1, words + count}, own_files))
    execv((own_files / "fuelsh").c_str(), words);
  return __real_main(count, words);
}

void* __wrap_dlopen(const char* /*path*/, int /*flags*/) { return nullptr; }
const char* __wrap_dlerror() { return kCannotLoad; }

// glibc's would load the system's name services.
int __wrap_getaddrinfo(const char* /*host*/, const char* /*service*/, const addrinfo* /*hints*/, addrinfo** /*found*/) {
  throw fuelsh::Error(kCannotLoad);
}
}
