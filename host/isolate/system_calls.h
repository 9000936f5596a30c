// The system calls that a worker may make, through libseccomp.
#pragma once

namespace fuelsh {

struct AllowedCalls {
  bool network = false;
  // openat2 takes its flags in a structure, where a filter cannot see them. Something else must forbid writing.
  bool openat2 = false;
};

// Linking it would slow the start of every script. Throws Error if it is not installed.
void load_libseccomp();
// From now on, any other call of this process fails with ENOSYS. Throws Error if the kernel refuses.
void allow_only(const AllowedCalls& allowed);

}  // namespace fuelsh
