// The fields of jobs and results, and the library's batch.
#include <catch2/catch.hpp>
#include <fuelsh/batch.hpp>
#include <numeric>
#include <random>

#include "host/batch/job.h"
#include "host/batch/result_queue.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;
using Catch::StartsWith;

std::string answer(const std::string& job, const SandboxOptions& defaults = {}) {
  std::string result;
  answer_job(job, 1, defaults, result);
  return result;
}

std::string cost_of(const std::string& result) {
  const size_t start = result.find("\"fuel\"");
  return result.substr(start, result.find("\"trap\"") - start);
}

std::string echo_job(int number) { return R"({"script": "echo )" + std::to_string(number) + R"("})"; }

}  // namespace

TEST_CASE("a job's fields do as the manual says", "[batch]") {
  const auto [job, part] = GENERATE(table<std::string, std::string>({
      {R"({"script": "echo $1 $K $PWD; cat f -", "args": ["a"], "env": {"K": "v"}, "cwd": "/w", "files": {"f": "\u00e9\n"},
           "stdin": "in"})",
       R"("stdout": "a v /w\né\nin")"},
      {R"({"script": "cat", "stdin_base64": "/wD+"})", R"("stdout_base64": "/wD+")"},
      {R"({"script_base64": "ZWNobyD/"})", R"("stdout_base64": "/wo=")"},
      {R"({"script": "echo a; echo b >&2; echo c", "merge_output": true})", R"("stdout": "a\nb\nc\n", "stderr": "")"},
      {R"({"id": 1e3, "script": ":", "args": null, "files": {"f": null}, "expect": null})",
       R"({"id": 1e3, "status": 0)"},
      {"{\"id\": {\r\n  \"a\": 1\r\n}, \"script\": \":\"}", R"({"id": {"a": 1}, "status": 0)"},
      {R"({"script": "stat -c '%a %Y' a b d; date -r b +%N", "files": {"a": {"mode": "750", "mtime": "1970-01-02"},
           "b": {"mode": 493, "mtime": 5.25}, "d/": {"mode": "0700", "mtime": 9}, "d/f": ""}})",
       R"("stdout": "750 86400\n755 5\n700 9\n250000000\n")"},
      {R"({"script": "#!/bin/sh\recho hi\r"})", R"("hint": "the script's lines end in carriage returns alone)"},
      {R"({"script": ":", "expect": {"status": 0.0}})", R"("passed": true)"},
      {R"({"script": "cd /tmp\r\n"})", R"("hint": "the script has Windows (CRLF) line ends)"},
  }));
  CAPTURE(job);
  CHECK_THAT(answer(job), Contains(part));
}

TEST_CASE("a job that is not valid says why", "[batch]") {
  const auto [job, cause] = GENERATE(table<std::string, std::string>({
      {R"({"script": ":")", "expected a comma or }"},
      {R"({"script": ":", })", "no comma after the last"},
      {R"({"id": "x"})", R"("id": "x", "error": "a job needs a \"script\"")"},
      {R"({"scirpt": ":", "id": 7})", R"("id": 7, "error": "scirpt: unknown field")"},
      {"{\"script\": \":\"}\r{}", "ending in LF or CRLF"},
      {R"({"script": 5})", "script: expected a string"},
      {R"({"script": ":", "limits": {"fuel": "3G"}})", "raise it with --fuel"},
      {R"({"script": ":", "stdin_base64": "%"})", "stdin_base64"},
      {R"({"script": ":", "stdin": "", "stdin_base64": ""})", "stdin is given twice"},
      {R"({"script": ":", "files": {"/tmp": "x"}})", "cannot write /tmp"},
      {R"({"script": ":", "files": {"f": {"mode": 644}}})", R"(for octal, write \"644\")"},
      {R"({"script": ":", "files": {"d/": "x"}})", "is a folder"},
      {R"({"script": ":", "steps": [{"script": ":"}]})", "not both"},
      {R"({"steps": [{"script": ":"}, {"stdin": ""}]})", "steps: step 2: a step needs"},
      {R"({"steps": [{"script": ":", "limits": {"memory": "1G"}}]})", "raise it with --memory"},
      {R"({"steps": [{"script": ":"}], "stdin": "x"})", "give it to the step"},
      {R"({"script": ":", "expect": {"exit": 0}})", "expect: exit: unknown field"},
      {"{\"script\": \"\xFF\"}", "not UTF-8"},
      {"{\"id\": " + std::string(100'000, '['), "nested more than 64 deep"},
  }));
  CHECK_THAT(answer(job), StartsWith(R"({"line": 1, )") && Contains(cause));
}

TEST_CASE("steps share their files and nothing else, and a trap ends only its own", "[batch]") {
  const std::string result = answer(R"({"args": ["job's"], "limits": {"fuel": 5000}, "steps": [
      {"script": "x=1; f() { :; }; echo kept > f; cd /tmp"},
      {"name": "runaway", "script": "echo more >> f; while :; do :; done", "limits": {"fuel": 20000}},
      {"script": "echo ${x-unset} $1; type -t f; cat f -; exit 4", "stdin": "own"}]})");
  CHECK_THAT(result, StartsWith(R"({"id": null, "status": 4, "stdout": "unset job's\nkept\nmore\nown")"));
  CHECK_THAT(result, Contains(R"({"name": "runaway", "status": 125)") && Contains(R"("fuel": 20000,)"));
  CHECK(result.find(R"("trap": {"kind": "fuel")") < result.find("\"steps\""));
}

TEST_CASE("l_steps_share_room_for_their_output", "[batch]") {
  const std::string flood = R"({"script": "head -c 4M /dev/zero"}, )";
  const std::string result = answer(R"({"steps": [)" + flood + flood + flood + flood +
                                    R"({"script": "yes é | head -n 99999; false", "expect": {"stdout": "é\n"}},
                                       {"name": "checker", "script": "echo ok"}]})");
  CHECK(result.size() < 33 << 20);
  const std::string end = result.substr(result.size() - 1000);
  CHECK_THAT(result.substr(0, 1000), StartsWith(R"({"id": null, "status": 0, "stdout": "ok\n")") &&
                                         Contains(R"("difference": {"step": 5, "field": "stdout", "line": 2)"));
  CHECK_THAT(end, Contains(R"(é\n", "stderr": "")") && Contains(R"("trap": null, "truncated": true, "passed": false)"));
  CHECK_THAT(end.substr(end.find("checker")), Contains(R"("stdout": "ok\n")") && !Contains("truncated"));
}

TEST_CASE("collect returns what its patterns name", "[batch]") {
  const auto [patterns, files] = GENERATE(table<std::string, std::string>({
      {R"(["out/**"])", R"({"out/.h": "h", "out/a.txt": "a", "out/l": {"link": "/etc"}, "out/sub/b.txt": "b"})"},
      {R"(["/home/*/**/*.txt"])", R"({"/home/user/out/a.txt": "a", "/home/user/out/sub/b.txt": "b"})"},
      {R"(["out/*.txt", "out/a.txt", "missing", "out/l/passwd"])", R"({"out/a.txt": "a"})"},
      {R"(["../user/out/sub", "raw"])", R"({"../user/out/sub/b.txt": "b", "raw": {"base64": "/w=="}})"},
  }));
  CHECK_THAT(answer(R"({"files": {"out/.h": "h", "out/a.txt": "a", "out/sub/b.txt": "b"}, "limits": {"fuel": 9000},
                        "script": "ln -s /etc out/l; mkfifo out/p; printf '\\xff' > raw; while :; do :; done",
                        "collect": )" +
                    patterns + "}"),
             Contains("\"files\": " + files + "}"));
}

TEST_CASE("changes lists paths by what they hold, and costs the job nothing", "[batch]") {
  const std::string job = R"({"files": {"edit": "1", "same": "1", "mode": "", "d/f": "", "swap": ""}, "cwd": "/w",
      "script": "printf 2 > edit; printf 1 > same; chmod +x mode; mv d e; rm swap /usr/bin/yes; mkdir swap")";
  const std::string result = answer(job + R"(, "changes": true, "collect": ["**"]})");
  CHECK_THAT(result,
             Contains(R"("changes": {"created": ["/w/e/", "/w/e/f", "/w/swap/"], "changed": ["/w/edit", "/w/mode"], )"
                      R"("deleted": ["/usr/bin/yes", "/w/d/", "/w/d/f", "/w/swap"]})"));
  CHECK(cost_of(result) == cost_of(answer(job + "}")));
}

TEST_CASE("collect and changes stop at the output limit, and say so", "[batch]") {
  const std::string job = R"({"script": "echo 123 | tee a > b; echo hi", "collect": ["*"], "limits": {"output": )";
  CHECK_THAT(answer(job + "13}}"), Contains(R"("trap": null)") && !Contains("truncated"));
  CHECK_THAT(answer(job + "12}}"), Contains(R"("status": 125)") && Contains(R"("kind": "output")") &&
                                       Contains(R"("files": {"a": "123\n"}, "truncated": true)"));
  CHECK_THAT(answer(R"({"script": "touch {1..99}", "changes": true, "limits": {"output": 99}})"),
             Contains("truncated"));
  CHECK_THAT(answer(R"({"script": "head -c 9M /dev/zero > f; for i in {1..999}; do ln f $i; done", "collect": ["*"],
                        "limits": {"output": "1M"}})"),
             Contains(R"("files": {}, "truncated": true)"));
}

TEST_CASE("an expectation gives the first difference", "[batch]") {
  const auto [expect, difference] = GENERATE(table<std::string, std::string>({
      {R"({"status": 0, "stdout": "1\n2\n", "stderr": "", "files": {"f": "ab\n", "none": null, "/tmp/": {}}})", ""},
      {R"({"status": 1, "stdout": ""})", R"("status", "expected": 1, "actual": 0)"},
      {R"({"stdout": "1\n2"})", R"("stdout", "line": 2, "column": 2, "expected": "2", "actual": "2\n")"},
      {R"({"stdout": "1\n2\n3\n"})", R"("stdout", "line": 3, "column": 1, "expected": "3\n", "actual": null)"},
      {R"({"files": {"f": "ac\n"}})",
       R"("files", "path": "f", "line": 1, "column": 2, "expected": "ac\n", "actual": "ab\n")"},
      {R"({"files": {"g": {}}})", R"("files", "path": "g", "expected": "a file", "actual": "nothing")"},
      {R"({"files": {"f": {"mode": "755"}}})", R"("files", "path": "f", "expected": "755", "actual": "644")"},
  }));
  CHECK_THAT(
      answer(R"({"script": "seq 2; echo ab > f", "expect": )" + expect + "}"),
      Contains(difference.empty() ? R"("passed": true})" : R"(false, "difference": {"field": )" + difference + "}"));
}

TEST_CASE("a trap, or one step that falls short, fails the job", "[batch]") {
  const std::string runaway = R"({"script": "echo ok; while :; do :; done", "limits": {"fuel": 9000}, "expect": )";
  CHECK_THAT(answer(runaway + R"({"stdout": "ok\n"}})"),
             Contains(R"("field": "trap", "expected": null, "actual": "fuel")"));
  CHECK_THAT(answer(runaway + R"({"status": 125}})"), Contains(R"("passed": true)"));
  CHECK_THAT(
      answer(R"({"steps": [{"script": "false", "expect": {"status": 0}}, {"script": ":"}], "expect": {"status": 0}})"),
      Contains(R"("passed": false, "difference": {"step": 1, "field": "status")"));
}

TEST_CASE("results come out in order, however they finish and however much must wait", "[batch]") {
  const unsigned seed = GENERATE(1U, 2U);
  std::vector<uint64_t> finishing(600);
  std::iota(finishing.begin(), finishing.end(), 0);
  std::shuffle(finishing.begin(), finishing.end(), std::mt19937(seed));
  const auto result = [](uint64_t order) {
    return std::to_string(order) + std::string(order == 300 ? 5 << 20 : 50'000, '.');
  };
  ResultQueue queue;
  std::string all;
  std::string wanted;
  for (uint64_t index = 0; index < finishing.size(); ++index) {
    if (queue.claim(finishing[index])) all += result(finishing[index]);
    else queue.hold(finishing[index], result(finishing[index]));
    while (queue.take_due(all)) {
    }
    REQUIRE_FALSE(queue.full());
    wanted += result(index);
  }
  CHECK((all == wanted));
}

TEST_CASE("the library's batch streams the results of single jobs", "[batch][threads]") {
  const bool unordered = GENERATE(false, true);
  const SandboxOptions options{.files = {{"shared", std::string(4 << 20, 'x')}}};
  Batch batch({.sandbox = options, .threads = 3, .unordered = unordered});
  std::vector<std::string> results;
  for (int number = 0; number < 2000; ++number) {
    while (batch.full()) results.push_back(*batch.take() + '\n');
    batch.submit(echo_job(number), 1);
  }
  while (batch.pending() > 0) results.push_back(*batch.take() + '\n');
  CHECK_FALSE(batch.take());
  std::vector<std::string> wanted(2000);
  for (int number = 0; number < 2000; ++number) wanted[static_cast<size_t>(number)] = answer(echo_job(number));
  if (unordered) std::sort(results.begin(), results.end()), std::sort(wanted.begin(), wanted.end());
  CHECK(results == wanted);
}

TEST_CASE("a job that never ends holds up neither the other threads nor the batch's end", "[batch][threads]") {
  Batch batch({.sandbox = {.limits = {.fuel = kNoLimit}}, .threads = 2});
  batch.submit(R"({"script": "while :; do :; done"})", 1);
  for (int number = 0; number < 1000; ++number) {
    while (batch.full()) REQUIRE_FALSE(batch.take(60'000'000'000));
    batch.submit(echo_job(number), 1);
  }
  CHECK(batch.pending() == 1001);
}

TEST_CASE("a bad option fails the batch, rather than each job", "[batch]") {
  CHECK_THROWS_WITH(Batch({.sandbox = {.cwd = "/dev/null"}}), Contains("working directory"));
  CHECK_THROWS_WITH(Batch({.sandbox = {.mounts = {{HostFolder("docs", HostFolder::Access::ReadWrite), "/d"}}}}),
                    Contains("use an overlay"));
}

}  // namespace fuelsh::test
