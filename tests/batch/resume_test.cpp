// `fuelsh batch --resume`.
#include <catch2/catch.hpp>

#include "host/cli/batch_comparison.h"
#include "tests/batch/workspace.h"

namespace fuelsh::test {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;

// Each holds `jobs`, and the `out` and `out.resume` of a run with these options that was killed.
const std::vector<std::string> kSampleOptions = {"--fuel", "1M", "--seed", "7", "--env", "WHO=world"};

class Sample : public Workspace {
 public:
  explicit Sample(const std::string& name) {
    fs::copy("tests/batch/" + name, folder);
    jobs = read_text(folder + "/jobs");
    earlier = lines_of(read_text(out));
  }

  void check_resumed(const Outcome& outcome) const {
    std::vector<std::string> arguments = kSampleOptions;
    arguments.insert(arguments.begin(), "batch");
    const std::vector<std::string> fresh = lines_of(run_command(arguments, jobs).out);
    const std::vector<std::string> results = lines_of(read_text(out));
    INFO(outcome.err);
    CHECK(outcome.status == 1);
    REQUIRE(results.size() == fresh.size());
    CHECK(results[0] == earlier[0]);
    CHECK(results.back() == fresh.back());
    for (size_t index = 0; index < fresh.size(); ++index)
      CHECK(cli::are_same_but_for_bills(results[index], fresh[index]));
  }

  std::string jobs;
  std::vector<std::string> earlier;
};

}  // namespace

TEST_CASE_METHOD(Workspace, "a file cut anywhere resumes to the same bytes", "[batch]") {
  const std::string jobs = numbered_jobs(2) + "not a job\n" + numbered_jobs(1);
  const std::string whole = run_command({"batch"}, jobs).out;
  for (size_t size = 0; size <= whole.size(); size += whole[size] == '}' || whole[size] == '\n' || size < 2 ? 1 : 7) {
    CAPTURE(size);
    write("out", whole.substr(0, size));
    CHECK(resume(jobs).status == 1);
    REQUIRE(read_text(out) == whole);
  }
  CHECK(resume(jobs).status == 1);
  CHECK(resume(jobs + jobs).status == 1);
  CHECK(read_text(out) == run_command({"batch"}, jobs + jobs).out);
}

TEST_CASE_METHOD(Workspace, "a batch that is killed resumes from its checkpoint", "[batch]") {
  write("jobs", numbered_jobs(200));
  drive(R"(set -e; mkfifo pipe
           "$FUELSH" batch -o out pipe & exec 3> pipe
           while [[ ! -s out.resume ]] && read -r job; do echo "$job" >&3; sleep 0.2; done < jobs
           "$FUELSH" batch -o out jobs 2>&1 | grep 'another batch is writing'
           kill -KILL $!; wait $! || true
           "$FUELSH" batch -o out --resume --seed 1 jobs 2>&1 | grep 'other options'
           "$FUELSH" batch -o out --resume jobs
           "$FUELSH" batch jobs | cmp - out)");
}

TEST_CASE_METHOD(Workspace, "resuming refuses what other jobs made, and leaves it alone", "[batch]") {
  const bool with_checkpoint = GENERATE(true, false);
  const std::string jobs = numbered_jobs(3, "cat /f/f; echo $X");
  const std::vector<std::string> options = {"--overlay",
                                            fs::path(write("fixture/f", "1")).parent_path().string() + ":/f"};
  const auto with = [&](const char* option) { return std::vector<std::string>{options[0], options[1], option}; };
  REQUIRE(resume(jobs, options).status == 0);
  const std::string made = read_text(out);
  if (!with_checkpoint) REQUIRE(fs::remove(out + ".resume"));
  std::vector<Outcome> refusals = {resume(numbered_jobs(4), options), resume(jobs.substr(0, jobs.find('\n')), options),
                                   resume(jobs, with("--env=X=1")), resume(jobs, with("--timing"))};
  write("fixture/f", "22");
  refusals.push_back(resume(jobs, options));
  for (const Outcome& refusal : refusals) {
    CHECK(refusal.status == 2);
    CHECK_THAT(refusal.err, Contains("cannot resume"));
  }
  CHECK(read_text(out) == made);
  write("out", "notes");
  CHECK_THAT(resume(jobs).err, Contains("not a file of results"));
}

TEST_CASE_METHOD(Workspace, "timed results are kept when resuming", "[batch]") {
  const std::string first = run_command({"batch", "--timing"}, numbered_jobs(2)).out;
  CHECK_THAT(first, Contains(R"("wall_ns": )"));
  write("out", first);
  CHECK(resume(numbered_jobs(3), {"--timing"}).status == 0);
  CHECK_THAT(read_text(out), Catch::StartsWith(first + R"({"id": 2)"));
}

TEST_CASE("each format of checkpoint is used under any later release", "[batch]") {
  const std::string name = GENERATE("checkpoint_v1", "checkpoint_v2");
  const Sample sample(name);
  // Only a checkpoint can tell these from its own jobs, whose results are the same.
  sample.write("respaced", "{ " + sample.jobs.substr(1));
  CHECK_THAT(sample.drive(R"(! cat respaced | "$FUELSH" batch -o out --resume --fuel 1M --seed 7 --env WHO=world)"),
             Contains("made from other jobs"));
  const Outcome outcome = sample.resume(sample.jobs, kSampleOptions);
  sample.check_resumed(outcome);
  if (name == "checkpoint_v2") return;
  CHECK_THAT(outcome.err, Contains("bills") && Contains("are mixed"));
  CHECK_THAT(sample.resume(sample.jobs, kSampleOptions).err, Contains("are mixed"));
}

TEST_CASE("a wrong digit in a checkpoint costs only time", "[batch]") {
  const std::string name = GENERATE("checkpoint_v1", "checkpoint_v2");
  const std::string checkpoint = read_text("tests/batch/" + name + "/out.resume");
  for (size_t end = 0; (end = checkpoint.find_first_of(" \n", end + 1)) != std::string::npos;) {
    const Sample sample(name);
    std::string damaged = checkpoint;
    damaged[end - 1] = damaged[end - 1] == '1' ? '2' : '1';
    CAPTURE(damaged);
    sample.write("out.resume", damaged);
    sample.check_resumed(sample.resume(sample.jobs, kSampleOptions));
  }
}

TEST_CASE("another release's results are not resumed with other options", "[batch]") {
  const Sample sample("checkpoint_v1");
  const std::vector<std::string> options = GENERATE(values<std::vector<std::string>>({
      {"--fuel", "1M", "--seed", "8", "--env", "WHO=world"},
      {"--fuel", "2M", "--seed", "7", "--env", "WHO=world"},
  }));
  CHECK_THAT(sample.resume(sample.jobs, options).err, Contains("cannot resume"));
  CHECK(lines_of(read_text(sample.out)) == sample.earlier);
}

TEST_CASE_METHOD(Workspace, "results without a checkpoint may differ in their bills alone", "[batch]") {
  const std::string earlier =
      R"({"id": 0, "status": 0, "stdout": "0\n", "stderr": "", "fuel": 1, "peak_memory": 2, "trap": null})"
      "\n";
  write("out", earlier);
  const Outcome outcome = resume(numbered_jobs(2));
  CHECK(outcome.status == 0);
  CHECK_THAT(outcome.err, Contains("are mixed"));
  CHECK_THAT(read_text(out), Catch::StartsWith(earlier + R"({"id": 1)"));
}

TEST_CASE_METHOD(Workspace, "the NULs that a power cut leaves are dropped", "[batch]") {
  const std::string jobs = numbered_jobs(3);
  const std::string whole = run_command({"batch"}, jobs).out;
  const size_t line = whole.find('\n') + 1;
  const std::string hole(GENERATE(1U, 100'000U), '\0');
  for (const std::string& damaged : {hole, whole.substr(0, line) + hole, whole.substr(0, line + 4) + hole,
                                     whole.substr(0, line + 30) + hole + whole.substr(2 * line + 9), whole + hole}) {
    write("out", damaged);
    CHECK(resume(jobs).status == 0);
    CHECK(read_text(out) == whole);
  }
  write("out", hole + "ftyp");
  CHECK_THAT(resume(jobs).err, Contains("not a file of results"));
}

TEST_CASE_METHOD(Workspace, "resuming gets past a job that killed the last run", "[batch]") {
  write("jobs", numbered_jobs(5) + kEndlessJob + numbered_jobs(5));
  write("innocent", numbered_jobs(5) + numbered_jobs(5));
  // The limit on CPU time stands in for a crash.
  CHECK_THAT(drive(R"(batch() { (ulimit -t 1; exec "$FUELSH" batch -j2 --fuel unlimited --timeout 200 -o out "$@"); }
                      batch jobs; (($? > 128)) || exit 1
                      batch --resume jobs; (($? == 1)) || exit 1
                      sed -n 6p out
                      sed 6d out | cmp - <("$FUELSH" batch innocent) || exit 1
                      # The error stands, even if the job would not do it again.
                      cp out before; rm out.resume; sed -i 's/while :/until :/' jobs
                      batch --resume jobs; (($? == 1)) && cmp out before)"),
             Contains(R"({"line": 6, "id": "endless", "error": "the job's worker process was ended by signal)") &&
                 Contains(R"("aborted": true})"));
}

}  // namespace fuelsh::test
