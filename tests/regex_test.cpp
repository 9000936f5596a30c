// The regex engines agree with each other, and with PCRE2.
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <catch2/catch.hpp>
#include <memory>

#include "runtime/regex/backtracker.h"
#include "runtime/regex/dfa.h"
#include "runtime/regex/lockstep.h"
#include "runtime/regex/quick_matcher.h"
#include "tests/random_patterns.h"
#include "tests/support.h"

namespace fuelsh::test {
namespace {

struct Engines {
  explicit Engines(re::Syntax parsed) : syntax(std::move(parsed)) {
    program.filter = re::StartFilter::for_program(program);
    dfa.emplace(program);
  }

  re::Syntax syntax;
  re::Program program{syntax, re::required_texts(syntax)};
  re::Backtracker backtracker{program};
  std::optional<re::Dfa> dfa;
};

re::Syntax parsed(std::string_view pattern, RegexSyntax syntax) { return re::parse({&pattern, 1}, {.syntax = syntax}); }

using Spans = std::vector<size_t>;  // each group's start and end

// The groups of a match, or none.
template <class Search>
Spans spans_of(size_t groups, const Search& search) {
  std::vector<RegexSpan> found(groups + 1);
  Spans spans;
  if (!search(std::span(found))) return spans;
  for (const RegexSpan span : found) spans.insert(spans.end(), {span.begin, span.end});
  return spans;
}

class Pcre {
 public:
  explicit Pcre(const std::string& pattern) {
    int error = 0;
    size_t offset = 0;
    const uint32_t flags = PCRE2_UTF | PCRE2_UCP | PCRE2_NO_AUTO_POSSESS | PCRE2_NO_START_OPTIMIZE;
    code_.reset(
        pcre2_compile(reinterpret_cast<PCRE2_SPTR>(pattern.c_str()), pattern.size(), flags, &error, &offset, nullptr));
    pcre2_jit_compile(code_.get(), PCRE2_JIT_COMPLETE);
  }

  bool compiled() const { return code_ != nullptr; }
  // Nothing if it met one of its limits.
  std::optional<Spans> search(const std::string& text, size_t from, size_t groups, uint32_t options = 0) const {
    const int count = pcre2_match(code_.get(), reinterpret_cast<PCRE2_SPTR>(text.c_str()), text.size(), from, options,
                                  results_.get(), nullptr);
    if (count < PCRE2_ERROR_NOMATCH || count == 0) return std::nullopt;
    const size_t* const offsets = pcre2_get_ovector_pointer(results_.get());
    Spans spans(offsets, offsets + 2 * std::max(count, 0));
    if (count > 0) spans.resize(2 * (groups + 1), kNowhere);
    return spans;
  }

 private:
  std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> code_{nullptr, pcre2_code_free};
  std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> results_{pcre2_match_data_create(100, nullptr),
                                                                          pcre2_match_data_free};
};

RegexSpan by_table(Engines& engines, std::string_view text) {
  for (size_t start = 0; start <= text.size(); start = engines.program.after_character(text, start)) {
    if (const size_t end = engines.dfa->longest_end(text, start); end != kNowhere) return {start, end};
  }
  return {};
}

int64_t fuel_of_search(const std::string& command, int doublings) {
  const Outcome outcome = Sandbox().run("s=ab; for _ in {1.." + std::to_string(doublings) + "}; do s+=$s; done; " +
                                        command + " <<<\"${s}z\" | wc -l");
  REQUIRE(outcome.err.empty());
  return static_cast<int64_t>(outcome.fuel);
}

}  // namespace

TEST_CASE("regex: the backtracker, the table and lockstep find the same POSIX matches") {
  const Unmetered scope;
  RandomPatterns random(RandomPatterns::Posix);
  for (int round = 0; round < 600; ++round) {
    const std::string pattern = random.pattern(2);
    CAPTURE(pattern);
    Engines engines(parsed(pattern, RegexSyntax::Extended));
    for (int subject = 0; subject < 8; ++subject) {
      const std::string text = random.subject();
      CAPTURE(text);
      const Spans expected = spans_of(0, [&](auto groups) { return engines.backtracker.search(text, 0, groups); });
      REQUIRE(expected.empty() == (engines.dfa->earliest_end(text, 0) == kNowhere));
      REQUIRE(expected == spans_of(0, [&](auto groups) { return re::report_match(by_table(engines, text), groups); }));
      REQUIRE(expected == spans_of(0, [&](auto groups) {
                return re::search_in_lockstep(engines.program, text, {0, text.size()}, groups);
              }));
    }
  }
}

TEST_CASE("regex: Perl syntax finds the matches and groups that PCRE2 does") {
  const Unmetered scope;
  RandomPatterns random(GENERATE(RandomPatterns::Perl, RandomPatterns::PerlWithReferences));
  for (int round = 0; round < 1500; ++round) {
    const std::string pattern = random.pattern(2);
    CAPTURE(pattern);
    const Pcre pcre(pattern);
    re::Syntax syntax = parsed(pattern, RegexSyntax::Perl);
    if (syntax.error.starts_with("recursive call")) continue;  // PCRE2 finds that out only as it matches
    REQUIRE(syntax.error.empty() == pcre.compiled());
    if (!pcre.compiled()) continue;
    Engines engines(std::move(syntax));
    for (int subject = 0; subject < 6; ++subject) {
      const std::string text = random.subject();
      const bool noting = subject % 2 == 1;
      const size_t groups = subject % 3 == 0 ? 0 : engines.syntax.groups;
      for (size_t from = 0; from <= text.size();) {
        CAPTURE(text, from, noting);
        std::optional<Spans> expected = pcre.search(text, from, groups);
        if (!expected) break;
        engines.backtracker.note_from_the_start(noting);
        const Spans found =
            spans_of(groups, [&](auto spans) { return engines.backtracker.search(text, from, spans, from > 0); });
        // PCRE2's JIT and its interpreter each have a few faults of their own.
        if (found != *expected) expected = pcre.search(text, from, groups, PCRE2_NO_JIT);
        if (!expected) break;
        REQUIRE(found == *expected);
        if (expected->empty()) break;
        REQUIRE(engines.dfa->earliest_end(text, from) <= (*expected)[1]);
        from = std::max((*expected)[1], engines.program.after_character(text, from));
      }
    }
  }
}

TEST_CASE("regex: the quick matcher finds the matches and groups that the backtracker does") {
  const Unmetered scope;
  const auto dialect = GENERATE(RandomPatterns::Posix, RandomPatterns::Perl, RandomPatterns::PerlWithReferences);
  RandomPatterns random(dialect);
  int answers = 0;
  for (int round = 0; round < 1200; ++round) {
    const std::string pattern = random.pattern(round % 3);
    const std::string_view source = pattern;
    const RegexOptions options{.syntax = dialect == RandomPatterns::Posix ? RegexSyntax::Extended : RegexSyntax::Perl,
                               .ignore_case = round % 7 == 0,
                               .utf8 = round % 5 != 0,
                               .by_line = round % 4 == 0,
                               .whole_word = round % 11 == 0};
    re::Syntax syntax = re::parse({&source, 1}, options);
    if (!syntax.error.empty()) continue;
    Engines engines(std::move(syntax));
    const std::unique_ptr<re::QuickMatcher> quick = re::QuickMatcher::for_program(engines.program);
    for (int subject = 0; quick && subject < 8; ++subject) {
      const std::string text = subject % 2 == 0 ? random.subject() : random.long_subject(true);
      const size_t groups = subject % 3 == 0 ? 0 : engines.syntax.groups;
      for (size_t from = 0; from <= text.size(); ++answers) {
        re::QuickMatcher::Answer answer{};
        const Spans found = spans_of(groups, [&](auto spans) {
          answer = quick->search(text, from, spans);
          return answer == re::QuickMatcher::Answer::Yes;
        });
        if (answer == re::QuickMatcher::Answer::GaveUp) break;
        const Spans expected = spans_of(groups, [&](auto all) { return engines.backtracker.search(text, from, all); });
        if (found != expected) {
          CAPTURE(round, pattern, text, from);
          CHECK(found == expected);
          break;
        }
        if (expected.empty()) break;
        from = std::max(expected[1], engines.program.after_character(text, from));
      }
    }
  }
  CHECK(answers > 2000);
}

TEST_CASE("regex: a long line costs in proportion to its length") {
  const std::string command =
      GENERATE("grep -oP 'a(?=.*z)'", "grep -oP '(?=.*y)b|z'", "grep -oP 'a.*y|b'", "grep -oP '(?>(?:a|b)*)y|z'",
               "grep -oP '[ab]++y|z'", "grep -oP '(?!(?:ab)*?z)a.*?y|z'", "grep -oP '(?<=a)b.*b.*[xy]'",
               "grep -oP '(a|b|ab)*[xy]'", "grep -oE 'a[ab]*y|z'", "grep -oE 'a.*y|b'", "sed -E 's/(a|b)+/\\1/'",
               "jq -R 'gsub(\"a(?=.*z)\"; \"\")'");
  CAPTURE(command);
  CHECK(fuel_of_search(command, 13) < 6 * fuel_of_search(command, 11));
}

TEST_CASE("regex: a list of patterns selects the lines that its members do") {
  const std::string count = GENERATE("6", "40");
  const std::string first = GENERATE("1000", "10000000");
  const std::string shape = GENERATE("%.f", "%.f[0-4]");
  const Outcome outcome = Sandbox().run("seq -f " + shape + " " + first + " 37 99999999 | head -" + count +
                                        " > list; seq -f x%.f3 " + first + R"( 99999999 | head -2000 > text
    while read -r each; do grep "$each" text; done < list | sort -u > expected
    [[ -s expected ]] && grep -f list text | sort | cmp - expected && echo same)");
  CHECK(outcome.out == "same\n");
}

TEST_CASE("regex: a file large enough for Hyperscan gives what a pipe does") {
  const Outcome outcome = Sandbox().run(R"(
    seq 10000000 12000000 > numbers; seq 1000 37 9000 > some
    whole=$(grep -cFf some numbers) piped=$(cat numbers | grep -cFf some)
    ((whole > 0 && whole == piped)) && echo same)");
  CHECK(outcome.out == "same\n");
}

TEST_CASE("regex: a command costs the same whether or not an earlier one had its pattern") {
  const std::string command =
      GENERATE("[[ v12.5 =~ ^v[0-9]+(@|\\.5) ]]", "grep -cE '[1-3]+(@|5)7$' f", "grep -oP '1(?=@|.*9)' f",
               "sed 's/\\(1*\\)[@2]3/\\1/g' f", "awk '$0 ~ \"4+[@5]\"' f");
  const auto with = [&](char letter) {
    std::string text = command;
    return text.replace(text.find('@'), 1, 1, letter) + " >/dev/null\n";
  };
  CAPTURE(command);
  CHECK(Sandbox().run("seq 3000 >f\n" + with('x') + with('x')).fuel ==
        Sandbox().run("seq 3000 >f\n" + with('y') + with('x')).fuel);
}

}  // namespace fuelsh::test
