// What no spec case can show of git: hostile packs, and traps in the middle of a command.
#include <catch2/catch.hpp>

#include "tests/git_packs.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

constexpr const char* kGitStart =
    "git config --global user.name A; git config --global user.email a@b; git init -qb main\n";

Outcome read_from_pack(const HandmadePack& pack, const std::string& digits) {
  Sandbox sandbox({.limits = {.fuel = 50'000'000, .memory = 64 << 20}});
  sandbox.run(kGitStart);
  sandbox.write_file(".git/objects/pack/p.pack", pack.pack());
  sandbox.write_file(".git/objects/pack/p.idx", pack.index());
  return sandbox.run("git cat-file -s " + digits);
}

// Copies the whole base, which must be under 16 MiB, that many times.
std::string repeating_delta(uint64_t base_size, uint64_t times) {
  std::string delta = HandmadePack::number(base_size) + HandmadePack::number(base_size * times);
  while (times-- > 0)
    delta +=
        {'\xF0', static_cast<char>(base_size), static_cast<char>(base_size >> 8), static_cast<char>(base_size >> 16)};
  return delta;
}

TEST_CASE("a delta bomb meets the memory limit", "[git]") {
  HandmadePack pack;
  pack.add(HandmadePack::kBlob, std::string(1000, 'x'));
  pack.add(HandmadePack::kDelta, repeating_delta(1000, 10'000), HandmadePack::id(1));
  pack.add(HandmadePack::kDelta, repeating_delta(10'000'000, 10'000), HandmadePack::id(2));
  CHECK(read_from_pack(pack, "0202").out == "10000000\n");
  CHECK(trap_kind(read_from_pack(pack, "0303")) == "memory");
}

TEST_CASE("a damaged delta is git's error", "[git]") {
  HandmadePack pack;
  pack.add(HandmadePack::kBlob, "base");
  pack.add(HandmadePack::kDelta, repeating_delta(5, 1), HandmadePack::id(1));  // made for another base
  pack.add(HandmadePack::kDelta, repeating_delta(4, 1), HandmadePack::id(4));  // these two make a circle
  pack.add(HandmadePack::kDelta, repeating_delta(4, 1), HandmadePack::id(3));
  pack.add(HandmadePack::kDelta, repeating_delta(4, 1), HandmadePack::id(9));  // no such base
  for (const char* digits : {"0202", "0303", "0505"}) {
    const Outcome outcome = read_from_pack(pack, digits);
    CHECK(outcome.status == 128);
    CHECK_THAT(outcome.err, Catch::Contains("(stored in .git/objects/pack/p.pack) is corrupt"));
  }
}

TEST_CASE("a trap anywhere in a git command leaves a repository that opens", "[git]") {
  Sandbox start;
  REQUIRE(start
              .run(std::string(kGitStart) + R"(mkdir d; seq 9 > a; seq 5 > d/b; git add .; git commit -qm one
      git checkout -qb side; echo s >> a; git mv d e; git commit -qam two; git checkout -q main
      echo m >> a; git commit -qam three; git tag v; echo new > n; echo x >> d/b; git stash -qu)")
              .status == 0);
  const char* command = GENERATE("echo y > d/c; git add -A; git commit -qm four", "git checkout -q side",
                                 "git merge side", "git cherry-pick side", "git stash pop; git stash -u",
                                 "git reset --hard HEAD~", "git branch -m side other", "git branch -m new");
  const uint64_t whole = start.fork().run(command).fuel;
  for (uint64_t fuel = whole / 60; fuel < whole; fuel += whole / 60) {
    CAPTURE(command, fuel);
    Sandbox sandbox = start.fork();
    REQUIRE(trap_kind(sandbox.run(command, {.limits = Limits{.fuel = fuel}})) == "fuel");
    const Outcome after = sandbox.run(R"(set -e; git status; git diff HEAD; git log --all -p; git stash list; git reflog
        git reset -q --hard; git commit -q --allow-empty -m more; git log --all --format=%s)");
    CHECK(after.err.empty());
    CHECK_THAT(after.out, Catch::Contains("\ntwo\n") && Catch::Contains("\nthree\n"));
  }
}

}  // namespace
}  // namespace fuelsh::test
