// echo and printf. echo always reads escapes, and neither knows \x or \u.
#include <cstdlib>

#include "builtins/dash/builtins.h"
#include "builtins/support/directive.h"
#include "builtins/support/extended.h"

namespace fuelsh::dash {
namespace {

// Consumes what follows a backslash, if that is an escape. In an argument, a 0 may come before the three digits.
char take_escape(std::string_view& text, bool in_argument) {
  const size_t known = text.empty() ? kNowhere : std::string_view("\\abefnrtv").find(text[0]);
  if (known != kNowhere) {
    text.remove_prefix(1);
    return "\\\a\b\033\f\n\r\t\v"[known];
  }
  const size_t most = in_argument && text.starts_with('0') ? 4 : 3;
  unsigned code = 0;
  size_t count = 0;
  for (; count < most && count < text.size() && text[count] >= '0' && text[count] <= '7'; ++count)
    code = code * 8 + static_cast<unsigned>(text[count] - '0');
  text.remove_prefix(count);
  return count > 0 ? static_cast<char>(code) : '\\';
}

// False at a \c, which ends all output.
bool write_argument(auto& sink, std::string_view text) {
  for (size_t plain = 0; (plain = text.find('\\')) != kNowhere;) {
    charge(price::kItem);
    sink.write(text.substr(0, plain));
    text.remove_prefix(plain + 1);
    if (text.starts_with('c')) return false;
    sink.fill(1, take_escape(text, true));
  }
  sink.write(text);
  return true;
}

class Formatter {
 public:
  Formatter(Shell& shell, Arguments arguments) : process_(shell.process), out_(process_.out()), rest_(arguments) {}

  Status run(std::string_view format) {
    size_t before = 0;
    do {
      before = rest_.size();
    } while (write_once(format) && !rest_.empty() && rest_.size() < before);
    return status_;
  }

 private:
  std::string_view next() { return rest_.empty() ? "" : std::exchange(rest_, rest_.subspan(1))[0].str(); }

  // False when the output is to stop.
  bool write_once(std::string_view format) {
    charge(price::kItem + current_meter->fuel_for(format.size(), price::kByteLoop));
    while (!format.empty()) {
      const char c = format[0];
      format.remove_prefix(1);
      if (c == '%' && !format.starts_with('%')) {
        if (!convert(format)) return false;
        continue;
      }
      if (c == '%') format.remove_prefix(1);
      out_.put(c == '\\' ? take_escape(format, false) : c);
    }
    return true;
  }

  // The output so far is still in its buffer, so the message comes before it.
  void complain(std::string_view message) {
    if (const Ref<Stream> errors{process_.descriptors[2]})
      errors->write(formatted("{}printf: {}\n", process_.prefix(), message));
    else charge_bytes(message.size(), price::kCopy);
    status_ = 1;
  }

  bool reject(std::string_view message) {
    complain(message);
    status_ = kDashFailure;
    return false;
  }

  bool convert(std::string_view& format) {
    charge(price::kItem);
    const std::string_view whole = format;
    Directive how = Directive::take(format, [&] { return integer(true); });
    if (const size_t grouping = whole.substr(0, whole.size() - format.size()).find('\''); grouping != kNowhere)
      format = whole.substr(grouping);
    if (format.empty()) return reject("missing format character");
    how.letter = format[0];
    format.remove_prefix(1);
    if (how.letter == 's') {
      how.write_text(out_, next());
    } else if (how.letter == 'c') {
      const std::string_view text = next();
      how.write_padded(out_, text.empty() ? std::string_view("\0", 1) : text.substr(0, 1));
    } else if (how.letter == 'b') {
      StringSink decoded;
      const bool goes_on = write_argument(decoded, next());
      how.write_text(out_, decoded.text);
      return goes_on;
    } else if (contains("di", how.letter)) {
      how.write_signed(out_, integer(true));
    } else if (contains("ouxX", how.letter)) {
      how.write_integer(out_, static_cast<uint64_t>(integer(false)));
    } else if (contains("aAeEfFgG", how.letter)) {
      how.write_float(out_, real());
    } else {
      return reject(formatted("%{}: invalid directive", whole.substr(0, whole.size() - format.size())));
    }
    return true;
  }

  // 'a is the code of a.
  static std::optional<int> byte_code(std::string_view text) {
    if (!text.starts_with('\'') && !text.starts_with('"')) return std::nullopt;
    return text.size() > 1 ? static_cast<unsigned char>(text[1]) : 0;
  }

  void check(std::string_view text, size_t used, bool out_of_range) {
    if (used < text.size())
      complain(formatted("{}: {}", text, used == 0 ? "expected numeric value" : "not completely converted"));
    else if (out_of_range) complain(formatted("{}: Numerical result out of range", text));
  }

  int64_t integer(bool is_signed) {
    const String text(next());
    if (const std::optional<int> code = byte_code(text)) return *code;
    charge_bytes(text.size() + 32, price::kByteLoop);
    char* end = nullptr;
    errno = 0;
    const auto number =
        is_signed ? static_cast<uint64_t>(std::strtoll(text.c_str(), &end, 0)) : std::strtoull(text.c_str(), &end, 0);
    check(text, static_cast<size_t>(end - text.c_str()), errno == ERANGE);
    return static_cast<int64_t>(number);
  }

  // A double, where bash has a long double.
  double real() {
    const std::string_view text = next();
    if (const std::optional<int> code = byte_code(text)) return *code;
    std::string_view rest = text;
    bool out_of_range = false;
    const Real exact = take_real(rest, &out_of_range).value_or(0);
    const auto number = static_cast<double>(exact);
    check(text, text.size() - rest.size(), out_of_range || std::isinf(number) != std::isinf(exact));
    return number;
  }

  Process& process_;
  Writer& out_;
  Arguments rest_;
  Status status_ = 0;
};

}  // namespace

Status run_echo(Shell& shell, Arguments arguments) {
  Writer& out = shell.process.out();
  const bool bare = arguments.size() > 1 && arguments[1].view() == "-n";
  const Arguments words = arguments.subspan(bare ? 2 : 1);
  for (const Value& word : words) {
    if (&word != words.data()) out.put(' ');
    if (!write_argument(out, Text(word))) return 0;
  }
  if (!bare) out.put('\n');
  return 0;
}

Status run_printf(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags) return kDashFailure;
  if (flags.operands.empty()) return refuse(shell, "usage: printf format [arg ...]");
  return Formatter(shell, flags.operands.subspan(1)).run(flags.operands[0].str());
}

}  // namespace fuelsh::dash
