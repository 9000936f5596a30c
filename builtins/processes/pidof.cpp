#include "builtins/processes/lists.h"
#include "runtime/process/process_table.h"

namespace fuelsh {
namespace {

struct PidofOptions {
  bool single = false;
  bool quiet = false;
  bool scripts = false;
  OptionValue separator;
  Vector<std::string_view> omitted;
};

constexpr Option<PidofOptions> kPidofOptions[] = {
    {'s', "", &PidofOptions::single, "only one pid for each name"},
    {'q', "", &PidofOptions::quiet, "print nothing"},
    {'x', "", &PidofOptions::scripts, "also the shells that run a script of that name"},
    {'d', "", &PidofOptions::separator, "CHARACTER", "put this between the pids"},
    {'o', "", &PidofOptions::omitted, "LIST", "leave out these pids; %PPID is the caller"},
    {'c', "", kNoEffect},
    {'n', "", kNoEffect},
    {'z', "", kNoEffect},
};

bool runs_program(const ProcessFacts& facts, std::string_view name, bool or_script) {
  charge(price::kItem + current_meter->fuel_for(facts.words.size(), price::kScan));
  const auto is_it = [&](std::string_view path) { return path == name || base_name(path) == name; };
  const std::string_view first = facts.words.c_str();
  if (is_it(first) || is_it(facts.path)) return true;
  // A script is named after itself, and its path follows its interpreter's.
  if (!or_script || facts.name != base_name(name).substr(0, kLongestProcessName)) return false;
  for (size_t at = first.size() + 1; at < facts.words.size(); at = facts.words.find('\0', at) + 1) {
    if (facts.words[at] != '-') return is_it(facts.words.c_str() + at);
  }
  return false;
}

Status run_pidof(Process& process, const PidofOptions& options, Operands names) {
  Vector<int64_t> omitted{process.pid()};
  for (const std::string_view list : options.omitted) {
    for (const std::string_view item : listed_items(list)) {
      const std::optional<int64_t> pid = item == "%PPID" ? process.parent_pid : parse_integer(item);
      if (pid) omitted.push_back(*pid);
      else process.warn("illegal omit pid value ({})!", item);
    }
  }
  let_jobs_start(process.scheduler());
  const Vector<ProcessFacts> all = list_processes(process.kernel());
  String text;
  for (const std::string_view name : names) {
    for (auto each = all.rbegin(); each != all.rend(); ++each) {
      if (!runs_program(*each, name, options.scripts) || is_listed(omitted, each->pid)) continue;
      append_format(text, "{}{}", text.empty() ? "" : options.separator.value_or(" ").substr(0, 1), each->pid);
      if (options.single) break;
    }
  }
  if (!text.empty() && !options.quiet) process.out().line(text);
  return text.empty() ? 1 : 0;
}

}  // namespace

extern constexpr Utility kPidof = utility<run_pidof, kPidofOptions>(
    "pidof", "NAME...", "list the processes that run these programs, newest first", {"sysvinit 3.06"});

}  // namespace fuelsh
