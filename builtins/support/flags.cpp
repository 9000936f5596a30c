#include "builtins/support/flags.h"

#include "runtime/base/flatten.h"
#include "runtime/state/dash.h"

namespace fuelsh {
namespace {

const Builtin& running_builtin(Shell& shell) { return *shell.names[shell.names.intern(shell.process.name)].builtin; }

// These two give false, since the builtin is not to go on.
[[gnu::cold, gnu::noinline]] bool show_builtin_help(Shell& shell) {
  const Builtin& builtin = running_builtin(shell);
  shell.process.out().print("{}: {} {}\n    {}\n", builtin.name, builtin.name, builtin.usage, builtin.summary);
  return false;
}

[[gnu::cold, gnu::noinline]] bool reject(Shell& shell, char sign, char letter, bool is_known) {
  if (!shell.is_dash())
    builtin_usage(shell,
                  formatted("{}{}: {}", sign, letter, is_known ? "option requires an argument" : "invalid option"));
  else
    fail_as_dash(shell,
                 is_known ? formatted("No arg for -{} option", letter) : formatted("Illegal option -{}", letter));
  return false;
}

}  // namespace

FUELSH_FLATTEN void Flags::read(Shell& shell, const Spec& spec, const Each* each) {
  while (valid_ && at_option()) {
    const std::string_view word = operands[0].str();
    if (word.size() < 2 || (word[0] == '+' && !spec.allows_plus)) return;
    operands = operands.subspan(1);
    if (word == "--") return;
    valid_ = word == "--help" && !shell.is_dash() ? show_builtin_help(shell) : read_cluster(shell, word, spec, each);
  }
}

inline bool Flags::read_cluster(Shell& shell, std::string_view word, const Spec& spec, const Each* each) {
  for (size_t at = 1; at < word.size(); ++at) {
    charge(price::kStep);
    const char letter = word[at];
    if (!is_alpha(letter) || (spec.known & bit(letter)) == 0) return reject(shell, word[0], letter, false);
    (word[0] == '-' ? on_ : off_) |= bit(letter);
    if ((spec.with_value & bit(letter)) == 0) {
      if (each != nullptr) (*each)(letter, word[0] == '-', {});
      continue;
    }
    std::string_view text = word.substr(at + 1);
    if (text.empty()) {
      if (operands.empty()) return reject(shell, '-', letter, true);
      text = operands[0].str();
      operands = operands.subspan(1);
    }
    if (each != nullptr) (*each)(letter, word[0] == '-', text);
    size_t index = 0;
    while (index < value_count_ && values_[index].letter != letter) ++index;
    values_[index] = {letter, text.data(), text.size()};
    value_count_ = std::max(value_count_, index + 1);
    break;
  }
  return true;
}

Status builtin_usage(Shell& shell, std::string_view message) {
  const Builtin& builtin = running_builtin(shell);
  if (!message.empty()) shell.process.warn("{}", message);
  shell.process.write_error(formatted("{}: usage: {} {}\n", builtin.name, builtin.name, builtin.usage));
  shell.note_misuse();
  return kUsageStatus;
}

}  // namespace fuelsh
