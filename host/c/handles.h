// What stands behind the handles that more than one file uses.
#pragma once

#include "host/c/boundary.h"

namespace fuelsh::c {

struct OptionsHandle {
  SandboxOptions sandbox;
  bool sets_timeout = false;  // a batch has a default of its own
};

struct RunOptionsHandle {
  RunOptions run;
  std::map<int, uint64_t> limits;  // over the sandbox's
};

// C sets one limit or hook at a time, so it must remember the others.
struct SandboxHandle {
  Sandbox sandbox;
  Limits limits;
  Hooks hooks;
};

struct RequestHandle {
  const HttpRequest& request;
  const std::function<bool()>* abandoned = nullptr;  // only a transport has it
};

FUELSH_HANDLE(fuelsh_call, Call);
FUELSH_HANDLE(fuelsh_options, OptionsHandle);
FUELSH_HANDLE(fuelsh_outcome, Outcome);
FUELSH_HANDLE(fuelsh_request, RequestHandle);
FUELSH_HANDLE(fuelsh_response, HttpResponse);
FUELSH_HANDLE(fuelsh_run, Run);
FUELSH_HANDLE(fuelsh_run_options, RunOptionsHandle);
FUELSH_HANDLE(fuelsh_sandbox, SandboxHandle);

// From arguments that may be FUELSH_NO_MODE and FUELSH_NO_TIME.
FileAttributes attributes(int mode, int64_t modified_ns);

// For both, NULL is the defaults.
const SandboxOptions& sandbox_options(const fuelsh_options* options);
RunOptions run_options(const fuelsh_run_options* options, const Limits& of_sandbox);

}  // namespace fuelsh::c
