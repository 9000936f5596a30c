// Who a sandbox's shell runs as. All of these need a MeterScope of the core's.
#pragma once

#include "host/api/sandbox_core.h"
#include "runtime/process/accounts.h"

namespace fuelsh {

// For a new sandbox, before its mounts and files: makes its shell that of the options' user.
void install_user(SandboxCore& core);
// Throws Error if there is no such user. The entry may refer to `name`.
UserEntry account_named(SandboxCore& core, std::string_view name);
// Gives the shell that user's credentials and variables.
void log_in(SandboxCore& core, const UserEntry& user);
// The host has written this file for a shell that has yet to run, which takes up any change to its account.
void heed_given_file(SandboxCore& core, std::string_view path, std::string_view user);

}  // namespace fuelsh
