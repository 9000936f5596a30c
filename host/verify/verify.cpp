// `fuelsh verify`: how far a user's own jobs agree with real bash (docs/verify.md).
#include <fmt/format.h>
#include <unistd.h>

#include <array>

#include "host/batch/job_format.h"
#include "host/batch/job_source.h"
#include "host/cli/arguments.h"
#include "host/cli/host_io.h"
#include "host/verify/real_machine.h"
#include "host/verify/verdict.h"

namespace fuelsh::cli {
namespace {

// In the order of Verdict::Kind.
constexpr std::pair<std::string_view, std::string_view> kVerdictNames[] = {
    {"same", "the same"},
    {"messages", "the same, but for stderr"},
    {"flagged", "different, with an `unsupported` entry"},
    {"different", "different, with no warning"},
    {"varies", "not the same twice in bash"},
    {"skipped", "skipped"},
};

std::string as_json(const Verdict& verdict, const JobText& job) {
  std::string json = fmt::format(R"({{"line": {}, "id": )", job.line);
  append_id(json, find_id(job.text));
  json += fmt::format(R"(, "verdict": "{}")", kVerdictNames[static_cast<size_t>(verdict.kind)].first);
  if (!verdict.reason.empty()) json += R"(, "reason": )" + json_string(verdict.reason);
  if (!verdict.field.empty()) {
    json += fmt::format(R"(, "difference": {{"field": "{}")", verdict.field);
    if (verdict.step > 0) json += fmt::format(R"(, "step": {})", verdict.step);
    if (!verdict.path.empty()) json += R"(, "path": )" + json_string(verdict.path);
    json += verdict.difference.members() + '}';
  }
  return json + "}\n";
}

// Whatever came from a job is shown as JSON, so that it cannot move the terminal's cursor.
std::string as_prose(const Verdict& verdict, const JobText& job) {
  if (verdict.kind == Verdict::Kind::Same) return "";
  std::string text = fmt::format("line {}", job.line);
  if (const std::string_view id = find_id(job.text); id != "null") append_id(text += ", ", id);
  text += fmt::format(": {}\n", kVerdictNames[static_cast<size_t>(verdict.kind)].second);
  if (!verdict.reason.empty()) text += fmt::format("  because  {}\n", json_excerpt(verdict.reason));
  if (verdict.field.empty()) return text;
  text += "  in       " + (verdict.path.empty() ? verdict.field : json_string(verdict.path));
  if (verdict.step > 0) text += fmt::format(" of step {}", verdict.step);
  if (verdict.difference.line > 0) text += fmt::format(", line {}", verdict.difference.line);
  return text + fmt::format("\n  bash     {}\n  fuelsh   {}\n", verdict.difference.expected, verdict.difference.actual);
}

class VerdictCounts {
 public:
  void add(Verdict::Kind kind) { ++counts_[static_cast<size_t>(kind)]; }
  size_t agreeing() const { return of(Verdict::Kind::Same) + of(Verdict::Kind::OtherMessages); }
  size_t compared() const { return agreeing() + of(Verdict::Kind::Flagged) + of(Verdict::Kind::Different); }

  std::string summary() const {
    std::string text =
        fmt::format("{} of {} jobs compared gave bash's status, stdout and files\n", agreeing(), compared());
    for (size_t kind = 0; kind < counts_.size(); ++kind) {
      if (counts_[kind] > 0) text += fmt::format("{:8}  {}\n", counts_[kind], kVerdictNames[kind].second);
    }
    return text;
  }

 private:
  size_t of(Verdict::Kind kind) const { return counts_[static_cast<size_t>(kind)]; }

  std::array<size_t, std::size(kVerdictNames)> counts_{};
};

}  // namespace

int run_verify(const CommandLine& command) {
  if (command.operands.size() > 1) throw Error("verify takes one file of jobs, or one folder of scripts");
  if (!command.sandbox.allow_net.empty()) throw Error("--allow-net: verify gives bash no network");
  if (command.sandbox.limits.timeout_ns == kNoLimit) throw Error("--timeout: verify needs one, since bash has no fuel");
  try {
    RealMachine::check();
  } catch (const std::runtime_error& error) {
    throw Error(std::string("verify runs no job unconfined, and ") + error.what());
  }
  const std::unique_ptr<JobSource> jobs = command.operands.empty() || command.operands[0] == "-"
                                              ? jobs_in_file(STDIN_FILENO, "standard input")
                                              : jobs_at(command.operands[0], command.sandbox.limits);
  const JobRunner runner(command.sandbox, false);
  VerdictCounts counts;
  for (JobText job; jobs->next(job);) {
    const Verdict verdict = verdict_on(job, runner, command.sandbox);
    counts.add(verdict.kind);
    write_fully(STDOUT_FILENO, command.json ? as_json(verdict, job) : as_prose(verdict, job), "standard output");
  }
  if (!command.json) write_fully(STDOUT_FILENO, counts.summary(), "standard output");
  return counts.compared() > 0 && counts.agreeing() == counts.compared() ? 0 : 1;
}

}  // namespace fuelsh::cli
