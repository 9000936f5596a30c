// What the commands that act as another user share.
#pragma once

#include "builtins/support/utility.h"
#include "runtime/process/accounts.h"

namespace fuelsh::users {

// Whether modes mean anything in this sandbox; if not, it says so. An image has these commands even without --linux.
bool has_users(Process& process);

// While it lives the process is root, as if it had been started from a set-user file.
class AsRoot {
 public:
  explicit AsRoot(Process& process) : caller(std::exchange(process.files.who, {kRootId, kRootId})), process_(process) {}
  ~AsRoot() { process_.files.who = caller; }
  AsRoot(const AsRoot&) = delete;
  AsRoot& operator=(const AsRoot&) = delete;

  const Credentials caller;

 private:
  Process& process_;
};

enum class Password : uint8_t { None, Locked, Set };

Password kind_of_password(std::string_view hash);
// Only root can tell.
Password password_of(Files& files, std::string_view user);

// Sets HOME, SHELL, USER and LOGNAME.
void describe_user(OwnedEnvironment& environment, const UserEntry& user, std::string_view shell);
std::string_view shell_of(const UserEntry& user);

struct Launch {
  const Credentials& caller;  // who may signal this process, which passes it on
  Credentials who;
  const Environment& environment;
  std::string_view path;
  Operands words;
  std::string_view directory = {};  // empty to stay
  bool closes_descriptors = false;  // all but the standard three
};

// In a child. An error means that it could not be started, and has not been reported.
Result<Status> launch(Process& process, const Launch& what);

}  // namespace fuelsh::users
