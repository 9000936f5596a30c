#include "runtime/process/accounts.h"

#include <array>

#include "runtime/base/sort.h"
#include "runtime/base/text.h"

namespace fuelsh {
namespace {

// Calls `visit` with the first N fields of each line that starts with a name.
template <size_t N, class Visit>
void for_each_account_line(Files& files, std::string_view path, const Visit& visit) {
  Bytes rest = *files.read_file(path);
  while (!rest.empty()) {
    Bytes line = rest.slice(0, rest.view().find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    if (line.view().ends_with('\r')) line.remove_suffix(1);
    charge(2 * price::kItem + current_meter->fuel_for(line.size(), price::kByteLoop));
    std::array<std::string_view, N> fields;
    std::string_view unread = line;
    for (std::string_view& field : fields) {
      field = unread.substr(0, unread.find(':'));
      unread.remove_prefix(std::min(field.size() + 1, unread.size()));
    }
    if (!fields[0].empty() && fields[0][0] != '#' && !visit(line, fields)) return;
  }
}

template <class Entry>
using ForEachAccount = void (*)(Files&, FunctionRef<bool(const Entry&)>);

template <class Entry>
std::optional<Entry> find_account(Files& files, ForEachAccount<Entry> for_each, std::string_view name,
                                  std::optional<uint32_t> id) {
  std::optional<Entry> found;
  for_each(files, [&](const Entry& entry) {
    if (entry.name == name || (!found && entry.id == id)) found = entry;
    return !found || (!name.empty() && entry.name != name);
  });
  return found;
}

// Without --linux, root and the sandbox's user need no look-up, and each has a group of the same name and number.
template <class Entry>
std::optional<String> account_name(Process& process, ForEachAccount<Entry> for_each, uint32_t id) {
  if (!process.kernel().as_linux && (id == kRootId || id == kUserId))
    return id == kRootId ? String("root") : process.kernel().identity.user;
  const std::optional<Entry> entry = find_account(process.files, for_each, "", id);
  return entry ? std::optional(String(entry->name)) : std::nullopt;
}

template <class Entry>
std::optional<uint32_t> account_id(Process& process, ForEachAccount<Entry> for_each, std::string_view name) {
  if (name.empty()) return std::nullopt;
  if (!process.kernel().as_linux && (name == "root" || name == process.kernel().identity.user))
    return name == "root" ? kRootId : kUserId;
  const std::optional<Entry> entry = find_account(process.files, for_each, name, std::nullopt);
  return entry ? entry->id : parse_account_id(name);
}

}  // namespace

std::optional<uint32_t> parse_account_id(std::string_view text) {
  const int64_t number = parse_integer(text).value_or(-1);
  return number >= 0 && number < UINT32_MAX ? std::optional(static_cast<uint32_t>(number)) : std::nullopt;
}

Vector<std::string_view> split_list(std::string_view text, char separator) {
  Vector<std::string_view> pieces;
  for (size_t start = 0; !text.empty() && start <= text.size(); start += pieces.back().size() + 1) {
    pieces.push_back(text.substr(start, text.find(separator, start) - start));
    charge(price::kAllocation + current_meter->fuel_for(pieces.back().size(), price::kScan));
  }
  return pieces;
}

void for_each_user(Files& files, FunctionRef<bool(const UserEntry&)> visit) {
  for_each_account_line<AccountFile::kPasswdFields>(files, kPasswdFile, [&](const Bytes& line, const auto& fields) {
    const std::optional<uint32_t> id = parse_account_id(fields[AccountFile::kId]);
    const std::optional<uint32_t> group = parse_account_id(fields[AccountFile::kGroup]);
    return !id || !group ||
           visit({line, fields[0], *id, *group, fields[AccountFile::kHome], fields[AccountFile::kShell]});
  });
}

void for_each_group(Files& files, FunctionRef<bool(const GroupEntry&)> visit) {
  for_each_account_line<AccountFile::kGroupFields>(files, kGroupFile, [&](const Bytes& line, const auto& fields) {
    const std::optional<uint32_t> id = parse_account_id(fields[AccountFile::kId]);
    return !id || visit({line, fields[0], *id, fields[AccountFile::kMembers]});
  });
}

std::optional<UserEntry> find_user(Process& process, std::string_view name) {
  return find_account(process.files, for_each_user, name, parse_account_id(name));
}

std::optional<GroupEntry> find_group(Process& process, std::string_view name) {
  return find_account(process.files, for_each_group, name, parse_account_id(name));
}

std::optional<UserEntry> user_with_id(Process& process, uint32_t id) {
  return find_account(process.files, for_each_user, "", id);
}

std::optional<String> user_name(Process& process, uint32_t id) { return account_name(process, for_each_user, id); }
std::optional<String> group_name(Process& process, uint32_t id) { return account_name(process, for_each_group, id); }

String user_name_or_number(Process& process, uint32_t id) {
  return user_name(process, id).value_or(String(Decimal(id).view()));
}

String group_name_or_number(Process& process, uint32_t id) {
  return group_name(process, id).value_or(String(Decimal(id).view()));
}

std::optional<uint32_t> user_id(Process& process, std::string_view name) {
  return account_id(process, for_each_user, name);
}

std::optional<uint32_t> group_id(Process& process, std::string_view name) {
  return account_id(process, for_each_group, name);
}

Vector<uint32_t> groups_of(Files& files, const UserEntry& user) {
  Vector<uint32_t> ids{user.group};
  for_each_group(files, [&](const GroupEntry& group) {
    const Vector<std::string_view> members = split_list(group.members, ',');
    if (group.id != user.group && std::ranges::find(members, user.name) != members.end()) ids.push_back(group.id);
    return true;
  });
  return ids;
}

Credentials make_credentials(uint32_t user, std::span<const uint32_t> groups) {
  Credentials made{user, groups[0]};
  if (groups.size() == 1) return made;
  made.other_groups = make<GroupList>();
  Vector<uint32_t>& sorted = made.other_groups->sorted;
  sorted.assign(groups.begin() + 1, groups.end());
  merge_sort(sorted, [](uint32_t left, uint32_t right) {
    charge(price::kStep);
    return left < right;
  });
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
  std::erase(sorted, made.group);
  return made;
}

Credentials credentials_of(Files& files, const UserEntry& user) {
  return make_credentials(user.id, groups_of(files, user));
}

AccountFile::AccountFile(Files& files, std::string_view path, size_t fields)
    : files_(files), path_(path), fields_(fields) {
  const Result<Bytes> text = files.read_file(path);
  error_ = text.error();
  for (const std::string_view line : split_list(*text, '\n')) {
    const Vector<std::string_view> parts = split_list(line, ':');
    if (!parts.empty()) rows_.emplace_back(parts.begin(), parts.end());
  }
}

Vector<AccountFile::Row*> AccountFile::rows() {
  charge(price::kItem * std::ssize(rows_));
  Vector<Row*> whole;
  for (Row& row : rows_) {
    if (row.size() >= fields_) whole.push_back(&row);
  }
  return whole;
}

AccountFile::Row* AccountFile::find(std::string_view value, Field field) {
  for (Row* row : rows()) {
    owe_comparison(std::min(value.size(), (*row)[field].size()));
    if ((*row)[field] == value) return row;
  }
  return nullptr;
}

void AccountFile::remove(std::string_view name) {
  std::erase_if(rows_, [&](const Row& row) { return row[kName] == name; });
}

uint32_t AccountFile::free_id(uint32_t from, int step) {
  while (find(Decimal(from), kId) != nullptr) from += static_cast<uint32_t>(step);
  return from;
}

Errno AccountFile::save() {
  if (failed(error_)) return Errno::Ok;
  String text;
  for (const Row& row : rows_) {
    for (const String& field : row) text.append(field).push_back(':');
    text.back() = '\n';
  }
  charge_bytes(text.size(), price::kByteLoop);
  return files_.write_file(path_, Bytes(text));
}

}  // namespace fuelsh
