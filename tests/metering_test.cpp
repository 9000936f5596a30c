// What holds for every script, shown on all the spec cases.
#include <algorithm>
#include <catch2/catch.hpp>
#include <numeric>
#include <random>
#include <thread>

#include "compiler/compile.h"
#include "tests/fuzz/ordeals.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

// Each from an empty cache of programs.
const std::vector<Outcome>& cold_outcomes() {
  static const std::vector<Outcome> outcomes = [] {
    std::vector<Outcome> all;
    for (const spec::Case& each : spec_cases()) {
      clear_program_cache();
      all.push_back(run_within(kSpecLimits, each.script));
    }
    return all;
  }();
  return outcomes;
}

std::vector<Outcome> run_shuffled(uint64_t seed, bool in_slices) {
  std::mt19937_64 random(seed);
  std::vector<size_t> order(spec_cases().size());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  std::vector<Outcome> outcomes(order.size());
  for (const size_t index : order) {
    const std::string& script = spec_cases()[index].script;
    run_within(kSpecLimits, script);  // fills the caches
    Run run = Sandbox({.limits = kSpecLimits}).start(script);
    while (run.step(in_slices ? 1 + random() % (uint64_t{1} << random() % 12) : kNoLimit) != Step::Done) {
    }
    outcomes[index] = run.outcome();
  }
  return outcomes;
}

void check_same_as_cold(const std::vector<Outcome>& outcomes) {
  for (size_t index = 0; index < outcomes.size(); ++index) {
    INFO(spec_cases()[index].file << ": " << spec_cases()[index].name);
    CHECK(summary(outcomes[index]) == summary(cold_outcomes()[index]));
  }
}

// Zero, and one random amount in each of `bands` equal parts of what the script needs.
void sweep(const std::string& script, const fuzz::Resource& resource, uint64_t bands) {
  Outcome whole;
  CHECK(fuzz::run_whole(script, whole) == "");
  if (whole.trap) return;
  std::mt19937_64 random(script.size());
  const uint64_t width = std::max<uint64_t>(whole.*resource.used / bands, 1);
  for (uint64_t band = 0; band <= bands; ++band) {
    const uint64_t amount = band == 0 ? 0 : (band - 1) * width + random() % width;
    if (amount >= whole.*resource.used) return;
    const std::string problem = fuzz::starve(script, resource, amount);
    if (problem.empty()) continue;
    FAIL_CHECK("with " << resource.name << " " << amount << " of " << whole.*resource.used << ", " << problem);
    return;
  }
}

}  // namespace

TEST_CASE("results do not depend on caches, order or slices") {
  check_same_as_cold(run_shuffled(1, false));
  check_same_as_cold(run_shuffled(2, true));
}

TEST_CASE("results do not depend on other threads", "[threads]") {
  std::vector<Outcome> theirs;
  std::thread other([&] { theirs = run_shuffled(3, true); });
  const std::vector<Outcome> ours = run_shuffled(4, false);
  other.join();
  check_same_as_cold(ours);
  check_same_as_cold(theirs);
}

TEST_CASE("too little fuel or memory ends in a clean trap, leaks nothing and leaves the sandbox usable") {
  for (const fuzz::Resource& resource : {fuzz::kFuel, fuzz::kMemory}) {
    for (const spec::Case& each : spec_cases()) {
      INFO(each.file << ": " << each.name);
      sweep(each.script, resource, 16);
    }
    sweep(R"sh(declare -A m; f() { local a=("$@"); m[$1]=$(cat <<< "${a[*]^^}"); }
               for w in one two; do f $w more; done > log; eval 'echo "${m[@]}"' | cat & cat <(echo x); wait)sh",
          resource, 5000);
  }
}

TEST_CASE("any allocation may be the one that fails") {
  std::mt19937_64 random(5);
  for (size_t index = 0; index < spec_cases().size(); ++index) {
    const spec::Case& each = spec_cases()[index];
    const uint64_t point = random() % (cold_outcomes()[index].fuel + 1);
    const size_t room = random() % (size_t{1} << random() % 12);
    INFO(each.file << ": " << each.name << ", with " << room << " bytes at fuel " << point);
    CHECK(fuzz::squeeze(each.script, point, room) == "");
  }
}

TEST_CASE("tasks and threads may switch at any charge", "[threads]") {
  std::mt19937_64 random(6);
  for (size_t index = 0; index < spec_cases().size(); index += 1 + random() % 8) {
    const spec::Case& each = spec_cases()[index];
    const uint64_t first = random() % (cold_outcomes()[index].fuel + 1);
    INFO(each.file << ": " << each.name << ", moved from fuel " << first);
    Outcome outcome;
    CHECK(fuzz::stress(each, first, 4, outcome) == "");
  }
}

TEST_CASE("ten times the input takes about ten times the fuel and memory") {
  for (const std::string script : {
           "for ((i = 0; i < n; i++)); do s+=abc; done; echo ${#s}",
           "for ((i = 0; i < n; i++)); do a+=($i); done; for x in \"${a[@]}\"; do ((t += a[x])); done",
           "for ((i = n; i > 0; i--)); do a[i * 7]=x; done; for k in \"${!a[@]}\"; do unset \"a[$k]\"; done",
           "declare -A m; for ((i = 0; i < n; i++)); do m[k$i]=$i; done; echo \"${!m[@]}\"",
           "set -- $(seq $n); while (($#)); do shift; done",
           "for ((i = 0; i < n; i++)); do declare v$i=1; (v0=2); done",
           "for ((i = 0; i < n; i++)); do echo line $i >> log; done; while read -r a b; do :; done < log",
           "for ((i = 0; i < n; i++)); do : > f$i; done; echo *; ls -l; rm f*",
           "s=$(seq $n); echo \"${s//1/one}\" \"${s##*2}\"",
           "seq $n | sed 's/1/x/g' | grep -v 7 | sort | uniq -c | awk '{ c[$2]++ } END { print length(c) }'",
           "seq $n | jq -s 'map({n: .}) | reduce .[] as $x ({}; .[\"k\\($x.n)\"] = 1) | length'",
           "eval \"$(seq -f 'x=%g;' $n)\"",
       }) {
    CAPTURE(script);
    const Outcome small = Sandbox().run("n=2000; " + script);
    const Outcome large = Sandbox().run("n=20000; " + script);
    CHECK(large.err.substr(0, 200) == "");
    // Room for longer numbers, a sort's logarithm and a table that has just doubled; a square would be 100.
    CHECK(large.fuel < 20 * small.fuel);
    CHECK(large.peak_memory < 20 * small.peak_memory);
  }
}

TEST_CASE("survivors cannot pin more than the limit again") {
  const auto rounds_keeping_one_in = [](const std::string& stride) {
    return run_within({.memory = 8 << 20}, "stride=" + stride + R"(
      for size in 200 400 800 1600 3200; do
        printf -v pad "%${size}s"
        for ((i = 0; i < 4000000 / size; i++)); do all[i]=$i$pad; done
        for ((i = 0; i < ${#all[@]}; i += stride)); do kept+=("${all[i]}"); done
        all=()
      done)");
  };
  CHECK(trap_kind(rounds_keeping_one_in("16")) == "memory");
  CHECK(trap_kind(rounds_keeping_one_in("100000")) == "none");
}

TEST_CASE("the verifier passes the code of every spec case, and refuses damaged code") {
  const Unmetered unmetered;
  const auto compiled = [](const std::string& script) {
    return compile(script, Grammar::Script, {.extglob = true}, Meter::kUnlimited);
  };
  for (const spec::Case& each : spec_cases()) {
    INFO(each.file << ": " << each.name);
    CHECK(std::string(verify(*compiled(each.script))) == "");
  }
  const BytecodePointer sound = compiled("while ((i < 3)); do echo \"a$i\"; done");
  const auto refuses = [&](void (*damage)(Bytecode&)) {
    Bytecode copy = *sound;
    damage(copy);
    return !verify(copy).empty();
  };
  CHECK(refuses([](Bytecode& program) { program.code.pop_back(); }));
  CHECK(refuses([](Bytecode& program) { program.constants.clear(); }));
  CHECK(refuses([](Bytecode& program) { program.names.clear(); }));
  CHECK(refuses([](Bytecode& program) { program.chunks[0] = {}; }));
}

TEST_CASE("a compressor's price follows how much it has to search") {
  const auto fuel = [](const std::string& script) { return Sandbox().run(script + " > /dev/null").fuel; };
  for (const std::string tool : {"gzip", "gzip -9", "bzip2", "xz"}) {
    CAPTURE(tool);
    CHECK(4 * fuel("head -c 500K /dev/zero | " + tool) < fuel("head -c 500K /dev/urandom | " + tool));
  }
  CHECK(4 * fuel("yes some line | head -c 500K | xz") < fuel("seq 99999 | head -c 500K | xz"));
}

}  // namespace fuelsh::test
