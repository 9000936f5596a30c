// For WebAssembly, which has neither threads nor libcurl: the host's transport is called on the host's stack.
#include <chrono>

#include "host/api/running_script.h"
#include "host/net/courier.h"

namespace fuelsh {

std::shared_ptr<HttpTransport> libcurl_transport(std::string /*ca_file*/) { return nullptr; }

Courier::Courier() = default;
Courier::~Courier() = default;

Courier::Report Courier::carry(RunningScript& run, Nanoseconds timeout, Work work, Pay /*pay*/) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] { return std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count(); };
  const uint64_t room = current_meter->memory_room();
  run.call_host([&] { work({[&] { return elapsed() >= timeout; }, [&](uint64_t bytes) { return bytes <= room; }}); });
  return {Ending::Done, elapsed()};
}

}  // namespace fuelsh
