#include "builtins/support/walk.h"
#include "builtins/users/account_database.h"

namespace fuelsh {
namespace {

using namespace users;

struct UseraddOptions : UserFields {
  OptionValue base;
  OptionValue skeleton;
  std::optional<bool> own_group;
  bool makes_home = false;
  bool system = false;
};

constexpr Option<UseraddOptions> kUseraddOptions[] = {
    {'b', "base-dir", &UseraddOptions::base, "DIRECTORY", "where homes are (/home)"},
    {'d', "home-dir", &UseraddOptions::home, "DIRECTORY", "the home"},
    {'m', "create-home", &UseraddOptions::makes_home, "make the home"},
    {'M', "no-create-home", set_to<&UseraddOptions::makes_home, false>, "do not (the default)"},
    {'k', "skel", &UseraddOptions::skeleton, "DIRECTORY", "with -m, copy this into it (/etc/skel)"},
    {'U', "user-group", set_to<&UseraddOptions::own_group, true>, "make a group of the same name (the default)"},
    {'N', "no-user-group", set_to<&UseraddOptions::own_group, false>, "do not"},
    {'r', "system", &UseraddOptions::system, "give it a number below 1000"},
    {'l', "no-log-init", kNoEffect},
    {'D', "defaults", kLacking},
    {'K', "key", kLacking, "KEY=VALUE"},
    {0, "badname", kLacking},
    FUELSH_USER_FIELD_OPTIONS(UseraddOptions),
};

Errno copy_skeleton_entry(Files& files, const TreeWalk& walk, std::string_view path) {
  if (walk.stat().is_directory()) return files.make_directory(path, walk.stat().mode);
  if (walk.stat().is_symlink()) return files.make_symlink(*files.read_link(walk.path()), path);
  const Result<Bytes> contents = files.read_file(walk.path());
  return contents ? files.write_file(path, *contents, walk.stat().mode) : contents.error();
}

Status make_home(Process& process, AccountDatabase& database, std::string_view skeleton, const UserEntry& user) {
  Files& files = process.files;
  if (files.lstat(user.home)) {
    process.warn("warning: the home directory {} already exists.", user.home);
    process.warn("Not copying any file from skel directory into it.");
    return 0;
  }
  files.umask = 022;
  if (failed(files.make_directories(user.home)))
    return database.fail(kCannotHandleHome, "cannot create directory {}", user.home);
  files.umask = 0;
  for (TreeWalk walk(files, skeleton, FollowLinks::Operands); walk.next();) {
    if (walk.depth() == 0 || walk.visit() == Visit::Leave || walk.visit() == Visit::Error) continue;
    const String path = join_path(user.home, walk.relative_path());
    if (!failed(copy_skeleton_entry(files, walk, path))) files.set_owner(path, user.id, user.group, Follow::No);
  }
  files.set_owner(user.home, user.id, user.group);
  return 0;
}

Status run_useradd(Process& process, UseraddOptions& options, Operands names) {
  if (!has_users(process)) return 1;
  if (names.size() != 1) return usage_error(process, "one name is needed");
  const String name(names[0]);
  const String usual_home = join_path(options.base.value_or("/home"), name);
  AccountDatabase database(process);
  if (!is_valid_account_name(name)) return database.fail(kBadArgument, "invalid user name '{}'", name);
  if (!options.home) options.home = usual_home;
  if (!database.check_fields(options)) return process.status();
  if (options.own_group == true && options.group) return usage_error(process, "options -U and -g conflict");
  const bool own_group = options.own_group.value_or(!options.group);
  if (database.users.find(name) != nullptr) return database.fail(kNameInUse, "user '{}' already exists", name);
  if (own_group && database.groups.find(name) != nullptr)
    return database.fail(kNameInUse, "group {} exists - if you want to add this user to that group, use -g.", name);
  if (!database.check_may_edit(kPasswdFile)) return process.status();
  const uint32_t id =
      options.id ? parse_account_id(*options.id).value_or(0) : database.next_id(database.users, options.system);
  if (!options.non_unique && database.users.find(Decimal(id), AccountFile::kId) != nullptr)
    return database.fail(kIdInUse, "UID {} is not unique", id);

  constexpr uint32_t kUsersGroup = 100;
  const bool same_number = (options.system || id >= kUserId) && database.groups.free_id(id) == id;
  const uint32_t group = !own_group    ? kUsersGroup
                         : same_number ? id
                                       : database.next_id(database.groups, options.system);
  if (own_group) database.add_group(name, group);
  const auto unless_system = [&](std::string_view days) { return String(options.system ? "" : days); };
  if (database.shadows)
    database.shadows.add(
        {name, "!", database.today(), unless_system("0"), unless_system("99999"), unless_system("7"), "", "", ""});
  AccountFile::Row row{name,     database.shadows ? "x" : "!", formatted("{}", id), formatted("{}", group), "", "",
                       "/bin/sh"};
  database.set_fields(row, options);
  const UserEntry user{
      .id = id, .group = parse_account_id(row[AccountFile::kGroup]).value_or(group), .home = *options.home};
  database.users.add(std::move(row));
  for (const std::string_view other : split_list(options.groups.value_or(""), ','))
    database.set_membership(*database.group_named(other), name, true);
  if (database.save() != 0) return process.status();
  return options.makes_home ? make_home(process, database, options.skeleton.value_or("/etc/skel"), user) : 0;
}

}  // namespace

extern constexpr Utility kUseradd =
    utility<run_useradd, kUseraddOptions>("useradd", "NAME", "add a user", kShadowTraits);

}  // namespace fuelsh
