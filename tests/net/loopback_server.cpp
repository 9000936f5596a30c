#include "tests/net/loopback_server.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>

namespace fuelsh::test {

LoopbackServer::LoopbackServer(Handler handler, uint8_t last_byte, uint16_t port)
    : handler_(std::move(handler)), listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in address{.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(0x7f000000 + last_byte)}};
  socklen_t size = sizeof address;
  auto* const general = reinterpret_cast<sockaddr*>(&address);
  if (bind(listener_, general, size) != 0 || listen(listener_, 16) != 0 || getsockname(listener_, general, &size) != 0)
    throw std::runtime_error("cannot listen on loopback");
  port_ = ntohs(address.sin_port);
  url_ = "http://127.0.0." + std::to_string(last_byte) + ':' + std::to_string(port_);
  thread_ = std::thread([this] {
    for (;;) {
      if (const int client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC); client >= 0) {
        serve(client);
        close(client);
      } else if (errno == EMFILE) {  // a test has taken them all for a moment
        std::this_thread::yield();
      } else {
        return;
      }
    }
  });
}

LoopbackServer::~LoopbackServer() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void LoopbackServer::serve(int client) const {
  std::string request;
  const auto read_more = [&] {
    char block[1 << 14];
    const ssize_t count = recv(client, block, sizeof block, 0);
    if (count > 0) request.append(block, static_cast<size_t>(count));
    return count > 0;
  };
  size_t head = 0;
  while ((head = request.find("\r\n\r\n")) == std::string::npos) {
    if (!read_more()) return;
  }
  const std::string key = "\r\nContent-Length: ";
  const size_t at = request.find(key);
  const size_t size = head + 4 + (at < head ? std::stoul(request.substr(at + key.size(), 20)) : 0);
  while (request.size() < size && read_more()) {
  }
  const std::string response = handler_(request);
  send(client, response.data(), response.size(), MSG_NOSIGNAL);
  while (response.empty() && read_more()) {
  }
}

}  // namespace fuelsh::test
