#include "builtins/users/sudoers.h"

#include "runtime/expand/pattern.h"

namespace fuelsh::users {
namespace {

constexpr int kDeepestAlias = 16;

// clang-format off
constexpr std::string_view kUsuallyKept[] = {
    "COLORS", "COLORTERM", "DISPLAY", "HOSTNAME", "LANG", "LANGUAGE", "LC_*", "LINGUAS", "LS_COLORS", "PATH", "PS1", "PS2",
    "TERM", "TZ", "XAUTHORITY"};
// clang-format on

bool glob_matches(std::string_view pattern, std::string_view text) { return Pattern(pattern, {}).matches(text); }

// NAME or #NUMBER.
bool names_account(std::string_view text, std::string_view name, uint32_t id) {
  return text.starts_with('#') ? parse_account_id(text.substr(1)) == id : text == name;
}

void append_items(String& text, const Sudoers::List& items) {
  for (const Sudoers::Item& item : items)
    append_format(text, "{}{}{}", &item == items.data() ? "" : ", ", item.negated ? "!" : "", item.text);
}

}  // namespace

SudoPolicy::SudoPolicy(Process& process, const Sudoers& sudoers, const UserEntry& caller)
    : process_(process), sudoers_(sudoers), caller_(caller) {
  settings_.kept_variables.assign(std::begin(kUsuallyKept), std::end(kUsuallyKept));
  for (const bool for_all : {true, false}) {
    for (const Sudoers::Defaults& line : sudoers.defaults) {
      if (line.users.empty() != for_all || (!for_all && !lists_user(line.users, Sudoers::kUserAlias, caller))) continue;
      for (const Sudoers::Setting& setting : line.settings) apply(setting);
    }
  }
  const auto is_this_host = [&](const Sudoers::Item& item) {
    return item.text == "localhost" || glob_matches(item.text, process.kernel().identity.host);
  };
  for (const Sudoers::Rule& rule : sudoers.rules) {
    if (lists_user(rule.users, Sudoers::kUserAlias, caller) &&
        match(rule.hosts, Sudoers::kHostAlias, is_this_host) == true)
      rules_.push_back(&rule);
  }
}

void SudoPolicy::apply(const Sudoers::Setting& setting) {
  const bool on = setting.operation != '!';
  if (setting.name == "authenticate") settings_.authenticate = on;
  if (setting.name == "env_reset") settings_.reset_environment = on;
  if (setting.name == "setenv") settings_.may_set_environment = on;
  if (setting.name == "requiretty") settings_.needs_terminal = on;
  if (setting.name == "secure_path") settings_.secure_path = on ? std::optional(setting.value) : std::nullopt;
  if (setting.name != "env_keep") return;
  Vector<String>& kept = settings_.kept_variables;
  if (setting.operation == '=' || !on) kept.clear();
  for (const std::string_view name : split_list(setting.value, ' ')) {
    charge(price::kItem * std::ssize(kept));
    std::erase(kept, name);
    if (setting.operation != '-') kept.emplace_back(name);
  }
}

std::optional<bool> SudoPolicy::match(std::span<const Sudoers::Item> list, Sudoers::AliasKind kind, Test test,
                                      int depth) const {
  for (auto item = list.rbegin(); item != list.rend(); ++item) {
    charge(price::kAllocation + current_meter->fuel_for(item->text.size(), price::kScan));
    const Sudoers::List* alias = sudoers_.aliases[kind].find(item->text);
    std::optional<bool> found;
    if (alias != nullptr && depth < kDeepestAlias) found = match(*alias, kind, test, depth + 1);
    else if (alias == nullptr && (test(*item) || item->text == "ALL")) found = true;
    if (found) return *found != item->negated;
  }
  return std::nullopt;
}

bool SudoPolicy::lists_user(const Sudoers::List& list, Sudoers::AliasKind kind, const UserEntry& user) const {
  const auto test = [&](const Sudoers::Item& item) {
    if (!item.text.starts_with('%')) return names_account(item.text, user.name, user.id);
    const std::optional<uint32_t> group =
        group_id(process_, std::string_view(item.text).substr(item.text.starts_with("%#") ? 2 : 1));
    return group && credentials_of(process_.files, user).is_in(*group);
  };
  return match(list, kind, test) == true;
}

bool SudoPolicy::may_run_as(const Sudoers::RunAs& run_as, const SudoRequest& request) const {
  const bool changes_only_group = request.group && !request.names_user;
  const bool as_user = run_as.users.empty()
                           ? request.user.id == caller_.id
                           : changes_only_group || lists_user(run_as.users, Sudoers::kRunAsAlias, request.user);
  if (!as_user || !request.group) return as_user;
  const auto test = [&](const Sudoers::Item& item) {
    return names_account(item.text, request.group->name, request.group->id);
  };
  const std::optional<bool> listed = match(run_as.groups, Sudoers::kRunAsAlias, test);
  return listed ? *listed : credentials_of(process_.files, request.user).is_in(request.group->id);
}

std::optional<String> SudoPolicy::command_named(const Sudoers::Item& item, const SudoRequest& request) const {
  if (item.text == "ALL") return request.path;
  if (!item.text.starts_with('/') || (item.arguments && !glob_matches(*item.arguments, request.arguments)))
    return std::nullopt;
  const std::string_view name = base_name(request.path);
  const bool is_folder = item.text.ends_with('/');
  if (!is_folder && !glob_matches(base_name(item.text), name)) return std::nullopt;
  const std::string_view folder = is_folder ? std::string_view(item.text) : directory_name(item.text);
  Files& files = process_.files;
  if (is_pattern(folder, false)) {
    const Result<String> real = files.real_path(directory_name(request.path));
    const String path = join_path(*real, name);
    const String pattern = join_path(folder, "*");
    const bool same_depth = std::ranges::count(path, '/') == std::ranges::count(pattern, '/');
    return real && same_depth && glob_matches(pattern, path) ? std::optional(path) : std::nullopt;
  }
  // /bin/ls is /usr/bin/ls.
  const String path = join_path(without_backslashes(folder), name);
  const Result<Stat> named = files.stat(path);
  return named && named->inode == files.stat(request.path)->inode ? std::optional(path) : std::nullopt;
}

SudoVerdict SudoPolicy::judge(const SudoRequest& request) const {
  SudoVerdict verdict{.needs_password = settings_.authenticate};
  for (const Sudoers::Rule* rule : rules_) {
    for (const Sudoers::Grant& grant : rule->grants) {
      if (!may_run_as(rule->run_as[grant.run_as], request)) continue;
      std::optional<String> path;
      bool is_any = false;
      const auto test = [&](const Sudoers::Item& item) {
        is_any = item.text == "ALL";
        return (path = command_named(item, request)).has_value();
      };
      const std::optional<bool> allowed = match({&grant.command, 1}, Sudoers::kCommandAlias, test);
      if (!allowed) continue;
      verdict = {*allowed, grant.needs_password.value_or(settings_.authenticate),
                 grant.may_set_environment.value_or(is_any || settings_.may_set_environment), path.value_or("")};
    }
  }
  return verdict;
}

bool SudoPolicy::waives_password_for(bool all) const {
  for (const Sudoers::Rule* rule : rules_) {
    for (const Sudoers::Grant& grant : rule->grants) {
      if (grant.needs_password.value_or(settings_.authenticate) == all) return !all;
    }
  }
  return all;
}

void SudoPolicy::list(Writer& out) const {
  out.print("User {} may run the following commands on {}:", caller_.name, process_.kernel().identity.host);
  for (const Sudoers::Rule* rule : rules_) {
    const Sudoers::Grant* last = nullptr;
    for (const Sudoers::Grant& grant : rule->grants) {
      String text = ", ";
      if (last == nullptr || last->run_as != grant.run_as) {
        const Sudoers::RunAs& run_as = rule->run_as[grant.run_as];
        append_items(text = "\n    (", run_as.users);
        if (run_as.users.empty()) text += caller_.name;
        append_items(text += run_as.groups.empty() ? "" : " : ", run_as.groups);
        text += ") ";
        last = nullptr;
      }
      if (grant.may_set_environment && (last == nullptr || last->may_set_environment != grant.may_set_environment))
        text += *grant.may_set_environment ? "SETENV: " : "NOSETENV: ";
      if (grant.needs_password && (last == nullptr || last->needs_password != grant.needs_password))
        text += *grant.needs_password ? "PASSWD: " : "NOPASSWD: ";
      append_items(text, {grant.command});
      if (grant.command.arguments)
        text.append(" ").append(grant.command.arguments->empty() ? "\"\"" : *grant.command.arguments);
      out.write(text);
      last = &grant;
    }
  }
  out.put('\n');
}

}  // namespace fuelsh::users
