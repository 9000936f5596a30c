#include "builtins/users/account_database.h"

#include "builtins/support/calendar.h"
#include "runtime/base/text.h"

namespace fuelsh::users {
namespace {

constexpr uint32_t kLastOrdinaryId = 60000;

bool fits_a_field(std::string_view text) { return !contains(text, ':') && !contains(text, '\n'); }

}  // namespace

bool is_valid_account_name(std::string_view name) {
  constexpr size_t kLongest = 32;
  return !name.empty() && name.size() <= kLongest && !contains("-+~", name[0]) && !all_digits(name) &&
         std::ranges::none_of(name, [](char c) { return is_space(c) || c == ':' || c == ',' || c == '/'; });
}

AccountDatabase::AccountDatabase(Process& process)
    : users(process.files, kPasswdFile, AccountFile::kPasswdFields),
      groups(process.files, kGroupFile, AccountFile::kGroupFields),
      shadows(process.files, kShadowFile, AccountFile::kShadowFields),
      process_(process) {}

bool AccountDatabase::check_may_edit(std::string_view path) {
  const Status status = path == kGroupFile ? kCannotUpdateGroups : kCannotUpdateUsers;
  if (!process_.files.who.is_root()) {
    process_.warn("Permission denied.");
    fail(status, "cannot lock {}; try again later.", path);
  } else if (!users || !groups) {
    fail(status, "cannot open {}", !users ? kPasswdFile : kGroupFile);
  }
  return process_.status() == 0;
}

std::optional<String> AccountDatabase::expiry_day(std::string_view date) const {
  if (date.empty() || date == "-1") return "";
  if (all_digits(date)) return String(date);
  const std::optional<Moment> moment = parse_date(process_, date, Moment::at(process_.now()), Zone::Utc);
  return moment ? std::optional(formatted("{}", moment->seconds / kSecondsInADay)) : std::nullopt;
}

bool AccountDatabase::check_fields(const UserFields& fields) {
  const auto refuse = [&](std::string_view what, std::string_view value) {
    return fail(kBadArgument, "invalid {} '{}'", what, value) == 0;
  };
  if (fields.comment && !fits_a_field(*fields.comment)) return refuse("comment", *fields.comment);
  if (fields.password && !fits_a_field(*fields.password)) return refuse("field", *fields.password);
  if (fields.home && (!fits_a_field(*fields.home) || !fields.home->starts_with('/')))
    return refuse("home directory", *fields.home);
  if (fields.shell && (!fits_a_field(*fields.shell) || (!fields.shell->empty() && !fields.shell->starts_with('/'))))
    return refuse("shell", *fields.shell);
  if (fields.id && !parse_account_id(*fields.id)) return refuse("user ID", *fields.id);
  if (fields.expiry && !expiry_day(*fields.expiry)) return refuse("date", *fields.expiry);
  if (fields.inactive && parse_integer(*fields.inactive).value_or(-2) < -1)
    return refuse("numeric argument", *fields.inactive);
  Vector<std::string_view> named = split_list(fields.groups.value_or(""), ',');
  if (fields.group) named.push_back(*fields.group);
  for (const std::string_view name : named) {
    if (group_named(name) == nullptr) fail(kNoSuchAccount, "group '{}' does not exist", name);
  }
  if (fields.shell && !fields.shell->empty() && !process_.files.stat(*fields.shell)->is_program())
    process_.warn("Warning: missing or non-executable shell '{}'", *fields.shell);
  return process_.status() == 0;
}

void AccountDatabase::set_fields(Row& user, const UserFields& fields) {
  if (fields.comment) user[AccountFile::kComment] = *fields.comment;
  if (fields.home) user[AccountFile::kHome] = *fields.home;
  if (fields.shell) user[AccountFile::kShell] = *fields.shell;
  if (fields.id) user[AccountFile::kId] = Decimal(parse_account_id(*fields.id).value_or(0)).view();
  if (fields.group) user[AccountFile::kGroup] = (*group_named(*fields.group))[AccountFile::kId];
  if (fields.password) password_field(user) = *fields.password;
  Row* shadow = shadows.find(user[AccountFile::kName]);
  if (shadow != nullptr && fields.expiry) (*shadow)[kExpiry] = expiry_day(*fields.expiry).value_or("");
  if (shadow != nullptr && fields.inactive) (*shadow)[kInactiveDays] = fields.inactive == "-1" ? "" : *fields.inactive;
}

AccountDatabase::Row* AccountDatabase::group_named(std::string_view name) {
  return groups.find(name, all_digits(name) ? AccountFile::kId : AccountFile::kName);
}

// System accounts count down from 999, and the others up from the highest so far.
uint32_t AccountDatabase::next_id(AccountFile& file, bool for_system) const {
  if (for_system) return file.free_id(kUserId - 1, -1);
  uint32_t next = kUserId;
  for (const Row* row : file.rows()) {
    const uint32_t id = parse_account_id((*row)[AccountFile::kId]).value_or(0);
    if (id < kLastOrdinaryId) next = std::max(next, id + 1);
  }
  return file.free_id(next);
}

void AccountDatabase::add_group(std::string_view name, uint32_t id) {
  groups.add({String(name), "x", String(Decimal(id).view()), ""});
}

String& AccountDatabase::password_field(Row& user) {
  Row* shadow = shadows.find(user[AccountFile::kName]);
  return (shadow != nullptr ? *shadow : user)[AccountFile::kPassword];
}

void AccountDatabase::set_membership(Row& group, std::string_view user, bool is_member) {
  Vector<std::string_view> members = split_list(group[AccountFile::kMembers], ',');
  if ((std::ranges::find(members, user) != members.end()) == is_member) return;
  if (is_member) members.push_back(user);
  else std::erase(members, user);
  String text;
  for (const std::string_view member : members) text.append(text.empty() ? "" : ",").append(member);
  group[AccountFile::kMembers] = std::move(text);
}

String AccountDatabase::today() const { return formatted("{}", process_.now() / kSecond / kSecondsInADay); }

Status AccountDatabase::save() {
  for (AccountFile* file : {&users, &groups, &shadows}) {
    if (const Errno error = file->save(); failed(error))
      return fail(kCannotUpdateUsers, "cannot write the account files: {}", describe(error));
  }
  return 0;
}

}  // namespace fuelsh::users
