#include "tests/fuzz/targets.h"

#include "compiler/compile.h"
#include "host/api/json.h"
#include "host/batch/job.h"

namespace fuelsh::fuzz {
namespace {

constexpr Limits kSmall{.fuel = 200'000, .memory = 8 << 20, .output = 64 << 10, .depth = 50, .tasks = 16, .files = 100};
constexpr const char* kText = "alpha 1 beta\n\n  héllo,wörld;42\naaaaaaaaaaaaaaaaaaaaaaaaaaaaaab\n";
constexpr const char* kJson = R"({"a": [1, 2.5, "é", null], "b": {"c": true}} [] "text")";

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

// The script finds the fuzzer's input in a file, and `data` on its stdin.
void run_twice(const std::string& script, const std::string& input = "", const char* data = kText) {
  std::string results[2];
  for (std::string& result : results) {
    Sandbox sandbox({.limits = kSmall});
    sandbox.write_file("input", input);
    const Outcome outcome = sandbox.run(script, {.input = data});
    require(!outcome.trap || outcome.status == 125, "a trap gives status 125");
    require(outcome.fuel <= kSmall.fuel && outcome.peak_memory <= kSmall.memory, "a run keeps within its limits");
    append_outcome(result, outcome, true);
  }
  require(results[0] == results[1], "a run repeats exactly");
}

void compile_shell(const std::string& input) {
  const Unmetered unmetered;
  constexpr int64_t kEnoughFuel = 2'000'000;  // braces can make a short script any size (L-SHELL-017)
  BytecodePointer program;
  try {
    program = compile(input, Grammar::Script, {.extglob = true}, kEnoughFuel);
  } catch (const Trapped&) {
    return;
  }
  require(verify(*program).empty(), "the compiler's code passes the verifier");
  require(!disassemble(*program).empty(), "all code can be shown");
}

void match_patterns(const std::string& input) {
  run_twice(R"sh(p=$(<input) t=$(cat); for syntax in -G -E -P; do grep $syntax -oe "$p" <<< "$t"; done
                 shopt -s extglob; [[ $t =~ $p ]]; [[ $t == $p ]]; echo "${t//$p/x}" "${t%%$p}")sh",
            input);
}

void answer_line(const std::string& input) {
  std::string result;
  answer_job(input, 1, {.limits = kSmall}, result);
  JsonReader json(result);
  json.skip();
  json.expect_end();
}

// The input is a snapshot's payload, so that a changed one gets past the checksum.
void restore_snapshot(const std::string& input) {
  const auto word = [](uint64_t value) { return std::string(reinterpret_cast<const char*>(&value), sizeof value); };
  std::string data =
      "\x89"
      "fuelsh\n" +
      word(1) + word(input.size()) + input;
  data += word(hash_bytes(data));
  std::optional<Sandbox> sandbox;
  try {
    sandbox = Sandbox::restore(data, {.limits = kSmall});
  } catch (const Error&) {
    return;
  }
  const std::string again = sandbox->snapshot();
  require(Sandbox::restore(again).snapshot() == again, "what was restored can be saved and restored");
  sandbox->fork().run(
      R"(declare -p; declare -f; alias; hash; trap; dirs; history; echo "$@" $_ $SECONDS ${PIPESTATUS[@]}
                         f; g; ls -lR / < /dev/stdin; cat ~/*; getopts a b; pwd -P; rm -r ~/* /tmp/*; mkdir -p a/b; date)");
}

constexpr Target kTargets[] = {
    {"shell", compile_shell},
    {"arithmetic", [](const std::string& input) { run_twice("x=3 y=x+1 a=(1 2); echo $(($(<input)))", input); }},
    {"patterns", match_patterns},
    {"awk", [](const std::string& input) { run_twice("awk -f input", input); }},
    {"sed", [](const std::string& input) { run_twice("tee text | sed -f input; sed -E -f input text", input); }},
    {"jq", [](const std::string& input) { run_twice("jq -f input; jq . input", input, kJson); }},
    {"jobs", answer_line},
    {"snapshots", restore_snapshot},
    {"runs", [](const std::string& input) { run_twice(input); }},
};

}  // namespace

std::span<const Target> targets() { return kTargets; }

}  // namespace fuelsh::fuzz
