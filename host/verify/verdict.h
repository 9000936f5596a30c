// One job, run here and on the machine's own bash.
#pragma once

#include "host/batch/expected_text.h"
#include "host/batch/job.h"

namespace fuelsh::cli {

struct Verdict {
  enum class Kind : uint8_t {
    Same,
    OtherMessages,  // only stderr differs
    Flagged,        // it differs, and the result's `unsupported` says that it might
    Different,
    Varies,  // bash does not agree with itself
    Skipped,
  };

  Kind kind = Kind::Same;
  std::string field = {};          // that differs first: status, stdout, files or stderr
  size_t step = 0;                 // from 1; 0 if the job has no steps
  std::string path = {};           // of the file
  TextDifference difference = {};  // what was expected is bash's
  std::string reason = {};         // why it was skipped, or what was unsupported
};

// `defaults` are the runner's.
Verdict verdict_on(const JobText& text, const JobRunner& runner, const SandboxOptions& defaults);

}  // namespace fuelsh::cli
