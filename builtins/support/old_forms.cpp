#include "builtins/support/old_forms.h"

namespace fuelsh {
namespace {

constexpr int64_t kPosix2001 = 200112;
constexpr int64_t kPosix2008 = 200809;

// Whether the word is an option, or a cluster, whose value is the next word.
bool takes_next_word(const OptionTable& table, std::string_view word) {
  const auto find = [&](auto is_it) -> const OptionInfo* {
    charge(static_cast<int64_t>(table.size) / 2);
    for (size_t index = 0; index < table.size; ++index) {
      if (is_it(table.row(index))) return &table.row(index);
    }
    return nullptr;
  };
  const auto requires_value = [](const OptionInfo* row) { return !row->value.empty() && !row->value.starts_with('['); };
  if (word.starts_with("--")) {
    const OptionInfo* row = find([&](const OptionInfo& each) { return each.name.starts_with(word.substr(2)); });
    return row != nullptr && requires_value(row);
  }
  for (size_t at = 1; word.starts_with('-') && at < word.size(); ++at) {
    const OptionInfo* row = find([&](const OptionInfo& each) { return each.letter == word[at]; });
    if (row == nullptr || !row->value.empty()) return row != nullptr && requires_value(row) && at + 1 == word.size();
  }
  return false;
}

}  // namespace

Status with_old_forms(const Utility& utility, Process& process, Operands arguments, Respell respell,
                      FunctionRef<Status(Operands)> run) {
  Vector<String> words;
  size_t copied = 0;
  for (size_t at = 0; at < arguments.size() && arguments[at] != "--";) {
    charge(price::kStep);
    Vector<String> spelling;
    const size_t taken = respell(process, arguments, at, spelling);
    if (taken == 0) {
      if (utility.traits.options_first && !arguments[at].starts_with('-')) break;
      at += at + 1 < arguments.size() && takes_next_word(utility.options, arguments[at]) ? 2 : 1;
      continue;
    }
    for (; copied < at; ++copied) words.emplace_back(arguments[copied]);
    words.insert(words.end(), spelling.begin(), spelling.end());
    copied = at += taken;
  }
  if (copied == 0) return run(arguments);
  Vector<std::string_view> respelled(words.begin(), words.end());
  respelled.insert(respelled.end(), arguments.begin() + static_cast<ptrdiff_t>(copied), arguments.end());
  return run(respelled);
}

int64_t posix_version(const Process& process) {
  return parse_integer(process.getenv("_POSIX2_VERSION").value_or("")).value_or(kPosix2008);
}

bool allows_plus_options(const Process& process) {
  const int64_t version = posix_version(process);
  return version < kPosix2001 || version >= kPosix2008;
}

}  // namespace fuelsh
