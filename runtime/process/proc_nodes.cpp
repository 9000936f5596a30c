#include "runtime/process/proc_nodes.h"

namespace fuelsh {
namespace {

using Subject = const ProcSubject&;

int64_t ticks_in(Nanoseconds time) { return time / (kSecond / kTicksPerSecond); }

String with_hundredths(Nanoseconds time) { return formatted("{}.{:02}", time / kSecond, ticks_in(time) % 100); }

Nanoseconds idle_time(const Scheduler& scheduler) {
  return std::max<Nanoseconds>(0, uptime_of(scheduler) - scheduler.cpu_time());
}

String uuid_from(Random& random) {
  const uint64_t high = random.next();
  const uint64_t low = random.next();
  return formatted("{:08x}-{:04x}-4{:03x}-{:04x}-{:012x}\n", high >> 32, high >> 16 & 0xFFFF, high & 0xFFF,
                   (low >> 48 & 0x3FFF) | 0x8000, low & 0xFFFF'FFFF'FFFF);
}

String boot_id(Subject subject) {
  Random fixed(static_cast<uint64_t>(subject.kernel.scheduler.timeline.boot));
  return uuid_from(fixed);
}

// The processor does a unit of fuel a cycle.
String cpu_info(Subject /*subject*/) {
  return formatted(
      "processor\t: 0\nvendor_id\t: fuelsh\ncpu family\t: 6\nmodel\t\t: 1\nmodel name\t: fuelsh virtual processor\n"
      "stepping\t: 1\ncpu MHz\t\t: {0}.000\ncache size\t: 0 KB\nphysical id\t: 0\nsiblings\t: 1\ncore id\t\t: 0\n"
      "cpu cores\t: 1\nfpu\t\t: yes\nflags\t\t: fpu lm\nbogomips\t: {0}.00\n\n",
      1000 / kNanosecondsPerFuel);
}

String memory_info(Subject subject) {
  const auto [total, used, free] = memory_facts(subject.kernel.scheduler);
  const std::pair<std::string_view, uint64_t> rows[] = {
      {"MemTotal:", total}, {"MemFree:", free},   {"MemAvailable:", free}, {"Buffers:", 0},
      {"Cached:", 0},       {"SwapCached:", 0},   {"Active:", used},       {"Inactive:", 0},
      {"SwapTotal:", 0},    {"SwapFree:", 0},     {"Dirty:", 0},           {"Shmem:", 0},
      {"Slab:", 0},         {"SReclaimable:", 0}, {"CommitLimit:", total}, {"Committed_AS:", used}};
  String text;
  for (const auto& [label, size] : rows) append_format(text, "{:<15} {:>8} kB\n", label, size);
  return text;
}

struct Census {
  explicit Census(const Scheduler& scheduler) {
    scheduler.for_each_process([this](const SignalTarget& each) {
      ++all;
      running += each.state() == 'R' ? 1 : 0;
    });
  }
  int all = 1;
  int running = 0;
};

String load_average(Subject subject) {
  const Census census(subject.kernel.scheduler);
  return formatted("0.00 0.00 0.00 {}/{} {}\n", census.running, census.all, subject.kernel.last_pid);
}

String machine_stat(Subject subject) {
  const Scheduler& scheduler = subject.kernel.scheduler;
  const Census census(scheduler);
  return formatted(
      "cpu  {0} 0 0 {1} 0 0 0 0 0 0\ncpu0 {0} 0 0 {1} 0 0 0 0 0 0\nintr 0\nctxt 0\nbtime {2}\nprocesses {3}\n"
      "procs_running {4}\nprocs_blocked 0\n",
      ticks_in(scheduler.cpu_time()), ticks_in(idle_time(scheduler)), scheduler.timeline.boot / kSecond,
      subject.kernel.last_pid, census.running);
}

String machine_uptime(Subject subject) {
  const Scheduler& scheduler = subject.kernel.scheduler;
  return formatted("{} {}\n", with_hundredths(uptime_of(scheduler)), with_hundredths(idle_time(scheduler)));
}

String own_pid(Subject subject) { return formatted("{}", subject.kernel.scheduler.running_process()->pid()); }

String process_stat(Subject subject) {
  const ProcessFacts& facts = *subject.facts;
  constexpr uint64_t kOldSignals = 0x7FFF'FFFF;
  return formatted(
      "{} ({}) {} {} {} {} 0 -1 4194304 0 0 0 0 {} 0 0 0 20 0 1 0 {} {} {} 18446744073709551615 0 0 0 0 0 {} 0 {} {} "
      "0 0 0 17 0 0 0 0 0 0 0 0 0 0 0 0 0 0\n",
      facts.pid, facts.name, facts.state, facts.parent, facts.group, facts.session, ticks_in(facts.cpu_time),
      ticks_in(facts.started) - ticks_in(subject.kernel.scheduler.timeline.boot), facts.resident * 1024,
      facts.resident / 4, facts.pending & kOldSignals, facts.ignored & kOldSignals, facts.caught & kOldSignals);
}

String process_status(Subject subject) {
  const ProcessFacts& facts = *subject.facts;
  const std::string_view state = facts.state == 'R' ? "running" : facts.state == 'T' ? "stopped" : "sleeping";
  String text = formatted("Name:\t{}\nUmask:\t{:04o}\nState:\t{} ({})\nTgid:\t{}\nNgid:\t0\nPid:\t{}\nPPid:\t{}\n",
                          facts.name, subject.process != nullptr ? subject.process->files.umask : 022, facts.state,
                          state, facts.pid, facts.pid, facts.parent);
  append_format(text, "TracerPid:\t0\nUid:\t{0}\t{0}\t{0}\t{0}\nGid:\t{1}\t{1}\t{1}\t{1}\nFDSize:\t64\n", facts.user_id,
                facts.group_id);
  append_format(text, "NSpid:\t{}\nNSpgid:\t{}\nNSsid:\t{}\n", facts.pid, facts.group, facts.session);
  for (const std::string_view label : {"VmPeak", "VmSize", "VmHWM", "VmRSS"})
    append_format(text, "{}:\t{:>8} kB\n", label, facts.resident);
  append_format(text,
                "VmSwap:\t       0 kB\nThreads:\t1\nSigPnd:\t{0:016x}\nShdPnd:\t{1:016x}\nSigBlk:\t{0:016x}\n"
                "SigIgn:\t{2:016x}\nSigCgt:\t{3:016x}\nCpus_allowed:\t1\nCpus_allowed_list:\t0\n",
                0, facts.pending, facts.ignored, facts.caught);
  return text;
}

String process_limits(Subject subject) {
  constexpr struct {
    char letter;
    std::string_view name;
    std::string_view unit;
  } kRows[] = {{'t', "cpu time", "seconds"},    {'f', "file size", "bytes"},      {'d', "data size", "bytes"},
               {'s', "stack size", "bytes"},    {'c', "core file size", "bytes"}, {'m', "resident set", "bytes"},
               {'u', "processes", "processes"}, {'n', "open files", "files"},     {'l', "locked memory", "bytes"},
               {'v', "address space", "bytes"}, {'x', "file locks", "locks"},     {'i', "pending signals", "signals"},
               {'q', "msgqueue size", "bytes"}, {'e', "nice priority", ""},       {'r', "realtime priority", ""},
               {'R', "realtime timeout", "us"}};
  const auto shown = [](int64_t limit) { return limit == ResourceLimit::kNone ? "unlimited" : formatted("{}", limit); };
  String text = formatted("{:<25} {:<20} {:<20} {:<10}\n", "Limit", "Soft Limit", "Hard Limit", "Units");
  for (const auto& [letter, name, unit] : kRows) {
    const ResourceLimit limit = subject.process != nullptr ? limit_of(*subject.process, letter) : ResourceLimit();
    append_format(text, "Max {:<21} {:<20} {:<20} {:<{}}\n", name, shown(limit.soft), shown(limit.hard), unit,
                  unit.empty() ? 0 : 10);
  }
  return text;
}

String process_environment(Subject subject) {
  String text;
  if (subject.process == nullptr) return text;
  subject.process->environment->for_each([&](std::string_view name, std::string_view value) {
    text.append(name).append("=").append(value).push_back('\0');
  });
  return text;
}

String process_directory(Subject subject) {
  if (subject.process == nullptr) return "/";
  const Result<String> path = subject.process->files.current_directory();
  return path ? *path : " (deleted)";
}

template <const std::string_view& Text>
String fixed_text(Subject /*subject*/) {
  return String(Text);
}
constexpr std::string_view kProcNothing, kProcLine = "\n", kProcZero = "0\n", kProcRoot = "/";
constexpr std::string_view kProcSystem = "Linux\n", kProcLargestPid = "4194304\n", kProcEntropy = "256\n";
constexpr std::string_view kProcControlGroup = "0::/\n", kProcFileSystems = "nodev\ttmpfs\nnodev\tproc\n";
constexpr std::string_view kProcMounts = "tmpfs / tmpfs rw 0 0\nproc /proc proc rw,nosuid,nodev,noexec 0 0\n";
constexpr std::string_view kProcSwaps = "Filename\t\t\t\tType\t\tSize\t\tUsed\t\tPriority\n";

constexpr ProcNode proc_file(std::string_view path, String (*text)(Subject), uint32_t mode = 0444) {
  return {path, FileType::Regular, mode, text};
}
constexpr ProcNode proc_link(std::string_view path, String (*text)(Subject)) {
  return {path, FileType::Symlink, 0777, text};
}
constexpr ProcNode proc_folder(std::string_view path, uint32_t mode = 0555) {
  return {path, FileType::Directory, mode};
}

constexpr ProcNode kMachineNodes[] = {
    proc_file("cmdline", fixed_text<kProcLine>),
    proc_file("cpuinfo", cpu_info),
    proc_file("filesystems", fixed_text<kProcFileSystems>),
    proc_file("loadavg", load_average),
    proc_file("meminfo", memory_info),
    proc_file("modules", fixed_text<kProcNothing>),
    proc_file("mounts", fixed_text<kProcMounts>),
    proc_link("self", own_pid),
    proc_file("stat", machine_stat),
    proc_file("swaps", fixed_text<kProcSwaps>),
    proc_folder("sys"),
    proc_folder("sys/kernel"),
    proc_file("sys/kernel/hostname", [](Subject subject) { return subject.kernel.identity.host + '\n'; }),
    proc_file("sys/kernel/osrelease", [](Subject /*subject*/) { return String(kKernelRelease) + '\n'; }),
    proc_file("sys/kernel/ostype", fixed_text<kProcSystem>),
    proc_file("sys/kernel/pid_max", fixed_text<kProcLargestPid>),
    proc_folder("sys/kernel/random"),
    proc_file("sys/kernel/random/boot_id", boot_id),
    proc_file("sys/kernel/random/entropy_avail", fixed_text<kProcEntropy>),
    proc_file("sys/kernel/random/uuid", [](Subject subject) { return uuid_from(subject.kernel.random); }),
    proc_file("sys/kernel/version", [](Subject /*subject*/) { return String(kKernelVersion) + '\n'; }),
    proc_folder("sys/vm"),
    proc_file("sys/vm/overcommit_memory", fixed_text<kProcZero>),
    proc_file("sys/vm/swappiness", fixed_text<kProcZero>),
    proc_file("uptime", machine_uptime),
    proc_file("version",
              [](Subject /*subject*/) { return formatted("Linux version {} {}\n", kKernelRelease, kKernelVersion); }),
};

constexpr ProcNode kProcessNodes[] = {
    proc_file("cgroup", fixed_text<kProcControlGroup>),
    proc_file("cmdline", [](Subject subject) { return subject.facts->words; }),
    proc_file("comm", [](Subject subject) { return subject.facts->name + '\n'; }),
    proc_link("cwd", process_directory),
    proc_file("environ", process_environment, 0400),
    proc_link("exe", [](Subject subject) { return subject.facts->path; }),
    proc_folder("fd", 0500),
    proc_file("limits", process_limits),
    proc_file("mounts", fixed_text<kProcMounts>),
    proc_link("root", fixed_text<kProcRoot>),
    proc_file("stat", process_stat),
    proc_file("statm", [](Subject subject) { return formatted("{0} {0} 0 0 0 {0} 0\n", subject.facts->resident / 4); }),
    proc_file("status", process_status),
};

}  // namespace

std::span<const ProcNode> machine_nodes() { return kMachineNodes; }
std::span<const ProcNode> process_nodes() { return kProcessNodes; }

}  // namespace fuelsh
