// Where the profiler puts each unit of fuel.
#include <algorithm>
#include <catch2/catch.hpp>
#include <set>

#include "runtime/base/prices.h"
#include "tests/profile/profiled.h"

namespace fuelsh::test {
namespace {

template <class Item>
uint64_t sum_of(const std::vector<Item>& items) {
  uint64_t fuel = 0;
  for (const Item& item : items) fuel += item.fuel;
  return fuel;
}

void check_sums(const Profile& profile, uint64_t fuel) {
  CHECK(std::vector{profile.fuel, sum_of(profile.lines), sum_of(profile.functions), sum_of(profile.builtins),
                    sum_of(profile.stacks)} == std::vector<uint64_t>(5, fuel));
}

Profile::Line line(const Profile& profile, int number) {
  const auto found = std::ranges::find(profile.lines, number, &Profile::Line::line);
  return found != profile.lines.end() ? *found : Profile::Line{};
}

Profile::Callee named(const std::vector<Profile::Callee>& callees, const std::string& name) {
  const auto found = std::ranges::find(callees, name, &Profile::Callee::name);
  return found != callees.end() ? *found : Profile::Callee{};
}

// The frames are joined by " > ".
uint64_t fuel_of_stack(const Profile& profile, const std::string& wanted) {
  for (const Profile::Stack& stack : profile.stacks) {
    std::string joined;
    for (const std::string& frame : stack.frames) joined += (joined.empty() ? "" : " > ") + frame;
    if (joined == wanted) return stack.fuel;
  }
  return 0;
}

// A callee's total is the fuel of the stacks that it is in, unless some were cut short.
void check_totals(const Profile& profile) {
  std::map<std::pair<Profile::FrameKind, std::string>, uint64_t> totals;
  for (const Profile::Stack& stack : profile.stacks) {
    if (stack.kinds.back() == Profile::FrameKind::More) return;
    std::set<std::pair<Profile::FrameKind, std::string>> frames;
    for (size_t at = 0; at < stack.frames.size(); ++at) frames.emplace(stack.kinds[at], stack.frames[at]);
    for (const auto& frame : frames) totals[frame] += stack.fuel;
  }
  for (const Profile::Callee& each : profile.functions) {
    if (each.name != "(script)") CHECK(each.total_fuel == totals[{Profile::FrameKind::Function, each.name}]);
  }
  for (const Profile::Callee& each : profile.builtins) {
    if (each.name != "(shell)") CHECK(each.total_fuel == totals[{Profile::FrameKind::Builtin, each.name}]);
  }
}

Outcome run_in_slices(const std::string& script, const Limits& limits, uint64_t slice) {
  Sandbox sandbox({.limits = limits});
  Run run = sandbox.start(script, {.profile = true});
  while (run.step(slice) != Step::Done) {
  }
  return run.outcome();
}

const std::string kBusyScript = R"(count() { for ((i = 0; i < $1; i++)); do echo $i; done; }
trap 'count 3' EXIT
count 900 | sort -n | while read -r n; do
  x=$((n * 2))
done &
eval 'count 400' | tail -1
wait
)";

}  // namespace

TEST_CASE("profiling changes no spec case, and accounts for all its fuel in any slicing", "[profile]") {
  for (const spec::Case& each : spec_cases()) {
    INFO(each.name);
    const Outcome plain = run_within(kSpecLimits, each.script);
    const Outcome profiled = run_in_slices(each.script, kSpecLimits, kNoLimit);
    CHECK(summary(profiled) == summary(plain));
    check_sums(*profiled.profile, plain.fuel);
    check_totals(*profiled.profile);
    CHECK(to_json(*run_in_slices(each.script, kSpecLimits, 37).profile) == to_json(*profiled.profile));
  }
}

TEST_CASE("a run has no profile unless it asks", "[profile]") {
  Sandbox sandbox;
  CHECK(sandbox.run("echo", {.profile = true}).profile != nullptr);
  CHECK(sandbox.run("echo | cat").profile == nullptr);
}

TEST_CASE("a profile adds up wherever the fuel runs out", "[profile]") {
  const uint64_t needed = Sandbox().run(kBusyScript).fuel;
  for (uint64_t fuel = 0; fuel < needed; fuel += 1 + fuel / 40) {
    INFO(fuel);
    const Outcome outcome = run_in_slices(kBusyScript, {.fuel = fuel}, 1000);
    CHECK(summary(outcome) == summary(run_within({.fuel = fuel}, kBusyScript)));
    CHECK(outcome.profile->trap.value_or(Trap()).kind == "fuel");
    check_sums(*outcome.profile, fuel);
    check_totals(*outcome.profile);
  }
}

TEST_CASE("a profile adds up after each other kind of trap", "[profile]") {
  const auto [kind, script] = GENERATE(table<std::string, std::string>({
      {"memory", "f() { x=a; while :; do x+=$x; done; }; f | cat"},
      {"output", "yes | cat"},
      {"depth", "f() { eval f; }; f"},
      {"tasks", "while :; do sleep 9 & done"},
      {"files", "for ((i = 0; ; i++)); do : > $i; done"},
      {"deadlock", "mkfifo p; cat p | cat"},
  }));
  const Limits limits{.memory = 4 << 20, .output = 1000, .depth = 100, .tasks = 20, .files = 20};
  const Outcome outcome = run_in_slices(script, limits, kNoLimit);
  CHECK(trap_kind(outcome) == kind);
  CHECK(summary(outcome) == summary(run_within(limits, script)));
  check_sums(*outcome.profile, outcome.fuel);
}

TEST_CASE("a cancelled run has a profile of what it was billed", "[profile]") {
  Sandbox sandbox;
  Run run = sandbox.start("yes | sort", {.profile = true});
  run.step(50'000);
  run.cancel();
  REQUIRE(run.step(0) == Step::Done);
  check_sums(*run.outcome().profile, run.outcome().fuel);
}

TEST_CASE("fuel that is added on the way lands where it would have", "[profile]") {
  Sandbox sandbox({.limits = {.fuel = 20'000}});
  Run run = sandbox.start(kBusyScript, {.profile = true});
  while (run.step(7) != Step::Done) run.add_fuel(7);
  CHECK(to_json(*run.outcome().profile) == to_json(profile_of(kBusyScript)));
}

TEST_CASE("instructions that are paid for together each land on their own line", "[profile]") {
  const Profile profile = profile_of("x=1\nfor ((i = 0; i < 1000; i++)); do\n a=1\n b=$((x + 1))\n c=1; d=1\ndone");
  CHECK(line(profile, 4).fuel == 3000);  // IntLoad, AddK, IntStore
  // The first store to a variable may take the slow path.
  CHECK(line(profile, 3).fuel / 1000 == 1);
  CHECK(line(profile, 5).fuel / 1000 == 2);
  CHECK(line(profile, 2).hits == 1001);
  CHECK(line(profile, 5).hits == 1000);
}

TEST_CASE("a loop's set-up is on the loop's line", "[profile]") {
  const std::string loop = GENERATE("while false; do :; done", "for ((i = 0; i < 0; i++)); do :; done", "time :");
  const auto first_line = [](const std::string& next) { return line(profile_of("f() {\na=1\n" + next + "\n}\nf"), 2); };
  CHECK(first_line(loop).fuel == first_line("b=1").fuel);
  CHECK(line(profile_of("# a comment\n" + loop), 1).fuel == 0);
}

TEST_CASE("lines that never ran are listed, and cost nothing", "[profile]") {
  const Profile profile = profile_of(R"(# a comment
if false; then
  echo 3
fi
for x in; do
  echo 6
done
case a in
  a) echo 9 ;;
  b) echo 10 ;;
esac
unused() {
  echo 13
}
true ||
  echo 16
exit
echo 18
)");
  CHECK(profile.never_ran == std::vector{3, 6, 10, 13, 16, 18});
  for (const int number : profile.never_ran) CHECK(line(profile, number).fuel == 0);
  CHECK(line(profile, 1).fuel == 0);
  CHECK(profile_of("f() { :; }\ng() { :; }\ng").never_ran == std::vector{1});
}

TEST_CASE("text that was never compiled never ran", "[profile]") {
  CHECK(profile_of("echo\nfi\n\n# four\necho").never_ran == std::vector{2, 5});
  CHECK(profile_of("echo\n\necho", {.limits = {.fuel = 10}}).never_ran == std::vector{1, 3});
}

TEST_CASE("a script that is compiled a line at a time keeps its lines", "[profile]") {
  const Profile profile =
      profile_of("shopt -s extglob\nf() {\n  echo @(a|b)\n}\nif false; then\n  echo\nfi\nf\nf\nexit\necho\n");
  CHECK(line(profile, 3).hits == 2);
  CHECK(profile.never_ran == std::vector{6, 11});
}

TEST_CASE("stages and jobs stand on the line that started them, however they interleave", "[profile]") {
  const Profile piped = profile_of("f() {\nseq 100000 |\ntac |\ncat > out\n}\nf &\nseq 100000 > other");
  CHECK(fuel_of_stack(piped, "bash > f > 3: tac | > tac") == named(piped.builtins, "tac").fuel);
  CHECK(fuel_of_stack(piped, "bash > f > 2: seq 100000 | > seq") > 100'000);
  CHECK(line(piped, 3).hits == 1);
  // The job outlives the script's own last line.
  const Profile alone = profile_of("seq 100000 > other");
  CHECK(fuel_of_stack(piped, "bash > 7: seq 100000 > other > seq") ==
        Approx(fuel_of_stack(alone, "bash > 1: seq 100000 > other > seq")).margin(1));
  check_totals(piped);
}

TEST_CASE("recursion counts once in a total", "[profile]") {
  const Profile profile = profile_of("a() { (($1 == 0)) || b $(($1 - 1)); }\nb() { a $1 | cat; }\na 100");
  const Profile::Callee a = named(profile.functions, "a");
  const Profile::Callee b = named(profile.functions, "b");
  CHECK(a.calls == 101);
  CHECK(a.total_fuel == a.fuel + b.fuel);
  CHECK(b.total_fuel < a.total_fuel);
  check_sums(profile, profile.fuel);
}

TEST_CASE("code from elsewhere is on the line that ran it", "[profile]") {
  const std::string loop = "\n\nfor ((i = 0; i < 9000; i++)); do :; done\n";
  const auto [command, builtin] = GENERATE(table<std::string, std::string>({
      {"eval \"$loop\"", "eval"},
      {"source a.sh", "source"},
      {"bash -c \"$loop\"", "bash"},
      {"chmod +x a.sh; ./a.sh", "a.sh"},
      {"echo a.sh | xargs -P2 bash", "xargs"},
  }));
  const Profile profile = profile_of(":\n" + command + "\n:", {.env = {{"loop", loop}}, .files = {{"a.sh", loop}}});
  CHECK(line(profile, 2).fuel > 45'000);
  CHECK(line(profile, 2).hits == 1);
  CHECK(line(profile, 3).fuel < 10);
  CHECK(named(profile.builtins, builtin).total_fuel > 45'000);
  CHECK(named(profile.builtins, "(shell)").fuel > 45'000);
}

TEST_CASE("a function from an earlier run is on the line that calls it", "[profile]") {
  Sandbox sandbox;
  sandbox.run("f() {\n seq 1000\n}");
  const Profile profile = *sandbox.run(Program("f\n:"), {.profile = true}).profile;
  CHECK(profile.source == "f\n:");
  CHECK(line(profile, 1).fuel > named(profile.functions, "f").total_fuel);
  CHECK(line(profile, 2).fuel < 10);
  CHECK(fuel_of_stack(profile, "bash > f > seq") > 1000);
}

TEST_CASE("a trap's action counts as a function", "[profile]") {
  const Profile profile = profile_of("f() {\nseq 1000\n}\ntrap f EXIT\ntrap 'seq 999' ERR\nfalse");
  CHECK(fuel_of_stack(profile, "bash > (exit trap) > f > 2: seq 1000 > seq") > 1000);
  CHECK(named(profile.functions, "(error trap)").calls == 1);
  CHECK(line(profile, 6).fuel > 1000);
  const Profile debugged = profile_of("trap 'seq 999' DEBUG\nx=1\ny=1");
  CHECK(line(debugged, 1).fuel < 1000);
  CHECK(line(debugged, 3).fuel > 1000);
}

TEST_CASE("a host command is a builtin, with or without hooks", "[profile]") {
  Sandbox sandbox;
  sandbox.command("lookup", [](Call& call) {
    call.charge(5000);
    return Reply{};
  });
  if (GENERATE(false, true)) sandbox.set_hooks({.after_command = [](const CommandEvent& /*event*/) {}});
  const Outcome outcome = sandbox.run("f() { lookup; echo; }; f; f", {.profile = true});
  const Profile::Callee lookup = named(outcome.profile->builtins, "lookup");
  CHECK(lookup.calls == 2);
  CHECK(lookup.fuel >= 2 * (5000 + price::kHostCall));
  CHECK(named(outcome.profile->builtins, "echo").calls == 2);
  CHECK(named(outcome.profile->functions, "f").calls == 2);
  check_sums(*outcome.profile, outcome.fuel);
}

TEST_CASE("a script cannot make its profile grow without end", "[profile]") {
  const Profile names = profile_of(R"(for i in {1..6000}; do f=$i$long; eval "$f() { :; }; $f"; done)",
                                   {.env = {{"long", std::string(500, 'f')}}});
  CHECK(names.functions.size() <= 4097);
  CHECK(named(names.functions, "(others)").calls > 1000);
  CHECK(std::ranges::all_of(names.functions, [](const auto& each) { return each.name.size() < 110; }));
  check_sums(names, names.fuel);

  const Profile paths = profile_of("a() { (($1)) && { a $(($1 - 1)); b $(($1 - 1)); }; }\nb() { a $1; }\na 14");
  size_t frames = 0;
  for (const Profile::Stack& stack : paths.stacks) frames += stack.frames.size();
  CHECK(frames < 320'000);
  CHECK(paths.stacks.back().frames.back() == "(more)");
  CHECK(named(paths.functions, "a").calls == (1 << 15) - 1);
  check_sums(paths, paths.fuel);
}

}  // namespace fuelsh::test
