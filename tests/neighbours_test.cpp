// What the sandboxes of one process share: its mappings, its memory, the libraries that it loads and its locale.
#include <catch2/catch.hpp>
#include <clocale>
#include <cstdio>

#include "tests/fuzz/ordeals.h"
#include "tests/host_variable.h"
#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

std::string one_and_a_half() {
  char text[8];
  return {text, static_cast<size_t>(std::snprintf(text, sizeof text, "%.1f", 1.5))};
}

}  // namespace

TEST_CASE_METHOD(Scratch, "a script ignores the host's locale, and a host command has it", "[neighbours]") {
  const std::string charmap = write("charmap", "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
  const std::string source =
      write("source", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
  run_program(
      {"localedef", "-c", "-f", charmap, "-i", source, folder + "/comma"});  // it fails for the other categories
  const HostVariable path("LOCPATH", folder);
  const char* script = R"(printf "%.2f %'d " 1.5 12345; seq 0.5 1; awk 'BEGIN { print 1 / 4 + "0.5" }'; sort -g <<< 1.5
                          numfmt --to=si 1500; jq -n 1.25; half; printf '%a %g\n' 1.5 2.5)";
  Sandbox sandbox;
  sandbox.command("half", [](Call&) { return Reply{one_and_a_half() + '\n'}; });

  REQUIRE(std::setlocale(LC_NUMERIC, "comma") != nullptr);
  const Outcome outcome = sandbox.run(script);
  const std::string afterwards = one_and_a_half();
  std::setlocale(LC_NUMERIC, "C");
  CHECK(outcome.out + outcome.err == "1.50 12345 0.5\n0.75\n1.5\n1.5K\n1.25\n1,5\n0xcp-3 2.5\n");
  CHECK(afterwards == "1,5");
}

// A sanitizer makes mappings for each fiber, needs more than any limit allows, and replaces both libraries.
#ifndef FUELSH_SYSTEM_HEAP

namespace {

std::string copies_of_job(int count, const std::string& script) {
  std::string jobs;
  for (int job = 0; job < count; ++job) jobs += R"({"script": ")" + script + "\"}\n";
  return jobs;
}

constexpr const char* kThousandSleeps = "for i in {1..1000}; do sleep 1 & done; wait; echo slept";

}  // namespace

TEST_CASE("paused pipelines take few of the host's mappings", "[neighbours]") { CHECK(fuzz::crowd(2000) == ""); }

TEST_CASE("jobs with many tasks give the same bytes on one thread and on 64", "[neighbours]") {
  const std::string jobs = copies_of_job(128, kThousandSleeps);
  const auto results = [&](const char* threads) {
    return lines_of(run_command({"batch", "--timeout", "unlimited", threads}, jobs).out);
  };
  const std::vector<std::string> alone = results("-j1");
  REQUIRE(alone.size() == 128);
  CHECK_THAT(alone.back(), Contains(R"("status": 0, "stdout": "slept\n")"));
  CHECK(results("-j64") == alone);
}

TEST_CASE("a run that the host cannot serve says so, and the next one works", "[neighbours]") {
  const std::string limit = GENERATE("--data=150000000", "--as=400000000");
  const std::string script = GENERATE(as<std::string>(), "for i in {1..5000}; do sleep 1 & done; wait", "yes > f",
                                      "printf -v p %9999s; while :; do a+=($((n++))\\\"$p\\\"); done",
                                      "head -c 9M /dev/zero | tr '\\\\0' [ | jq .; f() { f; }; f");
  CAPTURE(limit, script);
  const Outcome outcome = run_program({"prlimit", limit, command_path(), "batch", "-j1", "--memory", "8G",
                                       "--max-tasks", "unlimited", "--max-depth", "unlimited"},
                                      copies_of_job(1, script) + copies_of_job(1, "seq 9999 | wc -l"));
  const std::vector<std::string> results = lines_of(outcome.out);
  REQUIRE(results.size() == 2);
  CHECK_THAT(results[0], Contains(R"("status": 125)") && Contains("the host is out of"));
  CHECK_THAT(results[1], Contains(R"("stdout": "9999\n")"));
}

TEST_CASE_METHOD(Scratch, "results are the same without mimalloc", "[neighbours]") {
  const std::string jobs = copies_of_job(1, "seq 300000 > f; a=($(<f)); sort -r f | wc -l");
  const Outcome usual = run_command({"batch"}, jobs);
  CHECK_THAT(usual.out, Contains(R"("stdout": "300000\n")"));
  for (const char* name : {"libmimalloc.so.2", "libmimalloc.so.3"}) write(name, "");
  const HostVariable path("LD_LIBRARY_PATH", folder);
  CHECK(run_command({"batch"}, jobs).out == usual.out);
}

TEST_CASE_METHOD(Scratch, "a job that needs libm when it cannot be loaded fails alone", "[neighbours]") {
  write("libm.so.6", "");
  const HostVariable path("LD_LIBRARY_PATH", folder);
  const std::string jobs = copies_of_job(1, "awk 'BEGIN { print sin(1) }'") + copies_of_job(1, "echo next");
  const std::vector<std::string> results = lines_of(run_command({"batch", "-j1"}, jobs).out);
  REQUIRE(results.size() == 2);
  CHECK_THAT(results[0], Contains(R"("status": 125, "stdout": "")") && Contains("the host is out of"));
  CHECK_THAT(results[1], Contains(R"("stdout": "next\n")"));
}

#endif

}  // namespace fuelsh::test
