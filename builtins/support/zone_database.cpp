#include "builtins/support/zone_database.h"

#include <algorithm>

#include "builtins/support/zone_files.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

constexpr size_t kLongestName = 48;
// Twice the largest. Every zone takes this much, so that the bill does not depend on the database's version.
constexpr size_t kFileRoom = 8192;

// With no dot, a name cannot leave the folder. The capital rules out "localtime", which links to the host's own zone.
bool is_zone_name(std::string_view name) {
  const auto allowed = [](char c) { return is_name_char(c) || c == '/' || c == '+' || c == '-'; };
  return !name.empty() && name.size() <= kLongestName && is_upper(name[0]) &&
         std::all_of(name.begin(), name.end(), allowed);
}

}  // namespace

String read_zone_file(Scheduler& scheduler, std::string_view name) {
  if (name.starts_with(kZoneFolder)) name.remove_prefix(kZoneFolder.size());
  if (!is_zone_name(name)) return {};
  charge(4 * price::kHostCall);
  const String path = String(kZoneFolder).append(name);
  String file(kFileRoom, '\0');
  std::optional<size_t> size;
  scheduler.call_on_host([&] { size = copy_zone_file(path.c_str(), file); });
  if (!size) host_is_short();  // rather than give UTC, as for a zone that does not exist
  file.resize(*size);
  return file;
}

}  // namespace fuelsh
