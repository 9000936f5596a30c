// Between the server, which decides what runs when, and whatever holds the sessions: this process, or a confined one.
//
// A request is carried out by one order or, if it is a long turn, by an order for each slice of it. So a thread or a
// worker is never kept from other sessions for long, and a turn can be cancelled without anyone being interrupted.
#pragma once

#include "host/serve/envelope.h"

namespace fuelsh::serve {

// It and Progress go down a pipe as they are.
struct Order {
  Op op = Op::Run;
  bool continues = false;  // the turn that an earlier order began
  bool cancels = false;
  uint64_t session = 0;
  uint64_t other = 0;  // the session that a fork makes, or that changes are since
  uint64_t fuel = 0;
  uint64_t memory = 0;  // how much more the session may come to hold
};

struct Progress {
  // With Lost, the session is not there.
  enum class State : uint8_t { Done, Failed, Lost, Paused, Waiting };

  State state = State::Done;
  int64_t sleep_ns = 0;
  // Bytes held by the session alone, by the fork that it made, and by all that the backend's sessions share.
  uint64_t held = 0;
  uint64_t fork_held = 0;
  uint64_t shared = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;
  // Appends the reply's members, each after a comma; or only the message, if it Failed or is Lost.
  virtual Progress advance(const Order& order, std::string_view request, std::string& reply) = 0;
};

}  // namespace fuelsh::serve
