#include "builtins/support/flags.h"

namespace fuelsh {
namespace {

const Builtin& running_builtin(Shell& shell) { return *shell.names[shell.names.intern(shell.process.name)].builtin; }

}  // namespace

Flags::Flags(Shell& shell, Arguments arguments, std::string_view spec, Each each) : operands(arguments.subspan(1)) {
  while (valid_ && !operands.empty()) {
    const std::string_view word = operands[0].is_integer() && operands[0].integer() >= 0 ? "" : operands[0].str();
    if (word.size() < 2 || (word[0] != '-' && (word[0] != '+' || !spec.starts_with('+')))) return;
    operands = operands.subspan(1);
    if (word == "--") return;
    if (word == "--help") {
      const Builtin& builtin = running_builtin(shell);
      shell.process.out().print("{}: {} {}\n    {}\n", builtin.name, builtin.name, builtin.usage, builtin.summary);
    }
    valid_ = word != "--help" && read_cluster(shell, word, spec, each);
  }
}

bool Flags::read_cluster(Shell& shell, std::string_view word, std::string_view spec, Each each) {
  for (size_t at = 1; at < word.size(); ++at) {
    charge(price::kStep);
    const char letter = word[at];
    const size_t known = is_alpha(letter) ? spec.find(letter) : kNowhere;
    if (known == kNowhere) return builtin_usage(shell, formatted("{}{}: invalid option", word[0], letter)), false;
    (word[0] == '-' ? on_ : off_) |= bit(letter);
    if (!spec.substr(known + 1).starts_with(':')) {
      each(letter, word[0] == '-', {});
      continue;
    }
    std::string_view text = word.substr(at + 1);
    if (text.empty()) {
      if (operands.empty()) return builtin_usage(shell, formatted("-{}: option requires an argument", letter)), false;
      text = operands[0].str();
      operands = operands.subspan(1);
    }
    each(letter, word[0] == '-', text);
    size_t index = 0;
    while (index < value_count_ && values_[index].letter != letter) ++index;
    values_[index] = {letter, text.data(), text.size()};
    value_count_ = std::max(value_count_, index + 1);
    break;
  }
  return true;
}

std::optional<std::string_view> Flags::value(char letter) const {
  for (size_t index = 0; index < value_count_; ++index) {
    if (values_[index].letter == letter) return std::string_view(values_[index].text, values_[index].size);
  }
  return std::nullopt;
}

Status builtin_usage(Shell& shell, std::string_view message) {
  const Builtin& builtin = running_builtin(shell);
  if (!message.empty()) shell.process.warn("{}", message);
  shell.process.write_error(formatted("{}: usage: {} {}\n", builtin.name, builtin.name, builtin.usage));
  shell.note_misuse();
  return kUsageStatus;
}

}  // namespace fuelsh
