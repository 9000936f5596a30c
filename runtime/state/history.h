// The list of commands that `history` shows. A script's own go on it only under `set -o history`.
#pragma once

#include "runtime/state/shell.h"

namespace fuelsh {

// The list, cut down to HISTSIZE.
History& history_of(Shell& shell);
// Reads HISTFILE, as turning the option on does.
void start_history(Shell& shell);
// False if the file cannot be read.
bool read_history(Shell& shell, std::string_view path);
// Adds an entry, unless HISTCONTROL or HISTIGNORE leaves it out.
bool add_to_history(Shell& shell, std::string_view entry);
// `text` is what was read for one top-level command, with the comments before it.
void record_command(Shell& shell, std::string_view text);

}  // namespace fuelsh
