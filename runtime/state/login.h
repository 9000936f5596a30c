// The variables that say who a shell runs as.
#pragma once

namespace fuelsh {

class Shell;

// Sets UID, EUID and GROUPS from the shell's process, if it has them. They start as those of the usual user.
void show_credentials(Shell& shell);

}  // namespace fuelsh
