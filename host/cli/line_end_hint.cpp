#include "host/cli/line_end_hint.h"

#include "host/batch/job.h"

namespace fuelsh::cli {

// A script may mean to hold a carriage return, as in a here-document for HTTP. It is another matter if a file's first
// line ends in one.
LineEndHint::LineEndHint(std::string_view script, const RunOptions& options)
    : name_(options.from_file ? options.name + ": " : ""),
      hint_(line_end_hint(script)),
      saved_that_way_(!hint_.empty() && options.from_file && script.find('\r') < script.find('\n')) {}

void LineEndHint::see_output(std::string_view bytes) {
  if (!hint_.empty() && bytes.find(hint_) != std::string_view::npos) hint_ = {};
}

std::string LineEndHint::after(const Outcome& outcome) const {
  if (hint_.empty() || (!saved_that_way_ && outcome.status == 0)) return "";
  return "fuelsh: note: " + name_ + std::string(hint_) + '\n';
}

}  // namespace fuelsh::cli
