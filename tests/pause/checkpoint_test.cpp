// Saving a run and resuming it.
#include "host/pause/checkpoint.h"

#include <random>
#include <thread>

#include "tests/pause/stepping.h"
#include "tests/scratch.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

// A recorded run's sandbox comes from a snapshot, and so holds its own copy of the standard files.
std::string all_but_memory(Outcome outcome) {
  outcome.peak_memory = 0;
  return summary(outcome);
}

std::string as_if_from_another_release(const std::string& data) {
  Checkpoint saved = Checkpoint::read(data);
  saved.release = "0.0.1";
  return saved.write();
}

std::string with_script(const std::string& data, const std::string& script) {
  Checkpoint saved = Checkpoint::read(data);
  saved.start.script = script;
  return saved.write();
}

}  // namespace

TEST_CASE("a spec case that is starved, saved and resumed has the output and fuel of an unbroken run", "[paused]") {
  std::mt19937_64 random(1);
  for (const spec::Case& each : spec::read_cases("spec_cases")) {
    if (!each.skip.empty()) continue;
    INFO(each.file << ": " << each.name);
    const Outcome unbroken = Sandbox(each.sandbox(kSpecLimits)).run(each.script);
    uint64_t points[] = {random() % unbroken.fuel, random() % unbroken.fuel};
    std::ranges::sort(points);
    Run run = Sandbox(each.sandbox(kSpecLimits.with(&Limits::fuel, points[0])))
                  .start(each.script, {.refuel = true, .record = true});
    for (const auto& [granted, next] : {std::pair(points[0], points[1]), std::pair(points[1], kSpecLimits.fuel)}) {
      if (run.step() != Step::OutOfFuel) break;  // another limit has ended it
      CHECK(run.fuel() <= granted);
      run.variables();
      run.read_file("/etc/passwd");
      run.call_stack();
      run = Sandbox({.limits = kSpecLimits.with(&Limits::fuel, granted)}).resume(run.checkpoint());
      run.add_fuel(next - granted);
    }
    run.stop_refuelling();
    CHECK(all_but_memory(step_to_end(run)) == all_but_memory(unbroken));
  }
}

TEST_CASE("resuming repeats no host command, hook, input or output", "[paused]") {
  const std::string script = R"sh(
    read -r first; echo "got $first"
    for i in 1 2 3; do stamp $i <<< "in $i"; cat "note$i"; done > >(tr a-z A-Z)
    wait $!; rm -f x; echo "rm: $?"; read -r second; echo "got $second"; echo lost; echo "echo: $?")sh";
  std::vector<std::string> log;
  int lines = 0;
  const auto new_sandbox = [&] {
    Sandbox sandbox;
    sandbox.command("stamp", [&](Call& call) {
      log.push_back("stamp " + call.input());
      call.write_file("note" + call.args()[0], "note\n");
      call.charge(700);
      return Reply{.out = "stamped " + std::to_string(log.size()) + '\n'};
    });
    sandbox.set_hooks({.before_command =
                           [&](const CommandEvent& event) {
                             log.push_back("before " + event.name);
                             return event.name == "rm" ? Denial("no") : Denial();
                           },
                       .after_command = [&](const CommandEvent& event) { log.push_back("after " + event.name); },
                       .at_exit = [&](const Outcome& outcome) { log.push_back(outcome.trap ? "dropped" : "exit"); }});
    return sandbox;
  };
  const RunOptions options{
      .read_input = [&] { return "line " + std::to_string(++lines) + '\n'; },
      .write_output = [&](int, std::string_view bytes) { return log.emplace_back(bytes) != "lost\n"; },
      .record = true};
  Run whole = new_sandbox().start(script, options);
  const Outcome expected = step_to_end(whole);
  const std::vector<std::string> expected_log = std::exchange(log, {});

  const bool same_release = GENERATE(true, false);
  for (uint64_t point = 0; point < expected.fuel; point += 397) {
    CAPTURE(same_release, point);
    lines = 0;
    Run run = new_sandbox().start(script, options);
    REQUIRE(run.step(point) == Step::Paused);
    const size_t told = log.size();
    Run resumed =
        new_sandbox().resume(same_release ? run.checkpoint() : as_if_from_another_release(run.checkpoint()), options);
    CHECK(log.size() == told);
    if (same_release) CHECK(resumed.fuel() == run.fuel());
    CHECK(summary(step_to_end(resumed)) == summary(expected));
    CHECK(log == expected_log);
    run = std::move(resumed);
    log.clear();
  }
}

TEST_CASE("a call that was unfinished is offered again, and what it had said counts once", "[paused]") {
  const auto begin = [](Call& call) {
    call.charge(1000);
    call.write("asking\n");
  };
  const std::string script = "x=1; ask a > a & ask b > b; wait; cat a b";
  Asking first;
  Run run = first.sandbox.start(script, {.record = true});
  REQUIRE(run.step() == Step::Waiting);
  for (Call& call : first.calls) begin(call);
  REQUIRE(run.step() == Step::Waiting);
  first.calls[0].finish({.out = "one\n"});  // and the script has not yet heard
  const std::string saved = run.checkpoint();
  first.calls[1].finish({.out = "two\n"});
  const Outcome expected = step_to_end(run);

  Asking second;
  Run resumed = second.sandbox.resume(saved);
  CHECK(text_of(resumed, "x") == "1");
  CHECK(second.calls.empty());
  REQUIRE(resumed.step() == Step::Waiting);
  REQUIRE(second.calls.size() == 1);
  CHECK(second.calls[0].resumed());
  CHECK_FALSE(first.calls[0].resumed());
  begin(second.calls[0]);
  second.calls[0].finish({.out = "two\n"});
  CHECK(summary(step_to_end(resumed)) == summary(expected));
  CHECK(second.sandbox.run("echo $x; cat a").out == "1\nasking\n" + expected.out.substr(7, 4));
}

TEST_CASE("news and file writes that came while other tasks ran are replayed at the same places", "[paused]") {
  const std::string script = R"sh(
    (ask; echo answered >> log) & (ask; cat note >> log) &
    for ((i = 0; i < 30000; i++)); do [[ -e note && -z $seen ]] && seen=$i; [[ -s log && -z $heard ]] && heard=$i; done
    wait; ask; echo "$seen $heard"; cat log)sh";
  Asking first;
  Run run = first.sandbox.start(script, {.record = true});
  REQUIRE(run.step(GENERATE(50'001, 123'457)) == Step::Paused);
  first.calls[1].write_file("note", "noted\n");
  first.calls[1].make_directory("folder");
  REQUIRE(run.step(33'333) == Step::Paused);
  first.calls[0].finish({});
  REQUIRE(run.step() == Step::Waiting);
  first.calls[1].write_file("note", "again\n");
  first.calls[1].finish({});
  REQUIRE(run.step() == Step::Waiting);
  Asking second;
  Run resumed = second.sandbox.resume(run.checkpoint());
  CHECK(resumed.variables() == run.variables());
  CHECK(resumed.checkpoint() == run.checkpoint());
  resumed.step();
  first.calls.back().finish({}), second.calls.back().finish({});
  CHECK(summary(step_to_end(resumed)) == summary(step_to_end(run)));
}

TEST_CASE("a replay reads no mount, clock or fed input again", "[paused]") {
  const Scratch scratch;
  scratch.write("a", "old\nrest\n");
  scratch.write("later", "old\n");
  const SandboxOptions options{.mounts = {{HostFolder(scratch.folder, HostFolder::Access::Overlay), "/data"}},
                               .real_clock = true};
  Run run = Sandbox(options).start(
      "t=$EPOCHREALTIME; exec 3< /data/later; ls /data; cat /data/a; sleep 0.01; u=$(date +%s%N); read x; read y; cat "
      "<&3; echo $x $y",
      {.input_stays_open = true, .record = true});
  run.feed("one\n");
  while (run.step() == Step::Sleeping) run.wait();
  run.feed("two\n");
  const std::string saved = GENERATE(true, false) ? run.checkpoint() : as_if_from_another_release(run.checkpoint());
  scratch.write("a", "new\n");
  scratch.write("b", "");
  scratch.write("later", "new\n");
  Run resumed = Sandbox(options).resume(saved);
  CHECK(text_of(resumed, "t") == text_of(run, "t"));
  CHECK(text_of(resumed, "u") == text_of(run, "u"));
  CHECK(step_to_end(resumed).out == "a\nlater\nold\nrest\nnew\none two\n");
  CHECK_THROWS_WITH(Sandbox({.mounts = options.mounts}).resume(saved), Contains("with the real clock"));
  CHECK_THROWS_WITH(Sandbox({.real_clock = true}).resume(saved), Contains("needs the mounts"));
}

TEST_CASE("a request is sent once, and its credentials are not saved", "[paused]") {
  struct Counting final : HttpTransport {
    std::vector<std::string> resolve(const std::string& /*host*/) override { return {"203.0.113.7"}; }
    HttpResponse send(const HttpRequest& request, const std::function<bool()>& abandoned) override {
      while (held && !abandoned()) std::this_thread::yield();
      request.may_hold(200'000);
      return {.status = 200, .body = std::string(200'000, static_cast<char>('a' + sent++))};
    }
    std::atomic<int> sent = 0;
    std::atomic<bool> held = true;
  };
  const auto transport = std::make_shared<Counting>();
  const SandboxOptions options{.allow_net = {"https://api.example/"}, .transport = transport};
  Asking first(options);
  first.sandbox.set_hooks({.before_request = [](HttpRequest& request) {
    request.headers.emplace_back("X-Key", "the-secret-key");
    return Denial();
  }});
  Run run =
      first.sandbox.start("get() { curl -s https://api.example/x | tail -c 2; }; get; ask; get", {.record = true});
  REQUIRE(run.step() == Step::Waiting);
  CHECK_THROWS_WITH(run.checkpoint(), Contains("under way"));
  transport->held = false;
  while (first.calls.empty()) run.wait(), run.step();
  const std::string saved = run.checkpoint();
  CHECK_THAT(saved, !Contains("the-secret-key"));
  Sandbox second(options);
  second.command("ask", [](Call& /*call*/) { return Reply{}; });
  Run resumed = second.resume(saved);
  CHECK(transport->sent == 1);
  CHECK(resumed.fuel() == run.fuel());
  CHECK(step_to_end(resumed).out == "aabb");
  CHECK_THROWS_WITH(Sandbox().resume(saved), Contains("at event 1, which was a request for 'https://api.example/x'"));
}

TEST_CASE("another release goes by events, and names the first at which it differs", "[paused]") {
  Asking first;
  Run run = first.sandbox.start("echo start; ask one; ask two; ask three", {.record = true});
  for (int call = 0; run.step() == Step::Waiting && call < 2; ++call) first.calls.back().finish({.out = "ok\n"});
  const std::string saved = as_if_from_another_release(run.checkpoint());
  Asking second;
  second.sandbox.run("kept=1");
  const auto resume = [&](const std::string& script) { return second.sandbox.resume(with_script(saved, script)); };
  CHECK_THROWS_WITH(resume("echo start; ask one; ask 2; ask three"),
                    Contains("at event 5, which was a call of the host command 'ask'") && Contains("0.0.1"));
  CHECK_THROWS_WITH(resume("echo Start; ask one"), Contains("at event 1") && Contains("output"));
  CHECK_THROWS_WITH(resume("echo start; ask one"), Contains("at event 5") && Contains("has ended"));
  CHECK_THROWS_WITH(second.sandbox.resume(with_script(run.checkpoint(), ":; echo start; ask one")),
                    Contains(" fuel, and now at"));
  CHECK(second.calls.empty());
  CHECK(second.sandbox.run("echo $kept").out == "1\n");

  Run dearer = resume("for i in {1..5000}; do :; done; echo start; ask one; seq 999 > /dev/null; ask two; ask three");
  REQUIRE(dearer.step() == Step::Waiting);
  REQUIRE(second.calls.size() == 1);
  second.calls[0].finish({.out = second.calls[0].args()[0]});
  CHECK(step_to_end(dearer).out == "start\nok\nok\nthree");
}

TEST_CASE("another release checks all that the host was shown", "[paused]") {
  const auto new_sandbox = [] {
    Sandbox sandbox;
    sandbox.command("approve", [](Call& call) {
      call.read_file("plan");
      call.list_directory("/tmp");
      return Reply{};
    });
    sandbox.set_hooks({.before_command = [](const CommandEvent& /*event*/) { return Denial(); }});
    return sandbox;
  };
  const std::string script = "echo $p > plan; : > /tmp/f$f; cd $d .; touch x$t; K=$k approve <<< $i; read";
  Run run = new_sandbox().start(script, {.input_stays_open = true, .record = true});
  REQUIRE(run.step() == Step::Waiting);
  const std::string saved = as_if_from_another_release(run.checkpoint());
  const auto resume = [&](const std::string& change) { new_sandbox().resume(with_script(saved, change + script)); };
  CHECK_NOTHROW(resume("unused=1;"));
  CHECK_THROWS_WITH(resume("p=1;"), Contains("the file 'plan': the file is not as it was"));
  CHECK_THROWS_WITH(resume("f=1;"), Contains("the file '/tmp': the file is not as it was"));
  CHECK_THROWS_WITH(resume("k=1;"), Contains("the same input, environment and directory"));
  CHECK_THROWS_WITH(resume("i=1;"), Contains("the same input, environment and directory"));
  CHECK_THROWS_WITH(resume("t=1;"), Contains("its hooks were not shown the same commands"));
}

TEST_CASE("under other prices each job still gets its own reply, and the run can be saved again", "[paused]") {
  const auto script = [](int work, int more_work) {
    return "for n in {0..5}; do { for ((i = 0; i < (n % 2 ? " + std::to_string(work) + " : " +
           std::to_string(more_work) + "); i++)); do :; done; ask $n > $n; } & done; wait; cat [0-5]; ask; ask";
  };
  Asking first;
  Run run = first.sandbox.start(script(500, 4000), {.record = true});
  for (size_t answered = 0; first.calls.size() < 7; run.step(7000)) {
    if (first.calls.size() < answered + 2 && first.calls.size() < 6) continue;
    if (answered == first.calls.size()) continue;
    Call& call = first.calls[answered++];
    call.write_file("seen" + std::to_string(answered), "");
    call.finish({.out = call.args()[0]});
  }
  const auto [work, more_work] = GENERATE(std::pair(0, 0), std::pair(4000, 500), std::pair(9000, 20'000));
  Asking second;
  Run resumed =
      second.sandbox.resume(with_script(as_if_from_another_release(run.checkpoint()), script(work, more_work)));
  REQUIRE(resumed.step() == Step::Waiting);
  second.calls.back().finish({.out = " seventh"});
  REQUIRE(resumed.step() == Step::Waiting);

  Asking third;
  Asking fourth;
  Run again = third.sandbox.resume(resumed.checkpoint());
  Run later = fourth.sandbox.resume(with_script(as_if_from_another_release(again.checkpoint()), script(700, 0)));
  CHECK(again.checkpoint() == resumed.checkpoint());
  for (const auto& [host, each] :
       {std::pair(&second, &resumed), std::pair(&third, &again), std::pair(&fourth, &later)}) {
    REQUIRE(each->step() == Step::Waiting);
    host->calls.back().finish({});
    CHECK(step_to_end(*each).out == "012345 seventh");
  }
  CHECK(summary(again.outcome()) == summary(resumed.outcome()));
}

TEST_CASE("a run with signals and stopped jobs is resumed while it waits for its host", "[paused]") {
  const std::string script = R"sh(
    set -m; trap 'echo usr1' USR1; ask > a & held=$!; sleep 0 ; (kill -STOP $held; kill -USR1 $$) &
    read -r line; ask; kill -CONT $held; wait $held; echo "$line $? $(< a)")sh";
  Asking first({.as_linux = true});
  Run run = first.sandbox.start(script, {.input_stays_open = true, .record = true});
  REQUIRE(run.step() == Step::Waiting);
  first.calls[0].finish({.out = "early"});
  run.feed("fed\n");
  REQUIRE(run.step() == Step::Waiting);
  Asking second;
  Run resumed = second.sandbox.resume(run.checkpoint());
  REQUIRE(resumed.step() == Step::Waiting);
  for (Asking* host : {&first, &second}) host->calls.back().finish({});
  CHECK(summary(step_to_end(resumed)) == summary(step_to_end(run)));
  CHECK(run.outcome().out == "usr1\nfed 0 early\n");
}

TEST_CASE("git's look at a mounted checkout is replayed", "[paused]") {
  const Scratch scratch;
  scratch.write("sub/a", "old\n");
  const auto mounted = [&](HostFolder::Access access) {
    return SandboxOptions{.cwd = "/src", .mounts = {{HostFolder(scratch.folder, access), "/src"}}};
  };
  REQUIRE(Sandbox(mounted(HostFolder::Access::ReadWrite))
              .run("git init -q; git add .; git -c user.name=A -c user.email=a@b commit -qm one")
              .status == 0);
  Run run = Sandbox(mounted(HostFolder::Access::Overlay))
                .start("s=$(git status -s); read; echo \"[$s]\"", {.input_stays_open = true, .record = true});
  REQUIRE(run.step() == Step::Waiting);
  scratch.write("sub/a", "changed\n");
  scratch.write("sub/b", "");
  Run resumed = Sandbox(mounted(HostFolder::Access::Overlay)).resume(run.checkpoint());
  resumed.close_input();
  CHECK(step_to_end(resumed).out == "[]\n");
}

TEST_CASE("what cannot be saved or resumed is refused with its cause", "[paused]") {
  CHECK_THROWS_WITH(Sandbox().start(":").checkpoint(), Contains("`record`"));
  const Scratch scratch;
  CHECK_THROWS_WITH(Sandbox({.mounts = {{HostFolder(scratch.folder, HostFolder::Access::ReadWrite), "/data"}}})
                        .start(":", {.record = true}),
                    Contains("writes through"));
  Sandbox small({.limits = {.memory = 1 << 20}});
  small.command("big", [](Call& /*call*/) { return Reply{.out = std::string(100'000, 'x')}; });
  Run greedy =
      small.start("for i in {1..20}; do big <> /dev/null >&0; done; read", {.input_stays_open = true, .record = true});
  REQUIRE(greedy.step() == Step::Waiting);
  CHECK_THROWS_WITH(greedy.checkpoint(), Contains("more than its memory limit"));

  Run run = Sandbox().start("while :; do :; done", {.record = true});
  run.step(50'000);
  const std::string saved = run.checkpoint();
  CHECK_THROWS_WITH(Sandbox({.limits = {.fuel = 49'999}}).resume(saved), Contains("more than the limit of 49999"));
  CHECK_THROWS_WITH(Sandbox().resume(with_script(saved, ":")), Contains("has ended at") && Contains("had used 50000"));
  CHECK_THROWS_WITH(Sandbox().resume(""), Contains("not a fuelsh checkpoint"));
  CHECK_THROWS_WITH(Sandbox().resume(saved.substr(0, saved.size() - 1)), Contains("cut short"));
  CHECK_THROWS_WITH(Sandbox().resume(std::string(saved).replace(9, 1, "\7")), Contains("format version 7"));
  run.cancel(), run.step();
  CHECK_THROWS_WITH(run.checkpoint(), Contains("is over"));
}

TEST_CASE("a checkpoint may hold as much as the limit that it is resumed with", "[paused]") {
  Sandbox large;
  large.write_file("big", std::string(4 << 20, 'x'));
  const std::string saved = large.start("wc -c < big", {.record = true}).checkpoint();
  Sandbox small({.limits = {.memory = 1 << 20}});
  CHECK_THROWS_WITH(small.resume(saved), Contains("memory limit"));
  Run run = small.resume(saved, {.limits = Limits{}});
  CHECK(step_to_end(run).out == "4194304\n");
}

}  // namespace fuelsh::test
