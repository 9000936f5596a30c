// complete, compopt and bind. No prompt ever uses a completion, but scripts define them and tests read them back.
#include "builtins/shell/completion.h"

#include "runtime/base/escapes.h"

namespace fuelsh {
namespace {

// The keys under which bash keeps the completions of -D, -E and -I, which decide their places in a listing.
constexpr std::pair<std::string_view, std::string_view> kUnnamedCompletions[] = {
    {"-D", "_DefaultCmD_"}, {"-E", "_EmptycmD_"}, {"-I", "_InitialWorD_"}};

Vector<std::string_view> completion_keys(const Flags& flags) {
  for (const auto& [flag, key] : kUnnamedCompletions) {
    if (flags[flag[1]]) return {key};
  }
  Vector<std::string_view> keys;
  for (Value& name : flags.operands) keys.push_back(name.str());
  return keys;
}

String shown_completion_key(std::string_view key) {
  for (const auto& [flag, unnamed] : kUnnamedCompletions) {
    if (key == unnamed) return String(flag);
  }
  String shown;
  quote_when_needed(key, shown);
  return shown;
}

// Null, after saying so, if there is none.
const Completion* find_completion(Shell& shell, std::string_view key) {
  const StringMap<Completion>* table = shell.commands.completions();
  const Completion* found = table != nullptr ? table->find(key) : nullptr;
  if (found == nullptr) shell.process.fail("{}: no completion specification", key);
  return found;
}

void print_completion(Shell& shell, std::string_view key) {
  const Completion* found = find_completion(shell, key);
  if (found == nullptr) return;
  String line("complete ");
  for (size_t index = 0; index < std::size(kCompletionOptions); ++index) {
    if (((found->options >> index) & 1) != 0) append_format(line, "-o {} ", kCompletionOptions[index]);
  }
  shell.process.out().line(line.append(found->sources.view()).append(shown_completion_key(key)));
}

void print_all_completions(Shell& shell) {
  if (shell.commands.completions() == nullptr) return;
  constexpr size_t kCompletionBuckets = 512;
  Assoc keys;
  keys.bash_buckets = kCompletionBuckets;
  for (const auto& entry : *shell.commands.completions()) keys.at(entry.key.view());
  for (const Assoc::Entry* entry : keys.in_order()) print_completion(shell, entry->key.view());
}

Value completion_sources(const CompletionRequest& request) {
  String text;
  for (size_t index = 0; index < request.actions.bits.size(); ++index) {
    if (!request.actions.bits[index]) continue;
    if (index < kActionLetters.size()) append_format(text, "-{} ", kActionLetters[index]);
    else append_format(text, "-A {} ", kCompletionActions[index]);
  }
  for (const char letter : std::string_view("GWPSXCF")) {
    const std::optional<std::string_view> value = request.flags.value(letter);
    if (!value) continue;
    append_format(text, "-{} ", letter);
    (letter == 'F' ? quote_when_needed : quote_verbatim)(*value, text);
    text += ' ';
  }
  return Value(text);
}

Status run_complete(Shell& shell, Arguments arguments) {
  const CompletionRequest request(shell, arguments, "prDEI");
  if (!request.valid) return kUsageStatus;
  const Flags& flags = request.flags;
  const Vector<std::string_view> keys = completion_keys(flags);
  if (keys.empty()) {
    if (flags['p'] || !flags.any()) print_all_completions(shell);
    else if (flags['r']) shell.commands.edit_completions() = {};
    else return builtin_usage(shell);
  }
  const Completion defined{static_cast<uint8_t>(request.options.bits.to_ulong()), completion_sources(request)};
  for (const std::string_view key : keys) {
    charge(price::kAllocation);
    if (flags['p']) print_completion(shell, key);
    else if (!flags['r']) shell.commands.edit_completions()[key] = defined;
    else if (find_completion(shell, key) != nullptr) shell.commands.edit_completions().erase(key);
  }
  return shell.process.status();
}

Status run_compopt(Shell& shell, Arguments arguments) {
  Chosen<kCompletionOptions> on;
  Chosen<kCompletionOptions> off;
  bool valid = true;
  const Flags flags(shell, arguments, "+o:DEI", [&](char letter, bool turned_on, std::string_view name) {
    if (letter == 'o' && !(turned_on ? on : off).set(name) && std::exchange(valid, false))
      shell.process.warn("{}: invalid option name", name);
  });
  if (!flags || !valid) return kUsageStatus;
  const Vector<std::string_view> keys = completion_keys(flags);
  if (keys.empty()) return shell.process.fail("not currently executing completion function");
  for (const std::string_view key : keys) {
    const Completion* found = find_completion(shell, key);
    if (found == nullptr) continue;
    const auto options = (decltype(on.bits)(found->options) | on.bits) & ~off.bits;
    if (on.bits.any() || off.bits.any()) {
      shell.commands.edit_completions()[key].options = static_cast<uint8_t>(options.to_ulong());
      continue;
    }
    String line("compopt ");
    for (size_t index = 0; index < options.size(); ++index)
      append_format(line, "{}o {} ", options[index] ? '-' : '+', kCompletionOptions[index]);
    shell.process.out().line(line + shown_completion_key(key));
  }
  return shell.process.status();
}

// Start-up files bind keys whether or not there is a prompt. Only reading the bindings is missing.
Status run_bind(Shell& shell, Arguments arguments) {
  shell.process.warn("warning: line editing not enabled");
  const Flags flags(shell, arguments, "lpsvPSVXm:f:q:u:r:x:");
  if (!flags) return kUsageStatus;
  const bool lists = std::ranges::any_of(std::string_view("lpsvPSVXq"), [&](char letter) { return flags[letter]; });
  return lists ? shell.process.lack("listing key bindings (L-SHELL-004)") : 0;
}

}  // namespace

CompletionRequest::CompletionRequest(Shell& shell, Arguments arguments, std::string_view more)
    : flags(shell, arguments, Flags::Spec(formatted("{}{}o:A:G:W:F:C:X:P:S:", kActionLetters, more)),
            [&](char letter, bool /*turned_on*/, std::string_view value) {
              charge(price::kItem);
              if (const size_t index = kActionLetters.find(letter); index != kNowhere) actions.bits[index] = true;
              const bool unknown = letter == 'o' ? !options.set(value) : letter == 'A' && !actions.set(value);
              if (unknown && std::exchange(valid, false))
                shell.process.warn("{}: invalid {} name", value, letter == 'o' ? "option" : "action");
            }) {
  valid = valid && flags;
  const std::string_view function = flags.value('F').value_or("");
  if (contains_any(function, "()<>;&| \t\n") && std::exchange(valid, false))
    shell.process.warn("`{}': not a valid identifier", function);
}

extern constexpr Builtin kComplete{
    "complete", run_complete,
    "[-abcdefgjksuv] [-pr] [-DEI] [-o option] [-A action] [-G globpat] [-W wordlist] [-F function] [-C command] "
    "[-X filterpat] [-P prefix] [-S suffix] [name ...]",
    "keep or list how commands are completed"};
extern constexpr Builtin kCompopt{"compopt", run_compopt, "[-o|+o option] [-DEI] [name ...]",
                                  "change or show the options of a completion"};
extern constexpr Builtin kBind{"bind", run_bind,
                               "[-m keymap] [-f filename] [-u name] [-r keyseq] [-x binding] [binding]",
                               "accept a key binding, which is never used"};

}  // namespace fuelsh
