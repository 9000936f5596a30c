// The shell that a set-up script left, from which every job of a batch starts.
#pragma once

#include "host/api/sandbox_core.h"

namespace fuelsh {

// It is frozen, as a fixture is: a job starts from it in constant time, and pays only for what it changes.
class PreparedShell {
 public:
  // Runs the script in a new sandbox of these options. Throws Error unless it succeeds.
  PreparedShell(Sandbox sandbox, const SandboxOptions& options, const std::string& script);

  // What is left of the batch's options for a job to add to, since the rest is in the shell already.
  const SandboxOptions& defaults() const { return defaults_; }
  Sandbox sandbox(const SandboxOptions& job) const;
  // As Sandbox::reset_shell, for a job's next step.
  void reset_shell(Sandbox& sandbox, const SandboxOptions& job, std::string_view user) const;
  // What the set-up script found lacking, on which any job may depend.
  void add_unsupported(Outcome& outcome) const;

 private:
  // After changing to `user`, if the shell was set up as another.
  void import_environment(SandboxCore& core, std::string_view user) const;

  Sandbox holder_;
  const SavedState* state_ = nullptr;
  SandboxOptions defaults_;
  std::vector<Gap> unsupported_;
};

}  // namespace fuelsh
