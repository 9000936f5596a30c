// Forks: independent of each other, cheap, and freed.
#include <catch2/catch.hpp>
#include <thread>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

constexpr const char* kSetUp = R"(
  text=$(seq 100); list=({1..100}); declare -A table=([a]=$text); seq 1000 > file; mkdir d; alias x=y
  f() { case $1 in a*b) text+=$1 list+=("$1") table[$1]=1; echo "$1" >> file; touch "d/$1";; esac; })";
constexpr const char* kChange = R"(
  for i in {1..50}; do f "a${i}b"; declare "new$i=$i"; done; unalias x; wc -l < file; ls d | wc -l
  echo ${#text} ${#list[@]} ${#table[@]} $RANDOM)";

}  // namespace

TEST_CASE("forks do not see each other, in their output or their fuel", "[fork][threads]") {
  std::optional<Sandbox> parent(std::in_place);
  parent->run(kSetUp);
  const Outcome alone = parent->fork().run(kChange);
  CHECK(alone.out.starts_with("1050\n50\n482 150 51 "));

  std::vector<Sandbox> boxes;
  boxes.reserve(4);
  for (int i = 0; i < 3; ++i) boxes.push_back(parent->fork());
  boxes.push_back(std::move(*parent));
  parent.reset();
  std::vector<std::string> results(boxes.size());
  {
    std::vector<std::jthread> threads;
    threads.reserve(boxes.size());
    for (size_t i = 0; i < boxes.size(); ++i)
      threads.emplace_back([&, i] { results[i] = summary(Sandbox(std::move(boxes[i])).run(kChange)); });
  }
  for (const std::string& result : results) CHECK(result == summary(alone));
}

TEST_CASE("a sandbox that is forked after every run does not fill its memory", "[fork]") {
  Sandbox sandbox({.limits = {.memory = 4 << 20}});
  std::vector<Sandbox> kept;
  for (int round = 1; round <= 300; ++round) {
    REQUIRE(trap_kind(sandbox.run("((++round)); { echo $round; head -c 200000 /dev/urandom; } > file")) == "none");
    Sandbox child = sandbox.fork();
    if (round % 100 == 0) kept.push_back(std::move(child));
  }
  CHECK(kept[0].run("head -1 file").out == "100\n");
  CHECK(kept[2].run("echo $round").out == "300\n");
}

TEST_CASE("a long line of forks is freed without recursion", "[fork]") {
  Sandbox sandbox({.limits = {.memory = kNoLimit}});
  sandbox.write_file("large", std::string(100 << 20, 'x'));  // so that the line is never worth compacting
  for (int i = 0; i < 20'000; ++i) {
    sandbox.set_variable("n", std::to_string(i));
    sandbox = sandbox.fork();
  }
  CHECK(sandbox.run("echo $n").out == "19999\n");
}

TEST_CASE("a fork has its parent's commands and hooks, and counts its memory", "[fork]") {
  Sandbox parent({.limits = {.memory = 1 << 20}});
  int exits = 0;
  parent.command("answer", [](Call&) { return Reply{"42\n"}; });
  parent.set_hooks({.at_exit = [&](const Outcome&) { ++exits; }});
  parent.write_file("half", std::string(600'000, 'x'));
  Sandbox child = parent.fork();
  CHECK(child.run("answer").out == "42\n");
  CHECK(trap_kind(child.run("tr x y < half > more")) == "memory");
  CHECK(exits == 2);
}

}  // namespace fuelsh::test
