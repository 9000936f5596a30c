// What the file utilities say to their user, and ask of them, in GNU's words.
#pragma once

#include <initializer_list>

#include "builtins/support/utility.h"

namespace fuelsh::files {

// 'name', as a shell would read it back.
String quoted(std::string_view name);
// ‘name’, or 'name' outside UTF-8.
String curly(const Process& process, std::string_view name);

// Fails with "cannot VERB 'path': reason".
Status cannot(Process& process, std::string_view verb, std::string_view path, Errno error);
Status missing_operand(Process& process);
// Whether there are from `least` to `most` operands; a usage error if not.
bool count_operands(Process& process, Operands operands, size_t least, size_t most = kNowhere);

// Asks on stderr, and reads the answer from stdin.
bool confirmed(Process& process, std::string_view question);
bool answered_yes(Process& process);

// Which of the choices an option's argument names or abbreviates; a usage error if none.
std::optional<size_t> choose(Process& process, std::string_view option, std::string_view argument,
                             std::initializer_list<std::string_view> choices);

// A handler that stores the chosen word's position in an enum of the same order.
template <class Enum>
bool choose_into(Enum& result, Process& process, std::string_view option, std::string_view argument,
                 std::initializer_list<std::string_view> choices) {
  const std::optional<size_t> choice = choose(process, option, argument, choices);
  if (choice) result = static_cast<Enum>(*choice);
  return choice.has_value();
}

}  // namespace fuelsh::files
