#include <algorithm>
#include <cstdlib>

#include "builtins/shell/printf_program.h"
#include "builtins/support/calendar.h"
#include "builtins/support/directive.h"
#include "builtins/support/extended.h"
#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "builtins/support/wording.h"
#include "runtime/base/escapes.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

class Printf {
 public:
  // With no `stream`, the text is kept for -v.
  Printf(Process& process, Writer* stream, Arguments arguments, bool utf8)
      : process_(process), stream_(stream), rest_(arguments), utf8_(utf8) {}

  Status run(std::string_view format) {
    bool stopped = false;
    for (size_t before = SIZE_MAX; rest_.size() < before && (before == SIZE_MAX || !rest_.empty());) {
      before = rest_.size();
      pass_start_ = passed_on_ + pending_size_;
      stopped = !one_pass(format);
      if (stopped) break;
    }
    spill();
    if (shell == nullptr && !stopped && !rest_.empty())
      process_.warn("warning: ignoring excess arguments, starting with {}", in_locale_quotes(process_, rest_[0].str()));
    return process_.status();
  }

  Value text;
  Shell* shell = nullptr;  // for the builtin

 private:
  friend Directive;  // which writes and fills

  void pass_on(std::string_view part) {
    passed_on_ += part.size();
    if (stream_ != nullptr) stream_->write(part);
    else if (text.is_empty_text()) text = Value(part);
    else text.append(part);
  }
  void spill() { pass_on({pending_, std::exchange(pending_size_, 0)}); }
  // Whole lines come before a message, as they do through bash's line buffer.
  void spill_lines() {
    const size_t size = std::string_view(pending_, pending_size_).rfind('\n') + 1;
    pass_on({pending_, size});
    std::memmove(pending_, pending_ + size, pending_size_ -= size);
  }
  void put(char c) {
    if (pending_size_ == sizeof pending_) spill();
    pending_[pending_size_++] = c;
  }
  void write(std::string_view part) {
    if (part.size() > sizeof pending_ - pending_size_) {
      spill();
      return pass_on(part);
    }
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
      } else if (mark == '\\' && shell != nullptr && format.starts_with('%')) {
        put(mark);  // it escapes nothing, so a directive follows
      } else if (mark == '\\') {
        String decoded;
        if (shell != nullptr) warn_of_missing_digits(format);
        if (shell != nullptr) decode_escape(format, EscapeStyle::Format, decoded, utf8_);
        else if (!decode_program_escape(process_, format, EscapeStyle::Format, decoded)) return false;
        write(decoded);
      } else if (!convert(format)) {
        return false;
      }
    }
    return true;
  }

  void warn_of_missing_digits(std::string_view escape) {
    if (escape.empty() || !contains("xuU", escape[0]) ||
        (escape.size() > 1 && contains("0123456789abcdef", to_lower(escape[1]))))
      return;
    spill_lines();
    process_.warn("missing {} digit for \\{}", escape[0] == 'x' ? "hex" : "unicode", escape[0]);
  }

  bool convert(std::string_view& format) {
    charge(price::kItem);
    const std::string_view whole = format;
    if (shell == nullptr && format.starts_with('I')) format.remove_prefix(1);  // the locale's own digits
    Directive how = Directive::take(format, [&] { return integer_argument(true); });
    skip_size_letters(format);
    if (shell == nullptr && !check_program_directive(process_, whole.substr(0, whole.size() - format.size() + 1), how))
      return false;
    if (format.empty()) {
      process_.fail("`%{}': missing format character", whole);
      return false;
    }
    how.letter = format[0];
    format.remove_prefix(1);
    switch (how.letter) {
      case 's': how.write_text(*this, Text(next_argument())); break;
      case 'd':
      case 'i': how.write_signed(*this, integer_argument(true)); break;
      case 'u':
      case 'o':
      case 'x':
      case 'X': how.write_integer(*this, static_cast<uint64_t>(integer_argument(false))); break;
      case 'e':
      case 'E':
      case 'f':
      case 'F':
      case 'g':
      case 'G':
      case 'a':
      case 'A': how.write_float(*this, real_argument()); break;
      case 'c': {
        const Text argument(next_argument());
        how.write_padded(*this, argument.empty() ? std::string_view("\0", 1) : argument.substr(0, 1));
        break;
      }
      case 'b':
      case 'q':
      case 'Q': return escaped(how);
      case '(': time(how, format); break;
      case 'n': return store_count();
      default: process_.fail("`{}': invalid format character", how.letter); return false;
    }
    return true;
  }

  // %n: how many bytes this use of the format has made.
  bool store_count() {
    const std::string_view name = next_argument().str();
    if (name.empty()) return true;
    if (!is_name(name)) {
      process_.fail("`{}': not a valid identifier", name);
      return false;
    }
    shell->assign(shell->slot_of(name), Value::of(static_cast<int64_t>(passed_on_ + pending_size_ - pass_start_)));
    return true;
  }

  bool escaped(Directive how) {
    std::string_view argument = next_argument().str();
    if (how.letter == 'Q' && how.precision >= 0)
      argument = argument.substr(0, static_cast<size_t>(std::exchange(how.precision, -1)));
    String body;
    bool go_on = true;
    if (how.letter == 'b' && shell == nullptr) go_on = decode_program_escapes(process_, argument, body);
    else if (how.letter == 'b') go_on = decode_escapes(argument, EscapeStyle::Percent, body, utf8_);
    else if (shell != nullptr) quote_backslash(argument, body, utf8_);
    else body = needs_quoting(argument) ? in_shell_quotes(argument) : String(argument);  // the utility, as GNU has it
    how.write_text(*this, body);
    return go_on;
  }

  // 'a is the code of a.
  [[gnu::always_inline]] std::optional<int64_t> character_code(std::string_view argument) const {
    if (!argument.starts_with('\'') && !argument.starts_with('"')) return std::nullopt;
    if (shell == nullptr && argument.size() == 1) return std::nullopt;
    const Character first = argument.size() > 1 ? decode_character(argument.substr(1), utf8_) : Character{0, 0};
    if (shell == nullptr && argument.size() > first.length + 1 && !process_.getenv("POSIXLY_CORRECT")) {
      process_.warn("warning: {}: character(s) following character constant have been ignored",
                    argument.substr(first.length + 1));
    }
    return first.valid() ? first.code : first.code - kInvalidByte;
  }

  void check_number(std::string_view argument, size_t used, bool out_of_range) {
    if (used == argument.size() && !out_of_range) return;
    spill_lines();
    if (shell == nullptr) return check_program_number(process_, argument, used, out_of_range);
    if (used < argument.size()) {
      const bool based = argument.size() > 1 && argument[0] == '0';
      process_.fail("{}: invalid {}number", argument,
                    based && is_digit(argument[1]) ? "octal "
                    : based && argument[1] == 'x'  ? "hex "
                                                   : "");
    } else {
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
    check_number(digits, static_cast<size_t>(end - digits.c_str()), errno == ERANGE);
    return number;
  }

  Real real_argument() {
    const std::string_view digits = next_argument().str();
    if (const std::optional<int64_t> code = character_code(digits)) return static_cast<Real>(*code);
    std::string_view rest = digits;
    bool out_of_range = false;
    const Real number = take_real(rest, &out_of_range).value_or(0);
    check_number(digits, digits.size() - rest.size(), out_of_range);
    return number;
  }

  void time(const Directive& how, std::string_view& format) {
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
                          : seconds == -2 ? Moment::at(shell->state.seconds_origin)
                                          : Moment{seconds};
    constexpr size_t kBashBuffer = 128;
    const String body = format_time(process_, end == 0 ? "%X" : format.substr(0, end), moment);
    how.write_text(*this, body.size() < kBashBuffer ? std::string_view(body) : "");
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
  uint64_t passed_on_ = 0;
  uint64_t pass_start_ = 0;
};

Status run_printf(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "v:");
  if (!flags) return kUsageStatus;
  const std::optional<std::string_view> name = flags.value('v');
  std::optional<Reference> target = name ? shell.variables.parse_reference(*name) : std::nullopt;
  if (name && !target) {
    shell.process.warn("`{}': not a valid identifier", *name);
    return kUsageStatus;
  }
  if (flags.operands.empty()) return builtin_usage(shell);
  Printf printer(shell.process, name ? nullptr : &shell.process.out(), flags.operands.subspan(1), shell.state.utf8);
  printer.shell = &shell;
  const Status status = printer.run(flags.operands[0].str());
  if (!target) return status;
  const size_t nul = printer.text.view().find('\0');
  return shell.variables.assign(std::move(*target),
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
