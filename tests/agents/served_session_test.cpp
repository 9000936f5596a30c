// What a client of `fuelsh serve` cannot arrange. The rest is in tests/python/test_serve.py.
#include <catch2/catch.hpp>
#include <thread>

#include "host/serve/session_table.h"

namespace fuelsh::serve {

TEST_CASE("a turn's timeout leaves out the time that it has given way", "[serve]") {
  SessionTable table({.limits = {.timeout_ns = 1'000'000'000}}, SessionTable::Use::Many);
  std::string reply;
  table.advance({.op = Op::Open, .session = 1, .memory = 1 << 20}, "{}", reply);
  Order order{.session = 1, .fuel = 1000, .memory = 1 << 20};
  const std::string_view request = R"({"script": "for i in {1..20000}; do :; done; echo done"})";
  REQUIRE(table.advance(order, request, reply).state == Progress::State::Paused);
  std::this_thread::sleep_for(std::chrono::milliseconds(1100));
  order.continues = true;
  while (table.advance(order, request, reply).state == Progress::State::Paused) {
  }
  CHECK_THAT(reply, Catch::Contains(R"("status": 0, "stdout": "done\n")"));
}

}  // namespace fuelsh::serve
