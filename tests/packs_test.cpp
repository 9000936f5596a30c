// What holds without any pack. The tests that need them are in tests/python/packs.
#include <catch2/catch.hpp>

#include "tests/host_variable.h"
#include "tests/support.h"

namespace fuelsh::test {

TEST_CASE("l_a_missing_pack_says_how_to_get_it") {
  const HostVariable nowhere("FUELSH_PACKS", "/nonexistent");
  const Outcome outcome = run_command({"batch"}, R"({"script": "python3 -c pass; echo $?; sqlite3"})");
  CHECK_THAT(outcome.out, Catch::Contains(R"("status": 127, "stdout": "127\n")") &&
                              Catch::Contains(R"("what": "the python pack is not installed; install the package)") &&
                              Catch::Contains(R"("what": "the sqlite pack is not installed)"));
}

TEST_CASE("what is no pack is refused with the cause") {
  CHECK_THROWS_WITH(Sandbox({.packs = {"missing.so"}}), Catch::Contains("missing.so: cannot open"));
  CHECK_THAT(run_command({"--pack", "README.md", "-c", ":"}).err, Catch::Contains("README.md: invalid ELF header"));
}

}  // namespace fuelsh::test
