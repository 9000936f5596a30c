// The request that curl's options describe.
#pragma once

#include "builtins/net/curl/options.h"
#include "runtime/net/network.h"

namespace fuelsh::net {

// All but the URL, of which it fills only what is to be added to the query. Each file is read once, for every URL.
CurlError describe_request(Process& process, const CurlOptions& options, Request& request);

}  // namespace fuelsh::net
