#include "host/batch/job.h"

#include <algorithm>

#include "host/api/json.h"
#include "host/batch/limits.h"
#include "runtime/base/unicode.h"

namespace fuelsh {
namespace {

struct Job {
  std::optional<std::string> script;
  SandboxOptions sandbox;
  RunOptions run;
  std::vector<std::pair<std::string, std::string>> files;
};

std::string string_or_number(JsonReader& json) {
  return json.peek() == '"' ? json.string() : std::string(json.number());
}

// Puts the member's name before any error in it.
void members(JsonReader& json, FunctionRef<void(const std::string&)> read) {
  json.object([&](const std::string& key) {
    try {
      if (!json.take_null()) read(key);
    } catch (const Error& error) {
      throw Error(key.substr(0, 100) + ": " + error.what());
    }
  });
}

void read_limits(JsonReader& json, const Limits& ceilings, Limits& limits) {
  members(json, [&](const std::string& key) {
    const auto* info = std::ranges::find(kLimits, key, &LimitInfo::field);
    if (info == std::end(kLimits)) throw Error("unknown limit");
    limits.*info->member = parse_limit(string_or_number(json), info->unit);
    if (limits.*info->member > ceilings.*info->member)
      throw Error("more than this batch allows (raise it with " + std::string(info->flag) + ")");
  });
}

std::string read_file(JsonReader& json) {
  if (json.peek() != '{') return json.string();
  std::string contents;
  members(json, [&](const std::string& key) {
    if (key != "text" && key != "base64") throw Error("unknown field");
    contents = key == "text" ? json.string() : decode_base64(json.string());
  });
  return contents;
}

Job read_job(std::string_view line, const SandboxOptions& defaults, std::string_view& id) {
  if (!is_valid_utf8(line)) throw Error("the line is not UTF-8");
  Job job{.sandbox = defaults};
  JsonReader json(line);
  members(json, [&](const std::string& key) {
    if (key == "id") id = json.skip();
    else if (key == "script") job.script = json.string();
    else if (key == "files")
      members(json, [&](const std::string& path) { job.files.emplace_back(path, read_file(json)); });
    else if (key == "args") json.array([&] { job.run.args.push_back(string_or_number(json)); });
    else if (key == "env")
      members(json, [&](const std::string& name) { job.sandbox.env.emplace_back(name, string_or_number(json)); });
    else if (key == "cwd") job.sandbox.cwd = json.string();
    else if (key == "stdin") job.run.input = json.string();
    else if (key == "stdin_base64") job.run.input = decode_base64(json.string());
    else if (key == "limits") read_limits(json, defaults.limits, job.sandbox.limits);
    else if (key == "epoch") job.sandbox.epoch_ns = parse_epoch(string_or_number(json));
    else if (key == "seed") job.sandbox.seed = parse_seed(string_or_number(json));
    else throw Error("unknown field");
  });
  json.expect_end();
  if (!job.script) throw Error("a job needs a \"script\"");
  return job;
}

// An error may have stopped the reading before it reached the id.
std::string_view find_id(std::string_view line) {
  std::string_view id = "null";
  try {
    JsonReader json(line);
    json.object([&](const std::string& key) {
      if (const std::string_view value = json.skip(); key == "id" && is_valid_utf8(value)) id = value;
    });
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller is reporting an error already
  }
  return id;
}

Sandbox make_sandbox(const Job& job) {
  Sandbox sandbox(job.sandbox);
  for (const auto& [path, contents] : job.files) {
    if (path.ends_with('/')) sandbox.make_directory(path);
    else sandbox.write_file(path, contents);
  }
  return sandbox;
}

Outcome run_script(Sandbox& sandbox, Job& job, const JobRunner& runner) {
  Run run = sandbox.start(std::move(job.script).value_or(""), std::move(job.run));
  for (Step step{}; (step = run.step(1'000'000)) != Step::Done;) {
    if (runner.cancelled()) run.cancel();
    else if (step != Step::Paused) run.wait();
  }
  return std::move(run.outcome());
}

}  // namespace

JobRunner::JobRunner(const SandboxOptions& defaults, bool timing) : defaults_(defaults), timing_(timing) {
  const Sandbox check(defaults);
}

JobRunner::~JobRunner() = default;

bool answer_job(std::string_view line, uint64_t number, const SandboxOptions& defaults, std::string& out) {
  return JobRunner(defaults, false).answer({std::string(line), number}, out);
}

bool JobRunner::answer(const JobText& text, std::string& out) const {
  const std::string_view line = text.text;
  try {
    std::string_view id = "null";
    Job job = read_job(line, defaults_, id);
    Sandbox sandbox = make_sandbox(job);
    const Outcome outcome = run_script(sandbox, job, *this);
    append_outcome(out.append("{\"id\": ").append(id).append(", "), outcome, true);
    out += "}\n";
    return true;
  } catch (const Error& error) {
    out.append("{\"line\": ").append(std::to_string(text.line)).append(", \"id\": ").append(find_id(line));
    append_json_string(out += ", \"error\": ", error.what());
    out += "}\n";
    return false;
  }
}

}  // namespace fuelsh
