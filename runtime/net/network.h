// A script's only way out: one HTTP exchange at a time, with a URL that the host allows.
#pragma once

#include "runtime/net/headers.h"
#include "runtime/net/url.h"
#include "runtime/process/process.h"

namespace fuelsh {
namespace net {

inline constexpr Nanoseconds kShortestTimeout = kSecond;
inline constexpr Nanoseconds kLongestTimeout = 600 * kSecond;

struct Request {
  String method = "GET";
  Url url;
  Headers headers;
  std::optional<Bytes> body;
  Nanoseconds timeout = kLongestTimeout;
  Nanoseconds connect_timeout = 0;
  uint64_t largest_body = UINT64_MAX;  // of the response
};

enum class Failure : uint8_t {
  None,
  Malformed,  // the request could not be written as HTTP
  Denied,
  Private,  // the name leads to an address that is not public
  Unresolved,
  Connect,
  Timeout,
  Tls,
  TooLarge,
  Other,
};

// One that failed part of the way holds what had arrived.
struct Response {
  static Response failing(Failure why, String error) { return {.failure = why, .error = std::move(error)}; }
  bool failed() const { return failure != Failure::None; }
  // The status line and the headers, with the empty line after them.
  String head() const;

  int status = 0;
  String version;
  String reason;
  Headers headers;
  Bytes body;
  String address;
  Failure failure = Failure::None;
  String error;
  int curl_status = 0;
  Nanoseconds elapsed = 0;  // by the host's clock
  bool live = false;        // it came over the real network, not from a mock
};

// Checks the request, and waits for its answer while other tasks run. A redirect is not followed.
Response exchange(Process& process, const Request& request);
// Sleeps before the request that follows this response. A real server does not share the virtual clock, so for one the
// time really passes. False, at once, if the run may not wait so long (L-NET-005).
bool pause_after(Process& process, const Response& response, Nanoseconds delay);
// Why these cannot be written as HTTP; empty if they can.
String header_problem(std::string_view name, std::string_view value);

}  // namespace net

// The host's side of `exchange`.
class Network {
 public:
  virtual bool allows(const net::Url& url) const = 0;
  virtual net::Response send(const net::Request& request) = 0;
  // Sleeps until both the sandbox's clock and the host's have gone on by `delay`. False as for `pause_after`.
  virtual bool pause(Nanoseconds delay) = 0;

 protected:
  ~Network() = default;
};

}  // namespace fuelsh
