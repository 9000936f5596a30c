// A transport and resolver that reach nothing, so that a broken guard could do no harm.
#pragma once

#include <map>
#include <mutex>

#include "tests/support.h"

namespace fuelsh::test {

class MockTransport final : public HttpTransport {
 public:
  using Answer = std::function<HttpResponse(const HttpRequest&, const std::function<bool()>& abandoned)>;

  std::vector<std::string> resolve(const std::string& host) override {
    const std::lock_guard lock(mutex_);
    lookups.push_back(host);
    return names.contains(host) ? names[host] : std::vector<std::string>{"203.0.113.7"};
  }

  HttpResponse send(const HttpRequest& request, const std::function<bool()>& abandoned) override {
    std::unique_lock lock(mutex_);
    requests.push_back(request);
    if (redirects.contains(request.url)) return {.status = 307, .headers = {{"Location", redirects[request.url]}}};
    lock.unlock();
    return answer ? answer(request, abandoned) : HttpResponse{.status = 200, .body = "ok\n"};
  }

  std::map<std::string, std::vector<std::string>> names;
  std::map<std::string, std::string> redirects;
  Answer answer;
  std::vector<std::string> lookups;
  std::vector<HttpRequest> requests;

 private:
  std::mutex mutex_;
};

struct MockedSandbox {
  explicit MockedSandbox(std::vector<std::string> allowed = {"https://api.test"}, const Limits& limits = {})
      : box({.limits = limits, .allow_net = std::move(allowed), .transport = mock}) {}

  Outcome run(std::string script, std::vector<std::string> args = {}) {
    return box.run(std::move(script), {.args = std::move(args)});
  }

  std::shared_ptr<MockTransport> mock = std::make_shared<MockTransport>();
  Sandbox box;
};

// "(none)" if it is missing.
inline std::string header_of(const HttpRequest& request, std::string_view name) {
  for (const auto& [key, value] : request.headers) {
    if (key == name) return value;
  }
  return "(none)";
}

}  // namespace fuelsh::test
