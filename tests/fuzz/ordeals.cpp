#include "tests/fuzz/ordeals.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <thread>

#include "host/api/sandbox_core.h"
#include "host/batch/job.h"
#include "tests/support.h"

namespace fuelsh::fuzz {
namespace {

using test::kSpecLimits;

std::string shown(const Outcome& outcome) {
  std::string text;
  append_outcome(text, outcome, true);
  return text;
}

// A sandbox whose meter can be read and changed, even once everything inside it is gone.
class Subject {
 public:
  explicit Subject(const SandboxOptions& options = {}) : sandbox_(options) {}

  Run start(const std::string& script, const Limits& limits = kSpecLimits) {
    return sandbox_.start(script, {.limits = limits});
  }
  Outcome run(const std::string& script, const Limits& limits = kSpecLimits) {
    return sandbox_.run(script, {.limits = limits});
  }
  Meter& meter() { return core_.meter; }
  void switch_tasks_at_every_charge() { core_.guest->kernel.scheduler.quantum = 0; }
  // Grants what the last charge still lacks, so that the run pauses at the next.
  Step step_to_next_charge(Run& run) { return run.step(static_cast<uint64_t>(meter().fuel_used()) - run.fuel()); }

  // Destroys the sandbox.
  std::string check_for_leaks() {
    const MeterScope scope(meter());
    core_.guest.reset();
    const auto leaked = static_cast<int64_t>(meter().memory_held());
    return leaked == 0 ? "" : "it leaked " + std::to_string(leaked) + " bytes";
  }
  std::string check_after_trap() {
    // The script may have set options or traps that change what this does, but not that it runs.
    const Outcome next = run("next=$((6 * 7)); f() { local next; }; f; echo $next; unset -f f");
    return next.trap ? "then: " + shown(next) : check_for_leaks();
  }

 private:
  Sandbox sandbox_;
  SandboxCore& core_ = Internals::core(sandbox_);
};

const Outcome& finish(Run& run) {
  while (run.step() != Step::Done) {
  }
  return run.outcome();
}

size_t count_mappings() {
  std::ifstream maps("/proc/self/maps");
  return static_cast<size_t>(std::count(std::istreambuf_iterator<char>(maps), {}, '\n'));
}

}  // namespace

std::string run_whole(const std::string& script, Outcome& outcome) {
  Subject subject;
  outcome = subject.run(script);
  return subject.check_for_leaks();
}

std::string starve(const std::string& script, const Resource& resource, uint64_t amount) {
  Limits limits = kSpecLimits;
  limits.*resource.limit = amount;
  Subject subject;
  const Outcome outcome = subject.run(script, limits);
  if (!outcome.trap || outcome.trap->kind != resource.name || outcome.status != 125)
    return "no such trap: " + shown(outcome);
  if (outcome.*resource.used > amount) return "it passed the limit: " + shown(outcome);
  return subject.check_after_trap();
}

std::vector<uint64_t> charge_points(const std::string& script) {
  Subject subject;
  Run run = subject.start(script);
  std::vector<uint64_t> points;
  while (subject.step_to_next_charge(run) != Step::Done)
    points.push_back(static_cast<uint64_t>(subject.meter().fuel_used()));
  return points;
}

std::string squeeze(const std::string& script, uint64_t point, size_t room) {
  Subject subject;
  Run run = subject.start(script);
  if (run.step(point > 0 ? point - 1 : 0) != Step::Done)
    subject.meter().limit_memory(subject.meter().memory_held() + room);
  finish(run);
  return subject.check_after_trap();
}

std::string stress(const spec::Case& each, uint64_t first, size_t moves, Outcome& outcome) {
  Subject still(each.sandbox());
  still.switch_tasks_at_every_charge();
  outcome = still.run(each.script);
  if (!each.only_ours && !outcome.trap && outcome.out != each.expected) return "it depends on turns: " + shown(outcome);

  Subject moved(each.sandbox());
  moved.switch_tasks_at_every_charge();
  Run run = moved.start(each.script);
  Step step = run.step(first);
  for (size_t move = 0; move < moves && step != Step::Done; ++move) {
    const auto advance = [&] { step = moved.step_to_next_charge(run); };
    if (move % 2 == 0) std::thread(advance).join();
    else advance();
  }
  if (shown(finish(run)) != shown(outcome)) return "moved: " + shown(run.outcome()) + "\nstill: " + shown(outcome);
  return moved.check_for_leaks();
}

std::string crowd(size_t count) {
  const size_t mappings_before = count_mappings();
  std::vector<Run> runs;
  while (runs.size() < count) {
    Run& run = runs.emplace_back(
        Sandbox().start("while read -r line; do echo $line; done | cat | wc -l", {.input_stays_open = true}));
    if (run.step() != Step::Waiting) return "number " + std::to_string(runs.size()) + ": " + shown(run.outcome());
  }
  const size_t added = std::max(count_mappings(), mappings_before) - mappings_before;
  if (added > count / 2) return "they took " + std::to_string(added) + " mappings";
  for (; !runs.empty(); runs.pop_back()) {
    runs.back().feed("x\n");
    runs.back().close_input();
    if (finish(runs.back()).out != "1\n") return "stepped again: " + shown(runs.back().outcome());
  }
  return "";
}

}  // namespace fuelsh::fuzz
