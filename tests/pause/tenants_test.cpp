// Refuelling, inspection, wake-ups and callbacks that finish later.
#include <thread>

#include "tests/pause/stepping.h"
#include "tests/scratch.h"

namespace fuelsh::test {

TEST_CASE("an empty tank pauses a compile or a builtin, and the bill stays within what was granted", "[paused]") {
  // The last of these costs more to compile than its size pays for.
  const std::string script = GENERATE(as<std::string>{}, "#" + std::string(6500, '-') + "\necho done",
                                      "seq 20000 | sort | tail -n 1", "a=(1 ; 2)\necho done");
  const Outcome expected = Sandbox().run(script + ' ');
  uint64_t granted = 100;
  Run run = Sandbox({.limits = {.fuel = granted}}).start(script + '\n', {.refuel = true});
  for (Step state; (state = run.step(700)) != Step::Done;) {
    REQUIRE(run.fuel() <= granted);
    if (state != Step::OutOfFuel) continue;
    CHECK(run.add_fuel(1000));
    granted += 1000;
  }
  CHECK(run.outcome().out == expected.out);
  CHECK(run.outcome().fuel == expected.fuel);
  CHECK(granted < expected.fuel + 1000);
}

TEST_CASE("fuel that is added in the middle of a compile counts, though no more will come", "[paused]") {
  const std::string script = "a=(1 ; 2)\necho done";  // the error costs more to compile than its size pays for
  const uint64_t needed = Sandbox().run(script).fuel;
  const bool refuel = GENERATE(true, false);
  for (uint64_t part = 1; part < 16; ++part) {
    const uint64_t first = needed * part / 16;
    CAPTURE(refuel, first);
    // No cache has seen this text.
    Run run = Sandbox({.limits = {.fuel = first}})
                  .start(script + std::string(part + (refuel ? 16 : 0), ' '), {.refuel = refuel});
    run.step(refuel ? kNoLimit : 10);
    REQUIRE(run.add_fuel(2 * needed));
    run.stop_refuelling();
    CHECK(step_to_end(run).out == "done\n");
  }
}

TEST_CASE("a run that is out of fuel can be cancelled or left to trap", "[paused]") {
  Run run = Sandbox({.limits = {.fuel = 5000}}).start("while :; do :; done", {.refuel = true});
  REQUIRE(run.step() == Step::OutOfFuel);
  REQUIRE(run.step() == Step::OutOfFuel);
  CHECK(run.fuel_left() == 0);
  const bool cancels = GENERATE(true, false);
  if (cancels) run.cancel();
  else run.stop_refuelling();
  const Outcome outcome = step_to_end(run);
  CHECK(trap_kind(outcome) == (cancels ? "cancelled" : "fuel"));
  CHECK(outcome.fuel == 5000);
  CHECK_FALSE(run.add_fuel(1));
  CHECK(trap_kind(Sandbox({.limits = {.fuel = 5000}}).run("while :; do :; done", {.refuel = true})) == "fuel");
}

TEST_CASE("a host command can tell whether the tenant can pay", "[paused]") {
  Asking tenant({.limits = {.fuel = 2'500'000}});
  Run run = tenant.sandbox.start("for i in {1..28}; do ask & done; wait");
  REQUIRE(run.step() == Step::Waiting);
  CHECK(tenant.calls[0].fuel_left() == 2'500'000 - run.fuel());
  int paid = 0;
  for (Call& call : tenant.calls) paid += call.try_charge(1'000'000) ? 1 : 0;
  for (Call& call : tenant.calls) call.finish({});
  CHECK(paid == 2);
  CHECK(trap_kind(step_to_end(run)) == "none");
}

TEST_CASE("a run can be read between steps and inside hooks, at no cost", "[paused]") {
  const Scratch scratch;
  scratch.write("a", "mounted\n");
  const SandboxOptions options{
      .mounts = {{HostFolder(scratch.folder, HostFolder::Access::Overlay), "/data"}},
      .files = {{"lib.sh", "\ninner() {\n  local x=local list=(a b)\n  cd /tmp; echo text > f; y=$(z=3; ask)\n}\n"}}};
  const std::string script = "x=global\n. ./lib.sh\nouter() { inner one two; }\nouter; cat /data/a";
  std::vector<Outcome> outcomes;
  for (const bool looks : {false, true}) {
    Asking tenant(options);
    std::string seen;
    tenant.sandbox.set_hooks({.before_command = [&](const CommandEvent& event) {
      if (looks && event.name == "cat")
        seen = text_of(Run::current(), "y") + Run::current().read_file("f").value_or("");
      return Denial();
    }});
    Run run = tenant.sandbox.start(script, {.name = "main.sh", .from_file = true});
    REQUIRE(run.step() == Step::Waiting);
    if (looks) {
      CHECK(text_of(run, "x") + text_of(run, "z") + text_of(run, "2") + text_of(run, "#") == "local3two2");
      CHECK(run.locals().size() == 2);
      CHECK(run.variables().contains("HOME"));
      CHECK(run.cwd() + run.read_file("f").value_or("") + run.read_file("/data/a").value_or("") ==
            "/tmptext\nmounted\n");
      CHECK(run.files().list_directory("/data").size() == 1);
      CHECK_THROWS_WITH(run.files().write_file("f", ""), Catch::Contains("only be read"));
      std::string stack = run.file() + ':' + std::to_string(run.line());
      for (const StackFrame& frame : run.call_stack())
        stack += ' ' + frame.function + '@' + frame.file + ':' + std::to_string(frame.line);
      CHECK(stack == "./lib.sh:4 inner@main.sh:3 outer@main.sh:4 main@main.sh:0");
    }
    tenant.calls[0].finish({.out = "reply "});
    outcomes.push_back(step_to_end(run));
    CHECK(seen == (looks ? "reply text\n" : ""));
  }
  CHECK(summary(outcomes[0]) == summary(outcomes[1]));
  CHECK_THROWS_WITH(Run::current(), Catch::Contains("not in a callback"));
}

TEST_CASE("a trap in a child shell leads back to the script's own line", "[paused]") {
  const Outcome outcome = run_within({.fuel = 20'000}, "\n\nbash -c 'while :; do :; done' | cat");
  REQUIRE(outcome.trap);
  CHECK(outcome.trap->file == "(-c)");
  REQUIRE(outcome.trap->stack.size() == 1);
  CHECK(outcome.trap->stack[0].line == 3);
  CHECK(outcome.trap->stack[0].file == "");
}

TEST_CASE("a waiting run wakes its host once, and only for news", "[paused]") {
  Asking tenant;
  Run run = tenant.sandbox.start("ask & ask; wait; read", {.input_stays_open = true});
  int wakes = 0;
  run.on_wake([&] { ++wakes; });
  REQUIRE(run.step() == Step::Waiting);
  CHECK(run.due_ns() == kNeverDue);
  CHECK(wakes == 0);
  std::thread([&] { tenant.calls[0].finish({}), tenant.calls[1].finish({}); }).join();
  CHECK(wakes == 1);
  REQUIRE(run.step() == Step::Waiting);
  tenant.calls.clear();
  CHECK(wakes == 1);
  run.close_input();
  CHECK(wakes == 2);

  Run sleeper = Sandbox({.limits = {.timeout_ns = 50'000'000'000}, .real_clock = true}).start("sleep 100");
  REQUIRE(sleeper.step() == Step::Sleeping);
  CHECK(sleeper.due_ns() / 10'000'000'000 == 4);
}

TEST_CASE("hooks and output may finish later, which changes nothing else", "[paused]") {
  const std::string script = "for i in 1 2; do echo $i; done & rm x; echo \"rm: $?\"; wait";
  const auto judge = [](const CommandEvent& event) { return event.name == "rm" ? Denial("no") : Denial(); };
  std::string out;
  const auto write = [&](int /*fd*/, std::string_view bytes) {
    out += bytes;
    return true;
  };
  Sandbox at_once;
  at_once.set_hooks({.before_command = judge});
  const Outcome expected = at_once.run(script, {.write_output = write});
  const std::string expected_out = std::exchange(out, {});

  std::function<void()> finish;
  Sandbox sandbox;
  sandbox.set_hooks({.before_command = [&](const CommandEvent& event) {
    finish = [deferral = Run::defer(), verdict = judge(event)]() mutable { deferral.finish(verdict); };
    return Denial();
  }});
  const RunOptions options{.write_output =
                               [&](int fd, std::string_view bytes) {
                                 finish = [deferral = Run::defer()]() mutable { deferral.finish(); };
                                 return write(fd, bytes);
                               },
                           .record = true};
  Run run = sandbox.start(script, options);
  while (run.step() == Step::Waiting) {
    REQUIRE(run.step() == Step::Waiting);
    finish();
  }
  CHECK(out == expected_out);
  CHECK(run.outcome().fuel == expected.fuel);

  // One that has not yet answered is asked again after a resume.
  run = sandbox.start("rm x", options);
  REQUIRE(run.step() == Step::Waiting);
  Run resumed = at_once.resume(run.checkpoint());
  CHECK(step_to_end(resumed).status == 126);
  finish = nullptr;
  CHECK_THROWS_WITH(run.step(), Catch::Contains("dropped a deferred callback"));
}

TEST_CASE("the end of truncated output may be taken later too", "[paused]") {
  std::string out;
  std::optional<Deferral> writing;
  const auto write = [&](int /*fd*/, std::string_view bytes) {
    out += bytes;
    writing = Run::defer();
    return true;
  };
  Run run = Sandbox({.limits = {.output = 200}, .truncate_output = true}).start("seq 1000", {.write_output = write});
  while (run.step() == Step::Waiting && !out.ends_with("\n1000\n")) writing->finish();
  REQUIRE(run.step() == Step::Waiting);
  if (GENERATE(true, false)) writing->finish();
  else run.cancel();
  CHECK(run.step() == Step::Done);
  CHECK(run.outcome().status == 0);
}

TEST_CASE("refuelling does not cut short the time that a turn gives its jobs", "[paused]") {
  const std::string script = "{ for ((i = 0; i < 20000; i++)); do :; done; echo late; } &";
  Run run = Sandbox({.limits = {.fuel = 5000}, .session = true}).start(script, {.refuel = true});
  while (run.step() == Step::OutOfFuel) run.add_fuel(5000);
  CHECK(summary(run.outcome()) == summary(Sandbox({.session = true}).run(script)));
  CHECK(run.outcome().out == "late\n");
}

TEST_CASE("a host command streams no faster than the script reads", "[paused]") {
  int written = 0;
  std::function<void(Call)> more = [&](Call call) {
    if (call.write(std::to_string(++written) + std::string(999, ' ') + '\n')) call.when_drained(more);
  };
  Sandbox sandbox;
  sandbox.async_command("count", more, {.reads_input = false});
  CHECK(sandbox.run("count | head -n 3 | tr -d ' '").out == "1\n2\n3\n");
  CHECK(written < 200);
}

TEST_CASE("among a crowd, whose stacks are put away, a run can be read and goes on", "[paused]") {
  Sandbox parent;
  std::vector<Run> crowd;
  while (crowd.size() <= 1000) crowd.push_back(parent.fork().start(":"));
  const std::string script = "f() { local n=$1; ((n == 0)) || f $((n - 1)); seq 300 | sort -r | head -n 1; }\nf 9";
  Asking tenant;
  Run run = tenant.sandbox.start("ask; " + script, {.record = true});
  REQUIRE(run.step() == Step::Waiting);
  tenant.calls[0].finish({});
  size_t deepest = 0;
  for (int look = 0; run.step(97) != Step::Done; ++look) {
    if (look % 5 == 0) deepest = std::max(deepest, run.call_stack().size());
    if (look % 5 == 1) CHECK(run.line() <= 2);
    if (look % 5 == 2) CHECK(run.locals().size() <= 1);
    if (look % 5 == 3) CHECK(run.file() == "");
  }
  CHECK(deepest == 10);
  CHECK(run.outcome().out == Sandbox().run(script).out);
  Sandbox().start(script).step(1000);  // and it can be dropped
}

TEST_CASE("a timeout can count only the time spent stepping", "[paused]") {
  const bool only_stepping = GENERATE(false, true);
  Run run = Sandbox({.limits = {.timeout_ns = 200'000'000}})
                .start("for i in {1..3000}; do :; done", {.timeout_while_stepping = only_stepping});
  run.step(100);
  std::this_thread::sleep_for(std::chrono::milliseconds(250));
  CHECK(trap_kind(step_to_end(run)) == (only_stepping ? "none" : "timeout"));
}

TEST_CASE("a fork of more than its limit has that limit for its own memory", "[paused]") {
  Sandbox fixture;
  fixture.write_file("big", std::string(8 << 20, 'x'));
  const RunOptions small{.limits = fixture.limits().with(&Limits::memory, 1 << 20)};
  Sandbox child = fixture.fork();
  const Outcome outcome = child.run("wc -c < big; head -c 600000 /dev/zero > own", small);
  CHECK(outcome.out == "8388608\n");
  CHECK(outcome.peak_memory < 1 << 20);
  CHECK(trap_kind(child.fork().run("head -c 600000 /dev/zero > more", small)) == "memory");
}

TEST_CASE("forks that are reseeded differ", "[paused]") {
  Sandbox parent;
  parent.run(": $RANDOM");
  const auto noise = [&](uint64_t seed) {
    Sandbox child = parent.fork();
    child.reseed(seed);
    return std::pair(child.run("echo $RANDOM").out, child.run("head -c 8 /dev/urandom").out);
  };
  CHECK(noise(1) == noise(1));
  CHECK(noise(1).first != noise(2).first);
  CHECK(noise(1).second != noise(2).second);
}

}  // namespace fuelsh::test
