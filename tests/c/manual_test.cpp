// The man page against --help.
#include <catch2/catch.hpp>
#include <set>
#include <sstream>

#include "host/cli/arguments.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

std::string manual() {
  std::string text = read_text("docs/fuelsh.1");
  Catch::replaceInPlace(text, "\\-", "-");
  return text;
}

std::set<std::string> options_in(std::string text) {
  std::replace_if(text.begin(), text.end(), [](unsigned char c) { return std::isalpha(c) == 0 && c != '-'; }, ' ');
  std::set<std::string> options;
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const bool is_short = word.size() == 2 && word[0] == '-' && word[1] != '-';
    if (is_short || (word.starts_with("--") && word.size() > 2)) options.insert(word);
  }
  return options;
}

}  // namespace

TEST_CASE("the man page has an entry for each option of --help, and for no other", "[manual]") {
  std::string entries;
  const std::vector<std::string> lines = lines_of(manual());
  for (size_t at = 1; at < lines.size(); ++at) {
    if (lines[at - 1] == ".TP") entries += lines[at] + '\n';
  }
  CHECK(options_in(entries) == options_in(cli::help_text() + " --help --version"));
}

TEST_CASE("the man page has the subcommands and the defaults of --help", "[manual]") {
  const std::string page = manual();
  int compared = 0;
  for (const std::string& line : lines_of(cli::help_text())) {
    INFO(line);
    std::string first, second;
    std::istringstream(line) >> first >> second;
    if (first == "fuelsh" && std::isalpha(second[0]) != 0) {
      CHECK(page.find("\n.B fuelsh " + second + '\n') != std::string::npos);
      ++compared;
    } else if (line.starts_with("  -") && line.ends_with(')')) {
      const size_t entry = page.find(".TP\n.BI " + first + ' ');  // one that takes a value
      REQUIRE(entry != std::string::npos);
      CHECK_THAT(page.substr(entry, page.find("\n.TP", entry) - entry), Catch::Contains(line.substr(line.rfind('('))));
      ++compared;
    }
  }
  CHECK(compared > 10);
}

}  // namespace fuelsh::test
