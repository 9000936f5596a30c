// `fuelsh bench`: runs the scripts, and judges them against a baseline.
#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "compiler/compile.h"
#include "host/cli/arguments.h"
#include "host/cli/bench_report.h"
#include "host/cli/host_io.h"
#include "host/profile/display.h"
#include "runtime/base/unicode.h"

namespace fuelsh::cli {
namespace {

constexpr unsigned kDefaultRuns = 10;

// Held in millionths, so that a figure exactly at the limit passes.
class Allowance {
 public:
  explicit Allowance(const std::string& percentage)
      : text_(percentage.empty() || percentage == "0" ? "0%" : percentage) {
    constexpr size_t kDecimals = 4;
    const std::string number = text_.substr(0, text_.size() - 1);
    const size_t point = std::min(number.find('.'), number.size());
    const std::string fraction = number.substr(std::min(point + 1, number.size()));
    const std::string digits = number.substr(0, point) + fraction;
    const std::optional<int64_t> value = text_.ends_with('%') && all_digits(digits) && fraction.size() <= kDecimals
                                             ? parse_integer(digits + std::string(kDecimals - fraction.size(), '0'))
                                             : std::nullopt;
    if (!value) throw Error("--max-regression: '" + percentage + "' is not a percentage such as 2% or 0.25%");
    millionths_ = static_cast<uint64_t>(*value);
  }

  void check(const std::string& what, uint64_t before, uint64_t after, std::vector<std::string>& problems) const {
    if (after <= before || __uint128_t{after - before} * 1'000'000 <= __uint128_t{before} * millionths_) return;
    problems.push_back(what + " rose from " + std::to_string(before) + " to " + std::to_string(after) + " (" +
                       percent_change(before, after) + "; --max-regression is " + text_ + ")");
  }

 private:
  std::string text_;
  uint64_t millionths_ = 0;
};

struct Script {
  std::string name;
  std::string text;
  RunOptions options;
};

// ./a.sh is a.sh, both in a baseline and as $0, on which the figures may depend.
std::vector<Script> take_scripts(CommandLine& command) {
  if (command.operands.empty()) throw Error("bench: give the scripts to measure");
  std::vector<Script> scripts;
  while (!command.operands.empty()) {
    std::string text = take_script(command);
    std::string& file = command.run.name;
    while (file.starts_with("./")) file.erase(0, file.find_first_not_of('/', 1));
    const std::string name = command.inline_script ? text : file;
    if (!is_valid_utf8(name) && !(command.save_path.empty() && command.baseline_path.empty()))
      throw Error(name + ": a baseline cannot hold a name that is not UTF-8");
    scripts.push_back({name, std::move(text), command.run});
  }
  return scripts;
}

// As fuel does, the time covers compiling and running, but not making the sandbox.
Outcome run_once(const Script& script, const SandboxOptions& options, int64_t& wall_ns) {
  Sandbox sandbox(options);
  clear_program_cache();
  const auto start = std::chrono::steady_clock::now();
  Outcome outcome = sandbox.run(script.text, script.options);
  wall_ns = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

Cost cost_of(const Outcome& outcome) { return {outcome.fuel, outcome.peak_memory, fingerprint(outcome.out)}; }

// The figures of a script that did not do its work would only mislead.
std::optional<std::string> failure_of(const Outcome& outcome) {
  if (outcome.trap) return "line " + std::to_string(outcome.trap->line) + ": " + outcome.trap->message;
  if (!outcome.unsupported.empty()) {
    const Gap& gap = outcome.unsupported[0];
    return "line " + std::to_string(gap.line) + ": needs what fuelsh lacks: " + gap.command + ": " + gap.what;
  }
  if (outcome.status == 0) return std::nullopt;
  const std::string_view errors = trim_space(outcome.err);
  const std::string_view last_line = errors.substr(errors.rfind('\n') + 1);
  return "ended with status " + std::to_string(outcome.status) + (errors.empty() ? "" : ": " + std::string(last_line));
}

// The first round is not timed. The scripts then take turns, so that a busy spell of the machine falls on them all.
std::vector<Measurement> measure(const std::vector<Script>& scripts, const SandboxOptions& options, unsigned runs) {
  std::vector<Measurement> measurements;
  std::string first_output;
  int64_t wall_ns = 0;
  for (const Script& script : scripts) {
    const Outcome outcome = run_once(script, options, wall_ns);
    if (measurements.empty()) first_output = outcome.out;
    measurements.push_back({.name = script.name,
                            .status = outcome.status,
                            .cost = cost_of(outcome),
                            .same_output = outcome.out == first_output});
    if (const std::optional<std::string> failure = failure_of(outcome))
      measurements.back().problems.push_back(*failure);
  }
  for (unsigned round = 0; round < runs; ++round) {
    for (size_t index = 0; index < scripts.size(); ++index) {
      Measurement& each = measurements[index];
      if (!each.problems.empty()) continue;
      const Outcome outcome = run_once(scripts[index], options, wall_ns);
      each.wall_ns.push_back(wall_ns);
      std::optional<std::string> failure = failure_of(outcome);
      if (!failure && each.cost != cost_of(outcome))
        failure = "its figures vary from run to run, as a writable mount or the network can make them";
      if (!failure) continue;
      each.problems.push_back(*failure);
      each.wall_ns.clear();
    }
  }
  for (Measurement& each : measurements) std::ranges::sort(each.wall_ns);
  return measurements;
}

// A script that is not in the baseline fails, or a renamed one would never be checked again.
void judge(Measurement& each, const Baseline& baseline, const Allowance& allowance, bool saving) {
  if (!each.problems.empty()) return;
  const auto found = baseline.find(each.name);
  if (found == baseline.end()) {
    if (!saving) each.problems.emplace_back("is not in the baseline; add it with --save");
    return;
  }
  each.baseline = found->second;
  if (!found->second.output.empty() && found->second.output != each.cost.output)
    each.problems.emplace_back("its output has changed; if that is meant, make the baseline again with --save alone");
  allowance.check("fuel", found->second.fuel, each.cost.fuel, each.problems);
  allowance.check("peak memory", found->second.peak_memory, each.cost.peak_memory, each.problems);
}

}  // namespace

int run_bench(const CommandLine& command) {
  const bool gated = !command.baseline_path.empty();
  const bool saving = !command.save_path.empty();
  if (!gated && !command.max_regression.empty()) throw Error("--max-regression: needs --baseline FILE");
  const Allowance allowance(command.max_regression);
  Baseline baseline = gated ? read_baseline(command.baseline_path) : Baseline();
  if (saving) require_replaceable(command.save_path);
  CommandLine remaining = command;
  std::vector<Measurement> measurements =
      measure(take_scripts(remaining), command.sandbox, command.runs != 0 ? command.runs : kDefaultRuns);

  std::string complaints;
  for (Measurement& each : measurements) {
    if (gated) judge(each, baseline, allowance, saving);
    for (const std::string& problem : each.problems)
      complaints += "fuelsh: " + printable(each.name + ": " + problem) + '\n';
  }
  write_fully(STDOUT_FILENO, command.json ? bench_json(measurements) : bench_table(measurements), "standard output");
  if (!complaints.empty()) {
    if (saving) complaints += "fuelsh: " + command.save_path + " was not written\n";
    write_fully(STDERR_FILENO, complaints, "standard error");
    return 1;
  }
  for (const Measurement& each : measurements) baseline[each.name] = each.cost;
  if (saving) write_baseline(command.save_path, baseline);
  return 0;
}

}  // namespace fuelsh::cli
