#include "builtins/files/dialogue.h"

#include "builtins/support/wording.h"

namespace fuelsh::files {

String quoted(std::string_view name) { return in_shell_quotes(name); }

String curly(const Process& process, std::string_view name) { return in_locale_quotes(process, name); }

Status cannot(Process& process, std::string_view verb, std::string_view path, Errno error) {
  return process.fail("cannot {} {}: {}", verb, quoted(path), describe(error));
}

Status missing_operand(Process& process) { return usage_error(process, "missing operand"); }

bool count_operands(Process& process, Operands operands, size_t least, size_t most) {
  if (operands.size() >= least && operands.size() <= most) return true;
  if (operands.empty()) missing_operand(process);
  else if (operands.size() > most) usage_error(process, formatted("extra operand {}", curly(process, operands[most])));
  else usage_error(process, formatted("missing operand after {}", curly(process, operands.back())));
  return false;
}

bool confirmed(Process& process, std::string_view question) {
  process.write_error(formatted("{}: {}? ", process.name, question));
  return answered_yes(process);
}

bool answered_yes(Process& process) {
  std::string_view answer;
  return process.in().line(answer) && !answer.empty() && to_lower(answer[0]) == 'y';
}

std::optional<size_t> choose(Process& process, std::string_view option, std::string_view argument,
                             std::initializer_list<std::string_view> choices) {
  return match_choice(process, option, argument, choices);
}

}  // namespace fuelsh::files
