// groupadd and groupdel.
#include "builtins/users/account_database.h"

namespace fuelsh {
namespace {

using namespace users;

struct GroupOptions {
  OptionValue id;
  OptionValue members;
  bool force = false;
  bool non_unique = false;
  bool system = false;
};

constexpr Option<GroupOptions> kGroupaddOptions[] = {
    {'f', "force", &GroupOptions::force, "accept a group that exists, and ignore a number that is taken"},
    {'g', "gid", &GroupOptions::id, "N", "the group's number"},
    {'o', "non-unique", &GroupOptions::non_unique, "which another group may have too"},
    {'r', "system", &GroupOptions::system, "give it a number below 1000"},
    {'U', "users", &GroupOptions::members, "LIST", "its members"},
    {'K', "key", kLacking, "KEY=VALUE"},
    {'p', "password", kLacking, "HASH"},
    {'R', "root", kLacking, "DIRECTORY"},
};

constexpr Option<GroupOptions> kGroupdelOptions[] = {
    {'f', "force", &GroupOptions::force, "even a user's main group"},
};

Status run_groupadd(Process& process, const GroupOptions& options, Operands names) {
  if (!has_users(process)) return 1;
  if (names.size() != 1) return usage_error(process, "one name is needed");
  const std::string_view name = names[0];
  AccountDatabase database(process);
  const std::optional<uint32_t> id = parse_account_id(options.id.value_or(""));
  if (options.id && !id) return database.fail(kBadArgument, "invalid group ID '{}'", *options.id);
  if (!is_valid_account_name(name)) return database.fail(kBadArgument, "'{}' is not a valid group name", name);
  if (database.groups.find(name) != nullptr)
    return options.force ? 0 : database.fail(kNameInUse, "group '{}' already exists", name);
  const uint32_t wanted = id.value_or(0);
  const bool is_taken = id && !options.non_unique && database.groups.free_id(wanted) != wanted;
  if (is_taken && !options.force) return database.fail(kIdInUse, "GID '{}' already exists", wanted);
  if (!database.check_may_edit(kGroupFile)) return process.status();
  database.add_group(name, id && !is_taken ? wanted : database.next_id(database.groups, options.system));
  for (const std::string_view member : split_list(options.members.value_or(""), ',')) {
    if (database.users.find(member) == nullptr)
      return database.fail(kCannotUpdateGroups, "Invalid member username {}", member);
    database.set_membership(*database.groups.find(name), member, true);
  }
  return database.save();
}

Status run_groupdel(Process& process, const GroupOptions& options, Operands names) {
  if (!has_users(process)) return 1;
  if (names.size() != 1) return usage_error(process, "one name is needed");
  AccountDatabase database(process);
  const AccountFile::Row* group = database.groups.find(names[0]);
  if (group == nullptr) return database.fail(kNoSuchAccount, "group '{}' does not exist", names[0]);
  const AccountFile::Row* user = database.users.find((*group)[AccountFile::kId], AccountFile::kGroup);
  if (user != nullptr && !options.force)
    return database.fail(kAccountInUse, "cannot remove the primary group of user '{}'", (*user)[AccountFile::kName]);
  if (!database.check_may_edit(kGroupFile)) return process.status();
  database.groups.remove(names[0]);
  return database.save();
}

}  // namespace

extern constexpr Utility kGroupadd =
    utility<run_groupadd, kGroupaddOptions>("groupadd", "NAME", "add a group", kShadowTraits);
extern constexpr Utility kGroupdel =
    utility<run_groupdel, kGroupdelOptions>("groupdel", "NAME", "remove a group", kShadowTraits);

}  // namespace fuelsh
