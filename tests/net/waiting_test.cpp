// The waits between requests: real for a real server, and only on the sandbox's clock for a mock.
#include <atomic>
#include <catch2/catch.hpp>
#include <chrono>

#include "tests/net/loopback_server.h"
#include "tests/net/mock_transport.h"

namespace fuelsh::test {
namespace {

using Clock = std::chrono::steady_clock;

// Refuses every request that comes within a second of the first, as a rate limiter does.
struct Limited {
  std::string answer() {
    if (++requests == 1) first = Clock::now();
    if (Clock::now() - first >= std::chrono::seconds(1)) return "HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nok\n";
    return "HTTP/1.1 429 Too Many Requests\r\nContent-Length: 0\r\n" + headers + "\r\n";
  }
  Outcome run(const std::string& script, const Limits& limits = {}) const {
    return Sandbox({.limits = limits, .env = {{"U", server.url()}}, .allow_net = {server.url()}}).run(script);
  }

  std::string headers = "Retry-After: 1\r\n";
  std::atomic<int> requests = 0;
  Clock::time_point first;
  LoopbackServer server{[this](const std::string&) { return answer(); }};
};

}  // namespace

TEST_CASE_METHOD(Limited, "a real server gets the wait that it asked for", "[net]") {
  const std::string command =
      GENERATE("curl -fs --retry 5 $U", "wget -qO- --retry-on-http-error 429 $U", "wget -qO- --wait 1 $U $U");
  CHECK(run(command + "; echo $SECONDS").out == "ok\n1\n");
  CHECK(requests == 2);
}

TEST_CASE_METHOD(Limited, "a wait for a real server is bounded", "[net]") {
  headers = "Retry-After: 500\r\n";
  CHECK(trap_kind(run("curl -fs --retry 5 $U", {.timeout_ns = 100'000'000})) == "timeout");
  CHECK(requests <= 1);
}

TEST_CASE_METHOD(Limited, "l_a_wait_that_is_too_long_ends_the_retries", "[net]") {
  headers = "Retry-After: 601\r\n";
  const Outcome outcome = run("curl -fs --retry 5 $U");
  CHECK(outcome.status == 22);
  CHECK(requests == 1);
  REQUIRE(outcome.unsupported.size() == 1);
  CHECK_THAT(outcome.unsupported[0].what, Catch::Contains("L-NET-005"));
}

TEST_CASE_METHOD(Limited, "timeout ends a wait for a real server", "[net]") {
  headers = "Retry-After: 500\r\n";
  CHECK(run("timeout 2 curl -fs --retry 5 $U").status == 124);
}

TEST_CASE("a mock's waits pass only on the sandbox's clock", "[net]") {
  const HttpHeaders headers = GENERATE(
      HttpHeaders{{"Retry-After", "3600"}},
      HttpHeaders{{"Date", "Sun, 06 Nov 1994 08:00:00 GMT"}, {"Retry-After", "Sun, 06 Nov 1994 09:00:00 GMT"}});
  MockedSandbox net;
  net.mock->answer = [&](const HttpRequest&, const auto&) { return HttpResponse{.status = 429, .headers = headers}; };
  CHECK(net.run("curl -fs --retry 2 https://api.test; echo $? $SECONDS").out == "22 7200\n");
}

TEST_CASE("curl's waits double when the server names none", "[net]") {
  MockedSandbox net;
  net.mock->answer = [](const HttpRequest&, const auto&) { return HttpResponse{.status = 503}; };
  CHECK(net.run("curl -s --retry 3 https://api.test; echo $SECONDS").out == "7\n");
}

}  // namespace fuelsh::test
