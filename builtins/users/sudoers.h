// /etc/sudoers, and what it allows. Whatever fuelsh does not understand in it makes sudo refuse.
#pragma once

#include "runtime/process/accounts.h"

namespace fuelsh::users {

struct Sudoers {
  // A user, a group, a host, a command, an alias or ALL.
  struct Item {
    bool negated = false;
    String text;
    std::optional<String> arguments;  // of a command; without them it may have any
  };
  using List = Vector<Item>;

  struct RunAs {
    List users;
    List groups;
  };
  struct Grant {
    size_t run_as;  // in its rule's
    std::optional<bool> needs_password;
    std::optional<bool> may_set_environment;
    Item command;
  };
  struct Rule {
    List users;
    List hosts;
    Vector<RunAs> run_as;
    Vector<Grant> grants;
  };
  struct Setting {
    String name;
    char operation = 0;  // '=', '+' or '-' for a value, '!' for a flag that is off
    String value;
  };
  struct Defaults {
    List users;  // empty for all
    Vector<Setting> settings;
  };
  enum AliasKind : uint8_t { kUserAlias, kRunAsAlias, kHostAlias, kCommandAlias };

  StringMap<List> aliases[4];
  Vector<Defaults> defaults;
  Vector<Rule> rules;
};

// The process must be root. False, after saying why, if sudo cannot go on.
bool read_sudoers(Process& process, Sudoers& sudoers);

struct SudoSettings {
  bool authenticate = true;
  bool reset_environment = true;
  bool may_set_environment = false;
  bool needs_terminal = false;
  std::optional<String> secure_path;
  Vector<String> kept_variables;  // patterns
};

struct SudoRequest {
  UserEntry user;
  std::optional<GroupEntry> group;
  bool names_user = false;
  String path;
  String arguments;  // with spaces between them
};

struct SudoVerdict {
  bool allowed = false;
  bool needs_password = true;
  bool may_set_environment = false;
  String path;  // the one that the rule names, which the caller cannot swap for another
};

// What the file says of one caller.
class SudoPolicy {
 public:
  SudoPolicy(Process& process, const Sudoers& sudoers, const UserEntry& caller);

  const SudoSettings& settings() const { return settings_; }
  bool has_rules() const { return !rules_.empty(); }
  // Whether so many of the caller's grants need no password.
  bool waives_password_for(bool all) const;
  SudoVerdict judge(const SudoRequest& request) const;
  void list(Writer& out) const;

 private:
  using Test = FunctionRef<bool(const Sudoers::Item&)>;

  // The last item that matches decides. Nothing if none does.
  std::optional<bool> match(std::span<const Sudoers::Item> list, Sudoers::AliasKind kind, Test test,
                            int depth = 0) const;
  bool lists_user(const Sudoers::List& list, Sudoers::AliasKind kind, const UserEntry& user) const;
  bool may_run_as(const Sudoers::RunAs& run_as, const SudoRequest& request) const;
  // The path to run; nothing if the item is not this command.
  std::optional<String> command_named(const Sudoers::Item& item, const SudoRequest& request) const;
  void apply(const Sudoers::Setting& setting);

  Process& process_;
  const Sudoers& sudoers_;
  const UserEntry& caller_;
  Vector<const Sudoers::Rule*> rules_;
  SudoSettings settings_;
};

}  // namespace fuelsh::users
