// HTTP for curl, wget and http. Nothing is allowed unless SandboxOptions::allow_net lists it.
#pragma once

#include <fuelsh/common.hpp>
#include <functional>
#include <string_view>
#include <vector>

namespace fuelsh {

using HttpHeaders = std::vector<std::pair<std::string, std::string>>;

// One exchange. Each redirect is another.
struct HttpRequest {
  std::string method;
  std::string url;
  HttpHeaders headers;
  std::string body;
  int64_t timeout_ns = 0;
  std::vector<std::string> addresses;  // the host's, resolved and checked: connect to these only
  uint64_t most_bytes = 0;             // that the run could hold of a response
};

struct HttpResponse {
  enum class Failure : uint8_t { None, Connect, Timeout, Tls, TooLarge, Other };

  int status = 0;
  HttpHeaders headers;
  std::string body;
  Failure failure = Failure::None;
  std::string error;  // why, if it failed
};

// Carries requests that the allowlist has passed. Sandboxes on several threads may call it at once.
class FUELSH_EXPORT HttpTransport {
 public:
  virtual ~HttpTransport() = default;

  // The numeric addresses of a name; none if it is unknown.
  virtual std::vector<std::string> resolve(const std::string& host) = 0;
  // Must not follow redirects, and should give up soon after `abandoned` returns true.
  virtual HttpResponse send(const HttpRequest& request, const std::function<bool()>& abandoned) = 0;
};

}  // namespace fuelsh
