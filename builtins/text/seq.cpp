#include <algorithm>
#include <cmath>

#include "builtins/support/directive.h"
#include "builtins/support/extended.h"
#include "builtins/text/common.h"

namespace fuelsh {
namespace {

struct SeqOptions {
  OptionValue format;
  OptionValue separator;
  bool equal_width = false;
};

constexpr Option<SeqOptions> kSeqOptions[] = {
    {'f', "format", &SeqOptions::format, "FORMAT", "print each number as printf's %e, %f or %g would"},
    {'s', "separator", &SeqOptions::separator, "STRING", "put STRING between numbers, not a newline"},
    {'w', "equal-width", &SeqOptions::equal_width, "pad with zeros to one width"},
};

struct Range {
  std::string_view first = "1";
  std::string_view step = "1";
  std::string_view last;
};

// 1, 2, 3...: ten numbers share all but their last digit, so a line is one fixed-size copy.
void count_up(Writer& out, int64_t number, int64_t last, char separator) {
  constexpr size_t kSlot = 24;
  constexpr int64_t kLargestBatch = 250;
  while (!failed(out.error())) {
    const int64_t batch_last = number + std::min(last - number, kLargestBatch);
    charge((batch_last - number + 1) * 2 * price::kStep);
    char* next = out.reserve(static_cast<size_t>(batch_last - number + 1) * kSlot);
    for (bool more = true; more;) {
      const Decimal digits(number);
      const size_t size = digits.view().size();
      char line[kSlot] = {};
      digits.view().copy(line, size);
      line[size] = separator;
      for (char digit = line[size - 1]; more && digit <= '9'; ++digit) {
        std::memcpy(next, line, kSlot);
        next[size - 1] = digit;
        next += size + 1;
        more = number < batch_last;
        number += more ? 1 : 0;
      }
    }
    if (number == last) next[-1] = '\n';
    out.commit(next);
    if (number == last) return;
    ++number;
  }
}

bool print_integers(Writer& out, const Range& range, std::string_view separator, bool equal_width) {
  const std::optional<int64_t> first = parse_integer(range.first);
  const std::optional<int64_t> step = parse_integer(range.step);
  const std::optional<int64_t> last =
      range.last == "inf" && step > 0 && !equal_width ? INT64_MAX : parse_integer(range.last);
  if (!first || !step || !last || *step == 0 || (*first == 0 && range.first[0] == '-')) return false;
  const auto past_end = [&](int64_t number) { return *step > 0 ? number > *last : number < *last; };
  if (past_end(*first)) return true;
  if (*first >= 0 && *step == 1 && separator.size() == 1 && !equal_width) {
    count_up(out, *first, *last, separator[0]);
    return true;
  }
  const auto width_of = [](std::string_view text) { return text.size() - (text[0] == '+' ? 1 : 0); };
  const size_t width = equal_width ? std::max(width_of(range.first), width_of(range.last)) : 0;
  for (int64_t number = *first; !failed(out.error());) {
    charge(price::kItem);
    write_zero_padded(out, number, width);
    if (__builtin_add_overflow(number, *step, &number) || past_end(number)) break;
    out.write(separator);
  }
  out.put('\n');
  return true;
}

// Counts in decimal text, so that integers of any length stay exact.
bool print_long_integers(Writer& out, const Range& range, std::string_view separator) {
  const auto plain = [](std::string_view text) {
    return !text.empty() && all_digits(text) && (text[0] != '0' || text == "0");
  };
  const int64_t step = parse_integer(range.step).value_or(0);
  if (!plain(range.first) || !plain(range.last) || step <= 0 || step > INT32_MAX) return false;
  String number(range.first);
  bool printed = false;
  while (std::pair(number.size(), std::string_view(number)) <= std::pair(range.last.size(), range.last) &&
         !failed(out.error())) {
    charge(price::kAllocation + current_meter->fuel_for(number.size(), price::kScan));
    if (std::exchange(printed, true)) out.write(separator);
    out.write(number);
    int64_t carry = step;
    for (size_t at = number.size(); at > 0 && carry > 0; carry /= 10) {
      carry += number[--at] - '0';
      number[at] = static_cast<char>('0' + carry % 10);
    }
    if (carry > 0) number.insert(0, Decimal(carry).view());
  }
  if (printed) out.put('\n');
  return true;
}

// A number, and how it was written.
struct Operand {
  Real value = 0;
  int64_t whole_width = 0;  // with its sign
  int precision = 0;        // -1 if its spelling does not say
};

std::optional<Operand> read_operand(Process& process, std::string_view text) {
  const std::optional<Real> value = parse_real(text);
  if (!value || std::isnan(*value)) {
    usage_error(process, formatted("invalid {} argument: {}",
                                   value ? quoted(process, "not-a-number") : "floating point", quoted(process, text)));
    return std::nullopt;
  }
  while (is_space(text[0]) || text[0] == '+') text.remove_prefix(1);
  if (!std::isfinite(*value)) return Operand{*value};
  if (contains_any(text, "xX")) return Operand{*value, 0, !contains_any(text, ".pP") ? 0 : -1};
  const std::string_view mantissa = text.substr(0, text.find_first_of("eE"));
  const int64_t exponent =
      mantissa.size() < text.size() ? parse_integer(text.substr(mantissa.size() + 1)).value_or(0) : 0;
  const auto point = static_cast<int64_t>(std::min(mantissa.find('.'), mantissa.size()));
  const int64_t places = std::max<int64_t>(static_cast<int64_t>(mantissa.size()) - point - 1, 0);
  const int64_t shift = std::clamp<int64_t>(exponent, -5000, 5000);
  const int64_t whole = std::max<int64_t>(point, text[0] == '-' ? 2 : 1) + std::max<int64_t>(shift, 0);
  return Operand{*value, whole, static_cast<int>(std::clamp<int64_t>(places - shift, 0, INT32_MAX))};
}

SingleFormat default_format(const Operand& first, const Operand& step, const Operand& last, bool equal_width) {
  SingleFormat format;
  if (first.precision < 0 || step.precision < 0 || last.precision < 0) return format;
  const int places = std::max(first.precision, step.precision);
  const int64_t width = std::max(first.whole_width, last.whole_width) + places + (places > 0 ? 1 : 0);
  format.directive = {
      .width = equal_width ? static_cast<size_t>(width) : 0, .precision = places, .letter = 'f', .zeros = true};
  return format;
}

void print_reals(Writer& out, const SingleFormat& format, std::string_view separator, Real first, Real step,
                 Real last) {
  const auto past_end = [&](Real number) { return step > 0 ? number > last : number < last; };
  if (past_end(first)) return;
  String previous;
  for (uint64_t index = 0; !failed(out.error()); ++index) {
    const Real number = index == 0 ? first : extended(first + extended(static_cast<Real>(index) * step));
    String text = format_float(format.directive, number);
    // Rounding may push the last number just past the end: `seq 0 0.000001 0.000003` still prints it.
    if (past_end(number) && (parse_real(trim_space(text)) != last || text == previous)) break;
    if (index > 0) out.write(separator);
    out.write(format.before);
    out.write(text);
    out.write(format.after);
    if (past_end(number)) break;
    previous = std::move(text);
  }
  out.put('\n');
}

Status run_seq(Process& process, const SeqOptions& options, Operands operands) {
  if (operands.empty()) return usage_error(process, "missing operand");
  if (operands.size() > 3) return extra_operand(process, operands[3]);
  Range range{.last = operands.back()};
  if (operands.size() > 1) range.first = operands[0];
  if (operands.size() > 2) range.step = operands[1];
  const std::string_view separator = options.separator.value_or("\n");
  SingleFormat format;
  if (options.format) {
    const String problem = format.parse(*options.format, "aefgAEFG");
    if (!problem.empty()) return process.fail("format {} {}", quoted(process, *options.format), problem);
    if (options.equal_width)
      return usage_error(process, "format string may not be specified when printing equal width strings");
  } else if (print_integers(process.out(), range, separator, options.equal_width) ||
             (!options.equal_width && print_long_integers(process.out(), range, separator))) {
    return 0;
  }
  const std::optional<Operand> first = read_operand(process, range.first);
  const std::optional<Operand> step = first ? read_operand(process, range.step) : std::nullopt;
  const std::optional<Operand> last = step ? read_operand(process, range.last) : std::nullopt;
  if (!first || !step || !last) return process.status();
  if (step->value == 0)
    return usage_error(process, formatted("invalid Zero increment value: {}", quoted(process, range.step)));
  if (!options.format) format = default_format(*first, *step, *last, options.equal_width);
  print_reals(process.out(), format, separator, first->value, step->value, last->value);
  return 0;
}

// Where a negative number ends the options, as in `seq -w -3 3`.
size_t negative_operand(Operands arguments) {
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string_view word = arguments[at];
    if (word.size() < 2 || word[0] != '-' || word == "--") break;
    if (is_digit(word[1]) || word[1] == '.') return at;
    const bool takes_next =
        word[1] == '-' ? !contains(word, '=') && word[2] != 'e' : word.find_first_of("fs") == word.size() - 1;
    at += takes_next ? 1 : 0;
  }
  return kNowhere;
}

Status start_seq(const Utility& self, Process& process, Operands arguments) {
  Vector<std::string_view> words;
  if (const size_t at = negative_operand(arguments); at != kNowhere) {
    words.assign(arguments.begin(), arguments.end());
    words.insert(words.begin() + static_cast<ptrdiff_t>(at), "--");
    arguments = words;
  }
  return run_with_options<run_seq>(kSeqOptions, self, process, arguments);
}

}  // namespace

extern constexpr Utility kSeq = {"seq",     "[FIRST [STEP]] LAST",       "print a run of numbers",
                                 start_seq, option_table<kSeqOptions>(), {.options_first = true}};

}  // namespace fuelsh
