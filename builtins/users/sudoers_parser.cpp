#include "builtins/users/sudoers.h"

#include "runtime/base/recursion.h"
#include "runtime/base/text.h"

namespace fuelsh::users {
namespace {

constexpr std::string_view kSudoersFolder = "/etc/sudoers.d/";
constexpr int kDeepestInclude = 128;

// clang-format off
constexpr std::string_view kKnownSettings[] = {
    "authenticate", "env_keep", "env_reset", "requiretty", "secure_path", "setenv",
    // These concern mail, logs, prompts and terminals, of which a sandbox has none.
    "admin_flag", "always_set_home", "badpass_message", "editor", "env_editor", "fqdn", "insults", "lecture", "log_input",
    "log_output", "logfile", "mail_always", "mail_badpass", "mail_no_user", "mailto", "passprompt", "passwd_timeout",
    "passwd_tries", "pwfeedback", "syslog", "timestamp_timeout", "timestamp_type", "tty_tickets", "use_pty", "visiblepw"};
// clang-format on

// One line, without its comment and continuations.
class SudoersLine {
 public:
  SudoersLine(Process& process, Sudoers& sudoers, std::string_view text)
      : process_(process), sudoers_(sudoers), rest_(text) {}

  // False for a syntax error, and then the line adds no rule.
  bool parse() {
    constexpr std::string_view kAliases[] = {"User_Alias", "Runas_Alias", "Host_Alias", "Cmnd_Alias", "Cmd_Alias"};
    const std::string_view first = rest_.substr(0, name_length(rest_));
    const auto kind = static_cast<size_t>(std::ranges::find(kAliases, first) - kAliases);
    if (first != "Defaults" && kind == std::size(kAliases)) return rules();
    rest_.remove_prefix(first.size());
    if (first == "Defaults") return defaults();
    return aliases(static_cast<Sudoers::AliasKind>(std::min<size_t>(kind, Sudoers::kCommandAlias)));
  }

 private:
  void skip_blanks() {
    while (!rest_.empty() && is_space(rest_[0])) rest_.remove_prefix(1);
  }
  bool take(char wanted) {
    skip_blanks();
    if (!rest_.starts_with(wanted)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  bool sees(char wanted) {
    skip_blanks();
    return rest_.starts_with(wanted);
  }
  bool is_over() {
    skip_blanks();
    return rest_.empty() && sound_;
  }
  void lack(std::string_view what) { process_.lack(formatted("{} in sudoers (L-USER-002)", what)); }

  // A pattern keeps its backslashes and quotes.
  String until(std::string_view stops, bool is_pattern) {
    charge(price::kAllocation);
    skip_blanks();
    String text;
    for (bool quoted = false; !rest_.empty() && (quoted || !contains(stops, rest_[0])); rest_.remove_prefix(1)) {
      if (rest_[0] == '"' && !is_pattern) {
        quoted = !quoted;
        continue;
      }
      if (rest_[0] == '\\' && rest_.size() > 1) {
        if (is_pattern) text += '\\';
        rest_.remove_prefix(1);
      }
      text += rest_[0];
    }
    return text;
  }
  String word() { return until(" \t,:=()!", false); }

  Sudoers::Item item(bool is_command) {
    Sudoers::Item made;
    while (take('!')) made.negated = !made.negated;
    made.text = is_command ? until(" \t,:=", true) : word();
    sound_ &= !made.text.empty();
    // Netgroups, regular expressions, digests and sudoedit.
    const bool is_special = made.text.starts_with('^') || made.text.starts_with("sha") || made.text == "sudoedit";
    if (is_command ? is_special : made.text.starts_with('+')) lack(made.text);
    if (!is_command || !made.text.starts_with('/')) {
      sound_ &= !is_command || (is_name(made.text) && is_upper(made.text[0]));
      return made;
    }
    String arguments;
    for (String next; !(next = until(" \t,:", true)).empty();)
      arguments.append(arguments.empty() ? "" : " ").append(next);
    if (arguments.starts_with('^')) lack("a regular expression");
    if (!arguments.empty()) made.arguments = arguments == "\"\"" ? "" : arguments;
    return made;
  }

  Sudoers::List list(bool of_commands = false) {
    Sudoers::List items;
    do items.push_back(item(of_commands));
    while (sound_ && take(','));
    return items;
  }

  bool aliases(Sudoers::AliasKind kind) {
    do {
      const String name = word();
      if (name.empty() || !take('=')) return false;
      sudoers_.aliases[kind][name] = list(kind == Sudoers::kCommandAlias);
    } while (sound_ && take(':'));
    return is_over();
  }

  bool defaults() {
    Sudoers::Defaults made;
    if (!rest_.empty() && contains("@>!", rest_[0])) lack(formatted("Defaults{}", rest_[0]));
    if (rest_.starts_with(':') && take(':')) made.users = list();
    do {
      Sudoers::Setting& setting = made.settings.emplace_back();
      if (take('!')) setting.operation = '!';
      setting.name = until(" \t,=+-", false);
      if (take('+')) setting.operation = '+';
      else if (take('-')) setting.operation = '-';
      if (take('=')) {
        if (setting.operation == 0) setting.operation = '=';
        setting.value = until(" \t,", false);
      }
      if (setting.name.empty()) return false;
      if (std::ranges::find(kKnownSettings, setting.name) == std::end(kKnownSettings)) lack(setting.name);
    } while (take(','));
    if (is_over()) sudoers_.defaults.push_back(std::move(made));
    return is_over();
  }

  Sudoers::RunAs run_as() {
    Sudoers::RunAs made;
    if (!sees(':') && !sees(')')) made.users = list();
    if (take(':') && !sees(')')) made.groups = list();
    sound_ &= take(')');
    return made;
  }

  // Each lasts for the commands that follow, until its opposite.
  bool take_tag(Sudoers::Grant& grant) {
    const std::string_view before = rest_;
    const String tag = word();
    const std::string_view stem = std::string_view(tag).substr(tag.starts_with("NO") ? 2 : 0);
    const bool on = stem.size() == tag.size();
    const bool is_idle = stem == "LOG_INPUT" || stem == "LOG_OUTPUT" || stem == "MAIL" || stem == "FOLLOW";
    const bool is_tag = is_idle || stem == "PASSWD" || stem == "SETENV" || stem == "EXEC" || stem == "INTERCEPT";
    if (!is_tag || !take(':')) {
      if (!tag.empty() && is_upper(tag[0]) && rest_.starts_with('=')) lack(tag);
      rest_ = before;
      return false;
    }
    if (stem == "PASSWD") grant.needs_password = on;
    else if (stem == "SETENV") grant.may_set_environment = on;
    else if (tag == "NOEXEC" || tag == "INTERCEPT") lack(tag);
    return true;
  }

  bool rules() {
    const Sudoers::List users = list();
    Vector<Sudoers::Rule> made;
    do {
      charge(price::kAllocation * std::ssize(users));
      Sudoers::Rule& rule = made.emplace_back(Sudoers::Rule{users, list()});
      sound_ &= take('=');
      rule.run_as.emplace_back().users.push_back({.text = "root"});
      Sudoers::Grant grant{};
      do {
        if (take('(')) rule.run_as.push_back(run_as());
        while (take_tag(grant)) continue;
        grant.run_as = rule.run_as.size() - 1;
        grant.command = item(true);
        rule.grants.push_back(grant);
      } while (sound_ && take(','));
    } while (sound_ && take(':'));
    if (!is_over()) return false;
    for (Sudoers::Rule& rule : made) sudoers_.rules.push_back(std::move(rule));
    return true;
  }

  Process& process_;
  Sudoers& sudoers_;
  std::string_view rest_;
  bool sound_ = true;
};

// "#1000" is a user's number.
std::string_view without_sudoers_comment(std::string_view line) {
  for (size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '\\') ++at;
    else if (line[at] == '#' && (at + 1 == line.size() || !is_digit(line[at + 1]))) return line.substr(0, at);
  }
  return line;
}

class SudoersReader {
 public:
  SudoersReader(Process& process, Sudoers& sudoers) : process_(process), files_(process.files), sudoers_(sudoers) {}

  bool file(std::string_view path, int depth) {
    const Result<Bytes> text = files_.read_file(path);
    if (!text) process_.warn("unable to open {}: {}", path, describe(text.error()));
    if (!text || !is_trusted(path)) return false;
    String line;
    size_t number = 0;
    for (std::string_view part : split_list(*text, '\n')) {
      charge_bytes(part.size(), price::kCompile);
      ++number;
      part = trim_space(part);
      if (line.empty() && include(part, path, depth)) continue;
      part = without_sudoers_comment(part);
      line.append(part.substr(0, part.size() - (part.ends_with('\\') ? 1 : 0))).push_back(' ');
      if (part.ends_with('\\')) continue;
      if (!trim_space(line).empty() && !SudoersLine(process_, sudoers_, trim_space(line)).parse() &&
          process_.status() == 0)
        process_.write_error(formatted("{}:{}: syntax error\n", path, number));
      line.clear();
    }
    return true;
  }

 private:
  bool is_trusted(std::string_view path) {
    const Stat stat = *files_.stat(path);
    // The host's own files belong to the sandbox's user.
    const bool is_hosts = path.starts_with(kSudoersFolder) && stat.owner == files_.tree().given_owner &&
                          (files_.stat(kSudoersFolder)->mode & 07) == 0;
    if (stat.owner != kRootId && !is_hosts) process_.warn("{} is owned by uid {}, should be 0", path, stat.owner);
    else if ((stat.mode & 02) != 0) process_.warn("{} is world writable", path);
    else if ((stat.mode & 020) != 0 && stat.group != kRootId && !is_hosts)
      process_.warn("{} is owned by gid {}, should be 0", path, stat.group);
    else return true;
    return false;
  }

  // False if the line is no @include or @includedir.
  bool include(std::string_view line, std::string_view from, int depth) {
    const std::string_view keyword = line.substr(0, line.find_first_of(" \t"));
    if (!line.starts_with('@') && !line.starts_with('#')) return false;
    if (keyword.substr(1) != "include" && keyword.substr(1) != "includedir") return false;
    const std::string_view name = trim_space(line.substr(keyword.size()));
    const String path = name.starts_with('/') ? String(name) : join_path(directory_name(from), name);
    if (depth == kDeepestInclude) process_.fail("{}: too many levels of includes", path);
    const auto read = [&](std::string_view each) {
      if (process_.status() == 0) with_stack_room([&] { file(each, depth + 1); });
    };
    if (!keyword.ends_with("dir")) {
      read(path);
      return true;
    }
    const Result<Vector<DirectoryEntry>> entries = files_.list(path);
    for (const DirectoryEntry& entry : *entries) {
      if (entry.type != FileType::Directory && !contains(entry.name, '.') && !entry.name.ends_with('~'))
        read(join_path(path, entry.name));
    }
    return true;
  }

  Process& process_;
  Files& files_;
  Sudoers& sudoers_;
};

}  // namespace

bool read_sudoers(Process& process, Sudoers& sudoers) {
  if (!SudoersReader(process, sudoers).file("/etc/sudoers", 0))
    process.fail("no valid sudoers sources found, quitting");
  return process.status() == 0;
}

}  // namespace fuelsh::users
