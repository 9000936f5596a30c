// Looking at a script without running it.
#pragma once

#include <fuelsh/common.hpp>
#include <optional>
#include <string_view>
#include <vector>

namespace fuelsh {

struct Analysis {
  // Nothing for a word that is not wholly literal.
  using Word = std::optional<std::string>;

  struct Command {
    int line = 0;
    Word name;
    std::vector<Word> args;
    std::string function;  // that it is in, if any
  };
  struct Redirection {
    enum class Mode : uint8_t { Read, Write, Append, ReadWrite };

    int line = 0;
    Mode mode = Mode::Read;
    Word path;
  };
  struct Function {
    int line = 0;
    std::string name;
  };
  struct Note {
    int line = 0;
    std::string message;
  };

  // The script can run something that `commands` does not show.
  bool opaque() const { return !opaque_reasons.empty(); }

  std::vector<Command> commands;
  std::vector<Redirection> redirections;
  std::vector<Function> functions;
  std::vector<Note> opaque_reasons;
  std::optional<Note> syntax_error;
};

// Throws Error for a script past the size, memory or fuel limit. One with a syntax error is opaque.
FUELSH_EXPORT Analysis analyze(std::string_view script, const Limits& limits = {});
// "read", "write", "append" or "read-write".
FUELSH_EXPORT std::string_view name_of(Analysis::Redirection::Mode mode);
// As `fuelsh analyze --json` prints it, without the newline.
FUELSH_EXPORT std::string to_json(const Analysis& analysis);
// As `fuelsh disasm` prints it. Throws as `analyze` does.
FUELSH_EXPORT std::string disassemble(std::string_view script, const Limits& limits = {});

}  // namespace fuelsh
