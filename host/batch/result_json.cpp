#include "host/batch/result_json.h"

#include <fuelsh/batch.hpp>

#include "host/api/json.h"

namespace fuelsh {
namespace {

void append_trap(std::string& out, const Trap& trap) {
  out.append(R"({"kind": ")").append(trap.kind).append(R"(", "line": )").append(std::to_string(trap.line));
  append_json_string(out += ", \"message\": ", trap.message);
  out += ", \"stack\": [";
  for (const StackFrame& call : trap.stack) {
    append_json_string(out += out.ends_with('[') ? "{\"function\": " : ", {\"function\": ", call.function);
    out.append(", \"line\": ").append(std::to_string(call.line)).append("}");
  }
  out += "]}";
}

}  // namespace

void append_outcome(std::string& out, const Outcome& outcome, bool with_output) {
  append_outcome(out, outcome, with_output ? std::optional(ShownOutput{outcome.out, outcome.err}) : std::nullopt);
}

void append_outcome(std::string& out, const Outcome& outcome, std::optional<ShownOutput> shown) {
  out.append("\"status\": ").append(std::to_string(outcome.status));
  if (shown) {
    append_json_bytes(out += ", ", "stdout", shown->out);
    append_json_bytes(out += ", ", "stderr", shown->err);
  }
  out.append(", \"fuel\": ").append(std::to_string(outcome.fuel));
  out.append(", \"peak_memory\": ").append(std::to_string(outcome.peak_memory)).append(", \"trap\": ");
  if (outcome.trap) append_trap(out, *outcome.trap);
  else out += "null";
  if (outcome.orphans > 0) out.append(", \"orphans\": ").append(std::to_string(outcome.orphans));
  if (outcome.dropped > 0) out.append(", \"dropped\": ").append(std::to_string(outcome.dropped));
  if (outcome.jobs > 0) out.append(", \"jobs\": ").append(std::to_string(outcome.jobs));
  if (outcome.unsupported.empty()) return;
  out += ", \"unsupported\": [";
  for (const Gap& gap : outcome.unsupported) {
    out.append(out.ends_with('[') ? "" : ", ").append("{\"line\": ").append(std::to_string(gap.line));
    append_json_string(out += ", \"command\": ", gap.command);
    append_json_string(out += ", \"what\": ", gap.what);
    out += '}';
  }
  out += ']';
}

std::string to_json(const Outcome& outcome) {
  std::string json = "{";
  append_outcome(json, outcome, true);
  return json += '}';
}

}  // namespace fuelsh
