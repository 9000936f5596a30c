#include "builtins/files/dialogue.h"

#include "runtime/base/escapes.h"

namespace fuelsh::files {

String quoted(std::string_view name) {
  if (contains(name, '\'') && name.find_first_of("\"$`\\!\n\t") == kNowhere) return formatted("\"{}\"", name);
  String text;
  quote_single(name, text);
  return text;
}

String curly(const Process& process, std::string_view name) {
  return process.utf8() ? formatted("‘{}’", name) : formatted("'{}'", name);
}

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
  size_t index = 0;
  size_t found = 0;
  size_t candidates = 0;
  for (const std::string_view choice : choices) {
    if (choice == argument) return index;
    if (choice.starts_with(argument) && ++candidates == 1) found = index;
    ++index;
  }
  if (candidates == 1) return found;
  String message = formatted("{} argument {} for {}\nValid arguments are:", candidates == 0 ? "invalid" : "ambiguous",
                             curly(process, argument), curly(process, option));
  for (const std::string_view choice : choices) append_format(message, "\n  - {}", curly(process, choice));
  usage_error(process, message);
  return std::nullopt;
}

}  // namespace fuelsh::files
