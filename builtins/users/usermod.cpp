#include "builtins/support/walk.h"
#include "builtins/users/account_database.h"

namespace fuelsh {
namespace {

using namespace users;

struct UsermodOptions : UserFields {
  OptionValue name;
  bool appends = false;
  bool removes = false;
  bool locks = false;
  bool unlocks = false;
  bool moves_home = false;

  bool changes_nothing() const {
    return !locks && !unlocks &&
           std::ranges::all_of(std::initializer_list<OptionValue>{name, comment, home, expiry, inactive, group, groups,
                                                                  password, shell, id},
                               [](OptionValue value) { return !value; });
  }
};

constexpr Option<UsermodOptions> kUsermodOptions[] = {
    {'a', "append", &UsermodOptions::appends, "with -G, stay in the other groups"},
    {'r', "remove", &UsermodOptions::removes, "with -G, leave those groups"},
    {'d', "home", &UsermodOptions::home, "DIRECTORY", "the home"},
    {'m', "move-home", &UsermodOptions::moves_home, "with -d, move the old one there"},
    {'l', "login", &UsermodOptions::name, "NAME", "a new name"},
    {'L', "lock", &UsermodOptions::locks, "lock the password"},
    {'U', "unlock", &UsermodOptions::unlocks, "unlock it"},
    {'b', "badname", kLacking},
    FUELSH_USER_FIELD_OPTIONS(UsermodOptions),
};

void change_groups(AccountDatabase& database, const UsermodOptions& options, std::string_view name) {
  if (options.groups && !options.appends && !options.removes) {
    Vector<AccountFile::Row*> kept;
    for (const std::string_view group : split_list(*options.groups, ',')) kept.push_back(database.group_named(group));
    for (AccountFile::Row* group : database.groups.rows()) {
      charge(std::ssize(kept));
      if (std::ranges::find(kept, group) == kept.end()) database.set_membership(*group, name, false);
    }
  }
  for (const std::string_view group : split_list(options.groups.value_or(""), ','))
    database.set_membership(*database.group_named(group), name, !options.removes);
}

void rename_user(AccountDatabase& database, AccountFile::Row& user, std::string_view new_name) {
  const String old = std::exchange(user[AccountFile::kName], String(new_name));
  if (AccountFile::Row* shadow = database.shadows.find(old)) (*shadow)[AccountFile::kName] = new_name;
  for (AccountFile::Row* group : database.groups.rows()) {
    const size_t size = (*group)[AccountFile::kMembers].size();
    database.set_membership(*group, old, false);
    if ((*group)[AccountFile::kMembers].size() != size) database.set_membership(*group, new_name, true);
  }
}

void change_lock(Process& process, const UsermodOptions& options, String& hash) {
  if (options.locks && !hash.starts_with('!')) hash.insert(0, "!");
  if (!options.unlocks || !hash.starts_with('!')) return;
  if (hash.size() > 1) hash.erase(0, 1);
  else process.warn("unlocking the user's password would result in a passwordless account.");
}

// What was the user's in its home stays so.
Status follow_with_home(Process& process, AccountDatabase& database, const UsermodOptions& options,
                        const AccountFile::Row& old, const AccountFile::Row& now) {
  Files& files = process.files;
  const String& home = now[AccountFile::kHome];
  if (options.moves_home && old[AccountFile::kHome] != home && files.stat(old[AccountFile::kHome])) {
    if (files.lstat(home)) return database.fail(kCannotHandleHome, "directory {} exists", home);
    if (failed(files.rename(old[AccountFile::kHome], home)))
      return database.fail(kCannotHandleHome, "cannot rename directory {} to {}", old[AccountFile::kHome], home);
  }
  const auto number = [](const AccountFile::Row& row, size_t field) { return parse_account_id(row[field]); };
  if ((!options.id && !options.group) || files.stat(home)->owner != number(old, AccountFile::kId)) return 0;
  for (TreeWalk walk(files, home, FollowLinks::Operands); walk.next();) {
    if (walk.visit() == Visit::Leave || walk.visit() == Visit::Error) continue;
    const auto moved = [&](size_t field, uint32_t id) {
      return id == number(old, field) ? number(now, field) : std::nullopt;
    };
    files.set_owner(walk.path(), moved(AccountFile::kId, walk.stat().owner),
                    moved(AccountFile::kGroup, walk.stat().group), Follow::No);
  }
  return 0;
}

Status run_usermod(Process& process, const UsermodOptions& options, Operands names) {
  if (!has_users(process)) return 1;
  if (names.size() != 1) return usage_error(process, "one name is needed");
  AccountDatabase database(process);
  if (options.name && !is_valid_account_name(*options.name))
    return database.fail(kBadArgument, "invalid user name '{}'", *options.name);
  if (!database.check_fields(options)) return process.status();
  AccountFile::Row* user = database.users.find(names[0]);
  if (user == nullptr) return database.fail(kNoSuchAccount, "user '{}' does not exist", names[0]);
  if ((options.appends || options.removes) && !options.groups)
    return usage_error(process, "-a and -r are only allowed with -G");
  if (options.moves_home && !options.home) return usage_error(process, "-m is only allowed with -d");
  if (int{options.locks} + int{options.unlocks} + int{options.password.has_value()} > 1)
    return usage_error(process, "the -L, -p, and -U flags are exclusive");
  if (options.changes_nothing()) return usage_error(process, "no options");
  const auto is_anothers = [&](OptionValue value, AccountFile::Field field) {
    return value && (*user)[field] != *value && database.users.find(*value, field) != nullptr;
  };
  if (is_anothers(options.name, AccountFile::kName))
    return database.fail(kNameInUse, "user '{}' already exists", *options.name);
  if (!options.non_unique && is_anothers(options.id, AccountFile::kId))
    return database.fail(kIdInUse, "UID '{}' already exists", *options.id);
  if (!database.check_may_edit(kPasswdFile)) return process.status();

  const AccountFile::Row old = *user;
  database.set_fields(*user, options);
  change_lock(process, options, database.password_field(*user));
  change_groups(database, options, names[0]);
  if (options.name) rename_user(database, *user, *options.name);
  return database.save() != 0 ? process.status() : follow_with_home(process, database, options, old, *user);
}

}  // namespace

extern constexpr Utility kUsermod =
    utility<run_usermod, kUsermodOptions>("usermod", "NAME", "change a user", kShadowTraits);

}  // namespace fuelsh
