// What compgen and complete share: their options, which say where the completions of a word come from.
#pragma once

#include <algorithm>
#include <bitset>

#include "builtins/support/flags.h"

namespace fuelsh {

// Each table is in the order that `complete -p` prints.
inline constexpr std::string_view kCompletionOptions[] = {"bashdefault", "default", "dirnames", "filenames",
                                                          "noquote",     "nosort",  "nospace",  "plusdirs"};
inline constexpr std::string_view kActionLetters = "abcdefgjksuv";  // of the first actions
inline constexpr std::string_view kCompletionActions[] = {
    "alias",    "builtin",   "command",  "directory", "export",   "file",    "group",    "job",
    "keyword",  "service",   "user",     "variable",  "arrayvar", "binding", "disabled", "enabled",
    "function", "helptopic", "hostname", "running",   "setopt",   "shopt",   "signal",   "stopped"};

// Which of the names in one of those tables were given.
template <const auto& Names>
class Chosen {
 public:
  // False if there is no such name.
  bool set(std::string_view name, bool on = true) {
    const size_t index = index_of(name);
    if (index < bits.size()) bits[index] = on;
    return index < bits.size();
  }
  bool has(std::string_view name) const { return bits[index_of(name)]; }

  std::bitset<std::size(Names)> bits;

 private:
  static size_t index_of(std::string_view name) { return static_cast<size_t>(std::ranges::find(Names, name) - Names); }
};

struct CompletionRequest {
  // `more` has the letters that only this builtin takes.
  CompletionRequest(Shell& shell, Arguments arguments, std::string_view more);

  bool valid = true;  // otherwise the error has been reported
  Chosen<kCompletionOptions> options;
  Chosen<kCompletionActions> actions;
  const Flags flags;
};

}  // namespace fuelsh
