#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "builtins/support/calendar.h"
#include "builtins/support/extended.h"
#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "builtins/support/wording.h"
#include "runtime/base/escapes.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

bool is_flag(char c) { return c == '-' || c == '+' || c == ' ' || c == '#' || c == '0' || c == '\''; }
bool is_size_letter(char c) { return c == 'h' || c == 'j' || c == 'l' || c == 'L' || c == 't' || c == 'z'; }

struct Conversion {
  bool left = false;
  bool zeros = false;
  bool alternate = false;
  char sign = 0;  // + or a space
  size_t width = 0;
  int64_t precision = -1;
};

class Printf {
 public:
  // With no `stream`, the text is kept for -v.
  Printf(Process& process, Writer* stream, Arguments arguments, bool utf8)
      : process_(process), stream_(stream), rest_(arguments), utf8_(utf8) {}

  Status run(std::string_view format) {
    for (size_t before = SIZE_MAX; rest_.size() < before && (before == SIZE_MAX || !rest_.empty());) {
      before = rest_.size();
      if (!one_pass(format)) break;
    }
    spill();
    return process_.status();
  }

  Value text;
  Nanoseconds shell_start = 0;

 private:
  void pass_on(std::string_view part) {
    if (stream_ != nullptr) stream_->write(part);
    else if (text.is_empty_text()) text = Value(part);
    else text.append(part);
  }
  void spill() { pass_on({pending_, std::exchange(pending_size_, 0)}); }
  void put(char c) {
    if (pending_size_ == sizeof pending_) spill();
    pending_[pending_size_++] = c;
  }
  void write(std::string_view part) {
    if (part.size() > sizeof pending_ - pending_size_) return spill(), pass_on(part);
    pending_size_ += part.copy(pending_ + pending_size_, part.size());
  }
  void fill(size_t count, char c) {
    while (count > 0) {
      if (pending_size_ == sizeof pending_) charge_bytes(sizeof pending_, price::kByteLoop), spill();
      const size_t part = std::min(count, sizeof pending_ - pending_size_);
      std::memset(pending_ + pending_size_, c, part);
      pending_size_ += part;
      count -= part;
    }
  }

  Value& next_argument() {
    if (rest_.empty()) return absent_;
    return std::exchange(rest_, rest_.subspan(1))[0];
  }

  // False when the output is to stop.
  bool one_pass(std::string_view format) {
    charge(price::kItem + current_meter->fuel_for(format.size(), price::kByteLoop));
    while (!format.empty()) {
      const char mark = format[0];
      format.remove_prefix(1);
      if (mark != '%' && mark != '\\') {
        put(mark);
      } else if (format.starts_with(mark == '%' ? '%' : 'n')) {
        put(mark == '%' ? '%' : '\n');
        format.remove_prefix(1);
      } else if (mark == '\\') {
        String decoded;
        decode_escape(format, EscapeStyle::Format, decoded);
        write(decoded);
      } else if (!convert(format)) {
        return false;
      }
    }
    return true;
  }

  // A width or precision. Past C's int, the conversion prints nothing.
  int64_t take_count(std::string_view& format) {
    if (format.starts_with('*'))
      return format.remove_prefix(1), std::clamp<int64_t>(integer_argument(true), -INT32_MAX, INT32_MAX);
    int64_t count = 0;
    for (; !format.empty() && is_digit(format[0]); format.remove_prefix(1))
      count = std::min<int64_t>(count * 10 + (format[0] - '0'), INT32_MAX);
    return count;
  }

  bool convert(std::string_view& format) {
    charge(price::kItem);
    const std::string_view whole = format;
    Conversion how;
    for (; !format.empty() && is_flag(format[0]); format.remove_prefix(1)) {
      how.left |= format[0] == '-';
      how.zeros |= format[0] == '0';
      how.alternate |= format[0] == '#';
      if (format[0] == '+' || (format[0] == ' ' && how.sign == 0)) how.sign = format[0];
    }
    const int64_t width = take_count(format);
    how.left |= width < 0;
    how.width = static_cast<size_t>(std::abs(width));
    if (format.starts_with('.')) {
      format.remove_prefix(1);
      how.precision = take_count(format);
    }
    while (!format.empty() && is_size_letter(format[0])) format.remove_prefix(1);
    if (format.empty()) return process_.fail("`%{}': missing format character", whole), false;
    const char letter = format[0];
    format.remove_prefix(1);
    switch (letter) {
      case 's': return string(how, Text(next_argument())), true;
      case 'd':
      case 'i':
      case 'u':
      case 'o':
      case 'x':
      case 'X': return integer(how, letter), true;
      case 'e':
      case 'E':
      case 'f':
      case 'F':
      case 'g':
      case 'G':
      case 'a':
      case 'A': return real(how, letter), true;
      case 'c': {
        const Text argument(next_argument());
        how.precision = -1;
        return string(how, argument.empty() ? std::string_view("\0", 1) : argument.substr(0, 1)), true;
      }
      case 'b':
      case 'q':
      case 'Q': return escaped(how, letter);
      case '(': return time(how, format), true;
      default: return process_.fail("`{}': invalid format character", letter), false;
    }
  }

  void padded(const Conversion& how, std::string_view prefix, size_t zeros, std::string_view body) {
    const size_t padding = how.width - std::min(how.width, prefix.size() + zeros + body.size());
    if (!how.left && !how.zeros) fill(padding, ' ');
    if (!prefix.empty()) write(prefix);
    fill(zeros + (how.zeros && !how.left ? padding : 0), '0');
    write(body);
    if (how.left) fill(padding, ' ');
  }

  void string(Conversion how, std::string_view body) {
    how.zeros = false;
    padded(how, {}, 0, how.precision >= 0 ? body.substr(0, static_cast<size_t>(how.precision)) : body);
  }

  bool escaped(Conversion how, char letter) {
    std::string_view argument = next_argument().str();
    if (letter == 'Q' && how.precision >= 0)
      argument = argument.substr(0, static_cast<size_t>(std::exchange(how.precision, -1)));
    String body;
    bool go_on = true;
    if (letter == 'b') go_on = decode_escapes(argument, EscapeStyle::Percent, body);
    else if (process_.shell != nullptr) quote_backslash(argument, body, utf8_);
    else body = needs_quoting(argument) ? in_shell_quotes(argument) : String(argument);  // the utility, as GNU has it
    string(how, body);
    return go_on;
  }

  // 'a is the code of a.
  std::optional<int64_t> character_code(std::string_view argument) const {
    if (!argument.starts_with('\'') && !argument.starts_with('"')) return std::nullopt;
    const Character first = argument.size() > 1 ? decode_character(argument.substr(1), utf8_) : Character{0, 0};
    return first.valid() ? first.code : first.code - kInvalidByte;
  }

  void check_number(std::string_view argument, size_t used) {
    if (used < argument.size()) {
      const bool based = argument.size() > 1 && argument[0] == '0';
      process_.fail("{}: invalid {}number", argument,
                    based && is_digit(argument[1]) ? "octal "
                    : based && argument[1] == 'x'  ? "hex "
                                                   : "");
    } else if (errno == ERANGE) {
      process_.warn("warning: {}: Numerical result out of range", argument);
    }
  }

  int64_t integer_argument(bool is_signed) {
    Value& argument = next_argument();
    if (int64_t number = 0; argument.to_integer(number)) return number;
    if (const std::optional<int64_t> code = character_code(argument.view())) return *code;
    const String digits(argument.view());
    charge_bytes(digits.size() + 32, price::kByteLoop);
    char* end = nullptr;
    errno = 0;
    const int64_t number = is_signed ? std::strtoll(digits.c_str(), &end, 0)
                                     : static_cast<int64_t>(std::strtoull(digits.c_str(), &end, 0));
    check_number(digits, static_cast<size_t>(end - digits.c_str()));
    return number;
  }

  void integer(Conversion how, char letter) {
    const bool is_signed = letter == 'd' || letter == 'i';
    const int64_t number = integer_argument(is_signed);
    const bool negative = is_signed && number < 0;
    const uint64_t magnitude = negative ? 0 - static_cast<uint64_t>(number) : static_cast<uint64_t>(number);
    char digits[24];
    char* end = letter == 'o'             ? std::to_chars(digits, std::end(digits), magnitude, 8).ptr
                : to_lower(letter) == 'x' ? std::to_chars(digits, std::end(digits), magnitude, 16).ptr
                                          : std::to_chars(digits, std::end(digits), magnitude).ptr;
    if (letter == 'X') std::transform(digits, end, digits, to_upper);
    const std::string_view body(digits, how.precision == 0 && number == 0 ? digits : end);
    size_t zeros = how.precision > 0
                       ? static_cast<size_t>(how.precision) - std::min(body.size(), static_cast<size_t>(how.precision))
                       : 0;
    if (how.alternate && letter == 'o' && zeros == 0 && !body.starts_with('0')) zeros = 1;
    std::string_view prefix = negative ? "-" : std::string_view(&how.sign, is_signed && how.sign != 0 ? 1 : 0);
    if (how.alternate && number != 0 && to_lower(letter) == 'x') prefix = letter == 'x' ? "0x" : "0X";
    how.zeros &= how.precision < 0;
    padded(how, prefix, zeros, body);
  }

  long double real_argument() {
    const String digits(next_argument().str());
    if (const std::optional<int64_t> code = character_code(digits)) return static_cast<long double>(*code);
    charge(10 * price::kItem + current_meter->fuel_for(digits.size(), price::kCompile));
    char* end = nullptr;
    errno = 0;
    const long double number = extended(std::strtold(digits.c_str(), &end));
    check_number(digits, static_cast<size_t>(end - digits.c_str()));
    return number;
  }

  void real(Conversion how, char letter) {
    const long double number = real_argument();
    int exponent = 0;
    if (std::isfinite(number)) std::frexp(number, &exponent);
    // The C library works digit by digit on a number as long as the exponent.
    const size_t size = static_cast<size_t>(std::max<int64_t>(how.precision, 0) + std::abs(exponent) / 3) + 48;
    charge(static_cast<int64_t>(size) * (2 + std::abs(exponent) / 256));
    const MemoryHold library_buffers(5 * size);
    String body(size, '\0');
    body.resize(
        print_extended(body.data(), size, std::fabs(number), letter, static_cast<int>(how.precision), how.alternate));
    how.zeros &= std::isfinite(number);
    padded(how, std::signbit(number) ? "-" : std::string_view(&how.sign, how.sign != 0 ? 1 : 0), 0, body);
  }

  void time(const Conversion& how, std::string_view& format) {
    size_t end = 0;
    for (int depth = 1; end < format.size() && (depth += (format[end] == '(') - (format[end] == ')')) > 0;) ++end;
    charge_bytes(end, price::kByteLoop);
    if (!format.substr(end).starts_with(")T")) {
      process_.warn("warning: `{}': invalid time format specification",
                    format.substr(std::min(end + 1, format.size()), 1));
      return write("%(");
    }
    const int64_t seconds = rest_.empty() ? -1 : integer_argument(true);
    const Moment moment = seconds == -1   ? Moment::at(process_.now())
                          : seconds == -2 ? Moment::at(shell_start)
                                          : Moment{seconds};
    constexpr size_t kBashBuffer = 128;
    const String body = format_time(process_, end == 0 ? "%X" : format.substr(0, end), moment);
    string(how, body.size() < kBashBuffer ? std::string_view(body) : "");
    format.remove_prefix(end + 2);
  }

  Process& process_;
  Writer* stream_;
  Arguments rest_;
  Value absent_;
  bool utf8_;
  // Most formats make only a little, from many pieces.
  char pending_[256];
  size_t pending_size_ = 0;
};

Status run_printf(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "v:");
  if (!flags) return kUsageStatus;
  const std::optional<std::string_view> name = flags.value('v');
  std::optional<Reference> target = name ? shell.parse_reference(*name) : std::nullopt;
  if (name && !target) return shell.process.warn("`{}': not a valid identifier", *name), kUsageStatus;
  if (flags.operands.empty()) return builtin_usage(shell);
  Printf printer(shell.process, name ? nullptr : &shell.process.out(), flags.operands.subspan(1), shell.state.utf8);
  printer.shell_start = shell.state.seconds_origin;
  const Status status = printer.run(flags.operands[0].str());
  if (!target) return status;
  const size_t nul = printer.text.view().find('\0');
  return shell.assign(std::move(*target),
                      nul == kNowhere ? std::move(printer.text) : Value(printer.text.view().substr(0, nul)))
             ? status
             : 1;
}

Status run_printf_utility(Process& process, Operands words) {
  if (!words.empty() && words[0] == "--") words = words.subspan(1);
  if (words.empty()) return usage_error(process, "missing operand");
  Vector<Value> arguments(words.begin() + 1, words.end());
  return Printf(process, &process.out(), arguments, process.utf8()).run(words[0]);
}

}  // namespace

extern constexpr Builtin kPrintf{"printf", run_printf, "[-v var] format [arguments]",
                                 "write the arguments in a format"};
extern constexpr Utility kPrintfUtility =
    raw_utility<run_printf_utility>("printf", "FORMAT [ARGUMENT]...", "write the arguments in a format");

}  // namespace fuelsh
