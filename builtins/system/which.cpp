#include "builtins/support/utility.h"
#include "runtime/process/spawn.h"

namespace fuelsh {
namespace {

struct WhichOptions {
  bool all = false;
};

constexpr Option<WhichOptions> kWhichOptions[] = {
    {'a', "", &WhichOptions::all, "show every match, not only the first"},
};

Status run_which(Process& process, const WhichOptions& options, Operands names) {
  const String search_path = process.getenv("PATH").value_or(String(kDefaultPath));
  Status status = names.empty() ? 1 : 0;
  for (const std::string_view name : names) {
    bool found = false;
    const auto consider = [&](std::string_view path) {
      const Result<Stat> stat = process.files.stat(path);
      if (!stat || !process.files.can_run(*stat)) return true;
      process.out().line(path);
      found = true;
      return options.all;
    };
    if (contains(name, '/')) consider(name);
    else for_each_in_path(search_path, name, consider);
    if (!found) status = 1;
  }
  return status;
}

}  // namespace

extern constexpr Utility kWhich =
    utility<run_which, kWhichOptions>("which", "NAME...", "find commands through PATH",
                                      {.compatible = "debianutils 5.7", .usage_status = 2, .options_first = true});

}  // namespace fuelsh
