// `fuelsh batch`: its input, its fixtures and its output.
#include <unistd.h>

#include <catch2/catch.hpp>
#include <filesystem>
#include <fstream>

#include "host/batch/job.h"
#include "host/cli/batch_tally.h"
#include "tests/batch/workspace.h"

namespace fuelsh::test {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

std::string utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text)
    bytes += {static_cast<char>(unit >> (big_endian ? 8 : 0)), static_cast<char>(unit >> (big_endian ? 0 : 8))};
  return bytes;
}

}  // namespace

TEST_CASE("a file of jobs gives the same results however it was saved", "[batch]") {
  const std::string one = R"({"id": 1, "script": "echo '],\\\" 😀'"})";
  const std::string two = R"({"id": 2, "script": ":"})";
  const std::u16string wide =
      uR"({"id": 1, "script": "echo '],\\\" 😀'"})"
      u"\r\n"
      uR"({"id": 2, "script": ":"})";
  const std::string indented = "{\r\n  \"id\": 2,\r\n  \"script\": \":\"\r\n}";
  const std::string clean = run_command({"batch"}, one + "\n" + two + "\n").out;
  REQUIRE(lines_of(clean).size() == 2);
  for (const std::string& saved : {
           "\xEF\xBB\xBF" + one + "\r\n\r\n  \n" + two,
           "\xEF\xBB\xBF" + one + "\n\xEF\xBB\xBF" + two + "\n",
           "[" + one + "," + two + "]",
           "\xEF\xBB\xBF[\r\n  " + one + ",\r\n" + indented + "\r\n]\r\n",
           one + "\n" + indented,
           utf16(u"\uFEFF" + wide, false),
           utf16(u"\uFEFF" + wide, true),
           utf16(wide, false),
           utf16(wide, true),
       }) {
    CAPTURE(saved);
    const Outcome outcome = run_command({"batch"}, saved);
    CHECK(outcome.out == clean);
    CHECK(outcome.status == 0);
  }
  CHECK(run_command({"batch"}, "[]\n").out.empty());
  CHECK_THAT(run_command({"batch"}, "[" + one + ",").out, Contains("no closing bracket"));
  CHECK_THAT(run_command({"batch"}, "\x1F\x8B\x08...").err, Contains("zcat"));
}

TEST_CASE("the batch goes on after a line that is not a job", "[batch]") {
  const std::string line = GENERATE("{", "[]", "[1, 2]", "nonsense", "{\"script\": \"open");
  CAPTURE(line);
  const Outcome outcome = run_command({"batch", "-"}, "\n" + line + "\n{\"script\": \"echo next\"}\n");
  const std::vector<std::string> results = lines_of(outcome.out);
  CHECK(outcome.status == 1);
  REQUIRE(results.size() == 2);
  CHECK_THAT(results[0], Contains("\"line\": 2"));
  CHECK_THAT(results[1], Contains(R"("stdout": "next\n")"));
}

TEST_CASE_METHOD(Workspace, "a job past the size limit is refused without being held", "[batch]") {
  const std::string path = write("jobs", R"({"id": "vast", "script": ")");
  fs::resize_file(path, kLongestJob + (1 << 20));
  std::ofstream(path, std::ios::app) << "\"}\n" << numbered_jobs(1);
  const std::vector<std::string> results = lines_of(run_command({"batch", path}).out);
  REQUIRE(results.size() == 2);
  CHECK_THAT(results[0], Contains(R"("id": "vast", "error": "the job is longer than 256 MiB)"));
  CHECK_THAT(results[1], Contains(R"("stdout": "0\n")"));
}

TEST_CASE_METHOD(Workspace, "a folder's scripts are its jobs", "[batch]") {
  CHECK_THAT(run_command({"batch", folder}).err, Contains("has no *.sh files"));
  write("b.sh",
        "\xEF\xBB\xBF"
        "echo b # \xE9\n");
  write("a.sh", utf16(u"\uFEFFecho a\n", false));
  write("c.sh/inner.sh", "");
  write("notes.txt", "");
  const std::vector<std::string> results = lines_of(run_command({"batch", folder}).out);
  REQUIRE(results.size() == 3);
  CHECK_THAT(results[0], Contains(R"({"id": "a.sh", "status": 0, "stdout": "a\n")"));
  CHECK_THAT(results[1], Contains(R"({"id": "b.sh", "status": 0, "stdout": "b\n")"));
  CHECK_THAT(results[2], Contains("c.sh is not a file"));
}

TEST_CASE_METHOD(Workspace, "a fixture is shared, and is charged to no job", "[batch][threads]") {
  write("fixture/big", std::string(8 << 20, 'x'));
  for (int number = 0; number < 2000; ++number) write("fixture/many/" + std::to_string(number), "1");
  const std::string job = R"({"script": "wc -c < /f/big; cat /f/many/7; echo 2 >> /f/many/7", "changes": true})"
                          "\n";
  const std::vector<std::string> results = lines_of(
      run_command({"batch", "-j2", "--memory", "256k", "--overlay", folder + "/fixture:/f"}, job + job + job + job)
          .out);
  REQUIRE(results.size() == 4);
  CHECK_THAT(results[0], Contains(R"("status": 0, "stdout": "8388608\n1")") && Contains(R"("changed": ["/f/many/7"])"));
  CHECK(std::count(results.begin(), results.end(), results[0]) == 4);
}

TEST_CASE_METHOD(Workspace, "a co-process answers each job before the next, from the fixture as it first was",
                 "[batch]") {
  write("fixture/f", "first");
  CHECK_THAT(drive(R"(coproc "$FUELSH" batch --overlay fixture:/f -
                      for job in '[1]' '{"script": "cat /f/f"}'; do
                        echo "$job" >&"${COPROC[1]}"; head -n 1 <&"${COPROC[0]}"; rm -f fixture/f
                      done)"),
             Contains("expected an object") && Contains(R"("stdout": "first")"));
}

TEST_CASE_METHOD(Workspace, "a full disk or a closed pipe is an error, even while input is awaited", "[batch]") {
  const Outcome full = run_command({"batch", "-o", "/dev/full"}, numbered_jobs(9));
  CHECK(full.status == 2);
  CHECK(full.err == "fuelsh: cannot write /dev/full: No space left on device\n");
  CHECK(drive(R"(mkfifo in out; "$FUELSH" batch -j2 < in > out & exec 3> in 4< out 4<&-
                 echo '{"script": ":"}' >&3; wait $!; echo $?)") ==
        "fuelsh: cannot write standard output: Broken pipe\n2\n");
}

TEST_CASE_METHOD(Workspace, "the results of a file's jobs are gathered, but never wait for a slow job", "[batch]") {
  write("many", numbered_jobs(900));
  CHECK(drive(R"("$FUELSH" batch -j2 many)") == run_command({"batch"}, numbered_jobs(900)).out);
  CHECK(drive(R"("$FUELSH" batch many 2>&1 > /dev/full; echo $?)") ==
        "fuelsh: cannot write standard output: No space left on device\n2\n");
  write("slow", R"({"script": "echo quick"}
                   {"script": "while :; do :; done"})");
  CHECK_THAT(drive(R"(mkfifo out; "$FUELSH" batch -j1 --fuel unlimited --timeout 60 slow > out &
                      { head -n 1; kill $!; wait $!; echo "ended by $?"; } < out)"),
             Contains("quick") && Contains("ended by 143"));
}

TEST_CASE("the summary counts results, and keeps a script's escapes from the terminal", "[batch]") {
  cli::Tally tally;
  const std::string jobs = numbered_jobs(97) + R"({"script": "while :; do :; done", "expect": {}}
      {"script": "$'no\\e[2J'; $'no\\e[2J'"}
      {})";
  for (const std::string& result : lines_of(run_command({"batch", "--fuel", "12345"}, jobs).out))
    tally.add(cli::ResultFacts(result));
  CHECK_THAT(tally.summary(), Contains("invalid      1 ") && Contains("0 (97), 125 (1), 127 (1)") &&
                                  Contains("failed (1)") && Contains("fuel (1)") && Contains("no?[2J") &&
                                  Contains("max 12.3k"));
}

TEST_CASE_METHOD(Workspace, "the grading example agrees with real bash", "[batch]") {
  CHECK_THAT(drive(R"(python3 -B "$SOURCE/examples/grading/compare_with_bash.py" "$FUELSH" 120)"),
             Contains("120 of 120 agree") && Contains("5 (") && Contains("2 ("));
}

}  // namespace fuelsh::test
