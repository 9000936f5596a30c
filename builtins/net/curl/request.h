// The request that curl's options describe.
#pragma once

#include "builtins/net/curl/options.h"
#include "runtime/net/network.h"

namespace fuelsh::net {

// All but the URL, of which it fills only what is to be added to the query. Each file is read once, for every URL.
CurlError describe_request(Process& process, const CurlOptions& options, Request& request);

// Nothing, with `error` set unless it is already, if the file cannot be read.
Bytes read_input(Process& process, std::string_view path, CurlError& error);
Bytes without_line_breaks(std::string_view text);

}  // namespace fuelsh::net
