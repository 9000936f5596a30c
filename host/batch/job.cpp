#include "host/batch/job.h"

#include <algorithm>
#include <chrono>

#include "host/api/json.h"
#include "host/api/running_script.h"
#include "host/batch/expectation.h"
#include "host/batch/file_reports.h"
#include "host/batch/fixture.h"

namespace fuelsh {
namespace {

constexpr int kTrapStatus = 125;
// A few milliseconds' work, after which a job sees whether its batch has been dropped.
constexpr uint64_t kSlice = 1'000'000;

using Clock = std::chrono::steady_clock;

// One that came from an indented file may span lines, which a result cannot.
void append_id(std::string& out, std::string_view id) {
  if (!id.starts_with('{') && !id.starts_with('[')) out += id;
  else for_each_line(id, [&](std::string_view line) { out += trim_space(line); });
}

// Empty if the script's line ends are as bash wants them.
std::string_view line_end_hint(std::string_view script) {
  const size_t at = script.find('\r');
  if (at == kNowhere) return "";
  if (script.substr(at).starts_with("\r\n")) return kCarriageReturnHint;
  return contains(script, '\n') ? "" : "the script's lines end in carriage returns alone, so to bash it is one line";
}

void append_verdict(std::string& out, std::string_view difference) {
  if (difference.empty()) out += ", \"passed\": true";
  else out.append(R"(, "passed": false, "difference": {)").append(difference).append("}");
}

// One job, from its sandbox to its result.
class JobRun {
 public:
  JobRun(BatchJob& job, const Tree& image, const JobRunner& runner)
      : job_(job), image_(image), runner_(runner), sandbox_(make_sandbox()) {}

  void append_result(std::string& out) {
    Outcome outcome = job_.steps.empty() ? run(job_) : run_steps();
    if (job_.expect && difference_.empty()) difference_ = judge(*job_.expect, outcome);
    if (!job_.steps.empty()) outcome.trap = std::move(first_trap_);
    const std::string reports = job_.collect || job_.changes ? report_files(outcome) : "";
    append_outcome(out, outcome, true);
    if (!hint_.empty()) append_json_string(out += ", \"hint\": ", hint_);
    if (job_.expect || steps_judged_) append_verdict(out, difference_);
    out += reports;
    if (!job_.steps.empty()) out.append(", \"steps\": [").append(step_results_) += ']';
  }

 private:
  Sandbox make_sandbox() const {
    Sandbox sandbox = Internals::sandbox(job_.sandbox, image_);
    for (const GivenFile& file : job_.files) {
      if (file.path.ends_with('/')) sandbox.make_directory(file.path);
      else if (!file.null)
        sandbox.write_file(file.path, file.contents ? *file.contents : std::string_view(), file.attributes);
    }
    // Last, since filling a folder changes its time.
    for (const GivenFile& file : job_.files) {
      if (file.path.ends_with('/') && (file.attributes.mode || file.attributes.modified_ns))
        sandbox.make_directory(file.path, file.attributes);
    }
    return sandbox;
  }

  Outcome run(JobStep& step) {
    RunOptions options;
    if (step.args) options.args = std::move(*step.args);
    else if (job_.args) options.args = *job_.args;
    if (step.input) options.input = std::move(*step.input);
    options.merge_output = step.merge_output.value_or(job_.merge_output.value_or(false));
    Limits& limits = options.limits.emplace(job_.sandbox.limits);
    for (const auto& [member, limit] : step.limits) limits.*member = limit;
    if (hint_.empty()) hint_ = line_end_hint(*step.script);

    // Not Sandbox::start, whose Run makes a mailbox and takes its lock for every job.
    std::shared_ptr<World> borrowed(std::shared_ptr<World>(), &Internals::world(sandbox_));
    RunningScript running(std::move(borrowed), std::move(*step.script), nullptr, std::move(options));
    for (Step state{}; (state = running.step(kSlice)) != Step::Done;) {
      if (runner_.cancelled()) running.scheduler().cancel();
      else if (state != Step::Paused) running.wait();
    }
    return std::move(running.outcome());
  }

  // The last step's outcome, with the totals of all.
  Outcome run_steps() {
    Outcome whole;
    for (size_t index = 0; index < job_.steps.size(); ++index) {
      JobStep& step = job_.steps[index];
      if (index > 0) sandbox_.reset_shell();
      Outcome own = run(step);
      append_step(step, own, index);
      if (!first_trap_) first_trap_ = own.trap;
      own.fuel += whole.fuel;
      own.peak_memory = std::max(own.peak_memory, whole.peak_memory);
      own.orphans += whole.orphans;
      own.unsupported.insert(own.unsupported.begin(), whole.unsupported.begin(), whole.unsupported.end());
      whole = std::move(own);
    }
    return whole;
  }

  void append_step(const JobStep& step, const Outcome& outcome, size_t index) {
    std::string& out = step_results_ += index == 0 ? "{" : ", {";
    if (step.name) append_json_string(out += "\"name\": ", *step.name), out += ", ";
    append_outcome(out, outcome, true);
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

  std::string report_files(Outcome& outcome) {
    std::string json;
    FileReports reports(sandbox_, job_.sandbox.cwd, job_.sandbox.limits.output,
                        outcome.out.size() + outcome.err.size());
    if (job_.collect) reports.append_files(json, *job_.collect);
    if (job_.changes) {
      // Made again, since keeping a copy through the run would change the job's fuel and memory.
      Sandbox before = make_sandbox();
      reports.append_changes(json, before);
    }
    if (!reports.trap) return json;
    outcome.status = kTrapStatus;
    if (!outcome.trap) outcome.trap = std::move(reports.trap);
    return json += ", \"truncated\": true";
  }

  BatchJob& job_;
  const Tree& image_;
  const JobRunner& runner_;
  Sandbox sandbox_;
  std::string step_results_;
  std::optional<Trap> first_trap_;
  std::string difference_;
  std::string_view hint_;
  bool steps_judged_ = false;
};

}  // namespace

JobRunner::JobRunner(const SandboxOptions& defaults, bool timing) : defaults_(defaults), timing_(timing) {
  for (const SandboxOptions::MountPoint& point : defaults.mounts) {
    if (Internals::mount(point.folder).mode == MountMode::ReadWrite)
      throw Error("jobs in a batch must not see each other's writes; use an overlay at " + point.path);
  }
  if (defaults.mounts.empty() && defaults.files.empty()) {
    const Sandbox check(defaults);
    return;
  }
  fixture_ = std::make_unique<Fixture>(defaults);
  defaults_.mounts = {};
  defaults_.files = {};
}

JobRunner::~JobRunner() = default;

bool JobRunner::answer(const JobText& text, std::string& out) const {
  const Clock::time_point start = timing_ ? Clock::now() : Clock::time_point();
  const size_t earlier = out.size();
  const bool too_long = text.text.size() > kLongestJob;
  try {
    if (too_long) throw Error(std::string(kJobTooLong));
    if (!text.problem.empty()) throw Error(text.problem);
    BatchJob job = read_job(text.text, defaults_);
    append_id(out += "{\"id\": ", job.id);
    JobRun(job, fixture_ ? fixture_->tree() : Images::get().tree, *this).append_result(out += ", ");
    if (timing_)
      out.append(kTimingMember).append(std::to_string(std::chrono::nanoseconds(Clock::now() - start).count()));
    out += "}\n";
    return true;
  } catch (const Error& error) {
    out.resize(earlier);
    out.append(kInvalidResultStart).append(std::to_string(text.line));
    append_id(out += ", \"id\": ", find_id(std::string_view(text.text).substr(0, too_long ? 4096 : kNowhere)));
    append_json_string(out += ", \"error\": ", error.what());
    out += "}\n";
    return false;
  }
}

bool answer_job(std::string_view line, uint64_t number, const SandboxOptions& defaults, std::string& out) {
  return JobRunner(defaults, false).answer({std::string(line), number}, out);
}

}  // namespace fuelsh
