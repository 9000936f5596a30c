// What the tests of `fuelsh batch` share.
#pragma once

#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {

class Workspace : public Scratch {
 public:
  Outcome resume(const std::string& jobs, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"batch", "-o", out, "--resume"});
    return run_command(options, jobs);
  }

  // Runs real bash in the scratch folder, with this build's command as $FUELSH.
  std::string drive(const std::string& script) const {
    const std::filesystem::path fuelsh =
        std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "fuelsh";
    const std::string command = "cd '" + folder + "' && SOURCE='" + std::filesystem::current_path().string() +
                                "' FUELSH='" + fuelsh.string() + "' timeout 300 bash '" + write("driver", script) +
                                "' > log 2>&1";
    const int status = std::system(command.c_str());
    const std::string log = read_text(folder + "/log");
    INFO(log);
    CHECK(status == 0);
    return log;
  }

  std::string out = folder + "/out";
};

inline std::string numbered_jobs(int count, const std::string& command = "echo") {
  std::string jobs;
  for (int id = 0; id < count; ++id)
    jobs += "{\"id\": " + std::to_string(id) + R"(, "script": ")" + command + " $((" + std::to_string(id) + "))\"}\n";
  return jobs;
}

// A job that only a signal ends, given `--fuel unlimited`.
inline constexpr char kEndlessJob[] = R"({"id": "endless", "script": "while :; do :; done"})"
                                      "\n";

}  // namespace fuelsh::test
