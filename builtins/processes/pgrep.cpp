// pgrep and pkill.
#include "builtins/processes/lists.h"
#include "runtime/process/accounts.h"
#include "runtime/process/process_table.h"
#include "runtime/regex/regex.h"

namespace fuelsh {
namespace {

struct PgrepOptions {
  bool with_name = false;
  bool with_command = false;
  bool inverse = false;
  bool count = false;
  bool full = false;
  bool ignore_case = false;
  bool newest = false;
  bool oldest = false;
  bool exact = false;
  bool echo = false;
  bool ignore_ancestors = false;
  OptionValue delimiter, process_groups, groups, older, parents, sessions, terminals, users, pid_file, states, signal;
};

constexpr Option<PgrepOptions> kPgrepOptions[] = {
    {'d', "delimiter", &PgrepOptions::delimiter, "TEXT", "pgrep: put this between the pids"},
    {'l', "list-name", &PgrepOptions::with_name, "pgrep: show each name too"},
    {'a', "list-full", &PgrepOptions::with_command, "pgrep: show each command line too"},
    {'e', "echo", &PgrepOptions::echo, "pkill: say what was signalled"},
    {0, "signal", &PgrepOptions::signal, "SIGNAL", "pkill: send this rather than TERM; also -SIGNAL"},
    {'v', "inverse", &PgrepOptions::inverse, "take those that do not match"},
    {'c', "count", &PgrepOptions::count, "show how many match"},
    {'f', "full", &PgrepOptions::full, "match the command line, and not only the name"},
    {'i', "ignore-case", &PgrepOptions::ignore_case, "take capitals for small letters"},
    {'x', "exact", &PgrepOptions::exact, "match the whole text"},
    {'n', "newest", &PgrepOptions::newest, "only the one that started last"},
    {'o', "oldest", &PgrepOptions::oldest, "only the one that started first"},
    {'O', "older", &PgrepOptions::older, "SECONDS", "only those that have run for this long"},
    {'P', "parent", &PgrepOptions::parents, "LIST", "only the children of these"},
    {'g', "pgroup", &PgrepOptions::process_groups, "LIST", "only in these process groups; 0 is our own"},
    {'s', "session", &PgrepOptions::sessions, "LIST", "only in these sessions; 0 is our own"},
    {'u', "euid", &PgrepOptions::users, "LIST", "only those of these users"},
    {'U', "uid", &PgrepOptions::users, "LIST", "the same"},
    {'G', "group", &PgrepOptions::groups, "LIST", "only those of these groups"},
    {'t', "terminal", &PgrepOptions::terminals, "LIST", "only on these terminals, which no process is"},
    {'r', "runstates", &PgrepOptions::states, "LETTERS", "only in these states"},
    {'F', "pidfile", &PgrepOptions::pid_file, "FILE", "only the process that FILE names"},
    {'A', "ignore-ancestors", &PgrepOptions::ignore_ancestors, "leave out those that we descend from"},
    {'w', "lightweight", kNoEffect},
    {'L', "logpidfile", kLacking},
    {'q', "queue", kLacking, "VALUE"},
    {0, "cgroup", kLacking, "LIST"},
    {0, "ns", kLacking, "PID"},
    {0, "nslist", kLacking, "LIST"},
};

class ProcessMatcher {
 public:
  ProcessMatcher(Process& process, const PgrepOptions& options) : process_(process), options_(options) {}

  // False after reporting what is wrong.
  bool prepare(Operands patterns) {
    if (patterns.size() > 1) usage_error(process_, "only one pattern can be provided");
    if (static_cast<int>(options_.newest) + static_cast<int>(options_.oldest) + static_cast<int>(options_.inverse) > 1)
      usage_error(process_, "only one of -n, -o and -v can be given");
    add_numbers(options_.parents, &ProcessFacts::parent, 0);
    add_numbers(options_.process_groups, &ProcessFacts::group, process_.signals.group);
    add_numbers(options_.sessions, &ProcessFacts::session, process_.signals.session);
    add_accounts(options_.users, users_, user_id, "user");
    add_accounts(options_.groups, groups_, group_id, "group");
    if (options_.pid_file) read_pid_file(*options_.pid_file);
    if (!patterns.empty()) compile(patterns[0]);
    else if (lists_.empty() && !options_.users && !options_.groups && !options_.newest && !options_.oldest &&
             !options_.older && !options_.terminals && !options_.states && process_.status() == 0) {
      usage_error(process_, "no matching criteria specified");
    }
    return process_.status() == 0;
  }

  Vector<ProcessFacts> find() {
    let_jobs_start(process_.scheduler());
    Vector<ProcessFacts> all = list_processes(process_.kernel());
    now_ = process_.now();
    Vector<int> left_out{process_.pid()};
    for (size_t at = 0; options_.ignore_ancestors && at < left_out.size() && at < all.size(); ++at) {
      charge(price::kItem);
      const auto found = std::ranges::lower_bound(all, left_out[at], {}, &ProcessFacts::pid);
      if (found != all.end() && found->pid == left_out[at]) left_out.push_back(found->parent);
    }
    std::erase_if(all, [&](const ProcessFacts& each) {
      return is_listed(left_out, each.pid) || matches(each) == options_.inverse;
    });
    if (all.empty() || (!options_.newest && !options_.oldest)) return all;
    const auto [first, last] = std::ranges::minmax_element(all, {}, &ProcessFacts::started);
    return Vector<ProcessFacts>(1, options_.oldest ? *first : *last);
  }

 private:
  struct NumberList {
    int ProcessFacts::* member;
    Vector<int64_t> numbers;
  };

  void add_numbers(OptionValue text, int ProcessFacts::* member, int own) {
    if (!text) return;
    NumberList& list = lists_.emplace_back(NumberList{member});
    for (const std::string_view item : listed_items(*text)) {
      const std::optional<int64_t> number = parse_integer(item);
      if (!number) usage_error(process_, formatted("not a number: {}", item));
      else list.numbers.push_back(*number == 0 ? own : *number);
    }
    if (text->empty()) usage_error(process_, "a list must not be empty");
  }

  void add_accounts(OptionValue text, Vector<uint32_t>& ids,
                    std::optional<uint32_t> (*find_id)(Process&, std::string_view), std::string_view kind) {
    for (const std::string_view item : listed_items(text.value_or(""))) {
      if (const std::optional<uint32_t> id = find_id(process_, item)) ids.push_back(*id);
      else process_.fail("invalid {} name: {}", kind, item);
    }
  }

  void read_pid_file(std::string_view path) {
    Result<Reader> file = process_.open_reader(path);
    std::string_view line;
    if (const std::optional<int64_t> pid = file && file->line(line) ? parse_integer(trim_space(line)) : std::nullopt) {
      lists_.push_back({&ProcessFacts::pid, Vector<int64_t>(1, *pid)});
      return;
    }
    process_.failure_status = 1;
    usage_error(process_, "pidfile not valid");
  }

  void compile(std::string_view pattern) {
    const CompiledRegex compiled =
        compile_regex(process_.kernel(), options_.exact ? formatted("^({})$", pattern) : String(pattern),
                      {.ignore_case = options_.ignore_case, .utf8 = process_.utf8()});
    regex_ = compiled.regex;
    if (!regex_) process_.fail("regex error: {}", compiled.error);
  }

  bool matches(const ProcessFacts& facts) const {
    charge(price::kItem);
    for (const NumberList& list : lists_) {
      if (!is_listed(list.numbers, facts.*list.member)) return false;
    }
    if ((options_.users && !is_listed(users_, facts.user_id)) ||
        (options_.groups && !is_listed(groups_, facts.group_id)))
      return false;
    if (options_.terminals.value_or("?") != "?" || (options_.states && !contains(*options_.states, facts.state)))
      return false;
    if (options_.older && now_ / kSecond - facts.started / kSecond < parse_integer(*options_.older).value_or(0))
      return false;
    return !regex_ || regex_->matches(options_.full ? facts.shown_command() : facts.name);
  }

  Process& process_;
  const PgrepOptions& options_;
  Vector<NumberList> lists_;
  Vector<uint32_t> users_, groups_;
  Ref<Regex> regex_;
  Nanoseconds now_ = 0;
};

void warn_of_long_pattern(Process& process, const PgrepOptions& options, Operands patterns) {
  if (!options.full && !patterns.empty() && patterns[0].size() > kLongestProcessName &&
      patterns[0].find_first_of("|[") == kNowhere) {
    process.warn("a name has at most {} characters, so this pattern needs -f", kLongestProcessName);
  }
}

Status run_pgrep(Process& process, const PgrepOptions& options, Operands patterns) {
  ProcessMatcher matcher(process, options);
  if (!matcher.prepare(patterns)) return process.status();
  const Vector<ProcessFacts> found = matcher.find();
  if (found.empty()) warn_of_long_pattern(process, options, patterns);
  Writer& out = process.out();
  if (options.count) out.print("{}\n", found.size());
  for (size_t index = 0; !options.count && index < found.size(); ++index) {
    const ProcessFacts& facts = found[index];
    out.print("{}", facts.pid);
    if (options.with_command || options.with_name)
      out.print(" {}", options.with_command ? facts.shown_command() : facts.name);
    out.write(index + 1 < found.size() ? options.delimiter.value_or("\n") : "\n");
  }
  return found.empty() ? 1 : 0;
}

Status signal_matches(Process& process, const PgrepOptions& options, Operands patterns) {
  const std::optional<int> signal = signal_number(options.signal.value_or("TERM"));
  if (!signal) return process.fail("unknown signal {}", options.signal.value_or(""));
  ProcessMatcher matcher(process, options);
  if (!matcher.prepare(patterns)) return process.status();
  const Vector<ProcessFacts> found = matcher.find();
  if (found.empty()) warn_of_long_pattern(process, options, patterns);
  bool any = false;
  Vector<int> refused;
  {
    const Prepaid keeps_turn(0);  // so that none sees another end, and goes on, before its own signal comes
    for (const ProcessFacts& facts : found) {
      charge(price::kItem);
      const Errno error = send_signal(process, facts.pid, *signal);
      any = any || !failed(error);
      if (error == Errno::NotPermitted) refused.push_back(facts.pid);
    }
  }
  for (const ProcessFacts& facts : found) {
    if (is_listed(refused, facts.pid))
      process.warn("killing pid {} failed: {}", facts.pid, describe(Errno::NotPermitted));
    else if (options.echo) process.out().print("{} killed (pid {})\n", facts.name, facts.pid);
  }
  if (options.count) process.out().print("{}\n", found.size());
  process.scheduler().yield();
  return any ? 0 : 1;
}

Status run_pkill(const Utility& self, Process& process, Operands arguments) {
  Vector<std::string_view> words(arguments.begin(), arguments.end());
  const auto signal = std::ranges::find_if(words, [](std::string_view word) {
    charge(price::kItem);
    return word.starts_with('-') && !word.starts_with("--") && signal_number(word.substr(1));
  });
  if (signal != words.end()) {
    const std::string_view name = signal->substr(1);
    words.erase(signal);
    words.insert(words.begin(), {"--signal", name});
  }
  return run_with_options<signal_matches>(kPgrepOptions, self, process, words);
}

constexpr UtilityTraits kPgrepTraits{.compatible = kProcps, .usage_status = 2};

}  // namespace

extern constexpr Utility kPgrep =
    utility<run_pgrep, kPgrepOptions>("pgrep", "[PATTERN]", "list the processes that match", kPgrepTraits);
extern constexpr Utility kPkill{"pkill",   "[-SIGNAL] [PATTERN]",         "signal the processes that match",
                                run_pkill, option_table<kPgrepOptions>(), kPgrepTraits};

}  // namespace fuelsh
