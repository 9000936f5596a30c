#include "runtime/state/job_control.h"

#include <algorithm>

#include "runtime/process/process_table.h"

namespace fuelsh {
namespace {

String job_state_text(const JobState& state, bool with_cause) {
  if (state.kind == JobState::Running) return "Running";
  if (state.kind == JobState::Stopped && !with_cause) return "Stopped";
  if (state.signal != 0) return signal_description(state.signal);
  return state.status == 0 ? "Done" : formatted("Exit {}", state.status);
}

String with_tilde_for_home(Shell& shell, std::string_view path) {
  const String home(shell.read(slot::kHome).str());
  const bool inside = home.size() > 1 && path.starts_with(home) && (path == home || path[home.size()] == '/');
  return inside ? String("~").append(path.substr(home.size())) : String(path);
}

}  // namespace

Jobs& visible_jobs(Shell& shell) {
  Shell* owner = &shell;
  while (owner->jobs.count_numbered() == 0 && owner->sees_parents_jobs()) {
    const SignalTarget* parent = shell.process.scheduler().find_process(owner->process.parent_pid);
    if (parent == nullptr || parent->process.shell == nullptr) break;
    owner = static_cast<Shell*>(parent->listener);
  }
  return owner->jobs;
}

FoundJob find_job(Shell& shell, const Jobs& jobs, std::string_view spec) {
  if (spec.starts_with('%')) spec.remove_prefix(1);
  if (spec.empty() || spec == "%" || spec == "+" || spec == "-") {
    const JobListing listing(shell, jobs);
    const int pid = spec == "-" && listing.previous() != 0 ? listing.previous() : listing.current();
    return {pid != 0 ? std::optional(pid) : std::nullopt};
  }
  if (all_digits(spec)) return {jobs.find(formatted("%{}", spec))};
  if (!shell.process.kernel().as_linux && jobs.count_numbered() > 0) {
    shell.process.kernel().note_unsupported(shell.process.name, "naming a job by its text (L-PROC-002; use --linux)");
    return {};
  }
  FoundJob found;
  for (const int pid : jobs.numbered()) {
    const String command = jobs.record_of(pid)->command();
    owe_bytes(command.size() + spec.size(), price::kScan);
    if (spec[0] == '?' ? find_text(command, spec.substr(1)) == kNowhere : !command.starts_with(spec)) continue;
    if (found.pid) return {.is_ambiguous = true};
    found.pid = pid;
  }
  return found;
}

std::optional<int> require_job(Shell& shell, const Jobs& jobs, std::string_view spec) {
  const FoundJob found = find_job(shell, jobs, spec);
  if (found.is_ambiguous) {
    shell.process.fail("{}: ambiguous job spec", spec.substr(spec.starts_with("%?") ? 2 : spec[0] == '%' ? 1 : 0));
  } else if (!found.pid) {
    shell.process.fail("{}: no such job", spec.empty() ? "current" : spec);
  }
  return found.pid;
}

// The newest jobs, and stopped ones before all others.
JobListing::JobListing(Shell& shell, const Jobs& jobs) : shell_(shell), jobs_(jobs) {
  current_ = jobs.find("%+").value_or(0);
  previous_ = jobs.find("%-").value_or(0);
  if (!shell.has_job_control()) return;
  for (const int pid : jobs.numbered()) {
    if (state_of(pid).kind == JobState::Stopped && pid != current_) previous_ = std::exchange(current_, pid);
  }
}

JobState JobListing::state_of(int pid) const {
  const JobState state = jobs_.state_of(pid);
  return state.kind == JobState::Stopped && jobs_.record_of(pid)->group == 0 ? JobState() : state;
}

String JobListing::line(int pid, bool with_pids) const {
  const JobRecord& record = *jobs_.record_of(pid);
  const JobState state = state_of(pid);
  const String command = record.command();
  String text = formatted("[{}]{} {} {:<24}", jobs_.number_of(pid), mark_of(pid),
                          with_pids ? formatted("{:5}", record.members[0].pid) : "", job_state_text(state, with_pids));
  std::string_view rest = command;
  for (size_t stage = 1; with_pids && stage < record.members.size(); ++stage) {
    const size_t bar = rest.find(" | ");
    if (bar == kNowhere) break;
    append_format(text, "{}\n     {:5} {:22}| ", rest.substr(0, bar), record.members[stage].pid, "");
    rest.remove_prefix(bar + 3);
  }
  text.append(rest).append(state.kind == JobState::Running ? " &" : "");
  if (record.directory.view() != shell_.state.directory.view())
    append_format(text, "  (wd: {})", with_tilde_for_home(shell_, record.directory.view()));
  return text + '\n';
}

String death_notice(Shell& shell, int pid, int signal, bool in_foreground, FunctionRef<String()> command) {
  if (signal == 0 || signal == kSigInt || signal == kSigPipe) return {};
  if (shell.is_dash()) return signal_description(signal) + '\n';
  if (shell.job_role.is_quiet) return {};
  if (signal == kSigTerm || (shell.process.signals.caught & signal_bit(signal)) != 0)
    return in_foreground ? signal_description(signal) + '\n' : "";
  return formatted("{}{:5} {:<24}{}\n", shell.process.prefix(), pid, signal_description(signal), command());
}

void announce_job(Shell& shell, int pid) {
  const JobState state = shell.jobs.state_of(pid);
  const Ref<JobRecord> record(shell.jobs.record_of(pid));
  const bool ended = state.kind == JobState::Ended;
  if (std::exchange(record->reported, state.kind) == state.kind) return;
  String text =
      ended ? death_notice(shell, pid, state.signal, record->in_foreground, [&] { return record->command(); }) : "";
  const bool from_string = shell.state.source_flag == 'c' && !shell.state.interactive;
  if (text.empty() && record->group != 0 && !(ended && record->in_foreground) && !shell.job_role.is_quiet &&
      (from_string || (ended && state.signal != 0)))
    text = (ended ? "" : "\n") + JobListing(shell, shell.jobs).line(pid, false);
  if (!text.empty()) shell.process.write_error(text);
}

void report_jobs(Shell& shell) {
  Jobs& jobs = shell.jobs;
  if (shell.is_dash()) return;
  const bool reports_all = shell.state.source_flag == 'c' && !shell.state.interactive && !shell.job_role.is_quiet;
  Vector<int> reported;
  for (const int pid : jobs.take_changed()) {
    const JobState state = jobs.state_of(pid);
    if (state.kind == JobState::Stopped ? jobs.record_of(pid)->group == 0 : state.signal == 0 && !reports_all) continue;
    announce_job(shell, pid);
    if (state.kind == JobState::Ended) reported.push_back(pid);
  }
  for (const int pid : reported) jobs.take_number(pid);
}

Errno signal_job(Shell& shell, int pid, int signal) {
  const Ref<JobRecord> record(shell.jobs.record_of(pid));
  if (!record) return send_signal(shell.process, pid, signal);
  if (record->group == 0) {
    for (const JobRecord::Member& member : record->members) send_signal(shell.process, member.pid, signal);
    return Errno::Ok;
  }
  const Errno error = send_signal(shell.process, -record->group, signal);
  if (!failed(error) && (signal == kSigTerm || signal == kSigHup) && shell.jobs.state_of(pid).kind == JobState::Stopped)
    send_signal(shell.process, -record->group, kSigContinue);
  return error;
}

}  // namespace fuelsh
