#include <algorithm>
#include <cmath>

#include "builtins/support/directive.h"
#include "builtins/support/extended.h"
#include "builtins/text/common.h"
#include "builtins/text/positions.h"

namespace fuelsh {
namespace {

// Each in the order of its option's choices.
enum class Scale : uint8_t { None, Si, Iec, IecI, Auto };
enum class Rounding : uint8_t { Up, Down, FromZero, TowardsZero, Nearest };
enum class OnInvalid : uint8_t { Abort, Fail, Warn, Ignore };

constexpr std::string_view kPrefixes = "KMGTPEZY";

struct NumfmtOptions {
  Scale from = Scale::None;
  Scale to = Scale::None;
  Rounding rounding = Rounding::FromZero;
  OnInvalid on_invalid = OnInvalid::Abort;
  uint64_t from_unit = 1;
  uint64_t to_unit = 1;
  uint64_t header = 0;
  int64_t padding = 0;
  OptionValue delimiter;
  OptionValue fields;
  OptionValue format;
  OptionValue suffix;
  bool zero = false;
  bool grouping = false;
};

template <class Enum>
bool store_setting(Enum& target, std::optional<size_t> choice) {
  if (choice) target = static_cast<Enum>(*choice);
  return choice.has_value();
}

bool set_from(NumfmtOptions& options, Process& process, std::string_view text) {
  return store_setting(options.from, choose(process, "from", text, {"none", "si", "iec", "iec-i", "auto"}));
}
bool set_scale(NumfmtOptions& options, Process& process, std::string_view text) {
  return store_setting(options.to, choose(process, "to", text, {"none", "si", "iec", "iec-i"}));
}
bool set_rounding(NumfmtOptions& options, Process& process, std::string_view text) {
  return store_setting(options.rounding,
                       choose(process, "round", text, {"up", "down", "from-zero", "towards-zero", "nearest"}));
}
bool set_on_invalid(NumfmtOptions& options, Process& process, std::string_view text) {
  return store_setting(options.on_invalid, choose(process, "invalid", text, {"abort", "fail", "warn", "ignore"}));
}

// Here K is 1000, and Ki 1024.
template <uint64_t NumfmtOptions::* Member>
bool set_unit(NumfmtOptions& options, Process& process, std::string_view text) {
  String size(text);
  if (!text.empty() && contains("KMGTPEZYi", text.back())) size += 'B';
  return read_size(process, size, "invalid unit size", 1, options.*Member);
}

bool set_header(NumfmtOptions& options, Process& process, std::string_view text) {
  return read_count(process, text.data() == nullptr ? "1" : text, "invalid header value", 1, options.header);
}

bool set_padding(NumfmtOptions& options, Process& process, std::string_view text) {
  options.padding = parse_integer(text).value_or(0);
  if (options.padding == INT64_MIN) options.padding = 0;
  if (options.padding == 0) process.fail("invalid padding value {}", quoted(process, text));
  return options.padding != 0;
}

bool set_numfmt_fields(NumfmtOptions& options, Process& process, std::string_view list) {
  if (std::exchange(options.fields, list)) process.fail("multiple field specifications");
  return process.status() == 0;
}

constexpr Option<NumfmtOptions> kNumfmtOptions[] = {
    {0, "from", set_from, "SCALE", "read suffixes as none, si (1000), iec (1024), iec-i (Ki) or auto"},
    {0, "to", set_scale, "SCALE", "write suffixes as none, si, iec or iec-i"},
    {0, "from-unit", set_unit<&NumfmtOptions::from_unit>, "N", "the input counts units of N"},
    {0, "to-unit", set_unit<&NumfmtOptions::to_unit>, "N", "the output counts units of N"},
    {0, "round", set_rounding, "HOW", "up, down, from-zero, towards-zero or nearest"},
    {0, "format", &NumfmtOptions::format, "FORMAT", "print as printf's %f would"},
    {0, "padding", set_padding, "N", "pad to N columns, on the right if N is negative"},
    {0, "suffix", &NumfmtOptions::suffix, "TEXT", "put TEXT after numbers, and allow it in the input"},
    {0, "field", set_numfmt_fields, "LIST", "change these fields, not just the first"},
    {'d', "delimiter", &NumfmtOptions::delimiter, "BYTE", "what separates fields, if not blanks"},
    {0, "header", set_header, "[N]", "copy the first line, or N lines, unchanged"},
    {0, "invalid", set_on_invalid, "HOW", "on a bad number: abort, fail, warn or ignore"},
    {'z', "zero-terminated", &NumfmtOptions::zero, kZeroHelp},
    {0, "grouping", &NumfmtOptions::grouping, "group digits as the locale does, which is not at all"},
    {0, "debug", kLacking},
};

struct Quantity {
  Real value = 0;
  int places = 0;
};

// By multiplying, since the C libraries' powl differ in their last bit.
Real power_of_ten(int exponent) {
  Real power = 1;
  for (; exponent > 0 && std::isfinite(power); --exponent) power = extended(power * 10);
  return power;
}

// As std::trunc, which on x86 changes the rounding mode twice.
Real whole_part(Real value) {
  if (!(std::fabs(value) < 1e15L)) return std::trunc(value);
  const auto whole = static_cast<Real>(static_cast<int64_t>(static_cast<double>(value)));
  return std::fabs(whole) > std::fabs(value) ? whole - (value < 0 ? -1 : 1) : whole;
}

class NumberConverter {
 public:
  NumberConverter(Process& process, const NumfmtOptions& options, SingleFormat format, Positions fields)
      : process_(process),
        options_(options),
        out_(process.out()),
        format_(std::move(format)),
        fields_(std::move(fields)),
        padding_(options.padding) {
    const Directive& asked = format_.directive;
    if (asked.zeros && !asked.left) zero_width_ = asked.width;
    else if (asked.width != 0) padding_ = static_cast<int64_t>(asked.width) * (asked.left ? -1 : 1);
  }

  // False once it has given up.
  bool convert_line(std::string_view line) {
    charge_bytes(line.size(), kByteMachine);
    const char delimiter =
        options_.delimiter ? (options_.delimiter->empty() ? '\0' : options_.delimiter->front()) : ' ';
    auto range = fields_.begin();
    for (uint64_t field = 1;; ++field) {
      const size_t end =
          options_.delimiter ? line.find(delimiter) : line.find_first_of(" \t\n", line.find_first_not_of(" \t\n"));
      if (range != fields_.end() && field > range->last) ++range;
      if (range == fields_.end() || field < range->first) out_.write(line.substr(0, end));
      else if (!convert_field(line.substr(0, end), field)) return false;
      if (end == kNowhere) return true;
      out_.put(delimiter);
      line.remove_prefix(end + 1);
    }
  }

 private:
  bool convert_field(std::string_view field, uint64_t number) {
    charge(20 * price::kItem);
    std::string_view text = field;
    const std::string_view suffix = options_.suffix.value_or("");
    if (text.size() > suffix.size() && text.ends_with(suffix)) text.remove_suffix(suffix.size());
    const auto width = static_cast<int64_t>(text.size());
    const size_t blanks = std::min(text.find_first_not_of(" \t"), text.size());
    Quantity quantity;
    String result;
    String problem = read(text.substr(blanks), quantity);
    if (problem.empty()) problem = render(quantity, result);
    if (!problem.empty()) {
      if (options_.on_invalid <= OnInvalid::Fail) process_.fail("{}", problem);
      if (options_.on_invalid == OnInvalid::Warn) process_.warn("{}", problem);
      if (options_.on_invalid != OnInvalid::Abort) out_.write(field);
      return options_.on_invalid != OnInvalid::Abort;
    }
    result += suffix;
    const bool keeps_width = padding_ == 0 && !options_.delimiter && (blanks > 0 || number > 1);
    const int64_t padding = keeps_width ? width : padding_;
    out_.write(format_.before);
    write_padded(out_, result, static_cast<size_t>(std::max<int64_t>(padding, 0)));
    out_.fill(static_cast<size_t>(std::max<int64_t>(std::min<int64_t>(padding, 0) * -1 - std::ssize(result), 0)), ' ');
    out_.write(format_.after);
    return true;
  }

  // Each of these gives a message if it cannot.
  String read(std::string_view text, Quantity& quantity) const {
    std::string_view rest = text.substr(text.starts_with('-') ? 1 : 0);
    const auto take_digits = [&](Real& value) {
      int count = 0;
      for (; !rest.empty() && is_digit(rest[0]) && value < 1e28L; rest.remove_prefix(1), ++count)
        value = extended(extended(value * 10) + (rest[0] - '0'));
      return count;
    };
    bool valid = take_digits(quantity.value) > 0;
    Real fraction = 0;
    if (rest.starts_with('.')) {
      rest.remove_prefix(1);
      quantity.places = take_digits(fraction);
      quantity.value = extended(quantity.value + extended(fraction / power_of_ten(quantity.places)));
      valid = quantity.places > 0;
    }
    if (quantity.value >= 1e27L || fraction >= 1e27L)
      return formatted("value too large to be converted: {}", quoted(process_, text));
    if (!valid) return formatted("invalid number: {}", quoted(process_, text));
    if (text[0] == '-') quantity.value = -quantity.value;
    return read_suffix(text, trim_space(rest), quantity);
  }

  String read_suffix(std::string_view text, std::string_view rest, Quantity& quantity) const {
    bool binary = options_.from == Scale::Iec;
    size_t power = 0;
    if (!rest.empty()) {
      power = kPrefixes.find(rest[0]) + 1;
      if (power == 0) return formatted("invalid suffix in input: {}", quoted(process_, text));
      if (options_.from == Scale::None)
        return formatted("rejecting suffix in input: {} (consider using --from)", quoted(process_, text));
      rest.remove_prefix(1);
      quantity.places = 0;
    }
    if (rest.starts_with('i') && options_.from >= Scale::IecI) {
      binary = true;
      rest.remove_prefix(1);
    } else if (options_.from == Scale::IecI) {
      return formatted("missing 'i' suffix in input: {} (e.g Ki/Mi/Gi)", quoted(process_, text));
    }
    if (!rest.empty())
      return formatted("invalid suffix in input {}: {}", quoted(process_, text), quoted(process_, rest));
    Real scale = 1;
    for (; power > 0; --power) scale = extended(scale * (binary ? 1024 : 1000));
    const Real in_units = extended(extended(quantity.value * scale) * static_cast<Real>(options_.from_unit));
    quantity.value = extended(in_units / static_cast<Real>(options_.to_unit));
    return {};
  }

  Real rounded(Real value, int places) const {
    const Real scale = power_of_ten(std::min(places, 30));
    value = extended(value * scale);
    const Real whole = whole_part(value);
    const Real rest = value - whole;
    bool away = false;
    switch (options_.rounding) {
      case Rounding::Up: away = rest > 0; break;
      case Rounding::Down: away = rest < 0; break;
      case Rounding::FromZero: away = rest != 0; break;
      case Rounding::TowardsZero: break;
      case Rounding::Nearest: away = std::fabs(rest) >= 0.5L; break;
    }
    value = !away ? whole : rest < 0 ? whole - 1 : whole + 1;
    return value == 0 ? 0 : extended(value / scale);
  }

  String render(Quantity quantity, String& result) const {
    Real value = quantity.value;
    const int asked = format_.directive.precision;
    Directive digits{
        .width = zero_width_, .precision = asked >= 0 ? asked : quantity.places, .letter = 'f', .zeros = true};
    const auto too_large = [&](std::string_view why) {
      return formatted("value too large to be printed: '{}' ({})", format_float({.letter = 'g'}, value), why);
    };
    if (options_.to == Scale::None) {
      if (std::max<Real>(std::fabs(value), 1) * power_of_ten(std::min(digits.precision, 30)) >= 1e19L)
        return too_large("consider using --to");
      result = format_float(digits, rounded(value, digits.precision));
      return {};
    }
    if (std::fabs(value) >= 1e27L) return too_large("cannot handle values > 999Y");
    const Real base = options_.to == Scale::Si ? 1000 : 1024;
    int power = 0;
    for (; std::fabs(value) >= base; value = extended(value / base)) ++power;
    value = rounded(value, asked >= 0 ? std::min(power * 3, asked) : std::fabs(value) < 10 ? 1 : 0);
    for (; std::fabs(value) >= base; value = extended(value / base)) ++power;
    if (power > std::ssize(kPrefixes)) return too_large("cannot handle values > 999Y");
    digits.precision = asked >= 0 ? asked : value != 0 && std::fabs(value) < 10 && power > 0 ? 1 : 0;
    result = format_float(digits, value);
    if (power > 0)
      result.append(1, kPrefixes[static_cast<size_t>(power - 1)]).append(options_.to == Scale::IecI ? "i" : "");
    return {};
  }

  Process& process_;
  const NumfmtOptions& options_;
  Writer& out_;
  SingleFormat format_;
  Positions fields_;
  int64_t padding_;
  size_t zero_width_ = 0;
};

Status run_numfmt(Process& process, const NumfmtOptions& options, Operands numbers) {
  if (options.delimiter && options.delimiter->size() > 1)
    return process.fail("the delimiter must be a single character");
  std::optional<Positions> fields = parse_positions(process, options.fields.value_or("1"), true, true);
  if (!fields) return process.status();
  SingleFormat format;
  if (const String problem = options.format ? format.parse(*options.format, "f") : ""; !problem.empty()) {
    return process.fail("format {} {}", quoted(process, *options.format), problem);
  }
  if (options.grouping && options.format) return process.fail("--grouping cannot be combined with --format");
  if (format.directive.width >= INT32_MAX)
    return process.fail("invalid format {} (width overflow)", quoted(process, options.format.value_or("")));
  if ((options.grouping || options.format.value_or("").find("%'") != kNowhere) && options.to != Scale::None)
    return process.fail("grouping cannot be combined with --to");
  process.failure_status = 2;
  NumberConverter converter(process, options, std::move(format), std::move(*fields));
  const char newline = line_end(options.zero);
  Writer& out = process.out();
  for (const std::string_view number : numbers) {
    if (!converter.convert_line(number)) break;
    out.put(newline);
  }
  std::string_view line;
  for (uint64_t count = 0; numbers.empty() && !failed(out.error()) && process.in().line(line, newline); ++count) {
    if (count < options.header) out.write(line);
    else if (!converter.convert_line(line)) break;
    if (process.in().terminated()) out.put(newline);
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kNumfmt = utility<run_numfmt, kNumfmtOptions>(
    "numfmt", "[NUMBER]...", "write numbers with or without suffixes such as K and Mi");

}  // namespace fuelsh
