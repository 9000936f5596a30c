#include "runtime/state/conditions.h"

#include "runtime/base/override.h"
#include "runtime/state/shell.h"

namespace fuelsh {

bool test_unary(Process& process, char letter, std::string_view operand) {
  if (letter == 'n' || letter == 'z') return operand.empty() == (letter == 'z');
  if (letter == 't') {
    const int64_t fd = parse_integer(trim_space(operand)).value_or(-1);
    const Stream* stream = fd >= 0 && fd < Descriptors::kLimit ? process.descriptors[static_cast<int>(fd)] : nullptr;
    return stream != nullptr && stream->is_terminal();
  }
  const Override<std::string_view> named(process.name, "test");
  const bool link = letter == 'h' || letter == 'L';
  const Result<Stat> stat = process.files.stat(operand, link ? Follow::No : Follow::Yes);
  if (!stat) return false;
  // These report the mode, even where nothing enforces it (L-FS-002). A pipe is its holder's own.
  const Credentials& who = process.files.who;
  const auto may = [&](Permission needed) {
    return stat->inode == 0 ? (stat->mode >> 6 & needed) != 0 : who.may(*stat, needed);
  };
  switch (letter) {
    case 'a':
    case 'e': return true;
    case 'c': return stat->type == FileType::Device;
    case 'd': return stat->is_directory();
    case 'f': return stat->is_regular();
    case 'p': return stat->type == FileType::Fifo;
    case 'h':
    case 'L': return stat->is_symlink();
    case 's': return stat->size > 0;
    case 'r': return may(kToRead);
    case 'w': return may(kToWrite) && (stat->inode == 0 || !process.files.tree()[stat->inode].read_only());
    case 'x': return may(kToRun);
    case 'u': return (stat->mode & kSetUser) != 0;
    case 'g': return (stat->mode & kSetGroup) != 0;
    case 'k': return (stat->mode & kSticky) != 0;
    case 'O': return stat->owner == who.user;
    case 'G': return stat->group == who.group;
    case 'N': return stat->modified > stat->accessed;
    default: return false;
  }
}

bool test_binary(Process& process, BinaryTest test, std::string_view left, std::string_view right) {
  if (test < BinaryTest::Newer) {
    if (!is_equality(test) || left.size() == right.size()) owe_comparison(std::min(left.size(), right.size()));
    if (is_equality(test)) return (left == right) != (test == BinaryTest::Different);
    return test == BinaryTest::Before ? left < right : left > right;
  }
  const Override<std::string_view> named(process.name, "test");
  const Result<Stat> first = process.files.stat(test == BinaryTest::Older ? right : left);
  const Result<Stat> second = process.files.stat(test == BinaryTest::Older ? left : right);
  if (test == BinaryTest::SameFile) return first && second && first->inode == second->inode;
  return first && (!second || first->modified > second->modified);
}

bool Shell::test_unary(char letter, std::string_view operand) {
  if (letter == 'o') {
    const std::optional<ShellOption> which = option_named(operand, false);
    return which && option(*which);
  }
  if (letter == 'R') {
    const std::optional<Slot> slot = variables.find(operand);
    return slot && variable(*slot).has(Variable::kNameRef) && !variable(*slot).value.is_unset();
  }
  if (letter != 'v') return fuelsh::test_unary(process, letter, operand);
  if (all_digits(operand))
    return static_cast<uint64_t>(parse_integer(operand).value_or(-1)) <= state.arguments.items.size();
  if (!variables.find(operand.substr(0, name_length(operand)))) return false;
  std::optional<Reference> reference = variables.parse_reference(operand);
  if (!reference) return false;
  if (reference->all != 0 && variable(reference->slot).has(Variable::kAssociative)) {
    reference->key = Value({&reference->all, 1});
    reference->all = 0;
  }
  const Value value = variables.read(std::move(*reference));
  return value.is_list() ? value.as<Array>().size() > 0 : !value.is_unset();
}

}  // namespace fuelsh
