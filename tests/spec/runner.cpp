// spec_runner [--confirm] PATH...: checks each case's stdout and status in fuelsh; or with --confirm, in real bash.
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <fuelsh/fuelsh.hpp>

#include "tests/spec/spec_case.h"

namespace {

using fuelsh::Outcome;
using fuelsh::spec::Case;

// In an empty folder, which is also its home. The script travels in a file, so that no quoting can go wrong.
Outcome run_in_real_bash(const Case& each) {
  std::string folder = std::filesystem::temp_directory_path() / "fuelsh-spec-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr || setenv("CASE", folder.c_str(), 1) != 0)
    throw fuelsh::Error("cannot make a folder");
  std::ofstream(folder + "/script") << each.script;
  // No mode stops root.
  const bool steps_down = each.sandbox().as_linux && geteuid() == 0;
  if (steps_down && chown(folder.c_str(), 1000, 1000) != 0) throw fuelsh::Error("cannot give the folder away");
  setenv("AS_USER", steps_down ? "setpriv --reuid 1000 --regid 1000 --clear-groups" : "", 1);
  FILE* bash = popen(
      R"sh($AS_USER mkdir "$CASE/home" && cd "$CASE/home" && umask 022 && exec $AS_USER timeout 20 env -i --default-signal )sh"
      R"sh(HOME="$PWD" USER=user LANG=C.UTF-8 TZ=UTC PATH="$PATH" bash -c "$(cat ../script)" </dev/null 2>/dev/null)sh",
      "r");
  if (bash == nullptr) throw fuelsh::Error("cannot start bash");
  Outcome outcome;
  for (int c = 0; (c = std::fgetc(bash)) != EOF;) outcome.out += static_cast<char>(c);
  const int ended = pclose(bash);
  outcome.status = WIFEXITED(ended) ? WEXITSTATUS(ended) : 128 + WTERMSIG(ended);
  std::error_code ignored;
  std::filesystem::remove_all(folder, ignored);
  return outcome;
}

}  // namespace

int main(int count, char** words) try {
  const bool confirm = count > 1 && std::string_view(words[1]) == "--confirm";
  int passed = 0;
  int failed = 0;
  int skipped = 0;
  for (int index = confirm ? 2 : 1; index < count; ++index) {
    for (const Case& each : fuelsh::spec::read_cases(words[index])) {
      if (confirm ? each.only_ours : !each.skip.empty()) {
        ++skipped;
        continue;
      }
      const Outcome outcome = confirm ? run_in_real_bash(each) : fuelsh::Sandbox(each.sandbox()).run(each.script);
      const bool right = outcome.out == each.expected && outcome.status == each.status;
      ++(right ? passed : failed);
      if (right) continue;
      std::printf("FAILED %s: %s\n--- expected, status %d\n%s--- got, status %d\n%s--- stderr\n%s\n", each.file.c_str(),
                  each.name.c_str(), each.status, each.expected.c_str(), outcome.status, outcome.out.c_str(),
                  outcome.err.c_str());
    }
  }
  std::printf("%d passed, %d failed, %d skipped\n", passed, failed, skipped);
  return failed == 0 && passed > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "spec_runner: %s\n", error.what());
  return 2;
}
