#include "runtime/net/network.h"

namespace fuelsh::net {
namespace {

// What would let a request reach, or show, more than its URL says. Empty if there is nothing.
String forbidden_part(const Request& request) {
  // A tunnel leads anywhere, and a trace echoes the credentials that the host adds.
  for (const std::string_view method : {"CONNECT", "TRACE", "TRACK"}) {
    if (same_name(request.method, method)) return formatted("the method {}", method);
  }
  const Url& url = request.url;
  for (const auto& [name, value] : request.headers) {
    if (same_name(name, "Host") && !same_name(value, url.authority()) &&
        !same_name(value, formatted("{}:{}", url.host, url.port)))
      return "a Host header that differs from the URL";
    // With either, the end of a body could be read as a second request.
    if (same_name(name, "Transfer-Encoding")) return "a Transfer-Encoding header";
    if (same_name(name, "Content-Length") && value != formatted("{}", request.body ? request.body->size() : 0))
      return "a Content-Length header that differs from the body";
  }
  return {};
}

}  // namespace

String Response::head() const { return formatted("HTTP/{} {} {}\r\n{}\r\n", version, status, reason, headers.lines()); }

String header_problem(std::string_view name, std::string_view value) {
  if (!is_token(name)) return "a header's name must be letters, digits and HTTP's few marks, such as - and _";
  return is_header_value(value) ? String() : formatted("the header {} holds a line break or a NUL byte", name);
}

bool pause_after(Process& process, const Response& response, Nanoseconds delay) {
  if (!response.live) {
    process.scheduler().sleep_until(later(process.now(), delay));
    return true;
  }
  if (process.kernel().network->pause(delay)) return true;
  process.kernel().note_unsupported(
      process.name, formatted("waiting more than {} seconds between requests (L-NET-005)", kLongestTimeout / kSecond));
  return false;
}

Response exchange(Process& process, const Request& request) {
  Kernel& kernel = process.kernel();
  const auto deny = [&](std::string_view what, String error) {
    kernel.note_unsupported(process.name, what);
    return Response::failing(Failure::Denied, std::move(error));
  };
  if (kernel.network == nullptr || !kernel.network->allows(request.url)) {
    const String place = request.url.origin() + request.url.path;
    return deny(formatted("a request to {}, which --allow-net does not list (L-NET-002)", place),
                formatted("{} is not on the allowlist (add it with --allow-net)", place));
  }
  if (!is_token(request.method)) return Response::failing(Failure::Malformed, "the method must be a single word");
  for (const auto& [name, value] : request.headers) {
    String problem = header_problem(name, value);
    if (!problem.empty()) return Response::failing(Failure::Malformed, std::move(problem));
  }
  if (const String part = forbidden_part(request); !part.empty())
    return deny(formatted("{} (L-NET-002)", part), formatted("{} is not allowed in fuelsh", part));
  Response response = kernel.network->send(request);
  if (response.failure == Failure::Private)
    kernel.note_unsupported(process.name, formatted("{}, which has a private address (L-NET-002)", request.url.host));
  return response;
}

}  // namespace fuelsh::net
