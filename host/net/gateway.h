// One sandbox's network: its allowlist, its hooks and its transport.
#pragma once

#include <fuelsh/sandbox.hpp>

#include "host/net/allowlist.h"
#include "host/net/courier.h"
#include "runtime/net/network.h"

namespace fuelsh {

class World;

class Gateway final : public Network {
 public:
  // Throws Error for a bad entry of the allowlist.
  Gateway(World& world, const SandboxOptions& options);

  bool allows(const net::Url& url) const override { return allowlist_.allows(url); }
  net::Response send(const net::Request& request) override;

 private:
  friend class Passage;

  World& world_;
  Allowlist allowlist_;
  std::shared_ptr<HttpTransport> transport_;
  Courier courier_;
};

}  // namespace fuelsh
