// A job, read from its JSON. The fields are described in docs/batch.md.
#pragma once

#include <fuelsh/sandbox.hpp>

#include "host/api/json.h"
#include "host/batch/expected_text.h"

namespace fuelsh {

struct GivenFile {
  std::string path;
  std::optional<std::string> contents;
  FileAttributes attributes;
  bool null = false;                          // in an expectation: it must not exist
  std::optional<ExpectedText> expected = {};  // there, in place of `contents`
};

struct Expectation {
  std::optional<int> status;
  std::optional<ExpectedText> out;
  std::optional<ExpectedText> err;
  std::vector<GivenFile> files;
};

// One script. A job's own fields make one too, which is either its only step or the defaults of its steps.
struct JobStep {
  std::optional<std::string> name;
  std::optional<std::string> user;  // only for one of `steps`
  std::optional<std::string> script;
  std::optional<std::string> input;
  std::optional<std::vector<std::string>> args;
  std::optional<bool> merge_output;
  std::optional<bool> truncate_output;
  std::vector<std::pair<uint64_t Limits::*, uint64_t>> limits;
  std::optional<Expectation> expect;
};

struct BatchJob : JobStep {
  std::string_view id = "null";  // as it is written
  SandboxOptions sandbox;
  std::vector<GivenFile> files;
  std::vector<JobStep> steps;
  std::optional<std::vector<std::string>> collect;
  bool changes = false;
};

// Throws Error, naming the field. The limits of `defaults` are also ceilings.
BatchJob read_job(std::string_view text, const SandboxOptions& defaults);
// The same for part of a job, which needs no script. `intercept` sees each member first, and says if it has read it.
using MemberReader = FunctionRef<bool(std::string_view key, JsonReader& json)>;
BatchJob read_job_fields(std::string_view text, const SandboxOptions& defaults, MemberReader intercept);
// Shows the key of each member that is not null, and puts it before any error.
void read_members(JsonReader& json, FunctionRef<void(std::string_view key)> read);
Limits limits_of(const BatchJob& job, const JobStep& step);
// The id of a job that may not be valid.
std::string_view find_id(std::string_view text);

}  // namespace fuelsh
