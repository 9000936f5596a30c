// A job, read from its JSON. The fields are described in docs/batch.md.
#pragma once

#include <fuelsh/sandbox.hpp>

namespace fuelsh {

struct GivenFile {
  std::string path;
  std::optional<std::string> contents;
  FileAttributes attributes;
  bool null = false;  // in an expectation: it must not exist
};

struct Expectation {
  std::optional<int> status;
  std::optional<std::string> out;
  std::optional<std::string> err;
  std::vector<GivenFile> files;
};

// One script. A job's own fields make one too, which is either its only step or the defaults of its steps.
struct JobStep {
  std::optional<std::string> name;
  std::optional<std::string> script;
  std::optional<std::string> input;
  std::optional<std::vector<std::string>> args;
  std::optional<bool> merge_output;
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
// The id of a job that may not be valid.
std::string_view find_id(std::string_view text);

}  // namespace fuelsh
