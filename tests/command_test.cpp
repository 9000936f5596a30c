// The fuelsh command, as a user runs it.
#include <catch2/catch.hpp>

#include "host/api/json.h"
#include "tests/fuzz/targets.h"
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
      {{"batch", "-j0"}, 2, "threads"},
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

TEST_CASE("a bad job line names the cause, and the other jobs still run") {
  const std::pair<std::string, std::string> mistakes[] = {
      {R"({"script": ":")", "expected a comma or }"},
      {R"({"id": "x"})", R"("id": "x", "error": "a job needs a \"script\"")"},
      {R"({"scirpt": ":", "id": 7})", R"("id": 7, "error": "scirpt: unknown field")"},
      {R"({"script": 5})", "script: "},
      {R"({"script": ":", "limits": {"fuel": "3G"}})", "raise it with --fuel"},
      {R"({"script": ":", "stdin_base64": "%"})", "stdin_base64"},
      {R"({"script": ":", "files": {"/tmp": "x"}})", "cannot write /tmp"},
      {"{\"script\": \"\xFF\"}", "not UTF-8"},
  };
  for (const auto& [line, cause] : mistakes) {
    CAPTURE(line);
    const Outcome outcome = run_command({"batch", "-"}, "\n" + line + "\n{\"script\": \"echo next\"}\n");
    const std::vector<std::string> results = lines_of(outcome.out);
    CHECK(outcome.status == 1);
    REQUIRE(results.size() == 2);
    CHECK_THAT(results[0], Contains("\"line\": 2") && Contains(cause));
    CHECK_THAT(results[1], Contains(R"("stdout": "next\n")"));
  }
}

TEST_CASE("a job's fields reach its script, and bytes travel as base64") {
  const std::string job = R"({"script": "echo $1 $K $PWD; cat f -", "args": ["a"], "env": {"K": "v"}, "cwd": "/w",)"
                          R"( "files": {"f": "\u00e9\n"}, "stdin": "in"})";
  CHECK_THAT(run_command({"batch"}, job).out, Contains(R"("stdout": "a v /w\né\nin")"));
  CHECK_THAT(run_command({"batch"}, R"({"script": "cat", "stdin_base64": "/wD+"})").out,
             Contains(R"("stdout_base64": "/wD+")"));
}

TEST_CASE("a file of jobs saved on Windows gives the same results") {
  const std::string job = R"({"script": "echo hi"})";
  const Outcome saved = run_command({"batch"}, "\xEF\xBB\xBF" + job + "\r\n\r\n" + job);
  CHECK(saved.status == 0);
  CHECK(saved.out == run_command({"batch"}, job + "\n" + job + "\n").out);
}

TEST_CASE("one thread and two give the same bytes", "[threads]") {
  std::string jobs;
  for (const spec::Case& each : spec_cases()) {
    append_json_string(jobs += "{\"script\": ", each.script);
    jobs += "}\n";
  }
  const std::string fuel = std::to_string(kSpecLimits.fuel);
  const std::vector<std::string> one = lines_of(run_command({"batch", "--fuel", fuel, "-j1"}, jobs).out);
  const std::vector<std::string> two = lines_of(run_command({"batch", "--fuel", fuel, "-j2"}, jobs).out);
  REQUIRE(one.size() == spec_cases().size());
  REQUIRE(two.size() == one.size());
  for (size_t index = 0; index < one.size(); ++index) CHECK(one[index] == two[index]);
}

TEST_CASE("the example jobs succeed, but for the runaway") {
  const Outcome outcome = run_command({"batch", "examples/jobs.jsonl"});
  CHECK(outcome.status == 0);
  CHECK(lines_of(outcome.out).size() == 12);
  for (const std::string& result : lines_of(outcome.out)) {
    if (result.starts_with(R"({"id": "runaway")")) CHECK_THAT(result, Contains(R"("kind": "fuel")"));
    else CHECK_THAT(result, Contains(R"("status": 0,)") && Contains(R"("stderr": "")") && !Contains("unsupported"));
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
