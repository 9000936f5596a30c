// compgen, and the builtins that mean little without a prompt: help, complete and their kin.
#include <algorithm>

#include "builtins/shell/listings.h"
#include "builtins/support/flags.h"
#include "runtime/expand/fields.h"
#include "runtime/expand/glob.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

class Completions {
 public:
  Completions(Shell& shell, std::string_view prefix) : shell_(shell), prefix_(prefix) {}

  // False if there is no such action.
  bool add_action(std::string_view action) {
    if (action == "alias" || action == "command") add_all(sorted_aliases(shell_));
    if (action == "keyword" || action == "command") add_all(kKeywords);
    if (action == "function" || action == "command") {
      for (const Slot slot : shell_.commands.sorted_functions()) add(String(shell_.name_of(slot)));
    }
    if (action == "builtin" || action == "command" || action == "enabled" || action == "disabled" ||
        action == "helptopic")
      add_builtins(action);
    if (action == "variable" || action == "export" || action == "arrayvar") add_variables(action);
    if (action == "file" || action == "directory") add_files(action == "directory");
    if (action == "command") add_programs();
    if (action == "user" || action == "group") add("root"), add(shell_.process.machine().identity.user);
    if (action == "hostname") add(shell_.process.machine().identity.host);
    for (const ShellOptionInfo& info : kShellOptions) {
      if (action == (info.is_shopt ? "shopt" : "setopt")) add(info.name);
    }
    for (int signal = 0; action == "signal" && signal < kSignalCount; ++signal) {
      if (const String name = signal_name(signal); !name.empty()) add(signal == 0 ? name : "SIG" + name);
    }
    constexpr std::string_view kActions =
        " alias arrayvar binding builtin command directory disabled enabled export file function group helptopic "
        "hostname job keyword running service setopt shopt signal stopped user variable ";
    return find_text(kActions, formatted(" {} ", action)) != kNowhere;
  }

  // The list is split first, and each word then expanded.
  void add_words(std::string_view list) {
    const Separators separators(shell_);
    String spaced;
    for (size_t at = 0; at < list.size(); ++at) {
      const bool escaped = list[at] == '\\' && at + 1 < list.size();
      if (escaped) spaced += list[at++];
      spaced += !escaped && separators.length_at(list, at) != 0 ? ' ' : list[at];
    }
    const OptionOverride no_glob(shell_.state.options, ShellOption::NoGlob, true);
    const Value items = shell_.expand_elements(spaced, false);
    if (items.is_list()) items.as<Array>().for_each_value([&](const Value& item) { add(Text(item)); });
  }

  void add_from_function(std::string_view name) {
    const Slot reply = shell_.slot_of("COMPREPLY");
    Value call[] = {Value(name), Value("compgen"), Value(prefix_), Value()};
    shell_.run(call, Lookup::Anything);
    shell_.variables.values_of(reply)->for_each_value(
        [&](const Value& item) { words.emplace_back(Text(item).view()); });
    shell_.variables.unset({reply});
  }

  void add_files(bool only_directories) {
    const std::string_view folder = prefix_.substr(0, prefix_.rfind('/') + 1);
    const Result<Vector<DirectoryEntry>> entries = shell_.process.files.list(folder.empty() ? "." : folder);
    for (const DirectoryEntry& entry : *entries) {
      if (!only_directories || entry.type == FileType::Directory) add(String(folder) + entry.name);
    }
  }

  Vector<String> words;

 private:
  void add(std::string_view word) {
    charge(price::kItem + current_meter->fuel_for(word.size(), price::kCopy));
    if (word.starts_with(prefix_)) words.emplace_back(word);
  }
  void add_all(const auto& list) {
    for (const std::string_view word : list) add(word);
  }
  void add_builtins(std::string_view action) {
    for (const Builtin* builtin : sorted_builtins(shell_)) {
      const bool enabled = shell_.commands.find_builtin(shell_.names.intern(builtin->name)) != nullptr;
      if (action == "builtin" || action == "helptopic" || enabled != (action == "disabled")) add(builtin->name);
    }
  }
  void add_variables(std::string_view action) {
    const uint32_t wanted = action == "export"     ? Variable::kExported
                            : action == "arrayvar" ? Variable::kArrayFlags
                                                   : 0U;
    for (const Slot slot : shell_.variables.sorted()) {
      if ((wanted == 0 || shell_.variable(slot).has(wanted)) && !shell_.variables.whole(slot).is_unset())
        add(String(shell_.name_of(slot)));
    }
  }
  void add_programs() {
    Files& files = shell_.process.files;
    for_each_in_path(shell_.read(slot::kPath).str(), "", [&](const String& folder) {
      const Result<Vector<DirectoryEntry>> entries = files.list(folder);
      for (const DirectoryEntry& entry : *entries) {
        if (entry.name.starts_with(prefix_) && files.stat(folder + entry.name)->is_program()) add(entry.name);
      }
      return true;
    });
  }

  Shell& shell_;
  std::string_view prefix_;
};

Status run_compgen(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "abcdefgjksuvo:A:G:W:F:C:X:P:S:");
  if (!flags) return kUsageStatus;
  if (flags['C']) return shell.process.lack("-C");
  Completions found(shell, flags.operands.empty() ? "" : flags.operands[0].str());
  for (const std::string_view action :
       {"alias", "builtin", "command", "export", "keyword", "variable", "file", "user", "group", "directory"}) {
    if (flags[action[0]]) found.add_action(action);
  }
  for (size_t index = 1; index + 1 < arguments.size() - flags.operands.size(); ++index) {
    if (arguments[index].view() != "-A" || found.add_action(arguments[++index].str())) continue;
    return shell.process.warn("{}: invalid action name", arguments[index].view()), kUsageStatus;
  }
  if (const auto pattern = flags.value('G')) std::ranges::move(glob(shell, *pattern), std::back_inserter(found.words));
  if (const auto list = flags.value('W')) found.add_words(*list);
  if (const auto function = flags.value('F')) found.add_from_function(*function);
  if (const auto filter = flags.value('X')) {
    const bool keeps = filter->starts_with('!') && !filter->starts_with("!(");
    const Pattern pattern(filter->substr(keeps ? 1 : 0), pattern_options(shell));
    std::erase_if(found.words, [&](const String& word) { return pattern.matches(word) != keeps; });
  }
  for (String& word : found.words) word.insert(0, flags.value('P').value_or("")).append(flags.value('S').value_or(""));
  const std::string_view fallback = flags.value('o').value_or("");
  if (fallback == "plusdirs" || (found.words.empty() && (fallback == "dirnames" || fallback == "default")))
    found.add_files(fallback != "default");
  for (const String& word : found.words) shell.process.out().line(word);
  return found.words.empty() && flags.any() ? 1 : 0;
}

// Scripts define completions for a prompt that will never use them. Only reading them back is missing.
Status run_complete(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "abcdefgjksuvprDEIo:A:G:W:F:C:X:P:S:");
  if (!flags) return kUsageStatus;
  if (flags['p'] || !flags.any()) return shell.process.lack("listing completions (L-SHELL-004)");
  return flags.operands.empty() && !flags['r'] && !flags['D'] && !flags['E'] && !flags['I'] ? builtin_usage(shell) : 0;
}

Status run_prompt_only(Shell& shell, Arguments /*arguments*/) {
  return shell.process.lack("programmable line editing (L-SHELL-004)");
}

Status run_help(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "dms");
  if (!flags) return kUsageStatus;
  Writer& out = shell.process.out();
  const Vector<const Builtin*> builtins = sorted_builtins(shell);
  if (flags.operands.empty()) {
    out.write("The builtins of fuelsh. `help NAME' explains one; for a utility, use `NAME --help'.\n\n");
    for (const Builtin* builtin : builtins) out.print(" {} {}\n", builtin->name, builtin->usage);
    return 0;
  }
  bool found = false;
  for (Value& topic : flags.operands) {
    const bool exact = std::ranges::find(builtins, topic.str(), &Builtin::name) != builtins.end();
    const Pattern pattern(exact || is_pattern(topic.view(), false) ? String(topic.view()) : String(topic.view()) + '*',
                          {});
    for (const Builtin* builtin : builtins) {
      if (!pattern.matches(builtin->name)) continue;
      found = true;
      if (flags['d']) out.print("{} - {}\n", builtin->name, builtin->summary);
      else out.print("{}: {} {}\n", builtin->name, builtin->name, builtin->usage);
      if (!flags['d'] && !flags['s']) out.print("    {}\n", builtin->summary);
    }
  }
  return found ? 0 : shell.process.fail("no help topics match `{}'", flags.operands.back().view());
}

constexpr std::string_view kPromptOnly = "not supported: it needs bash's own prompt";

}  // namespace

extern constexpr Builtin kCompgen{"compgen", run_compgen,
                                  "[-abcdefgjksuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] "
                                  "[-X filterpat] [-P prefix] [-S suffix] [word]",
                                  "list the completions of a word"};
extern constexpr Builtin kComplete{
    "complete", run_complete, "[-abcdefgjksuv] [-r] [-o option] [-A action] [-W wordlist] [-F function] [name ...]",
    "accept a completion, which is never used"};
extern constexpr Builtin kCompopt{"compopt", run_prompt_only, "", kPromptOnly};
extern constexpr Builtin kBind{"bind", run_prompt_only, "", kPromptOnly};
extern constexpr Builtin kHelp{"help", run_help, "[-dms] [pattern ...]", "explain builtins"};

}  // namespace fuelsh
