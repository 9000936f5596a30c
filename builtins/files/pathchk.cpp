#include <algorithm>

#include "builtins/files/dialogue.h"

namespace fuelsh {
namespace {

using namespace files;

struct PathchkOptions {
  bool any_system = false;
  bool any_command = false;
};

bool check_everything(PathchkOptions& options, Process& /*process*/, std::string_view /*argument*/) {
  return options.any_system = options.any_command = true;
}

constexpr Option<PathchkOptions> kPathchkOptions[] = {
    {'p', "", &PathchkOptions::any_system, "keep to the characters and lengths that every POSIX system takes"},
    {'P', "", &PathchkOptions::any_command, "refuse an empty name, and a part that starts with -"},
    {0, "portability", check_everything, "both -p and -P"},
};

// Empty if every system takes the name.
String unportable(const Process& process, std::string_view path) {
  constexpr size_t kLongestPortablePath = 255;
  constexpr size_t kLongestPortableName = 14;
  charge_bytes(path.size(), price::kHeavy);
  const auto odd = std::ranges::find_if(path, [](char c) { return !is_alnum(c) && !contains("/._-", c); });
  if (odd != path.end())
    return formatted("nonportable character {} in file name {}", curly(process, {&*odd, 1}), quoted(path));
  if (path.size() > kLongestPortablePath)
    return formatted("limit {} exceeded by length {} of file name {}", kLongestPortablePath, path.size(), quoted(path));
  for (size_t start = 0; start < path.size();) {
    const std::string_view name = path.substr(start, path.find('/', start) - start);
    if (name.size() > kLongestPortableName)
      return formatted("limit {} exceeded by length {} of file name component {}", kLongestPortableName, name.size(),
                       curly(process, name));
    start += name.size() + 1;
  }
  return {};
}

Status run_pathchk(Process& process, const PathchkOptions& options, Operands paths) {
  if (paths.empty()) return missing_operand(process);
  for (const std::string_view path : paths) {
    if (options.any_command && (path.starts_with('-') || path.find("/-") != kNowhere)) {
      process.fail("leading '-' in a component of file name {}", quoted(path));
    } else if (path.empty() && (options.any_system || options.any_command)) {
      process.fail("empty file name");
    } else if (options.any_system) {
      if (const String fault = unportable(process, path); !fault.empty()) process.fail("{}", fault);
    } else if (const Errno error = process.files.lstat(path).error(); failed(error)) {
      if (error != Errno::NotFound || path.empty()) process.report(path.empty() ? "''" : path, error);
    }
  }
  return process.status();
}

}  // namespace

extern constexpr Utility kPathchk = utility<run_pathchk, kPathchkOptions>(
    "pathchk", "NAME...", "check that names are valid, or portable", {.options_first = true});

}  // namespace fuelsh
