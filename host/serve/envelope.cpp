#include "host/serve/envelope.h"

#include <algorithm>

#include "host/batch/job.h"
#include "host/batch/job_format.h"
#include "runtime/base/unicode.h"

namespace fuelsh::serve {
namespace {

constexpr std::string_view kOpNames[] = {"open",  "restore", "run",     "fork",   "close",    "cancel",  "read",
                                         "write", "edit",    "changes", "export", "snapshot", "describe"};
static_assert(std::size(kOpNames) == static_cast<size_t>(Op::Describe) + 1);

Op op_named(const std::optional<std::string>& name) {
  const auto* found = std::ranges::find(kOpNames, name.value_or(""));
  if (found != std::end(kOpNames)) return static_cast<Op>(found - std::begin(kOpNames));
  std::string message = name ? "op: expected one of" : "a request needs an \"op\", one of";
  for (const std::string_view& each : kOpNames) message.append(&each == kOpNames ? " " : ", ").append(each);
  throw Error(message);
}

void read_envelope(std::string_view text, Envelope& envelope) {
  constexpr size_t kLongestName = 200;
  if (text.size() > kLongestJob) throw Error("the request is longer than 256 MiB; give large files with --overlay");
  if (!is_valid_utf8(text)) throw Error("the line is not UTF-8; send bytes as base64");
  JsonReader json(text);
  std::optional<std::string> op;
  read_members(json, [&](std::string_view key) {
    if (key == "id") envelope.id = json.skip();
    else if (key == "op") op = json.string();
    else if (key == "session") envelope.session = json.string();
    else if (key == "name") envelope.name = json.string();
    else if (key == "since") envelope.since = json.string();
    else if (key == "request") envelope.request = json.skip();
    else json.skip();
  });
  json.expect_end();
  envelope.op = op_named(op);
  const bool needs_session = envelope.op != Op::Open && envelope.op != Op::Restore;
  if (needs_session && !envelope.session) throw Error(op.value_or("") + " needs a \"session\"");
  if (!needs_session && envelope.session) throw Error("session: to choose the new session's name, give \"name\"");
  if (makes_session(envelope.op) && envelope.name && (envelope.name->empty() || envelope.name->size() > kLongestName))
    throw Error("name: it must have 1 to " + std::to_string(kLongestName) + " bytes");
}

}  // namespace

Envelope::Envelope(std::string_view text) {
  try {
    read_envelope(text, *this);
  } catch (const Error& error) {
    refusal = error.what();
    id = find_id(text.substr(0, text.size() > kLongestJob ? 4096 : text.size()));
  }
}

bool is_envelope_member(Op op, std::string_view key) {
  return key == "id" || key == "op" || key == "session" || (key == "name" && makes_session(op)) ||
         (key == "since" && op == Op::Changes) || (key == "request" && op == Op::Cancel);
}

}  // namespace fuelsh::serve
