#include "host/batch/job.h"

#include <algorithm>
#include <chrono>

#include "host/api/image_contents.h"
#include "host/api/json.h"
#include "host/api/login.h"
#include "host/api/running_script.h"
#include "host/batch/expectation.h"
#include "host/batch/file_reports.h"
#include "host/batch/fixture.h"
#include "host/batch/prepared_shell.h"
#include "host/profile/display.h"

namespace fuelsh {
namespace {

// A few milliseconds' work, after which a job sees whether its batch has been dropped.
constexpr uint64_t kSlice = 1'000'000;
constexpr uint64_t kQuickFuel = 100'000;

struct NotQuick {};

constexpr std::string_view kTruncatedMember = ", \"truncated\": true";
constexpr std::string_view kAbortedEnd = ", \"aborted\": true}\n";

using Clock = std::chrono::steady_clock;

void append_error(std::string& out, const JobText& text, std::string_view error, std::string_view end) {
  // The id is mostly near the start, and a search through a vast job needs as much memory again.
  const bool vast = text.text.size() > kLongestJob || error == kHostOutOfMemory;
  out.append(kInvalidResultStart).append(std::to_string(text.line));
  append_id(out += ", \"id\": ", find_id(std::string_view(text.text).substr(0, vast ? 4096 : kNowhere)));
  append_json_string(out += ", \"error\": ", error);
  out += end;
}

// Puts what has been appended since `from` before all that follows `to`.
void move_back(std::string& out, size_t from, size_t to) {
  std::rotate(out.data() + to, out.data() + from, out.data() + out.size());
}

// Each step has an output limit of its own, so the entries of `steps` share this room for what they show of it
// (L-BATCH-001).
class StepOutputRoom {
 public:
  explicit StepOutputRoom(const Limits& ceilings)
      : room_(std::max<uint64_t>(kLeastForAll, 2 * std::min(ceilings.output, kNoLimit / 2))) {}

  // How much of it may be shown.
  size_t take(std::string_view output) {
    const size_t size = json_prefix(output, std::max<uint64_t>(std::min<uint64_t>(room_, SIZE_MAX), kLeastForEach));
    room_ -= std::min<uint64_t>(room_, json_size(output.substr(0, size)));
    return size;
  }

 private:
  static constexpr uint64_t kLeastForAll = 32 << 20;
  static constexpr uint64_t kLeastForEach = 64 << 10;

  uint64_t room_;
};

// One job, from its sandbox to its result.
class JobRun {
 public:
  JobRun(BatchJob& job, const JobRunner& runner, const Limits& ceilings, bool only_if_quick = false)
      : job_(job), runner_(runner), sandbox_(make_sandbox()), step_room_(ceilings), only_if_quick_(only_if_quick) {}

  void watch(JobRunner::Watcher watcher) {
    watcher(sandbox_, nullptr);
    watcher_ = &watcher;
    std::string unused;
    if (job_.steps.empty()) run(job_);
    else run_steps(unused);
    watcher_ = nullptr;
  }

  // The parts are known last first. Each may be large, so it is made where it will stay and never held twice.
  void append_result(std::string& out) {
    const size_t start = out.size();
    Outcome outcome = job_.steps.empty() ? run(job_) : run_steps(out);
    if (runner_.prepared() != nullptr) runner_.prepared()->add_unsupported(outcome);
    if (job_.expect && difference_.empty()) difference_ = judge(*job_.expect, outcome);
    if (!job_.steps.empty()) outcome.trap = std::move(first_trap_);
    if (const size_t end = out.size(); job_.collect || job_.changes) {
      report_files(out, outcome);
      move_back(out, end, start);
    }
    const size_t end = out.size();
    append_outcome(out, outcome, true);
    if (!hint_.empty()) append_json_string(out += ", \"hint\": ", hint_);
    if (job_.expect || steps_judged_) append_verdict(out, difference_);
    move_back(out, end, start);
  }

 private:
  Sandbox make_sandbox() const {
    Sandbox sandbox = runner_.new_sandbox(job_.sandbox);
    give_first_files(sandbox, job_);
    return sandbox;
  }

  Outcome run(JobStep& step) {
    RunOptions options = take_run_options(job_, step);
    options.profile = runner_.coverage != nullptr;
    if (hint_.empty()) hint_ = line_end_hint(*step.script);

    // Not Sandbox::start, whose Run makes a mailbox and takes its lock for every job.
    std::shared_ptr<SandboxCore> borrowed(std::shared_ptr<SandboxCore>(), &Internals::core(sandbox_));
    RunningScript running(std::move(borrowed), std::move(*step.script), nullptr, std::move(options));
    if (only_if_quick_) finish_quickly(running);
    else finish(running);
    if (running.outcome().profile) runner_.coverage->add(*running.outcome().profile);
    if (watcher_ != nullptr) (*watcher_)(sandbox_, &running.outcome());
    return std::move(running.outcome());
  }

  void finish(RunningScript& running) const {
    for (Step state{}; (state = running.step(kSlice)) != Step::Done;) {
      if (runner_.on_slow_job) runner_.on_slow_job();
      if (runner_.cancelled()) running.scheduler().cancel();
      else if (state != Step::Paused) running.wait();
    }
  }

  void finish_quickly(RunningScript& running) {
    if (running.step(quick_fuel_) != Step::Done || running.outcome().fuel >= quick_fuel_) throw NotQuick();
    quick_fuel_ -= running.outcome().fuel;
  }

  void start_step_shell(const JobStep& step, size_t index) {
    try {
      if (runner_.prepared() != nullptr)
        runner_.prepared()->reset_shell(sandbox_, job_.sandbox, step.user.value_or(job_.sandbox.user));
      else if (step.user) sandbox_.reset_shell(*step.user);
      else sandbox_.reset_shell();
    } catch (const Error& error) {
      throw Error("steps: step " + std::to_string(index + 1) + ": " + error.what());
    }
  }

  // Appends `steps`, and gives the last step's outcome, with the totals of all.
  Outcome run_steps(std::string& out) {
    Outcome whole;
    out += ", \"steps\": [";
    for (size_t index = 0; index < job_.steps.size(); ++index) {
      JobStep& step = job_.steps[index];
      if (index > 0 || step.user) start_step_shell(step, index);
      recycle(whole.out);
      recycle(whole.err);
      Outcome own = run(step);
      append_step(out += index == 0 ? "{" : ", {", step, own, index);
      if (!first_trap_) first_trap_ = own.trap;
      own.fuel += whole.fuel;
      own.peak_memory = std::max(own.peak_memory, whole.peak_memory);
      own.orphans += whole.orphans;
      own.dropped += whole.dropped;
      own.unsupported.insert(own.unsupported.begin(), whole.unsupported.begin(), whole.unsupported.end());
      whole = std::move(own);
    }
    out += ']';
    return whole;
  }

  void append_step(std::string& out, const JobStep& step, const Outcome& outcome, size_t index) {
    if (step.name) {
      append_json_string(out += "\"name\": ", *step.name);
      out += ", ";
    }
    const std::string_view shown_out(outcome.out.data(), step_room_.take(outcome.out));
    const std::string_view shown_err(outcome.err.data(), step_room_.take(outcome.err));
    append_outcome(out, outcome, ShownOutput{shown_out, shown_err});
    if (shown_out.size() < outcome.out.size() || shown_err.size() < outcome.err.size()) out += kTruncatedMember;
    if (step.expect) {
      const std::string difference = judge(*step.expect, outcome);
      append_verdict(out, difference);
      if (difference_.empty() && !difference.empty())
        difference_ = "\"step\": " + std::to_string(index + 1) + ", " + difference;
      steps_judged_ = true;
    }
    out += '}';
  }

  std::string judge(const Expectation& expect, const Outcome& outcome) {
    return first_difference(expect, outcome, sandbox_, job_.sandbox.cwd);
  }

  void report_files(std::string& out, Outcome& outcome) {
    FileReports reports(sandbox_, job_.sandbox.cwd, job_.sandbox.limits.output,
                        outcome.out.size() + outcome.err.size());
    if (job_.collect) reports.append_files(out, *job_.collect);
    if (job_.changes) {
      // Made again, since keeping a copy through the run would change the job's fuel and memory.
      Sandbox before = make_sandbox();
      reports.append_changes(out, before);
    }
    if (!reports.trap) return;
    outcome.status = kTrapStatus;
    if (!outcome.trap) outcome.trap = std::move(reports.trap);
    out += kTruncatedMember;
  }

  BatchJob& job_;
  const JobRunner& runner_;
  Sandbox sandbox_;
  StepOutputRoom step_room_;
  const bool only_if_quick_;
  uint64_t quick_fuel_ = kQuickFuel;  // what is left of it, for all the steps
  std::optional<Trap> first_trap_;
  std::string difference_;
  std::string_view hint_;
  bool steps_judged_ = false;
  const JobRunner::Watcher* watcher_ = nullptr;
};

}  // namespace

void BatchCoverage::add(const Profile& profile) {
  const std::lock_guard lock(mutex);
  coverage.add(profile, "(jobs)/" + fingerprint(profile.source) + ".sh");
}

JobRunner::JobRunner(const SandboxOptions& defaults, bool timing, const std::string& setup)
    : defaults_(defaults), timing_(timing) {
  for (const SandboxOptions::MountPoint& point : defaults.mounts) {
    if (Internals::mount(point.folder).mode == MountMode::ReadWrite)
      throw Error("jobs in a batch must not see each other's writes; use an overlay at " + point.path);
  }
  if (!defaults.mounts.empty() || !defaults.files.empty()) {
    fixtures_ = std::make_unique<Fixtures>(defaults);
    defaults_.mounts = {};
    defaults_.files = {};
  }
  new_sandbox(defaults_);  // so that bad options fail here
  if (setup.empty()) return;
  prepared_ = std::make_unique<PreparedShell>(new_sandbox(defaults_), defaults_, setup);
  defaults_ = prepared_->defaults();
}

Sandbox JobRunner::new_sandbox(const SandboxOptions& options) const {
  if (prepared_) return prepared_->sandbox(options);
  return Internals::sandbox(options, fixtures_ ? fixtures_->tree_for(options) : starting_tree(options));
}

JobRunner::~JobRunner() = default;

bool JobRunner::answer(const JobText& text, std::string& out, bool only_if_quick) const {
  const Clock::time_point start = timing_ ? Clock::now() : Clock::time_point();
  const size_t earlier = out.size();
  try {
    if (text.text.size() > kLongestJob) throw Error(std::string(kJobTooLong));
    if (text.problem == kHostOutOfMemory) throw std::bad_alloc();
    if (!text.problem.empty()) throw Error(text.problem);
    BatchJob job = read_job(text.text, defaults_);
    append_id(out += "{\"id\": ", job.id);
    JobRun(job, *this, defaults_.limits, only_if_quick).append_result(out += ", ");
    if (timing_)
      out.append(kTimingMember).append(std::to_string(std::chrono::nanoseconds(Clock::now() - start).count()));
    out += "}\n";
    return true;
  } catch (const Error& error) {
    out.resize(earlier);
    append_error(out, text, error.what(), "}\n");
    return false;
  } catch (const NotQuick&) {
    out.resize(earlier);
    return false;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): as for the next
  } catch (const Trapped&) {         // NOLINT(bugprone-empty-catch): outside a run, the only limit is the host's memory
  }
  out.resize(earlier);
  out.shrink_to_fit();
  append_aborted(out, text, kHostOutOfMemory);
  return false;
}

void JobRunner::watch(BatchJob& job, Watcher watcher) const { JobRun(job, *this, defaults_.limits).watch(watcher); }

uint64_t JobRunner::timeout_of(const JobText& text) const {
  try {
    const BatchJob job = read_job(text.text, defaults_);
    uint64_t total = job.steps.empty() ? job.sandbox.limits.timeout_ns : 0;
    for (const JobStep& step : job.steps) total += std::min(limits_of(job, step).timeout_ns, kNoLimit - total);
    return total;
  } catch (const std::exception&) {
    return defaults_.limits.timeout_ns;
  }
}

void give_files(FileAccess& sandbox, const std::vector<GivenFile>& files) {
  for (const GivenFile& file : files) {
    if (file.path.ends_with('/')) sandbox.make_directory(file.path);
    else if (!file.null)
      sandbox.write_file(file.path, file.contents ? *file.contents : std::string_view(), file.attributes);
  }
  // Last, since filling a folder changes its time.
  for (const GivenFile& file : files) {
    if (file.path.ends_with('/') && (file.attributes.mode || file.attributes.modified_ns))
      sandbox.make_directory(file.path, file.attributes);
  }
}

void give_first_files(Sandbox& sandbox, const BatchJob& job) {
  give_files(sandbox, job.files);
  if (!job.sandbox.as_linux) return;
  SandboxCore& core = Internals::core(sandbox);
  const Visit visit(core);
  for (const GivenFile& file : job.files) heed_given_file(core, file.path, job.sandbox.user);
}

RunOptions take_run_options(const BatchJob& job, JobStep& step) {
  RunOptions options;
  if (step.args) options.args = std::move(*step.args);
  else if (job.args) options.args = *job.args;
  if (step.input) options.input = std::move(*step.input);
  options.merge_output = step.merge_output.value_or(job.merge_output.value_or(false));
  options.truncate_output = step.truncate_output ? step.truncate_output : job.truncate_output;
  options.limits = limits_of(job, step);
  return options;
}

void append_verdict(std::string& out, std::string_view difference) {
  if (difference.empty()) out += ", \"passed\": true";
  else out.append(R"(, "passed": false, "difference": {)").append(difference).append("}");
}

void append_id(std::string& out, std::string_view id) {
  if (!id.starts_with('{') && !id.starts_with('[')) out += id;
  else for_each_line(id, [&](std::string_view line) { out += trim_space(line); });
}

void append_aborted(std::string& out, const JobText& text, std::string_view why) {
  append_error(out, text, why, kAbortedEnd);
}

bool is_aborted(std::string_view result) {
  return result.starts_with(kInvalidResultStart) && result.ends_with(kAbortedEnd);
}

std::string_view line_end_hint(std::string_view script) {
  const size_t at = script.find('\r');
  if (at == kNowhere) return "";
  if (script.substr(at).starts_with("\r\n")) return kCarriageReturnHint;
  return contains(script, '\n') ? "" : "the script's lines end in carriage returns alone, so to bash it is one line";
}

bool answer_job(std::string_view line, uint64_t number, const SandboxOptions& defaults, std::string& out) {
  return JobRunner(defaults, false).answer({std::string(line), number}, out);
}

}  // namespace fuelsh
