// How the utilities show an argument in a message, and read one that is a word from a list.
#pragma once

#include <initializer_list>

#include "builtins/support/utility.h"

namespace fuelsh {

// As a shell would read it back. Control characters stand apart from the rest: 'a'$'\n''b'.
String in_shell_quotes(std::string_view name);
// ‘text’, or 'text' outside UTF-8.
String in_locale_quotes(const Process& process, std::string_view text);

Status extra_operand(Process& process, std::string_view operand);
// Flushes stdout, for a utility with words of its own for a failure there. Gives the process's status.
Status conclude_output(Process& process, std::string_view complaint);

// Which of the choices the argument names or abbreviates; a usage error about `subject` if none.
std::optional<size_t> match_choice(Process& process, std::string_view subject, std::string_view argument,
                                   std::initializer_list<std::string_view> choices);

}  // namespace fuelsh
