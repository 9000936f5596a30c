// The library: runs, steps, traps and misuse.
#include <catch2/catch.hpp>
#include <thread>

#include "tests/support.h"

namespace fuelsh::test {

using Catch::Contains;

constexpr const char* kEndlessLoop = "while :; do :; done";

TEST_CASE("slicing a run changes neither its output nor its fuel") {
  for (const char* script : {
           "for ((i = 0; i < 200; i++)); do ((sum += i * i)); done; echo $sum",
           "seq 300 | sort -r | tee copy | wc -l; tail -1 copy",
           "f() { echo $1; }; f a & f b & wait; echo \"$(f c | cat)\"",
           "seq 50 | awk '{ s += $1 } END { print s }' | sed 's/1/one/' | jq -R length",
       }) {
    const Outcome whole = Sandbox().run(script);
    CAPTURE(script);
    CHECK(whole.err.empty());
    for (const uint64_t slice : {1, 7, 1000}) {
      Sandbox sandbox;
      Run run = sandbox.start(script);
      for (uint64_t before = 0; run.step(slice) != Step::Done; before = run.fuel()) {
        if (run.fuel() - before > slice) FAIL("a step of " << slice << " took " << run.fuel() - before);
      }
      CHECK(summary(run.outcome()) == summary(whole));
    }
  }
}

TEST_CASE("an endless writer ends when its reader does") {
  const Outcome outcome = run_within({.fuel = 1'000'000}, "yes | head -1; echo ${PIPESTATUS[*]}");
  CHECK(outcome.out == "y\n141 0\n");
  CHECK(trap_kind(outcome) == "none");
}

TEST_CASE("each limit ends the run in its own trap, which no script can catch") {
  const struct {
    std::string kind;
    Limits limits;
    std::string script;
    std::string hint;
  } runaways[] = {
      {"fuel", {.fuel = 100'000}, kEndlessLoop, "(limit 100000; raise it with --fuel)"},
      {"memory", {.memory = 4 << 20}, "s=x; while :; do s=$s$s; done", "--memory"},
      {"output", {.output = 1000}, "while :; do echo more; done", "--max-output"},
      {"timeout", {.fuel = kNoLimit, .timeout_ns = 50'000'000}, kEndlessLoop, "--timeout"},
      {"depth", {}, "f() { f; }; f", "--max-depth"},
      {"tasks", {.tasks = 20}, "while :; do sleep 100 & done", "--max-tasks"},
      {"files", {.files = 20}, "while :; do : > f$((n++)); done", "--max-files"},
      {"deadlock", {}, "mkfifo pipe; cat pipe", "every task is waiting"},
  };
  for (const auto& [kind, limits, script, hint] : runaways) {
    CAPTURE(script);
    Sandbox sandbox;
    const Outcome outcome = sandbox.run(
        "trap 'echo caught' EXIT ERR; echo first | tee kept\n(" + script + ") || echo caught", {.limits = limits});
    REQUIRE(trap_kind(outcome) == kind);
    CHECK(outcome.status == 125);
    CHECK(outcome.trap->line == 2);
    CHECK_THAT(outcome.err, Contains(hint));
    CHECK(outcome.out.starts_with("first\n"));
    CHECK_THAT(outcome.out, !Contains("caught"));
    CHECK(outcome.fuel <= limits.fuel);
    CHECK(outcome.peak_memory <= limits.memory);
    CHECK(outcome.out.size() <= limits.output);
    CHECK(sandbox.read_file("kept") == "first\n");
  }
}

TEST_CASE("another thread can cancel a run", "[threads]") {
  Sandbox sandbox({.limits = {.fuel = kNoLimit}});
  Run run = sandbox.start(kEndlessLoop);
  REQUIRE(run.step(1000) == Step::Paused);
  const std::jthread other([&] { run.cancel(); });
  REQUIRE(run.step() == Step::Done);
  CHECK(trap_kind(run.outcome()) == "cancelled");
}

TEST_CASE("a paused run may move between threads", "[threads]") {
  const char* script = "for i in {1..50}; do eval \"echo $i\"; done | sort -rn | head -2";
  Sandbox sandbox;
  Run run = sandbox.start(script);
  for (Step step = Step::Paused; step != Step::Done;) std::thread([&] { step = run.step(2000); }).join();
  CHECK(summary(run.outcome()) == summary(Sandbox().run(script)));
}

TEST_CASE("a trap names the calls that led to it") {
  const Outcome outcome = run_within({.fuel = 50'000}, "inner() { while :; do :; done; }\nouter() { inner; }\nouter");
  REQUIRE(outcome.trap);
  REQUIRE(outcome.trap->stack.size() == 2);
  CHECK(outcome.trap->line == 1);
  CHECK(outcome.trap->stack[0].function == "inner");
  CHECK(outcome.trap->stack[1].line == 3);
}

TEST_CASE("fuel added to a paused run lets it finish") {
  const char* script = "for ((i = 0; i < 5000; i++)); do :; done; echo finished";
  const Limits limits{.fuel = 10'000};
  CHECK(trap_kind(run_within(limits, script)) == "fuel");
  Sandbox sandbox({.limits = limits});
  Run run = sandbox.start(script);
  while (run.step(1000) != Step::Done) run.add_fuel(1000);
  CHECK(run.outcome().out == "finished\n");
}

TEST_CASE("a sandbox keeps its state from run to run, and shares none") {
  Sandbox sandbox;
  sandbox.write_file("deep/in.txt", std::string("a\0b", 3));
  sandbox.run("x=1; f() { echo \"f$x\"; }; cd deep; cat in.txt in.txt > out.txt");
  CHECK(sandbox.run("f; pwd").out == "f1\n/home/user/deep\n");
  CHECK(sandbox.read_file("out.txt") == std::string("a\0ba\0b", 6));
  CHECK(Sandbox().run("echo \"[$x]\" *; f").out == "[] *\n");
}

TEST_CASE("what fuelsh lacks is reported even when stderr is hidden") {
  const Outcome outcome = Sandbox().run(":\nfrobnicate 2>/dev/null");
  REQUIRE(outcome.unsupported.size() == 1);
  CHECK(outcome.unsupported[0].command == "frobnicate");
  CHECK(outcome.unsupported[0].line == 2);
}

TEST_CASE("a script that runs into a limitation is told which") {
  const std::pair<std::string, std::string> meetings[] = {
      {"L-PROC-002", "jobs"},
      {"L-FS-001", "ln -s a b; cat b"},
      {"L-FS-002", "touch f; chmod -w f; echo x > f"},
      {"L-FS-002", "mkdir -m 555 d; mkdir d/e"},
      {"L-FS-002", "mkdir d; touch d/f; chmod -w d; rm d/f"},
      {"L-FS-002", "mkdir d; touch d/f; chmod -w d; mv d/f g"},
      {"L-FS-002", "mkdir -m 600 d; cd d"},
      {"L-FS-002", "mkdir -m 300 d; ls d"},
      {"L-FS-002", "mkdir d; touch d/f; chmod -x d; cat d/f"},
      {"L-FS-011", "cat /proc/cpuinfo"},
      {"L-FS-011", "cd /dev; : > shm/lock"},
      {"L-PROC-002", "sleep 1 & kill -STOP $!"},
      {"L-NET-001", ": < /dev/tcp/localhost/1"},
      {"L-SIG-001", "trap : TERM; kill $$"},
      {"L-SIG-001", "timeout 1 bash -c 'trap : TERM; sleep 2; :'"},
      {"L-SHELL-002", "shopt -s compat31"},
  };
  for (const auto& [id, script] : meetings) {
    CAPTURE(script);
    const Outcome outcome = Sandbox().run(script);
    REQUIRE(outcome.unsupported.size() == 1);
    CHECK_THAT(outcome.unsupported[0].what, Contains(id));
  }
}

TEST_CASE("a limitation is laid to the command that met it") {
  const auto [script, command] = GENERATE(table<std::string, std::string>({{"test -f link", "test"},
                                                                           {"[ link -nt f ]", "test"},
                                                                           {"cat link", "cat"},
                                                                           {"cd link", "cd"},
                                                                           {"read x < link", "bash"},
                                                                           {"eval ': < link'", "bash"},
                                                                           {"for x in link/*; do :; done", "bash"}}));
  CAPTURE(script);
  const Outcome outcome = Sandbox().run("ln -s f link; echo; " + script);
  REQUIRE(outcome.unsupported.size() == 1);
  CHECK(outcome.unsupported[0].command == command);
}

TEST_CASE("what dash lacks is listed under sh, and not under bash") {
  const std::string script = GENERATE("[[ a ]]", "((1))", "a=(1)", "a+=1", "function f { :; }", "cat <<< a", ": &> f",
                                      ": {a,b}", ": ${a/b/c}", ": ${a:1}", ": ${a[0]}", "cat <(:)", "source /dev/null",
                                      "echo -e a", "[ a == a ]", "set -o pipefail", ": $'a'", "f() { x=$([[ a ]]); }");
  CAPTURE(script);
  const auto listed = [&](const char* command) {
    return Sandbox().run(command, {.args = {":\n" + script}}).unsupported;
  };
  const std::vector<Gap> gaps = listed(R"(printf '#!/bin/sh\n%s' "$1" > s; chmod +x s; ./s)");
  REQUIRE(gaps.size() == 1);
  CHECK(gaps[0].line == 3);
  CHECK_THAT(gaps[0].what, Contains("L-SH-001"));
  CHECK(listed(R"(bash --posix -c "$1")").empty());
}

TEST_CASE("nothing is listed where Linux would have done the same") {
  const std::string script = GENERATE(
      "PATH=/nowhere; sh -c :; exec sh", "env PATH=/nowhere sh",
      R"(sh -c 'f() { local a="${1:-$@}"; [ $((${#a})) = 1 ]; }; find -exec echo {} +')", "mkdir proc; : > proc/sys",
      "mkdir -p d/e; : > d/e/f; chmod -R a-w d; cp -r d c; cp -a d a; chmod -R u+w c; rm -r c",
      "mkdir -p d/e x y; : > d/e/f; chmod -R a-w d; tar -c d | tar -xC x; zip -qr z d; unzip -qd y z");
  CAPTURE(script);
  CHECK(Sandbox().run(script).unsupported.empty());
}

TEST_CASE("misuse of the library is an error that leaves the sandbox usable") {
  CHECK_THROWS_WITH(Sandbox({.env = {{"A=B", "c"}}}), Contains("'A=B' cannot be an environment variable"));
  CHECK_THROWS_WITH(HostFolder("no/such/folder", HostFolder::Access::ReadOnly), Contains("no/such/folder"));
  Sandbox sandbox;
  {
    Run run = sandbox.start(kEndlessLoop);
    REQUIRE(run.step(1000) == Step::Paused);
    CHECK_THROWS_WITH(run.outcome(), Contains("has not finished"));
    CHECK_THROWS_WITH(sandbox.run(":"), Contains("middle of a run"));
    CHECK_THROWS_WITH(sandbox.write_file("a", ""), Contains("middle of a run"));
  }
  CHECK_THROWS_WITH(sandbox.run(":", {.shell_options = {{"nonsense", true}}}), Contains("nonsense"));
  CHECK_THROWS_WITH(sandbox.run(":", {.args = {std::string(1, '\0')}}), Contains("NUL"));
  CHECK_THROWS_WITH(sandbox.write_file("/tmp", "x"), Contains("Is a directory"));
  const auto refuse = [](int, std::string_view) -> bool { throw std::runtime_error("from the host"); };
  CHECK_THROWS_WITH(sandbox.run("echo a", {.write_output = refuse}), "from the host");
  CHECK_FALSE(sandbox.read_file("missing"));
  CHECK(sandbox.run("echo fine").out == "fine\n");
}

TEST_CASE("a run outlives its sandbox") {
  Run run = Sandbox().start("echo still here");
  REQUIRE(run.step() == Step::Done);
  CHECK(run.outcome().out == "still here\n");
}

TEST_CASE("no write and no .. leaves a mounted folder") {
  const std::string jobs = read_text("examples/jobs.jsonl");
  Sandbox sandbox({.mounts = {{HostFolder("examples", HostFolder::Access::ReadOnly), "/ro"},
                              {HostFolder("examples", HostFolder::Access::Overlay), "/copy"}}});
  CHECK(sandbox.run("cat /ro/jobs.jsonl").out == jobs);
  CHECK_THAT(sandbox.run("echo > /ro/jobs.jsonl").err, Contains("Read-only file system"));
  CHECK_THAT(sandbox.run("cat /ro/../meson.build").err, Contains("No such file"));
  CHECK(sandbox.run("echo >> /copy/jobs.jsonl; cat /copy/jobs.jsonl").out == jobs + '\n');
  CHECK(read_text("examples/jobs.jsonl") == jobs);
}

}  // namespace fuelsh::test
