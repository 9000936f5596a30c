// The Debug Adapter Protocol's framing, over standard input and output: a Content-Length header, and then JSON.
#pragma once

#include <optional>
#include <string>

#include "host/api/json.h"

namespace fuelsh::cli {

// Writes an object, a member at a time.
class DapObject {
 public:
  DapObject& text(std::string_view name, std::string_view value);
  DapObject& number(std::string_view name, int64_t value) { return raw(name, std::to_string(value)); }
  DapObject& flag(std::string_view name, bool value) { return raw(name, value ? "true" : "false"); }
  DapObject& object(std::string_view name, const DapObject& value) { return raw(name, value.json()); }
  DapObject& list(std::string_view name, const std::vector<DapObject>& items);
  std::string json() const { return '{' + members_ + '}'; }

 private:
  DapObject& raw(std::string_view name, std::string_view json);

  std::string members_;
};

class DapWire {
 public:
  // The next message, or nothing if the client has gone. Throws Error if what comes is not the protocol.
  std::optional<std::string> receive();
  // Whether there is input, after waiting for at most this long.
  bool has_input(int64_t timeout_ns = 0) const;
  void send(DapObject message);
  void send_event(std::string_view name, const DapObject& body = {});

 private:
  std::string unread_;
  int64_t sent_ = 0;
};

}  // namespace fuelsh::cli
