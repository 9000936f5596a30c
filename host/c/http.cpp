// The host's own HTTP transport, and the requests and responses that it and the hooks see.
#include "host/c/handles.h"

namespace fuelsh::c {

FUELSH_HANDLE(fuelsh_addresses, std::vector<std::string>);

namespace {

class CallbackTransport final : public HttpTransport {
 public:
  CallbackTransport(fuelsh_resolve_fn resolve, fuelsh_send_fn send, UserData user)
      : resolve_(required(resolve, "resolver")), send_(required(send, "sender")), user_(std::move(user)) {}

  std::vector<std::string> resolve(const std::string& host) override {
    std::vector<std::string> addresses;
    resolve_(user_.get(), host.c_str(), lend<fuelsh_addresses>(addresses));
    return addresses;
  }

  HttpResponse send(const HttpRequest& request, const std::function<bool()>& abandoned) override {
    HttpResponse response;
    const RequestHandle shown{request, &abandoned};
    send_(user_.get(), lend<const fuelsh_request>(shown), lend<fuelsh_response>(response));
    if (response.status == 0 && response.failure == HttpResponse::Failure::None)
      return {.failure = HttpResponse::Failure::Other, .error = "the host's transport gave no response"};
    return response;
  }

 private:
  fuelsh_resolve_fn resolve_;
  fuelsh_send_fn send_;
  UserData user_;
};

std::string HttpResponse::* detail_field(int detail) {
  constexpr std::string HttpResponse::* kFields[] = {&HttpResponse::version, &HttpResponse::reason,
                                                     &HttpResponse::address};
  return kFields[checked_choice(detail, FUELSH_DETAIL_ADDRESS, "detail")];
}

}  // namespace
}  // namespace fuelsh::c

using namespace fuelsh;
using namespace fuelsh::c;

int fuelsh_options_set_transport(fuelsh_options* options, fuelsh_resolve_fn resolve, fuelsh_send_fn send, void* user,
                                 fuelsh_release_fn release) {
  return guarded([&] {
    const UserData held = user_data(user, release);
    from(options).sandbox.transport = std::make_shared<CallbackTransport>(resolve, send, held);
  });
}

int fuelsh_options_set_ca_file(fuelsh_options* options, const char* host_path) {
  return guarded([&] { from(options).sandbox.transport = libcurl_transport(required(host_path, "path")); });
}

int fuelsh_addresses_add(fuelsh_addresses* addresses, const char* address) {
  return guarded([&] { from(addresses).emplace_back(required(address, "address")); });
}

const char* fuelsh_request_method(const fuelsh_request* request) {
  return guarded([&] { return from(request).request.method.c_str(); });
}

const char* fuelsh_request_url(const fuelsh_request* request) {
  return guarded([&] { return from(request).request.url.c_str(); });
}

const fuelsh_pairs* fuelsh_request_headers(const fuelsh_request* request) {
  return guarded([&] { return lend<const fuelsh_pairs>(from(request).request.headers); });
}

const char* fuelsh_request_body(const fuelsh_request* request, size_t* size) {
  return guarded([&] { return bytes_out(from(request).request.body, size); });
}

int64_t fuelsh_request_timeout_ns(const fuelsh_request* request) {
  return guarded([&] { return from(request).request.timeout_ns; });
}

int64_t fuelsh_request_connect_timeout_ns(const fuelsh_request* request) {
  return guarded([&] { return from(request).request.connect_timeout_ns; });
}

const fuelsh_strings* fuelsh_request_addresses(const fuelsh_request* request) {
  return guarded([&] { return lend<const fuelsh_strings>(from(request).request.addresses); });
}

uint64_t fuelsh_request_most_bytes(const fuelsh_request* request) {
  return guarded([&] { return from(request).request.most_bytes; });
}

int fuelsh_request_may_hold(const fuelsh_request* request, uint64_t bytes) {
  return guarded([&] {
    const RequestHandle& shown = from(request);
    if (shown.abandoned == nullptr) throw Error("only a transport can ask to hold a response");
    return shown.request.may_hold ? shown.request.may_hold(bytes) : bytes <= shown.request.most_bytes;
  });
}

int fuelsh_request_abandoned(const fuelsh_request* request) {
  return guarded([&] { return from(request).abandoned != nullptr && (*from(request).abandoned)(); });
}

int fuelsh_response_set_status(fuelsh_response* response, int status) {
  return guarded([&] { from(response).status = status; });
}

int fuelsh_response_add_header(fuelsh_response* response, const char* name, const char* value) {
  return guarded([&] { from(response).headers.emplace_back(required(name, "name"), required(value, "value")); });
}

int fuelsh_response_add_body(fuelsh_response* response, const void* data, size_t size) {
  return guarded([&] { from(response).body += bytes_in(data, size); });
}

int fuelsh_response_set_detail(fuelsh_response* response, int detail, const char* text) {
  return guarded([&] { from(response).*detail_field(detail) = required(text, "text"); });
}

int fuelsh_response_fail(fuelsh_response* response, int failure, const char* message) {
  return guarded([&] {
    static_assert(static_cast<int>(HttpResponse::Failure::Other) == FUELSH_HTTP_OTHER);
    from(response).failure =
        static_cast<HttpResponse::Failure>(checked_choice(failure, FUELSH_HTTP_OTHER, "kind of failure"));
    from(response).error = required(message, "message");
  });
}

int fuelsh_response_status(const fuelsh_response* response) {
  return guarded([&] { return from(response).status; });
}

const fuelsh_pairs* fuelsh_response_headers(const fuelsh_response* response) {
  return guarded([&] { return lend<const fuelsh_pairs>(from(response).headers); });
}

const char* fuelsh_response_body(const fuelsh_response* response, size_t* size) {
  return guarded([&] { return bytes_out(from(response).body, size); });
}

const char* fuelsh_response_detail(const fuelsh_response* response, int detail) {
  return guarded([&] { return (from(response).*detail_field(detail)).c_str(); });
}

int fuelsh_response_failure(const fuelsh_response* response) {
  return guarded([&] { return from(response).failure; });
}

const char* fuelsh_response_error(const fuelsh_response* response) {
  return guarded([&] { return from(response).error.c_str(); });
}
