// Running jq, for the commands that are jq over another format.
#pragma once

#include "builtins/jq/inputs.h"

namespace fuelsh::jq {

struct Dialect {
  Decoder decoder = nullptr;
  // Takes each output in place of the JSON printer, and gives null or a failure.
  std::optional<FunctionRef<Json(const Json&)>> encoder;
  bool stop_at_error = false;
};

Status run_filter(Process& process, const Settings& settings, const Dialect& dialect);

}  // namespace fuelsh::jq
