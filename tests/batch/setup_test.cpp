// Jobs that start from the shell that a set-up script left.
#include <catch2/catch.hpp>
#include <fuelsh/batch.hpp>

#include "tests/batch/workspace.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

constexpr const char* kLibrary = R"sh(
    shopt -s expand_aliases; set -o pipefail; umask 077; alias say=echo
    declare -A table=([a]=1); count=10; WHO+=" and set-up"
    bump() { echo $((++count)); }
    mkdir /work; cd /work; echo kept > file; sleep 100; trap 'echo bye' EXIT)sh";

std::string after_setup(const std::string& job, const std::string& setup = kLibrary) {
  Batch batch({.sandbox = {.env = {{"WHO", "host"}}}, .threads = 1, .setup = setup});
  batch.submit(job, 1);
  return *batch.take();
}

}  // namespace

TEST_CASE("a job has what the set-up script left, and its own fields on top", "[batch]") {
  const auto [job, part] = GENERATE(table<std::string, std::string>({
      {R"({"script": "say $WHO ${table[a]} $PWD $SECONDS $0; bump; cat file; umask; false | true"})",
       R"("status": 1, "stdout": "host and set-up 1 /work 100 bash\n11\nkept\n0077\n")"},
      {R"({"script": "echo $WHO $PWD; date +%s; bump", "env": {"WHO": "job", "count": 1}, "cwd": "/home/user", "epoch": 5})",
       R"("stdout": "job /home/user\n5\n2\n")"},
      {R"({"script": "cat own > out", "files": {"own": "x"}, "collect": "out", "changes": true})",
       R"("files": {"out": "x"}, "changes": {"created": ["/work/out"], "changed": [], "deleted": []})"},
      {R"({"steps": [{"script": "bump > log; cd /"}, {"script": "bump; cat log"}]})", R"("stdout": "11\n11\n")"},
      {R"({"steps": [{"script": "rm -r /work; : > /work"}, {"script": "pwd"}]})", R"("stdout": "/\n")"},
      {R"({"script": "trap"})", R"("stdout": "")"},
      {R"({"script": ":", "env": {"table": "x"}})", R"("error": "env: table is an array)"},
  }));
  CHECK_THAT(after_setup(job), Contains(part));
}

TEST_CASE("a job's seed starts its random numbers afresh", "[batch]") {
  const auto drawn = [](const std::string& seed) {
    const std::string result = after_setup(R"({"script": "echo $RANDOM $SRANDOM", "seed": )" + seed + "}", ": $RANDOM");
    return result.substr(0, result.find("stderr"));
  };
  CHECK(drawn("1") == drawn("1"));
  CHECK(drawn("1") != drawn("2"));
}

TEST_CASE("a job does not pay for what was set up", "[batch]") {
  CHECK_THAT(after_setup(R"({"script": "echo ${#big}; wc -c < f", "limits": {"memory": "1M", "fuel": "10M"}})",
                         "printf -v big %3000000s; head -c 9M /dev/zero > f"),
             Contains(R"("stdout": "3000000\n9437184\n")"));
}

TEST_CASE("a set-up script's failures and gaps are not hidden", "[batch]") {
  CHECK_THROWS_WITH(after_setup("", "source lib.sh"), Contains("status 1") && Contains("lib.sh: No such file"));
  CHECK_THROWS_WITH(Batch({.sandbox = {.limits = {.fuel = 9999}}, .setup = "while :; do :; done"}),
                    Contains("out of fuel"));
  CHECK_THAT(after_setup(R"({"script": ":"})", "frobnicate; :"), Contains(R"({"line": 0, "command": "frobnicate")"));
}

TEST_CASE_METHOD(Workspace, "jobs that share a set-up do not see each other, however they are run",
                 "[batch][threads]") {
  const std::string setup = write("setup.sh", kLibrary);
  std::string jobs;
  for (int count = 0; count < 100; ++count)
    jobs += "{\"script\": \"bump; table[a]+=x; echo ${table[a]} >> file; cat file\"}\n";
  const std::vector<std::string> results = lines_of(run_command({"batch", "--setup", setup, "-j3"}, jobs).out);
  REQUIRE(results.size() == 100);
  CHECK_THAT(results[0], Contains(R"("11\nkept\n1x\n")"));
  CHECK(results == std::vector(100, results[0]));
  CHECK(lines_of(run_command({"batch", "--setup", setup, "--isolate"}, jobs).out) == results);
  REQUIRE(resume(jobs, {"--setup", setup}).status == 0);
  CHECK_THAT(resume(jobs).err, Contains("other options"));
}

}  // namespace fuelsh::test
