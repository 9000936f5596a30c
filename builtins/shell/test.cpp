// test and [, and the other builtins that are also programs with nothing to them.
#include <algorithm>

#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "builtins/support/wording.h"
#include "runtime/base/recursion.h"
#include "runtime/state/conditions.h"

namespace fuelsh {
namespace {

// Two of them in the plain form, which the compiled test compares for nothing.
constexpr size_t kLongestNumbers = 40;

// An integer of any size.
struct LongInteger {
  static std::optional<LongInteger> parse(std::string_view text) {
    text = trim_space(text);
    const bool minus = text.starts_with('-');
    if (minus || text.starts_with('+')) text.remove_prefix(1);
    if (!all_digits(text)) return std::nullopt;
    text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
    return LongInteger{text.empty() ? 0 : minus ? -1 : 1, text};
  }
  int compare(const LongInteger& other) const {
    if (sign != other.sign) return sign - other.sign;
    if (digits.size() != other.digits.size()) return digits.size() < other.digits.size() ? -sign : sign;
    return sign * digits.compare(other.digits);
  }

  int sign;
  std::string_view digits;
};

// With no shell it is GNU's program, which has other words for errors, `-l STRING`, and fewer operators.
// Up to four words are read by their count, as POSIX says; more, by precedence. After an error all is false.
class Test {
 public:
  Test(Process& process, Shell* shell, Operands words)
      : process_(process), shell_(shell), words_(words), last_(words.empty() ? "" : words.back()) {}

  Status run() {
    const bool holds = by_count(words_.size());
    if (!words_.empty() && shell_ == nullptr) fail(formatted("extra argument {}", shown(words_[0])));
    else if (!words_.empty())
      fail(words_[0].starts_with('-') ? formatted("syntax error: `{}' unexpected", words_[0]) : "too many arguments");
    return failed_ ? kUsageStatus : holds ? 0 : 1;
  }

 private:
  bool fail(std::string_view message) {
    if (!std::exchange(failed_, true)) process_.warn("{}", message);
    words_ = {};
    return false;
  }
  std::string_view take() { return std::exchange(words_, words_.subspan(1))[0]; }
  bool take(std::string_view word) { return !words_.empty() && words_[0] == word && (take(), true); }
  String shown(std::string_view word) const {
    return shell_ != nullptr ? String(word) : in_locale_quotes(process_, word);
  }
  bool fail_at_end() {
    return fail(shell_ != nullptr ? "argument expected" : formatted("missing argument after {}", shown(last_)));
  }
  std::optional<BinaryTest> binary_named(std::string_view word) const {
    return word == "=~" || (shell_ == nullptr && (word == "<" || word == ">")) ? std::nullopt : binary_test_named(word);
  }
  bool at_unary() const {
    return shell_ != nullptr ? words_.size() >= 2 && is_unary_test(words_[0])
                             : words_[0].size() == 2 && words_[0][0] == '-';
  }

  bool by_count(size_t count) {
    if (count == 0) return false;
    if (count == 1) return !take().empty();
    if (count == 3 && binary_named(words_[1])) return binary();
    if (count == 3 && (words_[1] == "-a" || words_[1] == "-o")) {
      const bool left = !take().empty();
      const bool both = take() == "-a";
      return take().empty() ? left && !both : left || !both;
    }
    if (count <= 4 && take("!")) return !by_count(count - 1);
    if (count == 2 && at_unary()) return unary();
    if (count == 2)
      return shell_ != nullptr ? fail(formatted("{}: unary operator expected", words_[0])) : fail_at_end();
    if (count <= 4 && words_[0] == "(" && words_[count - 1] == ")") {
      take();
      const bool holds = by_count(count - 2);
      return take(")") && holds;
    }
    return count == 3 ? fail(formatted("{}: binary operator expected", shown(words_[1]))) : any();
  }

  bool any() {
    bool holds = all();
    while (take("-o")) holds |= all();
    return holds;
  }
  bool all() {
    bool holds = term();
    while (take("-a")) holds &= term();
    return holds;
  }
  bool term() {
    charge(price::kItem);
    bool negated = false;
    while (take("!")) negated = !negated;
    if (words_.empty()) return fail_at_end();
    if (take("(")) return descend([&] { return group(); }) != negated;
    if (words_.size() >= 3 && binary_named(words_[1])) return binary() != negated;
    if (shell_ == nullptr && words_.size() >= 4 && words_[0] == "-l" && binary_named(words_[2]))
      return binary(take("-l")) != negated;
    return (at_unary() ? unary() : !take().empty()) != negated;
  }
  bool group() {
    if (words_.empty()) return fail_at_end();
    size_t count = 1;
    while (count < words_.size() && count <= 4 && words_[count] != ")") ++count;
    const bool holds = shell_ == nullptr && count <= 4 ? by_count(count) : any();
    if (take(")")) return holds;
    const String expected = (shell_ != nullptr ? "`)'" : shown(")")) + " expected";
    return fail(words_.empty() ? expected : formatted("{}, found {}", expected, shown(words_[0])));
  }

  bool unary() {
    const std::string_view name = take();
    if (shell_ != nullptr) return shell_->test_unary(name[1], take());
    if (!is_unary_test(name) || contains("aovR", name[1]))
      return fail(formatted("{}: unary operator expected", shown(name)));
    if (words_.empty()) return fail_at_end();
    if (name == "-t" && !LongInteger::parse(words_[0])) return fail(formatted("invalid integer {}", shown(words_[0])));
    return test_unary(process_, name[1], take());
  }
  bool binary(bool left_is_length = false) {
    const std::string_view left = take();
    const BinaryTest test = binary_named(take()).value_or(BinaryTest::Same);
    const bool right_is_length = shell_ == nullptr && is_numeric(test) && words_.size() >= 2 && take("-l");
    const std::string_view right = take();
    if (!is_numeric(test) && left_is_length) return fail("-l is only for comparing numbers");
    if (!is_numeric(test)) return test_binary(process_, test, left, right);
    if (left.size() + right.size() > kLongestNumbers) owe_bytes(left.size() + right.size(), price::kByteLoop);
    if (shell_ == nullptr) {
      return compare_long(test, left_is_length ? formatted("{}", left.size()) : String(left),
                          right_is_length ? formatted("{}", right.size()) : String(right));
    }
    const std::optional<int64_t> first = parse_integer(trim_space(left));
    const std::optional<int64_t> second = parse_integer(trim_space(right));
    return first && second ? compare_numbers(test, *first, *second)
                           : fail(formatted("{}: integer expression expected", first ? right : left));
  }
  bool compare_long(BinaryTest test, std::string_view left, std::string_view right) {
    const std::optional<LongInteger> first = LongInteger::parse(left);
    const std::optional<LongInteger> second = LongInteger::parse(right);
    return first && second ? compare_numbers(test, first->compare(*second), 0)
                           : fail(formatted("invalid integer {}", shown(first ? right : left)));
  }

  Process& process_;
  Shell* shell_;
  Operands words_;
  std::string_view last_;
  bool failed_ = false;
};

Status test(Process& process, Shell* shell, Operands words) {
  if (process.name == "[") {
    if (words.empty() || words.back() != "]") {
      process.warn("missing {}", shell != nullptr ? "`]'" : in_locale_quotes(process, "]"));
      return kUsageStatus;
    }
    words = words.first(words.size() - 1);
  }
  return Test(process, shell, words).run();
}

Status run_test(Shell& shell, Arguments arguments) {
  Vector<std::string_view> words;
  words.reserve(arguments.size());
  for (Value& argument : arguments.subspan(1)) words.push_back(argument.str());
  return test(shell.process, &shell, words);
}

Status run_test_utility(const Utility& self, Process& process, Operands words) {
  if (process.name == "[" && answered_help_or_version(self, process, words)) return 0;
  return test(process, nullptr, words);
}

template <Status Fixed>
Status run_fixed(const Utility& self, Process& process, Operands words) {
  answered_help_or_version(self, process, words);
  return Fixed;
}

constexpr std::string_view kSummary = "succeed if a condition on strings, numbers or files holds";

}  // namespace

extern constexpr Builtin kTest{"test", run_test, "[expr]", kSummary, Builtin::kFreeToCall};
extern constexpr Builtin kBracket{"[", run_test, "arg... ]", kSummary, Builtin::kFreeToCall};
extern constexpr Utility kTestUtility{"test", "EXPRESSION", kSummary, run_test_utility};
extern constexpr Utility kBracketUtility{"[", "EXPRESSION ]", kSummary, run_test_utility};
extern constexpr Utility kTrueUtility{"true", "", "succeed", run_fixed<0>};
extern constexpr Utility kFalseUtility{"false", "", "fail", run_fixed<1>};

}  // namespace fuelsh
