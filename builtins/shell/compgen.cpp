#include <algorithm>

#include "builtins/shell/completion.h"
#include "builtins/shell/listings.h"
#include "runtime/base/escapes.h"
#include "runtime/expand/fields.h"
#include "runtime/expand/glob.h"
#include "runtime/process/accounts.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

class Completions {
 public:
  Completions(Shell& shell, std::string_view prefix) : shell_(shell), prefix_(prefix) {}

  void add_action(std::string_view action) {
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
    const auto add_account = [&](const auto& entry) {
      add(entry.name);
      return true;
    };
    if (action == "user") for_each_user(shell_.process.files, add_account);
    if (action == "group") for_each_group(shell_.process.files, add_account);
    if (action == "hostname") add(shell_.process.kernel().identity.host);
    for (const ShellOptionInfo& info : kShellOptions) {
      if (action == (info.is_shopt ? "shopt" : "setopt")) add(info.name);
    }
    for (int signal = 0; action == "signal" && signal < kSignalCount; ++signal) {
      if (const String name = signal_name(signal); !name.empty()) add(signal == 0 ? name : "SIG" + name);
    }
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

  // Each line that the command prints is a completion.
  void add_from_command(std::string_view command) {
    String call = formatted("$({} compgen ", command);
    quote_verbatim(prefix_, call);
    Value output = shell_.expand_template(call += " '')");
    for (std::string_view rest = output.str(); !rest.empty();) {
      const std::string_view line = rest.substr(0, rest.find('\n'));
      charge(price::kItem + current_meter->fuel_for(line.size(), price::kCopy));
      if (!line.empty()) words.emplace_back(line);
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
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
        if (entry.name.starts_with(prefix_) && files.can_run(*files.stat(folder + entry.name))) add(entry.name);
      }
      return true;
    });
  }

  Shell& shell_;
  std::string_view prefix_;
};

// In -X, an & stands for the word that is being completed.
String filter_with_word(std::string_view filter, std::string_view word) {
  String pattern;
  for (size_t at = 0; at < filter.size(); ++at) {
    charge(price::kStep);
    if (filter[at] == '&') append_literal(word, TextUse::Glob, pattern);
    else if (filter[at] == '\\') pattern += filter.substr(at++, 2);
    else pattern += filter[at];
  }
  return pattern;
}

Status run_compgen(Shell& shell, Arguments arguments) {
  const CompletionRequest request(shell, arguments, "");
  if (!request.valid) return kUsageStatus;
  const Flags& flags = request.flags;
  for (const char letter : {'F', 'C'}) {
    if (flags[letter]) shell.process.warn("warning: -{} option may not work as you expect", letter);
  }
  const std::string_view prefix = flags.operands.empty() ? "" : flags.operands[0].str();
  Completions found(shell, prefix);
  for (const std::string_view action :
       {"alias", "arrayvar", "builtin", "disabled", "enabled", "export", "function", "helptopic", "hostname", "keyword",
        "setopt", "shopt", "signal", "variable", "command", "file", "user", "group", "directory"}) {
    if (request.actions.has(action)) found.add_action(action);
  }
  if (const auto pattern = flags.value('G')) std::ranges::move(glob(shell, *pattern), std::back_inserter(found.words));
  if (const auto list = flags.value('W')) found.add_words(*list);
  if (const auto function = flags.value('F')) found.add_from_function(*function);
  if (const auto command = flags.value('C')) found.add_from_command(*command);
  if (const auto filter = flags.value('X')) {
    const bool keeps = filter->starts_with('!') && !(filter->starts_with("!(") && shell.option(ShellOption::ExtGlob));
    const Pattern pattern(filter_with_word(filter->substr(keeps ? 1 : 0), prefix), pattern_options(shell));
    std::erase_if(found.words, [&](const String& word) { return pattern.matches(word) != keeps; });
  }
  const std::string_view before = flags.value('P').value_or("");
  const std::string_view after = flags.value('S').value_or("");
  for (String& word : found.words) {
    charge_bytes(before.size() + after.size(), price::kCopy);
    word.insert(0, before).append(after);
  }
  const Chosen<kCompletionOptions>& options = request.options;
  if (options.has("plusdirs") || (found.words.empty() && options.has("dirnames"))) found.add_files(true);
  if (found.words.empty() && options.has("default")) found.add_files(false);
  for (const String& word : found.words) shell.process.out().line(word);
  return found.words.empty() && flags.any() ? 1 : 0;
}

}  // namespace

extern constexpr Builtin kCompgen{"compgen", run_compgen,
                                  "[-abcdefgjksuv] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] "
                                  "[-C command] [-X filterpat] [-P prefix] [-S suffix] [word]",
                                  "list the completions of a word"};

}  // namespace fuelsh
