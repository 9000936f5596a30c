// Finding and opening a repository.
#include "builtins/git/store/repository.h"

namespace fuelsh::git {
namespace {

String reached_from(View folder, View path) { return path.starts_with('/') ? String(path) : join_path(folder, path); }

String common_folder_of(Files& files, View folder) {
  const String common = read_line_of(files, join_path(folder, "commondir"));
  return common.empty() ? String(folder) : *files.real_path(reached_from(folder, common));
}

}  // namespace

String repository_at(Files& files, View path) {
  String folder(path);
  if (const String pointer = read_line_of(files, path); pointer.starts_with("gitdir: ")) {
    folder = *files.real_path(reached_from(directory_name(path), pointer.substr(8)));
    if (folder.empty()) return "";
  }
  const String head = read_line_of(files, join_path(folder, "HEAD"));
  if (!head.starts_with("ref:") && !Id::from_hex(head)) return "";
  const String common = common_folder_of(files, folder);
  return is_folder(files, join_path(common, "objects")) && is_folder(files, join_path(common, "refs")) ? folder : "";
}

// Another user's hooks and settings would run with our rights.
static bool is_own(Process& process, View path) {
  const uint32_t owner = process.files.lstat(path)->owner;
  const Credentials& who = process.files.who;
  return owner == who.user || (who.is_root() && parse_integer(process.getenv("SUDO_UID").value_or("")) == owner);
}

static bool is_listed_as_safe(Process& process, const Config& config, View path) {
  bool safe = false;
  for (const Setting& setting : config.settings) {
    if (setting.key != "safe.directory") continue;
    safe = !setting.value.empty() && (safe || setting.value == "*" || expand_home(process, setting.value) == path);
  }
  return safe;
}

void Repository::discover(View given_git_folder, View given_top) {
  const Result<String> here = files.current_directory();
  if (!here) die("Unable to read current working directory: {}", describe(here.error()));
  started_in = *here;
  const String ceilings = process.getenv("GIT_CEILING_DIRECTORIES").value_or("");
  String folder;
  String working_tree;
  if (!given_git_folder.empty()) {
    folder = repository_at(files, normalize_path(reached_from(*here, given_git_folder)));
    if (folder.empty()) missing_ = concat("not a git repository: '", given_git_folder, "'");
    working_tree = *here;
  }
  for (View at = *here; given_git_folder.empty(); at = directory_name(at)) {
    bool too_high = false;
    for (const View ceiling : split(ceilings, ':')) too_high |= at != *here && normalize_path(ceiling) == at;
    if (too_high) break;
    folder = repository_at(files, join_path(at, ".git"));
    if (!folder.empty()) working_tree = at;
    else folder = repository_at(files, at);
    if (!folder.empty() || at == "/") break;
  }
  if (folder.empty()) return read_config();
  const View place = working_tree.empty() ? folder : working_tree;
  if (process.kernel().as_linux && given_git_folder.empty() && !(is_own(process, folder) && is_own(process, place))) {
    read_config();
    if (!is_listed_as_safe(process, config, place)) {
      missing_ = formatted(
          "detected dubious ownership in repository at '{0}'\nTo add an exception for this directory, call:\n\n"
          "\tgit config --global --add safe.directory {0}",
          place);
      return;
    }
  }

  Config own(process);
  own.read(join_path(folder, "config"), "local");
  if (!given_top.empty()) working_tree = *files.real_path(given_top);
  else if (own.flag("core.bare", false)) working_tree.clear();
  else if (const View named = own.text("core.worktree"); !named.empty())
    working_tree = *files.real_path(reached_from(folder, named));
  if (!working_tree.empty() && is_under(*here, working_tree == "/" ? "" : working_tree) && *here != working_tree)
    prefix = concat(without_prefix(View(*here).substr(working_tree.size()), "/"), "/");
  open(folder, working_tree);
}

void Repository::open(View folder, View working_tree) {
  top = working_tree;
  if (!top.empty()) files.change_directory(top);
  config.git_folder = folder;
  git_folder = !top.empty() && folder == join_path(top, ".git") ? ".git" : folder;
  common_folder = common_folder_of(files, git_folder);
  objects.open(join_path(common_folder, "objects"));
  refs.open(git_folder, common_folder);
  config.branch = without_prefix(read_line_of(files, path("HEAD")), "ref: refs/heads/");
  read_config();
  check_format();
  trusts_modes = config.flag("core.filemode", true);
  attributes.open(users_file("attributes", "core.attributesfile"), join_path(common_folder, "info/attributes"));
  const Bytes shallow = read_file(files, join_path(common_folder, "shallow")).value_or(Bytes());
  for (const View line : split(shallow, '\n')) {
    const std::optional<Id> id = Id::from_hex(line);
    if (!id) die("bad shallow line: {}", line);
    commits.mark_shallow(*id);
  }
}

void Repository::read_config() {
  config.settings.clear();
  if (!parse_flag(process.getenv("GIT_CONFIG_NOSYSTEM").value_or("")).value_or(false))
    config.read(process.getenv("GIT_CONFIG_SYSTEM").value_or("/etc/gitconfig"), "system");
  if (const std::optional<String> named = process.getenv("GIT_CONFIG_GLOBAL")) {
    config.read(*named, "global");
  } else {
    config.read(users_file("config"), "global");
    config.read(expand_home(process, "~/.gitconfig"), "global");
  }
  if (found()) config.read(join_path(common_folder, "config"), "local");
  if (found() && config.flag("extensions.worktreeconfig", false)) config.read(path("config.worktree"), "worktree");
  const int64_t count = parse_integer(process.getenv("GIT_CONFIG_COUNT").value_or("")).value_or(0);
  for (int64_t index = 0; index < count; ++index) {
    const std::optional<String> key = process.getenv(formatted("GIT_CONFIG_KEY_{}", index));
    if (!key) die("missing config key GIT_CONFIG_KEY_{}", index);
    config.add(*key, process.getenv(formatted("GIT_CONFIG_VALUE_{}", index)).value_or(""));
  }
  for (View value : overrides) {
    const bool has_value = contains(value, '=');
    const View key = take_until(value, '=');
    config.add(key, has_value ? std::optional(value) : std::nullopt);
  }
  escapes_high_bytes_ = config.flag("core.quotepath", true);
}

void Repository::check_format() {
  const int64_t format = config.number("core.repositoryformatversion", 0);
  if (format > 1) die("Expected git repo version <= 1, found {}", format);
  for (const Setting& setting : config.settings) {
    View name = setting.key;
    if (format == 1 && take_prefix(name, "extensions.") && setting.value != "sha1" &&
        !is_one_of(name, "noop preciousobjects partialclone worktreeconfig"))
      refuse(formatted("a repository with {} = {}", setting.key, setting.value));
  }
  for (const View variable : {"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR"}) {
    if (process.getenv(variable)) refuse(variable);
  }
}

void Repository::require() const {
  if (!found()) die("{}", missing_);
}

void Repository::require_working_tree() const {
  require();
  if (top.empty()) die("this operation must be run in a work tree");
}

String Repository::users_file(View name, View key) const {
  if (const Setting* setting = key.empty() ? nullptr : config.find(key)) return expand_home(process, setting->value);
  const String folder = process.getenv("XDG_CONFIG_HOME").value_or("");
  return concat(folder.empty() ? expand_home(process, "~/.config") : folder, "/git/", name);
}

}  // namespace fuelsh::git
