// Batches on a host that is short of something, or awkward.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch.hpp>
#include <fuelsh/batch.hpp>

#include "host/batch/cores.h"
#include "host/cli/arguments.h"
#include "tests/batch/workspace.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

// The exit status, or minus the signal. The alarm ends a child that hangs.
int in_a_child(const std::function<int()>& body) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    _exit(body());
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child);
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

bool fails_with(const std::string& cause, const std::function<void()>& call) {
  try {
    call();
    return false;
  } catch (const Error& error) {
    return Contains(cause).match(error.what());
  }
}

}  // namespace

TEST_CASE_METHOD(Scratch, "the number of threads follows a CPU quota", "[batch]") {
  CHECK(cores_in_quota(folder) == 0);
  write("proc/self/cgroup", "0::/pod/box\n");
  write("sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  CHECK(cores_in_quota(folder) == 0);
  write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  CHECK(cores_in_quota(folder) == 3);
  write("sys/fs/cgroup/pod/box/cpu.max", "5000 100000\n");
  CHECK(cores_in_quota(folder) == 1);

  write("proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/unseen\n0::/\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  CHECK(cores_in_quota(folder) == 0);
  write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "400000\n");
  CHECK(cores_in_quota(folder) == 4);
}

TEST_CASE("a forked child can drop its parent's batch, which goes on", "[batch]") {
  auto batch = std::make_unique<Batch>(BatchOptions{.threads = 2});
  batch->submit(R"({"script": "echo one"})", 1);
  CHECK_THAT(*batch->take(), Contains("one"));
  CHECK(in_a_child([&] {
          const bool refused = fails_with("forked", [&] { batch->take(); });
          batch.reset();
          return refused ? 0 : 1;
        }) == 0);
  batch->submit(R"({"script": "echo two"})", 2);
  CHECK_THAT(*batch->take(), Contains("two"));
}

TEST_CASE_METHOD(Workspace, "streams that do not block are waited for", "[batch]") {
  write("jobs", numbered_jobs(9, "seq 30000; echo"));
  write("unblock.py",
        "import os, sys\nfor fd in 0, 1: os.set_blocking(fd, False)\nos.execv(sys.argv[1], sys.argv[1:])");
  CHECK(drive(R"(set -o pipefail
                 { sleep 0.3; cat jobs; } | python3 unblock.py "$FUELSH" batch | { sleep 1; cat; } > out &&
                   "$FUELSH" batch jobs | cmp - out)")
            .empty());
}

TEST_CASE_METHOD(Workspace, "an error that comes only when the output is closed is reported", "[batch]") {
  const cli::CommandLine command{.operands = {write("jobs", numbered_jobs(2))}, .output_path = out, .threads = 1};
  REQUIRE(Sandbox().run("seq 100000 | sort").status == 0);  // the loader will not be able to close a library
  CHECK(in_a_child([&] {
          sock_filter close_fails[] = {
              BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
              BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_close, 0, 1),
              BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EDQUOT),
              BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
          };
          const sock_fprog program{std::size(close_fails), close_fails};
          if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
            return 2;
          return fails_with("cannot write " + out + ": Disk quota exceeded", [&] { cli::run_batch(command); }) ? 0 : 1;
        }) == 0);
}

// A sanitizer maps far more than any such limit allows.
#ifndef FUELSH_SYSTEM_HEAP
TEST_CASE_METHOD(Workspace, "a job that the host has no memory for fails alone", "[batch]") {
  const std::string options = GENERATE("-j1", "-j500", "-j2 --isolate");
  write("jobs", R"({"id": "holds", "script": "head -c 240M /dev/zero | tr '\\0' x > f"})"
                "\n"
                R"({"id": "prints", "script": "head -c 40M /dev/zero"})"
                "\n");
  const std::vector<std::string> results =
      lines_of(drive(R"((ulimit -d 200000; exec "$FUELSH" batch --max-output 64M jobs )" + options + R"(); echo $?)"));
  REQUIRE(results.size() == 3);
  for (const std::string& result : {results[0], results[1]})
    CHECK_THAT(result.substr(result.size() - std::min<size_t>(result.size(), 500)),
               Contains(R"("kind": "memory")") || Contains(R"(no memory for the job", "aborted": true})"));
  CHECK_THAT(results[2], Catch::Equals("0") || Catch::Equals("1"));
}

TEST_CASE_METHOD(Workspace, "a job that the host has no memory to read fails alone", "[batch]") {
  const std::string path = write("jobs", R"({"id": "vast", "script": ")");
  std::filesystem::resize_file(path, 200 << 20);
  std::ofstream(path, std::ios::app) << "\"}\n" << numbered_jobs(1);
  CHECK_THAT(drive(R"((ulimit -d 150000; exec "$FUELSH" batch -j1 jobs); (($? == 1)))"),
             Contains(R"("id": "vast", "error": "the host has no memory for the job")") && Contains(R"("0\n")"));
}
#endif

}  // namespace fuelsh::test
