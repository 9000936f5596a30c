// test and [. dash has no ==, and beyond four words it tells operators from operands by what comes next.
#include "builtins/dash/builtins.h"
#include "runtime/base/recursion.h"
#include "runtime/state/conditions.h"

namespace fuelsh::dash {
namespace {

std::optional<BinaryTest> comparison_named(std::string_view word) {
  return word == "==" || word == "=~" ? std::nullopt : binary_test_named(word);
}

bool is_file_or_string_test(std::string_view word) { return is_unary_test(word) && !contains("aovNR", word[1]); }

// `at_` is the word being looked at, and after a part of the expression it is that part's last word.
class Expression {
 public:
  Expression(Shell& shell, Operands words) : shell_(shell), words_(words) {}

  Status run() {
    bool negated = false;
    while ((words_.size() == 3 && !comparison_named(words_[1])) || words_.size() == 4) {
      if (words_[0] == "(" && words_.back() == ")") {
        words_ = words_.subspan(1, words_.size() - 2);
        break;
      }
      if (words_[0] != "!") break;
      words_ = words_.subspan(1);
      negated = true;  // and stays so, however many there are
    }
    if (words_.empty()) return 1;
    const bool holds = words_.size() == 3 && comparison_named(words_[1]) ? comparison() : either();
    if (has(1)) reject(formatted("{}{}unexpected operator", words_[at_], words_[at_].empty() ? "" : ": "));
    return rejected_ ? kDashFailure : holds != negated ? 0 : 1;
  }

 private:
  bool has(size_t ahead) const { return at_ + ahead < words_.size(); }
  bool is(size_t ahead, std::string_view word) const { return has(ahead) && words_[at_ + ahead] == word; }
  bool reject(std::string_view message) {
    if (!std::exchange(rejected_, true)) fail_as_dash(shell_, message);
    at_ = words_.size();
    return false;
  }

  bool either() {
    bool holds = both();
    while (is(1, "-o")) {
      at_ += 2;
      holds |= both();
    }
    return holds;
  }
  bool both() {
    bool holds = negation();
    while (is(1, "-a")) {
      at_ += 2;
      holds &= negation();
    }
    return holds;
  }
  bool negation() {
    bool negated = false;
    for (; is(0, "!"); ++at_) {
      negated = !negated;
      if (!has(1)) return negated;
    }
    return primary() != negated;
  }

  bool primary() {
    if (words_.size() > 4) charge(price::kItem);
    if (!has(0)) return false;
    if (is(0, "(") && has(1)) {
      ++at_;
      if (is(0, ")")) return false;
      const bool holds = descend([&] { return either(); });
      ++at_;
      return is(0, ")") ? holds : reject("closing paren expected");
    }
    const bool compares = has(1) && comparison_named(words_[at_ + 1]);
    if (is_file_or_string_test(words_[at_]) && has(1) && !(compares && has(2))) {
      const char letter = words_[at_++][1];
      return (letter != 't' || number(words_[at_])) && test_unary(shell_.process, letter, words_[at_]);
    }
    return compares ? comparison() : !words_[at_].empty();
  }

  bool comparison() {
    const std::string_view name = words_[at_ + 1];
    if (!has(2)) return reject(formatted("{}: argument expected", name));
    const BinaryTest test = comparison_named(name).value_or(BinaryTest::Same);
    const std::string_view left = words_[at_];
    const std::string_view right = words_[at_ += 2];
    if (is_numeric(test)) {
      const std::optional<int64_t> first = number(left);
      const std::optional<int64_t> second = number(right);
      return first && second && compare_numbers(test, *first, *second);
    }
    const bool by_age = test == BinaryTest::Newer || test == BinaryTest::Older;
    if (by_age && !(shell_.process.files.stat(left) && shell_.process.files.stat(right))) return false;
    return test_binary(shell_.process, test, left, right);
  }

  std::optional<int64_t> number(std::string_view text) {
    constexpr size_t kLongestPlain = 20;  // which the compiled test reads for nothing
    if (text.size() > kLongestPlain) owe_bytes(text.size(), price::kByteLoop);
    const std::optional<int64_t> value = parse_integer(trim_space(text));
    if (!value) reject(formatted("Illegal number: {}", text));
    return value;
  }

  Shell& shell_;
  Operands words_;
  size_t at_ = 0;
  bool rejected_ = false;
};

}  // namespace

Status run_test(Shell& shell, Arguments arguments) {
  Vector<std::string_view> words = operand_texts(arguments);
  if (shell.process.name == "[") {
    if (words.empty() || !words.back().starts_with(']')) return refuse(shell, "missing ]");
    words.pop_back();
  }
  return Expression(shell, words).run();
}

}  // namespace fuelsh::dash
