#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct BasenameOptions {
  bool multiple = false;
  bool zero = false;
  OptionValue suffix;
};

constexpr Option<BasenameOptions> kBasenameOptions[] = {
    {'a', "multiple", &BasenameOptions::multiple, "take every operand as a NAME"},
    {'s', "suffix", &BasenameOptions::suffix, "SUFFIX", "drop SUFFIX too; implies -a"},
    {'z', "zero", &BasenameOptions::zero, "end each result with NUL"},
};

Status run_basename(Process& process, const BasenameOptions& options, Operands paths) {
  const bool multiple = options.multiple || options.suffix;
  if (!count_operands(process, paths, 1, multiple ? kNowhere : 2)) return 1;
  const std::string_view suffix = !multiple && paths.size() == 2 ? paths[1] : options.suffix.value_or("");
  for (const std::string_view path : multiple ? paths : paths.first(1)) {
    std::string_view name = base_name(path);
    if (name.size() > suffix.size() && name.ends_with(suffix)) name.remove_suffix(suffix.size());
    process.out().line(name, options.zero ? '\0' : '\n');
  }
  return 0;
}

}  // namespace

extern constexpr Utility kBasename = utility<run_basename, kBasenameOptions>(
    "basename", "NAME [SUFFIX]", "print a path's last component", {.options_first = true});

}  // namespace fuelsh
