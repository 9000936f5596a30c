// Requests within a run: its limits, its steps and its end.
#include <atomic>
#include <catch2/catch.hpp>
#include <thread>

#include "tests/net/mock_transport.h"

namespace fuelsh::test {
namespace {

constexpr int64_t kSecondNs = 1'000'000'000;

void wait_until(const std::function<bool()>& done) {
  while (!done()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

HttpResponse hang(const HttpRequest& /*request*/, const std::function<bool()>& abandoned) {
  wait_until(abandoned);
  return {.failure = HttpResponse::Failure::Other};
}

}  // namespace

TEST_CASE("l_time_outs_are_clamped", "[net]") {
  for (const auto& [command, seconds] : std::map<std::string, int>{{"curl", 600},
                                                                   {"curl -m 0", 600},
                                                                   {"curl -m 0.01", 1},
                                                                   {"curl -m 5", 5},
                                                                   {"curl -m 1e9", 600},
                                                                   {"wget -T 7", 7},
                                                                   {"http --timeout 9999", 600}}) {
    MockedSandbox net({"http://192.0.2.1"});
    net.run(command + " 192.0.2.1");
    CHECK(net.mock->requests.at(0).timeout_ns == seconds * kSecondNs);
  }
}

TEST_CASE("a request times out even if its transport does not", "[net][threads]") {
  const auto released = std::make_shared<std::atomic<bool>>();
  MockedSandbox net;
  net.mock->answer = [released](const HttpRequest& request, auto&&) {
    return hang(request, [&] { return released->load(); });
  };
  CHECK(net.run("curl -s -m 1 https://api.test").status == 28);
  *released = true;
}

TEST_CASE("a run waits for a request without blocking, and can end in the middle of one", "[net][threads]") {
  MockedSandbox net;
  net.mock->answer = hang;
  {
    Run run = net.box.start("curl https://api.test; echo after");
    for (int turn = 0; turn < 3; ++turn) run.step(), run.wait();
    CHECK(run.step() == Step::Waiting);
    run.cancel();
    REQUIRE(run.step() == Step::Done);
    CHECK(trap_kind(run.outcome()) == "cancelled");
  }
  CHECK(trap_kind(net.box.run("curl https://api.test", {.limits = Limits{.timeout_ns = kSecondNs / 10}})) == "timeout");
  CHECK(net.run("curl https://api.test & seq 100000 > /dev/null; kill $!; wait $!").status == 143);
  Sandbox timed({.real_clock = true, .allow_net = {"https://api.test"}, .transport = net.mock});
  CHECK(timed.run("timeout 0.05 curl https://api.test").status == 124);
}

TEST_CASE("requests of several tasks overlap, up to a limit", "[net][threads]") {
  std::atomic<int> arrived = 0;
  std::atomic<int> inside = 0;
  std::atomic<bool> crowded = false;
  MockedSandbox net({"http://192.0.2.1"});
  net.mock->answer = [&](const HttpRequest&, const std::function<bool()>& abandoned) {
    if (++inside > 32) crowded = true;
    ++arrived;
    wait_until([&] { return arrived >= 32 || abandoned(); });
    --inside;
    return HttpResponse{.status = 200, .body = "x\n"};
  };
  CHECK(net.run("{ for i in {1..50}; do curl -s -m 60 192.0.2.1 & done; wait; } | wc -l").out == "50\n");
  CHECK(!crowded);
}

TEST_CASE("l_a_response_is_held_whole", "[net]") {
  const auto big = [](auto&&...) { return HttpResponse{.status = 200, .body = std::string(3 << 20, 'x')}; };
  const auto outcome_within = [&](const Limits& limits, const char* script = "curl -s https://api.test | head -c 3") {
    MockedSandbox net({"https://api.test"}, limits);
    net.mock->answer = big;
    return net.run(script);
  };
  CHECK(outcome_within({}).out == "xxx");
  CHECK(outcome_within({}).peak_memory > 6 << 20);
  CHECK(trap_kind(outcome_within({.memory = 4 << 20})) == "memory");
  CHECK(trap_kind(outcome_within({.fuel = 500'000})) == "fuel");
  CHECK(outcome_within({.memory = 4 << 20}, "curl -s --max-filesize 1k https://api.test").status == 63);
}

TEST_CASE("an endless response is stopped by what the run can pay for, before it is held", "[net][threads]") {
  for (const auto& [kind, limits] :
       std::map<std::string, Limits>{{"memory", {.memory = 2 << 20}}, {"fuel", {.fuel = 900'000}}}) {
    const auto held = std::make_shared<std::atomic<uint64_t>>();
    MockedSandbox net({"https://api.test"}, limits);
    net.mock->answer = [held](const HttpRequest& request, auto&&) {
      for (uint64_t size = 1000; request.may_hold(size); size += 1000) *held += 1000;
      return HttpResponse{.failure = HttpResponse::Failure::Other};
    };
    CHECK(trap_kind(net.run("for i in 1 2 3 4; do curl https://api.test & done; wait")) == kind);
    CHECK(*held < 3 << 20);
  }
}

TEST_CASE("a small gzip body cannot unpack past the limit", "[net]") {
  const std::string packed = Sandbox().run("head -c 8M /dev/zero | gzip").out;
  MockedSandbox net({"https://api.test"}, {.memory = 2 << 20});
  net.mock->answer = [&](auto&&...) {
    return HttpResponse{.status = 200, .headers = {{"Content-Encoding", "gzip"}}, .body = packed};
  };
  CHECK(trap_kind(net.run("curl -s --compressed -o /dev/null https://api.test")) == "memory");
}

TEST_CASE("a request's fuel depends neither on its timing nor on the slices", "[net][threads]") {
  constexpr const char* kScript =
      "curl -sL -F a=b https://api.test; wget -qO- https://api.test; http https://api.test a=b";
  const Outcome whole = MockedSandbox().run(kScript);
  CHECK(whole.out == "ok\nok\nok\n");
  MockedSandbox net;
  Run run = net.box.start(kScript);
  while (run.step(97) != Step::Done) std::this_thread::yield();
  CHECK(summary(run.outcome()) == summary(whole));
}

TEST_CASE("a transport's failure is the command's", "[net]") {
  using Failure = HttpResponse::Failure;
  constexpr const char* kScript = "for c in curl 'wget -t2' http; do $c https://api.test; printf '%s ' $?; done";
  MockedSandbox net;
  for (const auto& [failure, statuses] : std::map<Failure, std::string>{{Failure::Connect, "7 4 1 "},
                                                                        {Failure::Timeout, "28 4 2 "},
                                                                        {Failure::Tls, "35 5 1 "},
                                                                        {Failure::None, "56 4 1 "}}) {
    net.mock->answer = [why = failure](auto&&...) { return HttpResponse{.failure = why}; };
    CHECK(net.run(kScript).out == statuses);
  }
  net.mock->answer = [](auto&&...) -> HttpResponse { throw std::runtime_error("no route"); };
  CHECK(net.run("curl -sS https://api.test").err == "curl: (56) no route\n");
}

}  // namespace fuelsh::test
