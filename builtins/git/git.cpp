// git: the options that come before the command, aliases, and what is refused. See docs/git.md.
#include "builtins/git/commands/subcommands.h"
#include "builtins/git/work/hooks.h"
#include "builtins/support/utility.h"
#include "runtime/base/caught.h"
#include "runtime/base/override.h"
#include "runtime/process/spawn.h"

namespace fuelsh::git {
namespace {

enum class Needs : uint8_t { NoSearch, Nothing, Repository, WorkingTree };

struct Subcommand {
  View name;
  Status (*run)(Repository& repo, Operands words);
  Needs needs;
};

constexpr Subcommand kSubcommands[] = {
#define SUBCOMMAND(name, function, needs) {name, function, Needs::needs},
#include "builtins/git/commands/subcommands.def"
};

// Real commands, which are refused (L-GIT-001). Any other word is a mistake, as it is for git.
constexpr View kLackingSubcommands =
    "am annotate archive bisect bugreport bundle check-attr check-mailmap check-ref-format checkout-index cherry "
    "column commit-graph commit-tree count-objects credential daemon diagnose difftool fast-export fast-import fetch "
    "fetch-pack filter-branch fmt-merge-msg for-each-repo format-patch fsck gc get-tar-commit-id help hook index-pack "
    "interpret-trailers ls-remote mailinfo mailsplit maintenance merge-file merge-index merge-tree mergetool mktag "
    "mktree multi-pack-index name-rev notes pack-objects pack-refs patch-id prune prune-packed pull push range-diff "
    "read-tree rebase receive-pack repack replace request-pull rerere send-pack shortlog show-branch show-index "
    "sparse-checkout stage stripspace submodule subtree unpack-file unpack-objects update-index update-ref "
    "update-server-info upload-pack var verify-commit verify-pack verify-tag whatchanged worktree write-tree";

// Settings that would change what git does, and that are not heeded: each with the values that change nothing.
constexpr std::pair<View, View> kUnheededSettings[] = {
    {"apply.ignorewhitespace", "no none never false"},
    {"color.diff", "auto never false true"},
    {"color.ui", "auto never false true"},
    {"commit.template", ""},
    {"core.commentchar", "#"},
    {"core.ignorecase", "false"},
    {"core.sparsecheckout", "false"},
    {"core.symlinks", "true"},
    {"core.whitespace", ""},
    {"diff.external", ""},
    {"diff.mnemonicprefix", "false"},
    {"diff.orderfile", ""},
    {"diff.renames", "true false yes no on off 0 1"},
    {"diff.suppressblankempty", "false"},
    {"grep.extendedregexp", "false"},
    {"grep.patterntype", "basic default"},
    {"log.follow", "false"},
    {"log.showroot", "true"},
    {"merge.autostash", "false"},
    {"merge.log", "false 0"},
    {"rerere.enabled", "false"},
    {"status.relativepaths", "true"},
    {"status.showstash", "false"},
    {"tag.gpgsign", "false"},
};

// L-GIT-002
void note_unheeded_settings(Repository& repo) {
  Kernel& kernel = repo.process.kernel();
  for (const auto& [key, harmless] : kUnheededSettings) {
    const Setting* setting = repo.config.find(key);
    if (setting != nullptr && !is_one_of(setting->has_value ? lowered(setting->value) : "true", harmless))
      kernel.note_unsupported("git", concat("the setting ", key));
  }
  if (repo.process.getenv("GIT_EXTERNAL_DIFF")) kernel.note_unsupported("git", "GIT_EXTERNAL_DIFF");
  if (repo.found() && exists(repo.files, repo.common_folder + "/refs/replace"))
    kernel.note_unsupported("git", "replaced objects");
}

const Subcommand* subcommand_named(View name) {
  for (const Subcommand& subcommand : kSubcommands) {
    if (subcommand.name == name) return &subcommand;
  }
  return nullptr;
}

// At blanks, with the shell's quotes and backslashes.
Vector<String> alias_words(View name, View text) {
  charge_bytes(text.size(), price::kHeavy);
  Vector<String> words(1);
  char quote = 0;
  text = trim_space(text);
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '\\' && quote != '\'' && at + 1 < text.size()) words.back() += text[++at];
    else if (quote != 0 ? c == quote : c == '"' || c == '\'') quote = quote != 0 ? '\0' : c;
    else if (quote != 0 || !is_space(c)) words.back() += c;
    else if (!is_space(text[at + 1])) words.emplace_back();
  }
  if (quote != 0) die("bad alias.{} string: unclosed quote", name);
  return words;
}

Status run_subcommand(Repository& repo, const Subcommand& subcommand, Operands words) {
  if (words.size() == 1 && (words[0] == "--help" || words[0] == "-h"))
    refuse(concat(subcommand.name, " ", words[0]), kUsageStatus);
  if (subcommand.needs >= Needs::Repository) repo.require();
  if (subcommand.needs == Needs::WorkingTree) repo.require_working_tree();
  if (subcommand.run != run_config) note_unheeded_settings(repo);
  return subcommand.run(repo, words);
}

Status run_by_name(Repository& repo, Operands words, int aliases_followed = 0) {
  const View name = words[0];
  if (const Subcommand* subcommand = subcommand_named(name)) return run_subcommand(repo, *subcommand, words.subspan(1));
  if (is_one_of(name, kLackingSubcommands)) refuse(name);
  const String program = concat("git-", name);
  if (!contains(name, '/') && find_program(repo.files, repo.process.getenv("PATH").value_or(""), program)) {
    repo.files.change_directory(repo.from_prefix("."));
    Vector<View> command(words.begin(), words.end());
    command[0] = program;
    return run_command(repo.process, command);
  }
  const Setting* alias = repo.config.find(concat("alias.", lowered(name)));
  if (alias == nullptr) leave(1, formatted("git: '{}' is not a git command. See 'git --help'.\n", name));
  if (alias->value.starts_with('!')) return run_shell_command(repo, View(alias->value).substr(1), words.subspan(1));
  if (aliases_followed == 16) die("alias loop detected: expansion of '{}' does not terminate", name);
  const Vector<String> expansion = alias_words(name, alias->value);
  Vector<View> expanded(expansion.begin(), expansion.end());
  expanded.insert(expanded.end(), words.begin() + 1, words.end());
  if (expanded[0].starts_with('-')) refuse("an alias that starts with an option");
  return run_by_name(repo, expanded, aliases_followed + 1);
}

Status run_in(Repository& repo, Operands arguments) {
  const Options options("", arguments,
                        {"C= c= git-dir= work-tree= P|no-pager p|paginate literal-pathspecs no-optional-locks "
                         "no-replace-objects v|version"},
                        true);
  for (const View folder : options.values("C")) {
    if (const Errno error = folder.empty() ? Errno::Ok : repo.files.change_directory(folder); failed(error))
      die("cannot change to '{}': {}", folder, describe(error));
  }
  if (options["version"]) return run_version(repo, {});
  if (options.operands.empty()) leave(1, "usage: git [-C PATH] [-c NAME=VALUE] COMMAND [ARG]...\n");
  repo.overrides = options.values("c");
  repo.literal_pathspecs = options["literal-pathspecs"] || repo.process.getenv("GIT_LITERAL_PATHSPECS") == "1";
  repo.keeps_stamps = !options["no-optional-locks"] && repo.process.getenv("GIT_OPTIONAL_LOCKS") != "0";
  repo.named_folder = options.value("git-dir", repo.process.getenv("GIT_DIR").value_or(""));
  const Subcommand* subcommand = subcommand_named(options.operands[0]);
  if (subcommand != nullptr && subcommand->needs == Needs::NoSearch) repo.read_config();
  else repo.discover(repo.named_folder, options.value("work-tree", repo.process.getenv("GIT_WORK_TREE").value_or("")));
  return run_by_name(repo, options.operands);
}

Status run_git(Process& process, Operands arguments) {
  const Override standing(process.files.cwd, process.files.cwd);
  Repository repo(process);
  Status status = 0;
  const std::optional<Exit> exit = caught<Exit>([&] { status = run_in(repo, arguments); });
  if (!exit) return status;
  if (exit->unsupported) process.lack(exit->message);
  else repo.write_error(exit->message);
  return exit->status;
}

}  // namespace

Status run_version(Repository& repo, Operands /*words*/) {
  repo.print("git version 2.39.5\n");
  return 0;
}

}  // namespace fuelsh::git

namespace fuelsh {

extern constexpr Utility kGit{"git",
                              "[-C PATH] [-c NAME=VALUE] COMMAND [ARG]...",
                              "work on a git repository",
                              [](const Utility& self, Process& process, Operands arguments) -> Status {
                                if (arguments.size() != 1 || arguments[0] != "--help")
                                  return git::run_git(process, arguments);
                                print_help(self, process.out());
                                process.out().write("\nCommands:\n");
                                for (const git::Subcommand& subcommand : git::kSubcommands)
                                  process.out().print("  {}\n", subcommand.name);
                                return 0;
                              },
                              {},
                              {.compatible = "git 2.39", .usage_status = git::kUsageStatus}};

}  // namespace fuelsh
