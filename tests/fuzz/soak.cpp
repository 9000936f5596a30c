// soak sweep|stress SECONDS SEED PATH...: puts the spec cases through the ordeals, round after round.
// soak crowd COUNT: pauses that many pipelines at once.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>
#include <random>
#include <utility>

#ifdef FUELSH_ASAN
#include <sanitizer/common_interface_defs.h>
#endif

#include "tests/fuzz/ordeals.h"
#include "tests/spec/spec_case.h"

namespace {

using namespace fuelsh;
using Clock = std::chrono::steady_clock;

std::string attempt;  // what is being tried, for a report

// What is left to do with one case.
struct Candidate {
  spec::Case spec;
  bool surveyed = false;
  Outcome whole;
  std::vector<uint64_t> points;  // shuffled
};

class Soak {
 public:
  explicit Soak(uint64_t seed) : random_(seed) {}

  // Each turn runs out of fuel at one more of the case's charges, and of memory after it. False after the last.
  bool sweep(Candidate& each) {
    const std::string& script = each.spec.script;
    if (!std::exchange(each.surveyed, true)) {
      if (!holds(each, "whole", [&] { return fuzz::run_whole(script, each.whole); }) || each.whole.trap) return false;
      each.points = fuzz::charge_points(script);
      std::ranges::shuffle(each.points, random_);
    }
    if (each.points.empty()) return false;
    const uint64_t point = each.points.back();
    each.points.pop_back();
    const size_t room = random_() % (size_t{1} << random_() % 15);
    const uint64_t memory = random_() % each.whole.peak_memory;
    const std::string at = "at fuel " + std::to_string(point);
    return holds(each, "no fuel " + at, [&] { return fuzz::starve(script, fuzz::kFuel, point - 1); }) &&
           holds(each, "no memory " + at, [&] { return fuzz::squeeze(script, point, 0); }) &&
           holds(each, std::to_string(room) + " bytes " + at, [&] { return fuzz::squeeze(script, point, room); }) &&
           holds(each, "memory " + std::to_string(memory), [&] { return fuzz::starve(script, fuzz::kMemory, memory); });
  }

  // Each turn moves the case between threads over another stretch of its run, the first from its start.
  bool stress(Candidate& each) {
    constexpr size_t kMoves = 64;
    const uint64_t first = random_() % (each.whole.fuel + 1);
    return holds(each, "moved from fuel " + std::to_string(first),
                 [&] { return fuzz::stress(each.spec, first, kMoves, each.whole); });
  }

  int passed = 0;
  int failed = 0;

 private:
  bool holds(const Candidate& each, const std::string& how, const auto& ordeal) {
    attempt = each.spec.file + ": " + each.spec.name + ", " + how;
    const std::string problem = ordeal();
    ++(problem.empty() ? passed : failed);
    if (!problem.empty()) std::printf("FAILED %s: %.2000s\n", attempt.c_str(), problem.c_str());
    std::fflush(stdout);
    return problem.empty();
  }

  std::mt19937_64 random_;
};

int report(int passed, int failed) {
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed == 0 && passed > 0 ? 0 : 1;
}

}  // namespace

int main(int count, char** words) try {
  const std::string_view mode = count > 1 ? words[1] : "";
  if (mode == "crowd" && count == 3) {
    const std::string problem = fuzz::crowd(std::stoul(words[2]));
    if (!problem.empty()) std::printf("FAILED: %s\n", problem.c_str());
    return report(problem.empty() ? 1 : 0, problem.empty() ? 0 : 1);
  }
  if ((mode != "sweep" && mode != "stress") || count < 5)
    throw Error("usage: soak sweep|stress SECONDS SEED PATH..., or soak crowd COUNT");
#ifdef FUELSH_ASAN
  __sanitizer_set_death_callback([] { std::fprintf(stderr, "FAILED %s\n", attempt.c_str()); });
#endif
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(std::stoi(words[2]));
  const uint64_t seed = std::stoull(words[3]);
  std::deque<Candidate> candidates;
  for (int index = 4; index < count; ++index) {
    for (spec::Case& each : spec::read_cases(words[index])) {
      if (each.skip.empty() && each.options.empty()) candidates.push_back({std::move(each)});
    }
  }
  std::ranges::shuffle(candidates, std::mt19937_64(seed));
  Soak soak(seed);
  while (!candidates.empty() && Clock::now() < deadline) {
    Candidate each = std::move(candidates.front());
    candidates.pop_front();
    if (mode == "sweep" ? soak.sweep(each) : soak.stress(each)) candidates.push_back(std::move(each));
  }
  return report(soak.passed, soak.failed);
} catch (const std::exception& error) {
  std::fprintf(stderr, "soak: %s\n", error.what());
  return 2;
}
