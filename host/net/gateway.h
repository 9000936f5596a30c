// One sandbox's network: its allowlist, its hooks and its transport.
#pragma once

#include <chrono>
#include <fuelsh/sandbox.hpp>

#include "host/net/allowlist.h"
#include "host/net/courier.h"
#include "runtime/net/network.h"

namespace fuelsh {

class SandboxCore;
struct Mailbox;

class Gateway final : public Network {
 public:
  // Throws Error for a bad entry of the allowlist.
  Gateway(SandboxCore& core, const SandboxOptions& options);

  bool allows(const net::Url& url) const override { return allowlist_.allows(url); }
  net::Response send(const net::Request& request) override;
  bool pause(Nanoseconds delay) override;

 private:
  friend class Passage;

  SandboxCore& core_;
  Allowlist allowlist_;
  std::shared_ptr<HttpTransport> transport_;
  Courier courier_;

  // The real time that one run has spent between requests.
  struct Pauses {
    std::weak_ptr<Mailbox> run;
    std::chrono::steady_clock::time_point last_end;
    std::chrono::nanoseconds total{};
  } pauses_;
};

}  // namespace fuelsh
