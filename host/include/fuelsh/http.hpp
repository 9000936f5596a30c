// HTTP for curl, wget and http. Nothing is allowed unless SandboxOptions::allow_net lists it.
#pragma once

#include <fuelsh/common.hpp>
#include <functional>
#include <memory>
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
  int64_t connect_timeout_ns = 0;      // 0 leaves only the other
  // For use inside `send`: has the run pay for this many bytes of response in all, before they are kept. False means
  // give up. A transport that never asks is held to `most_bytes`, and the run pays afterwards.
  std::function<bool(uint64_t bytes)> may_hold;
};

struct HttpResponse {
  enum class Failure : uint8_t { None, Connect, Timeout, Tls, TooLarge, Other };

  int status = 0;
  HttpHeaders headers;
  std::string body;
  Failure failure = Failure::None;
  std::string error;  // why, if it failed
  // The rest may be left out.
  int curl_status = 0;  // curl's exit status for the failure, where that says more
  std::string version;  // "1.1", "2"
  std::string reason;   // the status line's words
  std::string address;  // that was connected to
};

// Carries requests that the allowlist has passed. It is called on threads of fuelsh's own, several at once, and is kept
// alive until a call returns, which may be after the run is over. An exception is that request's failure.
class FUELSH_EXPORT HttpTransport {
 public:
  virtual ~HttpTransport() = default;

  // The numeric addresses of a name; none if it is unknown.
  virtual std::vector<std::string> resolve(const std::string& host) = 0;
  // Must not follow redirects, and should give up soon after `abandoned` returns true.
  virtual HttpResponse send(const HttpRequest& request, const std::function<bool()>& abandoned) = 0;
};

// The default transport, for a host that wraps it or trusts other certificate authorities than the system's.
// Null in the WebAssembly build.
FUELSH_EXPORT std::shared_ptr<HttpTransport> libcurl_transport(std::string ca_file = {});

}  // namespace fuelsh
