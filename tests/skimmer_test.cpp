// The skimmer accepts only what the parser would, and ends where it does.
#include "frontend/skimmer.h"

#include <catch2/catch.hpp>
#include <random>

#include "frontend/parser.h"
#include "runtime/base/caught.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

// Whether it was accepted.
bool check_skimming(const std::string& body, bool extglob) {
  const Unmetered unmetered;
  const std::string group = "{\n" + body + "\n}\n";
  const size_t length = skim_group(group, extglob);
  if (length == 0) return false;
  const std::string definition = "f() " + group.substr(0, length);
  const ParseState state{.extglob = extglob, .max_nesting = kDeepestSkimmed + 2};
  Arena arena;
  Parser parser(definition, 1, state, arena);
  const ast::Command* line = nullptr;
  const bool agrees = !caught<SyntaxError>([&] { line = parser.parse_line(); }) &&
                      parser.offset() == definition.size() && parser.warnings.empty() &&
                      line->as<ast::Sequence>().items.size == 1 &&
                      line->as<ast::Sequence>().items.first->kind == ast::CommandKind::Function &&
                      line->as<ast::Sequence>().items.first->as<ast::Block>().stands_alone;
  if (!agrees) FAIL_CHECK("extglob " << extglob << ":\n" << definition);
  return true;
}

}  // namespace

TEST_CASE("the skimmer agrees with the parser on the spec cases, and takes most of their lines") {
  size_t lines = 0;
  size_t taken = 0;
  for (const spec::Case& each : spec_cases()) {
    for (const bool extglob : {false, true}) check_skimming(each.script, extglob);
    for (size_t at = 0, end = 0; (end = each.script.find('\n', at)) != std::string::npos; at = end + 1, ++lines)
      taken += static_cast<size_t>(check_skimming(each.script.substr(at, end - at), true));
  }
  CHECK(taken > lines / 2);
}

TEST_CASE("the skimmer agrees with the parser on damaged lines") {
  constexpr std::string_view kPieces[] = {"\n",  " ", "\\", "\\\n", "'", "\"",  "`",     "$",  "${", "$(",
                                          "$((", "(", ")",  "))",   "{", "}",   "[",     "]",  "]]", ";",
                                          ";;",  "&", "|",  "<",    ">", "<<E", "\nE\n", "#",  "=",  "=(",
                                          "+=",  "!", "@(", ":",    "?", "$'",  "<(",    "\t", "-"};
  const char* rounds = std::getenv("FUELSH_SKIMMER_ROUNDS");
  std::mt19937 random(1);  // NOLINT(cert-msc32-c, cert-msc51-cpp): seeded
  size_t taken = 0;
  for (int round = rounds != nullptr ? std::stoi(rounds) : 40; round > 0; --round) {
    for (const spec::Case& each : spec_cases()) {
      const size_t start = each.script.rfind('\n', random() % (each.script.size() + 1)) + 1;
      std::string body = each.script.substr(start, each.script.find('\n', start + random() % 80) - start);
      for (auto changes = 1 + random() % 3; changes > 0; --changes) {
        const size_t at = random() % (body.size() + 1);
        body.replace(at, random() % 3, random() % 4 == 0 ? "" : kPieces[random() % std::size(kPieces)]);
      }
      taken += static_cast<size_t>(check_skimming(body, random() % 2 == 0));
    }
  }
  CHECK(taken > 1000);
}

}  // namespace fuelsh::test
