// `fuelsh bench`, as a user runs it.
#include <catch2/catch.hpp>
#include <cstdlib>

#include "tests/scratch.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

Outcome bench(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"bench", "--runs", "2"});
  return run_command(arguments);
}

std::string replaced(std::string text, const std::string& old_text, const std::string& new_text) {
  REQUIRE_THAT(text, Contains(old_text));
  return text.replace(text.find(old_text), old_text.size(), new_text);
}

// The sample of format version 1, as if it had today's prices.
std::string sample() {
  return replaced(read_text("tests/inspect/baseline-1.json"), "\"fuel_version\": 1",
                  "\"fuel_version\": " + std::to_string(fuel_version()));
}

TEST_CASE("bench shows the fuel and memory of a run", "[bench]") {
  const Outcome run = Sandbox().run("seq 3");
  const Outcome json = bench({"--json", "-c", "seq 3", "seq 4"});
  CHECK(json.status == 0);
  CHECK_THAT(json.out,
             Contains(R"({"name": "seq 3", "status": 0, "fuel": )" + std::to_string(run.fuel) +
                      ", \"peak_memory\": " + std::to_string(run.peak_memory) + R"(, "wall_ns": {"runs": 2, )"));
  CHECK_THAT(bench({"-c", "seq 3", "seq 4"}).out, Contains("1.00x") && Contains("print different output"));
  CHECK_THAT(bench({"-c", "seq 3", "seq 1 3"}).out, !Contains("different"));
}

TEST_CASE("a saved baseline gates later runs", "[bench]") {
  const Scratch scratch;
  const std::string saved = scratch.folder + "/saved.json";
  const std::string script = scratch.write("a.sh", "for ((i = 0; i < 1000; i++)); do :; done");
  REQUIRE(bench({script, "--save", saved}).status == 0);
  CHECK(bench({script, "--baseline", saved}).status == 0);

  scratch.write("a.sh", "for ((i = 0; i < 1030; i++)); do :; done");
  const std::string before = read_text(saved);
  const Outcome slower = bench({script, "--baseline", saved, "--max-regression", "2%", "--save", saved});
  CHECK(slower.status == 1);
  CHECK_THAT(slower.err, Contains("fuel rose from") && Contains("was not written"));
  CHECK(read_text(saved) == before);
  CHECK(bench({script, "--baseline", saved, "--max-regression", "3.5%"}).status == 0);

  const std::string added = scratch.write("b.sh", ":");
  CHECK_THAT(bench({added, "--baseline", saved}).err, Contains("not in the baseline"));
  CHECK(bench({added, "--baseline", saved, "--save", saved}).status == 0);
  CHECK_THAT(read_text(saved), Contains("a.sh") && Contains("b.sh"));
  CHECK(files_under(scratch.folder).size() == 3);
}

TEST_CASE("a baseline of format 1 opens, however an editor saved it", "[bench]") {
  const Scratch scratch;
  std::string windows = "\xEF\xBB\xBF";
  for (const std::string& line : lines_of(sample())) windows += line + "\r\n";
  const std::string path = scratch.write("sample.json", GENERATE_COPY(sample(), windows));
  CHECK(bench({"-c", "echo cheaper", "--baseline", path}).status == 0);
  CHECK_THAT(bench({"-c", "echo dearer", "--baseline", path}).err, Contains("fuel rose from 10 to"));
}

TEST_CASE("a baseline that cannot be used is refused with the reason", "[bench]") {
  const Scratch scratch;
  const std::pair<std::string, std::string> cases[] = {
      {"", "it is empty"},
      {sample().substr(0, 100), "not valid JSON"},
      {"{}", "\"format\" is missing"},
      {replaced(sample(), "\"version\": 1", "\"version\": 2"), "version 2"},
      {replaced(sample(), "\"fuel_version\": ", "\"fuel_version\": 90"), "make it again with --save"},
      {replaced(sample(), "\"fuel\": 10,", "\"fuel\": -1,"), "\"fuel\" is not a whole number"},
      {replaced(sample(), "dearer", "cheaper"), "twice"},
  };
  for (const auto& [text, reason] : cases) {
    const Outcome outcome = bench({"-c", "echo cheaper", "--baseline", scratch.write("bad.json", text)});
    CHECK(outcome.status == 2);
    CHECK_THAT(outcome.err, Contains("bad.json") && Contains(reason));
  }
}

TEST_CASE("a script that did not do its work has no figures", "[bench]") {
  const Scratch scratch;
  const std::pair<std::string, std::string> cases[] = {{"while :; do :; done", "out of fuel"},
                                                       {"echo broken >&2; exit 3", "status 3: broken"},
                                                       {"no-such-tool; :", "no-such-tool"}};
  for (const auto& [script, reason] : cases) {
    const Outcome outcome = bench({"--fuel", "100k", "--save", scratch.folder + "/saved.json", "-c", ":", script});
    CHECK(outcome.status == 1);
    CHECK_THAT(outcome.out, Contains("failed"));
    CHECK_THAT(outcome.err, Contains(reason));
  }
  CHECK(files_under(scratch.folder).empty());
  CHECK_THAT(bench({"--mount-rw", scratch.folder + ":/m", "-c", "echo 1 >> /m/f; while read; do :; done < /m/f"}).err,
             Contains("vary"));
}

TEST_CASE("bench refuses a slip on its command line", "[bench]") {
  const Scratch scratch;
  const std::string script = scratch.write("a.sh", "echo kept");
  CHECK_THAT(bench({"--save", script, script}).err, Contains("is not a baseline"));
  CHECK(read_text(script) == "echo kept");
  CHECK_THAT(bench({}).err, Contains("give the scripts"));
  CHECK_THAT(bench({script, "--max-regression", "2%"}).err, Contains("needs --baseline"));
  CHECK_THAT(bench({script, "--save", scratch.folder + "/missing/saved.json"}).err, Contains("cannot write"));
  for (const char* percentage : {"0.02", "-1%", "%", "1e3%", "1.2.3%"})
    CHECK_THAT(bench({script, "--baseline", script, "--max-regression", percentage}).err, Contains("not a percentage"));
}

}  // namespace
}  // namespace fuelsh::test
