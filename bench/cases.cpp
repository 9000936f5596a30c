// Google Benchmark cases. They run from the top of the source tree, and read bench/workloads/.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <chrono>
#include <fstream>
#include <fuelsh/fuelsh.hpp>
#include <iterator>

#include "compiler/compile.h"

namespace fuelsh {
namespace {

std::string workload(const std::string& name) {
  std::ifstream file("bench/workloads/" + name + ".sh");
  if (!file) throw Error("cannot read the workload " + name + "; run this from the top of the source tree");
  return {std::istreambuf_iterator<char>(file), {}};
}

// Times `script`, in a sandbox that `setup` has prepared. `per_fuel` is the time that one unit of fuel buys.
void measure(benchmark::State& state, const std::string& setup, const std::string& script) {
  Sandbox sandbox;
  sandbox.run(setup);
  double fuel = 0;
  while (state.KeepRunning()) {
    const Outcome outcome = sandbox.run(script);
    if (!outcome.err.empty()) state.SkipWithError(outcome.err.c_str());
    fuel += static_cast<double>(outcome.fuel);
  }
  state.counters["per_fuel"] = {fuel, benchmark::Counter::kIsRate | benchmark::Counter::kInvert};
}

void parse_and_compile(benchmark::State& state) {
  const std::string sample = workload("arithmetic") + workload("calls") + workload("strings") + workload("arrays");
  std::string source;
  for (int64_t copy = 0; copy < state.range(0); ++copy) source += sample;
  const Unmetered unmetered;
  while (state.KeepRunning()) {
    // A new last line misses the cache.
    const std::string text = source + "# " + std::to_string(state.iterations());
    benchmark::DoNotOptimize(compile(text, Grammar::Script, {}, Meter::kUnlimited));
  }
  state.SetBytesProcessed(state.iterations() * static_cast<int64_t>(source.size()));
}
BENCHMARK(parse_and_compile)->ArgName("copies")->Arg(1)->Arg(100);

void dispatch(benchmark::State& state, const char* name) { measure(state, "", workload(name)); }
BENCHMARK_CAPTURE(dispatch, arithmetic, "arithmetic");
BENCHMARK_CAPTURE(dispatch, calls, "calls");
BENCHMARK_CAPTURE(dispatch, strings, "strings");
BENCHMARK_CAPTURE(dispatch, arrays, "arrays");

void make_sandbox(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(Sandbox());
}
BENCHMARK(make_sandbox);

void tiny_job(benchmark::State& state) {
  while (state.KeepRunning()) benchmark::DoNotOptimize(Sandbox().run("echo hello"));
}
BENCHMARK(tiny_job);

// As many variables, array elements and files as the argument says.
Sandbox filled_sandbox(const benchmark::State& state) {
  Sandbox sandbox({.limits = {.files = kNoLimit}});
  sandbox.run("for ((i = 0; i < " + std::to_string(state.range(0)) +
              "; i++)); do declare v$i=$i; a[i]=$i; echo > f$i; done");
  return sandbox;
}

void fork_sandbox(benchmark::State& state) {
  Sandbox sandbox = filled_sandbox(state);
  sandbox.fork();
  while (state.KeepRunning()) benchmark::DoNotOptimize(sandbox.fork());
}
BENCHMARK(fork_sandbox)->ArgName("size")->RangeMultiplier(100)->Range(1, 100'000);

void change_and_fork(benchmark::State& state) {
  Sandbox sandbox = filled_sandbox(state);
  while (state.KeepRunning()) {
    sandbox.run("((v0++))");
    benchmark::DoNotOptimize(sandbox.fork());
  }
}
BENCHMARK(change_and_fork)->ArgName("size")->RangeMultiplier(100)->Range(1, 100'000);

void snapshot_and_restore(benchmark::State& state) {
  Sandbox sandbox = filled_sandbox(state);
  while (state.KeepRunning()) benchmark::DoNotOptimize(Sandbox::restore(sandbox.snapshot()));
}
BENCHMARK(snapshot_and_restore)->ArgName("size")->RangeMultiplier(100)->Range(1, 100'000);

// The longest that a slice of 10,000 fuel keeps the host waiting, over 4 MB of input.
void longest_step(benchmark::State& state, const char* script) {
  Sandbox sandbox;
  sandbox.run("seq -f '{\"n\": %g, \"name\": \"some words\"}' 125000 > text");
  std::chrono::duration<double> least_of_longest(1);
  while (state.KeepRunning()) {
    std::chrono::duration<double> longest(0);
    Run run = sandbox.start(script);
    for (Step step = Step::Paused; step != Step::Done;) {
      const auto start = std::chrono::steady_clock::now();
      step = run.step(10'000);
      longest = std::max<std::chrono::duration<double>>(longest, std::chrono::steady_clock::now() - start);
    }
    least_of_longest = std::min(least_of_longest, longest);  // the machine's own pauses do not come every time
  }
  state.counters["longest"] = least_of_longest.count();
}
BENCHMARK_CAPTURE(longest_step, loop, "while read -r line; do all+=(\"$line\"); done < text");
BENCHMARK_CAPTURE(longest_step, string, "s=$(< text); s=${s//some/any}");
BENCHMARK_CAPTURE(longest_step, sort, "sort -k2n text > out");
BENCHMARK_CAPTURE(longest_step, awk, "awk '{ seen[$2]++ }' text");
BENCHMARK_CAPTURE(longest_step, sed, "sed -E 's/([0-9]+)/<\\1>/' text > out");
BENCHMARK_CAPTURE(longest_step, jq, "jq -s 'sort_by(.n) | length' text");
BENCHMARK_CAPTURE(longest_step, gzip, "gzip < text > out");

double resident_bytes() {
  double size = 0;
  double resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * getpagesize();
}

// Each script is distinct, and three in eight are runaways. Resident memory should not grow after the first tenth.
void million_mixed_jobs(benchmark::State& state) {
  const char* const scripts[] = {
      "echo $n | tr 0-9 a-j > f; wc -c f",
      "declare -A m=([k$n]=1); eval \"x$n=1\"",
      "[[ a$n =~ ^a($n)$ ]]",
      "sleep 9 & yes | head -1",
      "awk -v n=$n 'BEGIN { print n }'",
      "while :; do :; done",
      "while :; do n=$n$n; done",
      "f() { f | f; }; f",
  };
  const SandboxOptions options{.limits = {.fuel = 10'000, .memory = 256 << 10}};
  double settled = 0;
  for (size_t job = 0; state.KeepRunning(); ++job) {
    Sandbox(options).run("n=" + std::to_string(job) + "; " + scripts[job % std::size(scripts)]);
    if (state.iterations() == state.max_iterations / 10) settled = resident_bytes();
  }
  state.counters["resident"] = resident_bytes();
  state.counters["growth"] = resident_bytes() - settled;
}
BENCHMARK(million_mixed_jobs)->Iterations(1'000'000);

void thousand_subshells(benchmark::State& state) {
  measure(state, "for ((i = 0; i < " + std::to_string(state.range(0)) + "; i++)); do declare v$i=$i; a[i]=$i; done",
          "for ((i = 0; i < 1000; i++)); do (x=$i); done");
}
BENCHMARK(thousand_subshells)->ArgName("variables")->RangeMultiplier(100)->Range(1, 100'000);

void pipe_bytes(benchmark::State& state) {
  constexpr int64_t kBytes = 64 << 20;
  measure(state, "", "yes | head -c " + std::to_string(kBytes) + " | cat | wc -c");
  state.SetBytesProcessed(state.iterations() * kBytes);
}
BENCHMARK(pipe_bytes);

void thousand_pipelines(benchmark::State& state) {
  measure(state, "", "for ((i = 0; i < 1000; i++)); do echo $i | cat | read -r x; done");
}
BENCHMARK(thousand_pipelines);

// The engine follows from the pattern and the size of the input.
void pattern(benchmark::State& state, const std::string& arguments, int64_t bytes) {
  measure(state,
          "seq -f 'request %g served to client in good time' 500000 | head -c " + std::to_string(bytes) +
              " > text; seq -f 'order%g' 200 > words",
          "grep -c " + arguments + " text");
  state.SetBytesProcessed(state.iterations() * bytes);
}
BENCHMARK_CAPTURE(pattern, literal, "timeout", 8 << 20);
BENCHMARK_CAPTURE(pattern, automaton_small_input, "-E '[0-9]{3}7 [a-r]+ '", 128 << 10);
BENCHMARK_CAPTURE(pattern, automaton_large_input, "-E '[0-9]{3}7 [a-r]+ '", 8 << 20);
BENCHMARK_CAPTURE(pattern, many_literals, "-Ff words", 8 << 20);
BENCHMARK_CAPTURE(pattern, back_reference, R"(-E '([0-9])\1\1')", 1 << 20);
BENCHMARK_CAPTURE(pattern, perl, R"(-P '\d+(?=7 served)')", 1 << 20);

}  // namespace
}  // namespace fuelsh

BENCHMARK_MAIN();
