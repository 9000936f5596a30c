// The looser forms of `expect`.
#include <catch2/catch.hpp>

#include "host/api/json.h"
#include "host/batch/job.h"
#include "tests/support.h"

using Catch::Contains;
using Catch::EndsWith;
using namespace fuelsh;

namespace {

std::string result_of(const std::string& script, const std::string& output, const std::string& expect) {
  std::string job = R"({"script": ")" + script + R"(", "stdin": )";
  append_json_string(job, output);
  std::string result;
  answer_job(job + R"(, "expect": )" + expect + '}', 1, {}, result);
  return result;
}

}  // namespace

TEST_CASE("an expectation can ignore space and order, match a pattern, or compare JSON", "[batch]") {
  const auto [output, expect, difference] = GENERATE(table<std::string, std::string, std::string>({
      {"a \t\r\nb\r\n\n \n", R"({"text": "a\nb ", "ignore_trailing_space": true})", ""},
      {"a\n b\n", R"({"text": "a\nb\n", "ignore_trailing_space": true})",
       R"("line": 2, "column": 1, "expected": "b", "actual": " b")"},
      {"a\n\nb\n", R"({"text": "a\nb\n", "ignore_trailing_space": true})",
       R"("line": 2, "column": 1, "expected": "b", "actual": "\n")"},
      {"b\na\nb", R"({"text": "a\nb\nb\n", "ignore_line_order": true})", ""},
      {"a\nb\na\n", R"({"text": "a\nb\nb\n", "ignore_line_order": true})",
       R"("line": 3, "expected": "b", "actual": "a")"},
      {"", R"({"text": "a\n", "ignore_line_order": true})", R"("expected": "a", "actual": null)"},
      {"b \r\na\r\n", R"({"text": "a\nb\n", "ignore_line_order": true, "ignore_trailing_space": true})", ""},
      {"took 12 ms\n", R"({"pattern": "took \\d+ ms"})", ""},
      {"12", R"({"pattern": "(?x) 1 2 # twelve"})", ""},
      {"1+", R"({"pattern": "\\Q1+"})", ""},
      {"a\nb\n", R"({"pattern": "a|c"})", R"("expected": "a|c", "actual": "a\nb\n")"},
      {"x\nÉ \n\n", R"({"pattern": "(?si).*é", "ignore_trailing_space": true})", ""},
      {"{\"b\": [1.0, 25e-1, -0], \"a\": \"\\u00e9\"}\n", R"({"json": {"a": "é", "b": [1, 2.50, 0]}})", ""},
      {"null", R"({"json": null})", ""},
      {"9007199254740993", R"({"json": 9007199254740992})",
       R"("at": ".", "expected": "9007199254740992", "actual": "9007199254740993")"},
      {R"({"a": [1, {"b c": "1"}]})", R"({"json": {"a": [1, {"b c": 1}]}})",
       R"("at": ".a[1][\"b c\"]", "expected": "1", "actual": "\"1\"")"},
      {R"({"a": 1, "b": null})", R"({"json": {"a": 1}})", R"("at": ".b", "expected": null, "actual": "null")"},
      {"[1]", R"({"json": [1, 2]})", R"("at": ".[1]", "expected": "2", "actual": null)"},
      {"1 2", R"({"json": 1})",
       R"("expected": "JSON", "actual": "not JSON: expected the end of the line at column 3")"},
      {"1\n{\n}\n", R"({"json_lines": [1, {}]})", ""},
      {"1\n2\n", R"({"json_lines": [1]})", R"("at": ".[1]", "expected": null, "actual": "2")"},
  }));
  const std::string ending = difference.empty() ? "\"passed\": true}\n" : ", " + difference + "}}\n";
  CHECK_THAT(result_of("cat", output, R"({"stdout": )" + expect + '}'), EndsWith(ending));
  CHECK_THAT(result_of("cat >&2", output, R"({"stderr": )" + expect + '}'), EndsWith(ending));
  CHECK_THAT(result_of("cat > f", output, R"({"files": {"f": )" + expect + "}}"), EndsWith(ending));
}

TEST_CASE("an expectation that makes no sense is an error, whatever the script does", "[batch]") {
  const auto [expected, cause] = GENERATE(table<std::string, std::string>({
      {R"x({"pattern": "a)|(b"})x", "expect: pattern: "},
      {R"({"text": "", "json": 1})", "give only one of"},
      {R"({"ignore_line_order": true})", "no text to compare with"},
      {"{}", "no text to compare with"},
      {R"({"pattern": "", "ignore_line_order": true})", "only for a text"},
      {R"({"json_lines": 1})", "json_lines: expected an array"},
      {R"({"text": "", "mode": "644"})", "mode: unknown field"},
  }));
  CHECK_THAT(result_of("false", "", R"({"status": 0, "stdout": )" + expected + '}'),
             Contains(R"("error": )") && Contains(cause));
}

TEST_CASE("output that is hard to judge fails, and costs the job nothing", "[batch]") {
  CHECK_THAT(result_of("cat", std::string(100'000, '['), R"({"stdout": {"json": []}})"),
             Contains("not JSON: nested more than"));
  const std::string loose = result_of("seq 9", "", R"({"stdout": {"pattern": "(?s).*"}})");
  CHECK(loose == result_of("seq 9", "", R"({"status": 0})"));
}
