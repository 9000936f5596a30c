// getopts. Its place belongs to the arguments and not to OPTIND, so a function that parses its own need not reset it:
//
//     f() { while getopts a o; do echo $o; done; }; f -a; f -a      # prints a twice
//
// The place is kept in a local variable that no script can name. ShellState::option_offset only says whether OPTIND is
// still as getopts left it, since any assignment to OPTIND clears that.
#include "builtins/dash/builtins.h"

namespace fuelsh::dash {
namespace {

constexpr std::string_view kPlaceVariable = "getopts place";

struct Place {
  static constexpr int kOffsetBits = 32;

  size_t next = 0;    // the argument after the one being read
  size_t offset = 0;  // into the one being read; 0 when it is finished
};

Place load_place(Shell& shell) {
  int64_t number = 0;
  if (shell.state.option_offset == 0) {
    number = parse_integer(trim_space(shell.read(slot::kOptind).str())).value_or(1);
    return {static_cast<size_t>(std::max<int64_t>(number, 1) - 1)};
  }
  const Variable& kept = shell.variable(shell.slot_of(kPlaceVariable));
  if (kept.scope != shell.scopes.function_scope() || !kept.value.to_integer(number)) return {};
  return {static_cast<size_t>(number >> Place::kOffsetBits), static_cast<uint32_t>(number)};
}

void save_place(Shell& shell, Place place) {
  const Slot slot = shell.slot_of(kPlaceVariable);
  if (shell.scopes.function_scope() > 0) shell.scopes.declare_local(slot);
  shell.state.variables.edit(slot).value =
      Value::of(static_cast<int64_t>(uint64_t{place.next} << Place::kOffsetBits | place.offset));
  shell.state.option_offset = 1;
}

// Gives the option's letter, or 0 at the end of the options. It sets OPTARG.
char take_option(Shell& shell, std::string_view spec, std::span<const Value> words, Place& place) {
  if (place.next > words.size()) place = {};
  if (place.offset == 0 || place.next == 0 || place.offset >= Text(words[place.next - 1]).size()) {
    place.offset = 0;
    if (place.next == words.size()) return 0;
    const Text word(words[place.next]);
    if (word.size() < 2 || word[0] != '-') return 0;
    ++place.next;
    if (word.view() == "--") return 0;
    place.offset = 1;
  }
  const Text word(words[place.next - 1]);
  const char letter = word[place.offset++];
  const auto complain = [&](std::string_view message, char when_silent) {
    if (spec.starts_with(':')) return shell.assign(slot::kOptarg, Value({&letter, 1})) ? when_silent : '?';
    shell.process.write_error(message);
    shell.scopes.unset(slot::kOptarg);
    return '?';
  };
  owe_bytes(spec.size(), price::kScan);
  const size_t known = letter == ':' ? kNowhere : spec.find(letter);
  if (known == kNowhere) return complain(formatted("Illegal option -{}\n", letter), '?');
  Value argument;
  if (spec.substr(known + 1).starts_with(':')) {
    const std::string_view attached = word.substr(std::exchange(place.offset, 0));
    if (attached.empty() && place.next == words.size())
      return complain(formatted("No arg for -{} option\n", letter), ':');
    argument = attached.empty() ? words[place.next++] : Value(attached);
  }
  shell.assign(slot::kOptarg, std::move(argument));
  return letter;
}

}  // namespace

void restart_getopts(Shell& shell) {
  const bool at_start = shell.state.option_offset == 0 && shell.variable(slot::kOptind).value.same_text(Value::of(1));
  if (!at_start) save_place(shell, {});
}

Status run_getopts(Shell& shell, Arguments arguments) {
  const Flags flags(shell, arguments, "");
  if (!flags) return kDashFailure;
  if (flags.operands.size() < 2) return refuse(shell, "Usage: getopts optstring var [arg...]");
  charge(8 * price::kItem);
  const Positionals positionals = shell.state.arguments;
  Place place = load_place(shell);
  const char letter = take_option(shell, flags.operands[0].str(),
                                  flags.operands.size() > 2 ? flags.operands.subspan(2) : positionals.items, place);
  const char shown = letter != 0 ? letter : '?';
  if (!shell.assign(slot::kOptind, Value::of(static_cast<int64_t>(place.next) + 1))) return kDashFailure;
  save_place(shell, place);
  if (!assign_checked(shell, flags.operands[1].str(), Value({&shown, 1}))) return kDashFailure;
  return letter != 0 ? 0 : 1;
}

}  // namespace fuelsh::dash
