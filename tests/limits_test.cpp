// Limits stop a runaway, and nothing else: ordinary work fits, a trap spoils no sandbox, and a bill stays as granted.
#include <catch2/catch.hpp>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

constexpr uint64_t kSmallMemory = 8 << 20;

// `doubled N TEXT` sets $r to TEXT doubled N times.
const std::string kDoubling = R"(doubled() { r=$2; for ((i = 0; i < $1; i++)); do r+=$r; done; }; )";

uint64_t fuel_of(const std::string& setup, const std::string& script) {
  Sandbox sandbox;
  sandbox.run(kDoubling + setup);
  return sandbox.run(script).fuel;
}

}  // namespace

// With Linux's usual 8 MiB of stack, bash 5.2 crashes before 9,000 calls of such a function.
TEST_CASE("recursion as deep as bash's fits the default limits", "[limits]") {
  const auto [script, expected] = GENERATE(
      std::pair("f() { if (($1 > 0)); then f $(($1 - 1)); else echo ${#FUNCNAME[@]}; fi; }; f 9000", "9001\n"),
      std::pair("f() { local n=$1; ((n == 0)) && echo 0 || echo $(($(f $((n - 1))) + n)); }; f 1500", "1125750\n"),
      std::pair("f() { ((++n < 3000)) && eval f; }; f; echo $n", "3000\n"),
      std::pair("awk 'function f(n) { return n ? f(n - 1) + 1 : 0 } BEGIN { print f(20000) }'", "20000\n"));
  CAPTURE(script);
  const Outcome outcome = Sandbox().run(script);
  CHECK(outcome.out + outcome.err == expected);
}

TEST_CASE("one file, string or array can fill most of the memory limit", "[limits]") {
  const std::string script =
      GENERATE("head -c 26M /dev/zero > f; [[ $(stat -c %s f) == 27262976 ]]",
               "head -c 1M /dev/zero > part; for i in {1..25}; do cat part >> f; done; [[ $(wc -c < f) == 26214400 ]]",
               "head -c 26M /dev/zero | tr '\\0' x | tee f | wc -c; mv f g; [[ $(tail -c 3 g) == xxx ]]",
               "printf -v part %100000s; for i in {1..260}; do s+=$part; done; [[ ${s: -1} == ' ' ]]",
               "s=$(head -c 24M /dev/zero | tr '\\0' x); [[ $s == x* ]]",
               "part=({1..1000}); for i in {1..1600}; do a+=(\"${part[@]}\"); done; ((${#a[@]} == 1600000))");
  CAPTURE(script);
  const Outcome outcome = run_within({.memory = 32 << 20}, script);
  CHECK(outcome.err == "");
  CHECK(outcome.status == 0);
}

TEST_CASE("a sandbox that a trap has left full can run a command, and be emptied", "[limits]") {
  const auto [fill, empty] =
      GENERATE(std::pair("while :; do a+=(\"$RANDOM-0123456789-0123456789\"); done", "unset a"),
               std::pair("declare -A m; while :; do m[k$((n++))]=$n-0123456789-0123456789; done", "unset m"),
               std::pair("printf -v p %999s; while :; do s+=$p; done", "s="),
               std::pair("while :; do seq 2000 > f$((++n)); done", "rm f1 f2 f3; rm f*"), std::pair("yes > f", "rm f"));
  CAPTURE(fill);
  Sandbox sandbox({.limits = {.memory = kSmallMemory}});
  REQUIRE(trap_kind(sandbox.run(fill)) == "memory");
  CHECK(sandbox.run("echo hi").out == "hi\n");
  const Outcome emptied = sandbox.run(empty);
  CHECK(emptied.err == "");
  CHECK(emptied.peak_memory <= kSmallMemory);
  CHECK(sandbox.run("head -c 4M /dev/zero > again; wc -c < again").out == "4194304\n");

  REQUIRE(trap_kind(sandbox.run("rm again; " + std::string(fill))) == "memory");
  CHECK(sandbox.fork().run("echo hi").out == "hi\n");
}

TEST_CASE("a sandbox is usable after any trap", "[limits]") {
  const auto [kind, script] =
      GENERATE(std::pair("fuel", "while :; do :; done"), std::pair("memory", "s=x; while :; do s=$s$s; done"),
               std::pair("output", "yes >&3"), std::pair("depth", "g() { g; }; g"),
               std::pair("tasks", "while :; do sleep 100 & done"),
               std::pair("files", "while :; do : > f$((n++)); done"), std::pair("deadlock", "mkfifo pipe; cat pipe"));
  CAPTURE(script);
  Sandbox sandbox(
      {.limits = {.fuel = 3'000'000, .memory = 1 << 20, .output = 999, .depth = 50, .tasks = 9, .files = 9}});
  const std::string within = "kept=1; f() { local kept=2 IFS=x; for _ in 1; do " + std::string(script) + "; done; }";
  REQUIRE(trap_kind(sandbox.run(within + "; kept=3 f 3>&1 > /dev/null 2>&1")) == kind);
  const Outcome next = sandbox.run("unset s; echo $kept ${#FUNCNAME[@]} ${#IFS} | cat > new; cat new; echo error >&2");
  CHECK(next.out == "1 0 3\n");
  CHECK(next.err == "error\n");
}

TEST_CASE("l_the_room_after_a_trap_has_a_bound", "[limits]") {
  const char* fill = "while :; do sparse[n += 1000]=x; done";
  Sandbox sandbox({.limits = {.memory = 256 << 10}});
  for (int run = 0; run < 100; ++run) REQUIRE(trap_kind(sandbox.run(fill)) == "memory");
  CHECK(trap_kind(sandbox.run("echo hi")) == "memory");
  CHECK(sandbox.run(":", {.limits = Limits()}).peak_memory < (2 * 256 + 64) << 10);
  sandbox.reset_shell();
  CHECK(sandbox.run("echo hi").out == "hi\n");
}

TEST_CASE("l_the_list_of_what_is_unsupported_is_cut_short", "[limits]") {
  const Outcome outcome = Sandbox().run(kDoubling + "doubled 12 é; for i in {1..300}; do $i$r; done 2> /dev/null");
  REQUIRE(outcome.unsupported.size() == 100);
  CHECK(outcome.unsupported.front().command.size() <= 256);
  CHECK_THAT(outcome.unsupported.front().command, Catch::StartsWith("1é") && Catch::EndsWith("é..."));
  CHECK_THAT(outcome.unsupported.back().what, Catch::StartsWith("more"));
}

TEST_CASE("a trap's report is short, however long the names and deep the calls", "[limits]") {
  const Outcome outcome = Sandbox().run(kDoubling + R"(doubled 16 f; eval "$r() { $r; }"; $r)");
  CHECK(trap_kind(outcome) == "depth");
  CHECK(summary(outcome).size() < 16 << 10);
}

TEST_CASE("no bill passes the slices granted", "[limits]") {
  std::string script = GENERATE("pay; echo paid", "f() { ((++n < 40)) && f; while :; do :; done; }; f", "");
  if (script.empty()) {
    for (int line = 0; line < 5000; ++line) script += "x=$line\n";  // the slices end inside its compile
  }
  CAPTURE(script.substr(0, 50));
  Sandbox sandbox;
  sandbox.command("pay", [](Call& call) {
    call.charge(1'000'000);
    return Reply{};
  });
  Run run = sandbox.start(script);
  for (int slice = 0; slice < 5; ++slice) REQUIRE(run.step(1000) == Step::Paused);
  run.cancel();
  REQUIRE(run.step() == Step::Done);
  CHECK(trap_kind(run.outcome()) == "cancelled");
  CHECK(run.outcome().out == "");
  CHECK(run.outcome().fuel <= 5000);
}

// Leaving a level by an exception takes about a microsecond, which is some 300 units.
TEST_CASE("a syntax error pays for each level that it cuts short", "[limits]") {
  const auto [level, script] = GENERATE(std::pair("'{ '", R"(eval "$r")"), std::pair("'$('", R"(eval "$r")"),
                                        std::pair("'('", R"(awk "BEGIN { x = $r")"), std::pair("'['", R"(jq -n "$r")"));
  CAPTURE(level, script);
  const uint64_t shallow = fuel_of(std::string("doubled 1 ") + level, script);
  CHECK(fuel_of(std::string("doubled 7 ") + level, script) > shallow + uint64_t{126} * 300);
}

// Each level is many native frames, and with no limit but memory, leaving them all took seconds.
TEST_CASE("awk's sorts nest no deeper than the depth limit", "[limits]") {
  const std::string sort = GENERATE(R"(asort(x, x, "by"))", R"(PROCINFO["sorted_in"] = "by"; for (k in x);)");
  const std::string program = "function by(i, a, j, b, x) { x[1]; x[2]; " + sort + " } BEGIN { by() }";
  CHECK(trap_kind(Sandbox().run("awk '" + program + "'")) == "depth");
}

TEST_CASE("an error pays for the argument that it quotes, even when nobody reads it", "[limits]") {
  const std::string command = GENERATE("cat", "ls", "rm", "mkdir", "head -n", "sort -k", "seq", "date -d", "cd",
                                       "printf %d", "kill", "declare", "shopt", "chmod +x", "stat", "cut -f", "");
  const std::string nowhere = GENERATE("2> /dev/null", "2>&-");
  CAPTURE(command, nowhere);
  constexpr uint64_t kBytes = 1 << 16;
  CHECK(fuel_of(R"(doubled 16 $'\1')", command + " \"$r\" " + nowhere) > kBytes / 16);
}

}  // namespace fuelsh::test
