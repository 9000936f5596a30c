// The source tree itself: generated files, the direction of includes, and the ledger of limitations.
#include <algorithm>
#include <catch2/catch.hpp>
#include <map>
#include <set>

#include "runtime/base/prices.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

std::string row(std::initializer_list<std::string_view> cells) {
  std::string text = "|";
  for (const std::string_view cell : cells) {
    text += ' ';
    for (const char c : cell) text.append(std::string_view("|<*$\\").find(c) != std::string::npos ? "\\" : "") += c;
    text += " |";
  }
  return text + '\n';
}

// The page is written by hand down to the heading of the price list.
std::string fuel_page() {
  const std::string heading = "## The price list\n";
  const std::string page = read_text("docs/fuel.md");
  std::string syntax;
  std::string events;
  std::string rates;
#define SYNTAX(name, fuel, meaning) syntax += row({#name, #fuel, meaning});
#include "compiler/syntax_prices.def"
#define PRICE(name, fuel, meaning) events += row({#name, #fuel, meaning});
#define RATE(name, fuel, meaning) rates += row({#name, #fuel, meaning});
#include "runtime/base/prices.def"
  return page.substr(0, page.find(heading)) + heading + "\nThese are the prices of fuel version " +
         std::to_string(kFuelVersion) +
         ". `./dev regen` writes them here from `compiler/syntax_prices.def` and\n`runtime/base/prices.def`.\n\n"
         "### Syntax\n\n| Syntax | Fuel | Buys |\n|---|--:|---|\n" +
         syntax + "\n### Events\n\n| Price | Fuel | Buys |\n|---|--:|---|\n" + events +
         "\n### Sizes\n\n| Rate | Fuel per 64 bytes | Buys |\n|---|--:|---|\n" + rates;
}

std::string opcode_page() {
  std::string page =
      "# Instructions\n\nGenerated from `compiler/opcodes.def` by `./dev regen`. `fuelsh disasm` shows a script's "
      "instructions, and\n`compiler/opcodes.h` explains the kinds of operand. An instruction has no price of its own: "
      "[fuel](fuel.md) is for syntax.\n\n| Instruction | A | B | C | Meaning |\n|---|---|---|---|---|\n";
  const auto kind = [](std::string_view name) { return name == "None" ? "" : name; };
#define OP(name, style, a, b, c, meaning) page += row({#name, kind(#a), kind(#b), kind(#c), meaning});
#include "compiler/opcodes.def"
  return page;
}

// A pinned file has each script on a line that starts with "$ ", and what it gives below it.
void check_pinned(const std::string& path, std::string (*answer)(const std::string& script)) {
  std::string text;
  for (const std::string& line : lines_of(read_text(path))) {
    if (line.starts_with('#')) text += line + '\n';
    if (line.starts_with("$ ")) text += '\n' + line + '\n' + answer(line.substr(2));
  }
  check_generated(path, text);
}

// Each room, and the others that it may include.
const std::map<std::string, std::vector<std::string>> kRooms = {
    {"runtime", {}},
    {"frontend", {"runtime/base"}},
    {"compiler", {"frontend", "runtime/base"}},
    {"vm", {"compiler", "frontend", "runtime"}},
    {"wasi", {"runtime"}},
    {"builtins", {"runtime", "wasi"}},
    {"host", {"builtins", "compiler", "frontend", "runtime", "vm", "wasi"}},
};

// Everything of the shape L-AREA-NNN.
std::vector<std::string> ids_in(const std::string& text) {
  std::vector<std::string> ids;
  for (size_t at = 0; (at = text.find("L-", at)) != std::string::npos; at += 2) {
    const size_t dash = text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", at + 2);
    if (dash == at + 2 || dash == std::string::npos || text[dash] != '-') continue;
    if (std::min(text.find_first_not_of("0123456789", dash + 1), text.size()) == dash + 4)
      ids.push_back(text.substr(at, dash + 4 - at));
  }
  return ids;
}

std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> cells;
  for (size_t start = 1, at = 1; at < line.size(); ++at) {
    if (line[at] != '|' || line[at - 1] == '\\') continue;
    cells.push_back(Catch::trim(line.substr(start, at - start)));
    start = at + 1;
  }
  return cells;
}

}  // namespace

TEST_CASE("the generated docs are up to date", "[generated]") {
  check_generated("docs/builtins.json", run_command({"builtins", "--json"}).out);
  check_generated("docs/builtins.md", run_command({"builtins"}).out);
  check_generated("docs/fuel.md", fuel_page());
  check_generated("docs/opcodes.md", opcode_page());
}

TEST_CASE("the pinned scripts cost what they did", "[generated]") {
  check_pinned("tests/pinned/fuel.txt", [](const std::string& script) {
    const Outcome outcome = Sandbox().run(script);
    CHECK(outcome.err == "");
    return std::to_string(outcome.fuel) + '\n';
  });
}

TEST_CASE("the pinned scripts compile as they did", "[generated]") {
  check_pinned("tests/pinned/bytecode.txt", [](const std::string& script) { return disassemble(script); });
}

TEST_CASE("includes point one way") {
  const std::string directive = "#include \"";
  for (const auto& [room, others] : kRooms) {
    for (const std::string& path : files_under(room)) {
      for (const std::string& line : lines_of(read_text(path))) {
        if (!line.starts_with(directive)) continue;
        const auto is_in = [&](const std::string& folder) { return line.starts_with(directive + folder + '/'); };
        INFO(path << ": " << line);
        CHECK((is_in(room) || std::any_of(others.begin(), others.end(), is_in)));
      }
    }
  }
}

TEST_CASE("each limitation has its own ID and real evidence, and each ID that is cited exists") {
  const std::vector<spec::Case> cases = spec::read_cases("spec_cases");
  std::set<std::string> tests;
  for (const spec::Case& each : cases) tests.insert(each.name);
  for (const Catch::TestCase& each : Catch::getRegistryHub().getTestCaseRegistry().getAllTests())
    tests.insert(each.name);
  const std::string opening = "test(\"";
  for (const std::string& path : files_under("tests/web")) {
    for (const std::string& line : lines_of(read_text(path))) {
      if (line.starts_with(opening)) tests.insert(line.substr(opening.size(), line.find("\",") - opening.size()));
    }
  }

  const std::string definition = "def test_";
  for (const std::string& path : files_under("tests/python/packs")) {
    for (const std::string& line : lines_of(read_text(path))) {
      if (line.starts_with(definition))
        tests.insert(line.substr(definition.size(), line.find('(') - definition.size()));
    }
  }

  std::set<std::string> ids;
  for (const std::string& line : lines_of(read_text("LIMITATIONS.md"))) {
    if (!line.starts_with("| L-")) continue;
    INFO(line);
    const std::vector<std::string> cells = cells_of(line);
    REQUIRE(cells.size() == 4);
    CHECK(std::count(cells.begin(), cells.end(), "") == 0);
    CHECK(ids_in(cells[0]) == std::vector{cells[0]});
    CHECK(ids.insert(cells[0]).second);
    if (cells[3] == "stance" || cells[3] == "removed") continue;
    for (const Catch::StringRef piece : Catch::splitStringRef(cells[3], ',')) {
      const std::string name = Catch::trim(std::string(piece));
      CHECK((name.starts_with("`l_") && name.ends_with('`') && tests.contains(name.substr(1, name.size() - 2))));
    }
  }

  for (const spec::Case& each : cases) {
    if (!each.skip.empty() && ids_in(each.skip).empty()) FAIL_CHECK(each.name << " is skipped, and cites no row");
  }
  std::vector<std::string> folders = {"spec_cases", "docs"};
  for (const auto& [room, others] : kRooms) folders.push_back(room);
  for (const std::string& folder : folders) {
    for (const std::string& path : files_under(folder)) {
      for (const std::string& id : ids_in(read_text(path))) {
        if (!ids.contains(id)) FAIL_CHECK(path << " cites " << id << ", which has no row");
      }
    }
  }
}

}  // namespace fuelsh::test
