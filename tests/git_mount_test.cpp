// git asks the host about a mounted checkout without bringing its folders into the sandbox. That must change no answer.
#include "tests/pause/stepping.h"
#include "tests/scratch.h"

namespace fuelsh::test {
namespace {

class MountedCheckout : public Scratch {
 public:
  // With enough files for the host to use threads. They are older than the index, so that its stamps are believed.
  MountedCheckout() {
    for (int number = 0; number < 1200; ++number) {
      const std::string path = write("d" + std::to_string(number % 3) + "/e/f" + std::to_string(number), "old\n");
      std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now() - std::chrono::hours(1));
    }
    Sandbox writable(options(HostFolder::Access::ReadWrite));
    REQUIRE(writable.run("git init -q; git add .; git -c user.name=A -c user.email=a@b commit -qm one").status == 0);
  }

  SandboxOptions options(HostFolder::Access access = HostFolder::Access::Overlay) const {
    return {.cwd = "/repo", .mounts = {{HostFolder(folder, access), "/repo"}}};
  }
};

}  // namespace

TEST_CASE_METHOD(MountedCheckout, "git sees each kind of change on a mount", "[git]") {
  namespace fs = std::filesystem;
  write("d0/e/f0", "new\n");
  write("d1/e/extra", "");
  fs::remove(folder + "/d1/e/f1");
  write("d1/e/f1/inside", "");
  fs::permissions(folder + "/d0/e/f3", fs::perms::owner_exec, fs::perm_options::add);
  const std::string changes = " M d0/e/f0\n M d0/e/f3\n D d1/e/f1\n?? d1/e/extra\n?? d1/e/f1/inside\n";
  const Outcome surveyed = Sandbox(options()).run("git status -suall");
  const Outcome loaded = Sandbox(options()).run("find d? > /dev/null; git status -suall");
  CHECK(surveyed.out == changes);
  CHECK(loaded.out == changes);
  CHECK(surveyed.peak_memory < loaded.peak_memory);
  CHECK(Sandbox(options()).run("echo new > d2/e/f2; git diff --name-only d2").out == "d2/e/f2\n");

  const std::string job = R"({"script": "git -C /repo status -suall"})";
  const std::string mount = folder + ":/repo";
  CHECK(run_command({"batch", "--isolate", "--overlay", mount}, job).out ==
        run_command({"batch", "--overlay", mount}, job).out);
}

TEST_CASE_METHOD(MountedCheckout, "git does not look into a mounted folder that its user may not enter", "[git]") {
  write("d0/e/f0", "new\n");
  std::filesystem::permissions(folder + "/d1/e", std::filesystem::perms::owner_all);
  std::filesystem::permissions(folder + "/d0", std::filesystem::perms::owner_all);
  SandboxOptions as_linux = options();
  as_linux.as_linux = true;
  as_linux.user = "root";
  const Outcome outcome = Sandbox(as_linux).run("useradd -m b; su b -c 'git -c safe.directory=/repo status -s'");
  CHECK(outcome.out.empty());
  CHECK_THAT(outcome.err, Catch::Contains("d0/e/f0: Permission denied") &&
                              Catch::Contains("d1/e/f1: Permission denied") &&
                              Catch::Contains("could not open directory 'd1/e/'") && !Catch::Contains("d2"));
}

TEST_CASE_METHOD(MountedCheckout, "a replay of git does not ask the host about the checkout again", "[git]") {
  const std::string script = "s=$(git status -s); read; echo \"[$s]\"";
  Run run = Sandbox(options()).start(script, {.input_stays_open = true, .record = true});
  REQUIRE(run.step() == Step::Waiting);
  const std::string saved = run.checkpoint();
  Run unrecorded = Sandbox(options()).start(script, {.input_stays_open = true});
  REQUIRE(unrecorded.step() == Step::Waiting);
  write("d0/e/f0", "new\n");
  write("d1/e/extra", "");
  Run resumed = Sandbox(options()).resume(saved);
  for (Run* each : {&resumed, &unrecorded}) each->feed("\n");
  const Outcome outcome = step_to_end(resumed);
  CHECK(outcome.out == "[]\n");
  CHECK(outcome.fuel == step_to_end(unrecorded).fuel);
}

}  // namespace fuelsh::test
