#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

// `word(i)` is the text of the ith argument, and `decode` is as decode_escapes.
template <class Word, class Decode>
void echo(Writer& out, size_t count, Word word, Decode decode, bool escapes, bool takes_options,
          bool always_escapes = false) {
  bool newline = true;
  size_t first = 0;
  for (; first < count && takes_options; ++first) {
    const auto text = word(first);
    if (text.size() < 2 || text[0] != '-' || text.find_first_not_of("neE", 1) != kNowhere) break;
    charge_bytes(text.size(), price::kByteLoop);
    for (const char letter : text.substr(1)) {
      if (letter == 'n') newline = false;
      else escapes = letter == 'e' || always_escapes;
    }
  }
  for (size_t index = first; index < count; ++index) {
    if (index > first) out.put(' ');
    if (!escapes) {
      out.write(word(index));
      continue;
    }
    String decoded;
    const bool go_on = decode(word(index), decoded);
    out.write(decoded);
    if (!go_on) return;
  }
  if (newline) out.put('\n');
}

Status run_echo(Shell& shell, Arguments arguments) {
  const bool escapes = shell.option(ShellOption::XpgEcho);
  const auto word = [&](size_t index) { return Text(arguments[index + 1]); };
  const auto decode = [&](std::string_view text, String& out) {
    return decode_escapes(text, EscapeStyle::Echo, out, shell.state.utf8);
  };
  echo(shell.process.out(), arguments.size() - 1, word, decode, escapes,
       !(escapes && shell.option(ShellOption::Posix)));
  return 0;
}

// GNU's echo takes \101 without a zero, and knows no \E or \u.
bool decode_for_echo_program(std::string_view text, String& out) {
  charge_bytes(text.size(), price::kHeavy);
  while (!text.empty()) {
    const char c = text[0];
    text.remove_prefix(1);
    if (c != '\\' || (!text.empty() && contains("EuU", text[0]))) out += c;
    else if (!decode_escape(text, EscapeStyle::Percent, out)) return false;
  }
  return true;
}

Status run_echo_utility(const Utility& self, Process& process, Operands words) {
  const bool posix = process.getenv("POSIXLY_CORRECT").has_value();
  if (!posix && answered_help_or_version(self, process, words)) return 0;
  echo(
      process.out(), words.size(), [&](size_t index) { return words[index]; }, decode_for_echo_program, posix,
      !posix || (!words.empty() && words[0] == "-n"), posix);
  return 0;
}

}  // namespace

extern constexpr Builtin kEcho{"echo", run_echo, "[-neE] [arg ...]", "write the arguments"};
extern constexpr Utility kEchoUtility{"echo", "[-neE] [STRING]...", "write the arguments", run_echo_utility};

}  // namespace fuelsh
