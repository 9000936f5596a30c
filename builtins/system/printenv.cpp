#include "builtins/support/utility.h"

namespace fuelsh {
namespace {

struct PrintenvOptions {
  bool null = false;
};

constexpr Option<PrintenvOptions> kPrintenvOptions[] = {
    {'0', "null", &PrintenvOptions::null, "end each with NUL"},
};

Status run_printenv(Process& process, const PrintenvOptions& options, Operands names) {
  const char end = options.null ? '\0' : '\n';
  if (names.empty()) {
    // Writing may let other tasks run, which must not happen while the variables are walked.
    String listing;
    process.environment->for_each(
        [&](std::string_view name, std::string_view value) { append_format(listing, "{}={}{}", name, value, end); });
    process.out().write(listing);
  }
  Status status = 0;
  for (const std::string_view name : names) {
    charge(price::kItem);
    if (const std::optional<String> value = process.getenv(name)) process.out().line(*value, end);
    else status = 1;
  }
  return status;
}

}  // namespace

extern constexpr Utility kPrintenv = utility<run_printenv, kPrintenvOptions>(
    "printenv", "[NAME]...", "print exported variables", {.usage_status = 2, .options_first = true});

}  // namespace fuelsh
