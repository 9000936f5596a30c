#include "builtins/processes/ps.h"
#include "builtins/support/calendar.h"
#include "builtins/support/civil.h"
#include "runtime/process/accounts.h"

namespace fuelsh {
namespace {

using Row = const PsRow&;
using Key = int64_t (*)(Row);

template <auto Member>
int64_t fact(Row row) {
  return static_cast<int64_t>(row.facts.*Member);
}
template <int64_t Number>
int64_t always(Row /*row*/) {
  return Number;
}
template <char Letter>
String mark(Row /*row*/) {
  return {Letter};
}
int64_t seconds_elapsed(Row row) { return std::max<int64_t>(0, row.now / kSecond - row.facts.started / kSecond); }
int64_t whole_seconds_elapsed(Row row) {
  const bool is_behind = row.now % kSecond < row.facts.started % kSecond;
  return std::max<int64_t>(0, seconds_elapsed(row) - (is_behind ? 1 : 0));
}
int64_t seconds_computing(Row row) { return row.facts.cpu_time / kSecond; }
int64_t pages_held(Row row) { return static_cast<int64_t>(row.facts.resident / 4); }
// In tenths of a percent.
int64_t cpu_share(Row row) {
  const double elapsed = static_cast<double>(row.now) - static_cast<double>(row.facts.started);
  return elapsed <= 0 ? 0
                      : static_cast<int64_t>(std::min(999.0, 1000 * static_cast<double>(row.facts.cpu_time) / elapsed));
}
int64_t cpu_percent(Row row) { return cpu_share(row) / 10; }
int64_t memory_share(Row row) {
  return static_cast<int64_t>(row.facts.resident * 1000 /
                              std::max<uint64_t>(1, memory_facts(row.viewer.scheduler()).total));
}

template <Key Share>
String as_percent(Row row) {
  return formatted("{}.{}", Share(row) / 10, Share(row) % 10);
}
template <auto Member>
String as_mask(Row row) {
  return formatted("{:016x}", row.facts.*Member);
}

String as_clock(int64_t seconds, bool always_hours) {
  String text = seconds >= kSecondsPerDay ? formatted("{}-", seconds / kSecondsPerDay) : "";
  if (always_hours || seconds >= 3600) append_format(text, "{:02}:", seconds / 3600 % 24);
  return text + formatted("{:02}:{:02}", seconds / 60 % 60, seconds % 60);
}

String start_as(Row row, std::string_view today, std::string_view earlier) {
  return format_time(row.viewer, seconds_elapsed(row) < kSecondsPerDay ? today : earlier,
                     Moment::at(row.facts.started));
}
String short_start(Row row) { return start_as(row, "%H:%M", "%b%d"); }
String name_of_user(Row row) { return user_name_or_number(row.viewer, row.facts.user_id); }
String name_of_group(Row row) { return group_name_or_number(row.viewer, row.facts.group_id); }
String whole_command(Row row) { return row.facts.shown_command(); }
String name_of_command(Row row) { return row.facts.name; }

template <Key Number>
constexpr PsField numeric(std::string_view names, std::string_view header, int width) {
  return {names, header, width, PsField::kRight, [](Row row) { return formatted("{}", Number(row)); }, Number};
}

constexpr int kPidWidth = 7;
constexpr Key kPid = fact<&ProcessFacts::pid>, kGroup = fact<&ProcessFacts::group>;
constexpr Key kSession = fact<&ProcessFacts::session>, kResident = fact<&ProcessFacts::resident>;
constexpr Key kUid = fact<&ProcessFacts::user_id>, kGid = fact<&ProcessFacts::group_id>;
constexpr Key kStarted = fact<&ProcessFacts::started>, kComputing = fact<&ProcessFacts::cpu_time>;
constexpr PsField::Fit kOnRight = PsField::kRight, kOnLeft = PsField::kLeft;

constexpr PsField kPsFields[] = {
    numeric<kPid>("pid", "PID", kPidWidth),
    numeric<kPid>("tgid", "TGID", kPidWidth),
    numeric<kPid>("tid", "TID", kPidWidth),
    numeric<kPid>("lwp", "LWP", kPidWidth),
    numeric<kPid>("spid", "SPID", kPidWidth),
    numeric<fact<&ProcessFacts::parent>>("ppid", "PPID", kPidWidth),
    numeric<kGroup>("pgid", "PGID", kPidWidth),
    numeric<kGroup>("pgrp", "PGRP", kPidWidth),
    numeric<kSession>("sid", "SID", kPidWidth),
    numeric<kSession>("sess session", "SESS", kPidWidth),
    numeric<always<-1>>("tpgid", "TPGID", kPidWidth),
    numeric<always<1>>("nlwp", "NLWP", 4),
    numeric<always<1>>("thcount", "THCNT", 5),
    numeric<kUid>("uid", "UID", 5),
    numeric<kUid>("euid", "EUID", 5),
    numeric<kUid>("ruid", "RUID", 5),
    numeric<kGid>("gid", "GID", 5),
    numeric<kGid>("egid", "EGID", 5),
    numeric<kGid>("rgid", "RGID", 5),
    numeric<kResident>("rss rssize", "RSS", 5),
    numeric<kResident>("rsz", "RSZ", 5),
    numeric<kResident>("vsz vsize", "VSZ", 6),
    numeric<kResident>("size", "SIZE", 5),
    numeric<kResident>("drs", "DRS", 5),
    numeric<pages_held>("sz", "SZ", 5),
    numeric<always<0>>("trs", "TRS", 4),
    numeric<always<0>>("majflt maj_flt", "MAJFL", 6),
    numeric<always<0>>("ni nice", "NI", 3),
    numeric<always<19>>("pri", "PRI", 3),
    numeric<always<20>>("priority", "PRI", 3),
    numeric<always<80>>("opri", "PRI", 3),
    numeric<always<0>>("psr", "PSR", 3),
    numeric<fact<&ProcessFacts::is_fork>>("f flag flags", "F", 1),
    numeric<cpu_percent>("c", "C", 2),
    numeric<cpu_share>("cp", "CP", 3),
    numeric<whole_seconds_elapsed>("etimes", "ELAPSED", 7),
    numeric<seconds_computing>("times cputimes", "TIME", 8),
    {"%cpu pcpu", "%CPU", 4, kOnRight, as_percent<cpu_share>, cpu_share},
    {"%mem pmem", "%MEM", 4, kOnRight, as_percent<memory_share>, kResident},
    {"user uname", "USER", 8, PsField::kAccount, name_of_user},
    {"euser", "EUSER", 8, PsField::kAccount, name_of_user},
    {"ruser", "RUSER", 8, PsField::kAccount, name_of_user},
    {"group", "GROUP", 8, PsField::kAccount, name_of_group},
    {"egroup", "EGROUP", 8, PsField::kAccount, name_of_group},
    {"rgroup", "RGROUP", 8, PsField::kAccount, name_of_group},
    {"comm ucomm", "COMMAND", 15, PsField::kCommand, name_of_command},
    {"ucmd", "CMD", 15, PsField::kCommand, name_of_command},
    {"fname", "COMMAND", 8, PsField::kCommand, [](Row row) { return row.facts.name.substr(0, 8); }},
    {"args command", "COMMAND", 27, PsField::kCommand, whole_command},
    {"cmd", "CMD", 27, PsField::kCommand, whole_command},
    {"exe", "EXE", 27, PsField::kCommand, [](Row row) { return row.facts.path; }},
    {"s state", "S", 1, kOnLeft, [](Row row) { return String(1, row.facts.state); }},
    {"stat", "STAT", 4, kOnLeft,
     [](Row row) { return formatted("{}{}", row.facts.state, row.facts.session == row.facts.pid ? "s" : ""); }},
    {"tty tt", "TT", 8, kOnLeft, mark<'?'>},
    {"tname", "TTY", 8, kOnLeft, mark<'?'>},
    {"wchan", "WCHAN", 6, kOnLeft, mark<'-'>},
    {"addr", "ADDR", 4, kOnRight, mark<'-'>},
    {"addr_1", "ADDR", 1, kOnLeft, mark<'-'>},
    {"cls class policy", "CLS", 3, kOnRight, [](Row /*row*/) { return String("TS"); }},
    {"time cputime", "TIME", 8, kOnRight, [](Row row) { return as_clock(seconds_computing(row), true); }, kComputing},
    {"bsdtime", "TIME", 6, kOnRight,
     [](Row row) { return formatted("{}:{:02}", seconds_computing(row) / 60, seconds_computing(row) % 60); },
     kComputing},
    {"etime", "ELAPSED", 11, kOnRight, [](Row row) { return as_clock(whole_seconds_elapsed(row), false); },
     whole_seconds_elapsed},
    {"start", "STARTED", 8, kOnRight, [](Row row) { return start_as(row, "%H:%M:%S", "%b %d"); }, kStarted},
    {"bsdstart", "START", 6, kOnRight, [](Row row) { return start_as(row, "%H:%M", "%b %e"); }, kStarted},
    {"stime", "STIME", 5, kOnRight, short_start, kStarted},
    {"start_time", "START", 5, kOnRight, short_start, kStarted},
    {"lstart", "STARTED", 24, kOnRight,
     [](Row row) { return format_time(row.viewer, "%a %b %e %H:%M:%S %Y", Moment::at(row.facts.started)); }, kStarted},
    {"pending sig sig_pend", "PENDING", 16, kOnRight, as_mask<&ProcessFacts::pending>},
    {"ignored sigignore sig_ignore", "IGNORED", 16, kOnRight, as_mask<&ProcessFacts::ignored>},
    {"caught sigcatch sig_catch", "CAUGHT", 16, kOnRight, as_mask<&ProcessFacts::caught>},
    {"blocked sigmask sig_block", "BLOCKED", 16, kOnRight, [](Row /*row*/) { return String(16, '0'); }},
};

}  // namespace

const PsField* find_ps_field(std::string_view name) {
  charge(2 * std::ssize(kPsFields));
  for (const PsField& field : kPsFields) {
    for (std::string_view rest = field.names; !rest.empty();) {
      const std::string_view each = rest.substr(0, rest.find(' '));
      if (each == name) return &field;
      rest.remove_prefix(std::min(rest.size(), each.size() + 1));
    }
  }
  return nullptr;
}

}  // namespace fuelsh
