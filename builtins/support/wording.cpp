#include "builtins/support/wording.h"

#include "builtins/support/quoting.h"

namespace fuelsh {

String in_shell_quotes(std::string_view name) { return in_style(QuotingStyle::ShellEscapeAlways, name, true); }

String in_locale_quotes(const Process& process, std::string_view text) {
  return in_style(QuotingStyle::Locale, text, process.utf8());
}

Status extra_operand(Process& process, std::string_view operand) {
  return usage_error(process, formatted("extra operand {}", in_locale_quotes(process, operand)));
}

Status conclude_output(Process& process, std::string_view complaint) {
  const Errno error = process.out().flush();
  process.out().rebind(nullptr);
  return failed(error) ? process.fail("{}: {}", complaint, describe(error)) : process.status();
}

std::optional<size_t> match_choice(Process& process, std::string_view subject, std::string_view argument,
                                   std::initializer_list<std::string_view> choices) {
  size_t chosen = 0;
  int matches = 0;
  for (size_t index = 0; index < choices.size(); ++index) {
    if (choices.begin()[index] == argument) return index;
    if (!choices.begin()[index].starts_with(argument)) continue;
    chosen = index;
    ++matches;
  }
  if (matches == 1) return chosen;
  String message = formatted("{} argument {} for {}\nValid arguments are:", matches == 0 ? "invalid" : "ambiguous",
                             in_locale_quotes(process, argument), in_locale_quotes(process, subject));
  for (const std::string_view choice : choices) append_format(message, "\n  - {}", in_locale_quotes(process, choice));
  process.failure_status = 1;  // even where other usage errors give 2
  usage_error(process, message);
  return std::nullopt;
}

}  // namespace fuelsh
