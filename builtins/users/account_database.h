// The three files of accounts, held together for useradd and its kin to edit.
#pragma once

#include "builtins/users/privilege.h"

namespace fuelsh::users {

inline constexpr UtilityTraits kShadowTraits{.compatible = "shadow 4.13", .usage_status = 2};

// The statuses that these commands share.
enum ShadowStatus : uint8_t {
  kCannotUpdateUsers = 1,
  kBadArgument = 3,
  kIdInUse = 4,
  kNoSuchAccount = 6,
  kAccountInUse = 8,
  kNameInUse = 9,
  kCannotUpdateGroups = 10,
  kCannotHandleHome = 12
};

enum ShadowField : uint8_t { kLastChange = 2, kLeastDays, kMostDays, kWarningDays, kInactiveDays, kExpiry };

inline constexpr int64_t kSecondsInADay = 24 * 60 * 60;

// What useradd and usermod both set.
struct UserFields {
  OptionValue comment;
  OptionValue home;
  OptionValue expiry;
  OptionValue inactive;
  OptionValue group;
  OptionValue groups;
  OptionValue password;
  OptionValue shell;
  OptionValue id;
  bool non_unique = false;
};

// clang-format off
#define FUELSH_USER_FIELD_OPTIONS(X) \
    {'c', "comment", &X::comment, "TEXT", "the full name"}, \
    {'e', "expiredate", &X::expiry, "DATE", "stored; no account expires"}, \
    {'f', "inactive", &X::inactive, "DAYS", "stored"}, \
    {'g', "gid", &X::group, "GROUP", "the main group"}, \
    {'G', "groups", &X::groups, "LIST", "the other groups"}, \
    {'p', "password", &X::password, "HASH", "the password's hash"}, \
    {'s', "shell", &X::shell, "PATH", "the login shell"}, \
    {'u', "uid", &X::id, "N", "the user's number"}, \
    {'o', "non-unique", &X::non_unique, "which another user may have too"}, \
    {'R', "root", kLacking, "DIRECTORY"}, \
    {'P', "prefix", kLacking, "DIRECTORY"}, \
    {'Z', "selinux-user", kLacking, "NAME"}
// clang-format on

// Each check fails the process, with the status that shadow's tools give, and is false.
class AccountDatabase {
 public:
  using Row = AccountFile::Row;

  explicit AccountDatabase(Process& process);

  template <class... Arguments>
  Status fail(Status status, fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    process_.failure_status = status;
    return process_.fail(pattern, std::forward<Arguments>(arguments)...);
  }
  bool check_may_edit(std::string_view path);
  bool check_fields(const UserFields& fields);
  // Sets those that were given, but for the list of groups.
  void set_fields(Row& user, const UserFields& fields);
  // By name or number.
  Row* group_named(std::string_view name);
  uint32_t next_id(AccountFile& file, bool for_system) const;
  void add_group(std::string_view name, uint32_t id);
  // The user's entry in /etc/shadow; or in /etc/passwd, if there is none.
  String& password_field(Row& user);
  void set_membership(Row& group, std::string_view user, bool is_member);
  String today() const;
  Status save();

  AccountFile users;
  AccountFile groups;
  AccountFile shadows;

 private:
  std::optional<String> expiry_day(std::string_view date) const;

  Process& process_;
};

bool is_valid_account_name(std::string_view name);

}  // namespace fuelsh::users
