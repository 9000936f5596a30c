// The regex engines agree with each other.
#include <catch2/catch.hpp>
#include <random>

#include "runtime/regex/backtracker.h"
#include "runtime/regex/dfa.h"
#include "runtime/regex/pcre.h"
#include "runtime/regex/re2_matcher.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

std::string pick(std::mt19937& random, std::initializer_list<const char*> choices) {
  return choices.begin()[random() % choices.size()];
}

std::string random_pattern(std::mt19937& random, int depth) {
  std::string pattern;
  for (size_t items = 1 + random() % 3; items > 0; --items) {
    if (random() % 8 == 0) pattern += pick(random, {"^", "$", "\\b"});
    if (depth > 0 && random() % 3 == 0) pattern += "(" + random_pattern(random, depth - 1) + ")";
    else pattern += pick(random, {"a", "b", "ab", " ", ".", "[ab]", "[^a]", "\\w"});
    pattern += pick(random, {"", "", "", "*", "+", "?", "{2}", "{1,3}"});
  }
  return random() % 4 == 0 ? pattern + "|" + random_pattern(random, 0) : pattern;
}

std::string random_text(std::mt19937& random) {
  std::string text;
  for (size_t length = random() % 14; length > 0; --length) text += pick(random, {"a", "a", "b", "c", " "});
  return text;
}

RegexSpan by_table(re::Dfa& dfa, std::string_view text) {
  for (size_t start = 0; start <= text.size(); ++start) {
    if (const size_t end = dfa.longest_end(text, start); end != kNowhere) return {start, end};
  }
  return {};
}

bool same(RegexSpan a, RegexSpan b) { return a.begin == b.begin && a.end == b.end; }

}  // namespace

TEST_CASE("the backtracker, the table, RE2 and PCRE2 find the same matches") {
  const Unmetered scope;
  std::mt19937 random(1);
  for (int round = 0; round < 600; ++round) {
    const std::string pattern = random_pattern(random, 2);
    const std::string_view patterns[] = {pattern};
    const re::Syntax syntax = re::parse(patterns, {.utf8 = false});
    CAPTURE(pattern);
    REQUIRE(syntax.error.empty());
    const re::Program program(syntax);
    re::Backtracker backtracker(program);
    re::Dfa dfa(program);
    const re::Re2Matcher re2(syntax);
    const Ref<Regex> pcre = re::pcre_regex(pattern, {.utf8 = false}).regex;
    for (int subject = 0; subject < 8; ++subject) {
      const std::string text = random_text(random);
      CAPTURE(text);
      RegexSpan expected[1];
      RegexSpan longest[1];
      RegexSpan first[1];
      const bool found = backtracker.search(text, 0, expected);
      REQUIRE(found == (dfa.earliest_end(text, 0) != kNowhere));
      REQUIRE(same(expected[0], by_table(dfa, text)));
      pcre->search(text, 0, first);
      REQUIRE(first[0].begin == expected[0].begin);
      if (!re2.suits(text)) continue;
      re2.search(text, {0, text.size()}, false, longest);
      REQUIRE(same(expected[0], longest[0]));
    }
  }
}

TEST_CASE("a file large enough for Hyperscan gives what a pipe does") {
  const Outcome outcome = Sandbox().run(R"(
    seq 10000000 12000000 > numbers; seq 1000 37 9000 > some
    whole=$(grep -cFf some numbers) piped=$(cat numbers | grep -cFf some)
    ((whole > 0 && whole == piped)) && echo same)");
  CHECK(outcome.out == "same\n");
}

TEST_CASE("a pattern costs the same in a sandbox that has met it before") {
  const char* const script = "for i in {1..200}; do [[ v$i.5 =~ ^v[0-9]+(x|\\.5) ]]; done";
  Sandbox used;
  used.run(script);
  Sandbox other;
  other.run("for i in {1..200}; do [[ v$i.5 =~ ^v[0-9]+(y|\\.5) ]]; done");
  CHECK(used.run(script).fuel == other.run(script).fuel);
}

}  // namespace fuelsh::test
