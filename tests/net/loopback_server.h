// An HTTP server for one test, on a thread of its own.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <thread>

namespace fuelsh::test {

class LoopbackServer {
 public:
  // From a whole request to a whole response. With an empty one, it waits for the client to hang up.
  using Handler = std::function<std::string(const std::string& request)>;

  // At 127.0.0.`last_byte`, on a free port unless one is given.
  explicit LoopbackServer(Handler handler, uint8_t last_byte = 1, uint16_t port = 0);
  ~LoopbackServer();

  uint16_t port() const { return port_; }
  const std::string& url() const { return url_; }

 private:
  void serve(int client) const;

  Handler handler_;
  int listener_;
  uint16_t port_;
  std::string url_;
  std::thread thread_;
};

}  // namespace fuelsh::test
