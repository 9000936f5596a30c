// su, and runuser, which is su for root alone.
#include "builtins/users/privilege.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

using namespace users;

struct SuOptions {
  OptionValue command;
  OptionValue shell;
  OptionValue group;
  OptionValue user;
  Vector<std::string_view> other_groups;
  Vector<std::string_view> kept;
  bool login = false;
  bool keeps_environment = false;
};

constexpr Option<SuOptions> kSuOptions[] = {
    {'c', "command", &SuOptions::command, "COMMAND", "give this to the shell with -c"},
    {0, "session-command", &SuOptions::command, "COMMAND", "the same"},
    {'l', "login", &SuOptions::login, "start a login shell, as a lone - does"},
    {'m', "preserve-environment", &SuOptions::keeps_environment, "leave the environment as it is"},
    {'p', "", &SuOptions::keeps_environment, "the same"},
    {'w', "whitelist-environment", &SuOptions::kept, "LIST", "with -l, keep these variables"},
    {'s', "shell", &SuOptions::shell, "SHELL", "run this in place of the user's own"},
    {'g', "group", &SuOptions::group, "GROUP", "the main group"},
    {'G', "supp-group", &SuOptions::other_groups, "GROUP", "another group"},
    {'u', "user", &SuOptions::user, "USER", "for runuser: the operands are a command, run with no shell"},
    {'f', "fast", kLacking},
    {'P', "pty", kLacking},
};

bool authenticate_for_su(Process& process, const UserEntry& target) {
  const Password password = password_of(process.files, target.name);
  if (password == Password::None) return true;
  process.write_error("Password: ");
  std::string_view typed;
  if (process.in().line(typed) && password == Password::Set) process.lack("checking a password (L-USER-001)");
  else process.fail("Authentication failure");
  return false;
}

std::optional<Credentials> su_credentials(Process& process, const SuOptions& options, const UserEntry& target) {
  if (!options.group && options.other_groups.empty()) return credentials_of(process.files, target);
  Vector<std::string_view> names = options.other_groups;
  if (options.group) names.insert(names.begin(), *options.group);
  Vector<uint32_t> ids;
  for (const std::string_view name : names) {
    const std::optional<GroupEntry> group = find_group(process, name);
    if (!group) {
      process.fail("group {} does not exist", name);
      return std::nullopt;
    }
    ids.push_back(group->id);
  }
  return make_credentials(target.id, ids);
}

OwnedEnvironment su_environment(Process& process, const SuOptions& options, const UserEntry& target,
                                std::string_view shell) {
  OwnedEnvironment environment = options.login ? OwnedEnvironment() : OwnedEnvironment(*process.environment);
  if (!options.login && options.keeps_environment) return environment;
  const auto keep = [&](std::string_view name) {
    if (const std::optional<String> value = process.getenv(name)) environment.set(name, *value);
  };
  if (options.login) {
    keep("TERM");
    for (const std::string_view list : options.kept) std::ranges::for_each(split_list(list, ','), keep);
    environment.set("PATH",
                    target.id == kRootId ? kRootsPath : "/usr/local/bin:/usr/bin:/bin:/usr/local/games:/usr/games");
  }
  describe_user(environment, target, shell);
  if (process.name == "su") environment.set("MAIL", formatted("/var/mail/{}", target.name));
  return environment;
}

bool is_listed_shell(Process& process, std::string_view shell) {
  const Result<Bytes> text = process.files.read_file("/etc/shells");
  const Vector<std::string_view> shells = split_list(*text, '\n');
  return std::ranges::find(shells, shell) != shells.end();
}

Status start_as(Process& process, const Credentials& caller, const SuOptions& options, const UserEntry& target,
                std::string_view shell, Operands arguments) {
  const std::optional<Credentials> who = su_credentials(process, options, target);
  if (!who) return 1;
  const OwnedEnvironment environment = su_environment(process, options, target, shell);
  const String called = formatted("{}{}", options.login ? "-" : "", base_name(shell));
  Vector<std::string_view> words;
  if (!options.user) words.emplace_back(called);
  if (options.command) words.insert(words.end(), {"-c", *options.command});
  words.insert(words.end(), arguments.begin(), arguments.end());
  const std::optional<String> path =
      options.user ? find_program(process.files, environment.get("PATH").value_or(String(kDefaultPath)), words[0])
                   : String(shell);
  if (!path) process.kernel().note_not_found(words[0]);
  const Result<Status> status =
      path ? launch(process, {caller, *who, environment, *path, words, options.login ? target.home : ""})
           : Errno::NotFound;
  if (status) return *status;
  process.warn("failed to execute {}: {}", options.user ? words[0] : shell, describe(status.error()));
  return options.user ? 1 : status.error() == Errno::NotFound ? kNotFound : kCannotExecute;
}

Status run_su(Process& process, SuOptions& options, Operands operands) {
  if (!has_users(process)) return 1;
  const AsRoot root(process);
  if (process.name == "su" && options.user) return usage_error(process, "invalid option -- 'u'");
  if (process.name != "su" && !root.caller.is_root()) return process.fail("may not be used by non-root users");
  if ((options.group || !options.other_groups.empty()) && !root.caller.is_root())
    return process.fail("only root can specify alternative groups");
  if (!operands.empty() && operands[0] == "-") {
    options.login = true;
    operands = operands.subspan(1);
  }
  if (options.user && (options.shell || options.command || options.login))
    return process.fail("options --{{shell,fast,command,session-command,login}} and --user are mutually exclusive");
  if (options.user && operands.empty()) return process.fail("no command was specified");
  const std::string_view name = options.user.value_or(operands.empty() ? "root" : operands[0]);
  const std::optional<UserEntry> target = find_user(process, name);
  if (!target || target->name != name)
    return process.fail("user {} does not exist or the user entry does not contain all the required fields", name);
  if (!root.caller.is_root() && !authenticate_for_su(process, *target)) return 1;

  String shell(shell_of(*target));
  const std::optional<String> wanted = options.shell ? std::optional(String(*options.shell))
                                       : options.keeps_environment && !options.login ? process.getenv("SHELL")
                                                                                     : std::nullopt;
  if (wanted && (root.caller.is_root() || is_listed_shell(process, shell))) shell = *wanted;
  else if (wanted) process.warn("using restricted shell {}", shell);
  return start_as(process, root.caller, options, *target, shell,
                  operands.subspan(options.user || operands.empty() ? 0 : 1));
}

Status run_nologin(Process& process, Operands /*arguments*/) {
  process.out().line("This account is currently not available.");
  return 1;
}

constexpr UtilityTraits kSuTraits{.compatible = "util-linux 2.38"};

}  // namespace

extern constexpr Utility kSu =
    utility<run_su, kSuOptions>("su", "[-] [USER [ARG]...]", "run a shell as another user", kSuTraits);
extern constexpr Utility kRunuser = utility<run_su, kSuOptions>("runuser", "(-u USER COMMAND | [-] [USER]) [ARG]...",
                                                                "for root: run a command as another user", kSuTraits);
extern constexpr Utility kNologin =
    raw_utility<run_nologin>("nologin", "", "the shell of an account that has none", {.compatible = "shadow 4.13"});

}  // namespace fuelsh
