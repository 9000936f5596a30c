#include "host/batch/job_format.h"

#include <algorithm>
#include <charconv>

#include "host/api/json.h"
#include "host/batch/limits.h"
#include "runtime/base/text.h"
#include "runtime/base/unicode.h"
#include "runtime/vfs/files.h"

namespace fuelsh {
namespace {

// Each step has a budget of its own, so their number is what bounds a job.
constexpr size_t kMostSteps = 100;
constexpr size_t kMostPatterns = 1000;
constexpr const char* kFolderHasNoContents = "a name that ends in / is a folder, which has no contents";

std::string string_or_number(JsonReader& json) {
  return json.peek() == '"' ? json.string() : std::string(json.number());
}

// Puts the name before any error.
template <class F>
void within(std::string_view name, F&& read) {
  try {
    read();
  } catch (const Error& error) {
    throw Error(std::string(name.substr(0, 100)) + ": " + error.what());
  }
}

template <class F>
void members(JsonReader& json, F&& read) {
  json.object([&](const std::string& key) {
    if (!json.take_null()) within(key, [&] { read(std::string_view(key)); });
  });
}

// The value of the field NAME or NAME_base64.
bool read_bytes(JsonReader& json, std::string_view key, std::string_view name, std::optional<std::string>& bytes) {
  if (!key.starts_with(name) || (key.size() > name.size() && key.substr(name.size()) != "_base64")) return false;
  if (bytes) throw Error(std::string(name) + " is given twice");
  bytes = key.size() == name.size() ? json.string() : decode_base64(json.string());
  return true;
}

uint32_t read_mode(JsonReader& json) {
  const bool octal = json.peek() == '"';
  const std::string text = string_or_number(json);
  uint32_t mode = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), mode, octal ? 8 : 10);
  if (error != std::errc() || stop != text.data() + text.size() || mode > 07777)
    throw Error("expected permission bits, such as \"755\"");
  // JSON has no octal. 493 is what a program makes of 0o755, and 755 is what a person types.
  const bool looks_octal = text.find_first_of("89") == kNowhere && mode > 0777;
  if (!octal && (looks_octal || mode == 400 || mode == 440 || mode == 444 || mode == 500))
    throw Error("a number is read as decimal; for octal, write \"" + text + "\"");
  return mode;
}

int64_t read_time(JsonReader& json) {
  const std::string text = string_or_number(json);
  const size_t point = text.find('.');
  std::string fraction = point == kNowhere ? "0" : text.substr(point + 1);
  const std::string_view zone = fraction.ends_with('Z') ? "Z" : "";
  fraction.resize(fraction.size() - zone.size());
  if (!all_digits(fraction)) return parse_epoch(text);
  fraction.resize(9, '0');
  return parse_epoch(text.substr(0, point).append(zone)) + parse_integer(fraction).value_or(0);
}

void read_file(JsonReader& json, GivenFile& file) {
  if ((file.null = json.take_null())) return;
  if (json.peek() != '{') file.contents = json.string();
  else
    members(json, [&](std::string_view key) {
      if (key == "mode") file.attributes.mode = read_mode(json);
      else if (key == "mtime") file.attributes.modified_ns = read_time(json);
      else if (key != "text" && key != "base64") throw Error("unknown field");
      else if (file.contents) throw Error("give \"text\" or \"base64\", not both");
      else file.contents = key == "text" ? json.string() : decode_base64(json.string());
    });
  if (file.path.ends_with('/') && file.contents && !file.contents->empty()) throw Error(kFolderHasNoContents);
}

void read_files(JsonReader& json, std::vector<GivenFile>& files) {
  json.object(
      [&](const std::string& path) { within(path, [&] { read_file(json, files.emplace_back(GivenFile{path})); }); });
}

int read_status(JsonReader& json) {
  std::string text = string_or_number(json);
  if (text.ends_with(".0")) text.resize(text.size() - 2);  // as a data frame writes a column that has gaps
  const std::optional<int64_t> status = parse_integer(text);
  if (!status || *status < 0 || *status > 255) throw Error("expected a whole number from 0 to 255");
  return static_cast<int>(*status);
}

// A string, or an object that says how to compare. `other` reads any further member of that.
std::optional<ExpectedText> read_expected_text(JsonReader& json, FunctionRef<void(std::string_view key)> other) {
  using Kind = ExpectedText::Kind;
  if (json.peek() != '{') return ExpectedText{json.string()};
  ExpectedText expected;
  int given = 0;
  const auto give = [&](Kind kind, std::string_view text) {
    if (++given > 1) throw Error("give only one of text, base64, pattern, json and json_lines");
    expected.kind = kind;
    expected.text = text;
  };
  json.object([&](const std::string& key) {
    within(key, [&] {
      if (key == "json") give(Kind::Json, json.skip());  // where null is a value like any other
      else if (json.take_null()) return;
      else if (key == "text") give(Kind::Text, json.string());
      else if (key == "base64") give(Kind::Text, decode_base64(json.string()));
      else if (key == "pattern") give(Kind::Pattern, json.string());
      else if (key == "json_lines" && json.peek() != '[') throw Error("expected an array");
      else if (key == "json_lines") give(Kind::JsonLines, json.skip());
      else if (key == "ignore_trailing_space") expected.ignore_trailing_space = json.boolean();
      else if (key == "ignore_line_order") expected.ignore_line_order = json.boolean();
      else other(key);
    });
  });
  if (given == 0 && expected.is_loose()) throw Error("there is no text to compare with");
  if (expected.ignore_line_order && expected.kind != Kind::Text) throw Error("ignore_line_order is only for a text");
  return given > 0 ? std::optional(std::move(expected)) : std::nullopt;
}

// The value of the field NAME or NAME_base64.
bool read_expected_output(JsonReader& json, std::string_view key, std::string_view name,
                          std::optional<ExpectedText>& expected) {
  if (!key.starts_with(name)) return false;
  if (expected) throw Error(std::string(name) + " is given twice");
  if (key == name) expected = read_expected_text(json, [](std::string_view /*key*/) { throw Error("unknown field"); });
  else if (key.substr(name.size()) == "_base64") expected = ExpectedText{decode_base64(json.string())};
  else return false;
  if (!expected) throw Error("there is no text to compare with");
  return true;
}

void read_expected_file(JsonReader& json, GivenFile& file) {
  if ((file.null = json.take_null())) return;
  file.expected = read_expected_text(json, [&](std::string_view key) {
    if (key != "mode") throw Error(key == "mtime" ? "a time cannot be expected" : "unknown field");
    file.attributes.mode = read_mode(json);
  });
  if (file.path.ends_with('/') && file.expected && !file.expected->text.empty()) throw Error(kFolderHasNoContents);
}

void read_expectation(JsonReader& json, Expectation& expect) {
  const auto read_path = [&](const std::string& path) {
    within(path, [&] { read_expected_file(json, expect.files.emplace_back(GivenFile{path})); });
  };
  members(json, [&](std::string_view key) {
    if (key == "status") expect.status = read_status(json);
    else if (key == "files") json.object(read_path);
    else if (!read_expected_output(json, key, "stdout", expect.out) &&
             !read_expected_output(json, key, "stderr", expect.err))
      throw Error("unknown field");
  });
}

void read_limits(JsonReader& json, const Limits& ceilings, JobStep& step) {
  members(json, [&](std::string_view key) {
    const auto* info = std::ranges::find(kLimits, key, &LimitInfo::field);
    if (info == std::end(kLimits)) throw Error("unknown limit");
    const uint64_t limit = parse_limit(string_or_number(json), info->unit);
    if (limit > ceilings.*info->member)
      throw Error("more than this batch allows (raise it with " + std::string(info->flag) + ")");
    step.limits.emplace_back(info->member, limit);
  });
}

void read_step_field(JsonReader& json, std::string_view key, const Limits& ceilings, JobStep& step) {
  if (read_bytes(json, key, "script", step.script) || read_bytes(json, key, "stdin", step.input)) return;
  if (key == "args") {
    std::vector<std::string>& args = step.args.emplace();
    json.array([&] { args.push_back(string_or_number(json)); });
  } else if (key == "limits") read_limits(json, ceilings, step);
  else if (key == "merge_output") step.merge_output = json.boolean();
  else if (key == "truncate_output") step.truncate_output = json.boolean();
  else if (key == "expect") read_expectation(json, step.expect.emplace());
  else throw Error("unknown field");
}

void read_steps(JsonReader& json, const Limits& ceilings, std::vector<JobStep>& steps) {
  json.array([&] {
    if (steps.size() == kMostSteps) throw Error("more than " + std::to_string(kMostSteps));
    JobStep& step = steps.emplace_back();
    within("step " + std::to_string(steps.size()), [&] {
      members(json, [&](std::string_view key) {
        if (key == "name") step.name = json.string();
        else if (key == "user") step.user = string_or_number(json);
        else read_step_field(json, key, ceilings, step);
      });
      if (!step.script) throw Error("a step needs a \"script\"");
    });
  });
  if (steps.empty()) throw Error("there are none");
}

void read_patterns(JsonReader& json, std::vector<std::string>& patterns) {
  const auto read_one = [&] {
    if (patterns.size() == kMostPatterns) throw Error("more than " + std::to_string(kMostPatterns) + " patterns");
    const std::string& pattern = patterns.emplace_back(json.string());
    if (pattern.empty() || pattern.size() > Files::kLongestPath)
      throw Error("a pattern must have 1 to " + std::to_string(Files::kLongestPath) + " bytes");
  };
  if (json.peek() == '"') read_one();
  else json.array(read_one);
}

}  // namespace

void read_members(JsonReader& json, FunctionRef<void(std::string_view key)> read) { members(json, read); }

BatchJob read_job_fields(std::string_view text, const SandboxOptions& defaults, MemberReader intercept) {
  if (!is_valid_utf8(text)) throw Error("the line is not UTF-8; save the file as UTF-8, and send bytes as base64");
  BatchJob job{.sandbox = defaults};
  JsonReader json(text);
  members(json, [&](std::string_view key) {
    if (intercept(key, json)) return;
    if (key == "id") job.id = json.skip();
    else if (key == "files") read_files(json, job.files);
    else if (key == "env")
      members(json, [&](std::string_view name) { job.sandbox.env.emplace_back(name, string_or_number(json)); });
    else if (key == "cwd") job.sandbox.cwd = json.string();
    else if (key == "epoch") job.sandbox.epoch_ns = read_time(json);
    else if (key == "seed") job.sandbox.seed = parse_seed(string_or_number(json));
    else if (key == "linux") job.sandbox.as_linux = json.boolean();
    else if (key == "sh") job.sandbox.sh = parse_sh(json.string());
    else if (key == "user") job.sandbox.user = string_or_number(json);
    else if (key == "image") job.sandbox.image = defaults.images.at(json.string());
    else if (key == "steps") read_steps(json, defaults.limits, job.steps);
    else if (key == "collect") read_patterns(json, job.collect.emplace());
    else if (key == "changes") job.changes = json.boolean();
    else read_step_field(json, key, defaults.limits, job);
  });
  if (json.peek() == '{') throw Error("another job follows on this line; each needs its own, ending in LF or CRLF");
  json.expect_end();
  for (const auto& [member, limit] : job.limits) job.sandbox.limits.*member = limit;
  return job;
}

BatchJob read_job(std::string_view text, const SandboxOptions& defaults) {
  BatchJob job = read_job_fields(text, defaults, [](std::string_view /*key*/, JsonReader& /*json*/) { return false; });
  if (job.steps.empty() && !job.script) throw Error("a job needs a \"script\"");
  if (!job.steps.empty() && job.script) throw Error("a job has a \"script\" or \"steps\", not both");
  if (!job.steps.empty() && job.input && !job.input->empty()) throw Error("stdin: give it to the step that reads it");
  return job;
}

Limits limits_of(const BatchJob& job, const JobStep& step) {
  Limits limits = job.sandbox.limits;
  for (const auto& [member, limit] : step.limits) limits.*member = limit;
  return limits;
}

std::string_view find_id(std::string_view text) {
  std::string_view id = "null";
  try {
    JsonReader json(text);
    json.object([&](const std::string& key) {
      if (const std::string_view value = json.skip(); key == "id" && is_valid_utf8(value)) id = value;
    });
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the caller is reporting an error already
  }
  return id;
}

}  // namespace fuelsh
