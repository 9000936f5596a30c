#include "builtins/support/flags.h"
#include "builtins/support/utility.h"
#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

// `word(i)` is the text of the ith argument.
template <class Word>
void echo(Writer& out, size_t count, Word word, bool escapes, bool takes_options) {
  bool newline = true;
  size_t first = 0;
  for (; first < count && takes_options; ++first) {
    const auto text = word(first);
    if (text.size() < 2 || text[0] != '-' || text.find_first_not_of("neE", 1) != kNowhere) break;
    charge_bytes(text.size(), price::kByteLoop);
    for (const char letter : text.substr(1)) {
      if (letter == 'n') newline = false;
      else escapes = letter == 'e';
    }
  }
  for (size_t index = first; index < count; ++index) {
    if (index > first) out.put(' ');
    if (!escapes) {
      out.write(word(index));
      continue;
    }
    String decoded;
    const bool go_on = decode_escapes(word(index), EscapeStyle::Echo, decoded);
    out.write(decoded);
    if (!go_on) return;
  }
  if (newline) out.put('\n');
}

Status run_echo(Shell& shell, Arguments arguments) {
  const bool escapes = shell.option(ShellOption::XpgEcho);
  echo(
      shell.process.out(), arguments.size() - 1, [&](size_t index) { return Text(arguments[index + 1]); }, escapes,
      !(escapes && shell.option(ShellOption::Posix)));
  return 0;
}

Status run_echo_utility(Process& process, Operands words) {
  echo(process.out(), words.size(), [&](size_t index) { return words[index]; }, false, true);
  return 0;
}

}  // namespace

extern constexpr Builtin kEcho{"echo", run_echo, "[-neE] [arg ...]", "write the arguments"};
extern constexpr Utility kEchoUtility =
    raw_utility<run_echo_utility>("echo", "[-neE] [STRING]...", "write the arguments");

}  // namespace fuelsh
