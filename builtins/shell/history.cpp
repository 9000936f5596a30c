// history and fc.
#include "runtime/state/history.h"

#include <algorithm>

#include "builtins/support/flags.h"

namespace fuelsh {
namespace {

Status run_history_file(Shell& shell, const Flags& flags) {
  Value path = flags.operands.empty() ? shell.read(shell.slot_of("HISTFILE")) : flags.operands[0];
  if (shell.is_restricted() && !flags.operands.empty() && contains(path.str(), '/'))
    return shell.process.fail("{}: restricted", path.view());
  if (flags['r'] || flags['n']) return read_history(shell, path.str()) ? 0 : 1;
  Result<Writer> file = shell.process.open_writer(path.str(), flags['a'] ? Open::Append : Open::Truncate);
  if (!file) return shell.process.fail("{}: cannot create: {}", path.view(), describe(file.error()));
  const History history = history_of(shell);  // writing may let another task change it
  history_of(shell).saved = history.lines.size();
  for (size_t index = flags['a'] ? history.saved : 0; index < history.lines.size(); ++index)
    file->line(history.lines[index].view());
  return failed(file->flush()) ? 1 : 0;
}

// -d N and -d N-M, where either may count from the end.
Status delete_entries(Shell& shell, std::string_view range) {
  History& history = history_of(shell);
  const size_t dash = range.find('-', 1);
  const std::string_view texts[] = {range.substr(0, dash), dash == kNowhere ? range : range.substr(dash + 1)};
  ptrdiff_t ends[2] = {};
  for (size_t which = 0; which < 2; ++which) {
    const std::optional<int64_t> number = parse_integer(texts[which]);
    const int64_t index = !number ? -1 : *number + (*number < 0 ? std::ssize(history.lines) : -history.first_number);
    if (index < 0 || index >= std::ssize(history.lines))
      return shell.process.fail("{}: history position out of range", number ? texts[which] : range);
    ends[which] = static_cast<ptrdiff_t>(index);
  }
  if (ends[0] > ends[1]) return 1;
  history.ends_with_current &= ends[1] + 1 < std::ssize(history.lines);
  history.lines.erase(history.lines.begin() + ends[0], history.lines.begin() + ends[1] + 1);
  history.saved = std::min(history.saved, history.lines.size());
  return 0;
}

void replace_current_entry(Shell& shell, std::string_view entry) {
  History& history = history_of(shell);
  if (std::exchange(history.ends_with_current, false) && !history.lines.empty()) history.lines.pop_back();
  add_to_history(shell, entry);
}

Status run_history(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "acd:nprsw");
  if (!flags) return kUsageStatus;
  if (flags['a'] + flags['n'] + flags['r'] + flags['w'] > 1)
    return shell.process.fail("cannot use more than one of -anrw");
  charge(std::ssize(history_of(shell).lines));
  if (flags['c']) history_of(shell) = {};
  if (flags['p']) return shell.process.lack("history expansion (L-SHELL-001)");
  if (flags['a'] || flags['n'] || flags['r'] || flags['w']) return run_history_file(shell, flags);
  if (flags['s'] && !flags.operands.empty()) {
    Value entry = flags.operands[0];
    for (const Value& word : flags.operands.subspan(1)) {
      entry.append(" ");
      entry.append(word);
    }
    replace_current_entry(shell, entry.str());
  } else if (const auto range = flags.value('d')) {
    return delete_entries(shell, *range);
  }
  if (flags.any()) return 0;
  const History history = history_of(shell);
  const size_t size = history.lines.size();
  const std::optional<int64_t> count = flags.operands.empty() ? INT32_MAX : parse_integer(flags.operands[0].str());
  if (!count) return shell.process.fail("{}: numeric argument required", flags.operands[0].view());
  for (size_t index = size - std::min<uint64_t>(size, static_cast<uint64_t>(*count)); index < size; ++index) {
    shell.process.out().print("{:5}  {}\n", history.first_number + static_cast<int64_t>(index),
                              history.lines[index].view());
  }
  return 0;
}

// The entries that fc chooses from, which end before fc itself.
class PastCommands {
 public:
  explicit PastCommands(Shell& shell)
      : history(history_of(shell)), last(std::ssize(history.lines) - (history.ends_with_current ? 2 : 1)) {
    charge(price::kItem * std::ssize(history.lines));
  }

  // By number, by distance from the end, or by how it starts. A number that is out of range gives `otherwise`.
  std::optional<int64_t> find(std::string_view name, int64_t otherwise) const {
    if (const std::optional<int64_t> number = parse_integer(name)) {
      if (*number <= 0) return *number == 0 ? last : std::max<int64_t>(*number + last + 1, 0);
      const int64_t index = *number - history.first_number;
      return index >= 0 && index < last ? index : otherwise;
    }
    for (int64_t index = last; index >= 0; --index) {
      charge_bytes(name.size(), price::kCopy);
      if ((*this)[index].starts_with(name)) return index;
    }
    return std::nullopt;
  }
  std::string_view operator[](int64_t index) const { return history.lines[static_cast<size_t>(index)].view(); }

  const History history;
  const int64_t last;
};

Status list_past_commands(Shell& shell, const Flags& flags, Arguments names) {
  constexpr int64_t kUsualCount = 16;
  const PastCommands past(shell);
  if (past.last < 0) return 0;
  const auto find = [&](size_t which, int64_t otherwise) {
    return names[which].str() == "-0" ? std::ssize(past.history.lines) - 1 : past.find(names[which].view(), otherwise);
  };
  const std::optional<int64_t> from = names.empty() ? std::max<int64_t>(past.last - kUsualCount + 1, 0) : find(0, 0);
  const std::optional<int64_t> to = names.size() > 1 ? find(1, past.last) : std::max(from.value_or(0), past.last);
  if (!from || !to) return shell.process.fail("no command found");
  const auto [low, high] = std::minmax(*from, *to);
  for (int64_t step = 0; step <= high - low; ++step) {
    const int64_t index = flags['r'] || *to < *from ? high - step : low + step;
    if (!flags['n']) shell.process.out().print("{}", past.history.first_number + index);
    shell.process.out().print("\t{}{}\n", shell.option(ShellOption::Posix) ? "" : " ", past[index]);
  }
  return 0;
}

// fc -s [old=new ...] [command]
Status repeat_past_command(Shell& shell, Arguments words) {
  const auto name = std::ranges::find_if(words, [](Value& word) { return !contains(word.str(), '='); });
  const PastCommands past(shell);
  const std::optional<int64_t> index = name == words.end() ? past.last : past.find(name->view(), past.last);
  if (!index || past.last < 0 || (name != words.end() && name->view() == "-0"))
    return shell.process.fail("no command found");
  String command(past[*index]);
  for (const Value& change : std::span(words.begin(), name)) {
    const std::string_view old = change.view().substr(0, change.view().find('='));
    const std::string_view replacement = change.view().substr(old.size() + 1);
    for (size_t at = 0; !old.empty() && (at = find_text(command, old, at)) != kNowhere; at += replacement.size()) {
      charge(price::kItem + current_meter->fuel_for(command.size() + replacement.size(), price::kCopy));
      command.replace(at, old.size(), replacement);
    }
    charge_bytes(command.size(), price::kByteLoop);
  }
  shell.process.write_error(command + '\n');
  replace_current_entry(shell, command);
  return shell.eval(command);
}

Status run_fc(Shell& shell, Arguments arguments) {
  // -1 is an operand.
  const auto number = std::ranges::find_if(
      arguments, [](Value& word) { return word.str().starts_with('-') && all_digits(word.view().substr(1)); });
  const Flags flags(shell, Arguments(arguments.begin(), number), "e:lnrs");
  if (!flags) return kUsageStatus;
  const Arguments operands(number - std::ssize(flags.operands), arguments.end());
  if (flags['s'] || flags.value('e') == "-") return repeat_past_command(shell, operands);
  return flags['l'] ? list_past_commands(shell, flags, operands) : shell.process.lack("editing commands (L-SHELL-004)");
}

}  // namespace

extern constexpr Builtin kHistory{"history", run_history,
                                  "[-c] [-d offset] [n] or history -anrw [filename] or history -s arg [arg...]",
                                  "keep a list of commands"};
extern constexpr Builtin kFc{"fc", run_fc, "-l [-nr] [first] [last] or fc -s [pat=rep] [command]",
                             "list or repeat commands from the history"};

}  // namespace fuelsh
