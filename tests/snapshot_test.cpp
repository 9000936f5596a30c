// Snapshots: what they keep, and what the reader refuses.
#include <catch2/catch.hpp>
#include <random>

#include "tests/support.h"

namespace fuelsh::test {

using Catch::Contains;

TEST_CASE("a sample of each snapshot format opens whole", "[snapshot]") {
  Sandbox original;
  REQUIRE(original.run(read_text("tests/snapshots/setup.sh")).err.empty());
  const std::string show = read_text("tests/snapshots/show.sh");
  const std::string expected = read_text("tests/snapshots/shown.txt");
  CHECK(Sandbox::restore(original.snapshot()).run(show).out == expected);
  CHECK(Sandbox::restore(read_text("tests/snapshots/version1.snapshot")).run(show).out == expected);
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
  CHECK_THROWS_WITH(Sandbox::restore(changed(8)), Contains("format version 3"));
  CHECK_THROWS_WITH(Sandbox::restore(data.substr(0, data.size() / 2)), Contains("ends too soon"));
  CHECK_THROWS_WITH(Sandbox::restore(data + '\n'), Contains("more after its end"));
  std::mt19937_64 random(1);
  for (int i = 0; i < 100; ++i)
    CHECK_THROWS_WITH(Sandbox::restore(changed(24 + random() % (data.size() - 24))), Contains("checksum"));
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
