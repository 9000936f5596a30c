// Fuel as a contract: what docs/fuel.md says that a bill follows from, and what it does not.
#include <catch2/catch.hpp>

#include "compiler/syntax_prices.h"
#include "host/api/sandbox_core.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

// Peak memory is left out, since a cache does hold some.
std::string output_and_bill(Outcome outcome) {
  outcome.peak_memory = 0;
  if (trap_kind(outcome) == "fuel") outcome.trap->line = 0, outcome.trap->stack = {}, outcome.err = "";
  return summary(outcome);
}

Sandbox unoptimised_sandbox() {
  Sandbox sandbox({.limits = kSpecLimits});
  SandboxCore& core = Internals::core(sandbox);
  core.guest->kernel.optimising = false;
  core.connect();
  return sandbox;
}

Sandbox hooked_sandbox(const Limits& limits) {
  Sandbox sandbox({.limits = limits});
  sandbox.set_hooks({.before_command = [](const CommandEvent& /*event*/) { return Denial(); },
                     .after_command = [](const CommandEvent& /*event*/) {}});
  return sandbox;
}

void check_every_spec_case(FunctionRef<Outcome(const std::string&)> run) {
  for (const spec::Case& each : spec_cases()) {
    INFO(each.file << ": " << each.name);
    CHECK(output_and_bill(run(each.script)) == output_and_bill(run_within(kSpecLimits, each.script)));
  }
}

uint64_t fuel_after(const std::string& setup, const std::string& script) {
  Sandbox sandbox;
  CHECK(sandbox.run(setup).err == "");
  const Outcome outcome = sandbox.run(script);
  CHECK(outcome.err == "");
  return outcome.fuel;
}

const std::string kBusyLoop = R"sh(
  f() { local a=$1 b; [ "$a" -ge 0 ] && test -n "$a"; }
  for ((i = 0; i < 500; i++)); do
    f $i; n=$((n + i)); s+=abcdefgh; m[i]=$n; true
    case $i in one | 17) ((hits++)) ;; esac
  done)sh";

}  // namespace

TEST_CASE("an optimisation changes neither output nor fuel") {
  check_every_spec_case([](const std::string& script) { return unoptimised_sandbox().run(script); });
}

TEST_CASE("hooks and profiles change neither output nor fuel") {
  check_every_spec_case([](const std::string& script) { return hooked_sandbox(kSpecLimits).run(script); });
  check_every_spec_case([](const std::string& script) {
    Outcome outcome = Sandbox({.limits = kSpecLimits}).run(script, {.profile = true});
    outcome.profile.reset();
    return outcome;
  });
}

TEST_CASE("a function that is compiled when first called behaves as if it had been at once") {
  // Only a large text is worth putting off.
  const std::string padding = "#" + std::string(4096, '-') + '\n';
  for (const spec::Case& each : spec_cases()) {
    if (each.script.find("()") == std::string::npos) continue;
    INFO(each.file << ": " << each.name);
    const auto sourced = [&](Sandbox sandbox) {
      sandbox.write_file("/tmp/case", padding + each.script);
      return output_and_bill(sandbox.run(". /tmp/case"));
    };
    CHECK(sourced(Sandbox({.limits = kSpecLimits})) == sourced(unoptimised_sandbox()));
  }
}

TEST_CASE("tasks take their turns at the same places, however the code was optimised") {
  const std::string script = "work() { " + kBusyLoop + R"sh(; echo "$1 $(date +%N)"; }
    for job in a b c; do for round in 1 2 3; do work $job$round; done & done
    while ((k++ < 20000)); do ((k % 1500)) || echo "main $k"; done; wait)sh";
  const std::string usual = output_and_bill(run_within(kSpecLimits, script));
  CHECK(output_and_bill(unoptimised_sandbox().run(script)) == usual);
  CHECK(output_and_bill(hooked_sandbox(kSpecLimits).run(script)) == usual);
}

TEST_CASE("an option or a name that does not change the work does not change the bill") {
  const std::string setup = GENERATE("shopt -s nocasematch", "shopt -s extglob", "test() { :; }; unset -f test",
                                     "cd() { :; }", "enable -n true; enable true", "set -x 2>&-; { set +x; } 2>&-",
                                     "trap : DEBUG; trap - DEBUG", "shopt -s expand_aliases; alias unused=x");
  CAPTURE(setup);
  for (const std::string& script :
       {kBusyLoop, std::string("for ((i = 0; i < 2000; i++)); do eval 'x=$((i + 1))'; done")})
    CHECK(fuel_after(setup, script) == fuel_after(":", script));
}

TEST_CASE("changing how the rest is parsed does not bill it twice") {
  std::string lines;
  for (int line = 0; line < 1000; ++line) lines += "x=1\n";
  const auto bill = [&](const std::string& option) {
    std::string script;
    for (const std::string flag : {"-s ", "-u ", "-s ", "-u "}) script += "shopt " + flag + option + '\n' + lines;
    return Sandbox().run(script).fuel - Sandbox().run("shopt -s " + option).fuel * 4;
  };
  CHECK(bill("extglob") == bill("dotglob"));
}

TEST_CASE("a long script that uses an alias on every line fits in little memory") {
  std::string script = "shopt -s expand_aliases; alias count='((++n))'\n";
  for (int line = 0; line < 100'000; ++line) script += "count\n";
  CHECK(run_within({.memory = 32 << 20}, script + "echo $n").out == "100000\n");
}

TEST_CASE("a fork is billed as the sandbox would have been") {
  const std::string setup = R"sh(
    declare -A m; for i in {1..3000}; do a[i]=$i; m[k$i]=$i; s+=line$i; echo "line $i" >>log; declare v$i=1; done
    mkdir d; touch d/{1..500}; alias one=1 two=2; trap : USR1; f() { [[ $1 == *[0-9] ]] && eval 'x=${1#?}'; })sh";
  const std::string script = GENERATE("a[1]=x; m[k]=y; a+=(z); unset 'm[k2]'", "s+=more; s+=$s; t=$s; t+=x; s+=y",
                                      "for i in {1..999}; do echo more >>log; done; echo X 1<>log; touch d/new; rm d/1",
                                      "v7=2; v2999=3; fresh=1; alias three=3; trap : USR2; f a1; f b2",
                                      "(a[1]=x); (a[2]=y); a[3]=z; : & a[4]=w; wait");
  CAPTURE(script);
  Sandbox parent;
  parent.run(setup);
  Sandbox fork = parent.fork();
  const uint64_t unforked = fuel_after(setup, script);
  CHECK(fork.run(script).fuel == unforked);
  CHECK(parent.run(script).fuel == unforked);
}

TEST_CASE("copying that a script can repeat is billed each time") {
  const std::string setup = "printf -v s %1000000s; a=({1..100000})";
  const std::string body = GENERATE("t=$s; t+=x", "(a[0]=x)", "echo >>log; t=$s$i");
  CAPTURE(body);
  Sandbox parent;
  parent.run(setup);
  CHECK(parent.fork().run("for i in {1..100}; do " + body + "; done").fuel > 99 * 30'000);
}

TEST_CASE("consuming a string or an array from the front costs the same for each step, whatever its size") {
  const std::string loop = GENERATE("printf -v s %${n}s; while [[ $s ]]; do s=${s:1}; done",
                                    "printf -v s 'é%.0s,' $(seq $n); while [[ $s ]]; do s=${s#*,}; : ${#s}; done",
                                    R"(q=($(seq $n)); while ((${#q[@]})); do q=("${q[@]:1}"); done)",
                                    R"(q=(); for i in $(seq $n); do q=("${q[@]}" $i); done)");
  CAPTURE(loop);
  CHECK(fuel_after("n=50000", loop) < 12 * fuel_after("n=5000", loop));
}

TEST_CASE("a snapshot keeps a string that is the tail of another") {
  Sandbox sandbox;
  sandbox.run("printf -v s 'é%s' {1..900}; t=${s:700}");
  CHECK(Sandbox::restore(sandbox.snapshot()).run("t+=x; echo ${#t} ${t:0:4} ${t: -2} ${s: -1}").out ==
        "2793 é203 0x 0\n");
}

TEST_CASE("the bill of the example in the docs can be worked out by hand") {
  const std::string page = read_text("docs/fuel.md");
  const size_t start = page.find("```bash\n") + 8;
  const std::string script = page.substr(start, page.find("```", start) - start);
  using namespace syntax_price;
  const int64_t parts[] = {
      price::kProgram + std::ssize(script) * price::kSource.per_64_bytes / 64,
      kCommand,
      kLoop + price::kAllocation + 3,
      3 * (kCommand + kExpansion + 2 * kOperator),
      kCommand + kJoin + kExpansion,
      price::kBuiltin + 2,
      price::kItem,
  };
  int64_t total = 0;
  size_t at = start;
  for (const int64_t part : parts) {
    at = page.find("| " + std::to_string(part) + " |\n", at);
    CHECK(at != std::string::npos);
    total += part;
  }
  CHECK(page.find("**" + std::to_string(total) + "**", at) != std::string::npos);
  CHECK(static_cast<int64_t>(Sandbox().run(script).fuel) == total);
}

}  // namespace fuelsh::test
