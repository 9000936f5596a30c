#include <algorithm>

#include "builtins/support/old_forms.h"
#include "builtins/text/common.h"
#include "builtins/text/scan.h"

namespace fuelsh {
namespace {

// Where empty lines go around groups of equal lines.
struct Gaps {
  bool before = false;
  bool between = false;
  bool after = false;
};

struct UniqOptions {
  bool count = false;
  bool only_repeated = false;
  bool only_unique = false;
  bool all_repeated = false;
  bool group = false;
  bool ignore_case = false;
  bool zero = false;
  Gaps gaps;
  uint64_t skip_fields = 0;
  uint64_t skip_bytes = 0;
  uint64_t check_bytes = UINT64_MAX;
};

bool set_all_repeated(UniqOptions& options, Process& process, std::string_view text) {
  const std::optional<size_t> how =
      text.data() == nullptr ? 0 : choose(process, "all-repeated", text, {"none", "prepend", "separate"});
  options.all_repeated = options.only_repeated = true;
  options.gaps = {.before = how == 1, .between = how > 0};
  return how.has_value();
}

bool set_group(UniqOptions& options, Process& process, std::string_view text) {
  const std::optional<size_t> how =
      text.data() == nullptr ? 2 : choose(process, "group", text, {"prepend", "append", "separate", "both"});
  options.group = true;
  options.gaps = {.before = how == 0 || how == 3, .between = true, .after = how == 1 || how == 3};
  return how.has_value();
}

template <uint64_t UniqOptions::* Member>
bool set_number(UniqOptions& options, Process& process, std::string_view text) {
  const std::optional<uint64_t> number = parse_count(text);
  if (number) options.*Member = *number;
  else
    process.fail("{}: invalid number of {}", text,
                 Member == &UniqOptions::skip_fields  ? "fields to skip"
                 : Member == &UniqOptions::skip_bytes ? "bytes to skip"
                                                      : "bytes to compare");
  return number.has_value();
}

constexpr Option<UniqOptions> kUniqOptions[] = {
    {'c', "count", &UniqOptions::count, "put the size of its group before each line"},
    {'d', "repeated", &UniqOptions::only_repeated, "print only lines that repeat, once each"},
    {'u', "unique", &UniqOptions::only_unique, "print only lines that do not repeat"},
    {'i', "ignore-case", &UniqOptions::ignore_case, "compare without regard to case"},
    {'D', "", set_all_repeated, "print every line that repeats"},
    {0, "all-repeated", set_all_repeated, "[HOW]", "as -D, with empty lines: none, prepend or separate"},
    {0, "group", set_group, "[HOW]", "print all, with empty lines: separate, prepend, append or both"},
    {'f', "skip-fields", set_number<&UniqOptions::skip_fields>, "N", "do not compare the first N fields"},
    {'#', "", set_number<&UniqOptions::skip_fields>, "the same as -f NUMBER"},
    {'s', "skip-chars", set_number<&UniqOptions::skip_bytes>, "N", "do not compare the first N bytes"},
    {'w', "check-chars", set_number<&UniqOptions::check_bytes>, "N", "compare at most N bytes"},
    {'z', "zero-terminated", &UniqOptions::zero, kZeroHelp},
};

class Uniq {
 public:
  Uniq(const UniqOptions& options, Writer& out) : options_(options), out_(out), delimiter_(line_end(options.zero)) {}

  void run(Reader& input) {
    const bool bytewise = options_.skip_fields > 0 || options_.ignore_case;
    while (!failed(out_.error())) {
      const Bytes block = whole_lines(input, delimiter_);
      if (block.empty()) break;
      charge_bytes(block.size(), bytewise ? price::kByteLoop : price::kCopy);
      split_lines(block, delimiter_, [this](std::string_view line) { take(line); });
      if (held_.data() >= block.view().data() && held_.data() < block.view().data() + block.size()) held_block_ = block;
    }
    end_group();
    if (options_.gaps.after && printed_) out_.put(delimiter_);
  }

 private:
  std::string_view key_of(std::string_view line) const {
    const auto separates = [](char c) { return is_blank(c) || c == '\n'; };
    size_t at = 0;
    for (uint64_t field = 0; field < options_.skip_fields && at < line.size(); ++field) {
      while (at < line.size() && separates(line[at])) ++at;
      while (at < line.size() && !separates(line[at])) ++at;
    }
    return line.substr(std::min<uint64_t>(at + options_.skip_bytes, line.size()), options_.check_bytes);
  }

  bool matches_held(std::string_view key) const {
    if (!options_.ignore_case) return key == held_key_;
    return std::equal(key.begin(), key.end(), held_key_.begin(), held_key_.end(),
                      [](char a, char b) { return to_upper(a) == to_upper(b); });
  }

  void take(std::string_view line) {
    charge(2 * price::kStep);
    const std::string_view key = key_of(line);
    if (size_ > 0 && matches_held(key)) {
      if (!options_.all_repeated && !options_.group) {
        ++size_;
        return;
      }
      print_held(size_ == 1);
    } else {
      end_group();
    }
    ++size_;
    held_ = line;
    held_key_ = key;
    if (size_ == 1 && prints_at_once_) out_.line(line, delimiter_);
  }

  void end_group() {
    const bool wanted = size_ == 1 ? !options_.only_repeated : !options_.only_unique;
    if (size_ > 0 && wanted && !prints_at_once_) print_held(size_ == 1);
    size_ = 0;
  }

  void print_held(bool starts_group) {
    if (starts_group && (printed_ ? options_.gaps.between : options_.gaps.before)) out_.put(delimiter_);
    printed_ = true;
    if (options_.count) {
      charge(price::kItem);
      write_padded(out_, Decimal(size_), 7);
      out_.put(' ');
    }
    out_.line(held_, delimiter_);
  }

  const UniqOptions& options_;
  Writer& out_;
  const char delimiter_;
  const bool prints_at_once_ = !options_.count && !options_.only_repeated && !options_.only_unique && !options_.group;
  Bytes held_block_;  // keeps `held_` alive
  std::string_view held_;
  std::string_view held_key_;
  int64_t size_ = 0;
  bool printed_ = false;
};

Status run_uniq(Process& process, const UniqOptions& options, Operands operands) {
  if (operands.size() > 2) return extra_operand(process, operands[2]);
  if (options.group && (options.count || options.only_repeated || options.only_unique))
    return usage_error(process, "--group is mutually exclusive with -c/-d/-D/-u");
  if (options.count && options.all_repeated)
    return usage_error(process, "printing all duplicated lines and repeat counts is meaningless");
  const std::string_view path = or_standard_input(operands)[0];
  std::optional<Reader> input = open_input(process, path);
  Output output(process);
  if (!input || (operands.size() == 2 && operands[1] != "-" && !output.open(operands[1]))) return process.status();
  Uniq(options, output.writer()).run(*input);
  check_input(process, *input, path);
  return output.finish();
}

// +3 is -s3.
size_t respell_skip(Process& process, Operands arguments, size_t at, Vector<String>& words) {
  if (!arguments[at].starts_with('+') || !parse_count(arguments[at]) || !allows_plus_options(process)) return 0;
  words.push_back(formatted("-s{}", arguments[at]));
  return 1;
}

}  // namespace

extern constexpr Utility kUniq = utility_with_old_forms<run_uniq, kUniqOptions, respell_skip>(
    "uniq", "[INPUT [OUTPUT]]", "merge or count equal lines that are next to each other");

}  // namespace fuelsh
