// What a name means: command, builtin, type, hash, enable, alias and unalias.
#include <algorithm>

#include "builtins/shell/listings.h"
#include "builtins/support/flags.h"
#include "runtime/base/escapes.h"
#include "runtime/base/recursion.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

enum class Wording : uint8_t { Sentence, Kind, Path, Reusable };

struct Query {
  Wording wording = Wording::Sentence;
  bool all = false;
  bool skip_functions = false;
  bool only_files = false;
  bool default_path = false;
};

String alias_line(std::string_view name, std::string_view text, bool as_command) {
  String line = formatted("{}{}=", !as_command ? "" : name.starts_with('-') ? "alias -- " : "alias ", name);
  quote_verbatim(text, line);
  return line;
}

bool describe_command(Shell& shell, std::string_view name, const Query& query) {
  Writer& out = shell.process.out();
  bool found = false;
  // Gives whether to look further.
  const auto say = [&](std::string_view kind, std::string_view sentence, std::string_view reusable) {
    if (query.wording == Wording::Sentence) out.print("{} is {}\n", name, sentence);
    else if (query.wording != Wording::Path || kind == "file")
      out.line(query.wording == Wording::Kind ? kind : reusable);
    found = true;
    return query.all;
  };
  if (!query.only_files) {
    const Value* alias = shell.option(ShellOption::ExpandAliases) ? shell.commands.find_alias(name) : nullptr;
    if (alias != nullptr &&
        !say("alias", formatted("aliased to `{}'", alias->view()), alias_line(name, alias->view(), true)))
      return true;
    if (std::ranges::find(kKeywords, name) != std::end(kKeywords) && !say("keyword", "a shell keyword", name))
      return true;
    const std::optional<Slot> slot = shell.names.find(name);
    if (slot && !query.skip_functions && shell.commands.find_function(*slot) != nullptr) {
      say("function", "a function", name);
      if (query.wording == Wording::Sentence) print_function(shell, *slot);
      if (!query.all) return true;
    }
    const Builtin* builtin = slot ? shell.commands.find_builtin(*slot) : nullptr;
    const bool special =
        builtin != nullptr && (builtin->flags & Builtin::kSpecial) != 0 && shell.option(ShellOption::Posix);
    if (builtin != nullptr && !say("builtin", special ? "a special shell builtin" : "a shell builtin", name))
      return true;
  }
  const HashedCommand* hashed = query.all ? nullptr : shell.commands.find_hashed(name);
  if (hashed != nullptr) {
    say("file", formatted("hashed ({})", hashed->path.view()), hashed->path.view());
    shell.commands.hash(name, {hashed->path, hashed->hits + 1});
    return true;
  }
  Files& files = shell.process.files;
  const auto try_file = [&](const String& path) {
    return !files.can_run(*files.stat(path)) || say("file", path, path);
  };
  Value search = query.default_path ? Value(kDefaultPath) : shell.read(slot::kPath);
  if (contains(name, '/')) try_file(String(name));
  else if (query.all) for_each_in_path(search.str(), name, try_file);
  else if (const std::optional<String> path = find_program(files, search.str(), name)) say("file", *path, *path);
  return found;
}

Status run_type(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "afptP");
  if (!flags) return kUsageStatus;
  const Query query{flags['t']                 ? Wording::Kind
                    : flags['p'] || flags['P'] ? Wording::Path
                                               : Wording::Sentence,
                    flags['a'], flags['f'], flags['P']};
  Status status = 0;
  for (Value& name : flags.operands) {
    if (describe_command(shell, name.str(), query)) continue;
    if (query.wording == Wording::Sentence) shell.process.warn("{}: not found", name.view());
    status = 1;
  }
  return status;
}

Status run_command(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "pvV");
  if (!flags) return kUsageStatus;
  if (flags.operands.empty()) return 0;
  if (flags['p'] && shell.is_restricted()) return shell.process.fail("-p: restricted");
  if (!flags['v'] && !flags['V'])
    return shell.run(flags.operands, flags['p'] ? Lookup::DefaultPath : Lookup::NoFunctions);
  bool any = false;
  for (Value& name : flags.operands) {
    const bool found = describe_command(
        shell, name.str(), {.wording = flags['V'] ? Wording::Sentence : Wording::Reusable, .default_path = flags['p']});
    if (!found && flags['V']) shell.process.warn("{}: not found", name.view());
    any |= found;
  }
  return any ? 0 : 1;
}

Status run_builtin(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags) return kUsageStatus;
  if (flags.operands.empty()) return 0;
  const std::optional<Slot> slot = shell.names.find(flags.operands[0].str());
  if (!slot || shell.commands.find_builtin(*slot) == nullptr)
    return shell.process.fail("{}: not a shell builtin", flags.operands[0].view());
  return shell.run(flags.operands, Lookup::NoFunctions);
}

void list_hashed(Shell& shell, bool as_commands) {
  Writer& out = shell.process.out();
  const StringMap<HashedCommand>* table = shell.commands.hashed();
  if (table == nullptr || table->empty())
    return out.write(as_commands || shell.option(ShellOption::Posix) ? "" : "hash: hash table empty\n");
  if (!as_commands) out.write("hits\tcommand\n");
  const Ref<Assoc> paths = shell.commands.hashed_paths();
  for (const Assoc::Entry* entry : paths->in_order()) {
    if (as_commands) out.print("builtin hash -p {} {}\n", entry->value.view(), entry->key.view());
    else out.print("{:4}\t{}\n", table->find(entry->key.view())->hits, entry->value.view());
  }
}

Status run_hash(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "dlp:rt");
  if (!flags) return kUsageStatus;
  if (!shell.option(ShellOption::HashAll)) return shell.process.fail("hashing disabled");
  if (flags['p'] && !shell.commands.may_hash(flags.value('p').value_or(""), "hash: ")) return 1;
  if (flags['r']) shell.commands.forget_all_hashed();
  if (flags.operands.empty() && (flags['d'] || flags['t']))
    return shell.process.fail("-{}: option requires an argument", flags['d'] ? 'd' : 't');
  if (flags.operands.empty() && !flags['r']) list_hashed(shell, flags['l']);
  for (Value& word : flags.operands) {
    const std::string_view name = word.str();
    const HashedCommand* known = shell.commands.find_hashed(name);
    const std::optional<Slot> slot = shell.names.find(name);
    std::optional<String> path;
    if (flags['t'] && known != nullptr) {
      shell.process.out().print("{}{}{}\n", flags.operands.size() > 1 ? name : "",
                                flags.operands.size() > 1 ? "\t" : "", known->path.view());
    } else if (flags['t'] || flags['d']) {
      if (!shell.commands.forget_hashed(name)) shell.process.fail("{}: not found", name);
    } else if (flags['p']) {
      shell.commands.hash(name, {Value(flags.value('p').value_or(""))});
    } else if (!contains(name, '/') && !(slot && (shell.commands.find_function(*slot) != nullptr ||
                                                  shell.commands.find_builtin(*slot) != nullptr))) {
      path = find_program(shell.process.files, shell.read(slot::kPath).str(), name);
      if (path) shell.commands.hash(name, {Value(*path)});
      else shell.process.fail("{}: not found", name);
    }
  }
  return shell.process.status();
}

Status run_enable(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "adnpsf:");
  if (!flags) return kUsageStatus;
  if (shell.is_restricted() && !flags['n'] && !flags.operands.empty()) return shell.process.fail("restricted");
  if (flags['f'] || flags['d']) return shell.process.lack("loading builtins");
  if (flags.operands.empty()) {
    for (const Builtin* builtin : sorted_builtins(shell)) {
      const bool enabled = shell.commands.find_builtin(shell.names.intern(builtin->name)) != nullptr;
      if ((flags['a'] || enabled != flags['n']) && (!flags['s'] || (builtin->flags & Builtin::kSpecial) != 0)) {
        shell.process.out().print("enable {}{}\n", enabled ? "" : "-n ", builtin->name);
      }
    }
  }
  for (Value& name : flags.operands) {
    const std::optional<Slot> slot = shell.names.find(name.str());
    if (!slot || shell.names[*slot].builtin == nullptr) {
      shell.process.fail("{}: not a shell builtin", name.view());
      continue;
    }
    if (flags['n']) shell.commands.change_flags(*slot, Function::kBuiltinDisabled, 0);
    else shell.commands.change_flags(*slot, 0, Function::kBuiltinDisabled);
  }
  return shell.process.status();
}

Status run_alias(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "p");
  if (!flags) return kUsageStatus;
  const auto show = [&](std::string_view name) {
    const Value* text = shell.commands.find_alias(name);
    if (text != nullptr)
      shell.process.out().line(alias_line(name, text->view(), flags['p'] || !shell.option(ShellOption::Posix)));
    else shell.process.fail("{}: not found", name);
  };
  if (flags.operands.empty() || flags['p']) std::ranges::for_each(sorted_aliases(shell), show);
  for (Value& word : flags.operands) {
    const size_t equals = word.str().find('=');
    const std::string_view name = word.view().substr(0, equals);
    if (equals == kNowhere || equals == 0) {
      show(word.view());
    } else if (contains_any(name, " \t\n/$`'\"\\;&|()<>")) {
      shell.process.fail("`{}': invalid alias name", name);
    } else {
      shell.commands.set_alias(name, word.view().substr(equals + 1));
    }
  }
  return shell.process.status();
}

Status run_unalias(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "a");
  if (!flags) return kUsageStatus;
  if (flags['a']) {
    shell.commands.remove_all_aliases();
    return 0;
  }
  if (flags.operands.empty()) return builtin_usage(shell);
  for (Value& name : flags.operands) {
    if (!shell.commands.remove_alias(name.str())) shell.process.fail("{}: not found", name.view());
  }
  return shell.process.status();
}

}  // namespace

extern constexpr Builtin kType{"type", run_type, "[-afptP] name [name ...]", "say what kind of command a name is"};
extern constexpr Builtin kCommand{"command", run_command, "[-pVv] command [arg ...]",
                                  "run a command, passing over functions; or describe it"};
extern constexpr Builtin kBuiltin{"builtin", run_builtin, "[shell-builtin [arg ...]]",
                                  "run a builtin, passing over functions"};
extern constexpr Builtin kHash{"hash", run_hash, "[-lr] [-p pathname] [-dt] [name ...]",
                               "remember or show where programs are"};
extern constexpr Builtin kEnable{"enable", run_enable, "[-a] [-nps] [name ...]", "turn builtins on or off"};
extern constexpr Builtin kAlias{"alias", run_alias, "[-p] [name[=value] ... ]", "define or show aliases"};
extern constexpr Builtin kUnalias{"unalias", run_unalias, "[-a] name [name ...]", "remove aliases"};

}  // namespace fuelsh
