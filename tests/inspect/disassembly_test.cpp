// tests/pinned/bytecode.txt shows the layout. These check what it says.
#include <catch2/catch.hpp>

#include "tests/support.h"

namespace fuelsh::test {
namespace {

using Catch::Contains;

TEST_CASE("a loop's rounds cost what its blocks say", "[disasm]") {
  const auto loop = [](int rounds) {
    return "for ((i = 0; i < " + std::to_string(rounds) + "; i++)); do ((n += i * 3)); done";
  };
  const std::vector<std::string> lines = lines_of(disassemble(loop(1000)));
  const std::string heading = "  block, fuel ";
  uint64_t round = 0;
  bool in_loop = false;
  uint64_t block = 0;
  for (const std::string& line : lines) {
    if (line.starts_with(heading)) block = std::stoull(line.substr(heading.size()));
    in_loop |= line.find("Multiply") != std::string::npos;
    if (in_loop) round += std::exchange(block, 0);
    if (in_loop && line.find("Jump") != std::string::npos) break;
  }
  CHECK(Sandbox().run(loop(2000)).fuel - Sandbox().run(loop(1000)).fuel == 1000 * round);
}

TEST_CASE("source lines stand beside their instructions", "[disasm]") {
  const std::string listing = disassemble("# a comment\n\nf() {\n\techo 'caf\xc3\xa9' # \x1b[2J\n}\nf\n");
  CHECK_THAT(listing, Contains("  3 | f() {\n"));
  CHECK_THAT(listing, Contains("  4 | echo 'caf\xc3\xa9' # \\x1b[2J\n"));
  CHECK_THAT(listing, Contains("  6 | f\n"));
  CHECK_THAT(listing, !Contains("comment"));
}

TEST_CASE("a listing keeps to its limits", "[disasm]") {
  CHECK_THROWS_WITH(disassemble("echo $x{1..99999999999}", {.memory = 1 << 20}), Contains("--memory"));
  CHECK_THROWS_WITH(disassemble("echo $x{1..99999999999}", {.fuel = 100'000}), Contains("--fuel"));
}

}  // namespace
}  // namespace fuelsh::test
