#include "runtime/state/jobs.h"

#include <algorithm>
#include <bit>

#include "runtime/base/text.h"

namespace fuelsh {

void Jobs::owe_search() const { owe(2 * price::kStep * static_cast<int64_t>(std::bit_width(by_pid_.size()))); }

Jobs::Job& Jobs::job_of(int pid) {
  owe_search();
  return by_pid_[pid];
}

const Jobs::Job& Jobs::find_job(int pid) const {
  owe_search();
  return by_pid_.find(pid)->second;
}

void Jobs::add(int pid, Ref<Task> task, bool numbered, Ref<JobRecord> record) {
  if (holding_tasks_.size() >= next_release_) release_ended_tasks();
  forget(pid);  // pids come round again
  owe(2 * price::kAllocation);
  const int number = !numbered ? 0 : pid_by_number_.empty() ? 1 : pid_by_number_.rbegin()->first + 1;
  if (record) watched_.push_back(pid);
  job_of(pid) = {.task = std::move(task), .record = std::move(record), .number = number};
  holding_tasks_.push_back(pid);
  if (numbered) pid_by_number_.emplace_hint(pid_by_number_.end(), number, pid);
}

// An ended task takes several times the memory of its status.
void Jobs::release_ended_tasks() {
  constexpr size_t kBatch = 64;
  Vector<int> running;
  for (const int pid : holding_tasks_) {
    if (!has(pid)) continue;
    Job& job = job_of(pid);
    if (!job.has_ended()) {
      running.push_back(pid);
    } else if (!job.task) {  // disowned
      ended_.push_back(pid);
    } else {
      if (job.record) {
        job.record->killed_by = state_of(pid).signal;
        for (JobRecord::Member& member : job.record->members) member.task = nullptr;
      }
      job.status = std::exchange(job.task, nullptr)->status();
      ended_.push_back(pid);
    }
  }
  if (watched_.size() > 2 * pid_by_number_.size())
    std::erase_if(watched_, [&](int pid) { return number_of(pid) == 0; });
  holding_tasks_ = std::move(running);
  next_release_ = 2 * holding_tasks_.size() + kBatch;

  if (ended_.size() < kRemembered + kRemembered / 8) return;
  const auto oldest_kept = ended_.end() - kRemembered;
  for (auto pid = ended_.begin(); pid != oldest_kept; ++pid) {
    if (has(*pid) && !job_of(*pid).task) forget(*pid);
  }
  ended_.erase(ended_.begin(), oldest_kept);
}

bool Jobs::has(int64_t pid) const {
  owe_search();
  return by_pid_.contains(pid);
}

std::optional<int> Jobs::find(std::string_view name) const {
  owe_search();
  if (const std::optional<int64_t> number = parse_integer(name.substr(1))) {
    const auto found = pid_by_number_.find(*number);
    return found != pid_by_number_.end() ? std::optional(found->second) : std::nullopt;
  }
  const size_t from_last = name == "%-" ? 1 : 0;
  if (pid_by_number_.size() <= from_last || (name != "%" && name != "%%" && name != "%+" && name != "%-"))
    return std::nullopt;
  return std::next(pid_by_number_.rbegin(), static_cast<ptrdiff_t>(from_last))->second;
}

Vector<int> Jobs::numbered() const {
  owe(price::kItem * std::ssize(pid_by_number_));
  Vector<int> pids;
  for (const auto& [number, pid] : pid_by_number_) pids.push_back(pid);
  return pids;
}

std::optional<int> Jobs::next_numbered(int after) const {
  owe_search();
  const auto found = pid_by_number_.upper_bound(after);
  return found != pid_by_number_.end() ? std::optional(found->second) : std::nullopt;
}

int Jobs::number_of(int pid) const { return has(pid) ? find_job(pid).number : 0; }

// A job is known by its last stage, so the earlier ones come just before its pid.
std::optional<int> Jobs::find_stage(int64_t pid) const {
  if (pid <= 0 || pid > INT32_MAX) return std::nullopt;
  const auto next = by_pid_.lower_bound(static_cast<int>(pid));
  if (next == by_pid_.end() || !next->second.record) return std::nullopt;
  const Vector<JobRecord::Member>& members = next->second.record->members;
  owe(std::ssize(members));
  return std::ranges::find(members, pid, &JobRecord::Member::pid) != members.end() ? std::optional(next->first)
                                                                                   : std::nullopt;
}

JobState Jobs::state_of(int pid) const {
  const Job& job = find_job(pid);
  if (!job.task) return {JobState::Ended, job.status, job.record ? job.record->killed_by : 0};
  if (!job.record) return {job.has_ended() ? JobState::Ended : JobState::Running, job.task->status()};
  const Vector<JobRecord::Member>& members = job.record->members;
  if (job.has_ended()) return {JobState::Ended, job.task->status(), members.back().task->killed_by};
  owe(std::ssize(members));
  int signal = 0;
  for (const JobRecord::Member& member : members) {
    if (member.task->finished()) continue;
    if (member.task->stopped_by == 0) return {};
    signal = member.task->stopped_by;
  }
  return signal != 0 ? JobState{JobState::Stopped, 128 + signal, signal} : JobState();
}

Vector<int> Jobs::take_changed() {
  Vector<int> changed;
  std::erase_if(watched_, [&](int pid) {
    if (number_of(pid) == 0) return true;
    const JobState::Kind kind = state_of(pid).kind;
    if (kind != JobState::Running) changed.push_back(pid);
    else if (JobRecord& record = *record_of(pid); record.reported) record.reported = kind;
    return kind == JobState::Ended;
  });
  return changed;
}

int Jobs::wait(Scheduler& scheduler, int pid) {
  Job& job = job_of(pid);
  if (job.task) scheduler.join(*job.task);
  if (coprocess_ && coprocess_->pid == pid) coprocess_.reset();
  pid_by_number_.erase(std::exchange(job.number, 0));
  return job.task ? job.task->status() : job.status;
}

std::optional<int> Jobs::next_to_end(Scheduler& scheduler, std::span<const int> pids) const {
  const auto has_ended = [&](int pid) {
    owe_search();
    return by_pid_.find(pid)->second.has_ended();
  };
  for (; !pids.empty() || !pid_by_number_.empty(); scheduler.wait(scheduler.task_ended())) {
    for (const int pid : pids) {
      if (has_ended(pid)) return pid;
    }
    if (!pids.empty()) continue;
    for (const auto& [number, pid] : pid_by_number_) {
      if (has_ended(pid)) return pid;
    }
  }
  return std::nullopt;
}

void Jobs::wait_for_all(Scheduler& scheduler, int last) {
  while (!pid_by_number_.empty()) {
    charge(price::kItem);
    wait(scheduler, pid_by_number_.begin()->second);
  }
  if (has(last)) wait(scheduler, last);
  forget_all();
}

void Jobs::forget(int pid) {
  if (!has(pid)) return;
  pid_by_number_.erase(job_of(pid).number);
  by_pid_.erase(pid);
}

}  // namespace fuelsh
