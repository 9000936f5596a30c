#include "builtins/support/utility.h"
#include "builtins/support/wording.h"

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

// A sandbox has two accounts, each with a group of the same name and number.
struct Account {
  std::string_view name;
  uint32_t number;
};

Status for_each_account(Process& process, Operands users, FunctionRef<void(Account)> show) {
  const Account self{process.kernel().identity.user, kUserId};
  if (users.empty()) show(self);
  for (const std::string_view user : users) {
    if (user == self.name || parse_integer(user) == kUserId) show(self);
    else if (user == "root" || parse_integer(user) == 0) show({"root", 0});
    else process.fail("{}: no such user", in_locale_quotes(process, user));
  }
  return process.status();
}

Status run_id(Process& process, const IdOptions& options, Operands users) {
  const int choices = int{options.user} + int{options.group} + int{options.groups};
  if (choices > 1) return process.fail("cannot print \"only\" of more than one choice");
  if (choices == 0 && (options.name || options.real))
    return process.fail("cannot print only names or real IDs in default format");
  if (choices == 0 && options.zero) return process.fail("option --zero not permitted in default format");
  return for_each_account(process, users, [&](Account account) {
    if (choices == 0) process.out().print("uid={0}({1}) gid={0}({1}) groups={0}({1})\n", account.number, account.name);
    else process.out().line(options.name ? account.name : Decimal(account.number).view(), options.zero ? '\0' : '\n');
    // A second NUL ends each user's list.
    if (options.groups && options.zero && users.size() > 1) process.out().put('\0');
  });
}

Status run_groups(Process& process, Operands users) {
  return for_each_account(process, users, [&](Account account) {
    if (!users.empty()) process.out().print("{} : ", account.name);
    process.out().line(account.name);
  });
}

Status run_whoami(Process& process, Operands operands) {
  if (!operands.empty()) return extra_operand(process, operands[0]);
  return run_groups(process, operands);
}

}  // namespace

extern constexpr Utility kId = utility<run_id, kIdOptions>("id", "[USER]...", "show a user's numbers and groups");
extern constexpr Utility kGroups = utility<run_groups>("groups", "[USER]...", "show a user's groups");
extern constexpr Utility kWhoami = utility<run_whoami>("whoami", "", "show the user's name");

}  // namespace fuelsh
