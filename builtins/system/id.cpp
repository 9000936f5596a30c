#include "builtins/support/utility.h"
#include "builtins/support/wording.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace {

struct IdOptions {
  bool user = false;
  bool group = false;
  bool groups = false;
  bool name = false;
  bool real = false;
  bool zero = false;
};

constexpr Option<IdOptions> kIdOptions[] = {
    {'a', "", kNoEffect},
    {'g', "group", &IdOptions::group, "only the group"},
    {'G', "groups", &IdOptions::groups, "every group"},
    {'n', "name", &IdOptions::name, "with -u, -g or -G: names rather than numbers"},
    {'r', "real", &IdOptions::real, "with -u, -g or -G: the real ID, which is the same"},
    {'u', "user", &IdOptions::user, "only the user"},
    {'z', "zero", &IdOptions::zero, "end with NUL"},
    {'Z', "context", kLacking},
};

struct Account {
  uint32_t user;
  Vector<uint32_t> groups;  // the main one first
};

// With no operands it is the process itself, whose groups may differ from what the files say by now.
Status for_each_account(Process& process, Operands users, FunctionRef<void(const Account&)> show) {
  if (users.empty()) {
    const Credentials& who = process.files.who;
    Account own{who.user, {who.group}};
    if (who.other_groups)
      own.groups.insert(own.groups.end(), who.other_groups->sorted.begin(), who.other_groups->sorted.end());
    show(own);
  }
  for (const std::string_view user : users) {
    if (const std::optional<UserEntry> entry = find_user(process, user))
      show({entry->id, groups_of(process.files, *entry)});
    else process.fail("{}: no such user", in_locale_quotes(process, user));
  }
  return process.status();
}

String required_name(Process& process, uint32_t id, bool is_group) {
  if (std::optional<String> name = (is_group ? group_name : user_name)(process, id)) return std::move(*name);
  process.fail("cannot find name for {} ID {}", is_group ? "group" : "user", id);
  return String(Decimal(id).view());
}

void print_ids(Process& process, std::span<const uint32_t> ids, bool are_groups, const IdOptions& options) {
  for (size_t index = 0; index < ids.size(); ++index) {
    const String text =
        options.name ? required_name(process, ids[index], are_groups) : String(Decimal(ids[index]).view());
    process.out().line(text, options.zero ? '\0' : index + 1 < ids.size() ? ' ' : '\n');
  }
}

void print_in_full(Process& process, const Account& account) {
  const auto print = [&](std::string_view before, uint32_t id, const std::optional<String>& name) {
    process.out().print("{}{}{}", before, id, name ? formatted("({})", *name) : "");
  };
  print("uid=", account.user, user_name(process, account.user));
  print(" gid=", account.groups[0], group_name(process, account.groups[0]));
  std::string_view before = " groups=";
  for (const uint32_t group : account.groups) print(std::exchange(before, ","), group, group_name(process, group));
  process.out().put('\n');
}

Status run_id(Process& process, const IdOptions& options, Operands users) {
  const int choices = int{options.user} + int{options.group} + int{options.groups};
  if (choices > 1) return process.fail("cannot print \"only\" of more than one choice");
  if (choices == 0 && (options.name || options.real))
    return process.fail("cannot print only names or real IDs in default format");
  if (choices == 0 && options.zero) return process.fail("option --zero not permitted in default format");
  return for_each_account(process, users, [&](const Account& account) {
    if (choices == 0) print_in_full(process, account);
    else if (options.user) print_ids(process, {&account.user, 1}, false, options);
    else print_ids(process, {account.groups.data(), options.group ? 1 : account.groups.size()}, true, options);
    // A second NUL ends each user's list.
    if (options.groups && options.zero && users.size() > 1) process.out().put('\0');
  });
}

Status run_groups(Process& process, Operands users) {
  return for_each_account(process, users, [&](const Account& account) {
    if (!users.empty()) process.out().print("{} : ", user_name_or_number(process, account.user));
    print_ids(process, account.groups, true, {.name = true});
  });
}

Status run_whoami(Process& process, Operands operands) {
  if (!operands.empty()) return extra_operand(process, operands[0]);
  const String name = required_name(process, process.files.who.user, false);
  if (process.status() == 0) process.out().line(name);
  return process.status();
}

}  // namespace

extern constexpr Utility kId = utility<run_id, kIdOptions>("id", "[USER]...", "show a user's numbers and groups");
extern constexpr Utility kGroups = utility<run_groups>("groups", "[USER]...", "show a user's groups");
extern constexpr Utility kWhoami = utility<run_whoami>("whoami", "", "show the user's name");

}  // namespace fuelsh
