// Quick jobs run out of their order, and no one can tell.
#include <catch2/catch.hpp>
#include <fuelsh/batch.hpp>
#include <random>
#include <thread>

#include "host/batch/likeness.h"
#include "host/batch/workers.h"
#include "tests/batch/workspace.h"
#include "tests/net/mock_transport.h"

namespace fuelsh::test {
namespace {

std::string job_of(const std::string& script) { return R"({"script": ")" + script + R"("})"; }

// One in `rarity` is not quick, or not valid, or not small.
std::vector<std::string> mixed_jobs(size_t count, unsigned rarity) {
  const std::string quick[] = {"echo $RANDOM ", "seq 3 | sort -r; echo ", "awk 'BEGIN { print 1 }'; : ", "exit "};
  const std::string unusual[] = {
      job_of("for ((i = 0; i < 30000; i++)); do :; done; echo $i"),
      job_of("sleep 5; date"),
      job_of("printf %600000s"),
      R"({"steps": [{"script": "seq 9000 > f"}, {"script": "while read n; do :; done < f"}, {"script": "wc f"}]})",
      R"({"script": "wc -c", "stdin": ")" + std::string(70'000, 'x') + R"("})",
      R"({"script":)",
  };
  std::mt19937 dice(rarity);
  std::vector<std::string> jobs;
  while (jobs.size() < count) {
    jobs.push_back(dice() % rarity == 0 ? unusual[dice() % std::size(unusual)]
                                        : job_of(quick[dice() % std::size(quick)] + std::to_string(jobs.size())));
  }
  return jobs;
}

// It has all its jobs ready.
class ListedJobs final : public BatchEnds {
 public:
  explicit ListedJobs(std::vector<std::string> jobs) : jobs_(std::move(jobs)) {}

  bool next_job(JobText& job) override {
    if (taken_ == jobs_.size()) return false;
    job = {jobs_[taken_], taken_ + 1};
    ++taken_;
    return true;
  }
  bool has_job_ready() override { return true; }
  void finished(std::string_view /*result*/) override { ++ended; }
  void deliver(std::string_view results) override {
    all += results;
    delivered += static_cast<size_t>(std::ranges::count(results, '\n'));
  }
  void failed(const std::exception& error) override { all += error.what(); }

  // Until the jobs run out, or `is_enough` says so.
  void work(const BatchOptions& options, const std::function<bool()>& is_enough = {}) {
    JobRunner runner(options.sandbox, false);
    Workers workers(runner, options);
    if (is_enough) runner.on_slow_job = [&] { is_enough() ? workers.stop() : void(); };
    std::vector<std::jthread> threads;
    while (threads.size() < options.threads) threads.emplace_back([&] { workers.work(*this); });
  }

  std::string all;
  std::atomic<size_t> ended = 0;
  std::atomic<size_t> delivered = 0;

 private:
  std::vector<std::string> jobs_;
  size_t taken_ = 0;
};

}  // namespace

TEST_CASE("a mixed batch gives what its jobs give one at a time", "[batch][threads]") {
  const auto [count, rarity] = GENERATE(table<size_t, unsigned>({{150, 3}, {1500, 40}, {4000, 900}}));
  const std::vector<std::string> jobs = mixed_jobs(count, rarity);
  std::string lines;
  std::string wanted;
  for (size_t index = 0; index < jobs.size(); ++index) {
    lines += jobs[index] + '\n';
    answer_job(jobs[index], index + 1, {.limits = kBatchLimits}, wanted);
  }
  for (const unsigned threads : {1U, 3U}) {
    ListedJobs listed(jobs);
    listed.work({.threads = threads});
    CHECK((listed.all == wanted));
    CHECK(listed.ended == count);
  }
  const Workspace space;
  CHECK((run_command({"batch", "-j2", space.write("jobs", lines)}).out == wanted));
  CHECK((run_command({"batch", "-j2"}, lines).out == wanted));
}

TEST_CASE("a job that never ends holds back no earlier result, and no later job", "[batch][threads]") {
  const size_t place = GENERATE(0U, 40U, 1500U, 2999U);
  std::vector<std::string> jobs = mixed_jobs(3000, UINT32_MAX);
  jobs[place] = job_of("while :; do :; done");
  const SandboxOptions sandbox{.limits = {.fuel = kNoLimit, .timeout_ns = 60'000'000'000}};

  ListedJobs alone(jobs);
  alone.work({.sandbox = sandbox, .threads = 1}, [] { return true; });
  CHECK(alone.delivered == place);

  ListedJobs helped(jobs);
  helped.work({.sandbox = sandbox, .threads = 2}, [&] { return helped.ended == 2999 && helped.delivered == place; });
  CHECK(helped.delivered == place);
}

TEST_CASE("jobs that may use the network run once each, in their order", "[batch][threads]") {
  const auto transport = std::make_shared<MockTransport>();
  std::vector<std::string> jobs;
  const auto url = [](size_t index) { return "http://example.org/" + std::to_string(index); };
  while (jobs.size() < 100)
    jobs.push_back(job_of("curl -s " + url(jobs.size()) + (jobs.size() % 2 == 0 ? " | wc" : "")));
  ListedJobs(jobs).work({.sandbox = {.allow_net = {"http://example.org/"}, .transport = transport}, .threads = 1});
  REQUIRE(transport->requests.size() == jobs.size());
  for (size_t index = 0; index < jobs.size(); ++index) CHECK(transport->requests[index].url == url(index));
}

TEST_CASE("a job's likeness follows its commands, and not their arguments", "[batch]") {
  const uint64_t sorting = likeness_of(job_of(R"(x=1\ngrep \"a\" f | sort -u)"));
  CHECK(likeness_of(R"({"id": "b; cat ", "script":"other=2; grep -c bb g|sort", "stdin": "; sed "})") == sorting);
  CHECK(likeness_of(job_of("grep a f | wc -l")) != sorting);
  for (const std::string_view broken : {"", "script\":", "script\": \"", "{\"script\": \"\\", "{\"script\": \"\""})
    CHECK(likeness_of(broken) == 0);
}

}  // namespace fuelsh::test
