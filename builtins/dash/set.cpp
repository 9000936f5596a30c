// set and shift.
#include <algorithm>

#include "builtins/dash/builtins.h"

namespace fuelsh::dash {
namespace {

void list_options(Shell& shell, bool as_table) {
  Writer& out = shell.process.out();
  if (as_table) out.line("Current option settings");
  for (const DashOption& option : kDashOptions) {
    if (as_table) out.print("{:<16}{}\n", option.name, is_on(shell, option) ? "on" : "off");
    else out.print("set {}o {}\n", is_on(shell, option) ? '-' : '+', option.name);
  }
}

void change_option(Shell& shell, const DashOption& option, bool on) {
  if (option.letter == 'm' && on) shell.process.warn("can't access tty; job control turned off");
  else if (option.kept_in) shell.set_option(*option.kept_in, on);
  else if (option.letter == 's') shell.state.source_flag = on ? 's' : '\0';
  else if (on != shell.state.interactive) shell.process.lack("-i");
}

}  // namespace

String OptionReader::read(Operands& words) {
  const auto take = [&] { return std::exchange(words, words.subspan(1))[0]; };
  while (!words.empty() && (words[0].starts_with('-') || words[0].starts_with('+'))) {
    const std::string_view word = take();
    if (word == "-" || word == "--") {
      ended_by = word;
      break;
    }
    for (const char letter : word.substr(1)) {
      charge(4 * price::kItem);
      if (contains(other_letters, letter) || (letter == 'o' && words.empty())) {
        other(letter, word[0] == '-');
        continue;
      }
      const std::string_view name = letter == 'o' ? take() : "";
      const DashOption* found = letter == 'o' ? std::ranges::find(kDashOptions, name, &DashOption::name)
                                              : std::ranges::find(kDashOptions, letter, &DashOption::letter);
      if (found == std::end(kDashOptions))
        return formatted("Illegal option -{}{}{}", letter, letter == 'o' ? " " : "", name);
      change(*found, word[0] == '-');
    }
  }
  return {};
}

Status run_set(Shell& shell, Arguments arguments) {
  if (arguments.size() == 1) {
    for (const Slot slot : shell.variables.sorted()) {
      const Value value = shell.variable(slot).value;
      if (value.is_scalar() && is_name(shell.name_of(slot)))
        shell.process.out().print("{}={}\n", shell.name_of(slot), quoted(Text(value)));
    }
    return 0;
  }
  const Vector<std::string_view> texts = operand_texts(arguments);
  Operands words = texts;
  const auto change = [&](const DashOption& option, bool on) { change_option(shell, option, on); };
  const auto list = [&](char /*letter*/, bool on) { list_options(shell, on); };
  OptionReader reader{"", change, list};
  if (const String problem = reader.read(words); !problem.empty()) return fail_as_dash(shell, problem);
  if (reader.ended_by == "-") {
    shell.set_option(ShellOption::XTrace, false);
    shell.set_option(ShellOption::Verbose, false);
  }
  if (!words.empty() || reader.ended_by == "--") {
    shell.set_arguments(arguments.last(words.size()));
    restart_getopts(shell);
  }
  return shell.process.status();
}

Status run_shift(Shell& shell, Arguments arguments) {
  const std::optional<int> count = arguments.size() > 1 ? dash_count(shell, arguments[1].str()) : 1;
  if (!count) return kDashFailure;
  std::span<const Value>& items = shell.state.arguments.items;
  if (*count > std::ssize(items)) return refuse(shell, "can't shift that many");
  items = items.subspan(static_cast<size_t>(*count));
  restart_getopts(shell);
  return 0;
}

}  // namespace fuelsh::dash
