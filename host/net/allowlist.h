// The URLs that a sandbox may reach.
#pragma once

#include <string>
#include <vector>

#include "runtime/net/url.h"

namespace fuelsh {

class Allowlist {
 public:
  // Throws Error for an entry that is not a scheme, a host, and perhaps a port and a path.
  explicit Allowlist(const std::vector<std::string>& entries);

  bool allows(const net::Url& url) const;

 private:
  struct Entry {
    bool covers(std::string_view path) const;

    std::string origin;
    std::vector<std::string> segments;  // decoded
  };

  std::vector<Entry> entries_;
};

}  // namespace fuelsh
