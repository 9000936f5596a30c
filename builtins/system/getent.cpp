#include "builtins/support/utility.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace {

constexpr Status kKeyNotFound = 2;

struct GetentOptions {};

constexpr Option<GetentOptions> kGetentOptions[] = {
    {'i', "no-idn", kNoEffect},
    {'s', "service", kLacking, "CONFIG"},
};

// Each prints the entry for a key, or with no key all of them, and says whether there was one.
bool print_users(Process& process, OptionValue key) {
  bool found = false;
  const std::optional<uint32_t> id = key ? parse_account_id(*key) : std::nullopt;
  for_each_user(process.files, [&](const UserEntry& user) {
    if (key && (id ? user.id != *id : user.name != *key)) return true;
    process.out().line(user.line);
    found = true;
    return !key;
  });
  return found;
}

bool print_groups(Process& process, OptionValue key) {
  bool found = false;
  const std::optional<uint32_t> id = key ? parse_account_id(*key) : std::nullopt;
  for_each_group(process.files, [&](const GroupEntry& group) {
    if (key && (id ? group.id != *id : group.name != *key)) return true;
    process.out().line(group.line);
    found = true;
    return !key;
  });
  return found;
}

bool print_shadows(Process& process, OptionValue key) {
  Result<Reader> file = process.open_reader(kShadowFile);
  for (std::string_view line; file && file->line(line);) {
    if (key && line.substr(0, line.find(':')) != *key) continue;
    process.out().line(line);
    if (key) return true;
  }
  return false;
}

bool print_memberships(Process& process, OptionValue key) {
  process.out().print("{:<21}", *key);
  const Vector<uint32_t> groups = groups_of(process.files, {.name = *key, .group = UINT32_MAX});
  for (const uint32_t group : std::span(groups).subspan(1)) process.out().print(" {}", group);
  process.out().put('\n');
  return true;
}

bool print_hosts(Process& process, OptionValue key) {
  Result<Reader> file = process.open_reader("/etc/hosts");
  for (std::string_view line; file && file->line(line);) {
    String entry(line.substr(0, line.find('#')));
    std::ranges::replace_if(entry, is_space, ' ');
    Vector<std::string_view> words = split_list(entry, ' ');
    std::erase(words, "");
    if (words.size() < 2 || (key && std::ranges::find(words, *key) == words.end())) continue;
    process.out().print("{:<15}", words[0]);
    for (const std::string_view name : std::span(words).subspan(1)) process.out().print(" {}", name);
    process.out().put('\n');
    if (key) return true;
  }
  if (key) process.kernel().note_unsupported(process.name, "looking up a host outside /etc/hosts");
  return false;
}

struct Database {
  std::string_view name;
  bool (*print)(Process& process, OptionValue key);
};

// clang-format off
constexpr Database kDatabases[] = {
    {"group", print_groups}, {"hosts", print_hosts}, {"initgroups", print_memberships}, {"passwd", print_users},
    {"shadow", print_shadows},
    {"ahosts"}, {"ahostsv4"}, {"ahostsv6"}, {"aliases"}, {"ethers"}, {"gshadow"}, {"netgroup"}, {"networks"},
    {"protocols"}, {"rpc"}, {"services"},
};
// clang-format on

Status run_getent(Process& process, const GetentOptions& /*options*/, Operands operands) {
  if (operands.empty()) return usage_error(process, "wrong number of arguments");
  const Database* database = std::ranges::find(kDatabases, operands[0], &Database::name);
  if (database == std::end(kDatabases)) return usage_error(process, formatted("Unknown database: {}", operands[0]));
  if (database->print == nullptr) return process.lack(formatted("the database {}", database->name));
  if (operands.size() == 1 && database->print == print_memberships) {
    process.write_error("Enumeration not supported on initgroups\n");
    return 3;
  }
  if (operands.size() == 1) database->print(process, std::nullopt);
  bool all_found = true;
  for (const std::string_view key : operands.subspan(1)) all_found &= database->print(process, key);
  return all_found ? 0 : kKeyNotFound;
}

}  // namespace

extern constexpr Utility kGetent = utility<run_getent, kGetentOptions>(
    "getent", "DATABASE [KEY]...", "look up passwd, group, shadow, initgroups or hosts",
    {.compatible = "GNU libc 2.36"});

}  // namespace fuelsh
