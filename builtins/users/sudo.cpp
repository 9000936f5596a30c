#include "builtins/users/privilege.h"
#include "builtins/users/sudoers.h"
#include "runtime/expand/pattern.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

using namespace users;

struct SudoOptions {
  OptionValue user;
  OptionValue group;
  Vector<std::string_view> kept;
  bool keeps_all = false;
  bool login = false;
  bool shell = false;
  bool never_asks = false;
  bool reads_stdin = false;
  bool list = false;
  bool validate = false;
  bool forgets = false;
  bool sets_home = false;
};

bool preserve_variables(SudoOptions& options, Process& /*process*/, std::string_view names) {
  if (names.data() == nullptr) options.keeps_all = true;
  for (const std::string_view name : split_list(names, ',')) options.kept.push_back(name);
  return true;
}

constexpr Option<SudoOptions> kSudoOptions[] = {
    {'u', "user", &SudoOptions::user, "USER", "run as this user, by name or #number (root)"},
    {'g', "group", &SudoOptions::group, "GROUP", "with this main group"},
    {'E', "", &SudoOptions::keeps_all, "keep the environment"},
    {0, "preserve-env", preserve_variables, "[LIST]", "the same, or keep these variables"},
    {'H', "set-home", &SudoOptions::sets_home, "set HOME, even with -E"},
    {'i', "login", &SudoOptions::login, "through the user's login shell"},
    {'s', "shell", &SudoOptions::shell, "through $SHELL"},
    {'n', "non-interactive", &SudoOptions::never_asks, "never ask for a password"},
    {'S', "stdin", &SudoOptions::reads_stdin, "read the password from stdin"},
    {'l', "list", &SudoOptions::list, "list what is allowed, or say whether this command is"},
    {'v', "validate", &SudoOptions::validate, "only check that sudo may be used"},
    {'k', "reset-timestamp", &SudoOptions::forgets, "no password is ever remembered"},
    {'K', "remove-timestamp", &SudoOptions::forgets, "the same"},
    {'p', "prompt", kNoEffect, "PROMPT"},
    {'B', "bell", kNoEffect},
    {'N', "no-update", kNoEffect},
    {'A', "askpass", kLacking},
    {'b', "background", kLacking},
    {'e', "edit", kLacking},
    {'P', "preserve-groups", kLacking},
    {'C', "close-from", kLacking, "N"},
    {'D', "chdir", kLacking, "DIRECTORY"},
    {'R', "chroot", kLacking, "DIRECTORY"},
    {'T', "command-timeout", kLacking, "SECONDS"},
    {'U', "other-user", kLacking, "USER"},
};

// They would let the caller run code of its own in a shell or a tool.
bool is_unsafe_variable(std::string_view name, std::string_view value) {
  constexpr std::string_view kUnsafe[] = {"BASHOPTS", "BASH_ENV", "CDPATH",     "ENV",        "GLOBIGNORE",
                                          "IFS",      "PS4",      "PYTHONHOME", "PYTHONPATH", "SHELLOPTS"};
  return value.starts_with("()") || name.starts_with("LD_") || std::ranges::find(kUnsafe, name) != std::end(kUnsafe);
}

// For a shell's -c, with $ left for the shell to expand.
String escaped_for_shell(Operands words) {
  String text;
  for (const std::string_view word : words) {
    charge_bytes(word.size() + 1, price::kByteLoop);
    if (!text.empty()) text += ' ';
    for (const char c : word) text.append(is_name_char(c) || c == '-' || c == '$' ? "" : "\\").push_back(c);
  }
  return text;
}

class Sudo {
 public:
  Sudo(Process& process, const SudoOptions& options, const AsRoot& root, const UserEntry& caller,
       const Sudoers& sudoers)
      : process_(process), options_(options), root_(root), caller_(caller), policy_(process, sudoers, caller) {}

  Status run(Operands words) {
    for (; !words.empty() && words[0].substr(name_length(words[0])).starts_with('=') && words[0][0] != '=';
         words = words.subspan(1))
      assignments_.push_back(words[0]);
    if (policy_.settings().needs_terminal) return process_.fail("sorry, you must have a tty to run sudo");
    if (!find_target()) return 1;
    if (options_.validate || (options_.list && words.empty())) return report_rights();
    if (options_.login || options_.shell) return run_shell(words);
    return words.empty() ? usage_error(process_, "a command is needed") : run_command(words);
  }

 private:
  std::string_view host() const { return process_.kernel().identity.host; }

  bool find_target() {
    const auto bare = [](std::string_view name) { return name.substr(name.starts_with('#') ? 1 : 0); };
    const std::string_view name = options_.user.value_or(options_.group ? caller_.name : "root");
    const std::optional<UserEntry> user = find_user(process_, bare(name));
    if (options_.group) request_.group = find_group(process_, bare(*options_.group));
    if (!user) process_.fail("unknown user {}", name);
    else if (options_.group && !request_.group) process_.fail("unknown group {}", *options_.group);
    else request_.user = *user;
    request_.names_user = options_.user.has_value();
    return process_.status() == 0;
  }

  bool authenticate() {
    const bool stays = request_.user.id == caller_.id && (!request_.group || root_.caller.is_in(request_.group->id));
    if (root_.caller.is_root() || stays) return true;
    const Password password = password_of(process_.files, caller_.name);
    if (password == Password::None && !options_.never_asks) return true;
    if (options_.reads_stdin && !options_.never_asks) {
      process_.write_error(formatted("[sudo] password for {}: ", caller_.name));
      std::string_view typed;
      const bool answered = process_.in().line(typed);
      if (answered && password == Password::Set) return process_.lack("checking a password (L-USER-001)") == 0;
      process_.write_error(answered ? "Sorry, try again.\n" : "\n");
      process_.warn("no password was provided");
    } else if (!options_.never_asks) {
      process_.warn(
          "a terminal is required to read the password; either use the -S option to read from standard input or "
          "configure an askpass helper");
    }
    process_.fail("a password is required");
    return false;
  }

  Status refuse(const String& message) {
    process_.write_error(message + '\n');
    return 1;
  }

  Status report_rights() {
    const bool exempt = policy_.waives_password_for(options_.validate);
    if (!exempt && !authenticate()) return 1;
    if (!policy_.has_rules()) return refuse(formatted("Sorry, user {} may not run sudo on {}.", caller_.name, host()));
    if (options_.list) policy_.list(process_.out());
    return 0;
  }

  Status run_shell(Operands words) {
    const String shell =
        options_.login ? String(shell_of(request_.user)) : process_.getenv("SHELL").value_or(String(shell_of(caller_)));
    const String script = escaped_for_shell(words);
    const std::string_view command[] = {shell, "-c", script};
    return run_command({command, words.empty() ? size_t{1} : std::size(command)});
  }

  Status run_command(Operands words) {
    const String search_path = policy_.settings().secure_path.value_or(process_.getenv("PATH").value_or(""));
    request_.path = find_program(process_.files, search_path, words[0]).value_or("");
    const bool exists = process_.files.can_run(*process_.files.stat(request_.path));
    for (const std::string_view word : words.subspan(1)) {
      charge_bytes(word.size() + 1, price::kCopy);
      request_.arguments.append(word).push_back(' ');
    }
    if (words.size() > 1) request_.arguments.pop_back();
    const SudoVerdict verdict = policy_.judge(request_);
    if ((options_.list ? !policy_.waives_password_for(false) : verdict.needs_password) && !authenticate()) return 1;
    if (!policy_.has_rules()) return refuse(formatted("{} is not in the sudoers file.", caller_.name));
    if (request_.path.empty()) process_.kernel().note_not_found(words[0]);
    if (!exists) return process_.fail("{}: command not found", words[0]);
    const String shown = formatted("{}{}{}", request_.path, words.size() > 1 ? " " : "", request_.arguments);
    if (options_.list && verdict.allowed) process_.out().line(shown);
    if (options_.list) return verdict.allowed ? 0 : 1;
    if (!verdict.allowed) {
      return refuse(formatted("Sorry, user {} is not allowed to execute '{}' as {} on {}.", caller_.name, shown,
                              request_.user.name, host()));
    }
    return verdict.may_set_environment || check_variables() ? start(verdict.path, words, shown) : 1;
  }

  bool is_kept(std::string_view name, std::string_view value) const {
    const SudoSettings& settings = policy_.settings();
    if (!settings.reset_environment) return !is_unsafe_variable(name, value);
    return !value.starts_with("()") && std::ranges::any_of(settings.kept_variables, [&](const String& pattern) {
      charge(price::kItem);
      return is_pattern(pattern, false) ? Pattern(pattern, {}).matches(name) : pattern == name;
    });
  }

  bool check_variables() {
    if (options_.keeps_all) return process_.fail("sorry, you are not allowed to preserve the environment") == 0;
    String refused;
    for (const Operands list : {Operands(options_.kept), Operands(assignments_)}) {
      for (const std::string_view each : list) {
        const std::string_view name = each.substr(0, each.find('='));
        const bool allowed = is_kept(name, each.substr(std::min(name.size() + 1, each.size()))) &&
                             (name != "PATH" || !policy_.settings().secure_path);
        if (!allowed) refused.append(refused.empty() ? "" : ", ").append(name);
      }
    }
    if (!refused.empty())
      process_.fail("sorry, you are not allowed to set the following environment variables: {}", refused);
    return refused.empty();
  }

  OwnedEnvironment environment(std::string_view command) const {
    const UserEntry& target = request_.user;
    OwnedEnvironment made;
    describe_user(made, target, shell_of(target));
    made.set("MAIL", formatted("/var/mail/{}", target.name));
    made.set("TERM", "unknown");
    process_.environment->for_each([&](std::string_view name, std::string_view value) {
      if (options_.keeps_all ? !is_unsafe_variable(name, value) : is_kept(name, value)) made.set(name, value);
    });
    made.set("USER", target.name);
    made.set("LOGNAME", target.name);
    if (options_.login) made.set("SHELL", shell_of(target));
    if (options_.login || options_.sets_home) made.set("HOME", target.home);
    if (const std::optional<String>& path = policy_.settings().secure_path) made.set("PATH", *path);
    made.set("SUDO_COMMAND", command);
    made.set("SUDO_USER", caller_.name);
    made.set("SUDO_UID", Decimal(caller_.id));
    made.set("SUDO_GID", Decimal(root_.caller.group));
    for (const std::string_view name : options_.kept) {
      if (const std::optional<String> value = process_.getenv(name)) made.set(name, *value);
    }
    for (const std::string_view each : assignments_)
      made.set(each.substr(0, each.find('=')), each.substr(each.find('=') + 1));
    return made;
  }

  Status start(std::string_view path, Operands given, std::string_view shown) {
    Vector<uint32_t> groups = groups_of(process_.files, request_.user);
    if (request_.group) groups.insert(groups.begin(), request_.group->id);
    Vector<std::string_view> words(given.begin(), given.end());
    const String login_name = formatted("-{}", base_name(path));
    if (options_.login) words[0] = login_name;
    process_.files.umask |= 022;
    const OwnedEnvironment variables = environment(shown);
    const Result<Status> status = launch(process_, {root_.caller, make_credentials(request_.user.id, groups), variables,
                                                    path, words, options_.login ? request_.user.home : "", true});
    return status ? *status : process_.fail("unable to execute {}: {}", path, describe(status.error()));
  }

  Process& process_;
  const SudoOptions& options_;
  const AsRoot& root_;
  const UserEntry& caller_;
  SudoPolicy policy_;
  SudoRequest request_;
  Vector<std::string_view> assignments_;
};

Status run_sudo(Process& process, const SudoOptions& options, Operands words) {
  if (!has_users(process)) return 1;
  if (options.forgets && words.empty() && !options.list && !options.validate && !options.login && !options.shell)
    return 0;
  if (options.login && (options.shell || options.keeps_all))
    return usage_error(process, "-i cannot be given with -s or -E");
  const AsRoot root(process);
  const std::optional<UserEntry> caller = user_with_id(process, root.caller.user);
  if (!caller) return process.fail("you do not exist in the passwd database");
  Sudoers sudoers;
  return read_sudoers(process, sudoers) ? Sudo(process, options, root, *caller, sudoers).run(words) : 1;
}

}  // namespace

extern constexpr Utility kSudo = utility<run_sudo, kSudoOptions>("sudo", "[NAME=VALUE]... [COMMAND [ARG]...]",
                                                                 "run a command as another user, if sudoers allows",
                                                                 {.compatible = "sudo 1.9.13", .options_first = true});

}  // namespace fuelsh
