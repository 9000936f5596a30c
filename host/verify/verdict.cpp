#include "host/verify/verdict.h"

#include <fmt/format.h>

#include <algorithm>

#include "host/api/sandbox_core.h"
#include "host/batch/aftermath.h"
#include "host/batch/job_format.h"
#include "host/verify/real_machine.h"

namespace fuelsh::cli {
namespace {

// What a job came to on one side.
struct Record {
  std::vector<Outcome> scripts;
  FileListing files;
};

// How a job starts here, for the real side to start alike.
struct Start {
  FileListing files;
  std::string cwd;
  Variables env;
};

std::string normal_path(const std::filesystem::path& path) {
  const std::string normal = path.lexically_normal();
  return normal.size() > 1 && normal.ends_with('/') ? normal.substr(0, normal.size() - 1) : normal;
}

Start start_of(Sandbox& sandbox, const BatchJob& job) {
  Start start{list_sandbox(sandbox, job.sandbox.as_linux), sandbox.cwd(), {}};
  for (const char* name : {"HOME", "USER", "LANG", "TZ", "PATH"}) {
    if (const std::optional<VariableValue> value = sandbox.variable(name))
      start.env.emplace_back(name, std::get<std::string>(*value));
  }
  start.env.insert(start.env.end(), job.sandbox.env.begin(), job.sandbox.env.end());
  const auto require_own = [&](const std::string& path) {
    if (belongs_to_machine(normal_path(std::filesystem::path(start.cwd) / path)))
      throw Error(path + " is in a folder of the machine's own, which bash is shown read-only");
  };
  for (const GivenFile& file : job.files) require_own(file.path);
  for (const SandboxOptions::MountPoint& point : job.sandbox.mounts) require_own(point.path);
  return start;
}

Record run_on_bash(const BatchJob& job, const Start& start, const FileListing& ours) {
  std::vector<std::string> read_only;
  for (const SandboxOptions::MountPoint& point : job.sandbox.mounts) {
    if (Internals::mount(point.folder).mode == MountMode::ReadOnly) read_only.push_back(normal_path(point.path));
  }
  RealMachine machine(start.files, std::move(read_only), start.cwd, start.env);
  Record record;
  const auto run = [&](const JobStep& step) {
    RealScript script{.text = *step.script, .limits = limits_of(job, step)};
    if (step.args || job.args) script.args = step.args ? *step.args : *job.args;
    if (step.input) script.input = *step.input;
    script.merge_output = step.merge_output.value_or(job.merge_output.value_or(false));
    record.scripts.push_back(machine.run(script));
  };
  if (job.steps.empty()) run(job);
  std::ranges::for_each(job.steps, run);
  record.files = machine.files(ours);
  return record;
}

std::string ending_of(const Outcome& outcome) {
  return outcome.trap ? json_string("the " + outcome.trap->kind + " limit") : std::to_string(outcome.status);
}

std::string description_of(const FileListing& files, const std::string& path) {
  const auto found = files.find(path);
  if (found == files.end()) return R"("nothing")";
  return json_string(fmt::format("{} of mode {:o}", kind_of_file(found->second.type), found->second.mode));
}

Verdict compare_records(const Record& bash, const Record& other) {
  constexpr auto kDifferent = Verdict::Kind::Different;
  for (size_t index = 0; index < bash.scripts.size(); ++index) {
    const Outcome& wanted = bash.scripts[index];
    const Outcome& found = other.scripts[index];
    if (ending_of(wanted) != ending_of(found))
      return {kDifferent, "status", index + 1, {}, {ending_of(wanted), ending_of(found)}};
    if (const auto difference = compare_bytes(wanted.out, found.out))
      return {kDifferent, "stdout", index + 1, {}, *difference};
  }
  for (const FileListing* files : {&bash.files, &other.files}) {
    for (const auto& [path, file] : *files) {
      const TextDifference kinds{description_of(bash.files, path), description_of(other.files, path)};
      if (kinds.expected != kinds.actual) return {kDifferent, "files", 0, path, kinds};
      if (const auto difference = compare_bytes(file.contents, other.files.at(path).contents))
        return {kDifferent, "files", 0, path, *difference};
    }
  }
  for (size_t index = 0; index < bash.scripts.size(); ++index) {
    if (const auto difference = compare_bytes(bash.scripts[index].err, other.scripts[index].err))
      return {Verdict::Kind::OtherMessages, "stderr", index + 1, {}, *difference};
  }
  return {};
}

// The real side has one user, with no rights beyond its own files.
void require_usual_user(const BatchJob& job) {
  const std::string usual = SandboxOptions().user;
  const auto is_another = [&](const JobStep& step) { return step.user.value_or(usual) != usual; };
  if (job.sandbox.user != usual || std::ranges::any_of(job.steps, is_another)) throw Error("it runs as another user");
}

// `slept` is how far the virtual clock jumped, for which bash would really wait.
void require_within_limits(const Outcome& outcome, Nanoseconds slept, const Limits& limits) {
  const auto refusal = [](const std::string& why) { return Error(why + ", so bash is not given it"); };
  if (outcome.trap) throw refusal("it passes the " + outcome.trap->kind + " limit here");
  if (outcome.dropped > 0) throw refusal("it passes the output limit here");
  if (slept >= bounded(limits.timeout_ns)) throw refusal("it sleeps for longer than its timeout");
}

Verdict run_on_both(const JobText& text, const JobRunner& runner, const SandboxOptions& defaults) {
  if (!text.problem.empty()) throw Error(text.problem);
  const BatchJob job = read_job(text.text, defaults);
  require_usual_user(job);
  Start start;
  Record ours;
  Nanoseconds idle_time = 0;
  BatchJob consumed = job;
  runner.watch(consumed, [&](Sandbox& sandbox, const Outcome* ended) {
    const Nanoseconds earlier =
        std::exchange(idle_time, Internals::core(sandbox).guest->kernel.scheduler.timeline.idle_time);
    if (ended == nullptr) {
      start = start_of(sandbox, job);
      return;
    }
    const JobStep& step = job.steps.empty() ? job : job.steps[ours.scripts.size()];
    require_within_limits(*ended, idle_time - earlier, limits_of(job, step));
    ours.scripts.push_back(*ended);
    if (ours.scripts.size() == std::max<size_t>(job.steps.size(), 1))
      ours.files = list_sandbox(sandbox, job.sandbox.as_linux);
  });
  const Record bash = run_on_bash(job, start, ours.files);
  Verdict verdict = compare_records(bash, ours);
  if (job.steps.empty()) verdict.step = 0;
  if (verdict.kind != Verdict::Kind::Different) return verdict;
  const auto lacking =
      std::ranges::find_if(ours.scripts, [](const Outcome& each) { return !each.unsupported.empty(); });
  if (lacking != ours.scripts.end()) {
    verdict.kind = Verdict::Kind::Flagged;
    verdict.reason = lacking->unsupported[0].command + ": " + lacking->unsupported[0].what;
  } else if (std::ranges::none_of(bash.scripts, [](const Outcome& each) { return each.trap.has_value(); }) &&
             compare_records(bash, run_on_bash(job, start, ours.files)).kind == Verdict::Kind::Different) {
    verdict.kind = Verdict::Kind::Varies;
  }
  return verdict;
}

}  // namespace

Verdict verdict_on(const JobText& text, const JobRunner& runner, const SandboxOptions& defaults) {
  try {
    return run_on_both(text, runner, defaults);
  } catch (const std::runtime_error& error) {  // ours, or the file system's
    return {.kind = Verdict::Kind::Skipped, .reason = error.what()};
  }
}

}  // namespace fuelsh::cli
