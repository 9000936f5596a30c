#include "builtins/git/store/config.h"

#include "builtins/git/commands/subcommands.h"
#include "runtime/regex/regex.h"

namespace fuelsh::git {
namespace {

constexpr View kConfigForms = "[--global | --local | -f FILE] (NAME [VALUE] | --get NAME | --unset NAME | --list)";

class ConfigCommand {
 public:
  ConfigCommand(Repository& repo, const Options& options)
      : repo_(repo), options_(options), scope_(options.last_of("global system local worktree file")) {
    if ((scope_ == "local" || scope_ == "worktree") && !repo.found())
      die("--{} can only be used inside a git repository", scope_);
  }

  Status run() {
    const size_t count = options_.operands.size();
    View action =
        options_.last_of("get get-all get-regexp list add replace-all unset unset-all rename-section remove-section");
    if (action.empty()) action = count > 1 ? "set" : "get";
    const size_t fewest = action == "list" ? 0 : is_one_of(action, "set add replace-all rename-section") ? 2 : 1;
    if (count < fewest || count > fewest + (is_one_of(action, "list add rename-section remove-section") ? 0 : 1))
      options_.usage(kConfigForms);
    if (count > fewest) value_pattern_ = options_.operands[fewest];
    if (action == "list" || action.starts_with("get")) return read(action);
    ConfigFile file(repo_.files, path());
    if (!action.ends_with("section")) return write(file, action);
    if (!file.rename_section(options_.operands[0], count > 1 ? options_.operands[1] : ""))
      die("no such section: {}", options_.operands[0]);
    return 0;
  }

 private:
  String path() const {
    if (scope_ == "file") return repo_.from_prefix(options_.value("file"));
    if (scope_ == "system") return repo_.process.getenv("GIT_CONFIG_SYSTEM").value_or("/etc/gitconfig");
    if (scope_ == "global") {
      const String usual = expand_home(repo_.process, "~/.gitconfig");
      const String other = repo_.users_file("config");
      return repo_.process.getenv("GIT_CONFIG_GLOBAL")
          .value_or(!exists(repo_.files, usual) && exists(repo_.files, other) ? other : usual);
    }
    if (!repo_.found()) die("not in a git directory");
    return join_path(repo_.common_folder, "config");
  }

  bool matches(View pattern, View text) const {
    const Ref<Regex> regex = compile_regex(repo_.process.kernel(), pattern, {}).regex;
    if (!regex) fail(6, "invalid pattern: {}", pattern);
    return regex->matches(text);
  }

  bool is_chosen(const Setting& setting) const {
    if (!value_pattern_) return true;
    if (options_["fixed-value"]) return setting.value == *value_pattern_;
    return matches(without_prefix(*value_pattern_, "!"), setting.value) != value_pattern_->starts_with('!');
  }

  View type() const { return options_.value("type", options_.last_of("bool int path")); }

  String typed(const Setting& setting) const {
    if (type() == "bool") return setting.as_flag() ? "true" : "false";
    if (type() == "int") return formatted("{}", setting.as_number());
    if (!type().empty() && type() != "path") options_.refuse_value("type");
    return type() == "path" ? expand_home(repo_.process, setting.value) : setting.value;
  }

  // With no `joint`, only the value.
  void print(const Setting& setting, char joint) const {
    const bool nulls = options_["null"];
    if (options_["show-scope"]) repo_.out.line(setting.scope, nulls ? '\0' : '\t');
    if (options_["show-origin"]) repo_.out.line(setting.origin, nulls ? '\0' : '\t');
    if (joint != 0) repo_.out.write(setting.key);
    if (!options_["name-only"] && (setting.has_value || !type().empty())) {
      if (joint != 0) repo_.out.put(nulls ? '\n' : joint);
      repo_.out.write(typed(setting));
    }
    repo_.out.put(nulls ? '\0' : '\n');
  }

  Status read(View action) {
    Config own(repo_.process);
    own.follows_includes = options_["includes"];
    if (!scope_.empty()) own.read(path(), scope_ == "file" ? "command" : scope_);
    if (!scope_.empty() && action == "list" && !exists(repo_.files, path()))
      die("unable to read config file '{}': No such file or directory", path());
    const View name = action == "list" ? "" : options_.operands[0];
    if (action != "list" && action != "get-regexp" && !contains(name, '.'))
      fail(1, "key does not contain a section: {}", name);
    // In a pattern too, only the subsection keeps its case.
    String key = lowered(name);
    if (const size_t first = name.find('.'); first != kNowhere)
      key.replace(first, name.rfind('.') - first, name.substr(first, name.rfind('.') - first));
    const Setting* last = nullptr;
    for (const Setting& setting : (scope_.empty() ? repo_.config : own).settings) {
      charge(price::kItem);
      if (action != "list" &&
          !((action == "get-regexp" ? matches(key, setting.key) : setting.key == key) && is_chosen(setting)))
        continue;
      last = &setting;
      if (action != "get") print(setting, action == "list" ? '=' : action == "get-regexp" ? ' ' : '\0');
    }
    const Setting fallback{.key = key, .value = String(options_.value("default"))};
    if (last == nullptr && options_["default"]) last = &fallback;
    if (action == "get" && last != nullptr) print(*last, 0);
    return last != nullptr || action == "list" ? 0 : 1;
  }

  Status write(ConfigFile& file, View action) {
    const View name = options_.operands[0];
    const String key = canonical_key(name);
    const bool removes = action.starts_with("unset");
    const auto chosen = [&](const Setting& setting) {
      return action != "add" && setting.key == key && is_chosen(setting);
    };
    size_t count = 0;
    for (const Setting& setting : file.settings()) count += chosen(setting) ? 1 : 0;
    if (count > 1 && !action.ends_with("-all")) {
      repo_.tell("warning: {} has multiple values\n", key);
      if (!removes)
        fail(5,
             "cannot overwrite multiple values with a single value\n       Use a regexp, --add or --replace-all to "
             "change {}.",
             name);
      return 5;
    }
    if (removes && count == 0) return 5;
    const Setting given{.key = key, .value = String(removes ? "" : options_.operands[1])};
    const String value = removes || type() == "path" ? given.value : typed(given);
    file.replace(name, removes ? std::nullopt : std::optional<View>(value), chosen);
    return 0;
  }

  Repository& repo_;
  const Options& options_;
  View scope_;
  std::optional<View> value_pattern_;
};

}  // namespace

Status run_config(Repository& repo, Operands words) {
  const Options options(
      "config", words,
      {"global system local worktree f|file= get get-all get-regexp l|list add replace-all unset unset-all "
       "rename-section remove-section fixed-value t|type= bool int path z|null name-only show-origin show-scope "
       "includes default="},
      true);
  return ConfigCommand(repo, options).run();
}

}  // namespace fuelsh::git
