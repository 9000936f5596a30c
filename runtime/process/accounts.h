// Users and groups, as the sandbox's /etc/passwd and /etc/group give them. Each look-up reads the file, and pays for
// it.
#pragma once

#include "runtime/process/process.h"

namespace fuelsh {

inline constexpr std::string_view kPasswdFile = "/etc/passwd";
inline constexpr std::string_view kGroupFile = "/etc/group";
inline constexpr std::string_view kShadowFile = "/etc/shadow";

// The views are of `line`.
struct UserEntry {
  Bytes line;
  std::string_view name;
  uint32_t id = 0;
  uint32_t group = 0;
  std::string_view home;
  std::string_view shell;
};

struct GroupEntry {
  Bytes line;
  std::string_view name;
  uint32_t id = 0;
  std::string_view members;  // with commas between them
};

// Digits that make a user's or a group's number.
std::optional<uint32_t> parse_account_id(std::string_view text);
// The pieces between the separators; none for empty text.
Vector<std::string_view> split_list(std::string_view text, char separator);

// In the file's order, until `visit` returns false.
void for_each_user(Files& files, FunctionRef<bool(const UserEntry&)> visit);
void for_each_group(Files& files, FunctionRef<bool(const GroupEntry&)> visit);

// By name, or failing that by number.
std::optional<UserEntry> find_user(Process& process, std::string_view name);
std::optional<GroupEntry> find_group(Process& process, std::string_view name);
std::optional<UserEntry> user_with_id(Process& process, uint32_t id);

std::optional<String> user_name(Process& process, uint32_t id);
std::optional<String> group_name(Process& process, uint32_t id);
String user_name_or_number(Process& process, uint32_t id);
String group_name_or_number(Process& process, uint32_t id);
// From a name, or from a number that needs no entry.
std::optional<uint32_t> user_id(Process& process, std::string_view name);
std::optional<uint32_t> group_id(Process& process, std::string_view name);

// The user's own group, and then those that list the user.
Vector<uint32_t> groups_of(Files& files, const UserEntry& user);
// The first of the groups is the main one.
Credentials make_credentials(uint32_t user, std::span<const uint32_t> groups);
Credentials credentials_of(Files& files, const UserEntry& user);

// One of these files, held for editing. Lines that it does not understand are kept as they are.
class AccountFile {
 public:
  using Row = Vector<String>;
  enum Field : uint8_t { kName, kPassword, kId, kGroup, kComment, kHome, kShell, kMembers = 3 };
  static constexpr size_t kPasswdFields = 7, kGroupFields = 4, kShadowFields = 9;

  AccountFile(Files& files, std::string_view path, size_t fields);

  // Whether it could be read.
  explicit operator bool() const { return !failed(error_); }
  // The pointers last until the next `add` or `remove`.
  Row* find(std::string_view value, Field field = kName);
  Vector<Row*> rows();
  void add(Row row) { rows_.push_back(std::move(row)); }
  void remove(std::string_view name);
  // The first number from `from` on that no row has.
  uint32_t free_id(uint32_t from, int step = 1);
  // Does nothing for a file that could not be read.
  Errno save();

 private:
  Files& files_;
  std::string_view path_;
  size_t fields_;
  Vector<Row> rows_;
  Errno error_;
};

}  // namespace fuelsh
