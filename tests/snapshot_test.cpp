// Snapshots: what they keep, and what the reader refuses.
#include <catch2/catch.hpp>
#include <random>

#include "tests/fuzz/altered_snapshot.h"
#include "tests/support.h"

namespace fuelsh::test {

using Catch::Contains;

TEST_CASE("a sample of each snapshot format opens whole", "[snapshot]") {
  Sandbox original;
  REQUIRE(original.run(read_text("tests/snapshots/setup.sh")).err.empty());
  const std::string show = read_text("tests/snapshots/show.sh");
  const std::string expected = read_text("tests/snapshots/shown.txt");
  CHECK(Sandbox::restore(original.snapshot()).run(show).out == expected);
  for (const std::string version : {"1", "2", "3"})
    CHECK(Sandbox::restore(read_text("tests/snapshots/version" + version + ".snapshot")).run(show).out == expected);
  CHECK(original.fork().run(show).out == expected);
  CHECK(original.run(show).out == expected);
}

TEST_CASE("whatever a spec case leaves behind survives a snapshot and a fork", "[snapshot]") {
  // Times would differ by the fuel that copying on write costs.
  const char* show =
      "set +eux; trap - DEBUG ERR RETURN EXIT; unset RANDOM SRANDOM SECONDS EPOCHREALTIME EPOCHSECONDS\n"
      "declare -p; declare -f; alias; shopt; echo $$ $- \"$@\"; /usr/bin/ls -iRs ~ /tmp";
  for (const spec::Case& each : spec_cases()) {
    INFO(each.file << ": " << each.name);
    Sandbox original({.limits = kSpecLimits});
    original.run(each.script);
    const std::string data = original.snapshot();
    Sandbox restored = Sandbox::restore(data, {.limits = kSpecLimits});
    CHECK((restored.snapshot() == data));
    Sandbox child = restored.fork();
    const std::string expected = original.run(show).out;
    CHECK(restored.run(show).out == expected);
    CHECK(child.run(show).out == expected);
  }
}

TEST_CASE("taking a snapshot changes nothing, and restored sandboxes agree exactly", "[snapshot]") {
  const char* script = "n=$((n + 1)); echo $n $RANDOM $$ >> log; date +%s.%N; mktemp; cat log";
  Sandbox saved;
  Sandbox untouched;
  saved.run(script), untouched.run(script);
  const std::string data = saved.snapshot();
  CHECK(summary(saved.run(script)) == summary(untouched.run(script)));
  CHECK(summary(Sandbox::restore(data).run(script)) == summary(Sandbox::restore(data).run(script)));
}

TEST_CASE("what a sandbox shares is in its snapshot once", "[snapshot]") {
  Sandbox sandbox;
  sandbox.run("seq 100000 > 0; s=$(<0); for i in {1..200}; do cp 0 $i; a[i]=$s; s+=x; done");
  const std::string data = sandbox.snapshot();
  CHECK(data.size() < 4'000'000);
  CHECK(Sandbox::restore(data, {.limits = {.memory = 8 << 20}}).run("wc -c < 200; echo ${#a[200]}").out ==
        "588895\n589093\n");
  CHECK_THROWS_WITH(Sandbox::restore(data, {.limits = {.memory = 1000}}), Contains("memory limit"));
}

TEST_CASE("a damaged snapshot is refused with its cause", "[snapshot]") {
  const std::string data = read_text("tests/snapshots/version1.snapshot");
  const auto changed = [&](size_t at) { return std::string(data).replace(at, 1, 1, static_cast<char>(data[at] ^ 2)); };
  CHECK_THROWS_WITH(Sandbox::restore(""), Contains("not a fuelsh snapshot"));
  CHECK_THROWS_WITH(Sandbox::restore(changed(9)), Contains("format version 513"));
  CHECK_THROWS_WITH(Sandbox::restore(data.substr(0, data.size() / 2)), Contains("ends too soon"));
  CHECK_THROWS_WITH(Sandbox::restore(data + '\n'), Contains("more after its end"));
  std::mt19937_64 random(1);
  for (int i = 0; i < 100; ++i)
    CHECK_THROWS_WITH(Sandbox::restore(changed(24 + random() % (data.size() - 24))), Contains("checksum"));
}

TEST_CASE("a variable's flags cannot be changed into a crash", "[snapshot]") {
  // A name's length, the name, and flags of two bytes, of which the first has the indexed array's bit.
  const auto with_flags = [](const std::string& name, int low, int high) {
    std::string data = fuzz::sample_snapshot();
    const size_t at = data.find(static_cast<char>(name.size()) + name) + 1 + name.size();
    REQUIRE((data[at] & 0x80) != 0);
    return data.replace(at, 2, {static_cast<char>(low | 0x80), static_cast<char>(high)});
  };
  CHECK(fuzz::use_altered_snapshot(with_flags("RANDOM", 0x02, 2)));
  CHECK_FALSE(fuzz::use_altered_snapshot(with_flags("RANDOM", 0x42, 2)));
  CHECK_FALSE(fuzz::use_altered_snapshot(with_flags("RANDOM", 0x02, 3)));
  CHECK_FALSE(fuzz::use_altered_snapshot(with_flags("RANDOM", 0x22, 2)));
  CHECK_FALSE(fuzz::use_altered_snapshot(with_flags("PIPESTATUS", 0, 2)));
  CHECK_FALSE(fuzz::use_altered_snapshot(with_flags("BASH_CMDS", 0x40, 2)));
  CHECK_FALSE(fuzz::use_altered_snapshot(with_flags("shared", 0, 2)));
}

TEST_CASE("a snapshot that is altered under a good checksum is refused or works", "[snapshot]") {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    std::string changes(4 * (1 + random() % 2), '\0');
    for (char& byte : changes) byte = static_cast<char>(random());
    CAPTURE(round);
    CHECK_NOTHROW(fuzz::alter_snapshot(changes));
  }
}

TEST_CASE("a restored sandbox's new shell has its environment and directory", "[snapshot]") {
  const auto new_shell = [](const std::string& data, const SandboxOptions& options = {}) {
    Sandbox restored = Sandbox::restore(Sandbox::restore(data, options).snapshot());
    restored.reset_shell();
    return restored.run("echo $MODE $PWD").out;
  };
  Sandbox original({.env = {{"MODE", "sample"}}, .cwd = "/srv/app"});
  original.run("MODE=changed; cd /tmp");
  CHECK(new_shell(original.snapshot()) == "sample /srv/app\n");
  CHECK(new_shell(original.snapshot(), {.env = {{"MODE", "given"}}, .cwd = "/etc"}) == "given /etc\n");
  CHECK(new_shell(read_text("tests/snapshots/version2.snapshot")) == "sample /home/user\n");
}

TEST_CASE("a host command is not replaced by the utility of its name after a restore", "[snapshot]") {
  const auto pretend = [](Call&) { return Reply{.out = "pretending\n"}; };
  Sandbox original({.files = {{"f", ""}}});
  original.command("rm", pretend);
  Sandbox restored = Sandbox::restore(Sandbox::restore(original.snapshot()).fork().snapshot());
  const Outcome outcome = restored.run("rm f; echo $?; xargs rm <<< f; ls");
  CHECK(outcome.out == "127\nf\n");
  CHECK_THAT(outcome.err, Contains("rm: this was a host command"));
  CHECK(outcome.unsupported.size() == 1);
  restored.command("rm", pretend);
  CHECK(restored.run("rm f").out == "pretending\n");
  CHECK_THAT(Sandbox::restore(read_text("tests/snapshots/version2.snapshot")).run("shred f").err,
             Contains("was a host command"));
}

TEST_CASE("a snapshot keeps an overlay's changes, and needs its mounts again", "[snapshot]") {
  const SandboxOptions options{.mounts = {{HostFolder("tests/snapshots", HostFolder::Access::Overlay), "/in"}}};
  Sandbox sandbox(options);
  sandbox.run("echo changed > /in/setup.sh; rm /in/shown.txt");
  const std::string data = sandbox.snapshot();
  CHECK_THROWS_WITH(Sandbox::restore(data), Contains("/in (overlay)"));
  CHECK(Sandbox::restore(data, options).run("cd /in; cat setup.sh shown.txt show.sh").out ==
        "changed\n" + read_text("tests/snapshots/show.sh"));

  Sandbox writer({.mounts = {{HostFolder("tests/snapshots", HostFolder::Access::ReadWrite), "/out"}}});
  CHECK_THROWS_WITH(writer.snapshot(), Contains("writes through"));
  CHECK_THROWS_WITH(writer.fork(), Contains("writes through"));
}

}  // namespace fuelsh::test
