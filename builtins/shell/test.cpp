// test and [, and the other builtins that are also programs with nothing to them.
#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "runtime/base/recursion.h"
#include "runtime/state/conditions.h"

namespace fuelsh {
namespace {

// Up to four words are read by their count, as POSIX says; more, by precedence. After an error all is false.
class Test {
 public:
  Test(Process& process, Shell* shell, Operands words) : process_(process), shell_(shell), words_(words) {}

  Status run() {
    const bool holds = by_count(words_.size());
    if (!words_.empty())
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
  static std::optional<BinaryTest> binary_named(std::string_view word) {
    return word == "=~" ? std::nullopt : binary_test_named(word);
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
    if (count == 2)
      return is_unary_test(words_[0]) ? unary() : fail(formatted("{}: unary operator expected", words_[0]));
    if (count <= 4 && words_[0] == "(" && words_[count - 1] == ")") {
      take();
      const bool holds = by_count(count - 2);
      return take(")") && holds;
    }
    return count == 3 ? fail(formatted("{}: binary operator expected", words_[1])) : any();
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
    if (words_.empty()) return fail("argument expected");
    if (take("(")) {
      const bool holds = descend([&] { return any(); });
      if (take(")")) return holds != negated;
      return fail(words_.empty() ? "`)' expected" : formatted("`)' expected, found {}", words_[0]));
    }
    if (words_.size() >= 3 && binary_named(words_[1])) return binary() != negated;
    return (words_.size() >= 2 && is_unary_test(words_[0]) ? unary() : !take().empty()) != negated;
  }

  bool unary() {
    const char letter = take()[1];
    return shell_ != nullptr ? shell_->test_unary(letter, take()) : test_unary(process_, letter, take());
  }
  bool binary() {
    const std::string_view left = take();
    const BinaryTest test = binary_named(take()).value_or(BinaryTest::Same);
    const std::string_view right = take();
    if (!is_numeric(test)) return test_binary(process_, test, left, right);
    owe_bytes(left.size() + right.size(), price::kByteLoop);
    const std::optional<int64_t> first = parse_integer(trim_space(left));
    const std::optional<int64_t> second = parse_integer(trim_space(right));
    return first && second ? compare_numbers(test, *first, *second)
                           : fail(formatted("{}: integer expression expected", first ? right : left));
  }

  Process& process_;
  Shell* shell_;
  Operands words_;
  bool failed_ = false;
};

Status test(Process& process, Shell* shell, Operands words) {
  if (process.name == "[") {
    if (words.empty() || words.back() != "]") return process.warn("missing `]'"), kUsageStatus;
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

Status run_test_utility(const Utility& /*self*/, Process& process, Operands words) {
  return test(process, nullptr, words);
}

template <Status Fixed>
Status run_fixed(Process& /*process*/, Operands /*words*/) {
  return Fixed;
}

constexpr std::string_view kSummary = "succeed if a condition on strings, numbers or files holds";

}  // namespace

extern constexpr Builtin kTest{"test", run_test, "[expr]", kSummary};
extern constexpr Builtin kBracket{"[", run_test, "arg... ]", kSummary};
extern constexpr Utility kTestUtility{"test", "EXPRESSION", kSummary, run_test_utility};
extern constexpr Utility kBracketUtility{"[", "EXPRESSION ]", kSummary, run_test_utility};
extern constexpr Utility kTrueUtility = raw_utility<run_fixed<0>>("true", "", "succeed");
extern constexpr Utility kFalseUtility = raw_utility<run_fixed<1>>("false", "", "fail");

}  // namespace fuelsh
