// Signals, jobs and /proc, where they meet sessions, snapshots, paused runs and the steps of a job.
#include <catch2/catch.hpp>

#include "tests/fuzz/ordeals.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

Sandbox linux_session() { return Sandbox({.as_linux = true, .session = true}); }

}  // namespace

TEST_CASE("without --linux, each difference of processes names the flag", "[linux]") {
  for (const char* script : {"trap : USR1; kill -USR1 $$", "trap : CHLD; /bin/true", "jobs", "fg", "set -m; true &",
                             "sleep 1 & kill -STOP $!", "sleep 1 & kill %sleep", "cat /proc/$$/stat", "ulimit -f 9",
                             "(tail -f /dev/null; :) & sleep 1; kill $!", "printf -v x %200000s; /bin/true \"$x\""}) {
    CAPTURE(script);
    const Outcome outcome = Sandbox().run(script);
    REQUIRE_FALSE(outcome.unsupported.empty());
    CHECK_THAT(outcome.unsupported[0].what, Catch::Contains("--linux"));
    CHECK(Sandbox({.as_linux = true}).run(script).unsupported.empty());
  }
}

TEST_CASE("signals and jobs leak nothing, and do not depend on where tasks switch", "[linux]") {
  for (const spec::Case& each : spec::read_cases("spec_cases/linux")) {
    INFO(each.file << ": " << each.name);
    Outcome outcome;
    CHECK(fuzz::stress(each, 5000, 2, outcome) == "");
  }
}

TEST_CASE("a later turn signals, stops and lists the jobs of an earlier one", "[linux][session]") {
  Sandbox box = linux_session();
  box.run("set -m; (trap 'echo bye; exit 3' TERM; while :; do sleep 2; echo tick; done) & job=$!");
  CHECK(box.run("kill -STOP %1; sleep 5; ps -o s= -p $job").out == "T\n");
  CHECK(box.run("sleep 5; jobs -s | head -c 13; echo; cut -d' ' -f3 /proc/$job/stat").out == "[1]+  Stopped\nT\n");
  CHECK(box.run("kill %1; wait $job; echo $?").out == "bye\n3\n");
}

TEST_CASE("what a job has set up holds in later turns", "[linux][session]") {
  Sandbox box = linux_session();
  box.run("(ulimit -f 1; sleep 1; seq 9999 > f) & (trap 'echo child' CHLD; sleep 2 & wait) &");
  CHECK(box.run("wait; wc -c < f").out == "child\n1024\n");
}

TEST_CASE("a session's shell is there for its jobs when its turn is over", "[linux][session]") {
  Sandbox box = linux_session();
  const Outcome first = box.run("trap 'echo handler' USR1; (kill -USR1 $$; kill -STOP $$; kill -CONT $$; echo $?) &");
  CHECK(first.out == "0\n");
  CHECK(box.run("echo next").out == "handler\nnext\n");
  CHECK(box.run("v=1; kill -KILL $$ &").exited);
  CHECK(box.run("echo \"[$v]\"").out == "[]\n");
}

TEST_CASE("a handler that never ends traps only its own turn", "[linux][session]") {
  Sandbox box({.limits = {.fuel = 200'000}, .as_linux = true, .session = true});
  CHECK(box.run("trap 'kill -USR1 $$' USR1; kill -USR1 $$").trap);
  CHECK(box.run("echo next").out == "next\n");
}

TEST_CASE("forks and snapshots keep handlers, limits and the time of boot", "[linux][snapshot]") {
  Sandbox box = linux_session();
  box.run("trap 'echo handler' USR1; ulimit -n 20; sleep 100; sleep 9 & ls -R /proc");
  for (const bool forks : {true, false}) {
    Sandbox copy = forks ? box.fork() : Sandbox::restore(box.snapshot());
    CHECK(copy.run("kill -USR1 $$; ulimit -n; grep -c ^10.[.] /proc/uptime; pgrep -c sleep").out ==
          "handler\n20\n1\n0\n");
    copy.reset_shell();
    CHECK(copy.run("ulimit -n; grep -c ^10.[.] /proc/uptime").out == "1024\n1\n");
  }
}

TEST_CASE("looking at /proc changes no file", "[linux]") {
  Sandbox box({.as_linux = true});
  const Sandbox before = box.fork();
  const std::string files = box.export_tar();
  box.run("cat /proc/self/status /proc/meminfo");
  CHECK(box.diff(before).empty());
  CHECK(box.export_tar() == files);
}

TEST_CASE("l_proc_has_the_common_files", "[linux][session]") {
  Sandbox box = linux_session();
  const Outcome outcome = box.run("cat /proc/self/maps; cd /proc/sys");
  REQUIRE(outcome.unsupported.size() == 1);
  CHECK_THAT(outcome.unsupported[0].what, Catch::Contains("L-FS-012"));
  CHECK(box.run("ls").out.empty());
}

TEST_CASE("bats ends the example's slow submissions, and grades the rest", "[linux]") {
  const Outcome outcome = run_program({"python3", "examples/grading/with_bats.py", command_path()});
  CHECK(outcome.err == "");
  CHECK(lines_of(outcome.out) ==
        std::vector<std::string>{"right: ok, ok", "sleeps: ok, timeout", "spins: ok, timeout", "wrong: ok, not ok"});
}

}  // namespace fuelsh::test
