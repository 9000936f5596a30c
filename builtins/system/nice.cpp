#include "builtins/support/old_forms.h"
#include "builtins/support/wording.h"
#include "builtins/system/wrapper.h"

namespace fuelsh {
namespace {

struct NiceOptions {
  OptionValue adjustment;
};

// Tasks take equal turns whatever is asked (L-SYS-002).
constexpr Option<NiceOptions> kNiceOptions[] = {
    {'n', "adjustment", &NiceOptions::adjustment, "N", "checked; it has no effect in a sandbox"},
};

Status run_nice(Process& process, const NiceOptions& options, Operands command) {
  if (options.adjustment && !parse_integer(*options.adjustment))
    return process.fail("invalid adjustment {}", in_locale_quotes(process, *options.adjustment));
  if (!command.empty()) return replace_with_command(process, command, in_locale_quotes);
  if (options.adjustment) return usage_error(process, "a command must be given with an adjustment");
  process.out().line("0");
  return 0;
}

// -5, --5 and -+5.
size_t respell_adjustment(Process& /*process*/, Operands arguments, size_t at, Vector<String>& words) {
  const std::string_view word = arguments[at];
  const size_t digit = word.starts_with("--") || word.starts_with("-+") ? 2 : 1;
  if (!word.starts_with('-') || word.size() <= digit || !is_digit(word[digit])) return 0;
  words.push_back(formatted("-n{}", word.substr(1)));
  return 1;
}

}  // namespace

extern constexpr Utility kNice = utility_with_old_forms<run_nice, kNiceOptions, respell_adjustment>(
    "nice", "[COMMAND [ARG]...]", "run a command; a sandbox has no priorities", kWrapperTraits);

}  // namespace fuelsh
