#include <algorithm>

#include "builtins/support/utility.h"
#include "builtins/support/wording.h"

namespace fuelsh {
namespace {

struct NprocOptions {
  bool all = false;
  OptionValue ignore;
};

constexpr Option<NprocOptions> kNprocOptions[] = {
    {0, "all", &NprocOptions::all, "pay no heed to OMP_NUM_THREADS"},
    {0, "ignore", &NprocOptions::ignore, "N", "leave out N, but never all"},
};

int64_t count_in(Process& process, std::string_view variable, int64_t otherwise) {
  const String value = process.getenv(variable).value_or("");
  const int64_t count = parse_integer(trim_space(std::string_view(value).substr(0, value.find(',')))).value_or(0);
  return count > 0 ? count : otherwise;
}

Status run_nproc(Process& process, const NprocOptions& options, Operands operands) {
  if (!operands.empty()) return extra_operand(process, operands[0]);
  const std::string_view ignore = options.ignore.value_or("0");
  const int64_t ignored = parse_integer(trim_space(ignore)).value_or(-1);
  if (ignored < 0) return process.fail("invalid number: {}", in_locale_quotes(process, ignore));
  // A sandbox's tasks share one thread (L-SYS-001).
  const int64_t count =
      options.all ? 1
                  : std::min(count_in(process, "OMP_NUM_THREADS", 1), count_in(process, "OMP_THREAD_LIMIT", INT64_MAX));
  process.out().line(Decimal(std::max<int64_t>(count - ignored, 1)));
  return 0;
}

}  // namespace

extern constexpr Utility kNproc =
    utility<run_nproc, kNprocOptions>("nproc", "", "show how many processors the sandbox has");

}  // namespace fuelsh
