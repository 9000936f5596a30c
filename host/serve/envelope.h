// The members of a request that say where it goes. The rest is read by the session that gets it.
#pragma once

#include "host/api/json.h"

namespace fuelsh::serve {

enum class Op : uint8_t {
  Open,
  Restore,
  Run,
  Fork,
  Close,
  Cancel,
  Read,
  Write,
  Edit,
  Changes,
  Export,
  Snapshot,
  Describe
};

struct Envelope {
  // Never throws: what is wrong is the `refusal`, and what could be read is kept.
  explicit Envelope(std::string_view text);

  std::string id = "null";  // as JSON
  Op op = Op::Describe;
  std::optional<std::string> session;
  std::optional<std::string> name;     // of the session to make
  std::optional<std::string> since;    // the session to compare with
  std::optional<std::string> request;  // the id of the one turn to cancel
  std::string refusal;
};

constexpr bool makes_session(Op op) { return op == Op::Open || op == Op::Restore || op == Op::Fork; }
bool is_envelope_member(Op op, std::string_view key);

}  // namespace fuelsh::serve
