// The fuelsh command, as a user runs it.
#include <catch2/catch.hpp>

#include "host/api/json.h"
#include "tests/fuzz/targets.h"
#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {

using Catch::Contains;

TEST_CASE("a script gets its arguments and input, and gives its status") {
  const Outcome outcome = run_command({"-c", "read x; echo $0 $1 $x; echo oops >&2; exit 3", "name", "one"}, "in\n");
  CHECK(outcome.out == "name one in\n");
  CHECK(outcome.err == "oops\n");
  CHECK(outcome.status == 3);
  CHECK(run_command({}, "echo from stdin\n").out == "from stdin\n");
  CHECK(run_command({"--env", "A=b", "-c", "echo $A $HOME"}).out == "b /home/user\n");
}

TEST_CASE("the prompt continues lines, and outlives errors and traps") {
  const Outcome outcome = run_command({"-i", "--fuel", "100k"},
                                      "trap 'echo bye' EXIT\nif true; then\nx=kept; fi\nfi\n: ${unset?}\n"
                                      "while :; do :; done\necho $? \\\n$x\ncat <<E\nhere\nE\nfalse\n");
  CHECK(outcome.out == "125 kept\nhere\nbye\n");
  CHECK_THAT(outcome.err, Contains("fuelsh$ > ") && Contains("syntax error") && Contains("out of fuel"));
  CHECK(outcome.status == 1);
}

TEST_CASE("a bad command line names the cause") {
  const struct {
    std::vector<std::string> arguments;
    int status;
    std::string cause;
  } mistakes[] = {
      {{"--fule", "1"}, 2, "--fule: unknown option"},
      {{"--fuel", "lots", "-c", ":"}, 2, "--fuel"},
      {{"--memory"}, 2, "--memory: needs a value"},
      {{"-c"}, 2, "needs a script"},
      {{"missing.sh"}, 127, "missing.sh: No such file"},
      {{"--mount-ro", "missing:/in", "-c", ":"}, 2, "missing"},
      {{"batch", "missing.jsonl"}, 2, "cannot read missing.jsonl"},
      {{"--isolate", "-c", ":"}, 2, "--isolate: unknown option"},
      {{"profile", "-c", ":", "-Z"}, 2, "put -- before it"},
      {{"batch", "-j0"}, 2, "threads"},
      {{"batch", "--resume"}, 2, "needs -o FILE"},
      {{"batch", "--resume", "--unordered", "-o", "/dev/null"}, 2, "leave out --unordered"},
      {{"-c", ":\nif then"}, 2, "line 2"},
      {{"--max-nesting", "3", "-c", "{ { { { { :; }; }; }; }; }"}, 2, "--max-nesting"},
      {{"--max-script", "4", "-c", "echo long"}, 2, "--max-script"},
      {{"--fuel", "10k", "-c", "while :; do :; done"}, 125, "line 1: out of fuel (limit 10000; raise it with --fuel)"},
  };
  for (const auto& [arguments, status, cause] : mistakes) {
    CAPTURE(arguments);
    const Outcome outcome = run_command(arguments);
    CHECK(outcome.status == status);
    CHECK_THAT(outcome.err, Contains(cause));
  }
}

TEST_CASE_METHOD(Scratch, "a script saved with other line ends gets one hint") {
  const auto [script, hints] = GENERATE(table<std::string, size_t>({
      {"echo one\r\necho two\r\n", 1},
      {"#!/bin/bash\recho one\r", 1},
      {"if true; then\r\n:\r\nfi\r\n", 1},
      {"true\ncd /tmp\r\n", 1},
      {"cat <<E\nHTTP/1.1 200 OK\r\nE\n", 0},
      {"false\n", 0},
  }));
  CAPTURE(script);
  const std::string path = write("s.sh", script);
  for (const Outcome& outcome : {run_command({path}), run_command({"profile", path})}) {
    size_t found = 0;
    for (const std::string& line : lines_of(outcome.err)) found += Contains("carriage return").match(line) ? 1U : 0U;
    CHECK(found == hints);
  }
}

TEST_CASE_METHOD(Scratch, "profile says when it takes an option that may be the script's") {
  const std::string path = write("s.sh", "echo \"[$*]\"; false; echo on\n");
  CHECK(run_command({"profile", path, "-e", "x"}).err ==
        "fuelsh: note: -e is taken as fuelsh's own option; to pass it to the script, put -- before it\n[x]\n");
  CHECK(run_command({"profile", path, "--json", "--", "-e", "x"}).err == "[-e x]\non\n");
  CHECK(run_command({"profile", "-e", path, "x"}).err == "[x]\n");
}

TEST_CASE("one thread, two threads and two confined workers give the same bytes", "[threads]") {
  std::string jobs;
  for (const spec::Case& each : spec_cases()) {
    append_json_string(jobs += "{\"script\": ", each.script);
    jobs += "}\n";
  }
  const std::string fuel = std::to_string(kSpecLimits.fuel);
  const std::vector<std::string> one = lines_of(run_command({"batch", "--fuel", fuel, "-j1"}, jobs).out);
  const std::vector<std::string> two = lines_of(run_command({"batch", "--fuel", fuel, "-j2"}, jobs).out);
  const std::vector<std::string> isolated =
      lines_of(run_command({"batch", "--fuel", fuel, "-j2", "--isolate"}, jobs).out);
  REQUIRE(one.size() == spec_cases().size());
  REQUIRE(isolated.size() == one.size());
  REQUIRE(two.size() == one.size());
  for (size_t index = 0; index < one.size(); ++index) {
    CHECK(one[index] == two[index]);
    CHECK(one[index] == isolated[index]);
  }
}

TEST_CASE("the example jobs succeed, but for the runaway") {
  const Outcome outcome = run_command({"batch", "examples/jobs.jsonl"});
  CHECK(outcome.status == 0);
  CHECK(lines_of(outcome.out).size() == lines_of(read_text("examples/jobs.jsonl")).size());
  for (const std::string& result : lines_of(outcome.out)) {
    if (result.starts_with(R"({"id": "runaway")")) CHECK_THAT(result, Contains(R"("kind": "fuel")"));
    else
      CHECK_THAT(result, Contains(R"("status": 0,)") && Contains(R"("stderr": "")") && !Contains("unsupported") &&
                             !Contains("difference"));
  }
}

TEST_CASE("the inputs kept from fuzzing do no harm") {
  for (const fuzz::Target& target : fuzz::targets()) {
    for (const std::string& path : files_under("tests/fuzz/kept/" + std::string(target.name))) {
      CAPTURE(path);
      CHECK_NOTHROW(target.run(read_text(path)));
    }
  }
}

}  // namespace fuelsh::test
