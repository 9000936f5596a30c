#include "builtins/support/calendar.h"
#include "builtins/users/account_database.h"

namespace fuelsh {
namespace {

using namespace users;

struct PasswdOptions {
  OptionValue least_days;
  OptionValue most_days;
  OptionValue warning_days;
  OptionValue inactive_days;
  bool locks = false;
  bool unlocks = false;
  bool deletes = false;
  bool expires = false;
  bool shows = false;
  bool all = false;
  bool quiet = false;
};

constexpr Option<PasswdOptions> kPasswdOptions[] = {
    {'l', "lock", &PasswdOptions::locks, "lock the password"},
    {'u', "unlock", &PasswdOptions::unlocks, "unlock it"},
    {'d', "delete", &PasswdOptions::deletes, "leave the account with none"},
    {'e', "expire", &PasswdOptions::expires, "mark it as expired"},
    {'S', "status", &PasswdOptions::shows, "show its state"},
    {'a', "all", &PasswdOptions::all, "with -S, for every user"},
    {'n', "mindays", &PasswdOptions::least_days, "DAYS", "stored; no password ages"},
    {'x', "maxdays", &PasswdOptions::most_days, "DAYS", "stored"},
    {'w', "warndays", &PasswdOptions::warning_days, "DAYS", "stored"},
    {'i', "inactive", &PasswdOptions::inactive_days, "DAYS", "stored"},
    {'q', "quiet", &PasswdOptions::quiet, "do not say that it changed"},
};

void show_password_state(Process& process, AccountDatabase& database, AccountFile::Row& user) {
  constexpr std::string_view kStates[] = {"NP", "L", "P"};
  const String& name = user[AccountFile::kName];
  process.out().print("{} {}", name, kStates[static_cast<size_t>(kind_of_password(database.password_field(user)))]);
  if (const AccountFile::Row* shadow = database.shadows.find(name)) {
    const std::optional<uint32_t> day = parse_account_id((*shadow)[kLastChange]);
    process.out().print(" {}", day ? format_time(process, "%F", {*day * kSecondsInADay}, Zone::Utc) : "never");
    for (size_t field = kLeastDays; field <= kInactiveDays; ++field)
      process.out().print(" {}", parse_integer((*shadow)[field]).value_or(-1));
  }
  process.out().put('\n');
}

Status change_password_state(Process& process, AccountDatabase& database, const PasswdOptions& options,
                             AccountFile::Row& user) {
  String& hash = database.password_field(user);
  if (options.deletes) hash.clear();
  if (options.unlocks && hash == "!")
    return database.fail(kBadArgument, "unlocking the password would result in a passwordless account.");
  if (options.unlocks && hash.starts_with('!')) hash.erase(0, 1);
  if (options.locks && !hash.starts_with('!')) hash.insert(0, "!");
  if (AccountFile::Row* shadow = database.shadows.find(user[AccountFile::kName])) {
    if (options.expires) (*shadow)[kLastChange] = "0";
    size_t field = kLeastDays;
    for (const OptionValue days :
         {options.least_days, options.most_days, options.warning_days, options.inactive_days}) {
      if (days && parse_integer(*days).value_or(-2) < -1)
        return database.fail(kNoSuchAccount, "invalid numeric argument '{}'", *days);
      if (days) (*shadow)[field] = days == "-1" ? "" : *days;
      ++field;
    }
  }
  if (database.save() == 0 && !options.quiet) process.out().line("passwd: password changed.");
  return process.status();
}

Status run_passwd(Process& process, const PasswdOptions& options, Operands names) {
  if (!has_users(process)) return 1;
  const bool changes = options.locks || options.unlocks || options.deletes || options.expires || options.least_days ||
                       options.most_days || options.warning_days || options.inactive_days;
  if (names.size() > 1 || (changes && (names.empty() || options.shows)) || (options.all && !options.shows))
    return usage_error(process, "these options and names do not go together");
  const AsRoot root(process);
  AccountDatabase database(process);
  if ((changes || options.all) && !root.caller.is_root()) return database.fail(1, "Permission denied.");
  if (options.all) {
    for (AccountFile::Row* user : database.users.rows()) show_password_state(process, database, *user);
    return 0;
  }
  const String name = names.empty() ? user_name_or_number(process, root.caller.user) : String(names[0]);
  AccountFile::Row* user = database.users.find(name);
  if (user == nullptr) return database.fail(1, "user '{}' does not exist", name);
  if (!root.caller.is_root() && parse_account_id((*user)[AccountFile::kId]) != root.caller.user)
    return database.fail(1, "You may not view or modify password information for {}.", name);
  if (changes) return change_password_state(process, database, options, *user);
  if (!options.shows) return process.lack("setting a password (L-USER-001)");
  show_password_state(process, database, *user);
  return 0;
}

}  // namespace

extern constexpr Utility kPasswd =
    utility<run_passwd, kPasswdOptions>("passwd", "[USER]", "lock, unlock or remove a password", kShadowTraits);

}  // namespace fuelsh
