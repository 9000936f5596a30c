// awk's options.
#pragma once

#include "builtins/support/utility.h"

namespace fuelsh::awk {

struct CommandLine {
  enum class Origin : uint8_t { Text, File, Library };

  Vector<std::pair<Origin, std::string_view>> sources;
  Vector<std::string_view> extensions;
  Vector<std::pair<std::string_view, std::string_view>> assignments;
  Vector<std::string_view> operands;
  OptionValue dump;
  bool has_program = false;
  bool shows_version = false;
  bool bytes = false;
  bool posix = false;
  bool traditional = false;
  bool sandboxed = false;
  bool only_files = false;  // after -E, NAME=VALUE is the name of a file
};

template <CommandLine::Origin Origin>
bool add_source(CommandLine& line, Process& /*process*/, std::string_view argument) {
  line.has_program |= Origin != CommandLine::Origin::Library;
  line.sources.emplace_back(Origin, argument);
  return true;
}
bool add_last_source(CommandLine& line, Process& process, std::string_view path);
bool add_assignment(CommandLine& line, Process& process, std::string_view text);
bool apply_long_option(CommandLine& line, Process& process, std::string_view text);
bool set_separator(CommandLine& line, Process& process, std::string_view separator);

inline constexpr Option<CommandLine> kOptions[] = {
    {'F', "field-separator", set_separator, "FS", "split records into fields at FS"},
    {'v', "assign", add_assignment, "NAME=VALUE", "set a variable before BEGIN"},
    {'f', "file", add_source<CommandLine::Origin::File>, "FILE", "read the program from FILE"},
    {'e', "source", add_source<CommandLine::Origin::Text>, "TEXT", "add TEXT to the program"},
    {'E', "exec", add_last_source, "FILE", "as -f, and take every later word as the name of a file"},
    {'i', "include", add_source<CommandLine::Origin::Library>, "LIBRARY",
     "as @include; inplace replaces each FILE with what is printed for it"},
    {'l', "load", &CommandLine::extensions, "EXTENSION", "as @load: ordchr, readfile or time"},
    {'b', "characters-as-bytes", &CommandLine::bytes, "treat text as bytes, whatever the locale"},
    {'c', "traditional", &CommandLine::traditional, "do without gawk's additions to the language"},
    {'P', "posix", &CommandLine::posix, "do without all that POSIX lacks"},
    {'S', "sandbox", &CommandLine::sandboxed, "forbid system(), redirections and new input files"},
    {'d', "dump-variables", &CommandLine::dump, "[FILE]", "list the variables at the end, in FILE or awkvars.out"},
    {'V', "", &CommandLine::shows_version, "show the version"},
    {'W', "", apply_long_option, "OPTION", "as --OPTION"},
    {'r', "re-interval", kNoEffect},
    {'O', "optimize", kNoEffect},
    {'s', "no-optimize", kNoEffect},
    {'N', "use-lc-numeric", kNoEffect},
    {'L', "lint", kLacking, "[LEVEL]"},
    {'t', "lint-old", kLacking},
    {'M', "bignum", kLacking},
    {'n', "non-decimal-data", kLacking},
    {'D', "debug", kLacking, "[FILE]"},
    {'o', "pretty-print", kLacking, "[FILE]"},
    {'p', "profile", kLacking, "[FILE]"},
    {'g', "gen-pot", kLacking},
    {'I', "trace", kLacking},
    {'C', "copyright", kLacking},
};

// Gives a status if the command is over already.
std::optional<Status> read_command_line(const Utility& self, Process& process, Operands arguments, CommandLine& line);

}  // namespace fuelsh::awk
