#include "builtins/support/walk.h"
#include "builtins/users/account_database.h"

namespace fuelsh {
namespace {

using namespace users;

struct UserdelOptions {
  bool force = false;
  bool removes_home = false;
};

constexpr Option<UserdelOptions> kUserdelOptions[] = {
    {'f', "force", &UserdelOptions::force, "even the caller, or a home that is another's"},
    {'r', "remove", &UserdelOptions::removes_home, "remove the home too"},
};

Status remove_home(Process& process, AccountDatabase& database, const AccountFile::Row& user, bool force) {
  Files& files = process.files;
  const String& name = user[AccountFile::kName];
  const String& home = user[AccountFile::kHome];
  const Result<Stat> stat = files.lstat(home);
  if (!stat) {
    process.warn("{} home directory ({}) not found", name, home);
    return 0;
  }
  if (!force && stat->owner != parse_account_id(user[AccountFile::kId]))
    return database.fail(kCannotHandleHome, "{} not owned by {}, not removing", home, name);
  for (TreeWalk walk(files, home); walk.next();) {
    if (walk.visit() == Visit::Enter) continue;
    if (failed(walk.visit() == Visit::Leave ? files.remove_directory(walk.path()) : files.unlink(walk.path())))
      return database.fail(kCannotHandleHome, "error removing directory {}", home);
  }
  return 0;
}

Status run_userdel(Process& process, const UserdelOptions& options, Operands names) {
  if (!has_users(process)) return 1;
  if (names.size() != 1) return usage_error(process, "one name is needed");
  const std::string_view name = names[0];
  AccountDatabase database(process);
  const AccountFile::Row* found = database.users.find(name);
  if (found == nullptr) return database.fail(kNoSuchAccount, "user '{}' does not exist", name);
  const AccountFile::Row user = *found;
  if (!options.force && parse_account_id(user[AccountFile::kId]) == process.files.who.user)
    return database.fail(kAccountInUse, "user {} is currently used by process {}", name, process.parent_pid);
  if (!database.check_may_edit(kPasswdFile)) return process.status();
  database.users.remove(name);
  database.shadows.remove(name);
  for (AccountFile::Row* group : database.groups.rows()) database.set_membership(*group, name, false);
  const AccountFile::Row* own = database.groups.find(name);
  const String& group = user[AccountFile::kGroup];
  if (own != nullptr && (*own)[AccountFile::kId] == group && (*own)[AccountFile::kMembers].empty() &&
      database.users.find(group, AccountFile::kGroup) == nullptr)
    database.groups.remove(name);
  if (database.save() != 0) return process.status();
  return options.removes_home ? remove_home(process, database, user, options.force) : 0;
}

}  // namespace

extern constexpr Utility kUserdel =
    utility<run_userdel, kUserdelOptions>("userdel", "NAME", "remove a user", kShadowTraits);

}  // namespace fuelsh
