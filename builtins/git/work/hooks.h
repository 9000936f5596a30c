// The commands that git runs for the user: hooks, the editor, and aliases. They are the sandbox's own, and metered.
#pragma once

#include "builtins/git/store/repository.h"

namespace fuelsh::git {

// 0 if there is none. It saves the index first, and the next use reads it again.
Status run_hook(Repository& repo, View name, std::initializer_list<View> arguments = {});
// For the hooks that come before a commit. They see the index as it is in memory, and may change that; the file stays.
Status run_hook_on_draft(Repository& repo, View name, std::initializer_list<View> arguments = {});
// As `sh -c 'COMMAND "$@"'`.
Status run_shell_command(Repository& repo, View command, Operands arguments);
// Lets the user's editor change the file. False, after saying why, if it failed.
bool edit_file(Repository& repo, View path);

}  // namespace fuelsh::git
