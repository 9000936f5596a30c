#include "builtins/git/work/hooks.h"

#include "runtime/process/spawn.h"

namespace fuelsh::git {
namespace {

String hook_path(Repository& repo, View name) {
  const Setting* folder = repo.config.find("core.hookspath");
  return join_path(
      folder != nullptr ? expand_home(repo.process, folder->value) : join_path(repo.common_folder, "hooks"), name);
}

Status run_child(Repository& repo, Operands command, bool is_hook, View index_file = {}) {
  OwnedEnvironment environment(*repo.process.environment);
  environment.set("GIT_PREFIX", repo.prefix);
  if (!index_file.empty()) environment.set("GIT_INDEX_FILE", index_file);
  if (is_hook) environment.set("GIT_EDITOR", ":");
  repo.out.flush();
  return run_command(repo.process, command, [&](Process& child) {
    child.environment = &environment;
    if (!is_hook) return;
    child.descriptors.set(0, stream_of({}));
    child.descriptors.set(1, Ref(child.descriptors[2]));
  });
}

bool is_hook_ready(Repository& repo, View name) {
  const String path = hook_path(repo, name);
  const Result<Stat> stat = repo.files.stat(path);
  if (stat && !stat->is_program() && repo.advises("ignoredhook"))
    repo.hint(
        formatted("The '{}' hook was ignored because it's not set as executable.\n"
                  "You can disable this warning with `git config advice.ignoredHook false`.",
                  path));
  return stat->is_program();
}

Status start_hook(Repository& repo, View name, std::initializer_list<View> arguments, View index_file) {
  const String path = hook_path(repo, name);
  const String program = contains(path, '/') ? path : "./" + path;
  Vector<View> command{program};
  command.insert(command.end(), arguments);
  return run_child(repo, command, true, index_file);
}

}  // namespace

Status run_hook(Repository& repo, View name, std::initializer_list<View> arguments) {
  if (!is_hook_ready(repo, name)) return 0;
  repo.release_index();
  return start_hook(repo, name, arguments, "");
}

Status run_hook_on_draft(Repository& repo, View name, std::initializer_list<View> arguments) {
  if (!is_hook_ready(repo, name)) return 0;
  repo.write_own("next-index", repo.index().serialize());
  const String draft = *repo.files.real_path(repo.path("next-index"));
  const Status status = start_hook(repo, name, arguments, draft);
  repo.exchange_index(
      std::make_unique<Index>(read_file(repo.files, draft).value_or(Bytes()), repo.files.stat(draft)->modified));
  repo.index().changed = true;
  repo.files.unlink(draft);
  return status;
}

Status run_shell_command(Repository& repo, View command, Operands arguments) {
  const String script = concat(command, arguments.empty() ? "" : " \"$@\"");
  Vector<View> words{"/bin/sh", "-c", script, command};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_child(repo, words, false);
}

bool edit_file(Repository& repo, View path) {
  Process& process = repo.process;
  const bool dumb = process.getenv("TERM").value_or("dumb") == "dumb";
  std::optional<String> editor = process.getenv("GIT_EDITOR");
  if (const Setting* setting = repo.config.find("core.editor"); !editor && setting != nullptr) editor = setting->value;
  if (!editor && !dumb) editor = process.getenv("VISUAL");
  if (!editor) editor = process.getenv("EDITOR");
  if (!editor && dumb) {
    repo.tell("error: Terminal is dumb, but EDITOR unset\n");
    return false;
  }
  const String file = *repo.files.real_path(path);
  const View arguments[] = {file};
  if (editor == ":" || run_shell_command(repo, editor.value_or("editor"), arguments) == 0) return true;
  repo.tell("error: There was a problem with the editor '{}'.\n", editor.value_or("editor"));
  return false;
}

}  // namespace fuelsh::git
