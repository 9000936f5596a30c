#include <algorithm>

#include "builtins/math/number.h"
#include "builtins/support/utility.h"
#include "builtins/text/common.h"
#include "runtime/base/recursion.h"
#include "runtime/base/unicode.h"
#include "runtime/regex/regex.h"

namespace fuelsh {
namespace {

bool is_integer(std::string_view text) {
  text.remove_prefix(text.starts_with('-') ? 1 : 0);
  return !text.empty() && all_digits(text);
}

bool is_null(std::string_view text) {
  return text.empty() || (is_integer(text) && text.find_first_not_of("-0") == kNowhere);
}

String text_of(size_t number) { return String(Decimal(static_cast<int64_t>(number)).view()); }

// From 1 for the loosest; 0 for a word that is no operator.
int expr_precedence(std::string_view word) {
  if (word == "<=" || word == ">=" || word == "==" || word == "!=") return 3;
  const size_t index = word.size() == 1 ? std::string_view("|&<>=+-*/%:").find(word[0]) : kNowhere;
  return index != kNowhere ? "12333445556"[index] - '0' : 0;
}

// Evaluates as it parses. On the side of | or & that does not count, `live` is off and nothing can fail but syntax.
class Evaluator {
 public:
  Evaluator(Process& process, Operands words) : process_(process), rest_(words) {}

  Status run() {
    const String result = expression(1, true);
    if (!rest_.empty()) fail(formatted("syntax error: unexpected argument {}", quoted(process_, rest_[0])));
    if (process_.status() != 0) return process_.status();
    process_.out().line(result);
    return is_null(result) ? 1 : 0;
  }

 private:
  String fail(std::string_view message) {
    if (process_.status() == 0) process_.fail("{}", message);
    rest_ = {};
    return {};
  }
  std::string_view take() {
    previous_ = rest_[0];
    rest_ = rest_.subspan(1);
    charge(2 * price::kItem + current_meter->fuel_for(previous_.size(), price::kByteLoop));
    return previous_;
  }
  bool accept(std::string_view word) { return !rest_.empty() && rest_[0] == word && take() == word; }

  String expression(int loosest, bool live) {
    String left = operand(live);
    while (!rest_.empty() && expr_precedence(rest_[0]) >= loosest) {
      const std::string_view name = take();
      charge_bytes(left.size(), price::kByteLoop);
      const bool decided = name == "|" ? !is_null(left) : name == "&" && is_null(left);
      const String right = expression(expr_precedence(name) + 1, live && !decided);
      if (live && process_.status() == 0) left = apply(name, left, right);
    }
    return left;
  }

  String operand(bool live) {
    return descend([&]() -> String {
      const bool literal = accept("+");
      if (rest_.empty()) return fail(formatted("syntax error: missing argument after {}", quoted(process_, previous_)));
      const std::string_view word = take();
      if (literal) return String(word);
      if (word == "(") return parenthesized(live);
      if (word == ")") return fail("syntax error: unexpected ')'");
      if (word == "length") return text_of(length_of(operand(live)));
      if (word != "match" && word != "index" && word != "substr") return String(word);
      const String text = operand(live);
      const String second = operand(live);
      if (word == "substr") return substring(text, second, operand(live));
      if (!live || process_.status() != 0) return {};
      return word == "match" ? match(text, second) : index_of(text, second);
    });
  }

  String parenthesized(bool live) {
    String value = expression(1, live);
    if (accept(")")) return value;
    return fail(rest_.empty() ? formatted("syntax error: expecting ')' after {}", quoted(process_, previous_))
                              : formatted("syntax error: expecting ')' instead of {}", quoted(process_, rest_[0])));
  }

  size_t length_of(std::string_view text) const { return process_.utf8() ? count_characters(text) : text.size(); }

  String substring(std::string_view text, std::string_view position, std::string_view length) const {
    const auto count = [](std::string_view word) {
      return static_cast<size_t>(all_digits(word) && !word.empty() ? parse_integer(word).value_or(INT64_MAX) : 0);
    };
    const auto skip = [&](size_t n) { return process_.utf8() ? skip_characters(text, n) : std::min(n, text.size()); };
    if (count(position) == 0) return {};
    charge_bytes(text.size(), price::kByteLoop);
    text.remove_prefix(skip(count(position) - 1));
    return String(text.substr(0, skip(count(length))));
  }

  String index_of(std::string_view text, std::string_view set) const {
    const bool utf8 = process_.utf8();
    for (size_t position = 1; !text.empty(); ++position) {
      charge(price::kItem + current_meter->fuel_for(set.size(), price::kScan));
      const size_t length = decode_character(text, utf8).length;
      if (find_text(set, text.substr(0, length)) != kNowhere) return text_of(position);
      text.remove_prefix(length);
    }
    return "0";
  }

  String match(std::string_view text, std::string_view pattern) {
    const CompiledRegex compiled = compile_regex(
        process_.kernel(), pattern, {.syntax = RegexSyntax::Basic, .utf8 = process_.utf8(), .lenient = true});
    if (!compiled.regex) return fail(compiled.error);
    RegexSpan spans[2];
    const bool grouped = compiled.regex->group_count() > 0;
    const bool found = compiled.regex->search(text, 0, {spans, grouped ? 2U : 1U}) && spans[0].begin == 0;
    if (grouped) return String(found ? spans[1].of(text) : "");
    return text_of(found ? length_of(spans[0].of(text)) : 0);
  }

  String apply(std::string_view name, const String& left, const String& right) {
    if (name == "|") return !is_null(left) ? left : !is_null(right) ? right : "0";
    if (name == "&") return is_null(left) || is_null(right) ? "0" : left;
    if (name == ":") return match(left, right);
    const bool numeric = is_integer(left) && is_integer(right);
    const Number a = numeric ? Number::parse(left) : 0;
    const Number b = numeric ? Number::parse(right) : 0;
    if (expr_precedence(name) == expr_precedence("=")) {
      const std::strong_ordering order = numeric ? a <=> b : left <=> right;
      return (name == "!=" ? order != 0 : contains(name, order < 0 ? '<' : order > 0 ? '>' : '=')) ? "1" : "0";
    }
    if (!numeric) return fail("non-integer argument");
    if (name == "+") return (a + b).text();
    if (name == "-") return (a - b).text();
    if (name == "*") return a.times(b, 0).text();
    if (b.is_zero()) return fail("division by zero");
    return (name == "/" ? a.over(b, 0) : a.modulo(b, 0)).text();
  }

  Process& process_;
  Operands rest_;
  std::string_view previous_;
};

Status run_expr(Process& process, Operands words) {
  if (!words.empty() && words[0] == "--") words = words.subspan(1);
  return words.empty() ? usage_error(process, "missing operand") : Evaluator(process, words).run();
}

}  // namespace

extern constexpr Utility kExpr =
    raw_utility<run_expr>("expr", "EXPRESSION", "evaluate arithmetic, comparisons and matches", {.usage_status = 2});

}  // namespace fuelsh
