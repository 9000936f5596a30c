// Breakpoints, stepping by line, and coverage.
#include "tests/pause/stepping.h"
#include "tests/scratch.h"

namespace fuelsh::test {
namespace {

const std::string kSteppedScript = R"sh(# a comment
total=0

for i in 1 2; do
  total=$((total + i))
done
. ./lib.sh
if ((total > 9)); then
  echo never
else
  twice a; twice b
fi
eval 'x=1
y=2'; bash -c '
true'
./child.sh | cat
while ((total-- > 2)); do
  :
done
)sh";

// A large file's functions are compiled when they are first called.
Sandbox sandbox_with_library(size_t padding = 0) {
  Sandbox sandbox;
  sandbox.write_file("lib.sh", "loaded=1 #" + std::string(padding, '-') +
                                   "\ntwice() {\n  local word=$1\n  echo $word$word\n}\nunused() {\n  echo no\n}\n");
  sandbox.write_file("child.sh", "#!/bin/bash\n\necho child\n", {.mode = 0755});
  return sandbox;
}

std::string place_of(const Run& run) {
  const std::string file = run.file();
  return file.substr(file.rfind('/') + 1, 1) + std::to_string(run.line());
}

std::string places_stepped(Run& run, StepTo where) {
  std::string places;
  while (run.step_line(where) == Step::Stopped) places += place_of(run) + ' ';
  return places;
}

}  // namespace

TEST_CASE("stepping visits exactly the lines that run", "[paused]") {
  Run run = sandbox_with_library(GENERATE(0, 4096)).start(kSteppedScript, {.debug = true});
  CHECK(places_stepped(run, StepTo::NextLine) == "2 4 5 4 5 7 l1 8 11 l3 l4 l3 l4 14 16 c3 17 18 17 ");
  run = sandbox_with_library().start(kSteppedScript, {.debug = true});
  CHECK(places_stepped(run, StepTo::Over) == "2 4 5 4 5 7 8 11 14 16 17 18 17 ");
  run = Sandbox().start("for i in 1 2 3; do :; done", {.debug = true});
  CHECK(places_stepped(run, StepTo::NextLine) == "1 1 1 ");
}

TEST_CASE("a breakpoint stops before its line, where the stack can be read", "[paused]") {
  Run run = sandbox_with_library().start(kSteppedScript, {.debug = true});
  run.set_breakpoints("", {5, 9});
  run.set_breakpoints("lib.sh", {4});
  for (const char* total : {"0", "1"}) {
    REQUIRE(run.step() == Step::Stopped);
    CHECK(text_of(run, "total") == total);
  }
  REQUIRE(run.step() == Step::Stopped);
  CHECK(run.file() == "/home/user/lib.sh");
  CHECK(text_of(run, "word") == "a");
  REQUIRE(run.call_stack().size() == 1);
  CHECK(run.call_stack()[0].function + std::to_string(run.call_stack()[0].line) == "twice11");
  CHECK(run.source(run.file()) == run.read_file("lib.sh"));
  run.set_breakpoints("/home/user/lib.sh", {});
  REQUIRE(run.step_line(StepTo::Out) == Step::Stopped);
  CHECK(place_of(run) == "14");
  CHECK(run.step() == Step::Done);
  CHECK_THROWS_WITH(Sandbox().start(":").step_line(), Catch::Contains("`debug`"));
}

TEST_CASE("a stopped run resumes at its line, or at any earlier one", "[paused]") {
  Run run = sandbox_with_library().start(kSteppedScript, {.record = true, .debug = true});
  std::vector<std::string> seen;
  const auto look = [](const Run& at) { return place_of(at) + text_of(at, "total") + text_of(at, "word"); };
  for (int line = 0; line < 18; ++line) {
    REQUIRE(run.step_line() == Step::Stopped);
    CHECK(look(Sandbox().resume(run.checkpoint())) == seen.emplace_back(look(run)));
  }
  std::string repeated;
  Run again = Sandbox().resume(run.checkpoint(), {.write_output =
                                                      [&](int, std::string_view bytes) {
                                                        repeated += bytes;
                                                        return true;
                                                      },
                                                  .replay_in_steps = true});
  for (const std::string& expected : seen) {
    REQUIRE(again.step_line() == Step::Stopped);
    CHECK(look(again) == expected);
  }
  CHECK(again.checkpoint() == run.checkpoint());
  CHECK(repeated == "");
}

TEST_CASE("stepping by line changes neither output nor fuel", "[paused]") {
  for (const spec::Case& each : spec::read_cases("spec_cases")) {
    if (!each.skip.empty()) continue;
    INFO(each.file << ": " << each.name);
    Run run = Sandbox(each.sandbox(kSpecLimits)).start(each.script, {.debug = true});
    while (run.step_line() != Step::Done) run.call_stack();
    const Outcome expected = Sandbox(each.sandbox(kSpecLimits)).run(each.script);
    CHECK(run.outcome().out == expected.out);
    CHECK(run.outcome().fuel == expected.fuel);
  }
}

TEST_CASE("a profile covers sourced files and child scripts, and its coverage adds up", "[paused]") {
  const Outcome outcome = sandbox_with_library(GENERATE(0, 4096)).run(kSteppedScript, {.profile = true});
  const Profile& profile = *outcome.profile;
  CHECK(profile.never_ran == std::vector{9});
  REQUIRE(profile.files.size() == 2);
  CHECK(profile.files[0].never_ran == std::vector{7});
  CHECK_THAT(annotated_source(profile), Catch::Contains("Never ran in /home/user/lib.sh: line 7"));
  Coverage coverage;
  coverage.add(profile);
  coverage.add(profile);
  CHECK(coverage.lcov() ==
        "SF:/home/user/child.sh\nDA:3,2\nLF:1\nLH:1\nend_of_record\n"
        "SF:/home/user/lib.sh\nDA:1,2\nDA:3,4\nDA:4,4\nDA:7,0\nLF:4\nLH:3\nend_of_record\n");
}

TEST_CASE("genhtml reads the coverage of a batch", "[paused]") {
  const Scratch scratch;
  const std::string library = scratch.write("src/sign.sh", "sign() {\n  (($1 < 0)) ||\n    return\n  echo -\n}\n");
  const std::string report = scratch.folder + "/all.info";
  const std::string jobs = R"({"script": ". /src/sign.sh; sign 1"}
{"script": "echo : > made; . ./made; . /src/sign.sh; sign 2"})";
  REQUIRE(run_command({"batch", "--mount-ro", scratch.folder + "/src:/src", "--lcov", report}, jobs).status == 0);
  CHECK_THAT(read_text(report), Catch::Contains("SF:" + library + "\nDA:2,2\nDA:3,2\nDA:4,0\n"));
  CHECK(read_text(report + ".sources/home/user/made") == ":\n");
  const Outcome rendered = run_program({"genhtml", "-o", scratch.folder + "/html", report});
  CHECK(rendered.err == "");
  CHECK_THAT(rendered.out, Catch::Contains("5 of 6 lines"));

  const std::string script = scratch.write("main.sh", "true\n");
  REQUIRE(run_command({"profile", "--lcov", report, script}).status == 0);
  CHECK(read_text(report) == "SF:" + script + "\nDA:1,1\nLF:1\nLH:1\nend_of_record\n");
}

TEST_CASE("bench gives a script arguments and input, and fails when its output changes", "[paused]") {
  const Scratch scratch;
  const std::string script = scratch.write("a.sh", "[[ $2 == 'b c' ]] && grep x");
  const std::string baseline = scratch.folder + "/baseline.json";
  const auto bench = [&](const std::string& input, const std::string& option) {
    return run_command({"bench", script, "--runs=1", "--arg", "a", "--arg", "b c", "--stdin",
                        scratch.write("in", input), option, baseline});
  };
  REQUIRE(bench("x1\n", "--save").status == 0);
  CHECK(bench("x1\n", "--baseline").status == 0);
  const Outcome changed = bench("x2\n", "--baseline");
  CHECK(changed.status == 1);
  CHECK_THAT(changed.err, Catch::Contains("its output has changed"));
}

}  // namespace fuelsh::test
